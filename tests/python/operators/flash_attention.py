"""Attention for training, and its gradients, in all versions."""

import math
from functools import partial
from random import Random

import numpy as np

from harness.case import parameters, typed_names
from harness.draw import Draw
from harness.values import Values
from operators.flash_reference import backward, forward
from operators.heads import draw_ends, laid_out, packed_rows
from operators.layers import blank, layer_operator, numbers
from pyacl.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, UINT8

_DTYPES = (FLOAT32, FLOAT16, BFLOAT16)
_STATISTICS = ("softmaxMaxOutOptional", "softmaxSumOutOptional", "softmaxMax", "softmaxSum")
_BIASES = ("realShiftOptional", "pseShiftOptional")
_ROPE = ("queryRopeOptional", "keyRopeOptional", "dqRopeOutOptional", "dkRopeOutOptional")
_SINKS = ("sinkOptional", "dsinkOutOptional")


def _layouts(operator):
    if "actualSeqQLenOptional" not in parameters(operator):
        return ("BNSD", "BSND", "BSH", "SBH")
    return ("TND", "TND", "BNSD", "SBH") if "seed" in parameters(operator) else ("TND",)


def _draw_sizes(draw):
    """B, H, N / H, S and T. Large shapes make several groups of heads, and blocks of queries."""
    shape = draw.shape()
    if math.prod(shape) > 50_000:
        return draw.pick(((2, 3, 1, 130, 300), (5, 1, 2, 140, 130), (1, 2, 2, 301, 263)))
    lengths = [min(size, 150) for size in (*shape, 1, 1)[:2]]
    return draw.integer(1, 2), draw.integer(1, 2), draw.integer(1, 3), *lengths


def _draw_mask(draw, dtype, scores, key_counts, modes):
    is_packed = len(scores) == 2
    mode = draw.pick([each for each in modes if each != 5 or not is_packed])
    if not dtype:
        return {"sparseMode": mode}
    shape = (scores[0] + 1, scores[1]) if is_packed else draw.broadcastable_to(scores)
    return {
        "attenMaskOptional": Values.of(dtype, draw.generator.random(shape) < draw.pick((0.2, 0.9))),
        "sparseMode": mode,
        "prefixOptional": tuple(draw.integer(0, each) for each in key_counts) if mode > 4 else (),
    }


def _generate(operator, draw, types, sizes=None, bias_rows=None):
    batch, key_heads, sharing, length, keys = sizes or _draw_sizes(draw)
    heads, layout = key_heads * sharing, draw.pick(_layouts(operator))
    size, value_size = draw.pick(((8, 8), (16, 16), (5, 19)))
    bias = next((types[name] for name in _BIASES if name in types), None)
    kind = draw.integer(0, 3 if bias == FLOAT32 else 1) if "pseType" in parameters(operator) else 1
    is_compressed = bias and kind < 2 and (layout == "TND" or bias_rows)
    is_square = is_compressed or (bias and kind > 1)
    keys = length if is_square else keys
    call, scores, key_counts = {}, (batch, heads, length, keys), [keys] * batch
    if layout == "TND":
        ends = draw_ends(draw, draw.integer(1, 4), length)
        key_ends = ends if is_square else draw_ends(draw, len(ends), keys)
        call = {"actualSeqQLenOptional": ends, "actualSeqKvLenOptional": key_ends}
        batch, scores = 1, (length, keys)
        key_counts = [each.stop - each.start for each in packed_rows(key_ends)]

    if is_compressed:
        # Only the last row counts, and the others need not cost time.
        rows = np.zeros((draw.pick((1, len(key_counts))), heads, 1024, keys + 1), np.float32)
        rows[:, :, -1] = numbers(draw, bias, rows[:, :, -1].shape).array
        bias = Values(bias, rows.astype(bias.host))
    elif is_square:
        bias = numbers(draw, bias, draw.pick(((heads,), (len(key_counts), heads))), 0, 0.2)
    else:
        bias = numbers(draw, bias, draw.broadcastable_to(scores))
    modes = (0, 2, 3) if is_compressed else range(7)
    call |= _draw_mask(draw, types.get("attenMaskOptional"), scores, key_counts, modes)

    def tensors(names, *shape):
        shape = laid_out(layout, np.empty((batch, *shape))).shape
        return {name: numbers(draw, types.get(name), shape, -1, 1) for name in names}

    statistics = (length, heads, 8) if layout == "TND" else (batch, heads, length, 8)
    mask_bytes = -(-batch * heads * length * keys // 128) * 16
    is_seeded = "seed" in parameters(operator) and draw.one_in(3)
    return call | {
        **tensors(("query", "dqOut"), heads, length, size),
        **tensors(("key", "dkOut"), key_heads, keys, size),
        **tensors(("value", "dvOut"), key_heads, keys, value_size),
        **tensors(("attentionOut", "attentionIn", "dy"), heads, length, value_size),
        **tensors(_ROPE[::2], heads, length, 4),
        **tensors(_ROPE[1::2], key_heads, keys, 4),
        **{name: numbers(draw, types.get(name), (heads,), -2, 3) for name in _SINKS},
        **{name: blank(types.get(name), statistics) for name in _STATISTICS[:2]},
        **{name: numbers(draw, types.get(name), statistics, 1, 3) for name in _STATISTICS[2:]},
        **dict.fromkeys(_BIASES, bias),
        "dpseOutOptional": bias and blank(types.get("dpseOutOptional"), bias.shape),
        **{f"{name}StartIdxOptional": draw.pick((None, (), (7,))) for name in ("q", "kv")},
        "dropMaskOptional": numbers(draw, types.get("dropMaskOptional"), (mask_bytes,), 0, 256),
        "keepProb": 0.75 if is_seeded or "dropMaskOptional" in types else 1.0,
        "scaleValue": draw.pick((0.25, 1.0)),
        "preTokens": draw.pick((2**63 - 1, 2**31 - 1, 0, 5, 100, -2)),
        "nextTokens": draw.pick((2**31 - 1, 2**31 - 1, 0, 3, -1)),
        "headNum": heads,
        "inputLayout": layout,
        "softmaxLayout": draw.pick(("", "same_as_input")),
        "pseType": kind,
        "seed": draw.integer(0, 99),
        "offset": 4 * draw.integer(0, 9),
        "innerPrecise": 0,
        "outDtype": 0,
    }


def _accepts(types):
    allowed = {"attenMaskOptional": (BOOL, UINT8), "dropMaskOptional": (UINT8,)}
    allowed |= dict.fromkeys((*_STATISTICS, *_SINKS), (FLOAT32,))
    allowed |= dict.fromkeys(("key", "value", *_ROPE[:2]), (types["query"],))
    return all(dtype in allowed.get(name, _DTYPES) for name, dtype in types.items())


def _mixes(operator):
    """Nothing optional, each option with a mask and with dropout, and everything at once."""
    names = typed_names(operator)
    for dtype, mask in zip(_DTYPES, (BOOL, UINT8, BOOL), strict=True):
        plain = {name: dtype for name in names if not name.endswith("Optional")}
        plain |= dict.fromkeys(_STATISTICS, FLOAT32)
        masked, dropped = {"attenMaskOptional": mask}, {"dropMaskOptional": UINT8}
        rope, sinks = dict.fromkeys(_ROPE, dtype), dict.fromkeys(_SINKS, FLOAT32)
        with_bias = (*_BIASES, "dpseOutOptional")
        biases = [masked | dict.fromkeys(with_bias, each) for each in (dtype, FLOAT32)]
        options = [{}, masked, dropped, masked | dropped, rope, sinks, masked | sinks, *biases]
        for option in (*options, biases[1] | dropped | rope | sinks):
            yield {name: each for name, each in (plain | option).items() if name in names}


def _long_calls(operator):
    """More queries than a compressed bias has rows."""
    types = next(mix for mix in _mixes(operator) if mix.keys() & set(_BIASES))
    yield _generate(operator, Draw(Random(0), None), types, (1, 1, 1, 1030, 1030), bias_rows=1024)


def _entry(operator):
    is_packed = _layouts(operator) == ("TND",)
    bad = {
        "key": [(2, 2)],
        "value": [(2, 2)],
        **{name: [(1,)] for name in ("paddingMaskOptional", "dScaleQOptional", "keyRopeOptional")},
        **{name: [(77,)] for name in (*_BIASES, *_SINKS, "softmaxSum", "dqRopeOutOptional")},
        "dropMaskOptional": [Values.of(UINT8, [[255]] if "TND" in _layouts(operator) else [255])],
        "actualSeqQLenOptional": [(-1,), (10**6,)],
        "actualSeqKvLenOptional": [(1,) * 9, *([None, (2, 1)] if is_packed else [])],
        "keepProb": [0.0, 1.5, math.nan, *([] if "seed" in parameters(operator) else [0.5])],
        "headNum": [0, 77, 2**62],
        "inputLayout": ["NTD", "", "BNSD" if is_packed else "NSD"],
        "softmaxLayout": ["NTD"],
        "innerPrecise": [4],
        "sparseMode": [-1, 7, *([5] if is_packed else [])],
        "pseType": [-1, 4],
    }
    return layer_operator(
        operator,
        partial(_generate, operator),
        backward if "Grad" in operator else forward,
        {name: values for name, values in bad.items() if name in parameters(operator)},
        accepts=_accepts,
        candidates=partial(_mixes, operator),
        hard_calls=partial(_long_calls, operator) if operator == "FlashAttentionScore" else tuple,
    )


_VERSIONS = ("", "V2", "V3", "V4", "V5")
ENTRIES = [
    _entry(f"FlashAttention{name}{version}")
    for name, count in (
        ("Score", 4),
        ("ScoreGrad", 4),
        ("VarLenScore", 5),
        ("UnpaddingScoreGrad", 5),
    )
    for version in _VERSIONS[:count]
]
