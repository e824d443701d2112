"""Compares the exact and the learned successor matrix of a state graph with linear algebra in numpy."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from ammon import successor
from predictive_helpers import parametrize_seed, print_metrics
from state_graphs import (
    GAMMA,
    GRAPHS,
    GRID_SIDE,
    GRID_STATE_COUNT,
    compute_cross_wall_ratio,
    compute_exact_matrix,
    compute_greedy_success_rate,
    compute_relative_error,
    compute_room_accuracy,
    get_state_index,
)

TA_FORM_OVERRIDES = {
    "plastic": {},
    "tied": {"projections.schaffer.rule.ta": "tied", "projections.temporoammonic": None, "populations.ta": None},
    "fixed": {"projections.temporoammonic.wiring": "one_to_one", "projections.temporoammonic.rule": "fixed"},
}


def run_graph(runner, graph_name, overrides):
    graph = GRAPHS[graph_name]
    state_count = len(graph.transition_matrix)
    size_overrides = {f"populations.{name}.size": state_count for name in ("ta", "ca3", "ca1")}
    base_overrides = {
        "arena": graph.arena,
        "phases.learn.duration": graph.training_move_count,
        "projections.schaffer.rule.anneal_after": 200 * state_count,
        "record": {"every": 10_000, "maps": {"count": 2}},
    }
    return runner.run("successor_tabular", base_overrides | size_overrides | overrides)


@cache
def train_matrix(runner, graph_name, ta_form, seed):
    return run_graph(runner, graph_name, {"seed": seed, **TA_FORM_OVERRIDES[ta_form]}).schaffer_successor.values[-1]


@pytest.mark.parametrize("graph_name", GRAPHS)
def test_recorded_exact_matrix_matches_numpy_inverse(runner, graph_name):
    run = run_graph(runner, graph_name, {"phases.learn.duration": 1})
    expected_matrix = compute_exact_matrix(graph_name)
    print_metrics(max_difference=abs(run.schaffer_successor_exact.values - expected_matrix).max())
    for recorded_matrix in run.schaffer_successor_exact.values:
        np.testing.assert_allclose(recorded_matrix, expected_matrix, rtol=0, atol=1e-12)
    np.testing.assert_array_equal(run.schaffer_successor[0], np.eye(len(expected_matrix)))


def test_unmodified_input_learns_ring_matrix(runner):
    matrix = runner.run("successor_tabular").schaffer_successor.values[-1]
    assert compute_relative_error(matrix, compute_exact_matrix("ring")) < 0.03
    assert compute_relative_error(matrix.T, compute_exact_matrix("ring")) > 0.5


@parametrize_seed
@pytest.mark.parametrize("graph_name", ["ring", "rooms"])
def test_tied_rule_equals_tabular_td(runner, graph_name, seed):
    constant_eta = {"projections.schaffer.rule.eta": 0.1, "projections.schaffer.rule.anneal": "none"}
    short_run = {"seed": seed, "phases.learn.duration": 5000, "record.path": 1}
    run = run_graph(runner, graph_name, TA_FORM_OVERRIDES["tied"] | constant_eta | short_run)
    states, transition_matrix = run.visited_state.values, GRAPHS[graph_name].transition_matrix
    assert len(states) == 5000
    assert transition_matrix[states[:-1], states[1:]].min() > 0

    identity = np.eye(len(transition_matrix))
    td_matrix = identity.copy()
    for state, next_state in pairwise(states):
        td_matrix[state] += 0.1 * (identity[state] + GAMMA * td_matrix[next_state] - td_matrix[state])
    max_difference = abs(run.schaffer_successor.values[-1] - td_matrix).max()
    print_metrics(max_difference=max_difference)
    assert max_difference < 1e-12
    assert abs(td_matrix - identity).max() > 0.5


@parametrize_seed
@pytest.mark.parametrize("ta_form", ["tied", "plastic"])
@pytest.mark.parametrize(("graph_name", "max_error"), [("ring", 0.03), ("rooms", 0.04), ("edge_list", 0.03)])
def test_weights_converge_to_successor_matrix(runner, graph_name, max_error, ta_form, seed):
    expected_matrix = compute_exact_matrix(graph_name)
    final_error = compute_relative_error(train_matrix(runner, graph_name, ta_form, seed), expected_matrix)
    initial_error = compute_relative_error(np.eye(len(expected_matrix)), expected_matrix)
    print_metrics(error=final_error, initial_error=initial_error)
    assert final_error < max_error
    assert initial_error > 0.7


@parametrize_seed
def test_fixed_ta_weights_converge_to_one_step_prediction(runner, seed):
    matrix = train_matrix(runner, "ring", "fixed", seed)
    one_step_error = compute_relative_error(matrix, np.eye(20) + GAMMA * GRAPHS["ring"].transition_matrix)
    successor_error = compute_relative_error(matrix, compute_exact_matrix("ring"))
    print_metrics(one_step_error=one_step_error, successor_error=successor_error)
    assert one_step_error < 0.04
    assert successor_error > 0.7


@parametrize_seed
def test_barrier_is_learned_from_transitions(runner, seed):
    ratio, control_ratio = (
        compute_cross_wall_ratio(train_matrix(runner, graph_name, "tied", seed)) for graph_name in ("rooms", "grid")
    )
    print_metrics(ratio=ratio, ratio_without_wall=control_ratio)
    assert ratio < 0.01
    assert control_ratio > 0.8


@parametrize_seed
def test_eigenvectors_of_open_grid_are_cosines(runner, seed):
    basis_1d = np.cos(np.pi * np.arange(3)[:, None] * (np.arange(GRID_SIDE) + 0.5) / GRID_SIDE)
    basis_2d = np.kron(basis_1d, basis_1d)
    basis_2d /= np.linalg.norm(basis_2d, axis=1, keepdims=True)

    def compute_subspace_overlap(graph_name):
        _, eigenvectors = successor.successor_eigenvectors(train_matrix(runner, graph_name, "tied", seed), 9)
        return np.square(eigenvectors @ basis_2d.T).sum(axis=1).mean()

    overlap, control_overlap = compute_subspace_overlap("grid"), compute_subspace_overlap("rooms")
    print_metrics(overlap=overlap, overlap_with_wall=control_overlap)
    assert overlap > 0.98
    assert control_overlap < 0.98


@parametrize_seed
def test_sign_of_second_eigenvector_separates_rooms(runner, seed):
    _, eigenvectors = successor.successor_eigenvectors(train_matrix(runner, "rooms", "tied", seed), 2)
    accuracy = compute_room_accuracy(eigenvectors[1])
    print_metrics(accuracy=accuracy)
    assert accuracy > 0.95


@parametrize_seed
def test_greedy_policy_reaches_moved_reward_without_retraining(runner, seed):
    old_goal, new_goal = goals = get_state_index(1, 1), get_state_index(8, 1)
    matrix = train_matrix(runner, "rooms", "tied", seed)
    values = {goal: successor.reward_value(matrix, np.eye(GRID_STATE_COUNT)[goal]) for goal in goals}
    max_error = max(compute_relative_error(values[goal], compute_exact_matrix("rooms")[:, goal]) for goal in goals)
    success_rate = min(compute_greedy_success_rate(values[goal], goal) for goal in goals)
    old_value_rate = compute_greedy_success_rate(values[old_goal], new_goal)
    print_metrics(error=max_error, success_rate=success_rate, old_value_rate=old_value_rate)
    assert max_error < 0.07
    assert success_rate > 0.9
    assert old_value_rate < 0.1
