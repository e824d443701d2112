"""One plateau induces a field, and later plateaus translocate it. The input is deterministic."""

import numpy as np
import pytest
from ammon import measures
from predictive_helpers import print_metrics

TRACK_BINS = measures.Bins.track(1.87, 0.01, periodic=True)
# Cell indices. Cells 1 to 3 have one plateau at FIRST_POSITION; cell 2 then has one at SECOND_POSITION, cell 3 three.
CONTROL_CELL, ONE_PLATEAU_CELL, TWO_PLATEAU_CELL, FOUR_PLATEAU_CELL = range(4)
FIRST_POSITION, SECOND_POSITION = 1.2, 0.45  # m


@pytest.fixture(scope="module")
def run(runner):
    return runner.run("plateau_induction")


def get_weights(run):
    """Return shape (snapshot, cell, input). The snapshots are at the start, after the first plateau and at the end."""
    return run.schaffer_weight.values.reshape(3, 4, 200)


def compute_fields(run):
    """Return the weight change averaged over the inputs, weighted by their rates, with shape (snapshot, cell, bin)."""
    offsets = TRACK_BINS.offset(TRACK_BINS.centres, run.ca3_centre_x.values[:, None])
    input_rates = np.exp(-(offsets**2) / (2 * 0.15**2))
    return (get_weights(run) - 1) @ input_rates / input_rates.sum(axis=0)


def compute_peak_offset(field, position):
    return TRACK_BINS.offset(TRACK_BINS.centres[field.argmax()], position)


def test_imposed_plateaus_start_at_requested_positions(run):
    np.testing.assert_array_equal(run.ca1_plateau_cell, [1, 2, 3, 2, 3, 3, 3])
    np.testing.assert_allclose(run.ca1_plateau_x, [FIRST_POSITION] * 3 + [SECOND_POSITION] * 4, atol=0.0025)


def test_one_plateau_induces_field_with_negative_peak_offset(run):
    field = compute_fields(run)[1, ONE_PLATEAU_CELL]
    print_metrics(peak=field.max(), offset=compute_peak_offset(field, FIRST_POSITION))
    assert 0.65 < field.max() < 0.85
    assert -0.16 < compute_peak_offset(field, FIRST_POSITION) < -0.07


def test_probe_maps_equal_rectified_fields(run):
    np.testing.assert_allclose(run.ca1_map[-1], np.maximum(0, compute_fields(run)[-1]), atol=1e-3)


def test_weights_are_constant_without_plateau(run):
    assert (get_weights(run)[:, CONTROL_CELL] == 1).all()


def test_field_width_increases_with_speed(runner):
    def measure_width(speed):
        overrides = {"motion.speed": speed, "phases.induce.duration": 5 * 1.87 / speed}
        field = compute_fields(runner.run("plateau_induction", overrides))[1, ONE_PLATEAU_CELL]
        return 0.01 * np.sum(field > 0.15 * field.max())

    speeds = (0.1, 0.15, 0.25, 0.4)
    widths = [measure_width(speed) for speed in speeds]
    print_metrics(**{f"width_at_{speed}": width for speed, width in zip(speeds, widths, strict=True)})
    assert (np.diff(widths) > 0).all()
    assert widths[-1] / widths[0] > 1.3


@pytest.mark.parametrize(
    ("cell", "min_offset", "max_offset", "max_residual"),
    [(TWO_PLATEAU_CELL, -0.16, -0.05, 0.85), (FOUR_PLATEAU_CELL, -0.18, -0.08, 0.55)],
)
def test_plateaus_at_second_position_translocate_field(run, cell, min_offset, max_offset, max_residual):
    _, induced_fields, final_fields = compute_fields(run)
    first_peak_bin = induced_fields[cell].argmax()
    residuals = final_fields[:, first_peak_bin] / induced_fields[cell, first_peak_bin]
    offset = compute_peak_offset(final_fields[cell], SECOND_POSITION)
    print_metrics(offset=offset, residual=residuals[cell], control_residual=residuals[ONE_PLATEAU_CELL])
    assert min_offset < offset < max_offset
    assert residuals[cell] < max_residual < residuals[ONE_PLATEAU_CELL]


def test_weight_change_is_anticorrelated_with_weight(runner, run):
    def compute_correlation(run):
        _, induced_weights, final_weights = get_weights(run)[:, FOUR_PLATEAU_CELL]
        return np.corrcoef(induced_weights, final_weights - induced_weights)[0, 1]

    control_plateaus = [{"cells": [FOUR_PLATEAU_CELL], "lap": lap, "position": FIRST_POSITION} for lap in (2, 6, 9, 12)]
    control_run = runner.run("plateau_induction", {"populations.ca1.plateau.imposed": control_plateaus})
    correlation, control_correlation = compute_correlation(run), compute_correlation(control_run)
    print_metrics(correlation=correlation, control_correlation=control_correlation)
    assert correlation < -0.6 < control_correlation
