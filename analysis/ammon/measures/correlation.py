"""The similarity of two sets of maps."""

import numpy as np
from numpy.typing import ArrayLike

from ammon.arrays import FloatArray, divide_or_nan
from ammon.measures.bins import Bins


def map_correlation(first: ArrayLike, second: ArrayLike, bins: Bins) -> FloatArray:
    """Return each cell's Pearson r over the bins valid in both maps; 0 if either is constant."""
    return compute_pearson_r(bins.flatten(first), bins.flatten(second))


def population_vector_correlation(first: ArrayLike, second: ArrayLike, bins: Bins) -> FloatArray:
    """Return a map of each bin's Pearson r across cells, from maps (..., cell, *bins.shape)."""
    first, second = bins.flatten(first), bins.flatten(second)
    if min(first.ndim, second.ndim) < 2:
        raise ValueError("first and second must have a cell axis to form population vectors")
    return bins.unflatten(compute_pearson_r(first.swapaxes(-1, -2), second.swapaxes(-1, -2)))


def compute_pearson_r(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return r along the last axis, over entries finite in both: 0 if either is constant, NaN if there are none."""
    is_valid = np.isfinite(first) & np.isfinite(second)
    r = np.sum(normalise_deviations(first, is_valid) * normalise_deviations(second, is_valid), axis=-1)
    return np.where(is_valid.any(axis=-1), np.clip(r, -1, 1), np.nan)


def normalise_deviations(values: FloatArray, is_valid: ArrayLike = True) -> FloatArray:
    """Return deviations from the mean along the last axis, with norm 1; 0 where invalid or numerically constant."""
    values = np.where(is_valid, values, 0.0)
    valid_count = np.broadcast_to(is_valid, values.shape).sum(axis=-1, keepdims=True)
    deviations = np.where(is_valid, values - divide_or_nan(values.sum(axis=-1, keepdims=True), valid_count), 0.0)
    norm = np.linalg.norm(deviations, axis=-1, keepdims=True)
    has_variance = norm > 1e-12 * np.linalg.norm(values, axis=-1, keepdims=True)
    return np.where(has_variance, divide_or_nan(deviations, norm), 0.0)
