"""A stop request cancels a slow probe, and the resumed run repeats that probe."""

import signal
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, make_environment
from runs import MODEL, assert_same_result, get_workspace_file, list_file_numbers, load_dataset, run_expecting_status

BIN_COUNT = 100
SLOW_PROBE_MODEL = MODEL | {
    "populations": MODEL["populations"] | {"slow": {"type": "stalling", "size": 3}},
    "record": MODEL["record"] | {"maps": {"count": 3, "bin": 2 / BIN_COUNT}, "slow_map": True},
}
LEARN_PHASE = {"name": "learn", "duration": 10}
PROBE_PHASE = {"name": "probe", "duration": 0, "set": {"arena.length": 1.99, "projections.schaffer.gain": 0.5}}


@pytest.fixture(scope="module")
def plugin_arguments(runner):
    library, source = runner.make_path(".so"), Path(__file__).with_name("stalling.c")
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT / 'include'}", source, "-o", library], check=True)
    return "--plugin", library


def make_stall_environment(completed_map_count, signal_number=signal.SIGUSR1):
    return make_environment() | {
        "STALL_AT": str(completed_map_count * BIN_COUNT + 10),
        "STALL_SIGNAL": str(int(signal_number)),
    }


def get_checkpoint_position(output):
    state = load_dataset(get_workspace_file(output, "checkpoint", list_file_numbers(output, "checkpoint")[-1]), "saved")
    return state["run.step"].item(), state["run.phase"].item()


@pytest.mark.parametrize(
    ("phases", "expected_positions"),
    [
        ([LEARN_PHASE, PROBE_PHASE], [(0, 0), (500, 0), (1000, 0), (1000, 1)]),
        ([PROBE_PHASE, LEARN_PHASE], [(0, 0), (500, 1), (1000, 1)]),
    ],
)
def test_every_probe_can_be_cancelled(runner, plugin_arguments, phases, expected_positions):
    source = runner.resolve_input(SLOW_PROBE_MODEL | {"phases": phases})
    output, reference_output = runner.make_path(".nc"), runner.make_path(".nc")
    run_expecting_status(0, "run", source, "-o", reference_output, *plugin_arguments)
    for job_index, step_and_phase in enumerate(expected_positions):
        command = ["resume", output] if job_index else ["run", source, "-o", output]
        run_expecting_status(
            75, *command, *plugin_arguments, rank_count=1 + job_index % 2, env=make_stall_environment(min(job_index, 1))
        )
        assert get_checkpoint_position(output) == step_and_phase
        assert load_dataset(get_workspace_file(output, "segment", job_index)).sizes["map_time"] == min(job_index, 1)
    run_expecting_status(0, "resume", output, *plugin_arguments)
    assert_same_result(output, reference_output)


def test_probe_exceeding_time_limit_fails_instead_of_requeueing(runner, plugin_arguments):
    output, arguments = runner.make_path(".nc"), (*plugin_arguments, "--time-limit", 1)
    run_arguments = [
        "run",
        runner.resolve_input(SLOW_PROBE_MODEL | {"phases": [LEARN_PHASE]}),
        "-o",
        output,
        *arguments,
    ]
    run_expecting_status(75, *run_arguments, env=make_stall_environment(0, 0))
    message = run_expecting_status(1, "resume", output, *arguments, env=make_stall_environment(0, 0)).stderr
    assert "the map at 0 s takes longer than this job's time limit" in message
    run_expecting_status(0, "resume", output, *plugin_arguments)
