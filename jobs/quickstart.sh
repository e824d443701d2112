#!/usr/bin/env bash
# Builds Ammon, learns the predictive map of a loop, and plots it: results/predictive_map.nc and .png.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# shellcheck disable=SC2119 # no further packages
install_build_packages
install_python_package ""
build_ammon release "$build_directory"

cd "$source_directory"
result_stem=results/predictive_map
new_result=$build_directory/quickstart.nc
core_count=$(lscpu --parse=core,socket | grep -v '^#' | sort -u | wc -l)
rank_count=$((core_count > 1 && $(nproc) > 1 ? 2 : 1))
progress_style=lines
[[ -t 2 ]] && progress_style=bar

echo "Running inputs/predictive_map.yaml on $rank_count of this machine's cores."
# By default Open MPI rejects the root user, and looks for ssh even on one machine.
OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm_rsh_agent=false \
  mpirun -n "$rank_count" "$build_directory/ammon" run inputs/predictive_map.yaml -o "$new_result" --force \
  --progress "$progress_style"

have_same_input() {
  "$venv_directory/bin/python" -c 'import sys, netCDF4
sys.exit(len({netCDF4.Dataset(path).input for path in sys.argv[1:]}) > 1)' "$@" 2>/dev/null
}

mkdir -p results
if [[ -e $result_stem.nc ]] && ! have_same_input "$result_stem.nc" "$new_result"; then
  number=1
  while [[ -e $result_stem.$number.nc || -e $result_stem.$number.png ]]; do ((number += 1)); done
  echo "$result_stem.nc was made with other settings, and is kept as $result_stem.$number.nc."
  mv "$result_stem.nc" "$result_stem.$number.nc"
  [[ ! -e $result_stem.png ]] || mv "$result_stem.png" "$result_stem.$number.png"
fi
mv "$new_result" "$result_stem.nc"
"$venv_directory/bin/ammon-report" "$result_stem.nc" --figure "$result_stem.png" --force
echo "The result is $source_directory/$result_stem.nc, and its figure is $source_directory/$result_stem.png."
