"""The versions of MoeInitRouting."""

import numpy as np

from harness.entry import mixes
from harness.expectations import Fault
from harness.values import Values
from operators.moe import (
    REALS,
    entry,
    numbers,
    quantised_rows,
    sizes,
    to_bytes,
    typed,
    with_first,
    with_variations,
)
from pyacl.dtypes import FLOAT32, INT8, INT32, INT64

_COUNTS = "expertTokensCountOrCumsumOutOptional"
_DEMAND = "expertTokensBeforeCapacityOutOptional"


def _generate_first(draw, types):
    (tokens, width), k = sizes(draw), draw.integer(1, 3)
    return {
        "x": numbers(draw, types["x"], tokens, width),
        "rowIdx": Values.of(INT32, np.arange(tokens * k).reshape(k, tokens).T),
        "expertIdx": draw.indices(INT32, (tokens, k), 6),
        "activeNum": draw.integer(min(tokens, 1), tokens + 1),
    }


def _first(arguments):
    x, experts = arguments["x"].array, arguments["expertIdx"].array
    if fault := Fault.find(arguments["rowIdx"], experts.size):
        return fault
    sources = arguments["rowIdx"].array.reshape(-1)[np.argsort(experts, axis=None, kind="stable")]
    places = np.zeros(experts.size)
    places[sources] = np.arange(experts.size)
    count = min(arguments["activeNum"], len(x)) * experts.shape[1]
    results = {
        "expandedXOut": x[sources[:count] % max(len(x), 1)],
        "expandedRowIdxOut": places,
        "expandedExpertIdxOut": np.sort(experts, axis=None),
    }
    return typed(arguments, results)


def _quant_mode(types):
    if types["expandedXOut"] == types["x"]:
        return -1
    return 0 if "offsetOptional" in types else 1


def _generate(is_v3, draw, types):
    (tokens, width), k, experts = sizes(draw), draw.integer(1, 3), draw.integer(1, 6)
    pads = _DEMAND in types or ((is_v3 or _COUNTS not in types) and draw.one_in(3))
    first = draw.integer(0, experts - 1) if is_v3 and not pads else 0
    end = draw.integer(first + 1, experts) if is_v3 and not pads else experts
    mode = _quant_mode(types)
    scale = {-1: (tokens,), 0: (1,), 1: (draw.pick((1, end - first)), width)}[mode]
    factors = Values.of(FLOAT32, draw.generator.uniform(-90, 90, scale))
    whole = [None, []] if (first, end) == (0, experts) else []
    return {
        "x": numbers(draw, types["x"], tokens, width),
        "expertIdx": Values.of(INT32, draw.generator.integers(-1, experts + 1, (tokens, k))),
        "scaleOptional": factors if "scaleOptional" in types else None,
        "offsetOptional": numbers(draw, types.get("offsetOptional"), 1),
        "activeNum": draw.pick((-1, 0, tokens * k + 1, tokens + 1)),
        "expertCapacity": draw.integer(1, tokens // 2 + 1) if pads else -1,
        "expertNum": experts,
        "dropPadMode": int(pads),
        "expertTokensCountOrCumsumFlag": draw.integer(1, 2) if _COUNTS in types else 0,
        "expertTokensBeforeCapacityFlag": _DEMAND in types,
        "quantMode": mode,
    } | (
        {
            "expertTokensNumType": 1 if pads else draw.integer(0, 2),
            "expertTokensNumFlag": _COUNTS in types,
            "activeExpertRangeOptional": draw.pick([[first, end], *whole]),
            "rowIdxType": 0 if pads else draw.integer(0, 1),
        }
        if is_v3
        else {}
    )


def _counts(arguments, members, first):
    counts = np.array([len(each) for each in members])
    kind = arguments.get("expertTokensNumType")
    if kind is None:
        kind = arguments["expertTokensCountOrCumsumFlag"] - 1
    if kind != 2:
        return counts.cumsum() if kind == 0 else counts
    listed, (used,) = np.zeros((arguments["expertNum"], 2)), np.nonzero(counts)
    listed[: used.size] = np.stack([used + first, counts[used]], 1)
    return listed


def _copies(arguments, tokens, experts):
    """The rows of these tokens, and their scales."""
    rows, scale = arguments["x"].array[tokens], arguments.get("scaleOptional")
    mode = arguments.get("quantMode", -1)
    if mode == -1:
        return rows, scale.array[tokens] if scale else 0
    if mode == 0:
        factor, offset = (
            each.array.astype(np.float16) for each in (scale, arguments["offsetOptional"])
        )
        return to_bytes(rows.astype(np.float16) * factor + offset), 0
    rows = rows.astype(np.float32)
    return quantised_rows(rows * scale.array[experts % scale.shape[0]] if scale else rows)


def _routing(arguments):
    ids, k = arguments["expertIdx"].array.reshape(-1), arguments["expertIdx"].shape[1]
    first, end = arguments.get("activeExpertRangeOptional") or (0, arguments["expertNum"])
    members = [np.flatnonzero(ids == expert) for expert in range(first, end)]
    places = np.full(ids.size, -1)
    if arguments["dropPadMode"]:
        capacity = arguments["expertCapacity"]
        shape = (end, capacity)
        for expert, pairs in enumerate(members):
            places[pairs[:capacity]] = expert * capacity + np.arange(len(pairs[:capacity]))
    else:
        shape = (min(ids.size, arguments["activeNum"] if arguments["activeNum"] > 0 else ids.size),)
        places[np.concatenate(members)] = np.arange(sum(map(len, members)))
    count, width = int(np.prod(shape)), arguments["x"].shape[1]
    (kept,) = np.nonzero((places >= 0) & (places < count))
    rows, scales = np.zeros((count, width), np.float32), np.zeros(count)
    rows[places[kept]], scales[places[kept]] = _copies(arguments, kept // k, ids[kept] - first)
    if arguments.get("rowIdxType"):
        places = np.argsort(np.where(ids < first, 2**31 - 1, ids), kind="stable")
    results = {
        "expandedXOut": rows.reshape(*shape, width),
        "expandedRowIdxOut": places,
        _COUNTS: _counts(arguments, members, first) * arguments.get("expertTokensNumFlag", True),
        _DEMAND: [len(each) for each in members],
        "expandedScaleOutOptional": scales,
        "dynamicQuantScaleOutOptional": scales,
    }
    return typed(arguments, results)


def _quantised(scale_out):
    data = (("x", REALS), ("expandedXOut", [INT8]))
    dynamic = mixes(*data, ("scaleOptional", (FLOAT32, None)), (scale_out, (FLOAT32, None)))
    return dynamic + mixes(*data, ("scaleOptional offsetOptional", [FLOAT32]))


def _routing_entry(name, data, counts, *flaws):
    indices = {"expertIdx": INT32, "expandedRowIdxOut": INT32}
    return entry(
        name,
        [each | indices | counted for each in data for counted in counts],
        lambda draw, types: _generate(name.endswith("V3"), draw, types),
        _routing,
        "expertIdx",
        {"dropPadMode": 2},
        *flaws,
    )


_COPIED = ("x expandedXOut", (*REALS, INT8))
_V2_COUNTS = ({_COUNTS: INT32}, {_COUNTS: INT64}, {_DEMAND: INT32}, {})
_V2_FLAWS = (
    {"expertTokensCountOrCumsumFlag": 3},
    {"expertNum": 0},
    {"expertCapacity": 0, "dropPadMode": 1},
)

ENTRIES = [
    entry(
        "MoeInitRouting",
        mixes(
            ("x expandedXOut", REALS),
            ("rowIdx expertIdx expandedRowIdxOut expandedExpertIdxOut", [INT32]),
        ),
        _generate_first,
        _first,
        "rowIdx",
        "expertIdx",
        {"activeNum": -1},
        indices="rowIdx",
    ),
    _routing_entry("MoeInitRoutingV2", mixes(_COPIED), _V2_COUNTS, *_V2_FLAWS),
    _routing_entry(
        "MoeInitRoutingQuantV2",
        _quantised("dynamicQuantScaleOutOptional"),
        _V2_COUNTS,
        *_V2_FLAWS,
        "scaleOptional",
        {"quantMode": -1},
    ),
    with_variations(
        _routing_entry(
            "MoeInitRoutingV3",
            mixes(_COPIED, ("scaleOptional expandedScaleOutOptional", (FLOAT32, None)))
            + _quantised("expandedScaleOutOptional"),
            ({_COUNTS: INT64}, {}),
            "scaleOptional",
            {"quantMode": 2},
            {"rowIdxType": 2},
            {"expertTokensNumType": 3},
            {"activeExpertRangeOptional": [1, 1]},
            {"activeExpertRangeOptional": [0, 7]},
        ),
        lambda _: {"expertTokensNumFlag": False},
        with_first("expertIdx", 2**31 - 1),
        with_first("expertIdx", -(2**31)),
    ),
]
