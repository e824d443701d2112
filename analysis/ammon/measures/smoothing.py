"""Gaussian smoothing of binned sums that does not cross walls."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ammon.arrays import BoolArray, FloatArray, as_float_array
from ammon.measures.bins import Bins
from ammon.walls import PointArray, as_points, compute_crossing_fraction, get_wall_vectors

TRUNCATION_RADIUS = 3.0  # standard deviations


def smooth_sums(sums: FloatArray, bins: Bins, sigma: float, walls: ArrayLike = ()) -> FloatArray:
    """Smooth `sums` with s.d. `sigma` bins. The result is unnormalised, so divide it by another smoothed sum."""
    if sigma < 0:
        raise ValueError(f"smoothing must be 0 or more bins, not {sigma}")
    if sigma and np.size(walls):
        flat_sums = bins.flatten(sums).reshape(-1, bins.count)
        return as_float_array(flat_sums @ _build_wall_kernel(bins, sigma, walls)).reshape(sums.shape)
    mode: Literal["wrap", "constant"] = "wrap" if bins.periodic else "constant"
    return gaussian_filter(sums, sigma, mode=mode, truncate=TRUNCATION_RADIUS, axes=tuple(range(-bins.ndim, 0)))


def _build_wall_kernel(bins: Bins, sigma: float, walls: ArrayLike) -> "csr_array[np.float64]":
    """Return a kernel that couples bins with mutually visible centres. A bin that a wall cuts is not smoothed."""

    def crosses_wall(start: PointArray, end: PointArray) -> BoolArray:
        fractions = (
            compute_crossing_fraction(start, end, *wall) for wall in zip(*get_wall_vectors(walls), strict=True)
        )
        return np.asarray(np.any([fraction <= 1 for fraction in fractions], axis=0))

    centres, corner_offset = as_points(bins.centres).ravel(), 0.499 * complex(*bins.spacing)
    is_cut = crosses_wall(centres - corner_offset, centres + corner_offset) | crosses_wall(
        centres - corner_offset.conjugate(), centres + corner_offset.conjugate()
    )
    grid_indices = np.argwhere(np.ones(bins.shape))
    pairs = KDTree(grid_indices).query_pairs(int(TRUNCATION_RADIUS * sigma + 0.5), p=np.inf, output_type="ndarray")
    pairs = pairs[~is_cut[pairs].any(axis=1) & ~crosses_wall(*centres[pairs.T])]
    rows, columns = np.vstack([pairs, pairs[:, ::-1], np.tile(np.arange(bins.count), (2, 1)).T]).T
    weights = np.exp(-np.square(grid_indices[rows] - grid_indices[columns]).sum(axis=1) / (2 * sigma**2))
    return csr_array((weights, (rows, columns)), shape=(bins.count, bins.count))
