// The public interface on the default context.
#include <unistd.h>

#include "library.h"

// Input cell j fires alone at the steps that are j modulo 7. Nothing reads `state`.
static const char ring_yaml[] =
    "arena: {type: ring, states: 7, forward: 1}\n"
    "motion: hop\n"
    "populations:\n"
    "  state: {type: one_hot, size: 7}\n"
    "  drive: {type: one_hot, size: 7}\n"
    "  cell: {type: pyramidal, size: 1}\n"
    "projections: {link: {from: drive, to: cell, wiring: full}}\n"
    "phases: [{name: hop, duration: 10}]\n"
    "record: {cells: 0}\n";

static AmmonSimulation *start_ring(const char *assignments, const char *output) {
  return start_simulation(ammon_get_default_context(), ring_yaml, assignments, output);
}

// Keeps PETSc's default handler from printing the errors that a test expects.
static PetscErrorCode count_initial_errors(MPI_Comm, int, const char *, const char *, PetscErrorCode code,
                                           PetscErrorType type, const char *, void *count) {
  *(int *)count += type == PETSC_ERROR_INITIAL;
  return code;
}

static int error_count = 0;

static int push_handler(void **) {
  error_count = 0;
  return PetscPushErrorHandler(count_initial_errors, &error_count);
}

static int pop_handler(void **) { return PetscPopErrorHandler(); }

static void assert_rates_are_current(AmmonSimulation *simulation) {
  AmmonBlock block;
  const float *rates = nullptr;
  int64_t last_step = ammon_steps(ammon_progress(simulation).time, 0.01) - 1;
  assert_int_equal(ammon_get_rates(simulation, "state", &block, &rates), 0);
  for (int j = 0; j < 7; j++) assert_true(rates[j] == (j == last_step % 7));
}

static bool request_stop(void *, AmmonProgress) { return true; }

static void test_rates_are_current_after_every_stop(void **) {
  AmmonSimulation *simulation = start_ring(nullptr, nullptr);
  bool finished = true;
  assert_int_equal(ammon_advance(simulation, 0.45), 0);
  assert_rates_are_current(simulation);
  assert_int_equal(ammon_run(simulation, &(AmmonRunOptions){.poll = request_stop}, &finished), 0);
  assert_false(finished);
  assert_rates_are_current(simulation);
  assert_int_equal(ammon_run(simulation, &(AmmonRunOptions){}, &finished), 0);
  assert_rates_are_current(simulation);
  assert_int_equal(ammon_destroy(&simulation), 0);
}

static void test_stopped_run_continues_only_through_resume(void **) {
  AmmonSimulation *simulation = start_ring(nullptr, "run.nc");
  bool finished = true;
  assert_int_equal(ammon_advance(simulation, 1) || ammon_checkpoint(simulation) || ammon_advance(simulation, 1), 0);
  assert_int_equal(ammon_destroy(&simulation) || ammon_resume("run.nc", &simulation), 0);
  assert_true(ammon_progress(simulation).time == 1);
  assert_int_equal(ammon_run(simulation, &(AmmonRunOptions){.stop_at = 3}, &finished), 0);
  assert_int_equal(ammon_advance(simulation, 1), PETSC_ERR_USER_INPUT);
  assert_int_equal(ammon_destroy(&simulation) || ammon_resume("run.nc", &simulation), 0);
  assert_int_equal(ammon_run(simulation, &(AmmonRunOptions){}, &finished) || ammon_destroy(&simulation), 0);
  assert_true(finished && !access("run.nc", R_OK));
}

static void test_sweep_error_reaches_petsc_handler_once(void **) {
  AmmonInput *input = parse_input(ammon_get_default_context(), ring_yaml, "sweep.seed=[1]");
  bool finished = false;
  assert_error(ammon_get_default_context(), ammon_sweep(input, &(AmmonSweepOptions){"runs"}, &finished),
               PETSC_ERR_USER_INPUT, "expected 0 <= share < shares (0)");
  assert_int_equal(error_count, 1);
  ammon_input_destroy(&input);
}

static void add_nan_at_step_50(AmmonRule *rule, const AmmonSignals *signals) {
  rule->factor[0] = signals->step == 50 ? NAN : 0;
  ammon_add_outer(rule, rule->factor, signals->pre, 0, 1);
}

static void test_clamp_does_not_hide_nonfinite_update(void **) {
  static const AmmonRuleType faulty_rule = {{"faulty", "Gives NaN at one step."}, .learn = add_nan_at_step_50};
  assert_int_equal(ammon_register_rule(&faulty_rule), 0);
  AmmonSimulation *simulation = start_ring("projections.link.rule=faulty", nullptr);
  assert_int_equal(ammon_advance(simulation, 0.5), 0);
  assert_int_equal(ammon_advance(simulation, 0.5), PETSC_ERR_FP);
  assert_int_equal(ammon_destroy(&simulation), 0);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_rates_are_current_after_every_stop),
      cmocka_unit_test_setup_teardown(test_stopped_run_continues_only_through_resume, push_handler, pop_handler),
      cmocka_unit_test_setup_teardown(test_sweep_error_reaches_petsc_handler_once, push_handler, pop_handler),
      cmocka_unit_test_setup_teardown(test_clamp_does_not_hide_nonfinite_update, push_handler, pop_handler)};
  return run_library_tests(tests, sizeof tests / sizeof *tests);
}
