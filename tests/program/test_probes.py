"""Default probes give the rates that the cells have, and never stop a run."""

import numpy as np
import pytest
from builders import BOX, LOOP, TRACK, make_constant_input, make_neurons, make_one_to_one
from harness import assert_identical, run_ammon


def make_probe_input(source, cells, projections=None, *, arena=TRACK, motion="still", duration=0):
    return {
        "arena": arena,
        "motion": motion,
        "populations": {"source": source, "cells": cells},
        "projections": {"drive": make_one_to_one("source", "cells"), **(projections or {})},
        "phases": [{"name": "run", "duration": duration}],
        "record": {"maps": {"count": 1, "bin": 0.25}},
    }


def make_pair_feedback(weight):
    wiring = {"type": "listed", "synapses": [[0, 1, weight], [1, 0, weight]]}
    return {"feedback": {"from": "cells", "to": "cells", "wiring": wiring}}


@pytest.mark.parametrize(("tau", "weight"), [(0.5, 0.01), (1.9, 0.01), (0.02, 0.9), (0.02, 0.98)])
def test_probe_runs_to_steady_state(runner, tau, weight):
    source = make_probe_input(make_constant_input(2), make_neurons(2, tau=tau), make_pair_feedback(weight))
    np.testing.assert_allclose(runner.run(source).cells_map, 1 / (1 - weight), rtol=2e-3)
    assert runner.run(source, {"record.maps.settle": 0.2}).cells_map.max() < 0.7 / (1 - weight)


def test_oscillating_rates_give_their_mean(runner):
    """Mutual inhibition with no time constant alternates between 1 and 0."""
    source = make_probe_input(make_constant_input(2), make_neurons(2), make_pair_feedback(-2))
    np.testing.assert_allclose(runner.run(source).cells_map, 0.5, atol=0.02)


@pytest.mark.parametrize(
    ("arena", "motion"),
    [
        (BOX, "forage"),
        (BOX, {"type": "still", "heading": 2}),
        (TRACK, "run"),
        (LOOP, {"type": "run", "direction": "backward"}),
    ],
)
@pytest.mark.parametrize("feedback", [{}, make_pair_feedback(0.2)], ids=["feedforward", "feedback"])
def test_map_is_mean_over_headings_of_motion(runner, arena, motion, feedback):
    head_direction = {"type": "head_direction", "size": 8}
    source = make_probe_input(head_direction, make_neurons(8), feedback, arena=arena, motion=motion, duration=4000)
    run = runner.run(source, {"dt": 0.05})
    mean_rates = run.cells_rate.mean("time").values
    np.testing.assert_allclose(run.cells_map[-1].values.reshape(8, -1).T - mean_rates, 0, atol=0.03)
    fixed_heading_run = runner.run(source, {"record.maps.headings": 1, "phases.run.duration": 0})
    assert np.abs(fixed_heading_run.cells_map[-1].values.reshape(8, -1).T - mean_rates).max() > 0.3


def test_map_is_probed_at_mean_speed(runner):
    source = make_probe_input({"type": "speed", "size": 1}, make_neurons(1), motion={"type": "run", "speed": 0.3})
    np.testing.assert_allclose(runner.run(source).cells_map, 2 * 0.3, rtol=1e-6)


def make_unstable_input(gain):
    """The fields are at a position that the animal never visits."""
    place_cells = {"type": "place", "size": 2, "centres": [0.875, 0.875], "width": 0.05}
    source = make_probe_input(place_cells, make_neurons(2), make_pair_feedback(gain), duration=1)
    source["populations"]["bystander"] = make_neurons(2, tau=0.3, inhibition={"type": "mean", "strength": 0.1})
    source["projections"]["bypass"] = make_one_to_one("source", "bystander")
    return source


@pytest.mark.parametrize(
    "source",
    [make_unstable_input(5), make_unstable_input(1), make_unstable_input(5) | {"window": 1}],
    ids=["diverges", "drifts", "single steps"],
)
def test_unstable_bin_is_nan_and_run_finishes(runner, source):
    process = run_ammon("run", runner.resolve_input(source), "-o", runner.make_path(".nc"))
    assert process.returncode == 0
    assert "warning: cells_map at 1 s is NaN" in process.stderr
    run = runner.run(source)
    np.testing.assert_array_equal(run.cells_map[-1], [[0, 0, 0, np.nan]] * 2)
    assert_identical(run, runner.run(source, rank_count=3))
    assert_identical(run, runner.run(source, {"record.cells_map": False}), ["bystander_map", "cells_rate"])
    np.testing.assert_allclose(run.bystander_map[-1, :, -1], 1 / 1.1, rtol=2e-3)


def test_excessive_feedforward_drive_is_nan_in_its_bin_alone(runner):
    place_cell = {"type": "place", "size": 1, "centres": [0.875], "width": 0.05}
    source = make_probe_input(place_cell, make_neurons(1), duration=1)
    run = runner.run(source, {"projections.drive.weight": 1e7}, rank_count=2)
    np.testing.assert_array_equal(run.cells_map[-1, 0], [0, 0, 0, np.nan])
