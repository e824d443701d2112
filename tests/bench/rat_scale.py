"""Runs a rat-sized circuit on two ranks, with a stop and a resume at the midpoint, and prints its cost and its R^2.

At full size it needs about 14 GB of memory (17 GB with --circuit), and disk space for one checkpoint of 8 GB (10 GB).
"""

import argparse
import tempfile
from pathlib import Path

import ammon
from program import (
    DT,
    get_workload_path,
    measure_command,
    measure_run,
    override_duration,
    print_header,
    print_row,
    read_input,
)

RANK_COUNT = 2
BASELINE_DURATION = 40  # s; its map is then still empty, which favours the baseline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--circuit", dest="is_circuit", action="store_true", help="run rat_scale_circuit")
    parser.add_argument("--scale", type=float, default=1, help="factor on the cell counts, but not the afferent counts")
    parser.add_argument("--duration", type=float, default=1800, help="simulated seconds of learning")
    parser.add_argument("--baseline", help="another executable, whose time per step is measured too")
    parser.add_argument("--output", dest="output_path", type=Path, help="result file; default: a temporary file")
    options = parser.parse_args()
    input_path = get_workload_path("rat_scale_circuit" if options.is_circuit else "rat_scale")
    config = read_input(input_path)
    sizes = {name: round(options.scale * population["size"]) for name, population in config["populations"].items()}
    overrides = {f"populations.{name}.size": size for name, size in sizes.items()}
    synapse_count = sum(sizes[spec["to"]] * spec["afferents"] for spec in config["projections"].values())
    print_header("Measure", f"{synapse_count:.3g} synapses")
    with tempfile.TemporaryDirectory() as directory:
        output_path = options.output_path or Path(directory, "rat_scale.nc")
        halves = (
            measure_run(
                input_path,
                overrides | override_duration(options.duration),
                RANK_COUNT,
                output_path=output_path,
                extra_arguments=["--stop-at", str(options.duration / 2)],
                log_events=True,
            ),
            measure_command(["resume", output_path], RANK_COUNT, log_events=True),
        )
        step_time = sum(half.stepping_time for half in halves) * DT / options.duration
        peak_bytes = RANK_COUNT * max(half.peak_bytes for half in halves)
        print_row(["Time per step, with any maps (us)", f"{1e6 * step_time:.0f}"])
        print_row(["Wall time before and after the stop (s)", ", ".join(f"{half.wall_time:.0f}" for half in halves)])
        print_row(["Wiring (s)", f"{halves[0].wiring_time:.1f}"])
        print_row(["Peak bytes per synapse", f"{peak_bytes / synapse_count:.2f}"])
        if not options.is_circuit:
            with ammon.open_run(output_path) as run:
                scores = ammon.successor_score(run)["r_squared"].values
            print_row(["R^2 of the sampled cells, untrained and final", f"{scores[0]:.3f}, {scores[-1]:.3f}"])
    if options.baseline:
        overrides |= override_duration(BASELINE_DURATION) | {"record.cells": 0, "record.maps.count": 0}
        baseline = measure_run(input_path, overrides, RANK_COUNT, executable=options.baseline, log_events=True)
        baseline_time = baseline.stepping_time * DT / BASELINE_DURATION
        print_row(
            ["Baseline's time per step (us); ratio", f"{1e6 * baseline_time:.0f}; {baseline_time / step_time:.1f}"]
        )


if __name__ == "__main__":
    main()
