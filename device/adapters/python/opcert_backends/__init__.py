"""Small onnx.backend modules for runtimes that ship none. Use one as --port python:opcert_backends.NAME."""

import onnx


def fed_names(model: onnx.ModelProto) -> list[str]:
    """The graph's inputs that have no initializer, in the order in which run() gets their values."""
    constants = {initializer.name for initializer in model.graph.initializer}
    constants |= {initializer.values.name for initializer in model.graph.sparse_initializer}
    return [value.name for value in model.graph.input if value.name not in constants]
