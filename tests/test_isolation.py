"""Whatever a port does costs the case that it does it in, and never the run."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ONE_CELL, READELF, mutant, wait_until, write_case, write_division


@pytest.fixture
def cases(tmp_path):
    """The probes misbehave on the empty case alone, which lies between two others."""
    empty = np.zeros(0, np.float32)
    write_division(tmp_path / "cases" / "1")
    write_case(tmp_path / "cases" / "2", "Div", {"a": empty, "b": empty}, empty)
    write_division(tmp_path / "cases" / "3")
    return tmp_path / "cases"


@pytest.mark.parametrize(
    ("probe", "options", "verdict", "message"),
    [
        ("crashes", [], "crash", "killed by SIGSEGV"),
        ("exits", [], "crash", "exited with status 0"),
        ("hangs", ["--timeout", "2"], "timeout", "no answer within 2 s"),
        ("floods", [], "pass", ""),
        ("floods-forever", ["--timeout", "2"], "timeout", "no answer within 2 s"),
        ("reads-its-input", [], "pass", ""),
        ("hoards-memory", ["--memory-limit", "400"], "crash", "more than 400 MiB"),
        ("asks-for-a-huge-output", [], "fail", "far larger"),
        ("declines-empty-tensors", [], "unsupported", "no empty tensors"),
        ("has-an-unruly-message", [], "fail", '"<b>\\x1b[31m\\n\\xff'),
    ],
)
def test_misbehaviour_costs_one_case(opcert, cases, probe, options, verdict, message):
    result = opcert("run", cases, "-j", "1", *mutant(probe), *options)
    assert list(result.verdicts.values()) == ["pass", verdict, "pass"]
    assert message in result.cases[1].get("message", "")
    assert result.status == (0 if verdict in ("pass", "unsupported") else 1)
    assert "\x1b" not in result.stdout
    assert len(result.stdout) < 50_000


def test_a_crash_is_shrunk_and_shows_the_ports_last_words(opcert):
    result = opcert("certify", *ONE_CELL, *mutant("crashes"))
    assert "| last words" in result.stdout
    (finding,) = result.report["findings"]
    assert "float[0]" in finding["reproducers"][0]["text"]
    assert opcert("run", result.out / "failures", *mutant("crashes")).report["summary"]["verdicts"] == {"crash": 1}


@pytest.mark.parametrize(
    ("probe", "status"),
    [("supports-nothing", "unsupported"), ("refuses-everything", "failed"), ("crashes-on-everything", "failed")],
)
def test_a_port_that_runs_nothing_never_exits_0(opcert, cases, probe, status):
    result = opcert("certify", *ONE_CELL, "--level", "quick", *mutant(probe))
    assert result.status == 1
    assert [cell["status"] for cell in result.report["cells"]] == [status]
    assert opcert("run", cases, *mutant(probe)).status == 1
    assert opcert("replay", "Div-14-float-invalid-0-s1-g1", *mutant(probe)).status == 1


@pytest.mark.parametrize(
    ("probe", "options", "verdicts"),
    [("crashes-on-everything", [], {"crash": 32}), ("hangs-on-everything", ["--timeout", "0.2"], {"timeout": 4})],
)
def test_a_port_that_survives_nothing_is_one_finding_from_a_sample(opcert, probe, options, verdicts):
    result = opcert("certify", *mutant(probe), *options)
    assert result.status == 1
    assert result.report["summary"]["verdicts"] == verdicts
    (finding,) = result.report["findings"]
    assert len(finding["other_operators"]) >= 3
    assert len(list((result.out / "failures").iterdir())) == 1
    assert result.stdout.count("[failure]") == 1
    assert "no more were run" in result.stdout
    assert "no more were run" in result.report["verdict"]
    assert "certified" not in {cell["status"] for cell in result.report["cells"]}


def test_a_sample_that_was_cut_off_is_resumed(opcert):
    whole = opcert("certify", "--level", "quick", "--no-shrink", *mutant("crashes-on-everything"))
    records = (whole.out / "cases.jsonl").read_text()
    (whole.out / "cases.jsonl").write_text("".join(records.splitlines(keepends=True)[:10]))
    opcert(
        "certify", "--level", "quick", "--no-shrink", *mutant("crashes-on-everything"), "--out", whole.out, "--resume"
    )
    assert (whole.out / "cases.jsonl").read_text() == records


def test_a_cell_that_only_crashes_is_given_up_and_the_others_are_not(opcert):
    arguments = ["certify", "--op", "Add,Div", "--opset", "14", "--type", "float,int32", "--no-chains"]
    one, three = (opcert(*arguments, *mutant("crashes-on-every-div"), "-j", jobs) for jobs in (1, 3))
    assert one.cases == three.cases
    right = opcert(*arguments, "--port", "reference")
    assert {
        name: verdict for name, verdict in right.verdicts.items() if name.startswith("Add")
    }.items() <= one.verdicts.items()
    assert [cell["verdicts"] for cell in one.report["cells"] if cell["op"] == "Div"] == [{"crash": 16}] * 2
    assert "2 cells reached" in one.stdout


def test_a_cell_is_given_up_after_three_hangs(opcert):
    result = opcert("certify", *ONE_CELL, "--no-chains", "--no-shrink", *mutant("hangs"), "--timeout", "1")
    assert result.report["summary"]["verdicts"]["timeout"] == 3
    assert result.cases[-1]["verdict"] == "timeout"


def test_waived_crashes_cut_nothing_short(opcert, tmp_path):
    (tmp_path / "waivers.json").write_text('{"waivers": [{"cases": "*", "reason": "r"}]}')
    arguments = ["certify", *ONE_CELL, "--no-chains"]
    result = opcert(*arguments, *mutant("crashes-on-everything"), "--waivers", "waivers.json")
    assert list(result.verdicts) == list(opcert(*arguments).verdicts)


def test_what_is_no_port_is_refused_in_one_line(opcert, tmp_path):
    (tmp_path / "text.so").write_text("not a library")
    libc = next(line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/libc.so" in line)
    opcert("certify", "--port", libc).assert_could_not_run("not a port", "opcert_get_port_api")
    opcert("certify", "--port", "text.so").assert_could_not_run("cannot load the port 'text.so'", "too short")
    opcert("certify", "--port", "absent.so").assert_could_not_run("no such file")
    opcert("certify", *mutant("has-a-broken-profile")).assert_could_not_run("profile of port", "'tolerance'")


def test_the_worker_has_no_search_path_and_no_cxx_runtime_of_ours():
    dynamic = subprocess.run([READELF, "-d", BUILD / "bin" / "opcert-worker"], capture_output=True, text=True).stdout
    assert "libc.so" in dynamic
    assert not any(word in dynamic for word in ("RPATH", "RUNPATH", "libstdc++"))


def state_of(pid):
    """Its state and its parent. One that is gone reads as a zombie."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[:2]
    except OSError:
        return ["Z", ""]


def test_a_hung_worker_does_not_outlive_a_killed_opcert(cases, tmp_path):
    out = tmp_path / "out"
    command = [BUILD / "bin" / "opcert", "run", cases, "-j", "1", *mutant("hangs"), "--out", out]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        wait_until(lambda: (out / "cases.jsonl").exists() and (out / "cases.jsonl").read_text())
        (worker,) = [entry.name for entry in Path("/proc").glob("[0-9]*") if state_of(entry.name)[1] == str(run.pid)]
        os.kill(run.pid, signal.SIGKILL)
    wait_until(lambda: state_of(worker)[0] == "Z")
    assert not (out / "report.json").exists()
