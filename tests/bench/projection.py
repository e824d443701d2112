"""Projects the time per step of the rat-sized circuits to as many as 1,024 ranks.

Measured: the share of one of P ranks, which has all source cells and 1/P of the targets, over the whole run. Firing and
packing source cells is partitioned too, so that time is divided by P. The slowest rank is the one with the most driven
targets, so the time that depends on targets is multiplied by the expected maximum of that count over its mean.
Modelled: a collective call takes log2(P) rounds, and each rank receives the data of all others, with no overlap.

In rat_scale_circuit, CA3 is a source as well as a target. There, place cells with the same active fraction are the
source, and the shares of CA3 and CA1 are measured separately.
"""

import argparse
import math
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from program import (
    AMMON,
    DT,
    Overrides,
    estimate_memory,
    get_workload_path,
    measure_run,
    override_duration,
    print_header,
    print_row,
    read_input,
)
from ranks import measure_step_traffic
from timing import sample_interleaved

INPUT_PATH, CIRCUIT_PATH = get_workload_path("rat_scale"), get_workload_path("rat_scale_circuit")
CIRCUIT = read_input(CIRCUIT_PATH)
NO_RECORDING: Overrides = {"record": {"cells": 0, "maps": {"count": 0}}}
DRIVEN_FRACTION = 0.07  # of CA1: a disc of radius 0.3 m in the 2 m box
K_WINNERS_BYTES_PER_RANK = 12


def count_local_cells(population: str, rank_count: int) -> int:
    return math.ceil(int(CIRCUIT["populations"][population]["size"]) / rank_count)


def measure_share(overrides: Overrides, rank_count: int, duration: float, executable: str = AMMON) -> float:
    """Return the seconds per step of rat_scale with `overrides`, on one of `rank_count` ranks."""
    setup, run = (
        measure_run(
            INPUT_PATH, NO_RECORDING | overrides | override_duration(seconds), log_events=True, executable=executable
        )
        for seconds in (0, duration)
    )
    return (run.wall_time - setup.wall_time - run.source_time * (1 - 1 / rank_count)) * DT / duration


def get_imbalance(target_count: int, rank_count: int) -> float:
    """Return the mean over positions of the largest count of driven targets on a rank, over the mean count."""
    counts = np.random.default_rng(0).binomial(target_count, DRIVEN_FRACTION, (2000, rank_count))
    return float(counts.max(axis=1).mean() / counts.mean())


def make_ca3_source() -> Overrides:
    """Return place cells, with fields of radius 2 widths, that are as sparse as the circuit's CA3."""
    active_area = CIRCUIT["populations"]["ca3"]["inhibition"]["share"] * CIRCUIT["arena"]["width"] ** 2
    return {"type": "place", "size": count_local_cells("ca3", 1), "width": math.sqrt(active_area / math.pi) / 2}


def make_ca3_share(rank_count: int) -> Overrides:
    """Return the overrides that leave only a share of CA3 and its inputs, with windows as short as its delay."""
    populations, projections = CIRCUIT["populations"], CIRCUIT["projections"]
    share = populations["ca3"] | {"size": count_local_cells("ca3", rank_count)}
    return {
        "window": round(projections["recurrent"]["delay"] / DT),
        "record.ta_rate": None,
        "populations": {"ec": populations["ec"], "source": make_ca3_source(), "ca3": share, "ta": None, "ca1": None},
        "projections": {
            "perforant": projections["perforant"],
            "recurrent": projections["recurrent"] | {"from": "source"},
            "schaffer": None,
            "temporoammonic": None,
        },
    }


def measure_traffic(input_path: Path, overrides: Overrides, duration: float) -> tuple[float, float]:
    """Return the collective calls of a step, and the bytes that they gather."""
    overrides = NO_RECORDING | overrides | {"populations.ca1.size": 400}
    traffic = measure_step_traffic(input_path, overrides, round(duration / DT), 2)
    # Each of two ranks sends one message a call, and half of the data.
    return traffic.message_count, 2 * traffic.byte_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--circuit", dest="is_circuit", action="store_true", help="project rat_scale_circuit")
    parser.add_argument("--ranks", dest="rank_counts", type=int, nargs="+", default=[32, 128, 512, 1024])
    parser.add_argument("--duration", type=float, default=1800, help="simulated seconds")
    parser.add_argument("--baseline", help="another executable, whose share of rat_scale is measured too")
    parser.add_argument("--repeats", dest="repeat_count", type=int, default=3)
    parser.add_argument("--latency", type=float, default=2e-6, help="seconds per message")
    parser.add_argument("--bandwidth", type=float, default=1e9, help="bytes per second into one rank")
    options = parser.parse_args()
    input_path = CIRCUIT_PATH if options.is_circuit else INPUT_PATH
    sources: Overrides = {"populations.ca3": make_ca3_source()} if options.is_circuit else {}
    sparse_recurrence = {"projections.recurrent.afferents": 10} if options.is_circuit else {}
    collective_count, byte_count = measure_traffic(
        input_path, sparse_recurrence, options.duration / (30 if options.is_circuit else 1)
    )
    print(f"A step has {collective_count:.2f} collective calls, which gather {byte_count / 1e3:.0f} kB on each rank.")
    time_headers = "Mean rank (us)", "Slowest rank (us)", "Messages (us)", "Real-time factor"
    print_header("Ranks", "MB per rank", *time_headers, *["Baseline, mean rank (us)", "Ratio"] * bool(options.baseline))
    for rank_count in options.rank_counts:
        target_count = count_local_cells("ca1", rank_count)
        ca1_share = sources | {"populations.ca1.size": target_count}
        shares = [
            partial(measure_share, sources | {"populations.ca1.size": 1}, rank_count, options.duration / 10),
            partial(measure_share, ca1_share, rank_count, options.duration),
        ]
        if options.baseline:
            shares.append(partial(measure_share, ca1_share, rank_count, options.duration, options.baseline))
        fixed_time, mean_time, *baseline_times = map(median, sample_interleaved(shares, options.repeat_count))
        waiting_time = max(0, mean_time - fixed_time) * (get_imbalance(target_count, rank_count) - 1)
        step_bytes = byte_count
        if options.is_circuit:  # its weights are fixed, so a short run is representative
            mean_time += measure_share(make_ca3_share(rank_count), rank_count, options.duration / 30)
            step_bytes += K_WINNERS_BYTES_PER_RANK * rank_count
        message_time = collective_count * math.log2(rank_count) * options.latency
        message_time += step_bytes * (1 - 1 / rank_count) / options.bandwidth
        row = [f"{estimate_memory(input_path, {}, rank_count) / 1e6:.0f}"]
        row += [f"{1e6 * time:.1f}" for time in (mean_time, mean_time + waiting_time, message_time)]
        row += [f"{DT / (mean_time + waiting_time + message_time):.0f}"]
        for baseline_time in baseline_times:
            row += [f"{1e6 * baseline_time:.0f}", f"{baseline_time / mean_time:.1f}"]
        print_row([rank_count, *row])


if __name__ == "__main__":
    main()
