"""Batch norm, whole and in the stages of one that spans devices."""

import math
from functools import partial
from random import Random

import torch

from harness.case import is_pure_output, typed_names
from harness.draw import Draw
from harness.values import Values
from operators.bounds import unrounded
from operators.layers import (
    Bounded,
    blank,
    close_results,
    layer_operator,
    norm_gradient_magnitudes,
    numbers,
    usual_mixes,
    wide,
)
from operators.norm_gradients import BAD_MASKS, GRADIENTS, centred, far_from_zero
from pyacl.dtypes import FLOAT16, FLOAT32, FLOATS, INT32, INT64

_WHOLE = ("input", "gradOutput", "out", "gradInputOutOptional")
_RUNNING = ("runningMeanRefOptional", "runningVarRefOptional")
_SUMS = ("sumDyOutOptional", "sumDyXmuOutOptional")


def _generate(operator, draw, types):
    shape = draw.shape(min_rank=2)
    arguments = {"momentum": draw.pick((0.1, 0.0, 1.0)), "eps": draw.pick((0.01, 0.5))}
    for name in typed_names(operator):
        own = shape if name in _WHOLE else shape[1:2]
        is_positive = "Var" in name or "nvstd" in name
        arguments[name] = (
            blank(types.get(name), own)
            if is_pure_output(name)
            else numbers(draw, types.get(name), own, 0.5 if is_positive else -2)
        )
    return arguments


def _generate_forward(draw, types):
    arguments = _generate("BatchNorm", draw, types)
    training = not (set(_RUNNING) <= set(types) and draw.one_in(3))
    if not training and draw.one_in(2):
        arguments |= {name: blank(types[name], (0,)) for name in ("saveMeanOut", "saveInvstdOut")}
    return arguments | {"training": training}


def _generate_backward(draw, types):
    can_train = {"saveMeanOptional", "saveInvstdOptional"} <= set(types)
    can_infer = {"runningMeanOptional", "runningVarOptional"} <= set(types)
    return _generate("BatchNormBackward", draw, types) | {
        "training": can_train and not (can_infer and draw.one_in(3)),
        "outputMask": tuple(name in types for name in GRADIENTS),
    }


def _draw_counts(draw, dtype):
    return Values.of(dtype, draw.generator.integers(2, 9, draw.integer(1, 5)))


def _generate_gather(draw, types):
    arguments = _generate("BatchNormGatherStatsWithCounts", draw, types)
    counts = _draw_counts(draw, types["counts"])
    shape = (*counts.shape, arguments["input"].shape[1])
    return arguments | {
        "mean": numbers(draw, types["mean"], shape),
        "invstd": numbers(draw, types["invstd"], shape, 0.5, 1.25),
        "counts": counts,
    }


def _generate_reduce(draw, types):
    arguments = _generate("BatchNormReduceBackward", draw, types)
    flags = {"inputG": True, "weightG": GRADIENTS[1] in types, "biasG": GRADIENTS[2] in types}
    return arguments | flags


def _generate_finish(draw, types):
    counts = _draw_counts(draw, types["counts"])
    return _generate("BatchNormElemtBackward", draw, types) | {"counts": counts}


class _Channels:
    """Whole tensors as [N, C, area], and the others as [C, 1]."""

    def __init__(self, arguments):
        self.arguments = arguments
        batch, channels, *rest = arguments["input"].shape
        self.shape = (batch, channels, math.prod(rest))
        self.count = batch * self.shape[2]

    def __call__(self, name, otherwise=0):
        if not self.arguments[name]:
            return torch.full((self.shape[1], 1), float(otherwise), dtype=torch.float64)
        return wide(self.arguments[name]).reshape(self.shape if name in _WHOLE else (-1, 1))

    def deviations(self):
        """The second pass takes off what the first mean lost to rounding."""
        rough = self("input") - _total(self("input")) / self.count
        return rough - _total(rough) / self.count

    def moments(self):
        return _total(self("input")) / self.count, _total(self.deviations() ** 2) / self.count

    def counts(self):
        return torch.from_numpy(unrounded(self.arguments["counts"], float(self.count)))

    def rstd(self, variance):
        return (variance + self.arguments["eps"]).rsqrt()

    def normalised(self, deviations, rstd):
        """A deviation is a difference, whose error does not shrink with it."""
        weight, bias = self("weightOptional", 1), self("biasOptional")
        magnitude = ((deviations * rstd).abs() + 1) * weight.abs() + bias.abs()
        return Bounded(deviations * rstd * weight + bias, magnitude)

    def mean_and_rstd(self, mean, rstd):
        return Bounded(mean, _total(self("input").abs()) / self.count), Bounded(rstd, rstd)

    def running(self, mean, variance, count):
        new, momentum = (mean, variance * count / (count - 1)), self.arguments["momentum"]
        return {
            name: Bounded(
                self(name).lerp(value, momentum), self(name).abs() + momentum * (value.abs() + 1)
            )
            if count
            else self(name)
            for name, value in zip(_RUNNING, new, strict=True)
        }

    def sums(self, mean):
        return _total(self("gradOutput")), _total(self("gradOutput") * (self("input") - mean))

    def input_gradient(self, mean, rstd, sums, count):
        through = (sums[0] + (self("input") - mean) * rstd**2 * sums[1]) / count
        large = (
            sums[0].abs() + (self("input").abs() + mean.abs()) * rstd**2 * sums[1].abs()
        ) / count
        factor = rstd * self("weightOptional", 1)
        return Bounded(
            (self("gradOutput") - through) * factor,
            (self("gradOutput").abs() + large) * factor.abs(),
        )

    def results(self, terms=1, **exact):
        return close_results(self.arguments, "input", terms, **exact)


def _total(whole):
    return whole.sum((0, 2))[:, None]


def _forward(c):
    if not c.arguments["training"]:
        running = {name: c(name) for name in _RUNNING}
        mean, rstd = c(_RUNNING[0]), c.rstd(c(_RUNNING[1]))
        out = c.normalised(c("input") - mean, rstd)
        saved = c.arguments["saveMeanOut"].array.size
        return c.results(out=out, saveMeanOut=mean[:saved], saveInvstdOut=rstd[:saved], **running)
    mean, variance = c.moments()
    rstd = c.rstd(variance)
    running = c.running(mean, variance, c.count)
    out = c.normalised(c.deviations(), rstd)
    mean, rstd = c.mean_and_rstd(mean, rstd)
    return c.results(out=out, saveMeanOut=mean, saveInvstdOut=rstd, **running)


def _backward(c):
    if c.arguments["input"].array.size == 0:
        nothing = _total(c("input"))
        gradients = (c("input"), nothing, nothing)
    else:
        x, rstd = c("input"), c("saveInvstdOptional").flatten()
        if c.arguments["training"]:
            x = centred(x.transpose(0, 1), c.arguments["saveMeanOptional"]).transpose(0, 1)
            own = c.rstd(c.moments()[1]).flatten().numpy()
            rstd = torch.from_numpy(unrounded(c.arguments["saveInvstdOptional"], own))
        else:
            x = x - c("runningMeanOptional")
        no_mean = torch.zeros_like(rstd)
        gradients = torch.ops.aten.native_batch_norm_backward(
            c("gradOutput").contiguous(),
            x.contiguous(),
            c("weightOptional", 1).flatten(),
            no_mean,
            c("runningVarOptional").flatten(),
            no_mean,
            rstd,
            c.arguments["training"],
            c.arguments["eps"],
            [True] * 3,
        )
        rstd = rstd[:, None] if c.arguments["training"] else c.rstd(c("runningVarOptional"))
        of_source, terms = norm_gradient_magnitudes(
            c("gradOutput"), x * rstd, rstd, c("weightOptional", 1), (0, 2)
        )
        magnitudes = (of_source, terms.sum((0, 2)), c("gradOutput").abs().sum((0, 2)))
        gradients = map(Bounded, gradients, magnitudes)
    return c.results(c.count, **dict(zip(GRADIENTS, gradients, strict=True)))


def _statistics(c):
    mean, variance = c.moments()
    mean, rstd = c.mean_and_rstd(mean, c.rstd(variance))
    return c.results(meanOut=mean, invstdOut=rstd)


def _gather(c):
    means, rstds, counts = wide(c.arguments["mean"]), wide(c.arguments["invstd"]), c.counts()
    shares = counts / counts.sum()
    mean = shares @ means
    variance = (shares @ (rstds**-2 - c.arguments["eps"] + (means - mean) ** 2))[:, None]
    running = c.running(mean[:, None], variance, counts.sum())
    rstd = c.rstd(variance)
    return c.results(
        meanOut=Bounded(mean, shares @ means.abs()), invstdOut=Bounded(rstd, rstd), **running
    )


def _normalise(c):
    return c.results(out=c.normalised(c("input") - c("mean"), c("invstd")))


def _reduce(c):
    total, products = c.sums(c("mean"))
    gradient = c("gradOutput").abs()
    large = _total(gradient * (c("input").abs() + c("mean").abs()))
    total = Bounded(total, _total(gradient))
    of_weight = Bounded(products * c("invstd"), large * c("invstd"))
    exact = zip(
        (*_SUMS, *GRADIENTS[1:]), (total, Bounded(products, large), of_weight, total), strict=True
    )
    return c.results(c.count, **dict(exact))


def _finish(c):
    sums, count = (c("sumDy"), c("sumDyXmu")), c.counts().sum()
    return c.results(out=c.input_gradient(c("mean"), c("invstd"), sums, count))


def _far_calls(operator, **more):
    def generate(draw, dtype):
        return _generate(operator, draw, dict.fromkeys(typed_names(operator), dtype)) | more

    return far_from_zero(generate)


def _with_own_statistics(call, mean, rstd):
    c = _Channels(call)
    first = c("input")[0, :, :1]
    own = {mean: first + _total(c("input") - first) / c.count, rstd: c.rstd(c.moments()[1])}
    return call | {n: Values.of(call[n].dtype, each.flatten().numpy()) for n, each in own.items()}


def _hard_forwards():
    for training in (True, False):
        for call in _far_calls("BatchNorm", training=training):
            if not training:
                call = _with_own_statistics(call, *_RUNNING) | {
                    name: blank(FLOAT32, (0,)) for name in ("saveMeanOut", "saveInvstdOut")
                }
            yield call


def _hard_backwards():
    for call in _far_calls("BatchNormBackward", training=True, outputMask=(True,) * 3):
        saved = _with_own_statistics(call, "saveMeanOptional", "saveInvstdOptional")
        yield saved
        if call["input"].dtype == FLOAT16:
            # These outputs would show the rounding of the saved rstd.
            yield saved | {name: blank(FLOAT32, call[name].shape) for name in GRADIENTS}


def _far_stages(operator, **more):
    return (_with_own_statistics(call, "mean", "invstd") for call in _far_calls(operator, **more))


def _overflowed_counts(operator, generate):
    count = 70_000
    draw = Draw(Random(0), lambda *_, **__: (count, 2))
    call = generate(draw, dict.fromkeys(typed_names(operator), FLOAT32))
    yield call | {"counts": Values.of(FLOAT16, [count] * call["counts"].shape[0])}


def _hard_finishes():
    yield from _far_stages("BatchNormElemtBackward", counts=Values.of(INT32, [15, 15]))
    yield from _overflowed_counts("BatchNormElemtBackward", _generate_finish)


def _accepts(types):
    return len(set(_SUMS) & set(types)) != 1 and all(
        dtype in FLOATS or (name == "counts" and dtype in (INT32, INT64))
        for name, dtype in types.items()
    )


def _mixes(name):
    yield from usual_mixes(name)
    if "counts" in (names := typed_names(name)):
        yield from (dict.fromkeys(names, FLOAT32) | {"counts": dtype} for dtype in (INT32, INT64))


def _entry(name, generate, reference, hard_calls=tuple, **bad):
    return layer_operator(
        name,
        generate or partial(_generate, name),
        lambda arguments: reference(_Channels(arguments)),
        bad | {"input": [(45,)]},
        accepts=_accepts,
        candidates=partial(_mixes, name),
        hard_calls=hard_calls,
    )


_SHORT = [(7,)]

ENTRIES = [
    _entry(
        "BatchNorm",
        _generate_forward,
        _forward,
        _hard_forwards,
        eps=[-1.0],
        weightOptional=_SHORT,
        runningVarRefOptional=_SHORT,
    ),
    _entry(
        "BatchNormBackward",
        _generate_backward,
        _backward,
        _hard_backwards,
        gradOutput=_SHORT,
        **BAD_MASKS,
    ),
    _entry(
        "BatchNormStats", None, _statistics, partial(_far_calls, "BatchNormStats"), eps=[math.nan]
    ),
    _entry(
        "BatchNormGatherStatsWithCounts",
        _generate_gather,
        _gather,
        partial(_overflowed_counts, "BatchNormGatherStatsWithCounts", _generate_gather),
        mean=_SHORT,
        counts=[()],
    ),
    _entry(
        "BatchNormElemt",
        None,
        _normalise,
        partial(_far_stages, "BatchNormElemt"),
        mean=_SHORT,
        biasOptional=_SHORT,
    ),
    _entry("BatchNormReduceBackward", _generate_reduce, _reduce, invstd=_SHORT),
    _entry("BatchNormElemtBackward", _generate_finish, _finish, _hard_finishes, sumDy=_SHORT),
]
