"""Shards, merge, --resume and diff."""

import json
import resource
import shutil
import signal
import subprocess

import pytest
from conftest import BUILD, ONE_CELL, ROOT, mutant, wait_until

REPORTS = ["report.json", "report.html", "junit.xml", "summary.md"]
# It has passes, failures to shrink, waived cases, chains, and cases that its claim leaves out.
CLAIM = {"claims": [{"op": "Div", "max_rank": 1, "max_dim": 2}, {"op": ["Reshape", "Transpose"]}]}
WAIVERS = {"waivers": [{"cases": "Div-13-*", "reason": "old"}]}


@pytest.fixture
def plain(tmp_path):
    (tmp_path / "claim.json").write_text(json.dumps(CLAIM))
    (tmp_path / "waivers.json").write_text(json.dumps(WAIVERS))
    return [
        "certify",
        "--type",
        "int32,int64,float",
        "--claim",
        "claim.json",
        "--waivers",
        "waivers.json",
        *mutant("div-floors"),
    ]


def contents(out):
    """All that a run left, but for when it began."""
    started = json.loads((out / "run.json").read_text())["started"].encode()
    files = {str(path.relative_to(out)): path for path in out.rglob("*") if path.is_file()}
    return {name: path.read_bytes().replace(started, b"") for name, path in files.items()}


def test_three_shards_merged_are_one_plain_run(opcert, plain, tmp_path):
    whole = opcert(*plain)
    assert {"pass", "fail", "waived"} <= set(whole.verdicts.values())
    shards = [opcert(*plain, "--shard", f"{i}/3").out for i in (3, 1, 2)]
    merged = opcert("merge", *shards, "--out", "merged")
    assert merged.status == whole.status == 1
    assert any(name.startswith("failures/") for name in contents(merged.out))
    assert contents(merged.out) == contents(whole.out)
    assert merged.stdout == whole.stdout.replace(str(whole.out), "merged")


def test_shards_of_stored_cases_merge_too(opcert):
    arguments = ["run", ROOT / "data" / "field-cases"]
    shards = [opcert(*arguments, "--shard", f"{i}/2").out for i in (1, 2)]
    assert contents(opcert("merge", *shards, "--out", "merged").out) == contents(opcert(*arguments).out)


def test_a_shard_passes_without_the_cells_of_the_others_and_is_no_certificate(opcert, tmp_path):
    (tmp_path / "claim.json").write_text('{"claims": [{"op": "Abs"}]}')
    result = opcert("certify", "--claim", "claim.json", "--level", "quick", "--shard", "1/50")
    assert "untested" in {cell["status"] for cell in result.report["cells"]}
    assert (result.status, result.report["verdict"]) == (0, "One shard passed. Only the merged shards can certify.")


def test_merge_refuses_shards_that_are_missing_repeated_mismatched_or_damaged(opcert, tmp_path):
    def shard(text, *more):
        return opcert("certify", *ONE_CELL, "--shard", text, *more).out

    first, second = shard("1/2"), shard("2/2")
    unfinished, short = (shutil.copytree(second, tmp_path / name) for name in ("unfinished", "short"))
    (unfinished / "report.json").unlink()
    (short / "cases.jsonl").write_text("".join((short / "cases.jsonl").read_text().splitlines(keepends=True)[:-1]))
    refusals = [
        ([], "1 of 2 shards are missing: 2"),
        ([second, first], "are both shard 1/2"),
        ([shard("2/3")], "of different divisions"),
        ([shard("2/2", "--seed", "2")], 'seed is "1" in one and "2" in the other'),
        ([shard("2/2", "--port", "reference")], "port.name"),
        ([shard("2/2", "--strict")], "strict"),
        ([shard("2/2", "--type", "double")], "selection.type"),
        ([opcert("certify", *ONE_CELL).out], "a whole run"),
        ([unfinished], "has not finished"),
        ([short], "not the list of cases"),
    ]
    for others, cause in refusals:
        opcert("merge", first, *others, "--out", "merged").assert_could_not_run(cause)
        assert not (tmp_path / "merged" / "report.json").exists()
    opcert("merge", first, second, "--out", first).assert_could_not_run("one of the shards")
    assert opcert("merge", first, second).status == 0


def interrupt(command, folder, out, how):
    if how == "full disk":
        limit = 200_001

        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, preexec_fn=limit_files)
        assert (done.returncode, (out / "cases.jsonl").stat().st_size) == (2, limit)
        assert "cases.jsonl: cannot write it" in done.stderr
        return
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        wait_until(lambda: (out / "failures").exists() and not (out / "report.json").exists())
        run.send_signal(how)
    assert run.returncode == -how


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, "full disk"])
def test_an_interrupted_run_has_no_report_and_resumes_to_the_same_result(opcert, plain, tmp_path, how):
    whole = opcert(*plain)
    out = opcert("certify", *ONE_CELL).out
    interrupt([BUILD / "bin" / "opcert", *plain, "-j", "1", "--out", out], tmp_path, out, how)
    assert not any((out / name).exists() for name in REPORTS)
    opcert("diff", whole.out, out).assert_could_not_run("has not finished", "--resume")
    opcert(*plain, "--seed", "2", "--out", out, "--resume").assert_could_not_run("another run", "seed")

    resumed = opcert(*plain, "--out", out, "--resume")
    assert "Resuming after" in resumed.stdout
    assert resumed.status == whole.status
    assert contents(out) == contents(whole.out)


def test_resume_starts_a_run_that_is_not_there_and_repeats_no_case_of_one_that_is(opcert):
    arguments = ["certify", *ONE_CELL, "--shard", "2/3", "--out", "out", "--resume"]
    before = contents(opcert(*arguments).out)
    again = opcert(*arguments)
    assert f"Resuming after {len(again.cases)} cases" in again.stdout
    assert (again.status, contents(again.out)) == (0, before)


@pytest.mark.parametrize("name", [*REPORTS, "run.json", "cases.jsonl"])
def test_out_never_replaces_a_file_of_the_users(opcert, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    opcert("certify", *ONE_CELL, "--out", "out").assert_could_not_run(name, "did not write it")
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {name: "mine"}


def test_two_runs_cannot_share_a_folder(opcert, tmp_path):
    command = [BUILD / "bin" / "opcert", "certify", *ONE_CELL, *mutant("hangs"), "--out", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        wait_until((tmp_path / "out" / "run.json").exists)
        second = opcert("certify", *ONE_CELL, "--out", "out")
        run.kill()
    second.assert_could_not_run("another run is writing there")


def test_diff_lists_what_changed_and_exits_1_on_a_regression(opcert):
    def report(name, opsets="14-15", types="int32,float", *more):
        port = mutant(name) if name else ["--port", "reference"]
        return opcert("certify", "--op", "Div", "--opset", opsets, "--type", types, *port, *more).out

    right, wrong = report(None), report("div-floors")
    comparisons = [
        (right, right / "report.json", 0, "0 regressions, 0 other changes"),
        (right, wrong, 1, "Newly failing (1)\n  Div version 14, int32: certified -> failed"),
        (wrong, right, 0, "Fixed (1)\n  Div version 14, int32: failed -> certified"),
        (wrong, wrong, 0, "0 regressions"),
        (right, report(None, types="float"), 1, "Dropped (1)\n  Div version 14, int32: certified -> absent"),
        (right, report("declines-empty-tensors"), 1, "Div version 14, float: certified -> partial"),
        (right, report(None, opsets="14"), 1, "Div version 14, float: opset 15"),
        (report(None, types="float"), right, 0, "Added (1)"),
        (right, report("div-by-reciprocal"), 1, "Less accurate (1)\n  Div version 14, float: 0.5 -> "),
        (right, report("div-by-reciprocal", "14-15", "int32,float", "--seed", "2"), 0, "different cases"),
    ]
    for old, new, status, text in comparisons:
        result = opcert("diff", old, new)
        assert (result.status, text in result.stdout) == (status, True), result.stdout
    opcert("diff", right, right / "cases.jsonl").assert_could_not_run("cases.jsonl", "not a report")
