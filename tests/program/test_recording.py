"""The output file's variable names and attributes, and the selection of recorded data."""

import numpy as np
import pytest
import xarray as xr
import yaml
from ammon.run import get_input
from harness import assert_identical, run_ammon
from small_circuits import make_mixed_circuit, make_predictive_circuit, make_tabular_circuit

SMALL_RUN = {"phases.learn.duration": 5, "populations.ca1.size": 300, "projections.schaffer.afferents": 20}
SMALL_RUN |= {"projections.temporoammonic.afferents": 10, "populations.ca3.size": 290, "populations.ta.size": 40}


@pytest.mark.parametrize(("name", "axes"), [("predictive_map", "x"), ("predictive_map_box", "yx")])
def test_default_output_has_expected_dimensions_and_coordinates(runner, name, axes):
    run = runner.run(name, SMALL_RUN)
    assert run.ca1_map.dims == ("map_time", "ca1_cell", *(f"bin_{axis}" for axis in axes))
    assert run.ca1_rate.dims == ("time", "ca1_cell")
    assert ("y" in run) == ("y" in axes)
    for axis in axes:
        assert run[axis].dims == ("time",)
        assert run[f"ca1_teacher_{axis}"].dims == ("ca1_cell",)
    np.testing.assert_allclose(run.time, 0.5 * np.arange(10))
    np.testing.assert_allclose(run.map_time, np.linspace(0, 5, 11))
    block_edges = np.arange(257) * 300 // 256
    assert ((block_edges[:-1] <= run.ca1_cell) & (run.ca1_cell < block_edges[1:])).all()
    np.testing.assert_array_equal(run.ca1_teacher, run.ca1_cell % 290)
    assert run.sizes["ta_cell"] == 40


def test_teacher_centre_equals_source_cell_centre(runner):
    run = runner.run(make_mixed_circuit())
    for axis in "xy":
        np.testing.assert_array_equal(run[f"ca1_teacher_{axis}"], run[f"ca3_centre_{axis}"][run.ca1_teacher])


@pytest.mark.parametrize("circuit", [make_predictive_circuit(), make_mixed_circuit(), make_tabular_circuit()])
@pytest.mark.parametrize("reader_options", [{}, {"decode_timedelta": True}], ids=["default", "decode_timedelta"])
def test_variables_have_units_and_long_name_and_times_load_as_seconds(runner, circuit, reader_options):
    with xr.open_dataset(runner.run_to_file(circuit), **reader_options) as run:
        for name, variable in run.variables.items():
            assert variable.attrs["units"], name
            assert variable.attrs["long_name"], name
            if name.endswith(("time", "_start", "_end")):
                assert (variable.dtype, variable.attrs["units"]) == (np.float64, "s"), name
        assert run.x.attrs["units"] == ("1" if "visited_state" in run else "m")


def test_attributes_record_provenance(runner):
    run = runner.run("predictive_map", SMALL_RUN | {"seed": 7, "projections.schaffer.rule.horizon": 4})
    assert (run.attrs["seed"], run.attrs["dt"], run.attrs["status"]) == (7, 0.01, "finished")
    assert run_ammon("--version").stdout.split() == ["ammon", run.attrs["ammon_version"]]
    rule = get_input(run)["projections"]["schaffer"]["rule"]
    assert (rule["horizon"], rule["eta"]) == (4, "auto")
    derived_values = yaml.safe_load(run.attrs["derived"])
    assert derived_values["populations.ca1.plateau.interval"] == 2
    assert derived_values["populations.ca1.plateau.threshold"] == pytest.approx(0.025 / 4)
    assert derived_values["projections.schaffer.rule.teacher_weight"] == 0.0625


@pytest.mark.parametrize("circuit", [make_mixed_circuit(feedback=True), make_tabular_circuit()])
def test_rerun_from_output_is_identical(runner, circuit):
    output = runner.run_to_file(circuit, {"seed": 5})
    rerun = runner.run(output)
    assert_identical(runner.run(circuit, {"seed": 5}), rerun)
    assert rerun.attrs["seed"] == 5


def test_variable_supports_own_interval_and_cell_selection(runner):
    full_run = runner.run(make_predictive_circuit())
    record = {
        "every": 0.5,
        "path": 0.1,
        "ca1_cell": [7, 2],
        "ta_rate": False,
        "ca1_tuft_drive": {"every": 0.03, "cells": [0, 10]},
        "schaffer_weight": {"every": 2, "cells": [4]},
    }
    run = runner.run(make_predictive_circuit() | {"record": record})
    assert "ta_rate" not in run
    assert "ca1_soma_drive" not in run
    np.testing.assert_array_equal(run.x, full_run.x[::10])
    np.testing.assert_array_equal(run.ca1_rate, full_run.ca1_rate[::50, [2, 7]])
    np.testing.assert_array_equal(run.ca1_rate_time, full_run.time[::50])
    np.testing.assert_array_equal(run.ca1_tuft_drive, full_run.ca1_tuft_drive[::3, [0, 10]])
    np.testing.assert_array_equal(run.ca1_tuft_drive_cell, [0, 10])
    np.testing.assert_array_equal(run.schaffer_weight_time, [0, 2, 4, 6])
    np.testing.assert_array_equal(run.schaffer_weight, full_run.schaffer_weight[::2, full_run.schaffer_target == 4])
    np.testing.assert_array_equal(
        run.ca1_plateau_time, full_run.ca1_plateau_time[full_run.ca1_plateau_cell.isin([2, 7])]
    )


def test_synapses_and_events_are_sorted_and_unique(runner):
    run = runner.run(make_predictive_circuit())
    synapses = list(zip(run.schaffer_target.values, run.schaffer_source.values, strict=True))
    assert synapses == sorted(set(synapses))
    assert np.bincount(run.schaffer_target).tolist() == [13] * 11
    events = list(zip(run.ca1_plateau_time.values, run.ca1_plateau_cell.values, strict=True))
    assert len(events) > 20
    assert events == sorted(set(events))
    np.testing.assert_allclose(run.ca1_plateau_x, run.x.sel(time=run.ca1_plateau_time), atol=1e-6)


def test_map_equals_weight_snapshot_times_input_map(runner):
    run = runner.run(make_predictive_circuit())
    weights = np.zeros((11, 37))
    for time in run.map_time:
        weights[run.schaffer_target, run.schaffer_source] = run.schaffer_weight.sel(schaffer_weight_time=time)
        drive = weights @ run.ca3_map.sel(map_time=time).values
        np.testing.assert_allclose(run.ca1_map.sel(map_time=time), np.where(drive < 1e-4, 0, drive), atol=1e-6)
    assert (run.ca1_map[0] != run.ca1_map[1]).any()


@pytest.mark.parametrize(("size", "cell_count"), [(1024, 256), (1280, 256), (1792, 256), (1000, 100), (6000, 50)])
def test_recorded_cells_cover_every_residue(runner, size, cell_count):
    """Landmarks, grid modules and boundary distances are assigned by index modulo a count."""
    source = {"populations": {"a": {"type": "patterns", "size": size, "rates": [[1]]}}, "record": {"cells": cell_count}}
    source["phases"] = [{"name": "run", "duration": 0.01}]

    def compute_rarest_fraction(cells):
        return min(np.bincount(cells % modulus, minlength=modulus).min() * modulus for modulus in range(2, 8)) / len(
            cells
        )

    assert compute_rarest_fraction(runner.run(source).a_cell.values) > 0.4
    assert compute_rarest_fraction(runner.run(source, {"record.spacing": "even"}).a_cell.values) == 0
