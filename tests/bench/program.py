"""Runs the ammon executable for the benchmarks and measures its time and memory. AMMON gives its default path."""

import csv
import json
import math
import os
import re
import resource
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "inputs"
AMMON = os.environ.get("AMMON", str(ROOT / "build" / "ammon"))
DT = 0.01  # s; the default time step, which every input in inputs/bench uses
EXIT_STOPPED = 75
STEP_EVENTS = ("Move", "Inputs", "Exchange", "Transmit", "Integrate", "Learn", "Plateaus", "Record")
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",  # or else mpirun sleeps for 1 or 2 s after a stopped run
}
BYTES_PER_UNIT = {"MB": 1e6, "GB": 1e9}

Overrides = dict[str, Any]


@dataclass
class Measurement:
    """Resource usage of one command. Times are in s. `peak_bytes` and the event times are maxima over the ranks."""

    wall_time: float
    cpu_time: float
    peak_bytes: float
    wiring_time: float = 0
    stepping_time: float = 0  # includes probes, whose steps log the same events
    source_time: float = 0  # the part of stepping_time in which input cells fire, and their rates are packed
    synapse_visit_count: float = 0  # each synapse counts once for each step in which it transmits


def measure_command(
    arguments: Sequence[object],
    rank_count: int = 1,
    *,
    executable: str = AMMON,
    log_events: bool = False,
    command_prefix: Sequence[str] = (),
) -> Measurement:
    """Run `executable` with `arguments`. `command_prefix` precedes the executable, or mpirun if there is one.

    The event fields of the result are 0 unless `log_events` is set, which adds overhead.
    """
    with tempfile.TemporaryDirectory() as directory:
        peak_path, log_path = Path(directory, "peak"), Path(directory, "events.csv")
        launcher = ["mpirun", "--oversubscribe", "-n", str(rank_count)] if rank_count > 1 else []
        command = ["time", "-qf%M", f"-o{peak_path}", *command_prefix, *launcher, executable, *map(str, arguments)]
        command += ["--progress", "none"]
        command += ["-log_view", f":{log_path}:ascii_csv"] if log_events else []
        environment = os.environ | MPI_ENVIRONMENT | {"OMPI_MCA_orte_tmpdir_base": directory}
        wall_start, cpu_start = time.perf_counter(), _get_child_cpu_time()
        process = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        wall_time, cpu_time = time.perf_counter() - wall_start, _get_child_cpu_time() - cpu_start
        if process.returncode not in (0, EXIT_STOPPED):
            raise RuntimeError(process.stderr.strip() or f"status {process.returncode}")
        event_totals = _read_event_log(log_path) if log_events else ()
        return Measurement(wall_time, cpu_time, 1024 * float(peak_path.read_text()), *event_totals)


def measure_run(
    input_path: Path,
    overrides: Overrides,
    rank_count: int = 1,
    *,
    output_path: Path | None = None,
    extra_arguments: Sequence[str] = (),
    **options: Any,
) -> Measurement:
    """Measure `ammon run`. The output is deleted unless `output_path` is set. `options` go to `measure_command`."""
    with tempfile.TemporaryDirectory() as directory:
        arguments = ["run", input_path, "-o", output_path or Path(directory, "run.nc"), "--force"]
        return measure_command([*arguments, *format_overrides(overrides), *extra_arguments], rank_count, **options)


def estimate_memory(input_path: Path, overrides: Overrides, rank_count: int = 1) -> float:
    """Return the bytes per rank that `ammon check` estimates, or infinity if it rejects the input."""
    command = [AMMON, "check", str(input_path), f"--ranks={rank_count}", *format_overrides(overrides)]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    match = re.search(r"memory per rank: (\S+) (\w+)", process.stdout)
    return float(match[1]) * BYTES_PER_UNIT.get(match[2], math.inf) if match else math.inf


def get_workload_path(name: str) -> Path:
    return INPUTS / "bench" / f"{name}.yaml"


def read_input(input_path: Path) -> dict[str, Any]:
    config: dict[str, Any] = yaml.safe_load(input_path.read_text())
    return config


def count_afferents(config: Mapping[str, Any]) -> int:
    """Return the number of synapses per target cell, for an input whose projections all have the same target."""
    return sum(projection["afferents"] for projection in config["projections"].values())


def format_overrides(overrides: Overrides) -> list[str]:
    return [f"--set={key}={json.dumps(value)}" for key, value in overrides.items()]


def override_duration(duration: float) -> Overrides:
    """Return the override that sets the phase `learn` to `duration` simulated seconds."""
    return {"phases.learn.duration": duration}


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*column_names: str) -> None:
    print()
    print_row(column_names)
    print_row(["---"] * len(column_names))


def _get_child_cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _read_event_log(log_path: Path) -> tuple[float, float, float, float]:
    """Return the event fields of `Measurement`, in order, from PETSc's CSV log."""
    wiring_time, synapse_visit_count = 0.0, 0.0
    source_time_by_rank: dict[str, float] = defaultdict(float)
    rows = list(csv.DictReader(log_path.read_text().splitlines()))
    # Pack is within Exchange or Learn. Release 0.1.0 lacks it, so its whole exchange counts, which favours it.
    pack_event = "Pack" if any(row["Event Name"] == "AmmonPack" for row in rows) else "Exchange"
    stepping_time_by_rank: dict[str, float] = defaultdict(float)
    for row in rows:
        event = (row["Event Name"] or "").removeprefix("Ammon")
        if event == "Wire":
            wiring_time = max(wiring_time, float(row["Time"]))
        if event in ("Inputs", pack_event):
            source_time_by_rank[row["Rank"]] += float(row["Time"])
        if event == "Transmit":
            synapse_visit_count += float(row["FLOP"]) / 2
        if event in STEP_EVENTS:
            stepping_time_by_rank[row["Rank"]] += float(row["Time"])
    stepping_time, source_time = (
        max(times.values(), default=0.0) for times in (stepping_time_by_rank, source_time_by_rank)
    )
    return wiring_time, stepping_time, source_time, synapse_visit_count
