"""The CUDA port as far as it goes without a GPU: its host run, and the bundle's script on stand-ins."""

import os
import shutil
import subprocess

import pytest
from conftest import ONE_CELL, ROOT


def test_every_report_of_the_host_run_says_what_it_is(opcert):
    result = opcert("certify", "--port", "cuda-host", "--level", "quick", *ONE_CELL)
    assert result.status == 0
    for text in (result.stdout, (result.out / "report.json").read_text(), (result.out / "report.html").read_text()):
        assert "host run, no GPU" in text


def test_a_build_without_cuda_says_how_to_get_the_port(opcert):
    opcert("certify", "--port", "cuda", *ONE_CELL).assert_could_not_run("not in this build", "scripts/build-cuda")


def test_the_port_takes_no_options(opcert):
    opcert("certify", "--port", "cuda-host", "--port-option", "threads=2").assert_could_not_run("no option 'threads'")


def test_what_has_no_kernel_is_declined(opcert):
    selection = ["--op", "Add,Cast,Conv,Equal,Resize,StringConcat", "--opset", "21", "--type", "float,string"]
    result = opcert("certify", "--port", "cuda-host", "--strict", "--level", "quick", *selection)
    assert {case["verdict"] for case in result.cases} <= {"pass", "unsupported", "inconclusive"}
    declined = {case["op"] for case in result.cases if case["verdict"] == "unsupported"}
    assert declined >= set(selection[1].split(","))


def test_the_copy_kernels_are_right_for_unclaimed_operators_too(opcert):
    operators = "Concat,DepthToSpace,Expand,Pad,Slice,Split,Tile,Transpose"
    selection = ["--op", operators, "--opset", "21", "--type", "uint8,float16,float,double,complex128"]
    result = opcert("certify", "--port", "cuda-host", "--strict", *selection)
    assert result.status == 0, result.stdout
    assert "unsupported" not in result.verdicts.values()


STAND_IN_OPCERT = """
[ "$1" = "$FAILING" ] && exit 1
echo "$@"
while [ $# -gt 0 ]; do
  [ "$1" = --launcher ] && sh -c "$2 worker"
  shift
done
exit 0
"""
STAND_IN_SANITIZER = """
while [ "$1" != --log-file ]; do shift; done
[ -z "$LOG" ] || printf "$LOG" >"$2"
"""
CLEAN_LOG = "========= COMPUTE-SANITIZER\\n========= ERROR SUMMARY: 0 errors\\n"


@pytest.fixture
def run_on_gpu(tmp_path):
    """Runs the script in a bundle of stand-ins, and gives its exit status and its summary."""
    bundle = tmp_path / "a $bundle"
    programs = bundle / "bin"
    programs.mkdir(parents=True)
    shutil.copy(ROOT / "device" / "cuda" / "run-on-gpu", bundle)
    stand_ins = {"opcert": STAND_IN_OPCERT, "compute-sanitizer": STAND_IN_SANITIZER, "opcert-cuda-copy": ""}
    for name, body in stand_ins.items():
        (programs / name).write_text(f"#!/bin/sh\n{body}")
        (programs / name).chmod(0o755)

    def run(**variables):
        env = {"PATH": f"{programs}:{os.defpath}", "PYTHON": "true", "LOG": CLEAN_LOG, **variables}
        done = subprocess.run([bundle / "run-on-gpu"], cwd=bundle, env=env, capture_output=True, timeout=60)
        return done.returncode, (bundle / "gpu-report" / "summary.txt").read_text().splitlines()

    return run


def test_the_bundle_runs_every_step(run_on_gpu):
    steps = ["certify", "memcheck", "initcheck", "racecheck", "bench", "copy"]
    assert run_on_gpu() == (0, [f"passed   {step}" for step in steps])


def test_the_bundle_goes_on_after_a_failure_and_lists_what_it_skipped(run_on_gpu):
    status, summary = run_on_gpu(FAILING="bench", PYTHON="false")
    assert status == 1
    assert summary[-3] == "FAILED   bench"
    assert summary[-2].startswith("skipped  bench beside PyTorch")
    assert summary[-1] == "passed   copy"


@pytest.mark.parametrize(
    "log", ["", "========= COMPUTE-SANITIZER\\n", "========= Invalid __global__ read of size 16\\n" + CLEAN_LOG]
)
def test_a_sanitizer_passes_only_with_a_clean_log(run_on_gpu, log):
    status, summary = run_on_gpu(LOG=log)
    assert status == 1
    assert "FAILED   memcheck" in summary
