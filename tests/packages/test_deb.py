"""The Debian package, and the commands of the recipe for CI."""

import json
import os
import re
import shutil
from pathlib import Path

import clients
import pytest
from clients import CONSUMER, ROOT, WORKFLOWS, package, run

COMMAND = Path("/usr/bin/foothill")
(WORKFLOW,) = [each for each in WORKFLOWS if "ctest" in each]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    run("dpkg-deb", "--extract", package("foothill_*.deb"), folder)
    return folder


@pytest.fixture(scope="module")
def foothill():
    if os.getuid() != 0 or COMMAND.exists():
        pytest.skip("installs the package, so it needs root and a machine that has no Foothill")
    run("apt-get", "install", "--yes", package("foothill_*.deb"), env=os.environ)
    try:
        yield COMMAND
    finally:
        run("apt-get", "remove", "--yes", "foothill", env=os.environ)
    assert not COMMAND.is_symlink()
    assert not Path("/usr/lib/foothill").exists()


def test_only_the_command_lies_outside_the_tree(unpacked):
    files = [path for path in unpacked.rglob("*") if not path.is_dir()]
    outside = [path for path in files if not path.is_relative_to(unpacked / "usr/lib/foothill")]
    assert outside == [unpacked / "usr/bin/foothill"]


def test_depends_names_the_package_of_each_needed_library(unpacked):
    tree = unpacked / "usr/lib/foothill"
    assert not (tree / "lib64/bundled").exists()
    dynamic = run("readelf", "-d", *tree.glob("bin/*"), *tree.glob("lib64/*.so"))
    needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic))
    needed -= {path.name for path in tree.glob("lib64/*")}
    field = run("dpkg-deb", "--field", package("foothill_*.deb"), "Depends")
    files = {
        name: {Path(file).name for file in run("dpkg-query", "--listfiles", name).splitlines()}
        for name in (entry.split()[0] + ":" + architecture() for entry in field.split(","))
    }
    assert needed <= set().union(*files.values())
    assert all(needed & provided for provided in files.values()), field


def architecture():
    return run("dpkg", "--print-architecture").strip()


def test_the_cpp_examples(foothill, tmp_path):
    clients.assert_runs_the_examples(foothill, tmp_path)


def test_the_pytorch_example(foothill):
    clients.assert_trains(foothill)


def test_the_distributed_example(foothill):
    clients.assert_trains_on_two_ranks(foothill)


def test_the_whole_interface_is_there(foothill):
    clients.assert_has_the_whole_interface(foothill)


def test_other_programs_do_not_find_the_libraries(foothill, tmp_path):
    run("/sbin/ldconfig")
    assert "libascendcl" not in run("/sbin/ldconfig", "--print-cache")
    app = clients.build(foothill, CONSUMER / "app.cpp", tmp_path)
    assert "cannot open shared object file" in run(app, status=127)


@pytest.mark.parametrize(
    ("source", "findings"), [(CONSUMER / "app.cpp", 0), (ROOT / "examples/race.cpp", 1)]
)
def test_the_workflows_commands(foothill, tmp_path, source, findings):
    shutil.copy(source, tmp_path / "app.cpp")
    project = (CONSUMER / "CMakeLists.txt").read_text()
    project += "enable_testing()\nadd_test(NAME app COMMAND app)\n"
    (tmp_path / "CMakeLists.txt").write_text(project)
    *building, checking = re.findall(r"- run: (foothill .*)", WORKFLOW)
    for step in building:
        run("sh", "-c", step, cwd=tmp_path)
    ctests_failure = 8
    run("sh", "-c", checking, cwd=tmp_path, status=ctests_failure if findings else 0)
    (log,) = json.loads((tmp_path / "foothill.sarif").read_text())["runs"]
    assert [result["ruleId"] for result in log["results"]] == ["stream-race"] * findings
