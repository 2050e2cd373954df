"""certify, fuzz, replay and list: the contract's options, files and exit codes."""

import json
import os
import pty
import re
import shlex
import subprocess

import pytest
from conftest import BUILD, ONE_CELL, ROOT, mutant


def test_a_passing_run_writes_the_contracts_files(opcert):
    result = opcert("certify", *ONE_CELL, "--strict")
    assert result.status == 0
    assert result.stderr == ""
    assert result.stdout.splitlines()[-1] == f"{len(result.cases)} passed, 0 failed, 0 skipped"
    assert {(case["op"], case["verdict"]) for case in result.cases} == {("Div", "pass")}
    assert result.report["format_version"] == 1
    assert result.report["profile"]["default"]["grade"] == "precise"
    (cell,) = result.report["cells"]
    assert (cell["op"], cell["version"], cell["type"], cell["status"]) == ("Div", 14, "float", "certified")
    assert 0 < cell["worst_error"]["ulps"] <= 0.5
    assert cell["worst_error"]["share_of_bound"] == pytest.approx(cell["worst_error"]["ulps"] / 2.5)


def test_an_operator_that_the_port_lacks_is_never_passing(opcert):
    result = opcert("certify", "--op", "Div,Bernoulli", "--opset", "22", "--type", "float", "--level", "quick")
    assert {cell["op"]: cell["status"] for cell in result.report["cells"]} == {
        "Div": "certified",
        "Bernoulli": "unsupported",
    }


def test_results_do_not_depend_on_the_number_of_jobs(opcert):
    runs = [opcert("certify", "--op", "Div", "--opset", "14", *mutant("div-floors"), "-j", jobs) for jobs in (1, 3)]
    assert runs[0].cases == runs[1].cases


def test_shards_partition_the_run(opcert):
    whole = opcert("certify", *ONE_CELL).verdicts
    parts = [opcert("certify", *ONE_CELL, "--shard", f"{i}/3").verdicts for i in (1, 2, 3)]
    assert sorted(name for part in parts for name in part) == sorted(whole)


def test_list_names_the_cases_that_certify_runs_and_levels_nest(opcert):
    ids = {
        level: opcert("list", "--cases", *ONE_CELL, "--level", level).stdout.split()
        for level in ("quick", "standard", "thorough")
    }
    assert ids["standard"] == list(opcert("certify", *ONE_CELL).verdicts)
    assert set(ids["quick"]) < set(ids["standard"]) < set(ids["thorough"])
    assert not set(ids["standard"]) & set(opcert("list", "--cases", *ONE_CELL, "--seed", "2").stdout.split())
    assert re.search(r"Upsample +10 +10-27 +unreachable", opcert("list", "--op", "Upsample").stdout)


def test_list_has_cases_for_every_cell_or_says_why_not(opcert):
    lines = opcert("list").stdout.splitlines()
    assert re.fullmatch(r"\d+ cases at level standard in 6817 cells; 0 cells have no cases", lines[-1])
    unreachable = [line.split()[:2] for line in lines if " unreachable " in line and "deprecated" in line]
    assert unreachable == [["GroupNormalization", "18"], ["Scatter", "11"], ["Upsample", "10"]]


def test_a_type_names_its_tensor_unless_the_operator_takes_only_containers(opcert):
    def types(op, names):
        return {name.split("-")[2] for name in opcert("list", "--cases", "--op", op, "--type", names).stdout.split()}

    assert types("Identity", "float") == {"float"}
    assert types("Identity", "seq_float,optional_seq_int8") == {"seq_float", "optional_seq_int8"}
    assert types("SequenceAt", "float") == {"seq_float"}


def test_no_shrink_reports_failures_and_saves_none(opcert):
    result = opcert("certify", *ONE_CELL, *mutant("is-a-little-off"), "--no-shrink")
    assert (result.status, len(result.report["findings"])) == (1, 1)
    assert not (result.out / "failures").exists()


def test_a_failure_shows_where_what_and_a_command_that_replays_it(opcert, tmp_path):
    result = opcert("certify", "--op", "Div", *mutant("div-floors"), "--out", "it's out")
    assert result.status == 1
    assert re.search(r"element \[.*\]: got -\d+, acceptable -?\d+", result.stdout)
    assert "rounds toward zero" in result.stdout
    (finding,) = result.report["findings"]
    assert finding["cases"] > 100
    assert finding["types"] == ["int16", "int32", "int64", "int8"]
    command = re.search(r"  replay +(.*)", result.stdout)[1]
    replayed = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert replayed.returncode == 1
    assert "element []: got -1, acceptable 0" in replayed.stdout
    assert opcert("replay", shlex.split(command)[-1]).status == 0
    assert opcert("replay", finding["first_case"], *mutant("div-floors")).status == 1


@pytest.mark.parametrize(("probe", "shape"), [("spoils-element-17", "[17]"), ("spoils-rare-quotients", "[]")])
def test_a_planted_result_in_a_large_case_shrinks_to_the_fewest_elements(opcert, probe, shape):
    large = "Div-14-float-large-1-s1-g1"
    found = opcert("replay", large, *mutant(probe), "--out", "saved")
    assert int(re.search(r"of (\d+) elements differ", found.stdout)[1]) > 10_000
    folder = found.out / "failures" / large
    assert f"expected C = float{shape} " in (folder / "case.txt").read_text()
    assert opcert("replay", folder, *mutant(probe)).status == 1
    assert opcert("replay", folder).status == 0


def test_a_reproducer_is_judged_by_the_derived_bound_and_opens_in_other_runners(opcert):
    (folder,) = (opcert("certify", *ONE_CELL, *mutant("is-a-little-off")).out / "failures").iterdir()
    assert opcert("run", folder, *mutant("is-a-little-off")).status == 1
    (folder / "case.json").unlink()
    assert opcert("run", folder, *mutant("is-a-little-off")).status == 0


def test_a_new_run_replaces_old_reproducers_and_nothing_else(opcert, tmp_path):
    (folder,) = (opcert("certify", *ONE_CELL, *mutant("is-a-little-off"), "--out", "out").out / "failures").iterdir()
    (folder / "notes.txt").write_text("mine")
    assert opcert("certify", *ONE_CELL, "--out", "out").status == 0
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]


def test_run_replaces_old_reproducers_unless_it_is_running_them(opcert):
    failures = opcert("certify", *ONE_CELL, *mutant("is-a-little-off"), "--out", "out").out / "failures"
    assert opcert("run", failures, "--out", "out").status == 0
    assert failures.exists()
    assert opcert("run", ROOT / "data" / "golden" / "division", "--out", "out").status == 0
    assert not failures.exists()


def test_an_advisory_fails_only_under_strict(opcert):
    arguments = ["certify", "--op", "Reshape", "--opset", "14", "--type", "float", *mutant("parser-narrows-allowzero")]
    lenient, strict = opcert(*arguments), opcert(*arguments, "--strict")
    assert (lenient.status, strict.status) == (0, 1)
    advised = [name for name, verdict in lenient.verdicts.items() if verdict == "advisory"]
    assert advised
    assert advised == [name for name, verdict in strict.verdicts.items() if verdict == "fail"]
    assert (
        opcert("run", strict.out / "failures", *mutant("parser-narrows-allowzero"), "--strict").verdicts.popitem()[1]
        == "fail"
    )


@pytest.mark.parametrize("rule", ["onnx", "cann"])
def test_published_rules_pass_what_the_derived_bound_fails(opcert, rule):
    port = [*ONE_CELL, "--level", "quick", *mutant("is-a-little-off")]
    basic = "Div-14-float-basic-0-s1-g1"
    assert opcert("certify", *port).verdicts[basic] == "fail"
    assert opcert("certify", *port, "--accuracy", rule).verdicts[basic] == "pass"
    assert opcert("certify", "--op", "Div", "--opset", "14", *mutant("div-floors"), "--accuracy", rule).status == 1


def test_a_profile_file_replaces_the_ports_own(opcert, tmp_path):
    port = [*ONE_CELL, *mutant("div-flushing")]
    assert opcert("certify", *port).status == 0
    (tmp_path / "profile.json").write_bytes(b'\xef\xbb\xbf{"types":\r\n {"float": {"flush_to_zero": false}}}\r\n')
    result = opcert("certify", *port, "--profile", "profile.json")
    assert result.status == 1
    assert "float: flush_to_zero false (from profile.json)" in result.stdout


@pytest.mark.parametrize(
    ("profile", "cause"),
    [
        ({"default": {"acumulator": "float"}}, "default: unknown key 'acumulator'; did you mean 'accumulator'?"),
        ({"types": {"float16": {"grade": "exact"}}}, "types.float16.grade: unknown value 'exact'"),
        ({"default": {"flush_to_zero": "no"}}, "expected true or false"),
        ({"format_version": 2}, "reads up to version 1"),
    ],
)
def test_a_mistake_in_a_profile_is_named(opcert, tmp_path, profile, cause):
    (tmp_path / "profile.json").write_text(json.dumps(profile))
    opcert("certify", "--profile", "profile.json").assert_could_not_run("profile.json", cause)


def test_loose_cases_are_inconclusive_and_exact_ones_still_certify(opcert):
    result = opcert(
        "certify", "--op", "RoiAlign", "--opset", "22", "--type", "bfloat16", *mutant("roialign-in-its-own-type")
    )
    assert result.status == 0
    assert result.report["summary"]["verdicts"]["inconclusive"] > 20
    assert sum(verdict == "pass" for name, verdict in result.verdicts.items() if "-exact-" in name) > 20


def test_fuzz_draws_new_cases_and_shrinks_what_fails(opcert):
    clean, again = (opcert("fuzz", "--time", "0.5", "--op", "Div") for _ in range(2))
    assert (clean.status, again.status) == (0, 0)
    assert not clean.verdicts.keys() & again.verdicts.keys()
    found = opcert("fuzz", "--time", "1", "--seed", "5", *ONE_CELL, *mutant("div-float-in-float16"))
    assert found.status == 1
    assert re.fullmatch(r"\d+ passed, [1-9]\d* failed, \d+ skipped", found.stdout.splitlines()[-1])
    assert opcert("run", found.out / "failures", *mutant("div-float-in-float16")).status == 1


def test_replay_shows_the_lowering(opcert):
    result = opcert("replay", "RoiAlign-16-float-basic-0-s1-g1")
    assert result.status == 0
    assert re.search(r"Lowered to\n(.*\n){4}.*ROIAlign\[", result.stdout)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["certfy"], "did you mean 'certify'"),
        (["certify", "--op", "resize"], "did you mean 'Resize'"),
        (["certify", "--type", "float32"], "did you mean 'float'"),
        (["certify", "--opset", "18-11"], "backwards"),
        (["certify", "--opset", "99"], "not an opset"),
        (["certify", "--op", "RoiAlign", "--opset", "7"], "nothing is selected"),
        (["certify", "--op", "Upsample", "--opset", "10"], "no cases"),
        (["certify", "--shard", "0/3"], "I from 1"),
        (["certify", "--jobs", "0"], "--jobs"),
        (["certify", "--timeout", "nan"], "--timeout"),
        (["certify", "--seed", "-1"], "--seed"),
        (["certify", "--level", "deep"], "--level"),
        (["certify", "--level", "through"], "did you mean 'thorough'?"),
        (["certify", "--opsets", "13"], "certify has no option '--opsets'; did you mean '--opset'?"),
        (["run", "--prot=x"], "did you mean '--port'?"),
        (["list", "--strict"], "list has no option '--strict' (see opcert list --help)"),
        (["--op", "Div"], "a command comes first"),
        (["help", "certfy"], "did you mean 'certify'?"),
        (["certify", "--port-option", "threads"], "KEY=VALUE"),
        (["certify", "--port-option", "thread=1"], "no option 'thread'"),
        (["certify", "--out", "/dev/null/out"], "/dev/null/out"),
        (["replay", "nonsense"], "neither a folder nor a case id"),
    ],
)
def test_bad_usage_gives_one_line_and_status_2(opcert, arguments, cause):
    opcert(*arguments).assert_could_not_run(cause)


def test_every_example_in_the_help_names_options_that_exist(opcert):
    commands = re.findall(r"^  ([a-z]+)  ", opcert("help").stdout, re.MULTILINE)
    assert len(commands) == 10
    for command in commands:
        text = opcert("help", command).stdout
        options, examples = re.split(r"Examples?:\n", text)
        assert examples.startswith(f"  opcert {command} ")
        assert set(re.findall(r"--[a-z-]+", examples)) <= set(re.findall(r"--[a-z-]+", options))


def test_a_terminal_gets_a_progress_bar():
    screen, terminal = pty.openpty()
    subprocess.run(
        [BUILD / "bin" / "opcert", "certify", *ONE_CELL], stdout=subprocess.DEVNULL, stderr=terminal, check=True
    )
    assert re.search(rb"\[.*\] \d+% .* cases, 0 failed", os.read(screen, 4096))
