"""An index out of range is reported by the next synchronisation, and harms nothing else."""

import numpy as np
import pytest

from harness import shapes
from harness.draw import Draw
from harness.execution import Outcome, attempt, download, uploaded
from harness.expectations import Fault
from harness.placement import place
from harness.values import Values, finite_range
from operators import OPERATORS
from pyacl.dtypes import INT64

pytestmark = pytest.mark.parametrize(
    "operator", [each for each in OPERATORS.values() if each.indices], ids=str
)


def with_index(operator, arguments, position, value):
    indices = arguments[operator.indices]
    array = indices.array.copy()
    array.flat[position] = value
    return arguments | {operator.indices: Values(indices.dtype, array)}


def bad_values(operator, arguments, position):
    probe = place(operator.name, with_index(operator, arguments, position, -1))
    limit, dtype = operator.expectation(probe).limit, arguments[operator.indices].dtype
    # The last two would pass for 0 if cut to 32 bits, or scaled by an element's size.
    return [
        limit,
        -1,
        -limit - 1,
        *finite_range(dtype),
        *([2**32, 2**62] if dtype == INT64 else []),
    ]


def test_each_kind_of_bad_value(device, operator):
    by_index_type = {signature[operator.indices]: signature for signature in operator.signatures}
    for signature in by_index_type.values():
        arguments = operator.plain_case(signature).logical_arguments()
        for position in (0, arguments[operator.indices].array.size - 1):
            for value in bad_values(operator, arguments, position):
                case = place(operator.name, with_index(operator, arguments, position, value))
                assert isinstance(operator.expectation(case), Fault)
                operator.verify(device, case)


@pytest.mark.parametrize(
    ("shape_source", "examples"), [(shapes.small, 60), (shapes.threaded, 6)], ids=["small", "big"]
)
def test_the_first_of_several_is_reported(device, explore, operator, shape_source, examples):
    def check(random):
        draw = Draw(random, shape_source)
        arguments = operator.draw_arguments(draw)
        count = arguments[operator.indices].array.size
        positions = draw.generator.integers(count, size=draw.pick((1, 2, 9))) if count else []
        for position, value in zip(positions, -1 - np.arange(9), strict=False):
            arguments = with_index(operator, arguments, position, value)
        operator.verify(device, place(operator.name, arguments, draw, overlapping=draw.one_in(4)))

    explore(check, plain=examples)


def test_the_stream_reports_its_first_fault_once_and_works_afterwards(device, operator):
    good = operator.plain_case()
    first, second = (
        place(operator.name, with_index(operator, good.logical_arguments(), 0, value))
        for value in (-71, -72)
    )
    with uploaded(device, first) as buffers, uploaded(device, second) as later_buffers:
        for case, memory in ((first, buffers), (second, later_buffers)):
            with device.prepare(operator.name, *case.device_arguments(memory).values()) as call:
                call.plan().launch(device.stream)
        error = attempt(device.synchronize)
        operator.expectation(first).check(first, Outcome(download(buffers), error))
    assert attempt(device.synchronize) is None
    operator.verify(device, good)
