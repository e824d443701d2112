# shellcheck shell=bash disable=SC2034
# Site-specific configuration. Edit this file once and source it before sbatch; each job sources it again.

AMMON_JOBS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export AMMON_JOBS

# Load the libraries that ammon was built with, for example:
# module load gcc openmpi petsc netcdf-c
# eval "$(spack env activate --sh "$AMMON_JOBS")"

# export SBATCH_PARTITION=compute
# export SBATCH_ACCOUNT=mylab

ammon=$AMMON_JOBS/../build/ammon
launcher=(srun --mpi=pmix) # `srun --mpi=list` lists the MPI plug-ins; the alternative is (mpirun)
most_requeues=100 # the maximum requeue count of a job
