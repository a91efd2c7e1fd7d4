"""Tensors and attributes, to and from the JSON of core/python/encoding.cpp."""

import base64
import functools
import math
import mmap
import os
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnxscript import ir

from graft_helper.failures import Outdated

LEAST_MAPPED = 1 << 16
Kind = ir.AttributeType


def from_bytes(dtype: Any, sizes: list[int], data: Any) -> Any:
    if dtype.itemsize < 1:
        return ir.serde.deserialize_tensor(onnx.TensorProto(data_type=int(dtype), dims=sizes, raw_data=bytes(data)))
    return ir.Tensor(np.frombuffer(data, dtype.numpy(), math.prod(sizes)).reshape(sizes), dtype)


def stamp_of(path: str, descriptor: int | None = None) -> tuple[int, int] | None:
    """Graft holds its scratch files by descriptor, and adds to their ends."""
    try:
        status = os.stat(path if descriptor is None else descriptor)
    except OSError:
        return None
    return status.st_ino, 0 if path.startswith("/proc/") else status.st_mtime_ns


def from_file(dtype: Any, sizes: list[int], path: str, stamp: Any, offset: int, length: int) -> Any:
    if stamp_of(path) is None:
        raise Outdated
    with open(path, "rb") as file:
        if stamp_of(path, file.fileno()) != stamp:
            raise Outdated
        if length < LEAST_MAPPED:
            return from_bytes(dtype, sizes, os.pread(file.fileno(), length, offset))
        slack = offset % mmap.ALLOCATIONGRANULARITY
        mapped = mmap.mmap(file.fileno(), length + slack, offset=offset - slack, access=mmap.ACCESS_READ)
    return from_bytes(dtype, sizes, memoryview(mapped)[slack:])


def decode_tensor(item: dict[str, Any]) -> Any:
    """A weight stays in its file until a rule reads it, and is then mapped."""
    dtype, sizes = ir.DataType(item["type"]), item["sizes"]
    if "strings" in item:
        return ir.StringTensor([base64.b64decode(text) for text in item["strings"]], shape=ir.Shape(sizes))
    if "data" in item:
        return from_bytes(dtype, sizes, base64.b64decode(item["data"]))
    path = item["file"]
    read = functools.partial(from_file, dtype, sizes, path, stamp_of(path), item["offset"], item["length"])
    # Each mapping holds a descriptor, so none is kept.
    return ir.LazyTensor(read, dtype, ir.Shape(sizes), cache=item["length"] < LEAST_MAPPED)


def text_of(data: bytes) -> str:
    return base64.b64encode(data).decode()


def encode_tensor(tensor: Any) -> dict[str, Any]:
    item = {"type": int(tensor.dtype), "sizes": [int(size) for size in tensor.shape]}
    if tensor.dtype == ir.DataType.STRING:
        texts = [text.encode() if isinstance(text, str) else bytes(text) for text in tensor.numpy().ravel()]
        return item | {"strings": [text_of(text) for text in texts]}
    return item | {"data": text_of(tensor.tobytes())}


def decode_attribute(item: dict[str, Any], graphs: dict[int, Any]) -> Any:
    name, kind, value = item["name"], Kind(item["type"]), item.get("value")
    if "reference" in item:
        return ir.RefAttr(name, item["reference"], kind)
    if value is not None:
        decoders: dict[Any, Callable[[Any], Any]] = {
            Kind.FLOAT: float,
            Kind.FLOATS: lambda items: tuple(map(float, items)),
            Kind.INTS: tuple,
            Kind.STRINGS: tuple,
            Kind.TENSOR: decode_tensor,
            Kind.GRAPH: graphs.get,
            Kind.GRAPHS: lambda items: [graphs[graph] for graph in items],
        }
        value = decoders[kind](value) if kind in decoders else value
    return ir.Attr(name, kind, value)


def encode_attribute(attribute: Any) -> dict[str, Any]:
    """Floats travel as text, since JSON has no infinity."""
    item = {"name": attribute.name, "type": int(attribute.type)}
    if attribute.is_ref():
        return item | {"reference": attribute.ref_attr_name}
    encoders: dict[Any, Callable[[Any], Any]] = {
        Kind.FLOAT: lambda number: repr(float(number)),
        Kind.FLOATS: lambda items: [repr(float(number)) for number in items],
        Kind.INT: int,
        Kind.INTS: lambda items: [int(number) for number in items],
        Kind.STRING: lambda text: text.decode() if isinstance(text, bytes) else text,
        Kind.STRINGS: list,
        Kind.TENSOR: encode_tensor,
    }
    if attribute.type not in encoders:
        raise NotImplementedError(f"Graft takes no new attribute of the type {attribute.type.name}")
    return item | {"value": encoders[attribute.type](attribute.value)}
