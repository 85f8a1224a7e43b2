"""Operators that keep one of each run of equal elements."""

from functools import partial

import numpy as np

from harness.values import Values, zeros
from operators.derived import Prefix, derived
from operators.moving import draw_dim
from operators.reduced import small_numbers
from operators.reductions import (
    ORDERED,
)
from pyacl.dtypes import INT64

_FLAT = 1000


def _generate_unique(draw, types, is_consecutive):
    values = small_numbers(draw, types["self"], draw.shape())
    if draw.one_in(2):
        values = Values.of(values.dtype, draw.generator.random(values.shape) < 0.03)
    has_dim = is_consecutive and values.array.size and values.shape and draw.one_in(2)
    flags = {name: draw.one_in(2) for name in ("sorted", "returnInverse", "returnCounts")}
    return {"self": values, "dim": draw_dim(draw, len(values.shape)) if has_dim else _FLAT} | flags


def _unique(arguments, is_consecutive):
    values, dim = arguments["self"], arguments.get("dim", _FLAT)
    source, axis = (values.array.reshape(-1), 0) if dim == _FLAT else (values.array, dim)
    length = source.shape[axis]
    order = np.arange(length) if is_consecutive else source.argsort(kind="stable")
    slices = np.moveaxis(source, axis, 0)[order]
    starts = np.ones(length, bool)
    starts[1:] = (slices[1:] != slices[:-1]).any(tuple(range(1, source.ndim)))
    runs = np.cumsum(starts) - 1
    inverse = runs[order.argsort()].reshape(values.shape if dim == _FLAT else -1)
    absent = zeros(INT64, 0)
    return {
        "out": Prefix.of(values.dtype, source.take(order[starts], axis), source.shape),
        "inverseOut": Values.of(INT64, inverse) if arguments["returnInverse"] else absent,
        "countsOut": Prefix.of(INT64, np.bincount(runs), (length,))
        if arguments.get("returnCounts")
        else absent,
    }


def _unique_entry(name, is_consecutive=False):
    def accepts(types):
        counts = [types[key] for key in ("inverseOut", "countsOut") if key in types]
        return types["self"] == types["out"] in ORDERED and set(counts) == {INT64}

    return derived(
        name,
        accepts,
        partial(_generate_unique, is_consecutive=is_consecutive),
        partial(_unique, is_consecutive=is_consecutive),
    )


ENTRIES = [
    _unique_entry("Unique"),
    _unique_entry("Unique2"),
    _unique_entry("UniqueConsecutive", is_consecutive=True),
]
