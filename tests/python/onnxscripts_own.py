"""Every rule of onnxscript's rules.common, rules.fusion and ort_fusions, each under a name of its own."""

import importlib
import pkgutil

from onnxscript.rewriter import pattern


def _rules_in(item):
    if isinstance(item, pattern.RewriteRule):
        return [item]
    parts = item.rules if isinstance(item, pattern.RewriteRuleSet) else item if isinstance(item, list | tuple) else []
    return [rule for part in parts for rule in _rules_in(part)]


def _gather():
    names, rules = {}, []
    for package in ("rules.common", "rules.fusion", "ort_fusions"):
        parent = importlib.import_module(f"onnxscript.rewriter.{package}")
        for module in pkgutil.iter_modules(parent.__path__):
            if "_test" in module.name:
                continue
            items = list(vars(importlib.import_module(f"{parent.__name__}.{module.name}")).values())
            for rule in _rules_in(items):
                # The rules that `commute` makes of one share its replacement.
                name = f"{module.name.strip('_')}_{len(names)}"
                rule.name = names.setdefault(id(rule._replacement_pattern), name)
                rules.append(rule)
    return list(dict.fromkeys(rules))


RULES = _gather()
