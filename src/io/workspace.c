#include "io/workspace.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/shell.h"
#include "io/lock.h"
#include "io/stored_arrays.h"
#include "parallel/collectives.h"

static const char *join_name(const Workspace *workspace, const char *name) {
  return pool_printf(workspace->pool, "%s/%s", workspace->directory, name);
}

static bool is_first_rank(const Workspace *workspace) { return workspace->pool->context->rank == 0; }

Workspace workspace_create(AmmonPool *pool, const char *output_path) {
  Workspace workspace = {pool, pool_copy_string(pool, output_path), pool_printf(pool, "%s.part", output_path),
                         .lock_descriptor = -1};
  workspace.input_path = join_name(&workspace, "input.yaml");
  workspace.lock_path = join_name(&workspace, "lock");
  return workspace;
}

const char *workspace_get_path(const Workspace *workspace, const char *kind, int number) {
  return pool_printf(workspace->pool, "%s/%s-%06d.nc", workspace->directory, kind, number);
}

StringList workspace_list_segments(const Workspace *workspace, int count) {
  StringList paths = {context_create_scratch(workspace->pool->context)};
  for (int number = 0; number < count; number++)
    string_list_add(&paths, workspace_get_path(workspace, "segment", number));
  return paths;
}

// A node of a shared file system can resolve a name that it has cached to a file that has since been renamed.
const char *workspace_make_draft_path(const Workspace *workspace, const char *kind) {
  uint64_t token = 0;
  CHECK_OR_ABORT(workspace->pool->context, getentropy(&token, sizeof token));
  broadcast_values(workspace->pool->context, &token, 1, MPI_UINT64_T);
  return pool_printf(workspace->pool, "%s/draft-%s-%016" PRIx64 ".nc", workspace->directory, kind, token);
}

PetscErrorCode workspace_lock(Workspace *workspace, const char **holder) {
  AmmonContext *context = workspace->pool->context;
  long job_id = 0;
  int error_number = directory_create(context, workspace->directory);
  if (!error_number && is_first_rank(workspace))
    error_number = lock_acquire(workspace->lock_path, &workspace->lock_descriptor, &job_id);
  error_number = broadcast_int(context, error_number);
  *holder = nullptr;
  if (!error_number) return 0;
  workspace_unlock(workspace);
  if (error_number == ENOLCK)
    return raise_input_error(context,
                             "%s cannot be locked, so a second job could destroy its checkpoints; use a file system "
                             "with locks, or set AMMON_NO_LOCK=1 and never give two jobs one output",
                             workspace->directory);
  if (error_number != EWOULDBLOCK)
    return raise_input_error(context, "cannot write %s: %s", workspace->output_path, strerror(error_number));
  broadcast_values(context, &job_id, 1, MPI_LONG);
  *holder = job_id ? pool_printf(workspace->pool, "another job (SLURM job %ld; if it has ended, delete %s)", job_id,
                                 workspace->lock_path)
                   : "another job";
  return 0;
}

PetscErrorCode workspace_check_lock(const Workspace *workspace) {
  AmmonContext *context = workspace->pool->context;
  if (broadcast_int(context,
                    is_first_rank(workspace) && is_lock_current(workspace->lock_path, workspace->lock_descriptor)))
    return 0;
  return raise_collective_error(
      context, PETSC_ERR_FILE_OPEN,
      "%s was removed while this job was using it, so the job's data is lost; %s was not written", workspace->directory,
      workspace->output_path);
}

PetscErrorCode workspace_commit(const Workspace *workspace, const char *draft_path, const char *kind, int number) {
  PetscCall(workspace_check_lock(workspace));
  PetscCall(file_append_checksum(workspace->pool->context, draft_path));
  PetscCall(workspace_check_lock(workspace));
  return file_commit(workspace->pool->context, draft_path, workspace_get_path(workspace, kind, number));
}

void workspace_unlock(Workspace *workspace) {
  if (workspace->lock_descriptor >= 0) lock_release(workspace->lock_descriptor);
  workspace->lock_descriptor = -1;
}

// The N of a file named kind-N.nc, or -1.
static int parse_file_number(const char *name, const char *kind) {
  size_t length = strlen(kind);
  char *end = nullptr;
  if (strncmp(name, kind, length) != 0 || name[length] != '-') return -1;
  long number = strtol(name + length + 1, &end, 10);
  return !strcmp(end, ".nc") && number < INT_MAX ? (int)number : -1;
}

// The highest N below `limit` of the files kind-N.nc, or -1.
static int find_last_number(const Workspace *workspace, const char *kind, int limit) {
  DIR *directory = is_first_rank(workspace) ? opendir(workspace->directory) : nullptr;
  int max_number = -1;
  for (const struct dirent *entry; directory && (entry = readdir(directory));) {
    int number = parse_file_number(entry->d_name, kind);
    if (number < limit && number > max_number) max_number = number;
  }
  if (directory) closedir(directory);
  return broadcast_int(workspace->pool->context, max_number);
}

int workspace_find_last_checkpoint(const Workspace *workspace, int limit) {
  int number = find_last_number(workspace, "checkpoint", limit);
  return PetscMax(0, number);
}

PetscErrorCode workspace_check_orphaned_files(const Workspace *workspace) {
  AmmonContext *context = workspace->pool->context;
  if (file_exists(context, workspace->input_path) ||
      (find_last_number(workspace, "checkpoint", INT_MAX) < 0 && find_last_number(workspace, "segment", INT_MAX) < 0))
    return 0;
  return raise_input_error(
      context, "%s holds checkpoints or segments, but no input.yaml; restore that file, or delete the directory",
      workspace->directory);
}

// A draft, also of release 0.1.0, with any lock file that Open MPI left beside it; or a temporary file of file_write.
static bool is_temporary_name(const char *name) {
  return !fnmatch("draft?(-*).nc?(-*.lock)", name, FNM_EXTMATCH) || !fnmatch("*.draft", name, 0);
}

void workspace_prune(const Workspace *workspace, int number) {
  DIR *directory = is_first_rank(workspace) ? opendir(workspace->directory) : nullptr;
  for (const struct dirent *entry; directory && (entry = readdir(directory));) {
    int checkpoint = parse_file_number(entry->d_name, "checkpoint"), join = parse_file_number(entry->d_name, "join");
    bool is_obsolete =
        (checkpoint >= 0 && (checkpoint < number - 1 || checkpoint > number)) || (join >= 0 && join != number);
    if (is_obsolete || is_temporary_name(entry->d_name) || parse_file_number(entry->d_name, "segment") >= number)
      unlink(join_name(workspace, entry->d_name));
  }
  if (directory) closedir(directory);
  wait_for_all_ranks(workspace->pool->context);
}

// In this order, a crash leaves a run that can be resumed or started again, and never one that looks corrupt.
static void delete_run_files(const Workspace *workspace) {
  if (is_first_rank(workspace)) unlink(join_name(workspace, "replace"));
  for (int number = 0; (number = workspace_find_last_checkpoint(workspace, number ? number : INT_MAX));)
    if (is_first_rank(workspace)) unlink(workspace_get_path(workspace, "checkpoint", number));
  workspace_prune(workspace, 0);
  if (is_first_rank(workspace)) unlink(workspace->input_path);
  if (is_first_rank(workspace)) unlink(join_name(workspace, "arrays.nc"));
}

static PetscErrorCode write_arrays(const Workspace *workspace, ArrayList arrays) {
  Dataset dataset = {.output.pool = context_create_scratch(workspace->pool->context)};
  const char *draft_path = workspace_make_draft_path(workspace, "arrays");
  dataset_add_arrays(&dataset, arrays);
  dataset_create_file(&dataset, draft_path);
  wait_for_all_ranks(workspace->pool->context);
  return file_commit(workspace->pool->context, draft_path, join_name(workspace, "arrays.nc"));
}

PetscErrorCode workspace_initialise(const Workspace *workspace, const char *input_text, ArrayList arrays,
                                    bool may_replace) {
  AmmonContext *context = workspace->pool->context;
  delete_run_files(workspace);
  if (arrays.count) PetscCall(write_arrays(workspace, arrays));
  if (may_replace) PetscCall(file_write(context, join_name(workspace, "replace"), ""));
  return file_write(context, workspace->input_path, input_text);
}

bool workspace_may_replace(const Workspace *workspace) {
  return file_exists(workspace->pool->context, join_name(workspace, "replace"));
}

const char *workspace_format_resume_command(const Workspace *workspace) {
  return pool_printf(workspace->pool, "ammon resume %s", quote_shell_word(workspace->output_path).text);
}

void workspace_remove(Workspace *workspace) {
  delete_run_files(workspace);
  if (is_first_rank(workspace)) unlink(workspace->lock_path);
  workspace_unlock(workspace);  // before rmdir, since NFS keeps an open file under another name
  if (is_first_rank(workspace)) rmdir(workspace->directory);
}
