"""The installed tree that this package belongs to."""

from functools import cache
from pathlib import Path


@cache
def installed_tree() -> Path:
    """This package lies in the tree itself, or in the Python environment that holds the tree."""
    for folder in Path(__file__).resolve().parents:
        for tree in (folder, folder / "libexec/foothill"):
            if (tree / "lib64/libascendcl.so").exists():
                return tree
    raise FileNotFoundError(f"no libraries of Foothill lie above {__file__}; install it again")


def command_path() -> str:
    return str(installed_tree() / "bin/foothill")
