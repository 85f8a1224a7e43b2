"""Which header has which name, from the preprocessor's output. What they mean is left to DWARF."""

import re
from collections import defaultdict
from pathlib import Path

_LINE_MARKER = re.compile(r'# \d+ "(.*)"')
_INCLUDE = re.compile(r'#include [<"](.*?)[>"]')
_DEFINE = re.compile(r"#define (\w+)(\([^)]*\))? ?(.*)")
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\w+|\S')
_TAGS = ("struct", "union", "enum")
_KEYWORDS = re.compile(
    r"struct|union|enum|typedef|extern|static|inline|const|volatile|restrict|signed|unsigned|void"
    r"|char|short|int|long|float|double|_Bool|bool|__attribute__"
)


class Preprocessed:
    """Reads what `cc -E -dD -dI` prints. Headers are named by their paths under `root`."""

    def __init__(self, text: str, root: Path) -> None:
        self.includes: dict[str, set[str]] = defaultdict(set)
        self.header_of: dict[str, str] = {}
        """Where each word first stands, for those that no system header has had before."""
        self.macros: dict[str, tuple[str, str]] = {}
        """Parameters, in their brackets, and body."""
        self.outer_names: dict[str, list[str]] = {}
        """The names outside any brackets, each with its parameters' names if it has a list."""
        self._root = root
        self._tokens: list[str] = []
        self._read(text)
        self._find_outer_names()

    def reached_from(self, header: str) -> set[str]:
        reached, pending = set(), [header]
        while pending:
            reached.add(each := pending.pop())
            pending += self.includes[each] - reached
        return reached

    def _own_name(self, path: Path) -> str | None:
        path = path.resolve()
        is_own = path.is_relative_to(self._root) and path.is_file()
        return str(path.relative_to(self._root)) if is_own else None

    def _read(self, text: str) -> None:
        header, system_words = None, set()
        for line in text.splitlines():
            if marker := _LINE_MARKER.match(line):
                header = self._own_name(Path(marker[1]))
            elif line.startswith("#"):
                if header is not None:
                    self._read_directive(header, line)
            elif header is None:
                # Only what ends a declarator: the names of parameters are nobody's.
                system_words.update(re.findall(r"(\w+)\s*[;(]", line))
            else:
                self._tokens += (tokens := _TOKEN.findall(line))
                for token in set(tokens) - system_words:
                    self.header_of.setdefault(token, header)

    def _read_directive(self, header: str, line: str) -> None:
        if include := _INCLUDE.match(line):
            folders = ((self._root / header).parent, self._root)
            found = filter(None, (self._own_name(folder / include[1]) for folder in folders))
            self.includes[header].add(next(found, f"<{include[1]}>"))
        elif define := _DEFINE.match(line):
            self.header_of.setdefault(define[1], header)
            self.macros[define[1]] = (define[2] or "", " ".join(define[3].split()))
        elif line.startswith("#undef "):
            self.macros.pop(line.split()[1], None)

    def _find_outer_names(self) -> None:
        depth, before = 0, ""
        parameters: list[str] = []
        for token in self._tokens:
            is_name = token.isidentifier() and not _KEYWORDS.fullmatch(token)
            if depth == 0 and is_name and before not in _TAGS and token in self.header_of:
                self.outer_names.setdefault(token, parameters := [])
            elif depth == 0 and token != "(":
                parameters = []
            elif depth == 1 and token in (",", ")"):
                parameters.append(before if before.isidentifier() else "")
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            before = token
