"""Runs clang-tidy on every C++ source of the project.

run-clang-tidy would check a file once for each of its compile commands, and pass over a file that
has none. This checks each once, with its last command (the newest instruction set). A file that
has passed is not checked again until it, a header that it includes, its flags or the linter change.
"""

import argparse
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("src", "examples", "tests", "bench")
PROGRAM = shutil.which("clang-tidy-22") or shutil.which("clang-tidy") or "clang-tidy"
# Only the same version can precompile a header for it.
COMPILER = Path(PROGRAM).resolve().with_name("clang++")
SCANNER = COMPILER.with_name("clang-scan-deps")
# It has an empty file for each check that has passed, named by the hash of its inputs.
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "foothill/clang-tidy"
# Clang's own warnings are findings; GCC's options for the optimiser are not.
IGNORED = ["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"]
IGNORED += ["-Wno-deprecated-declarations"]  # It would blame libstdc++ 12's own code.


@dataclass
class Check:
    source: Path
    directory: str
    flags: list[str]
    header: str | None = None
    """What the build precompiles for this file, in a form that Clang cannot read."""
    stamp: Path | None = None
    """The file in the cache that says that it has passed."""

    @classmethod
    def of_entry(cls, source: Path, entry: dict[str, str]) -> "Check":
        words = shlex.split(entry["command"])
        end = words.index("-Winvalid-pch" if "-Winvalid-pch" in words else "-o")
        header = next((word for word in words if word.endswith("cmake_pch.hxx")), None)
        return cls(source, entry["directory"], [*words[1:end], *IGNORED], header)

    @classmethod
    def plain(cls, source: Path, build: Path) -> "Check":
        """For programs that tests build against the installed tree."""
        return cls(source, str(ROOT), ["-std=c++17", f"-I{build / 'stage/include'}", *IGNORED])

    def passes(self) -> bool:
        command = [PROGRAM, "--quiet", str(self.source), "--", *self.flags]
        result = subprocess.run(command, cwd=self.directory, capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
        elif self.stamp:
            self.stamp.touch()
        return result.returncode == 0


@cache
def hash_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def find_stamps(checks: list[Check], folder: Path, jobs: int) -> None:
    """A file that cannot be scanned gets no stamp, and so is always checked."""
    database = [
        {
            "directory": check.directory,
            "file": str(check.source),
            "arguments": [
                str(COMPILER),
                *check.flags,
                "-c",
                str(check.source),
                "-o",
                f"{number}.o",
            ],
        }
        for number, check in enumerate(checks)
    ]
    (folder / "database.json").write_text(json.dumps(database))
    command = [str(SCANNER), "-j", str(jobs), f"-compilation-database={folder}/database.json"]
    rules = subprocess.run(command, capture_output=True, text=True).stdout.replace("\\\n", " ")
    linter = [Path(PROGRAM), ROOT / ".clang-tidy"]
    CACHE.mkdir(parents=True, exist_ok=True)
    for target, *inputs in map(shlex.split, rules.splitlines()):
        check = checks[int(target.removesuffix(".o:"))]
        files = [*linter, *(Path(check.directory, name) for name in inputs)]
        key = repr([check.source, check.flags, *map(hash_of, files)]).replace(str(ROOT), "")
        check.stamp = CACHE / hashlib.sha256(key.encode()).hexdigest()


def precompile_headers(checks: list[Check], folder: Path, pool: Executor) -> None:
    """Parsing them anew for each file would take more than half of the time."""
    users = {check.header: check for check in checks if check.header}

    def precompile(header: str) -> str:
        result = str(folder / f"{Path(header).parent.name}.pch")
        options = ["-fpch-instantiate-templates", "-w", "-x", "c++-header", header, "-o", result]
        user = users[header]
        subprocess.run([COMPILER, *user.flags, *options], cwd=user.directory, check=True)
        return result

    results = dict(zip(users, pool.map(precompile, users), strict=True))
    for check in checks:
        if check.header:
            check.flags += ["-include-pch", results[check.header]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", help="check only paths that contain this")
    parser.add_argument("builds", nargs="+", type=Path, help="configured build folders")
    arguments = parser.parse_args()

    known = {
        Path(entry["file"]).resolve(): entry
        for build in arguments.builds
        for entry in json.loads((build / "compile_commands.json").read_text())
        if "--fmad" not in entry["command"]  # Kernels are checked as the emulation compiles them.
    }
    checks = [
        Check.of_entry(source, known[source])
        if source in known
        else Check.plain(source, arguments.builds[0])
        for folder in FOLDERS
        for source in sorted((ROOT / folder).rglob("*"))
        if source.suffix in (".cpp", ".cu") and arguments.only in str(source)
    ]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        if SCANNER.exists():
            find_stamps(checks, Path(folder), arguments.jobs)
        due = [check for check in checks if not (check.stamp and check.stamp.exists())]
        if COMPILER.exists():
            precompile_headers(due, Path(folder), pool)
        failures = list(pool.map(Check.passes, due)).count(False)
    print(f"clang-tidy: {len(due)} of {len(checks)} files had changed, {failures} with findings")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
