"""Top-k and top-p filtering, and sampling from what they keep."""

import math

import numpy as np

from harness.expectations import Result
from harness.values import FORMATS, Values, zeros
from operators.bounds import roundoff
from operators.layers import layer_operator, numbers
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32

_FLOATS = (FLOAT32, FLOAT16, BFLOAT16)
# A softmax is within 64 + d + D roundings, and both distances are below 88 where it is not flushed.
_SOFTMAX_ERROR = (64 + 2 * 88) * roundoff(FLOAT32)


def _softmax(rows):
    terms = np.exp(rows - rows.max(1, keepdims=True))
    return terms / terms.sum(1, keepdims=True)


def _unsorted(rows, order):
    result = np.empty_like(rows)
    np.put_along_axis(result, order, rows, 1)
    return result


def _filter(call):
    logits, p, k = call["logits"], call["pOptional"], call["kOptional"]
    if logits.array.size == 0:
        return Result(logits)
    order = np.argsort(logits.array, 1, kind="stable")
    rows = np.take_along_axis(logits.array.astype(np.float64), order, 1)
    length, is_open = rows.shape[1], np.zeros(rows.shape, bool)
    if k:
        counts = np.where((k.array >= 1) & (k.array <= length), k.array, length)
        kth = np.take_along_axis(rows, length - counts[:, None], 1)
        rows[(rows < kth) | (np.isnan(kth) & ~np.isnan(rows))] = -np.inf
    if p:
        sums = _softmax(rows).cumsum(1)[:, :-1]
        budget = (1 - p.array.astype(np.float32))[:, None]
        # Rounding decides the fate of a token whose running sum is this close to the budget.
        error = sums * _SOFTMAX_ERROR + length * FORMATS[FLOAT32].smallest_normal
        is_open[:, :-1] = (np.abs(sums - budget) <= error) & np.isfinite(rows[:, :-1])
        rows[:, :-1][sums <= budget] = -np.inf
    tolerance = np.where(_unsorted(is_open, order), np.inf, 0)
    return Result(Values.of(logits.dtype, _unsorted(rows, order)), tolerance)


def _filter_call(logits, p, k):
    out = zeros(logits.dtype, *logits.shape)
    return {"logits": logits, "pOptional": p, "kOptional": k, "out": out}


def _draw_logits(draw, dtype):
    *rest, length = draw.shape(min_rank=1)
    scores = draw.generator.normal(0, draw.pick((0.01, 1, 5)), (math.prod(rest), length))
    if draw.one_in(3):
        scores = scores.round()  # Ties, and zeros of both signs.
    masked = draw.generator.random(scores.shape) < draw.pick((0, 0, 0.5))
    return Values.of(dtype, np.where(masked, -np.inf, scores))


def _draw_k(draw, rows, length):
    highest = draw.pick((min(length, 50), length)) + 2
    return Values.of(INT32, draw.generator.integers(-1, highest, rows))


def _generate_filter(draw, types):
    logits = _draw_logits(draw, types["logits"])
    p = numbers(draw, types.get("pOptional"), logits.shape[:1], -0.1, 1.1)
    return _filter_call(logits, p, _draw_k(draw, *logits.shape) if "kOptional" in types else None)


def _hard_filters():
    generator = np.random.default_rng(0)
    for dtype, length in ((FLOAT32, 151_936), (BFLOAT16, 50_257)):
        scores = generator.normal(0, 3, (4, length))
        scores[1], scores[2] = scores[1].round(), 0.25
        p = Values.of(dtype, [0.9, 0.5, 0.3, 1])
        k = Values.of(INT32, [length, 1000, 7, 50])
        yield _filter_call(Values.of(dtype, scores), p, k)
    scores = generator.normal(0, 1, (6, 300))
    scores[0, 7], scores[1, 9], scores[2], scores[3, 5:9] = np.nan, np.inf, -np.inf, np.nan
    p = Values.of(FLOAT32, [0.5, 0.5, 0.5, 0.5, 0, np.nan])
    yield _filter_call(Values.of(FLOAT32, scores), p, Values.of(INT32, [9, 9, 9, 2, 9, -(2**31)]))


_FILTER_MIXES = [
    {"logits": dtype, **p, **k, "out": dtype}
    for dtype in _FLOATS
    for p in ({"pOptional": dtype}, {})
    for k in ({"kOptional": INT32}, {})
]

ENTRIES = [
    layer_operator(
        "ApplyTopKTopP",
        _generate_filter,
        _filter,
        {"logits": [(45,), (3, 45, 1)], "pOptional": [(4,), (3, 1)], "kOptional": [(4,)]},
        accepts=None,
        mixes=_FILTER_MIXES,
        hard_calls=_hard_filters,
    ),
]
