"""The one `graft serve` that does the work for this process. A request is a line of JSON, and so is its answer."""

import atexit
import contextlib
import json
import os
import queue
import shutil
import subprocess
import sys
import threading
from typing import Any

from graft._errors import CheckFailed, Error, warn
from graft._version import VERSION


def find_program() -> str:
    if named := os.environ.get("GRAFT"):
        if found := shutil.which(named):
            return found
        raise Error(f"the variable GRAFT is {named!r}, which is no program")
    # An environment need not be activated for its Python to run, nor a prefix be on the PATH.
    prefix, is_installed, _ = os.path.abspath(__file__).rpartition("/share/graft/python/")
    for path in (None, os.path.dirname(sys.executable), f"{prefix}/bin" if is_installed else ""):
        if found := shutil.which("graft", path=path):
            return found
    raise Error(
        "this package needs the program `graft`, which is not on the PATH. In a clone of Graft, "
        "`./dev install ~/.local` installs it. Then put it on the PATH, or name it in the variable GRAFT"
    )


def environment() -> dict[str, str]:
    """Rules in Python run in this interpreter, unless the user has named another."""
    return {"GRAFT_PYTHON": sys.executable} | dict(os.environ)


class Child:
    def __init__(self) -> None:
        program = find_program()
        try:
            # In a session of its own, Ctrl-C cancels a request and does not end the program with its models.
            self._process = subprocess.Popen(
                [program, "serve"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment(),
                start_new_session=True,
            )
        except OSError as error:
            raise Error(f"cannot start {program}: {error}") from error
        self._owner = os.getpid()
        self.closed: list[int] = []
        """Models that go with the next request. A finaliser may run in the middle of one, and must send nothing."""
        self._lock = threading.Lock()
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._unanswered = 0
        # Read here, an answer would be torn by Ctrl-C.
        threading.Thread(target=self._read, daemon=True).start()
        atexit.register(self.end)
        version = None
        with contextlib.suppress(Error):
            version = self.ask("version")
        if version != VERSION:
            self.end()
            raise Error(
                f"{program} is not Graft {VERSION}, as this package is" + (f", but {version}" if version else "")
            )

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self._answers.put(line)
        self._answers.put(b"")

    def _send(self, line: bytes) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(line + b"\n")
            self._process.stdin.flush()

    @property
    def is_ours(self) -> bool:
        """After a fork it is the parent's."""
        return self._owner == os.getpid()

    @property
    def is_usable(self) -> bool:
        return self.is_ours and self._process.poll() is None

    def ask(self, call: str, **fields: Any) -> Any:
        """Fields that are None are left out."""
        if not self.is_ours:
            raise Error("this model belongs to the process that loaded it; load it again in this one")
        with self._lock:
            closed = [self.closed.pop() for _ in range(len(self.closed))]
            request = {key: value for key, value in fields.items() if value is not None}
            line = json.dumps(request | {"call": call, "closed": closed}).encode()
            try:
                self._unanswered += 1
                self._send(line)
                # Those of requests that were cancelled come first.
                while self._unanswered and (line := self._answers.get()):
                    self._unanswered -= 1
            except KeyboardInterrupt:
                self._send(b"")
                raise
            if not line:
                self._answers.put(b"")
                raise Error(
                    f"the program `graft` has ended with the status {self._process.wait()}, and its models with it"
                )
        try:
            answer = json.loads(line)
        except ValueError as error:
            raise Error(f"the program `graft` gave no JSON, but {line[:80]!r}") from error
        if "error" in answer:
            raise (CheckFailed if answer["kind"] == "check" else Error)(answer["error"])
        for warning in answer.get("warnings", ()):
            warn(warning.rstrip())
        return answer["result"]

    def end(self) -> None:
        assert self._process.stdin
        if not self.is_ours:
            return
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(5)
        except subprocess.TimeoutExpired:
            self._process.terminate()


_starting = threading.Lock()
_running: list[Child] = []


def shared_child() -> Child:
    with _starting:
        if not _running or not _running[0].is_usable:
            _running[:] = [Child()]
        return _running[0]
