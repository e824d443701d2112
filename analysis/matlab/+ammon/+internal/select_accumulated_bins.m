function [bins, is_coarse] = select_accumulated_bins(run, bin_size)
% Return the bins of `bin_size` if they consist of whole epoch bins, else []. An empty `bin_size` selects those
% nearest to the default size; `is_coarse` is true if they are over 1.5 times as wide.
bins = ammon.internal.make_arena_bins(run, 'epoch_bin_');
is_coarse = false;
if ~any(strcmp('speed', run.variables))  % a discrete arena
  return
end
requested_bins = ammon.internal.make_arena_bins(run, bin_size);
ratios = requested_bins.spacing ./ bins.spacing;
if all(abs(ratios - round(ratios)) < 1e-9)
  bins = requested_bins;
elseif isempty(bin_size)
  bin_counts = nonzeros([numel(bins.x) numel(bins.y)])';
  factors = find(all(mod(bin_counts', 1:min(bin_counts)) == 0, 1));
  [~, nearest_index] = min(abs(log(factors / ratios(1)) + 1e-9));
  bins = ammon.internal.divide_bins(bins, bin_counts / factors(nearest_index));
  is_coarse = any(bins.spacing > 1.5 * requested_bins.spacing);
else
  bins = [];
end
end
