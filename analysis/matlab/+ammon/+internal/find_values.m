function values = find_values(text, key)
% Return the scalars, or the first list items, that follow the pattern `key` in the YAML `text`, without quotes.
tokens = regexp(text, ['[\s{,.]' key ':\s+\[?[''"]?([^,}\]\s''"]+)'], 'tokens');
values = cellfun(@(token) token{1}, tokens, 'UniformOutput', false);
end
