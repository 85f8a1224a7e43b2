"""What the entries of operators on indices and masks share."""

import math

import numpy as np

from harness.expectations import Fault, last_writers
from harness.values import Values, widen_halves, zeros
from operators.derived import alike
from operators.moving import call, counting
from pyacl.dtypes import ALL, BOOL, COMPLEX, FLOAT32, FLOAT64, FLOATS, INT64, SIGNED, UINT8

ADDABLE = (*FLOATS, *SIGNED, *COMPLEX, UINT8, BOOL)
REAL = tuple(dtype for dtype in ALL if dtype not in COMPLEX)


def longs(*numbers):
    return Values.of(INT64, numbers)


def widened(values):
    return np.array(values.to(widen_halves(values.dtype)).array)


def summed(base, places, terms):
    """`base`, where each term is added to the element at its flat place, in order."""
    total = np.ascontiguousarray(widened(base)).reshape(-1)
    np.add.at(total, places.reshape(-1), np.broadcast_to(terms, places.shape).reshape(-1))
    return Values.of(base.dtype, total.reshape(base.shape))


def flat_places(shape):
    return np.arange(math.prod(shape)).reshape(shape)


def fault_from_either_end(index, size):
    is_wrapped = (index.array < 0) & (index.array >= -size)
    return Fault.find(Values.of(INT64, index.array + size * is_wrapped), size)


def draw_from_either_end(draw, dtype, shape, size):
    return Values.of(dtype, draw.indices(dtype, shape, 2 * size).array - size)


def put(self, places, values, accumulate):
    if accumulate:
        return summed(self, places, widened(values))
    last = last_writers(places.reshape(-1), self.array.size)
    result = self.array.flatten()
    result[last >= 0] = np.broadcast_to(values.array, places.shape).reshape(-1)[last[last >= 0]]
    return Values(self.dtype, result.reshape(self.shape))


def bad_positions():
    for bad in (4, -5):
        options = {"dim": 0, "value": counting(), "source": counting(2), "accumulate": False}
        yield call((4,), index=longs(-4, bad), **options)


TWO, ABSENT = longs(0, 1), zeros(FLOAT32, 0)
ALONG = call((2, 3), dim=0, index=TWO, source=counting(2, 3), alpha=zeros(FLOAT64))
only_moves = alike("self", "out", among=ALL, indices=("index", "indices", "repeats"))
adds_alike = alike("self", "source", "out", among=ADDABLE, indices=("index",))
