"""Operators that keep one of each run of equal elements."""

from functools import partial

import numpy as np

from harness.values import Values, zeros
from operators.derived import Prefix, derived
from operators.moving import draw_dim
from operators.reduced import small_numbers
from operators.reductions import ORDERED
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


def _generate_unique_slices(draw, types):
    shape = draw.shape(min_rank=1)
    dim = draw_dim(draw, len(shape))
    values = small_numbers(draw, types["self"], shape)
    if values.array.size:
        # Slices that are equal, or that differ in few places.
        few = values.array.take(draw.generator.integers(0, min(shape[dim], 3), shape[dim]), dim)
        changed = draw.generator.random(shape) < 0.5 * shape[dim] / values.array.size
        values = Values(values.dtype, np.where(changed, values.array, few))
    return {"self": values, "dim": dim, "sorted": draw.one_in(2), "returnInverse": draw.one_in(2)}


def _unique_slices(arguments):
    values, dim = arguments["self"], arguments["dim"]
    length = values.shape[dim]
    words = np.moveaxis(values.array, dim, -1).reshape(values.array.size // max(length, 1), length)
    # No NaN equals another, so of two slices with one in the same place the earlier comes first.
    ties = np.where(words != words, np.arange(length), 0)
    keys = [key for pair in zip(words, ties, strict=True) for key in pair] if length else []
    order = np.lexsort(keys[::-1]) if keys else np.arange(length)
    ordered = {"self": Values(values.dtype, values.array.take(order, dim)), "dim": dim}
    runs = _unique(ordered | {"returnInverse": True, "returnCounts": True}, is_consecutive=True)
    return runs | {"inverseOut": Values(INT64, runs["inverseOut"].array[order.argsort()])}


def _accepts_unique(types):
    counts = [types[key] for key in ("inverseOut", "countsOut") if key in types]
    return types["self"] == types["out"] in ORDERED and set(counts) == {INT64}


def _unique_entry(name, is_consecutive=False):
    return derived(
        name,
        _accepts_unique,
        partial(_generate_unique, is_consecutive=is_consecutive),
        partial(_unique, is_consecutive=is_consecutive),
    )


ENTRIES = [
    _unique_entry("Unique"),
    _unique_entry("Unique2"),
    _unique_entry("UniqueConsecutive", is_consecutive=True),
    derived("UniqueDim", _accepts_unique, _generate_unique_slices, _unique_slices),
]
