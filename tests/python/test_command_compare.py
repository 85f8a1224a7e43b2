"""`foothill compare`, on reports that chip_probe has made of Foothill itself."""

import json
import re

import pytest

from harness.command import assert_fails, foothill
from test_chip_probe import probe, write_report  # noqa: F401

HEADING = {"format": "foothill-chip-report", "version": 1, "soc": "Ascend910B3"}


def trial(name, dtype, result):
    arguments = {"self": dtype, "out": dtype}
    return {"operator": f"aclnn{name}", "dtype": dtype, "arguments": arguments, "result": result}


def text_of(*lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def sections(text):
    """The words under each heading."""
    parts = (part.split("\n", 1) for part in text.split("\n\n")[:-1])
    return {re.sub(r" \(\d+\):", "", heading): " ".join(body.split()) for heading, body in parts}


@pytest.fixture(scope="module")
def reports(probe, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("reports")
    return {
        chip: write_report(probe, folder / chip, under=("run", "--soc", chip))
        for chip in ("Ascend910B", "Ascend310P")
    }


def test_a_chip_never_runs_what_its_own_rules_refuse(reports):
    for report in reports.values():
        assert "The rules refuse these" not in foothill("compare", report).stdout


def test_another_chips_report_contradicts_the_rules(reports):
    weaker = foothill("compare", "--soc", "Ascend910B", reports["Ascend310P"])
    assert weaker.returncode == 1
    assert (
        "aclnnAbs bf16 "
        in sections(weaker.stdout)["The rules say that these work, but they failed"]
    )
    assert "Ascend310P3 against the rules for Ascend910B" in weaker.stdout
    stronger = foothill("compare", "--soc", "Ascend310P", reports["Ascend910B"])
    assert stronger.returncode == 1
    assert "aclnnAbs bf16 " in sections(stronger.stdout)["The rules refuse these, but they worked"]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")])
def test_news_is_no_contradiction(tmp_path, saved):
    lines = [
        trial("Neg", "float32", "ok"),
        trial("Neg", "int16", "ok"),
        trial("Neg", "uint8", "crashed"),
        trial("Expm1", "float32", "ok"),
        trial("Expm1", "float64", "refused"),
        trial("Abs", "float32", "failed"),
        trial("Later\x1b", "float32", "ok"),
        {"operator": "aclnnSin", "result": "absent"},
    ]
    (tmp_path / "report").write_bytes(saved(text_of(HEADING, *lines)).encode())
    finished = foothill("compare", tmp_path / "report")
    assert finished.returncode == 0, finished.stderr
    assert list(sections(finished.stdout).values()) == [
        "aclnnNeg i16",
        "aclnnNeg u8",
        "aclnnAbs",
        "aclnnSin",
        r"aclnnLater\x1b",
    ]
    assert finished.stdout.endswith("3 trials agree, 0 contradict, 2 tell more.\n")


GOOD = trial("Abs", "float32", "ok")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "holds no trials"),
        (text_of(GOOD).encode(), "line 1: this is no report of chip_probe"),
        (text_of(HEADING | {"version": 2}).encode(), "only version 1"),
        (text_of(HEADING, GOOD, HEADING).encode(), "line 3: chip_probe writes no such line"),
        (text_of(HEADING, GOOD, GOOD | {"dtype": "half"}).encode(), 'line 3: "half" is no dtype'),
        (text_of(HEADING, GOOD | {"result": "fine"}).encode(), '"fine" is no result'),
        (text_of(HEADING, [[]]).encode(), "line 2"),
        (text_of(HEADING | {"soc": "Ascend999"}, GOOD).encode(), "nearest chip with --soc"),
        (text_of(HEADING, GOOD).encode("utf-16"), "is not UTF-8"),
        (b"[" * 200_000 + b"]" * 200_000, "line 1"),
    ],
    ids=range(10),
)
def test_a_bad_report_is_explained(tmp_path, contents, cause):
    (tmp_path / "report").write_bytes(contents)
    assert_fails(foothill("compare", tmp_path / "report"), 125, cause)


def test_a_report_that_was_cut_short_is_read(tmp_path):
    (tmp_path / "report").write_text(text_of(HEADING, GOOD, GOOD)[:-9])
    finished = foothill("compare", tmp_path / "report")
    assert (finished.returncode, "line 3" in finished.stderr) == (0, True)
    assert "1 trials agree" in finished.stdout


def test_a_file_that_cannot_be_read_is_explained(tmp_path):
    assert_fails(foothill("compare", tmp_path / "none"), 125, "No such file")
    assert_fails(foothill("compare", tmp_path), 125, "Is a directory")
    assert_fails(foothill("compare", "/dev/zero"), 125, "more than 64 MiB")
