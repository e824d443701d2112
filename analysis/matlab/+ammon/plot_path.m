function ax = plot_path(run, ax)
% PLOT_PATH  Plot the path and the walls of the last phase or, in 1D, position against time.
if nargin < 2
  ax = gca();
end
if ~any(strcmp('y', run.variables))
  plot(ax, ammon.read(run, 'time'), ammon.read(run, 'x'), '.');
  xlabel(ax, 'time (s)');
  ylabel(ax, 'position (m)');
  return
end
plot(ax, ammon.read(run, 'x'), ammon.read(run, 'y'));
if any(strcmp('wall_x', run.variables))
  read_endpoints = @(name) reshape(ammon.read(run, name, numel(run.phases)), [], 2)';
  line(read_endpoints('wall_x'), read_endpoints('wall_y'), 'Parent', ax, 'Color', 'k', 'LineWidth', 2);
end
axis(ax, 'equal');
xlabel(ax, 'x (m)');
ylabel(ax, 'y (m)');
end
