"""Matrix products."""

import itertools
import math
from functools import partial

import numpy as np

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.placement import place
from harness.values import FORMATS, Values, make_complex, widen_halves, zeros
from operators.codes import unpacked
from operators.pytorch import promote_tensors
from pyacl import DType
from pyacl.dtypes import (
    BFLOAT16,
    COMPLEX,
    FLOAT16,
    FLOAT32,
    FLOATS,
    INT8,
    INT32,
    SIGNED,
    UINT8,
)

_MOST_TERMS = 4_000_000
_MOST_ELEMENTS = 700_000
_SIZES = (1, 1, 2, 3, 4, 5, 7, 12, 13, 16, 31, 32, 33, 64, 97, 160, 601, 1300)


def _factors(draw, dtype, shape):
    """Floats stay far from overflowing, which would depend on the order of the sum."""
    if dtype not in FORMATS:
        return draw.values(dtype, shape)
    numbers = draw.generator.uniform(-2, 2, shape)
    if dtype in COMPLEX:
        return Values.of(dtype, make_complex(numbers, draw.generator.uniform(-2, 2, shape)))
    if draw.one_in(3):
        numbers = numbers * 2.0 ** draw.generator.integers(-24, 3, shape)
    if numbers.size and draw.one_in(8):
        places = draw.generator.integers(0, numbers.size, 2)
        numbers.flat[places] = draw.pick((np.inf, -np.inf, np.nan, 0))
    return Values.of(dtype, numbers)


def _rounded(dtype, exact, error):
    """A sum that is within `error` of `exact`, and is then rounded to `dtype`."""
    tolerance = error + FORMATS[dtype].ulp(np.abs(exact) + error)
    return Result(Values.of(dtype, exact), np.where(np.isfinite(exact), tolerance, 0))


def _error_of_sums(dtype, magnitudes, roundings):
    # Each rounding is off by half a unit at most. A whole one also covers the reference's own.
    form = FORMATS[dtype]
    return roundings * (magnitudes * 2.0 ** (1 - form.digits) + form.smallest)


def _product(arguments):
    a, b = arguments["self"], arguments.get("mat2") or arguments["vec"]
    dtype = arguments["out"].dtype
    if dtype not in FORMATS:
        return Result(Values.of(dtype, a.array.astype(np.int64) @ b.array.astype(np.int64)))
    wide = np.complex128 if dtype in COMPLEX else np.float64
    left, right = a.array.astype(wide), b.array.astype(wide)
    sums = widen_halves(promote_tensors(a.dtype, b.dtype))
    roundings = (2 if dtype in COMPLEX else 1) * a.shape[-1] + 1
    error = _error_of_sums(sums, np.abs(left) @ np.abs(right), roundings)
    return _rounded(dtype, np.asarray(left @ right), error)


def _accepts(types):
    distinct = set(types.values())
    return distinct <= set(FLOATS) or (
        len(distinct) == 1 and distinct <= {*SIGNED, UINT8, *COMPLEX}
    )


def product_sizes(draw, batch_rank):
    """The batch's shape, and M, K and N. The drawn shape is that of one of the three tensors."""
    shape = draw.shape(min_rank=2)
    if batch_rank is not None:
        leading = shape[:-2] if batch_rank else shape[:-1]
        shape = (math.prod(leading), *shape[len(leading) :])
    *batch, first, second = shape
    count = max(math.prod(batch), 1)
    most = min(_MOST_TERMS // max(first * second, 1), _MOST_ELEMENTS // max(first, second, 1))
    third = draw.pick([size for size in _SIZES if size == 1 or size * count <= most])
    orders = ((first, second, third), (third, first, second), (first, third, second))
    return tuple(batch), *draw.pick(orders)


def _call(draw, types, left, right):
    other = "vec" if "vec" in types else "mat2"
    batch = np.broadcast_shapes(left[:-2], right[:-2])
    shape = (*batch, *left[-2:-1], *(right[-1:] if len(right) > 1 else ()))
    return {
        "self": _factors(draw, types["self"], left),
        other: _factors(draw, types[other], right),
        "out": zeros(types["out"], *shape),
        "cubeMathType": draw.integer(0, 4),
    }


def _generate_mm(draw, types):
    _, m, k, n = product_sizes(draw, 0)
    return _call(draw, types, (m, k), (k, n))


def _generate_mv(draw, types):
    *leading, last = draw.shape(min_rank=2)
    m, k = draw.pick(((math.prod(leading), last), (last, math.prod(leading))))
    return _call(draw, types, (m, k), (k,))


def _generate_batched(draw, types):
    (count,), m, k, n = product_sizes(draw, 1)
    left, right = draw.pick(((count, count), (count, count), (1, count), (count, 1)))
    return _call(draw, types, (left, m, k), (right, k, n))


def _generate_matmul(draw, types):
    batch, m, k, n = product_sizes(draw, None)
    left = (k,) if draw.one_in(6) else (*draw.broadcastable_to(batch), m, k)
    right = (k,) if draw.one_in(6) else (*draw.broadcastable_to(batch), k, n)
    return _call(draw, types, left, right)


def _zeros_call(left, right, out, cube_math_type=0):
    other = zeros(FLOAT32, *right)
    return {
        "self": zeros(FLOAT32, *left),
        "mat2": other,
        "vec": other,
        "out": zeros(FLOAT32, *out),
        "cubeMathType": cube_math_type,
    }


def _bad_products(left, right, out):
    calls = [
        BadCall("depths differ", ("self",), _zeros_call((*left[:-1], 9), right, out), "9"),
        BadCall("0-dim", ("self",), _zeros_call((), right, out)),
    ]
    for mode in (-1, 5):
        arguments = _zeros_call(left, right, out, mode)
        calls.append(BadCall(f"cubeMathType {mode}", ("cubeMathType",), arguments, str(mode)))
    if len(left) > 2:
        calls.append(BadCall("batches differ", ("self",), _zeros_call((7, *left[1:]), right, out)))
    return calls


def _hard_products():
    generator = np.random.default_rng(0)
    # Several pieces of K, several blocks of columns, and more rows than are packed at once.
    for m, k, n in ((37, 1300, 150), (700, 1600, 130)):
        for dtype in (FLOAT32, FLOAT16):
            yield {
                "self": Values.of(FLOAT32, generator.integers(-3, 4, (m, k))),
                "mat2": Values.of(dtype, generator.integers(-3, 4, (k, n))),
                "out": zeros(dtype, m, n),
                "cubeMathType": 2,
            }
    # A sum in float16 would stop growing at 2048.
    ones = Values.of(FLOAT16, np.ones((20, 4096)))
    columns = Values(FLOAT16, ones.array.T)
    yield {"self": ones, "mat2": columns, "out": zeros(FLOAT16, 20, 20), "cubeMathType": 0}


def _product_entry(name, generate, shapes, **more):
    bad_calls = _bad_products(*shapes)
    return Operator(
        name, _accepts, generate, _product, bad_calls, same_bits_everywhere=False, **more
    )


def quantized_product(arguments):
    """The weight may hold 4-bit values."""
    x, weight = arguments["x"], arguments["weight"].array
    if arguments["weight"].dtype == INT32:
        weight = unpacked(weight, 0 if weight.shape[1] == arguments["yOut"].shape[1] else 1)
    weight = weight.astype(np.float64)
    k, n = weight.shape
    size = arguments["antiquantGroupSize"] or max(k, 1)

    def for_each_weight(name):
        values = np.atleast_2d(arguments[name].array).astype(np.float64)
        return np.broadcast_to(values[np.arange(k) // size], (k, n))

    if arguments.get("antiquantOffsetOptional"):
        weight = weight + for_each_weight("antiquantOffsetOptional")
    weight = weight * for_each_weight("antiquantScale")
    rows = x.array.astype(np.float64)
    exact, magnitudes = rows @ weight, np.abs(rows) @ np.abs(weight)
    if bias := arguments.get("biasOptional"):
        exact, magnitudes = exact + bias.array, magnitudes + np.abs(bias.array)
    error = _error_of_sums(FLOAT32, magnitudes, k + 3)
    if x.dtype == FLOAT16 and size == 32 and k % 32 == 0:
        largest = np.abs(rows).reshape(len(rows), k // 32, 32).max(axis=2)
        error = error + 2.0**-15 * np.repeat(largest, 32, axis=1) @ np.abs(weight)
    return _rounded(x.dtype, exact, error)


def _generate_quantized(draw, types):
    _, m, k, n = product_sizes(draw, 0)
    if draw.one_in(2):
        k = 32 * -(-k // 32)
        m, n = (min(size, _MOST_ELEMENTS // max(k, 1) + 1) for size in (m, n))
    weight = (k, n)
    if types["weight"] == INT32:
        k, n = (8 * -(-size // 8) for size in (k, n))
        weight = draw.pick(((k // 8, n), (k, n // 8)))
    size = draw.pick((32, 32, 64, 96, 0, 0))
    scales = (-(-k // size), n) if size else draw.pick(((n,), (1, n), (1,), (1, 1)))
    shapes = {
        "x": (m, k),
        "weight": weight,
        "antiquantScale": scales,
        "antiquantOffsetOptional": scales,
        "biasOptional": draw.pick(((n,), (1, n))),
    }
    tensors = {name: _factors(draw, types[name], shapes[name]) for name in shapes if name in types}
    # An infinite scale gives NaN or not, as it multiplies each weight or a group's sum.
    scale = tensors["antiquantScale"].array
    scale[np.isinf(scale)] = np.nan
    return {
        **dict.fromkeys((*shapes, "quantScaleOptional", "quantOffsetOptional")),
        **tensors,
        "antiquantGroupSize": size,
        "innerPrecise": draw.integer(0, 1),
        "yOut": zeros(types["yOut"], m, n),
    }


def _quantized_mixes():
    for dtype, weight in itertools.product((FLOAT16, BFLOAT16, FLOAT32), (INT8, INT32)):
        plain = {"x": dtype, "weight": weight, "antiquantScale": dtype, "yOut": dtype}
        for mix in (plain, plain | {"antiquantOffsetOptional": dtype}):
            yield mix
            yield from (mix | {"biasOptional": bias} for bias in dict.fromkeys((dtype, FLOAT32)))


def _quantized_call():
    return {
        "x": zeros(FLOAT16, 2, 64),
        "weight": zeros(INT8, 64, 3),
        "antiquantScale": zeros(FLOAT16, 2, 3),
        **dict.fromkeys(("antiquantOffsetOptional", "quantScaleOptional", "quantOffsetOptional")),
        "biasOptional": None,
        "antiquantGroupSize": 32,
        "innerPrecise": 0,
        "yOut": zeros(FLOAT16, 2, 3),
    }


def _bad_quantized(label, name, value, seen=None, **others):
    return BadCall(label, (name,), _quantized_call() | {name: value} | others, seen)


def _packed_weights(name):
    """int4 needs a layout that splits no byte. test_matmul_weights.py checks its results."""
    case = place(name, _quantized_call())
    return [case.with_view("weight", dtype=DType("int4", "ACL_INT4"), strides=(1, 64))]


_BAD_QUANTIZED = [
    _bad_quantized("depths differ", "x", zeros(FLOAT16, 2, 32), "32"),
    _bad_quantized("a batch", "x", zeros(FLOAT16, 1, 2, 64)),
    _bad_quantized("a weight of rank 1", "weight", zeros(INT8, 64)),
    _bad_quantized("too few scales", "antiquantScale", zeros(FLOAT16, 1, 3)),
    _bad_quantized("no groups", "antiquantScale", zeros(FLOAT16, 2, 3), antiquantGroupSize=0),
    _bad_quantized("too few offsets", "antiquantOffsetOptional", zeros(FLOAT16, 3)),
    _bad_quantized("a bias for each row", "biasOptional", zeros(FLOAT16, 2, 3)),
    _bad_quantized("a quantised output", "quantScaleOptional", zeros(FLOAT32, 3)),
    _bad_quantized("an offset for the output", "quantOffsetOptional", zeros(FLOAT32, 3)),
    _bad_quantized("no such precision", "innerPrecise", 2, "2"),
    *(_bad_quantized(f"group {g}", "antiquantGroupSize", g, str(g)) for g in (-32, 48, -(2**31))),
]

ENTRIES = [
    _product_entry("Mm", _generate_mm, ((2, 3), (3, 4), (2, 4)), hard_calls=_hard_products),
    _product_entry("Mv", _generate_mv, ((2, 3), (3,), (2,))),
    *(
        _product_entry(name + suffix, generate, ((5, 2, 3), (5, 3, 4), (5, 2, 4)))
        for name, generate in (("BatchMatMul", _generate_batched), ("Matmul", _generate_matmul))
        for suffix in ("", "WeightNz")
    ),
    *(
        Operator(
            name,
            None,
            _generate_quantized,
            quantized_product,
            _BAD_QUANTIZED,
            mixes=list(_quantized_mixes()),
            special_cases=partial(_packed_weights, name),
            same_bits_everywhere=False,
        )
        for name in (
            "WeightQuantBatchMatmulV2",
            "WeightQuantBatchMatmulV3",
            "WeightQuantBatchMatmulNz",
        )
    ),
    Operator(
        "TransMatmulWeight",
        lambda types: types["mmWeightRef"] in (FLOAT32, FLOAT16, BFLOAT16, INT8),
        lambda draw, types: {
            "mmWeightRef": draw.values(types["mmWeightRef"], draw.shape(min_rank=2))
        },
        lambda arguments: Result(arguments["mmWeightRef"]),
        [BadCall("a vector", ("mmWeightRef",), {"mmWeightRef": zeros(FLOAT16, 4)})],
    ),
]
