function shape = field_shape(maps, centres, direction)
% FIELD_SHAPE  The shift (m), skew and width (m) of each 1D map, over bins at or above 10% of its peak.
%   Shift is relative to `centres`: by default the teacher's centre, the cell's own, or its peak. Negative is backward.
%   `direction` is -1 if the animal runs toward lower x.
if ~isempty(maps.y)
  error('ammon:shape', 'field shape is defined for 1D maps only, but maps.y is not empty');
end
[peak, peak_index] = max(maps.rate, [], 2);
if nargin < 2 || isempty(centres)
  centres = maps.x(peak_index);
  if isfield(maps, 'centre_x') && ~any(isnan(maps.centre_x))
    centres = maps.centre_x;
  end
end
if nargin < 3
  direction = 1;
end
in_field = maps.rate >= 0.1 * peak & maps.rate > 0;
weight = maps.rate;
weight(~in_field) = 0;
weight = weight ./ sum(weight, 2);
forward_offset = maps.x - centres(:);
if maps.periodic
  period = numel(maps.x) * maps.spacing;
  forward_offset = forward_offset - period * round(forward_offset / period);
end
forward_offset = direction * forward_offset;
shape.shift = sum(weight .* forward_offset, 2);
deviation = forward_offset - shape.shift;
shape.skew = sum(weight .* deviation .^ 3, 2) ./ sum(weight .* deviation .^ 2, 2) .^ 1.5;
shape.width = sum(in_field, 2) * maps.spacing;
shape.width(isnan(shape.shift)) = NaN;
end
