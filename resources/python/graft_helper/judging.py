"""Tries a rule at one node with onnxscript's own matcher, and runs the user's check and rewrite there."""

import contextlib
import sys
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

from graft_helper.failures import is_machinery, summary_of, traceback_of
from graft_helper.mirror import Json, Mirror
from graft_helper.origins import Origin, origin_of
from graft_helper.rules import Rule
from graft_helper.sources import Files, Place, code_of
from graft_helper.tensors import encode_attribute, encode_tensor
from graft_helper.translation import Translation
from graft_helper.trial import trial

# What onnxscript says where a check has given no reason.
NO_REASON = ("Condition function check failed", "Node-level check failed", "Value-level check failed")


class Recorder:
    """Stands in for onnxscript's tracer, which alone is told why a check has failed."""

    match: Any = None

    def log(self, rule: Any, container: Any, node: Any, match: Any, status: Any) -> None:
        self.match = match


@contextlib.contextmanager
def last_lines() -> Iterator[dict[str, tuple[str, int]]]:
    """Notes where the user's code last gave a `reason`, and where it last made a `return` to onnxscript."""
    found: dict[str, tuple[str, int]] = {}

    def observe(frame: FrameType, event: str, _: Any) -> None:
        caller = frame.f_back
        if not caller or is_machinery(frame.f_code.co_filename) == is_machinery(caller.f_code.co_filename):
            return
        if event == "return" and caller.f_code.co_name in ("wrapped", "get_replacement"):
            if frame.f_code.co_name not in ("__init__", "__getattr__"):
                found["return"] = frame.f_code.co_filename, frame.f_lineno
        elif event == "call" and frame.f_code.co_qualname in ("MatchResult.fail", "MatchFailureError.__init__"):
            found["reason"] = caller.f_code.co_filename, caller.f_lineno

    sys.setprofile(observe)
    try:
        yield found
    finally:
        sys.setprofile(None)


def rooted(graph: Any, root: Origin | None) -> None:
    """onnxscript starts at the first node that makes an output, and so has to start where Graft does."""
    graph.output_nodes.sort(key=lambda node: origin_of(node) is not root)


def values_of(match: Any) -> list[Any]:
    return [value for node in match.nodes for value in (*node.inputs, *node.outputs) if value is not None]


class Judge:
    def __init__(self, rule: Rule, translation: Translation, files: Files, mirror: Mirror, node: int) -> None:
        self.rule, self.translation, self.files, self.mirror = rule, translation, files, mirror
        self.node = mirror.nodes[node]
        self.where = (mirror.model, mirror.container_of(self.node), self.node)

    def verdict(self, root_line: int) -> Json:
        """Empty where the pattern does not lie there."""
        miss: Json = {}
        for variant in self.rule.variants:
            rooted(variant._target_pattern, self.translation.lines[root_line])
            if laid := variant._matcher.match(*self.where, remove_nodes=False):
                found = self.try_variant(variant, laid)
                if not found["differences"]:
                    return found
                miss = miss or found
        return miss

    def try_variant(self, variant: Any, laid: Any) -> Json:
        stage = "check"
        try:
            with self.own_state(variant, laid):
                match = variant.match(*self.where, check_nodes_are_removable=self.rule.removes_nodes)
                if not match:
                    objections = self.objections(variant, laid)
                    return self.site(laid, objections) | {"passes_check": objections[-1]["kind"] == "other_use"}
                stage = "rewrite"
                site = self.rewritten(variant, match) if self.rule.rewrites else self.site(match, [])
                return site | {"passes_check": True}
        except (Exception, SystemExit) as error:
            frames = [(frame.filename, frame.lineno or 0) for frame in traceback.extract_tb(error.__traceback__)]
            # What is wrong with a result shows only once the function has returned.
            function = variant._condition_function if stage == "check" else variant._replacement_pattern._function
            if code := code_of(function):
                frames.insert(0, (code.co_filename, code.co_firstlineno))
            message = f"the {stage} raises {summary_of(error)}"
            difference = self.difference("unproven", message, frames[::-1])
            return self.site(laid, [difference | {"traceback": traceback_of(error)}]) | {
                "passes_check": stage != "check"
            }

    @contextlib.contextmanager
    def own_state(self, variant: Any, laid: Any) -> Iterator[None]:
        """A site may be tried and never made, so a rule must not carry values from one to the next."""
        with trial({self.node.graph, self.mirror.model.graph}, laid.nodes if self.rule.removes_nodes else ()):
            if setup := getattr(variant, "graph_pre_visitor", None):
                setup()
            try:
                yield
            finally:
                if cleanup := getattr(variant, "graph_post_visitor", None):
                    cleanup()

    def difference(self, kind: str, message: str, lines: list[tuple[str, int]]) -> Json:
        """It points at the first of the lines that is in one of the rule's files."""
        places = [self.files.all[name].line(number) for name, number in lines if name in self.files.all]
        found: Json = {"kind": kind, "node": self.mirror.ids[self.node], "message": message}
        return found | ({"place": places[0], "expected": self.text_at(places[0])} if places else {})

    def text_at(self, place: Place) -> str:
        return self.files.at(place).text_at(place)

    def objections(self, variant: Any, laid: Any) -> list[Json]:
        found = list(self.other_uses(laid)) if self.rule.removes_nodes else []
        recorder = Recorder()
        with last_lines() as lines:
            passes = variant.match(*self.where, check_nodes_are_removable=False, tracer=recorder)
        if passes and found:
            return found
        reason = "" if passes or recorder.match.reason.startswith(NO_REASON) else recorder.match.reason
        failure = self.difference("condition", "", [lines[key] for key in ("reason", "return") if key in lines])
        said = reason.strip().rstrip(".") or (f"at `{failure['expected']}`" if "expected" in failure else "")
        failure |= {"message": f"the check fails{': ' if reason else ' '}{said}".strip(), "found": reason or "False"}
        blamed = [] if passes else recorder.match.failure_nodes_and_values
        makers = [item if item in laid.nodes else getattr(item, "producer", lambda: None)() for item in blamed]
        if makers := [maker for maker in makers if maker in laid.nodes]:
            failure["node"] = self.mirror.ids[makers[0]]
        if self.passes_with_shapes(variant, laid):
            failure["kind"] = "unproven"
            failure["message"] += "; onnxscript needs shape inference first, since the file lacks a shape or type here"
        return [*found, failure]

    def passes_with_shapes(self, variant: Any, laid: Any) -> bool:
        if not any(value in self.mirror.inferred for value in values_of(laid)):
            return False
        with self.mirror.with_inferred_types(values_of(laid)), contextlib.suppress(Exception):
            return bool(variant.match(*self.where, check_nodes_are_removable=False))
        return False

    def other_uses(self, laid: Any) -> Iterator[Json]:
        ids = self.mirror.ids
        for node in dict.fromkeys(laid.nodes):
            for value in (output for output in node.outputs if output not in laid.outputs):
                others = sorted(self.mirror.keys[ids[user]] for user, _ in value.uses() if user not in laid.nodes)
                if others or value.is_graph_output():
                    other = {"other": others[0][1]} if others else {}
                    yield {"kind": "other_use", "node": ids[node], "value": ids[value]} | other
                    break

    def site(self, match: Any, differences: list[Json]) -> Json:
        ids, lines = self.mirror.ids, self.translation.lines
        # onnxscript forgets which node of the pattern a node in an alternative was.
        roles = {node: origin_of(part) for part, node in match.node_bindings.items()}
        bindings: Json = {}
        for key, name in self.translation.names.known.items():
            if isinstance(key, tuple):
                made = [node.outputs[key[1]] for node, role in roles.items() if role is key[0]]
                bound = made[0] if made else None
            else:
                bound = match.bindings.get(key) if isinstance(key, str) else match.value_bindings.get(key)
            if hasattr(bound, "is_ref"):
                with contextlib.suppress(NotImplementedError):
                    bindings[name] = {"attribute": encode_attribute(bound)}
            elif hasattr(bound, "uses") and bound in ids:
                bindings[name] = {"value": ids[bound]}
        return {
            "nodes": [
                [ids[node], lines.index(roles[node]) if node in roles and roles[node] in lines else -1]
                for node in dict.fromkeys(match.nodes)
            ],
            "bindings": bindings,
            "differences": differences,
        }

    def rewritten(self, variant: Any, match: Any) -> Json:
        site = self.site(match, [])
        if (replacement := variant._replacement_pattern.get_replacement(match)) is None:
            with last_lines() as lines:
                variant._replacement_pattern.get_replacement(match)
            message = "the rewrite declines" + (f": {match.reason}" if match.reason else " here")
            return site | {"differences": [self.difference("condition", message, list(lines.values()))]}
        if len(replacement.new_outputs) != len(match.outputs):
            raise ValueError(f"it gives {len(replacement.new_outputs)} values for {len(match.outputs)} of the pattern")
        imports = {**self.mirror.model.opset_imports, **self.node.graph.opset_imports}
        for domain, version in replacement.used_opsets:
            if version not in (None, has := imports.get(domain, 1)):
                reason = "the model has" if domain in imports else "Graft would import it as"
                raise ValueError(f"it asks for version {version} of {domain or 'ai.onnx'}, and {reason} {has}")
        return site | Replacement(self.mirror).encode(match.outputs, replacement.new_outputs)


class Replacement:
    """The nodes that the results need, each after those that it reads."""

    def __init__(self, mirror: Mirror) -> None:
        self.mirror = mirror
        self.nodes: list[Json] = []
        self.positions: dict[Any, int] = {}

    def encode(self, old: list[Any], new: list[Any]) -> Json:
        if any(value is None for value in new):
            raise ValueError("it gives None for a value of the pattern")
        results = [[self.mirror.ids[before], self.operand(after)] for before, after in zip(old, new, strict=True)]
        return {"made": self.nodes, "results": results}

    def operand(self, value: Any) -> Json:
        if value is None:
            return {}
        if not hasattr(value, "uses"):
            raise TypeError(f"a {type(value).__name__} stands where an ir.Value is needed")
        if value in self.mirror.ids:
            return {"value": self.mirror.ids[value]}
        if (node := value.producer()) is None:
            if value.const_value is None:
                raise ValueError(f"the value {value.name!r} is neither the model's nor made by the rewrite")
            return {"tensor": encode_tensor(value.const_value)}
        if node not in self.positions:
            item = {
                "domain": node.domain,
                "op": node.op_type,
                "inputs": [self.operand(source) for source in node.inputs],
                "attributes": [encode_attribute(attribute) for attribute in node.attributes.values()],
                "outputs": len(node.outputs),
            }
            self.positions[node] = len(self.nodes)
            self.nodes.append(item)
        return {"node": self.positions[node], "output": value.index()}
