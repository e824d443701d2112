"""Recording, probing, window size and key order do not affect results; control and lesion share random draws."""

import numpy as np
import pytest
from ammon.run import open_run
from builders import make_experiment, make_neurons, make_one_to_one, make_pattern_input
from harness import assert_identical, run_ammon
from small_circuits import assert_activity_and_learning, make_mixed_circuit, make_predictive_circuit

CIRCUITS = {
    "predictive": make_predictive_circuit(),
    "mixed": make_mixed_circuit(),
    "feedback": make_mixed_circuit(feedback=True),
}
parametrize_circuit = pytest.mark.parametrize("circuit", CIRCUITS.values(), ids=CIRCUITS)
TRAJECTORY_VARIABLES = ["x", "y", "heading", "speed"]


def list_time_series(run):
    """Return the names of the per-step variables and the event variables."""
    event_dimensions = ("ca1_plateau", "ca1_spike")
    return [name for name, values in run.data_vars.items() if values.dims[0] in ("time", *event_dimensions)]


def assert_same_final_weights(first, second):
    names = [name for name, values in first.data_vars.items() if f"{name}_time" in values.dims]
    assert "schaffer_weight" in names
    for name in names:
        assert first[name].values[-1].tobytes() == second[name].values[-1].tobytes(), name


@parametrize_circuit
@pytest.mark.parametrize("record_interval", [0.01, 0.5])
def test_windowed_stepping_matches_single_steps(runner, circuit, record_interval):
    reference = runner.run(circuit, {"window": 1, "record.every": record_interval})
    assert_activity_and_learning(reference)
    for window in (5, 16, 32):
        assert_identical(reference, runner.run(circuit, {"window": window, "record.every": record_interval}))


@parametrize_circuit
def test_results_are_independent_of_recorded_variables(runner, circuit):
    weight_requests = {f"{name}_weight": True for name in circuit["projections"]}
    disabled_rates = {f"{name}_rate": False for name in circuit["populations"] if name != "ca1"}
    full_run = runner.run(circuit)
    sparse_run = runner.run(
        circuit | {"record": {"every": 0.77, "maps": {"count": 0}, **weight_requests, **disabled_rates}}
    )
    assert_same_final_weights(sparse_run, full_run)
    assert_identical(
        sparse_run, full_run.isel(time=slice(None, None, 77)), ["time", "x", "ca1_rate", "ca1_plateau_time"]
    )


@parametrize_circuit
def test_results_are_independent_of_map_count(runner, circuit):
    reference, probed_run = runner.run(circuit), runner.run(circuit, {"record.maps.count": 38})
    assert_identical(reference, probed_run, list_time_series(reference))
    assert_same_final_weights(reference, probed_run)
    assert_identical(reference.isel(map_time=-1), probed_run.isel(map_time=-1), ["ca1_map"])


@parametrize_circuit
@pytest.mark.parametrize("with_probe", [False, True], ids=["split", "probe"])
def test_results_are_independent_of_phase_splitting(runner, circuit, with_probe):
    changes = {"projections.schaffer.gain": 0.5, "projections.temporoammonic.gain": 0, "populations.ca3.width": 0.05}
    probe_phases = [{"name": "probe", "duration": 0, "set": changes}] if with_probe else []
    reference = runner.run(circuit, {"phases": [{"name": "main", "duration": 6}]})
    plateau_times = reference.time.values[reference.ca1_in_plateau.any("ca1_cell")]
    split_time = round(float(plateau_times[plateau_times > 2][3]), 2)  # within a plateau, and between ticks
    first_phase, second_phase = (
        {"name": "first", "duration": split_time},
        {"name": "second", "duration": 6 - split_time},
    )
    split_run = runner.run(circuit, {"phases": [first_phase, *probe_phases, second_phase]})
    assert_identical(reference, split_run, list_time_series(reference))
    assert_same_final_weights(reference, split_run)


@parametrize_circuit
def test_results_are_independent_of_key_order(runner, circuit):
    reference = runner.run(circuit)
    for reorder in (lambda items: items[::-1], lambda items: items[3:] + items[:3]):
        sections = {key: dict(reorder(list(circuit[key].items()))) for key in ("populations", "projections", "record")}
        assert_identical(reference, runner.run(circuit | sections))


def test_adding_population_does_not_affect_existing_variables(runner):
    circuit = make_mixed_circuit()
    reference = runner.run(circuit)
    extra_populations = {
        "added_input": {"type": "place", "size": 5, "noise": 0.1},
        "added_output": {"type": "pyramidal", "size": 3},
    }
    circuit["populations"] = extra_populations | circuit["populations"]
    circuit["projections"] = {"a": {"from": "ca1", "to": "added_output", "afferents": 4}} | circuit["projections"]
    assert_identical(reference, runner.run(circuit), list(reference.variables))


@pytest.mark.parametrize("lesion", [{"populations.ca1.silenced": 0.5}, {"projections.schaffer.silenced": 0.5}])
def test_lesion_preserves_trajectory_and_other_random_draws(runner, lesion):
    control_run, lesion_run = runner.run(CIRCUITS["mixed"]), runner.run(CIRCUITS["mixed"], lesion)
    upstream_names = [name for name in control_run.data_vars if name.startswith(("ta_", "ca3_", "dg_", "perforant_"))]
    wiring_names = [name for name in control_run.data_vars if name.endswith(("_source", "_target"))]
    assert_identical(control_run, lesion_run, TRAJECTORY_VARIABLES + upstream_names + wiring_names)
    assert (control_run.ca1_rate != lesion_run.ca1_rate).any()


@pytest.mark.parametrize("rank_count", [1, 2, 3, 4])
def test_random_streams_are_distinct_across_seeds_and_populations(runner, tmp_path, rank_count):
    """A shared or offset stream would repeat a 32-bit draw; a chance collision among so few draws is improbable."""
    circuit = make_predictive_circuit(duration=0.2)
    circuit["populations"]["twin"] = circuit["populations"]["ca3"]
    circuit["projections"]["temporoammonic"]["weight"] = [0, 1]
    circuit["record"] = {"every": 0.01, "maps": {"count": 0}, "temporoammonic_weight": {"cells": 3}}
    circuit["sweep"] = {"seed": {"from": 1, "to": 20}}
    process = run_ammon(
        "sweep", runner.resolve_input(circuit), "-o", tmp_path, "--ranks", rank_count, rank_count=rank_count
    )
    assert process.returncode == 0, process.stderr
    draws = []
    for seed in range(1, 21):
        with open_run(tmp_path / f"seed={seed}.nc") as run:
            random_variables = [run.ca3_centre_x, run.twin_centre_x, run.temporoammonic_weight[0], run.speed[1:]]
            draws += [variable.values for variable in random_variables]
    draws = np.concatenate(draws)
    assert len(np.unique(draws)) == len(draws)


@pytest.mark.parametrize("records_tuft", [False, True])
@pytest.mark.parametrize(("large_target", "expected_status"), [(0, 1), (1, 0)])
def test_divergence_depends_only_on_tufts_with_an_open_gate(runner, records_tuft, large_target, expected_status):
    wiring = {"type": "listed", "synapses": [[0, large_target, 1e7]]}
    experiment = make_experiment(
        populations={
            "input": make_pattern_input([1, 0]),
            "cells": make_neurons(2, plateau={"tuft_gate": "soma", "probability": 1}),
        },
        projections={
            "somatic": make_one_to_one("input", "cells"),
            "apical": {"from": "input", "to": "cells", "onto": "tuft", "feedforward_inhibition": 0.5, "wiring": wiring},
        },
        record={"cells_tuft_drive": records_tuft},
    )
    process = run_ammon("run", runner.resolve_input(experiment), "-o", runner.make_path(".nc"))
    assert (process.returncode, "diverged" in process.stderr) == (expected_status, bool(expected_status))
