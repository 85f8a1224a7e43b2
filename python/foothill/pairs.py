"""The supported pairs of PyTorch and torch-npu, and what an environment has of them."""

from __future__ import annotations

import sys
from importlib import metadata
from pathlib import Path

# By the first two numbers of their PyTorch. The last of each is the one that `setup` installs.
SUPPORTED = {
    "2.8": ["2.8.0.post5"],
    "2.9": ["2.9.1"],
    "2.10": ["2.10.0.post2", "2.10.0.post4", "2.10.0.post7"],
    "2.12": ["2.12.0.post3"],
    "2.13": ["2.13.0"],
    "2.14": ["2.14.0"],
}
DEFAULT_TORCH = "2.13"

# `import torch` loads torch-npu wherever it finds it, and fails if no toolkit is there. So `setup`
# installs torch-npu in this folder of site-packages, which is on the path only with a toolkit.
APART = "foothill-torch-npu"


def series(version: str) -> str:
    """Of 2.10.0+cpu, that is 2.10."""
    return ".".join(version.partition("+")[0].split(".")[:2])


def folders_apart() -> list[str]:
    return [str(Path(each, APART)) for each in sys.path if Path(each, APART).is_dir()]


def installed(name: str) -> metadata.Distribution | None:
    """The one that a program on Foothill would import."""
    return next(iter(metadata.distributions(name=name, path=sys.path + folders_apart())), None)


def is_apart(package: metadata.Distribution) -> bool:
    return Path(str(package.locate_file(""))).name == APART


def is_from_conda(package: metadata.Distribution) -> bool:
    return any(Path(str(package.locate_file(""))).glob("../../../conda-meta/pytorch-[0-9]*.json"))


def known_crash(torch: metadata.Distribution) -> str | None:
    """Why no torch-npu works with this build of a supported PyTorch."""
    if is_from_conda(torch) and series(torch.version) in ("2.8", "2.14"):
        return "conda-forge's build has another pybind11 than torch-npu, which then crashes"
    return None


def unsuitable(torch: metadata.Distribution) -> str | None:
    """Why this PyTorch has to be replaced."""
    if series(torch.version) not in SUPPORTED:
        return f"PyTorch {torch.version} is not supported, but {', '.join(SUPPORTED)} are"
    crash = known_crash(torch)
    return crash and f"PyTorch {torch.version} cannot be used: {crash}"
