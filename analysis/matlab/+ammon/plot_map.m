function ax = plot_map(maps, row, ax)
% PLOT_MAP  Plot the map in `row` of maps.rate: a curve in 1D, or an image in 2D.
narginchk(2, 3);
if nargin < 3
  ax = gca();
end
label = ['rate (' maps.unit ')'];
if isempty(maps.y)
  plot(ax, maps.x, maps.rate(row, :));
  xlabel(ax, 'position (m)');
  ylabel(ax, label);
else
  rate = reshape(maps.rate(row, :), numel(maps.y), []);
  ammon.internal.draw_image(ax, maps.x, maps.y, rate, {'x (m)', 'y (m)', label});
  axis(ax, 'image');
end
title(ax, sprintf('cell %d', maps.cell(row)));
end
