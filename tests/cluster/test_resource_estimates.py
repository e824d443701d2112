"""Compares `ammon check` estimates with formulas and actual file sizes; rejects runs that exceed resources."""

import os
import re
import resource

import pytest
from harness import INPUTS, format_overrides, make_environment
from runs import MODEL, SHORT_RUN, create_stopped_run, get_workspace_file, run_expecting_status

BYTES_PER_UNIT = {"kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "PB": 1e15}


def set_resource_limits():
    """Limit memory and CPU time to far less than allocating any of the large test networks requires."""
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def run_check(runner, overrides, rank_count, expected_status=0):
    arguments = ["check", runner.resolve_input(MODEL), *format_overrides(overrides), "--ranks", rank_count]
    return run_expecting_status(expected_status, *arguments, preexec_fn=set_resource_limits)


def parse_quantity(report, name):
    number, unit = re.search(rf"^{name}: +([\d.e+]+) ?(\w*)", report.stdout, re.MULTILINE).groups()
    return float(number) * BYTES_PER_UNIT.get(unit, 1)


def make_size_overrides(cell_count, afferent_count):
    return {
        "populations.ca1.size": cell_count,
        "populations.ca3.size": max(afferent_count, 701),
        "projections.schaffer.afferents": afferent_count,
    }


def parse_suggested_rank_count(message):
    return int(re.search(r"(\d+) ranks of .* would fit", message)[1])


def test_check_reports_counts_and_file_sizes(runner):
    overrides = {**SHORT_RUN, "populations.ca1.size": 5000}
    report = run_check(runner, overrides, 1)
    assert [parse_quantity(report, name) for name in ("cells", "synapses", "steps")] == [6002, 5000 * 300, 2000]
    output_size = runner.run_to_file(MODEL, overrides).stat().st_size
    assert parse_quantity(report, "output") == pytest.approx(output_size, rel=0.1)
    checkpoint = get_workspace_file(create_stopped_run(runner, 1, overrides=overrides), "checkpoint", 1)
    assert parse_quantity(report, "checkpoint") == pytest.approx(checkpoint.stat().st_size, rel=0.1)


@pytest.mark.parametrize("rank_count", [64, 4096])
def test_large_network_is_estimated_without_allocation(runner, rank_count):
    report = run_check(runner, make_size_overrides(10**7, 10**4), rank_count)
    assert parse_quantity(report, "synapses") == 10**7 * 10100
    assert 1 < parse_quantity(report, "memory per rank") / (12 * 10**7 * 10100 / rank_count) < 1.3


def test_check_counts_and_validates_every_sweep_run(runner):
    assert "6 runs, all valid" in run_check(runner, {"sweep": {"seed": [1, 2, 3], "dt": [0.01, 0.02]}}, 1).stdout
    assert "32-bit" in run_check(runner, {"sweep": {"populations.ca1.size": [10, 10**8]}}, 1, expected_status=2).stderr


@pytest.mark.parametrize(("cell_count", "afferent_count"), [(10**6, 10**4), (10**8, 10**4), (10**8, 10**8)])
def test_synapse_index_overflow_is_rejected_with_suggested_rank_count(runner, cell_count, afferent_count):
    message = run_check(runner, make_size_overrides(cell_count, afferent_count), 2, expected_status=2).stderr
    assert "32-bit" in message
    max_cells_per_rank = (2**31 - 1) // afferent_count
    assert parse_suggested_rank_count(message) == -(-cell_count // max_cells_per_rank)
    run_check(runner, make_size_overrides(cell_count, afferent_count), parse_suggested_rank_count(message))


def test_memory_limit_counts_only_hardware_threads_that_job_has(runner):
    variables = {"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "6", "SLURM_JOB_CPUS_PER_NODE": "2(x12),3"}
    overrides = format_overrides(make_size_overrides(10**5, 10**4))
    command = ["run", runner.resolve_input(MODEL), "-o", runner.make_path(".nc"), *overrides]
    assert "has 315 MB" in run_expecting_status(2, *command, env=make_environment() | variables).stderr


def test_insufficient_memory_is_rejected_with_minimum_rank_count(runner):
    overrides, output = make_size_overrides(10**5, 10**4), runner.make_path(".nc")
    environment_with_limit = {**make_environment(), "SLURM_MEM_PER_CPU": "1000"}
    command = ["run", runner.resolve_input(MODEL), "-o", output, *format_overrides(overrides)]
    message = run_expecting_status(2, *command, env=environment_with_limit, preexec_fn=set_resource_limits).stderr
    assert "has 1.05 GB" in message
    assert not list(runner.directory.glob(f"{output.name}*"))
    bytes_below_suggestion, bytes_at_suggestion = (
        parse_quantity(run_check(runner, overrides, parse_suggested_rank_count(message) + offset), "memory per rank")
        for offset in (-1, 0)
    )
    assert bytes_at_suggestion <= 1.05e9 <= bytes_below_suggestion


def test_run_exceeding_physical_memory_is_rejected(runner):
    physical_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    message = runner.run_expecting_error(MODEL, make_size_overrides(physical_memory // 10**5, 10**4), rank_count=2)
    assert "of memory" in message


def test_recording_exceeding_memory_is_rejected(runner):
    overrides = {
        "populations.ca1.size": 10**6,
        "record": {"cells": "all", "ca1_rate_map": True, "epochs": {"bin": 1e-5}},
    }
    assert "does not fit" in runner.run_expecting_error(MODEL, overrides)


def parse_time_estimate(report):
    """Return the seconds, and the rank count beyond which more ranks gain little."""
    number, unit, rank_count = re.search(
        r"run time: +about (\S+) (\w+)\nuseful ranks: +up to (\d+)", report.stdout
    ).groups()
    return float(number) * {"s": 1, "min": 60, "h": 3600}[unit], int(rank_count)


def test_time_estimate_follows_duration_size_and_rank_count(runner):
    def estimate(cell_count, duration, rank_count):
        overrides = make_size_overrides(cell_count, 2000) | {"phases.learn.duration": duration}
        return parse_time_estimate(run_check(runner, overrides, rank_count))

    time, max_rank_count = estimate(10**5, 10**4, 1)
    assert estimate(10**5, 10**5, 1)[0] == pytest.approx(10 * time, rel=0.2)
    assert estimate(10**5, 10**4, 4)[0] < time / 3
    assert estimate(10**5, 10**4, 16 * max_rank_count)[0] > estimate(10**5, 10**4, max_rank_count)[0] / 3
    assert estimate(10, 10**4, 1)[1] < max_rank_count < estimate(10**6, 10**4, 1)[1]


@pytest.mark.parametrize(("name", "is_upper_bound"), [("water_maze", True), ("shuttle", False)])
def test_time_estimate_is_upper_bound_if_rewards_end_trials(name, is_upper_bound):
    report = run_expecting_status(0, "check", next(INPUTS.rglob(f"{name}.yaml")))
    assert ("or less if rewards end trials" in report.stdout) == is_upper_bound
