function bin_index = get_bin_indices(run, time, speed, bins)
% Interpolate linearly on a straight segment of the path; otherwise, as at a jump, use the nearest sample.
position = ammon.read(run, 'x');
bin_counts = numel(bins.x);
if bins.periodic
  period = bin_counts * bins.spacing;
  position = position - period * cumsum([0; round(diff(position) / period)]);
elseif ~isempty(bins.y)
  position(:, 2) = ammon.read(run, 'y');
  bin_counts(2) = numel(bins.y);
end
sample_times = ammon.read(run, 'time');
distance_from_speed = (speed(1:end - 1) + speed(2:end)) / 2 .* diff(sample_times);
segment_length = sqrt(sum(diff(position) .^ 2, 2));
is_straight = [segment_length <= 1.5 * distance_from_speed & distance_from_speed <= 1.5 * segment_length; true];
fractional_index = interp1(sample_times, (1:numel(sample_times))', min(max(time, sample_times(1)), sample_times(end)));
is_jump = ~is_straight(floor(fractional_index));
fractional_index(is_jump) = floor(fractional_index(is_jump) + 0.5 + 1e-6);
axis_indices = floor((interp1(position, fractional_index) - bins.origin) ./ bins.spacing + 1e-9);
if bins.periodic
  axis_indices = mod(axis_indices, bin_counts);
end
axis_indices = min(max(axis_indices, 0), bin_counts - 1);
bin_index = 1 + axis_indices(:, 1);
if ~isempty(bins.y)
  bin_index = 1 + axis_indices * [bin_counts(2); 1];
end
end
