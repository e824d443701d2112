"""Compares inputs/successor_barrier.yaml, whose tuft weights are plastic, with the same input without the wall."""

import numpy as np
import pytest
from ammon import successor
from predictive_helpers import SEEDS, print_metrics
from state_graphs import (
    compute_cross_wall_ratio,
    compute_exact_matrix,
    compute_greedy_success_rate,
    compute_relative_error,
    compute_room_accuracy,
    get_state_index,
)


@pytest.fixture(scope="module", params=SEEDS)
def matrices(runner, request):
    """The learned successor matrices with the wall and, as the control, without it."""
    return [
        runner.run("successor_barrier", {"seed": request.param, **overrides}).schaffer_successor.values[-1]
        for overrides in ({}, {"arena.walls": []})
    ]


def test_learned_matrix_matches_exact_two_room_matrix(matrices):
    error, control_error = (compute_relative_error(matrix, compute_exact_matrix("rooms")) for matrix in matrices)
    print_metrics(error=error, error_without_wall=control_error)
    assert error < 0.04 < control_error


def test_fields_do_not_cross_wall(matrices):
    ratio, control_ratio = map(compute_cross_wall_ratio, matrices)
    print_metrics(ratio=ratio, ratio_without_wall=control_ratio)
    assert ratio < 0.01 and control_ratio > 0.8


def test_second_eigenvector_is_discontinuous_at_wall(matrices):
    """Without the wall its sign may also separate left from right, but it is smooth between columns 4 and 5."""
    eigenvectors = [successor.successor_eigenvectors(matrix, 2)[1][1] for matrix in matrices]
    accuracy = compute_room_accuracy(eigenvectors[0])
    discontinuity, control_discontinuity = (
        np.abs(grid[:4, 5] - grid[:4, 4]).mean() / np.ptp(grid) for grid in np.reshape(eigenvectors, (2, 10, 10))
    )
    print_metrics(accuracy=accuracy, discontinuity=discontinuity, discontinuity_without_wall=control_discontinuity)
    assert accuracy > 0.95
    assert discontinuity > 0.5 > control_discontinuity


def test_greedy_policy_reaches_moved_reward_without_retraining(matrices):
    old_goal, new_goal = get_state_index(1, 1), get_state_index(8, 1)
    matrix, control_matrix = matrices
    value_error = compute_relative_error(matrix[:, new_goal], compute_exact_matrix("rooms")[:, new_goal])
    success_rate = compute_greedy_success_rate(matrix[:, new_goal], new_goal)
    old_value_rate = compute_greedy_success_rate(matrix[:, old_goal], new_goal)
    no_wall_rate = compute_greedy_success_rate(control_matrix[:, new_goal], new_goal)
    print_metrics(
        error=value_error, success_rate=success_rate, old_value_rate=old_value_rate, no_wall_rate=no_wall_rate
    )
    assert value_error < 0.07
    assert success_rate > 0.9 > max(old_value_rate, no_wall_rate)
