"""Fixed weights from landmark cells form fields that move with the landmarks."""

import numpy as np
import pytest
from field_helpers import (
    assert_in_bounds,
    compute_peak_errors,
    compute_single_field_fraction,
    get_bins,
    get_probe_maps,
    get_wiring_centres,
)

LANDMARK_TRANSFORMS = {  # by phase
    "rotated": lambda points: np.column_stack([1 - points[:, 1], points[:, 0]]),
    "shifted": lambda points: points + np.array([0.2, 0]),
}


@pytest.fixture(scope="module")
def run(run_with_seed):
    return run_with_seed("landmark_feedforward")


def compute_aligned_fraction(run, phase):
    """Return the fraction of cells that peak within 0.05 m of their centre, transformed like the landmarks in `phase`.

    Centres outside the arena are excluded.
    """
    centres = get_wiring_centres(run, "view")
    if phase in LANDMARK_TRANSFORMS:
        centres = LANDMARK_TRANSFORMS[phase](centres)
    is_inside_arena = np.linalg.norm(centres - 0.5, axis=1) < 0.5
    errors = compute_peak_errors(get_probe_maps(run, "place", phase), get_bins(run), centres)
    return np.mean(errors[is_inside_arena] <= 0.05)


def test_three_landmarks_determine_single_field(run, run_with_seed):
    control_run = run_with_seed("landmark_feedforward", {"arena.landmarks": [[1.1, 0.5]]})
    fraction = compute_aligned_fraction(run, "standard")
    control_fraction = compute_aligned_fraction(control_run, "standard")
    assert_in_bounds("aligned fraction", fraction, min_value=0.9, one_landmark=control_fraction)
    single_field_fraction = compute_single_field_fraction(get_probe_maps(run, "place", "standard"), get_bins(run))
    assert_in_bounds("single-field fraction", single_field_fraction, min_value=0.9)


@pytest.mark.parametrize("phase", LANDMARK_TRANSFORMS)
def test_fields_move_with_landmarks(run, run_with_seed, phase):
    control_run = run_with_seed("landmark_feedforward", {"populations.sensory": {"type": "boundary", "size": 900}})
    fraction, control_fraction = compute_aligned_fraction(run, phase), compute_aligned_fraction(control_run, phase)
    assert_in_bounds(f"aligned fraction, {phase}", fraction, min_value=0.9, boundary_cells=control_fraction)
