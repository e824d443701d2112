"""Array types and helpers shared by the package."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.floating[Any]]
IntegerArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]

BLOCK_VALUES = 2**22  # values per read: 32 MB of doubles


class Sliceable(Protocol):
    """An array that may still be on disk: numpy, xarray, netCDF4 or h5py."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, key: Any, /) -> Any: ...


def as_float_array(values: ArrayLike) -> FloatArray:
    """Return `values` as float64, with NaN for masked entries."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    return np.asarray(values, dtype=np.float64)


def divide_or_nan(numerator: ArrayLike, denominator: ArrayLike) -> FloatArray:
    """Return `numerator` / `denominator`, or NaN where `denominator` is 0."""
    return as_float_array(as_float_array(numerator) / np.where(as_float_array(denominator) == 0, np.nan, denominator))


def iter_slices(row_count: int, values_per_row: int = 1, values_per_block: int = BLOCK_VALUES) -> Iterator[slice]:
    """Yield consecutive slices that cover `row_count` rows, each of about `values_per_block` values."""
    rows_per_block = max(1, values_per_block // max(1, values_per_row))
    return (slice(start, min(start + rows_per_block, row_count)) for start in range(0, row_count, rows_per_block))


def wrap_offset(offset: FloatArray, period: float) -> FloatArray:
    """Return `offset` wrapped into [-period/2, period/2]."""
    return as_float_array(offset - period * np.rint(offset / period))


def require_positive(**values: float) -> None:
    """Raise ValueError, naming the keyword, unless every value is finite and greater than 0."""
    for name, value in values.items():
        if not 0 < value < np.inf:
            raise ValueError(f"{name} must be above 0, not {value}")
