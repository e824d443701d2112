// The command line. It is parsed before MPI starts, so an error is stored, for one rank to print later.
#ifndef AMMON_ARGUMENTS_H
#define AMMON_ARGUMENTS_H

#include "cli/progress.h"

typedef enum { RUN, RESUME, SWEEP, CHECK, TYPES, HELP, VERSION } Command;

typedef struct {
  char **items;
  int count;
} ArgumentList;

typedef struct {
  Command command;
  const char *operand, *output_path;
  ArgumentList assignments, plugin_paths, petsc_arguments;
  bool force, markdown;
  int rank_count;  // 0 if not given
  int task_index, task_count;
  double stop_at, time_limit;
  ProgressStyle progress_style;
  char error_message[400];
} Arguments;

extern const char usage_text[];

void arguments_parse(int argc, char **argv, Arguments *arguments);
void arguments_free(Arguments *arguments);

// Keeps the first error.
void arguments_set_error(Arguments *arguments, const char *format, ...) AMMON_PRINTF(2);

#endif
