function [information, sparsity] = spatial_information(maps)
% SPATIAL_INFORMATION  Compute each cell's Skaggs information (bit/spike) and sparsity; NaN for a silent cell.
%   With p the fraction of time in each valid bin: sum p (m / mean) log2(m / mean), and mean^2 / sum p m^2.
rate = maps.rate(:, :);
probability = ~isnan(rate) .* maps.occupancy(:)';
probability = probability ./ sum(probability, 2);
rate(isnan(rate)) = 0;
if any(rate(:) < 0)
  error('ammon:information', 'spatial information requires maps.rate >= 0, but its minimum is %g', min(rate(:)));
end
relative_rate = rate ./ sum(probability .* rate, 2);
information = sum(probability .* relative_rate .* log2(relative_rate + (relative_rate == 0)), 2);
sparsity = 1 ./ sum(probability .* relative_rate .^ 2, 2);
end
