"""Hands what is in this process's memory to the program, as files."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from graft._errors import Error

if TYPE_CHECKING:
    import onnx
    import onnx_ir

StrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "StrPath | onnx.ModelProto | onnx_ir.Model"
Rules: TypeAlias = StrPath | Iterable[StrPath]

# Protocol Buffers cannot write a message of 2 GiB.
LARGEST_WHOLE = 1 << 30


def is_kind(item: object, package: str, name: str) -> bool:
    """It imports nothing: whoever has such an object has imported its package."""
    return any(kind.__name__ == name and kind.__module__.startswith(package) for kind in type(item).__mro__)


def write_proto(proto: "onnx.ModelProto", path: Path) -> None:
    import onnx
    from google.protobuf.message import EncodeError

    try:
        if proto.ByteSize() < LARGEST_WHOLE:
            path.write_bytes(proto.SerializeToString())
            return
    except EncodeError:
        pass  # It is too large even to be measured.
    # Saving moves the weights out of the model that is saved.
    copy = onnx.ModelProto()
    copy.CopyFrom(proto)
    onnx.save(copy, path, save_as_external_data=True, location=path.name + ".data", convert_attribute=True)


def write_ir(model: "onnx_ir.Model", path: Path) -> None:
    import onnx_ir

    weights = [value.const_value for graph in model.graphs() for value in graph.initializers.values()]
    is_whole = not any(isinstance(weight, onnx_ir.ExternalTensor) for weight in weights)
    if is_whole and sum(weight.nbytes for weight in weights if weight is not None) < LARGEST_WHOLE:
        write_proto(onnx_ir.to_proto(model), path)
    else:
        onnx_ir.save(model, path, external_data=path.name + ".data")


def file_of(source: Source, folder: Path) -> Path:
    """The model's own file, or one that is written into `folder`. The source stays as it is."""
    if isinstance(source, str | os.PathLike):
        return absolute(source)
    given: Any = source
    if is_kind(source, "onnx", "ModelProto"):
        write_proto(given, folder / "model.onnx")
    elif is_kind(source, "onnx_ir", "Model"):
        write_ir(given, folder / "model.onnx")
    else:
        raise Error(f"a model is a path, an onnx.ModelProto or an onnx_ir.Model, and no {type(source).__name__}")
    return folder / "model.onnx"


def absolute(path: StrPath) -> Path:
    """The program keeps the working folder that it started in."""
    if not os.fspath(path):
        raise Error("the path is empty")
    return Path(path).absolute()


def listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str | os.PathLike) else [items]


def rule_items(rules: Rules | None) -> list[str]:
    items = []
    for item in listed(() if rules is None else rules):
        if not isinstance(item, str | os.PathLike):
            raise Error(
                f'rules are named, as in "default", "mine.graft" or "rules.py:NAME"; this is a {type(item).__name__}'
            )
        is_file = isinstance(item, os.PathLike) or "/" in item or re.search(r"\.(graft|py)(:|$)", item)
        items.append(str(absolute(item)) if is_file else os.fspath(item))
    return items


def array_file(data: Any, folder: Path) -> Path:
    """A path stays one, and anything else is written as an array."""
    if isinstance(data, str | os.PathLike):
        return absolute(data)
    import numpy

    path = folder / f"array{len(os.listdir(folder))}.npy"
    numpy.save(path, numpy.asarray(data), allow_pickle=False)
    return path


def assignments(items: Mapping[str, Any] | None) -> list[str]:
    """As the command line has them: ["batch=1", "x=1,3,8"]."""
    return [f"{name}={','.join(map(str, listed(value)))}" for name, value in (items or {}).items()]
