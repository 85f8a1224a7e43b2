"""Batch norm, whole and in the stages of one that spans devices."""

import math
from functools import partial

import torch

from harness.case import is_pure_output, typed_names
from harness.values import Values
from operators.layers import blank, close_results, layer_operator, numbers, wide
from operators.norm_gradients import BAD_MASKS, GRADIENTS
from pyacl.dtypes import FLOATS, INT32, INT64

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
    if not training:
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

    def moments(self):
        mean = _total(self("input")) / self.count
        return mean, _total((self("input") - mean) ** 2) / self.count

    def rstd(self, variance):
        return (variance + self.arguments["eps"]).rsqrt()

    def normalised(self, mean, rstd):
        return (self("input") - mean) * rstd * self("weightOptional", 1) + self("biasOptional")

    def running(self, mean, variance, count):
        new = (mean, variance * count / (count - 1))
        return {
            name: self(name).lerp(value, self.arguments["momentum"]) if count else self(name)
            for name, value in zip(_RUNNING, new, strict=True)
        }

    def sums(self, mean):
        return _total(self("gradOutput")), _total(self("gradOutput") * (self("input") - mean))

    def input_gradient(self, mean, rstd, sums, count):
        through = (sums[0] + (self("input") - mean) * rstd**2 * sums[1]) / count
        return (self("gradOutput") - through) * rstd * self("weightOptional", 1)

    def results(self, terms=1, **exact):
        return close_results(self.arguments, "input", terms, **exact)


def _total(whole):
    return whole.sum((0, 2))[:, None]


def _forward(c):
    if not c.arguments["training"]:
        running = {name: c(name) for name in _RUNNING}
        out = c.normalised(c(_RUNNING[0]), c.rstd(c(_RUNNING[1])))
        return c.results(out=out, saveMeanOut=torch.ones(0), saveInvstdOut=torch.ones(0), **running)
    mean, variance = c.moments()
    rstd = c.rstd(variance)
    running = c.running(mean, variance, c.count)
    return c.results(out=c.normalised(mean, rstd), saveMeanOut=mean, saveInvstdOut=rstd, **running)


def _backward(c):
    if c.arguments["input"].array.size == 0:
        nothing = _total(c("input"))
        gradients = (c("input"), nothing, nothing)
    else:
        names = ("runningMean", "runningVar", "saveMean", "saveInvstd")
        gradients = torch.ops.aten.native_batch_norm_backward(
            c("gradOutput").contiguous(),
            c("input").contiguous(),
            c("weightOptional", 1).flatten(),
            *(c(f"{name}Optional").flatten() for name in names),
            c.arguments["training"],
            c.arguments["eps"],
            [True] * 3,
        )
    return c.results(c.count, **dict(zip(GRADIENTS, gradients, strict=True)))


def _statistics(c):
    mean, variance = c.moments()
    return c.results(meanOut=mean, invstdOut=c.rstd(variance))


def _gather(c):
    means, rstds, counts = (wide(c.arguments[name]) for name in ("mean", "invstd", "counts"))
    shares = counts / counts.sum()
    mean = shares @ means
    variance = (shares @ (rstds**-2 - c.arguments["eps"] + (means - mean) ** 2))[:, None]
    running = c.running(mean[:, None], variance, counts.sum())
    return c.results(meanOut=mean, invstdOut=c.rstd(variance), **running)


def _normalise(c):
    return c.results(out=c.normalised(c("mean"), c("invstd")))


def _reduce(c):
    total, centred = c.sums(c("mean"))
    exact = zip(
        (*_SUMS, *GRADIENTS[1:]), (total, centred, centred * c("invstd"), total), strict=True
    )
    return c.results(c.count, **dict(exact))


def _finish(c):
    sums, count = (c("sumDy"), c("sumDyXmu")), c("counts").sum()
    return c.results(out=c.input_gradient(c("mean"), c("invstd"), sums, count))


def _accepts(types):
    return len(set(_SUMS) & set(types)) != 1 and all(
        dtype in FLOATS or (name == "counts" and dtype in (INT32, INT64))
        for name, dtype in types.items()
    )


def _entry(name, generate, reference, **bad):
    return layer_operator(
        name,
        generate or partial(_generate, name),
        lambda arguments: reference(_Channels(arguments)),
        bad | {"input": [(45,)]},
        accepts=_accepts,
    )


_SHORT = [(7,)]

ENTRIES = [
    _entry(
        "BatchNorm",
        _generate_forward,
        _forward,
        eps=[-1.0],
        weightOptional=_SHORT,
        runningVarRefOptional=_SHORT,
    ),
    _entry("BatchNormBackward", _generate_backward, _backward, gradOutput=_SHORT, **BAD_MASKS),
    _entry("BatchNormStats", None, _statistics, eps=[math.nan]),
    _entry("BatchNormGatherStatsWithCounts", _generate_gather, _gather, mean=_SHORT, counts=[()]),
    _entry("BatchNormElemt", None, _normalise, mean=_SHORT, biasOptional=_SHORT),
    _entry("BatchNormReduceBackward", _generate_reduce, _reduce, invstd=_SHORT),
    _entry("BatchNormElemtBackward", _generate_finish, _finish, sumDy=_SHORT),
]
