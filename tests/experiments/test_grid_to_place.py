"""The sum of grid cells with many spacings and a common peak forms one place field."""

import numpy as np
import pytest
from ammon import measures
from field_helpers import (
    assert_in_bounds,
    compute_peak_errors,
    compute_single_field_fraction,
    get_bins,
    get_probe_maps,
    get_wiring_centres,
)

CONTROL_OVERRIDES = {  # by population
    "place": {"populations.grid.spacing": 0.5, "populations.grid.orientation": 0},  # a single lattice
    "competing": {"projections.to_competing.wiring": {"type": "random"}},
}


@pytest.fixture(scope="module")
def run(run_with_seed):
    return run_with_seed("grid_to_place")


@pytest.mark.parametrize("population", CONTROL_OVERRIDES)
def test_cells_have_single_field_at_common_peak(run, run_with_seed, population):
    bins, centres = get_bins(run), get_wiring_centres(run, f"to_{population}")

    def compute_fraction_and_error(run):
        maps = get_probe_maps(run, population, "probe")
        errors = compute_peak_errors(maps, bins, centres)[measures.active_cells(maps, bins, min_peak=0)]
        return compute_single_field_fraction(maps, bins, min_peak=0), np.median(errors)

    fraction, error = compute_fraction_and_error(run)
    control_run = run_with_seed("grid_to_place", CONTROL_OVERRIDES[population])
    control_fraction, control_error = compute_fraction_and_error(control_run)
    assert_in_bounds(f"{population}, single-field fraction", fraction, min_value=0.9, control=control_fraction)
    assert_in_bounds(f"{population}, median distance from the centre", error, max_value=0.05, control=control_error)


@pytest.mark.parametrize("spacing", [0.3, 0.4, 0.5, 0.6])
def test_grid_cell_maps_are_hexagonal(run_with_seed, spacing):
    overrides = {"record.maps.bin": 0.025, "record.grid_cell": [0], "populations.grid.spacing": spacing}
    run = run_with_seed("grid_to_place", overrides)
    bins = get_bins(run)
    single_field_map = np.exp(-np.sum((bins.centres - 0.5) ** 2, axis=-1) / (2 * 0.1**2))
    square_lattice_map = np.cos(2 * np.pi * bins.centres / spacing).sum(axis=-1)
    scores = measures.grid_score([get_probe_maps(run, "grid", "probe")[0], single_field_map, square_lattice_map])
    assert_in_bounds("grid score", scores[0], min_value=1, single_field=scores[1], square_lattice=scores[2])
