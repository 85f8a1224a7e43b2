"""The entry point of `pytest --npu` and `pytest --npu-check`. Without those it does nothing."""

from __future__ import annotations

import copy
import os
import re
from typing import Any

import pytest

# The arguments of foothill.activate(), with the name of each value and its help.
SETTINGS = {
    "soc": ("NAME", "be this chip, such as Ascend310P; --soc is short for it"),
    "memory": ("SIZE", "a device's memory, such as 32G"),
    "device": ("cpu|cuda", "what stands in for the NPU"),
    "devices": ("N", "how many devices there are"),
    "threads": ("N", "threads for one operator"),
}
CHECKER_SETTINGS = {
    "strict": (None, "warnings fail a test too"),
    "workspace": (None, "demand real workspaces, and check their use"),
    "nan": (None, "report operators that make a NaN or an infinity from finite inputs"),
    "all_frames": (None, "show the frames of PyTorch, torch-npu and the interpreter too"),
    "suppressions": ("FILE", "ignore the findings listed here"),
    "json": ("FILE", "also write the findings here, as JSON Lines"),
}


def flag_of(setting: str) -> str:
    return "--npu-" + setting.replace("_", "-")


def add_options(parser: pytest.Parser, is_asked: bool) -> None:
    group = parser.getgroup("foothill", "Foothill, a stand-in for an Ascend NPU")
    # A project's --help must work even if it has its own --npu.
    if is_asked:
        group.addoption("--npu", action="store_true", help="run the tests on Foothill")
    text = "run the tests on Foothill, as --npu does, and fail those that have a finding"
    group.addoption("--npu-check", action="store_true", help=text)
    for setting, (value, text) in {**SETTINGS, **CHECKER_SETTINGS}.items():
        kind: dict[str, Any] = {"metavar": value} if value else {"action": "store_true"}
        group.addoption(flag_of(setting), help=text, **kind)


# Before any conftest.py, which may import torch. The options are added here and only on demand,
# since pytest would not start in a project that has one of the same name.
@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> None:
    given = {word.partition("=")[0] for word in args}
    own = {"--npu", "--npu-check", *map(flag_of, SETTINGS), *map(flag_of, CHECKER_SETTINGS)}
    is_asked = bool(given & own)
    if is_asked or given & {"-h", "--help"}:
        add_options(parser, is_asked)
    if not is_asked:
        return
    # Not an option of its own, which would clash with a project's --soc.
    if "--npu-soc" not in given:
        args[:] = [re.sub("^--soc(?==|$)", "--npu-soc", word) for word in args]
    # The earlier parse took the values of these options for paths of tests.
    options = parser.parse_known_args(args, namespace=copy.copy(early_config.option))
    early_config.known_args_namespace.file_or_dir = options.file_or_dir

    values = {name: getattr(options, f"npu_{name}") for name in (*SETTINGS, *CHECKER_SETTINGS)}
    settings = {name: value for name, value in values.items() if value not in (None, False)}
    # As under `foothill check`.
    checks = options.npu_check or os.environ.get("FOOTHILL_CHECK", "").strip() == "1"
    for name in settings:
        if name in CHECKER_SETTINGS and not checks:
            raise pytest.UsageError(f"{flag_of(name)} needs --npu-check")
        if not (options.npu or options.npu_check):
            raise pytest.UsageError(f"{flag_of(name)} needs --npu or --npu-check")
    if options.npu or options.npu_check:
        from foothill.pytest_session import NpuSession

        early_config.pluginmanager.register(NpuSession(checks, settings))
