import contextlib
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from graft import _results as results
from graft._child import Child, shared_child
from graft._errors import CheckFailed, Error, warn
from graft._sources import Rules, Source, StrPath, absolute, array_file, assignments, file_of, listed, rule_items

if TYPE_CHECKING:
    import onnx

Names = str | Iterable[str]


def _release(child: Child, number: list[int], folder: Path) -> None:
    if child.is_ours:
        child.closed.extend(number)
        shutil.rmtree(folder, ignore_errors=True)


class Model:
    """A model with its history. Nothing is written until `save`, and the source never changes.

    Rules are named as on the command line: a built-in rule or set, "mine.graft", or onnxscript's as "rules.py",
    "rules.py:NAME" or "package.module:NAME". A call that raises, or that Ctrl-C ends in time, changes nothing.
    """

    def __init__(self, source: Source, *, allow_faults: bool = False) -> None:
        """See `load`."""
        self._child = shared_child()
        self._folder = Path(tempfile.mkdtemp(prefix="graft-"))
        self._number: list[int] = []
        self._finalizer = weakref.finalize(self, _release, self._child, self._number, self._folder)
        self._changes = 0
        path = file_of(source, self._folder)
        self._number.append(self._child.ask("open", path=str(path), allow_faults=allow_faults))

    def close(self) -> None:
        """Frees it at once, and not only when it is collected."""
        self._finalizer()
        if self._child.is_usable:
            self._child.ask("close")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if not self._finalizer.alive:
            return "<graft.Model, closed>"
        info = self.info()
        return f"<graft.Model of {info.nodes} nodes, after {len(info.steps)} steps>"

    def _repr_svg_(self) -> str:
        return self.svg()

    def _ask(self, call: str, **fields: Any) -> Any:
        if not self._finalizer.alive:
            raise Error("the model has been closed")
        return self._child.ask(call, model=self._number[0], **fields)

    def _step(self, call: str, **fields: Any) -> results.Step:
        self._changes += 1
        return results.step_of(self._ask(call, **fields))

    @contextlib.contextmanager
    def _other(self, other: "Model | Source | None") -> Iterator[int | None]:
        if other is None:
            yield None
        elif isinstance(other, Model):
            if other._child is not self._child or not other._finalizer.alive:
                raise Error("the other model has been closed")
            yield other._number[0]
        else:
            with Model(other) as opened:
                yield opened._number[0]

    def _findings(self, found: results.Json, rules: list[str]) -> dict[str, results.Findings]:
        changes, names = self._changes, [item["name"] for item in found["rules"]]

        def draw(site: results.Site) -> str | None:
            if changes != self._changes or not self._finalizer.alive:
                return None  # It is a site of the model as it was.
            others = [name for name in names if name != site.rule and name != "query"]
            place = {"at": site.nodes[len(site.nodes) // 2], "scope": site.scope, "reach": len(site.nodes) // 2 + 2}
            return str(self._ask("render", rules=rules, skip=others, **place))

        return {item["name"]: results.findings_of(item, draw) for item in found["rules"]}

    # Looking.

    def info(self) -> results.Info:
        """Its size, its interface and its steps."""
        found = self._ask("info")
        ports = {key: [results.build(results.Port, port) for port in found[key]] for key in ("inputs", "outputs")}
        return results.build(results.Info, found, **ports)

    def match(
        self, rules: Rules | None = None, *, skip: Names = (), query: str | None = None
    ) -> dict[str, results.Findings]:
        """The matches and near misses of each rule, by its name. A `query` is a pattern, found under "query"."""
        items = rule_items(rules)
        found = self._ask("match", rules=items, skip=listed(skip), queries=[query] if query else [])
        return self._findings(found, items)

    def explain(
        self, node: str, rules: Rules | None = None, *, scope: str = "", trace: bool = False
    ) -> list[results.Site]:
        """Each rule's closest attempt at a node or value, the closest first. `trace` adds the matcher's steps."""
        items = rule_items(rules)
        found = self._findings(self._ask("explain", at=node, scope=scope, trace=trace, rules=items), items)
        return [site for findings in found.values() for site in findings.matches + findings.near_misses]

    def svg(self, rules: Rules | None = None, *, at: str = "", scope: str = "", reach: int = 3) -> str:
        """A picture of it with the rules' sites; with `at`, of the nodes up to `reach` links from that one."""
        return str(self._ask("render", rules=rule_items(rules), at=at, scope=scope, reach=reach))

    def diff(self, other: "Model | Source | None" = None) -> results.Diff:
        """From this model to `other`; without one, from the original to this model as it is."""
        with self._other(other) as number, tempfile.TemporaryDirectory() as folder:
            found = self._ask("diff", other=number, report=f"{folder}/diff.html")
            return results.build(results.Diff, found, html=Path(folder, "diff.html").read_text("utf-8"))

    # Steps. With `verify`, each is checked at once. If not, that happens before the model is saved.

    def apply(
        self,
        rules: Rules | None = None,
        *,
        skip: Names = (),
        target: StrPath | None = None,
        tune: bool = False,
        functions: bool = False,
        verify: bool = True,
    ) -> results.Step:
        """Rewrites until nothing matches. A result that differs is kept, to be looked at, but cannot be saved.

        `target` is a device's file, to which the model is lowered and kept from then on. `tune` leaves out the rules
        that make it slower here. `functions` adds the bodies of declared operators.
        """
        path = None if target is None else str(absolute(target))
        options = {"target": path, "tune": tune, "functions": functions, "verify": verify}
        return self._step("apply", rules=rule_items(rules), skip=listed(skip), **options)

    def convert(self, opset: int, *, rules: Rules | None = None, verify: bool = True) -> results.Step:
        """To another opset. What that lacks is lowered, first with your own `rules`."""
        return self._step("convert", opset=opset, rules=rule_items(rules), verify=verify)

    def edit(
        self,
        *,
        fix: Mapping[str, int | Sequence[int]] | None = None,
        free: Mapping[tuple[str, int], str] | None = None,
        freeze: bool = False,
        bind: Mapping[str, Any] | None = None,
        cut_from: Names = (),
        cut_to: Names = (),
        expose: Names = (),
        rename: Mapping[str, str] | None = None,
        verify: bool = True,
    ) -> results.Step:
        """Changes the interface.

        `fix` sets named sizes or the shapes of inputs: {"batch": 1, "x": [1, 3, 224, 224]}. `free` makes axes
        dynamic: {("x", 0): "batch"}. `freeze` makes constants of the weights that are also inputs, and `bind` of any
        input, from a number, an array or a file. The others take names of values.
        """
        bound = {
            name: str(data).lower() if isinstance(data, int | float) else array_file(data, self._folder)
            for name, data in (bind or {}).items()
        }
        options = {
            "fix": assignments(fix),
            "free": [f"{name}:{axis}={size}" for (name, axis), size in (free or {}).items()],
            "bind": assignments(bound),
            "from": listed(cut_from),
            "to": listed(cut_to),
            "expose": listed(expose),
            "rename": assignments(rename),
        }
        return self._step("edit", freeze=freeze, verify=verify, **options)

    def replay(self, recipe: StrPath, *, python_rules: Rules = (), verify: bool = True) -> results.Step:
        """Makes the steps of a recipe. It runs only the Python that `python_rules`, or an earlier call, has named."""
        return self._step("replay", path=str(absolute(recipe)), rules=rule_items(python_rules), verify=verify)

    def undo(self) -> bool:
        """Takes back the last of `info().steps`. False if there is none."""
        self._changes += 1
        return bool(self._ask("undo"))

    def redo(self) -> bool:
        """Makes the step again that was undone last. False if there is none."""
        self._changes += 1
        return bool(self._ask("redo"))

    # Running.

    def use_inputs(
        self,
        data: Mapping[str, Any] | None = None,
        *,
        dims: Mapping[str, int] | None = None,
        shapes: Mapping[str, Sequence[int]] | None = None,
        threads: int = 1,
        atol: float | None = None,
        rtol: float | None = None,
    ) -> None:
        """Sets what checks, runs and profiles feed it, in place of an earlier choice. The rest is generated.

        `data` has an array or a file for some inputs. `threads` is for timing, and the tolerances for the checks.
        """
        files = {name: str(array_file(array, self._folder)) for name, array in (data or {}).items()}
        sizes = {"dims": assignments(dims), "shapes": assignments(shapes)}
        self._ask("inputs", data=files, threads=threads, atol=atol, rtol=rtol, **sizes)

    def verify(self, other: "Model | Source | None" = None, *, each: bool = False) -> results.Verification:
        """Runs `other` against this model; without one, this model against the original. `each` runs every site too."""
        with self._other(other) as number:
            return results.verification_of(self._ask("verify", other=number, each=each))

    def run(self, values: Names = ()) -> results.Run:
        """Computes those values of the main graph, or else the outputs."""
        import numpy

        with tempfile.TemporaryDirectory() as folder:
            found = self._ask("run", values=listed(values), folder=folder)
            arrays = {item["name"]: numpy.load(Path(folder, item["file"])) for item in found["values"] if item["file"]}
        firsts = {key: (found.get(key) or {}).get("message") for key in ("first_not_finite", "first_nan")}
        return results.build(results.Run, found, values=arrays, **firsts)

    def profile(self) -> results.Profile:
        """Where its time goes, in ONNX Runtime with its optimiser on."""
        found = self._ask("profile")
        return results.build(results.Profile, found, nodes=[results.build(results.NodeTime, n) for n in found["nodes"]])

    def measure(self, other: "Model | Source | None" = None) -> results.Latency:
        """Times `other` against this model; without one, this model against the original."""
        with self._other(other) as number:
            return results.build(results.Latency, self._ask("measure", other=number))

    # Writing.

    def save(self, path: StrPath, *, check: bool = True, require_same: bool = False) -> results.Verification:
        """Checks it, unless that has been done, and writes it.

        Raises CheckFailed, and writes nothing, if its results differ or its target lacks a node; with `require_same`,
        also unless every rewrite was shown to keep them. A check that leaves that open gives a warning.
        """
        found = self._ask("save", path=str(absolute(path)), check=check, require_same=require_same)
        verification = results.verification_of(found["verification"])
        if found["objection"]:
            raise CheckFailed(found["objection"], verification)
        if check and verification.result in ("inconclusive", "not_checked"):
            warn(f"the check has not shown the same results: {verification.reason}")
        if check and verification.rewrites_assumed:
            warn(f"the check cannot run {', '.join(verification.operators_not_run)}, and takes its rewrites on trust")
        return verification

    def to_proto(self, *, check: bool = True, require_same: bool = False) -> "onnx.ModelProto":
        """The model as it is, with all its weights. It is checked as by `save`."""
        import onnx

        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, "model.onnx"), check=check, require_same=require_same)
            return onnx.load(Path(folder, "model.onnx"))

    def save_recipe(self, path: StrPath) -> None:
        """Writes its steps, for `replay`, `graft replay` and the window."""
        self._ask("recipe", path=str(absolute(path)))

    def report(self, path: StrPath, rules: Rules | None = None) -> None:
        """Writes its rewrites as .html, .md or .json; for a model without steps, the sites of `rules`."""
        self._ask("report", path=str(absolute(path)), rules=rule_items(rules))


def load(source: Source, *, allow_faults: bool = False) -> Model:
    """Opens a path, an `onnx.ModelProto` or an `onnx_ir.Model`, of any size.

    With `allow_faults`, a broken model opens too, to be looked at.
    """
    return Model(source, allow_faults=allow_faults)


def optimize(
    source: Source,
    rules: Rules | None = None,
    *,
    opset: int | None = None,
    skip: Names = (),
    target: StrPath | None = None,
    tune: bool = False,
    require_same: bool = False,
) -> "onnx.ModelProto":
    """Converts, rewrites and checks a model in one go. Raises CheckFailed rather than return one that is wrong."""
    with Model(source) as model:
        if opset is not None:
            model.convert(opset, rules=rules, verify=False)
        for warning in model.apply(rules, skip=skip, target=target, tune=tune, verify=False).warnings:
            warn(warning)
        return model.to_proto(require_same=require_same)


def use_runtime(library: StrPath | None = None, *, operator_libraries: Iterable[StrPath] = ()) -> None:
    """Runs all models with your own ONNX Runtime library, and with these libraries of custom operators."""
    paths = [str(absolute(path)) for path in listed(operator_libraries)]
    shared_child().ask("runtime", runtime=None if library is None else str(absolute(library)), libraries=paths)
