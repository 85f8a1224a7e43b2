"""Operators that sum or compare rows of an embedding table."""

import itertools
import math

import numpy as np

from harness.entry import BadCall
from harness.expectations import Fault
from harness.values import Values, zeros
from operators.bounds import near, roundoff, sum_error
from operators.derived import INDEX_TYPES, alike, derived
from operators.indexed import (
    TWO,
    draw_from_either_end,
    flat_places,
    longs,
    summed,
    widened,
)
from operators.moving import call, counting
from pyacl.dtypes import FLOATS


def _generate_gradient(draw, types):
    *shape, width = draw.shape(min_rank=1)
    weights = draw.pick((1, 3, 11))
    return {
        "grad": draw.values(types["grad"], (*shape, width)),
        "indices": draw.indices(types["indices"], tuple(shape), weights),
        "numWeights": weights,
        "paddingIdx": draw.integer(-1, weights),
        "scaleGradByFreq": draw.one_in(2),
    }


def _gradient(arguments):
    grad, indices, weights = arguments["grad"], arguments["indices"], arguments["numWeights"]
    if fault := Fault.find(indices, weights):
        return fault
    index, table = indices.array.reshape(-1), zeros(grad.dtype, weights, grad.shape[-1])
    rows = widened(grad).reshape(index.size, grad.shape[-1])
    if arguments["scaleGradByFreq"]:
        rows = rows / np.bincount(index)[index, None].astype(rows.dtype)
    result = summed(table, flat_places(table.shape)[index], rows)
    result.array[np.arange(weights) == arguments["paddingIdx"]] = 0
    return result


_BAG_DATA = ("weight", "perSampleWeightsOptional", "out")
_BAG_INDICES = ("indices", "offsets", "offset2bagOut", "bagSizeOut", "maxIndicesOut")


def _bag_signatures():
    for dtype, mix in itertools.product(FLOATS, itertools.product(INDEX_TYPES, repeat=5)):
        for data in (_BAG_DATA, ("weight", "out")):
            yield dict.fromkeys(data, dtype) | dict(zip(_BAG_INDICES, mix, strict=True))


def _generate_bags(draw, types):
    count, *others = draw.shape(min_rank=1)
    rows, has_last = draw.integer(1, 9), draw.one_in(2)
    starts = np.sort(draw.generator.integers(0, count + 1, draw.integer(0, 4)))
    has_factors = "perSampleWeightsOptional" in types
    # Eighths, whose sums are exact in any order.
    numbers = draw.generator.integers(-4, 5, (rows, math.prod(others))) / 8
    factors = Values.of(types["weight"], draw.generator.integers(1, 4, count))
    return {
        "weight": Values.of(types["weight"], numbers),
        "indices": draw.indices(types["indices"], (count,), rows),
        "offsets": Values.of(types["offsets"], [0, *starts, *[count] * has_last]),
        "scaleGradByFreq": False,
        "mode": 0 if has_factors else draw.integer(0, 2),
        "sparse": False,
        "perSampleWeightsOptional": factors if has_factors else None,
        "includeLastOffset": has_last,
        "paddingIdx": draw.integer(-1, rows - 1),
    }


def _bags(arguments):
    weight, index, mode = arguments["weight"], arguments["indices"].array, arguments["mode"]
    if fault := Fault.find(arguments["indices"], weight.shape[0]):
        return fault
    offsets, rows = arguments["offsets"].array, widened(weight)[index]
    if factors := arguments["perSampleWeightsOptional"]:
        rows = rows * widened(factors)[:, None]
    bag = np.searchsorted(np.sort(offsets[1:]), np.arange(index.size), "right")
    count = offsets.size - arguments["includeLastOffset"]
    out = np.zeros((count, weight.shape[1]), rows.dtype)
    sizes, winners = np.zeros(count), np.zeros(out.shape)
    for b in range(count):
        members = (bag == b) & (index != arguments["paddingIdx"])
        sizes[b] = members.sum()
        if mode == 2 and sizes[b]:
            out[b], winners[b] = rows[members].max(0), index[members][rows[members].argmax(0)]
        elif sizes[b]:
            out[b] = rows[members].sum(0) / rows.dtype.type(sizes[b] if mode == 1 else 1)
    results = {
        "out": out,
        "offset2bagOut": bag,
        "bagSizeOut": sizes,
        "maxIndicesOut": winners if mode == 2 else sizes,
    }
    return {name: Values.of(arguments[name].dtype, array) for name, array in results.items()}


def _generate_renorm(draw, types):
    rows, *others = draw.shape(min_rank=1)
    numbers = draw.generator.uniform(-1, 1, (rows, max(math.prod(others), 1)))
    return {
        "self": Values.of(types["self"], numbers),
        "indices": draw_from_either_end(draw, types["indices"], (min(rows, 99),), rows),
        "maxNorm": draw.pick((0.3, 1.7, 1e9)),
        "normType": draw.pick((2.0, 1.0, 2.5, math.inf)),
    }


def _renorm(arguments):
    self, limit = arguments["self"], arguments["maxNorm"]
    table, index = self.array.astype(np.float64), arguments["indices"].array
    norms = np.linalg.norm(table[index], arguments["normType"], 1, keepdims=True)
    table[index] *= np.where(norms > limit, limit / (norms + 1e-7), 1)
    relative = 16 * roundoff(self.dtype) + 2 * sum_error(self.shape[1])
    return near(self.dtype, table, np.abs(table) * relative)


_GRADIENT = {"indices": TWO, "numWeights": 2, "paddingIdx": -1, "scaleGradByFreq": False}
_BAG = _GRADIENT | {
    "weight": counting(2, 3),
    "offsets": TWO,
    "mode": 0,
    "sparse": False,
    "includeLastOffset": False,
    "out": counting(2, 3),
    **dict.fromkeys(_BAG_INDICES[2:], TWO),
}
_BAD_BAGS = [
    BadCall("mode 3", ("mode",), _BAG | {"mode": 3}, "3"),
    BadCall(
        "weighted mean", ("mode",), _BAG | {"mode": 1, "perSampleWeightsOptional": counting(2)}
    ),
    BadCall("no last", ("offsets",), _BAG | {"offsets": longs(), "includeLastOffset": True}),
    BadCall("too few bags", ("out",), _BAG | {"out": counting(1, 3)}),
    BadCall("no room for winners", ("maxIndicesOut",), _BAG | {"mode": 2}),
    *(BadCall(name, (name,), _BAG | {name: longs(0)}) for name in _BAG_INDICES[2:]),
]


ENTRIES = [
    derived(
        "EmbeddingDenseBackward",
        alike("grad", "out", among=FLOATS, indices=("indices",)),
        _generate_gradient,
        _gradient,
        [
            BadCall(
                "too many", ("grad",), _GRADIENT | {"grad": counting(3, 3), "out": counting(2, 3)}
            )
        ],
        indices="indices",
    ),
    derived(
        "EmbeddingBag",
        alike(*_BAG_DATA, among=FLOATS, indices=_BAG_INDICES),
        _generate_bags,
        _bags,
        _BAD_BAGS,
        indices="indices",
        candidates=_bag_signatures,
        free_shapes=True,
    ),
    derived(
        "EmbeddingRenorm",
        alike("self", among=FLOATS, indices=("indices",)),
        _generate_renorm,
        _renorm,
        [BadCall("a vector", ("self",), call((2,), indices=TWO, maxNorm=1.0, normType=2.0))],
    ),
]
