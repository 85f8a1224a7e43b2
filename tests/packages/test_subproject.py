"""Foothill in another project's build, through add_subdirectory."""

import os
import re
import shlex

import pytest
from clients import ROOT, run

PARENT = ROOT / "tests/packages/parent"
WITH_FOOTHILL = f"-DFOOTHILL_SOURCES={ROOT}"
# Foothill's own options, and where its dependencies were found.
EXPECTED_IN_CACHE = re.compile(r"FOOTHILL_|Foothill_|(fmt|nlohmann_json|CLI11|Gloo)_DIR:")


def configure(folder, *options):
    run("cmake", "-G", "Ninja", "-S", PARENT, "-B", folder, *options, env=os.environ)
    return folder


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return configure(tmp_path_factory.mktemp("alone"))


@pytest.fixture(scope="module")
def parent(tmp_path_factory):
    return configure(tmp_path_factory.mktemp("parent"), WITH_FOOTHILL)


def compile_command(folder, target):
    commands = run("ninja", "-C", folder, "-t", "commands", target, env=os.environ).splitlines()
    (command,) = [line for line in commands if line.endswith("app.cpp")]
    return shlex.split(command)


def test_no_flag_reaches_the_parent(parent, alone):
    assert compile_command(parent, "unrelated") == compile_command(alone, "unrelated")
    include_paths = [f"-I{ROOT}/include", f"-I{ROOT}/include/aclnn"]
    include_paths += [f"-I{folder}" for folder in parent.glob("*/generated/include")]
    compiler, *arguments = compile_command(alone, "app")
    assert compile_command(parent, "app") == [compiler, *include_paths, *arguments]


def test_no_option_reaches_the_parent(parent, alone):
    def cache(folder):
        text = (folder / "CMakeCache.txt").read_text().replace(str(folder), "")
        return set(re.findall(r"^\w+:(?!INTERNAL).*", text, re.MULTILINE))

    assert [e for e in cache(parent) ^ cache(alone) if not EXPECTED_IN_CACHE.match(e)] == []


def test_no_file_or_test_reaches_the_parent(parent, alone):
    assert set(os.listdir(parent)) ^ set(os.listdir(alone)) == {"foothill"}
    assert "Total Tests: 1\n" in run("ctest", "--test-dir", parent, "-N", env=os.environ)


def test_nothing_is_installed_with_the_parent(parent, tmp_path):
    run("cmake", "--install", parent, "--prefix", tmp_path, env=os.environ)
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "share", tmp_path / "share/CMakeLists.txt"]


def test_the_parents_programs_run_and_are_checked():
    # Small, unoptimised and kept, since no other build has these objects.
    simd = "neon" if os.uname().machine == "aarch64" else "sse4"
    options = ["-DFOOTHILL_CORE_OPERATORS_ONLY=ON", f"-DFOOTHILL_SIMD_TARGETS={simd}"]
    options += ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0"]
    folder = configure(ROOT / "build/subproject", WITH_FOOTHILL, *options)
    run("cmake", "--build", folder, "--target", "app", "race", env=os.environ)
    assert run(folder / "app") == "1 0.5 0.25 0.125\n"
    report = run("ctest", "--test-dir", folder, "--output-on-failure", status=8, env=os.environ)
    assert "error stream-race" in report
