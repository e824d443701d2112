"""Plots of the arena and the animal's path."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from ammon.arrays import as_float_array
from ammon.plots.axes import ensure_axes

COLOUR_COUNT = 256


def plot_walls(walls: ArrayLike, *, colour: str = "black", ax: Axes | None = None) -> Axes:
    """Plot `walls` (wall, 4), each (x0, y0, x1, y1) in metres."""
    ax = ensure_axes(ax)
    ax.add_collection(
        LineCollection(list(as_float_array(walls).reshape(-1, 2, 2)), colors=colour, linewidths=2, zorder=3)
    )
    ax.autoscale_view()
    ax.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    return ax


def plot_path(
    positions: ArrayLike, walls: ArrayLike = (), *, time: ArrayLike | None = None, ax: Axes | None = None
) -> Axes:
    """Plot `positions` (sample, 2) and `walls`, coloured by `time` (s) if given."""
    ax = ensure_axes(ax)
    positions = as_float_array(positions)
    if positions.shape[1:] != (2,):
        raise ValueError(f"positions must be shaped (sample, 2), not {positions.shape}")
    if time is None:
        ax.plot(*positions.T, color="0.4", linewidth=0.6)
    else:
        # One line per colour, not per step, keeps long paths fast to draw.
        stride = max(1, len(positions) // COLOUR_COUNT)
        starts = np.arange(0, len(positions) - 1, stride)
        lines = LineCollection([positions[start : start + stride + 1] for start in starts], linewidths=0.6)
        lines.set_array(as_float_array(time)[starts])
        ax.add_collection(lines)
        ax.figure.colorbar(lines, ax=ax, label="time (s)")
    return plot_walls(walls, ax=ax)
