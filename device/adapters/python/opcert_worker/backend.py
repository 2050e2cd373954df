"""A module with the onnx.backend interface, and what its exceptions mean."""

from __future__ import annotations

import importlib
import json
import os
import sys
import unittest
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx

REFUSAL_TABLE = Path(__file__).resolve().parents[2] / "refusals.tsv"


class Backend:
    def __init__(self, name: str, options: dict[str, str]) -> None:
        """`name` is MODULE, or MODULE:ATTRIBUTE for a class in it."""
        module_name, _, attribute = name.partition(":")
        # As `python -m` has it, but last, so that it hides nothing that is installed.
        sys.path.append(os.getcwd())
        module = importlib.import_module(module_name)
        self._target = getattr(module, attribute) if attribute else module
        if not callable(getattr(self._target, "prepare", None)):
            raise TypeError(f"{name} has no prepare(model, device)")
        self._device = options.pop("device", "CPU")
        self._options = options
        if hasattr(self._target, "supports_device") and not self._target.supports_device(self._device):
            raise ValueError(f"{name} does not support the device {self._device}; name another with device=NAME")

        package = sys.modules[module_name.partition(".")[0]]
        self.version = str(getattr(module, "__version__", getattr(package, "__version__", "")))
        profile = getattr(self._target, "opcert_profile", None)
        self.profile = "" if profile is None else json.dumps(profile)
        self._refusals = [
            line.split("\t")[:2] for line in REFUSAL_TABLE.read_text().splitlines() if not line.startswith("#")
        ]

    def prepare(self, model: onnx.ModelProto) -> Any:
        if hasattr(self._target, "is_compatible") and not self._target.is_compatible(model, self._device):
            raise NotImplementedError("is_compatible() says no")
        return self._target.prepare(model, self._device, **self._options)

    def means_unsupported(self, error: Exception) -> bool:
        if isinstance(error, (NotImplementedError, unittest.SkipTest)):
            return True
        # A row counts only for a backend that has loaded its runtime.
        message = str(error)
        return any(runtime in sys.modules and text in message for runtime, text in self._refusals)


def in_graph_order(results: Any, graph: onnx.GraphProto) -> list[Any]:
    if isinstance(results, Mapping):
        return [results[output.name] for output in graph.output]
    if not isinstance(results, (list, tuple)):
        raise TypeError(f"run() must return a list of outputs, not a {type(results).__name__}")
    return list(results)
