"""Boundary vector cells, and the fields that their thresholded sums form in boxes of several shapes."""

import numpy as np
import pytest
from ammon import measures
from ammon.walls import box_walls
from field_helpers import assert_in_bounds, get_bins, get_probe_maps

CELL_A, CELL_S = 0, 1  # indices in the population hand_built
BOX_PHASES = ["small", "wide", "tall", "large"]
WEST, SOUTH = np.pi, 1.5 * np.pi
PROBES_ONLY = {"phases.small.duration": 0}
FINE_PROBES = PROBES_ONLY | {"record.maps.bin": 0.01, "record.place_map": False}


@pytest.fixture(scope="module")
def fine_probe_run(runner):
    return runner.run("boundary_vector", FINE_PROBES)


@pytest.fixture(scope="module")
def population_run(run_with_seed):
    return run_with_seed("boundary_vector", PROBES_ONLY | {"record.place_cell": "all"})


def find_sorted_fields(run, cell, phase):
    """Return the fields of `cell` in the population hand_built, sorted by x."""
    fields = measures.find_fields(get_probe_maps(run, "hand_built", phase)[cell], get_bins(run))
    return sorted(fields, key=lambda field: field.position[0])


def compute_extents(masks, bins):
    """Return the total width of the nonempty columns and the total height of the nonempty rows of each mask."""
    return masks.any(axis=-2).sum(axis=-1) * bins.spacing[0], masks.any(axis=-1).sum(axis=-1) * bins.spacing[1]


@pytest.mark.parametrize(
    ("position", "distance", "direction", "expected_rate"),
    [
        ([0.305, 0.305], 0.265, 0, 0.9444),
        ([0.305, 0.305], 0.081, np.pi / 2, 0.1960),
        ([0.5, 0.1], 0.081, 0, 0.9699),
        ([0.1, 0.2], 0.4825, np.pi / 4, 0.8311),
    ],
)
def test_rates_match_reference_values(runner, position, distance, direction, expected_rate):
    overrides = {
        "motion": {"type": "still", "start": position},
        "phases": [{"name": "stand", "duration": 1}],
        "populations.chosen_bvc.distances": [distance],
        "populations.chosen_bvc.directions": [direction],
    }
    np.testing.assert_allclose(runner.run("boundary_vector", overrides).chosen_bvc_rate, expected_rate, atol=1e-3)


def compute_ray_cast_rates(points, walls, distances, directions):
    """Return the rates, with shape (cell, point), from 360 rays that each end at the nearest wall."""
    angles = (np.arange(360) + 0.5) * 2 * np.pi / 360
    ray_lengths = np.full((len(points), 360), np.inf)
    for x0, y0, x1, y1 in walls:  # solve point + length * ray = (x0, y0) + wall_fraction * (x1 - x0, y1 - y0)
        x, y = x0 - points[:, :1], y0 - points[:, 1:]
        determinant = np.cos(angles) * (y1 - y0) - np.sin(angles) * (x1 - x0)
        length = (x * (y1 - y0) - y * (x1 - x0)) / determinant
        wall_fraction = (x * np.sin(angles) - y * np.cos(angles)) / determinant
        intersects = (length > 0) & (wall_fraction >= 0) & (wall_fraction <= 1)
        ray_lengths = np.where(intersects, np.minimum(ray_lengths, length), ray_lengths)
    rates = []
    for distance, direction in zip(distances, directions, strict=True):
        radial_tuning = np.exp(-((ray_lengths - distance) ** 2) / (2 * (0.122 * (1 + distance / 1.83)) ** 2))
        angular_tuning = np.exp(-(np.angle(np.exp(1j * (angles - direction))) ** 2) / (2 * 0.2**2))
        rates.append(radial_tuning @ angular_tuning * (2 * np.pi / 360) / (np.sqrt(2 * np.pi) * 0.2))
    return np.array(rates)


def test_rates_match_ray_casting_with_barrier(run_with_seed):
    run = run_with_seed("boundary_vector", PROBES_ONLY | {"record.bvc_map": True, "record.bvc_cell": list(range(28))})
    bins = get_bins(run)

    def compute_max_error(inner_walls):
        points, walls = bins.centres.reshape(-1, 2), box_walls(1.22, 1.22, inner_walls)
        expected_rates = compute_ray_cast_rates(points, walls, run.bvc_distance.values, run.bvc_direction.values)
        return np.abs(bins.flatten(get_probe_maps(run, "bvc", "barrier")) - expected_rates).max()

    max_error = compute_max_error([(0.61, 0, 0.61, 0.8)])
    assert_in_bounds("max error", max_error, max_value=1e-3, without_barrier=compute_max_error([]))


@pytest.mark.parametrize("phase", BOX_PHASES)
def test_field_offset_from_corner_is_independent_of_box_size(fine_probe_run, phase):
    (field,) = find_sorted_fields(fine_probe_run, CELL_A, phase)
    position_error = np.abs(field.position - [0.165, 0.255]).max()
    assert_in_bounds(f"distance from {field.position} to (0.165, 0.255)", position_error, max_value=0.02)


def test_high_spatial_information_requires_threshold(fine_probe_run, runner):
    control_run = runner.run("boundary_vector", FINE_PROBES | {"populations.hand_built.inhibition.value": [0]})
    information, control_information = (
        measures.spatial_information(get_probe_maps(run, "hand_built", "large")[CELL_A], get_bins(run))
        for run in (fine_probe_run, control_run)
    )
    assert_in_bounds("information", information, min_value=3, no_threshold=control_information)


def test_field_between_opposite_walls_widens_with_box(runner):
    phases = [
        {"name": f"w{index}", "duration": 0, "set": {"arena.width": width}}
        for index, width in enumerate([0.61, 0.75, 0.85])
    ]
    run = runner.run("boundary_vector", {"phases": phases, "record.maps.bin": 0.01, "record.place_map": False})

    def compute_min_width_increase(cell):
        masks = np.array([field.mask for phase in phases for field in find_sorted_fields(run, cell, phase["name"])])
        widths, _ = compute_extents(masks, get_bins(run))
        assert len(widths) == 3
        print("\nwidths:", widths.round(2))
        return np.diff(widths).min()

    increase, control_increase = compute_min_width_increase(CELL_S), compute_min_width_increase(CELL_A)
    assert_in_bounds("min width increase", increase, min_value=0.08, cell_a=control_increase)


@pytest.mark.parametrize(
    ("cell", "phase", "expected_x", "tolerance", "control_phase"),
    [(CELL_S, "wide", [0.255, 0.965], 0.03, "small"), (CELL_A, "barrier", [0.165, 0.775], 0.02, "large")],
    ids=["wide_box", "barrier"],
)
def test_wide_box_or_barrier_duplicates_field(fine_probe_run, cell, phase, expected_x, tolerance, control_phase):
    actual_x = [field.position[0] for field in find_sorted_fields(fine_probe_run, cell, phase)]
    control_count = len(find_sorted_fields(fine_probe_run, cell, control_phase))
    label = f"field count, at x = {np.round(actual_x, 3)}"
    assert_in_bounds(label, len(actual_x), min_value=2, max_value=2, control_phase=control_count)
    np.testing.assert_allclose(actual_x, expected_x, atol=tolerance)


def test_peak_distance_to_nearest_wall_is_preserved(run_with_seed):
    no_threshold = {"populations.place.inhibition.relative": 0, "record.place_cell": "all"}  # the rate equals the drive
    run = run_with_seed("boundary_vector", PROBES_ONLY | no_threshold)
    wide_box_x, small_box_x = (
        measures.peak_positions(get_probe_maps(run, "place", phase), get_bins(run))[:, 0] for phase in ("wide", "small")
    )
    is_near_end_wall = np.abs(wide_box_x - 0.61) >= 0.305

    def compute_match_fraction(predicted_x):
        return np.mean(np.abs(small_box_x - predicted_x)[is_near_end_wall] <= 0.04)

    fraction = compute_match_fraction(np.where(wide_box_x < 0.61, wide_box_x, wide_box_x - 0.61))
    control_fraction = compute_match_fraction(wide_box_x / 2)
    assert_in_bounds("fraction with preserved distance", fraction, min_value=0.7, scaled_position=control_fraction)


def test_fields_widen_only_along_enlarged_axis(population_run):
    bins = get_bins(population_run)
    maps = np.array([get_probe_maps(population_run, "place", phase) for phase in ("small", "wide")])
    peaks = measures.peak_rates(maps, bins)
    is_active = peaks[1] > 0.2 * peaks[0]
    masks = (maps > 0.2 * peaks[..., None, None])[:, is_active]
    width_ratio, height_ratio = (np.median(extents[1] / extents[0]) for extents in compute_extents(masks, bins))
    assert_in_bounds("width ratio", width_ratio, min_value=1.15, height_ratio=height_ratio)


def test_fields_are_independent_of_heading(runner):
    two_headings = FINE_PROBES | {"record.maps.headings": 2}
    run = runner.run("boundary_vector", two_headings)
    east_map, west_map = get_probe_maps(run, "hand_built", "small")[CELL_A]
    rotated_tuning = {"populations.chosen_bvc.directions": [WEST - np.pi, SOUTH - np.pi]}
    rotated_run = runner.run("boundary_vector", two_headings | rotated_tuning)
    _, rotated_west_map = get_probe_maps(rotated_run, "hand_built", "small")[CELL_A]
    directionality = measures.directionality(east_map, west_map, get_bins(run))
    control_directionality = measures.directionality(east_map, rotated_west_map, get_bins(run))
    assert_in_bounds("directionality", directionality, max_value=1e-6, egocentric_tuning=control_directionality)


def test_spike_map_matches_probe_map(run_with_seed):
    bins = measures.Bins.box(0.61, 0.61)
    small_box = {"phases": [{"name": "small", "duration": 600}], "record.maps.bin": 0.04, "record.path": 0.01}
    run = run_with_seed("boundary_vector", small_box)
    probe_map = get_probe_maps(run, "hand_built", "small")[CELL_A]
    constant_input = {"type": "patterns", "size": 5, "rates": [[(1.5 + probe_map.mean()) / 2]]}
    control_run = run_with_seed("boundary_vector", small_box | {"populations.chosen_bvc": constant_input})

    def compute_information_and_correlation(run):
        spikes = measures.Spikes(run.hand_built_spike_time, run.hand_built_spike_cell, 2)
        maps, occupancy = measures.rate_maps(spikes, run.time, np.column_stack([run.x, run.y]), bins)
        information = measures.spatial_information(maps[CELL_A], bins, occupancy)
        return information, measures.map_correlation(maps[CELL_A], probe_map, bins)

    information, correlation = compute_information_and_correlation(run)
    control_information, control_correlation = compute_information_and_correlation(control_run)
    assert_in_bounds("information of spikes", information, min_value=1.3, constant_rate=control_information)
    assert_in_bounds("r with the probe map", correlation, min_value=0.9, constant_rate=control_correlation)
