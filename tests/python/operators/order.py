"""Operators that pick elements by their place in the sorted order."""

import itertools
from functools import partial

import numpy as np
import torch

from harness.entry import BadCall
from harness.expectations import Result
from harness.values import FORMATS, Exact, Values, zeros
from operators.derived import INDEX_TYPES, Prefix, alike, derived
from operators.moving import counting, draw_dim
from operators.pytorch import promote_tensors
from operators.reduced import (
    BAD_DIM,
    CALL,
    loose_entry,
    reduced_rows,
)
from operators.reductions import (
    ORDERED,
    comparable,
    draw_dims,
    with_elements,
)
from pyacl.dtypes import ALL, INT32, INT64


def _generate_lines(draw, types, lowest_k=1):
    shape = draw.shape()
    dim = draw_dim(draw, len(shape))
    values = draw.values(types["self"], with_elements(shape, (dim,)))
    length = values.shape[dim] if shape else 1
    k = draw.pick((1, min(3, length), length // 17 + 1, draw.integer(lowest_k, length), length))
    flags = {name: draw.one_in(2) for name in ("keepDim", "largest", "sorted")}
    return {"self": values, "dim": dim, "k": k if shape else 1} | flags


def _picked(choose, arguments):
    """choose(keys, arguments) gives a position for each row of keys."""
    rows, shape = reduced_rows(arguments)
    dtype = arguments["self"].dtype
    positions = choose(comparable(dtype, rows), arguments).numpy()
    values = Values(dtype, rows[np.arange(len(rows)), positions].reshape(shape))
    if "indicesOut" not in arguments:
        return values
    indices = Values.of(arguments["indicesOut"].dtype, positions.reshape(shape))
    return {"valuesOut": values, "indicesOut": indices}


def _top_k(arguments):
    values, dim = arguments["self"], arguments["dim"]
    keys = comparable(values.dtype, values.array)
    order = keys.argsort(dim=dim, descending=arguments["largest"], stable=True)
    order = (order.narrow(dim, 0, arguments["k"]) if values.shape else order).numpy()
    chosen = np.take_along_axis(values.array, order, dim) if values.shape else values.array
    return {
        "valuesOut": Values(values.dtype, chosen),
        "indicesOut": Values.of(arguments["indicesOut"].dtype, order),
    }


def _kth(keys, arguments):
    return keys.argsort(dim=1, stable=True)[:, arguments["k"] - 1]


def _median(keys, _, passes_nans):
    nans, length = keys.isnan().sum(1), keys.shape[1]
    place = (length - nans - 1).clamp(min=0) // 2
    if passes_nans:
        place = torch.where(nans > 0, length - nans, place)
    return keys.argsort(dim=1, stable=True).gather(1, place[:, None])[:, 0]


def _generate_whole(draw, types):
    return {"self": draw.values(types["self"], with_elements(draw.shape(), ()))}


def _generate_extremes(draw, types):
    shape = draw.shape()
    dims = draw_dims(draw, shape)
    values = draw.values(types["self"], with_elements(shape, dims))
    return {"self": values, "dim": dims, "keepDim": draw.one_in(2)}


def _extremes(arguments):
    rows, shape = reduced_rows(arguments)
    dtype = arguments["self"].dtype
    # Either zero may come out.
    tolerance = Exact(2) ** -1100 if dtype in FORMATS else 0
    return {
        name: Result(Values.of(dtype, function(rows, 1).reshape(shape)), tolerance)
        for name, function in (("minOut", np.min), ("maxOut", np.max))
    }


def _running(function, arguments):
    values, dim = arguments["self"], arguments["dim"]
    positions = function(comparable(values.dtype, values.array), dim).indices.numpy()
    chosen = np.take_along_axis(values.array, positions, dim) if values.shape else values.array
    return {
        "valuesOut": Values(values.dtype, chosen),
        "indicesOut": Values.of(arguments["indicesOut"].dtype, positions),
    }


def _generate_search(draw, types, is_scalar):
    shape = () if is_scalar else draw.shape()
    length = draw.pick((0, 1, 2, 7, 8, 33))
    rows = (*shape[:-1], length) if draw.one_in(2) else (length,)
    sequence, sorter = draw.indices(types["sortedSequence"], rows, 20), None
    if "sorterOptional" in types:
        sorter = Values.of(types["sorterOptional"], sequence.array.argsort())
    else:
        sequence.array.sort()
    return {
        "sortedSequence": sequence,
        "self": Values.of(types["self"], draw.generator.integers(0, 44, shape) / 2),
        "outInt32": types["out"] == INT32,
        "right": draw.one_in(2),
        "sorterOptional": sorter,
    }


def _search(arguments):
    rows, wanted = (arguments[key].array.astype(float) for key in ("sortedSequence", "self"))
    if sorter := arguments["sorterOptional"]:
        rows = np.take_along_axis(rows, sorter.array, -1)
    dtype = arguments["out"].dtype
    if (np.diff(rows) < 0).any():
        # A layout that overlaps itself has undone the order.
        return Prefix(zeros(dtype, *wanted.shape))
    tensors = (torch.from_numpy(np.array(each, order="C")) for each in (rows, wanted))
    return Values.of(dtype, torch.searchsorted(*tensors, right=arguments["right"]).numpy())


def _searcher(name, is_scalar):
    def accepts(types):
        pair = types["sortedSequence"], types["self"]
        return (
            all(dtype in ORDERED for dtype in pair)
            and (is_scalar or bool(promote_tensors(*pair)))
            and all(types.get(key, INT64) in INDEX_TYPES for key in ("sorterOptional", "out"))
        )

    def candidates():
        for sequence, self, sorter, out in itertools.product(
            ALL, ALL, (None, *INDEX_TYPES), INDEX_TYPES
        ):
            types = {"sortedSequence": sequence, "self": self, "out": out}
            yield types | ({"sorterOptional": sorter} if sorter else {})

    self, out = (counting(), zeros(INT64)) if is_scalar else (counting(3, 1), zeros(INT64, 3, 1))
    call = {"sortedSequence": counting(2, 3), "self": self, "outInt32": False, "right": False}
    bad_calls = [BadCall("other rows", ("self",), call | {"out": out})]
    generate = partial(_generate_search, is_scalar=is_scalar)
    return derived(name, accepts, generate, _search, bad_calls, candidates=candidates)


_BAD_KS = [BadCall(f"k {k}", ("k",), CALL | {"k": k}, str(k)) for k in (-1, 4)]
_NO_ELEMENTS = BadCall("no elements", ("self",), CALL | {"self": counting(2, 0)})
_picks = alike("self", "out", "valuesOut", among=ORDERED, indices=("indicesOut",))


ENTRIES = [
    *(
        loose_entry(
            name, _picks, _generate_lines, partial(_picked, choose), [BAD_DIM, _NO_ELEMENTS]
        )
        for name, choose in (
            ("MaxDim", lambda keys, _: keys.argmax(1)),
            ("MinDim", lambda keys, _: keys.argmin(1)),
        )
    ),
    derived("Topk", _picks, partial(_generate_lines, lowest_k=0), _top_k, [BAD_DIM, *_BAD_KS]),
    loose_entry("Kthvalue", _picks, _generate_lines, partial(_picked, _kth), [BAD_DIM, *_BAD_KS]),
    *(
        loose_entry(
            prefix + name,
            _picks,
            generate,
            partial(_picked, partial(_median, passes_nans=not prefix)),
            bad_calls,
        )
        for prefix in ("", "Nan")
        for name, generate, bad_calls in (
            ("Median", _generate_whole, []),
            ("MedianDim", _generate_lines, [BAD_DIM, _NO_ELEMENTS]),
        )
    ),
    *(
        loose_entry(name, alike("self", "minOut", "maxOut", among=ORDERED), generate, _extremes)
        for name, generate in (
            ("Aminmax", _generate_extremes),
            ("AminmaxAll", _generate_whole),
            ("AminmaxDim", _generate_lines),
        )
    ),
    derived("Cummax", _picks, _generate_lines, partial(_running, torch.cummax), [BAD_DIM]),
    derived("Cummin", _picks, _generate_lines, partial(_running, torch.cummin), [BAD_DIM]),
    _searcher("SearchSorted", is_scalar=False),
    _searcher("SearchSorteds", is_scalar=True),
]
