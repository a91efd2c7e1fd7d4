"""Why onnxscript refuses nodes that Graft's own, more lenient matcher would take."""

import math
from collections.abc import Iterator
from typing import Any

from onnxscript.rewriter import _pattern_ir as parts

from graft_helper.judging import rooted
from graft_helper.mirror import Json, Mirror
from graft_helper.origins import origin_of
from graft_helper.rules import Rule
from graft_helper.translation import Translation, above, alternatives_of


def can_commute(node: Any) -> bool:
    """It depends on the version which operators `commute` swaps."""
    x = parts.Var("x")
    sample = parts.NodePattern(
        node.domain, node.op_type, [x, x], {}, [None], allow_other_attributes=None, allow_other_inputs=None
    )
    return len(parts.GraphPattern([x], sample.outputs, [sample]).commute()) > 1


class Leniencies:
    def __init__(
        self, rule: Rule, translation: Translation, mirror: Mirror, nodes: list[list[int]], bindings: dict[str, int]
    ) -> None:
        self.rule, self.translation, self.mirror = rule, translation, mirror
        self.nodes = {translation.lines[line]: mirror.nodes[number] for number, line in nodes}
        self.bindings = {name: mirror.values[number] for name, number in bindings.items()}

    def find(self, root_line: int) -> list[Json]:
        graph, seen = self.rule.first._target_pattern, set[Any]()
        patterns = [item for output in graph.outputs for item in above(output, seen)]
        found = [
            difference
            for part in patterns
            if isinstance(part, parts.NodePattern) and origin_of(part) in self.nodes
            for difference in self.at(part, self.nodes[origin_of(part)])
        ]
        if found:
            return found
        root = self.nodes[self.translation.lines[root_line]]
        rooted(graph, self.translation.lines[root_line])
        outcome = self.rule.first._matcher.match(self.mirror.model, self.mirror.container_of(root), root)
        reason = outcome.reason.rstrip(".") or "the pattern does not fit"
        if reason.startswith("Binding failure"):
            reason += "; it wants one value twice, and takes no equal constant for it"
        return [{"kind": "binding", "node": self.mirror.ids[root], "message": f"onnxscript says: {reason}"}]

    def fits(self, part: Any, value: Any) -> bool:
        """Whether Graft has laid that part of the pattern on this value."""
        if part is None or value is None:
            return part is None and value is None
        if (choices := alternatives_of(part)) is not None:
            return any(self.fits(choice, value) for choice in choices)
        if isinstance(part, parts.Constant):
            return value.const_value is not None
        if part.producer():
            return value.producer() is not None and self.nodes.get(origin_of(part.producer())) is value.producer()
        return self.bindings.get(self.translation.names.known.get(part.name, ""), value) is value

    def at(self, part: Any, node: Any) -> Iterator[Json]:
        origin = origin_of(part)

        def difference(kind: str, operand: int | str | None, message: str) -> Json:
            place = self.translation.heads[origin] if operand is None else self.translation.operands[origin, operand]
            return {"kind": kind, "node": self.mirror.ids[node], "place": place, "message": message}

        inputs = list(node.inputs)
        is_pair = len(inputs) == len(part.inputs) == 2
        if is_pair and not all(map(self.fits, part.inputs, inputs)) and all(map(self.fits, part.inputs, inputs[::-1])):
            inputs.reverse()
            if not can_commute(part):
                yield difference(
                    "order", None, f"the inputs of this {node.op_type} are swapped, which onnxscript never tries"
                )
            elif len(self.rule.variants) == 1:
                yield difference(
                    "order",
                    None,
                    f"the inputs of this {node.op_type} are swapped: onnxscript needs `commute=True` here",
                )
        for kind, operand, message in (*self.of_inputs(part, node, inputs), *self.of_attributes(part, node)):
            yield difference(kind, operand, message)

    def of_inputs(self, part: Any, node: Any, inputs: list[Any]) -> Iterator[tuple[str, int | None, str]]:
        if len(inputs) > len(part.inputs) and not part.allow_other_inputs:
            counts = f"{node.op_type} has {len(inputs)} inputs, and the pattern {len(part.inputs)}"
            yield "arity", None, f"{counts}: onnxscript needs `_allow_other_inputs=True` here"
        for slot, wanted in enumerate(part.inputs):
            value = inputs[slot] if slot < len(inputs) else None
            if value is None and wanted and not wanted.can_match_none and not isinstance(wanted, parts.AnyValue):
                lack = f"{node.op_type} has no input {slot + 1}, and onnxscript takes no default or attribute for it"
                yield (
                    "arity",
                    slot,
                    lack + ("; it needs `can_match_none=True` here" if type(wanted) is parts.Var else ""),
                )
            elif value is not None and isinstance(wanted, parts.Constant) and value.const_value is not None:
                if message := self.of_constant(wanted, value):
                    yield "constant", slot, message

    def of_constant(self, wanted: Any, value: Any) -> str:
        array = value.const_value.numpy()
        numbers = wanted.value if isinstance(wanted.value, list) else [wanted.value]
        for number, found in zip(numbers, array.ravel().tolist(), strict=False):
            if not math.isclose(found, number, rel_tol=wanted._rel_tol, abs_tol=wanted._abs_tol):
                if isinstance(found, int):
                    return f"the constant is written as {found}, not {number}, and onnxscript compares it as it is"
                tolerance = f"`rel_tol={wanted._rel_tol:g}`"
                return f"the constant is {found:.8g}, not {number}: onnxscript allows only {tolerance} here"
        # It depends on the version whether a scalar may have axes.
        if self.rule.first._matcher._match_constant(wanted, value):
            return ""
        return f"the constant has the shape {list(array.shape)}, which onnxscript does not take for {wanted.value}"

    def of_attributes(self, part: Any, node: Any) -> Iterator[tuple[str, str | None, str]]:
        for name, wanted in part.attributes.items():
            if (given := node.attributes.get(name)) is None:
                if not wanted.can_match_none:
                    advice = "it needs `pattern.AttrVar(..., can_match_none=True)` here"
                    yield (
                        "attribute",
                        name,
                        f"{node.op_type} leaves out `{name}`, and onnxscript knows no default: {advice}",
                    )
            elif not given.is_ref() and not wanted.matches(given):
                yield (
                    "attribute",
                    name,
                    f"`{name}` is {given.value}, not {wanted}: onnxscript compares it as it is written",
                )
        for name in () if part.allow_other_attributes else node.attributes:
            if name not in part.attributes:
                yield "attribute", None, f"{node.op_type} has `{name}`, which `_allow_other_attributes=False` refuses"
