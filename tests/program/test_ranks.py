"""Results are bitwise independent of the rank count."""

import numpy as np
import pytest
from ammon.run import open_run
from harness import assert_identical, format_overrides, run_ammon
from small_circuits import (
    assert_activity_and_learning,
    make_mixed_circuit,
    make_predictive_circuit,
    make_tabular_circuit,
)

CIRCUITS = {
    "predictive": make_predictive_circuit(),
    "mixed": make_mixed_circuit(),
    "feedback": make_mixed_circuit(feedback=True),
    "tabular": make_tabular_circuit(),
}


@pytest.mark.parametrize("rank_count", [2, 3, 5])
@pytest.mark.parametrize("name", CIRCUITS)
def test_output_matches_single_rank(runner, name, rank_count):
    reference = runner.run(CIRCUITS[name])
    assert_activity_and_learning(reference)
    assert_identical(reference, runner.run(CIRCUITS[name], rank_count=rank_count))


def test_assert_identical_detects_different_seed(runner):
    with pytest.raises(AssertionError):
        assert_identical(runner.run(CIRCUITS["predictive"]), runner.run(CIRCUITS["predictive"], {"seed": 2}))


def test_ranks_without_recorded_cells_match_single_rank(runner):
    overrides = {"record.cells": 2, "record.ca1_cell": [9, 10], "record.ca1_tuft_drive": {"cells": [0], "every": 0.07}}
    assert_identical(runner.run(CIRCUITS["mixed"], overrides), runner.run(CIRCUITS["mixed"], overrides, rank_count=3))


def test_more_ranks_than_cells_matches_single_rank(runner):
    overrides = {f"populations.{name}.size": size for name, size in {"ta": 4, "ca3": 3, "ca1": 2}.items()}
    overrides |= {"projections.schaffer.afferents": 2, "projections.temporoammonic.afferents": 3}
    reference = runner.run(CIRCUITS["predictive"], overrides)
    assert_activity_and_learning(reference)
    assert_identical(reference, runner.run(CIRCUITS["predictive"], overrides, rank_count=5))


def test_single_synapse_on_four_ranks_matches_single_rank(runner):
    circuit = make_tabular_circuit()
    circuit |= {"dt": 0.01, "arena": {"type": "loop", "length": 1}, "motion": "run", "checkpoint": {"every": 1e-4}}
    circuit["populations"]["ca3"] = {"type": "place", "size": 1, "width": 0.3}
    circuit["populations"]["ca1"]["size"] = 1
    overrides = {"phases.learn.duration": 2.5, "record.every": 0.01, "record.ca1_spikes": True}
    reference = runner.run(circuit, overrides)
    assert reference.sizes["schaffer_synapse"] == 1
    assert_activity_and_learning(reference)
    assert_identical(reference, runner.run(circuit, overrides, rank_count=4))
    output = runner.make_path(".nc")
    process = run_ammon(
        "run", runner.resolve_input(circuit), "-o", output, *format_overrides(overrides), "--stop-at", 1, rank_count=4
    )
    assert process.returncode == 75
    assert run_ammon("resume", output, rank_count=4).returncode == 0
    with open_run(output) as resumed_run:
        assert_identical(reference, resumed_run)


@pytest.mark.parametrize("rank_count", [2, 3])
def test_k_winners_tie_is_independent_of_partition(runner, rank_count):
    weights = [0.5, 0.2, 0.5, 0.9, 0.5, 0.1, 0.5]
    circuit = {
        "populations": {
            "drive": {"type": "patterns", "size": 1, "rates": [[1]]},
            "dg": {"type": "pyramidal", "size": 7, "inhibition": {"type": "k_winners", "k": 3}},
        },
        "projections": {
            "input": {
                "from": "drive",
                "to": "dg",
                "wiring": {"type": "listed", "synapses": [[0, cell, weight] for cell, weight in enumerate(weights)]},
            }
        },
        "phases": [{"name": "main", "duration": 1}],
    }
    reference = runner.run(circuit)
    assert np.flatnonzero(reference.dg_rate[-1]).tolist() == [3]
    assert_identical(reference, runner.run(circuit, rank_count=rank_count))
