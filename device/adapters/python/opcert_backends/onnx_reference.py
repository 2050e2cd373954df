"""The evaluator in the onnx package."""

from typing import Any

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from . import fed_names

__version__ = onnx.__version__


class Prepared:
    def __init__(self, model: onnx.ModelProto) -> None:
        self._evaluator = ReferenceEvaluator(model)
        self._names = fed_names(model)

    def run(self, inputs: list[Any]) -> Any:
        with np.errstate(all="ignore"):
            return self._evaluator.run(None, dict(zip(self._names, inputs)))


def prepare(model: onnx.ModelProto, device: str = "CPU") -> Prepared:
    return Prepared(model)
