"""The Scatter operators."""

import math

import numpy as np

from harness.entry import BadCall, Operator
from harness.expectations import Fault, Result
from harness.values import FORMATS, Values, finite_range, make_complex, widen_halves, zeros
from operators.pytorch import from_torch, to_torch
from pyacl.dtypes import (
    BFLOAT16,
    BOOL,
    COMPLEX,
    COMPLEX64,
    COMPLEX128,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT8,
    INT16,
    INT32,
    INT64,
    SIGNED,
    UINT8,
    UINT64,
)

REPLACE, ADD, MULTIPLY = range(3)
_TYPES = (*FLOATS, *SIGNED, UINT8, BOOL, *COMPLEX)


def _accepts(types):
    alike = {types[name] for name in ("self", "src", "out") if name in types}
    return len(alike) == 1 and types["self"] in _TYPES and types["index"] in (INT32, INT64)


def _multiply_complex(target, dim, index, source):
    """By the four-product formula, which PyTorch and NumPy may fuse."""
    coordinates = list(np.indices(index.shape, sparse=True))
    coordinates[dim] = index
    places = np.ravel_multi_index(np.broadcast_arrays(*coordinates), target.shape).reshape(-1)
    factors = source[tuple(map(slice, index.shape))].reshape(-1)
    # Turn n applies the nth update of every place.
    by_place = np.argsort(places, kind="stable")
    turns = np.arange(places.size) - np.searchsorted(places[by_place], places[by_place])
    by_turn = by_place[np.argsort(turns, kind="stable")]
    flat = target.flatten()
    for updates in np.split(by_turn, np.cumsum(np.bincount(turns))[:-1]):
        x, y = flat[places[updates]], factors[updates]
        flat[places[updates]] = make_complex(
            x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real
        )
    return flat


def _reference(arguments):
    values, dim, reduce = arguments["self"], arguments["dim"], arguments["reduce"]
    index = Values(INT64, np.atleast_1d(arguments["index"].to(INT64).array))
    if fault := Fault.find(index, (values.shape or (1,))[dim]):
        return fault
    if index.array.size == 0:
        return Result(values)
    computing = values.dtype if reduce == REPLACE else widen_halves(values.dtype)
    source = (arguments.get("src") or arguments["value"]).to(computing).array
    if "value" in arguments:
        source = np.broadcast_to(source, index.shape)
    arrays = np.atleast_1d(values.to(computing).array, index.array, source)
    if reduce == MULTIPLY and computing in COMPLEX:
        result = _multiply_complex(arrays[0], dim, *arrays[1:])
    else:
        # Only updates along one line of `dim` can meet, and PyTorch takes those in order.
        types = (computing, INT64, computing)
        target, index, source = map(to_torch, map(Values, types, arrays))
        if reduce == REPLACE:
            target.scatter_(dim, index, source)
        else:
            target.scatter_reduce_(dim, index, source, "sum" if reduce == ADD else "prod")
        result = from_torch(target).array
    return Result(Values(computing, result.reshape(values.shape)).to(values.dtype))


def _draw_value(draw, scalar_type, dtype):
    """A scalar that `dtype` can hold."""
    number = draw.values(scalar_type).item()
    if isinstance(number, complex) and dtype not in COMPLEX:
        number = number.real
    lowest, highest = finite_range(dtype)
    parts = (number.real, number.imag)
    holds = dtype == BOOL or all(
        lowest <= part <= highest or (dtype in FORMATS and not math.isfinite(part))
        for part in parts
    )
    return Values(scalar_type, np.array(number if holds else 3, scalar_type.host))


def _generate(draw, types):
    dtype, reduce = types["self"], draw.pick((REPLACE, ADD, MULTIPLY))
    index_shape = draw.shape(min_rank=1)
    dim = draw.integer(-len(index_shape), len(index_shape) - 1)

    def at_least_index_shape():
        shape = list(index_shape)
        for _ in range(draw.pick((0, 0, 1, 2))):
            shape[draw.integer(0, len(shape) - 1)] += 1
        return shape

    def maybe_0_dim(shape):
        return () if tuple(shape) == (1,) and draw.one_in(2) else tuple(shape)

    self_shape, updates = at_least_index_shape(), index_shape[dim]
    # The reference for complex products takes a step for each duplicate.
    crowding = not (reduce == MULTIPLY and dtype in COMPLEX and updates > 2000)
    lengths = (updates, 2 * updates + 1, updates // 7 + 1, *((1, 3) if crowding else ()))
    self_shape[dim] = draw.pick(lengths)
    values = draw.values(dtype, maybe_0_dim(self_shape))
    arguments = {
        "self": values,
        "dim": dim,
        "index": draw.indices(types["index"], maybe_0_dim(index_shape), self_shape[dim], crowding),
        "reduce": reduce,
        "out": zeros(dtype, *values.shape),
    }
    if "value" in types:
        return arguments | {"value": _draw_value(draw, types["value"], dtype)}
    return arguments | {"src": draw.values(dtype, maybe_0_dim(at_least_index_shape()))}


def _call(dtype=FLOAT32, shape=(2, 3), index_shape=(2, 3), **changes):
    return {
        "self": Values.of(dtype, np.ones(shape)),
        "dim": 0,
        "index": zeros(INT64, *index_shape),
        "src": zeros(dtype, *index_shape),
        "value": zeros(dtype),
        "reduce": REPLACE,
        "out": zeros(dtype, *shape),
    } | changes


def _hard_calls():
    for dtype, small in ((FLOAT16, 2.0**-13), (BFLOAT16, 2.0**-10), (FLOAT32, 2.0**-25)):
        # Sums that stall if each step is rounded to 16 bits, or that change with their order.
        for shape, index_shape, dim in (((2, 70), (999, 70), 0), ((70, 2), (70, 999), 1)):
            source = Values.of(dtype, np.full(index_shape, small))
            value = Values.of(FLOAT64, small * 1.0004)
            yield _call(dtype, shape, index_shape, dim=dim, reduce=ADD, src=source, value=value)
    yield _call(FLOAT16, value=Values.of(FLOAT64, 1 + 2**-11 + 2**-40))
    for dtype in (*SIGNED, UINT8, *FLOATS):
        for edge in finite_range(dtype):
            yield _call(dtype, value=Values.of(FLOAT64 if dtype in FORMATS else INT64, edge))
    for number in (-2.9, 2.9, -0.5):
        yield _call(INT8, value=Values.of(FLOAT32, number))
        yield _call(BOOL, reduce=MULTIPLY, value=Values.of(FLOAT32, number))
    yield _call(shape=(0, 3), index_shape=(0, 3))
    yield _call(shape=(0, 3))


_VALUES_OUT_OF_RANGE = [
    (INT8, INT64, 128),
    (INT8, INT64, -129),
    (UINT8, INT64, 256),
    (UINT8, INT64, -256),
    (INT16, FLOAT32, 40000.0),
    (INT32, INT64, 2**31),
    (INT32, FLOAT32, math.nan),
    (INT32, FLOAT32, math.inf),
    (INT64, FLOAT64, 1e19),
    (INT64, UINT64, 2**63),
    (FLOAT16, INT64, 70000),
    (FLOAT16, FLOAT64, -70000.0),
    (BFLOAT16, FLOAT64, 1e39),
    (FLOAT32, FLOAT64, 1e39),
    (FLOAT32, COMPLEX64, 1 + 1j),
    (COMPLEX64, COMPLEX128, 1e39j),
]

_BAD_CALLS = [
    *(BadCall(f"dim {d}", ("dim",), _call(dim=d), str(d)) for d in (2, -3, 2**32, -(2**63))),
    BadCall("dim 1 of 0-dim", ("dim",), _call(shape=(), index_shape=(), dim=1), "1"),
    *(BadCall(f"reduce {r}", ("reduce",), _call(reduce=r), str(r)) for r in (-1, 3, 2**32)),
    BadCall("index of lower rank", ("index",), _call(index=zeros(INT64, 2))),
    BadCall("0-dim index", ("index",), _call(index=zeros(INT64))),
    BadCall("index of higher rank", ("index",), _call(index=zeros(INT64, 2, 3, 1))),
    BadCall("index wider than self", ("index",), _call(index_shape=(2, 4))),
    BadCall("empty index wider than self", ("index",), _call(index_shape=(0, 4))),
    BadCall("src of lower rank", ("src",), _call(src=zeros(FLOAT32, 6))),
    BadCall("src shorter along dim", ("src", "index"), _call(src=zeros(FLOAT32, 1, 3))),
    BadCall("src shorter off dim", ("src", "index"), _call(src=zeros(FLOAT32, 2, 2))),
    *(
        BadCall(
            f"{kind} {number} in {dtype}", ("value",), _call(dtype, value=Values.of(kind, number))
        )
        for dtype, kind, number in _VALUES_OUT_OF_RANGE
    ),
]

ENTRIES = [
    Operator(name, _accepts, _generate, _reference, _BAD_CALLS, _hard_calls, indices="index")
    for name in ("Scatter", "ScatterValue", "InplaceScatter", "InplaceScatterValue")
]
