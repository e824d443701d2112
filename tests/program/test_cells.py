"""Compares each cell type and each rate modulation with its equation."""

import numpy as np
import pytest
from builders import (
    BOX,
    LOOP,
    assert_close,
    compute_cross_product,
    find_crossings,
    get_edges,
    get_positions,
    is_inside_polygon,
    make_constant_input,
    make_experiment,
    make_one_to_one,
    make_pattern_input,
    make_phases,
    make_random_rates,
    write_table_file,
)

LANDMARKS = [[0, 0.5], [1, 0.2], [0.6, 1]]
WALL = [0.5, 0, 0.5, 0.7]
FORAGING = {"type": "forage", "speed": 1, "speed_sd": 0.3, "start": [0.3, 0.3]}


def record_cells(runner, cells, arena=BOX, motion=FORAGING, duration=5, **sections):
    return runner.run(make_experiment(duration, arena=arena, motion=motion, populations={"cells": cells}, **sections))


def get_centres(run):
    return np.column_stack([run.cells_centre_x, run.cells_centre_y])


def compute_distances(points, centres):
    return np.linalg.norm(points[:, None] - centres, axis=-1)


def compute_place_field(distance, width=0.08):
    return np.maximum(0, np.exp(-(distance**2) / (2 * width**2)) - np.exp(-2)) / (1 - np.exp(-2))


@pytest.mark.parametrize("through_walls", [False, True])
def test_place_fields_are_gaussians_occluded_by_walls(runner, through_walls):
    cells = {"type": "place", "size": 40, "width": 0.15, "through_walls": through_walls}
    run = record_cells(runner, cells, {**BOX, "walls": [WALL]})
    path, centres = get_positions(run), get_centres(run)
    wall = np.reshape(WALL, (1, 2, 2))
    occlusion_mask = np.hstack([find_crossings(path, np.broadcast_to(centre, path.shape), wall) for centre in centres])
    field = compute_place_field(compute_distances(path, centres), 0.15)
    assert field[occlusion_mask].max() > 0.3
    assert_close(run.cells_rate, field if through_walls else field * ~occlusion_mask)


def test_distance_wraps_around_loop(runner):
    run = record_cells(
        runner, {"type": "place", "size": 1, "centres": [[0.05]]}, LOOP, {"type": "still", "start": 1.95}
    )
    assert_close(run.cells_rate, compute_place_field(0.1), 1e-6)


def test_even_layout_of_100_centres_is_10_by_10_lattice(runner):
    run = record_cells(runner, {"type": "place", "size": 100, "layout": "even"}, duration=0.01)
    assert_close(get_centres(run), 0.05 + 0.1 * np.array([(x, y) for y in range(10) for x in range(10)]), 1e-9)


@pytest.mark.parametrize("layout", ["even", "random"])
def test_centres_cover_polygon_uniformly(runner, layout):
    triangle = [[0, 0], [1, 0], [0, 1]]
    cells = {"type": "place", "size": 1000, "layout": layout}
    centres = get_centres(record_cells(runner, cells, {"type": "polygon", "corners": triangle}, duration=0.01))
    assert is_inside_polygon(centres, triangle).all()
    assert len(np.unique(centres, axis=0)) == 1000
    assert_close(centres.mean(axis=0), 1 / 3, 0.025)


def test_centres_load_from_file(runner):
    centres = np.random.default_rng(1).random((7, 2))
    run = record_cells(runner, {"type": "place", "size": 7, "centres": write_table_file(runner, centres)})
    assert_close(run.cells_rate, compute_place_field(compute_distances(get_positions(run), centres)))


@pytest.mark.parametrize("floor", [0, -0.5])
def test_grid_rate_is_sum_of_three_plane_waves(runner, floor):
    run = record_cells(runner, {"type": "grid", "size": 10, "floor": floor})
    assert_close(run.cells_spacing, 0.3 * 1.42 ** (np.arange(10) % 5), 1e-3)
    axes = np.exp(1j * (run.cells_orientation.values[:, None] + np.radians([30, 90, 150])))
    offsets = (get_positions(run)[:, None] - get_centres(run)) @ [1, 1j]
    wave_numbers = 4 * np.pi / (np.sqrt(3) * run.cells_spacing.values[:, None])
    waves = np.cos(wave_numbers * (offsets[..., None] / axes).real).mean(axis=-1)
    assert_close(run.cells_rate, np.maximum(0, (waves - floor) / (1 - floor)))


@pytest.mark.parametrize(
    ("position", "distance", "direction", "expected_rate"),
    [
        ([0.305, 0.305], 0.265, 0, 0.9444),
        ([0.305, 0.305], 0.081, np.pi / 2, 0.1960),
        ([0.5, 0.1], 0.081, 0, 0.9699),
        ([0.1, 0.2], 0.4825, np.pi / 4, 0.8311),
    ],
)
def test_boundary_rates_match_reference_values(runner, position, distance, direction, expected_rate):
    cells = {"type": "boundary", "size": 1, "distances": [distance], "directions": [direction]}
    run = record_cells(runner, cells, {"type": "box", "width": 0.61}, {"type": "still", "start": position}, 0.01)
    assert_close(run.cells_rate, expected_rate, 1e-3)


def compute_boundary_rates(run, walls):
    angles = (np.arange(360) + 0.5) * 2 * np.pi / 360
    rays = np.column_stack([np.cos(angles), np.sin(angles)])[:, None]
    wall_vectors, wall_offsets = walls[:, 1] - walls[:, 0], walls[:, 0] - get_positions(run)[:, None, None]
    ray_parameter, wall_parameter = (
        compute_cross_product(wall_offsets, wall_vectors) / compute_cross_product(rays, wall_vectors),
        compute_cross_product(wall_offsets, rays) / compute_cross_product(rays, wall_vectors),
    )
    hit_distance = np.where(
        (ray_parameter > 0) & (wall_parameter >= 0) & (wall_parameter <= 1), ray_parameter, np.inf
    ).min(axis=-1)
    preferred_distance = run.cells_distance.values
    radial_tuning = np.exp(
        -0.5 * ((hit_distance[..., None] - preferred_distance) / (0.122 * (1 + preferred_distance / 1.83))) ** 2
    )
    angle_difference = np.angle(np.exp(1j * (angles[:, None] - run.cells_direction.values)))
    return (
        (radial_tuning * np.exp(-0.5 * (angle_difference / 0.2) ** 2)).sum(axis=1)
        * (2 * np.pi / 360)
        / (np.sqrt(2 * np.pi) * 0.2)
    )


def test_boundary_cells_use_nearest_wall_on_each_ray(runner):
    run = record_cells(runner, {"type": "boundary", "size": 17}, {**BOX, "walls": [WALL]}, duration=2)
    boundary = get_edges([[0, 0], [1, 0], [1, 1], [0, 1]])
    assert_close(run.cells_rate, compute_boundary_rates(run, np.concatenate([boundary, np.reshape(WALL, (1, 2, 2))])))
    assert np.abs(run.cells_rate - compute_boundary_rates(run, boundary)).max() > 0.5


def test_peak_scales_and_bounds_rate(runner):
    unit_rates, scaled_rates = (
        record_cells(runner, {"type": "boundary", "size": 28, "peak": peak}).cells_rate for peak in (1, 10)
    )
    np.testing.assert_array_equal(scaled_rates, np.float32(10) * unit_rates)
    assert 9 < scaled_rates.max() <= 10


def test_landmark_cells_have_distance_tuning_and_half_have_bearing_tuning(runner):
    run = record_cells(runner, {"type": "landmark", "size": 24, "kappa": 2}, {**BOX, "landmarks": LANDMARKS})
    landmark_vectors = (np.array(LANDMARKS)[np.arange(24) % 3] - get_positions(run)[:, None]) @ [1, 1j]
    bearing_error = np.angle(landmark_vectors) - run.heading.values[:, None] - run.cells_bearing.values
    kappa = np.repeat([0, 2], 12)
    exponent = -((np.abs(landmark_vectors) - run.cells_distance.values) ** 2) / (2 * 0.07**2) + kappa * (
        np.cos(bearing_error) - 1
    )
    assert_close(run.cells_rate, np.exp(exponent))
    assert run.cells_rate[:, 12:].max() > 0.5


def test_landmark_vector_fields_track_moved_swapped_and_removed_landmarks(runner):
    moved_landmarks = [[0.1, 0.6], *LANDMARKS[1:]]
    changes = {
        "baseline": {},
        "moved": {"landmarks": moved_landmarks},
        "swapped": {"swapped": [[1, 2]]},
        "removed": {"removed": [1]},
    }
    landmarks_by_phase = np.array(
        [
            LANDMARKS,
            moved_landmarks,
            [LANDMARKS[0], LANDMARKS[2], LANDMARKS[1]],
            [LANDMARKS[0], [np.nan, np.nan], LANDMARKS[2]],
        ]
    )
    schedule = make_phases(**{name: {"duration": 2, "set": {"arena": change}} for name, change in changes.items()})
    cells = {"type": "landmark_vector", "size": 30, "width": 0.3}
    run = record_cells(runner, cells, {**BOX, "landmarks": LANDMARKS}, phases=schedule)
    field_centres = get_centres(run) + (landmarks_by_phase - LANDMARKS)[:, np.arange(30) % 3]
    squared_distances = np.sum((get_positions(run)[:800].reshape(4, 200, 1, 2) - field_centres[:, None]) ** 2, axis=-1)
    assert_close(run.cells_rate[:800], np.nan_to_num(np.exp(-squared_distances / (2 * 0.3**2))).reshape(800, 30))
    assert_close(np.stack([run.landmark_x, run.landmark_y], axis=-1), landmarks_by_phase, 0)


def test_head_direction_tuning_is_von_mises(runner):
    run = record_cells(runner, {"type": "head_direction", "size": 12, "kappa": 3})
    assert_close(run.cells_rate, np.exp(3 * (np.cos(run.heading.values[:, None] - np.arange(12) * np.pi / 6) - 1)))


def test_speed_tuning_is_rectified_linear(runner):
    run = record_cells(runner, {"type": "speed", "size": 20, "baseline": [0, 1], "slope": [-2, 2]})
    linear_rates = run.cells_baseline.values + run.cells_slope.values * run.speed.values[:, None]
    assert linear_rates.min() < 0 < linear_rates.max()
    assert_close(run.cells_rate, np.maximum(0, linear_rates))


@pytest.mark.parametrize("rank_count", [1, 3])
def test_patterns_from_file_are_held_and_repeat_only_on_request(runner, rank_count):
    rates = make_random_rates(4, 5)
    cells = {"type": "patterns", "size": 5, "rates": write_table_file(runner, rates), "hold": 0.3}
    source = make_experiment(6, dt=0.1, populations={"cells": cells})
    assert "has data for 1.2 s" in runner.run_expecting_error(source, {"phases.main.duration": 1.3})
    assert runner.run(source, {"phases.main.duration": 1.2}).time.size == 12
    run = runner.run(source, {"populations.cells.repeat": True}, rank_count=rank_count)
    np.testing.assert_array_equal(run.cells_rate, rates[np.arange(run.time.size) // 3 % 4])


def test_random_patterns_are_uniform_and_bits_flip_at_given_probability(runner):
    prototypes = np.repeat(np.eye(4), 8, axis=1)
    rates = runner.run(
        make_experiment(20, populations={"cells": make_pattern_input(prototypes, order="random", flip=0.05)})
    ).cells_rate
    pattern_indices = np.argmax(rates.values @ prototypes.T, axis=1)
    assert_close(np.bincount(pattern_indices) / len(pattern_indices), 0.25, 0.04)
    assert np.mean(np.diff(pattern_indices) == 0) == pytest.approx(0.25, abs=0.04)
    assert np.mean(rates.values != prototypes[pattern_indices]) == pytest.approx(0.05, abs=0.004)


@pytest.mark.parametrize("dt", [0.01, 0.05, 0.1])
def test_noise_amplitude_and_time_constant_are_independent_of_dt(runner, dt):
    cells = make_constant_input(50, noise=0.1, noise_tau=0.2)
    noise = (
        runner.run(make_experiment(100, dt=dt, populations={"cells": cells}, record={"every": 0.2})).cells_rate.values[
            5:
        ]
        - 1
    )
    assert noise.mean() == pytest.approx(0, abs=0.004)
    assert noise.std() == pytest.approx(0.1, rel=0.03)
    assert np.mean(noise[1:] * noise[:-1]) / noise.var() == pytest.approx(np.exp(-1), abs=0.03)
    assert np.mean(noise[:, 1:] * noise[:, :-1]) / noise.var() == pytest.approx(0, abs=0.03)


def test_theta_modulates_rate(runner):
    run = runner.run(make_experiment(theta=7, populations={"cells": make_constant_input(1, theta_depth=0.6)}))
    assert_close(run.cells_rate[:, 0], 0.7 + 0.3 * np.cos(2 * np.pi * 7 * run.time), 1e-6)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_preferred_theta_phase_precesses_across_field(runner, direction):
    cells = {"type": "place", "size": 1, "centres": [[1]], "width": 0.2, "precession": 2}
    run = record_cells(runner, cells, LOOP, {"type": "run", "direction": direction}, 10)
    field_offset = (run.x - 1) * run.direction
    tuning = np.exp(2 * (np.cos(2 * np.pi * 8 * run.time - np.pi * (1 - field_offset / 0.4)) - 1))
    assert_close(run.cells_rate[:, 0], compute_place_field(field_offset, 0.2) * tuning)


@pytest.mark.parametrize("dt", [0.001, 0.02])
def test_pyramidal_rate_relaxes_with_time_constant(runner, dt):
    populations = {"input": make_constant_input(1), "cell": {"type": "pyramidal", "size": 1, "tau": 0.05}}
    run = runner.run(
        make_experiment(0.2, dt=dt, populations=populations, projections={"drive": make_one_to_one("input", "cell")})
    )
    assert_close(run.cell_rate[:, 0], 1 - np.exp(-(run.time + dt) / 0.05), 1e-5)


@pytest.mark.parametrize(
    ("cells", "expected_message"),
    [
        ({"type": "landmark", "size": 3}, "landmark"),
        ({"type": "place", "size": 3, "centres": [[0.1, 0.1]]}, "each of the 3 cells"),
        ({"type": "patterns", "size": 3, "rates": [[1, 0]]}, "rows of 3 rates"),
        ({"type": "patterns", "size": 3, "rates": {"file": "absent.nc", "variable": "table"}}, "absent.nc"),
    ],
)
def test_invalid_population_is_rejected(runner, cells, expected_message):
    message = runner.run_expecting_error(make_experiment(arena=BOX, motion="still", populations={"cells": cells}))
    assert expected_message in message


@pytest.mark.parametrize(
    ("rates", "variable"), [([[0.5, np.nan]], "table"), ([[0.5, -1]], "table"), ([[1, 1]], "other")]
)
def test_table_with_invalid_value_or_variable_name_is_rejected(runner, rates, variable):
    cells = {"type": "patterns", "size": 2, "rates": {**write_table_file(runner, rates), "variable": variable}}
    assert "rates" in runner.run_expecting_error(make_experiment(populations={"cells": cells}))
