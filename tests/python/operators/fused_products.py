"""Matrix products with transpositions or an epilogue, and the hyper-connections (mHC)."""

import math

import numpy as np
import torch
from scipy import special
from torch.nn import functional

from harness.values import FORMATS, HALVES, Values
from operators.bounds import near
from operators.fused_layers import (
    ABSENT,
    COMPANION,
    F32,
    OPTIONAL,
    SAME,
    UNIT,
    arrays,
    draw_matrix,
    drawn,
    fused,
    within,
)
from pyacl.dtypes import FLOAT32


def _generate_transposed(draw, types):
    rows, columns = draw_matrix(draw, 100, 100)
    batch, depth = draw.pick((1, 2, 6)), draw.pick((16, 1, 37, 0))
    orders = [tuple(map(int, draw.generator.permutation(3))) for _ in range(2)]
    x1, x2 = (
        tuple(shape[order.index(axis)] for axis in range(3))
        for shape, order in zip(
            ((batch, rows, depth), (batch, depth, columns)), orders, strict=True
        )
    )
    parts = draw.pick([n for n in (1, 1, 2, 3, 5) if batch * columns % n == 0])
    out = (rows, batch, columns) if parts == 1 else (parts, rows, batch * columns // parts)
    return (
        drawn(draw, types, x1=x1, x2=x2, out=out)
        | {"permX1": orders[0], "permX2": orders[1], "permY": (1, 0, 2)}
        | {"cubeMathType": draw.integer(0, 3), "batchSplitFactor": parts}
    )


def _transposed(call):
    x1, x2 = arrays(call, "x1", "x2")
    x1, x2, parts = (
        x1.transpose(call["permX1"]),
        x2.transpose(call["permX2"]),
        call["batchSplitFactor"],
    )

    def product(a, b):
        by_row = np.einsum("bmk,bkn->mbn", a, b)
        return by_row.reshape(len(by_row), parts, len(b) * b.shape[2] // parts).swapaxes(0, 1)

    return within(call["out"], product(x1, x2), product(np.abs(x1), np.abs(x2)), x1.shape[2])


_ACTIVATIONS = {
    "relu": functional.relu,
    "gelu_erf": functional.gelu,
    "gelu_tanh": lambda x: functional.gelu(x, approximate="tanh"),
}


def _generate_epilogue(draw, types):
    rows, columns = draw_matrix(draw, 600, 600)
    batch, depth = draw.pick(((), (), (2,), (5, 1, 2))), draw.pick((16, 1, 37, 0))
    x1, x2 = batch, draw.broadcastable_to(batch)
    x1, x2 = (x1, x2)[:: draw.pick((1, -1))]
    shape = (*batch, min(rows, 60) if batch else rows, columns)
    operations = ["add", "mul"] if "x3Optional" in types else ["", *_ACTIVATIONS]
    return (
        drawn(draw, types, x1=(*x1, shape[-2], depth), x2=(*x2, depth, columns), yOut=shape)
        | drawn(draw, types, biasOptional=columns, x3Optional=draw.broadcastable_to(shape))
        | {"fusedOpType": draw.pick(operations) if types["yOut"] == types["x1"] else "16cast32"}
        | {"cubeMathType": draw.pick((0, 1, 4))}
    )


def _epilogue(call):
    x1, x2, bias, x3 = arrays(call, "x1", "x2", "biasOptional", "x3Optional")
    bias, operation = 0 if bias is None else bias, call["fusedOpType"]
    exact = x1 @ x2 + bias
    error = (x1.shape[-1] + 1) * UNIT * (np.abs(x1) @ np.abs(x2) + np.abs(bias))
    if operation not in ("", "16cast32") and call["cubeMathType"] != 4:
        # The product is rounded, and to a neighbour only if the error reaches a tie.
        low, exact, high = (
            Values.of(call["x1"].dtype, exact + side * error).array.astype(np.float64)
            for side in (-1, 0, 1)
        )
        error = high - low
    if x3 is not None:
        exact, error = (exact + x3, error) if operation == "add" else (exact * x3, error * abs(x3))
        error = error + UNIT * np.abs(exact)
    elif operation in _ACTIVATIONS:
        # The slope of GELU is below 1.13.
        error = 1.13 * error + 16 * UNIT * np.abs(exact)
        exact = _ACTIVATIONS[operation](torch.from_numpy(exact)).numpy()
    return near(call["yOut"].dtype, exact, error + FORMATS[FLOAT32].smallest)


def _draw_streams(draw):
    count, width = draw_matrix(draw, 300, 96)
    tokens = draw.pick(((count,), (2, count // 2), (count // 3 + 1, 1)))
    return tokens, draw.pick((4, 4, 1, 6)), max(width, 1)


def _generate_pre(draw, types):
    tokens, n, width = _draw_streams(draw)
    maps = draw.pick((3, 3, 2))
    outputs = 2 * n + (maps - 2) * n * n
    return (
        drawn(draw, types, x=(*tokens, n, width), alpha=maps, bias=outputs)
        | drawn(draw, types, -0.1, 0.1, phi=(outputs, n * width))
        | drawn(draw, types, gammaOptional=(n, width), hInOut=(*tokens, width))
        | drawn(draw, types, hPostOut=(*tokens, n), hResOut=(*tokens, n, n) if maps == 3 else 1)
        | drawn(draw, types, invRmsOutOptional=tokens, hMixOutOptional=(*tokens, outputs))
        | drawn(draw, types, hPreOutOptional=(*tokens, n))
        | {"normEps": draw.pick((1e-6, 0.5)), "hcEps": draw.pick((1e-6, 0.25))}
        | {"innerPrecise": draw.integer(0, 1)}
    )


def _pre(call):
    x, phi, alpha, bias, gamma = arrays(call, "x", "phi", "alpha", "bias", "gammaOptional")
    n, depth = x.shape[-2], phi.shape[1]
    rstd = ((x * x).mean((-2, -1)) + call["normEps"]) ** -0.5
    rows = (x if gamma is None else x * gamma).reshape(*x.shape[:-2], depth)
    mix, mix_size = rows @ phi.T, np.abs(rows) @ np.abs(phi.T)
    factors = rstd[..., None] * np.repeat(alpha, [n, n, n * n][: len(alpha)])
    logits = np.split(mix * factors + bias, [n, 2 * n], -1)
    # The slope of 2 * sigmoid is below 1.
    sizes = np.split(mix_size * np.abs(factors) + np.abs(bias) + 1, [n, 2 * n], -1)
    pre = special.expit(logits[0]) + call["hcEps"]
    pairs = {
        "hInOut": ((pre[..., None] * x).sum(-2), (sizes[0][..., None] * np.abs(x)).sum(-2)),
        "hPostOut": (2 * special.expit(logits[1]), sizes[1]),
        "hResOut": (logits[2], sizes[2]) if len(alpha) == 3 else (0.0, 0),
        "hMixOutOptional": (mix, mix_size),
        "hPreOutOptional": (pre, sizes[0]),
    }
    results = {name: within(call[name], *pair, depth + n + 16) for name, pair in pairs.items()}
    return results | {"invRmsOutOptional": within(call["invRmsOutOptional"], rstd, rstd, 2)}


def _generate_post(draw, types):
    tokens, n, width = _draw_streams(draw)
    streams = (*tokens, n, width)
    return drawn(draw, types, x=streams, out=streams, hOutput=(*tokens, width)) | drawn(
        draw, types, hResOptional=(*tokens, n, n), hPost=(*tokens, n)
    )


def _post(call):
    def mapped(x, residual, layer, post):
        kept = x if residual is None else np.einsum("...ij,...id->...jd", residual, x)
        return kept + post[..., None] * layer[..., None, :]

    operands = arrays(call, "x", "hResOptional", "hOutput", "hPost")
    magnitude = mapped(*(None if each is None else np.abs(each) for each in operands))
    return within(call["out"], mapped(*operands), magnitude, call["x"].shape[-2] + 2)


def _generate_sinkhorn(draw, types):
    tokens, n, _ = _draw_streams(draw)
    return drawn(draw, types, x=(*tokens, n, n), out=(*tokens, n, n)) | {
        "eps": draw.pick((2.0**-20, 0.125)),
        "numIters": draw.pick((1, 2, 20)),
    }


def _sinkhorn(call):
    (x,), eps = arrays(call, "x"), call["eps"]
    y = np.exp(x) / np.exp(x).sum(-1, keepdims=True) + eps
    for axis in [-2] + [-1, -2] * (call["numIters"] - 1):
        y = y / (y.sum(axis, keepdims=True) + eps)
    # The softmax takes 72 roundings, and each half-step 3. Scaling at most quadruples their effect.
    return within(call["out"], y, y, 4 * (72 + 6 * call["numIters"]))


_SEVEN = [(7,)]
_PRE_TYPES = (
    dict.fromkeys(("phi", "alpha", "bias", "hPostOut", "hResOut"), F32)
    | {
        name: [FLOAT32, None]
        for name in ("gammaOptional", "invRmsOutOptional", "hMixOutOptional", "hPreOutOptional")
    }
    | {"among": HALVES}
)
_BAD_PRE = dict.fromkeys(("phi", "alpha", "bias", "gammaOptional"), _SEVEN) | {
    "x": [(3, 45), (3, 0, 4)],
    "normEps": [-1.0],
    "hcEps": [math.nan],
}

ENTRIES = [
    fused(
        "TransposeBatchMatMul",
        _generate_transposed,
        _transposed,
        {"x1": _SEVEN, "x2": [(7, 7, 7)], "permX1": [(1, 1, 2), (0, 1)], "permY": [(0, 1, 2)]}
        | {"batchSplitFactor": [0, 7], "cubeMathType": [5], "scaleOptional": _SEVEN},
        {"biasOptional": ABSENT, "scaleOptional": ABSENT},
    ),
    fused(
        "FusedMatmul",
        _generate_epilogue,
        _epilogue,
        {"x1": _SEVEN, "x2": [(7, 7)], "biasOptional": _SEVEN, "x3Optional": [(7,), None]}
        | {"fusedOpType": ["silu", "relu"], "cubeMathType": [5]},
        {"biasOptional": [SAME, FLOAT32, None], "x3Optional": OPTIONAL, "yOut": COMPANION}
        | {"keep": lambda own: own["yOut"] == own["x1"] or "x3Optional" not in own},
    ),
    fused("MhcPre", _generate_pre, _pre, _BAD_PRE, _PRE_TYPES),
    fused("MhcPreV2", _generate_pre, _pre, _BAD_PRE | {"innerPrecise": [2]}, _PRE_TYPES),
    fused(
        "MhcPost",
        _generate_post,
        _post,
        dict.fromkeys(("x", "hResOptional", "hOutput", "hPost"), _SEVEN),
        {"hResOptional": [FLOAT32, None], "hPost": F32, "among": HALVES},
    ),
    fused(
        "MhcSinkhorn",
        _generate_sinkhorn,
        _sinkhorn,
        {"x": [(4, 4), (3, 4, 5)], "eps": [-1.0], "numIters": [0, 101], "normOutOptional": _SEVEN},
        {"normOutOptional": ABSENT, "sumOutOptional": ABSENT, "among": F32},
    ),
]
