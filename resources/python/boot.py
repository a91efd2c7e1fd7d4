"""What `python -c` runs. Graft's first message holds the modules of the helper, so nothing has to be installed."""

import importlib.abc
import importlib.machinery
import json
import os
import socket
import struct
import sys
from collections.abc import Sequence
from types import ModuleType

channel = socket.socket(fileno=os.dup(0)).makefile("rwb")
sources: dict[str, str] = json.loads(channel.read(struct.unpack("Q", channel.read(8))[0]))


class Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        return importlib.machinery.ModuleSpec(name, self, is_package="." not in name) if name in sources else None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(sources[module.__name__], f"<{module.__name__}>", "exec"), module.__dict__)


sys.meta_path.insert(0, Importer())
importlib.import_module("graft_helper.serving").serve(channel)
