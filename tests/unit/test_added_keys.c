// A key that is added with `.since` does not make earlier runs count as changed. Three versions of one cell type stand
// for an earlier release, a later one, and a later one that omits `.since`.
#include "config/config.h"
#include "library.h"
#include "record/requests.h"

typedef struct {
  double offset;
  AmmonSpread range;
} Params;

static void fire(AmmonCells *cells, const AmmonMoment *moment, float *rate) {
  for (int i = 0; i < cells->block.count; i++)
    rate[i] = ammon_audible((float)ammon_sin(20 * moment->pose.position.x + cells->block.first + i));
}

static const AmmonParam marked_params[] = {AMMON_PARAM(Params, offset, "", "0", "unused", .since = 2),
                                           AMMON_PARAM(Params, range, "", "[0, 1.0]", "unused", .since = 2, AMMON_LIVE),
                                           {}};
static const AmmonParam unmarked_params[] = {AMMON_PARAM(Params, offset, "", "0", "unused"), {}};

static const AmmonCellType old_type = {{"wave", "A sine of x."}, .fire = fire};
static const AmmonCellType marked_type = {{"wave", "A sine of x.", AMMON_PARAMS(Params, marked_params)}, .fire = fire};
static const AmmonCellType unmarked_type = {{"wave", "A sine of x.", AMMON_PARAMS(Params, unmarked_params)},
                                            .fire = fire};

// The learning rate falls with the plateau count, which restarts if the environment hash changes.
#define ASSIGNMENTS                                                                \
  "populations.ca3={type: wave, size: 61}\npopulations.ca1.inhibition=threshold\n" \
  "projections.schaffer.rule={type: plateau_td, ta: tied, anneal_after: 1}\n"      \
  "populations.ca1.plateau={interval: 0.1, probability: 1}\n"                      \
  "phases=[{name: first, duration: 3}, {name: second, duration: 3, set: {populations.ca1.tau: 0.03}}]"

static AmmonContext *create_context(const AmmonCellType *type) {
  AmmonContext *context = nullptr;
  assert_int_equal(ammon_context_create(MPI_COMM_SELF, &context) || ammon_context_register_cell(context, type), 0);
  return context;
}

static uint64_t run_circuit(AmmonContext *context, const char *assignments, const char *output) {
  AmmonSimulation *simulation = start_simulation(context, circuit_yaml, assignments, output);
  return finish_circuit(&simulation, MPI_COMM_SELF);
}

static void test_run_resumes_after_key_is_added(void **) {
  AmmonContext *old_context = create_context(&old_type), *marked_context = create_context(&marked_type);
  AmmonContext *unmarked_context = create_context(&unmarked_type);
  AmmonSimulation *simulation = start_simulation(old_context, circuit_yaml, ASSIGNMENTS, "stopped.nc");
  bool finished = true;
  assert_int_equal(ammon_run(simulation, &(AmmonRunOptions){.stop_at = 1}, &finished) || ammon_destroy(&simulation), 0);
  assert_error(unmarked_context, ammon_context_resume(unmarked_context, "stopped.nc", &simulation),
               PETSC_ERR_USER_INPUT, "populations.ca3.offset");
  assert_int_equal(ammon_context_resume(marked_context, "stopped.nc", &simulation), 0);
  assert_int_equal(ammon_run(simulation, &(AmmonRunOptions){.stop_at = 2}, &finished) || ammon_destroy(&simulation), 0);
  assert_int_equal(ammon_context_resume(marked_context, "stopped.nc", &simulation), 0);
  assert_true(finish_circuit(&simulation, MPI_COMM_SELF) == run_circuit(old_context, ASSIGNMENTS, nullptr));
  assert_int_equal(ammon_context_destroy(&old_context) || ammon_context_destroy(&marked_context) ||
                       ammon_context_destroy(&unmarked_context),
                   0);
}

static void test_start_from_accepts_only_the_default_of_added_key(void **) {
  AmmonContext *old_context = create_context(&old_type), *marked_context = create_context(&marked_type);
  run_circuit(old_context, ASSIGNMENTS, "trained.nc");
  uint64_t expected_hash = run_circuit(old_context, ASSIGNMENTS "\nstart_from=trained.nc", nullptr);
  assert_true(run_circuit(marked_context, ASSIGNMENTS "\nstart_from=trained.nc", nullptr) == expected_hash);
  assert_true(run_circuit(marked_context, ASSIGNMENTS "\nstart_from=trained.nc\npopulations.ca3.offset=0.0", nullptr) ==
              expected_hash);

  // A live key may differ, and then makes the environment novel.
  assert_true(run_circuit(marked_context, ASSIGNMENTS "\nstart_from=trained.nc\npopulations.ca3.range=2", nullptr) !=
              expected_hash);
  AmmonInput *input =
      parse_input(marked_context, circuit_yaml, ASSIGNMENTS "\nstart_from=trained.nc\npopulations.ca3.offset=1");
  AmmonSimulation *simulation = nullptr;
  assert_error(marked_context, ammon_create(input, &simulation), PETSC_ERR_USER_INPUT,
               "offset: differs from the network");
  ammon_input_destroy(&input);
  assert_int_equal(
      ammon_destroy(&simulation) || ammon_context_destroy(&old_context) || ammon_context_destroy(&marked_context), 0);
}

static PetscErrorCode run_sweep(const AmmonCellType *type, const char *assignments) {
  AmmonContext *context = create_context(type);
  AmmonInput *input = parse_input(context, circuit_yaml, assignments);
  bool finished = false;
  PetscErrorCode code = ammon_sweep(input, &(AmmonSweepOptions){"sweep", 0, 1}, &finished);
  ammon_input_destroy(&input);
  assert_int_equal(ammon_context_destroy(&context), 0);
  return code;
}

static void test_sweep_extends_after_key_is_added(void **) {
  assert_int_equal(run_sweep(&old_type, ASSIGNMENTS "\nsweep.seed=[1]"), 0);
  assert_int_equal(run_sweep(&unmarked_type, ASSIGNMENTS "\nsweep.seed=[1, 2]"), PETSC_ERR_USER_INPUT);
  assert_int_equal(run_sweep(&marked_type, ASSIGNMENTS "\nsweep.seed=[1, 2]"), 0);
  assert_int_equal(run_sweep(&marked_type, ASSIGNMENTS "\nsweep.seed=[1, 2]"), 0);
  assert_int_equal(run_sweep(&marked_type, ASSIGNMENTS "\nsweep.seed=[1, 2]\npopulations.ca3.offset=1"),
                   PETSC_ERR_USER_INPUT);
}

// `keys` has a space before and after each key.
static void assert_keys_are_listed_or_marked(const AmmonParam *table, const char *prefix, const char *keys) {
  for (const AmmonParam *param = table; param && param->name; param++) {
    char key[200], member_prefix[200];
    snprintf(key, sizeof key, " %s%s ", prefix, param->name);
    snprintf(member_prefix, sizeof member_prefix, "%s%s%s", prefix, param->name,
             param->kind == AMMON_LIST    ? "[]."
             : param->kind == AMMON_GROUP ? "."
                                          : "");
    if (param->since) continue;
    if (param->kind != AMMON_INLINE && !strstr(keys, key))
      fail_msg("the key%sneeds `.since`; it is not in:%s", key, keys);
    assert_keys_are_listed_or_marked(param->members, member_prefix, keys);
  }
}

static const AmmonParam *find_param_table(const char *kind, const char *name) {
  const AmmonFamily *families[] = {&arena_family,      &motion_family, &cell_family,
                                   &inhibition_family, &wiring_family, &rule_family};
  const AmmonType sections[] = {{"input", "", top_level_params},
                                {"population", "", neuron_params},
                                {"projection", "", projection_params},
                                {"record", "", record_params},
                                {"request", "", request_params}};
  for (size_t n = 0; n < sizeof sections / sizeof *sections; n++)
    if (!strcmp(kind, "section") && !strcmp(sections[n].name, name)) return sections[n].params;
  for (size_t n = 0; n < sizeof families / sizeof(typeof(*families)); n++) {
    const AmmonType *type = registry_find(&(Registry){}, families[n], name).type;
    if (type && !strcmp(families[n]->name, kind)) return type->params;
  }
  fail_msg("the %s %s of format version 1 no longer exists", kind, name);
  return nullptr;
}

static void test_builtin_keys_after_format_1_have_since(void **) {
  FILE *file = fopen(FORMAT_1_KEYS_PATH, "r");
  char line[2000], kind[32], name[32];
  int type_count = 0;
  if (!file) abort();
  for (; fgets(line, sizeof line, file); type_count++) {
    assert_int_equal(sscanf(line, "%31s %31[^:]", kind, name), 2);
    *strchrnul(line, '\n') = ' ';
    assert_keys_are_listed_or_marked(find_param_table(kind, name), "", strchr(line, ':') + 1);
  }
  assert_int_equal(fclose(file), 0);
  assert_true(type_count > 40);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_run_resumes_after_key_is_added),
                                     cmocka_unit_test(test_start_from_accepts_only_the_default_of_added_key),
                                     cmocka_unit_test(test_sweep_extends_after_key_is_added),
                                     cmocka_unit_test(test_builtin_keys_after_format_1_have_since)};
  return run_library_tests(tests, sizeof tests / sizeof *tests);
}
