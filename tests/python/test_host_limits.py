"""A program keeps its memory and its findings under the limits that its host sets."""

import sys

import pytest

from harness.command import FINDINGS, foothill

PROLOGUE = """
import ctypes, mmap, os, resource, signal, sys
lib = ctypes.CDLL("libascendcl.so")
MIB = 1 << 20
assert lib.aclrtSetDevice(0) == 0

def allocate(size):
    pointer = ctypes.c_void_p()
    assert lib.aclrtMalloc(ctypes.byref(pointer), ctypes.c_size_t(size), 0) == 0
    return pointer
"""


def run(*words, program):
    return foothill(*words, sys.executable, "-c", PROLOGUE + program)


@pytest.mark.parametrize("verb", ["run", "check"])
def test_freed_memory_gives_its_addresses_back_under_an_address_limit(verb):
    program = """
in_use = int(open("/proc/self/statm").read().split()[0]) * mmap.PAGESIZE
resource.setrlimit(resource.RLIMIT_AS, (in_use + 1024 * MIB,) * 2)
for _ in range(9):
    assert lib.aclrtFree(allocate(100 * MIB)) == 0
    start, size, zero = ctypes.c_void_p(), ctypes.c_size_t(100 * MIB), ctypes.c_size_t(0)
    assert lib.aclrtReserveMemAddress(ctypes.byref(start), size, zero, None, zero) == 0
    assert lib.aclrtReleaseMemAddress(start) == 0
mmap.mmap(-1, 900 * MIB)
"""
    finished = run(verb, program=program)
    assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize(
    ("mistake", "options", "status", "summary"),
    [
        ("lib.aclrtFree(8)", [], FINDINGS, "errors that the temporary folder had no room to count"),
        ("allocate(8)", ["--strict"], FINDINGS, "no errors and warnings that the temporary folder"),
        ("allocate(8)", [], 0, "no errors and warnings that the temporary folder"),
    ],
)
def test_a_finding_counts_though_no_file_can_grow(mistake, options, status, summary):
    program = f"""
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
if os.fork() == 0:
    {mistake}
else:
    os.wait()
"""
    finished = run("check", *options, program=program)
    assert finished.returncode == status
    assert f"the check found {summary}" in finished.stderr
