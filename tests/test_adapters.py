"""--port onnxruntime and --port python:MODULE."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import onnx
import pytest
from conftest import OFFICIAL_TESTS, ONE_CELL, ROOT, write_division

# An interpreter that has onnxruntime, openvino and opencv-python-headless too. They are not part of the default set-up.
PEERS = os.environ.get("OPCERT_PEERS_PYTHON", sys.executable)
PORTS = {
    "onnxruntime": ["--port", "onnxruntime"],
    "onnx.reference": ["--python", sys.executable, "--port", "python:opcert_backends.onnx_reference"],
    "onnxruntime.backend": ["--python", PEERS, "--port", "python:onnxruntime.backend"],
    "openvino": ["--python", PEERS, "--port", "python:opcert_backends.openvino"],
    "cv2": ["--python", PEERS, "--port", "python:opcert_backends.opencv_dnn"],
}
ROWS = [line.split("\t") for line in (ROOT / "device/adapters/refusals.tsv").read_text().splitlines() if line[0] != "#"]

# Runs that, between them, meet each of a runtime's refusals.
PROVOKING = {
    "onnxruntime": [
        ["--op", "Resize,NPURoiAlign", "--opset", "1,11,18,27", "--type", "float,complex64"],
        [*ONE_CELL, "--port-option", "config.session.disable_cpu_ep_fallback=1"],
    ],
    "onnx.reference": [["--op", "Resize,Upsample", "--opset", "9,11,18", "--type", "float"]],
    "onnxruntime.backend": [["--op", "Reshape,Resize", "--opset", "13", "--type", "bfloat16"]],
    "openvino": [["--op", "Resize,NPURoiAlign", "--opset", "11", "--type", "uint8,int16,float16"]],
    "cv2": [["--op", "Resize,Upsample", "--opset", "7-18", "--type", "float,int32,int8"]],
}


def require(runtime):
    if (
        runtime not in ("onnxruntime", "onnx.reference")
        and subprocess.run([PEERS, "-c", f"import {runtime}"], capture_output=True).returncode
    ):
        pytest.skip(f"set OPCERT_PEERS_PYTHON to an interpreter that has {runtime}")


@pytest.mark.parametrize("runtime", PORTS)
def test_every_row_of_the_refusal_table_is_met_and_means_unsupported(opcert, tmp_path, runtime):
    require(runtime)
    cases = [
        case
        for chosen in PROVOKING[runtime]
        for case in opcert("certify", *PORTS[runtime], *chosen, "--level", "quick", "--no-shrink").cases
    ]
    too_new = write_division(tmp_path / "too_new") / "model.onnx"
    model = onnx.load(too_new)
    model.ir_version = 99
    onnx.save(model, too_new)
    cases += opcert("run", too_new.parent, *PORTS[runtime]).cases
    for text in [text for name, text, *example in ROWS if name == runtime and not example]:
        assert {case["verdict"] for case in cases if case["valid"] and text in case.get("message", "")} == {
            "unsupported"
        }, text


@pytest.mark.parametrize(("runtime", "text", "example"), [row for row in ROWS if len(row) == 3])
def test_the_example_of_a_refusal_meets_it(opcert, runtime, text, example):
    require(runtime)
    printed = opcert("replay", example, *PORTS[runtime]).stdout
    if "locale" in text and "Verdict: pass" in printed:
        pytest.skip("this machine has the locale")
    assert "Verdict: unsupported" in printed
    assert text in printed


@pytest.mark.parametrize("runtime", PORTS)
def test_each_runtime_passes_and_fails_a_stored_case(opcert, tmp_path, runtime):
    require(runtime)
    write_division(tmp_path / "cases" / "right")
    write_division(tmp_path / "cases" / "wrong", expected=(3, 7))
    assert opcert("run", "cases", *PORTS[runtime]).verdicts == {"cases/right": "pass", "cases/wrong": "fail"}


def test_generated_cases_find_the_keepdims_bug_of_onnxruntime(opcert):
    result = opcert("certify", "--port", "onnxruntime", "--op", "SplitToSequence", "--opset", "11", "--type", "float")
    assert result.report["port"]["version"].startswith("1.")
    (finding,) = [finding for finding in result.report["findings"] if finding["cause"] == "wrong output"]
    assert finding["shared_attributes"]["keepdims"] == "0"
    assert "keepdims=0" in finding["reproducers"][0]["text"]
    assert "split = int" in finding["reproducers"][0]["text"]


@pytest.mark.parametrize("runtime", ["onnxruntime", "onnx.reference"])
def test_sequences_optionals_strings_and_narrow_types_pass_through(opcert, runtime):
    names = ["sequence_insert_at_back", "string_concat_utf8"]
    names += ["optional_has_element_empty_optional_input", "optional_get_element_optional_sequence"]
    names += ["cast_INT4_to_INT8", "cast_FLOAT_to_FLOAT8E4M3FN"]
    result = opcert("run", OFFICIAL_TESTS / "node", *PORTS[runtime], *[word for name in names for word in ("-n", name)])
    assert list(result.verdicts.values()) == ["pass"] * len(names), result.stdout


def test_onnxruntime_takes_its_options(opcert, tmp_path):
    def certify(*options):
        return opcert(
            "certify", *ONE_CELL, "--port", "onnxruntime", *[w for option in options for w in ("--port-option", option)]
        )

    # Only its optimiser mishandles an empty constant divisor.
    assert certify().status == 1
    assert certify("optimization=none", "threads=2", "provider=CPU", "config.session.use_env_allocators=0").status == 0
    certify("optimization=most").assert_could_not_run("none, basic, extended or all")
    certify("provider=Imaginary").assert_could_not_run("did not open", "provider")
    for option in ("library", "custom_ops"):
        certify(f"{option}=./absent.so").assert_could_not_run("absent.so")
    certify("provider=Mine", f"provider_library={tmp_path}/absent.so").assert_could_not_run("absent.so")


@pytest.mark.parametrize("provider", ["CUDA", "TensorRT", "TensorrtExecutionProvider", "CANN", "ROCM", "Dnnl"])
def test_a_provider_with_functions_of_its_own_is_asked_for_through_them(opcert, provider: str) -> None:
    result = opcert("certify", *ONE_CELL, *PORTS["onnxruntime"], "--port-option", f"provider={provider}")
    result.assert_could_not_run("execution provider is not enabled in this build")


# The bundled runtime, with only the functions that release 1.16 has.
OLDEST_RUNTIME = """
#include <dlfcn.h>
#include <onnxruntime_c_api.h>
#include <stddef.h>
static OrtApi api;
static const OrtApi* get_api(uint32_t version) { return version <= 16 ? &api : NULL; }
static const char* get_version(void) { return "1.16.0"; }
const OrtApiBase* OrtGetApiBase(void) {
  static const OrtApiBase base = {get_api, get_version};
  const OrtApiBase* (*bundled)(void) = dlsym(dlopen(BUNDLED, RTLD_NOW), "OrtGetApiBase");
  memcpy(&api, bundled()->GetApi(16), offsetof(OrtApi, SetUserLoggingFunction));
  return &base;
}
"""


def test_the_adapter_needs_no_more_than_onnxruntime_1_16_has(opcert, tmp_path: Path) -> None:
    headers = Path(sys.prefix) / "include" / "onnxruntime" / "core" / "session"
    if not headers.exists():
        pytest.skip("ONNX Runtime is not installed beside this interpreter")
    (tmp_path / "old.c").write_text(OLDEST_RUNTIME)
    flags = ["-shared", "-fPIC", f"-I{headers}", f'-DBUNDLED="{sys.prefix}/lib/libonnxruntime.so.1"']
    subprocess.run([os.environ["CC"], *flags, "old.c", "-o", "old.so", "-ldl"], cwd=tmp_path, check=True)
    names = ["div", "sequence_insert_at_back", "string_concat_utf8", "identity_opt"]
    port = [*PORTS["onnxruntime"], "--port-option", "library=./old.so"]
    result = opcert("run", OFFICIAL_TESTS / "node", *port, *[word for name in names for word in ("-n", name)])
    assert result.report["port"]["version"] == "1.16.0"
    assert list(result.verdicts.values()) == ["pass"] * len(names), result.stdout


@pytest.fixture
def backend(tmp_path, opcert):
    """Runs a backend whose run() has the given body on three cases, and is `odd` on the middle one."""
    for name, a in (("1", (6, 8)), ("2", (0, 8)), ("3", (6, 8))):
        write_division(tmp_path / "cases" / name, a=a, expected=(a[0] / 2, 2))
    (tmp_path / "modules").mkdir()

    def run(body, *options, preamble=""):
        source = f"import os, sys, time, unittest\n{preamble}\nclass Prepared:\n  def run(self, inputs):\n"
        source += "    a, b = inputs\n    if a[0] == 0:\n" + textwrap.indent(body, "      ") + "\n    return [a / b]\n"
        source += "def prepare(model, device, **options):\n"
        source += "  assert (device, options) == ('NPU', {'level': '2'})\n  return Prepared()\n"
        (tmp_path / "modules" / "mine.py").write_text(source)
        port = [
            "--port",
            "python:mine",
            "--python",
            sys.executable,
            "--port-option",
            "device=NPU",
            "--port-option",
            "level=2",
        ]
        return opcert(
            "run", "cases", "-j", "1", *port, *options, env={**os.environ, "PYTHONPATH": str(tmp_path / "modules")}
        )

    return run


@pytest.mark.parametrize(
    ("body", "verdict", "message"),
    [
        ("print('noise' * 100_000); os.write(1, b'more')", "pass", ""),
        ("return {'y': a / b}", "pass", ""),
        ("raise NotImplementedError('no zeros')", "unsupported", "no zeros"),
        ("raise unittest.SkipTest('later')", "unsupported", "later"),
        ("raise RuntimeError('No Op registered for Div')", "fail", "RuntimeError"),
        ("return [(a / b).astype('float64')]", "fail", "got double, acceptable float"),
        ("return []", "fail", "number of outputs"),
        ("return a / b", "fail", "must return a list"),
        ("return [object()]", "fail", "no ONNX value"),
        ("a /= b; return [a]", "fail", "changed input 0"),
        ("sys.exit(0)", "crash", "exited with status 0"),
        ("os.abort()", "crash", "SIGABRT"),
        ("time.sleep(600)", "timeout", "no answer"),
    ],
)
def test_a_python_backend_is_isolated_and_judged_like_any_port(backend, body, verdict, message):
    result = backend(body, "--timeout", "3" if verdict == "timeout" else "60")
    assert list(result.verdicts.values()) == ["pass", verdict, "pass"]
    assert message in result.cases[1].get("message", "")


def test_a_python_backend_may_declare_its_profile_and_version(backend):
    result = backend(
        "pass", preamble="print('hello'); __version__ = '4.2'; opcert_profile = {'default': {'grade': 'precise'}}"
    )
    assert result.report["port"]["version"] == "4.2"
    assert result.report["profile"]["default"] == {"grade": "precise"}


def test_a_backend_that_cannot_load_is_one_line(opcert, backend):
    backend("pass", preamble="import missing_driver").assert_could_not_run("No module named 'missing_driver'")
    opcert("certify", "--port", "python:json", "--python", sys.executable).assert_could_not_run("has no prepare")
    opcert("certify", "--port", "python:json", "--python", "./absent").assert_could_not_run("cannot start './absent'")


def test_every_element_type_reaches_a_python_backend_and_comes_back(opcert):
    result = opcert("certify", "--op", "Reshape", "--opset", "25", "--level", "quick", *PORTS["onnx.reference"])
    assert [cell["status"] for cell in result.report["cells"]] == ["certified"] * 26


def test_a_type_that_the_backends_onnx_would_change_is_declined(opcert, tmp_path: Path) -> None:
    (tmp_path / "old.py").write_text(
        "from onnx import numpy_helper\n"
        "from opcert_backends.onnx_reference import prepare\n"
        "exact = numpy_helper.to_array\n"
        "numpy_helper.to_array = lambda t: exact(t).astype('float32') if t.data_type == 16 else exact(t)\n"
    )
    chosen = ["--op", "Identity", "--opset", "13", "--type", "float,bfloat16", "--level", "quick"]
    result = opcert("certify", *chosen, "--python", sys.executable, "--port", "python:old")
    assert {cell["type"]: cell["status"] for cell in result.report["cells"]} == {
        "float": "certified",
        "bfloat16": "unsupported",
    }
    assert any("it turns BFLOAT16 into float32" in case.get("message", "") for case in result.cases)


def test_an_input_with_a_sparse_initializer_is_not_fed(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.syspath_prepend(ROOT / "device" / "adapters" / "python")
    from opcert_backends import fed_names

    graph = onnx.GraphProto(input=[{"name": "a"}, {"name": "b"}], sparse_initializer=[{"values": {"name": "a"}}])
    assert fed_names(onnx.ModelProto(graph=graph)) == ["b"]
