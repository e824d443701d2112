"""Decoding of position from population activity, given the population's maps (cell, *bins.shape)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ammon.arrays import FloatArray, Sliceable, as_float_array, iter_slices, require_positive
from ammon.measures.bins import Bins
from ammon.measures.correlation import normalise_deviations

MIN_RATE = 1e-3  # Hz: keeps the log-likelihood finite for a spike in a silent bin


def decode_rates(rates: Sliceable, maps: ArrayLike, bins: Bins) -> FloatArray:
    """Return, per row of `rates` (time, cell), the centre of the bin with the best-correlated population vector.

    NaN where all cells have the same rate.
    """
    templates = bins.flatten(maps)
    unit_templates = normalise_deviations(np.nan_to_num(templates.T)).T

    def correlate_block(block: FloatArray) -> FloatArray:
        unit_rates = normalise_deviations(block)
        return np.where(unit_rates.any(axis=1, keepdims=True), unit_rates @ unit_templates, -np.inf)

    return _find_best_positions(rates, correlate_block, templates, bins)


def decode_counts(
    counts: Sliceable, maps: ArrayLike, bins: Bins, window: float, occupancy: ArrayLike | None = None
) -> FloatArray:
    """Return, per row of `counts` (time, cell), the most probable bin centre for independent Poisson cells.

    log P = sum_i (n_i log m_i - window m_i) + log occupancy, with maps m in Hz and `window` in seconds.
    """
    require_positive(window=window)
    templates = bins.flatten(maps)
    rates = np.fmax(templates, MIN_RATE)
    log_rates = np.log(rates)
    with np.errstate(divide="ignore"):
        baseline = (0 if occupancy is None else np.log(bins.flatten(occupancy))) - window * rates.sum(axis=0)
    return _find_best_positions(counts, lambda block: block @ log_rates + baseline, templates, bins)


def _find_best_positions(
    activity: Sliceable, score_block: Callable[[FloatArray], FloatArray], templates: FloatArray, bins: Bins
) -> FloatArray:
    if templates.ndim != 2 or activity.shape[1:] != templates.shape[:1]:
        raise ValueError(f"activity (time, cell) shaped {activity.shape} does not match {templates.shape[:-1]} maps")
    is_valid = np.isfinite(templates).all(axis=0)
    best_indices = np.empty(activity.shape[0], np.int64)
    for block in iter_slices(len(best_indices), max(templates.shape)):
        scores = np.where(is_valid, score_block(as_float_array(activity[block])), -np.inf)
        best_indices[block] = np.where(np.isfinite(scores.max(axis=1)), scores.argmax(axis=1), -1)
    return bins.get_centres(best_indices)
