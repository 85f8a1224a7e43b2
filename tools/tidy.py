"""Runs clang-tidy on every C++ source of the project.

run-clang-tidy would check a file once for each of its compile commands, and pass over a file that
has none. This checks each once, with its last command (the newest instruction set).
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("src", "examples", "tests", "bench")
PROGRAM = shutil.which("clang-tidy-22") or "clang-tidy"


def plain_command(source: Path) -> dict[str, object]:
    """For programs that tests build against the installed tree."""
    arguments = ["c++", "-std=c++17", f"-I{ROOT / 'include'}", "-c", str(source)]
    return {"directory": str(ROOT), "file": str(source), "arguments": arguments}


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
    sources = [
        source
        for folder in FOLDERS
        for source in sorted((ROOT / folder).rglob("*"))
        if source.suffix in (".cpp", ".cu") and arguments.only in str(source)
    ]
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(arguments.jobs) as pool:
        commands = [known.get(source) or plain_command(source) for source in sources]
        (Path(database) / "compile_commands.json").write_text(json.dumps(commands))

        def passes(source: Path) -> bool:
            # Clang's own warnings are findings; GCC's options for the optimiser are not.
            ignored = ["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"]
            ignored += ["-Wno-deprecated-declarations"]  # It would blame libstdc++ 12's own code.
            command = [PROGRAM, "--quiet", "-p", database, str(source)]
            command += [f"--extra-arg={flag}" for flag in ignored]
            result = subprocess.run(command, capture_output=True, text=True)
            if result.returncode != 0:
                print(result.stdout or result.stderr, flush=True)
            return result.returncode == 0

        failures = list(pool.map(passes, sources)).count(False)
    print(f"clang-tidy: {len(sources)} files checked, {failures} with findings")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
