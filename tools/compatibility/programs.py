"""Runs programs in an environment that has no settings of the caller's."""

import os
import shlex
import subprocess
from pathlib import Path

Word = str | Path


def attempt(*command: Word, **variables: Word) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        env={"PATH": os.environ["PATH"], "LC_ALL": "C", **variables},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def output(*command: Word, **variables: Word) -> str:
    finished = attempt(*command, **variables)
    if finished.returncode != 0:
        raise RuntimeError(f"{shlex.join(map(str, command))} failed:\n{finished.stderr}")
    return finished.stdout


def c_compiler() -> list[str]:
    return shlex.split(os.environ.get("CC", "cc"))
