"""Operators on the elements that a mask selects."""

import math

import numpy as np
import torch

from harness.entry import BadCall
from harness.expectations import Fault
from harness.values import Values, zeros
from operators.derived import Prefix, alike, derived
from operators.indexed import REAL, only_moves
from operators.moving import call, counting
from pyacl.dtypes import BOOL, INT64, UINT8

_MASKS = (BOOL, UINT8)


def _generate_masked(draw, types):
    shape = draw.shape()
    mask = draw.values(BOOL, draw.broadcastable_to(shape)).array * draw.pick((1, 128))
    is_select = "out" in types
    return {
        "self": draw.values(types["self"], draw.broadcastable_to(shape) if is_select else shape),
        "mask": Values.of(types["mask"], mask),
        "source": draw.values(types["self"], draw.pick((shape, (math.prod(shape) + 1,)))),
    }


def _masked_select(arguments):
    self = arguments["self"]
    elements, mask = np.broadcast_arrays(self.array, arguments["mask"].array != 0)
    return Prefix.of(self.dtype, elements[mask], (mask.size,))


def _masked_scatter(arguments):
    self, source = arguments["self"], arguments["source"].array.reshape(-1)
    mask = np.broadcast_to(arguments["mask"].array != 0, self.shape)
    if mask.sum() > source.size:
        return Fault(tuple(map(int, np.argwhere(mask)[source.size])), source.size, source.size)
    result = self.array.copy()
    result[mask] = source[: mask.sum()]
    return Values(self.dtype, result)


def _short_sources():
    for mask, count in (((0, 1, 1), 2), ((0, 1, 1), 1), ((0, 0, 0), 0)):
        yield call((3,), mask=Values.of(BOOL, mask), source=counting(count))


def _generate_nonzero(draw, types):
    values = draw.values(types["self"], draw.shape())
    array = np.where(draw.values(BOOL, values.shape).array, values.array, zeros(values.dtype).array)
    return {"self": Values(values.dtype, array)}


def _nonzero(order):
    def reference(arguments):
        array = arguments["self"].array
        found = torch.from_numpy(np.array(array != 0)).nonzero().numpy()
        return Prefix.of(INT64, found.T if order < 0 else found, (array.size, array.ndim)[::order])

    return reference


_BAD_MASK = BadCall("no broadcast", ("mask",), call((3,), mask=zeros(BOOL, 2), source=counting(3)))


ENTRIES = [
    derived(
        "MaskedSelect",
        lambda types: only_moves(types) and types["mask"] in _MASKS,
        _generate_masked,
        _masked_select,
        [_BAD_MASK],
    ),
    derived(
        "InplaceMaskedScatter",
        lambda types: alike("self", "source", among=REAL)(types) and types["mask"] in _MASKS,
        _generate_masked,
        _masked_scatter,
        [_BAD_MASK],
        _short_sources,
    ),
    derived("Nonzero", alike("out", among=(INT64,)), _generate_nonzero, _nonzero(1)),
    derived("NonzeroV2", alike("out", among=(INT64,)), _generate_nonzero, _nonzero(-1)),
]
