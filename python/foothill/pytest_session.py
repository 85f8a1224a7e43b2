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
from foothill.activation import ActivationError, activate, hand_over_findings, mute_findings
from foothill.commands import setup_command
from foothill.findings import Finding, findings_file
from foothill.tree import installed_tree

# The runtime's refusal of an operator, a mode or a dtype that an NPU may have. The line may start
# with an error code.
LACK = re.compile(r"(?:\w+: )?[^:\n]*Foothill lacks .*")
WARNING_PROPERTY = "foothill-warning"


def lack_behind(error: BaseException | None) -> str | None:
    """The refusal that is this error or its cause. Not one that a fallback has caught and handled,
    nor one that came while an assertion was already failing."""
    # pytest.raises(match=...) has got the refusal in place of the error that it expected.
    if isinstance(error, AssertionError) and str(error).startswith("Regex pattern did not match"):
        error = error.__context__
    seen = []
    while error is not None and error not in seen:
        if isinstance(error, RuntimeError) and (match := LACK.search(str(error))):
            return None if isinstance(error.__context__, AssertionError) else match[0].strip()
        seen.append(error)
        error = error.__cause__
    return None


def exception_info(error: BaseException) -> pytest.ExceptionInfo[BaseException]:
    try:
        raise error
    except BaseException:
        return pytest.ExceptionInfo.from_current()


def synchronise() -> Exception | None:
    """A device's fault, such as a bad index, which would otherwise strike a later test."""
    npu = sys.modules.get("torch_npu.npu")
    if npu is None or not npu.is_initialized():
        return None
    fault = None
    for device in range(npu.device_count()):
        try:
            # Synchronising a device that no test has used would start it.
            if npu.memory_reserved(device) > 0:
                npu.synchronize(device)
        except RuntimeError as error:
            fault = error
    return fault


class NpuSession:
    def __init__(self, checks: bool, settings: dict[str, Any]) -> None:
        try:
            self.file = findings_file() if checks else None
            if self.file and "json" in settings:
                self.file.copy_to(settings.pop("json"))
            activate(check=checks, json=self.file.path if self.file else None, **settings)
        except (ActivationError, OSError) as error:
            raise pytest.UsageError(f"Foothill: {error}") from None
        # Otherwise a suite that picks its device would pass on the CPU.
        if pairs.installed("torch") and not pairs.installed("torch_npu"):
            raise pytest.UsageError(f"Foothill: torch-npu is not installed; run: {setup_command()}")
        self.is_strict = os.environ.get("FOOTHILL_CHECK_STRICT", "").strip() == "1"
        self.fault: Exception | None = None
        self.outside_tests: list[str] = []
        self.warnings: dict[str, list[str]] = {}

    def take_findings(self) -> tuple[str, list[Finding]]:
        """The text of those that fail a test, and the others."""
        findings = self.file.take() if self.file else []
        failing = [each.text for each in findings if each.is_error or self.is_strict]
        return "\n\n".join(failing), [each for each in findings if each.text not in failing]

    def take_findings_outside_tests(self) -> None:
        hand_over_findings()
        failure, warnings = self.take_findings()
        if failure:
            self.outside_tests.append(failure)
        if warnings:
            self.warnings.setdefault("(no test)", []).extend(each.text for each in warnings)

    # A worker of pytest-xdist shows none of these, but its controller imports the same conftest.py.
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        self.take_findings_outside_tests()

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

    pytest_runtest_teardown = pytest_runtest_call

    # Synchronising here would hide a race between a fixture and its test.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Iterator[None]:
        yield
        hand_over_findings()

    # After unittest's plug-in has put its result in `call`, and before the report is made of that.
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        fault, self.fault = self.fault, None
        if fault and call.excinfo is None:
            call.excinfo = exception_info(fault)
        failure, warnings = self.take_findings()
        item.user_properties.extend((WARNING_PROPERTY, each.text) for each in warnings)

        error = call.excinfo.value if call.excinfo else None
        has_failed = isinstance(error, (Exception, pytest.fail.Exception))
        # The test's own error may be the only one that it expects.
        expects_it = isinstance(error, pytest.xfail.Exception) or item.get_closest_marker("xfail")
        if failure and has_failed and not expects_it:
            notes = [*getattr(error, "__notes__", ()), "\n" + failure]
            vars(error)["__notes__"] = notes
        elif failure:
            call.excinfo = exception_info(pytest.fail.Exception(failure, pytrace=False))
        elif error is not None and (lack := lack_behind(error)):
            skip = pytest.skip.Exception(lack).with_traceback(error.__traceback__)
            call.excinfo = exception_info(skip)
        mute_findings(call.excinfo is not None)

    @pytest.hookimpl(hookwrapper=True, specname="pytest_runtest_makereport")
    def pytest_after_the_report(self, call: pytest.CallInfo[None]) -> Iterator[None]:
        """The checker was muted while pytest printed the tensors of a traceback."""
        yield
        if call.excinfo is not None:
            hand_over_findings()
            mute_findings(False)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        texts = [str(text) for name, text in report.user_properties if name == WARNING_PROPERTY]
        if texts:
            self.warnings[report.nodeid] = texts

    # Last, when the workers of pytest-xdist have exited.
    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workerinput"):
            if self.file:
                self.file.leave_the_rest_to_the_parent()
            return
        self.take_findings_outside_tests()
        if self.outside_tests and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.outside_tests:
            terminalreporter.section("Foothill's findings outside any test fail the run", red=True)
            terminalreporter.write_line("\n\n".join(self.outside_tests))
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
