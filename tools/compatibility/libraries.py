"""The tree's files, and what a program gets by linking or loading each library's name."""

import re
from dataclasses import dataclass
from pathlib import Path

from .facts import Facts
from .programs import output

# Only libraries of the same build load these, and only some builds have them.
_PLUG_INS = "libfoothill_*.so"
# These names promise to load the runtime. That they can also be linked in its place is by chance.
_ONLY_TO_LOAD = ("libacl_tdt_channel.so", "libgraph.so")
# It loses a symbol whenever libopapi.so gains one.
_REFUSALS = "libaclnn_rand.so"
_FILES = ("*.sh", "*.info", "bin/*", "lib64/pkgconfig/*", "*/cmake/*/*Config.cmake")
_FOLDERS = ("compiler", "opp", "runtime")
_DEFINED = re.compile(
    r"^ *\d+: \w+ +\w+ (\w+) +(?:GLOBAL|WEAK) .* \d+ (?!_Z|foothill_)(\S+)$", re.MULTILINE
)


@dataclass(frozen=True)
class _Library:
    soname: str
    stands_for: str | None
    """For a symbolic link, or the filter that a wheel has in its place."""
    needs: list[str]
    symbols: dict[str, str]
    """The kind of each C symbol. C++ symbols are between Foothill's own libraries."""

    @classmethod
    def read(cls, path: Path) -> "_Library":
        text = output("readelf", "--wide", "--dynamic", "--dyn-syms", path)

        def entries(tag: str) -> list[str]:
            return re.findall(rf"\({tag}\).*\[(.*)\]", text)

        target = path.resolve().name if path.resolve().name != path.name else None
        return cls(
            soname="".join(entries("SONAME")),
            stands_for=next(iter(entries("FILTER")), target),
            needs=entries("NEEDED"),
            symbols={name: kind for kind, name in _DEFINED.findall(text)},
        )


def _add_contents(tree: Path, facts: Facts) -> None:
    """What builds and scripts take from the tree's small files."""
    script = '. "$0/set_env.sh" && env'
    for name, value in re.findall(r"^(\w+)=([^:\n]*)", output("bash", "-c", script, tree), re.M):
        if name not in ("PWD", "_") and Path(value).is_relative_to(tree.resolve()):
            facts.add(f"set_env.sh: {name} starts with", Path(value).relative_to(tree.resolve()))
    package = (tree / "lib64/pkgconfig/foothill.pc").read_text()
    for field, flags in re.findall(r"^(Cflags|Libs): (.*)", package, re.M):
        for flag in flags.split():
            facts.add(f"foothill.pc: {field} has {flag}")
    for key in re.findall(r"^(\w+)=", (tree / "ascend_toolkit_install.info").read_text(), re.M):
        facts.add(f"ascend_toolkit_install.info: has {key}")


def collect(tree: Path, _scratch: Path) -> Facts:
    paths = [
        path for path in tree.glob("lib64/*.so") if path.exists() and not path.match(_PLUG_INS)
    ]
    libraries = {path.name: _Library.read(path) for path in paths}

    def loaded_by(name: str) -> set[str]:
        library = libraries[name]
        direct = [each for each in (library.stands_for, *library.needs) if each in libraries]
        return {name}.union(*(loaded_by(each) for each in direct if each))

    facts = Facts()
    for name, library in libraries.items():
        facts.add(name)
        for each in loaded_by(name) - {name}:
            facts.add(f"{name}: loads {each}")
        if name == _REFUSALS:
            continue
        if library.stands_for is None:
            facts.add(f"{name}: soname", library.soname)
            for symbol, kind in library.symbols.items():
                facts.add(f"{name}: exports {symbol}", "" if kind == "FUNC" else kind.lower())
        elif name not in _ONLY_TO_LOAD and (behind := libraries.get(library.stands_for)):
            lacking = sorted(behind.symbols.keys() - library.symbols.keys())
            facts.add(f"{name}: exports all of {library.stands_for}", " ".join(lacking))

    for path in (path for pattern in _FILES for path in tree.glob(pattern)):
        facts.add(f"file {path.relative_to(tree)}")
    _add_contents(tree, facts)
    for folder in (name for name in _FOLDERS if (tree / name).is_dir()):
        facts.add(f"folder {folder}")
    for package in tree.glob("lib64/cmake/*/*Config.cmake"):
        for target in re.findall(r"^add_library\((\S+)", package.read_text(), re.MULTILINE):
            facts.add(f"CMake target {target}")
    return facts
