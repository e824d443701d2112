"""CA1 learns the predictive map of CA3 fields that emerge from entorhinal input."""

import numpy as np
import pytest
from ammon import measures, paths, successor
from predictive_helpers import get_bins, print_metrics

EPOCH_BINS = measures.Bins.box(1, 1, 0.025)
SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.long) for seed in (2, 3))]
GRID_ONLY = {
    "phases": [{"name": "learn", "duration": 1800}],
    "populations.boundary": None,
    "projections.from_boundary": None,
    "projections.recurrent": None,
    "record.boundary_cell": None,
    "record.boundary_map": None,
}


@pytest.fixture(scope="module", params=SEEDS)
def run(runner, request):
    return runner.run("whole_circuit", {"seed": request.param})


def get_final_maps(run, population, phase):
    return run[f"{population}_map"].values[run.phase.values[run.map_phase] == phase][-1]


def assert_successor_map_learned(run, min_r_squared):
    """The reference evaluates the teachers' mean rates, in bins of 2.5 cm, along a new path of 5 h."""
    is_learning_epoch = run.phase.values[run.epoch_phase] == "learn"
    teacher_rates = np.nan_to_num(EPOCH_BINS.flatten(run.ca3_rate_map.values[is_learning_epoch][0, run.ca1_teacher])).T
    bins = get_bins(run)
    reference_maps = successor.successor_map(
        paths.forage(1, 1), lambda positions: teacher_rates[EPOCH_BINS.index(positions)], bins
    )
    initial_maps = run.ca1_map.values[run.map_time <= run.phase_start.sel(phase="learn")][-1]
    final_maps = get_final_maps(run, "ca1", "learn")
    initial_r_squared, final_r_squared = (
        successor.r_squared(maps, reference_maps, bins) for maps in (initial_maps, final_maps)
    )
    mass_ratio = successor.mass_ratio(final_maps, reference_maps, bins)
    print_metrics(r_squared=final_r_squared, initial_r_squared=initial_r_squared, mass_ratio=mass_ratio)
    assert final_r_squared > min_r_squared > initial_r_squared + 0.1


def compute_map_correlation(run, phase):
    """Return the mean correlation of CA3's maps in `phase` with the intact maps."""
    maps, intact_maps = get_final_maps(run, "ca3", phase), get_final_maps(run, "ca3", "learn")
    return measures.map_correlation(maps, intact_maps, get_bins(run)).mean()


def test_ca1_learns_predictive_map(run):
    assert_successor_map_learned(run, 0.92)


@pytest.mark.parametrize("seed", SEEDS)
def test_ca1_learns_predictive_map_with_grid_input_only(runner, seed):
    assert_successor_map_learned(runner.run("whole_circuit", {"seed": seed, **GRID_ONLY}), 0.8)


def test_ca3_cells_have_single_field_and_grid_cells_do_not(run):
    ca3_fraction, grid_fraction = (
        np.mean(measures.count_fields(get_final_maps(run, population, "learn"), get_bins(run)) == 1)
        for population in ("ca3", "grid")
    )
    print_metrics(ca3_single_field_fraction=ca3_fraction, grid_single_field_fraction=grid_fraction)
    assert ca3_fraction > 0.9 > grid_fraction


@pytest.mark.parametrize("phase", ["no_grid", "no_boundary", "no_recurrence"])
def test_lesion_of_each_projection_changes_ca3_maps(run, phase):
    intact_maps = get_final_maps(run, "ca3", "learn")
    relative_change = np.linalg.norm(get_final_maps(run, "ca3", phase) - intact_maps) / np.linalg.norm(intact_maps)
    print_metrics(relative_change=relative_change, correlation=compute_map_correlation(run, phase))
    assert relative_change > 0.1


def test_boundary_input_preserves_field_positions_without_grid_input(run):
    mismatched_maps = np.roll(get_final_maps(run, "ca3", "learn"), 1, axis=0)
    no_grid_maps = get_final_maps(run, "ca3", "no_grid")
    control_correlation = measures.map_correlation(no_grid_maps, mismatched_maps, get_bins(run)).mean()
    print_metrics(control_correlation=control_correlation)
    assert compute_map_correlation(run, "no_grid") > 0.5 > control_correlation


def test_recurrence_improves_map_correlation_with_degraded_input(run):
    correlation = compute_map_correlation(run, "degraded")
    control_correlation = compute_map_correlation(run, "degraded_no_recurrence")
    print_metrics(correlation=correlation, correlation_without_recurrence=control_correlation)
    assert correlation > control_correlation + 0.05
