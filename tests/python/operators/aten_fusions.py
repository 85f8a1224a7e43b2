"""Small fused operators of ATen, against its CPU kernels."""

import numpy as np
import torch

from harness.entry import mixes
from harness.expectations import Result
from harness.values import Values
from operators.layers import blank, close_results, layer_operator, numbers, wide
from operators.pytorch import promote_tensors, to_torch
from pyacl.dtypes import FLOAT64, FLOATS, INT32, INT64, SIGNED, UINT8

_REALS = (*FLOATS, *SIGNED, UINT8)


def _generate_chunks(draw, types):
    first = draw.shape(1)[:7]
    dim = draw.integer(0, len(first) - 1)
    others = [(*first[:dim], *draw.pick(((1,), (7,), (5, 3)))) for _ in range(draw.integer(0, 2))]
    count, shapes = draw.pick((1, 2, 3, 8)), [first, *others]
    width = sum(-(-shape[dim] // count) * int(np.prod(shape[dim + 1 :])) for shape in shapes)
    return {
        "tensors": [draw.values(types["tensors"], shape) for shape in shapes],
        "dim": dim,
        "numChunks": count,
        "out": blank(types["out"], (*first[:dim], count, width)),
    }


def _chunk_cat(call):
    out = call["out"]
    # PyTorch refuses empty tensors, which add nothing.
    tensors = [wide(each) for each in call["tensors"] if each.array.size]
    if not tensors:
        return Result(out)
    return Result(Values.of(out.dtype, torch._chunk_cat(tensors, call["dim"], call["numChunks"])))


def _generate_qkv(draw, types):
    batch, heads, length = draw.integer(1, 3), draw.integer(1, 3), draw.pick((1, 5, 70))
    size, dtype = draw.pick((1, 8, 20, 64)), types["qkv"]
    return {
        "qkv": numbers(draw, dtype, (batch, length, 3 * heads * size)),
        "qkvBias": numbers(draw, dtype, (3 * heads * size,)),
        "numHeads": heads,
        **dict.fromkeys(("qOut", "kOut", "vOut"), blank(dtype, (batch, heads, length, size))),
    }


def _qkv(call):
    qkv, bias = wide(call["qkv"]).contiguous(), wide(call["qkvBias"]).contiguous()
    q, k, v = torch._transform_bias_rescale_qkv(qkv, bias, call["numHeads"])
    return close_results(call, "qkv", 1, qOut=q, kOut=k, vOut=v)


def _generate_buckets(draw, types):
    boundaries = numbers(draw, types["boundaries"], (draw.pick((0, 1, 9, 100)),), 0, 50)
    shape = draw.shape()
    return {
        "self": numbers(draw, types["self"], shape, 0, 60),
        "boundaries": Values(boundaries.dtype, np.sort(boundaries.array)),
        "outInt32": types["out"] == INT32,
        "right": draw.one_in(2),
        "out": blank(types["out"], shape),
    }


def _bucketize(call):
    common = promote_tensors(call["self"].dtype, call["boundaries"].dtype)
    carrier = FLOAT64 if common in FLOATS else INT64
    self, boundaries = (to_torch(call[x].to(common).to(carrier)) for x in ("self", "boundaries"))
    return Result(
        Values.of(call["out"].dtype, torch.bucketize(self, boundaries, right=call["right"]))
    )


ENTRIES = [
    layer_operator(
        "ChunkCat",
        _generate_chunks,
        _chunk_cat,
        {"tensors": [[]], "dim": [8], "numChunks": [0, 2**62]},
    ),
    layer_operator(
        "TransformBiasRescaleQkv",
        _generate_qkv,
        _qkv,
        {"qkv": [(2, 3)], "qkvBias": [(7,)], "numHeads": [0, 7, 2**62]},
        accepts=None,
        mixes=mixes(("qkv qkvBias qOut kOut vOut", FLOATS)),
    ),
    layer_operator(
        "Bucketize",
        _generate_buckets,
        _bucketize,
        {"boundaries": [(2, 2), ()]},
        accepts=None,
        mixes=mixes(("self", _REALS), ("boundaries", _REALS), ("out", (INT64, INT32))),
    ),
]
