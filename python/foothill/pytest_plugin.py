"""The entry point of `pytest --npu` and `pytest --npu-check`. Without those it does nothing."""

from __future__ import annotations

import copy
from typing import Any

import pytest

# The arguments of foothill.activate(), with the name of each value and its help.
SETTINGS = {
    "soc": ("NAME", "be this chip, such as Ascend310P"),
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


def add_options(parser: pytest.Parser, given: set[str]) -> None:
    group = parser.getgroup("foothill", "Foothill, a stand-in for an Ascend NPU")
    group.addoption("--npu", action="store_true", help="run the tests on Foothill")
    group.addoption(
        "--npu-check", action="store_true", help="as --npu, and a finding fails its test"
    )
    for setting, (value, text) in {**SETTINGS, **CHECKER_SETTINGS}.items():
        flags = [flag_of(setting)]
        # A project's own --soc stays usable beside --npu-soc.
        if setting == "soc" and "--npu-soc" not in given and given & {"--soc", "-h", "--help"}:
            flags.append("--soc")
        kind: dict[str, Any] = {"metavar": value} if value else {"action": "store_true"}
        group.addoption(*flags, dest=f"npu_{setting}", help=text, **kind)


# Before any conftest.py, which may import torch. The options are added here and only on demand,
# since pytest would not start in a project that has one of the same name.
@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> None:
    given = {word.partition("=")[0] for word in args}
    own = {"--npu", "--npu-check", *map(flag_of, SETTINGS), *map(flag_of, CHECKER_SETTINGS)}
    if not given & (own | {"-h", "--help"}):
        return
    add_options(parser, given)
    # The earlier parse took the values of these options for paths of tests.
    options = parser.parse_known_args(args, namespace=copy.copy(early_config.option))
    early_config.known_args_namespace.file_or_dir = options.file_or_dir

    values = {name: getattr(options, f"npu_{name}") for name in (*SETTINGS, *CHECKER_SETTINGS)}
    settings = {name: value for name, value in values.items() if value not in (None, False)}
    for name in settings:
        if name in CHECKER_SETTINGS and not options.npu_check:
            raise pytest.UsageError(f"{flag_of(name)} needs --npu-check")
        if not (options.npu or options.npu_check):
            raise pytest.UsageError(f"{flag_of(name)} needs --npu or --npu-check")
    if options.npu or options.npu_check:
        from foothill.pytest_session import NpuSession

        early_config.pluginmanager.register(NpuSession(options.npu_check, settings))
