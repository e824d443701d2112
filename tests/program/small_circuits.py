"""Networks small enough to run under the sanitizers, with sizes that no tested rank count divides."""

RECORD_ALL = {
    "every": 0.01,
    "cells": "all",
    "maps": {"count": 3, "bin": 0.25, "settle": 0.03},
    "epochs": {"every": 2, "bin": 0.25},
    "ca1_soma_drive": True,
    "ca1_tuft_drive": True,
    "ca1_in_plateau": True,
    "ca1_plateau_count": True,
    "ca1_spikes": True,
    "ca1_rate_map": True,
    "ca3_spikes": True,
    "ca3_map": True,
    "schaffer_weight": {"every": 1},
    "schaffer_teaching": True,
    "schaffer_earlier_rate": True,
    "temporoammonic_weight": {"every": 1},
    "temporoammonic_tonic_weight": True,
}


def make_predictive_circuit(duration=6):
    """Return the predictive-map model, with wide fields and frequent plateaus so that it learns within seconds."""
    return {
        "seed": 1,
        "arena": {"type": "loop", "length": 1},
        "motion": {"type": "run", "speed": 0.4, "speed_sd": 0.1},
        "populations": {
            "ta": {"type": "grid", "size": 23},
            "ca3": {"type": "place", "size": 37, "width": 0.15},
            "ca1": {"type": "pyramidal", "size": 11, "plateau": {"interval": 0.13, "probability": 0.6}},
        },
        "projections": {
            "schaffer": {"from": "ca3", "to": "ca1", "afferents": 13, "rule": {"type": "plateau_td"}},
            "temporoammonic": {
                "from": "ta",
                "to": "ca1",
                "onto": "tuft",
                "afferents": 7,
                "rule": {"type": "dendritic_prediction"},
            },
        },
        "phases": [{"name": "learn", "duration": duration}],
        "record": dict(RECORD_ALL),
    }


def make_mixed_circuit(feedback=False):
    """Return the predictive-map model in a box, with the other rules, noise, spikes, k-winners and a lesion.

    Three projections target the soma of `sub`, because summation order affects only sums of three or more terms.
    """
    circuit = make_predictive_circuit()
    circuit["arena"] = {"type": "box", "width": 0.5, "walls": [[0.2, 0, 0.2, 0.3]]}
    circuit["motion"] = {"type": "forage", "speed": 0.4, "speed_sd": 0.1}
    circuit["populations"]["ta"] |= {"noise": 0.05, "theta_depth": 0.3}
    circuit["populations"] |= {
        "dg": {"type": "pyramidal", "size": 17, "inhibition": {"type": "k_winners", "k": 4}},
        "sub": {
            "type": "pyramidal",
            "size": 7,
            "inhibition": {"type": "mean", "strength": 0.3},
            "plateau": {"imposed": [{"cells": [1, 6], "time": 0.23}]},
        },
    }
    extra_projections = {
        "perforant": {"from": "ta", "to": "dg", "afferents": 9, "weight": [0, 0.3], "rule": "instar"},
        "from_ca1": {"from": "ca1", "to": "sub", "afferents": 5, "weight": [0, 1], "spike_tau": 0.05},
        "from_ca3": {"from": "ca3", "to": "sub", "afferents": 11, "gain": 0.1, "rule": "btsp"},
        "from_dg": {"from": "dg", "to": "sub", "afferents": 6, "weight": [0, 1], "rule": "hebb", "learn_every": 0.07},
    }
    if feedback:
        extra_projections["recurrent"] = {"from": "dg", "to": "dg", "afferents": 5, "weight": [0, 0.1], "rule": "hebb"}
        extra_projections["back"] = {"from": "sub", "to": "ca1", "afferents": 3, "weight": [0, 0.02], "delayed": True}
    circuit["projections"] |= extra_projections
    lesion = {"populations.ca3.silenced": 0.3, "projections.perforant.turnover": 0.5}
    circuit["phases"] = [{"name": "learn", "duration": 4.07}, {"name": "lesion", "duration": 1.93, "set": lesion}]
    circuit["record"] |= {f"{name}_weight": {"every": 1} for name in extra_projections}
    return circuit


def make_tabular_circuit():
    """Return a circuit that learns the successor matrix of a 12-state grid."""
    return {
        "dt": 1,
        "arena": {"type": "grid", "width": 4, "height": 3, "walls": [[1.5, -0.5, 1.5, 1.5]]},
        "motion": "hop",
        "populations": {
            "ca3": {"type": "one_hot", "size": 12},
            "ca1": {"type": "pyramidal", "size": 12, "tau": 0, "plateau": {"gate": "always", "interval": 1}},
        },
        "projections": {
            "schaffer": {
                "from": "ca3",
                "to": "ca1",
                "wiring": "full",
                "rule": {"type": "plateau_td", "discount": 0.9, "ta": "tied"},
            }
        },
        "phases": [{"name": "learn", "duration": 300}],
        "record": {"every": 1, "schaffer_weight": True},
    }


def assert_activity_and_learning(run):
    """Assert nonzero rates and changed weights, so that a comparison of two runs is not vacuous."""
    for name in run.data_vars:
        if name.endswith("_rate"):
            assert run[name].max() > 0, name
        if name in {"schaffer_weight", "temporoammonic_weight", "perforant_weight", "from_ca3_weight"}:
            assert (run[name][-1] != run[name][0]).any(), name
