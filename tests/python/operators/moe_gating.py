"""Operators that choose experts, count their tokens, and pick their replicas."""

import numpy as np

from harness.entry import mixes
from harness.expectations import Fault
from harness.values import Values
from operators.bounds import near
from operators.derived import INDEX_TYPES
from operators.moe import (
    REALS,
    UNIT,
    AnyFault,
    Integers,
    entry,
    numbers,
    sizes,
    typed,
    wide,
    with_first,
    with_variations,
)
from pyacl.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, INT8, INT32

# Of a softmax, as for aclnnSoftmax, of numbers that are at most 8 apart. A sigmoid is closer.
SCORE_ERROR = (64 + 2 * 8) * UNIT


_LOOKUP = ("inputIdsOptional", "tid2eidOptional")


def _logits(draw, dtype, *shape):
    """Eighths: two scores are equal, or far apart."""
    return Values.of(dtype, draw.generator.integers(-32, 33, shape) / 8)


def _softmax(x):
    terms = np.exp(x)
    return terms / terms.sum(-1, keepdims=True)


def _best(keys, k):
    return np.argsort(-keys, axis=-1, kind="stable")[..., :k]


def _gaps(keys, k):
    """Between the first k + 1 of each row."""
    return -np.diff(-np.sort(-keys, axis=1)[:, : k + 1], axis=1)


def _generate_gating(draw, types):
    tokens, width = sizes(draw, most_elements=20_000)
    groups = draw.pick((1, 2, 8))
    size, kept = max(width // groups, 2), draw.integer(1, groups)
    k, ids, table = draw.integer(1, min(kept * size, 8)), *map(types.get, _LOOKUP)
    return {
        "inputIdsOptional": ids and draw.indices(ids, (tokens,), 9),
        "tid2eidOptional": table and draw.indices(table, (9, k), groups * size),
        "x": _logits(draw, types["x"], tokens, groups * size),
        "biasOptional": numbers(draw, types.get("biasOptional"), groups * size),
        "k": k,
        "kGroup": kept,
        "groupCount": groups,
        "groupSelectMode": draw.integer(0, 1),
        "renorm": 0,
        "normType": draw.integer(0, 1),
        "outFlag": "normOutOptional" in types,
        "routedScalingFactor": draw.pick((1.0, 2.5)),
        "eps": draw.pick((1e-20, 0.25)),
    }


def _gating(arguments):
    x, k, bias = wide(arguments["x"]), arguments["k"], arguments["biasOptional"]
    (tokens, experts), groups, kept = x.shape, arguments["groupCount"], arguments["kGroup"]
    scores = 1 / (1 + np.exp(-x)) if arguments["normType"] == 1 else _softmax(x)
    keys = scores + wide(bias) if bias else scores
    error = (scores * SCORE_ERROR + np.abs(keys) * UNIT).max(1, keepdims=True)
    grouped = keys.reshape(tokens, groups, experts // groups)
    merits = np.sort(grouped)[..., -1 - arguments["groupSelectMode"] :].sum(-1)
    is_kept = np.argsort(_best(merits, groups)) < kept
    keys = np.where(is_kept[..., None], grouped, -np.inf).reshape(x.shape)
    # Rounding may decide between keys that are close. Equal keys come from equal inputs, but
    # equal sums need not.
    gaps, last_gap = _gaps(keys, k), _gaps(merits, kept)[:, kept - 1 :]
    is_open = ((gaps > 0) & (gaps < 2 * error)).any(1, keepdims=True)
    is_tie = (last_gap == 0) & (arguments["groupSelectMode"] == 0)
    is_open |= ((last_gap < 6 * error) & ~is_tie).any(1, keepdims=True)
    chosen, (ids, table) = _best(keys, k), map(arguments.get, _LOOKUP)
    if ids:
        if fault := Fault.find(ids, table.shape[0]):
            return fault
        chosen, is_open = table.array[ids.array], False
    y = np.take_along_axis(scores, chosen, 1)
    if arguments["normType"] == 1:
        y = y / (y.sum(1, keepdims=True) + arguments["eps"])
    factor = arguments["routedScalingFactor"]
    y_error = factor * np.where(is_open, 1, y * (2 * SCORE_ERROR + (k + 3) * UNIT))
    return {
        "yOut": near(arguments["x"].dtype, y * factor, y_error),
        "expertIdxOut": Integers(Values.of(INT32, chosen), is_open * experts),
        "normOutOptional": near(
            FLOAT32, scores * (arguments["outFlag"] or np.nan), scores * SCORE_ERROR
        ),
    }


def _generate_gradient(draw, types):
    (tokens, experts), k = sizes(draw), draw.integer(1, 8)
    experts = max(experts, 1)
    return {
        "xNorm": Values.of(FLOAT32, draw.generator.uniform(0.01, 0.99, (tokens, experts))),
        "gradY": numbers(draw, types["gradY"], tokens, k),
        "expertIdx": draw.indices(INT32, (tokens, k), experts),
        "renorm": 0,
        "normType": 1,
        "routedScalingFactor": draw.pick((1.0, 2.5)),
        "eps": draw.pick((1e-20, 0.25)),
    }


def _gradient(arguments):
    scores, grad = wide(arguments["xNorm"]), wide(arguments["gradY"])
    if fault := Fault.find(arguments["expertIdx"], scores.shape[1]):
        return fault
    cells = (np.arange(len(scores))[:, None], arguments["expertIdx"].array)
    total = scores[cells].sum(1, keepdims=True) + arguments["eps"]
    slopes = arguments["routedScalingFactor"] * (scores * (1 - scores))[cells] / total
    shares = grad * scores[cells] / total
    exact, magnitudes = np.zeros((2, *scores.shape))
    np.add.at(exact, cells, slopes * (grad - shares.sum(1, keepdims=True)))
    np.add.at(magnitudes, cells, slopes * (np.abs(grad) + np.abs(shares).sum(1, keepdims=True)))
    # The mean has 5 roundings, the quotient 4 and the slope 4. An expert may be listed k times.
    return near(arguments["out"].dtype, exact, (13 + grad.shape[1]) * UNIT * magnitudes)


def _generate_softmax(draw, types):
    tokens, experts = sizes(draw, most_elements=20_000)
    rows, experts = draw.pick(((tokens,), (2, tokens), (tokens, 3))), max(experts, 1)
    finished = Values.of(BOOL, draw.generator.random(rows) < 0.3)
    wants_scores = "softmaxResultOutOptional" in types
    return {
        "x": _logits(draw, types["x"], *rows, experts),
        "finishedOptional": finished if "finishedOptional" in types else None,
        "k": draw.integer(1, min(experts, 9)),
        "renorm": 0 if wants_scores or "rowIdxOut" in types else draw.integer(0, 1),
        "outputSoftmaxResultFlag": wants_scores,
    }


def _softmax_gating(arguments):
    x, k = wide(arguments["x"]), arguments["k"]
    chosen, scores = _best(x, k), _softmax(x)
    if arguments.get("renorm"):
        y = _softmax(np.take_along_axis(x, chosen, -1))
    else:
        y = np.take_along_axis(scores, chosen, -1)
    if finished := arguments["finishedOptional"]:
        chosen = np.where(finished.array[..., None], x.shape[-1], chosen)
    results = {
        "yOut": near(arguments["x"].dtype, y, y * SCORE_ERROR),
        "expertIdxOut": chosen,
        "rowIdxOut": np.moveaxis(np.arange(y.size).reshape(k, *x.shape[:-1]), 0, -1),
        "softmaxResultOutOptional": near(FLOAT32, scores, scores * SCORE_ERROR),
    }
    return typed(arguments, results)


def _generate_sorted(draw, _types):
    experts = draw.pick((1, 5, 300))
    listed = np.sort(draw.generator.integers(0, experts + 1, np.prod(sizes(draw))))
    return {"sortedExperts": Values.of(INT32, listed), "numExperts": experts}


def _expert_tokens(arguments):
    experts = arguments["numExperts"]
    counts = np.bincount(arguments["sortedExperts"].array, minlength=experts)
    return Values.of(INT32, counts.cumsum()[:experts])


def _generate_arrivals(draw, types):
    (tokens, width), ranks, experts = sizes(draw), draw.integer(1, 3), draw.integer(1, 5)
    cells = draw.generator.integers(0, ranks * experts, tokens)
    counts = np.bincount(cells, minlength=ranks * experts).reshape(ranks, experts)
    return {
        "tokens": numbers(draw, types["tokens"], tokens, width),
        "expertTokenNumPerRank": Values.of(types["expertTokenNumPerRank"], counts),
        "perTokenScalesOptional": numbers(draw, types.get("perTokenScalesOptional"), tokens),
        "expertTokenNumType": draw.integer(0, 1),
        "idxType": draw.integer(0, 1),
    }


def _re_routing(arguments):
    tokens, counts = arguments["tokens"].array, arguments["expertTokenNumPerRank"].array
    if fault := Fault.find(arguments["expertTokenNumPerRank"], 2**31):
        return fault
    ends = counts.cumsum().reshape(counts.shape)
    spans = zip((ends - counts).T.flat, ends.T.flat, strict=True)
    order = np.concatenate(
        [*(np.arange(*span) for span in spans), np.arange(ends.max(), len(tokens))]
    )
    order, totals = order[order < len(tokens)], counts.sum(0)
    scales = arguments["perTokenScalesOptional"]
    results = {
        "permuteTokensOut": tokens[order],
        "permutePerTokenScalesOutOptional": scales.array[order] if scales else order * 0,
        "permuteTokenIdxOut": np.argsort(order) if arguments["idxType"] else order,
        "expertTokenNumOut": totals if arguments["expertTokenNumType"] else totals.cumsum(),
    }
    return typed(arguments, results)


def _generate_replicas(draw, types):
    (tokens, k), experts, world = sizes(draw, most_elements=5000), 7, draw.integer(2, 9)
    table = draw.generator.integers(0, 50, (experts, 4))
    table[:, 0] = draw.generator.integers(1, 4, experts)
    arguments = {
        "expertIds": draw.indices(types["expertIds"], (tokens, k), experts),
        "eplbTable": Values.of(INT32, table),
        "localRankId": draw.integer(0, world - 1),
        "worldSize": world,
        "balanceMode": draw.integer(0, 1),
    }
    if "expertScalesOptional" in types:
        # Sums and products of these are exact.
        scales = draw.generator.integers(0, 9, (tokens, k)) / 8
        shares = draw.generator.integers(0, 4, draw.pick(((k,), (1, k)))) / 2 ** k.bit_length()
        arguments["expertScalesOptional"] = Values.of(types["expertScalesOptional"], scales)
        arguments["pruningThresholdOptional"] = Values.of(FLOAT32, shares)
    if "activeMaskOptional" in types:
        arguments["activeMaskOptional"] = Values.of(BOOL, np.arange(tokens) < 0.7 * tokens)
    return arguments


def _replicas(arguments):
    ids, table = arguments["expertIds"].array, arguments["eplbTable"].array
    if fault := Fault.find(arguments["expertIds"], len(table)):
        return fault
    counts = table[ids, 0]
    if ((counts < 1) | (counts >= table.shape[1])).any():
        return AnyFault()
    if arguments["balanceMode"] == 0:
        place = (arguments["localRankId"] // np.ceil(arguments["worldSize"] / counts)).astype(int)
    else:
        place = np.arange(len(ids))[:, None] % counts
    mask = np.ones(ids.shape, bool)
    if scales := arguments.get("expertScalesOptional"):
        least = wide(scales).sum(1, keepdims=True) * wide(arguments["pruningThresholdOptional"])
        mask = wide(scales) >= least
    if active := arguments.get("activeMaskOptional"):
        mask = mask & active.array[:, None]
    results = {"balancedExpertIdsOut": table[ids, 1 + place], "balancedActiveMaskOut": mask}
    return typed(arguments, results)


_INDICES = ("expertIdxOut", [INT32])
_SOFTMAX = (("x yOut", REALS), ("finishedOptional", (BOOL, None)), _INDICES)
_REPLICAS = (
    ("expertIds balancedExpertIdsOut", INDEX_TYPES),
    ("eplbTable", [INT32]),
    ("balancedActiveMaskOut", [BOOL]),
)

ENTRIES = [
    with_variations(
        entry(
            "MoeGatingTopK",
            [
                signature
                for names in ("x yOut biasOptional", "x yOut")
                for signature in mixes(
                    (names, REALS), _INDICES, ("normOutOptional", (FLOAT32, None))
                )
            ],
            _generate_gating,
            _gating,
            "biasOptional",
            {"k": 0},
            {"k": 99},
            {"kGroup": 9},
            {"groupCount": 0},
            {"groupSelectMode": 2},
            {"renorm": 1},
            {"normType": 2},
            same_bits_everywhere=False,
        ),
        lambda _: {"outFlag": False},
    ),
    with_variations(
        entry(
            "MoeGatingTopKV2",
            mixes(("x yOut", REALS), _INDICES, *((name, INDEX_TYPES) for name in _LOOKUP))
            + mixes(("x yOut biasOptional", REALS), _INDICES, ("normOutOptional", [FLOAT32])),
            _generate_gating,
            _gating,
            "inputIdsOptional",
            {"tid2eidOptional": None},
            same_bits_everywhere=False,
        ),
        with_first("inputIdsOptional", 9),
    ),
    entry(
        "MoeGatingTopKBackward",
        mixes(("gradY out", REALS), ("xNorm", [FLOAT32]), ("expertIdx", [INT32])),
        _generate_gradient,
        _gradient,
        "gradY",
        {"normType": 0},
        indices="expertIdx",
    ),
    entry(
        "MoeGatingTopKSoftmax",
        mixes(*_SOFTMAX, ("rowIdxOut", [INT32])),
        _generate_softmax,
        _softmax_gating,
        "finishedOptional",
        {"k": 46},
        same_bits_everywhere=False,
    ),
    entry(
        "MoeGatingTopKSoftmaxV2",
        mixes(*_SOFTMAX, ("softmaxResultOutOptional", (FLOAT32, None))),
        _generate_softmax,
        _softmax_gating,
        {"k": 0},
        {"renorm": 2},
        same_bits_everywhere=False,
    ),
    entry(
        "MoeComputeExpertTokens",
        mixes(("sortedExperts out", [INT32])),
        _generate_sorted,
        _expert_tokens,
        {"numExperts": 0},
    ),
    entry(
        "MoeReRouting",
        mixes(
            ("tokens permuteTokensOut", (FLOAT16, BFLOAT16, INT8)),
            ("expertTokenNumPerRank expertTokenNumOut", INDEX_TYPES),
            ("perTokenScalesOptional permutePerTokenScalesOutOptional", (FLOAT32, None)),
            ("permuteTokenIdxOut", [INT32]),
        ),
        _generate_arrivals,
        _re_routing,
        "perTokenScalesOptional",
        {"expertTokenNumType": 2},
        {"idxType": 2},
    ),
    with_variations(
        entry(
            "MoeUpdateExpert",
            mixes(
                *_REPLICAS,
                ("expertScalesOptional", REALS),
                ("pruningThresholdOptional", [FLOAT32]),
                ("activeMaskOptional", (BOOL, None)),
            )
            + mixes(*_REPLICAS),
            _generate_replicas,
            _replicas,
            "activeMaskOptional",
            "pruningThresholdOptional",
            {"pruningThresholdOptional": None},
            {"localRankId": 9, "balanceMode": 0},
            {"balanceMode": 2},
        ),
        with_first("expertIds", 7),
        lambda _: {"eplbTable": Values.of(INT32, np.full((7, 4), 4))},
    ),
]
