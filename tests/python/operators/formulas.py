"""References for the elementwise operators that are not simply PyTorch's, bit for bit."""

import numpy as np
import torch

from harness.expectations import Result
from harness.machine import ON_CUDA
from harness.samples import special_values
from harness.values import FORMATS, HALVES, Exact, Values, every_value, make_complex, zeros
from operators.bounds import near, roundoff
from operators.elementwise import on_arrays, on_tensors
from operators.pytorch import to_torch
from pyacl.dtypes import COMPLEX, COMPLEX64, COMPLEX128, FLOAT32, FLOAT64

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


def clamp_by_tensors(x, lowest, highest):
    raised = x if lowest is None else on_tensors(torch.maximum)(x, lowest).values
    return Result(raised) if highest is None else on_tensors(torch.minimum)(raised, highest)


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


def first(parameter):
    return parameter.flatten()[0].item() if parameter.numel() else 1


def _elu(x, *parameters):
    return torch.ops.aten.elu(x, *map(first, parameters))


def _softplus(x, beta, threshold):
    return torch.nn.functional.softplus(x, first(beta), first(threshold))


def _gelu(x, approximate=1):
    return torch.nn.functional.gelu(x, approximate=("none", "tanh")[approximate])


# A relative error counts up to twice as many units of the result as of an intermediate value.
COMPOSED_ULPS = 2 * FUNCTION_ULPS + 2

sigmoid = approximately(torch.sigmoid, COMPOSED_ULPS, _flushed_exponential)
silu = approximately(torch.nn.functional.silu, COMPOSED_ULPS, _flushed_exponential)
elu = approximately(_elu, COMPOSED_ULPS, lambda _, dtype: 4096 * FORMATS[dtype].smallest)
softplus = approximately(_softplus, COMPOSED_ULPS, lambda _, dtype: 8 * FORMATS[dtype].smallest)
gelu = approximately(_gelu, 1, _cancellation)
fast_gelu = approximately(lambda x: x * torch.sigmoid(1.702 * x), 1, _cancellation)


rsqrt = on_arrays(lambda x: 1 / np.sqrt(x))


def power_by_scalar(x, exponent):
    if x.dtype in FORMATS and np.all(np.abs(exponent.array) == 0.5):
        return on_arrays(np.sqrt)(x) if np.all(exponent.array > 0) else rsqrt(x)
    return approximately(torch.pow)(x, exponent)


def _zero_where(mask, values):
    return torch.where(mask, torch.zeros_like(values), values)


def _sinc(x):
    """PyTorch's product with pi overflows for the largest numbers."""
    return _zero_where((x.abs() > 1e300) & x.isfinite(), torch.sinc(x))


def _celu(x, alpha):
    return torch.celu(x, first(alpha))


def _mish(x):
    return x * torch.tanh(torch.logaddexp(x, torch.zeros_like(x)))


def _few_roundings(_x, dtype):
    return 4 * FUNCTION_ULPS * roundoff(dtype)


sinc = approximately(_sinc, COMPOSED_ULPS, _few_roundings)
celu = approximately(_celu, COMPOSED_ULPS, lambda _, dtype: 4096 * FORMATS[dtype].smallest)
mish = approximately(_mish, 2 * COMPOSED_ULPS, _flushed_exponential)
log_sigmoid = approximately(torch.nn.functional.logsigmoid, COMPOSED_ULPS)
log_add_exp = approximately(torch.logaddexp, 1, _few_roundings)
log_add_exp2 = approximately(torch.logaddexp2, 1, _few_roundings)
hardshrink = on_tensors(lambda x, limit: _zero_where(x.abs() <= limit, x))
softshrink = on_tensors(
    lambda x, limit: _zero_where(x.abs() <= limit, torch.where(x.signbit(), x + limit, x - limit))
)
lerp = on_arrays(
    lambda a, b, weight: np.where(
        np.abs(weight) < 0.5, a + weight * (b - a), b - (b - a) * (1 - weight)
    )
)
add_relu = with_any_zero(on_arrays(lambda a, b, alpha: np.maximum(a + alpha * b, 0)))


def hyperbolic(function):
    """In more than float64, in which PyTorch overflows too early."""

    def formula(x):
        exact = function(x.array.astype(Exact))
        return near(x.dtype, exact, (COMPOSED_ULPS - 1) * FORMATS[x.dtype].ulp(exact))

    return formula


def logit(x, eps):
    margin = x.array.dtype.type(eps)
    p = x.array if eps < 0 else x.array.clip(margin, 1 - margin)
    return approximately(torch.log)(Values.of(x.dtype, p / (1 - p)))


def round_decimals(x, decimals):
    if x.dtype not in FORMATS:
        rounded = converted(round_decimals(x.to(FLOAT64), decimals).values, x.dtype)
        return Result(x if decimals >= 0 else rounded)
    return on_tensors(lambda tensor: torch.round(tensor, decimals=decimals))(x)


def nan_to_num(x, nan, posinf, neginf):
    finite = [None if np.isinf(each) else each for each in (posinf, neginf)]
    if x.dtype != FLOAT64:
        finite = [posinf, neginf]
    return on_tensors(lambda tensor: torch.nan_to_num(tensor, nan, *finite))(x)


def is_close(a, b, rtol, atol, **options):
    return on_tensors(lambda *pair: torch.isclose(*pair, rtol, atol, options["equalNan"]))(a, b)


def _division(of_floats, of_integers, by_zero=0):
    """NumPy's integer divisions do not trap, and the lowest number divided by -1 wraps."""

    def compute(a, b):
        if a.dtype.kind == "f":
            return of_floats(a, b)
        return np.where(b == 0, by_zero * a, of_integers(a, np.where(b == 0, 1, b).astype(b.dtype)))

    return on_arrays(compute)


fmod = _division(np.fmod, np.fmod, by_zero=1)
floor_divide = _division(np.floor_divide, np.floor_divide)
_trunc_divide = _division(lambda a, b: np.trunc(a / b), lambda a, b: (a - np.fmod(a, b)) // b)


def divide(a, b, mode):
    return (on_arrays(np.divide), _trunc_divide, floor_divide)[mode](a, b)


def true_divisions():
    x = Values(FLOAT32, special_values(FLOAT32))
    yield {"self": x, "other": Values.of(FLOAT32, 7), "mode": 0, "out": x}


def real_type(dtype):
    return {COMPLEX64: FLOAT32, COMPLEX128: FLOAT64}.get(dtype, dtype)


def _of_parts(function, z):
    exact = function(z.array.real.astype(Exact), z.array.imag.astype(Exact))
    dtype = real_type(z.dtype)
    return near(dtype, exact, FUNCTION_ULPS * FORMATS[dtype].ulp(exact))


def magnitude(x):
    return _of_parts(np.hypot, x) if x.dtype in COMPLEX else on_arrays(np.abs)(x)


def sign(x):
    if x.dtype not in COMPLEX:
        return on_tensors(torch.sign)(x)
    real, imaginary = (part.astype(Exact) for part in (x.array.real, x.array.imag))
    size = np.where(x.array == 0, 1, np.sqrt(real**2 + imaginary**2))
    exact = make_complex(real / size, imaginary / size)
    return Result(Values.of(x.dtype, exact), 4 * roundoff(x.dtype))


def angle(x):
    if x.dtype in COMPLEX:
        return _of_parts(lambda real, imaginary: np.arctan2(imaginary, real), x)
    return on_tensors(torch.angle)(x)


def polar(radius, theta):
    exact = torch.polar(*(to_torch(each.to(FLOAT64)) for each in (radius, theta))).numpy()
    result = Values.of(COMPLEX128 if radius.dtype == FLOAT64 else COMPLEX64, exact)
    return Result(result, COMPOSED_ULPS * FORMATS[radius.dtype].ulp(radius.array.astype(Exact)))


def mild(values):
    """Finite and small, so that no intermediate value overflows."""
    if values.dtype not in FORMATS or values.dtype in COMPLEX:
        return values
    return Values.of(values.dtype, np.fmod(np.nan_to_num(values.array, posinf=3, neginf=-3), 16))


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


def converted(values, dtype):
    """The cast of any value at all. Floats wrap into 8 and 16 bits, and else stop at the ends."""
    if values.dtype in COMPLEX and dtype.host.kind == "b":
        return Values(dtype, values.array != 0)
    if values.dtype not in FORMATS or dtype.host.kind not in "iu":
        return values.to(dtype)
    limits, real = np.iinfo(dtype.host), np.nan_to_num(values.array.real.astype(Exact))
    if limits.bits < 32:
        return Values.of(dtype, np.where(np.abs(real) < 2**31, real, 0).astype(np.int32))
    return Values.of(dtype, np.trunc(real).clip(Exact(limits.min), Exact(limits.max)))
