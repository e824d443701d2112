"""The files that an input names are identified by content, never by location, and are held in memory once."""

import os
import re
import subprocess

import numpy as np
import pytest
import xarray as xr
import yaml
from harness import assert_identical, build_command, make_environment
from runs import load_dataset, run_expecting_status

SOURCE = {
    "arena": {"type": "box", "width": 1},
    "motion": {"type": "replay", "file": "data/path.nc"},
    "populations": {
        "ca3": {"type": "place", "size": 30, "width": 0.2, "centres": {"file": "data/centres.nc", "variable": "xy"}},
        "ca1": {"type": "pyramidal", "size": 5, "plateau": {"interval": 0.1}},
    },
    "projections": {
        "schaffer": {
            "from": "ca3",
            "to": "ca1",
            "wiring": "full",
            "rule": {"type": "plateau_td", "ta": "tied", "anneal_after": 1},
        }
    },
    "phases": [
        {"name": "first", "duration": 4},
        {"name": "same", "duration": 2},
        {"name": "other", "duration": 2, "set": {"motion.file": "data/other.nc"}},
    ],
}


def write_path(path, *, radius=0.4, names="xy", sample_count=500):
    time = 0.02 * np.arange(sample_count)
    coordinates = dict(zip(names, 0.5 + radius * np.array([np.sin(time), np.cos(time)]), strict=True))
    xr.Dataset({name: ("time", values) for name, values in coordinates.items()}, {"time": time}).to_netcdf(path)


@pytest.fixture
def directory(tmp_path):
    directory = tmp_path / "before"
    (directory / "data").mkdir(parents=True)
    write_path(directory / "data/path.nc")
    write_path(directory / "data/other.nc", radius=0.3)
    xr.Dataset({"xy": (("cell", "axis"), np.random.default_rng(0).random((30, 2)))}).to_netcdf(
        directory / "data/centres.nc"
    )
    (directory / "input.yaml").write_text(yaml.safe_dump(SOURCE, sort_keys=False))
    run_expecting_status(0, "run", "input.yaml", "-o", "finished.nc", cwd=directory)
    run_expecting_status(75, "run", "input.yaml", "-o", "runs/stopped.nc", "--stop-at", 3, cwd=directory)
    run_expecting_status(0, "sweep", "input.yaml", "-o", "sweep", "--set", "sweep.seed=[1]", cwd=directory)
    return directory


@pytest.mark.parametrize("edits_stored_paths", [False, True])
def test_moved_directory_resumes_reruns_and_extends(directory, edits_stored_paths):
    directory = directory.rename(directory.with_name("after"))
    if edits_stored_paths:
        input_path = directory / "runs/stopped.nc.part/input.yaml"
        input_path.write_text(input_path.read_text().replace("/before/", "/after/"))
    run_expecting_status(0, "resume", directory / "runs/stopped.nc", rank_count=2)
    run_expecting_status(0, "run", directory / "finished.nc", "-o", directory / "rerun.nc")
    for name in ("runs/stopped.nc", "rerun.nc"):
        for group in (None, "saved"):
            assert_identical(load_dataset(directory / name, group), load_dataset(directory / "finished.nc", group))
    process = run_expecting_status(0, "sweep", "input.yaml", "-o", "sweep", "--set", "sweep.seed=[1, 2]", cwd=directory)
    assert process.stdout.count("already done") == 1


@pytest.mark.parametrize(
    ("name", "change"), [("path.nc", {"radius": 0.2}), ("path.nc", {"names": "yx"}), ("other.nc", {})], ids=str
)
def test_changed_data_is_rejected_by_resume_rerun_and_sweep(directory, name, change):
    write_path(directory / "data" / name, **change)
    for arguments in (["resume", "runs/stopped.nc"], ["run", "finished.nc", "-o", "rerun.nc", "--set", "seed=2"]):
        assert re.search(f"{name}: '.' differs", run_expecting_status(2, *arguments, cwd=directory).stderr)
    process = run_expecting_status(2, "sweep", "input.yaml", "-o", "sweep", "--set", "sweep.seed=[1]", cwd=directory)
    assert "the contents of a file" in process.stderr
    key = "motion.file" if name == "path.nc" else "phases.other.set.motion.file"
    run_expecting_status(0, "run", "finished.nc", "-o", "rerun.nc", "--set", f"{key}=data/{name}", cwd=directory)


def test_start_from_accepts_only_the_same_data_for_an_immutable_key(directory):
    for name, weight in [("trained", 1), ("copied", 1), ("changed", 2)]:
        xr.Dataset({"rows": (("row", "column"), [[0, 0, weight]])}).to_netcdf(directory / f"{name}.nc")

    def run_with_synapses(expected_status, name, *arguments):
        wiring = f"projections.schaffer.wiring={{type: listed, synapses: {{file: {name}.nc, variable: rows}}}}"
        arguments = ["run", "input.yaml", "-o", f"{name}_run.nc", "--set", wiring, *arguments]
        return run_expecting_status(expected_status, *arguments, cwd=directory).stderr

    run_with_synapses(0, "trained")
    run_with_synapses(0, "copied", "--set", "start_from=trained_run.nc")
    assert "differs from the network saved" in run_with_synapses(2, "changed", "--set", "start_from=trained_run.nc")


def measure_peak_bytes(*arguments):
    """GNU time runs it, since a child of this process would inherit its peak."""
    command = ["/usr/bin/time", "--format=%M", *build_command(*arguments)]
    process = subprocess.run(command, env=make_environment(), check=True, capture_output=True, text=True)
    return 1024 * int(process.stderr.split()[-1])


@pytest.mark.skipif("AMMON_SANITIZED" in os.environ, reason="instrumented builds use more memory")
def test_memory_is_independent_of_phase_count_and_within_estimate(runner, tmp_path):
    write_path(tmp_path / "path.nc", sample_count=360_000)
    pairs = np.indices((1000, 300)).reshape(2, -1).T
    xr.Dataset({"pairs": (("row", "column"), pairs)}).to_netcdf(tmp_path / "pairs.nc")
    wiring = {"type": "listed", "synapses": {"file": str(tmp_path / "pairs.nc"), "variable": "pairs"}}
    source = {
        "arena": SOURCE["arena"],
        "motion": {"type": "replay", "file": str(tmp_path / "path.nc")},
        "populations": {"ca3": {"type": "place", "size": 1000}, "ca1": {"type": "pyramidal", "size": 300}},
        "projections": {"schaffer": {"from": "ca3", "to": "ca1", "wiring": wiring}},
        "record": {"cells": 4, "maps": {"count": 0}},
    }
    peak_bytes = []
    for phase_count in (1, 100):
        phases = [
            {"name": f"p{n}", "duration": 0.1, "set": {"populations.ca3.silenced": n % 2}} for n in range(phase_count)
        ]
        path = runner.resolve_input(source | {"phases": phases})
        peak_bytes.append(measure_peak_bytes("run", path, "-o", runner.make_path(".nc")))
    estimated_megabytes = float(
        re.search(r"memory per rank: (\S+) MB", run_expecting_status(0, "check", path).stdout)[1]
    )
    assert peak_bytes[1] < 1.1 * peak_bytes[0]
    assert peak_bytes[1] == pytest.approx(1e6 * estimated_megabytes, rel=0.2)
