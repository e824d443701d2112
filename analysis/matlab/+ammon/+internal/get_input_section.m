function [text, names, entries] = get_input_section(run, key)
% Return the text of the top-level `key` of the stored input, which the simulator writes in one fixed layout.
% For populations and projections, also return the name and the text of each entry.
text = regexp([newline run.input], ['\n' key ':(.*?)(?=\n[^\s-]|$)'], 'tokens', 'once');
text = text{1};
entries = regexp(text, '\n  (?=[^\s-])', 'split');
entries = entries(2:end);
names = regexp(entries, '\w+', 'match', 'once');
entries = regexprep(entries, '^[^:]*:', '', 'once');
end
