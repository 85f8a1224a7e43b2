"""Norms with a residual before them or an activation after them, and SyncBatchNorm's sums."""

import math

import numpy as np
import torch

from harness.expectations import Result
from harness.values import HALVES, Values
from operators import normalization
from operators.bounds import near, roundoff, sum_error
from operators.fused_layers import (
    ABSENT,
    COMPANION,
    F32,
    SAME,
    UNIT,
    UP_TO_32_BITS,
    arrays,
    draw_matrix,
    drawn,
    fused,
    reference_of,
    within,
)
from operators.layers import blank, norm_gradient_magnitudes, wide
from operators.norm_gradients import centred
from pyacl.dtypes import FLOAT32, FLOAT64, INT32

_LAYER_NORM, _RMS_NORM, _ADD_RMS_NORM, _GROUP_NORM = (
    reference_of(normalization, name)
    for name in ("LayerNorm", "RmsNorm", "AddRmsNorm", "GroupNorm")
)
# As for the other norms' gradients.
_GRADIENT_ROUNDINGS = 64
_LIKE_X = "x gx x1 x2 x1Ref x2Ref dy dsumOptional yOut y1Out y2Out xOut dxOut dgxOut"


def _generate_rows(draw, types):
    shape = draw.shape(min_rank=1)
    first = draw.integer(0, len(shape) - 1) if draw.one_in(3) else len(shape) - 1
    rows = shape[:first] + (1,) * draw.pick((0, 1, len(shape) - first))
    return (
        drawn(draw, types, **dict.fromkeys(_LIKE_X.split(), shape))
        | drawn(
            draw, types, **dict.fromkeys(("gamma", "beta", "dgammaOut", "dbetaOut"), shape[first:])
        )
        | drawn(draw, types, mean=rows, meanOut=rows, rstdOut=rows)
        | drawn(draw, types, 0.5, rstd=rows)
        | {"epsilon": draw.pick((1e-5, 0.5)), "alpha": draw.pick((0.3, 1.0, -2.5))}
        | {"additionalOutput": not draw.one_in(3)}
    )


def _residual_sum(call):
    """In float32, with each operation rounded."""
    scaled, plain = (call["x"], call["gx"]) if "gx" in call else (call["x1"], call["x2"])
    alpha = np.float32(call.get("alpha", 1))
    return Values.of(FLOAT32, alpha * scaled.to(FLOAT32).array + plain.to(FLOAT32).array)


def _residual_norm(call):
    total = _residual_sum(call)
    plain = _LAYER_NORM(
        {"input": total, "normalizedShape": call["gamma"].shape, "eps": call["epsilon"]}
        | {"weightOptional": call["gamma"], "biasOptional": call["beta"]}
        | {"meanOutOptional": call["meanOut"], "rstdOutOptional": call["rstdOut"]}
    )
    dtype = call["yOut"].dtype
    return {
        "yOut": plain["out"].to(dtype),
        "meanOut": plain["meanOutOptional"],
        "rstdOut": plain["rstdOutOptional"],
        "xOut": Result(total.to(dtype) if call.get("additionalOutput") else call.get("xOut")),
    }


def _gradients(call, gradient, size, x, shape):
    """(exact, magnitude) for x, gamma and beta. `shape` is [samples, groups, weights, area], and
    `size` bounds the terms of `gradient`."""
    if 0 in shape:
        nothing = torch.zeros(call["gamma"].shape, dtype=torch.float64)
        return (x, x), (nothing, nothing), (nothing, nothing)
    gradient, size = gradient.reshape(shape), size.reshape(shape)
    rstd = wide(call["rstd"]).reshape(*shape[:2], 1, 1)
    gamma = wide(call["gamma"]).reshape(*shape[1:3], 1)
    normal, weighted = centred(x, call["mean"]).reshape(shape) * rstd, gradient * gamma
    means = [each.mean((2, 3), keepdim=True) for each in (weighted, weighted * normal)]
    of_x = rstd * (weighted - means[0] - normal * means[1])
    magnitude, terms = norm_gradient_magnitudes(size, normal, rstd, gamma, (2, 3))
    return (
        (of_x.reshape(x.shape), magnitude.reshape(x.shape)),
        ((gradient * normal).sum((0, 3)), terms.sum((0, 3))),
        (gradient.sum((0, 3)), size.abs().sum((0, 3))),
    )


def _residual_gradients(call):
    gradient, shape = wide(call["dy"]), (call["mean"].array.size, 1, call["gamma"].array.size, 1)
    (of_sum, size), of_gamma, of_beta = _gradients(
        call, gradient, gradient, wide(_residual_sum(call)), shape
    )
    alpha = call.get("alpha", 1)
    added = wide(call["dsumOptional"]) if call.get("dsumOptional") else torch.zeros(())
    pairs = {
        "dxOut": (alpha * of_sum + added, abs(alpha) * size + added.abs()),
        "dgxOut": (of_sum, size),
        "dgammaOut": of_gamma,
        "dbetaOut": of_beta,
    }
    return {name: within(call.get(name), *pairs[name], _GRADIENT_ROUNDINGS) for name in pairs}


def _cast_rms_norm(call):
    total = _residual_sum(call).to(call["x1"].dtype)
    plain = _RMS_NORM(call | {"x": total.to(FLOAT32)})
    y = plain["yOut"]
    return plain | {"y1Out": y, "y2Out": y.to(total.dtype), "xOut": Result(total)}


def _rms_norm_in_place(call):
    plain = _ADD_RMS_NORM(call | {"x1": call["x1Ref"], "x2": call["x2Ref"]})
    return plain | {"x1Ref": plain["yOut"], "x2Ref": plain["xOut"]}


def _gemma(call):
    return _RMS_NORM(call | {"gamma": Values.of(FLOAT32, 1 + arrays(call, "gamma")[0])})


def _generate_groups(draw, types):
    shape = draw.shape(min_rank=2)
    channels = shape[1]
    divisors = [n for n in (1, 2, 3, 5, 32, channels) if 0 < n <= channels and channels % n == 0]
    groups = draw.pick(divisors or [1])
    vectors = ("gamma", "beta", "gammaOptional", "betaOptional", "dgammaOut", "dbetaOut")
    flags = ("activateSwish", "dgammaIsRequire", "dbetaIsRequire")
    return (
        drawn(draw, types, **dict.fromkeys(("self", "x", "dy", "out", "yOut", "dxOut"), shape))
        | drawn(draw, types, **dict.fromkeys(vectors, channels))
        | drawn(draw, types, **dict.fromkeys(("mean", "meanOut", "rstdOut"), (shape[0], groups)))
        | drawn(draw, types, 0.5, rstd=(shape[0], groups))
        | {"group": groups, "numGroups": groups, "dataFormat": "NCHW"}
        | {"eps": draw.pick((1e-5, 0.5)), "swishScale": draw.pick((1.0, 1.5))}
        | {flag: not draw.one_in(4) for flag in flags}
    )


def _group_swish(call):
    x, scale = call.get("x") or call["self"], call.get("swishScale", 1)
    plain = _GROUP_NORM(
        {"gammaOptional": call.get("gamma"), "betaOptional": call.get("beta")}
        | {"group": call.get("numGroups"), "N": x.shape[0], "C": x.shape[1]}
        | call
        | {"HxW": math.prod(x.shape[2:]), "self": x.to(FLOAT32)}
    )
    result = plain["out"].to(x.dtype)
    if call.get("activateSwish", True):
        y = plain["out"].values.array.astype(np.float64)
        exact = y / (1 + np.exp(-scale * y))
        # The slope of swish is below 1.1.
        own_error = (16 + np.abs(scale * y)) * UNIT * np.abs(exact)
        result = near(x.dtype, exact, 1.1 * plain["out"].tolerance + own_error)
    return plain | {"out": result, "yOut": result}


def _group_swish_gradients(call):
    batch, channels, *rest = call["x"].shape
    groups, scale = call["numGroups"], call["swishScale"]
    shape = (batch, groups, channels // groups, math.prod(rest))
    x, gradient = (wide(call[name]).reshape(shape) for name in ("x", "dy"))
    mean, rstd = (wide(call[name]).reshape(batch, groups, 1, 1) for name in ("mean", "rstd"))
    gamma, beta = (wide(call[name]).reshape(*shape[1:3], 1) for name in ("gamma", "beta"))
    weighted = (x - mean) * rstd * gamma
    _, pull_back = torch.func.vjp(lambda y: y * (scale * y).sigmoid(), weighted + beta)
    size = gradient * (1 + weighted.abs() + beta.abs())
    pairs = _gradients(call, pull_back(gradient)[0], size, x, shape)
    wanted = {
        "dxOut": True,
        "dgammaOut": call["dgammaIsRequire"],
        "dbetaOut": call["dbetaIsRequire"],
    }
    return {
        name: within(call[name], *pair, _GRADIENT_ROUNDINGS) if wanted[name] else Result(call[name])
        for name, pair in zip(wanted, pairs, strict=True)
    }


def _generate_reduce(draw, types):
    shape = draw.shape(min_rank=2)
    return drawn(draw, types, x=shape, sumOut=shape[1], squareSumOut=shape[1])


def _reduce(call):
    (x,) = arrays(call, "x")
    others = (0, *range(2, x.ndim))
    error = sum_error(x.size) + 64 * roundoff(FLOAT64)
    return {
        name: near(FLOAT32, terms.sum(others), error * np.abs(terms).sum(others))
        for name, terms in (("sumOut", x), ("squareSumOut", x * x))
    }


def _generate_gather(draw, types):
    devices, channels = draw_matrix(draw, 16)
    shape = (max(devices, 1), channels)
    return (
        drawn(draw, types, totalSum=shape, meanRef=channels, varianceRef=channels)
        | drawn(draw, types, 3, 9, totalSquareSum=shape)
        | {name: blank(types[name], (channels,)) for name in ("batchMeanOut", "batchInvstdOut")}
        | {"sampleCount": Values.of(INT32, draw.generator.integers(2, 9, shape[0]))}
        | {"momentum": draw.pick((0.125, 1.0)), "eps": draw.pick((2.0**-16, 0.0))}
    )


def _gather(call):
    names = ("totalSum", "totalSquareSum", "sampleCount", "meanRef", "varianceRef")
    sums, squares, counts, old_mean, old_variance = arrays(call, *names)
    total, momentum = counts.sum(), call["momentum"]
    mean = sums.sum(0) / total
    variance = squares.sum(0) / total - mean**2
    exact = {
        "batchMeanOut": mean,
        "batchInvstdOut": (variance + call["eps"]) ** -0.5,
        "meanRef": old_mean + momentum * (mean - old_mean),
        "varianceRef": old_variance + momentum * (variance * total / (total - 1) - old_variance),
    }
    # Every term is below 10, and computed in float64.
    return {name: near(call[name].dtype, exact[name], 640 * roundoff(FLOAT64)) for name in exact}


def _adds_and_promotes(types):
    result = types["x1"] if types["x1"] == types["x2"] else FLOAT32
    return types["yOut"] == types["xOut"] == result and types["beta"] == types["gamma"]


def _floats(names):
    return dict.fromkeys(names.split(), F32)


_ANY = list(UP_TO_32_BITS)
_STATISTICS = _floats("mean rstd meanOut rstdOut")
_ROW_GRADIENTS = _STATISTICS | _floats("dgammaOut dbetaOut")
_GROUP_TYPES = dict.fromkeys(("gamma", "beta", "mean", "rstd", "meanOut", "rstdOut"), COMPANION)
_SEVEN = [(7,)]
_BAD_ROWS = {"gamma": [(), (7,)], "epsilon": [-1.0, math.nan]}
_BAD_SAVED = {"gamma": _SEVEN, "dy": _SEVEN, "mean": _SEVEN, "rstd": _SEVEN}
_BAD_GROUPS = {"x": [(45,)], "numGroups": [0, 7], "dataFormat": ["NHWC"], "beta": _SEVEN}

ENTRIES = [
    fused(
        "AddLayerNorm",
        _generate_rows,
        _residual_norm,
        _BAD_ROWS | {"x2": _SEVEN, "beta": _SEVEN, "biasOptional": [(45,)]},
        dict.fromkeys(("x2", "gamma", "beta", "yOut", "xOut"), _ANY)
        | _STATISTICS
        | {"biasOptional": ABSENT, "keep": _adds_and_promotes},
        loose_shapes=True,
    ),
    fused(
        "AddLayerNormGrad",
        _generate_rows,
        _residual_gradients,
        _BAD_SAVED | {"x2": _SEVEN, "dsumOptional": _SEVEN},
        dict.fromkeys(("dy", "x2", "gamma"), _ANY)
        | _ROW_GRADIENTS
        | {"dsumOptional": [*_ANY, None]},
    ),
    fused(
        "DeepNorm",
        _generate_rows,
        _residual_norm,
        _BAD_ROWS | {"gx": _SEVEN, "beta": _SEVEN},
        _STATISTICS
        | {"gamma": COMPANION, "beta": COMPANION, "keep": lambda own: own["beta"] == own["gamma"]},
        loose_shapes=True,
    ),
    fused(
        "DeepNormGrad",
        _generate_rows,
        _residual_gradients,
        _BAD_SAVED | {"gx": _SEVEN},
        _ROW_GRADIENTS | {"gamma": COMPANION},
    ),
    fused(
        "AddRmsNormCast",
        _generate_rows,
        _cast_rms_norm,
        _BAD_ROWS | {"x2": _SEVEN},
        _floats("y1Out rstdOut") | {"among": HALVES},
        loose_shapes=True,
    ),
    fused(
        "InplaceAddRmsNorm",
        _generate_rows,
        _rms_norm_in_place,
        _BAD_ROWS | {"x2Ref": _SEVEN},
        _STATISTICS | {"gamma": COMPANION},
        loose_shapes=True,
    ),
    fused("GemmaRmsNorm", _generate_rows, _gemma, _BAD_ROWS, _STATISTICS, loose_shapes=True),
    fused(
        "GroupNormSilu",
        _generate_groups,
        _group_swish,
        {"self": [(45,)], "group": [0, 7], "eps": [-1.0], "gammaOptional": _SEVEN},
        _GROUP_TYPES | {name: [SAME, FLOAT32, None] for name in ("gammaOptional", "betaOptional")},
        loose_shapes=True,
    ),
    fused(
        "GroupNormSwish",
        _generate_groups,
        _group_swish,
        _BAD_GROUPS | {"eps": [-1.0]},
        _GROUP_TYPES,
        loose_shapes=True,
    ),
    fused(
        "GroupNormSwishGrad",
        _generate_groups,
        _group_swish_gradients,
        _BAD_GROUPS | _BAD_SAVED,
        _GROUP_TYPES
        | dict.fromkeys(("dgammaOut", "dbetaOut"), COMPANION)
        | {"keep": lambda own: (own["gamma"], own["beta"]) == (own["dgammaOut"], own["dbetaOut"])},
    ),
    fused(
        "BatchNormReduce", _generate_reduce, _reduce, {"x": [(45,)]}, _floats("sumOut squareSumOut")
    ),
    fused(
        "SyncBatchNormGatherStats",
        _generate_gather,
        _gather,
        {"totalSum": [(45,)], "totalSquareSum": _SEVEN, "sampleCount": _SEVEN, "eps": [-1.0]},
        {"sampleCount": [INT32]},
    ),
]
