"""The true successor map and the scores of a learned map."""

from functools import partial

import numpy as np
import pytest
from ammon import paths, successor
from ammon.measures import Bins, field_shape
from numpy.testing import assert_allclose

LOOP = Bins.track(4, 0.02, periodic=True)
BARRIER = [(0.5, 0, 0.5, 0.7)]


def compute_expected_rate(distance):
    return (np.exp(-(distance**2) / (2 * 0.08**2)) - np.exp(-2)) / (1 - np.exp(-2))


def test_place_cell_rates_wrap_on_loop():
    assert_allclose(
        successor.place_cell_rates([1.95, 0.05, 0.22], [0.05], period=2), [[compute_expected_rate(0.1)], [1], [0]]
    )
    assert successor.place_cell_rates(1.95, [0.05]) == 0


def test_wall_occludes_centre_only_if_it_crosses_line_of_sight():
    centres, positions = [(0.55, 0.3), (0.55, 0.75), (0.35, 0.3)], [(0.45, 0.3), (0.45, 0.75)]
    assert_allclose(
        successor.place_cell_rates(positions, centres), compute_expected_rate(0.1) * np.array([[1, 0, 1], [0, 1, 0]])
    )
    occluded_rates = successor.place_cell_rates(positions, centres, walls=BARRIER)
    assert_allclose(occluded_rates, compute_expected_rate(0.1) * np.array([[0, 0, 1], [0, 1, 0]]))


@pytest.mark.parametrize(("horizon", "direction"), [(1, 1), (4, 1), (1, -1)])
def test_constant_speed_on_loop_matches_geometric_series(horizon, direction):
    # For x = exp(i k p), R = x (1 - gamma) / (1 - gamma exp(i k v dt)). Each step lands on a bin centre.
    step_length, gamma, wavenumbers = 0.02 * direction, np.exp(-0.1 / horizon), np.pi / 2 * np.arange(1, 300)
    path = (0.01 + step_length * np.arange(2000)[:, None] + [0, 1, 2]) % 4
    reference_maps = successor.successor_map(
        path,
        lambda positions: np.cos(np.outer(positions, wavenumbers)),
        LOOP,
        dt=0.1,
        horizon=horizon,
        tail=25 * horizon,
    )
    gain = (1 - gamma) / (1 - gamma * np.exp(1j * wavenumbers * step_length))
    assert_allclose(reference_maps, (gain[:, None] * np.exp(1j * np.outer(wavenumbers, LOOP.centres))).real, atol=1e-9)


def test_field_shifts_backward_by_mean_future_displacement():
    centres, gamma = np.array([0.1, 2.0]), np.exp(-0.01)
    compute_rates = partial(successor.place_cell_rates, centres=centres, period=4)
    reference_maps = successor.successor_map(paths.run(4, animals=20), compute_rates, LOOP)
    shift = field_shape(reference_maps, LOOP, centres, threshold=0).shift
    assert_allclose(shift, -0.2 * 0.01 * gamma / (1 - gamma), atol=0.01)


def test_batched_paths_equal_sequential_backward_recursion():
    bins, gamma = Bins.box(1, 0.8, 0.1), np.exp(-0.05)
    path = paths.forage(1, 0.8, BARRIER, duration=30, animals=3, dt=0.05)
    compute_rates = partial(
        successor.place_cell_rates, centres=np.random.default_rng(0).random((400, 2)), walls=BARRIER
    )
    bin_sums, visit_counts = np.zeros((400, 8, 10)), np.zeros((8, 10))
    for positions in path.swapaxes(0, 1):
        future_rates, rates = 0, compute_rates(positions)
        for step in reversed(range(600)):
            future_rates = (1 - gamma) * rates[step] + gamma * future_rates
            column, row = (positions[step] / 0.1).astype(int)
            bin_sums[:, row, column] += future_rates * (step < 500)
            visit_counts[row, column] += step < 500
    reference_maps = successor.successor_map(path, compute_rates, bins, dt=0.05, tail=5)
    assert_allclose(reference_maps, bin_sums / np.where(visit_counts, visit_counts, np.nan), atol=1e-12)


def test_path_shorter_than_tail_is_rejected():
    with pytest.raises(ValueError, match="tail of 50 s does not fit in a path of 1 s"):
        successor.successor_map(np.zeros(100), np.atleast_2d, LOOP)


def test_resampling_is_linear_and_includes_endpoints():
    assert_allclose(successor.resample_path([1, 1.3], [(0, 3), (3, 0)], 0.1), [(0, 3), (1, 2), (2, 1), (3, 0)])


def test_r_squared_and_mass_ratio_are_not_rescaled():
    bins, reference_maps = Bins.track(3, 1), np.array([[0, 2, np.nan], [10, 12, np.nan]])
    learned_maps = [[0, 1, 7], [10, 12, 7]]
    assert successor.r_squared(learned_maps, reference_maps, bins) == pytest.approx(0.75)
    assert_allclose(successor.r_squared(learned_maps, reference_maps, bins, per_cell=True), [0.5, 1])
    assert successor.mass_ratio(learned_maps, reference_maps, bins) == pytest.approx(23 / 24)
    assert_allclose(successor.mass_ratio(learned_maps, reference_maps, bins, per_cell=True), [0.5, 1])


def test_successor_matrix_and_value_on_directed_ring():
    matrix = successor.successor_matrix(np.roll(np.eye(20), 1, axis=1), 0.9)
    step_counts = (np.arange(20) - np.arange(20)[:, None]) % 20
    assert_allclose(matrix, 0.9**step_counts / (1 - 0.9**20))
    assert_allclose(successor.reward_value(matrix, 2 * np.eye(20)[7]), 2 * 0.9 ** step_counts[:, 7] / (1 - 0.9**20))
    with pytest.raises(ValueError, match="sum to at most 1"):
        successor.successor_matrix(np.ones((2, 2)))


def test_eigenvectors_of_linear_chain_are_cosines():
    transitions = (np.eye(10, k=1) + np.eye(10, k=-1) + np.diag([1, *8 * [0], 1])) / 2
    values, vectors = successor.successor_eigenvectors(successor.successor_matrix(transitions), 4)
    wavenumbers = np.pi * np.arange(4) / 10
    cosines = np.cos(np.outer(wavenumbers, np.arange(10) + 0.5))
    assert_allclose(values, 1 / (1 - 0.9 * np.cos(wavenumbers)))
    assert_allclose(np.abs(np.sum(vectors * cosines, axis=1)), np.linalg.norm(cosines, axis=1))
