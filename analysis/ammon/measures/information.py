"""Occupancy-weighted summaries of a map m. p is occupancy normalised over valid bins, or uniform if none is given."""

import numpy as np
from numpy.typing import ArrayLike

from ammon.arrays import FloatArray, as_float_array, divide_or_nan
from ammon.measures.bins import Bins


def mean_rate(maps: ArrayLike, bins: Bins, occupancy: ArrayLike | None = None) -> FloatArray:
    """Return sum p m."""
    return _compute_expectation(*_get_rates_and_probabilities(maps, bins, occupancy))


def spatial_information(maps: ArrayLike, bins: Bins, occupancy: ArrayLike | None = None) -> FloatArray:
    """Return Skaggs information in bit/spike: sum p (m / mean) log2(m / mean). NaN for a silent cell."""
    rates, probabilities = _get_rates_and_probabilities(maps, bins, occupancy)
    if np.any(rates < 0):
        raise ValueError(f"spatial information requires rates >= 0, but the minimum of maps is {rates.min():g}")
    relative_rates = divide_or_nan(rates, _compute_expectation(rates, probabilities)[..., None])
    return _compute_expectation(
        relative_rates * np.log2(relative_rates, where=relative_rates > 0, out=np.zeros_like(relative_rates)),
        probabilities,
    )


def sparsity(maps: ArrayLike, bins: Bins, occupancy: ArrayLike | None = None) -> FloatArray:
    """Return mean^2 / sum p m^2. NaN for a silent cell."""
    rates, probabilities = _get_rates_and_probabilities(maps, bins, occupancy)
    return divide_or_nan(_compute_expectation(rates, probabilities) ** 2, _compute_expectation(rates**2, probabilities))


def _get_rates_and_probabilities(
    maps: ArrayLike, bins: Bins, occupancy: ArrayLike | None
) -> tuple[FloatArray, FloatArray]:
    rates = bins.flatten(maps)
    is_valid = np.isfinite(rates)
    weights = np.where(is_valid, 1.0 if occupancy is None else bins.flatten(occupancy), 0.0)
    return np.where(is_valid, rates, 0.0), divide_or_nan(weights, weights.sum(axis=-1, keepdims=True))


def _compute_expectation(values: FloatArray, probabilities: FloatArray) -> FloatArray:
    return as_float_array(np.einsum("...b,...b->...", values, probabilities))
