"""Writes a pattern as the lines of a Graft `match`, and notes which Python text each part stands for.

The lines say less than the pattern does. They serve to explain a miss, and onnxscript alone says what matches.
"""

import ast
import math
import re
from collections.abc import Iterator
from typing import Any

import onnx
from onnxscript.rewriter import _pattern_ir as parts

from graft_helper.origins import Origin, origin_of
from graft_helper.sources import Files, Place

# Graft would read these as something else.
RESERVED = re.compile(r"_|any|const|none|true|false|shared|for|in|(b?float|u?int|complex)\d*\w*|double|bool|string")


def alternatives_of(value: Any) -> list[Any] | None:
    if isinstance(value, parts.BacktrackingOr):
        return list(value._values)
    if isinstance(value, parts.OpIdDispatchOr):
        return [choice for _, choice in value._op_to_pattern.values()]
    return None


def above(value: Any, seen: set[Any]) -> Iterator[Any]:
    """The nodes, choices and variables that a value needs, each once and after what it reads."""
    item = value.producer() if isinstance(value, parts.NodeOutputPattern) else value
    if item is None or item in seen:
        return
    seen.add(item)
    for source in item.inputs if isinstance(item, parts.NodePattern) else alternatives_of(item) or []:
        yield from above(source, seen)
    yield item


def connected_outputs(outputs: list[Any]) -> list[Any]:
    """Those that share a value with the first, also by way of others. Graft reaches no other."""

    def keys(output: Any) -> set[Any]:
        shared = (item for item in above(output, set()) if not isinstance(item, parts.Constant | parts.AnyValue))
        return {getattr(item, "name", None) or item for item in shared}

    kept, reached = outputs[:1], keys(outputs[0])
    for _ in outputs:
        for output in outputs:
            if output not in kept and keys(output) & reached:
                kept.append(output)
                reached |= keys(output)
    return kept


def quoted(text: str) -> str:
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", text).replace("\n", "\\n") + '"'


def literal(value: Any, approximate: bool = False) -> str:
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, int | float):
        if not math.isfinite(value):
            return "_"
        return str(int(value)) if value == int(value) and abs(value) < 2**63 else "~" * approximate + repr(value)
    return "[" + ", ".join(literal(item, approximate) for item in value) + "]"


def operator_of(node: Any) -> str:
    if not isinstance(node.op, parts.StringConstantPattern) or not isinstance(node.domain, parts.StringConstantPattern):
        return "_"
    domain, name = node.domain.value(), node.op.value()
    written = name if re.fullmatch(r"[A-Z]\w*", name, re.ASCII) else quoted(name)
    if not domain and written == name:
        return written
    return f"{domain if domain == 'com.microsoft' else quoted(domain or 'ai.onnx')}.{written}"


def may_have_more(node: Any) -> bool:
    """Whether a node that fits can have operands that the pattern does not name."""
    if not node.allow_other_attributes and not node.allow_other_inputs:
        return False
    if not onnx.defs.has(name := operator_of(node)):
        return True
    schema = onnx.defs.get_schema(name)
    return schema.max_input > len(node.inputs) or not set(schema.attributes) <= set(node.attributes)


class Names:
    """Graft's name for each value of a pattern."""

    def __init__(self) -> None:
        self.known: dict[Any, str] = {}

    def of(self, key: Any, wanted: str) -> str:
        if key not in self.known:
            stem = re.sub(r"\W", "_", wanted, flags=re.ASCII)
            stem = stem.lower() if stem[0].isupper() else "v" + stem if stem[0].isdigit() else stem
            stem += "_" if RESERVED.fullmatch(stem) else ""
            names = (stem + (f"_{number}" if number > 1 else "") for number in range(1, len(self.known) + 2))
            self.known[key] = next(name for name in names if name not in self.known.values())
        return self.known[key]


class Translation:
    """`lines` holds the node of each line, or None for a choice."""

    def __init__(self, graph: Any, files: Files, keeps_nodes: bool) -> None:
        self.files = files
        self.text = b""
        self.marks: list[tuple[int, int, Place]] = []
        self.lines: list[Origin | None] = []
        self.names = Names()
        self.heads: dict[Origin, Place] = {}
        self.operands: dict[tuple[Origin, int | str], Place] = {}
        self.losses: list[str] = []

        outputs = connected_outputs(list(graph.outputs))
        if len(outputs) < len(graph.outputs):
            self.losses.append("an output that shares no value with the first")
        seen: set[Any] = set()
        items = [item for output in outputs for item in above(output, seen)]
        for item in items:
            if not isinstance(item, parts.NodePattern) and item.name:
                self.names.of(item.name, item.name)
            if getattr(item, "check_method", None):
                self.losses.append("the check of a node or value")
        for item in items:
            if isinstance(item, parts.NodePattern):
                self.add_node(item, keeps_nodes and not any(output in outputs for output in item.outputs))
            elif (choices := alternatives_of(item)) is not None:
                self.lines.append(None)
                self.write(f"    {self.value(item)} = {' | '.join(map(self.value, choices))}\n")

    def write(self, text: str, place: Place | None = None) -> None:
        start = len(self.text)
        self.text += text.encode()
        if place:
            self.marks.append((start, len(self.text), place))

    def key_of(self, value: Any) -> Any:
        """Equal for a value in all variants of the pattern."""
        if value.name or not isinstance(value, parts.NodeOutputPattern):
            return value.name or value
        return origin_of(value.producer()), value.output_index

    def value(self, value: Any) -> str:
        if value is None:
            return "none"
        if isinstance(value, parts.Constant):
            return literal(value.value, approximate=True)
        if not value.name and not value.producer() and alternatives_of(value) is None:
            return "_?" if value.can_match_none or isinstance(value, parts.AnyValue) else "_"
        return self.names.of(self.key_of(value), value.name or "choice") + "?" * bool(value.can_match_none)

    def add_node(self, node: Any, shared: bool) -> None:
        origin = origin_of(node)
        file = self.files.add(origin.code.co_filename)
        call = file.call_at(origin)
        whole = call if isinstance(call, Place) else file.place_of(call)
        head = self.heads[origin] = file.place_of(call.func) if isinstance(call, ast.Call) else whole
        written: dict[int | str | None, ast.expr] = {}
        keywords: dict[int | str | None, Place] = {}
        if isinstance(call, ast.BinOp):
            written = {0: call.left, 1: call.right}
        elif isinstance(call, ast.Call):
            written = {keyword.arg: keyword.value for keyword in call.keywords}
            keywords = {keyword.arg: file.place_of(keyword) for keyword in call.keywords}
            if not any(isinstance(argument, ast.Starred) for argument in call.args):
                written.update(enumerate(call.args))

        target = None if isinstance(call, Place) else file.assigned.get(call)
        targets = target.elts if isinstance(target, ast.Tuple) else [target]
        for index, output in enumerate(node.outputs):
            own = targets[index] if len(targets) == len(node.outputs) else None
            wanted = output.name or (own.id if isinstance(own, ast.Name) else node.op_type)
            self.names.of(self.key_of(output), wanted)

        self.lines.append(origin)
        self.write("    ")
        line = len(self.text)
        self.write(", ".join(map(self.value, node.outputs)), file.place_of(target) if target else head)
        self.write(" = shared " if shared else " = ")
        start = len(self.text)
        self.write(operator_of(node), head)
        operands: list[tuple[int | str, str, str]] = [(i, "", self.value(item)) for i, item in enumerate(node.inputs)]
        for name, attribute in node.attributes.items():
            if isinstance(attribute, parts.AttrConstantPattern):
                text = literal(attribute._value)
            else:
                text = self.names.of(attribute.name, attribute.name) if attribute.name else "_"
            operands.append((name, f"{name}{'?' * attribute.can_match_none} = ", text))
        self.write("(")
        for index, (key, lead, text) in enumerate(operands):
            place = self.operands[origin, key] = file.place_of(written[key]) if key in written else head
            self.write(", " * (index > 0))
            begin = len(self.text)
            self.write(lead)
            self.write(text, place)
            if lead:
                self.marks.append((begin, len(self.text), keywords.get(key, head)))
        self.write((", ...)" if operands else "...)") if may_have_more(node) else ")")
        self.marks += [(start, len(self.text), whole), (line, len(self.text), whole)]
        self.write("\n")
