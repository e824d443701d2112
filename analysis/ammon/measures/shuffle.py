"""A shuffle test of whether a cell's spatial information exceeds chance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ammon.arrays import FloatArray, Sliceable, as_float_array, require_positive
from ammon.measures.bins import Bins
from ammon.measures.information import spatial_information
from ammon.measures.maps import MIN_OCCUPANCY, rate_maps
from ammon.measures.spikes import Spikes


class ShuffleTest(NamedTuple):
    information: FloatArray  # (cell,), bit/spike
    shuffled: FloatArray  # (shuffle, cell), bit/spike
    p_value: FloatArray  # (1 + shuffles at least as informative) / (1 + shuffles); NaN for a silent cell


def information_shuffle_test(
    activity: Sliceable | Spikes,
    time: ArrayLike,
    positions: ArrayLike,
    bins: Bins,
    *,
    shuffles: int = 200,
    min_shift: float = 20.0,
    seed: int = 0,
    smoothing: float = 1.0,
    min_occupancy: float = MIN_OCCUPANCY,
) -> ShuffleTest:
    """Compare the information with that after circularly shifting the path by at least `min_shift` seconds.

    The shift preserves the bursts of the activity and the shape of the path. Each shuffle reads the activity once.
    """
    require_positive(shuffles=shuffles, min_shift=min_shift)
    time, positions = as_float_array(time), as_float_array(positions)
    valid_indices = np.flatnonzero(bins.index(positions) >= 0)

    def compute_information(shift: int) -> FloatArray:
        shifted_positions = positions.copy()
        shifted_positions[valid_indices] = np.roll(positions[valid_indices], shift, axis=0)
        maps, occupancy = rate_maps(
            activity, time, shifted_positions, bins, smoothing=smoothing, min_occupancy=min_occupancy
        )
        return spatial_information(maps, bins, occupancy)

    information = compute_information(0)
    min_shift_samples = int(np.ceil(min_shift * (len(time) - 1) / (time[-1] - time[0])))
    if len(valid_indices) <= 2 * min_shift_samples:
        raise ValueError(f"the path must last more than twice min_shift ({min_shift:g} s)")
    shifts = np.random.default_rng(seed).integers(
        min_shift_samples, len(valid_indices) - min_shift_samples, shuffles, endpoint=True
    )
    shuffled_information = np.stack([compute_information(shift) for shift in shifts])
    # A tie within rounding error counts as at least as informative.
    p_value = (1 + np.sum(~(shuffled_information < information - 1e-12), axis=0)) / (1 + shuffles)
    return ShuffleTest(information, shuffled_information, np.where(np.isnan(information), np.nan, p_value))
