"""Learned recurrent synapses restore CA3's fields from one of four cues, at any population size."""

import numpy as np
import pytest
import xarray as xr
from field_helpers import (
    assert_in_bounds,
    compute_epoch_maps,
    compute_mean_correlation,
    compute_median_information,
    compute_peak_errors,
    get_bins,
)

LARGE_CA3 = {"populations.ca3.size": 10000}
RECORD_AFFERENTS = {"record.sensory_cell": "all", "record.perforant_weight": True}


@pytest.fixture(scope="module")
def run(run_with_seed):
    return run_with_seed("ca3_completion", {"record.recurrent_weight": True})


def compute_completion(run, phase_prefix=""):
    """Return r between the maps with all cues and with one cue; `phase_prefix` "naive_" selects the untrained maps."""
    all_cue_maps, one_cue_maps = (
        compute_epoch_maps(run, "ca3", phase_prefix + phase)[0][0] for phase in ("all_cues", "one_cue")
    )
    return compute_mean_correlation(all_cue_maps, one_cue_maps, get_bins(run, "epoch_bin"))


def compute_information(run, phase):
    (maps,), (occupancy,) = compute_epoch_maps(run, "ca3", phase)
    return compute_median_information(maps, get_bins(run, "epoch_bin"), occupancy)


def compute_aligned_fraction(run):
    """Return the fraction of cells that peak within 0.1 m of their afferent's centre, with all cues present.

    Cells whose afferent's centre was not visited are excluded. Self-sustaining activity is independent of the cues and
    can have a high r and high information, but has a low aligned fraction.
    """
    (maps,), _ = compute_epoch_maps(run, "ca3", "all_cues")
    bins = get_bins(run, "epoch_bin")
    centres = np.column_stack([run.sensory_centre_x, run.sensory_centre_y])[run.perforant_source.values]
    is_visited = np.all((centres > 0) & (centres < bins.size), axis=1)
    is_visited[is_visited] = np.isfinite(maps[0].ravel()[bins.index(centres[is_visited])])
    return np.mean(compute_peak_errors(maps, bins, centres)[is_visited] <= 0.1)


def write_shuffled_weights(run, synapses_path):
    """Write the final recurrent weights, permuted within each target cell; return the overrides that load them."""
    weights = np.random.default_rng(1).permuted(run.recurrent_weight.values[-1].reshape(1000, 100), axis=1)
    synapses = np.column_stack([run.recurrent_source, run.recurrent_target, weights.ravel()])
    xr.Dataset({"synapses": (("synapse", "column"), synapses)}).to_netcdf(synapses_path)
    wiring = {"type": "listed", "synapses": {"file": str(synapses_path), "variable": "synapses"}}
    return {
        "projections.recurrent.wiring": wiring,
        "projections.recurrent.afferents": None,
        "projections.recurrent.weight": None,
        "phases.train.duration": 0,
    }


def test_trained_network_restores_fields_from_one_cue(run, run_with_seed, runner):
    shuffled_run = run_with_seed("ca3_completion", write_shuffled_weights(run, runner.make_path(".nc")))
    controls = {"blocked": compute_completion(run, "naive_"), "shuffled_weights": compute_completion(shuffled_run)}
    assert_in_bounds("r", compute_completion(run), min_value=0.65, **controls)


def test_information_with_all_cues_is_high_before_and_after_training(run, run_with_seed):
    high_gain_run = run_with_seed("ca3_completion", {"projections.recurrent.gain": 80})
    control_information = compute_information(high_gain_run, "all_cues")
    for phase in ("all_cues", "naive_all_cues"):
        information = compute_information(run, phase)
        assert_in_bounds(f"information, {phase}", information, min_value=2, gain_80=control_information)


@pytest.mark.parametrize("size_overrides", [{}, LARGE_CA3], ids=["1000_cells", "10000_cells"])
def test_hebb_rule_restores_fields_from_partial_input(run_with_seed, size_overrides):
    run = run_with_seed("ca3_completion_hebb", size_overrides)
    assert_in_bounds("r, hebb", compute_completion(run), min_value=0.5, blocked=compute_completion(run, "naive_"))


@pytest.mark.parametrize("afferent_count", [100, pytest.param(1000, marks=pytest.mark.long)])
def test_completion_with_10000_cells_uses_same_parameters(run_with_seed, afferent_count):
    size_overrides = LARGE_CA3 | {"populations.sensory.size": 10000, "projections.recurrent.afferents": afferent_count}
    run = run_with_seed("ca3_completion", size_overrides | RECORD_AFFERENTS)
    label = f"{afferent_count} afferents"
    assert_in_bounds(f"r, {label}", compute_completion(run), min_value=0.65, blocked=compute_completion(run, "naive_"))
    assert_in_bounds(f"information, {label}", compute_information(run, "all_cues"), min_value=2)
    assert_in_bounds(f"aligned fraction, {label}", compute_aligned_fraction(run), min_value=0.8)


def test_mean_pooling_makes_gain_independent_of_afferent_count(run_with_seed):
    mean_pooling = RECORD_AFFERENTS | {"projections.recurrent.afferents": 500}
    # With 100 afferents, this gain gives the same drive as mean pooling.
    sum_pooling = mean_pooling | {"projections.recurrent.pooling": "sum", "projections.recurrent.gain": 0.2}
    fraction, control_fraction = (
        compute_aligned_fraction(run_with_seed("ca3_completion", overrides))
        for overrides in (mean_pooling, sum_pooling)
    )
    assert_in_bounds("aligned fraction, 500 afferents", fraction, min_value=0.8, sum_pooling=control_fraction)
