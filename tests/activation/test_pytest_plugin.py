"""`pytest --npu` and `--npu-check`, on suite.py."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

USAGE_ERROR = 4
LACKS = "Foothill lacks the operator aclnnHansDecode"
# The element that JUnit's case has, and words in it.
CHECKED = {
    "bad_index_on_another_device": ("failure", "error index-range"),
    "bad_index_in_teardown": ("error", "error index-range"),
    "race_beside_an_expected_error": ("failure", "error stream-race"),
    "race_before_an_xfail": ("failure", "error stream-race"),
    "fallback_that_fails": ("failure", "its own failure"),
    "race[1]": ("failure", "error stream-race", "test_suite.py:17 in race"),
    "race[2]": ("failure", "error stream-race"),
    "clean": (None,),
    "race_and_own_failure": ("failure", "its own failure", "error stream-race"),
    "own_failure_with_an_unwritten_argument": ("failure", "its own failure"),
    "race_and_missing_operator": ("failure", "error stream-race"),
    "race_in_a_fixture": ("error", "error stream-race"),
    "race_in_a_child": ("failure", "error stream-race"),
    "known_race": ("skipped", "xfail"),
    "nan_that_is_held_back": ("failure", "error non-finite"),
    "bad_index_that_is_never_awaited": ("failure", "error index-range"),
    "warning": ("properties", "warning portability"),
    "missing_operator": ("skipped", LACKS),
    "missing_legacy_operator": ("skipped", "SignBitsPack"),
    "bfloat16": (None,),
    "unittest_race": ("failure", "error stream-race"),
    "unittest_missing_operator": ("skipped", LACKS),
}


@pytest.fixture
def run_suite(python, tmp_path):
    shutil.copy(Path(__file__).with_name("suite.py"), tmp_path / "test_suite.py")

    def run(*options, **more):
        return python("-m", "pytest", "--junitxml=junit.xml", *options, cwd=tmp_path, **more)

    return run


def assert_outcomes(folder, expected):
    cases = ElementTree.parse(folder / "junit.xml").iter("testcase")
    cases = {case.get("name").removeprefix("test_"): case for case in cases}
    assert cases.keys() == expected.keys()
    for name, (tag, *words) in expected.items():
        text = ElementTree.tostring(cases[name], "unicode")
        assert [child.tag for child in cases[name]] == ([tag] if tag else []), text
        assert all(word in text for word in words), text


@pytest.mark.parametrize("workers", [0, 2])
def test_each_finding_fails_its_own_test(run_suite, tmp_path, workers):
    options = ["--npu-nan", "--npu-devices", "2", "--npu-json", "found", "-n", str(workers)]
    finished = run_suite("--npu-check", *options)
    assert finished.returncode == 1, finished.stdout
    assert_outcomes(tmp_path, CHECKED)
    assert "::test_warning\nfoothill check: warning portability" in finished.stdout
    lines = [json.loads(line) for line in (tmp_path / "found").read_text().splitlines()]
    races = [(line["pid"], line["number"]) for line in lines if line["id"] == "stream-race"]
    assert len(races) == len(set(races)) == 10
    assert "uninitialized-read" not in finished.stdout + (tmp_path / "found").read_text()


def test_without_the_checker_only_faults_and_the_chip_fail_a_test(run_suite, tmp_path):
    run_suite("--npu", "--soc", "Ascend310P", "-k", "clean or bfloat16 or race[ or await")
    expected = {"race[1]": (None,), "race[2]": (None,), "clean": (None,)}
    expected["bad_index_that_is_never_awaited"] = ("failure", "outside the valid range")
    assert_outcomes(tmp_path, expected | {"bfloat16": ("failure", "Ascend310P3")})


def test_expected_and_suppressed_findings_leave_the_run_green(run_suite, tmp_path):
    (tmp_path / "known").write_text("portability\n")
    options = ["--npu-check", "--npu-strict", "-k", "known or warning"]
    assert run_suite(*options).returncode == 1
    finished = run_suite(*options, "--npu-suppressions", "known")
    assert finished.returncode == 0, finished.stdout


def test_a_finding_while_a_module_is_imported_is_its_error(run_suite, tmp_path):
    (tmp_path / "test_import.py").write_text("from test_suite import race\nrace()\n")
    finished = run_suite("--npu-check", "test_import.py")
    assert "ERROR collecting test_import.py" in finished.stdout
    assert finished.returncode == 2


@pytest.mark.parametrize(
    "code",
    [
        "race()",
        "def pytest_sessionfinish(session): hasattr(session.config, 'workerinput') and race()",
    ],
    ids=["conftest", "worker's end"],
)
def test_a_finding_outside_any_test_fails_the_run(run_suite, tmp_path, code):
    (tmp_path / "conftest.py").write_text(f"from test_suite import race\n{code}\n")
    finished = run_suite("--npu-check", "-n1", "-k", "clean")
    assert finished.returncode == 1, finished.stdout
    assert "error stream-race" in finished.stdout.partition("outside any test")[2]


def test_the_options_outlast_a_test_that_clears_the_environment(run_suite, tmp_path):
    (tmp_path / "test_first.py").write_text(
        "import os, torch, unittest.mock\n"
        "@unittest.mock.patch.dict(os.environ, clear=True)\n"
        "def test_first(): assert torch.ones(1).npu().item() == 1\n"
    )
    run_suite("--npu-check", "--soc=Ascend310P", "-k", "first or race[1 or bfloat16")
    expected = {"first": (None,), "race[1]": ("failure", "error stream-race")}
    assert_outcomes(tmp_path, expected | {"bfloat16": ("failure", "Ascend310P3")})


def test_one_process_may_run_it_twice(python, run_suite, tmp_path):
    run = "int(pytest.main(['--npu-check', '-k', name]))"
    code = f"import pytest; print([{run} for name in ('race[', 'clean')])"
    assert python("-c", code, cwd=tmp_path).stdout.endswith("[1, 0]\n")


def test_the_command_around_it_writes_sarif(run_suite, tmp_path):
    finished = run_suite("--npu", "-k", "race[", launcher=["check", "--sarif", "log"])
    assert finished.returncode == 1, finished.stdout
    (result,) = json.loads((tmp_path / "log").read_text())["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("test_suite.py", 17)


def test_it_does_nothing_unless_asked(python, tmp_path):
    (tmp_path / "conftest.py").write_text(
        "def pytest_addoption(parser):\n"
        "    parser.addoption('--npu', action='store_true')\n"
        "    parser.addoption('--soc')\n"
    )
    (tmp_path / "test_plain.py").write_text(
        "import os, sys\n"
        "def test_it():\n"
        "    assert 'foothill.pytest_plugin' in sys.modules\n"
        "    assert not [name for name in os.environ if 'ASCEND' in name or 'FOOTHILL' in name]\n"
        "    assert 'libascendcl' not in open('/proc/self/maps').read()\n"
    )
    finished = python("-m", "pytest", "--soc=mine", cwd=tmp_path)
    assert finished.returncode == 0, finished.stdout
    assert "Foothill" not in finished.stdout
    assert "--npu-check" in python("-m", "pytest", "--help", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--npu", "--soc", "H100"], "FOOTHILL_SOC"),
        (["--npu", "--npu-nan"], "--npu-nan needs --npu-check"),
        (["--npu-devices", "2"], "needs --npu or"),
        (["--npu-check", "--npu-suppressions", "missing"], "missing"),
        (["--npu-check", "--npu-json", "no/file"], "no/file"),
    ],
)
def test_a_bad_option_is_a_usage_error(run_suite, options, cause):
    finished = run_suite(*options)
    assert finished.returncode == USAGE_ERROR
    assert cause in finished.stdout
