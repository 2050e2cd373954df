"""--waivers."""

import json

import numpy as np
import pytest
from conftest import mutant, write_division

FLOORING = ["--op", "Div", "--opset", "14", "--type", "int32,int64,float", *mutant("div-floors")]


@pytest.fixture
def waive(opcert, tmp_path):
    def run(waivers, *arguments):
        (tmp_path / "waivers.json").write_text(json.dumps({"waivers": waivers}))
        return opcert(*arguments, "--waivers", "waivers.json")

    return run


def statuses(result):
    return {cell["type"]: cell["status"] for cell in result.report["cells"]}


def test_a_waiver_excuses_the_failures_that_it_names_and_certifies_nothing(opcert, waive):
    failures = {name for name, verdict in opcert("certify", *FLOORING).verdicts.items() if verdict == "fail"}
    some = waive([{"cases": "Div-*-int32-*", "reason": "floors"}], "certify", *FLOORING)
    assert some.status == 1
    assert statuses(some) == {"int32": "waived", "int64": "failed", "float": "certified"}

    every = waive([{"cases": ["Div-*-int32-*", "*-int64-*"], "reason": "floors"}], "certify", *FLOORING)
    assert every.status == 0
    assert {case["id"] for case in every.cases if case.get("waived_for") == "floors"} == failures
    assert "fail" not in every.verdicts.values()
    assert f"but for {len(failures)} waived failures" in every.report["verdict"]
    assert f"Waived, {len(failures)} failures: Div-*-int32-* *-int64-* (floors)" in every.stdout


def test_a_waiver_that_matches_no_failure_is_reported(waive):
    waivers = [{"cases": "Div-*-float-*", "reason": "mended since"}, {"cases": "Conv-*", "reason": "elsewhere"}]
    result = waive(waivers, "certify", *FLOORING)
    assert [waiver["status"] for waiver in result.report["waivers"]] == ["stale", "not reached"]
    assert "Stale waiver, no failure in" in result.stdout
    assert "| stale |" in (result.out / "summary.md").read_text()


def test_a_waiver_for_one_cause_lets_no_other_through(waive):
    arguments = ["certify", "--op", "Div", "--opset", "14", "--type", "float", "--level", "quick", *mutant("crashes")]
    assert waive([{"cases": "Div-*", "reason": "r", "cause": "wrong output"}], *arguments).status == 1
    assert waive([{"cases": "Div-*", "reason": "r", "cause": "crash"}], *arguments).status == 0


def test_a_stored_case_is_waived_by_its_name(waive, tmp_path):
    write_division(tmp_path / "cases" / "right")
    write_division(tmp_path / "cases" / "wrong", expected=(3, 5), dtype=np.int32)
    result = waive([{"cases": "wrong", "reason": "its output is wrong"}], "run", "cases")
    assert (result.status, result.verdicts) == (0, {"cases/right": "pass", "cases/wrong": "waived"})


@pytest.mark.parametrize(
    ("waiver", "cause"),
    [
        ({"cases": "Div-*"}, "waivers[0]: the key 'reason' is missing"),
        ({"cases": "Div-*", "reason": " "}, "waivers[0].reason: a waiver needs a reason"),
        ({"case": "Div-*", "reason": "r"}, "waivers[0]: unknown key 'case'; did you mean 'cases'?"),
        (
            {"cases": ["Div-*", "Reshap-*"], "reason": "r"},
            "waivers[0].cases[1]: 'Reshap' is no operator, type or theme; did you mean 'Reshape'?",
        ),
        ({"cases": "Div-*-float32-*", "reason": "r"}, "did you mean 'float'?"),
        ({"cases": "Div", "reason": "r"}, "did you mean 'Div-*'?"),
        (
            {"cases": "Div-*", "reason": "r", "cause": "crsh"},
            "waivers[0].cause: unknown value 'crsh'; did you mean 'crash'?",
        ),
    ],
)
def test_a_mistake_in_a_waiver_is_named_with_the_nearest_valid_name(waive, waiver, cause):
    waive([waiver], "certify", *FLOORING).assert_could_not_run("waivers.json", cause)


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        (
            "--claim",
            '{"claims": [{"op": "Div", "types": ["flaot"]}]}',
            "claims[0].types[0]: there is no type 'flaot'; did you mean 'float'?",
        ),
        (
            "--profile",
            '{"default": {"grade": "presice"}}',
            "default.grade: unknown value 'presice'; did you mean 'precise'?",
        ),
    ],
)
def test_so_is_one_in_a_claim_or_a_profile(opcert, tmp_path, option, text, cause):
    (tmp_path / "file.json").write_text(text)
    opcert("certify", *FLOORING, option, "file.json").assert_could_not_run("file.json", cause)
