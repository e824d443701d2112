"""Times Ammon and its peers alternately on one core and prints Markdown tables of medians. Start it through run.sh.

Ammon's time is that of `ammon run` minus that of a run of duration 0. A peer times its own stepping loop. It reads its
path and cell parameters from an untimed reference run of Ammon, draws its own synapses, and must match the statistics
of that run. A control, which is Ammon with one wrong parameter, must fail the same check.

--isa restricts the peers. The executable in AMMON must be built with the same AMMON_MAX_ISA, as run.sh builds it.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from instruction_sets import InstructionSet, add_isa_option, describe_processor
from peers.reference import PeerResult, Reference, Statistics
from program import (
    AMMON,
    DT,
    ROOT,
    Overrides,
    count_afferents,
    get_workload_path,
    measure_run,
    override_duration,
    print_header,
    print_row,
    read_input,
)
from timing import PIN_TO_CORE, Timer, add_timing_options, convert_to_step_time, sample_interleaved
from workloads import WORKLOADS, Peer

CACHE_DIRECTORY = ROOT / "build" / "bench" / "cache"
BRAINPY_PYTHON = os.environ.get("BRAINPY_PYTHON", sys.executable)  # BrainPy has its own virtual environment
XLA_MAX_ISA = {"x86-64": "SSE4_2", "x86-64-v3": "AVX2"}  # by -march value
MAX_REPEATED_SLOWDOWN = 1.25  # a peer this much slower than the fastest peer is not timed again


def record_reference(workload_name: str, duration: float, overrides: Overrides | None = None) -> Path:
    """Run Ammon and record the path, the cell parameters, the output rates and a sample of the plastic weights."""
    input_path = get_workload_path(workload_name)
    config = read_input(input_path)
    projections = config.get("projections", {})
    output_populations = {projection["to"] for projection in projections.values()} or set(config["populations"])
    weight_request = {"cells": WORKLOADS[workload_name].sampled_target_count}
    record = {
        "every": WORKLOADS[workload_name].sample_interval,
        "path": DT,
        "cells": "all",
        "maps": {"count": 0},
        "accumulate": False,
    }
    record |= {f"{name}_rate": name in output_populations for name in config["populations"]}
    record |= {f"{name}_weight": weight_request for name, projection in projections.items() if "rule" in projection}
    record |= {f"{projection['to']}_plateaus": False for projection in projections.values()}
    output_path = CACHE_DIRECTORY / workload_name / f"{'control' if overrides else 'reference'}-{duration}.nc"
    output_path.parent.mkdir(parents=True, exist_ok=True)
    run_overrides = override_duration(duration) | {"record": record} | (overrides or {})
    measure_run(input_path, run_overrides, output_path=output_path)
    return output_path


def make_jit_environment(isa: InstructionSet) -> dict[str, str]:
    """Return the variables that restrict JAX and numba to one thread of the CPU, and to `isa`."""
    environment = {"JAX_PLATFORMS": "cpu", "NUMBA_NUM_THREADS": "1", "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false"}
    if isa.march in XLA_MAX_ISA:
        environment["XLA_FLAGS"] += f" --xla_cpu_max_isa={XLA_MAX_ISA[isa.march]}"
        environment |= {"NUMBA_CPU_NAME": isa.march, "NUMBA_CPU_FEATURES": ""}
    return environment


def run_peer(peer: Peer, reference_path: Path, isa: InstructionSet) -> PeerResult:
    # Generated code is cached here, and is specific to the instruction set and the Python version.
    directory = reference_path.parent / f"{peer.module}-{peer.form}-{isa.name}-{sys.implementation.cache_tag}"
    directory.mkdir(exist_ok=True)
    dispatch_targets = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    environment = os.environ | isa.make_numpy_environment(dispatch_targets)
    environment["PYTHONPATH"] = str(Path(__file__).resolve().parent)
    environment |= make_jit_environment(isa)
    command = [
        *PIN_TO_CORE,
        BRAINPY_PYTHON if peer.module.startswith("brainpy") else sys.executable,
        "-m",
        f"peers.{peer.module}",
    ]
    command += [str(reference_path), peer.form, f"--march={isa.march}"]
    process = subprocess.run(command, cwd=directory, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return PeerResult(**json.loads(process.stdout.splitlines()[-1]))


def find_max_difference(actual: Statistics, expected: Statistics) -> tuple[float, str]:
    """Return the largest relative difference and the name of its statistic."""
    return max((abs(actual[name] / value - 1), name) for name, value in expected.items())


class Comparison:
    """Each `report_` method measures and prints rows of a table."""

    def __init__(self, repeat_count: int, clock: str, isa: InstructionSet) -> None:
        self.repeat_count, self.isa = repeat_count, isa
        self.timer = Timer(AMMON, clock)
        self.all_checks_passed = True
        self.peer_build_times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def measure_medians(self, *timed_calls: Callable[[], float]) -> list[float]:
        return [median(samples) for samples in sample_interleaved(timed_calls, self.repeat_count)]

    def record_check(self, passed: bool) -> str:
        """Update `all_checks_passed` and return the suffix for the table cell."""
        self.all_checks_passed &= passed
        return "" if passed else " FAILED"

    def report_workload(self, name: str) -> None:
        workload = WORKLOADS[name]
        durations = {workload.get_duration(peer) for peer in workload.peers}
        reference_paths = {duration: record_reference(name, duration) for duration in durations}
        expected = {duration: Reference(path).compute_statistics() for duration, path in reference_paths.items()}
        ammon_times = []
        peer_times: dict[Peer, list[float]] = defaultdict(list)
        differences = {}
        candidate_peers = list(workload.peers)
        for _ in range(self.repeat_count):
            ammon_times.append(self.timer.time_step(name))
            for peer in candidate_peers:
                duration = workload.get_duration(peer)
                result = run_peer(peer, reference_paths[duration], self.isa)
                peer_times[peer].append(convert_to_step_time(result.stepping_times[self.timer.clock], duration))
                differences[peer] = find_max_difference(result.statistics, expected[duration])
                self.peer_build_times[name][peer.label].append(result.build_time)
            max_time = MAX_REPEATED_SLOWDOWN * min(map(min, peer_times.values()))
            candidate_peers = [peer for peer in candidate_peers if min(peer_times[peer]) < max_time]

        ammon_time = median(ammon_times)
        fastest_peer = min(peer_times, key=lambda peer: median(peer_times[peer]))
        for peer in workload.peers:
            (difference, statistic), peer_time = differences[peer], median(peer_times[peer])
            tolerance = workload.get_tolerance(peer)
            suffix = self.record_check(difference <= tolerance)
            label = peer.label + " (fastest)" * (peer == fastest_peer)
            columns = f"{ammon_time:.1f}", f"{peer_time:.1f}", len(peer_times[peer]), f"{peer_time / ammon_time:.1f}"
            print_row([name, label, *columns, f"{difference:.2%} ({statistic}), {tolerance:.1%}{suffix}"])
        self.report_control(name, expected[workload.optimized_duration])

    def report_control(self, name: str, expected: Statistics) -> None:
        workload = WORKLOADS[name]
        control = Reference(record_reference(name, workload.optimized_duration, workload.control_overrides))
        difference, statistic = find_max_difference(control.compute_statistics(), expected)
        suffix = self.record_check(difference > workload.tolerance)
        label = f"control: {workload.control_overrides}"
        print_row([name, label, *[""] * 4, f"{difference:.2%} ({statistic}){suffix}"])

    def report_build_time(self) -> None:
        """Requires an earlier call of `report_workload("every_step")`, which collects the peers' times."""
        ammon_time = median(self.timer.time_network_build() for _ in range(5))
        peer_time, label = min((median(times), label) for label, times in self.peer_build_times["every_step"].items())
        columns = f"{ammon_time:.2f}", f"{peer_time:.2f} ({label})", f"{peer_time / ammon_time:.1f}"
        print_row(["Building every_step (s)", *columns])

    def report_rank_speedup(self) -> None:
        serial_time, parallel_time = self.measure_medians(
            *(partial(self.timer.time_step, "predictive", 200, rank_count=rank_count) for rank_count in (1, 2))
        )
        columns = f"{parallel_time:.1f}", f"{serial_time:.1f} (one rank)", f"{serial_time / parallel_time:.2f}"
        print_row(["predictive on two ranks (us/step)", *columns])

    def report_recording_overhead(self) -> None:
        no_recording: Overrides = {
            "record": {"cells": 0, "path": 1800, "maps": {"count": 0}},
            "checkpoint": {"every": 0, "keep_state": False},
        }
        default_time, base_time = self.measure_medians(
            self.timer.time_main_job, partial(self.timer.time_main_job, no_recording)
        )
        columns = f"{default_time:.2f}", f"{base_time:.2f} (no recording)", f"{default_time / base_time - 1:+.1%}"
        print_row(["predictive_map, default recording (s)", *columns])

    def report_plugin_overhead(self) -> None:
        """Compare the BCM plug-in with the built-in bounded Hebb rule. Each adds one outer product per step."""
        library_path, source_path = CACHE_DIRECTORY / "bcm.so", ROOT / "examples" / "bcm.c"
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        compiler = ["cc", "-O3", "-shared", "-fPIC", f"-I{ROOT / 'include'}"]
        subprocess.run([*compiler, str(source_path), "-o", str(library_path)], check=True)
        rules = {"type": "bcm", "eta": 1e-4}, {"type": "hebb", "eta": 1e-4, "max_weight": 1}
        for name in ("every_step", "small"):
            time_step = partial(self.timer.time_step, name, extra_arguments=["--plugin", str(library_path)])
            bcm_time, hebb_time = self.measure_medians(
                *(partial(time_step, overrides={"projections.schaffer.rule": rule}) for rule in rules)
            )
            columns = f"{bcm_time:.1f}", f"{hebb_time:.1f} (hebb)", f"{bcm_time / hebb_time:.2f}"
            print_row([f"BCM plug-in on {name} (us/step)", *columns])

    def report_synapse_memory(self) -> None:
        input_path = get_workload_path("predictive")
        config = read_input(input_path)
        base_size = config["populations"]["ca1"]["size"]
        sizes = base_size, 3 * base_size
        base_peak, enlarged_peak = (
            measure_run(input_path, override_duration(2) | {"populations.ca1.size": size}).peak_bytes for size in sizes
        )
        added_synapse_count = (sizes[1] - sizes[0]) * count_afferents(config)
        print_row(["Peak bytes per added synapse", f"{(enlarged_peak - base_peak) / added_synapse_count:.1f}", "", ""])


EXTRA_REPORTS = {
    "ranks": Comparison.report_rank_speedup,
    "recording": Comparison.report_recording_overhead,
    "plugin": Comparison.report_plugin_overhead,
    "memory": Comparison.report_synapse_memory,
}


def main() -> int:
    valid_names = [*WORKLOADS, *EXTRA_REPORTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=f"any of {', '.join(valid_names)}; default: all")
    add_timing_options(parser)
    add_isa_option(parser)
    options = parser.parse_args()
    names = options.names or valid_names
    if unknown_names := set(names) - set(valid_names):
        parser.error(f"unknown workload: {', '.join(sorted(unknown_names))}; expected any of {', '.join(valid_names)}")

    print(f"Processor: {describe_processor()}. Instruction set: {options.isa.name}. Executable: {AMMON}.")
    comparison = Comparison(options.repeat_count, options.clock, options.isa)
    print_header("Workload", "Peer", "Ammon (us/step)", "Peer (us/step)", "Runs", "Ratio", "Max difference, tolerance")
    for name in names:
        if name in WORKLOADS:
            comparison.report_workload(name)
    reports = [Comparison.report_build_time] if "every_step" in names else []
    reports += [print_report for name, print_report in EXTRA_REPORTS.items() if name in names]
    if reports:
        print_header("Measure", "Ammon", "Reference", "Ratio")
    for print_report in reports:
        print_report(comparison)
    return int(not comparison.all_checks_passed)


if __name__ == "__main__":
    sys.exit(main())
