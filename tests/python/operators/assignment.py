"""The operators that store values without computing."""

import numpy as np

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.samples import special_values
from harness.values import Values, zeros
from operators.formulas import converted
from operators.moving import draw_fill
from operators.pointwise import ORDERED, REALS
from pyacl import dtypes
from pyacl.dtypes import BOOL, FLOAT16, FLOAT32, INT8


def _any(_types):
    return True


def _cast_call(source, dtype):
    return {"self": source, "dtype": dtype, "out": zeros(dtype, *source.shape)}


def _every_edge():
    for source in (dtype for dtype in REALS if dtype != BOOL):
        for dtype in dtypes.ALL:
            yield _cast_call(Values(source, special_values(source)), dtype)


def _with_source(draw, types):
    shape = draw.shape()
    source = draw.values(types["src"], draw.broadcastable_to(shape))
    return {"self": zeros(types["self"], *shape), "src": source}


def _with_value(draw, types):
    shape = draw.shape()
    return {
        "self": draw.values(types["self"], shape),
        "mask": draw.values(BOOL, draw.broadcastable_to(shape)),
        "value": draw_fill(draw, types.get("value", FLOAT32)),
    }


def _with_element(draw, types):
    value = draw.values(types["value"], (1,) * draw.integer(0, 1))
    return _with_value(draw, {"self": types["self"]}) | {"value": value}


def _filled_from_tensor(call):
    value = Values(call["value"].dtype, call["value"].array.reshape(()))
    return _filled(call["self"], value, call["mask"].array if "mask" in call else True)


def _filled(target, source, mask=True):
    array = np.where(mask, converted(source, target.dtype).array, target.array)
    return Result(Values(target.dtype, array))


def _fill_call(dtype, number, mask=(3,)):
    return {
        "self": zeros(dtype, 3),
        "mask": zeros(BOOL, *mask),
        "value": Values.of(FLOAT32, number),
    }


def _infinite_fills():
    for dtype in (FLOAT16, FLOAT32):
        yield _fill_call(dtype, -np.inf) | {"mask": Values.of(BOOL, [1, 0, 1])}


_BAD_FILLS = [
    BadCall("too large", ("value",), _fill_call(INT8, 128), "128"),
    BadCall("NaN in an integer", ("value",), _fill_call(INT8, np.nan)),
    BadCall("a longer mask", ("mask",), _fill_call(INT8, 1, mask=(4,))),
]
_TWO_VALUES = [BadCall("two values", ("value",), _fill_call(INT8, [1, 2]))]

ENTRIES = [
    Operator(
        "InplaceOne", _any, _with_value, lambda call: _filled(call["self"], Values.of(INT8, 1))
    ),
    Operator("InplaceFillTensor", _any, _with_element, _filled_from_tensor, _TWO_VALUES),
    Operator(
        "InplaceMaskedFillTensor",
        lambda types: types["self"] in ORDERED + dtypes.COMPLEX and types["mask"] == BOOL,
        _with_element,
        _filled_from_tensor,
        _TWO_VALUES,
    ),
    Operator(
        "Cast",
        _any,
        lambda draw, types: _cast_call(draw.values(types["self"], draw.shape()), types["out"]),
        lambda call: _filled(call["out"], call["self"]),
        [BadCall("not out's", ("dtype",), _cast_call(zeros(INT8, 3), FLOAT32) | {"dtype": INT8})],
        _every_edge,
    ),
    Operator(
        "InplaceCopy",
        _any,
        _with_source,
        lambda call: _filled(call["self"], call["src"]),
        [BadCall("a larger source", ("src",), {"self": zeros(INT8, 3), "src": zeros(INT8, 2, 3)})],
    ),
    Operator(
        "InplaceFillScalar",
        _any,
        _with_value,
        lambda call: _filled(call["self"], call["value"]),
        _BAD_FILLS,
        _infinite_fills,
    ),
    Operator("InplaceZero", _any, _with_value, lambda call: _filled(call["self"], zeros(INT8))),
    Operator(
        "InplaceMaskedFillScalar",
        lambda types: types["self"] in ORDERED and types["mask"] == BOOL,
        _with_value,
        lambda call: _filled(call["self"], call["value"], call["mask"].array),
        _BAD_FILLS,
        _infinite_fills,
    ),
]
