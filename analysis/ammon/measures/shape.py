"""The shape of a field on a track."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ammon.arrays import FloatArray, as_float_array, divide_or_nan
from ammon.measures.bins import Bins
from ammon.measures.fields import peak_rates


class FieldShape(NamedTuple):
    shift: FloatArray  # m: rate-weighted mean position, from the centre; negative is backward
    skew: FloatArray  # standardised third moment; negative is a tail that points backward
    width: FloatArray  # m: total length of the bins at or above the threshold


def require_1d_bins(bins: Bins) -> None:
    if bins.ndim != 1:
        raise ValueError("field shape is defined on a track, not in a box")


def field_shape(
    maps: ArrayLike, bins: Bins, centres: ArrayLike, *, threshold: float = 0.1, direction: int = 1
) -> FieldShape:
    """Return moments of the bins at or above `threshold` times each map's peak; NaN for a silent cell.

    `centres` (m) broadcasts against the leading axes, so maps (lap, cell, bin_x) with centres (cell,) give the shape
    by lap. `direction` is -1 if the animal runs towards lower x.
    """
    require_1d_bins(bins)
    if direction not in (1, -1):
        raise ValueError(f"direction must be 1 or -1, not {direction}")
    maps = bins.require_maps(maps)
    in_field = (maps >= threshold * peak_rates(maps, bins)[..., None]) & (maps > 0)
    weights = np.where(in_field, maps, 0.0)
    weights = divide_or_nan(weights, weights.sum(axis=-1, keepdims=True))

    forward_offset = direction * bins.offset(bins.centres, as_float_array(centres)[..., None])
    shift = np.sum(weights * forward_offset, axis=-1)
    deviation = forward_offset - shift[..., None]
    skew = divide_or_nan(np.sum(weights * deviation**3, axis=-1), np.sum(weights * deviation**2, axis=-1) ** 1.5)
    return FieldShape(shift, skew, np.where(np.isnan(shift), np.nan, in_field.sum(axis=-1) * bins.spacing[0]))
