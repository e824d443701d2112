function bins = divide_bins(bins, counts)
% Return the extent of `bins` divided into `counts` bins, which is [x] or [x y].
axis_names = {'x', 'y'};
for axis_index = 1:numel(counts)
  name = axis_names{axis_index};
  bins.spacing(axis_index) = bins.spacing(axis_index) * numel(bins.(name)) / counts(axis_index);
  bins.(name) = bins.origin(axis_index) + ((1:counts(axis_index)) - 0.5) * bins.spacing(axis_index);
end
end
