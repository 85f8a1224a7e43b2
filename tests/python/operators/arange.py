"""The Arange operator."""

import math

import numpy as np

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import Values, zeros
from pyacl.dtypes import BOOL, COMPLEX, FLOAT32, FLOAT64, FLOATS, INT32, INT64

_SCALARS = ("start", "end", "step")


def _accepts(types):
    return types["out"] != BOOL and not any(dtype in COMPLEX for dtype in types.values())


def _reference(arguments):
    # PyTorch's own vectors round twice, so this is its formula and not its kernel.
    out = arguments["out"]
    kind = FLOAT64 if out.dtype in FLOATS else INT64
    start, step = (arguments[name].to(kind).array for name in ("start", "step"))
    values = start + np.arange(out.array.size, dtype=kind.host) * step
    return Result(Values.of(out.dtype, values.reshape(out.shape)))


def _generate(draw, types):
    count = math.prod(draw.shape())
    step = draw.pick((1, 2, -1, -3, *((0.1, -0.75) if types["out"] in FLOATS else ())))
    start = draw.integer(-9, 9) * step
    # The second range suits scalars of any type.
    for numbers in ((start, start + count * step, step), (0, count % 100, 1)):
        scalars = {n: Values.of(types[n], x) for n, x in zip(_SCALARS, numbers, strict=True)}
        first, end, stride = (float(scalars[name].item()) for name in _SCALARS)
        if stride and abs(stride) + abs(first) < 1000 and 0 <= (end - first) / stride <= 2 * count:
            break
    shape = (1,) * draw.pick((0, 0, 3)) + (math.ceil((end - first) / stride),)
    return scalars | {"out": zeros(types["out"], *shape)}


def _call(dtype, numbers, out):
    return {n: Values.of(dtype, x) for n, x in zip(_SCALARS, numbers, strict=True)} | {"out": out}


def _hard_calls():
    # In float32 the quotient is 3, and in float64 a little more.
    yield _call(FLOAT32, (0, 0.3, 0.1), zeros(FLOAT32, 3))
    yield _call(FLOAT32, (0, 0.3, 0.1), zeros(FLOAT32, 4))
    yield _call(FLOAT64, (0, 1e-300, 1e300), zeros(FLOAT32, 1))
    # Integers are counted from the whole parts, and torch-npu takes int64's length from those too.
    yield _call(FLOAT64, (0.5, 7, 1.5), zeros(INT32, 5))
    yield _call(FLOAT64, (0.5, 7.5, 1.5), zeros(INT64, 7))
    yield _call(INT64, (2**62, 2**62 + 3, 1), zeros(INT64, 3))
    yield _call(INT64, (2**63 - 1, -(2**63), -(2**63)), zeros(INT64, 2))


_BAD_CALLS = [
    BadCall("step 0", ("step",), _call(INT64, (0, 3, 0), zeros(INT64, 3))),
    BadCall("away from the end", ("step",), _call(INT64, (0, 3, -5), zeros(INT64, 0)), "-5"),
    BadCall("just away from it", ("step",), _call(FLOAT32, (0.5, 0, 2), zeros(FLOAT32, 0))),
    BadCall("no end", ("end",), _call(FLOAT32, (0, np.inf, 1), zeros(FLOAT32, 3)), "inf"),
    BadCall("NaN", ("start",), _call(FLOAT32, (np.nan, 3, 1), zeros(FLOAT32, 3))),
    BadCall("beyond int64", ("step",), _call(FLOAT32, (0, 2, 1e30), zeros(INT32, 1))),
    BadCall("too long", ("out",), _call(FLOAT64, (-1e308, 1e308, 1e-9), zeros(FLOAT32, 3))),
    BadCall("a matrix", ("out",), _call(INT64, (0, 6, 1), zeros(INT64, 2, 3))),
]

ENTRIES = [
    Operator("Arange", _accepts, _generate, _reference, _BAD_CALLS, _hard_calls, loose_shapes=True)
]
