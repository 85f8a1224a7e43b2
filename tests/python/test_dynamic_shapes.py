"""An output whose size depends on the data reports that size once the work is done."""

import ctypes

import pytest

from harness.execution import uploaded
from harness.placement import place
from harness.values import Values, zeros
from operators import OPERATORS
from pyacl.dtypes import BOOL, FLOAT32, INT64

SPARSE = Values.of(FLOAT32, [[0, 5, 0], [7, 7, 0]])
FLAT = {
    **dict.fromkeys(("sorted", "returnInverse", "returnCounts"), True),
    "dim": 1000,
    "out": zeros(FLOAT32, 6),
    "inverseOut": zeros(INT64, 2, 3),
    "countsOut": zeros(INT64, 6),
}
COLUMNS = FLAT | {
    "self": Values.of(FLOAT32, [[1, 1, 1], [7, 7, 0]]),
    "dim": -1,
    "out": zeros(FLOAT32, 2, 3),
    **dict.fromkeys(("inverseOut", "countsOut"), zeros(INT64, 3)),
}


def view_shape(library, descriptor):
    dims, rank = ctypes.POINTER(ctypes.c_int64)(), ctypes.c_uint64()
    library.call("aclGetViewShape", descriptor, ctypes.byref(dims), ctypes.byref(rank))
    return tuple(dims[: rank.value])


@pytest.mark.parametrize(
    ("operator", "arguments", "shapes"),
    [
        ("MaskedSelect", {"mask": SPARSE.to(BOOL), "out": zeros(FLOAT32, 6)}, {"out": (3,)}),
        ("MaskedSelect", {"mask": zeros(BOOL), "out": zeros(FLOAT32, 6)}, {"out": (0,)}),
        ("Nonzero", {"out": zeros(INT64, 6, 2)}, {"out": (3, 2)}),
        ("Nonzero", {"self": Values.of(BOOL, 1), "out": zeros(INT64, 1, 0)}, {"out": (1, 0)}),
        ("NonzeroV2", {"out": zeros(INT64, 2, 6)}, {"out": (2, 3)}),
        ("NonzeroV2", {"self": zeros(BOOL), "out": zeros(INT64, 0, 1)}, {"out": (0, 0)}),
        ("Unique2", FLAT, {"out": (3,), "countsOut": (3,)}),
        ("UniqueConsecutive", FLAT, {"out": (5,), "countsOut": (5,)}),
        ("UniqueConsecutive", COLUMNS, {"out": (2, 2), "countsOut": (2,)}),
    ],
)
def test_the_descriptor_shrinks(device, operator, arguments, shapes):
    case = place(operator, {"self": SPARSE} | arguments)
    OPERATORS[operator].verify(device, case)
    with (
        uploaded(device, case) as buffers,
        device.prepare(operator, *case.device_arguments(buffers).values()) as call,
    ):
        call.plan().launch(device.stream)
        device.synchronize()
        found = {name: view_shape(device.library, call.c_arguments[name]) for name in shapes}
    assert found == shapes
