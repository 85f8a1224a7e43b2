"""The elementwise operators. One that follows PyTorch is a line, with its in-place form:

*family("Sign", on_tensors(torch.sign), promoted=ORDERED)
"""

import math

import numpy as np
import torch
from torch.nn import functional

from harness.entry import BadCall, Operator
from harness.values import Values, zeros
from operators import formulas, reciprocal, remainder
from operators.elementwise import at_least_float, elementwise, family, on_arrays, on_tensors
from operators.formulas import approximately, product, with_any_zero
from pyacl import dtypes
from pyacl.dtypes import (
    BFLOAT16,
    BOOL,
    COMPLEX,
    FLOAT16,
    FLOAT32,
    FLOATS,
    INT32,
    INT64,
    SIGNED,
    UINT8,
)

NUMBERS = (*FLOATS, *SIGNED, UINT8)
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
_BOUNDED = {"promoted": NUMBERS, "promotes_parameters": True}
_COMPARISON = {"promoted": ORDERED, "compares": True}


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
    *family("Adds", formulas.add, promoted=ORDERED + COMPLEX, parameter_count=1),
    *family("Sub", formulas.subtract, promoted=NUMBERS + COMPLEX, **_ALPHA),
    *family("Subs", formulas.subtract, promoted=NUMBERS + COMPLEX, parameter_count=1),
    *family("Mul Muls", on_arrays(product), promoted=ORDERED + COMPLEX),
    _outer_product(),
    *family("Div Divs", on_arrays(np.divide), result_type=at_least_float),
    *family(
        "Addcdiv", on_arrays(lambda x, a, b, k: x + k * a / b), promoted=FLOATS, parameter_count=1
    ),
    *family(
        "PowTensorTensor PowScalarTensor",
        approximately(torch.pow),
        **_INEXACT | {"promoted": NUMBERS},
    ),
    *family(
        "PowTensorScalar",
        formulas.power_by_scalar,
        parameter_count=1,
        hard_calls=formulas.roots,
        bad_calls=[
            _bad_exponent(UINT8, -1),
            _bad_exponent(UINT8, 256),
            _bad_exponent(INT32, 2**32),
        ],
        **_INEXACT | _BOUNDED,
    ),
    *family("Neg", on_arrays(np.negative), promoted=NUMBERS + COMPLEX),
    *family("Abs", on_arrays(np.abs), promoted=ORDERED),
    *family("Sign", on_tensors(torch.sign), promoted=ORDERED),
    # Comparisons
    *family("EqTensor EqScalar", on_tensors(torch.eq), **_COMPARISON),
    *family("NeTensor NeScalar", on_tensors(torch.ne), **_COMPARISON),
    *family("LtTensor LtScalar", on_tensors(torch.lt), **_COMPARISON),
    *family("LeTensor LeScalar", on_tensors(torch.le), **_COMPARISON),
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
    # Functions
    *family("Sqrt", on_arrays(np.sqrt), **_FUNCTION | {"same_bits_everywhere": True}),
    *family("Rsqrt", formulas.rsqrt, **_FUNCTION | {"same_bits_everywhere": True}),
    *family("Log", approximately(torch.log), **_FUNCTION),
    *family("Exp", approximately(torch.exp), **_FUNCTION),
    *family("Sin", approximately(torch.sin), **_FUNCTION),
    *family("Cos", approximately(torch.cos), **_FUNCTION),
    *family("Tanh", approximately(torch.tanh), **_FUNCTION),
    # Activations
    *family("Sigmoid", formulas.sigmoid, **_FUNCTION),
    *family("Silu", formulas.silu, **_ACTIVATION),
    *family("Gelu", formulas.gelu, **_ACTIVATION),
    *family(
        "GeluV2",
        formulas.gelu,
        choices={"approximate": (0, 1)},
        bad_calls=[BadCall("no such mode", ("approximate",), _VECTOR | {"approximate": 2}, "2")],
        **_INEXACT,
    ),
    *family("Elu", formulas.elu, parameter_count=3, **_INEXACT),
    *family("Softplus", formulas.softplus, parameter_count=2, **_INEXACT),
    *family("Relu", with_any_zero(on_tensors(torch.relu)), promoted=NUMBERS),
    *family(
        "LeakyRelu",
        on_tensors(lambda x, slope: torch.where(x > 0, x, x * slope)),
        promoted=FLOATS,
        parameter_count=1,
    ),
    *family("Hardsigmoid", on_tensors(functional.hardsigmoid), promoted=FLOATS),
    *family("Hardswish", on_tensors(functional.hardswish), promoted=FLOATS),
]
