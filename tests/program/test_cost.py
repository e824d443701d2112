"""Scaling of operation counts with activity, and of memory with duration and rank count. Nothing is timed."""

import csv
import os
import subprocess
import sys

import numpy as np
import pytest
from builders import make_constant_input, make_neurons
from harness import build_command, format_overrides, make_environment, run_ammon
from small_circuits import make_predictive_circuit

skip_if_sanitized = pytest.mark.skipif("AMMON_SANITIZED" in os.environ, reason="sanitizers quarantine freed memory")
MB = 2**20


def measure_peak_memory(runner, overrides, rank_count=1):
    """Run predictive_map and return the peak resident set size of its largest process, in bytes."""
    arguments = [
        "run",
        runner.resolve_input("predictive_map"),
        "-o",
        runner.make_path(".nc"),
        *format_overrides(overrides),
    ]
    # ru_maxrss is the maximum over a process and the children it waited for. A minimal interpreter spawns
    # the run, because a direct child would inherit the peak of the pytest process.
    spawn_statement = (
        "import os, sys; _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)"
    )
    script = f"{spawn_statement}; print(usage.ru_maxrss); sys.exit(status != 0)"
    command = [sys.executable, "-S", "-c", script, *build_command(*arguments, rank_count=rank_count)]
    process = subprocess.run(command, env=make_environment(), capture_output=True, text=True, check=True)
    return 1024 * int(process.stdout.split()[-1])


@skip_if_sanitized
def test_memory_is_independent_of_duration(runner):
    """Each hour records 3 x 64 rates at 72,000 times, which is 55 MB."""
    overrides = {"populations.ca1.size": 64, "record.cells": 64, "record.every": 0.05, "record.ca1_spikes": True}
    overrides |= {"populations.ta.size": 300, "populations.ca3.size": 300}
    peak_1min, peak_1h, peak_4h = (
        measure_peak_memory(runner, overrides | {"phases.learn.duration": duration}) for duration in (60, 3600, 14400)
    )
    print(f"peak memory: {peak_1min / MB:.1f}, {peak_1h / MB:.1f} and {peak_4h / MB:.1f} MB for 1 min, 1 h and 4 h")
    assert peak_1h - peak_1min < 10 * MB  # 1 min does not fill the fixed-size I/O buffers
    assert peak_4h - peak_1h < 3 * MB


@skip_if_sanitized
def test_memory_per_rank_decreases_with_rank_count(runner):
    def measure_network_memory(rank_count):
        overrides = {"phases.learn.duration": 1, "record": {"cells": 8}}
        large_peak, baseline_peak = (
            measure_peak_memory(runner, overrides | {"populations.ca1.size": size}, rank_count) for size in (20_000, 8)
        )
        return large_peak - baseline_peak

    bytes_1, bytes_2, bytes_4 = map(measure_network_memory, (1, 2, 4))
    print(
        f"10 M synapses: {bytes_1 / MB:.0f}, {bytes_2 / MB:.0f} and {bytes_4 / MB:.0f} MB per rank on 1, 2 and 4 ranks"
    )
    assert bytes_1 > 8 * 10_000_000
    assert bytes_2 < 0.6 * bytes_1
    assert bytes_4 < 0.35 * bytes_1


def count_transmit_flops(runner, circuit, overrides):
    log_path = runner.make_path(".csv")
    output_arguments = ["-o", runner.make_path(".nc"), "-log_view", f":{log_path}:ascii_csv"]
    process = run_ammon("run", runner.resolve_input(circuit), *output_arguments, *format_overrides(overrides))
    assert process.returncode == 0, process.stderr
    with log_path.open() as log_file:
        return sum(float(row["FLOP"]) for row in csv.DictReader(log_file) if row["Event Name"] == "AmmonTransmit")


@pytest.mark.parametrize("window", [1, 16])
@pytest.mark.parametrize("active_count", [0, 1, 10, 100])
def test_only_synapses_of_active_cells_are_processed(runner, active_count, window):
    circuit = {
        "populations": {
            "ca3": {"type": "patterns", "size": 100, "rates": [(np.arange(100) < active_count).astype(int).tolist()]},
            "ca1": {"type": "pyramidal", "size": 30},
        },
        "projections": {"schaffer": {"from": "ca3", "to": "ca1", "wiring": "full"}},
        "phases": [{"name": "main", "duration": 1.6}],
    }
    assert count_transmit_flops(runner, circuit, {"window": window}) == 2 * active_count * 30 * 160


@pytest.mark.parametrize(("tuft_gate", "expected_tick_count"), [("none", 20), ("soma", 0)])
def test_ta_projection_is_processed_only_at_ticks_with_an_open_gate(runner, tuft_gate, expected_tick_count):
    circuit = make_predictive_circuit(duration=2.6) | {"record": {"maps": {"count": 0}}}
    overrides = {"populations.ca3.peak": 0, "populations.ca1.plateau.tuft_gate": tuft_gate}
    assert count_transmit_flops(runner, circuit, overrides) == 2 * 11 * 7 * expected_tick_count


def test_weights_of_zero_are_not_processed(runner):
    synapses = [[source, target, float(source == target)] for source in range(40) for target in range(40)]
    circuit = {
        "populations": {"ca3": make_constant_input(40), "ca1": make_neurons(40)},
        "projections": {"schaffer": {"from": "ca3", "to": "ca1", "wiring": {"type": "listed", "synapses": synapses}}},
        "phases": [{"name": "main", "duration": 1.6}],
    }
    assert count_transmit_flops(runner, circuit, {}) == 2 * 40 * 160
