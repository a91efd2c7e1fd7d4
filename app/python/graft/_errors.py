import inspect
import warnings

from graft._results import Verification


class Error(Exception):
    """Bad input, or a program that cannot be reached. The message names the cause."""


class CheckFailed(Error):
    """A rewritten model is not what it should be, and so was not handed over."""

    def __init__(self, message: str, verification: Verification | None = None) -> None:
        super().__init__(message)
        self.verification = verification
        """None where the fault is no numeric one: rules that never settle, or nodes that a target lacks."""


def warn(message: str) -> None:
    """At the line that has called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
