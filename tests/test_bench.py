"""opcert bench. Where a figure matters, the backend keeps the worker's clock, so nothing rests on the machine."""

import json
import shutil
import sys

import pytest
from conftest import ONE_CELL, mutant
from test_certificate import Page

SMALL = ["--name", "reduce-sum-planes", "--time", "0.02"]

BACKEND = """
import os, time
import numpy as np

now = 0
time.perf_counter_ns = lambda: now

def spend(ms):
    global now
    now += int(float(ms) * 1e6)

class Prepared:
    def __init__(self, run_ms=1, fetch_ms=0, trouble="", log=None):
        self.run_ms, self.fetch_ms, self.trouble, self.log, self.runs = run_ms, fetch_ms, trouble, log, 0
        spend(5000)
        if trouble == "declines":
            raise NotImplementedError("<b>not this</b>")

    def opcert_bind(self, inputs):
        self.sums = inputs[0].sum((2, 3), keepdims=True)
        spend(3000)

    def opcert_run(self):
        self.runs += 1
        # Slow at first, like a port that compiles.
        spend(self.run_ms if self.runs > 2 else 700)
        if self.log:
            with open("turns", "a") as turns:
                turns.write(self.log)
        if self.trouble == "wrong" or (self.trouble == "goes wrong" and self.runs == 5):
            self.sums[-1, -1] += 1
        if self.trouble == "crashes" and self.runs == 5:
            os.abort()
        if self.trouble == "gives up" and self.runs == 5:
            raise RuntimeError("out of handles")

    def opcert_fetch(self):
        spend(self.fetch_ms)
        return [self.sums]

def prepare(model, device, **options):
    return Prepared(**options)
"""


@pytest.fixture
def bench(opcert, tmp_path):
    """Times the backend above with these options, against itself with those of `vs`."""
    (tmp_path / "paced.py").write_text(BACKEND)

    def run(out, *arguments, vs=None, **options):
        words = ["--python", sys.executable, "--port", "python:paced", "--out", out, *arguments]
        words += [word for item in options.items() for word in ("--port-option", "{}={}".format(*item))]
        if vs is not None:
            words += ["--vs", "python:paced"]
            words += [word for item in vs.items() for word in ("--vs-option", "{}={}".format(*item))]
        return opcert("bench", *SMALL, *words)

    return run


def workloads(result):
    return json.loads((result.out / "bench.json").read_text())["workloads"]


def test_times_only_the_runs_and_takes_turns(bench, tmp_path):
    result = bench("out", run_ms=0.5, fetch_ms=0.25, log="a", vs={"run_ms": 2, "log": "b"})
    assert result.status == 0, result.stdout + result.stderr
    (workload,) = workloads(result)
    own, peer = workload["results"]
    assert (workload["name"], workload["op"], workload["speedup"]) == ("reduce-sum-planes", "ReduceSum", 4)
    assert (own["median_ms"], own["upper_quartile_ms"], own["fetch_ms"], peer["median_ms"]) == (0.5, 0.5, 0.25, 2)
    assert workload["bytes"] == 4 * 8 * 2048 * (49 + 1)
    assert own["gb_per_s"] == pytest.approx(workload["bytes"] / 0.5e6)
    assert workload["copy"]["runs"] > 0
    assert (tmp_path / "turns").read_text().count("ab") >= 4
    assert "fetch took" not in result.stdout
    assert result.stdout.endswith("1 workload timed, 0 not; speedup 4.00x in the geometric mean of 1\n")


@pytest.mark.parametrize(
    ("trouble", "verdict", "message"),
    [
        ("wrong", "fail", "element [7, 2047, 0, 0]"),
        ("goes wrong", "fail", "it was right on its first run"),
        ("gives up", "fail", "out of handles"),
        ("crashes", "crash", "SIGABRT"),
        ("declines", "unsupported", "not this"),
    ],
)
def test_a_port_that_is_not_right_throughout_gets_no_figure(bench, trouble, verdict, message):
    result = bench("out", trouble=trouble, vs={})
    (workload,) = workloads(result)
    own, peer = workload["results"]
    assert (result.status, own["verdict"], workload["speedup"], peer["median_ms"]) == (1, verdict, None, 1)
    assert "median_ms" not in own
    assert message in own["message"] and message in result.stdout


@pytest.mark.parametrize(("trouble", "status"), [("wrong", 1), ("declines", 0)])
def test_nor_does_a_peer(bench, trouble, status):
    result = bench("out", vs={"trouble": trouble})
    (workload,) = workloads(result)
    assert (result.status, workload["speedup"], workload["results"][0]["median_ms"]) == (status, None, 1)
    page = Page(result.out)
    assert "b" not in page.tags
    assert ("<b>not this</b>" if trouble == "declines" else "✗ fail") in page.text


def test_work_that_is_put_off_until_fetch_is_pointed_out(bench):
    assert "fetch took 90000 ms, which is left out" in bench("out", fetch_ms=90000).stdout


def test_libraries_are_timed_with_the_same_threads(opcert):
    result = opcert("bench", *SMALL, "--odd", "--vs", "onnxruntime", "--threads", 1, "--out", "out")
    assert result.status == 0, result.stdout + result.stderr
    report = json.loads((result.out / "bench.json").read_text())
    assert [port["options"] for port in report["ports"]] == [["threads=1"], ["threads=1"]]
    assert [workload["name"] for workload in report["workloads"]] == ["reduce-sum-planes", "reduce-sum-planes/odd"]
    for workload in report["workloads"]:
        own, peer = workload["results"]
        assert workload["speedup"] == pytest.approx(peer["median_ms"] / own["median_ms"])


def test_the_run_goes_on_after_a_crash(opcert):
    result = opcert(
        "bench", *SMALL, "-n", "max-pool", *mutant("crashes-on-everything"), "--vs", "device", "--out", "out"
    )
    assert [[r["verdict"] for r in workload["results"]] for workload in workloads(result)] == [["crash", "pass"]] * 2
    assert result.status == 1


def test_the_chart_joins_the_certificate_in_either_order(opcert):
    certify = ["certify", *ONE_CELL, "--level", "quick", "--out", "out"]
    assert opcert(*certify).status == 0
    for command in (
        ["bench", *SMALL, "--vs", "onnxruntime", "--out", "out"],
        ["bench", *SMALL, "--out", "out"],
        certify,
    ):
        result = opcert(*command)
        page = Page(result.out)
        assert page.row("Div") and page.row("reduce-sum-planes") and page.tags.count("svg") == 1
    assert not Page(opcert(*certify, "--port", "reference").out).row("reduce-sum-planes")
    opcert("bench", *SMALL, "--out", "out").assert_could_not_run("out: it holds a run of another port")


def test_files_of_others_are_not_replaced(opcert, tmp_path):
    (tmp_path / "bench.json").write_text("mine")
    opcert("bench", *SMALL, "--out", ".").assert_could_not_run("bench.json: opcert did not write it")
    assert (tmp_path / "bench.json").read_text() == "mine"


def test_diff_flags_a_slowdown_beyond_the_noise(bench, opcert, tmp_path):
    for out, own, peer in [("old", 1, 2), ("noise", 1.05, 2), ("slow", 1.5, 2), ("busy machine", 1.5, 3)]:
        bench(out, run_ms=own, vs={"run_ms": peer})
        # A peer with other options is another peer, and these stand for the machine's state.
        path = tmp_path / out / "bench.json"
        report = json.loads(path.read_text())
        report["ports"][1]["options"] = []
        path.write_text(json.dumps(report))
    bench("broken", trouble="wrong")
    shutil.copy(tmp_path / "old" / "bench.json", tmp_path / "baseline.json")

    slow = opcert("diff", "baseline.json", "slow")
    assert slow.status == 1
    assert "Slower (1)\n  reduce-sum-planes: 1.00 ±0% ms -> 1.50 ±0% ms" in slow.stdout
    for new in ("noise", "busy machine"):
        assert opcert("diff", "old", new).stdout.endswith("0 regressions, 0 other changes\n")
    faster = opcert("diff", "slow", "old")
    assert (faster.status, "Faster (1)" in faster.stdout) == (0, True)
    broken = opcert("diff", "old", "broken")
    assert (broken.status, "Newly failing (1)" in broken.stdout) == (1, True)

    opcert("certify", *ONE_CELL, "--level", "quick", "--out", "certified")
    opcert("diff", "certified", "old").assert_could_not_run("old has only timings, and certified has none")
    (tmp_path / "slow" / "bench.json").write_text('{"format_version": 2}')
    opcert("diff", "old", "slow").assert_could_not_run("slow/bench.json", "its format_version is 2")


def test_selection_and_its_mistakes(opcert):
    def listed(*arguments):
        return [line.split()[:3] for line in opcert("bench", "--list", *arguments).stdout.splitlines()[1:]]

    assert listed("--op", "Div", "--type", "uint8") == [["div-uint8", "Div", "14"]]
    assert listed("--op", "Gelu,RoiAlign", "--type", "float", "--opset", "11,18") == [
        ["roi-align-float", "RoiAlign", "18"]
    ]
    assert len(listed("-n", "conv-*")) == 3
    opcert("bench", "-n", "resnet-50").assert_could_not_run("did you mean 'resnet50'")
    opcert("bench", "--op", "Det").assert_could_not_run("nothing is selected")
    opcert("bench", "--vs", "onnxruntme").assert_could_not_run("did you mean 'onnxruntime'")
    opcert("bench", "--threads", 1024).assert_could_not_run("--threads is 1024")
