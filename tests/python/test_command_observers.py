"""The part of `foothill check` and `foothill trace` that is the command's.

Mostly, shell scripts stand in for the libraries, and write what those would.
"""

import json
import os
import signal
import sys
from pathlib import Path

import pytest

from harness.command import FINDINGS, OWN_FAILURE, assert_fails, foothill, output, variables_in
from pyacl import installed_tree


def finding(line):
    return f"echo '{line}' >> \"$FOOTHILL_CHECK_LEDGER\"; "


def settings_seen(*words, **options):
    seen = variables_in(output(*words, "env", "-0", **options))
    return {name: value for name, value in seen.items() if name.startswith("FOOTHILL_")}


def test_check_sets_only_what_was_asked_for(tmp_path):
    plain = settings_seen("check", cwd=tmp_path, env={"TMPDIR": "."})
    ledger = Path(plain.pop("FOOTHILL_CHECK_LEDGER"))
    assert plain == {"FOOTHILL_CHECK": "1"}
    assert ledger.is_absolute()
    assert ledger.parent.samefile(tmp_path)
    assert not list(tmp_path.iterdir())


def test_check_makes_paths_absolute_and_empties_the_report(tmp_path):
    (tmp_path / "known").write_text("")
    (tmp_path / "report").write_text("stale")
    options = ["--strict", "--workspace", "--suppressions", "known", "--json", "report"]
    seen = settings_seen("check", *options, cwd=tmp_path)
    assert seen["FOOTHILL_CHECK_STRICT"] == seen["FOOTHILL_CHECK_WORKSPACE"] == "1"
    assert seen["FOOTHILL_CHECK_SUPPRESSIONS"] == str(tmp_path / "known")
    assert seen["FOOTHILL_CHECK_JSON"] == str(tmp_path / "report")
    assert (tmp_path / "report").read_text() == ""


@pytest.mark.parametrize(
    ("options", "script", "status"),
    [
        ([], finding("error stream-race"), FINDINGS),
        ([], finding("warning leak"), 0),
        (["--strict"], finding("warning leak"), FINDINGS),
        (["--strict"], "true", 0),
        ([], finding("error stream-race") + "exit 3", 3),
        ([], finding("error stream-race") + "kill $$", -signal.SIGTERM),
        ([], f"(cd /; {finding('error host-access')} exit 66); true", FINDINGS),
        ([], finding("error host-access") + 'rm "$FOOTHILL_CHECK_LEDGER"', FINDINGS),
        ([], 'rm "$FOOTHILL_CHECK_LEDGER"; ' + finding("error host-access"), FINDINGS),
    ],
    ids=[
        "error",
        "warning",
        "strict",
        "clean",
        "failed",
        "killed",
        "child",
        "removed",
        "made anew",
    ],
)
def test_findings_turn_success_into_66(tmp_path, options, script, status):
    finished = foothill("check", *options, "sh", "-c", script, env={"TMPDIR": tmp_path})
    assert finished.returncode == status
    assert not list(tmp_path.iterdir())


def test_strictness_may_be_inherited():
    inherited = {"FOOTHILL_CHECK_STRICT": "1"}
    finished = foothill("check", "sh", "-c", finding("warning leak"), env=inherited)
    assert finished.returncode == FINDINGS


def test_the_summary_counts_every_process():
    lines = ["error stream-race", "warning \x1b[2J", "error missing-sync", "error stream-race"]
    finished = foothill("check", "sh", "-c", "".join(map(finding, lines)))
    assert finished.stderr == (
        "foothill: the check found 3 errors (1 missing-sync, 2 stream-race)"
        ' and 1 warning (1 "\\x1b[2J")\n'
    )


def test_check_needs_a_temporary_folder(tmp_path):
    finished = foothill("check", "echo", "ran", env={"TMPDIR": tmp_path / "missing"})
    assert_fails(finished, OWN_FAILURE, "TMPDIR")


def test_the_program_finds_the_trace_empty_from_any_folder(tmp_path):
    (tmp_path / "t.json").write_text("stale")
    script = 'cd /; echo new >> "$FOOTHILL_TRACE"'
    finished = foothill("trace", "-o", "t.json", "sh", "-c", script, cwd=tmp_path)
    assert (finished.returncode, finished.stderr) == (0, "")
    assert (tmp_path / "t.json").read_text() == "new\n"


@pytest.mark.parametrize("words", [["check"], ["trace", "-o", "t.json"]], ids=["check", "trace"])
def test_it_is_said_when_no_process_used_foothill(tmp_path, words):
    start = [sys.executable, "-c", "import ctypes; ctypes.CDLL('libascendcl.so').aclInit(None)"]
    for program, is_used in [
        (["true"], False),
        (["env", "-i", f"LD_LIBRARY_PATH={installed_tree()}/lib64", *start], False),
        (["sh", "-c", '"$@"; true', "sh", *start], True),
    ]:
        finished = foothill(*words, *program, cwd=tmp_path)
        assert finished.returncode == 0
        assert (f'no process of "{program[0]}" used Foothill' in finished.stderr) != is_used


def test_the_trace_of_a_program_that_fails_before_its_first_call_is_valid(tmp_path):
    assert foothill("trace", "-o", "t.json", "false", cwd=tmp_path).returncode == 1
    assert json.loads((tmp_path / "t.json").read_text()) == {"traceEvents": []}


def test_a_bad_suppression_file_is_refused_before_the_program_runs(tmp_path):
    (tmp_path / "wrong").write_text("no-such-id\n")
    for name in ("wrong", "missing"):
        finished = foothill("check", "--suppressions", name, "echo", "ran", cwd=tmp_path)
        assert_fails(finished, OWN_FAILURE, name)


@pytest.mark.parametrize("words", [["true"], ["-o", "", "true"], ["-o", "--", "true"]], ids=str)
def test_trace_needs_a_file(tmp_path, words):
    assert_fails(foothill("trace", *words, cwd=tmp_path), OWN_FAILURE, "--output")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("words", [["trace", "-o"], ["check", "--json"]], ids=["trace", "check"])
class TestTheOutputFile:
    @pytest.mark.parametrize("name", ["missing/file", "."])
    def test_must_be_writable(self, tmp_path, words, name):
        finished = foothill(*words, name, "echo", "ran", cwd=tmp_path)
        assert_fails(finished, OWN_FAILURE, name, "cannot be written")

    def test_is_kept_if_the_run_is_refused(self, tmp_path, words):
        file = tmp_path / "file"
        file.write_text("precious")
        assert_fails(foothill(*words, file, "--threads", "0", "true"), OWN_FAILURE, "THREADS")
        assert_fails(foothill(*words, "file", file, cwd=tmp_path), OWN_FAILURE, "emptied")
        assert file.read_text() == "precious"


def test_findings_may_go_to_a_pipe_but_a_trace_may_not(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    assert output("check", "--json", pipe, "echo", "ran") == "ran\n"
    assert_fails(foothill("trace", "-o", pipe, "echo", "ran"), OWN_FAILURE, "no plain file")
