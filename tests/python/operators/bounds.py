"""For references that compute more precisely than an operator, and bound its error."""

import numpy as np

from harness.expectations import Result
from harness.values import FORMATS, HALVES, Exact, Values, make_complex, widen_halves
from pyacl.dtypes import COMPLEX, FLOAT32, FLOAT64

# No term of a sum goes through more additions than this, all of them in float64.
DEEPEST_SUM = 400


def roundoff(dtype):
    """The relative error of one operation in the type that `dtype` is computed in."""
    return 2.0 ** -FORMATS[widen_halves(dtype)].digits


def sum_error(count):
    """Relative to the sum of the magnitudes."""
    return min(count, DEEPEST_SUM) * roundoff(FLOAT64)


def saving_error(dtype):
    """How far a saved value may be from the one that it stands for, relative to itself."""
    return 1.1 * 2.0 ** -FORMATS[dtype].digits


def unrounded(saved, exact):
    """`exact` where a 16-bit `saved` is its rounding, and elsewhere `saved`."""
    is_rounding = (saved.dtype in HALVES) & (Values.of(saved.dtype, exact).array == saved.array)
    return np.where(is_rounding, exact, saved.array.astype(np.float64))


def precise(values):
    """Real values in a type with many more digits."""
    return values.array.astype(Exact if values.dtype == FLOAT64 else np.float64)


def near(dtype, exact, error):
    """What is within `error` of `exact`, and is then rounded. Infinities and NaNs must match."""
    exact = np.asarray(exact)
    tolerance = error + FORMATS[dtype].ulp(np.abs(exact) + error)
    return Result(Values.of(dtype, exact), np.where(np.isfinite(exact), tolerance, 0))


def moderate(values, limit=1e60):
    """Brings finite magnitudes within `limit` of 1, so that no sum or power leaves float64."""
    if values.dtype in COMPLEX:
        parts = (values.array.real, values.array.imag)
        real, imaginary = (moderate(Values.of(FLOAT64, part), limit).array for part in parts)
        return Values.of(values.dtype, make_complex(real, imaginary))
    if values.dtype not in FORMATS or (widen_halves(values.dtype) == FLOAT32 and limit > 1e45):
        return values
    with np.errstate(all="ignore"):
        array = values.array.astype(np.float64)
        bounded = np.copysign(np.abs(array).clip(1 / limit, limit), array)
    return Values.of(values.dtype, np.where(np.isfinite(array) & (array != 0), bounded, array))
