"""A model that a backend has prepared, to be run once or timed."""

from __future__ import annotations

import traceback
from time import perf_counter_ns
from typing import Any

import onnx

from . import link, values
from .answer import BAD_OUTPUT, ERROR, INPUT_MODIFIED, OK, UNSUPPORTED, Answer, describe
from .backend import Backend, in_graph_order

MAX_TIMED_RUNS = 1000


class OneStep:
    """The three steps of a backend that has only run()."""

    def __init__(self, prepared: Any) -> None:
        self._prepared = prepared

    def opcert_bind(self, inputs: list[Any]) -> None:
        self._inputs = inputs

    def opcert_run(self) -> None:
        self._results = None
        self._results = self._prepared.run(list(self._inputs))

    def opcert_fetch(self) -> Any:
        return self._results


class HeldModel:
    """Once a step has not succeeded, all later ones are skipped, and the answer says which it was."""

    def __init__(self, backend: Backend, request: link.Reader) -> None:
        self._backend = backend
        self._answer = Answer()
        self.is_held = False
        model = onnx.load_model_from_string(request.blob())
        self._graph = model.graph
        request.each(lambda: values.skip_node(request))
        try:
            for declared in [*model.graph.input, *model.graph.output]:
                values.check_held(declared.type)
            self._inputs = request.each(lambda: values.read_value(request))
        except (KeyError, TypeError, ValueError) as error:
            self._answer = Answer(
                UNSUPPORTED, "bind", f"onnx {onnx.__version__} cannot hold an input or output: {describe(error)}"
            )
            return
        _output_count, _max_output_bytes, _describe = request.int64(), request.int64(), request.int32()
        self.is_held = request.int32() != 0
        self._inputs_before = [values.encode_value(value) for value in self._inputs]
        self._optional = [output.type.HasField("optional_type") for output in model.graph.output]
        try:
            prepared = backend.prepare(model)
            self._steps = prepared if hasattr(prepared, "opcert_run") else OneStep(prepared)
            self._answer.stage = "bind"
            self._steps.opcert_bind(list(self._inputs))
            self._answer.stage = "run"
        except Exception as error:
            self._refuse(error)

    def _refuse(self, error: Exception) -> None:
        self._answer.status = UNSUPPORTED if self._backend.means_unsupported(error) else ERROR
        self._answer.message = describe(error)
        if self._answer.status == ERROR:
            traceback.print_exc()

    def check(self) -> Answer:
        answer = self._answer
        answer.outputs = []
        if answer.status != OK:
            return answer
        try:
            self._steps.opcert_run()
            results = in_graph_order(self._steps.opcert_fetch(), self._graph)
        except Exception as error:
            self._refuse(error)
            return answer
        try:
            answer.outputs = [
                values.encode_value(result, self._optional[i : i + 1] == [True]) for i, result in enumerate(results)
            ]
        except Exception as error:
            answer.fault, answer.fault_message = BAD_OUTPUT, f"an output is no ONNX value: {describe(error)}"
        for i, value in enumerate(self._inputs):
            if values.encode_value(value) != self._inputs_before[i]:
                answer.fault, answer.fault_message = INPUT_MODIFIED, f"it changed input {i}"
        return answer

    def time(self, nanoseconds: int) -> tuple[list[int], int]:
        """The times of the runs, and of one fetch after them. No runs if one did not succeed."""
        runs: list[int] = []
        if self._answer.status != OK:
            return runs, 0
        deadline = perf_counter_ns() + nanoseconds
        try:
            while not runs or (perf_counter_ns() < deadline and len(runs) < MAX_TIMED_RUNS):
                start = perf_counter_ns()
                self._steps.opcert_run()
                runs.append(perf_counter_ns() - start)
            start = perf_counter_ns()
            self._steps.opcert_fetch()
        except Exception as error:
            self._refuse(error)
            return [], 0
        return runs, perf_counter_ns() - start
