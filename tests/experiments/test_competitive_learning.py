"""Four competing cells each learn one of four noisy patterns, with the instar rule and with the Hebb rule."""

import numpy as np
import pytest
from field_helpers import assert_in_bounds

PROTOTYPES = np.repeat(np.eye(4), 8, axis=1)
RULE_OVERRIDES = {
    "instar": {},
    "hebb": {"projections.synapses.rule": {"type": "hebb", "eta": 5}, "projections.synapses.weight": [0, 1]},
}


@pytest.fixture(scope="module", params=RULE_OVERRIDES)
def runs(request, run_with_seed):
    """A run with learning, and a control run with eta = 0."""
    return [
        run_with_seed("competitive_learning", RULE_OVERRIDES[request.param] | eta_overrides)
        for eta_overrides in ({}, {"projections.synapses.rule.eta": 0})
    ]


def classify_test_patterns(run):
    """Return the 1000 patterns of the test phase, the nearest prototype of each, and the winning cell of each."""
    patterns, rates = run.input_rate.values[-1000:], run.output_rate.values[-1000:]
    np.testing.assert_array_equal(np.sort(rates), np.tile([0, 0, 0, 1], (1000, 1)))
    return patterns, (patterns @ PROTOTYPES.T).argmax(axis=1), rates.argmax(axis=1)


def compute_purity(run):
    _, classes, winners = classify_test_patterns(run)
    return sum(np.bincount(classes[winners == cell]).max() for cell in set(winners)) / len(winners)


def compute_min_cosine(run):
    """Return the cosine between a class mean and the nearest weight vector, minimized over the classes."""
    patterns, classes, _ = classify_test_patterns(run)
    class_means = np.array([patterns[classes == label].mean(axis=0) for label in range(4)])
    weights = run.synapses_weight.values[-1].reshape(4, 32)
    cosines = class_means @ weights.T / np.outer(np.linalg.norm(class_means, axis=1), np.linalg.norm(weights, axis=1))
    return cosines.max(axis=1).min()


def test_each_cell_responds_to_one_class(runs):
    purity, control_purity = map(compute_purity, runs)
    assert_in_bounds("purity", purity, min_value=0.95, untrained=control_purity)


def test_weights_converge_to_class_means(runs):
    min_cosine, control_cosine = map(compute_min_cosine, runs)
    assert_in_bounds("min cosine", min_cosine, min_value=0.95, untrained=control_cosine)
