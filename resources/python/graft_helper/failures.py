"""Exceptions, in words."""

import traceback


class Refusal(Exception):
    """Its message is all that the user needs."""


class Outdated(BaseException):
    """A file with weights is no longer the one that Graft meant. No `except Exception` of a rule's may hide that."""


def is_machinery(file: str) -> bool:
    """Whether code of this file only leads to the user's."""
    return file.startswith(("<graft_helper", "<frozen", "<string>")) or file.endswith(
        tuple(f"onnxscript/rewriter/{name}.py" for name in ("_rewrite_rule", "_matcher", "_basics", "_pattern_ir"))
    )


def summary_of(error: BaseException) -> str:
    text = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def traceback_of(error: BaseException) -> str:
    """From the first frame of the user's code on."""
    start = error.__traceback__
    while start and is_machinery(start.tb_frame.f_code.co_filename):
        start = start.tb_next
    report = traceback.TracebackException(type(error), error, start, limit=40)
    # It is shown in a narrow panel, where marks under a wrapped line would point elsewhere. These frames have none.
    report.stack = traceback.StackSummary.from_list(
        [
            (frame.filename.rpartition("site-packages/")[2], frame.lineno or 0, frame.name, frame.line)
            for frame in report.stack
            if not frame.filename.startswith("<graft_helper")
        ]
    )
    return "".join(report.format()).rstrip()


def account_of(error: BaseException) -> str:
    """Its summary, and below that the way to it."""
    lines = traceback_of(error).split("\n")
    return "\n".join([summary_of(error), *(lines[:-1] if summary_of(error).startswith(lines[-1]) else lines)])
