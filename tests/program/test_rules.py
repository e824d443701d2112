"""Compares learning rules and plateaus with numpy implementations of their equations."""

import numpy as np
import pytest
from builders import (
    BOX,
    LOOP,
    TRACK,
    assert_close,
    get_positions,
    get_weight_matrices,
    make_constant_input,
    make_experiment,
    make_neurons,
    make_one_to_one,
    make_pattern_input,
    make_random_rates,
)

SOURCE_COUNT, TARGET_COUNT = 7, 5
INPUT_RATES = make_random_rates(50, SOURCE_COUNT)
CLAMP_RATES = make_random_rates(37, TARGET_COUNT, seed=2)
parametrize_rank_count = pytest.mark.parametrize("rank_count", [1, 3])


def run_training(runner, rule, step_count, *, rank_count=1, cell_options=None, **options):
    """Return the run and its weights (initial, every 100 steps, final). CLAMP_RATES also drives the targets."""
    source = make_experiment(
        0.01 * step_count,
        populations={
            "input": make_pattern_input(INPUT_RATES),
            "clamp": make_pattern_input(CLAMP_RATES),
            "cells": make_neurons(TARGET_COUNT, **(cell_options or {})),
        },
        projections={
            "clamped": make_one_to_one("clamp", "cells"),
            "learned": {"from": "input", "to": "cells", "afferents": 4, "weight": [0.1, 0.5], "rule": rule, **options},
        },
        record={"learned_weight": {"every": 1}},
    )
    run = runner.run(source, rank_count=rank_count)
    return run, get_weight_matrices(run, "learned", TARGET_COUNT, SOURCE_COUNT)


def assert_matches_update_rule(run, weights, update_weights, update_interval=1):
    """Assert that iterating `update_weights(w, x, rate, step)` reproduces the recorded rates and weights."""
    w, history, rates = weights[0], [], []
    for step in range(run.time.size):
        history.append(w)
        x = INPUT_RATES[step % len(INPUT_RATES)]
        rates.append(np.maximum(0, w @ x + CLAMP_RATES[step % len(CLAMP_RATES)]))
        if step % update_interval == 0:
            w = update_weights(w, x, rates[-1], step) * (weights[0] != 0)
    assert_close(run.cells_rate, rates)
    assert_close(weights, np.array([*history, w])[np.rint(run.learned_weight_time.values / 0.01).astype(int)], 1e-4)
    assert np.abs(weights[-1] - weights[0]).max() > 0.05


def normalize_rows(w):
    return w / np.linalg.norm(w, axis=1, keepdims=True)


# instar and hebb store a per-target scale factor separately from the weights. At the larger values of eta it would
# leave the range of a double within 5000 steps unless it were periodically applied to the weights.
@parametrize_rank_count
@pytest.mark.parametrize("eta", [0.05, 1, 30])
def test_instar_moves_weights_toward_input(runner, rank_count, eta):
    run, weights = run_training(runner, {"type": "instar", "eta": eta}, 5000, rank_count=rank_count)
    assert_matches_update_rule(
        run, weights, lambda w, x, rate, _: w + np.minimum(1, 0.01 * eta * rate)[:, None] * (x - w)
    )


@parametrize_rank_count
@pytest.mark.parametrize("eta", [0.05, 1, 30])
def test_hebb_normalizes_weights_per_target(runner, rank_count, eta):
    run, weights = run_training(runner, {"type": "hebb", "eta": eta}, 5000, rank_count=rank_count)
    synapse_mask = weights[0] != 0
    assert_close(np.linalg.norm(weights, axis=2), 1, 1e-5)
    assert_matches_update_rule(
        run, weights, lambda w, x, rate, _: normalize_rows(w + 0.01 * eta * np.outer(rate, x) * synapse_mask)
    )


def test_bounded_hebb_clips_at_max_weight(runner):
    run, weights = run_training(runner, {"type": "hebb", "eta": 0.3, "max_weight": 0.6}, 400)
    assert_matches_update_rule(run, weights, lambda w, x, rate, _: np.minimum(0.6, w + 0.003 * np.outer(rate, x)))
    assert weights.max() == 0.6


@pytest.mark.parametrize("update_interval", [3, 20])
def test_update_size_scales_with_learn_every(runner, update_interval):
    run, weights = run_training(runner, {"type": "instar", "eta": 1}, 400, learn_every=0.01 * update_interval)
    assert_matches_update_rule(
        run, weights, lambda w, x, rate, _: w + 0.01 * update_interval * rate[:, None] * (x - w), update_interval
    )


@pytest.mark.parametrize("excitatory", [True, False])
def test_delta_rule_moves_drive_toward_teacher_rate(runner, excitatory):
    def update_weights(w, x, _, step):
        error = x[:TARGET_COUNT] - w @ x - CLAMP_RATES[step % len(CLAMP_RATES)]
        return np.maximum(0 if excitatory else -np.inf, w + 0.02 * np.outer(error, x))

    run, weights = run_training(runner, {"type": "delta", "eta": 2, "excitatory": excitatory}, 600)
    assert_matches_update_rule(run, weights, update_weights)
    assert (weights.min() == 0) == excitatory


def test_delta_rule_fits_soma_drive_to_tuft_drive(runner):
    rule = {"type": "delta", "eta": 10, "teacher": 0, "tuft": 1}
    projections = {
        "reference": {"from": "input", "to": "cells", "onto": "tuft", "wiring": "full", "weight": [0, 1]},
        "learned": {"from": "input", "to": "cells", "wiring": "full", "rule": rule},
    }
    populations = {"input": make_pattern_input(INPUT_RATES), "cells": make_neurons(TARGET_COUNT)}
    record = {"reference_weight": True, "learned_weight": True}
    run = runner.run(make_experiment(30, populations=populations, projections=projections, record=record))
    assert_close(run.learned_weight[-1], run.reference_weight[-1], 1e-4)
    assert not run.learned_weight[0].any()


@pytest.mark.parametrize("rule", ["instar", "hebb", "delta"])
def test_zero_learning_rate_preserves_weights(runner, rule):
    _, weights = run_training(runner, {"type": rule, "eta": 0}, 200)
    np.testing.assert_array_equal(weights[-1], weights[0])


def compute_rescaled_sigmoid(z, midpoint, slope):
    sigmoid_0, sigmoid_1, sigmoid_z = (1 / (1 + np.exp(-slope * (value - midpoint))) for value in (0, 1, z))
    return (sigmoid_z - sigmoid_0) / (sigmoid_1 - sigmoid_0)


@parametrize_rank_count
def test_btsp_update_depends_on_product_of_traces(runner, rank_count):
    onset_steps = np.array([100, 100, 250, 10**6, 400])
    eligibility, instruction = np.zeros(SOURCE_COUNT), np.zeros(TARGET_COUNT)

    def update_weights(w, x, _, step):
        eligibility[:] += (1 - np.exp(-0.01 / 1.664)) * (x - eligibility)
        instruction[:] += (1 - np.exp(-0.01 / 0.437)) * (
            ((onset_steps <= step) & (step < onset_steps + 30)) - instruction
        )
        z = np.minimum(1, np.outer(instruction / (1 - np.exp(-0.3 / 0.437)), eligibility / 0.2))
        potentiation, depression = (
            1.110 * compute_rescaled_sigmoid(z, 0.415, 4.404),
            0.425 * compute_rescaled_sigmoid(z, 0.0262, 20.05),
        )
        return w + 0.01 * ((4.68 - w) * potentiation - w * depression)

    imposed_plateaus = [{"cells": [0, 1], "time": 1}, {"cells": [2], "time": 2.5}, {"cells": [4], "time": 4}]
    rule, cell_options = {"type": "btsp", "e_max": 0.2}, {"plateau": {"imposed": imposed_plateaus}}
    run, weights = run_training(runner, rule, 450, rank_count=rank_count, cell_options=cell_options)
    assert_matches_update_rule(run, weights, update_weights)
    np.testing.assert_array_equal(weights[-1, 3], weights[0, 3])


def run_imposed_plateaus(runner, imposed_plateaus, duration, **sections):
    populations = {
        "input": make_constant_input(1, 0),
        "cells": make_neurons(3, plateau={"imposed": imposed_plateaus, "duration": 0.2, "rate": 2}),
    }
    projections = {"drive": make_one_to_one("input", "cells")}
    return runner.run(make_experiment(duration, populations=populations, projections=projections, **sections))


@pytest.mark.parametrize(("time", "step"), [(0, 0), (0.3, 3), (0.7, 7)])
def test_plateau_imposed_by_time_starts_once_and_drives_soma(runner, time, step):
    run = run_imposed_plateaus(runner, [{"cells": [1], "time": time}], 1, dt=0.1)
    assert_close(run.cells_plateau_time, [time], 1e-9)
    expected = np.zeros(run.cells_rate.shape)
    expected[step : step + 2, 1] = 2
    np.testing.assert_array_equal(run.cells_rate, expected)


@pytest.mark.parametrize(
    ("arena", "direction", "imposed_plateaus", "expected_times"),
    [
        (LOOP, "forward", {"position": 0.5, "lap": 1}, [10]),
        (LOOP, "forward", {"position": 0.5}, [2, 10, 18]),
        (LOOP, "backward", {"position": 0.5}, [6, 14]),
        (LOOP, "forward", {"position": 0}, [0, 8, 16]),
        (LOOP, "forward", {"position": 1.999}, [0, 8, 16]),
        (TRACK, "forward", {"position": 0.25}, [1, 7, 9, 15, 17]),
        (TRACK, "forward", {"position": 0.25, "lap": 1}, [7]),
        (TRACK, "forward", {"position": 1}, [4, 12]),
    ],
)
def test_plateau_imposed_by_position_starts_at_crossing(runner, arena, direction, imposed_plateaus, expected_times):
    motion = {"type": "run", "speed": 0.25, "direction": direction}
    run = run_imposed_plateaus(runner, [{"cells": [2], **imposed_plateaus}], 19, arena=arena, motion=motion)
    assert_close(run.cells_plateau_time, expected_times, 1e-9)
    assert (run.cells_plateau_cell == 2).all()


def test_plateau_imposed_by_2d_position_has_2_cm_tolerance(runner):
    motion = {"type": "route", "waypoints": [[0.1, 0.5], [0.9, 0.5]]}
    imposed_plateaus = [{"cells": [0], "position": [0.3, 0.51]}, {"cells": [1], "position": [0.3, 0.53]}]
    run = run_imposed_plateaus(runner, imposed_plateaus, 8, arena=BOX, motion=motion)
    np.testing.assert_array_equal(run.cells_plateau_cell, [0, 0])
    assert_close(get_positions(run)[np.rint(run.cells_plateau_time.values / 0.01).astype(int)], [[0.3, 0.5]] * 2, 1e-9)


def run_two_compartment_cells(runner, soma_drives, tuft_drives, duration, **options):
    populations = {
        "proximal": make_pattern_input(soma_drives),
        "distal": make_pattern_input(tuft_drives),
        "cells": make_neurons(len(soma_drives), **options),
    }
    projections = {
        "basal": make_one_to_one("proximal", "cells"),
        "apical": make_one_to_one("distal", "cells", onto="tuft"),
    }
    return runner.run(make_experiment(duration, dt=0.1, populations=populations, projections=projections))


@pytest.mark.parametrize(
    ("gate", "expected_gate_mask"), [("conjunction", [1, 0, 0, 0]), ("soma", [1, 1, 0, 0]), ("never", [0, 0, 0, 0])]
)
def test_plateaus_occur_at_ticks_where_gate_is_open(runner, gate, expected_gate_mask):
    plateau = {"gate": gate, "threshold": 0.5, "probability": 0.3}
    run = run_two_compartment_cells(runner, [0.6, 9, 0.4, 0], [0.6, 0.4, 9, 0], 1000, plateau=plateau)
    tick_fraction = np.bincount(run.get("cells_plateau_cell", []), minlength=4) / 2000
    np.testing.assert_allclose(tick_fraction, 0.3 * np.array(expected_gate_mask), rtol=0.1)


def test_tuft_affects_soma_only_through_tuft_coupling(runner):
    assert_close(
        run_two_compartment_cells(runner, [0.2, 0], [1, 0.4], 1, tuft_coupling=0.25).cells_rate[-1], [0.45, 0.1]
    )
    assert_close(run_two_compartment_cells(runner, [0.2, 0], [1, 0.4], 1).cells_rate[-1], [0.2, 0])
