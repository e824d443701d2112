"""Interactions between features that other files test in isolation."""

import numpy as np
import pytest
import xarray as xr
from builders import make_experiment, make_neurons, make_one_to_one, make_pattern_input
from harness import assert_identical, format_overrides, run_ammon

TRACK_INPUT = {
    "arena": {"type": "track", "length": 1},
    "motion": {"type": "run", "speed": 0.2},
    "populations": {"i": {"type": "place", "size": 4, "layout": "even"}, "a": {"type": "pyramidal", "size": 4}},
    "projections": {"ia": {"from": "i", "to": "a", "wiring": "one_to_one", "weight": 1}},
    "phases": [{"name": "main", "duration": 1}],
}
FEEDBACK_INHIBITION = {"type": "mean", "strength": 0}


def test_map_is_independent_of_feedback_in_another_population(runner):
    long_tau = {"populations.a.tau": 0.5}
    extra_population = {"populations.b": {"type": "pyramidal", "size": 4, "inhibition": FEEDBACK_INHIBITION}}
    reference = runner.run(TRACK_INPUT, long_tau)
    assert reference["a_map"].max() > 0.99
    assert_identical(reference, runner.run(TRACK_INPUT, long_tau | extra_population), ["a_map"])


def test_relative_threshold_is_computed_after_feedback_settles(runner):
    overrides = {
        "populations.a.inhibition": FEEDBACK_INHIBITION,
        "populations.b": {"type": "pyramidal", "size": 4, "inhibition": {"type": "threshold", "relative": 0.8}},
        "projections.ab": {"from": "a", "to": "b", "wiring": "one_to_one", "weight": 1},
    }
    assert float(runner.run(TRACK_INPUT, overrides)["b_map"].max()) == pytest.approx(0.2, abs=0.01)


def test_plateau_shorter_than_tick_gates_next_update(runner):
    overrides = {"populations.ca1.size": 16, "phases.learn.duration": 100, "record": {"schaffer_weight": True}}
    reference = runner.run("predictive_map", overrides)
    assert np.ptp(reference["schaffer_weight"].values, axis=0).max() > 0.01
    short_plateau_run = runner.run("predictive_map", overrides | {"populations.ca1.plateau.duration": 0.1})
    assert_identical(reference, short_plateau_run, ["schaffer_weight"])


def test_heading_is_restored_after_pause(runner):
    phases = [
        {"name": "outbound", "duration": 6},
        {"name": "pause", "duration": 1, "set": {"motion": {"type": "still"}}},
        {"name": "inbound", "duration": 2},
    ]
    run = runner.run(TRACK_INPUT, {"phases": phases}).sel(time=slice(7.1, None))
    np.testing.assert_allclose(run["x"], [0.7, 0.6, 0.5])
    np.testing.assert_array_equal(run["heading"], np.pi)


def test_probe_does_not_inherit_turnover(runner):
    overrides = {"projections.ia.weight": [0, 1], "projections.ia.turnover": 1, "record.ia_weight": True}
    run = runner.run(TRACK_INPUT, overrides | {"phases": [*TRACK_INPUT["phases"], {"name": "probe", "duration": 0}]})
    np.testing.assert_array_equal(run["ia_weight"][-1], run["ia_weight"][-2])


def test_plateau_imposed_before_its_phase_is_rejected(runner):
    second_phase = {"name": "late", "duration": 5, "set": {"populations.a.plateau.imposed": [{"time": 0.5}]}}
    message = runner.run_expecting_error(TRACK_INPUT, {"phases": [*TRACK_INPUT["phases"], second_phase]})
    assert "times count from the start of the run" in message


@pytest.mark.parametrize(("position", "expected_times"), [(0, [0, 5, 10]), (1, [5, 10])])
def test_plateau_at_end_of_restarting_track_occurs_on_every_lap(runner, position, expected_times):
    imposed_plateaus = [{"cells": [0], "position": position}]
    overrides = {
        "motion.ends": "restart",
        "phases.main.duration": 12,
        "populations.a.plateau.imposed": imposed_plateaus,
    }
    np.testing.assert_allclose(runner.run(TRACK_INPUT, overrides)["a_plateau_time"], expected_times)


def test_removing_absent_key_has_no_effect(runner):
    assert_identical(runner.run(TRACK_INPUT), runner.run(TRACK_INPUT, {"sweep": None, "motion.start": None}))


def make_tuft_learning_input(**options):
    """Two cells alternate, so each cell's drive equals the other's previous rate and the weights converge to 1."""
    rule = {"type": "dendritic_prediction", "tonic": False, "anneal": "none"}
    projection = {"to": "cells", "onto": "tuft", "feedforward_inhibition": 0, "rule": rule, **options}
    return make_experiment(
        20,
        populations={
            "input": make_pattern_input([[1, 0], [0, 1]]),
            "cells": make_neurons(2, plateau={"interval": 0.01}),
        },
        projections={
            "drive": make_one_to_one("input", "cells"),
            "learned": {**projection, "wiring": {"type": "listed", "synapses": [[0, 1], [1, 0]]}},
        },
        record={"learned_weight": True},
    )


@pytest.mark.parametrize("options", [{"from": "cells"}, {"from": "input", "delayed": True}])
def test_prediction_error_updates_use_rates_that_produced_drive(runner, options):
    np.testing.assert_allclose(runner.run(make_tuft_learning_input(**options))["learned_weight"][-1], [1, 1], atol=1e-5)


def make_two_state_ring(rule, **options):
    tuft_options = {
        "onto": "tuft",
        "feedforward_inhibition": 0,
        "rule": {"type": "dendritic_prediction", "anneal": "none"},
    }
    common_options = {"from": "state", "to": "cells", "wiring": "full"}
    return make_experiment(
        40,
        arena={"type": "ring", "states": 2, "forward": 1},
        motion="hop",
        populations={
            "state": {"type": "one_hot", "size": 2},
            "cells": make_neurons(2, plateau={"gate": "always", "interval": 0.01}),
        },
        projections={
            "map": {**common_options, "rule": {"type": "plateau_td", "anneal": "none", **rule}, **options},
            "estimate": {**common_options, **tuft_options},
        },
        record={"maps": {"count": 2}},
    )


@pytest.mark.parametrize("ta", ["tuft", "tied"])
@pytest.mark.parametrize("options", [{"gain": 0.5}, {"gain": 2.5}, {"pooling": "mean"}])
def test_successor_map_is_invariant_to_gain(runner, ta, options):
    run = runner.run(make_two_state_ring({"discount": 0.5, "ta": ta}, **options))
    for name in ("cells_map", "map_successor"):
        np.testing.assert_allclose(run[name][-1], np.array([[2, 1], [1, 2]]) / 3, atol=1e-4)


def test_horizon_far_below_dt_learns_identity_map(runner):
    run = runner.run(make_two_state_ring({"horizon": 1e-5}))
    np.testing.assert_allclose(run["cells_map"][-1], np.eye(2), atol=1e-4)


@pytest.mark.parametrize(
    ("synapses", "expected_weights"), [([[2, 0, 0.7], [1, 1, 0.9]], [0.7, 0.9]), ([[2, 0], [1, 1]], [0, 0.25])]
)
def test_teacher_does_not_replace_listed_synapses(runner, synapses, expected_weights):
    wiring, rule = {"type": "listed", "synapses": synapses}, {"type": "plateau_td", "ta": "tied"}
    projection = {"from": "i", "to": "a", "wiring": wiring, "rule": rule}
    run = runner.run(TRACK_INPUT | {"projections": {"link": projection}, "record": {"link_weight": True}})
    assert (run["link_source"].values.tolist(), run["link_target"].values.tolist()) == ([2, 1], [0, 1])
    np.testing.assert_allclose(run["link_weight"][0], expected_weights)


@pytest.mark.parametrize(
    ("weight", "options", "expected_message"),
    [
        (5, {"rule": {"type": "hebb", "max_weight": 1}}, "is below the initial weights"),
        (-1, {"rule": {"type": "plateau_td", "ta": "tied"}}, "cannot be negative"),
        (-1, {"rule": "delta"}, "cannot be negative"),
        (-1, {"rule": "dendritic_prediction", "onto": "tuft"}, "cannot be negative"),
        (1, {"rule": {"type": "plateau_td", "ta": "tied"}, "feedforward_inhibition": 1}, "never negative"),
    ],
)
def test_values_that_rule_would_silently_clip_are_rejected(runner, weight, options, expected_message):
    projection = {"from": "i", "to": "a", "wiring": {"type": "listed", "synapses": [[0, 0, weight]]}, **options}
    assert expected_message in runner.run_expecting_error(TRACK_INPUT | {"projections": {"link": projection}})


def test_teacher_centre_matches_centre_assigned_by_wiring(runner):
    field_projection = {"from": "i", "to": "b", "wiring": "common_phase", "afferents": 2}
    projection = {"from": "b", "to": "a", "wiring": "full", "rule": {"type": "plateau_td", "ta": "tied"}}
    overrides = {"populations.b": {"type": "pyramidal", "size": 4}}
    run = runner.run(TRACK_INPUT | {"projections": {"early": projection, "fields": field_projection}}, overrides)
    np.testing.assert_array_equal(run["a_teacher_x"], run["fields_centre_x"])


@pytest.mark.parametrize("name", ["a_teacher", "i_centre_x", "the_input", "run"])
def test_projection_name_may_equal_checkpoint_variable_name(runner, name):
    projection = {"from": "i", "to": "a", "wiring": "full", "rule": {"type": "plateau_td", "ta": "tied"}}
    source, output = runner.resolve_input(TRACK_INPUT | {"projections": {name: projection}}), runner.make_path(".nc")
    assert run_ammon("run", source, "-o", output, "--stop-at", 0.5).returncode == 75
    assert run_ammon("resume", output).returncode == 0


def test_duplicate_array_names_are_rejected_when_not_recorded(runner):
    projection = {"from": "i", "to": "a", "wiring": "common_phase", "afferents": 2}
    message = runner.run_expecting_error(TRACK_INPUT | {"projections": {"i": projection}, "record": {"cells": 0}})
    assert "named i_centre_" in message


def test_check_rejects_too_many_bins_for_relative_threshold(runner):
    inhibition = {"type": "threshold", "relative": 0.5}
    source = runner.resolve_input(TRACK_INPUT | {"arena": {"type": "box", "width": "100 m"}, "motion": "still"})
    process = run_ammon("check", source, *format_overrides({"populations.a.inhibition": inhibition}))
    assert process.returncode == 2
    assert "inhibition.bin: the bin count exceeds" in process.stderr


def make_replay_input_with_wall(runner, points):
    path = runner.make_path(".nc")
    x, y = np.transpose(points)
    xr.Dataset({"x": ("time", x), "y": ("time", y)}, {"time": np.linspace(0, 1, len(x))}).to_netcdf(path)
    arena = {"type": "box", "width": 1, "walls": [[0.5, 0, 0.5, 0.7]]}
    return TRACK_INPUT | {"arena": arena, "motion": {"type": "replay", "file": str(path)}}


@pytest.mark.parametrize("sample_count", [2, 50])
def test_replayed_path_through_wall_is_rejected(runner, sample_count):
    points = np.linspace([0.4, 0.2], [0.6, 0.2], sample_count)
    assert "passes through inner wall 0" in runner.run_expecting_error(make_replay_input_with_wall(runner, points))


@pytest.mark.parametrize(
    "points",
    [
        [[0.4, 0.2], [0.53, 0.2], [0.4, 0.3]],  # into the wall and back
        [[0.4, 0.68], [0.6, 0.68]],  # across its endpoint
        [[0.4, 0.5], [0.51, 0.5], [0.49, 0.8], [0.51, 0.8], [0.6, 0.5]],  # along it and around its endpoint
    ],
)
def test_tracking_noise_at_wall_is_accepted(runner, points):
    assert runner.run(make_replay_input_with_wall(runner, points))["x"][0] == 0.4
