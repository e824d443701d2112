"""The ranks share compression, the join repeats none of it, and the join can be stopped and resumed."""

import errno
import itertools
import os
import shutil
import signal
import zlib
from collections import Counter

import h5py
import netCDF4
import numpy as np
import pytest
from runs import (
    MODEL,
    assert_same_result,
    get_workspace,
    get_workspace_file,
    list_drafts,
    list_file_numbers,
    load_dataset,
    make_mock_environment,
    run_expecting_status,
    send_signal,
    start_job,
)

# Rates have many rows to a chunk, and weights several chunks to a row.
RECORDED_MODEL = MODEL | {
    "projections": MODEL["projections"] | {"schaffer": MODEL["projections"]["schaffer"] | {"afferents": 600}},
    "phases": [{"name": "learn", "duration": 90}],
    "record": {"every": 0.01, "cells": "all", "ta_rate": False, "schaffer_weight": {"every": 10}, "maps": {"count": 2}},
}
COMPRESSED_NAMES = {"ca1_rate", "ca3_rate", "schaffer_weight"}
JOIN_DELAY = 25_000  # us; the join then takes 5 s


@pytest.fixture(scope="module")
def reference_output(runner):
    return runner.run_to_file(RECORDED_MODEL)


@pytest.fixture
def output(runner):
    return runner.make_path(".nc")


def list_compressed_variables(path):
    with netCDF4.Dataset(path) as dataset:
        return {name for name, variable in dataset.variables.items() if variable.filters()["zlib"]}


def run_with_stops(runner, source, output, stop_times, rank_counts, **options):
    commands = itertools.chain(
        [("run", runner.resolve_input(source), "-o", output)], itertools.repeat(("resume", output))
    )
    for command, stop_time, rank_count in zip(
        commands, [*stop_times, None], itertools.cycle(rank_counts), strict=False
    ):
        arguments = ["--stop-at", stop_time] if stop_time else []
        run_expecting_status(75 if stop_time else 0, *command, *arguments, rank_count=rank_count, **options)


def test_compressed_values_equal_uncompressed_ones(runner, reference_output):
    """A run that is a tenth as long compresses nothing."""
    short_output = runner.run_to_file(RECORDED_MODEL, {"phases.learn.duration": 10})
    assert list_compressed_variables(reference_output) == COMPRESSED_NAMES
    assert not list_compressed_variables(short_output)
    short_run, run = load_dataset(short_output), load_dataset(reference_output)
    for name in COMPRESSED_NAMES:
        np.testing.assert_array_equal(run[name][: len(short_run[name])], short_run[name], err_msg=name)


def count_zlib_bytes(runner, output, rank_count, slowdown=1):
    """Return the bytes that each rank deflates and inflates. On the mock clock, only rank 1 may be slower."""
    log_path = runner.make_path(".log")
    environment = make_mock_environment(MOCK_ZLIB_LOG=log_path, MOCK_DEFLATE_SLOWDOWN=slowdown)
    run_with_stops(runner, RECORDED_MODEL, output, [33], [rank_count], env=environment)
    byte_counts = {"deflate": Counter(), "inflate": Counter()}
    for rank, operation, byte_count in map(str.split, log_path.read_text().splitlines()):
        byte_counts[operation][int(rank)] += int(byte_count)
    return byte_counts["deflate"], byte_counts["inflate"]


@pytest.mark.parametrize("rank_count", [1, 2, 8])
def test_each_value_is_compressed_once_and_ranks_share_work(runner, reference_output, output, rank_count):
    deflated_bytes, inflated_bytes = count_zlib_bytes(runner, output, rank_count)
    run = load_dataset(output)
    padding_bytes = 2 * 3 * 2**18  # of each rate's last chunk, in two segments and the result
    assert 0 <= deflated_bytes.total() - sum(run[name].nbytes for name in COMPRESSED_NAMES) <= padding_bytes
    assert inflated_bytes.total() < 2**14  # MPI's own
    assert max(deflated_bytes.values()) < 1.2 * deflated_bytes.total() / rank_count
    assert_same_result(output, reference_output)


def test_slow_rank_compresses_less(runner, reference_output, output):
    """It would have 1/2 of the bytes with no balancing, and 1/4 once the shares have converged."""
    deflated_bytes, _ = count_zlib_bytes(runner, output, 2, slowdown=3)
    assert 1 / 4 < deflated_bytes[1] / deflated_bytes.total() < 0.4
    assert_same_result(output, reference_output)


@pytest.mark.parametrize(("stop_time", "kind"), [(1, "segment"), (89, "result")])
@pytest.mark.parametrize("rank_count", [1, 2])
def test_failed_background_sync_commits_nothing(runner, reference_output, output, stop_time, kind, rank_count):
    run_expecting_status(75, "run", runner.resolve_input(RECORDED_MODEL), "-o", output, "--stop-at", stop_time)
    environment = make_mock_environment(MOCK_SYNC_ERRNO=errno.EIO)
    message = run_expecting_status(1, "resume", output, rank_count=rank_count, env=environment).stderr
    assert f"draft-{kind}" in message
    assert os.strerror(errno.EIO) in message
    assert not output.exists()
    run_expecting_status(0, "resume", output)
    assert_same_result(output, reference_output)


def test_chunk_is_joined_from_several_segments(runner, reference_output, output):
    """A chunk of ca1_rate has 130 rows. The stops fall within one chunk, and on the end of another."""
    stop_times = [0.01, 0.5, 0.51, 2.6, 4, 89.99]
    run_with_stops(runner, RECORDED_MODEL, output, stop_times, [1, 3, 2])
    assert_same_result(output, reference_output)
    with h5py.File(output) as joined_file, h5py.File(reference_output) as reference_file:
        for file in (joined_file, reference_file):
            for index in range(file["ca1_rate"].id.get_num_chunks()):
                inflater = zlib.decompressobj()
                inflater.decompress(file["ca1_rate"].id.read_direct_chunk((130 * index, 0))[1])
                assert (inflater.eof, inflater.unused_data) == (True, b"")


def test_segment_of_compressed_series_opens_like_result(runner, reference_output, output):
    run_expecting_status(75, "run", runner.resolve_input(RECORDED_MODEL), "-o", output, "--stop-at", 1)
    run_expecting_status(75, "resume", output, "--stop-at", 5)
    segment = load_dataset(get_workspace_file(output, "segment", 1))
    np.testing.assert_array_equal(segment["ca1_rate"], load_dataset(reference_output)["ca1_rate"][100:500])


def test_long_coordinate_and_large_maps_are_compressed(runner, output):
    source = {
        "arena": {"type": "box", "width": 1},
        "motion": "still",
        "populations": {"ca3": {"type": "place", "size": 14}},
        "phases": [{"name": "run", "duration": 21000}],
        "record": {
            "every": 0.01,
            "accumulate": False,
            "ca3_rate": False,
            "ca3_map": True,
            "maps": {"count": 1, "bin": 0.0018},
        },
    }
    run_with_stops(runner, source, output, [9000.5], [2, 3])
    assert {"time", "ca3_map"} <= list_compressed_variables(output)
    np.testing.assert_allclose(load_dataset(output).indexes["time"], 0.01 * np.arange(2_100_000))
    assert_same_result(output, runner.run_to_file(source))


def stop_join(runner, output, signal_number, rank_count=1):
    environment = make_mock_environment(MOCK_JOIN_DELAY=JOIN_DELAY)
    with start_job(runner, "resume", output, rank_count=rank_count, env=environment) as job:
        assert job.wait_for_condition(lambda: list_drafts(output, "result"))
        send_signal(signal_number, [max(job.get_rank_pids())])
        return job.wait_for_exit()


@pytest.fixture(scope="module")
def stopped_join(runner):
    output = runner.make_path(".nc")
    run_expecting_status(75, "run", runner.resolve_input(RECORDED_MODEL), "-o", output, "--stop-at", 89)
    assert stop_join(runner, output, signal.SIGUSR1, rank_count=2) == 75
    return output


def test_join_stops_at_signal_and_time_limit_and_continues(stopped_join, reference_output, output):
    shutil.copytree(get_workspace(stopped_join), get_workspace(output))
    path, environment = get_workspace_file(output, "join", 2), make_mock_environment(MOCK_JOIN_DELAY=JOIN_DELAY)
    assert load_dataset(path).attrs["status"] == "unfinished"
    for _ in range(2):
        earlier_size = path.stat().st_size
        run_expecting_status(75, "resume", output, "--time-limit", 0.1, env=environment)
        assert path.stat().st_size > earlier_size + 200_000
    assert list_file_numbers(output, "checkpoint") == [1, 2]
    run_expecting_status(0, "resume", output, rank_count=3)
    assert_same_result(output, reference_output)


@pytest.mark.parametrize("fault", ["kill", "corrupt join", "corrupt checkpoint"])
def test_stopped_join_survives_fault(runner, stopped_join, reference_output, output, fault):
    shutil.copytree(get_workspace(stopped_join), get_workspace(output))
    if fault == "kill":
        assert stop_join(runner, output, signal.SIGKILL) == -signal.SIGKILL
    else:
        with get_workspace_file(output, fault.split()[1], 2).open("r+b") as file:
            file.seek(100_000)
            file.write(b"corrupt")
    run_expecting_status(0, "resume", output)
    assert_same_result(output, reference_output)


@pytest.mark.parametrize("first_cell", [0, 1500])
def test_compressed_cells_of_one_rank_give_same_result(runner, first_cell):
    source = RECORDED_MODEL | {"record": {"every": 0.01, "cells": 0, "maps": {"count": 0}}}
    overrides = {"populations.ca3.size": 2000, "record.ca3_rate": {"cells": list(range(first_cell, first_cell + 500))}}
    expected_output = runner.run_to_file(source, overrides)
    assert list_compressed_variables(expected_output) == {"ca3_rate"}
    assert_same_result(runner.run_to_file(source, overrides, rank_count=3), expected_output)
