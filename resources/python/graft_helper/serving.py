"""Answers Graft's requests. A message is its length in 8 bytes, and then JSON."""

import io
import json
import os
import select
import signal
import struct
import sys
import threading
from typing import Any

from graft_helper import origins
from graft_helper.failures import Outdated, Refusal, account_of


def end_with_parent(descriptor: int) -> None:
    """A rule that hangs would otherwise outlive a Graft that was killed."""
    waiting = select.poll()
    waiting.register(descriptor, select.POLLRDHUP)
    waiting.poll()
    os._exit(0)


def start() -> Any:
    origins.record_origins()
    try:
        import onnxscript.rewriter  # noqa: F401
    except ImportError as error:
        raise Refusal(
            f"{sys.executable} cannot import onnxscript ({error}); set GRAFT_PYTHON to the interpreter that has it"
        ) from error
    from graft_helper.session import Session

    return Session()


def serve(channel: io.BufferedRWPair) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, args=(os.dup(0),), daemon=True).start()
    # What a rule prints must not mix with Graft's results, and it has nothing to read.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    session = None
    reply: dict[str, Any] = {}
    while True:
        data = json.dumps(reply).encode()
        channel.write(struct.pack("Q", len(data)) + data)
        channel.flush()
        if len(size := channel.read(8)) < 8:
            return
        request = json.loads(channel.read(struct.unpack("Q", size)[0]))
        try:
            session = session or start()
            reply = getattr(session, request.pop("do"))(**request)
        except Outdated:
            reply = {"outdated": True}
        except Refusal as refusal:
            reply = {"error": str(refusal)}
        except (Exception, SystemExit) as error:
            reply = {"error": account_of(error)}
