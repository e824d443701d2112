"""Plots of plain arrays. Each function draws on `ax`, or on new axes, and returns the axes."""

from ammon.plots.arena import plot_path, plot_walls
from ammon.plots.maps import plot_field_by_lap, plot_map, plot_map_gallery, plot_sorted_fields
from ammon.plots.network import plot_learning_curve, plot_raster, plot_weights

__all__ = [
    "plot_field_by_lap",
    "plot_learning_curve",
    "plot_map",
    "plot_map_gallery",
    "plot_path",
    "plot_raster",
    "plot_sorted_fields",
    "plot_walls",
    "plot_weights",
]
