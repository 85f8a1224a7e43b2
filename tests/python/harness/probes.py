"""What tests run in child processes."""

import ctypes
import hashlib
import os
import pickle
import platform
import sys
import tempfile

from harness.execution import attempt, execute
from harness.expectations import assert_memory_unchanged, canonical_bits
from pyacl import Device, Library, Tensor
from pyacl.dtypes import FLOAT32

# The word of glibc's fenv_t that controls vector arithmetic, and its bits for rounding upwards and
# for flushing subnormals.
_FLOAT_CONTROL = {"x86_64": (7, 0x4000 | 0x8040), "aarch64": (0, 0x400000 | 0x1000000)}


def start_up():
    """The errors, or Nones, of the first calls that a program might make."""
    library = Library()
    calls = [("aclInit", None), ("aclrtSetDevice", 0), ("aclnnInit", None)]
    return [attempt(library.call, *call) for call in calls]


def device_count():
    library, count = Library(), ctypes.c_uint32()
    library.call("aclrtGetDeviceCount", ctypes.byref(count))
    return count.value, [attempt(library.call, "aclrtSetDevice", n) for n in range(count.value + 1)]


def chip_and_outcomes(cases):
    with Device(Library()) as device:
        return device.chip, [execute(device, case) for case in cases]


def standard_error(cases):
    """What the library prints while it runs the cases."""
    with tempfile.TemporaryFile("w+") as file:
        os.dup2(file.fileno(), sys.stderr.fileno())
        chip_and_outcomes(cases)
        file.seek(0)
        return file.read()


def leave_work_queued():
    """A staged step holds the second product back on the host."""
    device, side = Device(Library()), 400
    a, b = (Tensor(device.allocate(4 * side**2).address, FLOAT32, (side, side)) for _ in range(2))
    for call in (("Mm", a, a, b, 0), ("Inverse", b, a), ("Mm", a, a, b, 0)):
        device.prepare(*call).plan().launch(device.stream)


def fingerprint(case, outcome):
    """Stands for an outcome, whichever NaNs it holds."""
    assert_memory_unchanged(case, outcome.storages, but_for_outputs=True)
    if outcome.error:
        return str(outcome.error)
    results = (canonical_bits(view.read(outcome.storages)) for view in case.outputs.values())
    return hashlib.sha256(b"".join(bits.tobytes() for bits in results)).digest()


def _round_up_and_flush_to_zero():
    word, bits = _FLOAT_CONTROL[platform.machine()]
    libm, environment = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(environment)
    environment[word] |= bits
    libm.fesetenv(environment)
    assert sys.float_info.min / 2 == 0
    assert 1 + sys.float_info.min > 1


def fingerprints(path, odd_float_mode):
    """Runs the cases pickled one after another in a file."""
    library = Library()
    if odd_float_mode:
        _round_up_and_flush_to_zero()
    results = []
    with Device(library) as device, path.open("rb") as file:
        while file.peek():
            case = pickle.load(file)
            results.append(fingerprint(case, execute(device, case)))
    return results
