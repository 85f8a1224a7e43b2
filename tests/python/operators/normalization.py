"""Softmax, and the norms of layers."""

import math
from functools import partial

import numpy as np

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import FORMATS, HALVES, Values, widen_halves, zeros
from operators.bounds import moderate, near, precise, roundoff, sum_error
from pyacl.dtypes import FLOAT32, FLOAT64, FLOATS

# The roundings in an exponential, in the sum of a row's, and in the division by that.
_SOFTMAX_ROUNDINGS = 64


def _softmax_with_errors(values, dim):
    """The probabilities and their logarithms, each with a bound on its error."""
    x, unit = precise(values).reshape(values.shape or 1), roundoff(values.dtype)
    shifted = x - x.max(dim, keepdims=True, initial=-np.inf)
    terms = np.exp(shifted)
    total = terms.sum(dim, keepdims=True)
    shares = terms / total
    # The shift is rounded, for the element itself and for every term of the sum.
    distance = np.where(np.isfinite(shifted), -shifted, 0)
    units = _SOFTMAX_ROUNDINGS + (shares * distance).sum(dim, keepdims=True) + distance
    flushed = FORMATS[widen_halves(values.dtype)].smallest_normal
    logarithms = shifted - np.log(total)
    results = (
        (shares, shares * units * unit + np.where(np.isfinite(shifted), flushed, 0)),
        (logarithms, (units + 2 * np.abs(logarithms)) * unit),
    )
    return [tuple(each.reshape(values.shape) for each in pair) for pair in results]


def _softmax(logarithm, arguments):
    values = arguments["self"]
    result = near(
        arguments["out"].dtype, *_softmax_with_errors(values, arguments["dim"])[logarithm]
    )
    # What is masked gets exactly nothing.
    return Result(result.values, np.where(values.array == -np.inf, 0, result.tolerance))


def _softmax_call(values, dim=-1, dtype=None):
    return {"self": values, "dim": dim, "out": zeros(dtype or values.dtype, *values.shape)}


def _draw_scores(draw, dtype, shape):
    if draw.one_in(3):
        return moderate(draw.values(dtype, shape))
    scores = draw.generator.normal(draw.pick((0, 1000)), draw.pick((1, 10, 50)), shape)
    masked = draw.generator.random(shape) < draw.pick((0, 0, 0.1, 0.97))
    return Values.of(dtype, np.where(masked, -np.inf, scores))


def _generate_softmax(draw, types):
    shape = draw.shape()
    rank = max(len(shape), 1)
    scores = _draw_scores(draw, types["self"], shape)
    return _softmax_call(scores, draw.integer(-rank, rank - 1), types["out"])


def _hard_softmaxes():
    # A causal mask, whose first row hides everything.
    scores = np.random.default_rng(0).normal(0, 3, (70, 256))
    yield _softmax_call(Values.of(FLOAT32, np.where(np.tri(70, 256, -1), scores, -np.inf)))
    for dtype in FLOATS:
        rows = np.full((5, 67), -np.inf)
        rows[:, 0], rows[0, 40], rows[1, 66], rows[2, 20] = 1, np.nan, np.nan, np.inf
        rows[3, :2], rows[4] = (FORMATS[dtype].largest, -FORMATS[dtype].largest), -1000
        yield _softmax_call(Values.of(dtype, rows))
    yield _softmax_call(Values.of(FLOAT32, np.linspace(-110, 0, 5000)))
    # One running sum would drop every term after the first.
    yield _softmax_call(Values.of(FLOAT32, np.r_[0, np.full(150_000, -18)]))


def _entropy_call(features, labels):
    return {
        "features": features,
        "labels": labels,
        "lossOut": zeros(features.dtype, *features.shape[:1]),
        "backpropOut": zeros(features.dtype, *features.shape),
    }


def _generate_entropy(draw, types):
    first, *rest = draw.shape(min_rank=1)
    shape, dtype = (first, math.prod(rest)), types["features"]
    labels = Values.of(dtype, draw.generator.random(shape))
    return _entropy_call(moderate(_draw_scores(draw, dtype, shape), 1e30), labels)


def _entropy(arguments):
    features, labels = arguments["features"], precise(arguments["labels"])
    dtype, unit = features.dtype, roundoff(features.dtype)
    (shares, share_error), (logarithms, log_error) = _softmax_with_errors(features, 1)
    terms, gradient = labels * logarithms, shares - labels
    rounding = (2 * unit + sum_error(features.shape[1])) * np.abs(terms)
    return {
        "lossOut": near(dtype, -terms.sum(1), (np.abs(labels) * log_error + rounding).sum(1)),
        "backpropOut": near(dtype, gradient, share_error + unit * np.abs(gradient)),
    }


def _normalised(values, rows, epsilon, weight, bias, statistics, centres=True):
    """Results for the output and for `statistics`, the mean and rstd that may be wanted.

    `rows` is values' shape as a matrix. The weight and the bias broadcast against the values.
    """
    x, length = precise(values).reshape(rows), rows[1]

    def average(terms):
        return terms.sum(1, keepdims=True) / length

    mean, mean_error, deviations = 0, 0, x
    if centres:
        mean, mean_error = average(x), sum_error(length + 1) * average(np.abs(x))
        deviations = x - mean
        deviations -= average(deviations)
    rstd = 1 / np.sqrt(average(deviations**2) + epsilon)
    shift = np.where(mean_error == 0, 0, mean_error * rstd)
    relative = sum_error(length) + 8 * roundoff(FLOAT64) + np.minimum(shift, 1) ** 2
    unit, standard = roundoff(values.dtype), deviations * rstd
    # The mean is kept in two parts, whose second may underflow. Five roundings follow.
    error = shift + 2 * unit**2 * np.abs(mean * rstd) + 2.0**-88
    error = (error + np.abs(standard) * (relative + 5 * unit)).reshape(values.shape)
    out = standard.reshape(values.shape) * weight + bias

    def statistic(wanted, exact, bound):
        if wanted is None:
            return None
        bound = bound + unit * np.abs(exact)
        return near(wanted.dtype, exact.reshape(wanted.shape), bound.reshape(wanted.shape))

    return (
        near(values.dtype, out, error * np.abs(weight) + unit * np.abs(out)),
        statistic(statistics[0], mean, mean_error),
        statistic(statistics[1], rstd, rstd * relative),
    )


def _as_rows(shape, row_rank):
    return math.prod(shape[:-row_rank]), math.prod(shape[-row_rank:])


def _or(default, values):
    return np.array(default) if values is None else precise(values)


def _draw_source(draw, dtype, shape):
    if draw.one_in(2):
        return moderate(draw.values(dtype, shape))
    return Values.of(dtype, draw.generator.normal(draw.pick((0, 3, 10_000)), 1, shape))


def _draw_parameter(draw, dtype, shape):
    return dtype and Values.of(dtype, draw.generator.uniform(-2, 2, shape))


def _draw_epsilon(draw):
    return draw.pick((1e-5, 1e-5, 0.0, 0.5))


def _layer_call(
    x, row_rank=1, epsilon=1e-5, weight=None, bias=None, statistics=(FLOAT32, FLOAT32), keep=True
):
    """For LayerNorm, RmsNorm and AddRmsNorm."""
    row, like_x = x.shape[-row_rank:], zeros(x.dtype, *x.shape)
    rows = x.shape[:-row_rank] + (1,) * row_rank * keep
    mean, rstd = (dtype and zeros(dtype, *rows) for dtype in statistics)
    return {
        **dict.fromkeys(("input", "x", "x1"), x),
        **dict.fromkeys(("out", "yOut", "xOut", "x2"), like_x),
        **dict.fromkeys(("eps", "epsilon"), epsilon),
        **dict.fromkeys(("rstdOut", "rstdOutOptional"), rstd),
        "normalizedShape": row,
        "gamma": weight or Values.of(x.dtype, np.ones(row)),
        "weightOptional": weight,
        "biasOptional": bias,
        "meanOutOptional": mean,
    }


def _generate_layer(draw, types):
    shape, dtype = draw.shape(min_rank=1), next(iter(types.values()))
    row_rank = draw.integer(1, len(shape)) if draw.one_in(3) else 1
    call = _layer_call(
        _draw_source(draw, dtype, shape),
        row_rank,
        _draw_epsilon(draw),
        _draw_parameter(draw, types.get("gamma") or types.get("weightOptional"), shape[-row_rank:]),
        _draw_parameter(draw, types.get("biasOptional"), shape[-row_rank:]),
        (types.get("meanOutOptional"), types.get("rstdOut") or types.get("rstdOutOptional")),
        draw.one_in(2),
    )
    return call | {"x2": _draw_source(draw, dtype, shape)} if "x2" in types else call


def _layer_norm(arguments):
    x, names = arguments["input"], ("meanOutOptional", "rstdOutOptional")
    results = _normalised(
        x,
        _as_rows(x.shape, len(arguments["normalizedShape"])),
        arguments["eps"],
        _or(1, arguments["weightOptional"]),
        _or(0, arguments["biasOptional"]),
        [arguments[name] for name in names],
    )
    return dict(zip(("out", *names), results, strict=True))


def _rms_norm(arguments):
    x, gamma = arguments["x"], precise(arguments["gamma"])
    rows, statistics = _as_rows(x.shape, gamma.ndim), (None, arguments["rstdOut"])
    y, _, rstd = _normalised(x, rows, arguments["epsilon"], gamma, 0, statistics, centres=False)
    return {"yOut": y, "rstdOut": rstd}


def _add_rms_norm(arguments):
    x = Values.of(arguments["x1"].dtype, arguments["x1"].to(FLOAT64).array + arguments["x2"].array)
    return _rms_norm(arguments | {"x": x}) | {"xOut": Result(x)}


def _hard_layers():
    ramp, form = np.linspace(-1, 1, 3 * 67).reshape(67, 3).T, FORMATS[FLOAT32]
    # Squares, differences and reciprocals that float32 cannot hold.
    for scale in (form.largest, 1e25, 1e-25, form.smallest_normal / 100, 0):
        yield _layer_call(Values.of(FLOAT32, ramp * scale), epsilon=0.0)
    for dtype in (FLOAT32, FLOAT64):
        # A deviation of one unit in the mean's last place, and none at all.
        steps = 2.0 ** (FORMATS[dtype].digits - 1) + np.arange(5001) % 3
        for row in (steps, np.full(5001, 0.1)):
            yield _layer_call(Values.of(dtype, row), epsilon=0.0, statistics=(dtype, dtype))


def _group_call(x, groups=1, epsilon=1e-5, gamma=None, beta=None, statistics=(FLOAT32, FLOAT32)):
    batch, channels, *rest = x.shape
    return {
        "self": x,
        "gammaOptional": gamma,
        "betaOptional": beta,
        "N": batch,
        "C": channels,
        "HxW": math.prod(rest),
        "group": groups,
        "eps": epsilon,
        "out": zeros(x.dtype, *x.shape),
        "meanOut": zeros(statistics[0], batch, groups),
        "rstdOut": zeros(statistics[1], batch, groups),
    }


def _generate_group(draw, types):
    shape = draw.shape(min_rank=2)
    if len(shape) == 2 and draw.one_in(2):
        shape = (1, *shape)
    channels = shape[1]
    divisors = [n for n in (1, 2, 3, 4, 5, 32, channels) if 0 < n <= channels and channels % n == 0]
    return _group_call(
        _draw_source(draw, types["self"], shape),
        draw.pick(divisors or [1]),
        _draw_epsilon(draw),
        _draw_parameter(draw, types.get("gammaOptional"), channels),
        _draw_parameter(draw, types.get("betaOptional"), channels),
        (types["meanOut"], types["rstdOut"]),
    )


def _group_norm(arguments):
    x, groups, names = arguments["self"], arguments["group"], ("meanOut", "rstdOut")
    spread = (..., *[None] * (x.array.ndim - 2))
    results = _normalised(
        x,
        (arguments["N"] * groups, arguments["C"] // groups * arguments["HxW"]),
        arguments["eps"],
        _or(1, arguments["gammaOptional"])[spread],
        _or(0, arguments["betaOptional"])[spread],
        [arguments[name] for name in names],
    )
    return dict(zip(("out", *names), results, strict=True))


def _mixes(alike, companions=()):
    """`alike` share a dtype. Companions may have float32 beside a 16-bit one, or be optional."""
    mixes = []
    for dtype in FLOATS:
        some = [dict.fromkeys(alike, dtype)]
        for name in companions:
            choices = [{name: dtype}, *[{name: FLOAT32}] * (dtype in HALVES)]
            choices += [{}] * name.endswith("Optional")
            some = [mix | choice for mix in some for choice in choices]
        mixes += some
    return mixes


_MATRIX = zeros(FLOAT32, 2, 3)
_LAYER, _GROUP = _layer_call(_MATRIX), _group_call(zeros(FLOAT32, 2, 6, 5), 3)


def _changed(call, name, *values):
    return [BadCall(f"{name} {value}", (name,), call | {name: value}) for value in values]


def _reshaped(call, name, *shapes):
    return [BadCall(f"{name} {s}", (name,), call | {name: zeros(FLOAT32, *s)}) for s in shapes]


_BAD_LAYERS = [
    *_changed(_LAYER, "eps", math.nan),
    *_changed(_LAYER, "epsilon", -1e-9, math.nan),
    *_changed(_LAYER, "normalizedShape", (), (2,), (1, 2, 3), (-3,)),
    *_reshaped(_LAYER, "gamma", (), (2,), (1, 3), (1, 2, 3)),
    *_reshaped(_LAYER, "x2", (3,)),
    *_reshaped(_LAYER, "weightOptional", (1,), (2, 3)),
    *_reshaped(_LAYER, "biasOptional", (1,), (2, 3)),
]

_BAD_GROUPS = [
    *_changed(_GROUP, "N", 1),
    *_changed(_GROUP, "C", 3),
    *_changed(_GROUP, "HxW", 6, -5),
    *_changed(_GROUP, "group", 0, -3, 4, 2**63 - 1),
    *_changed(_GROUP, "eps", math.nan),
    *_reshaped(_GROUP, "self", (2,)),
    *_reshaped(_GROUP, "gammaOptional", (3,), (6, 1)),
    *_reshaped(_GROUP, "betaOptional", (3,)),
]

_LAYER_MIXES = _mixes(
    ["input", "out"], ["weightOptional", "biasOptional", "meanOutOptional", "rstdOutOptional"]
)

ENTRIES = [
    *(
        Operator(
            name,
            None,
            _generate_softmax,
            partial(_softmax, logarithm),
            _changed(_softmax_call(_MATRIX), "dim", 2, -3, -(2**63)),
            _hard_softmaxes,
            mixes=_mixes(["self"], ["out"]),
            same_bits_everywhere=False,
        )
        for logarithm, name in enumerate(("Softmax", "LogSoftmax"))
    ),
    Operator(
        "SoftmaxCrossEntropyWithLogits",
        None,
        _generate_entropy,
        _entropy,
        [
            *_reshaped(_entropy_call(_MATRIX, _MATRIX), "features", (2,), (2, 3, 1)),
            *_reshaped(_entropy_call(_MATRIX, _MATRIX), "labels", (3,)),
        ],
        mixes=_mixes(["features", "labels", "lossOut", "backpropOut"]),
        same_bits_everywhere=False,
    ),
    *(
        Operator(
            name,
            None,
            _generate_layer,
            reference,
            _BAD_LAYERS,
            _hard_layers,
            mixes=mixes,
            loose_shapes=True,
        )
        for name, reference, mixes in (
            ("RmsNorm", _rms_norm, _mixes(["x", "yOut"], ["gamma", "rstdOut"])),
            (
                "AddRmsNorm",
                _add_rms_norm,
                _mixes(["x1", "x2", "yOut", "xOut"], ["gamma", "rstdOut"]),
            ),
            ("LayerNorm", _layer_norm, _LAYER_MIXES),
            ("FastLayerNorm", _layer_norm, _LAYER_MIXES),
        )
    ),
    Operator(
        "GroupNorm",
        None,
        _generate_group,
        _group_norm,
        _BAD_GROUPS,
        mixes=_mixes(["self", "out"], ["gammaOptional", "betaOptional", "meanOut", "rstdOut"]),
        loose_shapes=True,
    ),
]
