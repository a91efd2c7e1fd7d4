"""Finds the onnxscript rules of a module."""

import dataclasses
import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import onnxscript
from onnxscript import ir
from onnxscript.rewriter import pattern

from graft_helper.failures import Refusal
from graft_helper.origins import origin_of
from graft_helper.translation import alternatives_of


@dataclasses.dataclass(eq=False)
class Rule:
    name: str
    # One rule of onnxscript's, or all that `commute` has made of it.
    variants: list[Any]

    @property
    def first(self) -> Any:
        return self.variants[0]

    @property
    def rewrites(self) -> bool:
        return isinstance(self.first, pattern.RewriteRule) and not self.first.as_function

    @property
    def removes_nodes(self) -> bool:
        return bool(getattr(self.first, "remove_nodes", True))


def require_known_layout() -> None:
    """onnxscript offers no public way to read a pattern, so this tries each private name that is used."""
    try:
        from onnxscript.rewriter import _pattern_ir as parts

        def sample(op: Any, x: Any) -> Any:
            either = pattern.OrValue([op.Neg(x), op.Abs(x)])
            return op.Sum(pattern.OrValue([x, either]), pattern.Constant(1), x, k=1)

        rule = pattern.RewriteRule(sample, lambda op, x: x)
        (node,) = rule._target_pattern.output_nodes
        choice, constant, _ = node.inputs
        assert isinstance(choice, parts.BacktrackingOr) and isinstance(choice._values[1], parts.OpIdDispatchOr)
        assert choice._values[1]._op_to_pattern and node.attributes["k"]._value == 1 and node.allow_other_attributes
        assert constant._rel_tol and constant._abs_tol and origin_of(node) and not node.allow_other_inputs
        assert rule._matcher._match_constant and rule._condition_function and rule._replacement_pattern._function
        assert ir.LazyTensor and ir.Value(name="x")._producer is None and ir.Value._add_usage and ir.Value._remove_usage
        assert ir.Node("", "Neg", []).attributes.data == {}
    except (AssertionError, AttributeError, ImportError, TypeError, ValueError) as error:
        version = getattr(onnxscript, "__version__", "of an unknown version")
        raise Refusal(
            f"Graft cannot read the patterns of onnxscript {version}; it knows those of 0.5.6 to 0.7 ({error!r})"
        ) from error


def rules_in(item: Any, depth: int = 0) -> Iterator[Any]:
    if isinstance(item, pattern.Pattern):
        yield item
    elif isinstance(item, pattern.RewriteRuleSet):
        yield from item.rules
    elif isinstance(item, pattern.RewriteRuleClassBase):
        return  # Only its `rule()` is one.
    elif isinstance(item, pattern.PatternBase):
        yield pattern.Pattern(item.pattern, item.check, name=item.name)
    elif isinstance(item, list | tuple) and depth < 4:
        for part in item:
            yield from rules_in(part, depth + 1)


def shape_of(variant: Any) -> str:
    """Equal for two copies of a pattern whose operands stand in the same order."""

    def name(value: Any) -> Any:
        if value is None:
            return None
        if maker := value.producer():
            return id(origin_of(maker)), value.output_index
        own = value.value if isinstance(value, pattern.Constant) else [*map(name, alternatives_of(value) or [])]
        return type(value).__name__, value.name, own

    return str([[name(value) for value in node.inputs] for node in variant._target_pattern])


def find_rules(module: ModuleType) -> tuple[list[Rule], dict[str, list[int]]]:
    """All at its top level, and the indices of those that each of its names stands for."""
    variables = {name: found for name, item in vars(module).items() if (found := list(rules_in(item)))}
    rules: dict[tuple[int, ...], Rule] = {}
    members: dict[str, list[Rule]] = {}
    for variable, found in variables.items():
        for variant in found:
            pattern_nodes = sorted(id(origin_of(node)) for node in variant._target_pattern.output_nodes)
            rule = rules.setdefault(
                (id(getattr(variant, "_replacement_pattern", variant)), *pattern_nodes), Rule("", [])
            )
            if shape_of(variant) not in map(shape_of, rule.variants):
                rule.variants.append(variant)
            if rule not in members.setdefault(variable, []):
                members[variable].append(rule)

    taken: set[str] = set()
    for rule in rules.values():
        alone = [name for name, found in members.items() if found == [rule]]
        alone.sort(key=lambda name: not isinstance(getattr(module, name), pattern.Pattern))
        function = origin_of(rule.first._target_pattern.output_nodes[0]).code.co_name
        wanted = re.sub(r"\W+", "_", rule.first.name or (alone[0] if alone else function), flags=re.ASCII).strip("_")
        names = (f"{wanted or 'rule'}{'' if number == 1 else f'_{number}'}" for number in range(1, len(rules) + 2))
        rule.name = next(name for name in names if name not in taken)
        taken.add(rule.name)
    listed = list(rules.values())
    selections = {rule.name: [index] for index, rule in enumerate(listed)}
    selections.update({name: [listed.index(rule) for rule in found] for name, found in members.items()})
    return listed, selections
