"""One golden case, and how it is written in the backend-test layout."""

import json
from collections.abc import Sequence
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
# A list is a sequence.
Value = Union[Array, list[Array]]

NUMPY = f"numpy {np.__version__}"
TORCH = f"PyTorch {torch.__version__}"
TORCHVISION = f"torchvision {torchvision.__version__}"
MPMATH = f"mpmath {mpmath.__version__}"
ONNXRUNTIME = f"onnxruntime {onnxruntime.__version__}"


@dataclass
class Node:
    op: str
    opset: int
    inputs: Sequence[Optional[Value]]
    attributes: dict[str, Any] = field(default_factory=dict)
    domain: str = ""

    def feeds(self) -> dict[str, Value]:
        return {f"in{i}": array for i, array in enumerate(self.inputs) if array is not None}

    def model(self, outputs: list[onnx.ValueInfoProto]) -> onnx.ModelProto:
        names = ["" if array is None else f"in{i}" for i, array in enumerate(self.inputs)]
        results = [output.name for output in outputs]
        node = helper.make_node(self.op, names, results, domain=self.domain or None, **self.attributes)
        inputs = [declare(name, array) for name, array in self.feeds().items()]
        imports = [helper.make_opsetid("", 13 if self.domain else self.opset)]
        ir_version = helper.find_min_ir_version_for(imports)
        if self.domain:
            imports.append(helper.make_opsetid(self.domain, self.opset))
        graph = helper.make_graph([node], "golden", inputs, outputs)
        return helper.make_model(graph, opset_imports=imports, ir_version=ir_version)

    def all_in_onnxruntime(self, count: int) -> tuple[Value, ...]:
        model = self.model([helper.make_empty_tensor_value_info(output_name(i)) for i in range(count)])
        return tuple(onnxruntime.InferenceSession(model.SerializeToString()).run(None, self.feeds()))

    def in_onnxruntime(self) -> Value:
        return self.all_in_onnxruntime(1)[0]


@dataclass
class Case:
    name: str
    node: Node
    # A tuple has several outputs.
    expected: Union[Value, tuple[Value, ...]]
    oracle: str
    rtol: float = 0
    atol: float = 0

    def write(self, root: Path) -> None:
        data = root / self.name / "test_data_set_0"
        data.mkdir(parents=True)
        values = self.expected if isinstance(self.expected, tuple) else (self.expected,)
        outputs = {output_name(i): value for i, value in enumerate(values)}
        for side, named in (("input", self.node.feeds()), ("output", outputs)):
            for i, (name, value) in enumerate(named.items()):
                (data / f"{side}_{i}.pb").write_bytes(serialized(name, value))
        onnx.save(self.node.model([declare(*output) for output in outputs.items()]), data.parent / "model.onnx")
        (data.parent / "data.json").write_text(json.dumps({"rtol": self.rtol, "atol": self.atol}) + "\n")


def onnx_type(array: Array) -> int:
    return helper.np_dtype_to_tensor_dtype(array.dtype)


def output_name(index: int) -> str:
    return f"out{index or ''}"


def declare(name: str, value: Value) -> onnx.ValueInfoProto:
    if isinstance(value, list):
        return helper.make_tensor_sequence_value_info(name, onnx_type(value[0]), None)
    return helper.make_tensor_value_info(name, onnx_type(value), value.shape)


def serialized(name: str, value: Value) -> bytes:
    proto = numpy_helper.from_list(value, name) if isinstance(value, list) else numpy_helper.from_array(value, name)
    return bytes(proto.SerializeToString())


def counting(*shape: int, dtype: Any = np.float32) -> Array:
    return np.arange(1, np.prod(shape) + 1).astype(dtype).reshape(shape)


def noise(seed: int, *shape: int, dtype: Any = np.float32) -> Array:
    """Uniform on [-4, 4). RandomState is the generator whose stream numpy keeps fixed."""
    return np.random.RandomState(seed).uniform(-4, 4, shape).astype(dtype)


def int64(*values: int) -> Array:
    return np.array(values, np.int64)


def floats(*values: float) -> Array:
    return np.array(values, np.float32)


def wide(array: Array) -> torch.Tensor:
    return torch.tensor(array.astype(np.float64))


def rounded(name: str, node: Node, *results: torch.Tensor, atol: float = 0) -> Case:
    first = node.inputs[0]
    assert isinstance(first, np.ndarray)
    outputs = tuple(result.numpy().astype(first.dtype) for result in results)
    return Case(name, node, outputs, TORCH, rtol=max(4 * float(np.finfo(first.dtype).eps), 1e-13), atol=atol)
