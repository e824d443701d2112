"""Fields expand backward over successive laps, as measured along the simulated path."""

import numpy as np
import pytest
from ammon import measures
from predictive_helpers import parametrize_seed, print_metrics

LOOP_BINS = measures.Bins.track(4, 0.02, periodic=True)


def compute_mean_shape(run, epochs):
    """Return the shift, skew and width of the maps pooled over `epochs`, averaged over cells."""
    occupancy = run.occupancy[epochs]
    maps = (run.ca1_rate_map[epochs] * occupancy).sum("epoch") / occupancy.sum("epoch")
    return measures.FieldShape(*np.mean(measures.field_shape(maps.values, LOOP_BINS, run.ca1_teacher_x.values), axis=1))


def evaluate_expansion_criteria(shape):
    return [-0.18 < shape.shift < -0.08, shape.skew < -0.35, shape.width > 0.5]


@parametrize_seed
def test_fields_start_symmetric_then_widen_shift_and_skew_backward(runner, seed):
    run = runner.run("backward_expansion", {"seed": seed})
    initial_shape, lap_17_shape, final_shape = (compute_mean_shape(run, laps) for laps in ([0], [16], slice(-5, None)))
    for shape in (initial_shape, lap_17_shape, final_shape):
        print_metrics(**shape._asdict())
    assert abs(initial_shape.shift) < 0.02 and abs(initial_shape.skew) < 0.2
    assert not any(evaluate_expansion_criteria(initial_shape))
    assert all(evaluate_expansion_criteria(final_shape))
    assert final_shape.shift < lap_17_shape.shift < initial_shape.shift - 0.02


@parametrize_seed
@pytest.mark.parametrize(
    "control_overrides", [{"motion": {"type": "walk"}}, {"projections.temporoammonic.gain": 0}], ids=["walk", "no_ta"]
)
def test_fields_do_not_shift_with_random_walk_or_zero_ta_gain(runner, seed, control_overrides):
    epochs = {"by_lap": False, "every": 900, "bin": 0.02}
    run = runner.run("backward_expansion", {"seed": seed, "record.epochs": epochs, **control_overrides})
    shape = compute_mean_shape(run, [-1])
    print_metrics(**shape._asdict())
    assert abs(shape.shift) < 0.05 and abs(shape.skew) < 0.3
