"""Where each node of a pattern was written. onnxscript keeps no such record, so its constructor is made to."""

import dataclasses
import importlib.abc
import importlib.machinery
import inspect
import sys
from collections.abc import Sequence
from types import CodeType, ModuleType
from typing import Any

PATTERN_MODULE = "onnxscript.rewriter._pattern_ir"


@dataclasses.dataclass(eq=False)
class Origin:
    """One call in a pattern function. The copies that `commute` makes of a node share it."""

    code: CodeType
    instruction: int


def origin_of(node: Any) -> Origin:
    origin: Origin = node.graft_origin
    return origin


def instrument(module: ModuleType) -> None:
    construct = module.NodePattern.__init__

    def construct_and_record(self: Any, *arguments: Any, **keywords: Any) -> None:
        construct(self, *arguments, **keywords)
        frame = inspect.currentframe()
        while frame and (frame := frame.f_back) and frame.f_globals is module.__dict__:
            if frame.f_code.co_name == "clone":
                self.graft_origin = origin_of(frame.f_locals["self"])
                return
        assert frame
        self.graft_origin = Origin(frame.f_code, frame.f_lasti)

    module.NodePattern.__init__ = construct_and_record


class Interceptor(importlib.abc.MetaPathFinder):
    """Importing onnxscript builds its own rules, so the module is instrumented as soon as it has run."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name == PATTERN_MODULE else None
        if spec and spec.origin:
            spec.loader = Loader(name, spec.origin)
        return spec


class Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        if hasattr(module, "NodePattern"):
            instrument(module)


def record_origins() -> None:
    """Call it before onnxscript is imported."""
    sys.meta_path.insert(0, Interceptor())
