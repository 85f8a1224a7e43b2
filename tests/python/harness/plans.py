"""What a call's plan holds. Only phase 1 runs, so the tensors need no memory."""

import ctypes
from functools import cache

import pytest

from harness.execution import uploaded
from pyacl import installed_tree


class PlanFacts(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_int64) for name in ("steps", "cuda_steps", "scratch_bytes", "summing_steps")
    )


@cache
def _library():
    path = installed_tree().parent / "libfoothill_plan_facts.so"
    if not path.exists():
        pytest.skip(f"needs {path}, which `make test-python` builds")
    return ctypes.CDLL(str(path))


def plan_facts(device, operator, arguments):
    library, facts = _library(), PlanFacts()
    with device.prepare(operator, *arguments) as call:
        executor = call.plan()
        library.foothill_plan_facts(ctypes.c_void_p(executor.handle), ctypes.byref(facts))
        executor.destroy()
    return facts


def facts_of_case(device, case):
    with uploaded(device, case) as buffers:
        return plan_facts(device, case.operator, case.device_arguments(buffers).values())
