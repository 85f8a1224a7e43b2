"""Pooling without positions, and Im2col."""

import math

import numpy as np
from torch.nn import functional

from harness.entry import BadCall
from harness.values import Values, widen_halves
from operators.moving import INT64_MAX, call, counting, moved, mover, same_types
from operators.pytorch import from_torch, to_torch
from operators.windows import draw_windows
from pyacl.dtypes import FLOAT32, FLOATS


def _same_floats(types):
    return same_types(types) and types["self"] in FLOATS


def _pooled(function, values):
    """PyTorch adds a window in row-major order too, so the bits must agree."""
    return from_torch(function(to_torch(values.to(widen_halves(values.dtype))))).to(values.dtype)


def _draw_windows(draw, types, rank, dilates, longest=5):
    shape, *numbers = draw_windows(draw, rank, dilates, longest)
    return draw.values(types["self"], shape), *numbers


def _average_pool(rank, function):
    def generate(draw, types):
        self, size, stride, padding, _ = _draw_windows(draw, types, rank, dilates=False)
        return {
            "self": self,
            "kernelSize": size,
            "strides": () if stride == size else stride,
            "paddings": padding,
            "ceilMode": draw.one_in(2),
            "countIncludePad": draw.one_in(2),
            "divisorOverride": draw.pick((0, 0, 0, 1, 7)),
            "cubeMathType": draw.integer(0, 3),
        }

    def reference(arguments):
        names = ("kernelSize", "strides", "paddings", "ceilMode", "countIncludePad")
        options = [*(arguments[name] for name in names), arguments["divisorOverride"] or None]
        return _pooled(lambda self: function(self, *options), arguments["self"])

    usual = {"kernelSize": (2,), "strides": (2,), "paddings": (0,), "ceilMode": False}
    usual |= {"countIncludePad": True, "divisorOverride": 0, "cubeMathType": 0}
    shape = (1, *(4,) * rank)
    bad_calls = [
        BadCall(label, (blamed,), call(shape) | usual | changes)
        for label, blamed, changes in (
            ("no kernel", "kernelSize", {"kernelSize": ()}),
            ("a huge kernel", "kernelSize", {"kernelSize": (INT64_MAX,)}),
            ("stride 0", "strides", {"strides": (0,)}),
            ("negative padding", "paddings", {"paddings": (-1,)}),
            ("over half the kernel", "paddings", {"paddings": (2,)}),
            ("smaller than a window", "self", {"kernelSize": (5,)}),
            ("no channels", "self", {"self": counting(*shape[1:])}),
        )
    ]

    def hard_calls():
        # Several boxes along every dimension, with a last group of fewer channels.
        sides = (9, 1100) if rank == 2 else (9, 8, 150)
        yield usual | {"self": counting(19, *sides), "kernelSize": (3,), "paddings": (1,)}

    return mover(f"AvgPool{rank}d", generate, reference, bad_calls, hard_calls, _same_floats)


def _generate_max(draw, types):
    self, size, stride, padding, dilation = _draw_windows(draw, types, 2, dilates=True)
    uneven = draw.one_in(4)
    if uneven:
        padding = (padding[0], size[-1] // 2, size[0] // 2, padding[-1])
    return {
        "self": self,
        "kernelShape": size,
        "strides": stride,
        "autoPad": 0,
        "pads": padding if any(padding) else (),
        "dilations": dilation,
        "ceilMode": int(not uneven and draw.one_in(2)),
    }


def _max(arguments):
    size, stride, dilation = (arguments[name] for name in ("kernelShape", "strides", "dilations"))

    def pool(self):
        pads = arguments["pads"] or 0
        if len(arguments["pads"]) == 4:
            top, left, bottom, right = pads
            self, pads = functional.pad(self, (left, right, top, bottom), value=-math.inf), 0
        return functional.max_pool2d(
            self, size, stride, pads, dilation, bool(arguments["ceilMode"])
        )

    return _pooled(pool, arguments["self"])


_USUAL_MAX = {"kernelShape": (2,), "strides": (), "autoPad": 0, "pads": (), "dilations": (1,)}
_USUAL_MAX |= {"ceilMode": 0}


def _hard_maxima():
    yield _USUAL_MAX | {"self": Values.of(FLOAT32, [[[np.nan, 1, -0.0, 0], [2, 3, 0, 0]]])}
    # The window steps over the only element.
    yield _USUAL_MAX | {"self": counting(1, 1, 1), "pads": (1,), "dilations": (2,)}


_BAD_MAXIMA = [
    BadCall(label, tuple(changes), call((1, 4, 4), (1, 2, 2)) | _USUAL_MAX | changes)
    for label, changes in (
        ("automatic padding", {"autoPad": 1}),
        ("three pads", {"pads": (0, 0, 0)}),
        ("over half the kernel", {"pads": (0, 0, 0, 2)}),
        ("dilation 0", {"dilations": (0,)}),
    )
]


def _generate_columns(draw, types):
    self, size, stride, padding, dilation = _draw_windows(draw, types, 2, dilates=True, longest=3)
    if self.array.size > 10_000:
        stride = tuple(max(2, each) for each in size)
    elif draw.one_in(4):
        padding = (padding[0] + 2, padding[-1])
    numbers = {"kernelSize": size, "dilation": dilation, "padding": padding, "stride": stride}
    return {"self": self, **numbers}


def _columns(arguments):
    names = ("kernelSize", "dilation", "padding", "stride")
    options = [(arguments[name][0], arguments[name][-1]) for name in names]
    return moved(lambda self: functional.unfold(self, *options), arguments["self"])


_USUAL_COLUMNS = {"kernelSize": (2,), "dilation": (1,), "padding": (0,), "stride": (1,)}
_BAD_COLUMNS = [
    BadCall(label, (blamed,), call((1, 3, 3), (4, 4)) | _USUAL_COLUMNS | changes)
    for label, blamed, changes in (
        ("three strides", "stride", {"stride": (1, 1, 1)}),
        ("smaller than a window", "self", {"dilation": (3,)}),
        ("too many windows", "padding", {"padding": (2**31 - 1,)}),
        ("too large when padded", "padding", {"padding": (2**30,), "stride": (2**31 - 1,)}),
    )
]


ENTRIES = [
    _average_pool(2, functional.avg_pool2d),
    _average_pool(3, functional.avg_pool3d),
    mover("MaxPool", _generate_max, _max, _BAD_MAXIMA, _hard_maxima, _same_floats),
    mover("Im2col", _generate_columns, _columns, _BAD_COLUMNS),
]
