"""Compares each motion type with its closed form, and checks that no step crosses a wall."""

import numpy as np
import pytest
from builders import BOX, LOOP, TRACK, assert_close, assert_confined, get_positions, make_experiment, make_phases
from harness import assert_identical
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]
WEDGE = [[0, 0], [1, 0], [np.cos(np.radians(20)).item(), np.sin(np.radians(20)).item()]]
FORAGE_VARIANTS = {
    "mirror": {"bounce": "mirror"},
    "random": {"bounce": "random"},
    "smooth": {"turning_tau": 0.3, "avoid": 0.1, "speed_sd": 0.2},
}
parametrize_forage_variant = pytest.mark.parametrize("variant", FORAGE_VARIANTS.values(), ids=FORAGE_VARIANTS)


def run_foraging(runner, arena, duration, dt=0.01, **options):
    return runner.run(make_experiment(duration, dt=dt, arena=arena, motion={"type": "forage", **options}))


def compute_step_lengths(run):
    return np.linalg.norm(np.diff(get_positions(run), axis=0), axis=1)


def test_lap_duration_is_constant_at_constant_speed(runner):
    run = runner.run(make_experiment(80, arena=LOOP, motion={"type": "run", "speed": 0.25}))
    step = np.arange(run.time.size)
    np.testing.assert_array_equal(run.lap, step // 800)
    assert_close(run.x, step % 800 * 0.0025, 1e-9)
    assert (run.direction == 1).all()


def test_loop_supports_backward_direction(runner):
    run = runner.run(make_experiment(20, arena=LOOP, motion={"type": "run", "speed": 0.25, "direction": "backward"}))
    step = np.arange(run.time.size)
    assert_close(np.exp(1j * np.pi * run.x.values), np.exp(-1j * np.pi * 0.0025 * step), 1e-8)
    np.testing.assert_array_equal(run.lap, step // 800)
    assert (run.direction == -1).all()


def test_shuttle_position_is_triangle_wave_with_one_lap_per_traversal(runner):
    run = runner.run(make_experiment(20, arena=TRACK, motion={"type": "run", "speed": 0.23}))
    distance = 0.23 * run.time.values
    assert_close(run.x, 1 - np.abs(distance % 2 - 1), 1e-9)
    np.testing.assert_array_equal(run.lap, distance // 1)
    np.testing.assert_array_equal(run.direction, 1 - 2 * (distance // 1 % 2))
    assert_close(np.cos(run.heading), run.direction, 1e-9)


def test_restarting_track_is_unidirectional(runner):
    run = runner.run(make_experiment(20, arena=TRACK, motion={"type": "run", "speed": 0.23, "ends": "restart"}))
    assert_close(run.x, 0.23 * run.time % 1, 1e-9)
    assert (run.direction == 1).all()


def test_random_walk_is_bounded_and_unbiased(runner):
    run = runner.run(make_experiment(4000, dt=0.1, arena=TRACK, motion="walk"))
    assert run.x.min() >= 0 and run.x.max() <= 1
    assert_close(np.histogram(run.x, 4, (0, 1))[0] / run.time.size, 0.25, 0.04)
    assert abs(run.direction.mean()) < 0.05
    assert np.sqrt(np.mean(run.speed.values**2)) == pytest.approx(0.2, rel=0.05)


@pytest.mark.parametrize("dt", [0.01, 0.05, 0.1])
@pytest.mark.parametrize("tau", [0, 0.3])
def test_speed_and_turning_statistics_are_independent_of_dt(runner, dt, tau):
    motion = {"type": "forage", "speed_sd": 0.04, "speed_tau": 0.5, "turning": 0.8, "turning_tau": tau}
    large_arena = {"type": "box", "width": "2000 m"}
    run = runner.run(make_experiment(3000, dt=dt, arena=large_arena, motion=motion, record={"every": 0.5}))
    speed, heading_changes = run.speed.values, np.diff(np.unwrap(run.heading))
    assert speed.mean() == pytest.approx(0.2, abs=0.003)
    assert speed.std() == pytest.approx(0.04, rel=0.05)
    assert np.corrcoef(speed[1:], speed[:-1])[0, 1] == pytest.approx(np.exp(-1), abs=0.05)
    smoothing_correction = tau * (1 - np.exp(-0.5 / tau)) if tau else 0
    assert heading_changes.var() == pytest.approx(0.8**2 * (0.5 - smoothing_correction), rel=0.08)


def test_unobstructed_step_matches_recorded_heading_and_speed(runner):
    run = run_foraging(runner, {"type": "box", "width": "100 m"}, 10, speed_sd=0.05)
    displacements = (0.01 * run.speed * np.exp(1j * run.heading)).values
    assert_close(np.diff(run.x + 1j * run.y), displacements[1:], 1e-9)


def test_wall_reflects_heading(runner):
    run = run_foraging(runner, BOX, 4, heading=0.3, turning=0)
    assert_close(np.unique(run.heading.round(9)), [0.3, np.pi - 0.3], 1e-8)


def test_wall_avoidance_reduces_collisions(runner):
    def count_collisions(avoid_distance):
        return np.sum(compute_step_lengths(run_foraging(runner, BOX, 300, turning_tau=0.3, avoid=avoid_distance)) == 0)

    assert count_collisions(0.1) < count_collisions(0) / 4


@parametrize_forage_variant
@pytest.mark.parametrize(
    ("boundary", "start", "heading"), [(SQUARE, [0.99, 0.99], np.pi / 4), (WEDGE, [0.1, 0.0176], np.pi * 19 / 18)]
)
def test_reflection_in_corner_does_not_cross_adjacent_wall(runner, variant, boundary, start, heading):
    arena = {"type": "polygon", "corners": boundary}
    run = run_foraging(runner, arena, 60, dt=0.1, start=start, heading=heading, speed=2**0.5, **variant)
    assert_confined(run, boundary)
    assert np.ptp(run.x.values) > 0.5


@parametrize_forage_variant
@pytest.mark.parametrize("speed", [0, 2, "100 m/s"])
def test_pose_is_finite_at_zero_and_extreme_speeds(runner, variant, speed):
    assert_confined(run_foraging(runner, BOX, 10, dt=0.1, speed=speed, **variant), SQUARE)


@parametrize_forage_variant
@pytest.mark.parametrize("initial_speed", [0, 2])
def test_path_is_finite_after_zero_or_tenfold_initial_speed(runner, variant, initial_speed):
    schedule = make_phases(start={"duration": 1, "set": {"motion.speed": initial_speed}}, main={"duration": 10})
    run = runner.run(
        make_experiment(dt=0.1, arena=BOX, motion={"type": "forage", "speed": 0.2, **variant}, phases=schedule)
    )
    assert_confined(run, SQUARE)
    assert compute_step_lengths(run)[10:].sum() > 0.5


def make_star_polygon(rng, centre, min_radius, max_radius):
    """Return a simple star-shaped polygon whose consecutive corners are less than 115 degrees apart."""
    corner_count = rng.integers(5, 12)
    angles = 2 * np.pi * (np.arange(corner_count) + rng.uniform(0, 0.55, corner_count)) / corner_count
    corners = centre + rng.uniform(min_radius, max_radius, (corner_count, 1)) * np.column_stack(
        [np.cos(angles), np.sin(angles)]
    )
    return corners[:: rng.choice([-1, 1])].tolist()


@parametrize_forage_variant
@settings(max_examples=12, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
@given(seed=st.integers(1, 2**31), speed=st.sampled_from([0.2, 1, 4]), dt=st.sampled_from([0.01, 0.1]))
def test_path_never_crosses_wall_of_random_polygon(runner, variant, seed, speed, dt):
    rng = np.random.default_rng(seed)
    boundary = make_star_polygon(rng, [0, 0], 0.8, 2)  # contains the disc of radius 0.43
    holes = [make_star_polygon(rng, [x, 0], 0.03, 0.15) for x in (-0.2, 0.2)]
    midpoints, half_vectors = rng.uniform([-0.2, 0.16], [0.2, 0.3], (3, 2)), rng.normal(0, 0.4, (3, 2))
    midpoints[0] *= -1
    walls = np.hstack([midpoints - half_vectors, midpoints + half_vectors]).tolist()  # may intersect any other wall
    arena = {"type": "polygon", "corners": boundary, "holes": [{"corners": hole} for hole in holes], "walls": walls}
    motion = {"type": "forage", "start": [0, 0], "speed": speed, **variant}
    run = runner.run(make_experiment(4000 * dt, dt=dt, seed=seed, arena=arena, motion=motion))
    assert_confined(run, boundary, holes, walls)
    assert speed * dt > 0.05 or np.mean(compute_step_lengths(run) > 0) > 0.5


def test_assert_confined_detects_wall_crossing(runner):
    with pytest.raises(AssertionError):
        assert_confined(run_foraging(runner, BOX, 60), SQUARE, walls=[[0.4, 0, 0.4, 0.7]])


@pytest.mark.parametrize(
    ("order", "waypoint_indices", "lap_length"), [("shuttle", [0, 1, 2, 1, 0], 0.7), ("cycle", [0, 1, 2, 0], 1.2)]
)
def test_route_traverses_waypoints_at_constant_speed(runner, order, waypoint_indices, lap_length):
    waypoints = np.array([[0.1, 0.1], [0.5, 0.1], [0.5, 0.4]])
    motion = {"type": "route", "waypoints": waypoints.tolist(), "order": order, "speed": 0.2137}
    run = runner.run(make_experiment(20, arena=BOX, motion=motion))
    corners, distance = waypoints[waypoint_indices] @ [1, 1j], 0.2137 * run.time.values
    arc_lengths = np.r_[0, np.cumsum(np.abs(np.diff(corners)))]
    assert_close(run.x + 1j * run.y, np.interp(distance % arc_lengths[-1], arc_lengths, corners), 1e-8)
    segments = np.diff(corners)[np.searchsorted(arc_lengths, distance % arc_lengths[-1], "right") - 1]
    assert_close(np.exp(1j * run.heading), segments / np.abs(segments), 1e-8)
    np.testing.assert_array_equal(run.lap, distance // lap_length)
    np.testing.assert_array_equal(run.direction, np.where((order == "shuttle") & (run.lap % 2 == 1), -1, 1))


def test_star_route_visits_every_arm_and_records_direction(runner):
    maze = {"type": "radial", "arms": 5, "arm_length": 0.55}
    run = runner.run(make_experiment(300, dt=0.1, arena=maze, motion={"type": "route", "order": "star"}))
    offset = (run.x + 1j * run.y).values - (0.55 + 0.55j)
    assert_close(np.abs(offset), 0.5 - np.abs(0.2 * run.time % 1 - 0.5), 1e-8)
    off_centre_mask = np.abs(offset) > 0.01
    assert set(np.round(np.angle(offset[off_centre_mask]) * 5 / (2 * np.pi), 6) % 5) == set(range(5))
    assert_close(np.cos(run.heading.values - np.angle(offset))[off_centre_mask], run.direction[off_centre_mask], 1e-8)
    np.testing.assert_array_equal(run.lap, np.arange(run.time.size) // 50)


def test_adding_population_does_not_affect_trajectory(runner):
    source = make_experiment(5, arena=BOX, motion={"type": "forage", "speed_sd": 0.05})
    overrides = {"populations.extra": {"type": "place", "size": 5, "noise": 0.1}}
    assert_identical(runner.run(source), runner.run(source, overrides), ["x", "y", "heading", "speed"])
    assert not np.array_equal(runner.run(source).x, runner.run(source, {"seed": 2}).x)


@pytest.mark.parametrize(
    ("motion", "expected_message"),
    [
        ({"type": "forage", "start": [1.5, 0.5]}, "outside the arena"),
        ({"type": "forage", "start": [0.5, 0.3]}, "on a wall"),
        ({"type": "forage", "start": 0.2}, "needs 2 numbers"),
        ({"type": "run"}, "does not support this arena"),
        ({"type": "route", "waypoints": [[0.2, 0.2], [0.8, 0.2]]}, "crosses a wall"),
        ({"type": "route", "waypoints": [[0.2, 0.2], [0.2, 1.2]]}, "outside the arena"),
        ({"type": "route", "waypoints": [[0.2, 0.2]]}, "at least 2 points"),
    ],
)
def test_invalid_motion_is_rejected(runner, motion, expected_message):
    message = runner.run_expecting_error(make_experiment(arena={**BOX, "walls": [[0.5, 0, 0.5, 0.7]]}, motion=motion))
    assert expected_message in message
