"""Times rate maps and spatial information against pynapple, on a result of the simulator.

Both start from the file and use the same bins, without smoothing. Ammon interpolates the path between samples and
pynapple does not, so their values are compared on a second run, which is sampled at every step. Peak memory is measured
in a new process on a run ten times as long. AMMON is the simulator's path. The exit status is 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import ammon
import numpy as np
import yaml
from ammon.arrays import FloatArray, as_float_array
from program import AMMON, ROOT, print_header, print_row

BIN_COUNT = 25  # along each side of the 1 m box
MIN_SPEEDUP, MAX_PEAK_BYTES = 2.0, 1e9


def simulate_foraging(result_path: Path, cell_count: int, duration: float, dt: float = 0.1) -> Path:
    """Simulate place cells for `duration` seconds, recording all rates every 0.5 s and all spikes."""
    config = {
        "dt": dt,
        "arena": {"type": "box", "width": 1},
        "motion": "forage",
        "populations": {"ca3": {"type": "place", "size": cell_count, "spike_rate": 10}},
        "phases": [{"name": "forage", "duration": duration}],
        "record": {"cells": "all", "ca3_spikes": True, "ca3_rate_map": False},
    }
    input_path = result_path.with_suffix(".yaml")
    input_path.write_text(yaml.safe_dump(config))
    command: list[str | Path] = [AMMON, "run", input_path, "-o", result_path, "--progress", "none"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return result_path


def compute_information_with_ammon(result_path: Path, activity_type: str) -> FloatArray:
    """Return each cell's spatial information in bit/spike. `activity_type` is "rates" or "spikes"."""
    make_maps = ammon.rate_maps if activity_type == "rates" else ammon.spike_maps
    with ammon.open_run(result_path) as run:
        return as_float_array(ammon.spatial_information(make_maps(run, bin_size=1 / BIN_COUNT, smoothing=0)))


def compute_information_with_pynapple(result_path: Path, activity_type: str) -> FloatArray:
    import pynapple  # imported here, so that it does not count towards measure_peak_bytes

    with ammon.open_run(result_path) as run, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns that the mean rate is computed from the maps, as it is in Ammon
        times = run["time"].values
        interval = pynapple.IntervalSet(times[0], times[-1])
        positions = pynapple.TsdFrame(times, np.column_stack([run["x"], run["y"]]), time_support=interval)
        if activity_type == "rates":
            activity = pynapple.TsdFrame(times, run["ca3_rate"].values, time_support=interval)
        else:
            spikes = pynapple.Tsd(run["ca3_spike_time"].values, run["ca3_spike_cell"].values, time_support=interval)
            activity = spikes.to_tsgroup()
        maps = pynapple.compute_tuning_curves(activity, positions, bins=BIN_COUNT, range=[(0, 1), (0, 1)])
        maps.attrs.pop("rates", None)
        return as_float_array(pynapple.compute_mutual_information(maps)["bits/spike"])


def compute_information_with_octave(result_path: Path, activity_type: str) -> FloatArray:
    """Use the MATLAB package. The time of this call includes Octave's start-up."""
    maps = f"ammon.rate_maps(ammon.open_run(getenv('RUN')), 'ca3', 'from', '{activity_type}', 'smoothing', 0)"
    code = f"pkg load netcdf; printf('%.12g\\n', ammon.spatial_information({maps}))"
    command: list[str | Path] = ["octave-cli", "--no-init-file", "--path", ROOT / "analysis/matlab", "--eval", code]
    environment = os.environ | {"RUN": str(result_path)}
    process = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    return as_float_array([float(token) for token in process.stdout.split()])


def time_analysis(
    compute_information: Callable[[Path, str], FloatArray], result_path: Path, activity_type: str, repeat_count: int
) -> tuple[float, FloatArray]:
    """Return the minimum time in seconds, and the computed values."""
    elapsed_times = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        information = compute_information(result_path, activity_type)
        elapsed_times.append(time.perf_counter() - start_time)
    return min(elapsed_times), information


def measure_peak_bytes(result_path: Path, activity_type: str) -> int:
    """Return a child process's VmHWM; its getrusage would include the memory of this process."""
    command = [sys.executable, __file__, "--print-memory", str(result_path), activity_type]
    process_status = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return 1024 * int(process_status.split("VmHWM:")[1].split()[0])


def report_activity_type(
    activity_type: str, accuracy_path: Path, timing_path: Path, memory_path: Path, repeat_count: int
) -> bool:
    """Print one table row and return whether all targets are met. Each path is the result file for one measure."""
    # These two calls are also the warm-up.
    differences = np.abs(
        compute_information_with_pynapple(accuracy_path, activity_type)
        - compute_information_with_ammon(accuracy_path, activity_type)
    )
    (ammon_time, ammon_information), (pynapple_time, _), (octave_time, octave_information) = (
        time_analysis(function, timing_path, activity_type, repeat_count)
        for function in (
            compute_information_with_ammon,
            compute_information_with_pynapple,
            compute_information_with_octave,
        )
    )
    speedup, peak_bytes = pynapple_time / ammon_time, measure_peak_bytes(memory_path, activity_type)
    times = f"{ammon_time:.2f}", f"{pynapple_time:.2f}", f"{speedup:.1f}"
    print_row([activity_type, *times, f"{np.nanmax(differences):.1g}", f"{peak_bytes / 1e6:.0f}", f"{octave_time:.2f}"])
    # The median, because pynapple drops the few spikes after the last sample of the path.
    matches_pynapple = np.nanmedian(differences) < 1e-6
    matches_octave = np.nanmax(np.abs(ammon_information - octave_information)) < 1e-5
    return bool(matches_pynapple and matches_octave) and speedup >= MIN_SPEEDUP and peak_bytes < MAX_PEAK_BYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", dest="cell_count", type=int, default=10_000)
    parser.add_argument("--minutes", dest="duration_minutes", type=float, default=30)
    parser.add_argument("--repeats", dest="repeat_count", type=int, default=2)
    parser.add_argument("--print-memory", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.print_memory:
        compute_information_with_ammon(Path(options.print_memory[0]), options.print_memory[1])
        print(Path("/proc/self/status").read_text())
        return 0

    duration = 60 * options.duration_minutes
    all_targets_met = True
    with tempfile.TemporaryDirectory() as directory:
        result_paths = (
            simulate_foraging(Path(directory, "accuracy.nc"), 200, 1800, dt=0.5),
            simulate_foraging(Path(directory, "timing.nc"), options.cell_count, duration),
            simulate_foraging(Path(directory, "memory.nc"), options.cell_count, 10 * duration),
        )
        print(f"{options.cell_count} cells, {options.duration_minutes:g} min, {BIN_COUNT} x {BIN_COUNT} bins")
        time_headers = "Ammon (s)", "pynapple (s)", "Speed-up"
        print_header("From", *time_headers, "Max difference (bit/spike)", "MB at 10x", "Octave (s)")
        for activity_type in ("rates", "spikes"):
            all_targets_met &= report_activity_type(activity_type, *result_paths, options.repeat_count)
    print("All targets are met." if all_targets_met else "A target is missed.")
    return 0 if all_targets_met else 1


if __name__ == "__main__":
    sys.exit(main())
