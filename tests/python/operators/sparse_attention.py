"""The indexer that chooses each query's keys, and attention over the chosen ones."""

import math

import numpy as np
import torch

from harness.expectations import Result
from harness.values import FORMATS, Values
from operators.attention_parts import of_one_dtype
from operators.bounds import near
from operators.heads import packed_rows
from operators.layers import Bounded, blank, close_results, numbers
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32

_LENGTHS = ("actualSeqLengthsQueryOptional", "actualSeqLengthsKeyOptional")
_TABLE = "blockTableOptional"
_STATISTICS = ("softmaxMaxOutOptional", "softmaxSumOutOptional")
_ROPE = ("queryRopeOptional", "keyRopeOptional")
_LOWEST = -FORMATS[FLOAT32].largest


def _draw_batch(draw, types):
    """The arguments that both operators have, and the sizes before the query's and key's heads."""
    count = math.prod(draw.shape())
    batch, length = draw.integer(1, 3), 0 if count == 0 else draw.integer(1, 6)
    length, keys = (30, 600) if count > 50_000 else (length, draw.integer(1, 70))
    layout = draw.pick(("BSND", "TND")) if _LENGTHS[0] in types else "BSND"
    lengths = [draw.generator.integers(0, most + 1, batch) for most in (length, keys)]
    queries, cache = (batch, length), (batch, keys)
    call = {"layoutQuery": layout, "layoutKey": "PA_BSND" if _TABLE in types else layout}
    if layout == "TND":
        lengths[0], queries = lengths[0].cumsum(), (batch * length,)
    if _TABLE in types:
        cache = (draw.integer(1, 9), draw.pick((1, 16, 48)))
        table = draw.generator.integers(0, cache[0], (batch, -(-keys // cache[1])))
        call[_TABLE] = Values.of(INT32, table)
    elif layout == "TND":
        lengths[1], cache = lengths[1].cumsum(), (batch * keys,)
    call |= {
        n: Values.of(INT32, each) for n, each in zip(_LENGTHS, lengths, strict=True) if n in types
    }
    call |= dict.fromkeys(("preTokens", "nextTokens"), 2**63 - 1)
    return call | {"sparseMode": draw.pick((0, 3))}, queries, cache


def _visible_rows(call):
    """For each query that is no padding: its number, and the numbers of the keys that it sees."""
    lengths, key_lengths = (call[name] and call[name].array.tolist() for name in _LENGTHS)
    if call["layoutQuery"] == "TND":
        sequences = [range(each.start, each.stop) for each in packed_rows(lengths)]
    else:
        batch, length = call["query"].shape[:2]
        lengths = lengths or [length] * batch
        sequences = [range(b * length, b * length + n) for b, n in enumerate(lengths)]
    for number, queries in enumerate(sequences):
        if call["layoutKey"] == "TND":
            rows = np.arange(call["key"].shape[0])[packed_rows(key_lengths)[number]]
        else:
            size = call["key"].shape[1]
            blocks = call[_TABLE].array[number] if call[_TABLE] else np.array([number])
            rows = (blocks[:, None] * size + np.arange(size)).reshape(-1)
            rows = rows[: key_lengths[number] if key_lengths else None]
        for query in queries:
            later = queries.stop - 1 - query if call["sparseMode"] == 3 else 0
            yield query, rows[: max(len(rows) - later, 0)]


def _flat(values, kept):
    """All but the last `kept` dimensions as one."""
    shape = values.shape
    return values.array.astype(np.float64).reshape(math.prod(shape[:-kept]), *shape[-kept:])


def _generate_indexer(draw, types):
    """Small whole numbers make every score exact, and so the order of the keys."""
    call, queries, cache = _draw_batch(draw, types)
    heads, size, wanted = draw.pick((1, 3, 8)), draw.pick((1, 5, 32)), draw.pick((1, 8, 50))
    shapes = {
        "query": (*queries, heads, size),
        "key": (*cache, 1, size),
        "weights": (*queries, heads),
    }
    return call | {
        **{n: Values.of(types[n], draw.generator.integers(-4, 5, s)) for n, s in shapes.items()},
        "sparseCount": wanted,
        "returnValues": "sparseValuesOutOptional" in types,
        **{
            name: blank(types.get(name), (*queries, 1, wanted))
            for name in ("sparseIndicesOut", "sparseValuesOutOptional")
        },
    }


def _indexer(call):
    queries, keys, weights = (
        _flat(call["query"], 2),
        _flat(call["key"], 1),
        _flat(call["weights"], 1),
    )
    shape = (len(queries), call["sparseCount"])
    indices, best = np.full(shape, -1), np.full(shape, -np.inf)
    for number, rows in _visible_rows(call):
        scores = weights[number] @ np.maximum(queries[number] @ keys[rows].T, 0)
        chosen = np.argsort(-scores, kind="stable")[: shape[1]]
        indices[number, : len(chosen)], best[number, : len(chosen)] = chosen, scores[chosen]
    shape = call["sparseIndicesOut"].shape
    return {
        "sparseIndicesOut": Result(Values.of(INT32, indices.reshape(shape))),
        "sparseValuesOutOptional": near(call["query"].dtype, best.reshape(shape), 0),
    }


def _generate_attention(draw, types):
    call, queries, cache = _draw_batch(draw, types)
    heads, size, block = draw.pick((1, 4, 16)), draw.pick((5, 16, 32)), draw.pick((1, 1, 4))
    indices = draw.generator.integers(-1, 70 // block, (*queries, 1, draw.pick((0, 1, 9, 80))))
    shapes = {
        ("query", "attentionOut"): (*queries, heads, size),
        ("key", "value"): (*cache, 1, size),
        _ROPE[:1]: (*queries, heads, 8),
        _ROPE[1:]: (*cache, 1, 8),
        _STATISTICS: (*queries[:-1], 1, queries[-1], heads),
    }
    return call | {
        **{n: numbers(draw, types.get(n), s, -1, 1) for names, s in shapes.items() for n in names},
        "sparseIndices": Values.of(INT32, indices),
        "scaleValue": 0.25,
        "sparseBlockSize": block,
        "attentionMode": 2,
        "returnSoftmaxLse": _STATISTICS[0] in types,
    }


def _attention(call):
    queries, keys = (
        np.concatenate([_flat(each, kept) for each in (call[name], call[rope]) if each], -1)
        for name, rope, kept in zip(("query", "key"), _ROPE, (2, 1), strict=True)
    )
    values, block = _flat(call["value"], 1), call["sparseBlockSize"]
    indices = _flat(call["sparseIndices"], 1).astype(int)
    out, magnitude = np.zeros((2, *queries.shape[:2], values.shape[1]))
    peaks, sums, growth = (np.full((*queries.shape[:2], 1), each) for each in (_LOWEST, 0.0, 1.0))
    for n, rows in _visible_rows(call):
        positions = (indices[n, :, None] * block + np.arange(block)).reshape(-1)
        chosen = rows[positions[(positions >= 0) & (positions < len(rows))]]
        query = queries[n] * call["scaleValue"]
        scores = query @ keys[chosen].T
        growth[n] += (abs(query) @ abs(keys[chosen]).T).max(1, keepdims=True, initial=0)
        peaks[n] = scores.max(1, keepdims=True, initial=_LOWEST)
        weights = np.exp(scores - peaks[n])
        sums[n] = weights.sum(1, keepdims=True)
        weights /= sums[n].clip(min=1)
        out[n], magnitude[n] = weights @ values[chosen], growth[n] * weights @ abs(values[chosen])
    pairs = {
        "attentionOut": (out, magnitude),
        _STATISTICS[0]: (np.where(sums == 0, np.inf, peaks), growth),
        _STATISTICS[1]: (sums, growth * sums),
    }
    exact = {name: Bounded(*map(torch.from_numpy, pair)) for name, pair in pairs.items()}
    results = close_results(call, "query", 1, **exact)
    if bounded := results.get(_STATISTICS[0]):
        peaks = Values.of(FLOAT32, peaks.reshape(bounded.values.shape))
        results[_STATISTICS[0]] = Result(peaks, bounded.tolerance)
    return results


_INTEGERS = (*_LENGTHS, _TABLE, "sparseIndices", "sparseIndicesOut")
_FIXED = dict.fromkeys(_INTEGERS, (INT32,)) | dict.fromkeys(_STATISTICS, (FLOAT32,))
_BAD = {
    "key": [(3, 3), (1, 1, 2, 1)],
    **{name: [None, (9,)] for name in (_LENGTHS[1], _TABLE)},
    "layoutQuery": ["BNSD"],
    "layoutKey": ["BNSD"],
    "sparseMode": [2],
    "preTokens": [100],
    "nextTokens": [0],
}


def _accepts_indexer(types):
    dtype = types["query"]
    allowed = _FIXED | {"weights": (dtype, FLOAT32)}
    is_float = dtype in (FLOAT32, FLOAT16, BFLOAT16)
    return is_float and all(each in allowed.get(name, (dtype,)) for name, each in types.items())


ENTRIES = [
    of_one_dtype(
        "LightningIndexer",
        _generate_indexer,
        _indexer,
        _BAD | {"weights": [(99,)], "sparseCount": [0], "sparseValuesOutOptional": [None]},
        _FIXED,
        [(_TABLE,), (_TABLE, *_LENGTHS), (_LENGTHS[0], "sparseValuesOutOptional")],
        accepts=_accepts_indexer,
    ),
    of_one_dtype(
        "SparseFlashAttention",
        _generate_attention,
        _attention,
        _BAD
        | {name: [(9,)] for name in ("value", "sparseIndices", *_ROPE)}
        | {"sparseBlockSize": [0, 256], "attentionMode": [0], _STATISTICS[0]: [None]},
        _FIXED,
        [(_TABLE,), (_TABLE, *_LENGTHS, *_ROPE), (_LENGTHS[0], *_STATISTICS)],
    ),
]
