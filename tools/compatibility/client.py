"""client.c, built against a tree."""

import re
from pathlib import Path

from .programs import Word, attempt, c_compiler, output

_SOURCES = Path(__file__).parent


class Client:
    def __init__(self, tree: Path, scratch: Path) -> None:
        self.program = scratch / "client"
        self._libraries, self._scratch = tree / "lib64", scratch
        paths = [f"-I{tree}/include", f"-L{self._libraries}"]
        links = ["-lopapi", "-lnnopbase", "-lascendcl", "-ldl"]
        output(*c_compiler(), "-g", _SOURCES / "client.c", *paths, *links, "-o", self.program)

    def observe(self, mode: str = "", /, **settings: Word) -> dict[str, str]:
        finished = attempt(self.program, mode, LD_LIBRARY_PATH=self._libraries, **settings)
        return dict(re.findall(r"(\w+): (.*)", finished.stdout)) | {
            "status": str(finished.returncode),
            "findings": " ".join(re.findall(r"check: (\w+ \S+) \(finding", finished.stderr)),
            "log": "printed" if "logged" in finished.stderr else "quiet",
            "stderr": finished.stderr,
        }

    def variables_read(self, mode: str = "", /, **settings: Word) -> set[str]:
        spy = self._scratch / "spy.so"
        options = ["-shared", "-fPIC", f'-DFOLDER="{self._libraries}/lib"', "-ldl", "-o"]
        output(*c_compiler(), _SOURCES / "getenv_spy.c", *options, spy)
        printed = self.observe(mode, LD_PRELOAD=spy, **settings)["stderr"]
        return set(re.findall(r"^getenv (\w+)", printed, re.MULTILINE))
