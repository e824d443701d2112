#!/usr/bin/env bash
# Times Ammon against ANNarchy, BrainPy, Brian2, NEST and RatInABox. Run it on an otherwise idle machine.
#   tests/bench/run.sh [WORKLOAD...] [--isa baseline|avx2|avx512] [--repeats N] [--clock cpu]
# --isa restricts Ammon and the peers to one instruction set. The default is the widest that the processor supports.
# AMMON is the path of an existing executable. PEERS_VENV and BRAINPY_VENV are those of virtual environments with
# peers/requirements.txt and peers/requirements-brainpy.txt installed.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../../jobs/setup.sh"

bench_directory=$source_directory/tests/bench
install_build_packages python3-dev time >&2
isa=$(python3 "$bench_directory/instruction_sets.py" "$@")
if [[ -z ${AMMON:-} ]]; then
  build_ammon release "$build_directory/bench/$isa" "-DAMMON_MAX_ISA=$isa" >&2
  export AMMON=$build_directory/bench/$isa/ammon
else
  echo "AMMON is set, so only the peers are restricted to $isa; $AMMON runs as it was built." >&2
fi

# install_requirements PYTHON VENV_DIRECTORY FILE_NAME
install_requirements() {
  local requirements_path=$bench_directory/peers/$3
  [[ $2/installed -nt $requirements_path ]] && return 0
  echo "Installing $3 into $2." >&2
  "$1" -m venv "$2"
  "$2/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements_path"
  touch "$2/installed"
}

# Prints the path of a Python >= 3.12: from the PATH or pyenv, or else installed with micromamba.
find_brainpy_python() {
  local python conda_prefix=$build_directory/bench/python
  for python in python3 python3.{14,13,12} "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.{14,13,12}.*/bin/python3 \
    "$conda_prefix/bin/python3"; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null && command -v "$python" && return 0
  done
  if ! command -v micromamba >/dev/null; then
    echo "BrainPy needs Python 3.12 or later; put python3.12 or micromamba on the PATH, or set BRAINPY_VENV." >&2
    return 1
  fi
  micromamba create --quiet --yes --prefix "$conda_prefix" --channel conda-forge python=3.13 >&2 &&
    echo "$conda_prefix/bin/python3"
}

peers_venv=${PEERS_VENV:-$build_directory/bench/venv}
brainpy_venv=${BRAINPY_VENV:-$build_directory/bench/brainpy-venv}
[[ -n ${PEERS_VENV:-} ]] || install_requirements python3 "$peers_venv" requirements.txt
if [[ -z ${BRAINPY_VENV:-} ]]; then
  base_python=$(find_brainpy_python)
  install_requirements "$base_python" "$brainpy_venv" requirements-brainpy.txt
fi
BRAINPY_PYTHON=$(realpath "$brainpy_venv")/bin/python
export BRAINPY_PYTHON

# ANNarchy's CMake must find this interpreter, which has nanobind.
PATH=$(realpath "$peers_venv")/bin:$PATH OMP_NUM_THREADS=1 exec python "$bench_directory/compare.py" "$@"
