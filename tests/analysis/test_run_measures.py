"""Measures of whole runs, compared with closed forms."""

import ammon
import numpy as np
import pytest
import xarray as xr
from ammon import successor
from ammon.phases import get_phase_config
from scipy.special import i0e
from small_inputs import (
    BARRIER,
    FAST_LAPS,
    KEYWORD_NAMES,
    LOOP,
    POLYGON,
    THETA,
    copy_with_rate_maps,
    copy_with_sections,
)

CONSTANT_SPEED = {"type": "run", "speed": 0.2}
PROBE_PHASES = [{"name": "probe", "duration": 0}]


@pytest.fixture(scope="module")
def polygon_run(runner):
    return runner.run(POLYGON)


def test_all_map_kinds_locate_fields_in_arena_offset_from_origin(polygon_run):
    probe_maps = ammon.probe_maps(polygon_run, "ca3", phase="second")
    np.testing.assert_allclose(probe_maps["bin_x"], polygon_run["bin_x"])
    np.testing.assert_allclose(probe_maps["bin_y"], polygon_run["bin_y"])
    accumulated_maps = ammon.epoch_maps(polygon_run, "ca3", pooled=True, smoothing=0)
    cases = [
        (ammon.rate_maps(polygon_run, "ca3", smoothing=0), 0.02),
        (ammon.rate_maps(polygon_run.drop_vars("ca3_rate_map"), "ca3", smoothing=0), 0.02),
        (ammon.spike_maps(polygon_run, "ca3", smoothing=0) / 40, 0.05),
        (accumulated_maps.mean("bin_heading"), 0.02),
    ]
    for maps, tolerance in cases:
        assert list(maps["cell"]) == [0, 2]
        assert abs(maps - probe_maps).where(probe_maps > 0).mean() < 2 * tolerance
        assert maps.sel(bin_x=-0.2, bin_y=2.6, method="nearest").isnull().all()
    fields = ammon.fields(probe_maps)
    np.testing.assert_allclose(fields[["cell", "x", "y"]], [[0, -0.78, 2.58], [2, -0.22, 2.18]])
    assert accumulated_maps["occupancy"].sum() == pytest.approx(400)
    assert ammon.rate_maps(polygon_run, phase="second")["occupancy"].sum() == pytest.approx(200)
    assert ammon.directionality(accumulated_maps) < 0.1


@pytest.mark.parametrize(("make_maps", "rate_scale"), [(ammon.rate_maps, 1), (ammon.spike_maps, 20)])
def test_samples_that_skip_bins_leave_no_invalid_bins(runner, make_maps, rate_scale):
    """At the default speed and interval, every lap is sampled at the same positions, 2.5 bins apart."""
    populations = {"ca3": {"type": "place", "size": 3, "centres": [[0.02], [0.74], [1.3]]}}
    source = copy_with_sections(
        LOOP, motion="run", populations=populations, projections={}, record={"ca3_spikes": True}
    )
    maps = make_maps(runner.run(copy_with_rate_maps(source, False), {"phases.learn.duration": 400}))
    assert maps.notnull().all()
    np.testing.assert_allclose(maps["occupancy"], 400 / 50, atol=0.26)  # half a sample at each end of the run
    np.testing.assert_allclose(ammon.fields(maps)[["cell", "x"]], [[0, 0.02], [1, 0.74], [2, 1.3]], atol=0.041)
    area = 0.04 * successor.place_cell_rates(maps["bin_x"], [0.74]).sum()
    np.testing.assert_allclose(0.04 * maps.sum("bin_x") / rate_scale, area, rtol=0.12)


def test_position_jump_is_not_interpolated(runner):
    populations = {"ca3": {"type": "place", "size": 1, "centres": [[1]]}}
    track_input = copy_with_sections(
        LOOP, arena={"type": "track", "length": 1}, populations=populations, projections={}
    )
    run = runner.run(
        track_input, {"motion.ends": "restart", "record.ca3_spikes": True, "record.ca3_rate": {"every": 0.01}}
    )
    run = run.drop_vars("ca3_rate_map", errors="ignore")
    for maps in (ammon.rate_maps(run, smoothing=0), ammon.spike_maps(run, smoothing=0)):
        assert maps.max() > 0.5
        assert maps.sel(bin_x=slice(0.12, 0.7)).max() == 0


def test_smoothing_does_not_cross_walls(runner):
    run = runner.run(BARRIER)
    epoch_maps = ammon.epoch_maps(run, "ca3", pooled=True)
    rate_maps = [ammon.rate_maps(dataset, "ca3") for dataset in (run, run.drop_vars("ca3_rate_map"))]
    for maps in (*rate_maps, ammon.spike_maps(run) / 20, epoch_maps):
        wall_side_maps = maps.sel(cell=0, bin_y=slice(0, 0.3))
        assert wall_side_maps.sel(bin_x=slice(0, 0.28)).max() > 0.5
        assert wall_side_maps.sel(bin_x=slice(0.32, 1)).max() == 0
    assert epoch_maps.max() < ammon.epoch_maps(run, "ca3", pooled=True, smoothing=0).max()


def test_weights_times_source_maps_equal_target_maps(runner):
    run = runner.run(POLYGON, {"record.ca3_cell": "all", "phases.first.duration": 20, "phases.second.duration": 0})
    weights = ammon.weights(run)
    assert (weights.shape, weights.nnz) == ((5, 3), 6)
    sources, targets = (ammon.probe_maps(run, name)[-1].fillna(0).values for name in ("ca3", "ca1"))
    # The simulator sets rates below 1e-4 to 0.
    np.testing.assert_allclose(np.tensordot(weights.toarray()[[0, 1, 3]], sources, 1), targets, atol=1e-4)
    assert abs(weights - ammon.weights(run, "schaffer", 0)).max() > 0.01


def test_errors_name_missing_recording_population_or_phase(polygon_run):
    with pytest.raises(ValueError, match="ca1_spikes: true"):
        ammon.spike_maps(polygon_run, "ca1")
    with pytest.raises(ValueError, match="ca3, ca1"):
        ammon.rate_maps(polygon_run, "ca2")
    with pytest.raises(ValueError, match="first, second"):
        ammon.rate_maps(polygon_run, phase="third")
    with pytest.raises(ValueError, match="plateau_td"):
        ammon.true_successor_maps(polygon_run)


def test_head_direction_cells_are_directional_and_fields_shift_back_by_lap(runner):
    track_input = copy_with_sections(LOOP, arena={"type": "track", "length": 2}, projections={})
    track_input["populations"] = {"head_direction": {"type": "head_direction", "size": 2}}
    run = runner.run(track_input, {"record": {"head_direction_rate_map": True, "epochs": {"headings": 2}}})
    expected = np.tanh(4)  # (1 - e^-8) / (1 + e^-8)
    np.testing.assert_allclose(ammon.directionality(ammon.epoch_maps(run), per_cell=True), [[expected] * 2], rtol=1e-5)

    run = runner.run(LOOP, {"record.ca1_rate_map": True, "record.epochs.by_lap": True, "phases.learn.duration": 400})
    shift = ammon.field_shape(ammon.epoch_maps(run, smoothing=0))["shift"].mean("cell").swap_dims(epoch="epoch_lap")
    assert abs(shift.sel(epoch_lap=0)) < 0.01
    assert shift.sel(epoch_lap=35) < -0.04


def compute_expected_maps(maps, *, direction=1, period=2.0, horizon=1.0, **field_options):
    """Return the integral of exp(-t / horizon) x(position + v t) dt / horizon, at 0.2 m/s."""
    future_times = np.arange(0, 12 * horizon, 0.01)
    positions = maps["bin_x"].values[:, None] + direction * 0.2 * future_times
    rates = successor.place_cell_rates(positions, maps["centre_x"], period=period, **field_options)
    return np.einsum("t,btc->cb", np.exp(-future_times / horizon) * (1 - np.exp(-0.01 / horizon)), rates)


def compute_fallback_maps(run):
    """Return the true successor maps as for a result that lacks the simulator's own."""
    return ammon.true_successor_maps(run.drop_vars("schaffer_true_map", errors="ignore"))


def test_reference_maps_use_phase_config(runner):
    overrides = {"motion.direction": "backward", "populations": {"ca3": {"width": 0.12, "peak": 2}}}
    phases = [{"name": "out", "duration": 1}, {"name": "back", "duration": 1, "set": overrides}, *PROBE_PHASES]
    run = runner.run(
        copy_with_sections(LOOP, motion=CONSTANT_SPEED, phases=phases), {"projections.schaffer.rule.horizon": 0.5}
    )
    forward_maps, backward_maps = ammon.true_successor_maps(run, phase="out"), ammon.true_successor_maps(run)
    assert backward_maps.attrs["method"] == "from independent paths"
    np.testing.assert_allclose(forward_maps, compute_expected_maps(forward_maps, horizon=0.5), atol=0.015)
    np.testing.assert_allclose(
        backward_maps, 2 * compute_expected_maps(backward_maps, direction=-1, horizon=0.5, sigma=0.12), atol=0.02
    )


def test_phase_override_with_type_replaces_section(runner):
    phases = [{**PROBE_PHASES[0], "set": {"motion": "walk", "motion.speed": 1e-3}}]
    config = get_phase_config(runner.run(copy_with_sections(LOOP, phases=phases)))
    assert config["motion"] == {"type": "walk", "speed": 1e-3, "speed_tau": 1, "start": []}


def test_reference_maps_on_track_agree_across_three_methods(runner):
    """`ammon.paths` has no route motion, and noise disables the closed form for place cells."""
    track_input = copy_with_sections(LOOP, arena={"type": "track", "length": 1}, motion=CONSTANT_SPEED)
    record = {"cells": 12, "ca3_cell": "all", "ta_rate": False, "every": 0.05, "maps": {"bin": 0.02}}
    route_overrides = {"motion": {"type": "route", "waypoints": [[0], [1]]}}
    variants = [{}, route_overrides, {"populations.ca3.noise": 1e-6, "record.ca3_rate_map": False}]
    independent_maps, path_maps, rate_based_maps = (
        compute_fallback_maps(runner.run(copy_with_sections(track_input, record=record), variant))
        for variant in variants
    )
    assert path_maps.attrs["method"] == "along the recorded path"
    assert rate_based_maps.attrs["method"] == "from the teachers' recorded rates"
    for maps in (path_maps, rate_based_maps):
        assert successor.r_squared(maps, independent_maps, ammon.bins_of(independent_maps)) > 0.995
    assert (
        successor.r_squared(
            compute_expected_maps(independent_maps, period=None), independent_maps, ammon.bins_of(independent_maps)
        )
        < 0.9
    )


def test_reference_maps_of_noisy_teachers_use_recordings(runner):
    run = runner.run(
        LOOP,
        {
            "populations.ca3.noise": 1e-6,
            "motion": CONSTANT_SPEED,
            "record.ca3_cell": "all",
            "record.ca3_rate_map": True,
        },
    )
    reference_maps = compute_fallback_maps(run)
    assert "accumulated maps" in reference_maps.attrs["method"]
    np.testing.assert_allclose(reference_maps, compute_expected_maps(reference_maps), atol=0.015)
    with pytest.raises(ValueError, match=r"0\.5 s apart .* set record\.ca3_rate\.every below 0\.25"):
        compute_fallback_maps(run.drop_vars("ca3_rate_map"))
    with pytest.raises(ValueError, match="ca3_rate_map: true"):
        compute_fallback_maps(run.drop_vars(["ca3_rate_map", "ca3_rate"]))


@pytest.mark.parametrize("rhythm", [{"theta_depth": 1}, {"precession": 2}, {"theta_depth": 0.2, "precession": 0.5}])
def test_reference_maps_of_rhythmic_teachers_have_no_rhythm(runner, rhythm):
    overrides = {"populations.ca3": rhythm, "theta": 7.73, "motion": CONSTANT_SPEED, "phases.learn.duration": 600}
    reference_maps = ammon.true_successor_maps(runner.run(LOOP, overrides))
    expected_maps = compute_expected_maps(reference_maps)
    assert reference_maps.attrs["method"] == "from independent paths"
    np.testing.assert_allclose(reference_maps, expected_maps, atol=0.015)

    record = {"cells": 12, "ca3_cell": list(range(12)), "ca3_rate_map": True, "ca3_rate": {"every": 0.01}}
    run = runner.run(copy_with_sections(LOOP, record=record), overrides | {"populations.ca3.noise": 1e-6})
    for dataset in (run, run.drop_vars("ca3_rate_map")):
        maps = compute_fallback_maps(dataset)
        assert successor.mass_ratio(maps, expected_maps, ammon.bins_of(maps)) == pytest.approx(1, abs=0.05)
    # Control: the recorded rates have less mass than those without rhythm.
    assert run["ca3_rate"].mean() < 0.65 * expected_maps.mean()


def test_reference_maps_reject_rates_that_alias_with_theta(runner):
    overrides = {"populations.ca3": {"theta_depth": 1, "noise": 1e-6}, "record.ca3_cell": "all", "record.every": 0.25}
    with pytest.raises(ammon.AliasingError, match="theta"):
        compute_fallback_maps(
            runner.run(copy_with_rate_maps(LOOP, False), overrides | {"projections.schaffer.rule.horizon": 2})
        )


def test_reference_maps_prefer_independent_paths_then_simulators_maps(runner):
    phases = [
        {"name": "plain", "duration": 20},
        {"name": "noisy", "duration": 20, "set": {"populations.ca3.noise": 0.1}},
    ]
    record = {"ca1_cell": [1, 4, 10], "ca3_cell": "all", "ca3_rate_map": True}
    source = copy_with_sections(LOOP, phases=[*phases, *PROBE_PHASES], record=record)
    source["populations"]["ca3"]["size"], source["projections"]["schaffer"]["afferents"] = 8, 4
    run = runner.run(source)
    reference_maps = ammon.true_successor_maps(run)
    assert reference_maps.attrs["method"] == "along the recorded path, accumulated by the simulator"
    teacher_maps = run["schaffer_true_map"].sel(schaffer_true_map_phase=1, schaffer_teacher_cell=[1, 4, 10 % 8])
    np.testing.assert_array_equal(reference_maps, teacher_maps)
    assert ammon.true_successor_maps(run, phase="plain").attrs["method"] == "from independent paths"
    for dataset in (run.drop_vars("schaffer_true_map"), run.isel(schaffer_true_map_phase=[])):
        assert "teachers' accumulated maps" in ammon.true_successor_maps(dataset).attrs["method"]


def test_reference_maps_of_directional_teachers_use_recorded_rates(runner):
    """An east-tuned cell has a constant map of 0.5, but a higher future rate at the west end than at the east."""
    track_input = copy_with_sections(LOOP, arena={"type": "track", "length": 1}, motion=CONSTANT_SPEED)
    track_input["populations"]["ca3"] = {"type": "head_direction", "size": 100}
    reference_maps = compute_fallback_maps(runner.run(track_input, {"record.ca3_rate_map": True, "record.every": 0.01}))
    assert reference_maps.attrs["method"] == "from the teachers' recorded rates"
    x = reference_maps["bin_x"].values
    expected = 0.5 + (np.exp(-x / 0.2) - np.exp((x - 1) / 0.2)) / (2 + 2 * np.exp(-5))
    np.testing.assert_allclose(reference_maps[0], expected, atol=0.06)


def test_discrete_arena_gives_exact_matrix_eigenvectors_and_values(runner):
    run = runner.run("successor_tabular", {"phases.learn.duration": 50000})
    transitions = 0.8 * np.roll(np.eye(20), 1, axis=1) + 0.2 * np.roll(np.eye(20), -1, axis=1)
    matrix = np.linalg.inv(np.eye(20) - 0.9 * transitions)
    reference_maps, score = ammon.true_successor_maps(run), ammon.successor_score(run)
    np.testing.assert_allclose(reference_maps, matrix.T, atol=1e-6)
    assert score["mass_ratio"][0] == pytest.approx(0.1)  # the identity against rows that sum to 10
    assert score["r_squared"][-1] > 0.95
    vectors = ammon.eigenvectors(reference_maps, 3)
    np.testing.assert_allclose(vectors["eigenvalue"], np.linalg.eigvalsh(matrix + matrix.T)[:-4:-1] / 2, atol=1e-6)
    np.testing.assert_allclose(vectors[0], 20**-0.5, atol=1e-6)
    np.testing.assert_allclose(ammon.value_map(reference_maps, 7), matrix[:, 7], atol=1e-6)


def test_default_bin_count_is_limited_in_large_arena(runner):
    source = {"arena": {"type": "box", "width": "100 m", "height": 20}, "motion": "forage"}
    source |= {"populations": {"mec": {"type": "grid", "size": 2}}, "phases": [{"name": "a", "duration": 10}]}
    maps = ammon.rate_maps(runner.run(copy_with_rate_maps(source, False)))
    assert maps.shape == (2, 50, 250)
    with pytest.raises(ValueError, match="defined on a track"):
        ammon.field_shape(maps)


def test_information_from_sparse_samples_is_close_to_that_from_every_step(runner):
    source = {"dt": 0.1, "arena": {"type": "box", "width": 1}, "motion": "forage"}
    source |= {"populations": {"ca3": {"type": "place", "size": 100}}, "phases": [{"name": "a", "duration": 600}]}
    source = copy_with_rate_maps(source, False)
    sparse_run, dense_run = runner.run(source), runner.run(source, {"record.every": 0.1})
    for smoothing in (0, 1):
        actual, expected = (
            ammon.spatial_information(ammon.rate_maps(run, smoothing=smoothing)) for run in (sparse_run, dense_run)
        )
        assert np.sqrt(((actual - expected) ** 2).mean()) < 0.02 * expected.mean()


@pytest.fixture(scope="module")
def theta_run(runner):
    return runner.run(copy_with_rate_maps(THETA, True), {"record.epochs.every": 600})


@pytest.mark.parametrize(("population", "factor"), [("modulated", 0.5), ("precessing", i0e(2)), ("driven", 0.5)])
def test_rate_maps_have_mean_of_theta_cycle(theta_run, population, factor):
    maps, plain_maps = (ammon.rate_maps(theta_run, name) for name in (population, "plain"))
    assert (maps.attrs["method"], maps.dims, maps.shape) == ("accumulated", ("cell", "bin_x"), (8, 100))
    assert maps.mean() / plain_maps.mean() == pytest.approx(factor, rel=0.03)
    np.testing.assert_allclose(maps.max("bin_x").mean() / plain_maps.max("bin_x").mean(), factor, rtol=0.05)
    # Control: the samples have another mean.
    assert theta_run[f"{population}_rate"].mean() / theta_run["plain_rate"].mean() != pytest.approx(factor, rel=0.3)
    with pytest.raises(ammon.AliasingError, match=rf"alias with theta \(8 Hz\).*record\.{population}_rate\.every"):
        ammon.rate_maps(theta_run.drop_vars(f"{population}_rate_map"), population)


def test_accumulated_and_sampled_maps_agree_without_aliasing(theta_run):
    maps, sampled_maps = (ammon.rate_maps(run, "plain") for run in (theta_run, theta_run.drop_vars("plain_rate_map")))
    assert sampled_maps.attrs["method"] == "sampled rates"
    xr.testing.assert_identical(maps.drop_vars("occupancy").coords, sampled_maps.drop_vars("occupancy").coords)
    np.testing.assert_allclose(maps, sampled_maps, atol=0.06)
    np.testing.assert_allclose(maps["occupancy"], sampled_maps["occupancy"], rtol=0.06)


def test_accumulated_maps_are_used_only_if_compatible_with_arguments(theta_run):
    maps = ammon.rate_maps(theta_run.sel(time=slice(600, None)), "modulated", bin_size=0.02, smoothing=0)
    np.testing.assert_allclose(maps, theta_run["modulated_rate_map"][1], atol=1e-6)
    assert maps["occupancy"].sum() == pytest.approx(600)
    assert ammon.rate_maps(theta_run.drop_vars("modulated_rate"), "modulated", bin_size=0.1).shape == (8, 40)
    for run, bin_size in [
        (theta_run, 0.05),
        (theta_run.sel(time=slice(500, None)), None),
        (theta_run.isel(time=theta_run["speed"].values > 0.15), None),
    ]:
        assert ammon.rate_maps(run, "plain", bin_size=bin_size).attrs["method"] == "sampled rates"
        with pytest.raises(ammon.AliasingError, match="theta"):
            ammon.rate_maps(run, "modulated", bin_size=bin_size)


def test_rate_maps_have_cells_of_sampled_rates(runner):
    for rate_cells, method in [([3], "accumulated"), ([2, 3], "sampled rates")]:
        record = {"ca3_rate_map": {"cells": [0, 3, 9]}, "ca3_rate": {"cells": rate_cells}}
        maps = ammon.rate_maps(runner.run(copy_with_sections(LOOP, record=record)), "ca3")
        assert (list(maps["cell"]), maps.attrs["method"]) == (rate_cells, method)


@pytest.mark.parametrize("overrides", [{"theta": 7.7}, {"record.every": 0.01}, {"record.every": 0.53}])
def test_samples_that_cover_theta_phases_are_accepted(runner, overrides):
    run = runner.run(copy_with_rate_maps(THETA, False), overrides)
    ratio = ammon.rate_maps(run, "modulated").mean() / ammon.rate_maps(run, "plain").mean()
    assert ratio == pytest.approx(0.5, rel=0.05)


def test_samples_that_lock_theta_phase_to_position_are_rejected(runner):
    """The samples cover 20 phases evenly, but a lap lasts exactly 154 cycles."""
    run = runner.run(copy_with_rate_maps(THETA, False), {"theta": 7.7, "motion.speed_sd": 0})
    with pytest.raises(ammon.AliasingError, match="theta"):
        ammon.rate_maps(run, "modulated")


def test_rhythm_of_one_phase_does_not_affect_another(runner):
    phases = [
        {"name": "off", "duration": 100},
        {"name": "on", "duration": 100, "set": {"populations.ta.theta_depth": 1}},
    ]
    run = runner.run(copy_with_rate_maps(copy_with_sections(LOOP, phases=phases), False))
    assert ammon.rate_maps(run, "ta", phase="off").max() > 0.5
    assert ammon.rate_maps(run, "ca3", phase="on").max() > 0.5
    for phase in ("on", None):
        with pytest.raises(ammon.AliasingError, match="theta"):
            ammon.rate_maps(run, "ta", phase=phase)


@pytest.mark.parametrize("speed", [0.4, 0.5, 1])
def test_rate_maps_at_constant_speed_have_every_field(runner, speed):
    run = runner.run(copy_with_rate_maps(FAST_LAPS, True), {"motion.speed": speed})
    maps = ammon.rate_maps(run)
    np.testing.assert_allclose(maps.max("bin_x"), 0.86, atol=0.03)
    assert len(ammon.fields(maps)) == 16
    assert run["ca3_rate"].max("time").min() < 0.6  # control: the samples miss a peak
    with pytest.raises(ammon.AliasingError, match=r"alias with the laps.*record\.ca3_rate\.every"):
        ammon.rate_maps(run.drop_vars("ca3_rate_map"))
    varied_run = runner.run(copy_with_rate_maps(FAST_LAPS, False), {"motion": {"speed": speed, "speed_sd": 0.2}})
    assert ammon.rate_maps(varied_run).max("bin_x").min() > 0.6


def test_coarse_accumulated_bins_are_used_only_if_samples_alias(runner):
    source = {"arena": {"type": "box", "width": 2}, "motion": "forage", "record": {"epochs": {"bin": 0.1}}}
    source |= {"populations": {"ca3": {"type": "place", "size": 2}}, "phases": [{"name": "a", "duration": 100}]}
    source = copy_with_rate_maps(source, True)
    assert ammon.rate_maps(runner.run(source)).shape == (2, 50, 50)
    with pytest.warns(UserWarning, match="record.epochs.bin"):
        assert ammon.rate_maps(runner.run(source, {"populations.ca3.theta_depth": 1})).shape == (2, 20, 20)


def test_rate_maps_of_discrete_arena_are_accumulated(runner):
    source = {"arena": {"type": "grid", "width": 3, "height": 2}, "motion": "hop"}
    source |= {"populations": {"states": {"type": "one_hot", "size": 6}}, "phases": [{"name": "a", "duration": 10}]}
    maps = ammon.rate_maps(runner.run(copy_with_rate_maps(source, True)), smoothing=0)
    assert maps.attrs["method"] == "accumulated"
    np.testing.assert_allclose(maps.values.reshape(6, 6), np.eye(6))


@pytest.mark.parametrize(
    ("source", "overrides"),
    [(LOOP, {"arena.length": 1}), (POLYGON, {"arena.corners": [[-0.9, 2.1], [-0.3, 2.1], [-0.3, 2.3], [-0.9, 2.3]]})],
)
def test_bins_cover_top_level_arena_if_every_phase_is_smaller(runner, source, overrides):
    phases = [{"name": "small", "duration": 20, "set": overrides}]
    run = runner.run(copy_with_rate_maps(copy_with_sections(source, phases=phases), True))
    for axis in ("x", "y")[: 1 + ("y" in run)]:
        np.testing.assert_allclose(ammon.probe_maps(run, "ca1")[f"bin_{axis}"], run[f"bin_{axis}"])
        np.testing.assert_allclose(ammon.epoch_maps(run, "ca1")[f"bin_{axis}"], run[f"epoch_bin_{axis}"])


@pytest.mark.parametrize("format_version", [1, 2])
def test_names_that_resemble_yaml_keywords_are_text(runner, format_version):
    run = runner.run(KEYWORD_NAMES).assign_attrs(format_version=format_version)
    if format_version == 1:
        run.attrs["input"] = run.attrs["input"].replace("'", "").replace('"', "")
    phases = ammon.input_of(run)["phases"]
    assert [(phase["name"], phase["path"]) for phase in phases] == [("true", "010"), ("n", "1e3"), ("off", "no")]
    assert ammon.weights(run, "yes").shape == (4, 40)
    first_maps, last_maps = (ammon.true_successor_maps(run, "null", phase=name) for name in ("true", "off"))
    np.testing.assert_allclose(last_maps, 2 * first_maps)
    assert ammon.rate_maps(run, "on", phase="off").max() > 1.5
