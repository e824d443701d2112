"""Helpers for the place-field experiments. `pytest -s -m ""` prints every value, for seeds 1 to 3."""

import numpy as np
from ammon import measures


def assert_in_bounds(label, value, *, min_value=-np.inf, max_value=np.inf, **controls):
    """Assert that `value` is within [`min_value`, `max_value`] and that every value in `controls` is outside."""
    print(f"\n{label}: {value:.4g}", *(f"| {name}: {control:.4g}" for name, control in controls.items()))
    bounds = f"[{min_value}, {max_value}]"
    assert min_value <= value <= max_value, f"{label} is {value}; expected a value within {bounds}"
    for name, control in controls.items():
        assert control < min_value or control > max_value, (
            f"{label} is {control} for the control {name}; expected a value outside {bounds}"
        )


def get_bins(run, prefix="bin"):
    """Return the bins of the probe maps, or with `prefix` "epoch_bin" those of the rate maps along the path."""
    x, y = run[f"{prefix}_x"].values, run[f"{prefix}_y"].values
    return measures.Bins((x[0] + x[-1], y[0] + y[-1]), (len(y), len(x)))


def get_phase_index(run, phase):
    return list(run.phase.values).index(phase)


def get_probe_maps(run, population, phase):
    """Return the maps at the end of `phase`, with shape (cell, [heading,] y, x)."""
    last_index = np.flatnonzero(run.map_phase.values == get_phase_index(run, phase))[-1]
    return run[f"{population}_map"].values[last_index].astype(float)


def compute_epoch_maps(run, population, phase):
    """Return the smoothed rate maps of each epoch of `phase`, with shape (epoch, cell, y, x), and the occupancy."""
    epochs = np.flatnonzero(run.epoch_phase.values == get_phase_index(run, phase))
    occupancy = run.occupancy.values[epochs]
    activity = np.nan_to_num(run[f"{population}_rate_map"].values[epochs]) * occupancy[:, None]
    bins = get_bins(run, "epoch_bin")
    return np.array([measures.maps_from_sums(*sums, bins) for sums in zip(activity, occupancy, strict=True)]), occupancy


def compute_mean_correlation(reference_maps, maps, bins):
    """Return the mean map correlation over the cells that are active in `reference_maps`."""
    return measures.map_correlation(reference_maps, maps, bins)[measures.active_cells(reference_maps, bins)].mean()


def compute_median_information(maps, bins, occupancy=None):
    return np.median(measures.spatial_information(maps[measures.active_cells(maps, bins)], bins, occupancy))


def compute_single_field_fraction(maps, bins, min_peak=0.1):
    return np.mean(measures.count_fields(maps[measures.active_cells(maps, bins, min_peak)], bins) == 1)


def get_wiring_centres(run, projection):
    """Return the field centre that common_phase wiring assigns to each target, with shape (cell, 2)."""
    return np.column_stack([run[f"{projection}_centre_x"], run[f"{projection}_centre_y"]])


def compute_peak_errors(maps, bins, centres):
    """Return the distance from each map's peak to its entry in `centres`; infinity for a silent cell."""
    return np.nan_to_num(np.linalg.norm(measures.peak_positions(maps, bins) - centres, axis=-1), nan=np.inf)
