"""Times several ammon executables, interleaved on one pinned core, and prints a Markdown table. It needs no peers.

Each cell is a median with its min-max range. The ratio is the first executable's median divided by the smallest median
of the others, so a ratio above 1 means that the first is slower. The method is that of compare.py.
"""

import argparse
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

from instruction_sets import describe_processor
from program import print_header, print_row
from timing import Timer, add_timing_options, sample_interleaved
from workloads import WORKLOADS


@dataclass(frozen=True)
class Benchmark:
    label: str
    measure_time: Callable[[Timer], float]
    decimal_count: int


BENCHMARKS = {
    **{name: Benchmark(f"{name} (us/step)", partial(Timer.time_step, workload_name=name), 2) for name in WORKLOADS},
    "predictive_map": Benchmark("predictive_map (s)", Timer.time_main_job, 2),
    "build": Benchmark("Building every_step (s)", Timer.time_network_build, 3),
}


def parse_executable(argument: str) -> tuple[str, str]:
    """Split LABEL=PATH into the label and the path."""
    label, _, path = argument.partition("=")
    if not label or not path:
        raise argparse.ArgumentTypeError(f"expected LABEL=PATH, got {argument!r}")
    if shutil.which(path) is None:
        raise argparse.ArgumentTypeError(f"{path} is not an executable file")
    return label, path


def format_samples(samples: Sequence[float], decimal_count: int) -> str:
    median_time, min_time, max_time = (f"{summarize(samples):.{decimal_count}f}" for summarize in (median, min, max))
    return f"{median_time} ({min_time}-{max_time})"


def report_benchmark(benchmark: Benchmark, timers: Sequence[Timer], repeat_count: int) -> None:
    samples = sample_interleaved([partial(benchmark.measure_time, timer) for timer in timers], repeat_count)
    first_median, *other_medians = map(median, samples)
    ratio_column = [f"{first_median / min(other_medians):.2f}"] if other_medians else []
    print_row([benchmark.label, *(format_samples(times, benchmark.decimal_count) for times in samples), *ratio_column])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executables", nargs="+", type=parse_executable, metavar="LABEL=PATH")
    parser.add_argument(
        "--workloads",
        nargs="+",
        choices=BENCHMARKS,
        default=list(BENCHMARKS),
        metavar="NAME",
        help=f"any of {', '.join(BENCHMARKS)}; default: all",
    )
    add_timing_options(parser)
    options = parser.parse_args()
    labels = [label for label, _ in options.executables]
    timers = [Timer(path, options.clock) for _, path in options.executables]

    print(f"Processor: {describe_processor()}. Median (min-max) {options.clock} time; runs: {options.repeat_count}.")
    ratio_header = [f"{labels[0]} / fastest other"] if len(labels) > 1 else []
    print_header("Workload", *labels, *ratio_header)
    for name in options.workloads:
        report_benchmark(BENCHMARKS[name], timers, options.repeat_count)


if __name__ == "__main__":
    main()
