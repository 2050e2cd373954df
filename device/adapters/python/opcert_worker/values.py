"""Values on the wire, and as onnx.backend has them: arrays, lists of arrays, and None for an empty optional."""

from __future__ import annotations

from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from . import link

TENSOR, SEQUENCE, OPTIONAL = range(3)
# opcert_tensor has these two as raw bytes, and older releases of onnx read them only from a typed field.
COMPLEX: dict[int, Any] = {onnx.TensorProto.COMPLEX64: np.complex64, onnx.TensorProto.COMPLEX128: np.complex128}


def check_held(declared: onnx.TypeProto) -> None:
    """Older releases of onnx turn the types that numpy lacks into others, such as bfloat16 into float32."""
    if declared.HasField("optional_type"):
        declared = declared.optional_type.elem_type
    if declared.HasField("sequence_type"):
        declared = declared.sequence_type.elem_type
    element_type = declared.tensor_type.elem_type
    if element_type < onnx.TensorProto.BFLOAT16:
        return
    zero = bytes(2 if element_type == onnx.TensorProto.BFLOAT16 else 1)
    array = numpy_helper.to_array(onnx.TensorProto(data_type=element_type, dims=[1], raw_data=zero))
    if numpy_helper.from_array(array).data_type != element_type:
        raise TypeError(f"it turns {onnx.TensorProto.DataType.Name(element_type)} into {array.dtype}")


def read_tensor(reader: link.Reader) -> tuple[int, list[int], bytes, list[bytes]]:
    return reader.int32(), reader.each(reader.int64), reader.blob(), reader.each(reader.blob)


def read_value(reader: link.Reader) -> Any:
    kind = reader.int32()
    element_type, dims, raw, strings = read_tensor(reader)
    items = reader.each(lambda: read_value(reader))
    if kind == SEQUENCE:
        return items
    if kind == OPTIONAL:
        return items[0] if items else None
    if element_type == onnx.TensorProto.STRING:
        return np.array([string.decode(errors="surrogateescape") for string in strings], object).reshape(dims)
    if element_type in COMPLEX:
        return np.frombuffer(raw, COMPLEX[element_type]).reshape(dims).copy()
    return numpy_helper.to_array(onnx.TensorProto(data_type=element_type, dims=dims, raw_data=raw)).copy()


def skip_node(reader: link.Reader) -> None:
    """A backend reads the model itself, and has no use for the decoded node."""

    def attribute() -> None:
        reader.blob()
        reader.int32()
        for read in (reader.int32, reader.int64, reader.blob):
            reader.each(read)
        reader.each(lambda: read_tensor(reader))

    def operand() -> None:
        reader.int64()
        reader.each(lambda: read_tensor(reader))
        reader.int32()
        reader.each(lambda: reader.each(reader.int64))

    for _ in ("name", "domain", "op_type"):
        reader.blob()
    reader.int64()
    for part in (attribute, operand):
        reader.each(part)
    reader.each(reader.int64)


def encode_container(kind: int, items: list[bytes]) -> bytes:
    return link.int32(kind) + link.int32(0) + 3 * link.int64(0) + link.listed(items)


def encode_string(element: Any) -> bytes:
    if not isinstance(element, (str, bytes)):
        raise TypeError(f"an array of objects holds a {type(element).__name__}, not a string")
    return link.blob(element if isinstance(element, bytes) else element.encode(errors="surrogateescape"))


def encode_value(value: Any, optional: bool = False) -> bytes:
    if optional or value is None:
        return encode_container(OPTIONAL, [] if value is None else [encode_value(value)])
    if isinstance(value, (list, tuple)):
        return encode_container(SEQUENCE, [encode_value(np.asarray(item)) for item in value])
    array = np.asarray(value)
    if array.dtype.kind in "OUST":
        element_type, raw, strings = (
            int(onnx.TensorProto.STRING),
            b"",
            [encode_string(element) for element in array.flat],
        )
    else:
        proto = numpy_helper.from_array(array)
        element_type, raw, strings = proto.data_type, proto.raw_data, []
    tensor = (
        link.int32(element_type) + link.listed(map(link.int64, array.shape)) + link.blob(raw) + link.listed(strings)
    )
    return link.int32(TENSOR) + tensor + link.listed([])
