"""Applies rules to each model in a folder, and prints what that does to its size and time as a Markdown table.

It changes nothing in the folder. The exit status is 1 if a model fails or its results differ.
"""

import argparse
import re
import statistics
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import graft

Sizes = dict[str, list[int]]
"""By the name of a size, its one number; by that of an input, its shape."""

HEAD = ("Model", "Nodes before", "Nodes after", "Bytes before", "Bytes after", "Verdict", "Time ratio", "Note")
RIGHT_VERDICTS = ("same", "drift")


@dataclass
class Row:
    name: str
    nodes: tuple[int, int] | None = None
    bytes: tuple[int, int] | None = None
    verdict: str = "failed"
    time: float | None = None
    notes: list[str] = field(default_factory=list)
    sizes_used: set[str] = field(default_factory=set)

    def cells(self) -> list[str]:
        counts = [f"{count:,}" for count in (*self.nodes, *self.bytes)] if self.nodes and self.bytes else [""] * 4
        return [self.name, *counts, self.verdict, f"{self.time:.2f}" if self.time else "", "; ".join(self.notes)]


def line_of(cells: Iterable[str]) -> str:
    """Names and messages come from the models, and must stay text."""
    escaped = (re.sub(r"[\\|<&*`\[~]|(?<!\w)_", r"\\\g<0>", " ".join(cell.split())) for cell in cells)
    return "| " + " | ".join(escaped) + " |"


def bytes_of(model: graft.Model) -> int:
    """As it is saved, with its data file."""
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model.onnx"), check=False)
        return sum(file.stat().st_size for file in Path(folder).iterdir())


def use_sizes(model: graft.Model, sizes: Sizes, threads: int, row: Row) -> None:
    """Gives it those that it has a name for, and notes which inputs are left to a guess."""
    inputs = {port.name: port.shape for port in model.info().inputs}
    named = {size for shape in inputs.values() for size in shape or () if isinstance(size, str)}
    dims = {name: numbers[0] for name, numbers in sizes.items() if name in named and len(numbers) == 1}
    shapes = {name: numbers for name, numbers in sizes.items() if name in inputs and name not in dims}
    row.sizes_used = {*dims, *shapes}
    model.use_inputs(dims=dims, shapes=shapes, threads=threads)
    known = {*dims, *(size for name in shapes for size in inputs[name] or () if size)}
    guessed = {
        size or name: None
        for name, shape in inputs.items()
        for size in ([None] if shape is None else shape)
        if name not in shapes and not isinstance(size, int) and size not in known
    }
    if guessed:
        row.notes.append("guessed sizes for " + ", ".join(guessed))


def row_of(path: Path, options: argparse.Namespace) -> Row:
    row = Row(str(path.relative_to(options.folder)))
    sizes = dict(options.size) | dict(size for pattern, size in options.size_of if path.match(pattern))
    try:
        with graft.load(path) as model:
            use_sizes(model, sizes, options.threads, row)
            nodes, size = model.info().nodes, bytes_of(model)
            if options.opset is not None:
                model.convert(options.opset, rules=options.rules, verify=False)
            step = model.apply(options.rules, skip=options.skip)
            row.nodes, row.bytes = (nodes, model.info().nodes), (size, bytes_of(model))
            check = step.verification
            row.verdict = check.result
            if check.result != "same":
                row.notes.append(": ".join(filter(None, (check.rule, check.reason))) or "the outputs differ")
            if check.result != "different":
                latency = model.measure()
                row.time = latency.ratio
                if latency.result == "no_difference":
                    row.notes.append("within the noise")
    except (graft.Error, OSError) as error:
        row.notes.append(("not timed: " if row.nodes else "") + str(error))
    return row


def means_of(rows: list[Row]) -> list[str]:
    """Of after over before, for the models that were shown to be right."""
    right = [row for row in rows if row.verdict in RIGHT_VERDICTS]

    def mean(ratios: list[float]) -> str:
        return f"{statistics.geometric_mean(ratios):.2f}" if ratios else ""

    def mean_change(pairs: Iterable[tuple[int, int] | None]) -> str:
        # A mean of logarithms cannot take a model without nodes.
        return mean([max(pair[1], 1) / max(pair[0], 1) for pair in pairs if pair])

    times = [row.time for row in right if row.time]
    nodes, size = mean_change(row.nodes for row in right), mean_change(row.bytes for row in right)
    note = f"after over before, for {len(right)} of {len(rows)} models, {len(times)} timed"
    return ["Geometric mean", "", nodes, "", size, "", mean(times), note]


def size_in(text: str) -> tuple[str, list[int]]:
    if not (found := re.fullmatch(r"(.+)=([0-9]+(?:,[0-9]+)*)", text)):
        raise argparse.ArgumentTypeError(f"`{text}` is not of the form SIZE=N or INPUT=1,3,224,224")
    return found[1], [int(number) for number in found[2].split(",")]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev figures", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="it is searched for .onnx and .onnxtxt files, at any depth")
    add("-r", "--rules", action="append", default=[], help="a rule, set or file; without one, the default set")
    add("--skip", action="append", default=[], metavar="RULES", help="leave these out")
    add("--opset", type=int, help="convert to this opset first")
    add("--size", action="append", default=[], type=size_in, help="batch=1 or x=1,3,224,224, where a model has it")
    add("--size-of", action="append", default=[], nargs=2, metavar=("FILES", "SIZE"), help="only for 'bert*' or so")
    add("--threads", type=int, default=1, help="for timing")
    options = parser.parse_args()
    try:
        options.size_of = [(pattern or "*", size_in(text)) for pattern, text in options.size_of]
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))
    options.paths = sorted(path for ending in ("onnx", "onnxtxt") for path in options.folder.rglob(f"*.{ending}"))
    if not options.paths:
        parser.error(f"{options.folder} is no folder with an .onnx or .onnxtxt file")
    return options


def main() -> int:
    options = read_options()
    print(line_of(HEAD), "|---|--:|--:|--:|--:|---|--:|---|", sep="\n")
    rows = []
    for path in options.paths:
        rows.append(row_of(path, options))
        print(line_of(rows[-1].cells()), flush=True)
    print(line_of(means_of(rows)))
    given = {name for name, _ in options.size} | {name for _, (name, _) in options.size_of}
    for name in sorted(given.difference(*(row.sizes_used for row in rows))):
        print(f"warning: the size or input `{name}` was given to no model", file=sys.stderr)
    return int(any(row.verdict in ("failed", "different") for row in rows))


if __name__ == "__main__":
    sys.exit(main())
