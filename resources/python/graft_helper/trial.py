"""Keeps the mirror as it is, whatever a rule does while it is tried.

Graft takes only what a rewrite returns. So a change in place that would alter the model's results raises, on the line
that makes it, and a harmless one is taken back afterwards.
"""

import contextlib
import copy
import itertools
from collections.abc import Callable, Collection, Iterator
from typing import Any, NoReturn

from onnxscript import ir

ROLES = ("_producer", "_is_graph_input", "_is_graph_output", "_is_initializer")


class ChangedInPlace(Exception):
    pass


def refuse(what: str) -> NoReturn:
    raise ChangedInPlace(f"it changes {what} in place, and Graft takes only what a rewrite returns")


class Trial:
    current: "Trial | None" = None

    def __init__(self, removed: Collection[Any]) -> None:
        self.removed = removed
        self.undo: list[Callable[[], object]] = []


@contextlib.contextmanager
def trial(graphs: Collection[Any], removed: Collection[Any]) -> Iterator[None]:
    """The rule may add initializers to those graphs, and change the attributes of the nodes that it would remove."""
    counts = [len(graph.initializers) for graph in graphs]
    Trial.current = own = Trial(removed)
    try:
        yield
    finally:
        Trial.current = None
        for step in reversed(own.undo):
            step()
        for graph, count in zip(graphs, counts, strict=True):
            if len(graph.initializers) > count:
                for name in list(itertools.islice(graph.initializers, count, None)):
                    del graph.initializers[name]


class Value(ir.Value):  # type: ignore[misc]
    __slots__ = ()

    def __setattr__(self, name: str, new: Any) -> None:
        if Trial.current and name in ("name", "type", "shape", "dtype", "const_value"):
            # Only an initializer's tensor is saved. That of any other value is a note, as its shape is.
            if name == "const_value" and self.is_initializer() and new is not self.const_value:
                refuse(f"the initializer {self.name}")
            kept = "type" if name == "dtype" else name
            old = copy.copy(self.type) if kept == "type" else getattr(self, kept)
            Trial.current.undo.append(lambda: setattr(self, kept, old))
            with contextlib.ExitStack() as later:
                # A new name takes an initializer out of its graph for a moment.
                later.callback(setattr, Trial, "current", Trial.current)
                Trial.current = None
                return object.__setattr__(self, name, new)
        if Trial.current and name in ROLES and new is not getattr(self, name):
            refuse(f"the value {self.name}")
        return object.__setattr__(self, name, new)

    def _add_usage(self, user: Any, slot: int) -> None:
        super()._add_usage(user, slot)
        if Trial.current:
            Trial.current.undo.append(lambda: self._forget(user, slot))

    def _forget(self, user: Any, slot: int) -> None:
        with contextlib.suppress(KeyError):
            self._remove_usage(user, slot)
        # A node whose constructor has raised may lack even its graph.
        if (graph := getattr(user, "_graph", None)) is not None:
            graph.remove(user)


class Attributes(dict[str, Any]):
    """What the `attributes` of a node keep their items in."""

    __slots__ = ("node",)
    node: Any

    def _note(self) -> None:
        if not Trial.current:
            return
        if self.node not in Trial.current.removed:
            refuse(f"the attributes of a {self.node.op_type} that stays")
        old = dict(self)
        Trial.current.undo += [lambda: self.update(old), self.clear]

    def __setitem__(self, name: str, attribute: Any) -> None:
        self._note()
        super().__setitem__(name, attribute)

    def __delitem__(self, name: str) -> None:
        self._note()
        super().__delitem__(name)


class Node(ir.Node):  # type: ignore[misc]
    __slots__ = ()

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.attributes.data = Attributes(self.attributes.data)
        self.attributes.data.node = self

    def __setattr__(self, name: str, new: Any) -> None:
        if Trial.current and name in ("_inputs", "_outputs", "_op_type", "_domain", "_overload", "_graph"):
            refuse(f"a {self.op_type}")
        object.__setattr__(self, name, new)
