"""Products that are added to a tensor, products of vectors, and distances."""

import itertools
import math
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from harness.expectations import Result
from harness.values import FORMATS, Values, category, make_complex, widen_halves
from operators.bounds import near, roundoff
from operators.layers import Bounded, blank, close_results, layer_operator, numbers, wide
from operators.matmul import product_sizes
from operators.pytorch import promote_tensors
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
)

_REAL = (*FLOATS, *SIGNED, UINT8)
_SCALARS = ("beta", "alpha")


def _terms(draw, dtype, shape):
    if dtype in COMPLEX:
        return Values.of(dtype, make_complex(*draw.generator.uniform(-2, 2, (2, *shape))))
    return numbers(draw, dtype, shape) if dtype in FLOATS else draw.values(dtype, shape)


def _array(values, dtype):
    """In the widest type of `dtype`'s kind."""
    kind = np.complex128 if dtype in COMPLEX else np.float64 if dtype in FLOATS else np.int64
    return values.array.astype(kind)


def _sum_of_products(dtype, out, function, operands, roundings):
    """`function` only multiplies and adds, so that of the magnitudes bounds its error."""
    arrays = [_array(each, dtype) for each in operands]
    exact = np.asarray(function(*arrays))
    if dtype not in FORMATS:
        return Result(Values.of(out, exact))
    return near(out, exact, 4 * roundings * roundoff(dtype) * function(*map(np.abs, arrays)))


# The names of the two factors, and what is summed.
_ADDED = {
    "Addmm": ("mat1", "mat2", "mk,kn->mn"),
    "InplaceAddmm": ("mat1", "mat2", "mk,kn->mn"),
    "Baddbmm": ("batch1", "batch2", "bmk,bkn->bmn"),
    "InplaceBaddbmm": ("batch1", "batch2", "bmk,bkn->bmn"),
    "Addbmm": ("batch1", "batch2", "bmk,bkn->mn"),
    "Addmv": ("mat", "vec", "mk,k->m"),
    "Addr": ("vec1", "vec2", "m,n->mn"),
    "InplaceAddr": ("vec1", "vec2", "m,n->mn"),
}


def _generate_added(name, draw, types):
    first, second, rule = _ADDED[name]
    batch, m, k, n = product_sizes(draw, int("b" in rule))
    sizes = {"b": math.prod(batch), "m": m, "k": k, "n": n}
    left, right, shape = (
        tuple(map(sizes.get, letters)) for letters in rule.replace("->", ",").split(",")
    )
    beta = draw.pick((0, 1, 1, -3))
    addend = _terms(draw, types["self"], draw.broadcastable_to(shape) if "out" in types else shape)
    if beta == 0 and "out" in types and addend.dtype in FLOATS:
        addend = Values.of(addend.dtype, np.full(addend.shape, np.nan))
    return {
        "self": addend,
        first: _terms(draw, types[first], left),
        second: _terms(draw, types[second], right),
        "beta": Values.of(types["beta"], beta),
        "alpha": Values.of(types["alpha"], draw.pick((1, 1, 2.5))),
        "out": blank(types.get("out"), shape),
        "cubeMathType": draw.integer(0, 4),
    }


def _added(name, arguments):
    first, second, rule = _ADDED[name]
    operands = [arguments[each] for each in ("self", first, second, *_SCALARS)]
    addend, a, b = operands[:3]

    def function(self, left, right, beta, alpha):
        if rule.startswith("m,"):
            product = np.outer(left, right)
        else:
            product = (left @ right).sum(0) if name == "Addbmm" else left @ right
        return alpha * product + (beta * self if beta else 0)

    dtype = promote_tensors(addend.dtype, promote_tensors(a.dtype, b.dtype))
    depth = a.shape[-1] * (a.shape[0] if name == "Addbmm" else 1) if "k" in rule else 1
    out = (arguments.get("out") or addend).dtype
    return _sum_of_products(widen_halves(dtype), out, function, operands, depth + 3)


def _accepts_added(types):
    tensors = [dtype for name, dtype in types.items() if name not in _SCALARS]
    inputs = [dtype for name, dtype in types.items() if name not in (*_SCALARS, "out")]
    return (
        set(tensors) <= {BOOL, *_REAL, *COMPLEX}
        and max(map(category, inputs)) <= category(types.get("out", types["self"]))
        and (bool(set(inputs) & set(COMPLEX)) or not {types[s] for s in _SCALARS} & set(COMPLEX))
    )


def _added_mixes(name):
    in_place = name.startswith("Inplace")
    names = ["self", *_ADDED[name][:2], *([] if in_place else ["out"])]
    mixes = [[dtype] * len(names) for dtype in (*_REAL, *COMPLEX, BOOL)]
    # In place, an overlap would turn the bytes of one dtype into wild values of another.
    if not in_place:
        mixes += [(FLOAT32, FLOAT16, FLOAT16, FLOAT16), (BOOL, INT32, FLOAT32, FLOAT32)]
    for mix, scalar in itertools.product(mixes, (FLOAT64, INT64)):
        yield dict(zip(names, mix, strict=True)) | dict.fromkeys(_SCALARS, scalar)
    for scalar in ALL:
        dtype = scalar if scalar in COMPLEX else FLOAT32
        yield dict.fromkeys(names, dtype) | dict.fromkeys(_SCALARS, scalar)


def _large_added(name):
    """More than one piece, cut along each dimension in turn."""
    first, second, rule = _ADDED[name]
    generator, one = np.random.default_rng(0), Values.of(INT64, 1)
    for batch, m, n in ((1, 1300, 700), (1, 700, 1300), (3, 600, 600)):
        lead = (batch,) if "b" in rule else ()
        shapes = {"self": (n,), first: (*lead, m, 2), second: (*lead, 2, n), "out": (*lead, m, n)}
        tensors = {key: Values.of(FLOAT32, generator.random(s)) for key, s in shapes.items()}
        yield tensors | {"beta": one, "alpha": one, "cubeMathType": 0}


def _added_entry(name):
    first, second, rule = _ADDED[name]
    bad = {first: [()], second: [()]}
    if "k" in rule:
        bad = {first: [(), (11,) * rule.index(",")], second: [()], "cubeMathType": [-1, 5]}
    return layer_operator(
        name,
        partial(_generate_added, name),
        partial(_added, name),
        bad | {"self": [(7777,)]},
        accepts=_accepts_added,
        candidates=partial(_added_mixes, name),
        hard_calls=partial(_large_added, name) if name in ("Addmm", "Baddbmm") else tuple,
    )


def _generate_dot(draw, types):
    shape, dtype = (math.prod(draw.shape()),), types["self"]
    vectors = {name: _terms(draw, dtype, shape) for name in ("self", "other")}
    return vectors | {"out": blank(dtype, ())}


def _dot(arguments):
    a, b = arguments["self"], arguments["other"]
    return _sum_of_products(widen_halves(a.dtype), a.dtype, np.dot, (a, b), a.array.size)


def _generate_cross(draw, types):
    others, dtype = draw.shape()[:7], types["self"]
    dim = draw.integer(0, len(others))
    narrow = tuple(1 if draw.one_in(4) else size for size in others)
    full, narrow = ((*each[:dim], 3, *each[dim:]) for each in (others, narrow))
    left, right = draw.pick(((full, narrow), (narrow, full)))
    return {
        "self": _terms(draw, dtype, left),
        "other": _terms(draw, dtype, right),
        "dim": dim - draw.pick((0, len(full))),
        "out": blank(dtype, full),
    }


def _cross(arguments):
    dtype, dim = arguments["self"].dtype, arguments["dim"]
    a, b = (_array(arguments[name], dtype) for name in ("self", "other"))
    plus, minus = (np.roll(a, -i, dim) * np.roll(b, i, dim) for i in (1, 2))
    if dtype not in FORMATS:
        return Result(Values.of(dtype, plus - minus))
    return near(dtype, plus - minus, 8 * roundoff(dtype) * (np.abs(plus) + np.abs(minus)))


def _of_one_dtype(dtypes):
    mixes = [dict.fromkeys(("self", "other", "out"), dtype) for dtype in dtypes]
    return {"accepts": None, "mixes": mixes}


_ORDERS = (2.0, 2.0, 1.0, 0.0, 1.5, 3.0, math.inf)


def _generate_cdist(draw, types):
    batch, m, k, n = product_sizes(draw, None)
    m, n = (min(size, 1 + 600_000 // max(math.prod(batch) * k * 9, 1)) for size in (m, min(n, 9)))
    left, right = (*batch, m, k), (*draw.broadcastable_to(batch), n, k)
    return {
        "x1": numbers(draw, types["x1"], left),
        "x2": numbers(draw, types["x2"], right),
        "p": draw.pick(_ORDERS),
        "computeMode": draw.integer(0, 2),
        "out": blank(types["out"], (*batch, m, n)),
    }


def _cdist(arguments):
    a, b = wide(arguments["x1"]), wide(arguments["x2"])
    exact = torch.cdist(a, b, arguments["p"], "donot_use_mm_for_euclid_dist")
    # An f64 x2 is rounded to x1's dtype before the subtraction.
    rounded = (
        b.norm(arguments["p"], -1)[..., None, :]
        if arguments["x2"].dtype == FLOAT64 and b.numel()
        else 0
    )
    return close_results(arguments, "x1", 1, out=Bounded(exact, exact + rounded))


def _generate_cdist_backward(draw, types):
    call = _generate_cdist(draw, types)
    *batch, rows, columns = shape = call["out"].shape
    distances = torch.cdist(
        wide(call["x1"]), wide(call["x2"]), call["p"], "donot_use_mm_for_euclid_dist"
    )
    return call | {
        "grad": numbers(draw, types["grad"], (*batch, rows, columns)),
        "cdist": Values.of(types["cdist"], distances.reshape(shape).numpy()),
        "p": draw.pick((-1.0, math.inf)) if call["p"] == math.inf else call["p"],
        "out": blank(types["out"], call["x1"].shape),
    }


def _cdist_backward(arguments):
    a, b, gradient, distances = (wide(arguments[name]) for name in ("x1", "x2", "grad", "cdist"))
    differences, order = a[..., None, :] - b[..., None, :, :], arguments["p"]
    sizes = differences.abs()
    if order in (-1, math.inf):
        slopes = sizes == sizes.amax(-1, keepdim=True) if sizes.numel() else sizes
    else:
        slopes = (sizes / distances[..., None]) ** (order - 1) * (order != 0)
    if order != 1:
        slopes = slopes.double().where((sizes != 0) & (distances[..., None] != 0), 0)
    terms = differences.sign() * slopes * gradient[..., None]
    exact = Bounded(terms.sum(-2), terms.abs().sum(-2))
    return close_results(arguments, "x1", b.shape[-2], out=exact)


def _generate_pdist(draw, types):
    rows, *rest = draw.shape(min_rank=2)
    rows = min(rows, 24)
    return {
        "self": numbers(draw, types["self"], (rows, min(math.prod(rest), 4000))),
        "p": draw.pick(_ORDERS),
        "out": blank(types["out"], (rows * (rows - 1) // 2,)),
    }


def _pdist(arguments):
    exact = torch.pdist(wide(arguments["self"]), arguments["p"])
    return close_results(arguments, "self", 1, out=Bounded(exact, exact))


ENTRIES = [
    *map(_added_entry, _ADDED),
    replace(_added_entry("Addmm"), name="AddmmWeightNz"),
    layer_operator(
        "Dot", _generate_dot, _dot, {"self": [(1, 135)], "other": [(7,)]}, **_of_one_dtype(_REAL)
    ),
    layer_operator(
        "LinalgCross",
        _generate_cross,
        _cross,
        {"dim": [3, -4], "other": [(3,), (2, 2, 2)]},
        **_of_one_dtype((*_REAL, *COMPLEX)),
    ),
    layer_operator(
        "Cdist",
        _generate_cdist,
        _cdist,
        {"p": [-1.0, math.nan], "computeMode": [-1, 3], "x2": [(3,), (3, 7777)]},
    ),
    layer_operator(
        "CdistBackward",
        _generate_cdist_backward,
        _cdist_backward,
        {"p": [-2.0, math.nan], "x2": [(3,), (3, 7777)], "grad": [(7777,)], "cdist": [(7777,)]},
        accepts=None,
        mixes=[dict.fromkeys(("grad", "x1", "x2", "cdist", "out"), dtype) for dtype in FLOATS],
    ),
    layer_operator("Pdist", _generate_pdist, _pdist, {"p": [-1.0], "self": [(3,)]}),
]
