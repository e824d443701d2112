function draw_image(ax, x, y, values, labels)
% Draw an image with its first row at the bottom. `labels` are those of x, y and the colour bar.
imagesc(x, y, values, 'Parent', ax, 'AlphaData', double(~isnan(values)));
set(ax, 'YDir', 'normal');
xlabel(ax, labels{1});
ylabel(ax, labels{2});
ylabel(colorbar(ax), labels{3});
end
