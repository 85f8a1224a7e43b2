"""Operators that read, write or add where indices or masks point."""

import itertools
import math
from dataclasses import replace

import numpy as np
import torch

from harness.entry import BadCall
from harness.expectations import Fault, last_writers
from harness.values import Values, widen_halves, zeros
from operators import scatter, scatter_nd
from operators.bounds import near, roundoff, sum_error
from operators.derived import INDEX_TYPES, Prefix, alike, derived
from operators.moving import call, counting, draw_dim, draw_fill, moved, with_size
from pyacl.dtypes import ALL, BOOL, COMPLEX, FLOAT32, FLOAT64, FLOATS, INT64, SIGNED, UINT8

_ADDABLE = (*FLOATS, *SIGNED, *COMPLEX, UINT8, BOOL)
_REAL = tuple(dtype for dtype in ALL if dtype not in COMPLEX)
_MASKS = (BOOL, UINT8)


def _longs(*numbers):
    return Values.of(INT64, numbers)


def _wide(values):
    return np.array(values.to(widen_halves(values.dtype)).array)


def _summed(base, places, terms):
    """`base`, where each term is added to the element at its flat place, in order."""
    total = np.ascontiguousarray(_wide(base)).reshape(-1)
    np.add.at(total, places.reshape(-1), np.broadcast_to(terms, places.shape).reshape(-1))
    return Values.of(base.dtype, total.reshape(base.shape))


def _places(shape):
    return np.arange(math.prod(shape)).reshape(shape)


def _generate_gather(draw, types):
    shape = draw.shape()
    dim = draw_dim(draw, len(shape))
    table = tuple(size + draw.one_in(4) for size in shape)
    if shape:
        table = with_size(table, dim, draw.pick((1, 3, shape[dim] + 1)))
    index = draw.indices(types["index"], shape, table[dim] if table else 1)
    return {"self": draw.values(types["self"], table), "dim": dim, "index": index}


def _gather(arguments):
    self, dim, index = arguments["self"], arguments["dim"], arguments["index"]
    positions = torch.from_numpy(np.array(index.array, np.int64))
    return Fault.find(index, (self.shape or (1,))[dim]) or moved(
        lambda numbers: numbers.gather(dim, positions), self
    )


def _scatter_add():
    """Scatter's entry, with the one way to combine."""
    (model,) = (entry for entry in scatter.ENTRIES if entry.name == "Scatter")
    return replace(
        model,
        name="ScatterAdd",
        reference=lambda arguments: model.reference(arguments | {"reduce": scatter.ADD}),
        bad_calls=[bad for bad in model.bad_calls if "empty" not in bad.label],
    )


def _generate_index_add(draw, types):
    self = draw.values(types["self"], draw.shape())
    dim = draw_dim(draw, len(self.shape))
    size = self.shape[dim] if self.shape else 1
    count = draw.pick((1, size, size + 2, 0)) if self.shape and size else size
    shape = with_size(self.shape, dim, count) if self.shape else ()
    return {
        "self": self,
        "dim": dim,
        "index": draw.indices(
            types["index"], () if count == 1 == draw.integer(0, 1) else (count,), size
        ),
        "source": draw.values(types["source"], shape),
        "alpha": Values.of(types["alpha"], draw.pick((1, 1, 2, 0))),
    }


def _index_add(arguments):
    self, dim, index, alpha = (arguments[name] for name in ("self", "dim", "index", "alpha"))
    places = _places(self.shape or (1,))
    if fault := Fault.find(index, places.shape[dim]):
        return fault
    terms = _wide(arguments["source"])
    if alpha.item() != 1 or alpha.dtype in COMPLEX:
        terms = terms * alpha.to(widen_halves(self.dtype)).array
    return _summed(self, places.take(index.array.reshape(-1), dim), terms)


def _generate_selection(draw, types):
    shape = draw.shape(min_rank=1)
    dims = [d for d, size in enumerate(shape) if size and draw.one_in(2)]
    if not dims:
        shape, dims = (shape[0] or 1, *shape[1:]), [0]
    count = min(math.prod(shape[d] for d in dims), 20_000)
    shapes = [(count,), (count // 2 + 1,), (), *([(2, count // 2 + 1)] * (len(shape) < 8))]
    joint = draw.pick(shapes + [(0,)] * (types["self"] not in INDEX_TYPES))
    indices = [zeros(types["self"], 0)] * (dims[-1] + 1)
    for d in dims:
        own = draw.broadcastable_to(joint)
        indices[d] = _draw_from_either_end(draw, types["indices"], own, shape[d])
    return {"self": draw.values(types["self"], shape), "indices": indices}


def _fault_from_either_end(index, size):
    is_wrapped = (index.array < 0) & (index.array >= -size)
    return Fault.find(Values.of(INT64, index.array + size * is_wrapped), size)


def _draw_from_either_end(draw, dtype, shape, size):
    return Values.of(dtype, draw.indices(dtype, shape, 2 * size).array - size)


def _selected_places(arguments):
    """The flat places of self[indices], or a Fault."""
    self, key = arguments["self"], []
    for index, size in zip(arguments["indices"], self.shape, strict=False):
        if index.shape == (0,) and index.dtype == self.dtype:
            key.append(slice(None))
            continue
        if fault := _fault_from_either_end(index, size):
            return fault
        key.append(index.array)
    return np.asarray(_places(self.shape)[tuple(key)])


def _index(arguments):
    self, places = arguments["self"], _selected_places(arguments)
    if isinstance(places, Fault):
        return places
    return Values(self.dtype, np.asarray(self.array.reshape(-1)[places]))


def _generate_put(draw, types):
    arguments = _generate_selection(draw, types)
    shape = draw.broadcastable_to(_selected_places(arguments).shape)
    # Small numbers can be cast to anything.
    is_cast = types["values"] != types["self"]
    values = (
        draw.indices(types["values"], shape, 99) if is_cast else draw.values(types["values"], shape)
    )
    accumulate = types["self"] in _ADDABLE and draw.one_in(2)
    return arguments | {"values": values, "accumulate": accumulate, "unsafe": draw.one_in(2)}


def _put(self, places, values, accumulate):
    if accumulate:
        return _summed(self, places, _wide(values))
    last = last_writers(places.reshape(-1), self.array.size)
    result = self.array.flatten()
    result[last >= 0] = np.broadcast_to(values.array, places.shape).reshape(-1)[last[last >= 0]]
    return Values(self.dtype, result.reshape(self.shape))


def _index_put(arguments):
    self, places = arguments["self"], _selected_places(arguments)
    if isinstance(places, Fault):
        return places
    return _put(self, places, arguments["values"].to(self.dtype), arguments["accumulate"])


def _selection(shape, indices, out=(2,), accumulate=False):
    options = {"values": counting(), "accumulate": accumulate, "unsafe": True}
    return call(shape, out, indices=indices, **options)


def _bad_indices():
    for bad, accumulate in itertools.product((4, -5, 2**62, -(2**63)), (False, True)):
        yield _selection((4,), [_longs(0, bad)], accumulate=accumulate)
        # The flat position would be a valid one.
        yield _selection((9, 4), [_longs(3, 3), _longs(0, bad)], accumulate=accumulate)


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
    rows = _wide(grad).reshape(index.size, grad.shape[-1])
    if arguments["scaleGradByFreq"]:
        rows = rows / np.bincount(index)[index, None].astype(rows.dtype)
    result = _summed(table, _places(table.shape)[index], rows)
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
    offsets, rows = arguments["offsets"].array, _wide(weight)[index]
    if factors := arguments["perSampleWeightsOptional"]:
        rows = rows * _wide(factors)[:, None]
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


def _generate_fill(draw, types):
    self = draw.values(types["self"], draw.shape())
    dim = draw_dim(draw, len(self.shape))
    size = (self.shape or (1,))[dim]
    shape = draw.pick(((), (size // 3 + 1,), (size,))) if size else (0,)
    index = _draw_from_either_end(draw, types["index"], shape, size)
    return {"self": self, "dim": dim, "index": index, "value": draw_fill(draw, types["value"])}


def _fill(arguments):
    self, dim, index = arguments["self"], arguments["dim"], arguments["index"]
    places = _places(self.shape or (1,))
    return _fault_from_either_end(index, places.shape[dim]) or _put(
        self, places.take(index.array.reshape(-1), dim), arguments["value"].to(self.dtype), False
    )


def _generate_flat_put(draw, types):
    self = draw.values(types["self"], draw.shape())
    shape = draw.pick((self.shape, (self.array.size // 2,)))
    return {
        "self": self,
        "index": _draw_from_either_end(draw, types["index"], shape, self.array.size),
        "source": draw.values(types["source"], shape[::-1]),
        "accumulate": draw.one_in(2),
    }


def _flat_put(arguments):
    self, index, source = arguments["self"], arguments["index"], arguments["source"]
    values = Values(source.dtype, source.array.reshape(-1))
    places = index.array.reshape(-1)
    return _fault_from_either_end(Values(index.dtype, places), self.array.size) or _put(
        self, places % max(self.array.size, 1), values, arguments["accumulate"]
    )


def _bad_positions():
    for bad in (4, -5):
        options = {"dim": 0, "value": counting(), "source": counting(2), "accumulate": False}
        yield call((4,), index=_longs(-4, bad), **options)


def _generate_repeats(draw, types, is_flat):
    self = draw.values(types["self"], draw.shape())
    dim = draw_dim(draw, len(self.shape))
    size = self.array.size if is_flat else (self.shape or (1,))[dim]
    repeats = draw.indices(types["repeats"], draw.pick(((size,), (size,), (1,), ())), 3)
    total = int(np.broadcast_to(repeats.array, size).sum())
    return {"self": self, "repeats": repeats, "dim": dim, "outputSize": total}


def _repeats(arguments):
    self, repeats, total = arguments["self"], arguments["repeats"], arguments["outputSize"]
    dim = arguments.get("dim", 0)
    source = np.atleast_1d(self.array) if "dim" in arguments else self.array.reshape(-1)
    shape = with_size(source.shape, dim, total)
    if 0 in shape:
        return zeros(self.dtype, *shape)
    ends = np.cumsum(np.broadcast_to(repeats.array, source.shape[dim]))
    chosen = np.searchsorted(ends, np.arange(total), "right")
    return (
        Fault.find(repeats, total + 1)
        or Fault.find(Values.of(INT64, ends), total + 1)
        or Fault.find(Values.of(INT64, chosen), ends.size)
        or Values(self.dtype, source.take(chosen, dim))
    )


def _generate_flat_repeats(draw, types):
    arguments = _generate_repeats(draw, types, is_flat=True)
    del arguments["dim"]
    return arguments


def _generate_one_hot(draw, types):
    shape, classes = draw.shape()[:7], draw.integer(0, 5)
    return {
        "self": draw.indices(types["self"], shape, classes + 1),
        "numClasses": classes,
        "onValue": draw.values(types["out"], (1,)),
        "offValue": draw.values(types["out"]),
        "axis": draw_dim(draw, len(shape) + 1),
    }


def _one_hot(arguments):
    is_on = arguments["self"].array[..., None] == np.arange(arguments["numClasses"])
    rows = np.where(is_on, arguments["onValue"].array, arguments["offValue"].array)
    return Values(arguments["out"].dtype, np.moveaxis(rows, -1, arguments["axis"]))


def _generate_renorm(draw, types):
    rows, *others = draw.shape(min_rank=1)
    numbers = draw.generator.uniform(-1, 1, (rows, max(math.prod(others), 1)))
    return {
        "self": Values.of(types["self"], numbers),
        "indices": _draw_from_either_end(draw, types["indices"], (min(rows, 99),), rows),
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


def _scatter_nd_update():
    """ScatterNd's calls, with its data as the output."""
    (model,) = scatter_nd.ENTRIES

    def renamed(arguments):
        return arguments | {"dataRef": arguments["data"]}

    def reference(arguments):
        data, indices = arguments["dataRef"], arguments["indices"]
        if fault := Fault.find(indices, np.array(data.shape[: indices.shape[-1]], np.int64)):
            return fault
        places = _places(data.shape)[tuple(np.moveaxis(indices.array, -1, 0))]
        return _put(
            data, np.broadcast_to(places, arguments["updates"].shape), arguments["updates"], False
        )

    return derived(
        "ScatterNdUpdate",
        alike("dataRef", "updates", among=ALL, indices=("indices",)),
        lambda draw, types: renamed(model.generate(draw, types | {"data": types["dataRef"]})),
        reference,
        [replace(bad, arguments=renamed(bad.arguments)) for bad in model.bad_calls],
        indices="indices",
    )


_TWO, _ABSENT = _longs(0, 1), zeros(FLOAT32, 0)
_ALONG = call((2, 3), dim=0, index=_TWO, source=counting(2, 3), alpha=zeros(FLOAT64))
_BAD_SELECTIONS = [
    BadCall("too many", ("indices",), _selection((4,), [_TWO, _TWO])),
    BadCall("none", ("indices",), _selection((4,), [_ABSENT], (4,))),
    BadCall("no broadcast", ("indices",), _selection((4, 4), [_TWO, _longs(0, 1, 2)])),
    BadCall("rank 9", ("indices",), _selection((1,) * 8, [zeros(INT64, 1, 1)])),
    BadCall("too many values", ("values",), _selection((4,), [_TWO]) | {"values": counting(3)}),
]
_BAD_MASK = BadCall("no broadcast", ("mask",), call((3,), mask=zeros(BOOL, 2), source=counting(3)))
_GRADIENT = {"indices": _TWO, "numWeights": 2, "paddingIdx": -1, "scaleGradByFreq": False}
_BAG = _GRADIENT | {
    "weight": counting(2, 3),
    "offsets": _TWO,
    "mode": 0,
    "sparse": False,
    "includeLastOffset": False,
    "out": counting(2, 3),
    **dict.fromkeys(_BAG_INDICES[2:], _TWO),
}
_BAD_BAGS = [
    BadCall("mode 3", ("mode",), _BAG | {"mode": 3}, "3"),
    BadCall(
        "weighted mean", ("mode",), _BAG | {"mode": 1, "perSampleWeightsOptional": counting(2)}
    ),
    BadCall("no last", ("offsets",), _BAG | {"offsets": _longs(), "includeLastOffset": True}),
    BadCall("too few bags", ("out",), _BAG | {"out": counting(1, 3)}),
    BadCall("no room for winners", ("maxIndicesOut",), _BAG | {"mode": 2}),
    *(BadCall(name, (name,), _BAG | {name: _longs(0)}) for name in _BAG_INDICES[2:]),
]
_BAD_REPEATS = BadCall("too few", ("repeats",), call((3,), repeats=_TWO, dim=0, outputSize=3))
_moves = alike("self", "out", among=ALL, indices=("index", "indices", "repeats"))
_adds = alike("self", "source", "out", among=_ADDABLE, indices=("index",))

ENTRIES = [
    _scatter_add(),
    derived(
        "Gather",
        _moves,
        _generate_gather,
        _gather,
        [
            BadCall("dim too high", ("dim",), call((2,), dim=1, index=_TWO), "1"),
            BadCall("another rank", ("index",), call((2, 3), (2,), dim=0, index=_TWO)),
            BadCall("too wide", ("index",), call((2, 3), (1, 4), dim=0, index=zeros(INT64, 1, 4))),
        ],
        indices="index",
    ),
    derived(
        "IndexAdd",
        lambda types: _adds(types) and (types["alpha"] in _REAL or types["self"] in COMPLEX),
        _generate_index_add,
        _index_add,
        [
            BadCall("dim too high", ("dim",), _ALONG | {"dim": 2}, "2"),
            BadCall("too few", ("source",), _ALONG | {"source": counting(1, 3)}),
        ],
        indices="index",
        candidates=lambda: (
            dict.fromkeys(("self", "source", "out"), dtype) | {"index": index, "alpha": alpha}
            for dtype, index, alpha in itertools.product(ALL, INDEX_TYPES, ALL)
        ),
    ),
    derived("Index", _moves, _generate_selection, _index, _BAD_SELECTIONS, _bad_indices),
    derived("IndexPutImpl", _moves, _generate_put, _index_put, _BAD_SELECTIONS, _bad_indices),
    derived(
        "MaskedSelect",
        lambda types: _moves(types) and types["mask"] in _MASKS,
        _generate_masked,
        _masked_select,
        [_BAD_MASK],
    ),
    derived(
        "InplaceMaskedScatter",
        lambda types: alike("self", "source", among=_REAL)(types) and types["mask"] in _MASKS,
        _generate_masked,
        _masked_scatter,
        [_BAD_MASK],
        _short_sources,
    ),
    derived("Nonzero", alike("out", among=(INT64,)), _generate_nonzero, _nonzero(1)),
    derived("NonzeroV2", alike("out", among=(INT64,)), _generate_nonzero, _nonzero(-1)),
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
    *(
        derived(name, _moves, _generate_fill, _fill, hard_calls=_bad_positions)
        for name in ("IndexFill", "InplaceIndexFill")
    ),
    derived(
        "InplacePut",
        _adds,
        _generate_flat_put,
        _flat_put,
        [BadCall("too many", ("source",), _ALONG | {"accumulate": False})],
        _bad_positions,
    ),
    derived("RepeatInterleave", _moves, _generate_flat_repeats, _repeats, [_BAD_REPEATS]),
    derived(
        "RepeatInterleaveWithDim",
        _moves,
        lambda draw, types: _generate_repeats(draw, types, is_flat=False),
        _repeats,
        [_BAD_REPEATS],
    ),
    derived(
        "OneHot",
        lambda types: (
            types["self"] in (*SIGNED, UINT8)
            and types["out"] == types["onValue"] == types["offValue"] in _REAL
        ),
        _generate_one_hot,
        _one_hot,
    ),
    derived(
        "EmbeddingRenorm",
        alike("self", among=FLOATS, indices=("indices",)),
        _generate_renorm,
        _renorm,
        [BadCall("a vector", ("self",), call((2,), indices=_TWO, maxNorm=1.0, normType=2.0))],
    ),
    _scatter_nd_update(),
]
