import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from graft._child import environment, find_program
from graft._errors import Error
from graft._model import Model
from graft._sources import Rules, Source, StrPath, absolute, file_of, rule_items


def view(
    source: "Model | Source", rules: Rules | None = None, *, wait: bool | None = None, screenshot: StrPath | None = None
) -> None:
    """Opens the window on a model as it is now, with the sites of `rules`.

    A script waits until the window is closed, and a prompt or a notebook does not, unless `wait` says otherwise.
    With `screenshot`, it writes the first frame as PNG instead.
    """
    if wait is None:
        wait = screenshot is not None or not (hasattr(sys, "ps1") or "ipykernel" in sys.modules)
    folder = Path(tempfile.mkdtemp(prefix="graft-"))
    try:
        if isinstance(source, Model):
            source.save(path := folder / "model.onnx", check=False)
        else:
            path = file_of(source, folder)
        command = [find_program(), "view", str(path), *(f"--rules={item}" for item in rule_items(rules))]
        if screenshot is not None:
            command.append(f"--screenshot={absolute(screenshot)}")
        window = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace", env=environment())
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    complaints: list[str] = []

    def follow() -> None:
        complaints.append(window.communicate()[1])
        shutil.rmtree(folder, ignore_errors=True)

    following = threading.Thread(target=follow, daemon=True)
    following.start()
    # One that cannot open says so at once.
    following.join(None if wait else 1)
    if complaints and window.returncode != 0:
        raise Error(
            complaints[0].strip().removeprefix("graft: ") or f"the window ended with the status {window.returncode}"
        )
