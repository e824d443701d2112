function count = get_row_count(run, name)
% Return the length of the first dimension of the variable `name`, in the manual's order.
if ~any(strcmp(name, run.variables))
  error('ammon:read', 'the run did not record %s', name);
end
info = ncinfo(run.file, name);
count = info.Dimensions(end).Length;
end
