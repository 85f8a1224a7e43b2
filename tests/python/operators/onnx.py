"""The operators that have ONNX's prototypes, which inference engines call."""

import math

import numpy as np
import torch

from harness.entry import BadCall, Operator, mixes
from harness.expectations import Result
from harness.values import Values, zeros
from operators.bounds import near, roundoff
from operators.layers import blank, close_results, layer_operator, numbers, wide
from operators.moving import call, counting, draw_dim, draw_images, mover, same_types
from pyacl.dtypes import FLOATS


def _generate_gemm(draw, types):
    m, k, n = (draw.pick((1, 3, 17, 70)) for _ in range(3))
    transposes = {"transA": draw.pick((0, 1)), "transB": draw.pick((0, 1, 2))}
    return transposes | {
        "a": numbers(draw, types["a"], (k, m) if transposes["transA"] else (m, k)),
        "b": numbers(draw, types["b"], (n, k) if transposes["transB"] else (k, n)),
        "c": numbers(draw, types["c"], draw.broadcastable_to((m, n))),
        "alpha": draw.pick((1.0, -2.5)),
        "beta": draw.pick((0.0, 1.0, 0.5)),
        "out": blank(types["out"], (m, n)),
        "cubeMathType": draw.integer(0, 3),
    }


def _gemm(given):
    a, b = (wide(given[x]).T if given[f"trans{x.upper()}"] else wide(given[x]) for x in "ab")
    exact = torch.addmm(wide(given["c"]), a, b, beta=given["beta"], alpha=given["alpha"])
    return close_results(given, "a", len(b), out=exact)


def _generate_split(draw, types):
    self = draw.values(types["self"], draw.shape(1))
    dim = draw_dim(draw, len(self.shape))
    length = max(self.shape[dim] // draw.integer(1, 4), 1) + draw.one_in(3)
    parts = torch.empty(self.shape).split(length, dim)
    out = [zeros(types["out"], *part.shape) for part in parts]
    return {"self": self, "splitSections": length, "dim": dim, "out": out}


def _split(given):
    self, length, dim = given["self"], given["splitSections"], given["dim"]
    parts = np.split(self.array, range(length, self.shape[dim], length), dim)
    return {"out": [Result(Values(self.dtype, part)) for part in parts]}


def _bad_split(length, *sizes):
    out = [counting(size) for size in sizes]
    return {"self": counting(5), "splitSections": length, "dim": 0, "out": out}


def _generate_slice(draw, types):
    shape = draw.shape()
    axes = [int(axis) for axis in draw.generator.permutation(len(shape)) if not draw.one_in(3)]
    return {
        "self": draw.values(types["self"], shape),
        "starts": tuple(draw.pick((0, 0, 1, -3, -(2**63))) for _ in axes),
        "ends": tuple(draw.pick((2**63 - 1, shape[axis], -1, 2)) for axis in axes),
        "axes": tuple(axis - draw.pick((0, len(shape))) for axis in axes),
        "steps": tuple(draw.pick((1, 1, 2, 5)) for _ in axes),
    }


def _slice(given):
    slices = [slice(None)] * len(given["self"].shape)
    lists = (given[name] for name in ("axes", "starts", "ends", "steps"))
    for axis, *bounds in zip(*lists, strict=True):
        slices[axis] = slice(*bounds)
    return Values(given["self"].dtype, given["self"].array[(*slices, ...)])


def _bad_slice(**changes):
    return call((2, 3), starts=(0, 0), ends=(2, 3), axes=(0, 1), steps=(1, 1)) | changes


def _generate_expand(draw, types):
    shape = draw.shape()
    own = draw.broadcastable_to(shape)
    size = list(shape)
    for back in range(1, len(own) + 1):
        if own[-back] == shape[-back] and draw.one_in(3):
            size[-back] = -1
    return {"self": draw.values(types["self"], own), "size": tuple(size)}


def _expand(given):
    shape = torch.empty(given["self"].shape).expand(given["size"]).shape
    return Values(given["self"].dtype, np.broadcast_to(given["self"].array, shape))


def _generate_flatten(draw, types):
    shape = draw.shape()
    return {
        "self": draw.values(types["self"], shape),
        "axis": draw.integer(-len(shape), len(shape)),
    }


def _flatten(given):
    self, axis = given["self"], given["axis"]
    sizes = math.prod(self.shape[:axis]), math.prod(self.shape[axis:])
    return Values(self.dtype, self.array.reshape(sizes))


def _generate_mean(draw, types):
    shape = draw.shape()
    dims = tuple(axis for axis in range(len(shape)) if draw.one_in(2))
    keeps, copies = draw.one_in(2), draw.one_in(2)
    axes = dims if dims or copies else None
    return {
        "self": numbers(draw, types["self"], shape),
        "dim": dims,
        "keepDim": keeps,
        "noopWithEmptyAxes": copies,
        "out": blank(types["out"], np.empty(shape, bool).sum(axes, keepdims=keeps).shape),
    }


def _mean_over(given, axes):
    dtype = given["out"].dtype
    terms = given["self"].to(dtype).array.astype(np.longdouble)
    count = np.ones_like(terms).sum(axes)
    exact, magnitude = (each.sum(axes) / count for each in (terms, np.abs(terms)))
    error = 64 * roundoff(dtype) * magnitude
    return near(dtype, *(np.reshape(each, given["out"].shape) for each in (exact, error)))


def _mean(given):
    return _mean_over(given, given["dim"] if given["dim"] or given["noopWithEmptyAxes"] else None)


def _generate_pool(draw, types):
    shape = draw_images(draw, draw.integer(3, 5))
    return {
        "self": numbers(draw, types["self"], shape),
        "out": blank(types["out"], (*shape[:2], *[1] * (len(shape) - 2))),
    }


def _generate_resize(draw, types):
    shape = (draw.integer(1, 2), draw.integer(1, 3), draw.integer(2, 20), draw.integer(2, 40))
    sizes = [draw.pick((size, size * 2, size // 2, draw.integer(1, 50))) for size in shape[2:]]
    # Engines either compute the scales from the sizes, or round the sizes down.
    surplus = draw.pick((0, 0.5))
    return {
        "self": numbers(draw, types["self"], shape),
        "scales": (
            1,
            1,
            *((new + surplus) / old for new, old in zip(sizes, shape[2:], strict=True)),
        ),
        "mode": draw.pick(("nearest", "bilinear")),
        "out": blank(types["out"], (*shape[:2], *sizes)),
    }


def _resize(given):
    sizes, self = given["out"].shape[2:], given["self"]
    if given["mode"] == "bilinear":
        exact = torch.nn.functional.interpolate(wide(self), sizes, mode="bilinear")
        return close_results(given, "self", 40, out=exact)
    numbered = torch.arange(self.array.size, dtype=torch.float32).reshape(self.shape)
    chosen = torch.nn.functional.interpolate(numbered, sizes).long().numpy()
    return Result(Values(self.dtype, self.array.reshape(-1)[chosen]))


ENTRIES = [
    layer_operator(
        "Gemm",
        _generate_gemm,
        _gemm,
        {"a": [(2, 2, 2)], "b": [(777, 777)], "c": [(777,)], "cubeMathType": [5]},
        candidates=lambda: mixes(("a b c out", FLOATS)),
    ),
    Operator(
        "SplitTensor",
        same_types,
        _generate_split,
        _split,
        [
            BadCall("no length", ("splitSections",), _bad_split(0, 5), "0"),
            BadCall("too few parts", ("out",), _bad_split(2, 2, 2), "3"),
            BadCall("a huge length", ("out",), _bad_split(2**64 - 1, 2, 3)),
        ],
    ),
    mover(
        "SliceV2",
        _generate_slice,
        _slice,
        [
            BadCall("fewer ends", ("ends",), _bad_slice(ends=(2,))),
            BadCall("an axis twice", ("axes",), _bad_slice(axes=(1, -1))),
            BadCall("no such axis", ("axes",), _bad_slice(axes=(0, 2))),
            BadCall("backwards", ("steps",), _bad_slice(steps=(1, -1)), "-1"),
        ],
    ),
    mover(
        "Expand",
        _generate_expand,
        _expand,
        [
            BadCall("no broadcast", ("self",), call((2,), (3,), size=(3,))),
            BadCall("a new size of -1", ("size",), call((2,), (1, 2), size=(-1, 2))),
        ],
    ),
    mover(
        "Flatten",
        _generate_flatten,
        _flatten,
        [
            BadCall(f"axis {axis}", ("axis",), call((2, 3), axis=axis), str(axis))
            for axis in (-3, 3)
        ],
    ),
    layer_operator("MeanV2", _generate_mean, _mean, {"dim": [(9,), (0, 0)]}, loose_shapes=True),
    layer_operator(
        "GlobalAveragePool",
        _generate_pool,
        lambda given: _mean_over(given, tuple(range(2, len(given["self"].shape)))),
        {"self": [(2, 3)]},
        loose_shapes=True,
    ),
    layer_operator(
        "Resize",
        _generate_resize,
        _resize,
        {
            "scales": [(1, 1, 1), (2, 1, 1, 1), (1, 1, 99, 99), (1, 1, math.nan, 1)],
            "mode": ["cubic"],
            "self": [(2, 3, 4)],
        },
        accepts=None,
        mixes=mixes(("self out", FLOATS)),
    ),
]
