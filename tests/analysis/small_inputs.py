"""Small inputs and helpers shared by the analysis tests."""

import copy

import netCDF4

LOOP = {
    "arena": {"type": "loop", "length": 2},
    "motion": {"type": "run", "speed": 0.2, "speed_sd": 0.05},
    "populations": {
        "ta": {"type": "grid", "size": 200},
        "ca3": {"type": "place", "size": 200},
        "ca1": {"type": "pyramidal", "size": 12},
    },
    "projections": {
        "schaffer": {"from": "ca3", "to": "ca1", "afferents": 100, "rule": "plateau_td"},
        "temporoammonic": {"from": "ta", "to": "ca1", "onto": "tuft", "afferents": 150, "rule": "dendritic_prediction"},
    },
    "phases": [{"name": "learn", "duration": 100}],
    "record": {"cells": 12},
}

# An L-shaped arena offset from the origin, with place cells whose maps are known.
POLYGON = {
    "arena": {"type": "polygon", "corners": [[-1, 2], [0, 2], [0, 2.4], [-0.4, 2.4], [-0.4, 2.8], [-1, 2.8]]},
    "motion": {"type": "forage", "start": [-0.7, 2.2]},
    "populations": {
        "ca3": {"type": "place", "size": 3, "centres": [[-0.78, 2.58], [-0.5, 2.1], [-0.22, 2.18]], "spike_rate": 40},
        "ca1": {"type": "pyramidal", "size": 5},
    },
    "projections": {"schaffer": {"from": "ca3", "to": "ca1", "afferents": 2, "weight": [0, 1], "rule": "instar"}},
    "phases": [{"name": "first", "duration": 200}, {"name": "second", "duration": 200}],
    "record": {
        "every": 0.05,
        "ca3_cell": [0, 2],
        "ca1_cell": [0, 1, 3],
        "ca3_spikes": True,
        "ca3_rate_map": True,
        "ca3_map": True,
        "schaffer_weight": True,
        "epochs": {"bin": 0.04, "headings": 2},
        "maps": {"count": 2, "bin": 0.04},
    },
}

# Two fields occluded by a wall that cuts a column of bins. The path is sampled at the default interval.
BARRIER = {
    **POLYGON,
    "arena": {"type": "box", "width": 0.6, "walls": [[0.3, 0, 0.3, 0.473]]},
    "motion": {"type": "forage", "start": [0.1, 0.1]},
    "populations": {
        "ca3": {"type": "place", "size": 2, "centres": [[0.25, 0.1], [0.35, 0.2]]},
        "ca1": {"type": "pyramidal", "size": 5},
    },
    "record": {"ca3_spikes": True, "ca3_rate_map": True, "ca3_map": True},
}

GRID = {
    "arena": {"type": "grid", "width": 4, "height": 4, "walls": [[1.5, -0.5, 1.5, 2.5]]},
    "motion": "hop",
    "populations": {"states": {"type": "one_hot", "size": 16}},
}

# Samples every 0.5 s are 4 theta periods apart. Only `plain` has no rhythm, and `driven` inherits one.
THETA = {
    "arena": {"type": "loop", "length": 4},
    "motion": {"type": "run", "speed": 0.2, "speed_sd": 0.05},
    "populations": {
        "plain": {"type": "place", "size": 8, "layout": "even"},
        "modulated": {"type": "place", "size": 8, "layout": "even", "theta_depth": 1},
        "precessing": {"type": "place", "size": 8, "layout": "even", "precession": 2},
        "driven": {"type": "pyramidal", "size": 8},
    },
    "projections": {"one_to_one": {"from": "modulated", "to": "driven", "wiring": "one_to_one"}},
    "phases": [{"name": "run", "duration": 1200}],
}

# Every lap is sampled at the same 8 positions.
FAST_LAPS = {
    "arena": {"type": "loop", "length": 4},
    "motion": {"type": "run", "speed": 1},
    "populations": {"ca3": {"type": "place", "size": 16}},
    "phases": [{"name": "run", "duration": 200}],
}

# Names that YAML 1.1 reads as booleans, null or numbers.
KEYWORD_NAMES = {
    "arena": {"type": "loop", "length": 1},
    "motion": "run",
    "populations": {"on": {"type": "place", "size": 40}, "null": {"type": "pyramidal", "size": 4}},
    "projections": {"yes": {"from": "on", "to": "null", "afferents": 20, "rule": {"type": "plateau_td", "ta": "tied"}}},
    "phases": [
        {"name": "true", "duration": 5, "path": "010"},
        {"name": "n", "duration": 0, "path": "1e3"},
        {"name": "off", "duration": 5, "path": "no", "set": {"populations": {"on": {"peak": 2}}}},
    ],
    "record": {"yes_weight": True},
}


def copy_with_rate_maps(source, is_recorded):
    """Return a copy of `source` that records the accumulated maps of all populations, or of none."""
    keys = dict.fromkeys((f"{name}_rate_map" for name in source["populations"]), is_recorded)
    return copy_with_sections(source, record={**source.get("record", {}), **keys})


def copy_with_sections(source, **sections):
    """Return a deep copy of `source` with the top-level `sections` replaced."""
    return {**copy.deepcopy(source), **sections}


def set_format_version(result_path, version):
    with netCDF4.Dataset(result_path, "a") as dataset:
        dataset.format_version = float(version)
