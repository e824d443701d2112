"""The discrete arenas of the successor-matrix experiments, with reference results from numpy."""

from typing import NamedTuple

import numpy as np
from ammon import successor

GAMMA = 0.9
GRID_SIDE = 10
GRID_STATE_COUNT = GRID_SIDE**2
GRID_MOVES = ((1, 0), (-1, 0), (0, 1), (0, -1))
GRID_ARENA = {"type": "grid", "width": GRID_SIDE, "height": GRID_SIDE}
# Each edge is [source state, target state, probability].
EDGES = [[0, 1, 0.7], [0, 3, 0.3], [1, 2, 1], [2, 2, 0.2], [2, 0, 0.5], [2, 4, 0.3], [3, 4, 1], [4, 0, 1]]


class StateGraph(NamedTuple):
    arena: dict
    transition_matrix: np.ndarray
    training_move_count: int


def get_state_index(x, y):
    return x + GRID_SIDE * y


def build_grid_transitions(has_wall):
    """The four moves are equally likely. The wall separates columns 4 and 5 in rows 0 to 6."""
    transitions = np.zeros((GRID_STATE_COUNT, GRID_STATE_COUNT))
    for x, y in np.ndindex(GRID_SIDE, GRID_SIDE):
        for dx, dy in GRID_MOVES:
            is_inside = 0 <= x + dx < GRID_SIDE and 0 <= y + dy < GRID_SIDE
            crosses_wall = has_wall and y <= 6 and {x, x + dx} == {4, 5}
            state = get_state_index(x, y)
            next_state = get_state_index(x + dx, y + dy) if is_inside and not crosses_wall else state
            transitions[state, next_state] += 0.25
    return transitions


def build_edge_list_transitions():
    transitions = np.zeros((5, 5))
    for state, next_state, probability in EDGES:
        transitions[state, next_state] = probability
    return transitions


GRAPHS = {
    "ring": StateGraph(
        {"type": "ring", "states": 20, "forward": 0.8},
        0.8 * np.roll(np.eye(20), 1, axis=1) + 0.2 * np.roll(np.eye(20), -1, axis=1),
        200_000,
    ),
    "grid": StateGraph(GRID_ARENA, build_grid_transitions(has_wall=False), 2_000_000),
    "rooms": StateGraph(
        {**GRID_ARENA, "walls": [[4.5, -0.5, 4.5, 6.5]]}, build_grid_transitions(has_wall=True), 2_000_000
    ),
    "edge_list": StateGraph(
        {"type": "graph", "states": 5, "transitions": EDGES}, build_edge_list_transitions(), 200_000
    ),
}


def compute_exact_matrix(graph_name):
    return successor.successor_matrix(GRAPHS[graph_name].transition_matrix, GAMMA)


def compute_relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def compute_cross_wall_ratio(matrix):
    """Return the field of state (4, y) at (5, y), across the wall, over that at (3, y), averaged over y = 0 to 3."""
    rows = np.arange(4)
    cells = get_state_index(4, rows)
    return np.mean(matrix[get_state_index(5, rows), cells] / matrix[get_state_index(3, rows), cells])


def compute_room_accuracy(eigenvector):
    """Return the fraction of states whose room the sign of `eigenvector` predicts, for the better of the two signs."""
    accuracy = np.mean((eigenvector > 0) == (np.arange(GRID_STATE_COUNT) % GRID_SIDE >= 5))
    return max(accuracy, 1 - accuracy)


def compute_greedy_success_rate(values, goal_state):
    """Return the fraction of states in "rooms" from which 40 greedy moves on `values` reach `goal_state`."""
    neighbour_mask = (GRAPHS["rooms"].transition_matrix > 0) & ~np.eye(GRID_STATE_COUNT, dtype=bool)
    next_states = np.where(neighbour_mask, values, -np.inf).argmax(axis=1)
    next_states[goal_state] = goal_state
    states = np.arange(GRID_STATE_COUNT)
    for _ in range(40):
        states = next_states[states]
    return np.mean(states == goal_state)
