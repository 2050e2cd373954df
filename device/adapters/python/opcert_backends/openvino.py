"""OpenVINO, on the device that --port-option device=NAME gives."""

from typing import Any

import numpy as np
import onnx
import openvino

from . import fed_names

__version__ = openvino.__version__
core = openvino.Core()

# Left to itself, it may run a float model in bfloat16 or float16.
SETTINGS = {"EXECUTION_MODE_HINT": "ACCURACY"}

# Those for which its Python binding and numpy mean the same by an array.
PLAIN_TYPES = "biuf"


class Prepared:
    def __init__(self, model: onnx.ModelProto, device: str) -> None:
        for value in [*model.graph.input, *model.graph.output]:
            element_type = value.type.tensor_type.elem_type
            if not element_type or not is_plain(onnx.helper.tensor_dtype_to_np_dtype(element_type)):
                raise NotImplementedError(f"'{value.name}' is not a tensor of one of numpy's own real types")
        self._compiled = core.compile_model(core.read_model(model.SerializeToString()), device, SETTINGS)
        self._names = fed_names(model)

    def run(self, inputs: list[Any]) -> list[Any]:
        # It drops inputs that turn out to be unused.
        wanted = {name for port in self._compiled.inputs for name in port.names}
        results = self._compiled({name: value for name, value in zip(self._names, inputs) if name in wanted})
        return [results[port] for port in self._compiled.outputs]


def is_plain(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in PLAIN_TYPES and dtype.isbuiltin == 1


def prepare(model: onnx.ModelProto, device: str = "CPU") -> Prepared:
    return Prepared(model, device)
