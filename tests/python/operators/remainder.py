"""The reference for Remainder, and its hard inputs."""

import numpy as np
import torch

from harness.expectations import Result
from harness.samples import special_values
from harness.values import FORMATS, HALVES, Values, every_value, finite_range, zeros
from operators.pytorch import from_torch, to_torch
from pyacl.dtypes import FLOAT32, FLOAT64, FLOATS, INT32, INT64

_PROMOTED = (*FLOATS, INT32, INT64)


def formula(dividend, divisor):
    if dividend.dtype not in FORMATS:
        a, b = to_torch(dividend), to_torch(divisor)
        # PyTorch refuses 0 and can trap on -1, which leaves the same remainders as 1.
        safe = torch.where((b == 0) | (b == -1), 1, b)
        return Result(from_torch(torch.where(b == 0, a, torch.remainder(a, safe))))
    # C's fmod is exact at any quotient, which PyTorch's is not. The sum is rounded to float64 and
    # then again, which equals rounding once: float64 has more than twice the digits of the others.
    a, b = dividend.array.astype(np.float64), divisor.array.astype(np.float64)
    rest = np.fmod(a, b)
    rest = np.where((rest != 0) & ((rest < 0) != (b < 0)), rest + b, rest)
    return Result(Values.of(dividend.dtype, np.where(rest == 0, np.copysign(0, b), rest)))


def _call(dividend, divisor, out_dtype=None):
    shape = np.broadcast_shapes(dividend.shape, divisor.shape)
    return {"self": dividend, "other": divisor, "out": zeros(out_dtype or dividend.dtype, *shape)}


def _near_multiples(generator, dtype, divisors):
    """Dividends a step or less from a multiple, where an estimated quotient is off by one.

    Quotients grow along the array, so that whole vectors fall on each side of any threshold.
    """
    count = divisors.size
    signs, steps = generator.choice((-1, 1), count), generator.integers(-1, 2, count)
    if dtype in FORMATS:
        quotients = np.rint(2 ** np.linspace(0, FORMATS[dtype].digits + 4, count))
        multiples = Values.of(dtype, signs * quotients * divisors).array.astype(np.float64)
        finite = np.nan_to_num(multiples, posinf=1, neginf=-1)
        return Values.of(dtype, finite + steps * FORMATS[dtype].ulp(finite))
    largest = (finite_range(dtype)[1] // np.abs(divisors)).astype(np.float64)
    quotients = (0.999 * largest ** np.linspace(0, 1, count)).astype(np.int64)
    return Values.of(dtype, signs * quotients * divisors + steps)


def _divisors(generator, dtype, count):
    exponents = (-10, 10) if dtype in FORMATS else (0, 5 * dtype.size)
    magnitudes = 2 ** generator.uniform(*exponents, count)
    return Values.of(dtype, generator.choice((-1, 1), count) * magnitudes)


def hard_tensors():
    generator = np.random.default_rng(1)
    for dtype in _PROMOTED:
        specials = special_values(dtype)
        yield _call(Values(dtype, specials[:, None]), Values(dtype, specials))
        yield _call(Values(dtype, specials), Values(dtype, specials[:, None]))
        divisors = _divisors(generator, dtype, 40_000)
        yield _call(_near_multiples(generator, dtype, divisors.array), divisors)
    for dtype in (FLOAT32, FLOAT64):
        # The same among subnormals and near overflow, where a reciprocal or a product fails.
        for exponent in (-FORMATS[dtype].max_exponent, FORMATS[dtype].max_exponent - 12):
            scaled = np.ldexp(_divisors(generator, dtype, 10_000).array, exponent)
            with np.errstate(over="ignore"):
                yield _call(_near_multiples(generator, dtype, scaled), Values(dtype, scaled))
    for dtype in HALVES:
        few = Values.of(dtype, [[0.3], [-7], [FORMATS[dtype].smallest * 3], [60000]])
        yield _call(every_value(dtype), few)
        yield _call(few, every_value(dtype))
        # A huge divisor passes positive dividends through to the cast.
        for wide, huge in ((FLOAT64, np.inf), (INT64, 2**63 - 1)):
            yield _call(_near_ties(dtype, wide), Values.of(wide, huge), dtype)


def _near_ties(narrow, wide):
    """Values of `wide` on, and next to, each midpoint between positive values of `narrow`."""
    with np.errstate(invalid="ignore"):
        below = every_value(narrow).array.astype(np.float64)
    below = below[(below >= (0 if wide in FORMATS else 2**12)) & (below < 2.0**62)]
    ties = Values.of(wide, below + FORMATS[narrow].ulp(below) / 2).array
    step = np.spacing(ties) if wide in FORMATS else 1
    return Values(wide, np.stack([ties - step, ties, ties + step]))


def hard_divisors():
    generator = np.random.default_rng(2)
    for dtype in _PROMOTED:
        for divisor in _divisors(generator, dtype, 12).array:
            dividends = _near_multiples(generator, dtype, np.full(3000, divisor))
            yield _call(dividends, Values.of(dtype, divisor))
        for divisor in special_values(dtype):
            yield _call(Values(dtype, np.tile(special_values(dtype), 3)), Values.of(dtype, divisor))


def hard_dividends():
    for dtype in _PROMOTED:
        for dividend in special_values(dtype):
            yield _call(
                Values.of(dtype, dividend), Values(dtype, np.tile(special_values(dtype), 3))
            )
