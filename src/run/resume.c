#include "run/resume.h"

#include "base/call_frame.h"
#include "io/netcdf_read.h"
#include "run/job.h"
#include "run/provenance.h"

// The simulation takes over the lock of `workspace`.
static PetscErrorCode resume_unfinished_run(Workspace *workspace, AmmonSimulation **result) {
  AmmonInput *input = nullptr;
  PetscCall(input_load(workspace->pool, workspace->input_path, &input));
  PetscCall(simulation_validate(input, result));
  AmmonSimulation *simulation = *result;
  simulation->workspace = workspace_create(simulation->pool, workspace->output_path);
  simulation->workspace.lock_descriptor = workspace->lock_descriptor;
  workspace->lock_descriptor = -1;
  if (workspace_may_replace(workspace) || !file_exists(simulation->context, workspace->output_path)) {
    PetscCall(simulation_allocate(simulation));
    return job_resume_locked(simulation);
  }

  // The run was killed just after it had finished, or another file has its output path.
  const char *difference = nullptr;
  PetscCall(find_stored_difference(simulation, workspace->output_path, REBUILD_DIFFERS, &difference));
  if (difference)
    return raise_input_error(simulation->context, "%s now exists and is another run; move it away",
                             workspace->output_path);
  workspace_remove(&simulation->workspace);
  return simulation_destroy(result);
}

static PetscErrorCode resume_workspace(Workspace *workspace, AmmonSimulation **simulation) {
  AmmonContext *context = workspace->pool->context;
  const char *output_path = workspace->output_path, *input_text = nullptr;
  if (file_exists(context, workspace->directory)) {
    PetscCall(job_require_lock(workspace));
    if (file_exists(context, workspace->input_path)) return resume_unfinished_run(workspace, simulation);
    PetscCall(workspace_check_orphaned_files(workspace));
    workspace_remove(workspace);
  }
  if (file_exists(context, pool_printf(workspace->pool, "%s/input.yaml", output_path)))
    return raise_input_error(context, "%s is a run's directory; give the name of its output, without .part",
                             output_path);
  if (!file_exists(context, output_path))
    return raise_input_error(context, "there is no run to resume: neither %s nor %s exists", output_path,
                             workspace->input_path);
  const char *error_message = netcdf_read_attribute(workspace->pool, output_path, "input", &input_text);
  return error_message ? raise_input_error(context, "not a result of Ammon: %s", error_message) : 0;
}

// It has its own frame, so that the caller releases the lock even if the call is aborted.
static PetscErrorCode try_resume_workspace(Workspace *workspace, AmmonSimulation **simulation) {
  RETURN_FROM_CALL_FRAME(workspace->pool->context, resume_workspace(workspace, simulation));
}

PetscErrorCode resume_output(AmmonContext *context, const char *output_path, AmmonSimulation **simulation) {
  Workspace workspace = workspace_create(context_create_scratch(context), output_path);
  PetscErrorCode code = try_resume_workspace(&workspace, simulation);
  workspace_unlock(&workspace);
  if (code) PetscCall(simulation_destroy(simulation));
  return code;
}
