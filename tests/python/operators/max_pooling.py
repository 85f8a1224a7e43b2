"""Maxima with their positions, and the operators that go back to those."""

import math
from functools import partial

import numpy as np
import torch

from harness.case import typed_names
from harness.entry import BadCall, Operator
from harness.expectations import Fault, Result
from harness.values import Values, zeros
from operators.bounds import near, roundoff
from operators.moving import counting, draw_images, same_types
from operators.windows import draw_sizes, draw_windows, maybe_unbatched, normal
from pyacl.dtypes import FLOAT32, FLOATS, INT8, INT32, INT64

_WINDOW = ("kernelSize", "stride", "padding", "dilation", "ceilMode")


def _draw_sliding(draw, rank):
    shape, size, stride, padding, dilation = draw_windows(draw, rank, dilates=True)
    if max(dilation) > min(shape[-rank:]):
        dilation = (1,)  # Or a window might miss the image, where PyTorch's position is invalid.
    numbers = (size, () if stride == size else stride, padding, dilation, draw.one_in(2))
    return shape, dict(zip(_WINDOW, numbers, strict=True))


def _draw_adaptive(draw, rank):
    shape = draw_images(draw, rank + 2)
    sizes = (1,) * rank if draw.one_in(5) else draw_sizes(draw, shape, rank)
    return maybe_unbatched(shape), {"outputSize": sizes}


def _pool(rank, array, arguments):
    """The maxima and their positions."""
    source = torch.from_numpy(np.array(array, order="C")).double()
    if "outputSize" in arguments:
        function, names = f"adaptive_max_pool{rank}d", ("outputSize",)
    else:
        function, names = f"max_pool{rank}d_with_indices", _WINDOW
    results = getattr(torch.ops.aten, function)(source, *(arguments[name] for name in names))
    return [each.numpy() for each in results]


def _flat(array, rank):
    return array.reshape(*array.shape[:-rank], math.prod(array.shape[-rank:]))


def _taps(arguments):
    return arguments["kernelSize"][0] * arguments["kernelSize"][-1]


def _recorded(dtype, positions, arguments):
    """Positions as an operator stores them. int8 is a mask."""
    if dtype != INT8:
        return Values.of(dtype, positions)
    flat, taps = _flat(positions, 2), _taps(arguments)
    shape = (*flat.shape[:-1], taps, 32 * (math.ceil(flat.shape[-1] / 16) + 1))
    mask = np.zeros(shape, np.int8)
    if taps > 1:
        _flat(mask, 2)[..., : 4 * flat.shape[-1]] = flat.astype(np.int32).view(np.int8)
    return Values(INT8, mask)


def _flat_positions(rank, values, arguments):
    indices = arguments["indices"]
    if indices.dtype != INT8:
        return Values(indices.dtype, _flat(indices.array, rank))
    if _taps(arguments) == 1:
        return Values(INT64, _flat(_pool(2, arguments["self"].array, arguments)[1], 2))
    used = _flat(indices.array, 2)[..., : 4 * math.prod(values.shape[-2:])]
    return Values(INT32, np.ascontiguousarray(used).view(np.int32))


def _mixes(name, position_types):
    return [
        {each: positions if each.startswith("indices") else data for each in typed_names(name)}
        for data in FLOATS
        for positions in position_types
    ]


def _bad_calls(rank, position_type):
    source, pooled = counting(1, *(4,) * rank), counting(1, *(2,) * rank)
    options = dict(zip(_WINDOW, ((2,), (), (0,), (1,), False), strict=True))
    indices = _recorded(position_type, np.zeros(pooled.shape), options)
    usual = options | {"self": source, "gradOutput": pooled, "outputSize": (2,) * rank}
    usual |= {"indices": indices, "indicesOut": indices}
    faults = (
        ("no kernel", {"kernelSize": ()}),
        ("over half the kernel", {"padding": (2,)}),
        ("dilation 0", {"dilation": (0,)}),
        ("one size", {"outputSize": (2,)}),
        ("fewer positions", {"indices": zeros(position_type, 1, *(1,) * rank)}),
        ("more channels", {"gradOutput": counting(2, *(2,) * rank)}),
    )
    return (
        [BadCall(label, tuple(change), usual | {"out": out} | change) for label, change in faults]
        for out in (pooled, source)
    )


def _forward_reference(rank, arguments):
    maxima, positions = _pool(rank, arguments["self"].array, arguments)
    return {
        "out": Result(Values.of(arguments["out"].dtype, maxima)),
        "indicesOut": Result(_recorded(arguments["indicesOut"].dtype, positions, arguments)),
    }


def _backward_reference(rank, arguments):
    gradient, out = arguments["gradOutput"], arguments["out"]
    positions, limit = _flat_positions(rank, gradient, arguments), math.prod(out.shape[-rank:])
    if fault := Fault.find(positions, limit):
        return fault
    index = torch.from_numpy(positions.array.astype(np.int64))
    terms = torch.from_numpy(_flat(gradient.array, rank).astype(np.float64))
    base = torch.zeros((*out.shape[:-rank], limit), dtype=torch.float64)
    exact, magnitude, count = (
        base.scatter_add(-1, index, each).reshape(out.shape).numpy()
        for each in (terms, terms.abs(), torch.ones_like(terms))
    )
    return near(out.dtype, exact, count * roundoff(out.dtype) * magnitude)


def _with_gradient(name, rank, draw_call, position_types=(INT32, INT64)):
    def call(source, options, position_type):
        maxima, positions = _pool(rank, source.array, options)
        indices = _recorded(position_type, positions, options)
        out = zeros(source.dtype, *maxima.shape)
        return options | {"self": source, "out": out, "indices": indices, "indicesOut": indices}

    def generate(draw, types):
        shape, options = draw_call(draw, rank)
        return call(draw.values(types["self"], shape), options, types["indicesOut"])

    def generate_backward(draw, types):
        shape, options = draw_call(draw, rank)
        forward = call(normal(draw.generator, types["self"], shape), options, types["indices"])
        gradient = normal(draw.generator, types["self"], forward["out"].shape)
        return forward | {"gradOutput": gradient, "out": forward["self"]}

    def hard_calls():
        # Several boxes along every dimension, with a last group of fewer channels.
        sides = (9, 1100) if rank == 2 else (9, 8, 150)
        source = normal(np.random.default_rng(0), FLOAT32, (19, *sides))
        options = dict(zip(_WINDOW, ((3,), (2,), (1,), (1,), True), strict=True))
        is_adaptive = draw_call is _draw_adaptive
        yield call(
            source, {"outputSize": (7,) * rank} if is_adaptive else options, position_types[0]
        )

    bad_forward, bad_backward = _bad_calls(rank, position_types[0])
    reference = partial(_forward_reference, rank)
    yield Operator(
        name, None, generate, reference, bad_forward, hard_calls, mixes=_mixes(name, position_types)
    )
    yield Operator(
        f"{name}Backward",
        None,
        generate_backward,
        partial(_backward_reference, rank),
        bad_backward,
        indices=None if INT8 in position_types else "indices",
        mixes=_mixes(f"{name}Backward", position_types),
    )


def _unpool(rank):
    def generate(draw, types):
        shape = maybe_unbatched(draw_images(draw, rank + 2))
        sizes = draw_sizes(draw, shape, rank)
        return {
            "self": draw.values(types["self"], shape),
            "indices": draw.indices(types["indices"], shape, math.prod(sizes)),
            "outputSize": sizes,
            "stride": (2,) * rank,
            "padding": (0,) * rank,
            "out": zeros(types["out"], *shape[:-rank], *sizes),
        }

    def reference(arguments):
        source, out = arguments["self"], arguments["out"]
        positions = _flat_positions(rank, source, arguments)
        if fault := Fault.find(positions, math.prod(arguments["outputSize"])):
            return fault
        result = np.zeros(out.shape, out.array.dtype)
        # NumPy assigns in order, so the last of equal positions wins.
        np.put_along_axis(_flat(result, rank), positions.array, _flat(source.array, rank), -1)
        return Result(Values(out.dtype, result))

    source = counting(1, *(2,) * rank)
    usual = {"self": source, "out": source, "indices": source.to(INT64), "outputSize": (2,) * rank}
    bad_calls = [
        BadCall(label, tuple(changes), usual | {"stride": (), "padding": ()} | changes)
        for label, changes in (
            ("one size", {"outputSize": (2,)}),
            ("fewer positions", {"indices": zeros(INT64, 1, *(1,) * rank)}),
        )
    ]
    return Operator(
        f"MaxUnpool{rank}d", same_types, generate, reference, bad_calls, indices="indices"
    )


ENTRIES = [
    *_with_gradient("MaxPool2dWithIndices", 2, _draw_sliding),
    *_with_gradient("MaxPool2dWithMask", 2, _draw_sliding, (INT8,)),
    *_with_gradient("MaxPool3dWithArgmax", 3, _draw_sliding),
    *_with_gradient("AdaptiveMaxPool2d", 2, _draw_adaptive),
    *_with_gradient("AdaptiveMaxPool3d", 3, _draw_adaptive),
    _unpool(2),
    _unpool(3),
]
