"""The resolution of phase overrides in format-1 results, compared with the simulator's."""

import ammon
import numpy as np
import pytest
from ammon import migrations
from ammon.phases import get_inner_walls, get_phase_config
from ammon.run import get_input
from harness import assert_identical
from small_inputs import GRID, LOOP, copy_with_sections

SECTIONS = ("arena", "motion", "populations", "projections")
WALLS = [[0.3, 0, 0.3, 0.4], [0.6, 0.6, 0.6, 1]]

# The values differ from the defaults, so that a missed removal or replacement changes the result.
BOX = {
    "arena": {"type": "box", "width": 1, "walls": WALLS},
    "motion": {"type": "forage", "speed": 0.3, "turning": 3, "bounce": "random", "start": [0.1, 0.1]},
    "populations": {
        "ca3": {"type": "place", "size": 60, "width": 0.15, "peak": 2, "theta_depth": 0.5},
        "ca1": {"type": "pyramidal", "size": 4},
    },
    "projections": {
        "schaffer": {"from": "ca3", "to": "ca1", "afferents": 30, "rule": {"type": "plateau_td", "ta": "tied"}}
    },
    "record": {"maps": {"count": 0}},
}
TRACK = copy_with_sections(
    BOX,
    arena={"type": "track", "length": 1},
    motion={"type": "run", "speed": 0.3, "speed_sd": 0.1, "speed_tau": 2, "direction": "backward", "ends": "restart"},
)

CASES = {
    "list item": (BOX, {"arena.walls.1": [0.7, 0.5, 0.7, 1]}),
    "nested list item": (BOX, {"arena": {"walls.0.3": 0.8}}),
    "null list item": (BOX, {"arena.walls.0": None}),
    "null list": (BOX, {"arena.walls": None}),
    "null keys": (BOX, {"motion.speed": None, "populations": {"ca3": {"width": None, "peak": None}}}),
    "replaced arena": (BOX, {"arena": {"type": "cylinder", "diameter": 1}, "motion.start": [0.5, 0.5]}),
    "replaced grid": (GRID, {"arena": {"type": "grid", "width": 4, "height": 4}}),
    "replaced motion": (BOX, {"motion": "forage"}),
    "replaced population": (BOX, {"populations.ca3": {"type": "place", "size": 60}}),
    "replaced rule": (BOX, {"projections.schaffer.rule": {"type": "plateau_td", "ta": "tied"}}),
    "type name, then key": (TRACK, {"motion": "walk", "motion.speed": 0.1}),
    "same type name": (TRACK, {"motion": "run"}),
}


def make_input(source, overrides):
    return copy_with_sections(source, phases=[{"name": "modified", "duration": 20, "set": overrides}])


def assert_subset(actual, expected):
    """Assert that every key of `actual`, at any depth, has the same value in `expected`."""
    if not isinstance(actual, dict):
        assert actual == expected
        return
    for key, value in actual.items():
        assert_subset(value, expected[key])


@pytest.mark.parametrize(("source", "overrides"), CASES.values(), ids=CASES)
def test_resolved_config_reproduces_phase(runner, source, overrides):
    run = runner.run(make_input(source, overrides))
    config = migrations.resolve_phase_config(get_input(run), 0)
    stored_config = get_phase_config(run, 0)
    for section in SECTIONS:
        assert_subset(config[section], stored_config[section])
    # A section with `type` replaces the top-level one, so this phase uses only the resolved values.
    replacements = {"arena": config["arena"], "motion": config["motion"]}
    replacements |= {f"populations.{name}": section for name, section in config["populations"].items()}
    replacements |= {f"projections.{name}.rule": section["rule"] for name, section in config["projections"].items()}
    assert_identical(runner.run(make_input(source, replacements)), run)
    if source is BOX:
        np.testing.assert_allclose(np.reshape(config["arena"]["walls"], (-1, 4)), get_inner_walls(run))


@pytest.mark.parametrize(
    ("arena", "motion"),
    [
        ({"type": "loop", "length": 1}, "run"),
        ({"type": "track", "length": 1}, "walk"),
        ({"type": "box", "width": 1}, "forage"),
        ({"type": "cylinder", "diameter": 1}, "forage"),
        ({"type": "polygon", "corners": [[0, 0], [1, 0], [1, 1], [0, 1]]}, "forage"),
        ({"type": "plus", "arm_length": 1}, "forage"),
        ({"type": "radial", "arm_length": 1}, "forage"),
        ({"type": "grid", "width": 4, "height": 4}, "hop"),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else value,
)
def test_defaults_match_stored_input(runner, arena, motion):
    source = GRID if motion == "hop" else copy_with_sections(LOOP, record=BOX["record"])
    source = make_input(copy_with_sections(source, arena=arena, motion=motion), {})
    config = migrations.resolve_phase_config({"projections": {}, **source}, 0)
    stored_input = get_input(runner.run(source))
    for section in SECTIONS:
        assert_subset(config[section], stored_input[section])


def test_stored_input_is_not_modified():
    source = make_input(BOX, {"arena.walls.0": None, "motion": {"type": "forage"}, "motion.speed": 0.1})
    original = copy_with_sections(source)
    migrations.resolve_phase_config(source, 0)
    assert source == original


def test_reference_maps_of_phase_equal_those_of_equivalent_top_level_input(runner):
    overrides = {"arena.walls.1": None, "motion": "forage", "populations.ca3": {"type": "place", "size": 60}}
    source = copy_with_sections(BOX, dt=0.1, record={"maps": {"count": 2}})
    phase_run = runner.run(make_input(source, overrides))
    top_level_run = runner.run(make_input(source, {}), overrides)
    np.testing.assert_array_equal(ammon.true_successor_maps(phase_run), ammon.true_successor_maps(top_level_run))
