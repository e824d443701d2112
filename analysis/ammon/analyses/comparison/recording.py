"""The spike trains and the path of a recording, from arrays, files or pynapple objects."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from ammon.arrays import FloatArray, as_float_array
from ammon.measures import Spikes
from ammon.tracking.extras import import_optional
from ammon.tracking.track import Track

SpikeSource = str | PathLike[str] | Spikes | Mapping[Any, Any] | Iterable[ArrayLike]
PathSource = str | PathLike[str] | Track | tuple[ArrayLike, ArrayLike] | Any  # Any: a pynapple Tsd or TsdFrame


class SpikeTrains(NamedTuple):
    times_by_unit: dict[Any, FloatArray]  # s
    observed_intervals: list[FloatArray]  # each (interval, 2), s; a time is observed if it lies in one row of each


class RecordedPath(NamedTuple):
    time: FloatArray  # s, on the clock of the spikes
    positions: FloatArray  # (time, axis), m; all finite


def load_spike_trains(source: SpikeSource) -> SpikeTrains:
    intervals: list[ArrayLike] = []
    if isinstance(source, str | PathLike):
        source, intervals = _read_spike_file(Path(source))
    elif isinstance(source, Spikes):
        times, cells = np.asarray(source.times), np.asarray(source.cells)
        source = [times[cells == cell] for cell in range(source.cell_count)]
    elif hasattr(source, "time_support") and hasattr(source, "items"):  # a TsGroup of pynapple, which is no Mapping
        intervals = [source.time_support.values]
        source = dict(source.items())
    times_by_unit = {}
    for unit, train in source.items() if isinstance(source, Mapping) else enumerate(source):
        times = as_float_array(getattr(train, "t", train))
        if not times.ndim or times.squeeze().ndim > 1:
            raise ValueError(
                f"spikes must hold one vector of times for each unit, but unit {unit} is shaped {times.shape}"
            )
        times_by_unit[unit] = times[np.isfinite(times)]  # NaN pads the rows of a matrix
    if not any(map(len, times_by_unit.values())):
        raise ValueError(f"spikes holds {len(times_by_unit)} units and no spike")
    return SpikeTrains(times_by_unit, [as_float_array(rows).reshape(-1, 2) for rows in intervals])


def load_recorded_path(source: PathSource) -> RecordedPath:
    if isinstance(source, str | PathLike):
        time, positions = _read_path_file(Path(source))
    elif isinstance(source, Track):
        time, positions = source.start_time + source.time, source.positions
    elif isinstance(source, tuple | list) and len(source) == 2:
        time, positions = map(as_float_array, source)
    elif hasattr(source, "t") and hasattr(source, "values"):  # pynapple
        time, positions = source.t, source.values
    else:
        raise ValueError(
            f"path must be a file from ammon-import, a Track, (time, positions), a Tsd or a TsdFrame, "
            f"not {type(source).__name__}"
        )
    time, positions = as_float_array(time), as_float_array(positions)
    if time.ndim != 1 or positions.shape not in [time.shape, (len(time), 1), (len(time), 2)]:
        raise ValueError(
            f"path has times shaped {time.shape} and positions {positions.shape}; expected (n,) and (n,) or (n, 2)"
        )
    positions = positions.reshape(len(time), -1)
    is_valid = np.isfinite(time + positions.sum(axis=1))
    if is_valid.sum() < 2 or np.any(np.diff(time[is_valid]) < 0):
        raise ValueError("path must have at least 2 finite samples, at times that do not decrease")
    return RecordedPath(time[is_valid], positions[is_valid])


def _read_path_file(path: Path) -> tuple[FloatArray, FloatArray]:
    if path.suffix.lower() != ".nc":
        raise ValueError(f"path {path} is not a .nc file; convert it with ammon-import")
    with xr.open_dataset(path, engine="netcdf4", decode_times=False, decode_timedelta=False) as dataset:
        for name, unit in {"time": "s", "x": "m"}.items():
            if name not in dataset or dataset[name].attrs.get("units", unit) != unit:
                raise ValueError(f"path {path} lacks the variable {name} in {unit}; convert it with ammon-import")
        time = as_float_array(dataset["time"]) + _get_start_time(dataset.attrs)
        return time, np.column_stack([dataset[axis] for axis in "xy" if axis in dataset])


def _get_start_time(attributes: Mapping[str, Any]) -> float:
    """Return the tracking file's time at time 0 of the path. Version 0.1.0 stored it only in `history`."""
    match = re.search(r"^time 0 of the path is (\S+) s in the file$", attributes.get("history", ""), re.MULTILINE)
    return float(attributes.get("start_time", match[1] if match else 0))


def _read_spike_file(path: Path) -> tuple[dict[Any, ArrayLike], list[ArrayLike]]:
    """Return the spike times of each unit, and the observed intervals."""
    readers = {".nwb": _read_nwb_units, ".npz": _read_npz_units}
    if path.suffix.lower() not in readers:
        raise ValueError(f"spikes file {path} must end in {' or '.join(readers)}")
    return readers[path.suffix.lower()](path)


def _read_nwb_units(path: Path) -> tuple[dict[Any, ArrayLike], list[ArrayLike]]:
    with import_optional("pynwb", "nwb").NWBHDF5IO(str(path), "r", load_namespaces=True) as file:
        units = file.read().units
        if units is None or "spike_times" not in units.colnames:
            raise ValueError(f"{path} has no units table with spike_times")
        times_by_unit = dict(zip(units.id[:].tolist(), units["spike_times"][:], strict=True))
        if len(times_by_unit) < len(units):
            raise ValueError(f"the units table of {path} repeats an id; pass its spike_times column as spikes")
        return times_by_unit, list(units["obs_intervals"][:]) if "obs_intervals" in units.colnames else []


def _read_npz_units(path: Path) -> tuple[dict[Any, ArrayLike], list[ArrayLike]]:
    """Read the layout of pynapple's TsGroup.save, without its pickled metadata."""
    with np.load(path) as file:
        if not {"t", "index"} <= set(file) or file["t"].shape != file["index"].shape:
            raise ValueError(
                f"{path} must hold the arrays t (s) and index (the unit), with one entry per spike; "
                f"it holds {', '.join(file)}"
            )
        times, units = file["t"], file["index"]
        intervals: list[ArrayLike] = [np.column_stack([file["start"], file["end"]])] if "start" in file else []
    return {unit.item(): times[units == unit] for unit in np.unique(units)}, intervals
