"""The elementwise operators. One that follows PyTorch is a line:

elementwise("Neg", on_tensors(torch.neg), promoted=FLOATS + SIGNED)
"""

from operators import reciprocal, remainder
from operators.elementwise import at_least_float, elementwise
from pyacl.dtypes import BFLOAT16, COMPLEX, FLOAT16, FLOAT32, FLOATS, INT32, INT64, SIGNED, UINT8

_RECIPROCAL = {"formula": reciprocal.formula, "hard_calls": reciprocal.hard_calls}
_REMAINDER = {
    "formula": remainder.formula,
    "promoted": (*FLOATS, INT32, INT64),
    "outputs": (*FLOATS, *SIGNED, UINT8, *COMPLEX),
    "rounds_operands": True,
}

ENTRIES = [
    elementwise("Reciprocal", result_type=at_least_float, **_RECIPROCAL),
    elementwise("InplaceReciprocal", promoted=(FLOAT32, FLOAT16, BFLOAT16), **_RECIPROCAL),
    elementwise("RemainderTensorTensor", hard_calls=remainder.hard_tensors, **_REMAINDER),
    elementwise("RemainderTensorScalar", hard_calls=remainder.hard_divisors, **_REMAINDER),
    elementwise("RemainderScalarTensor", hard_calls=remainder.hard_dividends, **_REMAINDER),
    elementwise("InplaceRemainderTensorTensor", **_REMAINDER),
    elementwise("InplaceRemainderTensorScalar", **_REMAINDER),
]
