"""The worker's loop: open the backend, then answer one case after another."""

from __future__ import annotations

import traceback
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from . import link

if TYPE_CHECKING:
    from .backend import Backend

OK, UNSUPPORTED, ERROR = 0, 1, 3
NO_FAULT, INPUT_MODIFIED, BAD_OUTPUT = 0, 3, 4
MAX_MESSAGE_LENGTH = 1024


@dataclass
class Answer:
    status: int = OK
    stage: str = "prepare"
    message: str = ""
    fault: int = NO_FAULT
    fault_message: str = ""
    outputs: list[bytes] = field(default_factory=list)

    def encode(self) -> bytes:
        outcome = link.int32(self.status) + link.text(self.stage) + link.text(self.message)
        fault = link.int32(self.fault) + link.text(self.fault_message)
        return outcome + fault + link.listed(self.outputs) + link.text("")


def describe(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:MAX_MESSAGE_LENGTH]


def execute(backend: Backend, request: link.Reader) -> Answer:
    # Imported only now, so that their absence is reported as the reason why the port did not load.
    import onnx

    from . import values
    from .backend import in_graph_order

    model = onnx.load_model_from_string(request.blob())
    request.each(lambda: values.skip_node(request))
    try:
        inputs = request.each(lambda: values.read_value(request))
    except (KeyError, TypeError, ValueError) as error:
        return Answer(UNSUPPORTED, "bind", f"onnx {onnx.__version__} cannot hold an input: {describe(error)}")
    before = [values.encode_value(value) for value in inputs]
    optional = [output.type.HasField("optional_type") for output in model.graph.output]

    answer = Answer()
    try:
        prepared = backend.prepare(model)
        answer.stage = "run"
        results = in_graph_order(prepared.run(list(inputs)), model.graph)
    except Exception as error:
        answer.status = UNSUPPORTED if backend.means_unsupported(error) else ERROR
        answer.message = describe(error)
        if answer.status == ERROR:
            traceback.print_exc()
        return answer

    try:
        answer.outputs = [
            values.encode_value(result, optional[i : i + 1] == [True]) for i, result in enumerate(results)
        ]
    except Exception as error:
        answer.fault, answer.fault_message = BAD_OUTPUT, f"an output is no ONNX value: {describe(error)}"
    for i, value in enumerate(inputs):
        if values.encode_value(value) != before[i]:
            answer.fault, answer.fault_message = INPUT_MODIFIED, f"it changed input {i}"
    return answer


def serve(connection: link.Link) -> None:
    opening = connection.receive()
    if opening is None:
        return
    name = opening.text()
    options = dict(opening.each(lambda: (opening.text(), opening.text())))
    try:
        from .backend import Backend

        backend = Backend(name, options)
    except Exception as error:
        connection.send(link.text(describe(error)), 3 * link.text(""))
        return
    connection.send(*map(link.text, ("", name, backend.version, backend.profile)))
    while request := connection.receive():
        connection.send(execute(backend, request).encode())
