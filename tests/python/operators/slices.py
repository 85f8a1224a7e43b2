"""Operators that read or replace whole slices along one dimension."""

import numpy as np
import torch

from harness.entry import BadCall
from harness.expectations import Fault, last_writers
from harness.shapes import MAX_RANK
from harness.values import Values, zeros
from operators.moving import call, counting, draw_dim, draw_fill, moved, mover, with_size
from pyacl.dtypes import FLOAT32, INT32, INT64


def _size(values, dim):
    return values.shape[dim] if values.shape else 1


def _flat(index):
    return torch.from_numpy(index.array.astype(np.int64).reshape(-1))


def _draw_count(draw, size):
    return draw.pick((1, size // 3 + 1, size, size + 2, 0)) if size else 0


def _select(self, dim, index):
    return Fault.find(index, _size(self, dim)) or moved(
        lambda numbers: numbers.index_select(dim, _flat(index)), self
    )


def _gather(self, dim, index):
    table = Values(self.dtype, np.atleast_1d(self.array))
    result = _select(table, dim, index)
    if isinstance(result, Fault):
        return result
    dim %= len(table.shape)
    shape = table.shape[:dim] + index.shape + table.shape[dim + 1 :]
    return Values(self.dtype, result.array.reshape(shape))


def _draw_index(draw, dtype, size, max_rank):
    count = _draw_count(draw, size)
    shapes = [(count,), (count,), (2, count // 2), (count // 3, 1, 3), *([()] if size else [])]
    return draw.indices(dtype, draw.pick([s for s in shapes if len(s) <= max_rank]), size)


def _generate_select(draw, types):
    self = draw.values(types["self"], draw.shape())
    dim = draw_dim(draw, len(self.shape))
    if not self.shape:
        return {"self": self, "dim": dim, "index": zeros(types["index"], *draw.pick(((), (1,))))}
    return {
        "self": self,
        "dim": dim,
        "index": _draw_index(draw, types["index"], self.shape[dim], 1),
    }


def _generate_gather(draw, types):
    self = draw.values(types["self"], draw.shape())
    dim = draw_dim(draw, len(self.shape))
    index = _draw_index(draw, types["index"], _size(self, dim), MAX_RANK + 1 - len(self.shape))
    return {"self": self, "dim": dim, "index": index}


def _generate_embedding(draw, types):
    rows, *others = draw.shape(min_rank=2)
    return {
        "weight": draw.values(types["weight"], (rows, int(np.prod(others)))),
        "indices": _draw_index(draw, types["indices"], rows, 3),
    }


def _hard_selections():
    # An index is checked even where its slice is empty, or there is no slice.
    yield call((4, 0), (2, 0), dim=0, index=Values.of(INT32, [1, 4]))
    yield call((0, 9), (1, 9), dim=0, index=Values.of(INT64, [0]))
    # Slices that are longer than a tile.
    yield {"self": counting(3, 20_000), "dim": 0, "index": Values.of(INT32, [2, 0])}


def _generate_copy(draw, types):
    arguments = _generate_select(draw, types)
    shape = arguments["self"].shape
    shape = with_size(shape, arguments["dim"], arguments["index"].array.size) if shape else ()
    return arguments | {"source": draw.values(types["source"], shape)}


def _copy(arguments):
    self, dim, index = arguments["self"], arguments["dim"], arguments["index"]
    if fault := Fault.find(index, _size(self, dim)):
        return fault
    # PyTorch leaves the winner among duplicates open, so it gets none.
    last = last_writers(index.array.reshape(-1), _size(self, dim))
    places, winners = torch.from_numpy(np.flatnonzero(last >= 0)), torch.from_numpy(last[last >= 0])
    return moved(
        lambda old, new: old.index_copy(dim, places, new.index_select(dim, winners)),
        self,
        arguments["source"],
    )


def _generate_fill(draw, types):
    self = draw.values(types["self"], draw.shape())
    dim = draw_dim(draw, len(self.shape))
    size = _size(self, dim)
    count = min(_draw_count(draw, size), 1000)
    index = tuple(draw.generator.integers(-size, size, count).tolist()) if size else ()
    return {"self": self, "dim": dim, "index": index, "value": draw_fill(draw, types["value"])}


def _fill(arguments):
    index = torch.tensor(arguments["index"], dtype=torch.int64)
    return moved(
        lambda self: self.index_fill(arguments["dim"], index, 0),
        arguments["self"],
        fill=arguments["value"].item(),
    )


def _along(function):
    return lambda arguments: function(arguments["self"], arguments["dim"], arguments["index"])


_TWO, _SQUARE = zeros(INT64, 2), zeros(INT64, 2, 2)
_BAD_DIM = BadCall("dim too high", ("dim",), call((2, 3), dim=2, index=_TWO, source=counting(2, 3)))
_BAD_RANK = BadCall("a matrix", ("index",), call((4,), dim=0, index=_SQUARE, source=counting(4)))
_BAD_SELECTIONS = [
    _BAD_DIM,
    _BAD_RANK,
    BadCall("two from 0-dim", ("index",), call((), dim=0, index=_TWO)),
]
_BAD_COPIES = [
    _BAD_DIM,
    _BAD_RANK,
    BadCall("too few", ("source",), call((4, 3), dim=0, index=_TWO, source=counting(1, 3))),
    BadCall("too wide", ("source",), call((4, 3), dim=0, index=_TWO, source=counting(2, 4))),
]
_BAD_FILLS = [
    BadCall(label, ("index",), call((3,), dim=0, index=(0, bad), value=zeros(FLOAT32)), str(bad))
    for label, bad in (("too high", 3), ("too low", -4))
]
_NO_TABLE = {"weight": counting(3), "indices": _TWO, "out": counting(2)}

ENTRIES = [
    mover(
        "GatherV2", _generate_gather, _along(_gather), [_BAD_DIM], _hard_selections, indices="index"
    ),
    mover(
        "IndexSelect",
        _generate_select,
        _along(_select),
        _BAD_SELECTIONS,
        _hard_selections,
        indices="index",
    ),
    mover(
        "Embedding",
        _generate_embedding,
        lambda arguments: _gather(arguments["weight"], 0, arguments["indices"]),
        [BadCall("a vector", ("weight",), _NO_TABLE)],
        indices="indices",
    ),
    *(
        mover(name, _generate_copy, _copy, _BAD_COPIES, indices="index")
        for name in ("IndexCopy", "InplaceIndexCopy")
    ),
    *(
        mover(name, _generate_fill, _fill, _BAD_FILLS)
        for name in ("IndexFillTensor", "InplaceIndexFillTensor")
    ),
]
