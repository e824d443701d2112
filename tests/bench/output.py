"""Times the writing and joining of large recordings: a run that records all cells at every step, less one of one cell.

It runs in one job, or stops half way and resumes, so that it joins two segments. The control is two independent
processes that each write half as much: they show what can be gained from two cores of this machine. TMPDIR selects the
file system.
"""

import argparse
import itertools
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import AMMON, DT, Overrides, get_workload_path, measure_command, measure_run, print_header, print_row

CELL_COUNT = 20_000
POPULATIONS: dict[str, Overrides] = {"dense": {"type": "grid"}, "sparse": {"type": "place", "width": 0.1}}


def measure_jobs(
    overrides: Overrides, duration: float, rank_count: int, job_count: int, executable: str
) -> tuple[float, int]:
    """Return the wall time and the size of the result."""
    with tempfile.TemporaryDirectory() as directory:
        output_path = Path(directory, "run.nc")
        first_job = measure_run(
            get_workload_path("spatial"),
            overrides | {"phases": [{"name": "run", "duration": duration}]},
            rank_count,
            output_path=output_path,
            extra_arguments=["--stop-at", str(duration / job_count)],
            executable=executable,
        )
        second_job = measure_command(["resume", output_path], rank_count, executable=executable)
        return first_job.wall_time + second_job.wall_time, output_path.stat().st_size


def measure_output(kind: str, byte_count: float, job_count: int, executable: str) -> tuple[list[float], int]:
    """Return the time that recording adds on one rank, on two, and in the control; and the size of the result."""
    duration = round(byte_count / 4 / CELL_COUNT * DT)
    populations = {"grid": None, "place": POPULATIONS[kind] | {"size": CELL_COUNT}}
    record = {"every": DT, "accumulate": False, "maps": {"count": 0}}

    def measure_processes(cells: int | str, rank_count: int, process_count: int) -> tuple[float, int]:
        overrides = {"populations": populations, "record": record | {"cells": cells}}
        with ThreadPoolExecutor() as executor:
            arguments = overrides, duration / process_count, rank_count, job_count, executable
            futures = [executor.submit(measure_jobs, *arguments) for _ in range(process_count)]
            return max(future.result() for future in futures)

    runs = [(measure_processes(1, *counts), measure_processes("all", *counts)) for counts in ((1, 1), (2, 1), (1, 2))]
    return [full[0] - base[0] for base, full in runs], runs[0][1][1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", dest="byte_count", type=float, default=2e9, help="of the recording, uncompressed")
    parser.add_argument("--repeats", dest="repeat_count", type=int, default=9)
    parser.add_argument("--executable", default=AMMON)
    options = parser.parse_args()
    cases = list(itertools.product(POPULATIONS, (1, 2)))
    repeats = [  # the cases alternate, so that each samples the machine's load over the whole benchmark
        [measure_output(kind, options.byte_count, job_count, options.executable) for kind, job_count in cases]
        for _ in range(options.repeat_count)
    ]
    print_header(
        "Rates", "Segments", "Result (MB)", "One rank (s)", "Two ranks (s)", "Ratio", "Control's ratio", "Each ratio"
    )
    for case, runs in zip(cases, zip(*repeats, strict=True), strict=True):
        one_time, two_time, control_time = (statistics.median(times[n] for times, _ in runs) for n in range(3))
        ratios = (f"{one_time / time:.2f}" for time in (two_time, control_time))
        each_ratio = " ".join(f"{times[0] / times[1]:.2f}" for times, _ in runs)
        print_row([*case, f"{runs[0][1] / 1e6:.0f}", f"{one_time:.1f}", f"{two_time:.1f}", *ratios, each_ratio])


if __name__ == "__main__":
    main()
