"""Arena geometry, checked through the recorded walls, the valid map bins and the trajectory."""

import numpy as np
import pytest
from builders import (
    BOX,
    assert_close,
    assert_confined,
    compute_cross_product,
    get_edges,
    get_positions,
    is_inside_polygon,
    make_constant_input,
    make_experiment,
    write_table_file,
)

L_SHAPE = [[0, 0], [1, 0], [1, 0.5], [0.5, 0.5], [0.5, 1], [0, 1]]
HOLE = [[0.1, 0.1], [0.3, 0.1], [0.3, 0.3], [0.1, 0.3]]


def run_foraging(runner, arena):
    motion = {"type": "forage", "speed": 0.4}
    record = {"input_map": True, "input_rate": False, "maps": {"count": 1, "bin": 0.05}}
    return runner.run(
        make_experiment(
            600, dt=0.05, arena=arena, motion=motion, populations={"input": make_constant_input(1)}, record=record
        )
    )


def get_walls(run):
    return np.stack([run.wall_x[0], run.wall_y[0]], axis=-1)


def compute_area(walls):
    return abs(compute_cross_product(walls[:, 0], walls[:, 1]).sum()) / 2


def test_cylinder_is_regular_polygon_tangent_to_both_axes(runner):
    run = run_foraging(runner, {"type": "cylinder", "diameter": 0.76})
    walls = get_walls(run)
    assert_close(np.linalg.norm(walls - 0.38, axis=-1), 0.38, 1e-9)
    assert compute_area(walls) == pytest.approx(32 * 0.38**2 * np.sin(2 * np.pi / 64))
    assert_confined(run, walls[:, 0])


@pytest.mark.parametrize(
    ("shape", "arm_count"), [({"type": "plus"}, 4), ({"type": "radial"}, 8), ({"type": "radial", "arms": 3}, 3)]
)
def test_maze_has_expected_area_and_foraging_reaches_every_arm_end(runner, shape, arm_count):
    run = run_foraging(runner, {**shape, "arm_length": 0.5, "arm_width": 0.12})
    hub_apothem = 0.06 / np.tan(np.pi / arm_count)  # distance from the centre to an arm's entrance
    assert compute_area(get_walls(run)) == pytest.approx(arm_count * 0.12 * (0.5 - hub_apothem / 2))
    assert_confined(run, get_walls(run)[:, 0])
    arm_coordinates = ((get_positions(run) - 0.5) @ [1, 1j])[:, None] * np.exp(
        -2j * np.pi * np.arange(arm_count) / arm_count
    )
    arm_end_mask = (np.abs(arm_coordinates.imag) < 0.06) & (arm_coordinates.real > 0.45)
    assert arm_end_mask.any(axis=0).all()


def test_polygon_records_holes_and_walls_and_maps_only_floor_bins(runner):
    wall = [0.7, 0, 0.7, 0.3]
    run = run_foraging(runner, {"type": "polygon", "corners": L_SHAPE, "holes": [{"corners": HOLE}], "walls": [wall]})
    assert_close(get_walls(run), np.concatenate([get_edges(L_SHAPE), get_edges(HOLE), np.reshape(wall, (1, 2, 2))]), 0)
    assert_confined(run, L_SHAPE, [HOLE], [wall])
    centres = np.stack(np.meshgrid(run.bin_x, run.bin_y), axis=-1).reshape(-1, 2)
    floor_mask = is_inside_polygon(centres, L_SHAPE) & ~is_inside_polygon(centres, HOLE)
    np.testing.assert_array_equal(np.isfinite(run.input_map[-1, 0]).values.ravel(), floor_mask)
    visit_counts = np.histogram2d(run.y, run.x, 20, [(0, 1), (0, 1)])[0].ravel()
    assert np.mean(visit_counts[floor_mask] > 0) > 0.98


def test_corners_load_from_file_with_repeated_first_corner(runner):
    run = runner.run(
        make_experiment(
            arena={"type": "polygon", "corners": write_table_file(runner, [*L_SHAPE, L_SHAPE[0]])}, motion="still"
        )
    )
    assert_close(get_walls(run), get_edges(L_SHAPE), 0)


@pytest.mark.parametrize(
    ("arena", "expected_message"),
    [
        ({"type": "polygon", "corners": [[0, 0], [1, 1], [1, 0], [0, 1]]}, "crosses the one from"),
        ({"type": "polygon", "corners": [[0, 0], [1, 1]]}, "at least 3"),
        ({"type": "polygon", "corners": [[0, 0], [1, 1], [2, 2]]}, "no floor"),
        ({**BOX, "holes": [{"corners": [[0.5, 0.5], [1.5, 0.5], [0.5, 0.8]]}]}, "crosses the one from"),
        ({**BOX, "holes": [{"corners": [[2, 2], [3, 2], [2, 3]]}]}, "not on the floor"),
        ({**BOX, "holes": [{"corners": [[0.15, 0.15], [0.2, 0.15], [0.2, 0.2]]}, {"corners": HOLE}]}, "hole"),
        ({**BOX, "walls": [[50, 0, 50, 70]]}, "outside the arena"),
        ({**BOX, "walls": [[0.5, 0.5, 0.5, 0.5]]}, "no length"),
        ({**BOX, "landmarks": [[0, 0]], "removed": [1]}, "no landmark 1"),
        ({"type": "radial", "arm_length": 0.1}, "arm_length"),
    ],
)
def test_invalid_arena_is_rejected(runner, arena, expected_message):
    assert expected_message in runner.run_expecting_error(make_experiment(arena=arena, motion="still"))


def test_start_position_in_hole_is_rejected(runner):
    source = make_experiment(
        arena={**BOX, "holes": [{"corners": HOLE}]}, motion={"type": "forage", "start": [0.2, 0.2]}
    )
    assert "outside the arena" in runner.run_expecting_error(source)
