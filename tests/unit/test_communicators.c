// Simulations on sub-communicators. It runs on 3 ranks, as one group of 2 and one of 1.
#include "library.h"

static int get_world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static uint64_t run_on_one_rank(const char *assignments) {
  AmmonContext *context = nullptr;
  assert_int_equal(ammon_context_create(MPI_COMM_SELF, &context), 0);
  AmmonSimulation *simulation = start_simulation(context, circuit_yaml, assignments, nullptr);
  uint64_t hash = finish_circuit(&simulation, MPI_COMM_SELF);
  assert_int_equal(ammon_context_destroy(&context), 0);
  return hash;
}

// The groups make different calls, so any collective on a wider communicator would hang. Each rank also takes part in
// a third simulation, on all ranks, between those calls.
static void test_groups_run_independently_and_match_one_rank(void **) {
  int group = get_world_rank() / 2;
  const char *assignments = group ? "seed=5" : "seed=6", *output = group ? "single.nc" : "pair.nc";
  MPI_Comm group_comm = MPI_COMM_NULL;
  AmmonContext *group_context = nullptr, *world_context = nullptr;
  MPI_Comm_split(MPI_COMM_WORLD, group, 0, &group_comm);
  assert_int_equal(
      ammon_context_create(group_comm, &group_context) || ammon_context_create(MPI_COMM_WORLD, &world_context), 0);
  AmmonSimulation *simulation = start_simulation(group_context, circuit_yaml, assignments, output);
  AmmonSimulation *world_simulation = start_simulation(world_context, circuit_yaml, nullptr, "world.nc");
  for (int iteration = 0; iteration < 5; iteration++) {
    for (int n = 0; n <= 2 * group; n++) assert_int_equal(ammon_advance(simulation, 0.13), 0);
    assert_int_equal(ammon_advance(world_simulation, 0.5), 0);
  }
  if (group == 0) {
    assert_int_equal(ammon_checkpoint(simulation) || ammon_destroy(&simulation), 0);
    assert_int_equal(ammon_context_resume(group_context, output, &simulation), 0);
  }
  assert_true(finish_circuit(&simulation, group_comm) == run_on_one_rank(assignments));
  assert_true(finish_circuit(&world_simulation, MPI_COMM_WORLD) == run_on_one_rank(nullptr));
  assert_int_equal(ammon_context_destroy(&group_context) || ammon_context_destroy(&world_context), 0);
  MPI_Comm_free(&group_comm);
}

static void rescale_on_last_block(AmmonRule *rule, const AmmonSignals *) {
  if (rule->target.first + rule->target.count == rule->target.size) ammon_rescale(rule, rule->factor);
}

static void test_error_of_one_rank_returns_on_all(void **) {
  static const AmmonRuleType rule = {{"undeclared", "Rescales without declaring it."}, .learn = rescale_on_last_block};
  AmmonContext *context = nullptr;
  assert_int_equal(ammon_context_create(MPI_COMM_WORLD, &context) || ammon_context_register_rule(context, &rule), 0);
  AmmonSimulation *simulation =
      start_simulation(context, circuit_yaml, "projections.schaffer.rule=undeclared", "failed.nc");
  assert_error(context, ammon_advance(simulation, 1), PETSC_ERR_ARG_WRONG,
               "undeclared: a rule that calls ammon_rescale");
  assert_int_equal(ammon_destroy(&simulation), 0);
  simulation = start_simulation(context, circuit_yaml, nullptr, nullptr);
  assert_true(finish_circuit(&simulation, MPI_COMM_WORLD) == run_on_one_rank(nullptr));
  assert_int_equal(ammon_context_destroy(&context), 0);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_groups_run_independently_and_match_one_rank),
                                     cmocka_unit_test(test_error_of_one_rank_returns_on_all)};
  return run_library_tests(tests, sizeof tests / sizeof *tests);
}
