"""The Renorm operators."""

import math

import numpy as np
import torch

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import FORMATS, Values, finite_range, zeros
from operators.pytorch import to_torch
from pyacl.dtypes import BFLOAT16, BOOL, COMPLEX, FLOAT16, FLOAT32, FLOAT64, INT64, UINT64

_TYPES = (FLOAT32, FLOAT16, BFLOAT16)


def _accepts(types):
    real_scalars = types["p"] not in COMPLEX and types["maxNorm"] not in COMPLEX
    return (
        types["self"] in _TYPES
        and types.get("out", types["self"]) == types["self"]
        and real_scalars
    )


def _norms(values, p, dim):
    """In float64, shaped to broadcast against `values`. NaN for a slice that holds one."""
    length = values.shape[dim]
    slices = to_torch(values.to(FLOAT64)).movedim(dim, 0)
    slices = slices.reshape(length, math.prod(slices.shape[1:]))
    norms = torch.linalg.vector_norm(slices, p, dim=1).masked_fill(slices.isnan().any(1), math.nan)
    shape = [1] * values.array.ndim
    shape[dim] = length
    return norms.numpy().reshape(shape)


def _reference(arguments):
    # PyTorch's own renorm adds 1e-7 to the norm, computes it in float32 and refuses p = 0.
    values, limit = arguments["self"], float(arguments["maxNorm"].item())
    norms = _norms(values, float(arguments["p"].item()), arguments["dim"])
    scaled = np.where(norms > limit, values.array * (limit / norms), values.array)
    return Result.within_ulps(Values.of(values.dtype, scaled), 1, where=norms > limit)


def _generate(draw, types, other_orders=()):
    values = draw.values(types["self"], draw.shape(min_rank=1))
    dim = draw.integer(-values.array.ndim, values.array.ndim - 1)
    p = draw.pick((1, 0) if types["p"] == BOOL else (2, 1, 3, 0, 2, 1, 3, *other_orders))
    # A limit among the norms scales some slices and spares others.
    norms = _norms(values, p, dim)
    norms = np.sort(norms[np.isfinite(norms)])
    typical = norms[norms.size // 2] if norms.size else 1
    limit = draw.pick((typical, typical, typical, typical / 3, 1, 0, 1e-30, math.inf))
    if types["maxNorm"] not in FORMATS:
        limit = min(limit, finite_range(types["maxNorm"])[1], 2**62)
    return {
        "self": values,
        "p": Values.of(types["p"], p),
        "dim": dim,
        "maxNorm": Values.of(types["maxNorm"], limit),
        "out": zeros(values.dtype, *values.shape),
    }


def renorm_call(values=None, p=2, dim=0, limit=1, scalar_type=FLOAT64):
    values = values or Values.of(FLOAT32, np.full((2, 3), 5))
    return {
        "self": values,
        "p": Values.of(scalar_type, p),
        "dim": dim,
        "maxNorm": Values.of(scalar_type, limit),
        "out": zeros(values.dtype, *values.shape),
    }


def _hard_calls():
    for dtype in _TYPES:
        form = FORMATS[dtype]
        ramp = np.linspace(0.5, 1, 3 * 67).reshape(3, 67)
        for p in (1, 2, 3):
            for dim in (0, 1):
                # Powers that overflow, and that underflow, in float32.
                yield renorm_call(Values.of(dtype, ramp * form.largest), p, dim)
                yield renorm_call(Values.of(dtype, ramp * form.largest), p, dim, 4 * form.smallest)
                tiny = form.smallest_normal
                yield renorm_call(Values.of(dtype, ramp * tiny), p, dim, tiny / 2)
    for p in (1, 2, 3):
        # A float32 sum would drop every term after the first.
        terms = np.full((2, 100_003), 2.0 ** (-26 / p))
        terms[:, 0] = 1
        yield renorm_call(Values.of(FLOAT32, terms), p, 0, 0.5)
        yield renorm_call(Values.of(FLOAT32, terms.T), p, 1, 0.5)
    for p in (0, 1, 2, 3):
        rows = np.full((4, 67), 3.0)
        rows[0, 66], rows[1, 5], rows[2, 7], rows[2, 40] = np.nan, np.inf, np.inf, np.nan
        yield renorm_call(Values.of(FLOAT32, rows), p, 0)
        yield renorm_call(Values.of(FLOAT16, rows.T), p, 1)
    yield renorm_call(limit=2**63, scalar_type=UINT64)


def _generate_any_order(draw, types):
    return _generate(draw, types, (4, 0.5, 2.5, math.inf) if types["p"] in FORMATS else (4, 5))


def _hard_calls_of_any_order():
    yield from _hard_calls()
    rows = np.full((5, 67), 3.0)
    rows[0, 66], rows[1, 5], rows[2], rows[3] = np.nan, np.inf, 0, 1e30
    for p in (4, 0.5, 9, math.inf):
        yield renorm_call(Values.of(FLOAT32, rows), p, 0)


_BAD_IN_PLACE = [
    *(BadCall(f"p {p}", ("p",), renorm_call(p=p), str(p)) for p in (4, 2.5, math.inf)),
    BadCall("p next to 2", ("p",), renorm_call(p=math.nextafter(2, 3))),
    BadCall("p 2 modulo 2^32", ("p",), renorm_call(p=2**32 + 2, scalar_type=INT64)),
]
_BAD_CALLS = [
    BadCall("p -1", ("p",), renorm_call(p=-1), "-1"),
    BadCall("p NaN", ("p",), renorm_call(p=math.nan)),
    *(BadCall(f"dim {d}", ("dim",), renorm_call(dim=d), str(d)) for d in (2, -3, 2**32, -(2**63))),
    BadCall("maxNorm -1", ("maxNorm",), renorm_call(limit=-1, scalar_type=INT64, p=2), "-1"),
    BadCall("maxNorm just below 0", ("maxNorm",), renorm_call(limit=-1e-300)),
    BadCall("maxNorm NaN", ("maxNorm",), renorm_call(limit=math.nan)),
    BadCall("0-dim", ("self", "dim"), renorm_call(zeros(FLOAT32))),
]

ENTRIES = [
    Operator(
        "Renorm", _accepts, _generate_any_order, _reference, _BAD_CALLS, _hard_calls_of_any_order
    ),
    Operator(
        "InplaceRenorm", _accepts, _generate, _reference, _BAD_CALLS + _BAD_IN_PLACE, _hard_calls
    ),
]
