"""Axonal delays, against a step-by-step simulation in numpy."""

import csv

import numpy as np
import pytest
from builders import (
    BOX,
    assert_close,
    get_weight_matrices,
    make_constant_input,
    make_experiment,
    make_neurons,
    make_one_to_one,
    make_pattern_input,
    make_random_rates,
)
from harness import run_ammon
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

CELL_COUNT, STEP_COUNT, DT, ETA = 6, 150, 0.01, 0.3
INPUT_RATES = make_random_rates(STEP_COUNT, CELL_COUNT)
NAMES = ["input", "c", "a", "b"]  # not in the order of their names

# Source, target, delay in steps, and learning period in steps (0 for fixed weights).
connection_strategy = st.tuples(
    st.integers(0, 3), st.integers(1, 3), st.sampled_from([1, 2, 3, 5, 12, 33, 70]), st.sampled_from([0, 1, 3, 10])
)


def simulate_circuit(connections, weights):
    """Return the rates as a (step, population, cell) array. `weights` holds a matrix per connection, and is updated."""
    padding = max(delay for _, _, delay, _ in connections)
    rates = np.zeros((padding + STEP_COUNT, len(NAMES), CELL_COUNT))
    rates[padding:, 0] = INPUT_RATES
    for step in range(padding, len(rates)):
        for population in range(1, len(NAMES)):
            inputs = [(w, *c) for w, c in zip(weights, connections, strict=True) if c[1] == population]
            rates[step, population] = sum(w @ rates[step - delay, source] for w, source, _, delay, _ in inputs)
            for w, source, target, delay, period in inputs:
                if period and (step - padding) % period == 0:
                    pre = rates[step - delay + (source == target), source]
                    w[:] = np.minimum(0.1, w + ETA * period * DT * np.outer(rates[step, target], pre) * (w > 0))
    return rates[padding:]


@settings(
    max_examples=15,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(connections=st.lists(connection_strategy, min_size=2, max_size=5), rank_count=st.sampled_from([1, 1, 3]))
def test_delayed_circuit_matches_numpy(runner, connections, rank_count):
    projections = {f"chain{n}": make_one_to_one(NAMES[n], NAMES[n + 1], weight=0.5) for n in range(3)}
    for index, (source, target, delay, period) in enumerate(connections):
        projections[f"delayed{index}"] = {
            "from": NAMES[source],
            "to": NAMES[target],
            "afferents": 2,
            "weight": [0.02, 0.09],
            "delay": delay * DT,
            **({"rule": {"type": "hebb", "eta": ETA, "max_weight": 0.1}, "learn_every": period * DT} if period else {}),
        }
    populations = {"input": make_pattern_input(INPUT_RATES)} | {name: make_neurons(CELL_COUNT) for name in NAMES[1:]}
    record = {f"{name}_weight": True for name in projections}
    experiment = make_experiment(STEP_COUNT * DT, populations=populations, projections=projections, record=record)
    run = runner.run(experiment, rank_count=rank_count)
    recorded_weights = [get_weight_matrices(run, name, CELL_COUNT, CELL_COUNT) for name in projections]
    weights = [matrices[0].copy() for matrices in recorded_weights]
    rates = simulate_circuit([(n, n + 1, 0, 0) for n in range(3)] + connections, weights)
    for index, name in enumerate(NAMES):
        assert_close(run[f"{name}_rate"], rates[:, index], 3e-4)
    assert_close([matrices[-1] for matrices in recorded_weights], weights, 1e-4)


def make_echo_circuit(delay, duration):
    """Return a loop whose steady rate is 1 / (1 - 0.5), with a chain of populations before and after it."""
    populations = {name: make_neurons(2) for name in ("before", "first", "second", "after")}
    populations["input"] = make_constant_input(2)
    chain = ["input", "before", "first", "second", "after"]
    projections = {f"chain{n}": make_one_to_one(*chain[n : n + 2]) for n in range(4)}
    projections["feedback"] = make_one_to_one("second", "first", weight=0.5, delay=delay)
    return make_experiment(duration, arena=BOX, motion="still", populations=populations, projections=projections)


@pytest.mark.parametrize("delay", [0.01, 0.08, "1.5 s"])
def test_map_waits_for_delayed_feedback(runner, delay):
    run = runner.run(make_echo_circuit(delay, 0) | {"record": {"maps": {"count": 1, "bin": 0.5}}})
    assert_close(run.after_map, 2, 5e-3)


@pytest.mark.parametrize("delay_step_count", [1, 8])
def test_feedback_shortens_only_the_windows_of_its_loop(runner, delay_step_count):
    log_path = runner.make_path(".csv")
    source = runner.resolve_input(make_echo_circuit(delay_step_count * DT, 320 * DT))
    process = run_ammon("run", source, "-o", runner.make_path(".nc"), "-log_view", f":{log_path}:ascii_csv")
    assert process.returncode == 0, process.stderr
    with log_path.open() as log_file:
        (count,) = (int(row["Count"]) for row in csv.DictReader(log_file) if row["Event Name"] == "AmmonExchange")
    assert count == 3 * 320 // 32 + 2 * 320 // delay_step_count


def test_reset_clears_the_delay_line(runner):
    phases = [{"name": "first", "duration": 0.5}, {"name": "second", "duration": 0.5, "reset": True}]
    rates = runner.run(make_echo_circuit(0.2, 0) | {"phases": phases}).after_rate.values[:, 0]
    assert_close(rates, np.tile(np.repeat([1, 1.5, 1.75], [20, 20, 10]), 2))


@pytest.mark.parametrize(
    ("delay", "expected_message"), [(5, "'5 ms' or '5 s'"), ("101 s", "at most 10000 steps"), (-0.01, "delay")]
)
def test_invalid_delay_is_rejected(runner, delay, expected_message):
    assert expected_message in runner.run_expecting_error(make_echo_circuit(delay, 1))


def test_fixed_settling_time_starts_after_the_delays(runner):
    experiment = make_echo_circuit(0.01, 0) | {"record": {"maps": {"count": 1, "bin": 0.5, "settle": 0.2}}}
    assert_close(runner.run(experiment, {"projections.chain0.delay": 0.5}).after_map, 2, 1e-4)


def test_map_is_independent_of_delays_elsewhere(runner):
    experiment = make_echo_circuit(0.02, 0) | {"record": {"maps": {"count": 1, "bin": 0.5}}}
    maps = [runner.run(experiment, {"projections.chain3.delay": delay}).second_map for delay in (0, 0.7)]
    np.testing.assert_array_equal(*maps)


def test_calibration_is_independent_of_delay_lengths(runner):
    inhibition = {"type": "threshold", "relative": 0.5}
    overrides = {f"populations.{name}.inhibition": inhibition | {"bin": 0.5} for name in ("first", "second", "after")}
    overrides |= {"projections.chain3.delay": 0.05, "projections.chain2.delay": 0.03, "record.after_peak_drive": True}
    runs = [runner.run(make_echo_circuit(delay, 2), overrides) for delay in (0.02, 0.04)]
    assert_close(runs[0].after_rate[-1], runs[1].after_rate[-1], 2e-3)
    assert_close(runs[0].after_peak_drive[-1], runs[0].second_rate[-1], 2e-3)
