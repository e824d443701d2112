"""Axes and image helpers shared by the plots."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage

from ammon.arrays import FloatArray

Extent = tuple[float, float, float, float]


def ensure_axes(ax: Axes | None) -> Axes:
    return plt.figure(layout="constrained").add_subplot() if ax is None else ax


def make_colour_norm(values: FloatArray) -> Normalize:
    """Return a norm from 0 to the maximum of `values`, or symmetric about 0 if any value is negative."""
    max_magnitude = float(np.fmax.reduce(np.abs(values), axis=None, initial=0)) or 1.0
    return Normalize(-max_magnitude if np.any(values < 0) else 0.0, max_magnitude)


def draw_image(ax: Axes, values: FloatArray, extent: Extent, norm: Normalize | None = None) -> AxesImage:
    """Draw `values` with row 0 at the bottom and NaN in grey."""
    norm = norm or make_colour_norm(values)
    colormap = plt.get_cmap("RdBu_r" if norm.vmin else "viridis").with_extremes(bad="0.85")
    return ax.imshow(values, colormap, norm, origin="lower", extent=extent, aspect="auto")


def draw_rows(ax: Axes, values: FloatArray, x_range: tuple[float, float], label: str) -> None:
    """Draw an image with an integer y axis, such as cells or laps, and its colour bar."""
    image = draw_image(ax, values, (*x_range, -0.5, len(values) - 0.5))
    ax.locator_params("y", integer=True)
    ax.figure.colorbar(image, ax=ax, label=label)
