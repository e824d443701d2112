"""Statistics of the motion models."""

import numpy as np
import pytest
from ammon import paths
from ammon.arrays import wrap_offset
from numpy.testing import assert_allclose, assert_array_equal


def test_constant_speed_gives_constant_lap_duration():
    path = paths.run(2, 0.25, 0, duration=30, animals=3)
    assert_allclose(wrap_offset(path[800:] - path[:-800], 2), 0, atol=1e-9)


@pytest.mark.parametrize("dt", [0.01, 0.05, 0.1])
@pytest.mark.parametrize(
    ("generate_path", "options", "expected_mean", "expected_sd"),
    [(paths.run, {}, 0.2, 0.05), (paths.run, {"direction": -1}, -0.2, 0.05), (paths.walk, {}, 0, 0.2)],
)
def test_velocity_statistics_do_not_depend_on_dt(generate_path, options, expected_mean, expected_sd, dt):
    velocity = wrap_offset(np.diff(generate_path(4, duration=3, animals=2000, dt=dt, **options), axis=0), 4) / dt
    assert_allclose([velocity[0].mean(), velocity[-1].mean()], expected_mean, atol=0.1 * expected_sd)
    assert_allclose([velocity[0].std(), velocity[-1].std()], expected_sd, rtol=0.07)
    assert np.corrcoef(velocity[0], velocity[round(1 / dt)])[0, 1] == pytest.approx(np.exp(-1), abs=0.08)


def test_run_velocity_is_never_negative():
    assert wrap_offset(np.diff(paths.run(4, speed_sd=1, duration=10), axis=0), 4).min() == 0


@pytest.mark.parametrize("dt", [0.01, 0.1])
def test_heading_diffuses_at_the_turning_rate(dt):
    displacements = np.diff(paths.forage(1e4, 1e4, duration=2, animals=3000, dt=dt, burn_in=0), axis=0)
    assert_allclose(np.linalg.norm(displacements, axis=-1), 0.2 * dt, rtol=1e-6)
    cosine = np.sum(displacements[0] * displacements[round(1 / dt)], axis=-1) / (0.2 * dt) ** 2
    assert cosine.mean() == pytest.approx(np.exp(-1), abs=0.04)


def test_blocked_step_is_dropped_and_heading_is_reflected():
    displacements = np.diff(paths.forage(1, 1, turning=0, duration=20, animals=5, dt=0.05), axis=0)
    for animal_displacements in displacements.swapaxes(0, 1):
        nonzero_displacements = animal_displacements[animal_displacements.any(axis=1)]
        assert len(nonzero_displacements) < len(animal_displacements)
        assert_allclose(np.ptp(np.abs(nonzero_displacements), axis=0), 0, atol=1e-9)


@pytest.mark.parametrize("speed", [0.2, 2.0])
def test_path_stays_inside_acute_corner(speed):
    slope = np.tan(np.radians(20))
    x, y = paths.forage(1, 1, [(0, 0, 1, slope)], speed, duration=60, dt=0.1, start=(0.9, 0.1)).T
    assert np.all((y > 0) & (y < slope * x) & (x < 1))
    assert x.min() < 0.1


def test_forage_occupancy_is_uniform_and_path_does_not_cross_barrier():
    x, y = paths.forage(1, 1, [(0.5, 0, 0.5, 0.7)], duration=50, animals=1000, dt=0.05).T
    crossing_mask = np.diff(x > 0.5, axis=1)
    assert crossing_mask.any()
    assert y[:, 1:][crossing_mask].min() > 0.7 - 0.2 * 0.05
    assert_allclose(np.histogram2d(x.ravel(), y.ravel(), 4, [(0, 1), (0, 1)], density=True)[0], 1, atol=0.15)


def test_seed_determines_path():
    assert_array_equal(paths.walk(4, duration=1, seed=3), paths.walk(4, duration=1, seed=3))
    assert not np.array_equal(paths.walk(4, duration=1, seed=3), paths.walk(4, duration=1, seed=4))
