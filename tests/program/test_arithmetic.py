"""Compares the engine with a numpy implementation of the equations in docs/models/predictive-map.md."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pytest
from harness import INPUTS, format_overrides, run_ammon
from scipy.signal import lfilter
from small_circuits import make_predictive_circuit

DT = 0.01
TAU = 0.02
MIN_RATE = 1e-4


def get_connectivity_matrix(run, projection, source_count):
    """Return a (target, source) matrix that is 1 where a synapse exists and 0 elsewhere."""
    connectivity = np.zeros((run.sizes["ca1_cell"], source_count))
    connectivity[run[f"{projection}_target"], run[f"{projection}_source"]] = 1
    return connectivity


def integrate_rates(drives):
    rate, rates = np.zeros(drives.shape[1]), []
    for drive in drives:
        rate = rate + (1 - np.exp(-DT / TAU)) * (drive - rate)
        rate[(rate < MIN_RATE) & (drive < MIN_RATE)] = 0
        rates.append(rate)
    return np.array(rates)


@dataclass(frozen=True)
class Rule:
    """The parameters of the manual, for fields of 0.15 m that are crossed at 0.4 m/s."""

    horizon: float
    has_trace: bool
    ta_gain: float = 1
    theta: float | None = None  # Hz, if CA3 has a theta_depth of 1

    def get_overrides(self):
        overrides = {"projections.schaffer.rule.horizon": self.horizon, "projections.temporoammonic.gain": self.ta_gain}
        overrides |= {"theta": self.theta, "populations.ca3.theta_depth": 1} if self.theta else {}
        return overrides | ({} if self.has_trace else {"projections.schaffer.rule.trace_tau": 0})

    @property
    def horizon_scale(self):
        return max(1, self.horizon)

    @property
    def field_scale(self):
        return 0.15 / 0.4 / 0.4 if self.has_trace else 1

    @property
    def amplitude(self):
        return 0.5 if self.theta else 1

    @property
    def tick_steps(self):
        return round(0.5 * self.horizon_scale * self.field_scale / DT)

    @property
    def threshold(self):
        return (0.025 * self.field_scale * self.amplitude if self.has_trace else 0.01) / self.horizon_scale


def average_over_cycle(rates, rule):
    """Return the causal mean of `rates` over one theta cycle, and its lag in steps."""
    step_count = 1 / (rule.theta * DT) if rule.theta else 1
    weights = np.clip(step_count - np.arange(int(step_count) + 1), 0, 1) / step_count
    return lfilter(weights, 1, rates, axis=0), round((step_count - 1) / 2)


def simulate_reference(run, rule, anneal_after):
    """Return both drives per step, the final weights and the plateau onsets, for a plateau probability of 1."""
    ca3_rates, ta_rates = run.ca3_rate.values.astype(float), run.ta_rate.values.astype(float)
    cell_count, source_count = run.sizes["ca1_cell"], ca3_rates.shape[1]
    teacher_indices = np.arange(cell_count) % source_count
    w_mask = get_connectivity_matrix(run, "schaffer", source_count)
    u_mask = np.column_stack([get_connectivity_matrix(run, "temporoammonic", ta_rates.shape[1]), np.ones(cell_count)])
    ta_inputs = rule.ta_gain * np.column_stack(
        [ta_rates - ta_rates.mean(axis=1, keepdims=True), np.ones(len(ta_rates))]
    )
    (mean_ca3_rates, lag), (mean_ta_inputs, _) = (average_over_cycle(rates, rule) for rates in (ca3_rates, ta_inputs))
    mean_ta_inputs[:, -1] = rule.ta_gain

    gamma, afferent_counts, tick_steps = np.exp(-DT / rule.horizon), w_mask.sum(axis=1), rule.tick_steps
    eta, anneal_floor = (0.7 * rule.field_scale, 0.02) if rule.has_trace else (0.4, 0.1)
    trace_decay = np.exp(-tick_steps * DT / (0.6 * rule.horizon)) if rule.has_trace else 0
    w, u = w_mask * (not rule.has_trace) * (1 - 1 / rule.horizon_scale) / afferent_counts[:, None], 0 * u_mask
    w[np.arange(cell_count), teacher_indices] = 0.25 * rule.field_scale / rule.horizon_scale
    x_old, eligibility, plateau_mask, plateau_counts = *np.zeros((2, source_count)), *np.zeros((2, cell_count))
    soma_drives, tuft_drives, onsets = [], [], []
    for step in range(len(ca3_rates)):
        soma_drives.append(w @ ca3_rates[step])
        tuft_drives.append(u @ ta_inputs[step])
        if step % tick_steps:
            continue
        x, h = mean_ca3_rates[step], mean_ta_inputs[step]
        b = w @ x
        tuft_mask = (b > rule.threshold) | (not rule.has_trace)
        a = tuft_mask * (u @ h)
        anneal_factor = np.clip(anneal_after / np.maximum(plateau_counts, 1e-9), anneal_floor, 1)
        if plateau_mask.any():
            teacher_rates = ca3_rates[max(0, step - lag - tick_steps) : step - lag, teacher_indices]
            teacher_sum = (1 - gamma) * gamma ** np.arange(tick_steps)[-len(teacher_rates) :] @ teacher_rates
            delta = teacher_sum + gamma**tick_steps * a - w @ x_old
            norm = afferent_counts * np.mean(x_old**2) + w_mask @ x_old**2
            w = w_mask * np.maximum(0, w + np.outer(plateau_mask * eta * anneal_factor * delta / norm, eligibility))
        tuft_eta = 0.2 * (tuft_mask if rule.has_trace else anneal_factor)
        u = u_mask * np.maximum(0, u + np.outer(tuft_eta * (b - a) / (u_mask @ h**2), h))
        plateau_mask = (b > rule.threshold) & (a > rule.threshold)
        plateau_counts = plateau_counts + plateau_mask
        onsets += [(step, cell) for cell in np.flatnonzero(plateau_mask)]
        eligibility = x + np.where(trace_decay * eligibility > 0.1 * rule.amplitude, trace_decay * eligibility, 0)
        x_old = x
    return np.array(soma_drives), np.array(tuft_drives), w, u, onsets


def run_with_defaults(runner, overrides):
    return runner.run(make_predictive_circuit(duration=60), {"populations.ca1.plateau": None, **overrides})


def get_onsets(run):
    return np.column_stack([np.rint(run.ca1_plateau_time.values / DT).astype(int), run.ca1_plateau_cell])


@pytest.mark.parametrize(
    ("rule", "anneal_after"),
    [
        (Rule(1, has_trace=True), 25),
        (Rule(0.25, has_trace=True, ta_gain=1.5), 0.5),
        (Rule(2, has_trace=True, ta_gain=0.7, theta=7.7), 2),
        (Rule(1, has_trace=False), 150),
        (Rule(2, has_trace=False, ta_gain=0.7), 2),
    ],
    ids=str,
)
def test_drives_weights_rates_and_plateaus_match_reference(runner, rule, anneal_after):
    annealed_names = ["schaffer"] if rule.has_trace else ["schaffer", "temporoammonic"]
    overrides = {f"projections.{name}.rule.anneal_after": anneal_after for name in annealed_names}
    run = run_with_defaults(runner, overrides | rule.get_overrides() | {"populations.ca1.plateau.probability": 1})
    soma_drives, tuft_drives, w, u, onsets = simulate_reference(run, rule, anneal_after)
    expected = {
        "ca1_soma_drive": soma_drives,
        "ca1_tuft_drive": tuft_drives,
        "ca1_rate": integrate_rates(run.ca1_soma_drive.values),
        "schaffer_weight": w[run.schaffer_target, run.schaffer_source],
        "temporoammonic_weight": u[run.temporoammonic_target, run.temporoammonic_source],
        "temporoammonic_tonic_weight": u[:, -1],
    }
    for name, values in expected.items():
        actual = run[name][-1] if name.endswith("_weight") else run[name]
        np.testing.assert_allclose(actual, values, rtol=0, atol=1e-5, err_msg=name)
    np.testing.assert_array_equal(get_onsets(run), onsets)
    assert abs(run.schaffer_weight[-1] - run.schaffer_weight[0]).max() > 0.01
    assert (
        abs(simulate_reference(run, replace(rule, ta_gain=1.1 * rule.ta_gain), 1.1 * anneal_after)[3] - u).max() > 1e-3
    )


@pytest.mark.parametrize(
    ("has_trace", "overrides", "compute_probability"),
    [
        (False, {}, lambda count: 0.25 + 0 * count),
        (True, {"probability": 0.5}, lambda count: 0.5 + 0 * count),
        (True, {}, lambda count: np.clip((200 / 0.9375 / np.maximum(count, 1)) ** 2, 0.1, 1)),
        (True, {"familiar_after": 20}, lambda count: np.clip((20 / np.maximum(count, 1)) ** 2, 0.1, 1)),
    ],
)
def test_plateau_probability_falls_with_familiarity_unless_explicit(runner, has_trace, overrides, compute_probability):
    rule = Rule(1, has_trace)
    record = {"every": rule.tick_steps * DT, "ca1_soma_drive": True, "ca1_tuft_drive": True, "maps": {"count": 0}}
    circuit = make_predictive_circuit(duration=600) | {"record": record}
    circuit["populations"]["ca1"]["plateau"] = overrides
    run = runner.run(circuit, rule.get_overrides())
    gate = (run.ca1_soma_drive.values > rule.threshold) & (run.ca1_tuft_drive.values > rule.threshold)
    onset_mask, (steps, cells) = np.zeros_like(gate), get_onsets(run).T
    onset_mask[steps // rule.tick_steps, cells] = True
    assert gate[onset_mask].all()
    probabilities = gate * compute_probability(onset_mask.cumsum(axis=0) - onset_mask)
    for half in np.array_split(np.arange(len(gate)), 2):
        deviation = np.sqrt(np.sum(probabilities[half] * (1 - probabilities[half])))
        assert onset_mask[half].sum() == pytest.approx(probabilities[half].sum(), abs=4 * deviation)


@pytest.mark.parametrize("overrides", [{}, {"projections.schaffer.rule.eta": 0.4}], ids=["auto eta", "explicit eta"])
def test_trace_is_stable_with_a_tick_at_every_step(runner, overrides):
    overrides = overrides | {"populations.ca1.plateau.interval": DT, "projections.schaffer.rule.ta": "tied"}
    assert 0.1 < run_with_defaults(runner, overrides).ca1_rate.max() < 2


def test_growing_map_stops_run(runner):
    """Without averaging, Lee's form aliases with this rhythm and its map grows without bound."""
    overrides = {"populations.ca1.size": 16, "populations.ca3.theta_depth": 1, "theta": 7.7, "record.cells": 0}
    overrides |= {"projections.schaffer.rule.trace_tau": 0}
    runner.run_to_file("predictive_map", overrides)
    arguments = format_overrides(overrides | {"populations.ca1.plateau.averaging": 0})
    errors = [
        run_ammon(
            "run", INPUTS / "predictive_map.yaml", "-o", runner.make_path(".nc"), *arguments, rank_count=rank_count
        )
        for rank_count in (1, 3)
    ]
    assert [process.returncode for process in errors] == [1, 1]
    message = re.search(r"population ca1 diverged at .* the weights of schaffer", errors[0].stderr)[0]
    assert message in errors[1].stderr


def make_single_cell_circuit(sources, projections, duration, **ca1_options):
    return {
        "populations": {**sources, "ca1": {"type": "pyramidal", "size": 1, **ca1_options}},
        "projections": projections,
        "phases": [{"name": "run", "duration": duration}],
        "record": {"every": DT},
    }


@pytest.mark.parametrize(("tuft_weight", "expected_change"), [(0.05, -0.006967), (0.3, 0.008196)])
def test_tuft_drive_determines_sign_of_weight_update(runner, tuft_weight, expected_change):
    """With afferent rate 1, weight 0.1 and teacher rate 0, the update is 0.4 (exp(-0.5) a - 0.1) / (3 + 1)."""
    sources = {
        "ca3": {"type": "patterns", "size": 2, "rates": [[0, 1]]},
        "ta": {"type": "patterns", "size": 1, "rates": [[1]]},
    }
    rule = {"type": "plateau_td", "eps": 3}
    projections = {
        "schaffer": {"from": "ca3", "to": "ca1", "wiring": "full", "weight": 0.1, "rule": rule},
        "temporoammonic": {"from": "ta", "to": "ca1", "onto": "tuft", "wiring": "full", "weight": tuft_weight},
    }
    run = runner.run(
        make_single_cell_circuit(sources, projections, 0.51, plateau={"gate": "always"}),
        {"record.schaffer_weight": True},
    )
    np.testing.assert_allclose(
        run.schaffer_weight[-1] - run.schaffer_weight[0], [0, expected_change], rtol=0, atol=1e-6
    )


@pytest.mark.parametrize("dt", [0.001, 0.01, 0.05])
def test_step_response_follows_membrane_time_constant(runner, dt):
    sources = {"ca3": {"type": "patterns", "size": 1, "rates": [[1], [0]], "hold": 0.3}}
    circuit = make_single_cell_circuit(sources, {"schaffer": {"from": "ca3", "to": "ca1", "wiring": "full"}}, 0.6)
    rise, fall = runner.run(circuit, {"dt": dt, "record.every": dt}).ca1_rate.values.reshape(2, -1)
    decay = np.exp(-dt * np.arange(1, len(rise) + 1) / TAU)
    np.testing.assert_allclose(rise, 1 - decay, rtol=0, atol=1e-5)
    np.testing.assert_allclose(fall, np.where(decay < MIN_RATE, 0, decay), rtol=0, atol=1e-5)
    assert fall[-1] == 0
