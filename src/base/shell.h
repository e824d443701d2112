// Text for commands that a user may paste into a shell.
#ifndef AMMON_SHELL_H
#define AMMON_SHELL_H

#include <string.h>

typedef struct {
  char text[4096];
} ShellWord;

// A path as one word of a POSIX shell, which cannot be taken for an option.
static inline ShellWord quote_shell_word(const char *path) {
  constexpr char safe_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-=,.:/@%";
  const char *quote = path[strspn(path, safe_characters)] ? "'" : "";
  ShellWord word = {};
  char *end = stpcpy(stpcpy(word.text, quote), *path == '-' ? "./" : "");
  for (; *path && end < word.text + sizeof word.text - 8; path++)
    end = stpcpy(end, *path == '\'' ? "'\\''" : (char[]){*path, 0});
  stpcpy(end, quote);
  return word;
}

#endif
