"""What `foothill info` says of this interpreter's PyTorch and torch-npu."""

import json
import os
import platform
import re
import signal
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from importlib import metadata

from foothill import pairs
from foothill.commands import pairing_command, replacing_command, setup_command
from foothill.tree import command_path

TRIAL = "import torch, torch_npu; assert (torch.ones(2).npu() * 2).tolist() == [2, 2]"
TRIAL_SECONDS = 300
# The trial must not write to the user's trace or findings.
OUTPUT_SETTINGS = ("FOOTHILL_TRACE", "FOOTHILL_CHECK_JSON", "FOOTHILL_CHECK_LEDGER")


@dataclass
class Report:
    facts: list[tuple[str, str]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def trial_failure() -> str | None:
    """Runs one operator on the NPU. If that fails, says why, and what to do where that is known."""
    command = [command_path(), "run", "--", sys.executable, "-c", TRIAL]
    variables = {name: value for name, value in os.environ.items() if name not in OUTPUT_SETTINGS}
    try:
        trial = subprocess.run(
            command,
            env=variables,
            cwd="/",
            capture_output=True,
            errors="replace",
            timeout=TRIAL_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"it did not end within {TRIAL_SECONDS} seconds"
    if trial.returncode == 0:
        return None
    if trial.returncode < 0:
        uncaught = "".join(re.findall(r"what\(\):( .*)", trial.stderr)[:1])
        return f"Python died: {signal.strsignal(-trial.returncode)}{uncaught}"
    # PyTorch wraps the first exception in one that says little.
    lines = trial.stderr.splitlines()
    causes = [line for line in lines if line.partition(":")[0].endswith("Error")]
    cause = (causes or lines[-1:] or [f"status {trial.returncode}"])[0]
    if "Two accelerators" in trial.stderr:
        return f"{cause} Hide the GPU with CUDA_VISIBLE_DEVICES=, or install a CPU build of PyTorch"
    if cause.startswith("ModuleNotFoundError"):
        return f"{cause}; run: {setup_command()}"
    return cause


def mismatch(torch: metadata.Distribution | None, torch_npu: metadata.Distribution) -> str | None:
    if torch is None:
        return f"torch-npu is installed without PyTorch; run: {setup_command()}"
    if pairs.series(torch.version) != pairs.series(torch_npu.version):
        return (
            f"torch-npu {torch_npu.version} is for PyTorch {pairs.series(torch_npu.version)}, "
            f"not {torch.version}; run: {pairing_command(torch)}"
        )
    if pairs.known_crash(torch):
        return f"{pairs.unsuitable(torch)}; run: {replacing_command(torch)}"
    return None


def examine(tries_it: bool) -> Report:
    torch, torch_npu = pairs.installed("torch"), pairs.installed("torch_npu")
    report = Report([("Python", f'{platform.python_version()}, "{sys.executable}"')])
    report.facts.append(("PyTorch", torch.version if torch else "not installed"))
    if torch_npu is None:
        remedy = pairing_command(torch)
        report.facts.append(("torch-npu", f"not installed; for PyTorch programs, run: {remedy}"))
        return report

    problem = mismatch(torch, torch_npu)
    if tries_it and not problem and (failure := trial_failure()):
        problem = f"torch-npu does not work: {failure}"
    works = ", and x.npu() works" if tries_it and not problem else ""
    report.facts.append(("torch-npu", torch_npu.version + works))
    if problem or torch is None:
        report.errors.append(str(problem))
        return report

    if pairs.unsuitable(torch):
        report.warnings.append(f"{pairs.unsuitable(torch)}; run: {replacing_command(torch)}")
    elif torch_npu.version not in pairs.SUPPORTED[pairs.series(torch.version)]:
        report.warnings.append(
            f"torch-npu {torch_npu.version} has not been tested; run: {setup_command()}"
        )
    elif not pairs.is_apart(torch_npu):
        report.warnings.append(
            "`import torch` loads this torch-npu, and so fails outside Foothill; "
            f"to have it loaded only on Foothill, run: {setup_command()}"
        )
    return report


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def main(argument: str) -> None:
    report = examine(tries_it=argument == "try")
    report.facts = [(label, printable(text)) for label, text in report.facts]
    report.errors = list(map(printable, report.errors))
    report.warnings = list(map(printable, report.warnings))
    print(json.dumps(asdict(report)))
