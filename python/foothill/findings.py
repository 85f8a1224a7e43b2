"""Collects the checker's findings, from this process and from those that it starts."""

from __future__ import annotations

import json
import os
import tempfile
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    is_error: bool
    text: str


class FindingsFile:
    """An unnamed file for FOOTHILL_CHECK_JSON. It stays open: the checker writes to it at exit."""

    def __init__(self, copy: str | None) -> None:
        """The lines are passed on to `copy`, or else to the file that the environment names."""
        inherited = os.environ.get("FOOTHILL_CHECK_JSON", "")
        # A worker of pytest-xdist has the controller's arguments, and leaves `copy` to that.
        if copy and not inherited.startswith("/proc/"):
            open(copy, "wb").close()
            inherited = copy
        self._copy = inherited and os.path.abspath(inherited)
        self._descriptor, name = tempfile.mkstemp()
        os.unlink(name)
        self._offset = 0
        self.path = f"/proc/{os.getpid()}/fd/{self._descriptor}"

    def take(self) -> list[Finding]:
        """Those that are new since the last call."""
        size = os.fstat(self._descriptor).st_size
        data = os.pread(self._descriptor, size - self._offset, self._offset)
        # Another process may be in the middle of a line.
        data = data[: data.rfind(b"\n") + 1]
        self._offset += len(data)
        if data and self._copy:
            with open(self._copy, "ab", buffering=0) as copy:
                copy.write(data)
        lines = [line for line in map(json.loads, data.splitlines()) if line["type"] == "finding"]
        return [Finding(line["level"] == "error", line["text"]) for line in lines]
