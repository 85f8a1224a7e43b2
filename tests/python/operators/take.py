"""The Take operator."""

import math

import numpy as np
import torch

from harness.entry import Operator
from harness.expectations import Fault, Result
from harness.values import Values, zeros
from operators.pytorch import from_torch, to_torch
from pyacl.dtypes import FLOAT32, INT32, INT64, UNSIGNED

_MAX_RANK = 64


def _accepts(types):
    return types["self"] == types["out"] and types["index"] in (INT32, INT64)


def _reference(arguments):
    values, index = arguments["self"], arguments["index"]
    if fault := Fault.find(index, values.array.size):
        return fault
    # PyTorch's take lacks the wide unsigned types.
    carrier = INT64 if values.dtype in UNSIGNED else values.dtype
    flat = Values(values.dtype, values.array.reshape(-1)).to(carrier)
    return Result(
        from_torch(torch.take(to_torch(flat), to_torch(index.to(INT64)))).to(values.dtype)
    )


def _generate(draw, types):
    index_shape = draw.shape()
    kind = draw.pick(("like index", "like index", "table", "deep"))
    shape = list(draw.shape()) if kind == "like index" else [draw.integer(1, 300)]
    if kind == "deep":
        shape = [draw.integer(1, 2) for _ in range(draw.integer(9, 13))]
        for _ in range(draw.pick((0, _MAX_RANK - len(shape)))):
            shape.insert(draw.generator.integers(len(shape)), 1)
    if 0 not in index_shape:
        shape = [length or 2 for length in shape]
    return {
        "self": draw.values(types["self"], tuple(shape)),
        "index": draw.indices(types["index"], index_shape, math.prod(shape)),
        "out": zeros(types["self"], *index_shape),
    }


def _hard_calls():
    yield {"self": zeros(FLOAT32, 0, 3), "index": zeros(INT64, 2), "out": zeros(FLOAT32, 2)}
    yield {
        "self": Values.of(FLOAT32, np.arange(2**16).reshape((2,) * 16)),
        "index": Values.of(INT32, np.arange(2**16)[::-1]),
        "out": zeros(FLOAT32, 2**16),
    }


ENTRIES = [
    Operator(
        "Take",
        _accepts,
        _generate,
        _reference,
        hard_calls=_hard_calls,
        indices="index",
        any_rank=["self"],
    )
]
