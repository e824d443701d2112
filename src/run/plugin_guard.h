// The signals that a rule does not declare are NULL. While steps are taken, a read through one becomes an error that
// names the rule.
#ifndef AMMON_PLUGIN_GUARD_H
#define AMMON_PLUGIN_GUARD_H

#include <signal.h>

#include "config/phase_config.h"

typedef struct PluginGuard {
  AmmonContext *context;
  struct sigaction previous_action;
  struct PluginGuard *previous;
} PluginGuard;

bool has_plugin_rules(const PhaseConfig *config);

// Guards nest. The error aborts the current call frame.
void plugin_guard_install(PluginGuard *guard, AmmonContext *context);
void plugin_guard_remove(const PluginGuard *guard);

#endif
