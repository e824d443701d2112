"""Compares peak resident memory with the estimate of `ammon check`, with and without checkpoints.

It prints a Markdown table. The exit status is 1 if the estimate's error exceeds 15% or checkpoints add 20% or more.
"""

import argparse
import sys
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path

from program import (
    count_afferents,
    estimate_memory,
    get_workload_path,
    measure_command,
    measure_run,
    override_duration,
    print_header,
    print_row,
    read_input,
)

INPUT_PATH = get_workload_path("predictive")
RANK_COUNTS = (1, 2)
MAX_ESTIMATE_ERROR = 0.15
MAX_CHECKPOINT_OVERHEAD = 0.2


@dataclass
class MemoryUsage:
    """Bytes on the rank with the largest usage."""

    estimate: float
    base_peak: float
    checkpoint_peak: float
    resume_peak: float

    @property
    def estimate_error(self) -> float:
        """The relative error of `estimate` against the peak that differs most from it."""
        peaks = self.base_peak, self.checkpoint_peak, self.resume_peak
        return max((self.estimate / peak - 1 for peak in peaks), key=abs)

    @property
    def checkpoint_overhead(self) -> float:
        return max(self.checkpoint_peak, self.resume_peak) / self.base_peak - 1

    @property
    def is_within_limits(self) -> bool:
        return abs(self.estimate_error) <= MAX_ESTIMATE_ERROR and self.checkpoint_overhead < MAX_CHECKPOINT_OVERHEAD


def measure_memory(synapse_count: float, rank_count: int) -> MemoryUsage:
    cell_count = round(synapse_count / count_afferents(read_input(INPUT_PATH)))
    overrides = {"populations.ca1.size": cell_count} | override_duration(4)
    with tempfile.TemporaryDirectory() as directory:
        output_path = Path(directory, "stopped.nc")
        return MemoryUsage(
            estimate=estimate_memory(INPUT_PATH, overrides, rank_count),
            base_peak=measure_run(INPUT_PATH, overrides, rank_count).peak_bytes,
            checkpoint_peak=measure_run(
                INPUT_PATH, overrides, rank_count, output_path=output_path, extra_arguments=["--stop-at", "2"]
            ).peak_bytes,
            resume_peak=measure_command(["resume", output_path], rank_count).peak_bytes,
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", metavar="MILLIONS_OF_SYNAPSES", nargs="*", type=float, default=[10, 100])
    synapse_counts = sorted({1e6 * size for size in parser.parse_args().sizes})
    results = {
        (synapse_count, rank_count): measure_memory(synapse_count, rank_count)
        for synapse_count in synapse_counts
        for rank_count in RANK_COUNTS
    }

    memory_headers = "Estimate", "No checkpoint", "Checkpoint", "Resume"
    print_header("Synapses", "Ranks", *memory_headers, "Max error", "Checkpoint overhead")
    for (synapse_count, rank_count), usage in results.items():
        megabytes = (f"{byte_count / 1e6:.0f}" for byte_count in astuple(usage))
        percentages = f"{usage.estimate_error:+.1%}", f"{usage.checkpoint_overhead:+.1%}"
        print_row([f"{synapse_count / 1e6:g} M", rank_count, *megabytes, *percentages])
    min_count, max_count = synapse_counts[0], synapse_counts[-1]
    for rank_count in RANK_COUNTS if max_count > min_count else ():
        added_bytes = rank_count * (results[max_count, rank_count].base_peak - results[min_count, rank_count].base_peak)
        print(f"Bytes per added synapse on {rank_count} rank(s): {added_bytes / (max_count - min_count):.1f}")
    return int(not all(usage.is_within_limits for usage in results.values()))


if __name__ == "__main__":
    sys.exit(main())
