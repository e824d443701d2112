#!/usr/bin/env bash
# Runs the named experiments in inputs/ (default: all) and writes the main figure of each to docs/figures/NAME.png.
# If AMMON is the path of an executable and ammon-report is on the PATH, nothing is built.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

if [[ -z ${AMMON:-} ]]; then
  # shellcheck disable=SC2119 # no additional packages
  install_build_packages
  install_python_package ""
  build_ammon release "$build_directory"
  AMMON=$build_directory/ammon PATH=$venv_directory/bin:$PATH
fi

temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
result_path=$temporary_directory/run.nc
(($#)) || set -- "$source_directory"/inputs/*.yaml
for experiment in "$@"; do
  name=$(basename "$experiment" .yaml)
  "$AMMON" run "$source_directory/inputs/$name.yaml" -o "$result_path" --force --progress none >/dev/null
  ammon-report "$result_path" --figure "$source_directory/docs/figures/$name.png" --force
done
