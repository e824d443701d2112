"""Poisson spikes, their event table, and projections that transmit them."""

import numpy as np
import pytest
from builders import (
    LOOP,
    assert_close,
    make_constant_input,
    make_experiment,
    make_neurons,
    make_one_to_one,
    make_pattern_input,
)
from harness import assert_identical
from scipy.signal import lfilter
from scipy.stats import poisson


def count_spikes(run, name="cells"):
    """Return the spike counts of population `name` as a (step, cell) array."""
    steps = np.rint(run[f"{name}_spike_time"].values / run.attrs["dt"]).astype(int)
    spike_counts = np.zeros((run.time.size, run[f"{name}_cell"].size))
    np.add.at(spike_counts, (steps, run[f"{name}_spike_cell"].values), 1)
    return spike_counts


@pytest.mark.parametrize("dt", [0.01, 0.1, 2])
def test_spike_counts_are_poisson_and_may_exceed_one_per_step(runner, dt):
    source = make_experiment(
        1000 * dt,
        dt=f"{dt} s",
        populations={"cells": make_constant_input(10, spike_rate=40)},
        record={"cells_spikes": True},
    )
    spike_counts = count_spikes(runner.run(source))
    assert spike_counts.mean() / dt == pytest.approx(40, rel=0.05)
    values = np.arange(spike_counts.max())
    assert_close(np.mean(spike_counts.reshape(-1, 1) <= values, axis=0), poisson.cdf(values, 40 * dt), 0.02)
    assert abs(np.corrcoef(spike_counts[1:].ravel(), spike_counts[:-1].ravel())[0, 1]) < 0.04
    assert abs(np.corrcoef(spike_counts[:, 1:].ravel(), spike_counts[:, :-1].ravel())[0, 1]) < 0.04


def test_pyramidal_spike_count_is_proportional_to_rate(runner):
    populations = {"input": make_pattern_input([0, 0.25, 2]), "cells": make_neurons(3)}
    source = make_experiment(
        400, dt=0.1, populations=populations, projections={"drive": make_one_to_one("input", "cells")}
    )
    np.testing.assert_allclose(
        count_spikes(runner.run(source, {"record.cells_spikes": True})).sum(axis=0) / 400, [0, 5, 40], rtol=0.07
    )


def test_spike_table_is_sorted_has_positions_and_is_rank_invariant(runner):
    cells = {"type": "place", "size": 7, "width": 0.3, "spike_rate": 100}
    source = make_experiment(10, arena=LOOP, motion="run", populations={"cells": cells}, record={"cells_spikes": True})
    run = runner.run(source)
    steps, cell_indices = np.rint(run.cells_spike_time.values / 0.01).astype(int), run.cells_spike_cell.values
    assert (np.diff(7 * steps + cell_indices) >= 0).all()
    assert_close(run.cells_spike_x, run.x[steps], 1e-6)
    assert (run.cells_rate.values[steps, cell_indices] > 0).all()
    assert_identical(run, runner.run(source, rank_count=3))


@pytest.mark.parametrize("rank_count", [1, 3])
def test_projection_transmits_filtered_recorded_spikes(runner, rank_count):
    source = make_experiment(
        5,
        arena=LOOP,
        motion="run",
        populations={"input": make_pattern_input([0, 0.5, 1, 1], spike_rate=50), "cells": make_neurons(4)},
        projections={"drive": make_one_to_one("input", "cells", spike_tau=0.05)},
        record={"input_spikes": True, "maps": {"count": 1, "bin": 1}},
    )
    run, decay = runner.run(source, rank_count=rank_count), np.exp(-0.01 / 0.05)
    assert_close(run.cells_rate, lfilter([1 - decay], [1, -decay], count_spikes(run, "input") / (50 * 0.01), axis=0))
    assert run.cells_rate[:, 2].std() > 0.2
    assert_close(run.cells_map[-1, :, 0], [0, 0.5, 1, 1], 0)  # a probe uses the rates


def test_recurrent_projection_transmits_previous_step_spikes(runner):
    recurrent_projection = {"from": "cells", "to": "cells", "wiring": "full", "weight": 0.3, "spike_tau": 0.05}
    populations = {"input": make_constant_input(1), "cells": make_neurons(2)}
    projections = {"drive": make_one_to_one("input", "cells"), "recurrent": recurrent_projection}
    run = runner.run(
        make_experiment(5, populations=populations, projections=projections, record={"cells_spikes": True})
    )
    decay = np.exp(-0.01 / 0.05)
    assert_close(
        run.cells_rate, 1 + 0.3 * lfilter([0, 1 - decay], [1, -decay], count_spikes(run)[:, ::-1] / 0.2, axis=0)
    )
