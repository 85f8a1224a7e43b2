"""`foothill setup`, and what `foothill info` says of Python. The packages are stand-ins."""

import re
import shlex
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pip
import pytest

from harness.command import FOOTHILL, OWN_FAILURE, bare_environment, foothill

ROOT = Path(__file__).parents[2]
TORCH = """
import importlib.util
if importlib.util.find_spec("torch_npu"):
    import torch_npu

class ones:
    def __init__(self, size): pass
    def npu(self): return self
    def __mul__(self, factor): return self
    def tolist(self): return [2, 2]
"""
TORCH_NPU = "import ctypes; ctypes.CDLL('libascendcl.so')"
PACKAGES = {
    "torch": (TORCH, ["2.10.0", "2.11.0", "2.13.0"]),
    "torch_npu": (TORCH_NPU, ["2.10.0.post1", "2.10.0.post2", "2.10.0.post7", "2.11.0", "2.13.0"]),
    "numpy": ("", ["2.0"]),
    "pyyaml": ("", ["6.0"]),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    for name, (code, versions) in PACKAGES.items():
        for version in versions:
            info = f"{name}-{version}.dist-info"
            files = {
                f"{name}/__init__.py": code,
                f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
                f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            }
            files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
            with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
                for file, text in files.items():
                    wheel.writestr(file, text)
    return folder


class Environment:
    def __init__(self, folder, index):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        self.python = folder / "bin/python"
        self.site = Path(sysconfig.get_path("purelib", vars={"base": folder}))
        (self.site / "pip").symlink_to(Path(pip.__file__).parent)
        self.index = index
        self.variables = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": index}

    def add(self, *packages):
        for package in packages:
            with zipfile.ZipFile(self.index / f"{package}-py3-none-any.whl") as wheel:
                wheel.extractall(self.site)

    def foothill(self, subcommand, *options):
        return foothill(subcommand, "--python", self.python, *options, env=self.variables)

    def info(self):
        finished = self.foothill("info")
        problems = re.findall(r"^(?:error|warning): (?!huge pages).*", finished.stdout, re.M)
        facts = {line[:11].strip(): line[11:] for line in finished.stdout.splitlines()}
        return finished.returncode, facts, problems

    def follow(self, advice):
        command, *words = shlex.split(advice.rpartition("run: ")[2])
        finished = foothill(*words, command=command, env=self.variables)
        assert finished.returncode == 0, finished.stderr

    def sees_torch_npu(self, *launcher):
        code = "import sys, torch; print('torch_npu' in sys.modules)"
        command = [*launcher, self.python, "-c", code]
        return subprocess.check_output(command, env=bare_environment()) == b"True\n"


@pytest.fixture
def environment(tmp_path, index):
    return Environment(tmp_path / "it's 环境", index)


def test_the_supported_wheels_are_those_that_are_tested():
    names = {}
    exec((ROOT / "python/foothill/pairs.py").read_text(), names)
    tested = re.search(r"TORCH_NPU_WHEELS \?= (.*)", (ROOT / "make/pytorch.mk").read_text())[1]
    assert [each for row in names["SUPPORTED"].values() for each in row] == tested.split()


def test_from_an_empty_environment(environment):
    status, facts, problems = environment.info()
    assert (status, facts["PyTorch"], problems) == (0, "not installed", [])
    environment.follow(facts["torch-npu"])
    status, facts, problems = environment.info()
    assert (status, facts["torch-npu"], problems) == (0, "2.13.0, and x.npu() works", [])
    assert environment.sees_torch_npu(FOOTHILL, "run")
    assert not environment.sees_torch_npu()
    assert "pip" not in environment.foothill("setup").stderr


@pytest.mark.parametrize(
    ("packages", "problem", "torch", "torch_npu"),
    [
        (["2.10.0", "2.13.0"], "error: .* is for PyTorch 2.13, not 2.10", "2.10.0", "2.10.0.post7"),
        (["2.11.0", "2.13.0"], "error: .* not 2.11.0", "2.13.0", "2.13.0"),
        ([None, "2.10.0.post2"], "error: .* without PyTorch", "2.10.0", "2.10.0.post2"),
        (["2.11.0", "2.11.0"], "warning: .* is not supported", "2.13.0", "2.13.0"),
        (["2.10.0", "2.10.0.post1"], "warning: .* not been tested", "2.10.0", "2.10.0.post7"),
        (["2.10.0", "2.10.0.post2"], "warning: .* fails outside", "2.10.0", "2.10.0.post2"),
    ],
)
def test_the_advice_fixes_the_problem(environment, packages, problem, torch, torch_npu):
    versions = zip(("torch", "torch_npu"), packages, strict=True)
    environment.add(*(f"{name}-{version}" for name, version in versions if version))
    status, _, (said,) = environment.info()
    assert re.match(problem, said)
    assert status == said.startswith("error")
    environment.follow(said)
    status, facts, problems = environment.info()
    assert (status, problems) == (0, [])
    assert (facts["PyTorch"], facts["torch-npu"]) == (torch, f"{torch_npu}, and x.npu() works")
    assert not environment.sees_torch_npu()


def test_an_installed_pytorch_is_replaced_only_on_request(environment):
    environment.add("torch-2.11.0")
    refusal = environment.foothill("setup")
    assert refusal.returncode == OWN_FAILURE
    assert refusal.stderr.endswith(" --torch 2.13\n")
    assert environment.info()[1]["PyTorch"] == "2.11.0"


def test_condas_pytorch_is_left_to_conda(environment):
    environment.add("torch-2.11.0")
    records = environment.python.parents[1] / "conda-meta"
    records.mkdir()
    (records / "pytorch-2.11.0-cpu.json").touch()
    assert "pytorch-cpu=2.13 && " in environment.foothill("setup", "--torch", "2.13").stderr
    assert environment.info()[1]["PyTorch"] == "2.11.0"


def test_a_failed_download_loses_nothing(environment, tmp_path):
    environment.add("torch-2.10.0", "torch_npu-2.10.0.post2", "numpy-2.0", "pyyaml-6.0")
    before = sorted(environment.site.iterdir())
    environment.variables["PIP_FIND_LINKS"] = tmp_path
    assert environment.foothill("setup").returncode == OWN_FAILURE
    assert sorted(environment.site.iterdir()) == before


@pytest.mark.parametrize(
    ("code", "cause"),
    [("import os; os.abort()", "Python died: Aborted"), ("raise OSError('\\033[2J')", "\\x1b[2J")],
)
def test_a_pair_that_fails_is_an_error(environment, code, cause):
    environment.add("torch-2.13.0", "torch_npu-2.13.0")
    (environment.site / "torch_npu/__init__.py").write_text(code)
    status, _, (problem,) = environment.info()
    assert status == 1
    assert cause in problem


def test_bad_options_are_named(environment):
    assert "choose among 2.8, " in environment.foothill("setup", "--torch", "1.0").stderr
    finished = foothill("info", "--python", "/no/python")
    assert finished.returncode == 1
    assert 'error: "/no/python" is missing' in finished.stdout


def test_a_machine_without_python_and_a_plain_shell_are_no_problem():
    finished = foothill("info", env={"PATH": "/nowhere"})
    assert finished.returncode == 0
    assert re.search("^Shell +not set up", finished.stdout, re.M)
    assert not re.search("^(error|warning): (?!huge pages)", finished.stdout, re.M)
