from graft._results import Verification


class Error(Exception):
    """Bad input, or a program that cannot be reached. The message names the cause."""


class CheckFailed(Error):
    """A rewritten model is not what it should be, and so was not handed over."""

    def __init__(self, message: str, verification: Verification | None = None) -> None:
        super().__init__(message)
        self.verification = verification
        """None where the fault is no numeric one: rules that never settle, or nodes that a target lacks."""
