"""Plots of spikes, weights and learning curves."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ammon.arrays import as_float_array, divide_or_nan
from ammon.plots.axes import draw_image, ensure_axes

MAX_PIXELS = 400  # along each side of a weight matrix


def plot_raster(times: ArrayLike, cells: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Plot a marker at the time (s) and cell of each spike."""
    ax = ensure_axes(ax)
    cells = as_float_array(cells)
    marker_size = float(np.clip(200 / (1 + cells.max(initial=0)), 1, 12))  # points
    ax.plot(
        as_float_array(times), cells, "|", color="black", markersize=marker_size, markeredgewidth=0.6, rasterized=True
    )
    ax.locator_params("y", integer=True)
    ax.set(xlabel="time (s)", ylabel="cell")
    return ax


def plot_weights(weights: Any, *, label: str = "weight (dimensionless)", ax: Axes | None = None) -> Axes:
    """Plot a dense or scipy sparse matrix (target, source). Absent synapses are grey.

    A large matrix is shown as the mean weight of each block, so a sparse matrix is never made dense.
    """
    ax = ensure_axes(ax)
    shape = np.shape(weights)
    if len(shape) != 2:
        raise ValueError(f"weights must be shaped (target, source), not {shape}")
    if hasattr(weights, "tocoo"):
        synapses = weights.tocoo()
        targets, sources, values = synapses.row, synapses.col, synapses.data
    else:
        targets, sources = np.nonzero(np.isfinite(as_float_array(weights)))
        values = as_float_array(weights)[targets, sources]
    pixel_counts = [min(size, MAX_PIXELS) for size in shape]
    ranges = [(-0.5, size - 0.5) for size in shape]
    weight_sums = np.histogram2d(targets, sources, bins=pixel_counts, range=ranges, weights=values)[0]
    synapse_counts = np.histogram2d(targets, sources, bins=pixel_counts, range=ranges)[0]
    image = draw_image(ax, divide_or_nan(weight_sums, synapse_counts), (*ranges[1], *ranges[0]))
    image.set_interpolation("nearest")
    ax.figure.colorbar(image, ax=ax, label=label if max(shape) <= MAX_PIXELS else f"block mean of {label}")
    ax.locator_params(integer=True)
    ax.set(xlabel="source cell", ylabel="target cell")
    return ax


def plot_learning_curve(
    time: ArrayLike, scores: ArrayLike, *, label: str = "$R^2$", name: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot `scores` (time,) against `time` (s); for (run, time), their mean and range. `name` is the legend label."""
    ax = ensure_axes(ax)
    time, scores = as_float_array(time), np.atleast_2d(as_float_array(scores))
    (line,) = ax.plot(time, scores.mean(axis=0), marker="o", markersize=3, label=name)
    if len(scores) > 1:
        ax.fill_between(time, scores.min(axis=0), scores.max(axis=0), color=line.get_color(), alpha=0.2, linewidth=0)
    if name:
        ax.legend(frameon=False)
    ax.set(xlabel="time (s)", ylabel=label)
    return ax
