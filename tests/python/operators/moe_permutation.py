"""Operators that permute tokens and sum them back, with their gradients."""

import numpy as np

from harness.entry import mixes
from harness.expectations import Fault
from harness.values import Values
from operators.bounds import near, sum_error
from operators.derived import INDEX_TYPES
from operators.moe import (
    REALS,
    UNIT,
    AnyFault,
    entry,
    numbers,
    sizes,
    typed,
    wide,
    with_first,
    with_variations,
)
from pyacl.dtypes import BOOL, INT8, INT32


def linked_sums(count, source, rows, targets, factors=1.0):
    """Each target's weighted sum of the rows that exist, and a bound on its error."""
    kept = (rows >= 0) & (rows < len(source)) & (targets >= 0) & (targets < count)
    cells, factors = (targets[kept], rows[kept]), np.broadcast_to(factors, rows.shape)[kept]
    weights, magnitudes = np.zeros((2, count, len(source)))
    np.add.at(weights, cells, factors)
    np.add.at(magnitudes, cells, np.abs(factors))
    roundings = np.bincount(cells[0], minlength=count)[:, None] + 1
    return weights @ source, roundings * UNIT * (magnitudes @ np.abs(source))


def _dots(a, b):
    terms = a * b
    return terms.sum(1), np.abs(terms).sum(1) * (2 * UNIT + sum_error(terms.shape[1]))


def _cell_sums(shape, cells, terms, errors=0):
    sums, bounds, counts = np.zeros((3, *shape))
    np.add.at(counts, cells, 1)
    np.add.at(sums, cells, terms)
    np.add.at(bounds, cells, errors + np.abs(terms) * UNIT * counts[cells])
    return sums, bounds


def _beyond(indices, limit):
    """Negative indices are no fault."""
    return Fault.find(Values(indices.dtype, indices.array.clip(0)), limit)


def _generate_permute(draw, types):
    (tokens, width), k = sizes(draw), draw.pick(((), (1,), (3,)))
    return {
        "tokens": numbers(draw, types["tokens"], tokens, width),
        "indices": draw.indices(types["indices"], (tokens, *k), 6),
        "numOutTokens": draw.pick((0, 0, -1, tokens // 2, 4 * tokens)),
        "paddedMode": False,
    }


def _permute(arguments):
    tokens, indices = arguments["tokens"].array, arguments["indices"].array
    order = np.argsort(indices, axis=None, kind="stable")
    owners = np.indices(indices.shape)[0].reshape(-1)
    rows = tokens[owners[order][: arguments["numOutTokens"] or None]]
    return typed(arguments, {"permuteTokensOut": rows, "sortedIndicesOut": np.argsort(order)})


def _draw_rows(draw, dtype, count):
    """A permutation, of which some are dropped."""
    rows = draw.generator.permutation(count)
    return Values.of(dtype, np.where(draw.generator.random(count) < 0.1, -1, rows))


def _generate_unpermute(draw, types):
    (tokens, width), dtype = sizes(draw), next(iter(types.values()))
    k = draw.integer(1, 3) if types.keys() & {"probsOptional", "permutedOutputGrad"} else 1
    rows = numbers(draw, dtype, tokens * k - draw.pick((0, 0, tokens // 2)), width)
    return {
        **{name: rows for name in types if name.startswith("permuted")},
        "unpermutedTokensGrad": numbers(draw, dtype, tokens, width),
        "sortedIndices": _draw_rows(draw, types["sortedIndices"], tokens * k),
        "probsOptional": numbers(draw, types.get("probsOptional"), tokens, k),
        "numTopk": k,
        "paddedMode": False,
        "restoreShapeOptional": draw.pick((None, [-7, 2**40])),
    }


def _pairs(arguments):
    """Each pair's row, token and weight."""
    rows, probs = arguments["sortedIndices"].array, arguments.get("probsOptional")
    k = probs.shape[1] if probs else arguments.get("numTopk", 1)
    return rows, np.arange(rows.size) // k, wide(probs).reshape(-1) if probs else 1.0, k


def _unpermute(arguments):
    source = arguments.get("permutedTokens") or arguments["permutedOutputGrad"]
    rows, tokens, weights, k = _pairs(arguments)
    if fault := _beyond(arguments["sortedIndices"], max(source.shape[0], rows.size)):
        return fault
    return near(source.dtype, *linked_sums(rows.size // k, wide(source), rows, tokens, weights))


def _unpermute_gradient(arguments):
    grad, count = arguments["unpermutedTokensGrad"], arguments["permutedTokensGradOut"].shape[0]
    rows, tokens, weights, _ = _pairs(arguments)
    if fault := _beyond(arguments["sortedIndices"], max(count, rows.size)):
        return fault
    sums = linked_sums(count, wide(grad), tokens, rows, weights)
    results = {"permutedTokensGradOut": near(grad.dtype, *sums)}
    if probs := arguments["probsOptional"]:
        padded = np.vstack([wide(arguments["permutedTokensOptional"]), np.zeros(grad.shape[1])])
        dots = _dots(padded[np.minimum(rows, count)], wide(grad)[tokens])
        results["probsGradOutOptional"] = near(probs.dtype, *(d.reshape(probs.shape) for d in dots))
    return results


def _generate_finalize(draw, types, takes_k=False):
    (tokens, width), dtype = sizes(draw), types["out"]
    k = draw.integer(1, 3) if takes_k or "scalesOptional" in types else 1
    rows = draw.pick(((tokens * k,), (k, tokens)))
    experts = draw.indices(INT32, (tokens, k), 5)
    return {
        **{name: numbers(draw, types.get(name), tokens, width) for name in _SKIPS},
        "expandedX": numbers(draw, dtype, *rows, width),
        "expandedRowIdx": _draw_rows(draw, INT32, tokens * k),
        "biasOptional": numbers(draw, types.get("biasOptional"), 5, width),
        "scalesOptional": numbers(draw, types.get("scalesOptional"), tokens, k),
        "expertIdxOptional": experts if "expertIdxOptional" in types else None,
        "dropPadMode": draw.integer(0, 3),
        "k": 1 if "scalesOptional" in types else k,
    }


def _finalize(arguments):
    expanded, index = wide(arguments["expandedX"]), arguments["expandedRowIdx"]
    source = np.concatenate(expanded) if expanded.ndim == 3 else expanded
    if fault := _beyond(index, len(source)):
        return fault
    scales = arguments["scalesOptional"]
    weights = wide(scales) if scales else np.ones(index.shape).reshape(-1, arguments.get("k", 1))
    count, k = weights.shape
    rows = index.array
    if arguments.get("dropPadMode", 0) < 2:
        rows = rows.reshape(k, count).T.reshape(-1)
    pairs = (np.arange(count * k) // k, weights.reshape(-1))
    terms = [linked_sums(count, source, rows, *pairs)]
    if bias := arguments["biasOptional"]:
        experts = arguments["expertIdxOptional"]
        if fault := Fault.find(experts, bias.shape[0]):
            return fault
        terms.append(linked_sums(count, wide(bias), experts.array.reshape(-1), *pairs))
    terms += [(wide(arguments[name]), 0) for name in _SKIPS if arguments.get(name)]
    error = sum(error + 3 * UNIT * np.abs(term) for term, error in terms)
    return near(arguments["out"].dtype, sum(term for term, _ in terms), error)


_SKIPS = ("x1", "x1Optional", "x2Optional")
_MAPS = ("routingMap", "routingMapOptional")


def _generate_mapped(draw, types):
    """The arguments of all four operators with a routing map."""
    (tokens, width), experts, pads = sizes(draw, 150), draw.integer(1, 5), draw.one_in(2)
    k, dtype = draw.integer(1, experts), next(iter(types.values()))
    flags = np.argsort(draw.generator.random((tokens, experts))) < k
    if pads:
        capacity = draw.integer(min(tokens, 1), tokens)
        indices = np.argsort(~flags.T, kind="stable")[:, :capacity].reshape(-1)
    else:
        indices = np.argsort(np.nonzero(flags.T)[1], kind="stable")
    count, by_token = indices.size, np.argsort(indices, kind="stable")
    rows, own = numbers(draw, dtype, count, width), numbers(draw, dtype, tokens, width)
    probs_grad = "permutedProbsOutputGradOptional"
    return {
        **{name: Values.of(types[name], flags) for name in _MAPS if name in types},
        **dict.fromkeys(("tokens", "unpermutedTokensGrad"), own),
        **dict.fromkeys(("permutedTokens", "permutedTokenOutputGrad"), rows),
        "permutedTokensOptional": rows if "permutedTokensOptional" in types else None,
        "probsOptional": numbers(draw, types.get("probsOptional"), tokens, experts),
        probs_grad: numbers(draw, types.get(probs_grad), count),
        "sortedIndices": Values.of(INT32, indices),
        "outIndex": Values.of(INT32, by_token if pads else indices),
        "permuteTokenId": Values.of(INT32, indices[by_token] if pads else indices),
        "numOutTokens": count,
        "expertsNum": experts,
        "tokensNum": tokens,
        "dropAndPad": pads,
        "restoreShape": [tokens, width],
    }


def _permute_by_map(arguments):
    flags, count = arguments["routingMap"].array != 0, arguments["numOutTokens"]
    if arguments["dropAndPad"]:
        capacity = count // flags.shape[1]
        indices = tokens = np.argsort(~flags.T, kind="stable")[:, :capacity].reshape(-1)
        experts = np.repeat(np.arange(flags.shape[1]), capacity)
    elif (flags.sum(1) * len(flags) != count).any():
        return AnyFault()
    else:
        experts, tokens = np.nonzero(flags.T)
        indices = np.argsort(tokens, kind="stable")
    probs = arguments["probsOptional"]
    results = {
        "permuteTokensOut": arguments["tokens"].array[tokens],
        "permuteProbsOutOptional": probs and probs.array[tokens, experts],
        "sortedIndicesOut": indices,
    }
    return typed(arguments, results)


def _map_links(arguments, index, tokens, experts, rows=None):
    """The row, the token and, if `experts` is a number, the expert of each link; or a fault."""
    count, pads = index.array.size, arguments["dropAndPad"]
    if fault := Fault.find(index, tokens if pads else count):
        return fault
    if pads:
        rows = np.arange(count) if rows is None else rows
        return rows, index.array, experts and rows * experts // max(count, 1)
    owners = np.repeat(np.arange(tokens), count // max(tokens, 1))
    if not experts:
        return index.array, owners, None
    flagged, columns = np.nonzero(arguments["routingMapOptional"].array)
    return (index.array, owners, columns) if np.array_equal(flagged, owners) else AnyFault()


def _permute_by_map_gradient(arguments):
    grad, of_probs = (
        arguments["permutedTokenOutputGrad"],
        arguments["permutedProbsOutputGradOptional"],
    )
    shape = (arguments["tokensNum"], arguments["expertsNum"])
    links = _map_links(arguments, arguments["sortedIndices"], shape[0], of_probs and shape[1])
    if isinstance(links, Fault):
        return links
    rows, tokens, experts = links
    results = {"tokensGradOut": near(grad.dtype, *linked_sums(shape[0], wide(grad), rows, tokens))}
    if of_probs:
        sums = _cell_sums(shape, (tokens, experts), wide(of_probs)[rows])
        results["probsGradOutOptional"] = near(of_probs.dtype, *sums)
    return results


def _unpermute_by_map(arguments):
    source, probs = arguments["permutedTokens"], arguments["probsOptional"]
    count = arguments["restoreShape"][0]
    links = _map_links(arguments, arguments["sortedIndices"], count, probs and probs.shape[1])
    if isinstance(links, Fault):
        return links
    rows, tokens, experts = links
    weights = wide(probs)[tokens, experts] if probs else 1.0
    sums = linked_sums(count, wide(source), rows, tokens, weights)
    results = {
        "unpermutedTokensOut": near(source.dtype, *sums),
        "outIndexOut": rows[np.argsort(tokens, kind="stable")],
        "permuteTokenIdOut": np.sort(tokens),
        "permuteProbsOutOptional": weights,
    }
    return typed(arguments, results)


def _unpermute_by_map_gradient(arguments):
    grad, probs = arguments["unpermutedTokensGrad"], arguments["probsOptional"]
    index = arguments["permuteTokenId" if arguments["dropAndPad"] else "outIndex"]
    rows = arguments["outIndex"].array
    links = _map_links(arguments, index, grad.shape[0], probs and probs.shape[1], rows)
    if isinstance(links, Fault):
        return links
    _, tokens, experts = links
    weights = wide(probs)[tokens, experts] if probs else 1.0
    sums = linked_sums(rows.size, wide(grad), tokens, rows, weights)
    results = {"permutedTokensGradOut": near(grad.dtype, *sums)}
    if probs:
        dots = _dots(wide(arguments["permutedTokensOptional"])[rows], wide(grad)[tokens])
        sums = _cell_sums(probs.shape, (tokens, experts), *dots)
        results["probsGradOutOptional"] = near(arguments["probsGradOutOptional"].dtype, *sums)
    return results


def _finalize_mixes(skip, skip_is_optional):
    return [
        signature | ({"expertIdxOptional": INT32} if "biasOptional" in signature else {})
        for dtype in REALS
        for signature in mixes(
            ("expandedX out", [dtype]),
            ("expandedRowIdx", [INT32]),
            (skip, (dtype, *[None] * skip_is_optional)),
            ("x2Optional", (dtype, None)),
            ("biasOptional", (dtype, None)),
            ("scalesOptional", (*REALS, None)),
        )
    ]


_SORTED = ("sortedIndices", INDEX_TYPES)
_MAP = ("routingMapOptional", (BOOL, INT8))
_GRADIENTS = "unpermutedTokensGrad permutedTokensGradOut"
_GRADIENTS_AND_ROWS = (f"{_GRADIENTS} permutedTokensOptional", REALS)
_MAP_GRADIENTS = (("permutedTokenOutputGrad tokensGradOut", REALS), ("sortedIndices", [INT32]))
_UNPERMUTED = (
    ("permutedTokens unpermutedTokensOut", REALS),
    ("sortedIndices outIndexOut permuteTokenIdOut", [INT32]),
)
_BY_TOKEN = ("outIndex permuteTokenId", [INT32])
_PADDED = {"paddedMode": True}


def _with_a_bad_row(operator, name="sortedIndices"):
    return with_variations(operator, with_first(name, 99), with_first(name, 2**31 - 1))


ENTRIES = [
    entry(
        "MoeTokenPermute",
        mixes(
            ("tokens permuteTokensOut", (*REALS, INT8)),
            ("indices", INDEX_TYPES),
            ("sortedIndicesOut", [INT32]),
        ),
        _generate_permute,
        _permute,
        "indices",
        _PADDED,
    ),
    _with_a_bad_row(
        entry(
            "MoeTokenPermuteGrad",
            mixes(("permutedOutputGrad out", REALS), _SORTED),
            _generate_unpermute,
            _unpermute,
            {"numTopk": 0},
            {"numTopk": 7},
            _PADDED,
        )
    ),
    _with_a_bad_row(
        entry(
            "MoeTokenUnpermute",
            mixes(("permutedTokens out", REALS), _SORTED, ("probsOptional", (*REALS, None))),
            _generate_unpermute,
            _unpermute,
            "sortedIndices",
            _PADDED,
        )
    ),
    _with_a_bad_row(
        entry(
            "MoeTokenUnpermuteGrad",
            mixes(
                _GRADIENTS_AND_ROWS, _SORTED, ("probsOptional probsGradOutOptional", (*REALS, None))
            )
            + mixes((_GRADIENTS, REALS), _SORTED),
            _generate_unpermute,
            _unpermute_gradient,
            "unpermutedTokensGrad",
            {"permutedTokensOptional": None},
        )
    ),
    entry(
        "MoeFinalizeRouting",
        _finalize_mixes("x1", False),
        _generate_finalize,
        _finalize,
        "x1",
        "expandedRowIdx",
    ),
    with_variations(
        entry(
            "MoeFinalizeRoutingV2",
            _finalize_mixes("x1Optional", True),
            _generate_finalize,
            _finalize,
            "x2Optional",
            "expertIdxOptional",
            {"expertIdxOptional": None},
            {"dropPadMode": 4},
        ),
        with_first("expandedRowIdx", 99),
        with_first("expertIdxOptional", 5),
    ),
    entry(
        "MoeFinalizeRoutingV4",
        _finalize_mixes("x1Optional", True),
        lambda draw, types: _generate_finalize(draw, types, takes_k=True),
        _finalize,
        {"k": 7, "scalesOptional": None},
        {"reserved5Optional": [0, 1]},
    ),
    entry(
        "MoeTokenPermuteWithRoutingMap",
        mixes(
            ("tokens permuteTokensOut", REALS),
            ("routingMap", (BOOL, INT8)),
            ("probsOptional permuteProbsOutOptional", (*REALS, None)),
            ("sortedIndicesOut", [INT32]),
        ),
        _generate_mapped,
        _permute_by_map,
        "routingMap",
        "probsOptional",
        {"numOutTokens": 16},
    ),
    entry(
        "MoeTokenPermuteWithRoutingMapGrad",
        mixes(
            *_MAP_GRADIENTS, _MAP, ("permutedProbsOutputGradOptional probsGradOutOptional", REALS)
        )
        + mixes(*_MAP_GRADIENTS),
        _generate_mapped,
        _permute_by_map_gradient,
        "sortedIndices",
        "permutedProbsOutputGradOptional",
        indices="sortedIndices",
    ),
    entry(
        "MoeTokenUnpermuteWithRoutingMap",
        mixes(*_UNPERMUTED, _MAP, ("probsOptional permuteProbsOutOptional", REALS))
        + mixes(*_UNPERMUTED),
        _generate_mapped,
        _unpermute_by_map,
        "probsOptional",
        "unpermutedTokensOut",
        "outIndexOut",
        "permuteTokenIdOut",
        "permuteProbsOutOptional",
        {"restoreShape": [3]},
        indices="sortedIndices",
        free_shapes=True,  # A permuteProbsOutOptional of shape [0] stands for None.
    ),
    entry(
        "MoeTokenUnpermuteWithRoutingMapGrad",
        mixes(
            _GRADIENTS_AND_ROWS,
            _BY_TOKEN,
            _MAP,
            ("probsOptional", REALS),
            ("probsGradOutOptional", REALS),
        )
        + mixes((_GRADIENTS, REALS), _BY_TOKEN),
        _generate_mapped,
        _unpermute_by_map_gradient,
        "permuteTokenId",
        {"restoreShape": [4, 45]},
        {"permutedTokensOptional": None},
    ),
]
