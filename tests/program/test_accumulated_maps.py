"""The maps that are summed at every step by default: rate maps, and the true map of a predictive rule."""

import ammon
import numpy as np
import pytest
from builders import BOX, LOOP, get_positions
from scipy.signal import lfilter
from scipy.special import i0e
from small_circuits import make_predictive_circuit


@pytest.mark.parametrize("speed", [0.2, 0.5, 1])
@pytest.mark.parametrize(
    ("rhythm", "rhythm_mean"), [({}, 1), ({"theta_depth": 1}, 0.5), ({"precession": 2}, i0e(2))], ids=str
)
def test_default_rate_maps_do_not_alias_with_laps_or_theta(runner, speed, rhythm, rhythm_mean):
    """Samples every 0.5 s fall on one phase of theta, and on the same positions in every lap."""
    source = {"arena": {"type": "loop", "length": 4}, "motion": {"type": "run", "speed": speed}}
    source |= {
        "populations": {"ca3": {"type": "place", "size": 64, **rhythm}},
        "phases": [{"name": "a", "duration": 200}],
    }
    run = runner.run(source)
    maps = ammon.rate_maps(run, "ca3")
    expected_maps = rhythm_mean * ammon.successor.place_cell_rates(maps.bin_x, run.ca3_centre_x, period=4)
    np.testing.assert_allclose(maps.mean("bin_x"), expected_maps.mean(axis=0), rtol=0.1)
    if rhythm or speed > 0.2:
        with pytest.raises(ammon.AliasingError):
            ammon.rate_maps(runner.run(source, {"record.accumulate": False}), "ca3")


def test_default_rate_maps_have_bins_of_4_cm_and_follow_recorded_rates(runner):
    populations = {name: {"type": "place", "size": 3} for name in ("kept", "omitted")}
    source = {"arena": BOX, "motion": "forage", "populations": populations, "phases": [{"name": "a", "duration": 1}]}
    run = runner.run(source, {"record.omitted_rate": False})
    assert run.kept_rate_map.shape == (1, 3, 25, 25)
    assert "omitted_rate_map" not in run
    assert runner.run(source, {"record.kept_rate_map": True}).kept_rate_map.shape == (1, 3, 20, 20)


def compute_true_maps(rates, bin_indices, bin_count, gamma):
    """Return the discounted mean of the future `rates` (step, cell) per bin, with a future that ends with the steps."""
    future_sums, future_weights = (
        lfilter([1], [1, -gamma], values[::-1], axis=0)[::-1] for values in (rates, np.ones(len(rates)))
    )
    bin_weights = np.bincount(bin_indices, future_weights, bin_count)
    bin_sums = np.stack([np.bincount(bin_indices, values, bin_count) for values in future_sums.T])
    return bin_sums / np.where(bin_weights > 0, bin_weights, np.nan)


@pytest.mark.parametrize(("arena", "motion"), [(LOOP, "run"), (BOX, "forage"), (BOX, "still")])
def test_true_map_is_discounted_future_rate_of_each_teacher(runner, arena, motion):
    circuit = make_predictive_circuit() | {"arena": arena, "motion": motion}
    circuit["populations"]["ca1"]["size"] = 90
    circuit["populations"]["ca3"] |= {"theta_depth": 0.6, "width": 0.3}
    circuit["phases"] = [{"name": name, "duration": duration} for name, duration in [("a", 7), ("b", 0), ("c", 40)]]
    circuit["record"] = {"every": 0.01, "ca3_cell": "all", "ca1_cell": [2, 39, 50], "maps": {"bin": 0.125}}
    run = runner.run(circuit)
    np.testing.assert_array_equal(run.schaffer_teacher_cell, [2, 50 % 37])
    np.testing.assert_array_equal(run.schaffer_true_map_phase, [0, 2])

    run = run.isel(time=slice(700, None))
    bin_indices = (get_positions(run) // 0.125 @ [1, 8] if "y" in run else run.x.values // 0.125).astype(int)
    actual_maps = run.schaffer_true_map[-1].values.reshape(2, -1)
    rates = run.ca3_rate.values[:, [2, 13]].astype(float) / (1 - 0.6 / 2)
    expected_maps, control_maps = (
        compute_true_maps(rates, bin_indices, actual_maps.shape[1], np.exp(-0.01 / horizon)) for horizon in (1, 1.2)
    )
    np.testing.assert_allclose(actual_maps, expected_maps, atol=2e-4)
    assert motion == "still" or np.nanmax(np.abs(actual_maps - control_maps)) > 0.01


@pytest.mark.parametrize(
    "overrides",
    [
        {"arena": {"type": "cylinder", "diameter": 0.6}},
        {"motion": {"type": "route", "waypoints": [[0.1, 0.1], [0.9, 0.2], [0.5, 0.9]], "order": "cycle"}},
    ],
    ids=["cylinder", "route"],
)
def test_default_recording_suffices_to_score_a_run(runner, overrides):
    sizes = {"populations.ca1.size": 16, "phases.learn.duration": 600}
    r_squared = ammon.successor_score(runner.run("predictive_map_box", sizes | overrides)).r_squared
    assert r_squared[0] < 0.6 < 0.8 < r_squared[-1]
