"""Animation of maps during learning."""

from typing import Any

import matplotlib
import numpy as np
import xarray as xr
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure

from ammon.analyses.labels import bins_of
from ammon.analyses.maps import average_over_headings, probe_maps
from ammon.figures.style import (
    FIGURE_WIDTH,
    STYLE,
    draw_arena_map,
    get_position_label,
    get_rate_label,
    select_active_cells,
)
from ammon.plots.axes import make_colour_norm
from ammon.run import is_finished

EXAMPLE_COUNT = 5


def animate_learning(run: xr.Dataset, population: str | None = None) -> FuncAnimation:
    """Animate a few cells, one frame per probe (`record.maps.count`). Save the result with `.save("x.gif")`."""
    probes = probe_maps(run, population)
    maps = average_over_headings(
        probes[:, select_active_cells(average_over_headings(probes[-1]), EXAMPLE_COUNT)].load()
    )
    bins, norm = bins_of(maps), make_colour_norm(maps.values)
    with matplotlib.rc_context(STYLE):
        figure = Figure((FIGURE_WIDTH, 2.6), layout="constrained")
        axes = figure.subplots(1, len(maps[0]) if bins.ndim == 2 else 1, squeeze=False)[0]
        title = figure.suptitle(" ")
        if bins.ndim == 2:
            figure.colorbar(draw_arena_map(axes[0], run, maps[0, 0], 0, norm), ax=axes, label=get_rate_label(maps))

    def draw_frame(frame: int) -> list[Any]:
        frame_maps, phase = maps[frame], int(maps["map_phase"][frame])
        status_suffix = "" if is_finished(run) else " (UNFINISHED RUN)"
        title.set_text(
            f"{maps.name} at {frame_maps['map_time'].item():g} s, phase {run['phase'].values[phase]}{status_suffix}"
        )
        for ax, rate_map in zip(axes, frame_maps, strict=False):
            ax.clear()
            if bins.ndim == 2:
                draw_arena_map(ax, run, rate_map, phase, norm)
            else:
                ax.plot(bins.centres, maps[0].T, color="0.75")
                ax.plot(bins.centres, frame_maps.T)
                ax.set(
                    xlabel=get_position_label(maps), ylabel=get_rate_label(maps), ylim=1.05 * norm.inverse(np.arange(2))
                )
        return []

    return FuncAnimation(figure, draw_frame, len(maps), interval=max(80, 4000 / len(maps)))
