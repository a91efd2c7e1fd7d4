"""Exceptions, in words."""

import traceback


class Refusal(Exception):
    """Its message is all that the user needs."""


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
    shown = start if start or isinstance(error, SyntaxError) else error.__traceback__
    return "".join(traceback.format_exception(type(error), error, shown, limit=40)).rstrip()
