"""Initializing a run from the saved state of another with `start_from`."""

import netCDF4
import numpy as np
import pytest
from harness import assert_identical
from runs import MODEL, SHORT_RUN, assert_same_result, create_stopped_run, load_dataset, run_expecting_status


@pytest.fixture(scope="module")
def trained_output(runner):
    return runner.run_to_file(MODEL, {"phases.learn.duration": 40}, rank_count=2)


def make_probe_overrides(start_path, **overrides):
    return {"start_from": str(start_path), "phases": [{"name": "probe", "duration": 0}], **overrides}


@pytest.mark.parametrize("rank_count", [1, 3])
def test_learned_state_is_restored_exactly(runner, trained_output, rank_count):
    output = runner.run_to_file(MODEL, make_probe_overrides(trained_output), rank_count=rank_count)
    assert_identical(load_dataset(output, "saved"), load_dataset(trained_output, "saved"))
    for name in ("schaffer_weight", "ca1_map"):
        history = load_dataset(trained_output)[name].values
        np.testing.assert_array_equal(load_dataset(output)[name][-1], history[-1])
        assert not np.array_equal(history[0], history[-1])


def test_run_with_start_from_can_be_resumed(runner, trained_output):
    overrides = {**SHORT_RUN, "start_from": str(trained_output)}
    output = create_stopped_run(runner, 4, overrides=overrides)
    run_expecting_status(0, "resume", output, rank_count=2)
    assert_same_result(output, runner.run_to_file(MODEL, overrides))


def test_lesion_may_differ_from_training_input(runner, trained_output):
    lesion_run = runner.run(MODEL, make_probe_overrides(trained_output, **{"projections.schaffer.gain": 0}))
    assert lesion_run["ca1_map"].max() == 0 < load_dataset(trained_output)["ca1_map"][-1].max()


def test_relative_path_resolves_against_input_and_resumes_from_other_directory(runner, trained_output, tmp_path):
    source, output = runner.resolve_input({**MODEL, "start_from": trained_output.name}), tmp_path / "run.nc"
    run_expecting_status(75, "run", source.name, "-o", output, "--stop-at", 1, cwd=runner.directory)
    for path in output.with_suffix(".nc.part").glob("*.nc"):
        path.unlink()  # simulates a kill before the first checkpoint
    run_expecting_status(75, "resume", output, "--stop-at", 1, cwd=tmp_path)


@pytest.mark.parametrize(
    ("overrides", "expected_key"),
    [
        ({"populations.ca1.size": 504}, "populations.ca1.size"),
        ({"populations.ca3.size": 700}, "populations.ca3.size"),
        ({"populations.ta.type": "place"}, "populations.ta.type"),
        ({"projections.schaffer.afferents": 199}, "projections.schaffer.afferents"),
        ({"projections.extra": {"from": "ta", "to": "ca1", "afferents": 5}}, "projections.extra"),
        ({"projections.perforant": None}, "perforant"),
        ({"projections.perforant.rule": "hebb"}, "projections.perforant.rule"),
        ({"arena.length": 3}, "arena"),
        ({"seed": 2}, "seed"),
    ],
)
def test_mismatch_error_reports_key_and_file(runner, trained_output, overrides, expected_key):
    message = runner.run_expecting_error(MODEL, make_probe_overrides(trained_output, **overrides))
    assert expected_key in message
    assert trained_output.name in message


def test_mismatch_is_rejected_on_multiple_ranks(runner, trained_output):
    message = runner.run_expecting_error(
        MODEL, make_probe_overrides(trained_output, **{"projections.schaffer.afferents": 199}), rank_count=2
    )
    assert "schaffer" in message


def test_start_from_requires_finished_output_with_state(runner, trained_output):
    stateless_output = runner.run_to_file(MODEL, {**SHORT_RUN, "checkpoint.keep_state": False})
    assert "keep_state" in runner.run_expecting_error(MODEL, make_probe_overrides(stateless_output))
    unfinished_output = create_stopped_run(runner, 1)
    assert unfinished_output.name in runner.run_expecting_error(MODEL, make_probe_overrides(unfinished_output))
    assert "absent.nc" in runner.run_expecting_error(MODEL, make_probe_overrides("absent.nc"))


def test_newer_format_version_is_rejected(runner, trained_output):
    newer_output = runner.make_path(".nc")
    newer_output.write_bytes(trained_output.read_bytes())
    with netCDF4.Dataset(newer_output, "a") as dataset:
        dataset["saved"].format_version = np.int32(99)
    assert "needs a newer Ammon" in runner.run_expecting_error(MODEL, make_probe_overrides(newer_output))
