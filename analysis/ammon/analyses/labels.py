"""Labelled maps: arrays (..., cell, [bin_heading,] [bin_y,] bin_x) whose coordinates describe their bins."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from ammon.arrays import FloatArray, as_float_array
from ammon.measures import Bins
from ammon.phases import DISCRETE_ARENAS, get_distinct_phase_configs, get_positions
from ammon.run import get_input

DEFAULT_BIN_SIZE = 0.04  # m
MAX_BINS_PER_SIDE = 250  # default limit per side of a 2D arena


def make_arena_bins(run: xr.Dataset, bin_size: float | None = None) -> Bins:
    """Return bins that cover the top-level arena and those of all phases; one bin per state of a discrete arena."""
    get_positions(run.isel(time=slice(0)))  # raises if the run has no arena
    top_level = get_input(run)
    arena_type = top_level["arena"]["type"]

    def get_max_value(key: str) -> Any:
        configs = [top_level, *get_distinct_phase_configs(run, range(run.sizes["phase"]))]
        return max(config["arena"].get(key, 0) for config in configs)

    if arena_type in DISCRETE_ARENAS:
        shape = tuple(map(get_max_value, ("height", "width") if arena_type == "grid" else ("states",)))
        return Bins(shape[::-1], shape, arena_type == "ring", (-0.5, -0.5))
    if "y" not in run:
        bin_size = DEFAULT_BIN_SIZE if bin_size is None else bin_size
        return Bins.track(get_max_value("length"), bin_size, periodic=arena_type == "loop")
    (x, width), (y, height) = (_get_floor_span(run, axis) for axis in "xy")
    if bin_size is None:
        bin_size = max(DEFAULT_BIN_SIZE, width / MAX_BINS_PER_SIDE, height / MAX_BINS_PER_SIDE)
    return Bins((width, height), Bins.box(width, height, bin_size).shape, origin=(x, y))


def _get_floor_span(run: xr.Dataset, axis: str) -> tuple[float, float]:
    """Return the origin and the length along `axis`. Only the stored bins show the extent of the top-level arena."""
    edges = run[f"wall_{axis}"].values.ravel()
    for centres in (run[name].values for name in (f"bin_{axis}", f"epoch_bin_{axis}") if name in run):
        half_width = (
            np.ptp(centres) / (len(centres) - 1) / 2 if len(centres) > 1 else np.nanmax(np.abs(edges - centres[0]))
        )
        edges = np.append(edges, [centres[0] - half_width, centres[-1] + half_width])
    low, high = np.nanmin(edges), np.nanmax(edges)
    return round(float(low), 12) + 0.0, round(float(high - low), 12)


def get_bin_dimensions(bins: Bins) -> tuple[str, ...]:
    return ("bin_y", "bin_x")[-bins.ndim :]


def make_bin_coordinates(bins: Bins, unit: str = "m") -> dict[str, Any]:
    """Return coordinates whose attributes (bin width; bin count of a loop) let `bins_of` work after a selection."""
    centres = [bins.centres] if bins.ndim == 1 else [bins.centres[0, :, 0], bins.centres[:, 0, 1]]
    attributes = {"units": unit, "bins_round_loop": bins.count if bins.periodic else 0}
    return {
        name: (name, values, {**attributes, "width": float(width)})
        for name, values, width in zip(get_bin_dimensions(bins)[::-1], centres, bins.spacing, strict=True)
    }


def bins_of(maps: xr.DataArray) -> Bins:
    """Return the bins of labelled `maps`, for the functions of `ammon.measures` and `ammon.plots`."""
    axes = [maps[name] for name in ("bin_x", "bin_y") if name in maps.dims]
    if not axes or "width" not in axes[0].attrs:
        raise ValueError("expected maps from ammon.rate_maps, spike_maps, epoch_maps or probe_maps")
    if any(not np.allclose(np.diff(axis.values), axis.attrs["width"]) for axis in axes):
        raise ValueError("the bins of maps are not adjacent; select a contiguous range of bin_x and bin_y")
    origin = [float(axis[0]) - axis.attrs["width"] / 2 for axis in axes]
    size = tuple(axis.size * axis.attrs["width"] for axis in axes)
    periodic = axes[0].attrs["bins_round_loop"] == axes[0].size
    return Bins(size, tuple(axis.size for axis in axes[::-1]), periodic, (origin[0], origin[-1]))


def has_centres(maps: xr.DataArray) -> bool:
    return "centre_x" in maps.coords and bool(maps["centre_x"].notnull().all())


def get_cell_centres(maps: xr.DataArray) -> FloatArray:
    """Return the centre of each cell's teacher, or else its own: (cell,) in 1D, (cell, 2) in 2D."""
    if not has_centres(maps):
        raise ValueError("maps lacks centre_x for some cells: they have no teacher with a position")
    return as_float_array(
        np.column_stack([maps["centre_x"], maps["centre_y"]]) if "bin_y" in maps.dims else maps["centre_x"]
    )


def label_per_map(maps: xr.DataArray, values: ArrayLike, name: str, unit: str = "1") -> xr.DataArray:
    """Return `values`, one per map, with the labels of `maps`."""
    template = maps.isel(dict.fromkeys(get_bin_dimensions(bins_of(maps)), 0), drop=True).drop_vars(
        "occupancy", errors="ignore"
    )
    return xr.DataArray(np.asarray(values), template.coords, template.dims, name, {"units": unit})
