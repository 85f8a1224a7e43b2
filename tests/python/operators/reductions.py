"""Reductions, scans and sorts."""

import math
from functools import partial, reduce

import numpy as np
import torch

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import FORMATS, Exact, Values, make_complex, widen_halves, zeros
from operators.bounds import moderate, near, roundoff, sum_error
from operators.pytorch import to_torch
from pyacl.dtypes import (
    ALL,
    BOOL,
    COMPLEX,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT32,
    INT64,
    SIGNED,
    UINT8,
    UINT64,
)

ORDERED = tuple(dtype for dtype in ALL if dtype != UINT64 and dtype not in COMPLEX)
_POSITIONS = (INT64, INT32)
_ORDERS = (2, 2, 2, 1, 0, 3, 0.5, -2, math.inf, -math.inf)


def _axes(dims, rank):
    return tuple(sorted(dim % rank for dim in dims)) if dims and rank else tuple(range(rank))


def reduced_shape(shape, dims, keep):
    axes = _axes(dims, len(shape))
    return tuple(1 if d in axes else n for d, n in enumerate(shape) if keep or d not in axes)


def rows_of(values, dims):
    """A matrix with a row for each result."""
    array, axes = values.array, _axes(dims, values.array.ndim)
    moved = np.moveaxis(array, axes, range(array.ndim - len(axes), array.ndim))
    length = math.prod(array.shape[d] for d in axes)
    return moved.reshape(math.prod(reduced_shape(array.shape, dims, False)), length)


def _reduction_call(values, dims=(), dtype=None, keep=False, p=2):
    dtype = dtype or values.dtype
    return {
        "self": values,
        **dict.fromkeys(("dim", "dims"), dims),
        **dict.fromkeys(("keepDim", "keepDims"), keep),
        "dtype": dtype,
        **dict.fromkeys(("p", "ord"), p if isinstance(p, Values) else Values.of(FLOAT64, p)),
        "out": zeros(dtype, *reduced_shape(values.shape, dims, keep)),
    }


def _draw_dim(draw, shape):
    rank = max(len(shape), 1)
    return draw.integer(-rank, rank - 1)


def draw_dims(draw, shape):
    rank = max(len(shape), 1)
    left = list(range(rank))
    count = 1 if draw.one_in(2) else draw.integer(0, rank)
    chosen = [left.pop(draw.integer(0, len(left) - 1)) for _ in range(count)]
    return tuple(dim - rank * draw.one_in(2) for dim in chosen)


def with_elements(shape, dims):
    axes = _axes(dims, len(shape))
    return tuple(max(n, 1) if d in axes else n for d, n in enumerate(shape))


def _draw_castable(draw, types):
    """Values whose cast to out's dtype is defined."""
    values = moderate(draw.values(types["self"], draw.shape()))
    if values.dtype in FORMATS and types["out"] not in FORMATS:
        return Values.of(values.dtype, np.nan_to_num(values.array).clip(0, 120))
    return values


def _accepts_cast(types):
    return types["self"] not in COMPLEX or types["out"] in COMPLEX


def _generate_sum(draw, types):
    values = _draw_castable(draw, types)
    return _reduction_call(values, draw_dims(draw, values.shape), types["out"], draw.one_in(2))


def _sum(arguments, averages=False):
    dtype, shape = arguments["dtype"], arguments["out"].shape
    rows = rows_of(arguments["self"].to(dtype), arguments["dims" if "dims" in arguments else "dim"])
    if dtype not in FORMATS:
        return Result(Values.of(dtype, rows.astype(np.uint64).sum(1).reshape(shape)))

    def total(part):
        terms, divisor = part.astype(Exact), rows.shape[1] if averages else 1
        error = sum_error(rows.shape[1]) * np.abs(terms).sum(1) / divisor
        return near(dtype, (terms.sum(1) / divisor).reshape(shape), error.reshape(shape))

    if dtype not in COMPLEX:
        return total(rows)
    real, imaginary = total(rows.real), total(rows.imag)
    both = make_complex(real.values.array.real, imaginary.values.array.real)
    return Result(Values(dtype, both), np.maximum(real.tolerance, imaginary.tolerance))


def _hard_sums():
    for dtype, small in ((FLOAT32, 2.0**-26), (FLOAT64, 2.0**-55)):
        # One running sum would drop every term after the first.
        terms = np.full((9, 70_001), small)
        terms[:, 0] = 1
        yield _reduction_call(Values.of(dtype, terms), (1,))
        yield _reduction_call(Values.of(dtype, terms.T), (0,))
        yield _reduction_call(Values.of(dtype, terms))
    # The running sum is beyond the dtype, and the total is not.
    yield _reduction_call(Values.of(FLOAT16, np.repeat([60000, -60000, 1], 40)))
    yield _reduction_call(Values.of(INT32, np.full((5, 67), 2**31 - 1)), dtype=INT64)
    # As ggml passes a total.
    yield _reduction_call(Values.of(FLOAT32, np.arange(5))) | {"out": zeros(FLOAT32, 1)}


def _generate_norm(draw, types):
    kind = types.get("p") or types["ord"]
    p = Values.of(kind, draw.pick(_ORDERS if kind in FORMATS else (1, 0)))
    shape = draw.shape()
    dims = draw_dims(draw, shape)
    if p.item() < 0 or p.item() == math.inf:
        shape = with_elements(shape, dims)
    values = moderate(draw.values(types["self"], shape))
    return _reduction_call(values, dims, types["out"], draw.one_in(2), p)


def _norm(arguments):
    p, out = float((arguments.get("p") or arguments["ord"]).item()), arguments["out"]
    rows = rows_of(arguments["self"], arguments["dim"])
    if arguments["self"].dtype in COMPLEX:
        rows = np.sqrt(rows.real.astype(np.float64) ** 2 + rows.imag.astype(np.float64) ** 2)
    rows = np.abs(rows.astype(np.float64))
    if p == 0 or math.isinf(p):
        exact = torch.linalg.vector_norm(torch.from_numpy(rows), p, dim=1).numpy()
        return Result(Values.of(out.dtype, exact.reshape(out.shape)))
    exact = ((rows**p).astype(Exact).sum(1) ** (1 / Exact(p))).reshape(out.shape)
    # The powers here and there, the sum, the root, and the rounding of 1 / p.
    units = 4 / abs(p) + 2 + np.abs(np.log(np.where(exact > 0, exact, 1)))
    return near(
        out.dtype, exact, exact * (sum_error(rows.shape[1]) / abs(p) + units * roundoff(FLOAT64))
    )


def _accepts_norm(types):
    is_vector_norm = "ord" in types
    is_complex = types["self"] in COMPLEX
    return (
        types["self"] in FORMATS
        and (types["out"] in FLOATS or (types["out"] in COMPLEX and is_complex and is_vector_norm))
        and types["ord" if is_vector_norm else "p"] not in COMPLEX
    )


def _hard_norms():
    ramp, form = np.linspace(0.01, 0.02, 3 * 67).reshape(3, 67), FORMATS[FLOAT32]
    for scale in (form.largest, form.smallest_normal):
        # Squares that float32 cannot hold.
        for dim in (0, 1):
            yield _reduction_call(Values.of(FLOAT32, ramp * scale), (dim,))
    for p in set(_ORDERS):
        yield _reduction_call(
            Values.of(FLOAT32, [[0, 2, -3], [1, np.nan, 4], [np.inf, 1, 2]]), (1,), p=p
        )


def comparable(dtype, array):
    """A tensor in the same order, of a dtype that PyTorch compares."""
    return torch.from_numpy(array.astype(np.float64 if dtype in FORMATS else np.int64, order="C"))


def _generate_extreme(draw, types, along_all=False):
    shape = draw.shape()
    dims = () if along_all else draw_dims(draw, shape)
    values = draw.values(types["self"], with_elements(shape, dims))
    return _reduction_call(values, dims, keep=draw.one_in(2))


def _extreme(function, arguments):
    out = arguments["out"]
    rows = comparable(out.dtype, rows_of(arguments["self"], arguments["dim"]))
    best = function(rows, 1).numpy().reshape(out.shape)
    # Either zero may come out.
    tolerance = np.where(best == 0, Exact(2) ** -1100, 0) if out.dtype in FORMATS else 0
    return Result(Values.of(out.dtype, best), tolerance)


def _position_call(values, dim, dtype=INT64, keep=False):
    return _reduction_call(values, (dim,), dtype, keep) | {"dim": dim}


def _generate_position(draw, types):
    shape = draw.shape()
    dim = _draw_dim(draw, shape)
    values = draw.values(types["self"], with_elements(shape, (dim,)))
    return _position_call(values, dim, types["out"], draw.one_in(2))


def _position(function, arguments):
    values, out = arguments["self"], arguments["out"]
    rows = comparable(values.dtype, rows_of(values, (arguments["dim"],)))
    return Result(Values.of(out.dtype, function(rows, 1).numpy().reshape(out.shape)))


def _hard_positions():
    # Ties, NaNs and infinities, in different tiles and parts.
    rows = np.zeros((8, 70_001))
    rows[0], rows[1], rows[2, ::2] = np.inf, -np.inf, -0.0
    rows[3, [5000, 69_000]], rows[4, [5000, 69_000]], rows[5, [40_000, 70_000]] = 1, -1, np.nan
    rows[5, [3, 4]], rows[6], rows[7] = (np.inf, -np.inf), np.arange(70_001), -np.arange(70_001)
    yield _position_call(Values.of(FLOAT32, rows), 1)
    yield _position_call(Values.of(FLOAT32, rows.T), 0)


def _line_call(values, dim, dtype=None, descending=False):
    out = zeros(dtype or values.dtype, *values.shape)
    return {
        "self": values,
        "dim": dim,
        "dtype": out.dtype,
        "stable": not descending,
        "descending": descending,
        "out": out,
        "indicesOut": out,
        "valuesOut": zeros(values.dtype, *values.shape),
    }


def _generate_scan(draw, types):
    values = _draw_castable(draw, types)
    call = _line_call(values, _draw_dim(draw, values.shape), types["out"])
    if "dim" not in types:
        return call
    if types["out"] in COMPLEX:
        # Products that stay in range, whose error can be bounded.
        angles = draw.generator.uniform(0, 7, values.shape)
        factors = np.exp(1j * angles) if values.dtype in COMPLEX else np.ones(values.shape)
        call["self"] = Values.of(values.dtype, factors)
    return call | {"dim": Values.of(types["dim"], call["dim"])}


def _scan(function, arguments):
    dtype, dim = arguments["dtype"], arguments["dim"]
    dim = dim.item() if isinstance(dim, Values) else dim
    values = arguments["self"].to(dtype)
    # PyTorch too keeps the running result of float32 in float64.
    tensor = to_torch(values.to(widen_halves(dtype) if dtype in FORMATS else INT64))
    results = function(tensor, dim).numpy()
    if dtype in COMPLEX and function is torch.cumprod:
        # PyTorch may fuse the parts' products. Each product is off by less than three roundings.
        length = values.shape[dim] if values.shape else 1
        return near(dtype, results, 6 * length * roundoff(FLOAT64) * np.abs(results))
    return Result(Values.of(dtype, results))


def _generate_sort(draw, types):
    values = draw.values(types["self"], draw.shape())
    positions = types.get("out") or types["indicesOut"]
    return _line_call(values, _draw_dim(draw, values.shape), positions, draw.one_in(2))


def _sort(arguments):
    values, dim = arguments["self"], arguments["dim"]
    keys = comparable(values.dtype, values.array)
    order = keys.argsort(dim=dim, descending=arguments["descending"], stable=True).numpy()
    if "out" in arguments:
        return Result(Values.of(arguments["out"].dtype, order))
    ordered = np.take_along_axis(values.array, order, dim) if values.shape else values.array
    return {
        "valuesOut": Result(Values(values.dtype, ordered)),
        "indicesOut": Result(Values.of(arguments["indicesOut"].dtype, order)),
    }


def _list_call(tensors, shape):
    return {"tensors": tensors, "out": zeros(tensors[0].dtype if tensors else FLOAT32, *shape)}


def _generate_list(draw, types):
    shape = draw.shape()
    shapes = [draw.broadcastable_to(shape) for _ in range(draw.integer(0, 3))]
    shapes.insert(draw.integer(0, len(shapes)), shape)
    return _list_call([draw.values(types["tensors"], each) for each in shapes], shape)


def _list_sum(arguments):
    dtype = arguments["out"].dtype
    terms = (each.to(widen_halves(dtype)).array for each in arguments["tensors"])
    return Result(Values.of(dtype, reduce(np.add, terms)))


_MATRIX, _EMPTY = zeros(FLOAT32, 2, 3), zeros(FLOAT32, 2, 0)
_BAD_DIMS = (2, -3, 2**32, -(2**63))


def _bad_lists(name):
    call = _reduction_call(_MATRIX, (1,))
    return [
        *(BadCall(f"{name} {d}", (name,), call | {name: (d,)}, str(d)) for d in _BAD_DIMS),
        BadCall(f"{name} repeated", (name,), call | {name: (1, -1)}, "1"),
    ]


def _bad_dims(call, wrap=int):
    return [BadCall(f"dim {d}", ("dim",), call | {"dim": wrap(d)}, str(d)) for d in _BAD_DIMS]


def _other_dtype(call):
    return BadCall("another dtype", ("dtype",), call | {"dtype": FLOAT64}, "float64")


def _no_elements(call):
    return BadCall("no elements", ("self",), call)


def _reduction(name, accepts, generate, reference, bad_calls, hard_calls=tuple):
    return Operator(name, accepts, generate, reference, bad_calls, hard_calls, loose_shapes=True)


ENTRIES = [
    _reduction(
        "ReduceSum",
        _accepts_cast,
        _generate_sum,
        _sum,
        [*_bad_lists("dims"), _other_dtype(_reduction_call(_MATRIX))],
        _hard_sums,
    ),
    _reduction(
        "Mean",
        lambda types: _accepts_cast(types) and types["out"] in FORMATS,
        _generate_sum,
        partial(_sum, averages=True),
        [*_bad_lists("dim"), _other_dtype(_reduction_call(_MATRIX))],
        _hard_sums,
    ),
    *(
        _reduction(
            name,
            _accepts_norm,
            _generate_norm,
            _norm,
            [
                *_bad_lists("dim"),
                BadCall("NaN", (order,), _reduction_call(_MATRIX, p=math.nan)),
                _no_elements(_reduction_call(_EMPTY, (1,), p=math.inf)),
            ],
            _hard_norms,
        )
        for name, order in (("Norm", "p"), ("LinalgVectorNorm", "ord"))
    ),
    *(
        _reduction(
            name,
            lambda types: types["self"] in ORDERED and types["out"] == types["self"],
            lambda draw, types: _generate_extreme(draw, types, along_all=True),
            lambda arguments, function=function: _extreme(function, arguments | {"dim": ()}),
            [_no_elements(_reduction_call(_EMPTY))],
        )
        for name, function in (("Max", torch.amax), ("Min", torch.amin))
    ),
    *(
        _reduction(
            name,
            lambda types: types["self"] in ORDERED and types["out"] == types["self"],
            _generate_extreme,
            partial(_extreme, function),
            [*_bad_lists("dim"), _no_elements(_reduction_call(_EMPTY, (1,)))],
        )
        for name, function in (("Amax", torch.amax), ("Amin", torch.amin))
    ),
    *(
        _reduction(
            name,
            lambda types: types["self"] in ORDERED and types["out"] in _POSITIONS,
            _generate_position,
            partial(_position, function),
            [*_bad_dims(_position_call(_MATRIX, 1)), _no_elements(_position_call(_EMPTY, 1))],
            _hard_positions,
        )
        for name, function in (("ArgMax", torch.argmax), ("ArgMin", torch.argmin))
    ),
    Operator(
        "Cumsum",
        _accepts_cast,
        _generate_scan,
        partial(_scan, torch.cumsum),
        [*_bad_dims(_line_call(_MATRIX, 1)), _other_dtype(_line_call(_MATRIX, 1))],
    ),
    Operator(
        "Cumprod",
        lambda types: _accepts_cast(types) and types["dim"] in _POSITIONS,
        _generate_scan,
        partial(_scan, torch.cumprod),
        _bad_dims(_line_call(_MATRIX, 1), partial(Values.of, INT64)),
    ),
    Operator(
        "Argsort",
        lambda types: types["self"] in ORDERED and types["out"] in _POSITIONS,
        _generate_sort,
        _sort,
        _bad_dims(_line_call(_MATRIX, 1, INT64)),
    ),
    Operator(
        "Sort",
        lambda types: (
            types["self"] in ORDERED
            and types["valuesOut"] == types["self"]
            and types["indicesOut"] in _POSITIONS
        ),
        _generate_sort,
        _sort,
        _bad_dims(_line_call(_MATRIX, 1, INT64)),
    ),
    Operator(
        "Sum",
        lambda types: (
            types["out"] in (*FLOATS, *SIGNED, UINT8, BOOL) and types["tensors"] == types["out"]
        ),
        _generate_list,
        _list_sum,
        [
            BadCall("no members", ("tensors",), _list_call([], ()), "0"),
            BadCall("no broadcast", ("tensors",), _list_call([_MATRIX, zeros(FLOAT32, 2)], (2, 3))),
            BadCall("two dtypes", ("tensors",), _list_call([_MATRIX, _MATRIX.to(FLOAT16)], (2, 3))),
        ],
    ),
]
