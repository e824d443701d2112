"""Spikes of a population, as a list of events."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ammon.arrays import FloatArray, IntegerArray, Sliceable, as_float_array, iter_slices


@dataclass(frozen=True)
class Spikes:
    """The time (s) and the cell (from 0) of each spike, in any order. Both arrays may still be on disk."""

    times: Sliceable
    cells: Sliceable
    cell_count: int

    def __post_init__(self) -> None:
        if len(self.times.shape) != 1 or self.times.shape != self.cells.shape:
            raise ValueError(f"times {self.times.shape} and cells {self.cells.shape} must have one entry per spike")

    @classmethod
    def from_trains(cls, trains: Iterable[ArrayLike]) -> Spikes:
        """Create `Spikes` from one array of spike times per cell."""
        times = [as_float_array(train).ravel() for train in trains]
        return cls(np.concatenate(times), np.repeat(np.arange(len(times)), [len(train) for train in times]), len(times))

    def read_blocks(self) -> Iterator[tuple[FloatArray, IntegerArray]]:
        """Yield (times, cells) in blocks."""
        for block in iter_slices(self.times.shape[0], 2):
            cells = np.asarray(self.cells[block], dtype=np.int64)
            if cells.min() < 0 or cells.max() >= self.cell_count:
                raise ValueError(
                    f"spike cell indices span {cells.min()}..{cells.max()}, outside 0..{self.cell_count - 1}"
                )
            yield as_float_array(self.times[block]), cells

    def counts(self, edges: ArrayLike) -> IntegerArray:
        """Return spike counts (window, cell) between consecutive `edges` (s)."""
        edges = as_float_array(edges)
        counts = np.zeros((len(edges) + 1, self.cell_count), np.int64)
        for times, cells in self.read_blocks():
            np.add.at(counts, (np.searchsorted(edges, times, side="right"), cells), 1)
        return counts[1:-1]
