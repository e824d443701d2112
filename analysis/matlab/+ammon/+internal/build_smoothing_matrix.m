function kernel = build_smoothing_matrix(run, phases, bins, sigma)
% Return the (bin, bin) matrix of a Gaussian of s.d. `sigma` bins that crosses no inner wall of `phases`.
% A bin that a wall cuts is not smoothed.
kernel = kron(build_gaussian_kernel(numel(bins.x), sigma, bins.periodic), ...
              build_gaussian_kernel(max(1, numel(bins.y)), sigma, false));
if ~any(strcmp('wall_x', run.variables))
  return
end
centres = reshape(bins.x + 1i * bins.y(:), [], 1);
corner_offset = 0.499 * complex(bins.spacing(1), bins.spacing(2));
[source_bin, target_bin, weight] = find(kernel);
for phase = unique(phases(:))'
  walls = reshape(ammon.read(run, 'wall_x', phase) + 1i * ammon.read(run, 'wall_y', phase), [], 2);
  for wall = walls(1 + find(walls(:, 2) == walls(1), 1):end, :).'  % the outline is a closed polygon
    is_cut = crosses_wall(centres - corner_offset, centres + corner_offset, wall) | ...
             crosses_wall(centres - corner_offset', centres + corner_offset', wall);
    is_occluded = crosses_wall(centres(source_bin), centres(target_bin), wall);
    weight(source_bin ~= target_bin & (is_cut(source_bin) | is_cut(target_bin) | is_occluded)) = 0;
  end
end
kernel = sparse(source_bin, target_bin, weight);
end

function is_crossing = crosses_wall(start_point, end_point, wall)
% Points are x + iy, transformed so that the wall is the real interval 0..1.
start_point = (start_point - wall(1)) / diff(wall);
end_point = (end_point - wall(1)) / diff(wall);
fraction = imag(start_point) ./ imag(start_point - end_point);
wall_fraction = real(start_point) + fraction .* real(end_point - start_point);
is_crossing = fraction >= 0 & fraction <= 1 & wall_fraction >= 0 & wall_fraction <= 1;
end

function kernel = build_gaussian_kernel(bin_count, sigma, periodic)
% Return the matrix of a Gaussian truncated at 3 s.d. It wraps on a loop, and is zero-padded at an edge.
radius = floor(3 * sigma + 0.5);
[source_bin, lag] = ndgrid(1:bin_count, -radius:radius);
target_bin = source_bin + lag;
if periodic
  target_bin = mod(target_bin - 1, bin_count) + 1;
end
in_range = target_bin >= 1 & target_bin <= bin_count;
kernel = sparse(source_bin(in_range), target_bin(in_range), exp(-lag(in_range) .^ 2 / (2 * sigma ^ 2)), ...
                bin_count, bin_count);
end
