"""The division of a track or a box into equal bins."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array

from ammon.arrays import FloatArray, IntegerArray, as_float_array, require_positive, wrap_offset

EDGE_TOLERANCE = 1e-9  # bins: assigns a position on an edge to the upper bin despite rounding


@dataclass(frozen=True)
class Bins:
    """Equal bins over `size`, which is (length,) or (width, height) in metres, from `origin`, which is (x, y).

    `shape` is that of one map: (bin_x,) or (bin_y, bin_x). A periodic track is a loop.
    """

    size: tuple[float, ...]
    shape: tuple[int, ...]
    periodic: bool = False
    origin: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        if len(self.size) != len(self.shape) or self.ndim not in (1, 2):
            raise ValueError(f"size {self.size} and shape {self.shape} must both have one entry, or both two")
        if self.periodic and self.ndim == 2:
            raise ValueError("only a track can be periodic")
        require_positive(size=min(self.size), shape=min(self.shape))

    @classmethod
    def track(cls, length: float, bin_size: float = 0.04, *, periodic: bool = False) -> Bins:
        """Return round(length / bin_size) bins along a track."""
        return cls((length,), (_count_bins(length, bin_size),), periodic)

    @classmethod
    def box(cls, width: float, height: float, bin_size: float = 0.04) -> Bins:
        """Return round(side / bin_size) bins along each side of a box."""
        return cls((width, height), (_count_bins(height, bin_size), _count_bins(width, bin_size)))

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def spacing(self) -> FloatArray:
        """The side of a bin in metres: (dx,) or (dx, dy)."""
        return as_float_array(self.size) / as_float_array(self.shape[::-1])

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """The lowest and highest x, then y, in metres. A track has no height."""
        (x, y), (width, height) = self.origin, (*self.size, 0.0)[:2]
        return x, x + width, y, y + height

    @property
    def centres(self) -> FloatArray:
        """Bin centres in metres: (bin_x,) or (bin_y, bin_x, 2)."""
        axes = [
            self.origin[axis] + (np.arange(count) + 0.5) * self.spacing[axis]
            for axis, count in enumerate(self.shape[::-1])
        ]
        return as_float_array(axes[0] if self.ndim == 1 else np.stack(np.meshgrid(*axes), axis=-1))

    def index(self, positions: ArrayLike) -> IntegerArray:
        """Return the flat bin index of each of `positions`, (...) or (..., 2), or -1 where it is NaN.

        A position up to one bin beyond an edge (tracking noise) maps to the edge bin; any further raises ValueError.
        """
        xy = as_float_array(positions)[..., None] if self.ndim == 1 else as_float_array(positions)
        if xy.shape[-1:] != (self.ndim,):
            raise ValueError(f"positions in a box must be shaped (..., 2), not {xy.shape}")
        counts = np.array(self.shape[::-1])
        is_valid = np.isfinite(xy.sum(axis=-1))
        axis_indices = np.floor(
            np.where(is_valid[..., None], xy - self.origin[: self.ndim], 0) / self.spacing + EDGE_TOLERANCE
        ).astype(np.int64)
        if self.periodic:
            axis_indices %= counts
        is_outside = ((axis_indices < -1) | (axis_indices > counts)).any(axis=-1)
        if is_outside.any():
            span = f"{self.size} m from {self.origin[: self.ndim]}"
            raise ValueError(f"position {xy[is_outside][0].tolist()} is outside the bins, which span {span}")
        axis_indices = np.clip(axis_indices, 0, counts - 1)
        return np.where(
            is_valid,
            axis_indices[..., 0] if self.ndim == 1 else axis_indices[..., 1] * counts[0] + axis_indices[..., 0],
            -1,
        )

    def get_centres(self, index: IntegerArray) -> FloatArray:
        """Return the centre of each flat bin `index`, or NaN for -1: the inverse of the method `index`."""
        centres = self.centres.reshape(self.count, -1)
        positions = np.where(np.asarray(index)[..., None] >= 0, centres[index], np.nan)
        return positions[..., 0] if self.ndim == 1 else positions

    def offset(self, positions: ArrayLike, origins: ArrayLike) -> FloatArray:
        """Return `positions` - `origins`, wrapped to the shortest offset on a loop."""
        difference = as_float_array(positions) - as_float_array(origins)
        return wrap_offset(difference, self.size[0]) if self.periodic else difference

    def build_summing_matrix(self, index: IntegerArray, weights: FloatArray | None = None) -> csc_array[np.float64]:
        """Return the sparse (bin, sample) matrix whose product with (sample, cell) is each bin's weighted sum."""
        is_valid = index >= 0
        entries = np.ones(is_valid.sum()) if weights is None else weights[is_valid]
        column_starts = np.concatenate([[0], np.cumsum(is_valid)])
        return csc_array((entries, index[is_valid], column_starts), shape=(self.count, len(index)), dtype=np.float64)

    def sum_per_bin(self, index: IntegerArray, weights: FloatArray | None = None) -> FloatArray:
        """Return the sample count of each flat bin, or the sum of its `weights`."""
        return as_float_array(np.bincount(index + 1, weights, self.count + 1)[1:])

    def require_maps(self, maps: ArrayLike) -> FloatArray:
        """Return `maps` as float64; raise ValueError unless its last axes match `shape`."""
        maps = as_float_array(maps)
        if maps.shape[-self.ndim :] != self.shape:
            raise ValueError(f"maps shaped {maps.shape} do not end in the shape of the bins, {self.shape}")
        return maps

    def flatten(self, maps: ArrayLike) -> FloatArray:
        """Return `maps` with the bins on a single last axis."""
        maps = self.require_maps(maps)
        return maps.reshape(*maps.shape[: -self.ndim], self.count)

    def flatten_pair(self, first: ArrayLike, second: ArrayLike) -> tuple[FloatArray, FloatArray]:
        """Flatten `first` and `second`, and set both to NaN wherever either is invalid."""
        first, second = self.flatten(first), self.flatten(second)
        is_valid = np.isfinite(first) & np.isfinite(second)
        return np.where(is_valid, first, np.nan), np.where(is_valid, second, np.nan)

    def unflatten(self, flat_maps: FloatArray) -> FloatArray:
        return flat_maps.reshape(*flat_maps.shape[:-1], *self.shape)


def _count_bins(side_length: float, bin_size: float) -> int:
    require_positive(size=side_length, bin_size=bin_size)
    return max(1, math.floor(side_length / bin_size + 0.5))  # halves round up, as in C and MATLAB
