"""The linear units that one half of a tensor gates."""

import numpy as np

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import FORMATS, Exact, Values, widen_halves, zeros
from operators import formulas
from operators.moving import draw_dim, with_size
from pyacl.dtypes import FLOAT32, FLOATS


def _accepts(types):
    return len(set(types.values())) == 1 and types["out"] in FLOATS


def _call(whole, dim, half_shape, approximate=0, left=True):
    half = zeros(whole.dtype, *half_shape)
    modes = {"dim": dim, "approximate": approximate, "activateLeft": left}
    return {"x": whole, "self": whole, "out": half, "geluOut": half, **modes}


def _generate(draw, types):
    shape = draw.shape(min_rank=1)
    dim = draw_dim(draw, len(shape))
    whole = draw.values(types["out"], with_size(shape, dim, 2 * shape[dim]))
    # A gate that may be flushed to 0 has no bound once it meets an infinity.
    tame = Values(whole.dtype, np.where(np.abs(whole.array) < np.float32(1e18), whole.array, 1))
    return _call(tame, dim, shape, draw.integer(0, 1), draw.one_in(2))


def _halves(whole, dim):
    wide = whole.to(widen_halves(whole.dtype))
    return [Values(wide.dtype, half) for half in np.split(wide.array, 2, dim)]


def _gated(gate, linear):
    exact = gate.values.array.astype(Exact) * linear.array
    error = gate.tolerance * np.abs(linear.array) + FORMATS[linear.dtype].ulp(exact)
    return Result(Values.of(linear.dtype, exact), np.where(np.isfinite(exact), error, 0))


def _swiglu(call):
    gate, linear = _halves(call["x"], call["dim"])
    return _gated(formulas.silu(gate), linear).to(call["out"].dtype)


def _glu(call):
    linear, gate = _halves(call["self"], call["dim"])
    return _gated(formulas.sigmoid(gate), linear).to(call["out"].dtype)


def _geglu(call):
    gate, linear = _halves(call["self"], call["dim"])[:: 1 if call["activateLeft"] else -1]
    gelu = formulas.gelu(gate, approximate=call["approximate"])
    dtype = call["out"].dtype
    return {"out": _gated(gelu, linear).to(dtype), "geluOut": gelu.to(dtype)}


_BAD_CALLS = [
    BadCall("an odd size", ("dim",), _call(zeros(FLOAT32, 5), 0, (2,)), "5"),
    BadCall("no such dim", ("dim",), _call(zeros(FLOAT32, 4), 1, (2,)), "1"),
    BadCall("no such mode", ("approximate",), _call(zeros(FLOAT32, 4), 0, (2,), 2), "2"),
]

ENTRIES = [
    Operator(name, _accepts, _generate, reference, _BAD_CALLS, same_bits_everywhere=False)
    for name, reference in (("SwiGlu", _swiglu), ("GeGluV3", _geglu), ("Glu", _glu))
]
