"""The first versions of the Foreach operators, whose scalar is a tensor."""

import numpy as np

from harness.case import TENSOR, TENSOR_LIST, names_of_type
from harness.entry import BadCall, Operator, mixes
from harness.expectations import Result
from harness.values import Values, widen_halves, zeros
from operators.bounds import near, roundoff
from pyacl.dtypes import FLOAT32, FLOATS, INT8, INT32

_ROUNDINGS = {1: np.rint, 2: np.floor, 3: np.ceil, 5: np.trunc, 7: lambda x: x - np.trunc(x)}


def _exactly(function):
    return lambda dtype, *operands: Result(Values.of(dtype, function(*operands)))


def _extreme(function):
    def expect(dtype, x, scalar):
        values = Values.of(dtype, function(x, scalar))
        # Among zeros of both signs, either is the extreme.
        return Result(values, 0 if dtype == INT32 else np.where(values.array == 0, 5e-324, 0))

    return expect


def _power(dtype, x, exponent):
    if dtype == INT32:
        inverses = np.where(np.abs(x) == 1, np.where(exponent % 2, x, 1), 0)
        return Result(Values.of(dtype, inverses if exponent < 0 else x**exponent))
    exact = x.astype(np.longdouble) ** exponent
    return near(dtype, exact, 4 * roundoff(dtype) * np.abs(exact))


def _rounded(x, mode):
    return _ROUNDINGS.get(int(mode), lambda _: np.full_like(x, np.nan))(x)


def _entry(name, expect, dtypes=(*FLOATS, INT32), scalars=(-1, 0, 2, 3, 0.3)):
    name = f"Foreach{name}"
    lists, (scalar,) = names_of_type(name, TENSOR_LIST), names_of_type(name, TENSOR)
    signatures = mixes((" ".join(lists), dtypes), (scalar, [INT8] if "Round" in name else dtypes))

    def generate(draw, types):
        shapes = [draw.shape(), *[(3, 7)] * draw.integer(0, 2)]
        number = np.full(draw.pick(((), (1,))), draw.pick(scalars))
        return {scalar: Values.of(types[scalar], number)} | {
            each: [draw.values(types[each], shape) for shape in shapes] for each in lists
        }

    def member(number, *inputs):
        lanes = widen_halves(inputs[0].dtype)
        arrays = (each.to(lanes).array for each in inputs)
        return expect(inputs[0].dtype, *arrays, number.to(lanes).array.reshape(()))

    def reference(call):
        rows = zip(*(call[each] for each in lists[:-1]), strict=True)
        return {"out": [member(call[scalar], *row) for row in rows]}

    own = INT8 if "Round" in name else FLOAT32
    call = {each: [zeros(FLOAT32, 2)] for each in lists} | {scalar: zeros(own)}
    return Operator(
        name,
        None,
        generate,
        reference,
        [
            BadCall("two scalars", (scalar,), call | {scalar: zeros(own, 2)}),
            BadCall("a long list", (lists[0],), call | {lists[0]: [zeros(FLOAT32, 2)] * 2}, "2"),
        ],
        mixes=[each for each in signatures if each["out"] != INT32 or each[scalar] == INT32],
        same_bits_everywhere=expect is not _power,
    )


ENTRIES = [
    _entry("AddScalar", _exactly(np.add)),
    _entry("SubScalar", _exactly(np.subtract)),
    _entry("MulScalar", _exactly(np.multiply)),
    _entry("DivScalar", _exactly(np.divide), FLOATS),
    _entry("PowScalar", _power),
    _entry("MaximumScalar", _extreme(np.maximum)),
    _entry("MinimumScalar", _extreme(np.minimum)),
    _entry("AddList", _exactly(lambda a, b, alpha: a + alpha * b)),
    _entry("SubList", _exactly(lambda a, b, alpha: a - alpha * b)),
    _entry("AddcmulScalar", _exactly(lambda a, b, c, scalar: a + scalar * b * c)),
    _entry("AddcdivScalar", _exactly(lambda a, b, c, scalar: a + scalar * b / c), FLOATS),
    _entry("RoundOffNumber", _exactly(_rounded), FLOATS, (*_ROUNDINGS, 4)),
]
