"""Fields learned from landmarks are robust to cue removal, and directional only after directed runs."""

import numpy as np
import pytest
from ammon import measures
from field_helpers import (
    assert_in_bounds,
    compute_mean_correlation,
    compute_median_information,
    compute_single_field_fraction,
    get_bins,
    get_probe_maps,
)

FORAGING = {"motion": {"type": "forage", "turning": 1.5, "bounce": "random"}}
ARENA_CENTRE = 0.38  # m, on both axes


@pytest.fixture(scope="module")
def trained_run(run_with_seed):
    return run_with_seed("sharp_landmarks")


@pytest.fixture(scope="module")
def untrained_run(run_with_seed):
    return run_with_seed("sharp_landmarks", {"phases.explore.duration": 0})


def compute_mean_maps(run, phase="explore"):
    """Return the probe maps, averaged over headings."""
    return get_probe_maps(run, "hippocampus", phase).mean(axis=1)


def compute_map_correlation(run, phase):
    """Return the mean correlation of the maps in `phase` with those after exploration."""
    return compute_mean_correlation(compute_mean_maps(run), compute_mean_maps(run, phase), get_bins(run))


def test_trained_cells_have_single_field(trained_run, untrained_run):
    fraction, control_fraction = (
        compute_single_field_fraction(compute_mean_maps(run), get_bins(run)) for run in (trained_run, untrained_run)
    )
    assert_in_bounds("single-field fraction", fraction, min_value=0.75, untrained=control_fraction)


def test_large_initial_weights_are_required_for_active_cells(trained_run, run_with_seed):
    small_weights = {f"projections.{name}.weight": [0, 0.1] for name in ("cortical", "perforant")}
    control_run = run_with_seed("sharp_landmarks", small_weights)
    bins = get_bins(trained_run)
    maps, control_maps = compute_mean_maps(trained_run), compute_mean_maps(control_run)
    information = compute_median_information(maps, bins)
    control_information = compute_median_information(control_maps, bins)
    assert_in_bounds("information", information, min_value=3, small_weights=control_information)
    active_fraction, control_fraction = measures.active_cells([maps, control_maps], bins).mean(axis=1)
    assert_in_bounds("active fraction", active_fraction, min_value=0.8, small_weights=control_fraction)


def test_fields_persist_when_half_of_cues_are_removed(trained_run, untrained_run):
    correlation, control_correlation = (
        compute_map_correlation(run, "cues_removed") for run in (trained_run, untrained_run)
    )
    assert_in_bounds("r, odd cues removed", correlation, min_value=0.7, untrained=control_correlation)


def test_fields_decorrelate_when_cues_are_swapped(trained_run, run_with_seed):
    control_run = run_with_seed("sharp_landmarks", {"phases.cues_removed.set": {"arena.removed": [0, 4]}})
    correlation = compute_map_correlation(trained_run, "cues_swapped")
    control_correlation = compute_map_correlation(control_run, "cues_removed")
    assert_in_bounds("r, cues swapped", correlation, max_value=0.6, two_cues_removed=control_correlation)


def test_foraging_reduces_directionality(trained_run, untrained_run):
    directionality, control_directionality = (
        measures.directionality(*np.split(get_probe_maps(run, "hippocampus", "explore"), 2, axis=1), get_bins(run))
        for run in (trained_run, untrained_run)
    )
    assert_in_bounds("directionality", directionality, max_value=0.25, untrained=control_directionality)


def compute_radial_directionality(run, phase, heading_indices, distances):
    """Compare outward and inward rates at `distances` from the centre, along the headings in `heading_indices`."""
    heading_maps, bins = get_probe_maps(run, "hippocampus", phase), get_bins(run)
    flat_maps, opposite_offset = bins.flatten(heading_maps), heading_maps.shape[1] // 2
    outward_rates, inward_rates = [], []
    for heading_index in heading_indices:
        angle = run.bin_heading.values[heading_index]
        bin_indices = bins.index(ARENA_CENTRE + np.outer(distances, [np.cos(angle), np.sin(angle)]))
        outward_rates.append(flat_maps[:, heading_index, bin_indices])
        inward_rates.append(flat_maps[:, heading_index - opposite_offset, bin_indices])
    assert np.isfinite(outward_rates).all()
    return measures.directionality(outward_rates, inward_rates, measures.Bins((np.ptp(distances),), distances.shape))


def test_directed_runs_on_track_produce_directional_fields(run_with_seed):
    distances = np.linspace(-0.34, 0.34, 35)  # m
    directionality, control_directionality = (
        compute_radial_directionality(run_with_seed("sharp_landmarks_track", overrides), "shuttle", [0], distances)
        for overrides in ({}, FORAGING)
    )
    assert_in_bounds("directionality on the track", directionality, min_value=0.7, foraging=control_directionality)


def test_directed_runs_in_radial_maze_produce_directional_fields(run_with_seed):
    distances = np.linspace(0.13, 0.33, 11)  # m, from the edge of the hub to the turning point
    runs = (run_with_seed("sharp_landmarks_maze", overrides) for overrides in ({}, FORAGING))
    directionality, control_directionality = (
        compute_radial_directionality(run, "visit_arms", range(8), distances) for run in runs
    )
    assert_in_bounds("directionality on the arms", directionality, min_value=0.7, foraging=control_directionality)
