"""The hooks of a pytest session on Foothill."""

from __future__ import annotations

import os
import re
import sys
from collections import Counter
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from foothill import pairs
from foothill.activation import ActivationError, activate, hand_over_findings
from foothill.commands import setup_command
from foothill.findings import Finding, FindingsFile
from foothill.tree import installed_tree

# The runtime's refusal of an operator, a mode or a dtype that an NPU may have. The line may start
# with an error code.
LACK = re.compile(r"(?:\w+: )?[^:\n]*Foothill lacks .*")
WARNING_PROPERTY = "foothill-warning"


def causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def lack_behind(error: BaseException) -> str | None:
    """A test that expected some other error has the refusal as the context of its own."""
    texts = (str(each) for each in causes(error) if isinstance(each, RuntimeError))
    return next((match[0].strip() for match in map(LACK.search, texts) if match), None)


def exception_info(error: BaseException) -> pytest.ExceptionInfo[BaseException]:
    try:
        raise error
    except BaseException:
        return pytest.ExceptionInfo.from_current()


def synchronise() -> Exception | None:
    """The device's fault, such as a bad index, which would otherwise strike a later test."""
    npu = sys.modules.get("torch_npu.npu")
    try:
        if npu is not None and npu.is_initialized():
            npu.synchronize()
    except RuntimeError as fault:
        return fault
    return None


class NpuSession:
    def __init__(self, checks: bool, settings: dict[str, Any]) -> None:
        try:
            self.file = FindingsFile(settings.pop("json", None)) if checks else None
            activate(check=checks, json=self.file.path if self.file else None, **settings)
        except (ActivationError, OSError) as error:
            raise pytest.UsageError(f"Foothill: {error}") from None
        # Otherwise a suite that picks its device would pass on the CPU.
        if pairs.installed("torch") and not pairs.installed("torch_npu"):
            raise pytest.UsageError(f"Foothill: torch-npu is not installed; run: {setup_command()}")
        self.is_strict = os.environ.get("FOOTHILL_CHECK_STRICT", "").strip() == "1"
        self.fault: Exception | None = None
        self.warnings: dict[str, list[str]] = {}

    def take_findings(self) -> tuple[str, list[Finding]]:
        """The text of those that fail a test, and the others."""
        findings = self.file.take() if self.file else []
        failing = [each.text for each in findings if each.is_error or self.is_strict]
        return "\n\n".join(failing), [each for each in findings if each.text not in failing]

    def pytest_report_header(self) -> str:
        chip = os.environ.get("FOOTHILL_SOC") or "any chip"
        checker = ", under the checker" if self.file else ""
        return f"Foothill: {installed_tree()}, as {chip}{checker}"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        hand_over_findings()
        failure, _ = self.take_findings()
        if failure and not report.failed:
            report.outcome, report.longrepr = "failed", failure

    # Last, so that what the checker prints is captured with the test's own output.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        yield
        self.fault = synchronise()
        hand_over_findings()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Iterator[None]:
        yield
        hand_over_findings()

    pytest_runtest_teardown = pytest_runtest_setup

    # After unittest's plug-in has put its result in `call`, and before the report is made of that.
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        fault, self.fault = self.fault, None
        if fault and call.excinfo is None:
            call.excinfo = exception_info(fault)
        failure, warnings = self.take_findings()
        item.user_properties.extend((WARNING_PROPERTY, each.text) for each in warnings)

        error = call.excinfo.value if call.excinfo else None
        has_failed = isinstance(error, (Exception, pytest.fail.Exception))
        if failure and has_failed:
            notes = [*getattr(error, "__notes__", ()), "\n" + failure]
            vars(error)["__notes__"] = notes
        elif failure:
            call.excinfo = exception_info(pytest.fail.Exception(failure, pytrace=False))
        elif error is not None and (lack := lack_behind(error)):
            skip = pytest.skip.Exception(lack).with_traceback(error.__traceback__)
            call.excinfo = exception_info(skip)

    @pytest.hookimpl(hookwrapper=True, specname="pytest_runtest_makereport")
    def pytest_pass_over_own_findings(self) -> Generator[None, Any, None]:
        """For a traceback, pytest prints the tensors among the arguments, even unwritten ones."""
        if (yield).get_result().longrepr is not None:
            hand_over_findings()
            self.take_findings()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        texts = [str(text) for name, text in report.user_properties if name == WARNING_PROPERTY]
        if texts:
            self.warnings[report.nodeid] = texts

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not self.warnings:
            return
        terminalreporter.section("Foothill's warnings, which fail a test with --npu-strict")
        # Each is shown once, whichever process and memory it concerns.
        first: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for test, texts in self.warnings.items():
            for text in texts:
                identity = "\n".join(re.findall(r"^    at .*|^  to fix it.*", text, re.MULTILINE))
                first.setdefault(identity, f"{test}\n{text}")
                counts[identity] += 1
        for identity, text in first.items():
            again = f"\n  and {counts[identity] - 1} more times" if counts[identity] > 1 else ""
            terminalreporter.write_line(f"{text}{again}\n")

    def pytest_unconfigure(self) -> None:
        """Passes on what the workers of pytest-xdist have found."""
        self.take_findings()
