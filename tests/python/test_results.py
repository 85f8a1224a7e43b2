"""Each operator against its reference."""

import pytest

from harness import shapes
from harness.case import TENSOR, TENSOR_LIST, names_of_type
from operators import OPERATORS

ALL = list(OPERATORS.values())
WITH_TWO_TENSORS = [each for each in ALL if len(names_of_type(each.name, TENSOR, TENSOR_LIST)) > 1]


def verifier(device, operator, shape_source, overlapping=False):
    return lambda random: operator.verify(
        device, operator.draw_case(random, shape_source, overlapping)
    )


@pytest.mark.parametrize("operator", ALL, ids=str)
def test_mixes_of_dtypes(device, share, operator):
    assert operator.signatures
    for signature in operator.some_signatures(share(operator, 4000, others=60)):
        operator.verify(device, operator.plain_case(signature))


@pytest.mark.parametrize("operator", ALL, ids=str)
def test_small_tensors(device, explore, operator):
    explore(verifier(device, operator, shapes.small), shrinking=40, plain=150)


@pytest.mark.parametrize("operator", ALL, ids=str)
def test_threaded_tensors(device, explore, operator):
    explore(verifier(device, operator, shapes.threaded), plain=10)


@pytest.mark.parametrize("operator", WITH_TWO_TENSORS, ids=str)
def test_output_overlapping_an_input(device, explore, operator):
    explore(verifier(device, operator, shapes.small, overlapping=True), shrinking=20, plain=100)
    explore(verifier(device, operator, shapes.threaded, overlapping=True), plain=5)


@pytest.mark.parametrize(
    "operator", [each for each in ALL if each.hard_calls is not tuple], ids=str
)
def test_hard_inputs(device, operator):
    cases = list(operator.hard_cases())
    assert cases
    for case in cases:
        operator.verify(device, case)
