"""Reader that combines the runs of a sweep into one dataset."""

import warnings
from collections.abc import Callable, Hashable
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, overload

import numpy as np
import pandas as pd
import xarray as xr
import yaml

from ammon.run import UnfinishedWarning, check_format_version, get_workspace_path, open_run
from ammon.stored_yaml import parse_yaml
from ammon.sweep_inputs import require_same_input


def open_sweep(folder: str | PathLike[str]) -> xr.Dataset:
    """Open all runs in the directory `folder` as one lazy dataset, with a dimension for each swept key.

    Variables that differ in length, such as event tables, are padded with NaN. An unfinished run is all NaN.
    The coordinates `status` and `file` hold each run's status and result path.
    """
    directory = Path(folder).resolve()
    index = parse_yaml((directory / "sweep.yaml").read_text())
    check_format_version(directory, index["format_version"])
    axes, files = _read_grid(directory, index)
    statuses = [_get_run_status(file) for file in files]
    finished_count = statuses.count("finished")
    if not finished_count:
        raise ValueError(f"none of the {len(files)} runs in {directory} is finished")
    if finished_count < len(files):
        warnings.warn(
            f"only {finished_count} of the {len(files)} runs in {directory} are finished",
            UnfinishedWarning,
            stacklevel=2,
        )
    runs = [open_run(file) if status == "finished" else None for file, status in zip(files, statuses, strict=True)]
    require_same_input([run for run in runs if run is not None], list(axes))
    sweep = _stack_runs([run if run is None else run.drop_vars("phase_name").chunk("auto") for run in runs], axes)
    shape = [len(labels) for labels in axes.values()]
    sweep.coords["file"] = (list(axes), np.reshape([str(file) for file in files], shape))
    sweep.coords["status"] = (list(axes), np.reshape(statuses, shape))
    sweep.attrs = {"status": "finished" if finished_count == len(files) else "unfinished"}

    def close_runs() -> None:
        for run in runs:
            if run is not None:
                run.close()

    sweep.set_close(close_runs)
    return sweep


@overload
def each_run(sweep: xr.Dataset, measure: Callable[[xr.Dataset], xr.Dataset | pd.DataFrame]) -> xr.Dataset: ...
@overload
def each_run(sweep: xr.Dataset, measure: Callable[[xr.Dataset], xr.DataArray | float]) -> xr.DataArray: ...
def each_run(sweep: xr.Dataset, measure: Callable[[xr.Dataset], Any]) -> xr.Dataset | xr.DataArray:
    """Apply `measure` to each finished run of `sweep`, or of a selection from it; the swept keys become dimensions."""
    results: list[xr.Dataset | None] = []
    is_data_array = False
    for file, status in zip(sweep["file"].values.flat, sweep["status"].values.flat, strict=True):
        if status != "finished":
            results.append(None)
            continue
        with open_run(file) as run:
            result = measure(run)
            if isinstance(result, pd.DataFrame):
                result = result.rename_axis("row").to_xarray()
            is_data_array = not isinstance(result, xr.Dataset)
            results.append((xr.DataArray(result).to_dataset(name="measure") if is_data_array else result).load())
    stacked_results = _stack_runs(results, {str(key): list(sweep[key].values) for key in sweep["file"].dims})
    return stacked_results["measure"] if is_data_array else stacked_results


def _get_run_status(file: Path) -> str:
    """Return the status of the result `file`. A result that is being recomputed is unfinished."""
    return (
        "unfinished"
        if (get_workspace_path(file) / "input.yaml").exists()
        else "finished"
        if file.exists()
        else "missing"
    )


def _read_grid(directory: Path, index: dict[str, Any]) -> tuple[dict[str, list[Any]], list[Path]]:
    """Return the labels of each key and the file of each grid point. Equal values, as 0.02 and 20 ms, are merged."""
    labels = {key: _make_axis_labels(values) for key, values in index["keys"].items()}
    files: dict[tuple[Any, ...], Path] = {}
    for point, name in zip(product(*labels.values()), index["files"], strict=True):
        if point not in files or _get_run_status(files[point]) != "finished":
            files[point] = directory / name
    axes = {key: list(dict.fromkeys(values)) for key, values in labels.items()}
    return axes, [files[point] for point in product(*axes.values())]


def _make_axis_labels(values: list[Any]) -> list[Any]:
    """Return `values` if all are numbers; otherwise the YAML text of each."""
    if all(isinstance(value, int | float) for value in values):
        return values
    return [
        value
        if isinstance(value, str)
        else yaml.safe_dump([value], default_flow_style=True, sort_keys=False).strip()[1:-1]
        for value in values
    ]


def _stack_runs(runs: list[xr.Dataset | None], axes: dict[str, list[Any]]) -> xr.Dataset:
    """Stack `runs` by index, since times can repeat. A coordinate gains the swept dimensions only if runs differ."""
    finished_runs = [run for run in runs if run is not None]
    if not finished_runs:
        raise ValueError("none of the selected runs is finished")
    dataset = xr.Dataset(coords=axes)
    sizes = {name: max(run.sizes.get(name, 0) for run in finished_runs) for run in finished_runs for name in run.dims}
    for name in dict.fromkeys(name for run in finished_runs for name in run.variables):
        run_variables = [None if run is None else run.variables.get(name) for run in runs]
        variables = [variable for variable in run_variables if variable is not None]
        is_coordinate = any(name in run.coords for run in finished_runs)
        if is_coordinate and all(variable.equals(variables[0]) for variable in variables):
            dataset.coords[name] = _pad_variable(variables[0], sizes)
            continue
        if any(variable.dims != variables[0].dims for variable in variables):
            raise ValueError(f"{name} does not have the same dimensions in all runs; open them with open_run")
        placeholder = xr.full_like(
            _pad_variable(variables[0], sizes), np.nan, object if variables[0].dtype.kind == "U" else float
        )
        data = np.stack(
            [(placeholder if variable is None else _pad_variable(variable, sizes)).data for variable in run_variables]
        )
        data = data.reshape(*map(len, axes.values()), *placeholder.shape)
        (dataset.coords if is_coordinate else dataset)[name] = xr.Variable(
            (*axes, *placeholder.dims), data, variables[0].attrs
        )
    return dataset


def _pad_variable(variable: xr.Variable, sizes: dict[Hashable, int]) -> xr.Variable:
    variable = variable.to_base_variable()
    if not variable.size:  # dask cannot pad an empty array, such as a table without events
        variable = variable.compute()
    pad_widths = {name: (0, sizes[name] - size) for name, size in variable.sizes.items() if size < sizes[name]}
    return variable.pad(pad_widths, keep_attrs=True) if pad_widths else variable
