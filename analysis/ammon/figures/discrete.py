"""Figures of the successor matrix of a discrete arena, and of quantities derived from it."""

import numpy as np
import xarray as xr
from matplotlib.figure import FigureBase

from ammon.analyses.labels import bins_of, get_cell_centres
from ammon.analyses.maps import probe_maps
from ammon.analyses.prediction import eigenvectors, value_map
from ammon.figures.predictive import draw_score, select_example_cells
from ammon.figures.style import ORANGE, draw_arena_map
from ammon.phases import find_last_recorded_phase
from ammon.plots.axes import draw_image, make_colour_norm

OCCUPANCY_LABEL = "discounted future occupancy"


def draw_successor_matrix(figure: FigureBase, run: xr.Dataset, reference_maps: xr.DataArray, score: xr.Dataset) -> None:
    bins, probes = bins_of(reference_maps), probe_maps(run, str(reference_maps.name))
    matrices = [bins.flatten(maps).T for maps in (probes[0], probes[-1], reference_maps)]
    relative_error = np.linalg.norm(matrices[1] - matrices[2]) / np.linalg.norm(matrices[2])
    figure.suptitle(f"The learned successor matrix is within {relative_error:.1%} of the exact one")
    *axes, score_ax = figure.subplots(1, 4)
    norm = make_colour_norm(np.stack(matrices))
    for ax, title, matrix in zip(axes, ("before learning", "after learning", "exact"), matrices, strict=True):
        image = draw_image(ax, matrix, (-0.5, matrix.shape[1] - 0.5, -0.5, len(matrix) - 0.5), norm)
        ax.set(title=title, xlabel="cell", ylabel="state" if ax is axes[0] else "")
        ax.locator_params(integer=True)
    figure.colorbar(image, ax=axes, label=OCCUPANCY_LABEL, pad=0.02)
    draw_score(score_ax, score)


def draw_readouts(figure: FigureBase, run: xr.Dataset, reference_maps: xr.DataArray) -> None:
    """Draw fields, eigenvectors and value maps, all computed from the learned 2D maps."""
    phase = find_last_recorded_phase(run)
    learned_maps = probe_maps(run, str(reference_maps.name))[-1].load()
    figure.suptitle("Read from the learned map: fields, eigenvectors, and the value of a reward")
    centres = get_cell_centres(learned_maps)
    min_corner, extent = centres.min(axis=0), np.ptp(centres, axis=0)
    target_positions = min_corner + extent * np.array([(0.1, 0.1), (0.9, 0.1), (0.4, 0.1), (0.5, 0.9), (0.9, 0.7)])
    rewards = centres[np.linalg.norm(centres - target_positions[:, None], axis=-1).argmin(axis=1)]
    example_maps, vectors = (
        learned_maps.isel(cell=select_example_cells(run, learned_maps, reference_maps)),
        eigenvectors(learned_maps, 6)[1:],
    )
    value_maps = [np.log10(value_map(learned_maps, reward).clip(1e-4)) + 4 for reward in rewards]
    rows = [
        (
            "fields",
            list(example_maps),
            [f"cell {cell}" for cell in example_maps["cell"].values],
            OCCUPANCY_LABEL.replace(" occ", "\nocc"),
        ),
        ("eigenvectors", list(vectors), [f"number {index + 2}" for index in range(len(vectors))], "component"),
        ("value, V = M R", value_maps, [f"reward at {x:.2g}, {y:.2g}" for x, y in rewards], "log10 value"),
    ]
    axes = figure.subplots(3, 5)
    for row_axes, (name, maps, titles, label) in zip(axes, rows, strict=True):
        norm = make_colour_norm(np.stack(maps))
        for ax in row_axes:
            ax.set(xticks=[], yticks=[], frame_on=False)
        for ax, rate_map, title in zip(row_axes, maps, titles, strict=False):
            image = draw_arena_map(ax, run, rate_map, phase, norm)
            ax.set_title(title, fontsize="small")
        row_axes[0].set_ylabel(name)
        colorbar = figure.colorbar(image, ax=row_axes, label=label, pad=0.02, aspect=10)
    colorbar.set_ticks(range(5), labels=[str(exponent) for exponent in range(-4, 1)])
    for ax, reward in zip(axes[2], rewards, strict=True):
        ax.plot(*reward, "*", color=ORANGE, markersize=9, markeredgecolor="black", markeredgewidth=0.4)
