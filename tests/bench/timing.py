"""The timing method that compare.py and builds.py share."""

import argparse
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from program import DT, INPUTS, Overrides, get_workload_path, measure_run, override_duration
from workloads import WORKLOADS

PIN_TO_CORE = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]


@dataclass(frozen=True)
class Timer:
    """Times `executable` on `clock`, "wall" or "cpu". A run on one rank is pinned to one core."""

    executable: str
    clock: str

    def time_run(
        self, input_path: Path, overrides: Overrides, rank_count: int = 1, extra_arguments: Sequence[str] = ()
    ) -> float:
        """Return the seconds that `ammon run` takes. CPU time is the mean over the ranks."""
        measurement = measure_run(
            input_path,
            overrides,
            rank_count,
            extra_arguments=extra_arguments,
            executable=self.executable,
            command_prefix=PIN_TO_CORE if rank_count == 1 else (),
        )
        return measurement.wall_time if self.clock == "wall" else measurement.cpu_time / rank_count

    def time_step(
        self,
        workload_name: str,
        duration: float | None = None,
        *,
        rank_count: int = 1,
        overrides: Overrides | None = None,
        extra_arguments: Sequence[str] = (),
    ) -> float:
        """Return the microseconds per step, from the difference between runs of `duration` and of 0 seconds.

        `duration` defaults to the workload's `ammon_duration`.
        """
        duration = duration or WORKLOADS[workload_name].ammon_duration
        input_path = get_workload_path(workload_name)
        setup_time, total_time = (
            self.time_run(input_path, (overrides or {}) | override_duration(seconds), rank_count, extra_arguments)
            for seconds in (0, duration)
        )
        return convert_to_step_time(total_time - setup_time, duration)

    def time_network_build(self) -> float:
        """Return the seconds to build the network of every_step.

        Start-up, measured on a network with no synapses, is subtracted; the peers' times exclude their imports too.
        """
        total_time, startup_time = (
            self.time_run(get_workload_path(name), override_duration(0)) for name in ("every_step", "spatial")
        )
        return total_time - startup_time

    def time_main_job(self, overrides: Overrides | None = None) -> float:
        """Return the seconds that inputs/predictive_map.yaml takes, including start-up and output."""
        return self.time_run(INPUTS / "predictive_map.yaml", overrides or {})


def convert_to_step_time(elapsed_time: float, duration: float) -> float:
    """Return the microseconds per step, if `duration` simulated seconds took `elapsed_time` seconds."""
    return 1e6 * elapsed_time * DT / duration


def sample_interleaved(timed_calls: Sequence[Callable[[], float]], repeat_count: int) -> list[list[float]]:
    """Return `repeat_count` results of each call. Each round starts one call later, to cancel order effects."""
    samples: list[list[float]] = [[] for _ in timed_calls]
    for repeat in range(repeat_count):
        for offset in range(len(timed_calls)):
            index = (repeat + offset) % len(timed_calls)
            samples[index].append(timed_calls[index]())
    return samples


def parse_repeat_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected an integer >= 1, got {text!r}")
    return int(text)


def add_timing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repeats", dest="repeat_count", metavar="N", type=parse_repeat_count, default=3, help="default: 3"
    )
    parser.add_argument(
        "--clock", choices=["wall", "cpu"], default="wall", help="cpu is less sensitive to other load; default: wall"
    )
