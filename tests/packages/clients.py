"""What a user does with an installed `foothill` command."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CONSUMER = ROOT / "tests/python/consumer"
BARE = {"PATH": "/usr/bin:/bin", "LC_ALL": "C"}
FINDINGS = 66
WORKFLOWS = re.findall(r"```yaml\n(name: .*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)


def run(*command, status=0, env=BARE, **options):
    """Both outputs, as one text."""
    finished = subprocess.run(
        [str(word) for word in command],
        env={name: str(value) for name, value in env.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        **options,
    )
    assert finished.returncode == status, f"{command}\n{finished.stdout}"
    return finished.stdout


def package(pattern):
    found = list(Path(os.environ.get("PACKAGES", ROOT / "build/packages")).glob(pattern))
    if len(found) != 1:
        pytest.fail(f"{len(found)} files match {pattern}; run these tests by `make test-packages`")
    return found[0]


def tree_of(foothill):
    return Path(run(foothill, "run", "--", "printenv", "ASCEND_HOME_PATH").strip())


def build(foothill, source, folder, libraries=("opapi", "nnopbase", "ascendcl")):
    tree, program = tree_of(foothill), folder / source.stem
    paths = [f"-I{tree}/include", f"-L{tree}/lib64"]
    links = [f"-l{name}" for name in libraries]
    assert run("c++", "-std=c++20", "-g", source, *paths, *links, "-o", program) == ""
    return program


def assert_runs_the_examples(foothill, folder):
    tour = run(foothill, "run", "--", build(foothill, ROOT / "examples/tour.cpp", folder))
    assert tour.startswith("Device 0 is an Ascend910B3.\n")
    race = build(foothill, ROOT / "examples/race.cpp", folder)
    report = run(foothill, "check", "--", race, status=FINDINGS)
    assert "error stream-race" in report
    assert "race.cpp:" in report


def assert_trains(foothill):
    command = [foothill, "run", "--", sys.executable, ROOT / "examples/pytorch/train.py"]
    output = run(*command, env=BARE | {"PYTHONPATH": os.environ["TORCH_NPU"]})
    (last,) = [line for line in output.splitlines() if line.startswith("step 300:")]
    *_, loss, _, device = last.split()
    assert float(loss) < 0.01
    assert device == "npu:0"


def assert_trains_on_two_ranks(foothill):
    torchrun = [Path(sys.executable).with_name("torchrun"), "--nproc-per-node", 2]
    command = [foothill, "run", "--devices", 2, "--", *torchrun]
    script = ROOT / "examples/pytorch/train_distributed.py"
    output = run(*command, script, env=BARE | {"PYTHONPATH": os.environ["TORCH_NPU"]})
    first, *_, last = re.findall(r"step \d+: loss (\S+) over 2 ranks", output)
    assert float(last) < float(first) / 50


def assert_has_the_whole_interface(foothill):
    variables = BARE | {"PYTHONPATH": ROOT / "tools"}
    run(sys.executable, "-m", "compatibility", "check", tree_of(foothill), env=variables)
