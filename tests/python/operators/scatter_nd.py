"""The ScatterNd operator."""

import math

import numpy as np
import torch

from harness.case import row_major_strides
from harness.entry import BadCall, Operator
from harness.expectations import Fault, Result, last_writers
from harness.shapes import MAX_RANK
from harness.values import Values, zeros
from operators.pytorch import from_torch, to_torch
from pyacl.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, INT32, INT64


def _accepts(types):
    return (
        types["data"] == types["updates"] == types["out"]
        and types["data"] in (FLOAT32, FLOAT16, BFLOAT16, BOOL)
        and types["indices"] in (INT32, INT64)
    )


def _reference(arguments):
    data, indices = arguments["data"], arguments["indices"]
    depth = indices.shape[-1]
    indexed, width = data.shape[:depth], math.prod(data.shape[depth:])
    if fault := Fault.find(indices, np.array(indexed, np.int64)):
        return fault
    rows = (indices.array @ np.array(row_major_strides(indexed), np.int64)).reshape(-1)
    # PyTorch leaves the winner among duplicates open, so it gets none.
    last = torch.from_numpy(last_writers(rows, math.prod(indexed)))
    result = to_torch(data).reshape(len(last), width)
    result[last >= 0] = to_torch(arguments["updates"]).reshape(rows.size, width)[last[last >= 0]]
    return Result(from_torch(result.reshape(data.shape)))


def _generate(draw, types):
    shape = draw.shape(min_rank=1)
    depth = len(shape) - draw.integer(0, len(shape))
    indexed, rows = shape[:depth], math.prod(shape[:depth])
    count = draw.pick((rows // 4 + 1, rows, rows + 2, 1, 0)) if rows else 0
    batch = draw.pick(((count,), (count,), (2, count // 2), (count // 3, 1, 3), ()))
    if not 1 <= len(batch) + len(shape) - depth <= MAX_RANK or (not rows and not batch):
        batch = (count,) if depth else ()
    chosen = draw.indices(INT64, batch, rows).array
    indices = np.zeros((*batch, depth), np.int64)
    for axis, stride in enumerate(row_major_strides(indexed) if rows else ()):
        indices[..., axis] = chosen // stride % indexed[axis]
    return {
        "data": draw.values(types["data"], shape),
        "indices": Values.of(types["indices"], indices),
        "updates": draw.values(types["data"], batch + shape[depth:]),
        "out": zeros(types["data"], *shape),
    }


def _call(data, indices, updates):
    return {
        "data": zeros(FLOAT32, *data),
        "indices": zeros(INT64, *indices),
        "updates": zeros(FLOAT32, *updates),
        "out": zeros(FLOAT32, *data),
    }


def _hard_calls():
    # An index is checked even where it selects nothing, or nothing is there to select.
    yield _call((0, 3), (2, 1), (2, 3))
    yield _call((4, 0), (2, 1), (2, 0)) | {"indices": Values.of(INT64, [[1], [4]])}
    # Out of range along its own axis, though inside the tensor.
    yield _call((4, 3), (1, 2), (1,)) | {"indices": Values.of(INT64, [[0, 3]])}


_BAD_CALLS = [
    BadCall("0-dim data", ("data",), _call((), (2, 0), (2,))),
    BadCall("0-dim indices", ("indices",), _call((4, 3), (), (3,))),
    BadCall("0-dim updates", ("updates",), _call((4, 3), (2,), ())),
    BadCall("k above the rank", ("indices",), _call((4, 3), (2, 3), (2,))),
    BadCall("too few updates", ("updates",), _call((4, 3), (2, 1), (1, 3))),
    BadCall("updates too wide", ("updates",), _call((4, 3), (2, 1), (2, 4))),
    BadCall("updates flattened", ("updates",), _call((4, 3), (2, 1), (6,))),
]

ENTRIES = [
    Operator("ScatterNd", _accepts, _generate, _reference, _BAD_CALLS, _hard_calls, "indices")
]
