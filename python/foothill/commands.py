"""The commands that messages recommend, ready to be pasted."""

import shlex
import shutil
import sys
from importlib import metadata

from foothill import pairs
from foothill.tree import installed_tree


def setup_command(*options: str) -> str:
    foothill = "foothill" if shutil.which("foothill") else str(installed_tree() / "bin/foothill")
    return shlex.join([foothill, "setup", "--python", sys.executable, *options])


def replacing_command(torch: metadata.Distribution, version: str = pairs.DEFAULT_TORCH) -> str:
    """Puts another PyTorch in place of this one. pip must not overwrite conda's files."""
    if not pairs.is_from_conda(torch):
        return setup_command("--torch", version)
    conda = next(filter(shutil.which, ("micromamba", "mamba")), "conda")
    install = [conda, "install", "-p", sys.prefix, "-c", "conda-forge", f"pytorch-cpu={version}"]
    return f"{shlex.join(install)} && {setup_command()}"
