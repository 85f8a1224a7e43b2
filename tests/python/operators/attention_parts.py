"""Operators around attention: masked softmaxes, merging, compression, and attention over pairs."""

import math
from functools import partial

import numpy as np
import torch

from harness.case import typed_names
from harness.expectations import Result
from harness.values import FORMATS, Values, zeros
from operators.heads import draw_ends, packed_rows
from operators.layers import Bounded, blank, close_results, layer_operator, numbers, wide
from pyacl.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, UINT8

_DTYPES = (FLOAT32, FLOAT16, BFLOAT16)
_STATISTICS = ("softmaxMax", "softmaxSum", "softmaxMaxOut", "softmaxSumOut")


def of_one_dtype(name, generate, reference, bad, fixed=None, absent=(), **more):
    """Tensors share a dtype, but for those that `fixed` lists dtypes for. Each group of names in
    `absent` is also left out."""
    fixed = {n: each for n, each in (fixed or {}).items() if n in typed_names(name)}

    def accepts(types):
        shared = {dtype for n, dtype in types.items() if n not in fixed}
        is_one = len(shared) == 1 and shared < set(_DTYPES)
        return is_one and all(types[n] in each for n, each in fixed.items() if n in types)

    def candidates():
        for number, dtype in enumerate(_DTYPES):
            mix = dict.fromkeys(typed_names(name), dtype)
            mix |= {n: each[number % len(each)] for n, each in fixed.items()}
            for group in ((), *absent):
                yield {n: each for n, each in mix.items() if n not in group}

    options = {"accepts": accepts, "candidates": candidates} | more
    return layer_operator(name, generate, reference, bad, **options)


def _flags(draw, dtype, shape):
    share = draw.pick((0.2, 0.9))
    return dtype and Values.of(dtype, draw.generator.random(draw.broadcastable_to(shape)) < share)


def _generate_masked(draw, types):
    shape, dtype = draw.shape(min_rank=2), types["out"]
    return {
        **{name: numbers(draw, dtype, shape) for name in ("x", "gradOutput", "out")},
        "y": numbers(draw, dtype, shape, 0, 2 / max(shape[-1], 1)),
        "mask": _flags(draw, BOOL, shape),
        "scale": draw.pick((1.0, 0.125, -2.0)),
        "fixedTriuMask": False,
    }


def _softmax(arguments, scores):
    weights = scores.softmax(-1)
    return close_results(arguments, "x", 1, out=Bounded(weights, weights))


def _masked(arguments):
    scores = wide(arguments["x"]) * arguments["scale"]
    return _softmax(arguments, scores.masked_fill(wide(arguments["mask"]) != 0, -10000))


def _masked_backward(arguments):
    gradient, y, mask = (wide(arguments[name]) for name in ("gradOutput", "y", "mask"))
    factor, terms = arguments["scale"] * y * (mask == 0), gradient * y
    exact = factor * (gradient - terms.sum(-1, keepdim=True))
    magnitude = factor.abs() * (gradient.abs() + terms.abs().sum(-1, keepdim=True))
    return close_results(arguments, "y", 1, out=Bounded(exact, magnitude))


def _generate_windows(draw, types):
    rows, columns = (min(size, 300) for size in draw.shape(min_rank=2)[:2])
    batch, windows, heads = (draw.integer(1, 3) for _ in range(3))
    shape = (*draw.pick(((batch, windows), (batch * windows,))), heads, rows, columns)
    mask = (*draw.pick(((windows,), (windows, 1), (1, windows, 1))), rows, columns)
    bias = (1,) * draw.integer(0, 2) + shape[-3:]
    return {
        **{name: numbers(draw, types["x"], shape) for name in ("x", "out")},
        "attenMaskOptional": numbers(draw, types.get("attenMaskOptional"), mask),
        "relativePosBias": numbers(draw, types["x"], bias),
        "scaleValue": draw.pick((1.0, 0.125)),
        "innerPrecisionMode": 0,
    }


def _windows(arguments):
    scores = wide(arguments["x"]) * arguments["scaleValue"] + wide(arguments["relativePosBias"])
    scores = scores.flatten(0, -4)
    if mask := arguments["attenMaskOptional"]:
        mask = wide(mask).flatten(0, -3)[:, None]
        scores = scores + mask.repeat(len(scores) // len(mask), 1, 1, 1)
    return _softmax(arguments, scores)


def _generate_update(draw, types):
    *rows, size = draw.shape(min_rank=2)
    shape, count = (math.prod(rows), size), draw.pick((1, 2, 3, 16 if size < 99 else 2))
    lses = draw.generator.uniform(-3, 3, (count, shape[0]))
    lses[draw.generator.random(lses.shape) < 0.2] = -np.inf
    return {
        "lse": [Values.of(FLOAT32, each) for each in lses],
        "localOutputs": [numbers(draw, types["out"], shape) for _ in lses],
        "updateType": int("lseOutOptional" in types),
        "out": blank(types["out"], shape),
        "lseOutOptional": blank(types.get("lseOutOptional"), shape[:1]),
    }


def _update(arguments):
    lses, parts = (torch.stack([*map(wide, arguments[name])]) for name in ("lse", "localOutputs"))
    terms = lses.softmax(0).nan_to_num()[..., None] * parts
    out = Bounded(terms.sum(0), terms.abs().sum(0))
    return close_results(arguments, "out", 1, out=out, lseOutOptional=lses.logsumexp(0))


def _first_rows(ends, size, stride):
    rows = packed_rows(ends)
    return [first for each in rows for first in range(each.start, each.stop - size + 1, stride)]


def _generate_compression(draw, types):
    count, features = (min(size, 400) for size in draw.shape(min_rank=2)[::-1][:2])
    heads, size, stride = draw.integer(1, 3), draw.pick((1, 4, 7, 16)), draw.pick((2, 4, 16, 2**62))
    ends, dtype = draw_ends(draw, draw.integer(1, 4), count), types["input"]
    shapes = {
        ("input", "inputGradOut"): (count, heads, features),
        ("weight", "weightGradOut"): (size, heads),
        ("out", "outputGrad"): (len(_first_rows(ends, size, stride)), heads, features),
    }
    return {
        **{name: numbers(draw, dtype, shape) for names, shape in shapes.items() for name in names},
        "actSeqLenOptional": ends,
        "layout": "TND",
        "compressBlockSize": size,
        "compressStride": stride,
        "actSeqLenType": 0,
    }


def _compression(arguments):
    size = arguments["compressBlockSize"]
    firsts = _first_rows(arguments["actSeqLenOptional"], size, arguments["compressStride"])
    rows = torch.tensor(firsts, dtype=torch.long)[:, None] + torch.arange(size)

    def results(change):
        x, weight = (change(wide(arguments[name])).requires_grad_() for name in ("input", "weight"))
        out = (x[rows] * weight[..., None]).sum(1)
        if "out" in arguments:
            return [out.detach()]
        return torch.autograd.grad(out, (x, weight), change(wide(arguments["outputGrad"])))

    names = ("out",) if "out" in arguments else ("inputGradOut", "weightGradOut")
    exact = dict(zip(names, map(Bounded, results(torch.clone), results(torch.abs)), strict=True))
    return close_results(arguments, "input", arguments["input"].array.size, **exact)


def _generate_pairs(draw, types):
    shape = draw.shape(min_rank=2)
    is_large = math.prod(shape) > 50_000
    i, k = (40, 48) if is_large else (min(size, 12) for size in shape[:2])
    j, size, lead = draw.integer(1, 70), draw.pick((1, 5, 16)), (draw.integer(1, 2), 2)
    shapes = {
        ("query", "dy", "attentionIn", "attentionOut", "dqOut"): (i, k, size),
        ("keyIj", "valueIj", "dkIjOut", "dvIjOut"): (i, j, size),
        ("keyJk", "valueJk", "dkJkOut", "dvJkOut"): (j, k, size),
    }
    return {
        **{
            name: numbers(draw, types.get(name), lead + shape, -1, 1)
            for names, shape in shapes.items()
            for name in names
        },
        **{name: numbers(draw, types.get(name), (*lead, i, k, 8), 1, 3) for name in _STATISTICS},
        "attenMaskOptional": _flags(draw, types.get("attenMaskOptional"), (lead[0], 1, i, 1, j)),
        "scaleValue": draw.pick((0.25, 0.5)),
    }


def _of_pairs(arguments, name, change=torch.clone):
    """[B, H, I, K, J, D]: the key or the value that query (i, k) has for j."""
    ij, jk = (change(wide(arguments[name + part])) for part in ("Ij", "Jk"))
    return ij[:, :, :, None] + jk.transpose(2, 3)[:, :, None]


def _pair_scores(arguments):
    query = wide(arguments["query"])[..., None] * arguments["scaleValue"]
    scores = (_of_pairs(arguments, "key") @ query)[..., 0]
    growth = 1 + (_of_pairs(arguments, "key", torch.abs) @ query.abs()).amax(4)
    mask = arguments["attenMaskOptional"]
    return scores.masked_fill(wide(mask) != 0, -math.inf) if mask else scores, growth


def _weighted(weights, vectors):
    return (weights[..., None, :] @ vectors)[..., 0, :]


def _pairs(arguments):
    scores, growth = _pair_scores(arguments)
    peaks = scores.amax(4, keepdim=True).clamp(min=-FORMATS[FLOAT32].largest)
    weights = (scores - peaks).exp()
    sums = weights.sum(4, keepdim=True)
    weights /= sums.clamp(min=1)
    magnitude = growth * _weighted(weights, _of_pairs(arguments, "value", torch.abs))
    peaks, sums = (each.expand(*each.shape[:4], 8) for each in (peaks, sums))
    results = close_results(
        arguments,
        "query",
        1,
        attentionOut=Bounded(_weighted(weights, _of_pairs(arguments, "value")), magnitude),
        softmaxMaxOut=Bounded(peaks.masked_fill(sums == 0, math.inf), growth),
        softmaxSumOut=Bounded(sums, growth * sums),
    )
    tolerance = results["softmaxMaxOut"].tolerance
    return results | {"softmaxMaxOut": Result(Values.of(FLOAT32, peaks.numpy()), tolerance)}


def _pairs_backward(arguments):
    scores, growth = _pair_scores(arguments)
    peaks, sums = (wide(arguments[name])[..., :1] for name in _STATISTICS[:2])

    def gradients(change, weights, sign):
        query, dy, out = (change(wide(arguments[name])) for name in ("query", "dy", "attentionIn"))
        of_weights = (_of_pairs(arguments, "value", change) @ dy[..., None])[..., 0]
        of_scores = weights * (of_weights + sign * (dy * out).sum(4, keepdim=True))
        of_scores *= arguments["scaleValue"]
        yield _weighted(of_scores, _of_pairs(arguments, "key", change))
        for result in ("ij", "jk"):
            for factors, vectors in ((of_scores, query), (weights, dy)):
                yield torch.einsum(f"bhikj,bhikd->bh{result}d", factors, vectors)

    weights = (scores - peaks).exp() / sums
    exact = gradients(torch.clone, weights, -1)
    magnitudes = gradients(torch.abs, (growth + peaks) * weights, 1)
    names = ("dqOut", "dkIjOut", "dvIjOut", "dkJkOut", "dvJkOut")
    bounded = dict(zip(names, map(Bounded, exact, magnitudes), strict=True))
    return close_results(arguments, "query", max(scores.shape), **bounded)


_BAD_MASKED = {"mask": [Values.of(BOOL, [0] * 7)], "fixedTriuMask": [True]}
_BAD_COMPRESSION = {
    "input": [(4, 4)],
    "weight": [(99, 1)],
    "actSeqLenOptional": [None, (2, 1), (999,)],
    "layout": ["BSND"],
    "compressBlockSize": [0, 99],
    "compressStride": [0],
    "actSeqLenType": [1],
}
_BAD_PAIRS = {
    **{name: [(1, 1, 1, 1, 7), (3,)] for name in ("keyIj", "valueIj", "keyJk", "valueJk")},
    "attenMaskOptional": [(99,)],
}
_of_pairs_entry = partial(
    of_one_dtype,
    generate=_generate_pairs,
    bad=_BAD_PAIRS,
    fixed=dict.fromkeys(_STATISTICS, (FLOAT32,)) | {"attenMaskOptional": (BOOL, UINT8)},
    absent=[("attenMaskOptional",)],
)

ENTRIES = [
    *(
        of_one_dtype(name, _generate_masked, reference, _BAD_MASKED | bad, {"mask": (BOOL,)})
        for name, reference, bad in (
            ("ScaledMaskedSoftmax", _masked, {"x": [(45,)]}),
            ("ScaledMaskedSoftmaxBackward", _masked_backward, {"y": [(45,)]}),
        )
    ),
    of_one_dtype(
        "MaskedSoftmaxWithRelPosBias",
        _generate_windows,
        _windows,
        {
            "x": [(3, 45)],
            "attenMaskOptional": [(3, 45), (11, 3, 45)],
            "relativePosBias": [(7, 3, 45)],
            "innerPrecisionMode": [1],
        },
        absent=[("attenMaskOptional",)],
    ),
    of_one_dtype(
        "AttentionUpdate",
        _generate_update,
        _update,
        {
            "lse": [[], [zeros(FLOAT32, 3)] * 17],
            "localOutputs": [[]],
            "updateType": [-1, 2],
            "lseOutOptional": [None],
        },
        dict.fromkeys(("lse", "lseOutOptional"), (FLOAT32,)),
        absent=[("lseOutOptional",)],
    ),
    of_one_dtype("NsaCompress", _generate_compression, _compression, _BAD_COMPRESSION),
    of_one_dtype("NsaCompressGrad", _generate_compression, _compression, _BAD_COMPRESSION),
    _of_pairs_entry("FusedFloydAttention", reference=_pairs),
    _of_pairs_entry("FusedFloydAttentionGrad", reference=_pairs_backward),
]
