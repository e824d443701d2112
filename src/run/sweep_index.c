#include "run/sweep_index.h"

#include "config/yaml_text.h"
#include "run/provenance.h"

constexpr size_t MAX_INDEX_BYTES = 64 << 20;

typedef struct {
  const char *path;
  const Node *axes;  // nullptr if the directory has no index
  int defaults_version;
} SweepIndex;

static const char *format_keys(AmmonPool *pool, const Node *axes) {
  const char *text = "";
  for (int n = 0; n < axes->count; n++) text = pool_printf(pool, "%s%s%s", text, n ? ", " : "", axes->children[n]->key);
  return text;
}

static PetscErrorCode read_index(AmmonPool *pool, const char *directory, const SweepGrid *grid, SweepIndex *index) {
  AmmonContext *context = pool->context;
  const char *path = pool_printf(pool, "%s/sweep.yaml", directory), *text = nullptr;
  *index = (SweepIndex){path};
  if (!file_exists(context, path)) return 0;
  size_t size = 0;
  Node *root = nullptr;
  PetscCall(file_read(pool, path, MAX_INDEX_BYTES, &text, &size));
  PetscCall(yaml_parse(pool, text, size, &(Node){.origin = path, .line = 1}, true, &root));
  const Node *version_node = node_get_child(root, "format_version"),
             *defaults_node = node_get_child(root, "defaults_version");
  index->axes = node_get_child(root, "keys");
  double version = 0;
  if (!version_node || !node_parse_number(version_node, &version) || !index->axes || index->axes->kind != NODE_MAP)
    return raise_input_error(context,
                             "%s is not the index of a sweep, which would replace it; choose another directory", path);
  if (version > FORMAT_VERSION)
    return raise_input_error(context, "%s has format version %g, which needs a newer Ammon", path, version);
  index->defaults_version = defaults_node ? (int)strtol(defaults_node->text, nullptr, 10) : (int)version;
  const char *stored_keys = format_keys(pool, index->axes), *keys = format_keys(pool, grid->axes);
  if (!strcmp(stored_keys, keys)) return 0;
  return raise_input_error(context, "%s lists a sweep over %s, and this one is over %s; choose another directory", path,
                           stored_keys, keys);
}

// nullptr if `values` has no equal item.
static const Node *find_value(const Node *values, const Node *value) {
  for (int i = 0; i < values->count; i++)
    if (node_is_equal(values->children[i], value)) return values->children[i];
  return nullptr;
}

// The stored values and then the new ones, unless the grid has all of them.
static Node *merge_values(AmmonPool *pool, const Node *stored_values, Node *values) {
  if (node_is_equal(stored_values, values)) return values;
  Node *merged = node_copy(pool, stored_values);
  for (int i = 0; i < values->count; i++)
    if (!find_value(stored_values, values->children[i])) node_add(pool, merged, nullptr, values->children[i]);
  return merged->count == values->count ? values : merged;
}

static PetscErrorCode merge_grid(AmmonPool *pool, const SweepIndex *index, SweepGrid *grid) {
  if (!index->axes) return 0;
  grid->axes = node_copy(pool, grid->axes);
  double run_count = 1;
  for (int n = 0; n < grid->axes->count; n++) {
    grid->axes->children[n] = merge_values(pool, index->axes->children[n], grid->axes->children[n]);
    run_count *= grid->axes->children[n]->count;
  }
  grid->run_count = (int)fmin(run_count, MAX_RUN_COUNT);
  if (run_count <= MAX_RUN_COUNT) return 0;
  return raise_input_error(pool->context, "%s would list more than %d runs; choose another directory", index->path,
                           MAX_RUN_COUNT);
}

// A run of the index that the grid does not repeat.
typedef struct {
  const char *path, *difference;
  AmmonPool *pool;
} EarlierRun;

static PetscErrorCode compare_earlier_run(void *data, AmmonSimulation *simulation, int run_index) {
  EarlierRun *run = data;
  const char *difference = nullptr;
  PetscCall(find_stored_difference(simulation, run->path, REBUILD_WARNS, &difference));
  if (difference) run->difference = pool_copy_string(run->pool, difference);
  return 0;
}

static bool contains_run(const SweepGrid *grid, const SweepGrid *merged_grid, int run_index) {
  for (int n = 0; n < grid->axes->count; n++)
    if (!find_value(grid->axes->children[n], sweep_grid_get_value(merged_grid, n, run_index))) return false;
  return true;
}

// The runs of one index must differ only in the swept keys. One earlier run stands for all.
static PetscErrorCode check_earlier_runs(AmmonPool *pool, const char *directory, const SweepGrid *grid,
                                         const SweepGrid *merged_grid) {
  for (int n = 0; merged_grid->run_count > grid->run_count && n < merged_grid->run_count; n++) {
    if (contains_run(grid, merged_grid, n)) continue;
    EarlierRun run = {pool_printf(pool, "%s/%s", directory, sweep_grid_get_file_name(pool, merged_grid, n)),
                      .pool = pool};
    if (!file_exists(pool->context, run.path)) continue;
    PetscCall(sweep_grid_visit_run(merged_grid, n, compare_earlier_run, &run));
    if (!run.difference) return 0;
    return raise_input_error(pool->context, "%s was made from an input that differs in %s; use another directory",
                             run.path, run.difference);
  }
  return 0;
}

PetscErrorCode sweep_index_adopt(AmmonPool *pool, const char *directory, SweepGrid *grid) {
  SweepIndex index = {};
  PetscCall(read_index(pool, directory, grid, &index));
  if (!index.axes) return 0;
  for (int n = 0; n < grid->axes->count; n++) {  // 1.0 and 1 would name different files
    const Node *values = grid->axes->children[n], *stored_values = index.axes->children[n];
    for (int i = 0; i < values->count; i++) {
      bool is_aligned = i < stored_values->count && node_is_equal(values->children[i], stored_values->children[i]);
      const Node *stored_value =
          is_aligned ? stored_values->children[i] : find_value(stored_values, values->children[i]);
      if (stored_value) values->children[i]->text = stored_value->text;
    }
  }
  if (index.defaults_version < grid->defaults_version) {
    grid->defaults_version = index.defaults_version;
    context_log(pool->context, AMMON_LOG_WARNING,
                "the sweep in %s began with the defaults of format version %d, and keeps them; a new directory has the "
                "current ones",
                directory, index.defaults_version);
  }
  SweepGrid merged_grid = *grid;
  PetscCall(merge_grid(pool, &index, &merged_grid));
  return check_earlier_runs(pool, directory, grid, &merged_grid);
}

static void add_number(AmmonPool *pool, Node *map, const char *key, int number) {
  node_add(pool, map, key, node_create_text(pool, pool_printf(pool, "%d", number), map));
}

PetscErrorCode sweep_index_update(const char *directory, const SweepGrid *grid) {
  AmmonPool *scratch = context_create_scratch(grid->input->pool->context);
  SweepIndex index = {};
  SweepGrid merged_grid = *grid;
  PetscCall(read_index(scratch, directory, grid, &index));
  PetscCall(merge_grid(scratch, &index, &merged_grid));
  Node *root = node_create(scratch, NODE_MAP, grid->axes);
  add_number(scratch, root, "format_version", FORMAT_VERSION);
  if (grid->defaults_version < FORMAT_VERSION) add_number(scratch, root, "defaults_version", grid->defaults_version);
  node_add(scratch, root, "keys", merged_grid.axes);
  Node *files = node_add(scratch, root, "files", node_create(scratch, NODE_LIST, root));
  for (int n = 0; n < merged_grid.run_count; n++)
    node_add(scratch, files, nullptr,
             node_create_text(scratch, sweep_grid_get_file_name(scratch, &merged_grid, n), root));
  PetscCall(file_write(scratch->context, index.path, yaml_format(scratch, root)));
  pool_destroy(scratch);
  return 0;
}
