"""Operators that read, write or add where indices point along one dimension."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from harness.entry import BadCall
from harness.expectations import Fault
from harness.placement import place
from harness.values import Values, widen_halves, zeros
from operators import scatter
from operators.derived import INDEX_TYPES, alike, derived
from operators.indexed import (
    ALONG,
    REAL,
    TWO,
    adds_alike,
    bad_positions,
    draw_from_either_end,
    fault_from_either_end,
    flat_places,
    only_moves,
    put,
    summed,
    widened,
)
from operators.moving import call, counting, draw_dim, draw_fill, moved, with_size
from pyacl.dtypes import ALL, BOOL, COMPLEX, FLOATS, INT64, SIGNED, UNSIGNED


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


def _with_empty_indices(name, arguments):
    for dtype in (*SIGNED, *UNSIGNED, BOOL):
        yield place(name, arguments | {"dim": 0, "index": zeros(dtype, 0)})


def _scatter_add():
    """Scatter's entry, with the one way to combine."""
    (model,) = (entry for entry in scatter.ENTRIES if entry.name == "Scatter")
    return replace(
        model,
        name="ScatterAdd",
        reference=lambda arguments: model.reference(arguments | {"reduce": scatter.ADD}),
        bad_calls=[bad for bad in model.bad_calls if "empty" not in bad.label],
        special_cases=partial(_with_empty_indices, "ScatterAdd", call((2,), src=counting(2))),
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
    places = flat_places(self.shape or (1,))
    if fault := Fault.find(index, places.shape[dim]):
        return fault
    terms = widened(arguments["source"])
    if alpha.item() != 1 or alpha.dtype in COMPLEX:
        terms = terms * alpha.to(widen_halves(self.dtype)).array
    return summed(self, places.take(index.array.reshape(-1), dim), terms)


def _generate_fill(draw, types):
    self = draw.values(types["self"], draw.shape())
    dim = draw_dim(draw, len(self.shape))
    size = (self.shape or (1,))[dim]
    shape = draw.pick(((), (size // 3 + 1,), (size,))) if size else (0,)
    index = draw_from_either_end(draw, types["index"], shape, size)
    return {"self": self, "dim": dim, "index": index, "value": draw_fill(draw, types["value"])}


def _fill(arguments):
    self, dim, index = arguments["self"], arguments["dim"], arguments["index"]
    places = flat_places(self.shape or (1,))
    return fault_from_either_end(index, places.shape[dim]) or put(
        self, places.take(index.array.reshape(-1), dim), arguments["value"].to(self.dtype), False
    )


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


def _generate_positions(draw, types):
    repeats = draw.indices(types["repeats"], draw.shape(min_rank=1)[:1], 3)
    return {"repeats": repeats, "outputSize": int(repeats.array.sum())}


def _repeated_positions(arguments):
    repeats = arguments["repeats"]
    return _repeats(arguments | {"self": Values.of(repeats.dtype, np.arange(repeats.array.size))})


def _generate_repeat_sums(draw, types):
    shape = draw.shape(min_rank=1)
    dim = draw_dim(draw, len(shape))
    repeats = draw.indices(types["repeats"], (shape[dim],), 3)
    repeated = with_size(shape, dim, int(repeats.array.sum()))
    return {
        "gradOutput": draw.values(types["gradOutput"], repeated),
        "repeats": repeats,
        "dim": dim,
    }


def _repeat_sums(arguments):
    gradient, repeats, dim = (arguments[name] for name in ("gradOutput", "repeats", "dim"))
    base = zeros(gradient.dtype, *with_size(gradient.shape, dim, repeats.array.size))
    if 0 in base.shape:
        return base
    total, ends = gradient.shape[dim], np.cumsum(repeats.array)
    chosen = np.searchsorted(ends, np.arange(total), "right")
    return (
        Fault.find(repeats, total + 1)
        or Fault.find(Values.of(INT64, ends), total + 1)
        or Fault.find(Values.of(INT64, chosen), ends.size)
        or summed(base, flat_places(base.shape).take(chosen, dim), widened(gradient))
    )


_BAD_REPEATS = BadCall("too few", ("repeats",), call((3,), repeats=TWO, dim=0, outputSize=3))


ENTRIES = [
    _scatter_add(),
    derived(
        "Gather",
        only_moves,
        _generate_gather,
        _gather,
        [
            BadCall("dim too high", ("dim",), call((2,), dim=1, index=TWO), "1"),
            BadCall("another rank", ("index",), call((2, 3), (2,), dim=0, index=TWO)),
            BadCall("too wide", ("index",), call((2, 3), (1, 4), dim=0, index=zeros(INT64, 1, 4))),
        ],
        indices="index",
        special_cases=partial(_with_empty_indices, "Gather", call((2,), (0,))),
    ),
    derived(
        "IndexAdd",
        lambda types: adds_alike(types) and (types["alpha"] in REAL or types["self"] in COMPLEX),
        _generate_index_add,
        _index_add,
        [
            BadCall("dim too high", ("dim",), ALONG | {"dim": 2}, "2"),
            BadCall("too few", ("source",), ALONG | {"source": counting(1, 3)}),
        ],
        indices="index",
        candidates=lambda: (
            dict.fromkeys(("self", "source", "out"), dtype) | {"index": index, "alpha": alpha}
            for dtype, index, alpha in itertools.product(ALL, INDEX_TYPES, ALL)
        ),
    ),
    *(
        derived(name, only_moves, _generate_fill, _fill, hard_calls=bad_positions)
        for name in ("IndexFill", "InplaceIndexFill")
    ),
    derived(
        "RepeatInterleaveGrad",
        alike("gradOutput", "out", among=FLOATS, indices=("repeats",)),
        _generate_repeat_sums,
        _repeat_sums,
        [
            BadCall(
                label,
                (name,),
                call((2,), gradOutput=counting(2), repeats=TWO, dim=0) | {name: value},
            )
            for label, name, value in (
                ("a matrix", "repeats", zeros(INT64, 1, 2)),
                ("dim too high", "dim", 1),
            )
        ],
    ),
    derived("RepeatInterleave", only_moves, _generate_flat_repeats, _repeats, [_BAD_REPEATS]),
    derived(
        "RepeatInterleaveTensor",
        alike("repeats", "out", among=INDEX_TYPES),
        _generate_positions,
        _repeated_positions,
        [
            BadCall(
                "a matrix",
                ("repeats",),
                {"repeats": zeros(INT64, 1, 2), "outputSize": 2, "out": TWO},
            )
        ],
    ),
    derived(
        "RepeatInterleaveWithDim",
        only_moves,
        lambda draw, types: _generate_repeats(draw, types, is_flat=False),
        _repeats,
        [_BAD_REPEATS],
    ),
]
