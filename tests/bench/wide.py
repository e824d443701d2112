"""Times a shortened run of every input and of each expensive feature, at its original size and with more cells.

The work of a step is its synapse visit count plus its cell count. The overhead (start-up, probes, files and
checkpoints) may grow in proportion to the work or to the cell count. A row is marked "superlinear" if the stepping time
or the overhead grows over twice as fast as the faster of those two.
"""

import argparse
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from program import DT, INPUTS, Overrides, estimate_memory, measure_run, print_header, print_row, read_input

FIXED_SIZE_TYPES = ("one_hot", "patterns")  # the arena or the listed patterns determine the size
NO_MAPS = {"record.maps.count": 0}
TIMEOUT_MESSAGES = ("status 124", "status 137")


@dataclass
class Case:
    input_name: str
    overrides: Overrides = field(default_factory=dict)
    records_maps: bool = False
    stops_at_midpoint: bool = False  # with a checkpoint
    step_count: int | None = None  # replaces --steps

    @property
    def input_path(self) -> Path:
        return INPUTS / f"{self.input_name}.yaml"


class Sample(NamedTuple):
    """The costs and sizes of one run, or their ratios between two runs."""

    stepping_time: float
    work: float
    overhead_time: float
    cell_count: float


def make_walls(wall_count: int) -> list[list[float]]:
    """Return short walls at many angles, on a lattice in a 2 m box."""
    side = math.ceil(math.sqrt(wall_count))
    origins = [(0.2 + 1.6 * (index % side) / side, 0.2 + 1.6 * (index // side) / side) for index in range(wall_count)]
    return [[x, y, x + 0.04 * math.cos(angle), y + 0.04 * math.sin(angle)] for angle, (x, y) in enumerate(origins)]


RECORD_ALL = {"every": 0.1, "cells": "all", "schaffer_weight": True}
RECORD_ALL |= {f"ca1_{name}": True for name in ("soma_drive", "tuft_drive", "spikes", "rate_map")}
CASES = {path.stem: Case(path.stem) for path in sorted(INPUTS.glob("*.yaml"))} | {
    "200_walls": Case("bench/boundary", {"arena.walls": make_walls(200)}),
    "k_winners": Case("bench/static", {"populations.ca1.inhibition": {"type": "k_winners", "share": 0.05},
                                       "projections.temporoammonic.afferents": 10}),
    "btsp": Case("spontaneous_plateaus", {"populations.ca1.plateau.gate": "soma"}),
    "spikes": Case("spiking_predictive_map", {"record.cells": "all", "record.ca3_cell": "all"}),
    "probing": Case("predictive_map_box", records_maps=True, step_count=0),
    "record_all": Case("predictive_map", {"record": RECORD_ALL}),
    "checkpoint": Case("predictive_map", stops_at_midpoint=True),
    "start_up": Case("predictive_map", step_count=0),
}  # fmt: skip


def scale_case(case: Case, size_factor: int, default_step_count: int) -> tuple[Overrides, int, int]:
    """Return the overrides, the cell count and the step count. Maps stay enabled if all phases have duration 0."""
    config = read_input(case.input_path)
    phase_names = [phase["name"] for phase in config["phases"] if phase["duration"] > 0]
    steps_per_phase = (default_step_count if case.step_count is None else case.step_count) // max(1, len(phase_names))
    overrides = {f"phases.{name}.duration": steps_per_phase * config.get("dt", DT) for name in phase_names}
    cell_count = 0
    for name, population in config["populations"].items():
        size = population["size"] * (1 if population["type"] in FIXED_SIZE_TYPES else size_factor)
        overrides[f"populations.{name}.size"] = size
        cell_count += size
        if (winner_count := population.get("inhibition", {}).get("k", 1)) > 1:
            overrides[f"populations.{name}.inhibition.k"] = winner_count * size_factor
    overrides |= case.overrides | (NO_MAPS if phase_names and not case.records_maps else {})
    return overrides, cell_count, steps_per_phase * len(phase_names)


def format_growth(sample: Sample, previous_sample: Sample | None) -> list[str]:
    if previous_sample is None:
        return ["", "", "", ""]
    growth = Sample(*(new / old if old else 0 for new, old in zip(sample, previous_sample, strict=True)))
    is_superlinear = max(growth.stepping_time, growth.overhead_time) > 2 * max(growth.work, growth.cell_count)
    ratios = growth.stepping_time, growth.work, growth.overhead_time
    return [*(f"{ratio:.1f}" for ratio in ratios), "superlinear" if is_superlinear else ""]


def report_case(name: str, options: argparse.Namespace) -> None:
    case, previous_sample = CASES[name], None
    for size_factor in options.size_factors:
        overrides, cell_count, step_count = scale_case(case, size_factor, options.step_count)
        if estimate_memory(case.input_path, overrides) > 1e9 * options.max_gigabytes:
            print_row([name, size_factor, "rejected, or over the memory limit"])
            return
        try:
            measurement = measure_run(
                case.input_path,
                overrides,
                extra_arguments=["--stop-at", str(step_count * DT / 2)] if case.stops_at_midpoint else [],
                log_events=True,
                command_prefix=["timeout", "-k1", str(options.timeout)],
            )
        except RuntimeError as error:
            print_row([name, size_factor, "timed out" if str(error) in TIMEOUT_MESSAGES else error])
            return
        step_count //= 2 if case.stops_at_midpoint else 1
        stepping_time = measurement.stepping_time if step_count else 0
        work = measurement.synapse_visit_count + cell_count * max(1, step_count)
        sample = Sample(stepping_time, work, measurement.wall_time - stepping_time, cell_count)
        times = (
            f"{1e6 * stepping_time / step_count:.1f}" if step_count else "",
            f"{1e9 * measurement.stepping_time / work:.2f}",
            f"{sample.overhead_time:.2f}",
            f"{measurement.wiring_time:.2f}",
        )
        print_row([name, size_factor, *times, *format_growth(sample, previous_sample)])
        previous_sample = sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; default: all")
    parser.add_argument(
        "--factors", dest="size_factors", type=int, nargs="+", default=[1, 10, 100], help="factors on the cell counts"
    )
    parser.add_argument("--steps", dest="step_count", type=int, default=1000, help="divided equally among the phases")
    parser.add_argument("--gigabytes", dest="max_gigabytes", type=float, default=4, help="memory limit of a run")
    parser.add_argument("--seconds", dest="timeout", type=float, default=30, help="time limit of a run")
    options = parser.parse_args()
    if unknown_names := set(options.cases) - set(CASES):
        parser.error(f"unknown case: {', '.join(sorted(unknown_names))}; expected any of {', '.join(CASES)}")
    time_headers = "us/step", "ns per unit of work", "Overhead (s)", "Wiring part (s)"
    print_header("Case", "Size factor", *time_headers, "Growth: stepping", "work", "overhead", "")
    for name in options.cases or CASES:
        report_case(name, options)


if __name__ == "__main__":
    main()
