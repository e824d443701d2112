"""Runs each cmocka executable of this directory."""

import subprocess
from pathlib import Path

import pytest
from harness import BUILD_DIRECTORY, make_environment

RANK_COUNTS = {"test_communicators": 3}


@pytest.mark.parametrize("name", sorted(path.stem for path in Path(__file__).parent.glob("test_*.c")))
def test_executable_passes(name, tmp_path):
    launcher = ["mpirun", "-n", str(RANK_COUNTS[name])] if name in RANK_COUNTS else []
    environment = make_environment() | ({} if launcher else {"OMPI_MCA_ess_singleton_isolated": "1"})
    command = [*launcher, BUILD_DIRECTORY / "tests" / name]
    process = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300, check=False
    )
    assert process.returncode == 0, process.stdout + process.stderr
    assert "PASSED" in process.stdout + process.stderr
