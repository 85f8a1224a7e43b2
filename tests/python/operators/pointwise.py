"""The elementwise operators. One that follows PyTorch is a line, with its in-place form:

*family("Neg", on_arrays(np.negative), promoted=NUMBERS + COMPLEX)
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.machine import ON_CUDA
from harness.placement import place
from harness.values import Values, zeros
from operators import complex_functions, formulas, reciprocal, remainder
from operators.complex_functions import or_real
from operators.elementwise import (
    at_least_float,
    elementwise,
    family,
    of_one_dtype,
    on_arrays,
    on_tensors,
)
from operators.formulas import COMPOSED_ULPS, approximately, product, with_any_zero
from pyacl import dtypes
from pyacl.dtypes import (
    ALL,
    BFLOAT16,
    BOOL,
    COMPLEX,
    COMPLEX64,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT32,
    INT64,
    SIGNED,
    UINT8,
    UINT16,
)

INTEGERS = (*SIGNED, UINT8)
NUMBERS = (*FLOATS, *INTEGERS)
ORDERED = (*NUMBERS, BOOL)
REALS = tuple(dtype for dtype in dtypes.ALL if dtype not in COMPLEX)

_RECIPROCAL = {"formula": reciprocal.formula, "hard_calls": reciprocal.hard_calls}
_REMAINDER = {
    "formula": remainder.formula,
    "promoted": (*FLOATS, INT32, INT64),
    "outputs": (*NUMBERS, *COMPLEX),
    "rounds_operands": True,
}
_INEXACT = {"promoted": FLOATS, "same_bits_everywhere": False}
_ACTIVATION = _INEXACT | {"hard_calls": formulas.any_input}
_FUNCTION = _ACTIVATION | {"promoted": REALS, "result_type": at_least_float}
# The real roots are exact. The complex ones come from another library on a GPU.
_ROOT = {"same_bits_everywhere": not ON_CUDA}
_POWER = _INEXACT | {"promoted": NUMBERS + COMPLEX, "tame_complex": complex_functions.for_powers}
_BOUNDED = {"promoted": NUMBERS, "promotes_parameters": True}
_COMPARISON = {"promoted": ORDERED, "compares": True}
_EQUALITY = _COMPARISON | {"promoted": ORDERED + COMPLEX}
_PROPERTY = {"promoted": REALS, "result_type": at_least_float, "compares": True}
_BINARY_FUNCTION = _INEXACT | {"promoted": REALS, "result_type": at_least_float}
_ROUNDING = {"promoted": ORDERED, "hard_calls": formulas.any_input}
_BITWISE = {"promoted": (*INTEGERS, BOOL)}
WITH_BUFFER = {name: Values.of(FLOAT32, [-1, 0, 2]) for name in ("gradOutput", "self", "out")}
WITH_BUFFER["bufferOptional"] = zeros(FLOAT32, 0)


def with_any_buffer(name):
    """The buffer is never read or written."""
    return lambda: [place(name, WITH_BUFFER | {"bufferOptional": zeros(each, 0)}) for each in ALL]


def _true_complex_divisions(name):
    """Only mode 0 takes complex numbers."""
    other_shape = () if name.endswith("s") else (3,)
    for dtype in COMPLEX:
        call = {"self": zeros(dtype, 3), "other": zeros(dtype, *other_shape), "mode": 0}
        yield place(name, call | {"out": zeros(dtype, 3)})


def _rounded_division(name):
    return elementwise(
        name,
        formulas.divide,
        promoted=NUMBERS,
        choices={"mode": (1, 2)},
        hard_calls=formulas.true_divisions,
        special_cases=partial(_true_complex_divisions, name),
        bad_calls=_bad_option("mode", 3, other=zeros(FLOAT32)),
    )


def _bad_alpha(label, dtype, number):
    arguments = {name: zeros(dtype, 3) for name in ("self", "other", "out")}
    return BadCall(label, ("alpha",), arguments | {"alpha": Values.of(FLOAT32, number)})


def _bad_exponent(dtype, number):
    arguments = {
        "self": zeros(dtype, 3),
        "exponent": Values.of(INT64, number),
        "out": zeros(dtype, 3),
    }
    return BadCall(f"{dtype} to the {number}", ("exponent",), arguments, str(number))


_ALPHA = {
    "parameter_count": 1,
    "bad_calls": [_bad_alpha("half of an integer", INT32, 0.5), _bad_alpha("too wide", UINT8, 256)],
}
_VECTOR = {"self": zeros(FLOAT32, 3), "out": zeros(FLOAT32, 3)}


def _wider_factor():
    """What torch-npu passes for a product with a 0-dim tensor."""
    x = Values.of(FLOAT32, [1, 2.5, -3])
    yield {"self": x, "other": Values.of(FLOAT64, 0.1), "out": x}


def _missing_bounds():
    x, bound = Values.of(FLOAT32, [-2, 0.5, 3]), Values.of(FLOAT32, [1])
    for name in ("minOptional", "maxOptional"):
        yield {"self": x, "out": x, name: bound}


def _whole(function):
    return on_arrays(lambda x: function(x) if x.dtype.kind == "f" else x)


def _from_coordinates(name, formula, *operands, **options):
    return elementwise(
        name,
        formula,
        promoted=FLOATS,
        gives=lambda _: COMPLEX64,
        also=of_one_dtype(*operands),
        **options,
    )


def _bad_option(name, value, **others):
    return [BadCall(f"{name} out of range", (name,), _VECTOR | {name: value} | others)]


def _function(name, of_reals, of_complex, **options):
    """One that takes complex numbers too."""
    options |= {
        "promoted": REALS + COMPLEX,
        "tame_complex": complex_functions.within_contract,
        "hard_calls": lambda: [*formulas.any_input(), *complex_functions.edges()],
    }
    return family(name, or_real(of_complex, of_reals), **_FUNCTION | options)


def _keeps_integer_dtype(types):
    return types["self"] in FLOATS or types.get("out", types["self"]) == types["self"]


def _through_floats(entry, integers, tame=lambda values: values):
    """`entry`, and for `integers` its float32 result, converted to self's dtype."""

    def with_floats(types):
        return types | {each: FLOAT32 for each in ("self", "out") if each in types}

    def accepts(types):
        if types["self"] not in integers:
            return entry.accepts(types)
        return _keeps_integer_dtype(types) and entry.accepts(with_floats(types))

    def generate(draw, types):
        if types["self"] not in integers:
            return entry.generate(draw, types)
        call = entry.generate(draw, with_floats(types))
        x = tame(draw.values(types["self"], call["self"].shape))
        return call | {"self": x, "out": zeros(x.dtype, *x.shape)}

    def reference(call):
        x = call["self"]
        if x.dtype not in integers:
            return entry.reference(call)
        floats = entry.reference(call | dict.fromkeys(("self", "out"), x.to(FLOAT32)))
        return Result(formulas.converted(floats.values, x.dtype))

    return replace(entry, accepts=accepts, generate=generate, reference=reference)


def _away_from_integer_results(x):
    """Between -200 and -1, the last bit of Elu's exponential can decide what is truncated."""
    is_close = (x.array < 0) & (x.array.astype(np.float64) > -200)
    return Values.of(x.dtype, np.where(is_close, np.int8(-1), x.array))


def _outer_product():
    """Mul, of a column and a row."""
    mul = elementwise("Mul", on_arrays(product), promoted=ORDERED + COMPLEX)

    def generate(draw, types):
        *leading, columns = draw.shape(min_rank=2)
        rows = math.prod(leading)
        vectors = {
            name: draw.values(types[name], (n,)) for name, n in (("self", rows), ("vec2", columns))
        }
        return vectors | {"out": zeros(types["out"], rows, columns)}

    def reference(call):
        column = Values(call["self"].dtype, call["self"].array[:, None])
        return mul.reference(call | {"self": column, "other": call["vec2"]})

    matrices = dict.fromkeys(("self", "vec2", "out"), zeros(FLOAT32, 3, 3))
    return Operator(
        "Ger",
        lambda types: mul.accepts(types | {"other": types["vec2"]}),
        generate,
        reference,
        [BadCall("matrices", ("self",), matrices)],
    )


ENTRIES = [
    elementwise("Reciprocal", result_type=at_least_float, **_RECIPROCAL),
    elementwise("InplaceReciprocal", promoted=(FLOAT32, FLOAT16, BFLOAT16), **_RECIPROCAL),
    elementwise("RemainderTensorTensor", hard_calls=remainder.hard_tensors, **_REMAINDER),
    elementwise("RemainderTensorScalar", hard_calls=remainder.hard_divisors, **_REMAINDER),
    elementwise("RemainderScalarTensor", hard_calls=remainder.hard_dividends, **_REMAINDER),
    elementwise("InplaceRemainderTensorTensor", **_REMAINDER),
    elementwise("InplaceRemainderTensorScalar", **_REMAINDER),
    # Arithmetic
    *family("Add", formulas.add, promoted=ORDERED + COMPLEX, **_ALPHA),
    *family("Adds AddV3", formulas.add, promoted=ORDERED + COMPLEX, parameter_count=1),
    *family("Sub", formulas.subtract, promoted=NUMBERS + COMPLEX, **_ALPHA),
    *family("Subs", formulas.subtract, promoted=NUMBERS + COMPLEX, parameter_count=1),
    *family("Mul Muls", on_arrays(product), promoted=ORDERED + COMPLEX, hard_calls=_wider_factor),
    _outer_product(),
    *family("Div Divs", on_arrays(np.divide), result_type=at_least_float),
    *family(
        "Addcdiv", on_arrays(lambda x, a, b, k: x + k * a / b), promoted=FLOATS, parameter_count=1
    ),
    *family(
        "PowTensorTensor PowScalarTensor",
        or_real(complex_functions.power, approximately(torch.pow)),
        **_POWER,
    ),
    *family(
        "PowTensorScalar",
        or_real(complex_functions.power, formulas.power_by_scalar),
        parameter_count=1,
        hard_calls=lambda: [*formulas.roots(), *complex_functions.whole_powers()],
        bad_calls=[
            _bad_exponent(UINT8, -1),
            _bad_exponent(UINT8, 256),
            _bad_exponent(INT32, 2**32),
        ],
        **_BOUNDED | _POWER,
    ),
    *family("Neg", on_arrays(np.negative), promoted=NUMBERS + COMPLEX),
    *family("Abs", formulas.magnitude, promoted=ORDERED + COMPLEX, gives=formulas.real_type),
    *family("Sign", formulas.sign, promoted=ORDERED + COMPLEX),
    *family(
        "Rsub Rsubs",
        lambda a, b, alpha: formulas.subtract(b, a, alpha),
        promoted=NUMBERS + COMPLEX,
        parameter_count=1,
    ),
    *family(
        "Addcmul", on_arrays(lambda x, a, b, k: x + k * a * b), promoted=NUMBERS, parameter_count=1
    ),
    *family("Lerp Lerps", formulas.lerp, promoted=FLOATS),
    *family(
        "MaskedScale",
        lambda a, b, scale: on_arrays(lambda x, mask: x * mask * scale)(a, b),
        promoted=FLOATS,
        choices={"scale": (2.0, 1 / 0.9)},
    ),
    _from_coordinates("Complex", on_tensors(torch.complex), "real", "imag"),
    _from_coordinates(
        "Polar", formulas.polar, "abs", "angle", tame=formulas.mild, same_bits_everywhere=False
    ),
    *family(
        "AngleV2",
        formulas.angle,
        result_type=at_least_float,
        gives=formulas.real_type,
        same_bits_everywhere=False,
    ),
    # Rounding and bits
    *family("Floor", _whole(np.floor), **_ROUNDING),
    *family("Ceil", _whole(np.ceil), **_ROUNDING),
    *family("Trunc", _whole(np.trunc), **_ROUNDING),
    *family("Round", _whole(np.rint), **_ROUNDING),
    *family(
        "RoundDecimals",
        formulas.round_decimals,
        promoted=(*FLOATS, INT32, INT64),
        also=_keeps_integer_dtype,
        choices={"decimals": (0, 1, 3, -2)},
    ),
    *family("Frac", on_arrays(lambda x: x - np.trunc(x)), promoted=FLOATS),
    *family("FmodTensor FmodScalar", formulas.fmod, promoted=NUMBERS),
    *family("FloorDivide FloorDivides", formulas.floor_divide, promoted=NUMBERS),
    *map(_rounded_division, ("DivMod", "DivMods", "InplaceDivMod", "InplaceDivMods")),
    *family("BitwiseAndTensor BitwiseAndScalar", on_tensors(torch.bitwise_and), **_BITWISE),
    *family("BitwiseOrTensor BitwiseOrScalar", on_tensors(torch.bitwise_or), **_BITWISE),
    *family("BitwiseXorTensor BitwiseXorScalar", on_tensors(torch.bitwise_xor), **_BITWISE),
    *family("BitwiseNot", on_tensors(torch.bitwise_not), **_BITWISE),
    *family("LeftShift LeftShifts", on_tensors(torch.bitwise_left_shift), promoted=INTEGERS),
    *family("RightShift", on_tensors(torch.bitwise_right_shift), promoted=INTEGERS),
    *family("Gcd", on_arrays(np.gcd), promoted=INTEGERS),
    # Comparisons
    *family("EqTensor EqScalar", on_tensors(torch.eq), **_EQUALITY),
    *family("NeTensor NeScalar", on_tensors(torch.ne), **_EQUALITY),
    *family("LtTensor LtScalar", on_tensors(torch.lt), **_COMPARISON),
    *family(
        "LeTensor LeScalar",
        lambda a, b: Result(Values.of(BOOL, a.array <= b.array)),
        **_COMPARISON | {"promoted": (*ORDERED, UINT16)},
    ),
    *family("LessScalar", on_tensors(torch.le), **_COMPARISON),
    *family("GtTensor GtScalar", on_tensors(torch.gt), **_COMPARISON),
    *family("GeTensor GeScalar", on_tensors(torch.ge), **_COMPARISON),
    *family("LogicalNot", on_tensors(torch.logical_not), **_COMPARISON),
    *family(
        "Clamp",
        with_any_zero(formulas.clamp),
        parameter_count=2,
        hard_calls=formulas.bounds_of_clamp,
        bad_calls=[BadCall("no bound", ("clipValueMinOptional",), _VECTOR)],
        **_BOUNDED,
    ),
    *family("ClampMin", with_any_zero(on_tensors(torch.clamp_min)), parameter_count=1, **_BOUNDED),
    *family("ClampMax", with_any_zero(on_tensors(torch.clamp_max)), parameter_count=1, **_BOUNDED),
    *family(
        "Threshold",
        on_tensors(lambda x, threshold, value: torch.where(x <= threshold, value, x)),
        promoted=NUMBERS,
        parameter_count=2,
    ),
    *family("LogicalAnd", on_tensors(torch.logical_and), **_EQUALITY),
    *family("LogicalOr", on_tensors(torch.logical_or), **_EQUALITY),
    *family("LogicalXor", on_tensors(torch.logical_xor), **_EQUALITY),
    *family("IsFinite", on_tensors(torch.isfinite), **_PROPERTY | {"promoted": REALS + COMPLEX}),
    *family("IsInf", on_tensors(torch.isinf), **_PROPERTY),
    *family("IsPosInf", on_tensors(torch.isposinf), **_PROPERTY),
    *family("IsNegInf", on_tensors(torch.isneginf), **_PROPERTY),
    *family("Signbit", lambda x: Result(Values.of(BOOL, np.signbit(x.array))), **_PROPERTY),
    *family(
        "IsClose",
        formulas.is_close,
        choices={"rtol": (0.0, 1e-5, 0.5), "atol": (0.0, 1.0), "equalNan": (False, True)},
        bad_calls=_bad_option("rtol", -1.0, other=zeros(FLOAT32), atol=0.0, equalNan=False),
        **_PROPERTY,
    ),
    *family("Maximum ClampMinTensor", with_any_zero(on_tensors(torch.maximum)), promoted=ORDERED),
    *family("Minimum ClampMaxTensor", with_any_zero(on_tensors(torch.minimum)), promoted=ORDERED),
    *family(
        "ClampTensor",
        with_any_zero(formulas.clamp_by_tensors),
        promoted=ORDERED,
        hard_calls=_missing_bounds,
        bad_calls=[BadCall("no bound", ("minOptional",), _VECTOR)],
    ),
    *family(
        "SWhere",
        on_arrays(lambda condition, a, b: np.where(condition != 0, a, b)),
        promoted=ORDERED + COMPLEX,
        also=lambda types: types["condition"] in (BOOL, UINT8),
    ),
    *family(
        "NanToNum",
        formulas.nan_to_num,
        promoted=ORDERED,
        choices={"nan": (0.0, 2.5), "posinf": (7.0, math.inf), "neginf": (-9.0, -math.inf)},
    ),
    # Functions
    *_function("Sqrt", on_arrays(np.sqrt), complex_functions.of(np.sqrt), **_ROOT),
    *_function("Rsqrt", formulas.rsqrt, complex_functions.rsqrt, **_ROOT),
    *_function("Log", approximately(torch.log), complex_functions.of(np.log)),
    *_function("Exp", approximately(torch.exp), complex_functions.of(np.exp)),
    *_function("Sin", approximately(torch.sin), complex_functions.of(np.sin)),
    *_function("Cos", approximately(torch.cos), complex_functions.of(np.cos)),
    *_function("Tanh", approximately(torch.tanh), complex_functions.of(np.tanh)),
    *_function("Tan", approximately(torch.tan), complex_functions.of(np.tan)),
    *family("Asin", approximately(torch.asin), **_FUNCTION),
    *family("Acos", approximately(torch.acos), **_FUNCTION),
    *family("Atan", approximately(torch.atan), **_FUNCTION),
    *_function("Atanh", approximately(torch.atanh), complex_functions.of(np.arctanh)),
    *family("Exp2", approximately(torch.exp2), **_FUNCTION),
    *family("Expm1", approximately(torch.expm1), **_FUNCTION),
    *family("Log1p", approximately(torch.log1p), **_FUNCTION),
    *_function("Log2", approximately(torch.log2), complex_functions.logarithm(2)),
    *_function("Log10", approximately(torch.log10), complex_functions.logarithm(10)),
    *family("Erf", approximately(torch.erf), **_FUNCTION),
    *_function("Asinh", approximately(torch.asinh, COMPOSED_ULPS), complex_functions.asinh),
    *_function("Acosh", approximately(torch.acosh, COMPOSED_ULPS), complex_functions.acosh),
    *family("Erfc", approximately(torch.erfc, COMPOSED_ULPS), **_FUNCTION),
    *family("Erfinv", approximately(torch.erfinv, COMPOSED_ULPS), **_FUNCTION),
    *_function("Sinh", formulas.hyperbolic(np.sinh), complex_functions.of(np.sinh)),
    *_function("Cosh", formulas.hyperbolic(np.cosh), complex_functions.of(np.cosh)),
    *family("Sinc", formulas.sinc, **_FUNCTION),
    *family("Logit", formulas.logit, choices={"eps": (-1.0, 1e-6, 0.25)}, **_BINARY_FUNCTION),
    *family("Atan2", approximately(torch.atan2, COMPOSED_ULPS), **_BINARY_FUNCTION),
    *family(
        "XLogYTensor XLogYScalarOther XLogYScalarSelf",
        approximately(torch.xlogy, COMPOSED_ULPS),
        **_BINARY_FUNCTION,
    ),
    *family("LogAddExp", formulas.log_add_exp, **_INEXACT),
    *family("LogAddExp2", formulas.log_add_exp2, **_INEXACT),
    # Activations
    *family("Hardtanh", with_any_zero(formulas.clamp), promoted=NUMBERS, parameter_count=2),
    *family(
        "Celu",
        formulas.celu,
        parameter_count=1,
        bad_calls=_bad_option("alpha", zeros(FLOAT32)),
        **_INEXACT,
    ),
    *family("Mish", formulas.mish, **_ACTIVATION),
    *family("LogSigmoid", formulas.log_sigmoid, **_ACTIVATION),
    *family(
        "LogSigmoidForward",
        formulas.log_sigmoid,
        hard_calls=lambda: [WITH_BUFFER],
        special_cases=with_any_buffer("LogSigmoidForward"),
        **_INEXACT,
    ),
    *family("Hardshrink", formulas.hardshrink, promoted=FLOATS, parameter_count=1),
    *family("Softshrink", formulas.softshrink, promoted=FLOATS, parameter_count=1),
    *family("AddRelu", formulas.add_relu, promoted=(*FLOATS, INT32, INT64), parameter_count=1),
    *_function("Sigmoid", formulas.sigmoid, complex_functions.sigmoid),
    *family("Silu", formulas.silu, **_ACTIVATION),
    *family("FastGelu", formulas.fast_gelu, **_ACTIVATION),
    *family("Gelu", formulas.gelu, **_ACTIVATION),
    *family(
        "GeluV2",
        formulas.gelu,
        choices={"approximate": (0, 1)},
        bad_calls=[BadCall("no such mode", ("approximate",), _VECTOR | {"approximate": 2}, "2")],
        **_INEXACT,
    ),
    *(
        _through_floats(entry, (*INTEGERS, BOOL), _away_from_integer_results)
        for entry in family("Elu", formulas.elu, parameter_count=3, **_INEXACT)
    ),
    *family("Softplus", formulas.softplus, parameter_count=2, **_INEXACT),
    *family("Relu", with_any_zero(on_tensors(torch.relu)), promoted=NUMBERS),
    *family(
        "LeakyRelu",
        on_tensors(lambda x, slope: torch.where(x > 0, x, x * slope)),
        promoted=FLOATS,
        parameter_count=1,
    ),
    *(
        _through_floats(entry, (INT32,))
        for entry in family("Hardsigmoid", on_tensors(functional.hardsigmoid), promoted=FLOATS)
    ),
    *family("Hardswish", on_tensors(functional.hardswish), promoted=FLOATS),
]
