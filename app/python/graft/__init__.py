"""Find, explain, apply and check rewrites of ONNX graphs.

    model = graft.load("model.onnx")
    print(model.match("hardswish")["hardswish"].near_misses)
    model.apply("default")
    model.save("smaller.onnx")

The work is done by the program `graft`, in a process of its own, so this loads no protobuf and no ONNX Runtime.
"""

from graft._errors import CheckFailed, Error
from graft._model import Model, load, optimize, use_runtime
from graft._results import (
    Diff,
    Difference,
    Findings,
    FirstDifference,
    Info,
    Latency,
    NodeTime,
    Port,
    Profile,
    Run,
    Site,
    Step,
    TraceStep,
    Unsupported,
    Verification,
)
from graft._version import VERSION
from graft._window import view

__version__ = VERSION
__all__ = [
    "CheckFailed",
    "Diff",
    "Difference",
    "Error",
    "Findings",
    "FirstDifference",
    "Info",
    "Latency",
    "Model",
    "NodeTime",
    "Port",
    "Profile",
    "Run",
    "Site",
    "Step",
    "TraceStep",
    "Unsupported",
    "Verification",
    "load",
    "optimize",
    "use_runtime",
    "view",
]
