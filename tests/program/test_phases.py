"""Per-phase overrides, probe maps and trajectory rate maps."""

import numpy as np
import pytest
from builders import (
    BOX,
    LOOP,
    TRACK,
    assert_close,
    get_positions,
    make_constant_input,
    make_experiment,
    make_neurons,
    make_one_to_one,
    make_pattern_input,
    make_phases,
    make_random_rates,
)
from harness import assert_identical

PLACE_CELLS = {"type": "place", "size": 4, "width": 0.2}


def make_circuit(schedule, cells=None, projection_options=None, **sections):
    """Return an input with a one-to-one projection from `cells` onto neurons with tau = 0."""
    cells = cells or make_constant_input(1)
    populations = {"input": cells, "cells": make_neurons(cells["size"])}
    projections = {"link": make_one_to_one("input", "cells", **(projection_options or {}))}
    return make_experiment(phases=schedule, populations=populations, projections=projections, **sections)


def test_override_applies_for_exactly_its_phase(runner):
    schedule = make_phases(
        a={"duration": 0.3}, b={"duration": 0.4, "set": {"projections.link.gain": 2}}, c={"duration": 0.3}
    )
    np.testing.assert_array_equal(
        runner.run(make_circuit(schedule, dt=0.1)).cells_rate[:, 0], np.repeat([1, 2, 1], [3, 4, 3])
    )


def test_place_fields_persist_across_arena_and_motion_changes(runner):
    route = {"type": "route", "waypoints": [[0.1, 0.5], [1.9, 0.5]], "speed": 0.9}
    schedule = make_phases(
        narrow={"duration": 2},
        wide={"duration": 2, "set": {"arena": {"width": 2, "height": 1}, "motion": route}},
        restored={"duration": 2},
    )
    run = runner.run(make_circuit(schedule, {**PLACE_CELLS, "reach": 6}, arena=BOX, motion="forage"))
    assert_close(run.x[200:400], 0.1 + 0.009 * np.arange(200), 1e-9)
    assert run.x[400:].max() < 1
    squared_distances = (run.x - run.input_centre_x) ** 2 + (run.y - run.input_centre_y) ** 2
    assert_close(run.input_rate, np.exp(-squared_distances / 0.08))


def test_speed_override_continues_from_current_position(runner):
    schedule = make_phases(slow={"duration": 1}, fast={"duration": 1, "set": {"motion.speed": 0.5}})
    run = runner.run(make_circuit(schedule, arena=LOOP, motion="run"))
    assert_close(run.x, np.interp(run.time, [0, 1, 2], [0, 0.2, 0.7]), 1e-9)


def test_phases_with_same_path_label_have_same_trajectory(runner):
    schedule = make_phases(a={"duration": 1, "path": "same"}, b={"duration": 1}, c={"duration": 1, "path": "same"})
    path_a, path_b, path_c = get_positions(runner.run(make_circuit(schedule, arena=BOX, motion="forage"))).reshape(
        3, 100, 2
    )
    np.testing.assert_array_equal(path_a, path_c)
    assert not np.allclose(path_a, path_b)


@pytest.mark.parametrize(
    ("key", "expected_input_rate"), [("populations.input.silenced", 0.7), ("projections.link.silenced", 1)]
)
def test_silencing_disables_fraction_of_population_or_projection(runner, key, expected_input_rate):
    fractions = {"partial": 0.3, "none": 0, "full": 1, "repeat": 0.3}
    schedule = make_phases(**{name: {"duration": 0.01, "set": {key: fraction}} for name, fraction in fractions.items()})
    run = runner.run(make_circuit(schedule, make_constant_input(2000)))
    partial_rates, control_rates, silenced_rates, repeat_rates = run.cells_rate.values
    assert set(partial_rates) == {0, 1} and control_rates.all() and not silenced_rates.any()
    assert_close([partial_rates.mean(), run.input_rate[0].mean()], [0.7, expected_input_rate], 0.03)
    np.testing.assert_array_equal(partial_rates, repeat_rates)


@pytest.mark.parametrize("phase_options", [{"learn": False}, {"set": {"projections.link.plastic": False}}])
def test_plasticity_can_be_disabled_per_phase(runner, phase_options):
    schedule = make_phases(before={"duration": 1}, blocked={"duration": 1, **phase_options}, after={"duration": 1})
    projection_options = {"rule": {"type": "hebb", "eta": 0.5, "max_weight": 9}}
    run = runner.run(make_circuit(schedule, projection_options=projection_options, record={"link_weight": True}))
    assert_close(run.link_weight[:, 0], 1.005 ** np.array([0, 100, 100, 200]), 1e-5)


def test_turnover_reinitializes_fraction_of_weights(runner):
    turnover_phase = {"duration": 0.01, "learn": False, "set": {"projections.link.turnover": 0.7}}
    schedule = make_phases(learn={"duration": 1}, turn=turnover_phase, retention={"duration": 0.01, "learn": False})
    projection_options = {"weight": [2, 3], "rule": {"type": "instar", "eta": 10}}
    run = runner.run(
        make_circuit(schedule, make_constant_input(2000), projection_options, record={"link_weight": True, "every": 1})
    )
    initial_weights, learned_weights, turnover_weights, final_weights = run.link_weight.values
    redrawn_mask = turnover_weights >= 2
    assert learned_weights.max() < 1.01
    assert redrawn_mask.mean() == pytest.approx(0.7, abs=0.03)
    assert_close(turnover_weights[~redrawn_mask], learned_weights[~redrawn_mask], 1e-12)
    assert turnover_weights[redrawn_mask].mean() == pytest.approx(2.5, abs=0.03)
    assert abs(np.corrcoef(initial_weights[redrawn_mask], turnover_weights[redrawn_mask])[0, 1]) < 0.1
    np.testing.assert_array_equal(final_weights, turnover_weights)
    assert_close(run.cells_rate[1], turnover_weights, 1e-6)


def test_turnover_preserves_unit_norm_of_hebbian_weights(runner):
    schedule = make_phases(learn={"duration": 1}, turnover={"duration": 0, "set": {"projections.link.turnover": 0.5}})
    projection_options = {"wiring": "full", "weight": [0, 1], "rule": {"type": "hebb", "eta": 1}}
    run = runner.run(
        make_circuit(
            schedule, make_pattern_input(make_random_rates(9, 6)), projection_options, record={"link_weight": True}
        )
    )
    weights = run.link_weight.values.reshape(3, 6, 6)
    assert_close(np.linalg.norm(weights, axis=2), 1, 1e-5)
    assert np.abs(weights[2] - weights[1]).max() > 0.1


@pytest.mark.parametrize("reset", [True, False])
def test_reset_reinitializes_rates_and_position(runner, reset):
    source = make_circuit(
        make_phases(first={"duration": 0.5}, second={"duration": 0.5, "reset": reset}), arena=LOOP, motion="run"
    )
    run = runner.run(source, {"populations.cells.tau": 0.3})
    steps = np.arange(100) % (50 if reset else 100)
    assert_close(run.cells_rate[:, 0], 1 - np.exp(-(steps + 1) / 30), 1e-5)
    assert_close(run.x, 0.002 * steps, 1e-9)


def test_probe_maps_each_heading_with_own_overrides_without_learning(runner):
    def run_with_probe(**probe_phases):
        schedule = make_phases(before={"duration": 1}, **probe_phases, after={"duration": 1})
        record = {"link_weight": True, "maps": {"count": 1, "bin": 0.5, "headings": 8}}
        projection_options = {"rule": {"type": "instar", "eta": 1}}
        cells = {"type": "head_direction", "size": 4}
        return runner.run(make_circuit(schedule, cells, projection_options, arena=BOX, motion="forage", record=record))

    probed_run = run_with_probe(probe={"duration": 0, "set": {"projections.link.gain": 2}})
    tuning = np.exp(4 * (np.cos(np.arange(8) * np.pi / 4 - np.arange(4)[:, None] * np.pi / 2) - 1))
    maps = probed_run.cells_map[probed_run.map_phase.values == 1][0]
    assert_close(maps[..., 1, 0], 2 * probed_run.link_weight.values[1][:, None] * tuning)
    assert_identical(probed_run, run_with_probe(), ["x", "cells_rate"])


def assert_rate_maps_match_steps(run, epoch, bins):
    """`epoch` is each recorded step's epoch index; `bins` has one such index array per map axis."""
    visit_counts, sums = np.zeros(run.occupancy.shape), np.zeros((*run.occupancy.shape, run.cells_cell.size))
    np.add.at(visit_counts, (epoch, *bins), 1)
    np.add.at(sums, (epoch, *bins), run.cells_rate.values)
    assert_close(run.occupancy, 0.01 * visit_counts, 1e-9)
    means = sums / np.where(visit_counts > 0, visit_counts, np.nan)[..., None]
    assert_close(run.cells_rate_map, np.moveaxis(means, -1, 1), 1e-6)
    assert np.isnan(means).any() and np.nanmax(means) > 0.5


@pytest.mark.parametrize("rank_count", [1, 3])
def test_rate_maps_by_lap_and_direction_match_recorded_steps(runner, rank_count):
    record = {"cells_rate_map": True, "epochs": {"by_lap": True, "headings": 2, "bin": 0.1}}
    motion = {"type": "run", "speed": 0.5, "speed_sd": 0.1}
    run = runner.run(
        make_circuit(make_phases(main={"duration": 9}), PLACE_CELLS, arena=TRACK, motion=motion, record=record),
        rank_count=rank_count,
    )
    np.testing.assert_array_equal(run.epoch_lap, np.unique(run.lap))
    assert_rate_maps_match_steps(
        run, run.lap.values, [(1 - run.direction.values) // 2, (10 * run.x.values).astype(int)]
    )


def test_rate_maps_by_time_and_heading_are_independent_of_record_interval(runner):
    record = {"cells_rate_map": True, "epochs": {"every": 4, "headings": 4, "bin": 0.25}}
    schedule = make_phases(first={"duration": 6}, second={"duration": 5})
    source = make_circuit(
        schedule, PLACE_CELLS, arena=BOX, motion={"type": "forage", "start": [0.4, 0.4], "speed": 1}, record=record
    )
    run = runner.run(source)
    assert_close(run.epoch_start, [0, 4, 6, 10], 1e-9)
    heading = np.rint(run.heading.values / (np.pi / 2)).astype(int) % 4
    bins = [heading, *(4 * get_positions(run).T[::-1]).astype(int)]
    assert_rate_maps_match_steps(run, np.repeat(range(4), [400, 200, 400, 100]), bins)
    assert_identical(run, runner.run(source, {"record.every": 5}), ["cells_rate_map", "occupancy"])


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"projections.lnik.gain": 0}, "lnik"),
        ({"populations.absent.silenced": 1}, "absent"),
        ({"populations.cells.size": 9}, "size"),
        ({"projections.link.wiring": "full"}, "wiring"),
        ({"motion.start": [2, 2]}, "outside the arena"),
    ],
)
def test_invalid_override_in_later_phase_is_rejected_before_first_step(runner, overrides, expected_message):
    schedule = make_phases(first={"duration": 1}, late={"duration": 1, "set": overrides})
    assert expected_message in runner.run_expecting_error(make_circuit(schedule, arena=BOX, motion="forage"))
