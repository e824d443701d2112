"""Each input error produces a one-line message with its location and the allowed values."""

import re
from pathlib import Path

import numpy as np
import pytest
from ammon.run import get_input
from builders import write_table_file
from harness import format_overrides, run_ammon

VALID_INPUT = """\
seed: 1
dt: 0.01
arena: {type: loop, length: 1}
motion: {type: run, speed: 0.2}
populations:
  ta:  {type: grid, size: 20}
  ca3: {type: place, size: 30, width: 0.1}
  ca1: {type: pyramidal, size: 5}
projections:
  schaffer: {from: ca3, to: ca1, afferents: 10, rule: {type: plateau_td, horizon: 1}}
  perforant: {from: ta, to: ca1, onto: tuft, afferents: 8, rule: {type: dendritic_prediction}}
phases:
  - {name: learn, duration: 2}
record: {every: 0.5}
"""

# (old text, new text, expected line number, expected key, expected message substring)
INPUT_ERRORS = [
    ("horizon: 1", "horizen: 2", 10, "projections.schaffer.rule.horizen", "did you mean 'horizon'"),
    ("seed:", "sead:", 1, "sead", "did you mean 'seed'"),
    ("width:", "qqqqqq:", 7, "populations.ca3.qqqqqq", "allowed: type, width"),
    ("type: place", "type: plaec", 7, "populations.ca3.type", "did you mean 'place'"),
    ("type: place, ", "", 7, "populations.ca3", "lacks the key 'type'"),
    ("onto: tuft", "onto: tuff", 11, "projections.perforant.onto", "soma, tuft"),
    ("from: ca3", "from: ca2", 10, "projections.schaffer.from", "ca1, ca3, ta"),
    ("every: 0.5", "ca1_rates: true", 14, "record.ca1_rates", "did you mean 'ca1_rate'"),
    (", length: 1", "", 3, "arena", "lacks the key 'length'"),
    (" afferents: 10,", "", 10, "projections.schaffer", "lacks the key 'afferents'"),
    ("dt: 0.01", "dt: 0.01\nseed: 2", 3, "seed", "given twice, first on line 1"),
    ("dt: 0.01", "dt: -0.01", 2, "dt", "from 1e-06 to 1000, in s"),
    ("dt: 0.01", "dt: .nan", 2, "dt", "must be a number"),
    ("dt: 0.01", "dt:", 2, "dt", "not an empty value"),
    ("dt: 0.01", "dt: [0.01]", 2, "dt", "not a list"),
    ("speed: 0.2", "speed: .inf", 4, "motion.speed", "from 0 to 100, in m/s"),
    ("speed: 0.2", "speed: 20 km/h", 4, "motion.speed", "in m/s"),
    ("width: 0.1", "width: 0,5", 7, "populations.ca3.width", "decimal point"),
    ("dt: 0.01", "dt: 0,5", 2, "dt", "decimal point"),
    ("size: 30", "size: 2.7", 7, "populations.ca3.size", "an integer"),
    ("size: 30", "size: 12abc", 7, "populations.ca3.size", "not '12abc'"),
    ("size: 30", "size: 0", 7, "populations.ca3.size", "from 1 to"),
    ("size: 30", "size: 4294967326", 7, "populations.ca3.size", "from 1 to"),
    ("seed: 1", "seed: 1.5", 1, "seed", "integer"),
    ("duration: 2", "duration: 2, learn: flase", 13, "phases.learn.learn", "true or false"),
    ("horizon: 1", "eta: 50", 10, "projections.schaffer.rule.eta", "from 0 to 1.99"),
    ("horizon: 1", "horizon: 1, discount: 0.9", 10, "projections.schaffer.rule.discount", "not both"),
    ("afferents: 10", "afferents: 31", 10, "projections.schaffer.afferents", "at most 30"),
    ("ca3, to: ca1", "ca3, to: ta", 10, "projections.schaffer.to", "pyramidal"),
    ("type: run, speed: 0.2", "type: forage", 4, "motion.type", "does not support this arena"),
    ("speed: 0.2", "start: 3", 4, "motion.start", "outside the arena"),
    ("every: 0.5", "ca1_cell: [2, 5]", 14, "record.ca1_cell", "from 0 to 4"),
    ("duration: 2", "duration: 0.001", 13, "phases.learn.duration", "less than one step"),
    ("duration: 2}", "duration: 2}\n  - {name: learn, duration: 1}", 14, "phases.learn", "duplicate phase name"),
    ("duration: 2", "duration: 2, set: {motion.sped: 1}", 13, "motion.sped", "did you mean 'speed'"),
    ("duration: 2", "duration: 2, set: {populations.ca1.size: 9}", 13, "populations.ca1.size", "cannot change"),
]


def write_edited_input(runner, old_text="", new_text=""):
    assert old_text in VALID_INPUT
    path = runner.make_path(".yaml")
    path.write_text(VALID_INPUT.replace(old_text, new_text, 1))
    return path


def test_unedited_input_runs(runner):
    assert runner.run(write_edited_input(runner)).ca1_rate.max() > 0


@pytest.mark.parametrize(
    ("old_text", "new_text", "line_number", "key", "expected_message"),
    INPUT_ERRORS,
    ids=[row[1] or row[0] for row in INPUT_ERRORS],
)
def test_input_error_reports_file_line_and_key(runner, old_text, new_text, line_number, key, expected_message):
    path = write_edited_input(runner, old_text, new_text)
    message = runner.run_expecting_error(path)
    assert message.startswith(f"ammon: {path}:{line_number}: {key}: ")
    assert expected_message in message


@pytest.mark.parametrize(
    ("old_text", "new_text", "line_number"), [("  ca3:", "\tca3:", 7), ("speed: 0.2}", "speed: 0.2]", 4)]
)
def test_yaml_syntax_error_reports_line(runner, old_text, new_text, line_number):
    path = write_edited_input(runner, old_text, new_text)
    assert runner.run_expecting_error(path).startswith(f"ammon: {path}:{line_number}: not valid YAML")


@pytest.mark.parametrize("content", [b"", b"plain text\n", b"- 1\n- 2\n", bytes(range(256))])
def test_non_mapping_file_is_rejected(runner, content):
    path = runner.make_path(".yaml")
    path.write_bytes(content)
    assert str(path) in runner.run_expecting_error(path)


def test_missing_file_is_rejected(runner):
    assert "absent.yaml: No such file" in runner.run_expecting_error(runner.directory / "absent.yaml")


@pytest.mark.parametrize(
    ("key", "value", "expected_message"),
    [("motion.sped", 1, "'speed'"), ("phases.lern.duration", 1, "'learn'"), ("dt", "fast", "must be a number")],
)
def test_override_error_is_attributed_to_set_option(runner, key, value, expected_message):
    message = runner.run_expecting_error(write_edited_input(runner), {key: value})
    assert message.startswith("ammon: --set")
    assert key in message
    assert expected_message in message


@pytest.mark.parametrize(
    ("old_text", "new_text"), [("horizon:", "horizen:"), ("every: 0.5", "ca1_cell: [5]"), ("  ta", "\tta")]
)
def test_input_error_is_reported_once_on_multiple_ranks(runner, old_text, new_text):
    path = write_edited_input(runner, old_text, new_text)
    assert runner.run_expecting_error(path, rank_count=3) == runner.run_expecting_error(path)


@pytest.mark.parametrize(
    ("values", "expected_status"), [("[0,1, 0,25]", 2), ("[0,1,0,25]", 0), ("[0, 1]", 0), ("[0.1,0.2, 3]", 0)]
)
def test_ambiguous_decimal_comma_in_list_is_rejected(runner, values, expected_status):
    process = run_ammon(
        "check", write_edited_input(runner, "size: 5", f"size: 5, inhibition: {{type: threshold, value: {values}}}")
    )
    assert process.returncode == expected_status
    assert ("'0,25' may be one number or two" in process.stderr) == (expected_status == 2)


def test_force_does_not_overwrite_input_files(runner):
    path, table = write_edited_input(runner), write_table_file(runner, np.linspace(0, 1, 30))
    trained_output = runner.run_to_file(path)
    cases = [
        (path, {}),
        (Path(table["file"]), {"populations.ca3.centres": table}),
        (trained_output, {"start_from": str(trained_output)}),
    ]
    for target, overrides in cases:
        original_bytes = target.read_bytes()
        process = run_ammon(
            "run", path, "-o", f"{target.parent}/./{target.name}", "--force", *format_overrides(overrides)
        )
        assert (process.returncode, target.read_bytes()) == (2, original_bytes)
        assert "is a file that this run reads" in process.stderr


@pytest.mark.parametrize(("text", "expected_size"), [("1e5", 100_000), ("010", 10), ("30.0", 30)])
def test_integer_notations_parse_to_expected_size(runner, text, expected_size):
    overrides = {"phases.learn.duration": 0.01, "record": {"ca3_cell": "all", "maps": {"count": 0}}}
    run = runner.run(write_edited_input(runner, "size: 30", f"size: {text}"), overrides)
    assert run.sizes["ca3_cell"] == expected_size
    assert get_input(run)["populations"]["ca3"]["size"] == expected_size


def test_explicit_zero_overrides_default(runner):
    def measure_weight_change(overrides):
        run = runner.run(
            write_edited_input(runner), {"phases.learn.duration": 60, "record.schaffer_weight": True, **overrides}
        )
        return np.ptp(run.schaffer_weight.values, axis=0).max()

    assert measure_weight_change({}) > 0.01
    assert measure_weight_change({"projections.schaffer.rule.eta": 0}) == 0
    assert measure_weight_change({"populations.ca1.plateau.probability": 0}) == 0


@pytest.mark.parametrize("rank_count", [1, 3])
def test_divergence_error_reports_population_and_time(runner, rank_count):
    """Two cells excite each other: the drive at step n is 2^(n + 1) - 1, which exceeds 1e6 at n = 19."""
    circuit = {
        "populations": {
            "constant": {"type": "patterns", "size": 1, "rates": [[1]]},
            "ca3": {"type": "pyramidal", "size": 2, "tau": 0},
        },
        "projections": {
            "input": {"from": "constant", "to": "ca3", "wiring": "full", "weight": 1},
            "recurrent": {"from": "ca3", "to": "ca3", "wiring": "full", "weight": 2},
        },
        "phases": [{"name": "main", "duration": 10}],
    }
    output = runner.make_path(".nc")
    process = run_ammon("run", runner.resolve_input(circuit), "-o", output, rank_count=rank_count)
    assert process.returncode == 1
    assert process.stderr.count("population ca3 diverged at 0.19 s") == 1, process.stderr
    assert not output.exists()


def test_divergent_learning_aborts_run(runner):
    output = runner.make_path(".nc")
    path = write_edited_input(runner, "{type: plateau_td, horizon: 1}", "{type: delta, eta: 1e5, excitatory: false}")
    process = run_ammon("run", path, "-o", output)
    assert process.returncode in (1, 2)
    assert re.search(r"population ca1 diverged at [\d.]+ s", process.stderr), process.stderr
    assert not output.exists()
