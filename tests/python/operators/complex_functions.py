"""References for functions of complex numbers, in long double. An error is that of either part."""

from dataclasses import dataclass

import numpy as np

from harness.expectations import Result
from harness.machine import ON_CUDA
from harness.samples import special_values
from harness.values import FORMATS, Exact, Values, make_complex, zeros
from operators.bounds import roundoff
from pyacl.dtypes import BOOL, COMPLEX, COMPLEX64, COMPLEX128, FLOAT32, FLOAT64

# The contract's bound, in roundings of float64 at the size of the result.
_ERROR = (16 if ON_CUDA else 8) * roundoff(FLOAT64)


def _wide(values):
    return values.array.astype(np.clongdouble)


def _near(dtype, exact, condition=1, floor=0):
    """A part that is infinite or NaN must match, and adds nothing to the other part's tolerance."""
    form, parts = FORMATS[dtype], np.abs([exact.real, exact.imag])
    size = np.hypot(*np.where(np.isfinite(parts), parts, 0)).clip(max=form.largest)
    error = _ERROR * np.where(np.isfinite(condition), condition, 1) * size + floor
    return Result(Values.of(dtype, exact), error + form.ulp(size))


def _reciprocal(z):
    is_infinite = np.isinf(z.real) | np.isinf(z.imag)
    return np.where(z == 0, complex(np.inf, np.nan), np.where(is_infinite, 0, 1 / z))


def of(function):
    return lambda z: _near(z.dtype, function(_wide(z)))


def logarithm(base):
    def function(z):
        natural, divisor = np.log(z), np.log(Exact(base))
        return make_complex(natural.real / divisor, natural.imag / divisor)

    return of(function)


rsqrt = of(lambda z: _reciprocal(np.sqrt(z)))


@of
def asinh(z):
    """C leaves the sign of asinh(NaN + inf i) open, and glibc gives it the NaN's."""
    result = np.arcsinh(z)
    return make_complex(np.copysign(result.real, z.real), result.imag)


@of
def acosh(z):
    """NumPy predates C17, in which acosh(0 + NaN i) has the imaginary part pi / 2."""
    is_special = (z.real == 0) & np.isnan(z.imag)
    return np.where(is_special, complex(np.nan, np.pi / 2), np.arccosh(z))


def sigmoid(z):
    """1 + exp(-z) cancels near the poles, and overflows while the result is still subnormal."""
    exact = _reciprocal(1 + np.exp(-_wide(z)))
    return _near(z.dtype, exact, 1 + np.abs(1 - exact), FORMATS[FLOAT64].smallest_normal)


@dataclass(frozen=True)
class _Partly(Result):
    """Elements that are not `defined` may be anything."""

    defined: object = True

    def to(self, dtype):
        result = super().to(dtype)
        return _Partly(result.values, result.tolerance, self.defined)

    def check_output(self, case, outcome, view):
        array = np.where(self.defined, self.values.array, view.read(outcome.storages).array)
        Result(Values(view.dtype, array), self.tolerance).check_output(case, outcome, view)


def power(base, exponent):
    """Operands that overlap escape `for_powers`, and can leave the contract's range."""
    product = _wide(exponent) * np.log(_wide(base))
    exact = np.where(exponent.array == 0, 1, np.exp(product))
    result = _near(base.dtype, exact, 1 + np.abs(product), FORMATS[FLOAT64].smallest_normal)
    in_range = (np.abs(product) < 2**30) & (np.abs(exact) < FORMATS[base.dtype].largest)
    is_zero_base = (base.array == 0) & np.isfinite(exponent.array)
    return _Partly(result.values, result.tolerance, in_range | is_zero_base)


def within_contract(z):
    """On a GPU, the bound holds only if each part is 0 or a normal float64."""
    if not ON_CUDA:
        return z
    parts = np.nan_to_num([z.array.real, z.array.imag]).astype(np.float64)
    flushed = np.where(np.abs(parts) < FORMATS[FLOAT64].smallest_normal, 0 * parts, parts)
    return Values.of(z.dtype, make_complex(*flushed))


def for_powers(values):
    """Each part is 0 or within a factor of 8 of 1, so that no power overflows."""
    if values.dtype == BOOL:
        return values

    def bounded(part):
        part = np.nan_to_num(part.astype(np.float64))
        return np.where(part == 0, part, np.copysign(np.abs(part).clip(1 / 8, 8), part))

    parts = (bounded(values.array.real), bounded(values.array.imag))
    return Values.of(values.dtype, make_complex(*parts))


def or_real(of_complex, of_reals):
    return lambda *all_: (of_complex if all_[0].dtype in COMPLEX else of_reals)(*all_)


def edges():
    """Every pair of special parts, which includes both sides of each branch cut."""
    for dtype, part in ((COMPLEX64, FLOAT32), (COMPLEX128, FLOAT64)):
        z = Values(dtype, make_complex(*np.meshgrid(*[special_values(part)] * 2)))
        yield {"self": within_contract(z), "out": zeros(dtype, *z.shape)}


def whole_powers():
    """The exponents that need no logarithm, and their neighbours."""
    for dtype in COMPLEX:
        z = Values.of(dtype, [0, 1, -1, 1j, 2 - 3j, -0.3 + 0.7j])
        for exponent in (*range(-3, 5), 0.5, -0.5, 2 + 1j):
            yield {"self": z, "exponent": Values.of(dtype, exponent), "out": z}
