"""The reference for Reciprocal, and its hard inputs."""

import numpy as np
import torch

from harness.expectations import Result
from harness.samples import special_values
from harness.values import FORMATS, HALVES, Exact, Values, every_value, make_complex, zeros
from operators.elementwise import on_tensors
from pyacl.dtypes import COMPLEX, COMPLEX64, COMPLEX128, FLOAT32, FLOAT64

# The contract's "a few units in the last place of the larger part".
COMPLEX_ULPS = 4


def _complex_reciprocal(values):
    form = FORMATS[values.dtype]
    a, b = values.array.real.astype(Exact), values.array.imag.astype(Exact)
    real, imaginary = a / (a * a + b * b), -b / (a * a + b * b)
    tolerance = COMPLEX_ULPS * form.ulp(np.maximum(np.abs(real), np.abs(imaginary)))
    zero, infinite = values.array == 0, np.isinf(values.array)
    real = np.select([zero, infinite], [np.inf, 0], real)
    imaginary = np.select([zero, infinite], [np.nan, 0], imaginary)
    # The reciprocal of an infinity is a zero of either sign.
    tolerance = np.select([zero, infinite], [0, Exact(form.smallest) / 2], tolerance)
    return Result(Values.of(values.dtype, make_complex(real, imaginary)), tolerance)


def formula(values):
    if values.dtype in COMPLEX:
        return _complex_reciprocal(values)
    return on_tensors(torch.reciprocal)(values)


def hard_calls():
    inputs = [every_value(dtype) for dtype in HALVES]
    # Every exponent of float32, among them those with subnormal inputs and results.
    inputs.append(Values(FLOAT32, np.arange(0, 2**32, 32749).astype(np.uint32).view(np.float32)))
    for dtype, part in ((COMPLEX64, FLOAT32), (COMPLEX128, FLOAT64)):
        inputs.append(Values(dtype, make_complex(*np.meshgrid(*[special_values(part)] * 2))))
    for values in inputs:
        yield {"self": values, "out": zeros(values.dtype, *values.shape)}
