"""The end-to-end tests run the built commands as a user does. OPCERT_BUILD names the build folder."""

import itertools
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("OPCERT_BUILD", ROOT / "build"))
OFFICIAL_TESTS = Path(onnx.__file__).parent / "backend" / "test" / "data"
DEVICE_CLAIM = ROOT / "device" / "claim.json"
READELF = os.environ.get("READELF", "readelf")
ONE_CELL = ["--op", "Div", "--opset", "14", "--type", "float"]


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    out: Path

    @property
    def cases(self):
        return [json.loads(line) for line in (self.out / "cases.jsonl").read_text().splitlines()]

    @property
    def verdicts(self):
        return {case["id"]: case["verdict"] for case in self.cases}

    @property
    def report(self):
        return json.loads((self.out / "report.json").read_text())

    def assert_could_not_run(self, *causes):
        assert self.status == 2, self.stdout + self.stderr
        assert len(self.stderr.splitlines()) == 1, self.stderr
        for cause in causes:
            assert cause in self.stderr


@pytest.fixture
def opcert(tmp_path):
    """Runs opcert in the test's own folder. A command that judges a port gets a new --out unless it has one."""
    numbers = itertools.count()

    def run(*arguments, program=BUILD / "bin" / "opcert", env=None):
        words = [str(argument) for argument in arguments]
        out = tmp_path / (words[words.index("--out") + 1] if "--out" in words else f"out{next(numbers)}")
        if words and words[0] in ("certify", "run", "fuzz") and "--out" not in words:
            words += ["--out", str(out)]
        done = subprocess.run([program, *words], cwd=tmp_path, env=env, capture_output=True, text=True, timeout=600)
        return Result(done.returncode, done.stdout, done.stderr, out)

    return run


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def mutant(name):
    return ["--port", BUILD / "lib" / "opcert" / "libopcert_mutants.so", "--port-option", f"mutant={name}"]


def write_data_set(folder, inputs, outputs, number=0):
    """Each value is (name, array), or (name, list of arrays) for a sequence."""
    data = folder / f"test_data_set_{number}"
    data.mkdir(parents=True, exist_ok=True)
    for side, values in (("input", inputs), ("output", outputs)):
        for i, (name, value) in enumerate(values):
            encode = numpy_helper.from_list if isinstance(value, list) else numpy_helper.from_array
            (data / f"{side}_{i}.pb").write_bytes(encode(value, name).SerializeToString())


def write_case(folder, op, inputs, output, opset=14, domain="", **attributes):
    """Writes a single-node case. `inputs` maps names to arrays; `output` is an array or a list of them."""

    def declare(name, value):
        if isinstance(value, list):
            return helper.make_tensor_sequence_value_info(name, helper.np_dtype_to_tensor_dtype(value[0].dtype), None)
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)

    node = helper.make_node(op, list(inputs), ["y"], domain=domain, **attributes)
    graph = helper.make_graph([node], "case", [declare(*item) for item in inputs.items()], [declare("y", output)])
    write_data_set(folder, inputs.items(), [("y", output)])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid(domain, opset)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    return folder


def write_division(folder, expected=(3, 2), dtype=np.float32, a=(6, 8)):
    return write_case(folder, "Div", {"a": np.array(a, dtype), "b": np.array([2, 4], dtype)}, np.array(expected, dtype))
