"""What the references and generators of operators on caches share."""

import math
from dataclasses import dataclass

import numpy as np

from harness.entry import BadCall
from harness.expectations import Fault, Result
from harness.values import Values
from pyacl.dtypes import INT8


def sizes(draw, count, longest_row=64):
    """A number of tokens, and `count` small sizes. Threaded shapes give thousands of tokens."""
    total = math.prod(draw.shape())
    others = [draw.integer(1, round(longest_row ** (1 / count))) for _ in range(count)]
    return min(-(-total // math.prod(others)), 3000), *others


def padded_slots(draw, dtype, count, capacity):
    slots = draw.indices(dtype, (count,), capacity).array
    padding = draw.generator.random(count) < (draw.pick((0, 0.3)) if capacity else 1)
    return Values.of(dtype, np.where(padding, draw.pick((-1, -1, -7, -(2**31))), slots))


def padded_fault(indices, limit):
    """The fault of indices among which the negative ones are padding."""
    beyond = np.argwhere(indices.array >= limit)
    if not len(beyond):
        return None
    position = tuple(map(int, beyond[0]))
    return Fault(position, int(indices.array[position]), limit)


def block_shape(cache, is_nz):
    """The number of blocks, and the size of each."""
    return cache.shape[0], cache.shape[-2 if is_nz else 1]


def slot_in(cache, slot, is_nz):
    """A writable view of one slot of an array."""
    block, offset = divmod(int(slot), block_shape(cache, is_nz)[1])
    return cache[block, ..., offset, :] if is_nz else cache[block, offset]


def with_rows(cache, slots, rows, is_nz=False):
    """A copy of a paged cache, with each row in its slot."""
    cache = cache.copy()
    for slot, row in zip(slots, rows, strict=True):
        if slot >= 0:
            target = slot_in(cache, slot, is_nz)
            target[...] = row.reshape(target.shape)
    return cache


def normal(draw, dtype, *shape, deviation=1.0):
    """Finite values, for references that bound an error."""
    return Values.of(dtype, draw.generator.normal(0, deviation, shape))


def saturated(array):
    return np.nan_to_num(np.rint(array).clip(-128, 127)).astype(np.int8)


@dataclass(frozen=True)
class Between:
    """int8 elements that an error before their rounding may move from one number to the next."""

    lowest: np.ndarray
    highest: np.ndarray

    def check_output(self, case, outcome, view):
        nearest = view.read(outcome.storages).array.clip(self.lowest, self.highest)
        Result(Values(INT8, nearest)).check_output(case, outcome, view)


def bad_calls(call, *changes):
    """Each change is a label, the name of an argument of `call`, and its wrong value."""
    return [BadCall(label, (name,), call | {name: value}) for label, name, value in changes]
