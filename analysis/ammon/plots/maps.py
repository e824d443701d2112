"""Plots of one or several rate maps. `label` names the quantity and its unit, such as "rate (Hz)"."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from ammon.arrays import FloatArray, as_float_array, divide_or_nan
from ammon.measures import Bins, peak_positions, peak_rates
from ammon.plots.arena import plot_walls
from ammon.plots.axes import draw_image, draw_rows, ensure_axes, make_colour_norm

RATE_LABEL = "rate (dimensionless)"
POSITION_LABEL = "position (m)"


def plot_map(
    rate_map: ArrayLike, bins: Bins, *, walls: ArrayLike = (), label: str = RATE_LABEL, ax: Axes | None = None
) -> Axes:
    """Plot one map: a curve on a track, or an image of a box with invalid bins in grey."""
    ax = ensure_axes(ax)
    rate_map = _require_map_stack(as_float_array(rate_map)[None], bins)[0]
    if image := _draw_map(ax, rate_map, bins, walls, make_colour_norm(rate_map), label):
        ax.figure.colorbar(image, ax=ax, label=label)
    return ax


def plot_map_gallery(
    maps: ArrayLike,
    bins: Bins,
    *,
    walls: ArrayLike = (),
    titles: Sequence[str] | None = None,
    label: str = RATE_LABEL,
    columns: int = 4,
    axes: Sequence[Axes] | None = None,
) -> list[Axes]:
    """Plot `maps` (cell, *bins.shape) on a shared scale, one on each of `axes`."""
    maps = _require_map_stack(maps, bins)
    if axes is None:
        columns = min(columns, len(maps))
        row_count = math.ceil(len(maps) / columns)
        figure = plt.figure(figsize=(2.1 * columns + 1.2, 2.1 * row_count + 0.4), layout="constrained")
        axes = [figure.add_subplot(row_count, columns, index + 1) for index in range(len(maps))]
    titles = [f"cell {cell}" for cell in range(len(maps))] if titles is None else titles
    if not len(maps) == len(axes) == len(titles):
        raise ValueError(f"{len(maps)} maps require as many axes and titles, not {len(axes)} and {len(titles)}")
    norm = make_colour_norm(maps)
    for ax, rate_map, title in zip(axes, maps, titles, strict=True):
        image = _draw_map(ax, rate_map, bins, walls, norm, label)
        ax.set_title(title, fontsize="medium", parse_math=False)
        ax.label_outer()
    if image:
        axes[0].figure.colorbar(image, ax=list(axes), label=label)
    return list(axes)


def plot_sorted_fields(
    maps: ArrayLike, bins: Bins, *, order_by: ArrayLike | None = None, ax: Axes | None = None
) -> Axes:
    """Plot 1D `maps` (cell, bin_x), each scaled to its peak, sorted by peak position or `order_by` (cell,)."""
    ax = ensure_axes(ax)
    maps = _require_1d_map_stack(maps, bins)
    order = np.argsort(peak_positions(maps, bins) if order_by is None else as_float_array(order_by), kind="stable")
    peaks = peak_rates(maps, bins)[:, None]
    draw_rows(ax, np.where(peaks > 0, divide_or_nan(maps, peaks), maps)[order], bins.extent[:2], "rate / peak rate")
    ax.set(xlabel=POSITION_LABEL, ylabel="cell, sorted by position")
    return ax


def plot_field_by_lap(
    maps: ArrayLike,
    bins: Bins,
    *,
    plateau_laps: ArrayLike = (),
    plateau_positions: ArrayLike = (),
    label: str = RATE_LABEL,
    ax: Axes | None = None,
) -> Axes:
    """Plot one cell's `maps` (lap, bin_x), lap 0 at the top, with a marker at each plateau's lap and position (m)."""
    ax = ensure_axes(ax)
    draw_rows(ax, _require_1d_map_stack(maps, bins), bins.extent[:2], label)
    if np.size(plateau_laps):
        ax.scatter(
            as_float_array(plateau_positions),
            as_float_array(plateau_laps),
            60,
            "red",
            marker="v",
            ec="white",
            label="plateau",
        )
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderaxespad=0)
    ax.set(xlabel=POSITION_LABEL, ylabel="lap")
    ax.invert_yaxis()
    return ax


def _draw_map(
    ax: Axes, rate_map: FloatArray, bins: Bins, walls: ArrayLike, norm: Normalize, label: str
) -> AxesImage | None:
    if bins.ndim == 1:
        ax.plot(bins.centres, rate_map)
        ax.set(xlabel=POSITION_LABEL, ylabel=label, xlim=bins.extent[:2], ylim=1.05 * norm.inverse(np.array([0, 1])))
        return None
    image = draw_image(ax, rate_map, bins.extent, norm)
    plot_walls(walls, colour="black" if norm.vmin else "white", ax=ax)
    return image


def _require_map_stack(maps: ArrayLike, bins: Bins) -> FloatArray:
    maps = bins.require_maps(maps)
    if maps.ndim != bins.ndim + 1 or not len(maps):
        raise ValueError(f"expected one or more maps, each shaped {bins.shape}, not an array shaped {maps.shape}")
    return maps


def _require_1d_map_stack(maps: ArrayLike, bins: Bins) -> FloatArray:
    if bins.ndim != 1:
        raise ValueError(f"this plot requires the bins of a track, not 2D bins shaped {bins.shape}")
    return _require_map_stack(maps, bins)
