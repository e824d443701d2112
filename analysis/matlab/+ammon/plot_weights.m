function ax = plot_weights(matrix, ax)
% PLOT_WEIGHTS  Plot a matrix from ammon.weights; above 400 cells per side, each block's mean nonzero weight.
if nargin < 2
  ax = gca();
end
[target, source, weight] = find(matrix);
pixel_counts = min(size(matrix), 400);
block = ceil([target(:) source(:)] .* pixel_counts ./ size(matrix));
means = accumarray(block, weight(:), pixel_counts) ./ accumarray(block, 1, pixel_counts);
ammon.internal.draw_image(ax, [1 size(matrix, 2)], [1 size(matrix, 1)], means, ...
                          {'source cell', 'target cell', 'weight'});
end
