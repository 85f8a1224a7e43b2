"""Attention, and the rotary embedding of its queries and keys."""

import numpy as np

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import Values, zeros
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32

_TYPES = (FLOAT16, FLOAT32, BFLOAT16)


def _rotary_reference(arguments):
    x, cos, sin = (arguments[name].to(FLOAT32).array for name in ("x", "cos", "sin"))
    half = x.shape[-1] // 2
    first, second = (np.s_[::2], np.s_[1::2]) if arguments["mode"] else (np.s_[:half], np.s_[half:])
    turned = np.empty_like(x)
    turned[..., first], turned[..., second] = -x[..., second], x[..., first]
    return Result(Values.of(arguments["out"].dtype, x * cos + turned * sin))


def _generate_rotary(draw, types):
    *rows, size = draw.shape(min_rank=1)
    shape = (*rows, size + size % 2)
    return {
        "x": draw.values(types["x"], shape),
        "cos": draw.values(types["cos"], draw.broadcastable_to(shape)),
        "sin": draw.values(types["sin"], draw.broadcastable_to(shape)),
        "mode": draw.integer(0, 1),
        "out": zeros(types["out"], *shape),
    }


def _rotary_call(shape=(2, 4), **changes):
    return {name: zeros(FLOAT32, *shape) for name in ("x", "cos", "sin", "out")} | {
        "mode": 0,
        **changes,
    }


_BAD_ROTARY_CALLS = [
    *(BadCall(f"mode {m}", ("mode",), _rotary_call(mode=m), str(m)) for m in (-1, 2, 3, 2**32)),
    BadCall("an odd size", ("x",), _rotary_call((2, 3))),
    BadCall("0-dim", ("x",), _rotary_call(())),
    BadCall("cos of half the size", ("cos",), _rotary_call(cos=zeros(FLOAT32, 2, 2))),
    BadCall("sin larger than x", ("sin",), _rotary_call(sin=zeros(FLOAT32, 3, 2, 4))),
]

ENTRIES = [
    Operator(
        "RotaryPositionEmbedding",
        None,
        _generate_rotary,
        _rotary_reference,
        _BAD_ROTARY_CALLS,
        mixes=[
            {"x": x, "cos": angles, "sin": angles, "out": out}
            for x in _TYPES
            for angles in _TYPES
            for out in _TYPES
        ],
    ),
]
