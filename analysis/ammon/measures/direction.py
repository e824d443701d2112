"""The dependence of firing on heading."""

import numpy as np
from numpy.typing import ArrayLike

from ammon.arrays import FloatArray, divide_or_nan
from ammon.measures.bins import Bins


def directionality(maps: ArrayLike, opposite_maps: ArrayLike, bins: Bins, *, per_cell: bool = False) -> FloatArray:
    """Return sum |m - m'| / sum (m + m') over bins valid at both headings: 0 for no preference, 1 if unidirectional.

    The sums pool all leading axes (cells, pairs of headings) unless `per_cell` is set.
    """
    return compute_imbalance(*bins.flatten_pair(maps, opposite_maps), axis=-1 if per_cell else None)


def compute_imbalance(maps: FloatArray, opposite_maps: FloatArray, axis: int | tuple[int, ...] | None) -> FloatArray:
    return divide_or_nan(np.nansum(np.abs(maps - opposite_maps), axis=axis), np.nansum(maps + opposite_maps, axis=axis))
