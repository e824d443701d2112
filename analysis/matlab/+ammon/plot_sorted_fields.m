function ax = plot_sorted_fields(maps, ax)
% PLOT_SORTED_FIELDS  Plot all 1D maps, each scaled to its peak, sorted by peak position.
if nargin < 2
  ax = gca();
end
if ~isempty(maps.y)
  error('ammon:plot', 'this plot requires 1D maps, but maps.y is not empty');
end
[peak, peak_index] = max(maps.rate, [], 2);
[~, order] = sort(peak_index);
normalised_rate = maps.rate ./ (peak + (peak == 0));
labels = {'position (m)', 'cell, sorted by position', 'rate / peak rate'};
ammon.internal.draw_image(ax, maps.x, 1:numel(order), normalised_rate(order, :), labels);
end
