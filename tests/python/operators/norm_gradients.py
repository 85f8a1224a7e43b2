"""The gradients of softmaxes, and of the norms of layers."""

import math
from functools import partial
from random import Random

import torch

from harness.draw import Draw
from harness.shapes import threaded
from harness.values import FORMATS, Values
from operators.bounds import saving_error
from operators.layers import (
    Bounded,
    blank,
    close_results,
    layer_operator,
    norm_gradient_magnitudes,
    numbers,
    wide,
)
from pyacl.dtypes import FLOAT32, FLOATS

GRADIENTS = ("gradInputOutOptional", "gradWeightOutOptional", "gradBiasOutOptional")
BAD_MASKS = {"outputMask": [(True, True), (True,) * 4]}


def masked_outputs(types, shape, weight_shape):
    shapes = zip(GRADIENTS, (shape, weight_shape, weight_shape), strict=True)
    outputs = {name: blank(types.get(name), each) for name, each in shapes}
    return outputs | {"outputMask": tuple(name in types for name in GRADIENTS)}


def centred(x, saved):
    """Rows less their saved means, or less their own where those round to the saved ones."""
    mean = wide(saved).reshape(-1, 1)
    rows = x.reshape(len(mean), -1) - mean
    residual = rows.mean(1, keepdim=True)
    is_rounding = residual.abs() < saving_error(saved.dtype) * mean.abs()
    return (rows - residual * is_rounding).reshape(x.shape)


def far_from_zero(generate):
    """Calls whose input spreads over a few units in the last place of its mean."""
    for dtype in FLOATS:
        draw = Draw(Random(0), lambda *_, **__: (3, 4, 5))
        call = generate(draw, dtype)
        unit = 2.0 ** (1 - FORMATS[dtype].digits)
        steps = draw.generator.integers(0, 4, call["input"].shape)
        yield call | {"input": Values.of(dtype, 1 / unit + steps)}


def _with_own_statistics(call):
    """Gives a call the mean and the rstd of its input's rows, as a forward operator saves them."""
    rows = wide(call["input"]).reshape(call["mean"].array.size, -1)
    first = rows[:, :1]
    variance, mean = torch.var_mean(rows - first, 1, correction=0, keepdim=True)
    own = {"mean": first + mean, "rstd": (variance + 0.01).rsqrt()}
    return call | {
        name: Values.of(call[name].dtype, each.reshape(call[name].shape).numpy())
        for name, each in own.items()
    }


def _rounded_means(generate):
    names = ("gradOutput", "input", "mean", "rstd", *GRADIENTS)
    calls = far_from_zero(lambda draw, dtype: generate(draw, dict.fromkeys(names, dtype)))
    return map(_with_own_statistics, calls)


def _generate_softmax(logarithm, draw, types):
    shape = draw.shape()
    rank = max(len(shape), 1)
    return {
        "gradOutput": numbers(draw, types["gradOutput"], shape),
        "output": numbers(draw, types["output"], shape, *((-9, 0) if logarithm else (0, 1))),
        "dim": draw.integer(-rank, rank - 1),
        "out": blank(types["out"], shape),
    }


def _softmax(logarithm, function, arguments):
    gradient, dim = wide(arguments["gradOutput"]), arguments["dim"]
    output = wide(arguments["output"])
    if not logarithm:
        magnitude = output * (gradient.abs() + (gradient * output).abs().sum(dim, keepdim=True))
    else:
        magnitude = gradient.abs() + output.exp() * gradient.abs().sum(dim, keepdim=True)
    exact = Bounded(function(gradient, output, dim, torch.float64), magnitude)
    return close_results(arguments, "gradOutput", (gradient.shape or (1,))[dim], out=exact)


def _draw_inputs(draw, types, **shapes):
    return {
        name: numbers(draw, types.get(name), shape, 0.5 if name == "rstd" else -2)
        for name, shape in shapes.items()
    }


def _draw_rows(draw):
    shape = draw.shape(min_rank=1)
    first = draw.integer(0, len(shape) - 1) if draw.one_in(3) else len(shape) - 1
    return shape, shape[first:], shape[:first] + (1,) * draw.pick((0, len(shape) - first))


def _generate_layer(draw, types):
    shape, row, rows = _draw_rows(draw)
    inputs = _draw_inputs(draw, types, gradOutput=shape, input=shape, mean=rows, rstd=rows)
    inputs |= _draw_inputs(draw, types, weightOptional=row, biasOptional=row)
    return inputs | {"normalizedShape": row} | masked_outputs(types, shape, row)


def _weight_or_ones(values, shape):
    return wide(values) if values else torch.ones(shape, dtype=torch.float64)


def _norm_results(arguments, gradients, weight, shape):
    """`shape` is the source's as [samples, groups, weights, area]."""
    # Without elements, every sum is 0. PyTorch refuses some of those shapes.
    count = arguments["input"].array.size
    if count == 0:
        exact = {name: wide(arguments[name]) for name in GRADIENTS}
        exact = {name: torch.zeros_like(each) for name, each in exact.items() if each is not None}
    else:
        gradient, x, mean, rstd = _tensors(arguments, "gradOutput", "input", "mean", "rstd")
        found = gradients(gradient, centred(x, arguments["mean"]), torch.zeros_like(mean), rstd)
        gradient, rstd = gradient.reshape(shape), rstd.reshape(*shape[:2], 1, 1)
        normalised = centred(x, arguments["mean"]).reshape(shape) * rstd
        of_source, terms = norm_gradient_magnitudes(
            gradient, normalised, rstd, weight.reshape(*shape[1:3], 1), (2, 3)
        )
        magnitudes = (of_source, terms.sum((0, 3)), gradient.abs().sum((0, 3)))
        exact = {
            name: Bounded(each, magnitude.reshape(each.shape))
            for name, each, magnitude in zip(GRADIENTS, found, magnitudes, strict=True)
        }
    return close_results(arguments, "input", count, **exact)


def _tensors(arguments, *names):
    return [wide(arguments[name]).contiguous() for name in names]


def _layer(arguments):
    row = arguments["normalizedShape"]
    weight = _weight_or_ones(arguments["weightOptional"], row)

    def gradients(gradient, x, mean, rstd):
        function = torch.ops.aten.native_layer_norm_backward
        return function(gradient, x, row, mean, rstd, weight, weight, [True] * 3)

    shape = (arguments["mean"].array.size, 1, weight.numel(), 1)
    return _norm_results(arguments, gradients, weight, shape)


def _hard_layers():
    types = dict.fromkeys(("gradOutput", "input", "mean", "rstd", *GRADIENTS[1:]), FLOAT32)
    yield _generate_layer(Draw(Random(0), threaded), types)  # Without the input's gradient.
    yield from _rounded_means(_generate_layer)


def _generate_group(draw, types):
    shape = draw.shape(min_rank=2)
    if len(shape) == 2 and draw.one_in(2):
        shape = (1, *shape)
    batch, channels, *rest = shape
    divisors = [n for n in (1, 2, 3, 4, 5, 32, channels) if 0 < n <= channels and channels % n == 0]
    rows = (batch, draw.pick(divisors or [1]))
    return (
        _draw_inputs(draw, types, gradOutput=shape, input=shape, mean=rows, rstd=rows)
        | _draw_inputs(draw, types, gammaOptional=(channels,))
        | {"N": batch, "C": channels, "HxW": math.prod(rest), "group": rows[1]}
        | masked_outputs(types, shape, (channels,))
    )


def _group(arguments):
    weight = _weight_or_ones(arguments["gammaOptional"], arguments["C"])
    sizes = [arguments[name] for name in ("N", "C", "HxW", "group")]
    function = torch.ops.aten.native_group_norm_backward
    batch, channels, area, groups = sizes
    shape = (batch, groups, channels // groups, area)
    return _norm_results(
        arguments, lambda *tensors: function(*tensors, weight, *sizes, [True] * 3), weight, shape
    )


def _generate_rms(draw, types):
    shape, row, rows = _draw_rows(draw)
    outputs = {"dxOut": blank(types["dxOut"], shape), "dgammaOut": blank(types["dgammaOut"], row)}
    return _draw_inputs(draw, types, dy=shape, x=shape, rstd=rows, gamma=row) | outputs


def _rms(arguments):
    gradient, x, rstd, gamma = _tensors(arguments, "dy", "x", "rstd", "gamma")
    shape = (rstd.numel(), gamma.numel())
    gradient, rstd = gradient.reshape(shape), rstd.reshape(-1, 1)
    normal, weighted = x.reshape(shape) * rstd, gradient * gamma.flatten()
    of_x = rstd * (weighted - normal * (weighted * normal).mean(1, keepdim=True))
    magnitude, terms = norm_gradient_magnitudes(gradient, normal, rstd, gamma.flatten(), 1)
    of_gamma = Bounded((gradient * normal).sum(0), terms.sum(0))
    return close_results(
        arguments, "x", x.numel(), dxOut=Bounded(of_x, magnitude), dgammaOut=of_gamma
    )


_BAD_NORMS = BAD_MASKS | {"gradOutput": [(7,)], "mean": [(7,)], "rstd": [(7,)]}

ENTRIES = [
    *(
        layer_operator(
            name,
            partial(_generate_softmax, logarithm),
            partial(_softmax, logarithm, function),
            {"dim": [2, -3], "output": [(45,)]},
        )
        for name, logarithm, function in (
            ("SoftmaxBackward", False, torch.ops.aten._softmax_backward_data),
            ("LogSoftmaxBackward", True, torch.ops.aten._log_softmax_backward_data),
        )
    ),
    layer_operator(
        "LayerNormBackward",
        _generate_layer,
        _layer,
        _BAD_NORMS | {"normalizedShape": [(), (7,)], "weightOptional": [(7,)]},
        hard_calls=_hard_layers,
    ),
    layer_operator(
        "GroupNormBackward",
        _generate_group,
        _group,
        _BAD_NORMS | {"N": [7], "C": [7], "HxW": [7], "group": [0, 7], "gammaOptional": [(7,)]},
        hard_calls=partial(_rounded_means, _generate_group),
    ),
    layer_operator("RmsNormGrad", _generate_rms, _rms, {"rstd": [(7,)], "gamma": [(), (7,)]}),
]
