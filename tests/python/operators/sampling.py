"""Top-k and top-p filtering, and sampling from what they keep."""

from dataclasses import dataclass

import numpy as np

from harness.expectations import Result, Results
from harness.values import Values, zeros
from operators.bounds import near
from operators.fused_layers import (
    FLUSHED,
    OPTIONAL,
    SOFTMAX_ERROR,
    UNIT,
    arrays,
    draw_matrix,
    drawn,
    fused,
)
from operators.layers import blank, numbers
from pyacl.dtypes import BFLOAT16, FLOAT32, INT32, INT64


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
        error = sums * SOFTMAX_ERROR + length * FLUSHED
        is_open[:, :-1] = (np.abs(sums - budget) <= error) & np.isfinite(rows[:, :-1])
        rows[:, :-1][sums <= budget] = -np.inf
    tolerance = np.where(_unsorted(is_open, order), np.inf, 0)
    return Result(Values.of(logits.dtype, _unsorted(rows, order)), tolerance)


def _filter_call(logits, p, k):
    out = zeros(logits.dtype, *logits.shape)
    return {"logits": logits, "pOptional": p, "kOptional": k, "out": out}


def _draw_logits(draw, dtype, shape):
    scores = draw.generator.normal(0, draw.pick((0.01, 1, 5)), shape)
    if draw.one_in(3):
        scores = scores.round()  # Ties, and zeros of both signs.
    masked = draw.generator.random(scores.shape) < draw.pick((0, 0, 0.5))
    return Values.of(dtype, np.where(masked, -np.inf, scores))


def _draw_k(draw, rows, length):
    highest = draw.pick((min(length, 50), length)) + 2
    return Values.of(INT32, draw.generator.integers(-1, highest, rows))


def _generate_filter(draw, types):
    logits = _draw_logits(draw, types["logits"], draw_matrix(draw, 500))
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


_LISTS = ("logitsIdxOutOptional", "logitsSortMaskedOutOptional")


def _candidates(row, k, p, min_p, largest_k, are_logits):
    """The kept tokens, their probabilities, and whether rounding may decide which those are."""
    has_k, is_open = 1 <= k <= min(largest_k, len(row)), False
    tokens = np.argsort(-row, kind="stable")[: k if has_k else None]
    shares = _softmax(row[None, tokens])[0] if are_logits else row[tokens]
    error = SOFTMAX_ERROR if are_logits else UNIT
    kept = np.full(len(tokens), not min_p >= 1)
    if p < 1:
        before = shares.cumsum() - shares
        kept &= before < p
        is_open |= (np.abs(before - p) <= before * error)[1:].any()
    if 0 < min_p < 1:
        kept &= shares >= shares[0] * min_p
        is_open |= (np.abs(shares - shares[0] * min_p) <= 2 * shares * error)[1:].any()
    kept[0] = True
    tokens, shares = tokens[kept], np.ones(1) if are_logits and p <= 0 else shares[kept]
    order = slice(None) if has_k or p < 1 or min_p >= 1 else np.argsort(tokens)
    return tokens[order], shares[order], is_open


@dataclass(frozen=True)
class _SettledRows:
    """Results that say nothing of the rows in which a comparison is too close to call."""

    by_name: dict
    is_open: np.ndarray

    def check(self, case, outcome):
        expected = {}
        for name, view in case.outputs.items():
            result = self.by_name[name]
            array = result.values.array.copy()
            array[self.is_open] = view.read(outcome.storages).array[self.is_open]
            expected[name] = Result(Values(view.dtype, array), result.tolerance)
        Results(expected).check(case, outcome)


def _sample(call):
    logits, p, q = arrays(call, "logits", "topP", "qOptional")
    min_p = call["minPsOptional"].array if call.get("minPsOptional") else np.zeros(len(p))
    are_logits, largest_k = call.get("inputIsLogits", True), min(call.get("ksMax", 1024), 1024)
    choices, is_open = np.zeros(len(p), np.int64), np.zeros(len(p), bool)
    kept = np.full(logits.shape, -np.inf if are_logits else 0.0)
    listed, listed_shares = np.zeros(logits.shape, np.int64), np.zeros(logits.shape)
    for i, row in enumerate(logits):
        k = call["topK"].array[i]
        tokens, shares, is_open[i] = _candidates(
            row, k, p[i], float(min_p[i]), -(-largest_k // 8) * 8, are_logits
        )
        divisors = np.ones(len(tokens)) if q is None else np.abs(q[i, : len(tokens)]) + call["eps"]
        scores = shares / divisors
        best = scores.argmax()
        differs = (shares != shares[best]) | (divisors != divisors[best])
        is_open[i] |= (differs & (scores >= scores[best] * (1 - 2 * SOFTMAX_ERROR))).any()
        choices[i], kept[i, tokens] = tokens[best], row[tokens]
        listed[i, : len(tokens)], listed_shares[i, : len(tokens)] = tokens, shares
    results = {name: Result(call[name]) for name in call if name.endswith("OutOptional")}
    results["logitsSelectIdxOut"] = Result(
        Values(INT64, choices.reshape(call["logitsSelectIdxOut"].shape))
    )
    if call["isNeedLogits"]:
        results["logitsTopKpSelectOutOptional"] = Result(Values.of(FLOAT32, kept))
    if call.get("isNeedSampleResult"):
        results[_LISTS[0]] = Result(Values(INT64, listed))
        results[_LISTS[1]] = near(FLOAT32, listed_shares, listed_shares * SOFTMAX_ERROR + FLUSHED)
    return _SettledRows(results, is_open)


def _generate_sample(is_v2):
    def generate(draw, types):
        rows, length = draw_matrix(draw, 40, 3000)
        shape, dtype = (rows, max(length, 1)), types["logits"]
        are_logits = not is_v2 or draw.one_in(2)
        logits = draw.generator.normal(0, 2, shape).round(draw.pick((0, 9)))
        p = draw.generator.uniform(-0.1, 1.4, rows)
        wanted = {name: name in types for name in ("logitsTopKpSelectOutOptional", *_LISTS)}
        return {
            "logits": Values.of(dtype, logits if are_logits else _softmax(logits)),
            "topK": _draw_k(draw, *shape),
            "topP": Values.of(dtype, p),
            **drawn(draw, types, qOptional=shape),
            **drawn(draw, types, -0.5, 1.1, minPsOptional=rows),
            "eps": draw.pick((1e-8, 0.5)),
            "isNeedLogits": wanted["logitsTopKpSelectOutOptional"] and not draw.one_in(4),
            "topKGuess": 32,
            "ksMax": draw.pick((1024, 9, 2**63 - 1)),
            "inputIsLogits": are_logits,
            "isNeedSampleResult": all(map(wanted.get, _LISTS)) and not draw.one_in(4),
            "logitsSelectIdxOut": zeros(INT64, rows, *draw.pick(((), (1,)))),
            **{name: blank(types.get(name), shape) for name in wanted},
        }

    return generate


def _large_vocabulary():
    generator, shape = np.random.default_rng(0), (3, 50_257)
    yield {
        "logits": Values.of(FLOAT32, generator.normal(0, 5, shape)),
        "topK": Values.of(INT32, [1024, 1025, 0]),
        "topP": Values.of(FLOAT32, [1, 0.9, 1]),
        "qOptional": Values.of(FLOAT32, generator.exponential(1, shape)),
        "logitsSelectIdxOut": zeros(INT64, 3),
        "logitsTopKpSelectOutOptional": zeros(FLOAT32, *shape),
        **{"eps": 1e-8, "isNeedLogits": True, "topKGuess": 0, "ksMax": 5000},
        **{"inputIsLogits": True, "isNeedSampleResult": False},
    }


_SAMPLE_TYPES = {
    "topK": [INT32],
    "minPsOptional": OPTIONAL,
    "logitsSelectIdxOut": [INT64],
    "logitsIdxOutOptional": [INT64, None],
    **{
        name: [FLOAT32, None]
        for name in ("qOptional", "logitsTopKpSelectOutOptional", "logitsSortMaskedOutOptional")
    },
}
_BAD_SAMPLES = {"logits": [(45,), (3, 0)], "topK": [(4,)], "topP": [(4,)], "eps": [-1.0]}

ENTRIES = [
    fused(
        "ApplyTopKTopP",
        _generate_filter,
        _filter,
        {"logits": [(45,), (3, 45, 1)], "pOptional": [(4,), (3, 1)], "kOptional": [(4,)]},
        {"pOptional": OPTIONAL, "kOptional": [INT32, None]},
        hard_calls=_hard_filters,
    ),
    *(
        fused(
            name,
            _generate_sample(name.endswith("V2")),
            _sample,
            _BAD_SAMPLES | {"qOptional": [(3, 44)]} | bad,
            _SAMPLE_TYPES,
            hard_calls=_large_vocabulary,
            loose_shapes=True,
        )
        for name, bad in (
            ("TopKTopPSample", {}),
            ("TopKTopPSampleV2", {"ksMax": [0], "minPsOptional": [(4,)]}),
        )
    ),
]
