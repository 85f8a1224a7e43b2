"""The parent's side of a session."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# With a device in sight, llama.cpp keeps even the CPU's weights in pinned memory, and does not
# rearrange them for its fastest kernels.
ON_CPU = {"ASCEND_RT_VISIBLE_DEVICES": "none"}


class Child:
    """llama.cpp with one model. `options` go to llama_cpp.Llama."""

    def __init__(self, model: Path, settings: Mapping[str, str], **options: object) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115  (it outlives the process)
        self._process = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("session.py")],
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", **settings},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )
        self.call("load", str(model), options)

    def call(self, method: str, *arguments: object) -> Any:
        """Calls a method of the child's Session."""
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        pickle.dump((method, arguments), self._process.stdin)
        self._process.stdin.flush()
        try:
            return pickle.load(self._process.stdout)
        except EOFError:
            status = self._process.wait()
            raise RuntimeError(f"llama.cpp ended with {status}:\n{self.log[-3000:]}") from None

    @property
    def log(self) -> str:
        """What it has printed."""
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), size, 0).decode(errors="replace")

    def close(self) -> int:
        """Returns the exit status."""
        if self._process.returncode is None:
            self._process.communicate()
        return self._process.returncode
