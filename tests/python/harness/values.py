"""Typed arrays without a layout, and the contract's casts between their types."""

from dataclasses import dataclass

import numpy as np

from pyacl import DType
from pyacl.dtypes import BFLOAT16, BOOL, COMPLEX, COMPLEX64, COMPLEX128, FLOAT16, FLOAT32, FLOAT64

HALVES = (FLOAT16, BFLOAT16)
BOOLEAN, INTEGER, FLOATING, COMPLEX_VALUED = range(4)

# Holds every int64 and float64, and the square of each.
Exact = np.longdouble
assert np.finfo(Exact).nmant >= 63, "the references need a long double wider than double"


@dataclass(frozen=True)
class FloatFormat:
    digits: int
    max_exponent: int

    @property
    def largest(self):
        return float(np.ldexp(2 - 2.0 ** (1 - self.digits), self.max_exponent))

    @property
    def smallest_normal(self):
        return 2.0 ** (1 - self.max_exponent)

    @property
    def smallest(self):
        return self.smallest_normal * 2.0 ** (1 - self.digits)

    def ulp(self, array):
        """The spacing of numbers just above each magnitude, as if nothing overflowed."""
        _, exponent = np.frexp(np.maximum(np.abs(array), self.smallest_normal))
        return np.ldexp(np.ones_like(array), exponent - self.digits)

    def round(self, array, to_integer=np.rint):
        spacing = self.ulp(array)
        rounded = to_integer(array / spacing) * spacing
        return np.where(np.abs(rounded) > self.largest, np.copysign(np.inf, rounded), rounded)


FORMATS = {
    FLOAT16: FloatFormat(11, 15),
    BFLOAT16: FloatFormat(8, 127),
    FLOAT32: FloatFormat(24, 127),
    FLOAT64: FloatFormat(53, 1023),
}
FORMATS |= {COMPLEX64: FORMATS[FLOAT32], COMPLEX128: FORMATS[FLOAT64]}


def category(dtype):
    return {"b": BOOLEAN, "i": INTEGER, "u": INTEGER, "f": FLOATING, "c": COMPLEX_VALUED}[
        dtype.host.kind
    ]


def finite_range(dtype):
    """The lowest and highest finite values, as Python numbers."""
    if dtype == BOOL:
        return 0, 1
    if dtype in FORMATS:
        return -FORMATS[dtype].largest, FORMATS[dtype].largest
    return int(np.iinfo(dtype.host).min), int(np.iinfo(dtype.host).max)


def widen_halves(dtype):
    return FLOAT32 if dtype in HALVES else dtype


def make_complex(real, imaginary):
    """Unlike `real + 1j * imaginary`, keeps infinities and signed zeros."""
    result = np.empty(np.shape(real), np.result_type(real, np.complex64))
    result.real, result.imag = real, imaginary
    return result


@dataclass(frozen=True)
class Values:
    """A tensor's elements in row-major order, or a scalar."""

    dtype: DType
    array: np.ndarray

    @classmethod
    def of(cls, dtype, numbers):
        """Casts as the contract does: integers wrap, and floats round once."""
        array = np.asarray(numbers)
        if array.dtype.kind == "c" and dtype not in COMPLEX:
            array = array.real
        with np.errstate(all="ignore"):
            if dtype in HALVES:
                fits_double = np.can_cast(array.dtype, np.int32) or array.dtype.char in "efd"
                array = FORMATS[dtype].round(array.astype(np.float64 if fits_double else Exact))
            return cls(dtype, array.astype(dtype.host))

    @property
    def shape(self):
        return self.array.shape

    def to(self, dtype):
        return self if dtype == self.dtype else Values.of(dtype, self.array)

    def item(self):
        return self.array.item()


def zeros(dtype, *shape):
    return Values(dtype, np.zeros(shape, dtype.host))


def every_value(dtype):
    """All 65,536 values of a 16-bit type."""
    return Values(dtype, dtype.decode(np.arange(2**16, dtype=np.uint16).view(dtype.stored)))
