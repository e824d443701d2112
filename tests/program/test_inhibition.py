"""The three inhibition types, applied to prescribed drives."""

import numpy as np
import pytest
from builders import (
    BOX,
    assert_close,
    make_experiment,
    make_neurons,
    make_one_to_one,
    make_pattern_input,
    make_phases,
    make_random_rates,
)
from harness import assert_identical
from scipy.optimize import brentq

DRIVES = make_random_rates(40, 20)


def make_inhibition_input(inhibition, drives=DRIVES, **options):
    populations = {
        "input": make_pattern_input(drives),
        "cells": make_neurons(drives.shape[1], inhibition=inhibition, **options),
    }
    return make_experiment(
        0.01 * len(drives), populations=populations, projections={"drive": make_one_to_one("input", "cells")}
    )


def compute_k_winners(drives, k, cluster_count=1):
    drives = drives.reshape(len(drives), cluster_count, -1)
    sorted_drives = -np.sort(-drives)
    threshold, span = sorted_drives[..., [k]], sorted_drives[..., [0]] - sorted_drives[..., [k]]
    return (np.maximum(0, drives - threshold) / np.where(span > 0, span, 1)).reshape(len(drives), -1)


@pytest.mark.parametrize("value", [0.3, [0.1, 0.6]])
def test_threshold_is_subtracted_from_drive(runner, value):
    run = runner.run(make_inhibition_input({"type": "threshold", "value": value}))
    assert_close(run.cells_rate, np.maximum(0, DRIVES - np.resize(value, 20)))


def test_relative_threshold_is_computed_in_first_arena_and_retained(runner):
    place_cells = {
        "type": "place",
        "size": 2,
        "centres": [[0.25, 0.25], [1.1, 0.25]],
        "width": 0.2,
        "through_walls": True,
    }
    source = make_experiment(
        arena=BOX,
        motion="still",
        populations={
            "input": place_cells,
            "cells": make_neurons(2, inhibition={"type": "threshold", "relative": 0.75}),
        },
        projections={"drive": make_one_to_one("input", "cells")},
        phases=make_phases(narrow={"duration": 0}, wide={"duration": 0, "set": {"arena.width": 2, "arena.height": 1}}),
        record={"input_map": True, "maps": {"count": 1, "bin": 0.02}},
    )
    run = runner.run(source)
    peak_rates = run.input_map[0].max(["bin_x", "bin_y"]).values[:, None, None]
    assert peak_rates[1] < 0.9
    assert_close(run.cells_map[-1], np.maximum(0, run.input_map[-1].values - 0.75 * peak_rates))


@pytest.mark.parametrize("rank_count", [1, 3])
@pytest.mark.parametrize(("strength", "solver"), [(2, "explicit"), (1.5, "implicit")])
def test_feedback_inhibition_uses_previous_mean_rate(runner, rank_count, strength, solver):
    """The solvers agree while the explicit one does not overshoot."""
    inhibition = {"type": "mean", "strength": strength, "threshold": 0.1, "solver": solver}
    run = runner.run(make_inhibition_input(inhibition, tau=0.02), rank_count=rank_count)
    rates = [np.zeros(20)]
    for drive in DRIVES:
        previous_rate = rates[-1]
        rates.append(
            previous_rate
            + (1 - np.exp(-0.5)) * (np.maximum(0, drive - 0.1 - strength * previous_rate.mean()) - previous_rate)
        )
    assert_close(run.cells_rate, rates[1:])


@pytest.mark.parametrize("strength", [5, 50, 1000])
@pytest.mark.parametrize(("tau", "peak"), [(0.02, 1), (0, 1), (0.02, 10)])
def test_feedback_inhibition_is_stable_at_any_strength(runner, strength, tau, peak):
    drive = DRIVES[0] + 0.01
    threshold = brentq(lambda value: value - strength * peak * np.maximum(0, drive - value).mean(), 0, 2, xtol=1e-14)
    expected_rates = peak * np.maximum(0, drive - threshold)
    source = make_inhibition_input({"type": "mean", "strength": strength}, np.tile(drive, (60, 1)), tau=tau, peak=peak)

    def compute_error(run):
        return np.abs(run.cells_rate.values[-10:] - expected_rates).max() / expected_rates.max()

    run = runner.run(source)
    assert compute_error(run) < 0.01
    assert_identical(run, runner.run(source, rank_count=3))
    if strength >= 50:
        assert compute_error(runner.run(source, {"populations.cells.inhibition.solver": "explicit"})) > 0.1


@pytest.mark.parametrize("rank_count", [1, 3])
@pytest.mark.parametrize(("k", "cluster_count"), [(1, 1), (9, 1), (3, 2), (2, 4), (1, 10)])
def test_k_winners_supports_clusters_spanning_ranks(runner, rank_count, k, cluster_count):
    run = runner.run(
        make_inhibition_input({"type": "k_winners", "k": k, "clusters": cluster_count}), rank_count=rank_count
    )
    assert_close(run.cells_rate, compute_k_winners(DRIVES, k, cluster_count), 1e-6)


@pytest.mark.parametrize("rank_count", [1, 3])
@pytest.mark.parametrize("fraction", [0.002, 0.1, 0.9])
def test_k_winners_handles_large_k_with_discontinuous_and_negative_drives(runner, rank_count, fraction):
    rng = np.random.default_rng(1)
    drives = (rng.random((6, 1500)) * np.array([[1], [1], [1000], [0.5], [1], [30]])).astype(np.float32)
    drives[4] = 0.25 + np.round(drives[4], 1)
    drives = np.where(drives < 1e-3, 0, drives).astype(float)
    source = make_inhibition_input({"type": "k_winners", "share": fraction}, drives)
    run = runner.run(source, {"projections.drive.weight": -1}, rank_count=rank_count)
    assert_close(run.cells_rate, compute_k_winners(-drives, round(1500 * fraction)))


@pytest.mark.parametrize(("rank_count", "cluster_count"), [(1, 1), (2, 1), (5, 1), (5, 2), (3, 4)])
def test_k_winners_follows_drifting_drives_with_pauses_and_jumps(runner, rank_count, cluster_count):
    rng = np.random.default_rng(2)
    step_sizes = rng.choice([0, 0, 1e-3, 1e-3, 1e-2, 0.5], (80, 1))
    drives = (1 + np.abs(np.cumsum(step_sizes * rng.normal(size=(80, 240)), axis=0))).astype(np.float32).astype(float)
    source = make_inhibition_input({"type": "k_winners", "k": 12, "clusters": cluster_count}, drives[10:])
    expected = compute_k_winners(drives[10:], 12, cluster_count)
    assert_close(runner.run(source, rank_count=rank_count).cells_rate, np.where(expected < 1e-4, 0, expected), 1e-6)


@pytest.mark.parametrize("rank_count", [1, 2, 3])
def test_k_winners_ties_are_independent_of_rank_count(runner, rank_count):
    drives = np.array([[1, 0, 0, 0, 0, 1], [1, 1, 1, 1, 1, 1], [1, 0, 1, 0, 0, 1], [0.5, 0, 1, 0.5, 0, 0.5]])
    run = runner.run(make_inhibition_input({"type": "k_winners", "k": 2}, drives), rank_count=rank_count)
    np.testing.assert_array_equal(run.cells_rate, [[1, 0, 0, 0, 0, 1], [0] * 6, [0] * 6, [0, 0, 1, 0, 0, 0]])


def test_k_winners_supports_ranks_without_cells(runner):
    run = runner.run(make_inhibition_input({"type": "k_winners", "k": 1}, DRIVES[:, :2]), rank_count=3)
    assert_close(run.cells_rate, compute_k_winners(DRIVES[:, :2], 1), 0)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [({"k": 10, "clusters": 2}, "allows 1 to 9"), ({"k": 1, "clusters": 3}, "evenly"), ({}, "either k or share")],
)
def test_invalid_k_winners_parameters_are_rejected(runner, options, expected_message):
    assert expected_message in runner.run_expecting_error(make_inhibition_input({"type": "k_winners", **options}))
