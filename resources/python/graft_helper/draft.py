"""A whole Graft rule to go on from, with what could not be translated marked."""

import inspect
import os
from typing import Any

from onnxscript.rewriter import _pattern_ir as parts
from onnxscript.rewriter import _rewrite_rule

from graft_helper.rules import Rule
from graft_helper.sources import code_of
from graft_helper.translation import Translation, above, literal, operator_of, quoted


def where(function: Any) -> str:
    code = code_of(function)
    return f"{os.path.basename(code.co_filename)}:{code.co_firstlineno}" if code else "Python"


def expression_of(value: Any, translation: Translation) -> str:
    if value is None:
        return "none"
    if isinstance(value, parts.Constant):
        return literal(value.value)
    if (node := value.producer()) is None:
        return translation.names.known[value.name]
    if len(node.outputs) > 1:
        raise ValueError("several outputs")
    operands = [expression_of(source, translation) for source in node.inputs]
    for name, attribute in node.attributes.items():
        is_constant = isinstance(attribute, parts.AttrConstantPattern)
        operands.append(
            f"{name} = {literal(attribute._value) if is_constant else translation.names.known[attribute.name]}"
        )
    return f"{operator_of(node)}({', '.join(operands)})"


def rewrite_of(rule: Rule, translation: Translation) -> list[str] | None:
    """Runs it on variables, as if it were a pattern. That fails for one that looks at its values or at its state."""
    function = rule.first._replacement_pattern._function
    graph = rule.first._target_pattern
    seen: set[Any] = set()
    may_be_absent = any(getattr(item, "can_match_none", False) for out in graph.outputs for item in above(out, seen))
    try:
        if may_be_absent or "self." in inspect.getsource(function):
            return None
        builder = parts.OpsetPatternBuilder("", record=True)
        variables = {name: parts.Var(name) for name in translation.names.known if isinstance(name, str)}
        with parts.pattern_builder(builder):
            results = function(builder, **variables)
        pairs = zip(graph.outputs, results if isinstance(results, list | tuple) else [results], strict=True)
        return [f"{translation.value(old)} = {expression_of(new, translation)}" for old, new in pairs]
    except Exception:
        return None


def draft_of(rule: Rule, translation: Translation, name: str) -> str:
    lines = [f"rule {name} {{", "  match {", translation.text.decode().rstrip("\n"), "  }"]
    missing = list(dict.fromkeys(translation.losses))
    check = rule.first._condition_function
    inherited = code_of(check) is code_of(_rewrite_rule.PatternBase.check)
    if check is not _rewrite_rule.always_true and not inherited:
        missing.append(f"the check at {where(check)}")
    # Without its conditions the rule would be another, and most likely wrong.
    lines += [f"  require false else {quoted('NOT TRANSLATED: ' + part)}" for part in missing]
    if hasattr(rule.first, "_replacement_pattern"):
        rewrite = rewrite_of(rule, translation) if rule.rewrites else None
        if rewrite is None:
            lines.append(f"  # NOT TRANSLATED: the rewrite at {where(rule.first._replacement_pattern._function)}")
        else:
            lines += ["  rewrite {", *(f"    {line}" for line in rewrite), "  }"]
    return "\n".join([*lines, "}", ""])
