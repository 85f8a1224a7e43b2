"""References for the elementwise operators that are not simply PyTorch's, bit for bit."""

import numpy as np
import torch

from harness.expectations import Result
from harness.machine import ON_CUDA
from harness.samples import special_values
from harness.values import FORMATS, HALVES, Exact, Values, every_value, make_complex, zeros
from operators.bounds import roundoff
from operators.elementwise import on_arrays, on_tensors
from operators.pytorch import to_torch
from pyacl.dtypes import COMPLEX, FLOAT32, FLOAT64

# The contract's bound for a maths library's function, in units in the last place.
FUNCTION_ULPS = 4 if ON_CUDA else 1


def product(a, b):
    """Complex numbers multiply by four products, which NumPy and PyTorch may fuse."""
    if a.dtype.kind != "c":
        return a * b
    return make_complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def _scaled(b, alpha):
    return b if np.all(alpha == 1) else product(alpha, b)


add = on_arrays(lambda a, b, alpha: a + _scaled(b, alpha))
subtract = on_arrays(lambda a, b, alpha: a - _scaled(b, alpha))


def with_any_zero(formula):
    """PyTorch's choice between 0 and -0 depends on where in a vector they lie."""

    def relaxed(*operands):
        values = formula(*operands).values
        if values.dtype not in FORMATS:
            return Result(values)
        return Result(values, Exact(FORMATS[values.dtype].smallest) / 2)

    return relaxed


def clamp(x, lowest=None, highest=None):
    bounds = (bound and to_torch(bound) for bound in (lowest, highest))
    return on_tensors(lambda tensor: torch.clamp(tensor, *bounds))(x)


def approximately(function, ulps=FUNCTION_ULPS, more=lambda x, dtype: 0):
    """Within `ulps`, and `more` in absolute terms, of PyTorch's function in float64."""

    def formula(*operands, **options):
        dtype = operands[0].dtype
        if dtype not in FORMATS:
            return on_tensors(function)(*operands)
        wide = [to_torch(each.to(FLOAT64)) for each in operands]
        exact = function(*wide, **options).numpy().astype(Exact)
        # The reference is rounded too: by half a unit, or in float64 by PyTorch's own error.
        allowed = 2 * ulps if dtype == FLOAT64 else ulps + 0.5
        error = allowed * FORMATS[dtype].ulp(exact) + more(wide[0].numpy().astype(Exact), dtype)
        return Result(Values.of(dtype, exact), np.where(np.isfinite(exact), error, 0))

    return formula


def _flushed_exponential(x, dtype):
    return FORMATS[dtype].smallest_normal * np.clip(np.abs(x), 1, 1000)


def _cancellation(x, dtype):
    return 4 * FUNCTION_ULPS * roundoff(dtype) * np.nan_to_num(np.abs(x), posinf=0)


def _first(parameter):
    return parameter.flatten()[0].item() if parameter.numel() else 1


def _elu(x, *parameters):
    return torch.ops.aten.elu(x, *map(_first, parameters))


def _softplus(x, beta, threshold):
    return torch.nn.functional.softplus(x, _first(beta), _first(threshold))


def _gelu(x, approximate=1):
    return torch.nn.functional.gelu(x, approximate=("none", "tanh")[approximate])


# A relative error counts up to twice as many units of the result as of an intermediate value.
_COMPOSED_ULPS = 2 * FUNCTION_ULPS + 2

sigmoid = approximately(torch.sigmoid, _COMPOSED_ULPS, _flushed_exponential)
silu = approximately(torch.nn.functional.silu, _COMPOSED_ULPS, _flushed_exponential)
elu = approximately(_elu, _COMPOSED_ULPS, lambda _, dtype: 4096 * FORMATS[dtype].smallest)
softplus = approximately(_softplus, _COMPOSED_ULPS, lambda _, dtype: 8 * FORMATS[dtype].smallest)
gelu = approximately(_gelu, 1, _cancellation)


rsqrt = on_arrays(lambda x: 1 / np.sqrt(x))


def power_by_scalar(x, exponent):
    if x.dtype in FORMATS and np.all(np.abs(exponent.array) == 0.5):
        return on_arrays(np.sqrt)(x) if np.all(exponent.array > 0) else rsqrt(x)
    return approximately(torch.pow)(x, exponent)


def roots():
    x = Values(FLOAT32, special_values(FLOAT32))
    return ({"self": x, "exponent": Values.of(FLOAT64, each), "out": x} for each in (0.5, -0.5))


def any_input():
    """All 16-bit floats, every exponent of float32, and the edges of float64."""
    inputs = [every_value(dtype) for dtype in HALVES]
    inputs.append(Values(FLOAT32, np.arange(0, 2**32, 65521).astype(np.uint32).view(np.float32)))
    inputs.append(Values(FLOAT64, special_values(FLOAT64)))
    for values in inputs:
        yield {"self": values, "out": zeros(values.dtype, *values.shape)}


def bounds_of_clamp():
    x = Values(FLOAT32, special_values(FLOAT32))
    for bounds in ((None, 1), (-1, None), (-np.inf, np.inf), (np.nan, 1), (0, np.nan), (3, 1)):
        lowest, highest = (None if each is None else Values.of(FLOAT32, each) for each in bounds)
        yield {"self": x, "clipValueMinOptional": lowest, "clipValueMaxOptional": highest, "out": x}


def saturated(values, dtype):
    """The cast of any value at all: into integers, floats stop at the ends and NaN is 0."""
    if values.dtype in COMPLEX and dtype.host.kind == "b":
        return Values(dtype, values.array != 0)
    if values.dtype not in FORMATS or dtype.host.kind not in "iu":
        return values.to(dtype)
    limits, real = np.iinfo(dtype.host), np.nan_to_num(values.array.real.astype(Exact))
    return Values.of(dtype, np.trunc(real).clip(Exact(limits.min), Exact(limits.max)))
