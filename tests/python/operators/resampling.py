"""Linear operators and their gradients, against PyTorch's in float64 and its autograd."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from harness.case import parameters, typed_names
from harness.entry import BadCall, Operator
from harness.values import zeros
from operators.bounds import near, roundoff
from operators.moving import counting, draw_dim, draw_images, moved, mover
from operators.windows import draw_sizes, draw_windows, maybe_unbatched, normal
from pyacl.dtypes import FLOAT32, FLOAT64, FLOATS


def _wide(values):
    return torch.from_numpy(np.array(values.array, np.float64))


def _float_mixes(name):
    return [dict.fromkeys(typed_names(name), dtype) for dtype in FLOATS]


@dataclass(frozen=True)
class Linear:
    # (Draw) -> the source's shape, and the other arguments
    draw: Callable
    # (source, arguments) -> result
    apply: Callable
    # A valid call's source shape, result shape and other arguments.
    usual: tuple
    # (label, blamed, changes to that call)
    faults: tuple
    # Whether weights come from rounded positions.
    interpolates: bool = False

    def result_shape(self, shape, options):
        filled = torch.zeros([length or 1 for length in shape])
        result = tuple(self.apply(filled, options).shape)
        return (0, *result[1:]) if 0 in shape else result

    def transposed(self, gradient, arguments):
        source = torch.zeros(arguments["out"].shape, dtype=gradient.dtype, requires_grad=True)
        return torch.autograd.grad(self.apply(source, arguments), source, gradient)[0]

    def reference(self, function, name, arguments):
        given, out = arguments[name], arguments["out"]
        if given.array.size == 0 or out.array.size == 0:
            return near(out.dtype, np.zeros(out.shape), 0)
        source = _wide(given)
        # No sum along a dimension has more terms than this, and no position is larger.
        reach = sum(given.shape) + sum(out.shape)
        if self.interpolates:
            # A position is off by 2 units, a weight's slope is under 2, and 4 weights meet.
            sizes = zip(given.shape, out.shape, strict=True)
            gathered = math.prod(math.ceil(a / b) for a, b in sizes) if name != "self" else 1
            magnitude = 16 * gathered * source.abs().max().item()
        else:
            magnitude = function(source.abs(), arguments).numpy()
        error = (reach + 4) * (roundoff(out.dtype) + roundoff(FLOAT64)) * magnitude
        return near(out.dtype, function(source, arguments).numpy(), error)

    def bad_calls(self, name, tensors):
        return [
            BadCall(label, (blamed,), tensors | self.usual[2] | changes)
            for label, blamed, changes in self.faults
            if changes.keys() <= parameters(name).keys()
        ]

    def forward_calls(self, name):
        return self.bad_calls(
            name, {"self": counting(*self.usual[0]), "out": counting(*self.usual[1])}
        )

    def forward(self, name):
        def generate(draw, types):
            shape, options = self.draw(draw)
            out = zeros(types["out"], *self.result_shape(shape, options))
            return options | {"self": normal(draw.generator, types["self"], shape), "out": out}

        reference = partial(self.reference, self.apply, "self")
        return Operator(
            name, None, generate, reference, self.forward_calls(name), mixes=_float_mixes(name)
        )

    def backward(self, name):
        def generate(draw, types):
            shape, options = self.draw(draw)
            gradient = normal(draw.generator, types["out"], self.result_shape(shape, options))
            out = zeros(types["out"], *shape)
            return options | {"gradOutput": gradient, "self": out, "out": out}

        source, result = (counting(*shape) for shape in self.usual[:2])
        tensors = {"gradOutput": result, "self": source, "out": source}
        longer = tensors | self.usual[2] | {"gradOutput": counting(2, *result.shape[1:])}
        bad_calls = [
            *self.bad_calls(name, tensors),
            BadCall("another batch", ("gradOutput", "out"), longer),
        ]
        reference = partial(self.reference, self.transposed, "gradOutput")
        return Operator(name, None, generate, reference, bad_calls, mixes=_float_mixes(name))


def _average_pool(rank):
    def draw_call(draw):
        shape, size, stride, padding, _ = draw_windows(draw, rank, dilates=False)
        numbers = (size, () if stride == size else stride, padding)
        flags = (draw.one_in(2), draw.one_in(2), draw.pick((0, 0, 0, 1, 7)), 0)
        return shape, dict(zip(names, numbers + flags, strict=True))

    def apply(source, arguments):
        *options, divisor, _ = (arguments.get(name) for name in names)
        return getattr(functional, f"avg_pool{rank}d")(source, *options, divisor or None)

    names = ("kernelSize", "strides", "paddings", "ceilMode", "countIncludePad")
    names += ("divisorOverride", "cubeMathType")
    options = dict(zip(names, ((2,), (), (0,), False, True, 0, 0), strict=True))
    usual = ((1, 1, *(4,) * rank), (1, 1, *(2,) * rank), options)
    return Linear(
        draw_call, apply, usual, (("over half the kernel", "paddings", {"paddings": (2,)}),)
    )


def _adaptive_pool(rank):
    def draw_call(draw):
        shape = draw_images(draw, rank + 2)
        sizes = (1,) * rank if draw.one_in(5) else draw_sizes(draw, shape, rank)
        return maybe_unbatched(shape), {"outputSize": sizes}

    def apply(source, arguments):
        sizes = arguments.get("outputSize") or arguments["gradOutput"].shape[-rank:]
        return getattr(functional, f"adaptive_avg_pool{rank}d")(source, sizes)

    usual = ((1, 1, *(3,) * rank), (1, 1, *(2,) * rank), {"outputSize": (2,) * rank})
    faults = (
        ("one size", "outputSize", {"outputSize": (2,)}),
        ("a negative size", "outputSize", {"outputSize": (-1,) * rank}),
        ("empty", "self", {"self": counting(1, 1, *(0,) * rank)}),
    )
    return Linear(draw_call, apply, usual, faults)


def _columns():
    def draw_call(draw):
        shape, size, stride, padding, dilation = draw_windows(draw, 2, dilates=True, longest=3)
        if math.prod(shape) > 10_000:
            stride = tuple(max(2, each) for each in size)
        numbers = (size, dilation, padding, stride)
        return shape, dict(zip(names, numbers, strict=True), inputSize=shape[-2:])

    def apply(source, arguments):
        return functional.unfold(
            source, *((arguments[name][0], arguments[name][-1]) for name in names)
        )

    names = ("kernelSize", "dilation", "padding", "stride")
    options = dict(zip(names, ((2,), (1,), (0,), (1,)), strict=True), inputSize=(3, 3))
    faults = (
        ("other windows", "gradOutput", {"stride": (2,)}),
        ("size 0", "inputSize", {"inputSize": (0, 3)}),
    )
    return Linear(draw_call, apply, ((1, 1, 3, 3), (1, 4, 4), options), faults)


def _unfold():
    def draw_call(draw):
        shape = tuple(length or 1 for length in draw.shape()[:7])
        dim = draw_dim(draw, len(shape))
        size = draw.integer(0, min(shape[dim] if shape else 1, 5))
        return shape, {"inputSizes": shape, "dim": dim, "size": size, "step": draw.integer(1, 4)}

    def apply(source, arguments):
        return source.unfold(arguments["dim"], arguments["size"], arguments["step"])

    options = {"inputSizes": (1, 4), "dim": 1, "size": 2, "step": 1}
    faults = tuple(
        (f"{name} {number}", name, {name: number})
        for name, number in (("dim", 2), ("size", 5), ("size", -1), ("step", 0))
    )
    return Linear(draw_call, apply, ((1, 4), (1, 3, 2), options), faults)


def _pad(mode, rank):
    def draw_call(draw):
        shape = draw_images(draw, rank + 2)
        widest = 4 if math.prod(shape) < 1000 else 1
        padding = tuple(
            draw.integer(-(length > 2), min(length - 1, 4) if mode == "reflect" else widest)
            for length in reversed(shape[2:])
            for _ in range(2)
        )
        return maybe_unbatched(shape), {"padding": padding}

    def apply(source, arguments):
        return functional.pad(source, arguments["padding"], mode)

    usual = ((1, 1, *(2,) * rank), (1, 1, *(4,) * rank), {"padding": (1, 1) * rank})
    faults = (
        ("one side", "padding", {"padding": (1,)}),
        ("too wide", "padding", {"padding": (2 if mode == "reflect" else 2**62, 0) * rank}),
    )
    return Linear(draw_call, apply, usual, faults)


def _scale_names(rank):
    return ("scales",) if rank == 1 else ("scalesD", "scalesH", "scalesW")[-rank:]


def _upsample(rank, apply, interpolates):
    def draw_call(draw):
        shape = draw_images(draw, rank + 2)
        sizes, scales = draw_sizes(draw, shape, rank), [draw.pick((0.0, -1.0))] * rank
        if draw.one_in(3) and min(shape[2:]) > 2:
            scales = [
                draw.pick((0.75, 1.5, 2.0) if math.prod(shape) < 1000 else (0.75, 1.5))
                for _ in sizes
            ]
            sizes = tuple(int(a * b) for a, b in zip(shape[2:], scales, strict=True))
        options = {"outputSize": sizes, "inputSize": shape, "alignCorners": draw.one_in(2)}
        return shape, options | dict(zip(_scale_names(rank), scales, strict=True))

    shape, others = (1, 1, *(2,) * rank), (2,) * (rank - 1)
    options = {"outputSize": shape[2:], "inputSize": shape, "alignCorners": False}
    faults = (
        ("too many sizes", "outputSize", {"outputSize": (2, 2, *others)}),
        ("size 0", "outputSize", {"outputSize": (0, *others)}),
        ("too large", "outputSize", {"outputSize": (2**40, *others)}),
        ("no batch", "self", {"self": counting(*shape[1:])}),
        ("empty", "self", {"self": counting(*shape[:-1], 0)}),
    )
    options |= dict.fromkeys(_scale_names(rank), 0.0)
    return Linear(draw_call, apply, (shape, shape, options), faults, interpolates)


def _scales(arguments, rank):
    scales = (arguments.get(name, 0) for name in _scale_names(rank))
    return [scale if scale > 0 else None for scale in scales]


def _nearest(rank, function):
    def apply(source, arguments):
        steps = zip(arguments["outputSize"], _scales(arguments, rank), strict=True)
        for dim, (size, scale) in enumerate(steps, start=2):
            # PyTorch computes positions in float32 only for data of that type.
            line = torch.arange(source.shape[dim], dtype=torch.float32)[None, None]
            source = source.index_select(dim, function(line, [size], scale)[0, 0].long())
        return source

    return _upsample(rank, apply, interpolates=False)


def _moving(name, nearest):
    """Upsampling by the nearest element takes any dtype, and is exact."""

    def generate(draw, types):
        shape, options = nearest.draw(draw)
        taken = {key: value for key, value in options.items() if key in parameters(name)}
        return taken | {"self": draw.values(types["self"], shape)}

    def reference(arguments):
        return moved(lambda source: nearest.apply(source, arguments), arguments["self"])

    def hard_calls():
        # In float32, 41 * (1 / 41) is less than 1.
        rank = len(nearest.usual[0]) - 2
        for size in (9, 123):
            sizes = (3, 3, size)[-rank:]
            yield nearest.usual[2] | {"self": counting(1, 2, *(3,) * rank), "outputSize": sizes}

    return mover(name, generate, reference, nearest.forward_calls(name), hard_calls)


def _interpolation(rank, function):
    def apply(source, arguments):
        return function(
            source, arguments["outputSize"], arguments["alignCorners"], *_scales(arguments, rank)
        )

    return _upsample(rank, apply, interpolates=True)


def _along_rows(function):
    """PyTorch's anti-aliasing repeats the first row of an image that is one element wide."""

    def in_two_passes(source, sizes, aligns_corners, *scales):
        for size, scale in zip(sizes, scales, strict=True):
            turned = source.transpose(2, 3).contiguous()
            source = function(turned, (turned.shape[2], size), aligns_corners, None, scale)
        return source

    return in_two_passes


def _generate_sampling(draw, types):
    shape = draw_images(draw, 4)
    points = (shape[0], draw.integer(1, 4), draw.pick((1, 5, 70)) if shape[1] < 100 else 2, 2)
    # In sixteenths, positions are exact in every dtype, and ties are common.
    grid = normal(draw.generator, FLOAT64, points)
    grid.array[...] = np.round(grid.array * 16) / 16
    return {
        "input": normal(draw.generator, types["input"], shape),
        "grid": grid.to(types["grid"]),
        "interpolationMode": draw.integer(0, 2),
        "paddingMode": draw.integer(0, 2),
        "alignCorners": draw.one_in(2),
        "out": zeros(types["out"], *shape[:2], *points[1:3]),
    }


def _sampling_reference(arguments):
    source, grid = _wide(arguments["input"]), _wide(arguments["grid"])
    options = (arguments[name] for name in ("interpolationMode", "paddingMode", "alignCorners"))
    dtype = arguments["out"].dtype
    # 16 products, whose weights are off by a few units each.
    error = 128 * roundoff(dtype) * np.abs(source.numpy()).max(initial=0)
    return near(dtype, torch.grid_sampler_2d(source, grid, *options).numpy(), error)


_USUAL_SAMPLING = {
    "input": counting(1, 2, 3, 3),
    "grid": counting(1, 1, 1, 2),
    "out": counting(1, 2, 1, 1),
}
_USUAL_SAMPLING |= {"interpolationMode": 0, "paddingMode": 0, "alignCorners": False}
_BAD_SAMPLINGS = [
    BadCall(label, tuple(changes), _USUAL_SAMPLING | changes)
    for label, changes in (
        ("a fourth interpolation", {"interpolationMode": 3}),
        ("negative padding", {"paddingMode": -1}),
        ("three coordinates", {"grid": counting(1, 1, 1, 3)}),
        ("an empty image", {"input": counting(1, 2, 0, 3)}),
    )
]


def _generate_grid(draw, types):
    rank = draw.integer(2, 3)
    size = draw_images(draw, rank + 2)
    return {
        "theta": normal(draw.generator, types["theta"], (size[0], rank, rank + 1)),
        "size": size,
        "alignCorners": draw.one_in(2),
        "out": zeros(types["out"], size[0], *size[2:], rank),
    }


def _grid_reference(arguments):
    theta, out = _wide(arguments["theta"]), arguments["out"]
    if out.array.size == 0:
        return near(out.dtype, out.array, 0)
    exact = torch.affine_grid_generator(theta, arguments["size"], arguments["alignCorners"])
    # Four products, of coordinates within 1 that are off by a few units.
    return near(out.dtype, exact.numpy(), 48 * roundoff(out.dtype) * theta.abs().max().item())


_BAD_GRIDS = [
    BadCall(
        label,
        (blamed,),
        {
            "theta": zeros(FLOAT32, 1, 2, 3),
            "size": size,
            "alignCorners": False,
            "out": counting(1, 1, 1, 2),
        },
    )
    for label, blamed, size in (("a line", "size", (1, 1, 1)), ("a volume", "theta", (1,) * 5))
]


def _entries():
    aten = torch.ops.aten
    for rank in (2, 3):
        yield _average_pool(rank).backward(f"AvgPool{rank}dBackward")
        yield _adaptive_pool(rank).forward(f"AdaptiveAvgPool{rank}d")
        yield _adaptive_pool(rank).backward(f"AdaptiveAvgPool{rank}dBackward")
    yield _columns().backward("Im2colBackward")
    yield _unfold().backward("UnfoldGrad")
    for rank in (1, 2, 3):
        yield _pad("reflect", rank).backward(f"ReflectionPad{rank}dBackward")
        yield _pad("replicate", rank).backward(f"ReplicationPad{rank}dBackward")
        for name, function in (
            ("Nearest", aten.upsample_nearest1d),
            ("NearestExact", aten._upsample_nearest_exact1d),
        ):
            nearest = _nearest(rank, function)
            yield _moving(f"Upsample{name}{rank}d", nearest)
            yield nearest.backward(f"Upsample{name}{rank}dBackward")
            if name == "Nearest" and rank < 3:
                yield _moving(f"UpsampleNearest{rank}dV2", nearest)
    for name, rank, function, suffixes in (
        ("Linear1d", 1, aten.upsample_linear1d, ["Backward"]),
        ("Bilinear2d", 2, aten.upsample_bilinear2d, ["Backward", "BackwardV2"]),
        ("Trilinear3d", 3, aten.upsample_trilinear3d, ["Backward"]),
        ("Bicubic2d", 2, aten.upsample_bicubic2d, ["Backward"]),
        ("Bilinear2dAA", 2, _along_rows(aten._upsample_bilinear2d_aa), ["Backward"]),
        ("Bicubic2dAA", 2, _along_rows(aten._upsample_bicubic2d_aa), ["Grad"]),
    ):
        linear = _interpolation(rank, function)
        yield linear.forward(f"Upsample{name}")
        yield from (linear.backward(f"Upsample{name}{suffix}") for suffix in suffixes)


ENTRIES = [
    *_entries(),
    Operator(
        "GridSampler2D",
        None,
        _generate_sampling,
        _sampling_reference,
        _BAD_SAMPLINGS,
        mixes=[{"input": a, "grid": b, "out": a} for a in FLOATS for b in FLOATS],
    ),
    Operator(
        "AffineGrid",
        None,
        _generate_grid,
        _grid_reference,
        _BAD_GRIDS,
        mixes=_float_mixes("AffineGrid"),
        same_bits_everywhere=False,
    ),
]
