"""The gradients of gated linear units, and the variants of recent models."""

import math

import numpy as np
import torch
from torch.nn import functional

from harness.values import Values
from operators.fused_layers import arrays, drawn, fused, within
from operators.layers import wide
from operators.moving import draw_dim, with_size
from pyacl.dtypes import INT64

# An activation or its derivative is within 16 roundings of 1 + |x|, and two products follow.
_ROUNDINGS = 18


def _draw_halves(draw, last=False):
    half = draw.shape(min_rank=1)
    dim = -1 if last else draw_dim(draw, len(half))
    return half, with_size(half, dim, 2 * half[dim]), dim


def _generate_gradient(draw, types):
    half, whole, dim = _draw_halves(draw)
    return (
        drawn(draw, types, -4, 4, x=whole, self=whole, out=whole)
        | drawn(draw, types, yGrad=half, gradOutput=half, gelu=half)
        | {"dim": dim, "approximate": draw.integer(0, 1), "activateLeft": draw.one_in(2)}
    )


def _gradient(call, activation, gradient, x, order, saved=None):
    gate, linear = wide(x).tensor_split(2, call["dim"])[::order]
    activated, pull_back = torch.func.vjp(activation, gate)
    gradient, scale = wide(gradient), 1 + gate.abs()
    parts = (pull_back(gradient * linear)[0], gradient * (wide(saved) if saved else activated))
    sizes = (gradient * linear * scale, parts[1] if saved else gradient * scale)
    exact, magnitude = (torch.cat(each[::order], call["dim"]) for each in (parts, sizes))
    return within(call["out"], exact, magnitude, _ROUNDINGS)


def _swiglu_gradient(call):
    return _gradient(call, functional.silu, call["yGrad"], call["x"], 1)


def _geglu_gradient(call):
    def gelu(x):
        return functional.gelu(x, approximate=("none", "tanh")[call["approximate"]])

    order = 1 if call["activateLeft"] else -1
    return _gradient(call, gelu, call["gradOutput"], call["self"], order, call["gelu"])


def _generate_gelu_mul(draw, types):
    half, whole, _ = _draw_halves(draw, last=True)
    approximate = draw.pick(("none", "tanh"))
    return drawn(draw, types, -4, 4, input=whole, out=half) | {"approximate": approximate}


def _gelu_mul(call):
    gate, linear = wide(call["input"]).tensor_split(2, -1)
    exact = functional.gelu(gate, approximate=call["approximate"]) * linear
    return within(call["out"], exact, gate * linear, _ROUNDINGS)


def _generate_clipped(draw, types):
    half, whole, dim = _draw_halves(draw)
    sizes = draw.generator.integers(0, math.prod(half[:dim]) // 2 + 2, draw.integer(1, 3))
    return drawn(draw, types, -9, 9, x=whole, out=half) | {
        "groupIndexOptional": Values.of(INT64, sizes) if "groupIndexOptional" in types else None,
        "dim": dim,
        "alpha": draw.pick((1.702, 0.5)),
        "limit": draw.pick((7.0, 1.5, math.inf)),
        "bias": draw.pick((1.0, 0.0)),
        "interleaved": draw.one_in(2),
    }


def _clipped(call):
    (x,), dim, limit = arrays(call, "x"), call["dim"], call["limit"]
    x = x.reshape(math.prod(x.shape[:dim]), math.prod(x.shape[dim:]))
    gate, linear = (x[:, ::2], x[:, 1::2]) if call["interleaved"] else np.split(x, 2, 1)
    gate, linear = gate.clip(None, limit), linear.clip(-limit, limit)
    exact = gate / (1 + np.exp(-call["alpha"] * gate)) * (linear + call["bias"])
    if sizes := call["groupIndexOptional"]:
        exact[sizes.array.sum() :] = 0
    # The exponent is rounded twice, and the exponential multiplies that error by its size.
    return within(call["out"], exact, exact * (1 + np.abs(call["alpha"] * gate)), _ROUNDINGS)


_ODD = [(3, 45)]

ENTRIES = [
    fused("SwiGluGrad", _generate_gradient, _swiglu_gradient, {"dim": [2], "yGrad": [(7,)]}, {}),
    fused(
        "GeGluV3Backward",
        _generate_gradient,
        _geglu_gradient,
        {"dim": [-3], "self": _ODD, "approximate": [2], "gradOutput": [(7,)], "gelu": [(7,)]},
        {},
    ),
    fused(
        "GeluMul", _generate_gelu_mul, _gelu_mul, {"input": [*_ODD, ()], "approximate": ["erf"]}, {}
    ),
    fused(
        "ClippedSwiglu",
        _generate_clipped,
        _clipped,
        {"x": _ODD, "dim": [2], "limit": [-1.0, math.nan], "groupIndexOptional": [(2, 2)]},
        {"groupIndexOptional": [INT64, None]},
    ),
]
