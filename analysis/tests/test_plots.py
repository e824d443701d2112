"""Plots draw the data at the correct coordinates, on the given axes, with units."""

import numpy as np
import pytest
from ammon import plots
from ammon.measures import Bins
from ammon.walls import box_walls
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

TRACK, BOX = Bins.track(3, 1), Bins.box(3, 2, 1)


@pytest.fixture
def ax():
    axes = Figure().add_subplot()
    yield axes
    axes.figure.draw_without_rendering()


def get_image_data(ax):
    return ax.images[0].get_array().filled(np.nan)


def get_labels(ax):
    """Return the labels of x, y and the colour bar."""
    return ax.get_xlabel(), ax.get_ylabel(), ax.figure.axes[-1].get_ylabel()


def test_plot_path_draws_all_samples_and_walls(ax):
    positions = np.random.default_rng(0).random((1000, 2))
    assert plots.plot_path(positions, box_walls(1, 1), time=np.arange(1000), ax=ax) is ax
    segments, walls = (collection.get_segments() for collection in ax.collections)
    assert_allclose(np.concatenate([positions[:1], *(segment[1:] for segment in segments)]), positions)
    assert len(walls) == 4
    assert get_labels(ax) == ("x (m)", "y (m)", "time (s)")


def test_plot_map_draws_first_row_at_bottom(ax):
    rate_map = [[1, 2, np.nan], [4, 5, 6]]
    assert plots.plot_map(rate_map, BOX, label="rate (Hz)", ax=ax) is ax
    assert_allclose(get_image_data(ax), rate_map)
    assert (ax.images[0].origin, list(ax.images[0].get_extent())) == ("lower", [0, 3, 0, 2])
    assert get_labels(ax) == ("x (m)", "y (m)", "rate (Hz)")


def test_plot_map_draws_1d_map_as_line(ax):
    assert_allclose(plots.plot_map([1, 5, 2], TRACK, ax=ax).lines[0].get_xydata(), [(0.5, 1), (1.5, 5), (2.5, 2)])


def test_gallery_shares_symmetric_scale_for_signed_maps():
    axes = plots.plot_map_gallery([np.ones((2, 3)), np.full((2, 3), -4)], BOX, axes=list(Figure().subplots(1, 2)))
    assert [ax.images[0].get_clim() for ax in axes] == [(-4, 4), (-4, 4)]


def test_fields_are_sorted_and_scaled_with_silent_cells_last(ax):
    plots.plot_sorted_fields([[0, 0, 0], [0, 1, 2], [4, 1, 0]], TRACK, ax=ax)
    assert_allclose(get_image_data(ax), [[1, 0.25, 0], [0, 0.5, 1], [0, 0, 0]])


def test_plateaus_are_marked_at_their_lap_and_position(ax):
    plots.plot_field_by_lap(np.ones((5, 3)), TRACK, plateau_laps=[1, 3], plateau_positions=[2.5, 0.2], ax=ax)
    assert_allclose(ax.collections[0].get_offsets(), [(2.5, 1), (0.2, 3)])
    assert ax.get_ylim() == (4.5, -0.5)


def test_raster_plots_spike_time_and_cell(ax):
    assert_allclose(plots.plot_raster([0.5, 2], [3, 0], ax=ax).lines[0].get_xydata(), [(0.5, 3), (2, 0)])


@pytest.mark.parametrize("weights", [csr_array([[0, 2, 0], [1, 0, 3]]), [[np.nan, 2, np.nan], [1, np.nan, 3]]])
def test_absent_synapses_are_nan(ax, weights):
    assert_allclose(get_image_data(plots.plot_weights(weights, ax=ax)), [[np.nan, 2, np.nan], [1, np.nan, 3]])


def test_large_sparse_matrix_is_averaged_in_blocks(ax):
    plots.plot_weights(csr_array(([1.0, 3.0], ([0, 1], [999_999, 999_998])), shape=(10**6, 10**6)), ax=ax)
    assert get_image_data(ax)[0, -1] == 2


def test_learning_curve_is_the_mean_of_the_runs(ax):
    plots.plot_learning_curve([0, 60], [[0.2, 0.8], [0.4, 1.0]], ax=ax)
    assert_allclose(ax.lines[0].get_xydata(), [(0, 0.3), (60, 0.9)])
