"""Measures peak memory per rank, and messages and bytes per step. Ranks may outnumber cores, so it reports no times.

Open MPI's monitoring counts the point-to-point messages that implement each collective call. The counts of a run of
duration 0 are subtracted.
"""

import argparse
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from program import DT, Overrides, get_workload_path, measure_run, override_duration, print_header, print_row


class Traffic(NamedTuple):
    peak_bytes: float  # the maximum over the ranks
    message_count: float
    byte_count: float


def measure_total_traffic(input_path: Path, overrides: Overrides, rank_count: int) -> Traffic:
    """Return the messages and bytes that all ranks send in one run."""
    with tempfile.TemporaryDirectory() as directory:
        mca_parameters = {
            "pml": "ob1,monitoring",
            "pml_monitoring_enable": 1,
            "pml_monitoring_enable_output": 3,
            "pml_monitoring_filename": f"{directory}/traffic",
            "mpi_yield_when_idle": 1,
        }
        assignments = [f"OMPI_MCA_{key}={value}" for key, value in mca_parameters.items()]
        command_prefix = ["env", *assignments] if rank_count > 1 else []
        peak_bytes = measure_run(input_path, overrides, rank_count, command_prefix=command_prefix).peak_bytes
        profile_text = "".join(path.read_text() for path in Path(directory).glob("traffic.*"))
    records = re.findall(r"^[EI]\s+\d+\s+\d+\s+(\d+) bytes\s+(\d+) msgs", profile_text, re.MULTILINE)
    if rank_count > 1 and not records:
        raise RuntimeError(f"Open MPI wrote no monitoring profile for {input_path} on {rank_count} ranks")
    return Traffic(peak_bytes, sum(int(count) for _, count in records), sum(int(size) for size, _ in records))


def measure_step_traffic(input_path: Path, overrides: Overrides, step_count: int, rank_count: int) -> Traffic:
    """Return the mean messages and bytes that one rank sends in one step."""
    setup, total = (
        measure_total_traffic(input_path, overrides | override_duration(duration), rank_count)
        for duration in (0, step_count * DT)
    )
    return Traffic(
        total.peak_bytes,
        (total.message_count - setup.message_count) / rank_count / step_count,
        (total.byte_count - setup.byte_count) / rank_count / step_count,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=["predictive", "recurrent"], help="file stems in inputs/bench")
    parser.add_argument("--ranks", dest="rank_counts", type=int, nargs="+", default=[1, 2, 8, 32])
    parser.add_argument("--steps", dest="step_count", type=int, default=500)
    options = parser.parse_args()
    print_header("Workload", "Ranks", "Max peak MB per rank", "Messages per rank and step", "Bytes per rank and step")
    for name in options.workloads:
        for rank_count in options.rank_counts:
            traffic = measure_step_traffic(get_workload_path(name), {}, options.step_count, rank_count)
            columns = f"{traffic.peak_bytes / 1e6:.0f}", f"{traffic.message_count:.2f}", f"{traffic.byte_count:.0f}"
            print_row([name, rank_count, *columns])


if __name__ == "__main__":
    main()
