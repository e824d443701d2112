"""Reads a reference run of Ammon, which gives a peer its model, path and cells, and the statistics to match."""

import argparse
import json
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import netCDF4
import numpy as np
import numpy.typing as npt
import yaml

ACTIVE_THRESHOLD = 1e-3  # the rate above which a cell counts as active

Array = npt.NDArray[Any]
Statistics = dict[str, float]


class Reference:
    def __init__(self, file_path: Path) -> None:
        self.dataset = netCDF4.Dataset(file_path)
        self.dataset.set_auto_mask(False)
        config = yaml.safe_load(self.dataset.input)
        self.dt: float = config["dt"]
        self.arena: dict[str, Any] = config["arena"]
        self.populations: dict[str, Any] = config["populations"]
        self.projections: dict[str, Any] = config["projections"]
        self.step_count: int = round(config["phases"][0]["duration"] / self.dt)
        self.sample_interval_steps: int = round(config["record"]["every"] / self.dt)  # between samples of the rates
        # The last position is repeated, for peers that keep their inputs one step ahead.
        step_indices = [*range(self.step_count), self.step_count - 1]
        self.positions = np.column_stack([self["x"], self["y"]])[step_indices].astype(float)

    def __getitem__(self, name: str) -> Array:
        return np.asarray(self.dataset[name][:])

    def get_centres(self, population: str) -> Array:
        """Return the field centres in m, with shape (2, cell)."""
        return np.array([self[f"{population}_centre_x"], self[f"{population}_centre_y"]])

    def get_sampled_targets(self, projection: str) -> Array:
        return np.unique(self[f"{projection}_target"])

    def compute_leak(self, population: str) -> float:
        """Return the fraction of the difference between drive and rate that decays in one step."""
        return 1 - math.exp(-self.dt / self.populations[population]["tau"])

    def get_delay_steps(self, projection: str) -> int:
        """Return the age in steps of the rates that the recurrent `projection` transmits."""
        delay = self.projections[projection].get("delay", 0)
        return 1 if delay == "auto" else max(1, round(delay / self.dt))

    def get_learning_period(self, projection: str) -> int:
        """Return the number of steps between weight updates."""
        period: int = round(self.projections[projection]["learn_every"] / self.dt)
        return max(1, period)

    def compute_step_eta(self, projection: str) -> float:
        """Return the learning rate per weight update."""
        eta: float = self.projections[projection]["rule"]["eta"]
        return eta * self.dt * self.get_learning_period(projection)

    def make_place_formula(self, population: str) -> tuple[str, dict[str, Array]]:
        """Return the expression for a place cell's rate at (px, py) before rectification, and its parameter arrays."""
        config = self.populations[population]
        # From a reach of 6, the offset is below single precision.
        offset = math.exp(-(config["reach"] ** 2) / 2) if config["reach"] < 6 else 0
        gaussian = f"exp(-{0.5 / config['width'] ** 2} * ((px - cx) * (px - cx) + (py - cy) * (py - cy)))"
        cx, cy = self.get_centres(population)
        return f"({gaussian} - {offset:.12f}) * {1 / (1 - offset)}", {"cx": cx, "cy": cy}

    def make_grid_formula(self, population: str) -> tuple[str, dict[str, Array]]:
        """Return the expression for a grid cell's rate at (px, py) before rectification, and its parameter arrays."""
        floor = self.populations[population]["floor"]
        wavenumber = 4 * math.pi / (math.sqrt(3) * self[f"{population}_spacing"])
        cx, cy = self.get_centres(population)
        parameters: dict[str, Array] = {}
        for axis in range(3):
            angle = self[f"{population}_orientation"] + math.pi / 6 + axis * math.pi / 3
            kx, ky = wavenumber * np.cos(angle), wavenumber * np.sin(angle)
            parameters |= {f"kx{axis}": kx, f"ky{axis}": ky, f"phase{axis}": kx * cx + ky * cy}
        cosines = " + ".join(f"cos(kx{axis} * px + ky{axis} * py - phase{axis})" for axis in range(3))
        return f"({cosines} - {3.0 * floor}) * {1 / (3 * (1 - floor))}", parameters

    def make_rate_function(self, population: str, array_module: ModuleType) -> Callable[[Any], Any]:
        """Return a function from positions, with shape (..., 2), to rates, with shape (..., cell).

        `array_module` is numpy, or a module with its interface.
        """
        is_grid = self.populations[population]["type"] == "grid"
        formula, parameters = (self.make_grid_formula if is_grid else self.make_place_formula)(population)
        namespace = {"exp": array_module.exp, "cos": array_module.cos, **parameters}

        def compute_rates(positions: Any) -> Any:
            coordinates = {"px": positions[..., :1], "py": positions[..., 1:]}
            return array_module.maximum(eval(formula, namespace | coordinates), 0)

        return compute_rates

    def compute_statistics(self) -> Statistics:
        """Return the statistics of the reference run."""
        variables, sample_count = self.dataset.variables, self.step_count // self.sample_interval_steps
        rates = {name: self[f"{name}_rate"][:sample_count] for name in self.populations if f"{name}_rate" in variables}
        weights = {name: self[f"{name}_weight"] for name in self.projections if f"{name}_weight" in variables}
        return compute_statistics(rates, {name: snapshots[-1] - snapshots[0] for name, snapshots in weights.items()})


def compute_statistics(rates: Mapping[str, npt.ArrayLike], weight_changes: Mapping[str, Array]) -> Statistics:
    """Summarize each population's `rates`, with shape (sample, cell), and each projection's `weight_changes`."""
    statistics = {}
    for name, samples in rates.items():
        rate = np.asarray(samples, float)
        statistics[f"{name} rate"] = float(rate.mean())
        statistics[f"{name} sd"] = float(rate.std())
        statistics[f"{name} active"] = float(np.mean(rate > ACTIVE_THRESHOLD))
    for name, changes in weight_changes.items():
        statistics[f"{name} change"] = float(np.mean(changes, dtype=float))
        statistics[f"{name} change sd"] = float(np.std(changes, dtype=float))
    return statistics


def draw_afferents(reference: Reference, projection: str, rng: np.random.Generator) -> Array:
    """Return one sorted row of distinct source indices per target of `projection`, with no self-connections."""
    config = reference.projections[projection]
    source_count, target_count = (reference.populations[config[end]]["size"] for end in ("from", "to"))
    afferent_count, is_recurrent = config["afferents"], config["from"] == config["to"]
    rows = np.empty((target_count, afferent_count), np.int32)
    for row in rows:
        row[:] = rng.choice(source_count - is_recurrent, afferent_count, replace=False, shuffle=False)
    rows.sort(axis=1)
    return rows + (rows >= np.arange(target_count)[:, None]) if is_recurrent else rows


class Stopwatch:
    """Accumulates wall time and CPU time, in seconds."""

    def __init__(self) -> None:
        self.elapsed_times = {"wall": 0.0, "cpu": 0.0}

    @contextmanager
    def time_block(self) -> Iterator[None]:
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        yield
        self.elapsed_times["wall"] += time.perf_counter() - wall_start
        self.elapsed_times["cpu"] += time.process_time() - cpu_start


@dataclass(frozen=True)
class PeerArguments:
    reference: Reference
    form: str
    architecture_flags: list[str]  # for the C++ compiler


def parse_arguments(description: str | None, *forms: str) -> PeerArguments:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reference_path", type=Path, help="a reference run, as compare.py records it")
    parser.add_argument("form", choices=forms)
    parser.add_argument("--march", default="native", help="the compiler's -march value, if the peer is compiled")
    options = parser.parse_args()
    return PeerArguments(Reference(options.reference_path), options.form, [f"-march={options.march}", "-mtune=native"])


@dataclass(frozen=True)
class PeerResult:
    stepping_times: dict[str, float]  # s, by clock: "wall" and "cpu"
    build_time: float  # s of the peer's own CPU time, which excludes the C++ compiler
    statistics: Statistics


def print_result(stepping_times: dict[str, float], build_timer: Stopwatch, statistics: Statistics) -> None:
    """Print a `PeerResult` as JSON. It must be the last line of a peer's output."""
    print(json.dumps(asdict(PeerResult(stepping_times, build_timer.elapsed_times["cpu"], statistics))))
