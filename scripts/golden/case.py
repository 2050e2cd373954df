"""One golden case, and how it is written in the backend-test layout."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional, Union

import mpmath
import numpy as np
import onnx
import onnxruntime
import torch
import torchvision
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]

TORCH = f"PyTorch {torch.__version__}"
TORCHVISION = f"torchvision {torchvision.__version__}"
MPMATH = f"mpmath {mpmath.__version__}"
ONNXRUNTIME = f"onnxruntime {onnxruntime.__version__}"


@dataclass
class Node:
    op: str
    opset: int
    inputs: list[Optional[Array]]
    attributes: dict[str, Any] = field(default_factory=dict)
    domain: str = ""

    def feeds(self) -> dict[str, Array]:
        return {f"in{i}": array for i, array in enumerate(self.inputs) if array is not None}

    def model(self, output: onnx.ValueInfoProto) -> onnx.ModelProto:
        names = ["" if array is None else f"in{i}" for i, array in enumerate(self.inputs)]
        node = helper.make_node(self.op, names, ["out"], domain=self.domain or None, **self.attributes)
        inputs = [declare(name, array) for name, array in self.feeds().items()]
        imports = [helper.make_opsetid("", 13 if self.domain else self.opset)]
        ir_version = helper.find_min_ir_version_for(imports)
        if self.domain:
            imports.append(helper.make_opsetid(self.domain, self.opset))
        graph = helper.make_graph([node], "golden", inputs, [output])
        return helper.make_model(graph, opset_imports=imports, ir_version=ir_version)

    def in_onnxruntime(self) -> Array:
        model = self.model(helper.make_empty_tensor_value_info("out"))
        result: Array = onnxruntime.InferenceSession(model.SerializeToString()).run(None, self.feeds())[0]
        return result


@dataclass
class Case:
    name: str
    node: Node
    expected: Union[Array, list[Array]]
    oracle: str
    rtol: float = 0
    atol: float = 0

    def write(self, root: Path) -> None:
        data = root / self.name / "test_data_set_0"
        data.mkdir(parents=True)
        for i, (name, array) in enumerate(self.node.feeds().items()):
            (data / f"input_{i}.pb").write_bytes(numpy_helper.from_array(array, name).SerializeToString())
        if isinstance(self.expected, list):
            output = helper.make_tensor_sequence_value_info("out", onnx_type(self.expected[0]), None)
            stored = numpy_helper.from_list(self.expected, "out").SerializeToString()
        else:
            output = declare("out", self.expected)
            stored = numpy_helper.from_array(self.expected, "out").SerializeToString()
        (data / "output_0.pb").write_bytes(stored)
        onnx.save(self.node.model(output), data.parent / "model.onnx")
        (data.parent / "data.json").write_text(json.dumps({"rtol": self.rtol, "atol": self.atol}) + "\n")


def onnx_type(array: Array) -> int:
    return helper.np_dtype_to_tensor_dtype(array.dtype)


def declare(name: str, array: Array) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx_type(array), array.shape)


def counting(*shape: int, dtype: Any = np.float32) -> Array:
    return np.arange(1, np.prod(shape) + 1).astype(dtype).reshape(shape)


def noise(seed: int, *shape: int, dtype: Any = np.float32) -> Array:
    """Uniform on [-4, 4). RandomState is the generator whose stream numpy keeps fixed."""
    return np.random.RandomState(seed).uniform(-4, 4, shape).astype(dtype)


def int64(*values: int) -> Array:
    return np.array(values, np.int64)


def floats(*values: float) -> Array:
    return np.array(values, np.float32)
