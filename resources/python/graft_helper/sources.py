"""The Python files that rules stand in, and places in them."""

import ast
import functools
import inspect
import itertools
import linecache
from collections.abc import Callable
from typing import Any, NamedTuple

from graft_helper.origins import Origin


class Place(NamedTuple):
    """The index of a file, and a range of bytes in it."""

    file: int
    begin: int
    end: int


class File:
    def __init__(self, index: int, name: str, text: str) -> None:
        self.index, self.name, self.text = index, name, text
        self.lines = text.encode().split(b"\n")
        self.starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]
        self.nodes = list(ast.walk(ast.parse(text)))
        self.assigned = {
            node.value: node.targets[0]
            for node in self.nodes
            if isinstance(node, ast.Assign) and len(node.targets) == 1
        }

    def place_of(self, node: ast.expr | ast.stmt | ast.keyword) -> Place:
        end = self.starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        return Place(self.index, self.starts[node.lineno - 1] + node.col_offset, end)

    def line(self, number: int) -> Place:
        """Without its indentation."""
        number = max(1, min(number, len(self.lines)))
        text, start = self.lines[number - 1], self.starts[number - 1]
        return Place(
            self.index,
            start + len(text) - len(text.lstrip()),
            start + max(len(text.rstrip()), len(text) - len(text.lstrip())),
        )

    def text_at(self, place: Place) -> str:
        return self.text.encode()[place.begin : place.end].decode()

    def call_at(self, origin: Origin) -> ast.Call | ast.BinOp | Place:
        """The expression that made a node, or else its line."""
        line, last_line, begins, end = next(itertools.islice(origin.code.co_positions(), origin.instruction // 2, None))
        # Python may let a method's call start at the method's name, and then the end alone has to tell it.
        ending = [
            node
            for node in self.nodes
            if isinstance(node, ast.Call | ast.BinOp) and (node.end_lineno, node.end_col_offset) == (last_line, end)
        ]
        exact = [node for node in ending if (node.lineno, node.col_offset) == (line, begins)]
        return (exact or ending)[-1] if ending else self.line(line or 1)


def code_of(function: Any) -> Any:
    """None for what is not written in Python."""
    while isinstance(function, functools.partial):
        function = function.func
    return getattr(inspect.unwrap(function), "__code__", None)


class Files:
    def __init__(self) -> None:
        self.all: dict[str, File] = {}

    def add(self, name: str, text: str | None = None) -> File:
        if name not in self.all:
            self.all[name] = File(len(self.all), name, "".join(linecache.getlines(name)) if text is None else text)
        return self.all[name]

    def at(self, place: Place) -> File:
        return list(self.all.values())[place.file]

    def function(self, function: Callable[..., Any] | None) -> tuple[Place, Place] | None:
        """The whole of it, and its first line."""
        if (code := code_of(function)) is None:
            return None
        file = self.add(code.co_filename)
        for node in file.nodes:
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                if min([node.lineno, *(part.lineno for part in node.decorator_list)]) == code.co_firstlineno:
                    return file.place_of(node), file.line(node.lineno)
            elif isinstance(node, ast.Lambda) and (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno):
                names = [argument.arg for argument in node.args.args]
                if names == list(code.co_varnames[: code.co_argcount]):
                    return file.place_of(node), file.place_of(node)
        return file.line(code.co_firstlineno), file.line(code.co_firstlineno)

    def function_around(self, origin: Origin) -> tuple[Place, Place]:
        """The same for the function that made a node."""
        file = self.add(origin.code.co_filename)
        call = file.call_at(origin)
        place = call if isinstance(call, Place) else file.place_of(call)
        around = [
            node
            for node in file.nodes
            if isinstance(node, ast.FunctionDef | ast.Lambda)
            and file.place_of(node).begin <= place.begin < file.place_of(node).end
        ]
        return (file.place_of(around[-1]), file.line(around[-1].lineno)) if around else (place, place)
