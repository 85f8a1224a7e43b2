"""The manylinux wheel with the C and C++ runtimes that it was linked against, under qemu."""

import os
import re
import sys
from pathlib import Path

import pytest
from clients import FINDINGS, ROOT, package, run

ARCH = os.environ.get("ARCH", "x86_64")
TOOLCHAIN = ROOT / f"build/manylinux-{ARCH}"
TRIPLE = f"{ARCH}-conda-linux-gnu"
SYSROOT = TOOLCHAIN / "gcc" / TRIPLE / "sysroot"


@pytest.fixture(scope="module")
def wheel():
    return package(f"foothill-*-py3-none-manylinux_*_{ARCH}.whl")


@pytest.fixture(scope="module")
def tree(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    platform = wheel.stem.rpartition("-")[2]
    options = ["--no-index", "--only-binary=:all:", "--platform", platform, "--target", folder]
    run(sys.executable, "-m", "pip", "install", *options, wheel)
    return folder / "libexec/foothill"


@pytest.fixture(scope="module")
def on_oldest(tree):
    """Runs a program with glibc 2.28 and GCC 8's libstdc++."""
    cxx_runtime = next(TOOLCHAIN.glob("gcc8/**/libstdc++.so.6.0.25"))
    unwinder = next(TOOLCHAIN.glob("gcc/lib/gcc/*/*/libgcc_s.so.1"))
    libraries = [tree / "lib64", cxx_runtime.parent, SYSROOT / "lib64", unwinder.parent]
    emulator = [
        f"qemu-{ARCH}",
        "-L",
        SYSROOT,
        "-E",
        f"LD_LIBRARY_PATH={':'.join(map(str, libraries))}",
    ]

    def run_there(*command, status=0, **settings):
        variables = [word for item in settings.items() for word in ("-E", "=".join(item))]
        return run(*emulator, *variables, *command, status=status)

    return run_there


@pytest.fixture
def build(tree, tmp_path):
    def compile_it(source):
        program = tmp_path / source.stem
        paths = [f"-I{tree}/include", f"-L{tree}/lib64", f"-Wl,-rpath-link,{tree}/lib64"]
        links = ["-lhccl", "-lopapi", "-lnnopbase", "-lascendcl"]
        run(
            TOOLCHAIN / f"gcc/bin/{TRIPLE}-g++",
            "-std=c++20",
            "-g",
            source,
            *paths,
            *links,
            "-o",
            program,
        )
        return program

    return compile_it


def test_auditwheel_accepts_it(wheel):
    verdict = run(ROOT / "build/python-wheel/bin/auditwheel", "show", wheel)
    consistent = rf'consistent with the following platform tag: "manylinux_2_(\d+)_{ARCH}"'
    assert int(re.search(consistent, " ".join(verdict.split()))[1]) <= 28


def test_the_tour(on_oldest, build):
    assert on_oldest(build(ROOT / "examples/tour.cpp")).startswith("Device 0 is an Ascend910B3.\n")


def test_the_checker_names_a_line(on_oldest, build):
    report = on_oldest(build(ROOT / "examples/race.cpp"), status=FINDINGS, FOOTHILL_CHECK="1")
    assert "error stream-race" in report
    assert "race.cpp:31" in report


def test_an_exception_crosses_the_libraries(on_oldest, build):
    report = on_oldest(build(ROOT / "examples/tour.cpp"), status=1, FOOTHILL_SOC="Ascend310B")
    assert "Ascend310B1" in report.splitlines()[-1]


def test_the_gloo_plug_in(on_oldest, build):
    program = build(Path(__file__).with_name("allreduce.cpp"))
    assert on_oldest(program, HCCL_IF_IP="127.0.0.1") == "the sum is 3, with glibc 2.28\n"


def test_the_cuda_plug_in_loads(on_oldest, tree):
    facts = on_oldest(tree / "bin/foothill", "info")
    assert re.search(r"^CUDA +not available: .*no NVIDIA driver", facts, re.MULTILINE), facts


def test_the_python_parts_are_there(tree):
    for name in ("acl", "foothill", "foothill_vllm"):
        assert (tree / "python/site-packages" / name / "__init__.py").exists()
