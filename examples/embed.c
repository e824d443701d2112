// A program that uses the library: it loads an input, sets a key, steps, and reads rates and weights.
//   mpicc embed.c -o embed $(pkg-config --cflags --libs ammon)
//   mpirun -n 2 ./embed ../inputs/predictive_map.yaml
#include <ammon.h>

static PetscErrorCode print_summary(AmmonSimulation *simulation) {
  AmmonBlock block;
  const float *rates = NULL;
  Mat weights = NULL;
  PetscReal norm = 0;
  PetscCall(ammon_get_rates(simulation, "ca1", &block, &rates));
  PetscCall(ammon_get_matrix(simulation, "schaffer", &block, &weights));
  PetscCall(MatNorm(weights, NORM_FROBENIUS, &norm));
  double sums[] = {0, norm * norm};
  for (int i = 0; i < block.count; i++) sums[0] += rates[i];
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  return PetscPrintf(PETSC_COMM_WORLD, "%4.0f s: mean rate %.8f, weight norm %.8f\n", ammon_progress(simulation).time,
                     sums[0] / block.size, sqrt(sums[1]));
}

int main(int argc, char **argv) {
  AmmonInput *input = NULL;
  AmmonSimulation *simulation = NULL;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCheck(argc > 1, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "usage: embed INPUT.yaml");
  PetscCall(ammon_input_load(argv[1], &input));
  PetscCall(ammon_input_set(input, "populations.ca1.size=100"));
  PetscCall(ammon_create(input, &simulation));
  PetscCall(ammon_start(simulation, NULL, false));  // an output path instead of NULL enables recording
  for (int minute = 0; minute < 3; minute++) {
    PetscCall(ammon_advance(simulation, 60));
    PetscCall(print_summary(simulation));
  }
  PetscCall(ammon_destroy(&simulation));
  ammon_input_destroy(&input);
  return PetscFinalize();
}
