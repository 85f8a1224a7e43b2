"""Does for a running process what `foothill run` does for a new one."""

from __future__ import annotations

import ctypes
import importlib.util
import os
import subprocess
import sys
from importlib import metadata
from typing import Literal

from foothill import pairs
from foothill.tree import command_path, installed_tree

_active_settings: dict[str, str] | None = None


class ActivationError(RuntimeError):
    """A setting is refused, or comes too late for this process."""


def activate(
    *,
    soc: str | None = None,
    memory: str | None = None,
    device: Literal["cpu", "cuda"] | None = None,
    devices: int | None = None,
    threads: int | None = None,
    check: bool = False,
    strict: bool = False,
    workspace: bool = False,
    nan: bool = False,
    all_frames: bool = False,
    suppressions: str | os.PathLike[str] | None = None,
    json: str | os.PathLike[str] | None = None,
) -> None:
    """Makes Foothill the NPU of this process, and of those that it starts.

    The arguments are the options of `foothill run`, and with `check=True` those of
    `foothill check`. Call it before torch-npu is imported. The same call again does nothing.
    """
    global _active_settings
    values = {
        "SOC": soc,
        "MEMORY": memory,
        "DEVICE": device,
        "DEVICE_COUNT": devices,
        "THREADS": threads,
        "CHECK_SUPPRESSIONS": suppressions and os.path.abspath(suppressions),
        "CHECK_JSON": json and os.path.abspath(json),
    }
    switches = {
        "CHECK": check,
        "CHECK_STRICT": strict,
        "CHECK_WORKSPACE": workspace,
        "CHECK_NAN": nan,
        "CHECK_ALL_FRAMES": all_frames,
    }
    settings = {f"FOOTHILL_{name}": str(each) for name, each in values.items() if each is not None}
    settings |= {f"FOOTHILL_{name}": "1" for name, is_on in switches.items() if is_on}
    if not check and any(name.startswith("FOOTHILL_CHECK_") for name in settings):
        raise ActivationError("the checker's options need check=True")
    if _active_settings is not None:
        if settings != _active_settings:
            raise ActivationError("Foothill is active with other settings; restart Python")
        return
    _require_in_time(settings)
    os.environ.update(_environment_with(settings))
    _active_settings = settings

    if runtime := _loaded_runtime():
        _keep_settings(runtime)

    # A cell that is run again with the same mistake must not look fixed.
    ipython = sys.modules.get("IPython")
    if check and ipython and (shell := ipython.get_ipython()):
        shell.events.register("post_run_cell", lambda result: hand_over_findings())

    parts = str(installed_tree() / "python/site-packages")
    sys.path.extend(each for each in (parts, *pairs.folders_apart()) if each not in sys.path)
    if importlib.util.find_spec("torch_npu") is None:
        _load_libraries()
        return
    sys.meta_path.insert(0, _LoadBeforeTorchNpu)
    # `import torch` has already looked for torch-npu, in vain.
    if "torch" in sys.modules:
        for entry in metadata.entry_points(group="torch.backends", name="torch_npu"):
            entry.load()()


def hand_over_findings() -> None:
    """Has the checker write the findings that it holds back, and report a repeated one anew."""
    if runtime := _loaded_runtime():
        runtime.foothill_hand_over_findings()


def mute_findings(is_muted: bool) -> None:
    if runtime := _loaded_runtime():
        runtime.foothill_mute_findings(is_muted)


def _require_in_time(settings: dict[str, str]) -> None:
    runtime = _loaded_runtime()
    if runtime is None and "torch_npu._C" in sys.modules:
        raise ActivationError("torch-npu has already loaded another toolkit; activate before that")
    changed = [name for name, value in settings.items() if os.environ.get(name) != value]
    if changed and runtime is not None and runtime.foothill_has_read_settings():
        raise ActivationError(
            f"the NPU is already in use, so {', '.join(changed)} cannot change; activate earlier"
        )


def _environment_with(settings: dict[str, str]) -> dict[str, str]:
    """The command validates the settings, and knows which other variables to set."""
    command = [command_path(), "run", "--", "env", "-0"]
    answer = subprocess.run(command, env=os.environ | settings, capture_output=True, check=False)
    if answer.returncode != 0:
        raise ActivationError(os.fsdecode(answer.stderr).strip().removeprefix("foothill: "))
    entries = (entry.partition("=") for entry in os.fsdecode(answer.stdout).split("\0"))
    return {name: value for name, _, value in entries if name}


def _runtime_path() -> str:
    return str(installed_tree() / "lib64/libascendcl.so")


def _loaded_runtime() -> ctypes.CDLL | None:
    """libascendcl.so, if the process has it. Loading it here could come before PyTorch."""
    try:
        return ctypes.CDLL(_runtime_path(), os.RTLD_NOLOAD)
    except OSError:
        return None


def _keep_settings(runtime: ctypes.CDLL) -> None:
    for name, value in (_active_settings or {}).items():
        runtime.foothill_keep_setting(name.encode(), os.fsencode(value))


def _load_libraries() -> ctypes.CDLL:
    """The loader read LD_LIBRARY_PATH when the process began, so it has to be shown each one."""
    runtime = ctypes.CDLL(_runtime_path())
    _keep_settings(runtime)
    load = runtime.foothill_load_by_name
    load.restype = ctypes.c_char_p
    for library in sorted(installed_tree().glob("lib64/*.so")):
        # Foothill loads its plug-ins itself.
        if not library.name.startswith("libfoothill_") and (cause := load(library.name.encode())):
            raise ActivationError(f"{library} cannot be loaded: {os.fsdecode(cause)}")
    return runtime


class _LoadBeforeTorchNpu:
    """An import hook that finds nothing. It waits until PyTorch has loaded its own libraries, so
    that PyTorch never gets Foothill's older copy of one, such as SLEEF."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "torch_npu._C":
            _load_libraries().foothill_withdraw_cuda_options()
