"""The answer of `foothill check` to "will this run on my card?"."""

import json
import os
import sys
from pathlib import Path

import pytest

import pyacl
from harness.command import FINDINGS, foothill

PROLOGUE = """
import ctypes, os, subprocess, sys
from pyacl import AclError, Device, Library, Tensor, dtypes
device = Device(Library())
memory = device.allocate(3 << 20)
device.library.call("aclrtMemset", memory.address, 64, 0, 64)

def run(name, dtype, size=2):
    x = Tensor(memory.address, dtype, (size,))
    try:
        device.run(name, x, x)
    except AclError as error:
        print(error.status)
"""
MIXED = """
for size in 1, 2, 3:
    run("Abs", dtypes.FLOAT32, size)
run("Abs", dtypes.FLOAT16)
run("Expm1", dtypes.FLOAT64)  # refused
run("Neg", dtypes.INT16)
"""
EPILOGUE = "memory.close(); device.close()"


def check(folder, program, *options):
    (folder / "program.py").write_text(PROLOGUE + program)
    report = folder / "findings.jsonl"
    finished = foothill(
        *("check", "--json", report, *options, "--", sys.executable, folder / "program.py"),
        env={"PYTHONPATH": Path(pyacl.__file__).parents[1], "LC_ALL": "C.UTF-8"},
    )
    lines = [json.loads(line) for line in report.read_text().splitlines()]
    summaries = {line["chip"]: line for line in lines if line["type"] == "summary"}
    return finished, [line for line in lines if line["type"] == "finding"], summaries


def test_calls_are_counted_by_their_verdicts(tmp_path):
    finished, findings, summaries = check(tmp_path, MIXED + EPILOGUE)
    assert (finished.returncode, finished.stdout) == (0, ""), finished.stderr
    assert [(each["id"], each["level"]) for each in findings] == [("chip-limit", "warning")] * 2
    summary = summaries["Ascend910B3"]
    assert summary["counts"] == {"known": 2, "refused": 1, "doubtful": 1, "unknown": 0}
    assert {
        "operator": "aclnnExpm1",
        "arguments": [{"name": "self", "dtype": "float64"}, {"name": "out", "dtype": "float64"}],
        "verdict": "refused",
        "reason": "self has dtype float64, which Ascend910B3 refuses",
    } in summary["distinct_calls"]
    assert (summary["peak_memory"], summary["card_memory"]) == (3 << 20, int(60.97 * 2**30))
    text = " ".join(finished.stderr.split())
    assert "would this run on an Ascend910B3? No, it refuses some calls." in text
    assert "2 known to work, 1 refused, 1 doubtful, 0 unknown" in text
    assert "Peak memory 3 MiB of the card's 60.97 GiB" in text


def test_with_a_chip_a_refusal_is_an_error_at_its_line(tmp_path):
    finished, (error, warning), _ = check(tmp_path, MIXED + EPILOGUE, "--soc", "Ascend910B")
    assert (finished.returncode, finished.stdout) == (FINDINGS, "161002\n")
    assert "The run failed" not in finished.stderr
    assert (error["level"], warning["level"]) == ("error", "warning")
    assert error["advice"].startswith("convert it to bool, int64, float16, bfloat16 or float32")
    source = (tmp_path / "program.py").read_text().splitlines()
    frames = [each for each in error["calls"][0]["stack"] if each["function"] == "<module>"]
    assert source[frames[0]["line"] - 1].endswith("# refused")


def test_a_silent_source_gives_unknown(tmp_path):
    finished, findings, summaries = check(tmp_path, MIXED + EPILOGUE, "--soc", "Ascend310B")
    assert findings == []
    assert summaries["Ascend310B1"]["counts"]["unknown"] == 4
    assert "some calls are unknown" in finished.stderr
    assert "no source tells this card's size" in finished.stderr


def test_a_suppressed_finding_still_counts(tmp_path):
    (tmp_path / "known").write_text("chip-limit call=aclnnExpm1*\nchip-limit call=aclnnNeg*")
    options = ("--strict", "--suppressions", tmp_path / "known")
    finished, findings, summaries = check(tmp_path, MIXED + EPILOGUE, *options)
    assert (finished.returncode, findings) == (0, [])
    assert summaries["Ascend910B3"]["counts"]["refused"] == 1


def test_processes_add_up_by_chip_even_if_they_die(tmp_path):
    program = """
if len(sys.argv) == 1:
    run("Abs", dtypes.FLOAT32)
    for chip in "Ascend910B3", "Ascend310B":
        subprocess.run([sys.executable, __file__, "child"], env=os.environ | {"FOOTHILL_SOC": chip})
else:
    run("Abs", dtypes.FLOAT32)
    run("Abs", dtypes.FLOAT16)
    device.allocate(5 << 20)
    os.kill(os.getpid(), 9)
"""
    _, _, summaries = check(tmp_path, program + EPILOGUE, "--memory", "1G")
    assert [len(each["distinct_calls"]) for each in summaries.values()] == [2, 2]
    assert summaries["Ascend910B3"]["peak_memory"] == 8 << 20
    assert summaries["Ascend910B3"]["card_memory"] == 1 << 30


def test_what_foothill_lacks_is_listed(tmp_path):
    program = """
ctypes.CDLL("libaclnn_rand.so").aclnnHansEncodeGetWorkspaceSize()
legacy = ctypes.CDLL("libascendcl.so").aclopCompileAndExecute
legacy(b"Odd\\n\\x1b\\xff", 0, None, None, 0, None, None, None, 0, 0, None, None)
"""
    finished, _, summaries = check(tmp_path, program + EPILOGUE)
    missing = summaries["Ascend910B3"]["missing"]
    assert [each["name"] for each in missing] == [
        "aclnnHansEncode",
        "the legacy operator Odd\n\x1b\ufffd",
    ]
    assert missing[0]["file"] == str(tmp_path / "program.py")
    assert "Unknown, since Foothill lacks some operators" in finished.stderr
    assert r"Odd\x0a\x1b" in finished.stderr


@pytest.mark.parametrize(
    ("program", "answer", "sentence"),
    [
        ("", "yes", "Yes, as far as"),
        ("os.abort()", "unknown", "Unknown, since the run failed"),
        ("device.allocate(62 << 20)", "no", "it asked for 65 MiB of the card's 64 MiB"),
        ("try: device.allocate(62 << 20)\nexcept AclError: pass", "no", "memory is too small"),
        (
            "try: device.allocate(62 << 20)\n"
            "except AclError: memory.close(); memory = device.allocate(62 << 20)",
            "yes",
            "62 MiB of the card's 64 MiB",
        ),
        # Foothill's own check of the dtypes comes first in these.
        ("run('Expm1', dtypes.COMPLEX64)", "no", "self has dtype complex64, which Ascend910B3"),
    ],
)
def test_the_answer(tmp_path, program, answer, sentence):
    program = f"run('Abs', dtypes.FLOAT32)\n{program}\n{EPILOGUE}"
    finished, _, summaries = check(tmp_path, program, "--memory", "64M")
    assert summaries["Ascend910B3"]["answer"] == answer
    assert summaries["Ascend910B3"]["complete"] == (finished.returncode == 0)
    assert sentence in finished.stderr


def test_a_pipe_without_a_reader_does_not_hang_the_summary(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    (tmp_path / "program.py").write_text(
        f"import os; reader = os.open({str(pipe)!r}, os.O_RDWR)" + PROLOGUE + EPILOGUE
    )
    finished = foothill(
        *("check", "--json", pipe, "--", sys.executable, tmp_path / "program.py"),
        env={"PYTHONPATH": Path(pyacl.__file__).parents[1]},
    )
    assert finished.returncode == 0
    assert "lacks the summary" in finished.stderr
