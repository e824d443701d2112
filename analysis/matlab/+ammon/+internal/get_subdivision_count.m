function count = get_subdivision_count(run, interval, speed, bins)
% Return the count of parts into which `interval` (s) must be divided so that the path skips none of `bins`.
count = max(1, floor(interval * min(4 * mean(speed) / min(bins.spacing), 1 / run.dt) + 0.001));
end
