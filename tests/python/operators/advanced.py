"""Advanced indexing, and its kin that name elements in all dimensions at once."""

import itertools
import math
from dataclasses import replace

import numpy as np

from harness.entry import BadCall
from harness.expectations import Fault
from harness.values import Values, zeros
from operators import scatter_nd
from operators.derived import INDEX_TYPES, alike, derived
from operators.indexed import (
    ABSENT,
    ADDABLE,
    ALONG,
    REAL,
    TWO,
    adds_alike,
    bad_positions,
    draw_from_either_end,
    fault_from_either_end,
    flat_places,
    longs,
    only_moves,
    put,
)
from operators.moving import call, counting, draw_dim
from pyacl.dtypes import ALL, INT64, SIGNED, UINT8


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
        indices[d] = draw_from_either_end(draw, types["indices"], own, shape[d])
    return {"self": draw.values(types["self"], shape), "indices": indices}


def _selected_places(arguments):
    """The flat places of self[indices], or a Fault."""
    self, key = arguments["self"], []
    for index, size in zip(arguments["indices"], self.shape, strict=False):
        if index.shape == (0,) and index.dtype == self.dtype:
            key.append(slice(None))
            continue
        if fault := fault_from_either_end(index, size):
            return fault
        key.append(index.array)
    return np.asarray(flat_places(self.shape)[tuple(key)])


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
    accumulate = types["self"] in ADDABLE and draw.one_in(2)
    return arguments | {"values": values, "accumulate": accumulate, "unsafe": draw.one_in(2)}


def _index_put(arguments):
    self, places = arguments["self"], _selected_places(arguments)
    if isinstance(places, Fault):
        return places
    return put(self, places, arguments["values"].to(self.dtype), arguments["accumulate"])


def _selection(shape, indices, out=(2,), accumulate=False):
    options = {"values": counting(), "accumulate": accumulate, "unsafe": True}
    return call(shape, out, indices=indices, **options)


def _bad_indices():
    for bad, accumulate in itertools.product((4, -5, 2**62, -(2**63)), (False, True)):
        yield _selection((4,), [longs(0, bad)], accumulate=accumulate)
        # The flat position would be a valid one.
        yield _selection((9, 4), [longs(3, 3), longs(0, bad)], accumulate=accumulate)


def _generate_flat_put(draw, types):
    self = draw.values(types["self"], draw.shape())
    shape = draw.pick((self.shape, (self.array.size // 2,)))
    return {
        "self": self,
        "index": draw_from_either_end(draw, types["index"], shape, self.array.size),
        "source": draw.values(types["source"], shape[::-1]),
        "accumulate": draw.one_in(2),
    }


def _flat_put(arguments):
    self, index, source = arguments["self"], arguments["index"], arguments["source"]
    values = Values(source.dtype, source.array.reshape(-1))
    places = index.array.reshape(-1)
    return fault_from_either_end(Values(index.dtype, places), self.array.size) or put(
        self, places % max(self.array.size, 1), values, arguments["accumulate"]
    )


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


def _scatter_nd_update():
    """ScatterNd's calls, with its data as the output."""
    (model,) = scatter_nd.ENTRIES

    def renamed(arguments):
        return arguments | {"dataRef": arguments["data"]}

    def reference(arguments):
        data, indices = arguments["dataRef"], arguments["indices"]
        if fault := Fault.find(indices, np.array(data.shape[: indices.shape[-1]], np.int64)):
            return fault
        places = flat_places(data.shape)[tuple(np.moveaxis(indices.array, -1, 0))]
        return put(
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


_BAD_SELECTIONS = [
    BadCall("too many", ("indices",), _selection((4,), [TWO, TWO])),
    BadCall("none", ("indices",), _selection((4,), [ABSENT], (4,))),
    BadCall("no broadcast", ("indices",), _selection((4, 4), [TWO, longs(0, 1, 2)])),
    BadCall("rank 9", ("indices",), _selection((1,) * 8, [zeros(INT64, 1, 1)])),
    BadCall("too many values", ("values",), _selection((4,), [TWO]) | {"values": counting(3)}),
]


ENTRIES = [
    derived("Index", only_moves, _generate_selection, _index, _BAD_SELECTIONS, _bad_indices),
    derived("IndexPutImpl", only_moves, _generate_put, _index_put, _BAD_SELECTIONS, _bad_indices),
    derived(
        "InplacePut",
        adds_alike,
        _generate_flat_put,
        _flat_put,
        [BadCall("too many", ("source",), ALONG | {"accumulate": False})],
        bad_positions,
    ),
    derived(
        "OneHot",
        lambda types: (
            types["self"] in (*SIGNED, UINT8)
            and types["out"] == types["onValue"] == types["offValue"] in REAL
        ),
        _generate_one_hot,
        _one_hot,
    ),
    _scatter_nd_update(),
]
