"""What a run was measured on."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch

from pyacl import Library

_SIMD_TARGETS = ("avx512", "avx2", "sse4", "neon")


def _first_match(pattern: str, path: Path) -> str:
    match = re.search(pattern, path.read_text(), re.MULTILINE) if path.exists() else None
    return match[1] if match else "unknown"


def choose_simd_target(home: Path) -> str:
    """The target that the user has set, or else the best that the library accepts on this CPU."""
    probe = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).aclInit(None) != 0)"
    command = [sys.executable, "-c", probe, str(home / "lib64" / "libascendcl.so")]
    return os.environ.get("FOOTHILL_SIMD") or next(
        (
            target
            for target in _SIMD_TARGETS
            if subprocess.run(command, env={**os.environ, "FOOTHILL_SIMD": target}).returncode == 0
        ),
        "",
    )


def describe(library: Library) -> dict[str, str]:
    return {
        "CPU": _first_match(r"^model name\s*: (.*)", Path("/proc/cpuinfo")),
        "Threads": os.environ["FOOTHILL_THREADS"],
        "SIMD": os.environ["FOOTHILL_SIMD"],
        "PyTorch's SIMD": torch.backends.cpu.get_cpu_capability(),
        "Huge pages": _first_match(
            r"\[(\w+)\]", Path("/sys/kernel/mm/transparent_hugepage/enabled")
        ),
        "Foothill": _first_match(r"^Version: (.*)", library.home / "lib64/pkgconfig/foothill.pc"),
        "PyTorch": str(torch.__version__),
        "NumPy": np.__version__,
        "Python": platform.python_version(),
    }
