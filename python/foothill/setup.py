"""`foothill setup`: installs a supported pair of PyTorch and torch-npu beside this interpreter."""

import importlib.util
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from foothill import pairs
from foothill.commands import replacing_command
from foothill.diagnosis import trial_failure

OWN_FAILURE = 125
# What torch-npu imports beyond PyTorch's own dependencies.
NEEDED = ("numpy", "pyyaml")
# Python runs a line of a .pth file that starts with "import".
PATH_LINE = 'import os, sys; os.environ.get("ASCEND_HOME_PATH") and sys.path.append({!a})\n'


class SetupError(Exception):
    pass


def tell(message: str) -> None:
    print(f"foothill: {message}", file=sys.stderr, flush=True)


def pip(action: str, *words: str) -> None:
    """uv makes environments that have no pip."""
    if importlib.util.find_spec("pip") is None and shutil.which("uv"):
        command = ["uv", "pip", action, "--python", sys.executable, *words]
    else:
        confirmation = ["--yes"] if action == "uninstall" else []
        command = [sys.executable, "-m", "pip", action, *confirmation, *words]
    tell(shlex.join(command))
    if subprocess.run(command, check=False).returncode != 0:
        raise SetupError("the command above failed")


def install_torch(wanted: str) -> str:
    """Returns its series. An installed PyTorch is replaced only if `wanted` names another."""
    torch, torch_npu = pairs.installed("torch"), pairs.installed("torch_npu")
    if torch and (not wanted or wanted == pairs.series(torch.version)):
        if reason := pairs.unsuitable(torch):
            raise SetupError(f"{reason}; to replace it, run: {replacing_command(torch)}")
        return pairs.series(torch.version)
    if torch and pairs.is_from_conda(torch):
        raise SetupError(f"conda installed this PyTorch; run: {replacing_command(torch, wanted)}")
    if not wanted and torch_npu and pairs.series(torch_npu.version) in pairs.SUPPORTED:
        wanted = pairs.series(torch_npu.version)
    wanted = wanted or pairs.DEFAULT_TORCH
    pip("install", f"torch=={wanted}.*")
    return wanted


def install_torch_npu(series: str) -> None:
    """Without its dependencies, since it asks for one particular build of PyTorch."""
    present = pairs.installed("torch_npu")
    is_supported = present is not None and present.version in pairs.SUPPORTED[series]
    if present and is_supported and pairs.is_apart(present):
        return
    version = present.version if present and is_supported else pairs.SUPPORTED[series][-1]
    site = Path(sysconfig.get_path("platlib"))
    # The present one stays until the new one has arrived.
    with tempfile.TemporaryDirectory(dir=site) as folder:
        pip("install", "--no-deps", "--target", f"{folder}/new", f"torch-npu=={version}")
        if (site / pairs.APART).exists():
            (site / pairs.APART).rename(f"{folder}/old")
        Path(folder, "new").rename(site / pairs.APART)
    (site / f"{pairs.APART}.pth").write_text(PATH_LINE.format(str(site / pairs.APART)))
    if present and not pairs.is_apart(present):
        pip("uninstall", "torch-npu")


def set_up(wanted: str) -> str:
    if wanted and wanted not in pairs.SUPPORTED:
        raise SetupError(f"--torch is {wanted!r}; choose among {', '.join(pairs.SUPPORTED)}")
    is_managed = Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists()
    if is_managed and sys.prefix == sys.base_prefix:
        raise SetupError(
            f"{sys.executable} is the system's Python; activate a virtual environment, or name "
            "one's interpreter with --python"
        )
    series = install_torch(wanted)
    if missing := [name for name in NEEDED if pairs.installed(name) is None]:
        pip("install", *missing)
    install_torch_npu(series)
    if failure := trial_failure():
        raise SetupError(f"torch-npu is installed, but does not work: {failure}")
    return f"PyTorch {series} and torch-npu work on Foothill in {sys.executable}"


def main(wanted: str) -> int:
    try:
        tell(set_up(wanted))
    except (SetupError, OSError) as error:
        tell(str(error))
        return OWN_FAILURE
    return 0
