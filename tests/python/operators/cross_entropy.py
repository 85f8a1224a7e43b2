"""The fused cross entropies: of given logits, and of a projection onto a part of the vocabulary."""

import math

import numpy as np
import torch
from torch.nn import functional

from harness.expectations import Fault, Result
from harness.values import HALVES, Values, zeros
from operators.fused_layers import ABSENT, F32, OPTIONAL, arrays, draw_matrix, drawn, fused, within
from operators.layers import blank, wide
from pyacl.dtypes import FLOAT16, FLOAT32, INT32, INT64, UINT8

# A log-softmax is within 64 + d + D roundings, plus two of its own size. Here d and D are below 8.
_LOG_SOFTMAX_ROUNDINGS = 80
_ROUNDINGS = 16


def _generate_entropy(draw, types):
    rows, classes = draw_matrix(draw)
    shape, reduction = (rows, max(classes, 1)), draw.pick(("mean", "sum", "none"))
    ignored = draw.pick((-100, shape[1] // 2))
    target = draw.generator.integers(0, shape[1], rows)
    target[draw.generator.random(rows) < draw.pick((0, 0.3))] = ignored
    losses = rows if reduction == "none" else 1
    return (
        drawn(draw, types, -4, 4, x=shape, logProbOut=shape, xGradOut=shape)
        | drawn(draw, types, lossOut=losses, gradLoss=losses)
        | drawn(draw, types, -9, 0, logProb=shape)
        | drawn(draw, types, 0.1, 1, weightOptional=shape[1])
        | {"target": Values.of(INT64, target), "reduction": reduction, "ignoreIndex": ignored}
        | {"labelSmoothing": draw.pick((0.0, 0.0, 0.25)), "lseSquareScaleForZloss": 0.0}
        | {"returnZloss": False}
    )


def _bad_target(call, classes):
    target = call["target"].array
    return Fault.find(Values(INT64, np.where(target == call["ignoreIndex"], 0, target)), classes)


def _loss(call, logs):
    """Linear in `logs`, with no positive coefficient."""
    target, weight = torch.tensor(call["target"].array), wide(call["weightOptional"])
    weight = torch.ones(logs.shape[1], dtype=torch.float64) if weight is None else weight
    counts, smoothing = target != call["ignoreIndex"], call["labelSmoothing"]
    losses = (1 - smoothing) * functional.nll_loss(
        logs, target, weight, ignore_index=call["ignoreIndex"], reduction="none"
    )
    if smoothing:
        losses = losses - smoothing * (logs * weight).mean(1).where(counts, 0)
    if call["reduction"] == "none":
        return losses
    return losses.sum(0, True) / (
        weight[target[counts]].sum() if call["reduction"] == "mean" else 1
    )


def _entropy(call):
    if fault := _bad_target(call, call["x"].shape[1]):
        return fault
    logs = wide(call["x"]).log_softmax(1)
    roundings = _LOG_SOFTMAX_ROUNDINGS + _ROUNDINGS
    return {
        "logProbOut": within(call["logProbOut"], logs, logs - 1, _LOG_SOFTMAX_ROUNDINGS),
        "lossOut": within(call["lossOut"], _loss(call, logs), _loss(call, logs - 1), roundings),
    }


def _entropy_gradient(call):
    logs = wide(call["logProb"])
    if fault := _bad_target(call, logs.shape[1]):
        return fault
    (slopes,) = torch.func.vjp(lambda each: _loss(call, each), logs)[1](wide(call["gradLoss"]))
    slopes[call["target"].array == call["ignoreIndex"]] = 0
    through_sum = logs.exp() * slopes.sum(1, keepdim=True)
    magnitude = slopes.abs() + through_sum.abs()
    return within(call["xGradOut"], slopes - through_sum, magnitude, _ROUNDINGS)


def _masked_classes():
    x = Values.of(FLOAT32, [[1, -np.inf, 2], [0, 3, -np.inf]])
    yield {
        **{"x": x, "target": Values.of(INT64, [2, -100]), "reduction": "mean"},
        **{"ignoreIndex": -100, "labelSmoothing": 0.0, "lseSquareScaleForZloss": 0.0},
        **{"returnZloss": False, "lossOut": zeros(FLOAT32, 1), "logProbOut": x},
    }


def _on_grid(draw, dtype, shape):
    """Multiples of 1/16, whose products add up exactly. So the logits round alike everywhere."""
    return Values.of(dtype, draw.generator.integers(-8, 9, shape) / 16)


def _generate_projection(draw, types):
    tokens, words = draw_matrix(draw, 600, 2000)
    words, depth = max(words, 1), draw.pick((16, 16, 1, 37))
    first, packed = draw.pick((0, 500)), -(-tokens // 8)
    vectors = ("logitsMaxLocalOut", "sumExpLogitsLocalOut", "predictedLogitsLocalOut")
    indices = {
        "target": draw.generator.integers(first - words, first + 2 * words, tokens),
        "maskedTarget": draw.generator.integers(0, words, tokens),
        "targetMask": draw.generator.integers(0, 256, packed + draw.integer(0, 1)),
    }
    return (
        {name: Values.of(types[name], each) for name, each in indices.items() if name in types}
        | drawn(draw, types, **dict.fromkeys((*vectors, "grad", "logitsMaxOptional"), tokens))
        | drawn(draw, types, 1, 9, sumExpLogitsOptional=tokens)
        | drawn(draw, types, 0, 1, softmaxOptional=(tokens, words))
        | drawn(draw, types, vocabParallelLogitsOutOptional=(tokens, words))
        | drawn(draw, types, inputGradOut=(tokens, depth), weightGradOut=(words, depth))
        | {
            "input": _on_grid(draw, types["input"], (tokens, depth)),
            "weight": _on_grid(draw, types["weight"], (words, depth)),
            "vocabStartIndex": first,
            "vocabEndIndex": first + draw.pick((words - 1, words // 2)),
            "labelSmoothing": 0.0,
            "targetMaskOut": zeros(UINT8, packed),
            "maskedTargetOut": blank(types.get("target"), (tokens,)),
        }
    )


def _logits(call):
    x, weight = arrays(call, "input", "weight")
    return Values.of(call["input"].dtype, x @ weight.T)


def _max_sum(call):
    logits, target = _logits(call), call["target"]
    is_elsewhere = (target.array < call["vocabStartIndex"]) | (target.array > call["vocabEndIndex"])
    local = Values.of(target.dtype, ~is_elsewhere * (target.array - call["vocabStartIndex"]))
    if fault := Fault.find(local, logits.shape[1]):
        return fault
    largest = logits.array.max(1).astype(np.float64)
    shifted = logits.array - largest[:, None]
    own = np.where(is_elsewhere, 0, shifted[np.arange(len(largest)), local.array])
    total = np.exp(shifted).sum(1)
    return {
        "logitsMaxLocalOut": within(call["logitsMaxLocalOut"], largest, 0, 0),
        "sumExpLogitsLocalOut": within(call["sumExpLogitsLocalOut"], total, total, 4),
        "predictedLogitsLocalOut": within(call["predictedLogitsLocalOut"], own, 0, 0),
        "targetMaskOut": Result(Values(UINT8, ~np.packbits(~is_elsewhere, bitorder="little"))),
        "maskedTargetOut": Result(local),
        "vocabParallelLogitsOutOptional": within(
            call["vocabParallelLogitsOutOptional"], logits.array, 0, 0
        ),
    }


def _target_beyond_the_weight():
    vectors = ("logitsMaxLocalOut", "sumExpLogitsLocalOut", "predictedLogitsLocalOut")
    yield {
        **{"input": zeros(FLOAT16, 2, 4), "weight": zeros(FLOAT16, 3, 4)},
        **{"target": Values.of(INT64, [11, 13]), "vocabStartIndex": 10, "vocabEndIndex": 13},
        **{"targetMaskOut": zeros(UINT8, 1), "maskedTargetOut": zeros(INT64, 2)},
        **dict.fromkeys(vectors, zeros(FLOAT32, 2)),
    }


def _softmax(logits, largest, total):
    """With a magnitude that allows for the rounding of the exponent."""
    shifted = logits - largest[:, None]
    shares = np.exp(shifted) / total[:, None]
    return shares, shares * (1 + np.abs(shifted))


def _generate_from_sums(draw, types):
    shape = draw_matrix(draw)
    return (
        drawn(draw, types, **dict.fromkeys(("logitsMax", "predictedLogits", "lossOut"), shape[0]))
        | drawn(draw, types, 1, 99, sumExpLogits=shape[0])
        | drawn(draw, types, vocabParallelLogitsOptional=shape, softMaxOutOptional=shape)
        | {"labelSmoothing": 0.0}
    )


def _from_sums(call):
    names = ("logitsMax", "sumExpLogits", "predictedLogits", "vocabParallelLogitsOptional")
    largest, total, own, logits = arrays(call, *names)
    results = {"lossOut": within(call["lossOut"], np.log(total) - own, np.log(total), 2)}
    if logits is not None:
        softmax = _softmax(logits, largest, total)
        results["softMaxOutOptional"] = within(call["softMaxOutOptional"], *softmax, 4)
    return results


def _projection_gradients(call):
    x, weight, gradient, shares = arrays(call, "input", "weight", "grad", "softmaxOptional")
    if fault := Fault.find(call["maskedTarget"], len(weight)):
        return fault
    sizes = shares
    if shares is None:
        statistics = arrays(call, "logitsMaxOptional", "sumExpLogitsOptional")
        shares, sizes = _softmax(_logits(call).array, *statistics)
    is_here = np.unpackbits(call["targetMask"].array, bitorder="little")[: len(x), None] == 0
    one_hot = is_here & (call["maskedTarget"].array[:, None] == np.arange(len(weight)))
    slopes = (shares - one_hot) * gradient[:, None]
    sizes = (sizes + one_hot) * np.abs(gradient[:, None])
    return {
        name: within(call[name], left @ right, size @ np.abs(right), len(right) + _ROUNDINGS)
        for name, left, size, right in (
            ("inputGradOut", slopes, sizes, weight),
            ("weightGradOut", slopes.T, sizes.T, x),
        )
    }


_SEVEN = [(7,)]
_MAYBE_F32 = [FLOAT32, None]
_ENTROPY_TYPES = {"target": [INT64], "weightOptional": _MAYBE_F32} | dict.fromkeys(
    ("zlossOutOptional", "lseForZlossOutOptional", "gradZlossOptional", "lseForZlossOptional"),
    ABSENT,
)
_BAD_ENTROPIES = {
    "target": _SEVEN,
    "weightOptional": _SEVEN,
    "reduction": ["Mean"],
    "labelSmoothing": [-0.1, 1.5, math.nan],
    "lseSquareScaleForZloss": [0.5],
}
_BAD_PROJECTIONS = {"input": _SEVEN, "weight": [(7,), (45, 7)]}

ENTRIES = [
    fused(
        "CrossEntropyLoss",
        _generate_entropy,
        _entropy,
        _BAD_ENTROPIES | {"x": [(45,), (3, 0)], "returnZloss": [True]},
        _ENTROPY_TYPES,
        hard_calls=_masked_classes,
        indices="target",
        loose_shapes=True,
    ),
    fused(
        "CrossEntropyLossGrad",
        _generate_entropy,
        _entropy_gradient,
        _BAD_ENTROPIES | {"gradLoss": _SEVEN},
        _ENTROPY_TYPES,
        indices="target",
    ),
    fused(
        "FusedLinearOnlineMaxSum",
        _generate_projection,
        _max_sum,
        _BAD_PROJECTIONS | {"target": _SEVEN, "vocabStartIndex": [-1], "vocabEndIndex": [-1]},
        dict.fromkeys(("logitsMaxLocalOut", "sumExpLogitsLocalOut", "predictedLogitsLocalOut"), F32)
        | dict.fromkeys(("target", "maskedTargetOut"), (INT64, INT32))
        | {"targetMaskOut": [UINT8], "vocabParallelLogitsOutOptional": OPTIONAL, "among": HALVES}
        | {"keep": lambda own: own["target"] == own["maskedTargetOut"]},
        hard_calls=_target_beyond_the_weight,
    ),
    fused(
        "FusedCrossEntropyLossWithMaxSum",
        _generate_from_sums,
        _from_sums,
        {"sumExpLogits": _SEVEN, "labelSmoothing": [0.5], "inputOptional": _SEVEN}
        | {"vocabParallelLogitsOptional": [(7, 45), None]},
        dict.fromkeys(("logitsMax", "sumExpLogits", "predictedLogits", "lossOut"), F32)
        | {"inputOptional": ABSENT, "weightOptional": ABSENT}
        | {"vocabParallelLogitsOptional": OPTIONAL, "softMaxOutOptional": _MAYBE_F32}
        | {"keep": lambda own: len(own) != 5},
    ),
    fused(
        "FusedLinearCrossEntropyLossGrad",
        _generate_projection,
        _projection_gradients,
        _BAD_PROJECTIONS
        | {
            "grad": _SEVEN,
            "targetMask": [(0,)],
            "softmaxOptional": _SEVEN,
            "labelSmoothing": [0.5],
        },
        dict.fromkeys(("logitsMaxOptional", "sumExpLogitsOptional", "softmaxOptional"), _MAYBE_F32)
        | {"grad": F32, "targetMask": [UINT8], "maskedTarget": [INT64, INT32], "among": HALVES}
        | {"keep": lambda own: "softmaxOptional" in own or len(own) == 9},
        indices="maskedTarget",
    ),
]
