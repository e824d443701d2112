"""Figures that apply to any run: path, maps, rates, spikes and weights."""

import numpy as np
import xarray as xr
from matplotlib.figure import FigureBase

from ammon import plots
from ammon.analyses.labels import bins_of
from ammon.analyses.weights import weights
from ammon.arrays import as_float_array
from ammon.figures.style import BLUE, MapRow, draw_arena_map, draw_landmarks, get_rate_label, select_active_cells
from ammon.phases import find_last_recorded_phase, get_phase_mask, get_positions, get_walls
from ammon.plots.axes import draw_image, make_colour_norm

MAX_PATH_SAMPLES = 6000
RASTER_DURATION = 60  # s
MAX_SPIKE_COUNT = 20_000
RATE_SAMPLE_COUNT = 60


def draw_path(figure: FigureBase, run: xr.Dataset) -> None:
    phase = find_last_recorded_phase(run)
    sample_indices = np.flatnonzero(get_phase_mask(run, run["time"], phase))[: MAX_PATH_SAMPLES if "y" in run else 600]
    time, positions = run["time"].values[sample_indices], get_positions(run)[sample_indices]
    figure.suptitle(f"The path in phase {run['phase'].values[phase]}, from {time[0]:g} to {time[-1]:g} s")
    path_ax, histogram_ax = figure.subplots(1, 2)
    unit = "m" if run["x"].attrs["units"] == "m" else "state"
    if "y" in run:
        plots.plot_path(positions, get_walls(run, phase), time=time, ax=path_ax)
        draw_landmarks(path_ax, run, phase)
        path_ax.set(xlabel=f"x ({unit})", ylabel=f"y ({unit})")
    else:
        path_ax.plot(time, positions, ".", color=BLUE, markersize=2)
        path_ax.set(xlabel="time (s)", ylabel=f"position ({unit})")
    name, label = ("speed", "speed (m/s)") if "speed" in run else ("visited_state", "state")
    values = run[name].values[sample_indices]
    histogram_ax.hist(values, 30, range=(0, 1.1 * values.max() or 1), color=BLUE)
    histogram_ax.set(xlabel=label, ylabel="samples")


def draw_populations(figure: FigureBase, run: xr.Dataset, rows: list[MapRow]) -> None:
    """Draw a row of example cells per population in 2D; in 1D, all cells sorted by peak position."""
    figure.suptitle("Maps of each population")
    if bins_of(rows[0][1]).ndim == 1:
        for ax, (title, maps, _) in zip(figure.subplots(1, len(rows), squeeze=False)[0], rows, strict=True):
            plots.plot_sorted_fields(maps, bins_of(maps), ax=ax).set_title(title)
        return
    for axes, (title, maps, phase) in zip(figure.subplots(len(rows), 7, squeeze=False), rows, strict=True):
        example_maps = maps[select_active_cells(maps, len(axes))]
        norm = make_colour_norm(example_maps.values)
        for ax, rate_map in zip(axes, example_maps, strict=False):
            image = draw_arena_map(ax, run, rate_map, phase, norm)
            ax.set_title(f"cell {rate_map['cell'].item()}", fontsize="small", pad=2)
        for ax in axes[len(example_maps) :]:
            ax.set_axis_off()
        axes[0].set_ylabel(title)
        figure.colorbar(image, ax=axes, label=get_rate_label(maps).replace(" ", "\n"), pad=0.01, aspect=8)


def draw_spikes(figure: FigureBase, run: xr.Dataset, population: str) -> None:
    time, cells = (run[f"{population}_spike_{name}"][:MAX_SPIKE_COUNT].values for name in ("time", "cell"))
    in_window = time < time[0] + RASTER_DURATION
    figure.suptitle(f"The first spikes of {population}")
    plots.plot_raster(time[in_window], cells[in_window], ax=figure.add_subplot())


def draw_rates(figure: FigureBase, run: xr.Dataset, populations: list[str]) -> None:
    figure.suptitle("The last recorded rates")
    for ax, population in zip(figure.subplots(len(populations), squeeze=False)[:, 0], populations, strict=True):
        rates = run[f"{population}_rate"][-RATE_SAMPLE_COUNT:]
        time = rates[rates.dims[0]].values
        image = draw_image(ax, as_float_array(rates).T, (time[0], 2 * time[-1] - time[-2], -0.5, rates.shape[1] - 0.5))
        image.set_interpolation("nearest")
        figure.colorbar(image, ax=ax, label="rate", pad=0.01, aspect=8)
        ax.set_ylabel(f"{population}\nrecorded cell")
        ax.locator_params("y", integer=True)
    ax.set_xlabel("time (s)")


def draw_weights(figure: FigureBase, run: xr.Dataset, projection: str) -> None:
    figure.suptitle(f"Weights of {projection}")
    times, targets = run[f"{projection}_weight_time"].values, np.unique(run[f"{projection}_target"])
    snapshots = [0, -1] if times[-1] > times[0] else [-1]
    for ax, snapshot in zip(figure.subplots(1, len(snapshots), squeeze=False)[0], snapshots, strict=True):
        plots.plot_weights(weights(run, projection, snapshot)[targets], label="weight", ax=ax)
        ax.set(title=f"at {times[snapshot]:g} s", ylabel="recorded target cell")
