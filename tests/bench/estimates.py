"""Compares the run time that `ammon check` estimates with the wall time of the run, for every input that fits here."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from program import AMMON, INPUTS, estimate_memory, measure_run, print_header, print_row

SECONDS_PER_UNIT = {"s": 1, "min": 60, "h": 3600}
MAX_BYTES = 4e9
MAX_RATIO = 2


def estimate_time(input_path: Path, rank_count: int) -> float:
    command = [AMMON, "check", str(input_path), f"--ranks={rank_count}"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    number, unit = re.findall(r"run time: +about (\S+) (\w+)", report)[0]
    return float(number) * SECONDS_PER_UNIT[unit]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input_paths", nargs="*", type=Path, default=sorted(INPUTS.rglob("*.yaml")))
    parser.add_argument("--ranks", dest="rank_count", type=int, default=1)
    options = parser.parse_args()
    print_header("Input", "Estimate (s)", "Wall time (s)", "Ratio")
    ratios = []
    for input_path in options.input_paths:
        if estimate_memory(input_path, {}) > MAX_BYTES:
            continue
        estimate = estimate_time(input_path, options.rank_count)
        wall_time = measure_run(input_path, {}, options.rank_count).wall_time
        ratios.append(estimate / wall_time)
        print_row([input_path.stem, f"{estimate:.2g}", f"{wall_time:.2f}", f"{ratios[-1]:.2f}"])
    return int(not all(1 / MAX_RATIO <= ratio <= MAX_RATIO for ratio in ratios))


if __name__ == "__main__":
    sys.exit(main())
