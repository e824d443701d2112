#include "library.h"

#include <ftw.h>
#include <unistd.h>

#include "base/hash.h"

const char circuit_yaml[] =
    "arena: {type: loop, length: 1}\n"
    "motion: {type: run, speed: 0.3, speed_sd: 0.1}\n"
    "populations:\n"
    "  ca3: {type: place, size: 61, noise: 0.05}\n"
    "  ca1: {type: pyramidal, size: 23, inhibition: {type: k_winners, k: 5}}\n"
    "projections:\n"
    "  schaffer: {from: ca3, to: ca1, afferents: 20, rule: {type: hebb, eta: 1, max_weight: 1}}\n"
    "  recurrent: {from: ca1, to: ca1, afferents: 5, gain: 0.1}\n"
    "phases: [{name: learn, duration: 6}]\n"
    "record: {every: 0.01, maps: {count: 2, bin: 0.2}, ca1_spikes: true}\n";

AmmonInput *parse_input(AmmonContext *context, const char *yaml, const char *assignments) {
  AmmonInput *input = nullptr;
  char buffer[1000] = "", *lines = assignments ? buffer : nullptr;
  assert_int_equal(ammon_input_parse(context, yaml, &input), 0);
  if (assignments) snprintf(buffer, sizeof buffer, "%s", assignments);
  while (lines) assert_int_equal(ammon_input_set(input, strsep(&lines, "\n")), 0);
  return input;
}

AmmonSimulation *start_simulation(AmmonContext *context, const char *yaml, const char *assignments,
                                  const char *output) {
  AmmonInput *input = parse_input(context, yaml, assignments);
  AmmonSimulation *simulation = nullptr;
  if (ammon_create(input, &simulation) || ammon_start(simulation, output, false))
    fail_msg("%s", ammon_get_error_message(context));
  ammon_input_destroy(&input);
  return simulation;
}

uint64_t hash_circuit_state(AmmonSimulation *simulation, MPI_Comm comm) {
  AmmonBlock block;
  const float *rates = nullptr;
  Mat matrix = nullptr;
  PetscInt source_count = 0;
  assert_int_equal(ammon_get_rates(simulation, "ca1", &block, &rates), 0);
  assert_int_equal(
      ammon_get_matrix(simulation, "schaffer", &block, &matrix) || MatGetSize(matrix, &source_count, nullptr), 0);
  uint64_t hash = hash_words((uint64_t)block.first, rates, (size_t)block.count);
  for (int j = 0; j < source_count; j++)
    for (int i = 0; i < block.count; i++) {
      double weight = 0;
      assert_int_equal(MatGetValue(matrix, j, i, &weight), 0);
      hash += hash_number(hash_at((uint64_t)j, (uint64_t)block.first + (uint64_t)i), weight);
    }
  MPI_Allreduce(MPI_IN_PLACE, &hash, 1, MPI_UINT64_T, MPI_SUM, comm);
  return hash;
}

uint64_t finish_circuit(AmmonSimulation **simulation, MPI_Comm comm) {
  bool finished = false;
  assert_int_equal(ammon_run(*simulation, &(AmmonRunOptions){}, &finished), 0);
  assert_true(finished);
  uint64_t hash = hash_circuit_state(*simulation, comm);
  assert_int_equal(ammon_destroy(simulation), 0);
  return hash;
}

void assert_error(const AmmonContext *context, PetscErrorCode code, PetscErrorCode expected_code,
                  const char *expected_text) {
  const char *message = ammon_get_error_message(context);
  if (code != expected_code || !strstr(message, expected_text))
    fail_msg("expected error %d with '%s', not %d: %s", (int)expected_code, expected_text, (int)code, message);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) { return remove(path); }

int run_library_tests(const struct CMUnitTest *tests, size_t count) {
  char directory[] = "library-XXXXXX";
  int rank = 0;
  if (PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr) || PetscInitializeNoArguments()) return EXIT_FAILURE;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0 && !mkdtemp(directory)) return EXIT_FAILURE;
  MPI_Bcast(directory, sizeof directory, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (chdir(directory)) return EXIT_FAILURE;
  int failure_count = _cmocka_run_group_tests("tests", tests, count, nullptr, nullptr);
  MPI_Barrier(MPI_COMM_WORLD);
  if (chdir("..") || (rank == 0 && nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS))) return EXIT_FAILURE;
  return PetscFinalize() || failure_count;
}
