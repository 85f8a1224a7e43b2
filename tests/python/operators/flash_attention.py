"""Attention for training, and its gradients."""

import itertools
import math
from functools import partial

import numpy as np
import torch

from harness.case import typed_names
from harness.expectations import Result
from harness.values import FORMATS, Values
from operators.bounds import saving_error
from operators.layers import Bounded, blank, close_results, layer_operator, numbers, wide
from pyacl.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, UINT8

_DTYPES = (FLOAT32, FLOAT16, BFLOAT16)
_MASKS = ("attenMaskOptional", "dropMaskOptional")
_STATISTICS = ("softmaxMaxOutOptional", "softmaxSumOutOptional", "softmaxMax", "softmaxSum")
# Where each layout has the dimensions of BNSD. H is N and D as one.
_ORDERS = {"BNSD": (0, 1, 2, 3), "BSND": (0, 2, 1, 3), "BSH": (0, 2, 1, 3), "SBH": (2, 0, 1, 3)}


def _laid_out(layout, tensor):
    tensor = tensor.permute(_ORDERS[layout])
    return tensor.flatten(2) if len(layout) == 3 else tensor


def _as_bnsd(layout, values, heads):
    tensor = wide(values)
    if len(layout) == 3:
        tensor = tensor.unflatten(2, (heads, tensor.shape[2] // heads))
    return tensor.permute(*np.argsort(_ORDERS[layout]))


def _draw_sizes(draw):
    """B, H, N / H, S and T. Large shapes make several groups of heads, and blocks of queries."""
    shape = draw.shape()
    if math.prod(shape) > 50_000:
        return draw.pick(((2, 3, 1, 256, 600), (5, 1, 2, 140, 256), (1, 2, 2, 301, 263)))
    lengths = [min(size, 150) for size in (*shape, 1, 1)[:2]]
    return draw.integer(1, 2), draw.integer(1, 2), draw.integer(1, 3), *lengths


def _generate(draw, types):
    batch, key_heads, sharing, length, keys = _draw_sizes(draw)
    heads, layout = key_heads * sharing, draw.pick(list(_ORDERS))
    size, value_size = draw.pick(((8, 8), (16, 16), (5, 19)))
    scores = (batch, heads, length, keys)

    def tensor(name, *shape):
        shape = _laid_out(layout, torch.empty(batch, *shape)).shape
        return numbers(draw, types.get(name), tuple(shape), -1, 1)

    arguments = {
        **{name: tensor(name, heads, length, size) for name in ("query", "dqOut")},
        **{name: tensor(name, key_heads, keys, size) for name in ("key", "dkOut")},
        **{name: tensor(name, key_heads, keys, value_size) for name in ("value", "dvOut")},
        **{
            name: tensor(name, heads, length, value_size)
            for name in ("attentionOut", "attentionIn", "dy")
        },
        **{name: blank(types.get(name), (*scores[:3], 8)) for name in _STATISTICS[:2]},
        **{
            name: numbers(draw, types.get(name), (*scores[:3], 8), 1, 3) for name in _STATISTICS[2:]
        },
        "prefixOptional": draw.pick((None, ())),
        "scaleValue": draw.pick((0.25, 1.0)),
        "keepProb": 1.0,
        "preTokens": draw.pick((2**63 - 1, 0, 5, 100, -2)),
        "nextTokens": draw.pick((2**31 - 1, 0, 3, -1)),
        "headNum": heads,
        "inputLayout": layout,
        "innerPrecise": 0,
        "sparseMode": 0,
    }
    if dtype := types.get("attenMaskOptional"):
        hidden = draw.generator.random(draw.broadcastable_to(scores)) < draw.pick((0.2, 0.9))
        arguments |= {
            "attenMaskOptional": Values.of(dtype, hidden),
            "sparseMode": draw.integer(0, 4),
        }
    if "dropMaskOptional" in types:
        bits = draw.generator.integers(0, 256, -(-math.prod(scores) // 128) * 16)
        arguments |= {"dropMaskOptional": Values.of(UINT8, bits), "keepProb": 0.75}
    return arguments


def _hidden(arguments, length, keys):
    mode, mask = arguments["sparseMode"], arguments["attenMaskOptional"]
    if mode < 2:
        return wide(mask) != 0 if mask else torch.tensor(False)
    ahead = torch.arange(keys) - torch.arange(length)[:, None] - (0 if mode == 2 else keys - length)
    if mode < 4:
        return ahead > 0
    return (ahead > arguments["nextTokens"]) | (-ahead > arguments["preTokens"])


def _scores(arguments):
    """The scores and their dropout factors; and query, key and value, all for each query head."""
    layout, heads = arguments["inputLayout"], arguments["headNum"]
    query = _as_bnsd(layout, arguments["query"], heads)
    width = arguments["key"].shape[-1] // query.shape[3]
    key, value = (_as_bnsd(layout, arguments[name], width) for name in ("key", "value"))
    inputs = [each.requires_grad_() for each in (query, key, value)]
    key, value = (each.repeat_interleave(heads // each.shape[1], 1) for each in (key, value))
    scores = arguments["scaleValue"] * query @ key.mT
    scores = scores.masked_fill(_hidden(arguments, *scores.shape[2:]), -math.inf)
    factors = 1
    if mask := arguments["dropMaskOptional"]:
        bits = np.unpackbits(mask.array[None], axis=0, bitorder="little").flatten()[
            : scores.numel()
        ]
        factors = torch.from_numpy(bits / arguments["keepProb"]).reshape(scores.shape)
    return scores, factors, value, inputs


def _magnitudes(arguments, inputs):
    """Leaves of |query|, |key| and |value|; their scores; and |value| for each query head."""
    query, key, value = leaves = [each.detach().abs().requires_grad_() for each in inputs]
    key, value = (
        each.repeat_interleave(query.shape[1] // each.shape[1], 1) for each in (key, value)
    )
    return leaves, abs(arguments["scaleValue"]) * query @ key.mT, value


def _largest_in_each_row(scores):
    """A score's absolute error is its weight's relative one."""
    return torch.nn.functional.pad(scores.detach(), (0, 1)).amax(3, keepdim=True)


@torch.no_grad()
def _forward(arguments):
    scores, factors, value, inputs = _scores(arguments)
    _, large_scores, large_values = _magnitudes(arguments, inputs)
    growth = 1 + _largest_in_each_row(large_scores)
    lowest = -FORMATS[FLOAT32].largest
    peaks = torch.nn.functional.pad(scores, (0, 1), value=lowest).amax(3, keepdim=True)
    weights = (scores - peaks).exp()
    sums = weights.sum(3, keepdim=True)
    out = _laid_out(arguments["inputLayout"], (weights * factors) @ value / sums.clamp(min=1))
    magnitude = growth * (weights * factors) @ large_values / sums.clamp(min=1)
    # The peak of a row without keys must be exact, and must not widen the others' bound.
    peaks, sums = (each.expand(-1, -1, -1, 8) for each in (peaks, sums))
    results = close_results(
        arguments,
        "query",
        1,
        attentionOut=Bounded(out, _laid_out(arguments["inputLayout"], magnitude)),
        softmaxMaxOutOptional=Bounded(peaks.masked_fill(sums == 0, math.inf), growth),
        softmaxSumOutOptional=Bounded(sums, growth * sums),
    )
    if bounded := results.get(_STATISTICS[0]):
        results[_STATISTICS[0]] = Result(Values.of(FLOAT32, peaks.numpy()), bounded.tolerance)
    return results


def _backward(arguments):
    layout, heads = arguments["inputLayout"], arguments["headNum"]
    scores, factors, value, inputs = _scores(arguments)
    gradient, output = (_as_bnsd(layout, arguments[name], heads) for name in ("dy", "attentionIn"))
    peaks, sums = (wide(arguments[name])[..., :1] for name in _STATISTICS[2:])
    weights = (scores - peaks).exp() / sums
    own = (weights * factors) @ value * gradient
    mean = (gradient * output).sum(3, keepdim=True)
    if (dtype := arguments["attentionIn"].dtype) != FLOAT32:
        # The recomputed output counts, as far as the given one may be its rounding.
        error = saving_error(dtype) * (gradient * output).abs().sum(3, keepdim=True)
        mean = own.detach().sum(3, keepdim=True).clamp(mean - error, mean + error)
    # The statistics are given, so the second term stands for what would flow through them.
    loss = own.sum() - (weights * mean).sum()
    leaves, large_scores, large_values = _magnitudes(arguments, inputs)
    growth = 1 + _largest_in_each_row(large_scores) + (peaks + sums.log()).abs()
    large_weights = (growth * weights).detach()
    large_mean = (gradient * output).abs().sum(3, keepdim=True)
    of_scores = large_weights * (gradient.abs() @ large_values.detach().mT * factors + large_mean)
    large_loss = (of_scores * large_scores).sum() + (
        (large_weights * factors) @ large_values * gradient.abs()
    ).sum()
    gradients, magnitudes = (
        [_laid_out(layout, each) for each in torch.autograd.grad(*pair)]
        for pair in ((loss, inputs), (large_loss, leaves))
    )
    exact = dict(zip(("dqOut", "dkOut", "dvOut"), map(Bounded, gradients, magnitudes), strict=True))
    return close_results(arguments, "query", max(scores.shape[2:]), **exact)


def _accepts(types):
    allowed = {"attenMaskOptional": (BOOL, UINT8), "dropMaskOptional": (UINT8,)}
    allowed |= dict.fromkeys(_STATISTICS, (FLOAT32,))
    allowed |= dict.fromkeys(("key", "value"), (types["query"],))
    return all(dtype in allowed.get(name, _DTYPES) for name, dtype in types.items())


def _mixes(operator):
    names = [n for n in typed_names(operator) if n in _STATISTICS or not n.endswith("Optional")]
    for dtype, *masks in itertools.product(_DTYPES, (BOOL, UINT8, None), (None, UINT8)):
        mix = {name: FLOAT32 if name in _STATISTICS else dtype for name in names}
        yield mix | {name: mask for name, mask in zip(_MASKS, masks, strict=True) if mask}


_BAD = {
    "key": [(2, 2)],
    "value": [(2, 2)],
    "paddingMaskOptional": [(1,)],
    "dropMaskOptional": [Values.of(UINT8, [255])],
    "prefixOptional": [(1,)],
    "keepProb": [0.0, 0.5, 1.5, math.nan],
    "headNum": [0, 77, 2**62],
    "inputLayout": ["TND", ""],
    "innerPrecise": [4],
    "sparseMode": [-1, 5],
}

ENTRIES = [
    layer_operator(
        name, _generate, reference, _BAD | bad, accepts=_accepts, candidates=partial(_mixes, name)
    )
    for name, reference, bad in (
        ("FlashAttentionScore", _forward, {"realShiftOptional": [(1,)]}),
        ("FlashAttentionScoreGrad", _backward, {"pseShiftOptional": [(1,)], "softmaxSum": [(7,)]}),
    )
]
