"""Builders for small inputs, accessors for their outputs, and geometry helpers."""

import numpy as np
import xarray as xr

BOX = {"type": "box", "width": 1}
LOOP = {"type": "loop", "length": 2}
TRACK = {"type": "track", "length": 1}


def make_experiment(duration=1, *, dt=0.01, record=None, **sections):
    """Return a single-phase input that records every cell at every step, with no maps by default."""
    record = {"every": dt, "cells": "all", "maps": {"count": 0}, **(record or {})}
    return {"dt": dt, "phases": [{"name": "main", "duration": duration}], "record": record, **sections}


def make_phases(**options_by_name):
    return [{"name": name, **options} for name, options in options_by_name.items()]


def make_pattern_input(rates, **options):
    """Return an input population that emits one row of `rates` per step."""
    rates = np.atleast_2d(rates)
    return {"type": "patterns", "size": rates.shape[1], "rates": rates.tolist(), **options}


def make_constant_input(size, rate=1, **options):
    return {"type": "patterns", "size": size, "rates": [[rate]], **options}


def make_neurons(size, **options):
    """Return a pyramidal population with tau = 0, so that its rate equals its rectified drive."""
    return {"type": "pyramidal", "size": size, "tau": 0, **options}


def make_one_to_one(source, target, **options):
    return {"from": source, "to": target, "wiring": "one_to_one", "weight": 1, **options}


def make_random_rates(step_count, cell_count, seed=1):
    """Return (step, cell) rates that are exactly representable in float32; about half are 0."""
    return np.maximum(0, np.random.default_rng(seed).integers(-64, 65, (step_count, cell_count))) / 64


def get_positions(run):
    return np.column_stack([run.x, run.y])


def get_weight_matrices(run, projection_name, target_count, source_count):
    """Return the recorded weights as a dense (time, target, source) array, with 0 for absent synapses."""
    weights = run[f"{projection_name}_weight"].values
    matrices = np.zeros((len(weights), target_count, source_count))
    matrices[:, run[f"{projection_name}_target"].values, run[f"{projection_name}_source"].values] = weights
    return matrices


def write_table_file(runner, values):
    """Write `values` to a netCDF file and return the {file, variable} reference for an input."""
    path = runner.make_path(".nc")
    xr.Dataset({"table": (("row", "column")[: np.ndim(values)], np.asarray(values))}).to_netcdf(path)
    return {"file": str(path), "variable": "table"}


def assert_close(actual, expected, tolerance=2e-4):
    """Compare with an absolute `tolerance`; the default allows for the engine zeroing rates below 1e-4."""
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def compute_cross_product(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def get_edges(corners):
    """Return the polygon's edges as a (wall, endpoint, xy) array."""
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1).astype(float)


def find_crossings(starts, ends, walls):
    """Return a (segment, wall) mask that is true where a segment intersects or touches a wall."""
    p, q, a, b = starts[:, None], ends[:, None], walls[:, 0], walls[:, 1]
    straddle_mask = compute_cross_product(b - a, p - a) * compute_cross_product(b - a, q - a) <= 0
    return (
        straddle_mask
        & (compute_cross_product(q - p, a - p) * compute_cross_product(q - p, b - p) <= 0)
        & (compute_cross_product(q - p, b - a) != 0)
    )


def is_inside_polygon(points, corners):
    """Return a mask of the `points` that have a nonzero winding number."""
    a, b = np.moveaxis(get_edges(corners)[None] - points[:, None, None], 2, 0)
    return np.abs(np.arctan2(compute_cross_product(a, b), np.sum(a * b, axis=-1)).sum(axis=1)) > np.pi


def assert_confined(run, boundary, holes=(), walls=()):
    path = get_positions(run)
    assert np.isfinite(path).all() and np.isfinite(run.heading).all()
    assert is_inside_polygon(path, boundary).all()
    assert not any(is_inside_polygon(path, hole).any() for hole in holes)
    all_walls = np.concatenate([get_edges(boundary), *map(get_edges, holes), np.reshape(walls, (-1, 2, 2))])
    assert not find_crossings(path[:-1], path[1:], all_walls).any()
