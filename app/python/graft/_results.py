"""What the calls return. docs/command-line.md says more of each field, under the name that it has in JSON."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

Json = dict[str, Any]
T = TypeVar("T")


def build(kind: type[T], json: Json, **given: Any) -> T:
    """From the fields of `json` that it has too."""
    names = {item.name for item in dataclasses.fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: value for name, value in json.items() if name in names} | given)


@dataclass(frozen=True)
class Difference:
    """One reason why a site does not match. `file`, `line` and `column` are a place in the rule."""

    kind: str
    node: str
    message: str
    expected: str
    found: str
    file: str
    line: int
    column: int
    traceback: str = ""


@dataclass(frozen=True)
class TraceStep:
    """One step of the matcher."""

    kind: str
    holds: bool
    message: str
    file: str
    line: int
    column: int
    node: str = ""


@dataclass(frozen=True)
class Site:
    """A match, or with differences a near miss. Nodes are named after their first outputs, producers first."""

    rule: str
    nodes: list[str]
    bindings: dict[str, str | list[str]]
    differences: list[Difference]
    scope: str = ""
    settled: bool = False
    """Applying the chosen rules does away with this near miss."""
    remedies: list[Json] = field(default_factory=list)
    trace: list[TraceStep] = field(default_factory=list, repr=False)
    _draw: "Callable[[Site], str | None] | None" = field(default=None, repr=False, compare=False)

    def _repr_svg_(self) -> str | None:
        return self._draw(self) if self._draw else None


@dataclass(frozen=True)
class Findings:
    """What one rule finds."""

    name: str
    matches: list[Site]
    near_misses: list[Site]
    advice: list[str]
    """What would let more sites match, in a sentence each."""


def findings_of(json: Json, draw: Callable[[Site], str | None]) -> Findings:
    trace = [build(TraceStep, step) for step in json.get("trace", [])]

    def site(item: Json) -> Site:
        differences = [build(Difference, difference) for difference in item.get("differences", [])]
        return build(Site, item, rule=json["name"], differences=differences, trace=trace, _draw=draw)

    advice = [item["message"] for item in json.get("advice", [])]
    return Findings(json["name"], [*map(site, json["matches"])], [*map(site, json["near_misses"])], advice)


@dataclass(frozen=True)
class FirstDifference:
    """The earliest pair of values of two models that parts."""

    value: str
    value_after: str
    error: float | None
    message: str


@dataclass(frozen=True)
class Verification:
    """The outcome of a numeric check. For `different`, `rule` and `node` name the first guilty rewrite."""

    result: Literal["same", "different", "drift", "inconclusive", "not_checked"]
    max_error: float | None = None
    reason: str = ""
    rule: str = ""
    node: str = ""
    runs: list[str] = field(default_factory=list, repr=False)
    rewrites_unchecked: int = 0
    rewrites_assumed: int = 0
    operators_not_run: list[str] = field(default_factory=list)
    first_difference: FirstDifference | None = None


def verification_of(json: Json) -> Verification:
    first = json.get("first_difference")
    return build(Verification, json, first_difference=first and build(FirstDifference, first))


@dataclass(frozen=True)
class Unsupported:
    """A node that the target lacks."""

    node: str
    op: str
    reason: str
    scope: str = ""


@dataclass(frozen=True)
class Step:
    """What one call has done to a model. Its verification holds the model as it is now against the original."""

    nodes_before: int
    nodes_after: int
    applied: dict[str, int]
    verification: Verification
    changes: list[str]
    """Of an edit, in a sentence each."""
    warnings: list[str]
    left_out: list[str] = field(default_factory=list)
    """The rules that tuning found to be slow."""
    unsupported: list[Unsupported] = field(default_factory=list)


def step_of(json: Json) -> Step:
    unsupported = [build(Unsupported, item) for item in json.get("unsupported", [])]
    return build(Step, json, verification=verification_of(json["verification"]), unsupported=unsupported)


@dataclass(frozen=True)
class Port:
    """An input or an output."""

    name: str
    type: str
    shape: list[int | str | None] | None = None


@dataclass(frozen=True)
class Info:
    """A summary of a model. `steps` has the titles of those in effect."""

    nodes: int
    ir_version: int
    opsets: dict[str, int]
    weight_bytes: int
    inputs: list[Port]
    outputs: list[Port]
    operators: dict[str, int]
    problems: list[str]
    steps: list[str]


@dataclass(frozen=True)
class Run:
    """The values of one run, as NumPy arrays by name."""

    values: dict[str, Any]
    inputs: str
    """What it was fed, in words."""
    first_not_finite: str | None
    first_nan: str | None


@dataclass(frozen=True)
class NodeTime:
    """A node's part in a run. `share` is from 0 to 1."""

    node: str
    op: str
    share: float
    milliseconds: float
    flops: int | None
    output_bytes: int | None
    weight_bytes: int
    scope: str = ""
    fused_into: str = ""


@dataclass(frozen=True)
class Profile:
    """Where the time of a run goes, the slowest node first."""

    milliseconds: float
    nodes: list[NodeTime] = field(repr=False)
    runtime_version: str
    threads: int
    inputs: str
    guessed_sizes: bool


@dataclass(frozen=True)
class Latency:
    """Two models that were timed in turns. `ratio` is the second's time over the first's."""

    result: Literal["faster", "slower", "no_difference"]
    ratio: float
    noise: float
    milliseconds_before: float
    milliseconds_after: float
    runtime_version: str
    slow_steps: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Diff:
    """What differs between two models. The three lists are as in the JSON of `graft diff`."""

    summary: str
    identical: bool
    nodes_before: int
    nodes_after: int
    removed: int
    added: int
    changed: int
    interface: list[Json] = field(repr=False)
    weights: list[Json] = field(repr=False)
    groups: list[Json] = field(repr=False)
    html: str = field(repr=False)
    """The whole report, with its pictures."""

    def _repr_html_(self) -> str:
        from html import escape

        # A frame keeps the report's style out of the notebook.
        return f'<iframe sandbox srcdoc="{escape(self.html)}" style="width:100%;height:640px;border:0"></iframe>'
