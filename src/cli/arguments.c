#include "cli/arguments.h"

#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <unistd.h>

const char usage_text[] =
    "Ammon simulates the entorhinal, CA3 and CA1 circuit of a moving animal.\n"
    "\n"
    "usage: [mpirun -n N] ammon COMMAND ...\n"
    "\n"
    "  run FILE -o OUT.nc     run an input file, or the input stored in a result\n"
    "  resume OUT.nc          continue a run that stopped, on any number of ranks\n"
    "  sweep FILE -o DIR      run the missing runs of the input's `sweep` section\n"
    "  check FILE             validate an input, and print its memory and file sizes\n"
    "  types [NAME]           list the arenas, motions, cells and rules with their keys\n"
    "  --help, --version\n"
    "\n"
    "  --set PATH=VALUE       change a key, as in --set phases.learn.duration=60\n"
    "  --force                replace an existing result; in a sweep, those whose input changed\n"
    "  --time-limit TIME      stop with a checkpoint ahead of this wall time: seconds, or [D-]H:MM:SS\n"
    "  --stop-at SECONDS      stop with a checkpoint at this simulated time\n"
    "  --ranks N              check: size the run for N ranks; sweep: ranks per run (default 1)\n"
    "  --task I --tasks N     sweep: run shard I of N, counted from 0\n"
    "  --plugin FILE.so       load a cell type or rule of your own\n"
    "  --progress STYLE       bar, lines or none\n"
    "  --markdown             types: print the manual's reference page\n"
    "\n"
    "Options with one dash, such as -log_view, go to PETSc.\n"
    "Exit status: 0 finished; 2 input error; 75 stopped with a checkpoint; 1 any other error.\n";

static const char *const command_names[] = {"run", "resume", "sweep", "check", "types", nullptr};
static const char *const progress_style_names[] = {"bar", "lines", "none", nullptr};

typedef enum { OUTPUT, SET, FORCE, TIME_LIMIT, STOP_AT, RANKS, TASK, TASKS, PLUGIN, PROGRESS, MARKDOWN } Option;

// The fourth column, which getopt returns, is the mask of the commands that take the option, above all characters.
#define FOR(command) (256 << (command))
static const struct option options[] = {
    [OUTPUT] = {"output", required_argument, nullptr, FOR(RUN) | FOR(SWEEP)},
    [SET] = {"set", required_argument, nullptr, FOR(RUN) | FOR(SWEEP) | FOR(CHECK)},
    [FORCE] = {"force", no_argument, nullptr, FOR(RUN) | FOR(SWEEP)},
    [TIME_LIMIT] = {"time-limit", required_argument, nullptr, FOR(RUN) | FOR(RESUME) | FOR(SWEEP)},
    [STOP_AT] = {"stop-at", required_argument, nullptr, FOR(RUN) | FOR(RESUME)},
    [RANKS] = {"ranks", required_argument, nullptr, FOR(CHECK) | FOR(SWEEP)},
    [TASK] = {"task", required_argument, nullptr, FOR(SWEEP)},
    [TASKS] = {"tasks", required_argument, nullptr, FOR(SWEEP)},
    [PLUGIN] = {"plugin", required_argument, nullptr, FOR(RUN) | FOR(RESUME) | FOR(SWEEP) | FOR(CHECK) | FOR(TYPES)},
    [PROGRESS] = {"progress", required_argument, nullptr, FOR(RUN) | FOR(RESUME)},
    [MARKDOWN] = {"markdown", no_argument, nullptr, FOR(TYPES)},
    {}};

void arguments_set_error(Arguments *arguments, const char *format, ...) {
  va_list values;
  va_start(values);
  if (!*arguments->error_message) vsnprintf(arguments->error_message, sizeof arguments->error_message, format, values);
  va_end(values);
}

static void append_argument(ArgumentList *list, char *argument) { list->items[list->count++] = argument; }

static int find_name(const char *name, const char *const *names) {
  for (int index = 0; names[index]; index++)
    if (!strcmp(names[index], name)) return index;
  return -1;
}

static int parse_count(Arguments *arguments, Option option, const char *text, int min_count) {
  char *end = nullptr;
  long count = strtol(text, &end, 10);
  if (end != text && !*end && count >= min_count && count <= 100'000'000) return (int)count;
  arguments_set_error(arguments, "--%s must be a whole number of %d or more, not '%s'", options[option].name, min_count,
                      text);
  return min_count;
}

// Seconds; or a time as SLURM prints it: M:SS, H:MM:SS or D-H:MM:SS.
static double parse_seconds(Arguments *arguments, Option option, const char *text) {
  char *end = nullptr;
  double seconds = strtod(text, &end), days = 0;
  if (*end == '-' && strchr(end, ':') != strrchr(end, ':')) {
    days = seconds;
    seconds = strtod(end + 1, &end);
  }
  while (*end == ':' && isdigit((unsigned char)end[1])) seconds = 60 * seconds + strtod(end + 1, &end);
  seconds += 86400 * days;
  if (*end || !(seconds > 0 && seconds < 1e15))
    arguments_set_error(arguments, "--%s must be a time above 0, in seconds or as H:MM:SS, not '%s'",
                        options[option].name, text);
  return seconds;
}

static ProgressStyle parse_progress_style(Arguments *arguments, const char *text) {
  int index = find_name(text, progress_style_names);
  if (index >= 0) return (ProgressStyle)index;
  arguments_set_error(arguments, "--progress must be bar, lines or none, not '%s'", text);
  return PROGRESS_NONE;
}

static void apply_option(Arguments *arguments, Option option, char *value) {
  switch (option) {
    case OUTPUT: arguments->output_path = value; break;
    case SET: append_argument(&arguments->assignments, value); break;
    case PLUGIN: append_argument(&arguments->plugin_paths, value); break;
    case FORCE: arguments->force = true; break;
    case MARKDOWN: arguments->markdown = true; break;
    case TIME_LIMIT: arguments->time_limit = parse_seconds(arguments, option, value); break;
    case STOP_AT: arguments->stop_at = parse_seconds(arguments, option, value); break;
    case RANKS: arguments->rank_count = parse_count(arguments, option, value, 1); break;
    case TASK: arguments->task_index = parse_count(arguments, option, value, 0); break;
    case TASKS: arguments->task_count = parse_count(arguments, option, value, 1); break;
    case PROGRESS: arguments->progress_style = parse_progress_style(arguments, value); break;
  }
}

static void set_operand(Arguments *arguments, const char *argument) {
  if (arguments->operand)
    arguments_set_error(arguments, "'%s' is one argument too many; each key needs its own --set", argument);
  arguments->operand = argument;
}

// PETSc's options have one dash. They must not reach getopt, which would read -options_left as -o.
static bool is_petsc_option(const char *argument) {
  if (argument[0] != '-' || argument[1] == '-' || !argument[1] || !strcmp(argument, "-o")) return false;
  size_t length = strcspn(++argument, "=");
  for (const struct option *option = options; option->name; option++)
    if (strlen(option->name) == length && !strncmp(argument, option->name, length)) return false;
  return true;
}

// getopt would accept any unique prefix, such as --f for --force.
static bool is_abbreviation(const char *argument, const struct option *option) {
  const char *name = argument + strspn(argument, "-");
  return strcmp(argument, "-o") != 0 && strcspn(name, "=") != strlen(option->name);
}

static void parse_options(int argc, char **argv, Arguments *arguments) {
  for (optind = 2; optind < argc;) {
    char *argument = argv[optind];
    if (is_petsc_option(argument)) {  // the next argument is its value, unless it must be the operand
      append_argument(&arguments->petsc_arguments, argv[optind++]);
      if (optind < argc && *argv[optind] != '-' && arguments->operand)
        append_argument(&arguments->petsc_arguments, argv[optind++]);
      continue;
    }
    int index = OUTPUT, result = getopt_long_only(argc, argv, "-:o:", options, &index);
    if (result == -1) break;  // at "--"
    if (result == 1)
      set_operand(arguments, optarg);
    else if (result == ':')
      arguments_set_error(arguments, "%s needs a value", argument);
    else if (result == '?' && optopt)
      arguments_set_error(arguments, "%.*s takes no value", (int)strcspn(argument, "="), argument);
    else if (result == '?' || is_abbreviation(argument, &options[index]) ||
             !(options[index].val & FOR(arguments->command)))
      arguments_set_error(arguments, "%s is not an option of `ammon %s`; see ammon --help", argument,
                          command_names[arguments->command]);
    else
      apply_option(arguments, (Option)index, optarg);
  }
  while (optind < argc) set_operand(arguments, argv[optind++]);
}

static void check_required_arguments(Arguments *arguments) {
  Command command = arguments->command;
  if (!arguments->operand && command != TYPES)
    arguments_set_error(arguments, "`ammon %s` needs a file; see ammon --help", command_names[command]);
  if (!arguments->output_path && (command == RUN || command == SWEEP))
    arguments_set_error(arguments, "`ammon %s` needs -o %s", command_names[command],
                        command == RUN ? "OUT.nc" : "DIRECTORY");
  if (arguments->task_index >= arguments->task_count)
    arguments_set_error(arguments, "--task counts from 0 and must be below --tasks");
}

void arguments_parse(int argc, char **argv, Arguments *arguments) {
  size_t list_capacity = (size_t)argc + 3;
  char **items = (char **)calloc(3 * list_capacity, sizeof(char *));
  if (!items) abort();
  *arguments = (Arguments){.command = HELP,
                           .assignments = {items},
                           .plugin_paths = {items + list_capacity},
                           .petsc_arguments = {items + 2 * list_capacity},
                           .task_count = 1,
                           .progress_style = isatty(STDERR_FILENO) ? PROGRESS_BAR : PROGRESS_LINES};
  append_argument(&arguments->petsc_arguments, argv[0]);
  append_argument(&arguments->petsc_arguments, "-skip_petscrc");
  append_argument(&arguments->petsc_arguments, "-no_signal_handler");  // PETSc's can hang after a plug-in's crash
  for (int i = 1; i < argc; i++) {
    if (!strcmp(argv[i], "--version")) arguments->command = VERSION;
    if (!strcmp(argv[i], "--version") || !strcmp(argv[i], "--help") || !strcmp(argv[i], "-h")) return;
  }
  int command = argc > 1 ? find_name(argv[1], command_names) : -1;
  if (command < 0) {
    arguments_set_error(arguments, "%s%s: run, resume, sweep, check or types; see ammon --help",
                        argc > 1 ? argv[1] : "", argc > 1 ? " is not a command" : "give a command");
    return;
  }
  arguments->command = (Command)command;
  parse_options(argc, argv, arguments);
  check_required_arguments(arguments);
}

void arguments_free(Arguments *arguments) { free((void *)arguments->assignments.items); }
