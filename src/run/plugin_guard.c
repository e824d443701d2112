#include "run/plugin_guard.h"

static PluginGuard *current_guard;

bool has_plugin_rules(const PhaseConfig *config) {
  for (int n = 0; n < config->projection_count; n++)
    if (!config->projections[n].has_builtin_rule) return true;
  return false;
}

// The fault is synchronous and in the rule's own code, so it is safe to unwind. Any other fault recurs on return, under
// the previous handler.
static void handle_fault(int signal_number, siginfo_t *info, void *) {
  AmmonContext *context = current_guard->context;
  const AmmonType *type = context->running_rule;
  context->running_rule = nullptr;
  if (type && (uintptr_t)info->si_addr < MAX_CELLS * sizeof(double))
    abort_call(context, PETSC_ERR_ARG_NULL,
               "the rule %s read through a null pointer; to read the signal `tuft` or `power`, its type must declare "
               ".reads_tuft or .reads_power",
               type->name);
  sigaction(signal_number, &current_guard->previous_action, nullptr);
}

void plugin_guard_install(PluginGuard *guard, AmmonContext *context) {
  *guard = (PluginGuard){context, .previous = current_guard};
  current_guard = guard;
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_NODEFER},
            &guard->previous_action);
}

void plugin_guard_remove(const PluginGuard *guard) {
  sigaction(SIGSEGV, &guard->previous_action, nullptr);
  guard->context->running_rule = nullptr;
  current_guard = guard->previous;
}
