"""Collects the checker's findings, from this process and from those that it starts."""

from __future__ import annotations

import json
import os
import tempfile
from dataclasses import dataclass
from functools import cache

# Begins a line that a child's pytest session has already shown, and only passes on.
SHOWN = b"shown "


@dataclass(frozen=True)
class Finding:
    is_error: bool
    text: str


class FindingsFile:
    """An unnamed file for FOOTHILL_CHECK_JSON. It stays open: the checker writes to it at exit."""

    def __init__(self) -> None:
        inherited = os.environ.get("FOOTHILL_CHECK_JSON", "")
        # Such a file of the session that started this one, as pytest-xdist's controller does.
        self._parent = inherited if inherited.startswith("/proc/") else ""
        self._copy = "" if self._parent else inherited and os.path.abspath(inherited)
        self._descriptor, name = tempfile.mkstemp()
        os.unlink(name)
        self._offset = 0
        self.path = f"/proc/{os.getpid()}/fd/{self._descriptor}"

    def copy_to(self, file: str) -> None:
        """A worker has the controller's options too, and leaves the file to the controller."""
        if not self._parent:
            open(file, "wb").close()
            self._copy = os.path.abspath(file)

    def take(self) -> list[Finding]:
        """Those that are new since the last call, for the caller to show."""
        lines = self._read()
        bare = [line.removeprefix(SHOWN) for line in lines]
        append(self._copy, bare)
        append(self._parent, [SHOWN + line for line in bare])
        new = [json.loads(line) for line in lines if not line.startswith(SHOWN)]
        return [Finding(x["level"] == "error", x["text"]) for x in new if x["type"] == "finding"]

    def leave_the_rest_to_the_parent(self) -> None:
        """Also what the checker finds at exit, since nobody heeds a worker's exit status."""
        if self._parent:
            append(self._parent, self._read())
            with open(self._parent, "ab") as parents:
                os.dup2(parents.fileno(), self._descriptor, inheritable=False)

    def _read(self) -> list[bytes]:
        size = os.fstat(self._descriptor).st_size
        data = os.pread(self._descriptor, size - self._offset, self._offset)
        # Another process may be in the middle of a line.
        data = data[: data.rfind(b"\n") + 1]
        self._offset += len(data)
        return data.splitlines(keepends=True)


def append(file: str, lines: list[bytes]) -> None:
    if file and lines:
        with open(file, "ab", buffering=0) as out:
            out.write(b"".join(lines))


@cache
def findings_file() -> FindingsFile:
    """One serves every call of pytest.main(), since the runtime reads its settings only once."""
    return FindingsFile()
