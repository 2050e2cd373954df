"""PyTorch's own kernels, in eager mode, as a peer for `opcert bench`. It has only what the workloads need."""

from __future__ import annotations

import os
import warnings
from typing import Any

import onnx
import torch
from onnx import numpy_helper

from . import fed_names
from .pytorch_operators import lower

__version__ = torch.__version__

torch.set_grad_enabled(False)
torch.set_num_threads(len(os.sched_getaffinity(0)))
# No profile declares TF32.
torch.backends.cudnn.allow_tf32 = False
# The arrays are lent for reading, and are only read.
warnings.filterwarnings("ignore", "The given NumPy array is not writable")


def to_numpy(value: Any) -> Any:
    return [to_numpy(item) for item in value] if isinstance(value, list) else value.cpu().numpy()


class Prepared:
    def __init__(self, model: onnx.ModelProto, device: str) -> None:
        self._device = torch.device(device.lower())
        arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
        self._given = {name: self._on_device(array) for name, array in arrays.items()}
        self._inputs = fed_names(model)
        self._outputs = [output.name for output in model.graph.output]
        last_reader = {name: node for node in model.graph.node for name in node.input if name not in self._outputs}
        self._steps = []
        for node in model.graph.node:
            function, operands = lower(node, arrays)
            spent = [name for name in set(operands) if last_reader.get(name) == node]
            self._steps.append((function, operands, list(node.output), spent))
        self._results: list[Any] = []

    def _on_device(self, array: Any) -> Any:
        # A copy has PyTorch's own alignment.
        return torch.from_numpy(array).to(self._device, copy=True)

    def opcert_bind(self, inputs: list[Any]) -> None:
        self._given.update(zip(self._inputs, map(self._on_device, inputs)))

    def opcert_run(self) -> None:
        self._results = []
        values = dict(self._given)
        for function, operands, outputs, spent in self._steps:
            result = function(*[values[name] for name in operands])
            values.update(zip(outputs, result if isinstance(result, tuple) else (result,)))
            for name in spent:
                del values[name]
        self._results = [values[name] for name in self._outputs]
        if self._device.type == "cuda":
            torch.cuda.synchronize()

    def opcert_fetch(self) -> list[Any]:
        return [to_numpy(result) for result in self._results]

    def run(self, inputs: list[Any]) -> list[Any]:
        self.opcert_bind(inputs)
        self.opcert_run()
        return self.opcert_fetch()


def supports_device(device: str) -> bool:
    return device == "CPU" or (device == "CUDA" and bool(torch.cuda.is_available()))


def prepare(model: onnx.ModelProto, device: str = "CPU") -> Prepared:
    return Prepared(model, device)
