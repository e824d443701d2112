#include "run/provenance.h"

#include "io/netcdf_read.h"

static const char *compare_hashes(AmmonSimulation *simulation, const char *path, const AmmonInput *stored_input,
                                  RebuildPolicy policy) {
  const Config *config = &simulation->config;
  const char *data_hash = nullptr, *plugin_hash = nullptr;
  if (netcdf_read_attribute(stored_input->pool, path, "data_hash", &data_hash))  // an input.yaml
    return stored_input->content_hashes && strcmp(stored_input->content_hashes, config->content_hashes) != 0
               ? "the contents of a file that it names"
               : nullptr;
  if (config->plugin_hash && stored_input->format_version == 1) {  // its data_hash includes the old plug-in's binary
    context_log(
        simulation->context, AMMON_LOG_WARNING,
        "%s was made with an earlier build of a plug-in; check that its code and the input's files are unchanged",
        path);
    return nullptr;
  }
  if (strcmp(data_hash, stored_input->format_version == 1 ? config->version_1_data_hash : config->data_hash) != 0)
    return "the contents of a file that it names, or the tables of a plug-in";
  netcdf_read_attribute(stored_input->pool, path, "plugin_hash", &plugin_hash);
  if (!plugin_hash || !config->plugin_hash || !strcmp(plugin_hash, config->plugin_hash)) return nullptr;
  if (policy == REBUILD_DIFFERS && strtol(plugin_hash, nullptr, 10) == AMMON_ABI_VERSION)
    return "the binary of a plug-in";
  context_log(simulation->context, AMMON_LOG_WARNING,
              "%s was made with another build of a plug-in; check that its code is unchanged", path);
  return nullptr;
}

PetscErrorCode find_stored_difference(AmmonSimulation *simulation, const char *path, RebuildPolicy policy,
                                      const char **difference) {
  AmmonPool *scratch = context_create_scratch(simulation->context);
  AmmonInput *stored_input = nullptr;
  PetscCall(input_load(scratch, path, &stored_input));
  *difference = node_find_difference(simulation->pool, simulation->config.root, stored_input->root);
  if (!*difference) *difference = compare_hashes(simulation, path, stored_input, policy);
  pool_destroy(scratch);
  return 0;
}
