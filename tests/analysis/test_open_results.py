"""Opening finished runs, unfinished runs and sweeps."""

import shutil
import tracemalloc
from pathlib import Path

import ammon
import netCDF4
import numpy as np
import pytest
import xarray as xr
import yaml
from ammon.stored_yaml import parse_yaml
from harness import assert_identical, run_ammon
from small_inputs import KEYWORD_NAMES, LOOP, copy_with_sections, set_format_version

RECORDING_INPUT = copy_with_sections(
    LOOP, record={"cells": 12, "ca1_rate_map": True, "schaffer_weight": True, "epochs": {"by_lap": True}}
)


@pytest.fixture(scope="module")
def stopped_output(runner):
    """The output path of a 100 s run that was stopped at 20 s, 21 s and 60 s."""
    output = runner.make_path(".nc")
    assert run_ammon("run", runner.resolve_input(RECORDING_INPUT), "-o", output, "--stop-at", 20).returncode == 75
    for time in (21, 60):
        assert run_ammon("resume", output, "--stop-at", time).returncode == 75
    return output


def test_unfinished_run_is_prefix_of_finished_run(runner, stopped_output):
    finished_run = runner.run(RECORDING_INPUT)
    with pytest.warns(ammon.UnfinishedWarning, match="of 100 s"):
        unfinished_run = ammon.open_run(f"{stopped_output}.part")
    assert (unfinished_run.attrs["status"], finished_run.attrs["status"]) == ("unfinished", "finished")
    assert unfinished_run.sizes["time"] == 120
    assert unfinished_run["ca1_rate"].chunks, "expected a lazy array"
    assert_identical(
        unfinished_run, finished_run.isel({name: slice(size) for name, size in unfinished_run.sizes.items()})
    )
    assert ammon.successor_score(unfinished_run).attrs["status"] == "unfinished"
    assert ammon.rate_maps(unfinished_run)["occupancy"].sum() == pytest.approx(60)


def test_unfinished_run_does_not_open_under_final_name(stopped_output):
    with pytest.raises(FileNotFoundError, match=r"not finished; open .*\.nc\.part"):
        ammon.open_run(stopped_output)
    with pytest.warns(ammon.UnfinishedWarning):
        ammon.open_run(f"{stopped_output}.part/segment-000000.nc")


def test_segment_after_last_checkpoint_is_ignored(stopped_output, tmp_path):
    directory = Path(shutil.copytree(f"{stopped_output}.part", tmp_path / "killed.nc.part"))
    (directory / "checkpoint-000003.nc").unlink()
    with pytest.warns(ammon.UnfinishedWarning):
        assert ammon.open_run(directory).sizes["time"] == 42
    (directory / "checkpoint-000002.nc").unlink()
    with pytest.raises(ValueError, match="first checkpoint"):
        ammon.open_run(directory)


def test_non_result_files_are_rejected(tmp_path):
    xr.Dataset({"x": ("time", [1.0])}).to_netcdf(tmp_path / "other.nc")
    with pytest.raises(ValueError, match="not a result of Ammon"):
        ammon.open_run(tmp_path / "other.nc")
    with pytest.raises(ValueError, match="no unfinished run"):
        ammon.open_run(tmp_path)


def test_result_format_versions_1_and_2_open_and_3_is_rejected(runner):
    path = runner.run_to_file(LOOP, {"phases.learn.duration": 1})
    for version in (1, 2):
        set_format_version(path, version)
        with ammon.open_run(path) as run:
            assert run.attrs["format_version"] == version
    set_format_version(path, 3)
    with pytest.raises(ValueError, match="format_version 3; this Ammon reads versions 1 to 2"):
        ammon.open_run(path)


def test_rate_maps_use_less_memory_than_stored_rates(runner):
    populations = {"ca3": {"type": "place", "size": 2000}}
    long_input = copy_with_sections(
        LOOP, dt=0.1, populations=populations, projections={}, phases=[{"name": "run", "duration": 2000}]
    )
    path = runner.run_to_file(
        copy_with_sections(long_input, record={"every": 0.1, "cells": "all", "ca3_rate_map": False})
    )
    tracemalloc.start()
    with ammon.open_run(path) as run:
        information = ammon.spatial_information(ammon.rate_maps(run))
        peak_bytes, stored_bytes = tracemalloc.get_traced_memory()[1], run["ca3_rate"].nbytes
    tracemalloc.stop()
    assert information.min() > 2
    assert peak_bytes < stored_bytes / 2


@pytest.fixture(scope="module")
def sweep_directory(runner):
    swept_keys = {"seed": [1, 2], "phases.learn.duration": [30, 50], "motion": [{"type": "run"}, {"type": "walk"}]}
    directory = runner.make_path("")
    process = run_ammon("sweep", runner.resolve_input(copy_with_sections(LOOP, sweep=swept_keys)), "-o", directory)
    assert process.returncode == 0, process.stderr
    return directory


def test_sweep_indexes_runs_by_swept_values(runner, sweep_directory):
    sweep = ammon.open_sweep(sweep_directory)
    assert sweep["ca1_rate"].dims == ("seed", "phases.learn.duration", "motion", "time", "ca1_cell")
    assert sweep["ca1_rate"].chunks, "expected a lazy array"
    assert sweep.attrs["status"] == "finished"
    selection = {"seed": 2, "phases.learn.duration": 30, "motion": "{type: walk}"}
    single_run = runner.run(LOOP, {**selection, "motion": {"type": "walk"}})
    for name in ("time", "ca1_rate", "ca1_map", "map_time", "ca1_plateau_cell", "ca1_teacher_x"):
        values, length = sweep.sel(selection)[name].values, len(single_run[name])
        np.testing.assert_array_equal(values[:length], single_run[name])
        assert np.isnan(values[length:]).all()

    shapes = ammon.each_run(sweep.sel(seed=2), lambda run: ammon.field_shape(ammon.probe_maps(run)[-1]))
    shift = shapes["shift"].sel({"phases.learn.duration": 30, "motion": "{type: walk}"})
    np.testing.assert_array_equal(shift, ammon.field_shape(ammon.probe_maps(single_run)[-1])["shift"])
    fields = ammon.each_run(sweep.sel(selection), lambda run: ammon.fields(ammon.probe_maps(run)[-1]))
    np.testing.assert_array_equal(fields["peak"], ammon.fields(ammon.probe_maps(single_run)[-1])["peak"])
    with pytest.raises(ValueError, match="each_run"):
        ammon.probe_maps(sweep)


def test_sweep_format_versions_1_and_2_open_and_3_is_rejected(sweep_directory, tmp_path):
    directory = Path(shutil.copytree(sweep_directory, tmp_path / "sweep"))
    index_path = directory / "sweep.yaml"
    index = yaml.safe_load(index_path.read_text())
    for version in (1, 2):
        index_path.write_text(yaml.safe_dump(index | {"format_version": version}, sort_keys=False))
        with ammon.open_sweep(directory) as sweep:
            assert sweep.attrs["status"] == "finished"
    index_path.write_text(yaml.safe_dump(index | {"format_version": 3}, sort_keys=False))
    with pytest.raises(ValueError, match="format_version 3; this Ammon reads versions 1 to 2"):
        ammon.open_sweep(directory)


def test_sweep_with_missing_run_warns(sweep_directory, tmp_path):
    directory = Path(shutil.copytree(sweep_directory, tmp_path / "sweep"))
    Path(ammon.open_sweep(directory)["file"][0, 1, 0].item()).unlink()
    with pytest.warns(ammon.UnfinishedWarning, match="7 of the 8"):
        sweep = ammon.open_sweep(directory)
    assert (sweep.attrs["status"], sweep["status"][0, 1, 0]) == ("unfinished", "missing")
    assert sweep["ca1_rate"][0, 1, 0].isnull().all()
    seeds = ammon.each_run(sweep, lambda run: run.attrs["seed"])
    np.testing.assert_array_equal(seeds[:, :, 0], [[1, np.nan], [2, 2]])


def test_partially_rerun_sweep_with_different_inputs_is_rejected(runner):
    source, directory = runner.resolve_input(copy_with_sections(LOOP, sweep={"seed": [1, 2]})), runner.make_path("")
    assert run_ammon("sweep", source, "-o", directory).returncode == 0
    rerun_arguments = ["sweep", source, "-o", directory, "--force", "--set", "motion.speed=0.3"]
    assert run_ammon(*rerun_arguments, "--time-limit", 0.001).returncode == 75
    with pytest.warns(ammon.UnfinishedWarning, match="1 of the 2"), ammon.open_sweep(directory) as sweep:
        assert sweep["ca1_rate"].sel(seed=1).isnull().all()
    assert run_ammon(*rerun_arguments, "--task", 0, "--tasks", 2).returncode == 0
    with pytest.raises(ValueError, match=r"differ in motion\.speed"):
        ammon.open_sweep(directory)
    assert run_ammon(*rerun_arguments).returncode == 0
    assert ammon.open_sweep(directory).attrs["status"] == "finished"


def run_sweep(runner, source, swept_keys):
    directory = runner.make_path("")
    process = run_ammon("sweep", runner.resolve_input(copy_with_sections(source, sweep=swept_keys)), "-o", directory)
    assert process.returncode == 0, process.stderr
    return directory


def replace_in_attribute(path, name, old_text, new_text):
    with netCDF4.Dataset(path, "a") as dataset:
        assert old_text in dataset.getncattr(name)
        dataset.setncattr(name, dataset.getncattr(name).replace(old_text, new_text))


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_stored_scalars_are_typed_by_key(quote):
    text = """
        projections: {<on>: {from: <no>, to: <null>, plastic: off}}
        phases: [{name: <true>, path: <20 ms>, duration: 010, set: {motion.speed: 70 cm/s, arena.walls: null}}]
        record: {path: 1e-1, every: 2min}
        sweep: {seed: {from: 1, to: 2}, motion.heading: [180 deg]}"""
    overrides = {"motion.speed": 0.7, "arena.walls": None}
    assert parse_yaml(text.replace("<", quote).replace(">", quote)) == {
        "projections": {"on": {"from": "no", "to": "null", "plastic": False}},
        "phases": [{"name": "true", "path": "20 ms", "duration": 10, "set": overrides}],
        "record": {"path": 0.1, "every": 120},
        "sweep": {"seed": {"from": 1, "to": 2}, "motion.heading": [np.pi]},
    }


def test_sweep_accepts_names_that_resemble_yaml_keywords(runner):
    swept_keys = {"phases.off.duration": [1, 2], "phases.true.path": ["on", "010"], "projections.yes.plastic": [True]}
    with ammon.open_sweep(run_sweep(runner, KEYWORD_NAMES, swept_keys)) as sweep:
        assert {key: list(sweep[key].values) for key in swept_keys} == swept_keys
        np.testing.assert_array_equal(sweep["phase_end"].sel({"phases.true.path": "010", "phase": "off"}), [[6], [7]])


def test_sweep_values_with_units_become_si_coordinates(runner):
    directory = run_sweep(runner, LOOP, {"phases.learn.duration": [0.7, 60]})
    index = yaml.safe_load((directory / "sweep.yaml").read_text())
    index["keys"] = {"phases.learn.duration": [0.7, "700 ms", "1 min", "1 h"]}
    index["files"] = ["absent.nc", *index["files"], "also_absent.nc"]
    (directory / "sweep.yaml").write_text(yaml.safe_dump(index))
    with pytest.warns(ammon.UnfinishedWarning, match="2 of the 3"), ammon.open_sweep(directory) as sweep:
        assert list(sweep["phases.learn.duration"].values) == [0.7, 60, 3600]
        np.testing.assert_allclose(sweep["phase_end"][:, 0], [0.7, 60, np.nan])


def test_sweep_identifies_data_by_hash(runner):
    data_path = runner.make_path(".nc")
    xr.Dataset({"centres": (("cell", "axis"), [[0.5], [1.5]])}).to_netcdf(data_path)
    populations = {"ca3": {"type": "place", "size": 2, "centres": {"file": str(data_path), "variable": "centres"}}}
    directory = run_sweep(runner, copy_with_sections(LOOP, populations=populations, projections={}), {"seed": [1, 2]})
    replace_in_attribute(directory / "seed=2.nc", "input", str(data_path.parent), "/moved")
    with ammon.open_sweep(directory) as sweep:
        assert sweep.attrs["status"] == "finished"
    with netCDF4.Dataset(directory / "seed=2.nc", "a") as dataset:
        dataset.data_hash = "0123456789abcdef"
    with pytest.raises(ValueError, match=r"differ in populations\.ca3\.centres\.file"):
        ammon.open_sweep(directory)


def test_sweep_accepts_keys_that_older_results_lack(runner):
    directory = run_sweep(runner, LOOP, {"seed": [1, 2]})
    replace_in_attribute(directory / "seed=2.nc", "input", "motion: {", "motion: {added_key: 1, ")
    with pytest.raises(ValueError, match=r"differ in motion\.added_key"):
        ammon.open_sweep(directory)
    set_format_version(directory / "seed=1.nc", 1)
    with ammon.open_sweep(directory) as sweep:
        assert sweep.attrs["status"] == "finished"
    replace_in_attribute(directory / "seed=2.nc", "input", "\npopulations:", "\npopulations:\n  added: {size: 1}")
    with pytest.raises(ValueError, match=r"differ in populations\.added"):
        ammon.open_sweep(directory)
