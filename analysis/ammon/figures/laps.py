"""Figures of 1D fields by lap."""

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from ammon import measures, plots
from ammon.analyses.firing import field_shape
from ammon.analyses.labels import bins_of
from ammon.analyses.maps import average_over_headings, epoch_maps
from ammon.figures.style import BLUE, select_evenly, split_figure
from ammon.phases import find_last_recorded_phase, get_phase_config

MAX_EXAMPLE_COUNT = 4
MAX_PHASE_LABEL_COUNT = 12


def compute_lap_maps(run: xr.Dataset, population: str) -> xr.DataArray:
    """Return one map per lap, NaN if it covers under 80% of the bins. Epochs of a lap that spans phases are merged."""
    maps = average_over_headings(epoch_maps(run, population, smoothing=0, min_occupancy=0))
    occupancy = maps["occupancy"].variable
    laps = maps["epoch_lap"].rename("lap").reset_coords(drop=True)
    maps = maps.drop_vars("occupancy")
    lap_occupancy = xr.DataArray(occupancy).groupby(laps).sum()
    merged_maps = ((maps.fillna(0) * occupancy).groupby(laps).sum() / lap_occupancy.where(lap_occupancy > 0)).transpose(
        "lap", ...
    )
    merged_maps = merged_maps.assign_coords(bin_x=maps["bin_x"].variable)
    visited_bin_count = (lap_occupancy > 0).sum("bin_x")
    is_complete = visited_bin_count >= 0.8 * visited_bin_count.max()
    return merged_maps.where(is_complete)[: np.flatnonzero(is_complete.values)[-1] + 1].rename(population)


def draw_expansion(figure: FigureBase, run: xr.Dataset, population: str) -> None:
    maps = compute_lap_maps(run, population).dropna("lap", how="all")
    is_backward = get_phase_config(run, find_last_recorded_phase(run))["motion"].get("direction") == "backward"
    shape = field_shape(maps, direction=-1 if is_backward else 1)
    first_lap, last_lap = (shape.isel(lap=lap).mean() for lap in (0, -1))
    figure.suptitle(
        f"Fields of {population} from the first lap to the last: shift {100 * first_lap['shift'].item():+.0f} to "
        f"{100 * last_lap['shift'].item():+.0f} cm, "
        f"skew {first_lap['skew'].item():+.2f} to {last_lap['skew'].item():+.2f}"
    )
    left_figure, right_figure = split_figure(figure, widths=[1.4, 1])
    bins = bins_of(maps)
    peaks = measures.peak_positions(maps[-1], bins)
    cell = int(np.nan_to_num(np.abs(peaks - 0.6 * bins.size[0]), nan=np.inf).argmin())
    ax = left_figure.add_subplot()
    _draw_cell(ax, run, maps, cell)
    field_positions = bins.centres[maps[:, cell].max("lap") > 0.02 * maps[:, cell].max()]
    if len(field_positions):
        ax.set_xlim(np.clip([field_positions.min() - 0.2, field_positions.max() + 0.2], *bins.extent[:2]))
    labels = {"shift": "shift (m)", "skew": "skew", "width": "width (m)"}
    axes = right_figure.subplots(3, sharex=True)
    for ax, (name, label) in zip(axes, labels.items(), strict=True):
        lower_quartile, median, upper_quartile = (
            pd.DataFrame(shape[name].values).quantile([0.25, 0.5, 0.75], axis=1).to_numpy()
        )
        ax.fill_between(shape["lap"], lower_quartile, upper_quartile, color=BLUE, alpha=0.25, linewidth=0)
        ax.plot(shape["lap"], median, color=BLUE)
        ax.axhline(0, color="0.7", linewidth=0.8)
        ax.set_ylabel(label)
    axes[0].set_title(f"median and quartiles of {shape.sizes['cell']} cells")
    axes[-1].set_xlabel("lap")


def draw_formation(figure: FigureBase, run: xr.Dataset, population: str) -> None:
    """Draw example cells with their plateaus and, above MAX_EXAMPLE_COUNT cells, the whole population."""
    maps = compute_lap_maps(run, population)
    bins, cells = bins_of(maps), list(range(maps.sizes["cell"]))
    figure.suptitle(f"Fields of {population}, lap by lap")
    if len(cells) > MAX_EXAMPLE_COUNT:
        figure, population_figure = split_figure(figure, heights=[1, 1])
        complete_maps = maps.dropna("lap", how="all")
        is_active = measures.active_cells(complete_maps, bins)
        fraction_ax, last_lap_ax = population_figure.subplots(1, 2)
        fraction_ax.plot(complete_maps["lap"], is_active.mean(axis=1), color=BLUE)
        fraction_ax.set(xlabel="lap", ylabel="share of cells that peak above 0.1", ylim=(-0.02, 1.1))
        phases = np.unique(run["epoch_phase"])
        for phase in phases if len(phases) <= MAX_PHASE_LABEL_COUNT else ():
            lap = run["epoch_lap"].values[run["epoch_phase"].values == phase][0]
            fraction_ax.axvline(lap, color="0.7", linewidth=0.8)
            fraction_ax.text(lap, 1.08, f" {run['phase'].values[phase]}", va="top")
        plots.plot_sorted_fields(complete_maps[-1], bins, ax=last_lap_ax).set_title("all cells on the last lap")
        cells = select_evenly(
            np.flatnonzero(is_active[-1]) if is_active[-1].any() else range(len(cells)), MAX_EXAMPLE_COUNT
        )
    axes = figure.subplots(1, len(cells), sharey=True, squeeze=False)[0]
    max_rate = float(maps[:, cells].max()) or 1.0
    for ax, cell in zip(axes, cells, strict=True):
        _draw_cell(ax, run, maps, cell)
        ax.images[0].set_clim(0, max_rate)
        ax.set_ylim(len(maps) - 0.5, -0.5)
        ax.label_outer()
        if ax is not axes[-1] and (colorbar := ax.images[0].colorbar):
            colorbar.remove()
            if legend := ax.get_legend():
                legend.remove()


def _draw_cell(ax: Axes, run: xr.Dataset, maps: xr.DataArray, row: int) -> None:
    cell, prefix = maps["cell"].values[row], f"{maps.name}_plateau"
    laps, positions = np.empty(0), np.empty(0)
    if prefix in run.dims:
        cell_mask = run[f"{prefix}_cell"].values == cell
        epochs = np.searchsorted(run["epoch_start"], run[f"{prefix}_time"].values[cell_mask], side="right") - 1
        laps, positions = run["epoch_lap"].values[epochs], run[f"{prefix}_x"].values[cell_mask]
        lap_mask = np.isin(laps, maps["lap"])
        laps, positions = np.searchsorted(maps["lap"], laps[lap_mask]), positions[lap_mask]
    plots.plot_field_by_lap(maps[:, row], bins_of(maps), plateau_laps=laps, plateau_positions=positions, ax=ax)
    if len(laps) > 10:
        ax.collections[0].set(sizes=[14], linewidth=0.3)
    ax.set_title(f"cell {cell}", loc="left")
