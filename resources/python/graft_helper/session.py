"""The requests that core/python/python_module.cpp makes. Each is a method."""

import hashlib
import importlib
import importlib.util
import inspect
import linecache
import os
import sys
import sysconfig
from types import ModuleType

from graft_helper.draft import draft_of
from graft_helper.failures import Refusal, is_machinery, summary_of
from graft_helper.judging import Judge
from graft_helper.leniency import Leniencies
from graft_helper.mirror import Json, Mirror
from graft_helper.origins import origin_of
from graft_helper.rules import Rule, find_rules, require_known_layout
from graft_helper.sources import Files, code_of
from graft_helper.translation import Translation


def run_file(path: str, text: str) -> ModuleType:
    """As an import would, so that its `__main__` part does not run."""
    name = os.path.splitext(os.path.basename(path))[0]
    module = ModuleType(name if name not in sys.modules else f"{name}_rules")
    module.__file__ = path
    sys.modules[module.__name__] = module
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
    exec(compile(text, path, "exec"), module.__dict__)
    return module


def import_module(name: str) -> ModuleType:
    # What is installed tries optional imports, for which no file in the working folder may stand in.
    if importlib.util.find_spec(name.partition(".")[0]) is None:
        sys.path.append(os.getcwd())
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise Refusal(f"{sys.executable} has no module `{name}`") from error


def is_users(path: str) -> bool:
    installed = (sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
    return path.endswith(".py") and "site-packages" not in path and not path.startswith(tuple(installed))


class Session:
    def __init__(self) -> None:
        require_known_layout()
        self.files = Files()
        self.rules: list[Rule] = []
        self.translations: list[Translation] = []
        self.mirrors: dict[int, Mirror] = {}

    def load(self, origin: str, text: str | None) -> Json:
        known = set(sys.modules)
        module = import_module(origin) if text is None else run_file(origin, text)
        main = self.files.add(getattr(module, "__file__", None) or origin, text)
        self.rules, selections = find_rules(module)
        described = [self.describe(rule) for rule in self.rules]
        paths = (getattr(sys.modules[name], "__file__", None) for name in sorted(set(sys.modules) - known))
        imported = [path for path in paths if isinstance(path, str) and is_users(path) and path != main.name]
        digest = hashlib.sha256()
        for name in dict.fromkeys([*self.files.all, *imported]):
            digest.update("".join(linecache.getlines(name)).encode() + b"\0")
        return {
            "rules": described,
            "selections": selections,
            "files": [{"name": file.name, "text": file.text} for file in self.files.all.values()],
            "imported": imported,
            "hash": f"sha256:{digest.hexdigest()}",
        }

    def describe(self, rule: Rule) -> Json:
        graph, check = rule.first._target_pattern, rule.first._condition_function
        translation = Translation(graph, self.files, not rule.removes_nodes)
        self.translations.append(translation)
        whole, first_line = self.files.function_around(origin_of(graph.output_nodes[0]))
        owner = getattr(check, "__self__", None)
        # A check may fail in a method of a base class.
        for base in type(owner).__mro__ if owner else ():
            for code in filter(None, (code_of(item) for item in vars(base).values() if inspect.isfunction(item))):
                if not is_machinery(code.co_filename):
                    self.files.add(code.co_filename)
        rewrite = getattr(getattr(rule.first, "_replacement_pattern", None), "_function", None)
        places = {
            key: found[1]
            for key, function in (("check", check), ("rewrite", rewrite))
            if (code := code_of(function)) and not is_machinery(code.co_filename)
            if (found := self.files.function(function))
        }
        return places | {
            "name": rule.name,
            "doc": (type(owner).__doc__ or "" if owner else "").strip().partition("\n")[0],
            "lines": translation.text.decode(),
            "marks": translation.marks,
            "place": whole,
            "heading": first_line,
            "rewrites": rule.rewrites,
            "makes_function": bool(getattr(rule.first, "as_function", False)),
        }

    def mirror(self, model: int, changes: Json, closed: list[int]) -> Json:
        for number in closed:
            self.mirrors.pop(number, None)
        self.mirrors.setdefault(model, Mirror()).update(changes)
        return {}

    def judge(self, rule: int, model: int, node: int, root: int) -> Json:
        return Judge(self.rules[rule], self.translations[rule], self.files, self.mirrors[model], node).verdict(root)

    def leniencies(self, rule: int, model: int, nodes: list[list[int]], bindings: dict[str, int], root: int) -> Json:
        finder = Leniencies(self.rules[rule], self.translations[rule], self.mirrors[model], nodes, bindings)
        try:
            return {"differences": finder.find(root)}
        except Exception as error:
            # It only explains a miss, so that is no reason to stop the rule.
            message = f"onnxscript's matcher raises {summary_of(error)}"
            return {"differences": [{"kind": "unproven", "node": nodes[0][0], "message": message}]}

    def draft(self, rule: int, name: str) -> Json:
        return {"text": draft_of(self.rules[rule], self.translations[rule], name)}
