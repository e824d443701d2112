function index = get_phase_index(run, phase)
% Return the index of `phase`, which is a name or an index from 1; empty if `phase` is empty.
index = phase;
if ischar(phase)
  index = find(strcmp(phase, run.phases));
end
if ~isempty(phase) && ~(isscalar(index) && any(index == 1:numel(run.phases)))
  error('ammon:phase', 'the run has no phase %s; its phases are %s', num2str(phase), strjoin(run.phases, ', '));
end
end
