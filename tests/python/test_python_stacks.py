"""Findings have Python's frames. PYTHONS names more interpreters, as `make test-pythons` does."""

import os
import sys

import pytest

from harness.command import FINDINGS, findings_in, foothill

PROGRAM = """\
import ctypes, sys, threading
library = ctypes.CDLL("libascendcl.so")
library.aclrtSetDevice(0)

def mistake():
    library.aclrtSynchronizeStream(ctypes.c_void_p(8))

def 生成器():
    yield mistake()

class Model:
    def __init__(self):
        [next(生成器()) for _ in "1"]

def touch():
    memory = ctypes.c_void_p()
    library.aclrtMalloc(ctypes.byref(memory), ctypes.c_size_t(8), 0)
    ctypes.c_char.from_address(memory.value).value

Model()
thread = threading.Thread(target=mistake)
thread.start()
thread.join()
touch()
for number in range(1, 4):
    exec(compile("\\n" * number + "mistake()", f"cell {number}.py", "exec"))
"""


@pytest.mark.parametrize("python", [sys.executable, *os.getenv("PYTHONS", "").split()])
def test_every_call_has_its_python_stack(tmp_path, python):
    program, report = tmp_path / "naïve 程序 🙂.py", tmp_path / "report"
    program.write_text(PROGRAM)
    finished = foothill("check", "--json", report, python, program)
    assert finished.returncode == FINDINGS
    findings = findings_in(report)
    stacks = [
        [
            (os.path.basename(frame["file"]), frame["line"], frame["function"])
            for frame in each["calls"][0]["stack"]
            if frame["function"] != "<listcomp>"
        ]
        for each in findings
        if each["level"] == "error"
    ]
    name = program.name
    mistake = (name, 6, "mistake")
    assert stacks == [
        [mistake, (name, 9, "生成器"), (name, 13, "__init__"), (name, 20, "<module>")],
        [mistake],
        [(name, 18, "touch"), (name, 24, "<module>")],
        *(
            [mistake, (f"cell {number}.py", number + 1, "<module>"), (name, 26, "<module>")]
            for number in (1, 2, 3)
        ),
    ]
    assert f"    at {program}:9 in 生成器\n" in finished.stderr
