"""Every part of an input takes effect as its author meant, or is rejected with the cause."""

import shlex

import pytest
import yaml
from ammon.phases import get_phase_config
from harness import assert_identical, format_overrides, run_ammon

SOURCE = {
    "arena": {"type": "loop", "length": 4},
    "motion": {"type": "run", "speed": 0.2},
    "populations": {"ca3": {"type": "place", "size": 40}, "ca1": {"type": "pyramidal", "size": 4}},
    "projections": {"schaffer": {"from": "ca3", "to": "ca1", "afferents": 20}},
    "phases": [
        {"name": "learn", "duration": 1},
        {"name": "lesion", "duration": 1, "set": {"projections.schaffer.gain": 0}},
    ],
}
LESION_GAIN = "phases.lesion.set.projections.schaffer.gain"


def make_single_phase(phase_overrides):
    return {"phases": [{"name": "only", "duration": 1, "set": phase_overrides}]}


@pytest.mark.parametrize(("value", "expected_gain"), [(None, 1), (0.5, 0.5)])
def test_override_reaches_dotted_key_of_phase(runner, value, expected_gain):
    config = get_phase_config(runner.run(SOURCE, {LESION_GAIN: value}), "lesion")
    assert config["projections"]["schaffer"]["gain"] == expected_gain


def test_override_reaches_the_last_of_two_keys_of_phase(runner):
    source = SOURCE | make_single_phase({"motion": {"type": "run", "speed": 0.3}, "motion.speed_sd": 0.1})
    motion = get_phase_config(runner.run(source, {"phases.only.set.motion.speed_sd": 0.2}), "only")["motion"]
    assert (motion["speed"], motion["speed_sd"]) == (0.3, 0.2)


def test_own_keys_of_phase_take_precedence_over_merged_ones(runner):
    path = runner.make_path(".yaml")
    phases = "phases: [{name: only, duration: 1, set: {motion.speed: 0.1, <<: {motion: {type: walk}}}}]"
    path.write_text(yaml.safe_dump({key: SOURCE[key] for key in SOURCE if key != "phases"}) + phases)
    motion = get_phase_config(runner.run(path), "only")["motion"]
    assert (motion["type"], motion["speed"]) == ("walk", 0.1)


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"motion.sped": None}, "motion.sped: unknown key; did you mean 'speed'"),
        ({"populations.ca2": None}, "populations.ca2: unknown key"),
        ({"record.every": 1, "record.ca1_rates": None}, "record.ca1_rates: unknown key"),
        ({"phases.lesion.set.motion.speed": None}, "there is no key 'motion.speed'"),
        (make_single_phase({"arena.lenght": None}), "arena.lenght: unknown key"),
        (make_single_phase({"motion.speed": 0.1, "motion": {"type": "walk"}}), "motion.speed: has no effect"),
        (make_single_phase({"motion.speed": 0.3}) | {"motion.speed": 0.1}, "every phase overrides it"),
        (make_single_phase({"motion.speed": 0.3}) | {"motion": {"speed": 0.1}}, "every phase overrides it"),
        (make_single_phase({"motion": "walk"}) | {"motion": "still"}, "every phase overrides it"),
        ({"projections.schaffer.rule": "btsp"}, "btsp learns at plateaus, but ca1 has none"),
        ({"populations.ca1.plateau.imposed": [{"time": 2}]}, "has a time of 2 s, but the run ends at 2 s"),
        (
            {"phases.learn.set.populations.ca1.plateau.imposed": [{"time": 0.5}, {"time": 1.5}]},
            "at 1.5 s, but ends at 1 s",
        ),
        ({"populations.ca3.centres": [10 * index for index in range(40)], "arena.type": "track"}, "never fire"),
        ({"arena.length": 400}, "'400 cm' or '400 m'"),
        ({"motion.speed": 20}, "'20 cm/s' or '20 m/s'"),
        ({"populations.ca1.tau": 20}, "'20 ms' or '20 s'"),
        ({"phases.lesion.set.populations.ca1.tau": 20}, "'20 ms' or '20 s'"),
        ({"populations.ca1.tau": "20 cm"}, "in s, not '20 cm'"),
        ({"populations.ca1.inhibition.strength": 1}, "lacks the key 'type'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_without_its_intended_effect_is_rejected(runner, overrides, expected_message):
    assert expected_message in runner.run_expecting_error(SOURCE, overrides)


@pytest.mark.parametrize(
    "overrides",
    [
        {"motion.speed_sd": None, "sweep": None, "record.maps.bin": None},
        {"projections.schaffer.gain": 0.5},
        {"projections.schaffer.rule": "btsp", "projections.schaffer.plastic": False},
        {"projections.schaffer.rule": "btsp", "populations.ca1.plateau.gate": "never"},
        {"populations.ca1.plateau.imposed": [{"time": 1.99}]},
        {"populations.ca1.inhibition.value": 0.1},
    ],
    ids=str,
)
def test_similar_valid_input_is_accepted(runner, overrides):
    assert runner.run(SOURCE, overrides).attrs["status"] == "finished"


def test_removing_a_key_of_an_absent_request_requests_nothing(runner):
    assert "ca1_spike_time" not in runner.run(SOURCE, {"record.ca1_spikes.cells": None})


def test_rerun_with_overrides_is_checked_and_short_run_from_saved_network_is_accepted(runner):
    source = SOURCE | {"phases": [{"name": "learn", "duration": 2}]}
    overrides = {"projections.schaffer.rule": "btsp", "populations.ca1.plateau.imposed": [{"time": 1.5}]}
    output = runner.run_to_file(source, overrides)
    assert "the run ends at 1 s" in runner.run_expecting_error(output, {"phases.learn.duration": 1})
    runner.run(source, overrides | {"start_from": str(output), "phases.learn": {"duration": 1, "learn": False}})


def test_numbers_with_units_equal_si_numbers(runner):
    overrides = {"arena.length": "400 cm", "motion.speed": "20cm/s", "populations.ca1.tau": "20 ms", "theta": "8 Hz"}
    overrides |= {"populations.ca3.width": "80 mm", "phases.learn.duration": "0.5 min"}
    run, expected_run = runner.run(SOURCE, overrides), runner.run(SOURCE, {"phases.learn.duration": 30})
    assert_identical(run, expected_run)


def test_confirmed_value_survives_resume_and_rerun(runner):
    output, arguments = runner.make_path(".nc"), format_overrides({"arena.length": "400 m"})
    assert run_ammon("run", runner.resolve_input(SOURCE), "-o", output, *arguments, "--stop-at", 1).returncode == 75
    assert run_ammon("resume", output).returncode == 0
    assert runner.run(output, {"seed": 2}).bin_x.max() == 399


@pytest.mark.parametrize("name", ["on", "off", "No", "true", "null"])
def test_stored_names_are_strings_in_yaml_1_1(runner, name):
    source = SOURCE | {"phases": [{"name": name, "duration": 1, "path": "010"}], "projections": {}}
    source["populations"] = {name: {"type": "place", "size": 2}}
    stored_input = yaml.safe_load(runner.run(source).attrs["input"])
    assert list(stored_input["populations"]) == [name]
    assert (stored_input["phases"][0]["name"], stored_input["phases"][0]["path"]) == (name, "010")


@pytest.mark.parametrize("name", [" run.nc", "RUN.NC", "run", "rat's day (2).nc", "-run.nc", "ufs:run.nc"])
def test_any_output_name_resumes_by_the_printed_command_and_reruns(runner, tmp_path, name):
    process = run_ammon("run", runner.resolve_input(SOURCE), "-o", name, "--stop-at", 1, cwd=tmp_path)
    _, command, printed_name = shlex.split(process.stdout.partition("continue with:")[2])
    assert run_ammon(command, printed_name, cwd=tmp_path).returncode == 0
    assert_identical(runner.run(tmp_path / name), runner.run(SOURCE))


def test_backslash_in_output_is_rejected(runner, tmp_path):
    process = run_ammon("run", runner.resolve_input(SOURCE), "-o", r"results\run.nc", cwd=tmp_path)
    assert (process.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "backslash" in process.stderr


@pytest.mark.parametrize("option", ["--f", "--forc", "--time=1"])
def test_abbreviated_option_is_rejected(runner, option):
    process = run_ammon("run", runner.resolve_input(SOURCE), "-o", runner.make_path(".nc"), option)
    assert process.returncode == 2
    assert "is not an option" in process.stderr


@pytest.mark.parametrize(
    "second_axis", ["sweep={populations.ca1.size: [16, 9000]}", "sweep.populations.ca1.size=[16, 9000]"]
)
def test_sweep_axes_merge_and_check_reports_the_largest_run(runner, second_axis):
    process = run_ammon("check", runner.resolve_input(SOURCE), "--set", "sweep={seed: [1, 2]}", "--set", second_axis)
    assert "4 runs, all valid" in process.stdout
    assert "9000 pyramidal cells" in process.stdout
