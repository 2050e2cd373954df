"""OpenCV's DNN module, with its own CPU kernels."""

from typing import Any

import cv2
import numpy as np
import onnx

from . import fed_names

__version__ = cv2.__version__

# It turns other types into one of these, on the way in or out, or has no array for them.
KEPT_TYPES = {
    onnx.TensorProto.FLOAT,
    onnx.TensorProto.INT8,
    onnx.TensorProto.UINT8,
    onnx.TensorProto.INT32,
    onnx.TensorProto.INT64,
}


class Prepared:
    def __init__(self, model: onnx.ModelProto) -> None:
        for value in [*model.graph.input, *model.graph.output]:
            if value.type.tensor_type.elem_type not in KEPT_TYPES:
                raise NotImplementedError(f"'{value.name}' is not a tensor of a type that OpenCV keeps")
            dims = value.type.tensor_type.shape.dim
            if not dims or any(dim.HasField("dim_value") and dim.dim_value == 0 for dim in dims):
                raise NotImplementedError("the Python binding has no empty arrays and no scalars")
        self._net = cv2.dnn.readNetFromONNX(np.frombuffer(model.SerializeToString(), np.uint8))
        self._inputs = fed_names(model)
        self._outputs = [output.name for output in model.graph.output]

    def run(self, inputs: list[Any]) -> list[Any]:
        for name, value in zip(self._inputs, inputs):
            # Without this, the last axis of a 3-D array would become the channels of an image.
            self._net.setInput(cv2.Mat(value, wrap_channels=False), name)
        return list(self._net.forward(self._outputs))


def prepare(model: onnx.ModelProto, device: str = "CPU") -> Prepared:
    return Prepared(model)
