"""The parts of the interface. Each has a file of recorded facts."""

import tempfile
from pathlib import Path

from . import checker, command, facts, headers, libraries, random_stream, settings

RECORDS = Path(__file__).parents[2] / "tests/compatibility"
PARTS = {
    "headers": headers.collect,
    "libraries": libraries.collect,
    "command": command.collect,
    "settings": settings.collect,
    "checker": checker.collect,
    "random": random_stream.collect,
}


def difference(part: str, tree: Path, records: Path = RECORDS) -> facts.Difference:
    with tempfile.TemporaryDirectory() as scratch:
        found = PARTS[part](tree.absolute(), Path(scratch))
    return facts.compare(facts.read(records / f"{part}.txt"), found)


def record(part: str, added: dict[str, str], records: Path = RECORDS) -> None:
    path = records / f"{part}.txt"
    facts.write(path, facts.read(path) | added)
