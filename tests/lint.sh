#!/usr/bin/env bash
# Runs the formatters' checks, the linters and the type checker. With --quick it skips clang-tidy, which needs a build.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"
cd "$source_directory"

install_packages clang-22 clang-format-22 clang-tidy-22 shellcheck git
install_python_package lint
git ls-files -z '*.c' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck --external-sources
"$venv_directory/bin/ruff" check .
"$venv_directory/bin/ruff" format --check .
(cd analysis && "$venv_directory/bin/mypy")
"$venv_directory/bin/mypy" --config-file tests/bench/mypy.ini
[[ ${1:-} == --quick ]] && exit

install_build_packages libcmocka-dev
build_ammon clang "$build_directory/clang"
git ls-files -z '*.c' | xargs -0 -n 8 -P "$(nproc)" clang-tidy-22 --quiet -p "$build_directory/clang" \
  2> >(grep -v 'warnings\? generated' >&2)
