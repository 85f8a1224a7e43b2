"""The commands that messages recommend, ready to be pasted."""

import shlex
import shutil
import sys
from importlib import metadata

from foothill import pairs
from foothill.tree import command_path


def setup_command(*options: str) -> str:
    foothill = "foothill" if shutil.which("foothill") else command_path()
    return shlex.join([foothill, "setup", "--python", sys.executable, *options])


def replacing_command(torch: metadata.Distribution, version: str = pairs.DEFAULT_TORCH) -> str:
    """Puts another PyTorch in place of this one. pip must not overwrite conda's files."""
    if not pairs.is_from_conda(torch):
        return setup_command("--torch", version)
    conda = next(filter(shutil.which, ("micromamba", "mamba")), "conda")
    install = [conda, "install", "-p", sys.prefix, "-c", "conda-forge", f"pytorch-cpu={version}"]
    return f"{shlex.join(install)} && {setup_command()}"


def pairing_command(torch: metadata.Distribution | None) -> str:
    """Leads to a supported pair, and keeps this PyTorch if it can be a part of one."""
    return replacing_command(torch) if torch and pairs.unsuitable(torch) else setup_command()
