"""`foothill check --sarif`. If SARIF_SCHEMA names the standard's schema, each log must meet it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest

from harness.command import FINDINGS, OWN_FAILURE, assert_fails, foothill
from pyacl import installed_tree

RACE = Path(__file__).parents[2] / "examples/race.cpp"


def run_in(file):
    log = json.loads(file.read_text())
    if schema := os.environ.get("SARIF_SCHEMA"):
        schema = json.loads(Path(schema).read_text())
        jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    return run


def place_of(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical.get("region", {}).get("startLine")


def build(source, program, *options):
    tree = installed_tree()
    links = [f"-I{tree}/include", f"-L{tree}/lib64", "-lopapi", "-lnnopbase", "-lascendcl"]
    subprocess.run(["c++", *options, source, "-o", program, *links], check=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("repository")
    for name in (".git", "build", "源 #1"):
        (root / name).mkdir()
    build(shutil.copy(RACE, root / "源 #1"), root / "build/race", "-g")
    return root


def test_a_finding_is_placed_from_the_repositorys_root(repository):
    twice = ["sh", "-c", "./race; ./race"]
    finished = foothill("check", "--sarif", "log", *twice, cwd=repository / "build")
    assert finished.returncode == FINDINGS
    run = run_in(repository / "build/log")
    (result,) = run["results"]
    source = "%E6%BA%90%20%231/race.cpp"
    assert (result["ruleId"], result["level"]) == ("stream-race", "error")
    assert [place_of(each) for each in result["locations"]] == [(source, 31)]
    assert [place_of(each)[1] for each in result["relatedLocations"]] == [31, 51, 49]
    assert "aclrtStreamWaitEvent" in result["message"]["text"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["stream-race"]
    assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == f"{repository.as_uri()}/"


def test_without_debug_information_it_is_placed_in_the_program(tmp_path):
    build(RACE, tmp_path / "race")
    foothill("check", "--sarif", "log", "./race", cwd=tmp_path)
    (result,) = run_in(tmp_path / "log")["results"]
    assert place_of(result["locations"][0]) == ("race", None)


def test_a_message_stays_text_and_a_cut_line_is_passed_over(tmp_path):
    finding = {"id": "leak", "level": "warning", "message": "{0} [a](b)", "advice": "free it"}
    line = "finding " + json.dumps(finding | {"calls": [], "background": []})
    script = 'printf "%s\\n%.40s" "$0" "$0" >>"$FOOTHILL_CHECK_LEDGER"'
    assert (
        foothill("check", "--sarif", "log", "sh", "-c", script, line, cwd=tmp_path).returncode == 0
    )
    (result,) = run_in(tmp_path / "log")["results"]
    assert result["message"]["text"] == "{{0}} [a] (b). To fix it: free it"


def test_a_run_that_checked_nothing_says_so(tmp_path):
    foothill("check", "--sarif", "log", "true", cwd=tmp_path)
    run = run_in(tmp_path / "log")
    assert (run["results"], run["invocations"]) == ([], [{"executionSuccessful": False}])


def test_a_log_that_cannot_be_written_is_refused_first(tmp_path):
    assert_fails(
        foothill("check", "--sarif", "no/log", "echo", cwd=tmp_path), OWN_FAILURE, "no/log"
    )
    same = foothill("check", "--json", "log", "--sarif", "log", "echo", cwd=tmp_path)
    assert_fails(same, OWN_FAILURE, "name another file")
