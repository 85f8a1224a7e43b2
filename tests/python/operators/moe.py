"""What the entries of the mixture-of-experts operators share."""

import math
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from harness import shapes
from harness.draw import Draw
from harness.entry import BadCall
from harness.expectations import DEVICE_FAULT, Fault, Result, assert_memory_unchanged
from harness.values import Values, zeros
from operators.bounds import roundoff
from operators.derived import derived
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32

REALS = (FLOAT32, FLOAT16, BFLOAT16)
UNIT = roundoff(FLOAT32)


class AnyFault(Fault):
    """A fault that is found in numbers which the operator has derived from its indices."""

    def __init__(self):
        super().__init__((), 0, 0)

    def check(self, case, outcome):
        assert outcome.error is not None, f"no error from {case}"
        assert outcome.error.status == DEVICE_FAULT, outcome.error
        assert_memory_unchanged(case, outcome.storages, but_for_outputs=True)


@dataclass(frozen=True)
class Integers(Result):
    """Integers, which may be off by the tolerance where rounding decides them."""

    def check_output(self, case, outcome, view):
        actual, expected = view.read(outcome.storages).array, self.values.array
        is_close = np.abs(actual.astype(np.int64) - expected) <= self.tolerance
        Result(Values(view.dtype, np.where(is_close, actual, expected))).check_output(
            case, outcome, view
        )


def sizes(draw, most_rows=400, most_elements=40_000):
    """A number of rows, and their length."""
    rows, *others = draw.shape(min_rank=2)
    width = min(math.prod(others), 1100)
    return min(rows, most_rows, most_elements // max(width, 1)), width


def numbers(draw, dtype, *shape):
    """None for an argument that is absent."""
    if dtype is None:
        return None
    if dtype in REALS:
        return Values.of(dtype, draw.generator.uniform(-2, 2, shape))
    return Values.of(dtype, draw.generator.integers(-128, 128, shape))


def wide(values):
    return values.array.astype(np.float64)


def typed(arguments, results):
    """The arrays in the dtypes of the outputs that are present. Results stay as they are."""
    return {
        name: result if isinstance(result, Result) else Values.of(arguments[name].dtype, result)
        for name, result in results.items()
        if arguments.get(name) is not None
    }


def to_bytes(array):
    return np.nan_to_num(np.rint(array)).clip(-128, 127)


def quantised_rows(rows):
    """Bytes, and a scale for each row, from f32."""
    scale = np.abs(rows).max(1, initial=0) / np.float32(127)
    return to_bytes(rows / scale[:, None]), scale


def example(operator):
    """Small valid arguments, of the first signature."""
    return operator.generate(Draw(Random(0), shapes.body_and_tail), operator.signatures[0])


def _longer(value):
    if isinstance(value, list):
        return [_longer(member) for member in value]
    return zeros(value.dtype, value.shape[0] + 2, *value.shape[1:])


def with_bad_calls(operator, *flaws):
    """A flaw is the name of a tensor, which gets more rows, or arguments, of which the first is to
    blame."""
    valid = example(operator)
    changes = [{flaw: _longer(valid[flaw])} if isinstance(flaw, str) else flaw for flaw in flaws]
    calls = [
        BadCall(f"{number} {next(iter(change))}", (next(iter(change)),), valid | change)
        for number, change in enumerate(changes)
    ]
    return replace(operator, bad_calls=calls)


def with_variations(operator, *changes):
    """Adds hard calls: each change maps valid arguments to those that it replaces."""

    def calls():
        valid = example(operator)
        return [valid | change(valid) for change in changes]

    return replace(operator, hard_calls=calls)


def with_first(name, value):
    def change(arguments):
        array = arguments[name].array.copy()
        array.flat[0] = value
        return {name: Values(arguments[name].dtype, array)}

    return change


def entry(name, signatures, generate, reference, *flaws, **options):
    operator = derived(name, None, generate, reference, mixes=signatures, **options)
    return with_bad_calls(operator, *flaws)
