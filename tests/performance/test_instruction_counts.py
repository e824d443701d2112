"""Instruction counts of the benchmark workloads on AVX2, which detect a loop that the compiler no longer vectorises.

Counts are repeatable on a busy machine, unlike times. Valgrind has no AVX-512, so AVX2 is measured on any processor
that has it. After an intended change, set the counts from `pytest -s`.
"""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import AMMON, BUILD_DIRECTORY, INPUTS, format_overrides, make_environment

STEP_COUNT = 100
TOLERANCE = 0.1

# Overrides that shrink each workload, and its instructions per step with GCC 16.
WORKLOADS = {
    "predictive": ({"populations.ca1.size": 2000}, 116_000),
    "static": ({"populations.ca1.size": 2000}, 438_000),
    "every_step": ({"populations.ca1.size": 2000}, 815_000),
    "small": ({}, 63_400),
    "recurrent": ({"populations.cue.size": 3000, "populations.ca3.size": 3000}, 5_417_000),
    "delayed_recurrent": ({"populations.cue.size": 3000, "populations.ca3.size": 3000}, 1_741_000),
    "boundary": ({}, 80_500),
    "spatial": ({}, 31_500),
    "successor": ({}, 326_000),
}


def get_skip_reason():
    cache = (BUILD_DIRECTORY / "CMakeCache.txt").read_text()
    compiler = next(BUILD_DIRECTORY.glob("CMakeFiles/*/CMakeCCompiler.cmake")).read_text()
    if "avx2" not in Path("/proc/cpuinfo").read_text() or not shutil.which("valgrind"):
        return "it needs AVX2 and valgrind"
    if 'ID "GNU"' not in compiler or 'VERSION "16.' not in compiler or "BUILD_TYPE:STRING=Release" not in cache:
        return "the counts are those of a release build with GCC 16"
    return None


pytestmark = pytest.mark.skipif(get_skip_reason() is not None, reason=get_skip_reason() or "")


def count_step_instructions(runner, name, overrides):
    """Return the instructions per step inside the network's window loop."""
    profile_path = runner.make_path(".callgrind")
    overrides = {"phases.learn.duration": STEP_COUNT * 0.01, **overrides}
    valgrind = ["valgrind", "--tool=callgrind", "--toggle-collect=network_run_window"]
    arguments = ["run", INPUTS / "bench" / f"{name}.yaml", "-o", runner.make_path(".nc"), *format_overrides(overrides)]
    command = [*valgrind, f"--callgrind-out-file={profile_path}", AMMON, *arguments]
    subprocess.run(command, env=make_environment(), check=True, capture_output=True)
    return int(re.search(r"^totals: (\d+)", profile_path.read_text(), re.MULTILINE)[1]) // STEP_COUNT


@pytest.mark.parametrize("name", WORKLOADS)
def test_instruction_count_is_within_tolerance(runner, name):
    overrides, expected_count = WORKLOADS[name]
    count = count_step_instructions(runner, name, overrides)
    print(f"{name}: {count} instructions per step")
    assert count == pytest.approx(expected_count, rel=TOLERANCE)


def test_single_step_windows_exceed_tolerance(runner):
    """The control: with `window: 1` the vector lanes are unused."""
    overrides, expected_count = WORKLOADS["static"]
    assert count_step_instructions(runner, "static", overrides | {"window": 1}) > (1 + TOLERANCE) * expected_count
