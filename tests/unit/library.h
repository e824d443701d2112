// Helpers for the tests that call the public interface, as a user's program would.
#ifndef AMMON_TESTS_LIBRARY_H
#define AMMON_TESTS_LIBRARY_H

#include "ammon.h"
#include "testing.h"

// A learning circuit with noise, k-winners and recurrence, which uses every collective of a step. It lasts 6 s.
extern const char circuit_yaml[];

// `assignments` are --set arguments, separated by newlines, or nullptr.
AmmonInput *parse_input(AmmonContext *context, const char *yaml, const char *assignments);
AmmonSimulation *start_simulation(AmmonContext *context, const char *yaml, const char *assignments, const char *output);

// Collective on `comm`. A hash of the circuit's CA1 rates and Schaffer weights that does not depend on the rank count.
uint64_t hash_circuit_state(AmmonSimulation *simulation, MPI_Comm comm);

// Runs the simulation to its end, destroys it, and returns the hash of its final state.
uint64_t finish_circuit(AmmonSimulation **simulation, MPI_Comm comm);

void assert_error(const AmmonContext *context, PetscErrorCode code, PetscErrorCode expected_code,
                  const char *expected_text);

// Runs the tests in a temporary directory, between PetscInitialize and PetscFinalize. Returns the exit status.
int run_library_tests(const struct CMUnitTest *tests, size_t count);

#endif
