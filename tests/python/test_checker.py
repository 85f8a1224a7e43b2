"""The checker as a user meets it: the walk-through of docs/checker.md, and the installed command.

tests/cpp/check has each finding and its quiet twin.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest

from harness.command import FINDINGS, findings_in, foothill
from pyacl import installed_tree

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "checker.md").read_text(encoding="utf-8")
RACY = (ROOT / "examples" / "race.cpp").read_text(encoding="utf-8")
ANSWER = "1 0.5 0.25 0.125\n"


def block(language, start):
    """The page's block of code that starts so."""
    (text,) = re.findall(rf"```{language}\n({re.escape(start)}.*?)```", PAGE, re.DOTALL)
    return text


def build(folder, source):
    (folder / "examples").mkdir()
    (folder / "examples" / "race.cpp").write_text(source, encoding="utf-8")
    paths = [f"-I{installed_tree()}/include", f"-L{installed_tree()}/lib64"]
    libraries = ["-lascendcl", "-lnnopbase", "-lopapi"]
    command = ["g++", "-g", "examples/race.cpp", "-o", "race", *paths, *libraries]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "race"


@pytest.fixture(scope="module")
def racy(tmp_path_factory):
    return build(tmp_path_factory.mktemp("racy"), RACY)


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    source = RACY.replace("// Something is missing here.", block("cpp", "aclrtEvent"))
    return build(tmp_path_factory.mktemp("fixed"), source)


def without_what_varies(text):
    return re.sub(r"process \d+|0x[0-9a-f]+|\S*/(?=examples/)", "", text)


def test_the_example_gives_the_finding_on_the_page(racy):
    finished = foothill("check", "--", racy)
    assert (finished.returncode, finished.stdout) == (FINDINGS, ANSWER)
    assert without_what_varies(
        block("text", "foothill check: error stream-race (finding 1 of process 22655)")
    ) in without_what_varies(finished.stderr)


def test_the_fix_on_the_page_leaves_nothing_to_find(fixed):
    finished = foothill("check", "--strict", "--workspace", "--", fixed)
    assert (finished.returncode, finished.stdout) == (0, ANSWER)
    assert finished.stderr == block("text", "foothill: would this run")


def test_the_trace_is_as_the_page_says(fixed, tmp_path):
    finished = foothill("trace", "-o", tmp_path / "race.json", "--", fixed)
    assert (finished.returncode, finished.stdout) == (0, ANSWER)
    rows = (
        text.splitlines()[1:] for text in (finished.stderr, block("text", "foothill: the trace"))
    )
    printed, promised = (sorted(row.split()[:2] for row in each) for each in rows)
    assert printed == promised
    events = json.loads((tmp_path / "race.json").read_text())["traceEvents"]
    tracks = [each for each in events if each["ph"] == "M" and "stream" in each["args"]["name"]]
    assert [
        [each["name"] for each in events if each["ph"] == "X" and each["tid"] == track["tid"]]
        for track in tracks
    ] == [["copy", "record"], ["wait", "aclnnInplaceReciprocal"]]


def test_children_whose_status_is_ignored_are_heard(racy, tmp_path):
    report = tmp_path / "report"
    finished = foothill("check", "--json", report, "--", "sh", "-c", '"$0" & "$0"; wait', racy)
    assert finished.returncode == FINDINGS
    findings = findings_in(report)
    assert [finding["id"] for finding in findings] == ["stream-race"] * 2
    assert findings[0]["pid"] != findings[1]["pid"]


@pytest.mark.parametrize(("line", "status"), [("", FINDINGS), ("stream-race function=invert", 0)])
def test_the_suppressions_on_the_page_can_be_added_to(racy, tmp_path, line, status):
    (tmp_path / "known").write_text(block("text", "version 1") + line)
    finished = foothill("check", "--suppressions", tmp_path / "known", "--", racy)
    assert (finished.returncode, finished.stdout) == (status, ANSWER)
