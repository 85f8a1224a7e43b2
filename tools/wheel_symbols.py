"""The symbols that torch-npu's wheels bind. If one is missing, `import torch` fails.

As a program, it rewrites the record from the folders into which the wheels were installed.
"""

import re
import subprocess
import sys
from collections import defaultdict
from importlib import metadata
from pathlib import Path

RECORD = Path(__file__).parents[1] / "tests/pytorch/wheel_symbols.txt"
_HEADING = "# Each symbol, and the wheels that bind it. `make record-wheels` writes this file.\n"
# The wheel's libraries that are loaded by `import torch_npu`.
_LOADED = ["_C.*.so", "lib/libtorch_npu.so", "lib/libtensorpipe.so", "lib/libnpu_profiler.so"]
_VENDORS = re.compile(r"acl|Hccl|Msprof|rt[A-Z]|libacl|libascend|libge_|libgraph|libhccl")


def _words(*command: str | Path) -> list[str]:
    return subprocess.check_output(command, text=True).split()


def exported(library: Path) -> set[str]:
    return set(_words("nm", "-Dj", "--defined-only", library))


def bound(package: Path) -> set[str]:
    """The vendor's symbols and libraries that the package `torch_npu` needs in order to load."""
    names: set[str] = set()
    for library in (path for pattern in _LOADED for path in package.glob(pattern)):
        names.update(_words("nm", "-Dj", "--undefined-only", library))
        names.update(word.strip("[]") for word in _words("readelf", "-d", library))
    return {name for name in names if _VENDORS.match(name)}


def recorded() -> dict[str, set[str]]:
    """By the wheel's version."""
    names = defaultdict(set)
    for line in RECORD.read_text().removeprefix(_HEADING).splitlines():
        name, *versions = line.split()
        for version in versions:
            names[version].add(name)
    return dict(names)


def main(folders: list[str]) -> None:
    versions = defaultdict(list)
    for folder in folders:
        (wheel,) = metadata.distributions(name="torch_npu", path=[folder])
        for name in bound(Path(folder, "torch_npu")):
            versions[name].append(wheel.version)
    lines = (" ".join([name, *versions[name]]) + "\n" for name in sorted(versions))
    RECORD.write_text(_HEADING + "".join(lines))


if __name__ == "__main__":
    main(sys.argv[1:])
