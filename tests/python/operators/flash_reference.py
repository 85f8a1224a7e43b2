"""Attention for training and its gradients in float64, one sequence at a time."""

import math
from typing import NamedTuple

import numpy as np
import torch

from harness.expectations import Result
from harness.values import FORMATS, Values, zeros
from operators import distributions
from operators.bounds import saving_error
from operators.heads import as_bnsd, laid_out, outside_band, packed_rows
from operators.layers import Bounded, close_results
from pyacl.dtypes import FLOAT32, UINT8

_LOWEST = -FORMATS[FLOAT32].largest
_MAKE_MASK = next(each for each in distributions.ENTRIES if each.name == "DropoutGenMask").reference


class _Sequence(NamedTuple):
    """Arrays have a first dimension of query heads."""

    rows: tuple
    columns: tuple
    query: np.ndarray
    key: np.ndarray
    value: np.ndarray
    scores: np.ndarray
    # The dropout's.
    factors: np.ndarray
    # A score's absolute error is its weight's relative one.
    growth: np.ndarray


def _heads(call, name):
    """With the features of its rope, if it has one."""
    heads = call["headNum"]
    if name in ("key", "value"):
        heads = heads * call["key"].shape[-1] // call["query"].shape[-1]
    parts = filter(None, (call[name], call.get(f"{name}RopeOptional")))
    return np.concatenate([as_bnsd(call["inputLayout"], each, heads) for each in parts], 3)


def _member(array, number):
    array = array.reshape((1,) * (4 - array.ndim) + array.shape)
    return array[number % len(array)]


def _bias(call, number, length, keys):
    if not (given := call.get("realShiftOptional") or call.get("pseShiftOptional")):
        return np.zeros((1, 1, 1))
    kind, array = call.get("pseType", 1), given.array.astype(np.float64)
    ahead = np.arange(keys) - np.arange(length)[:, None]
    if kind > 1:
        query_start, key_start = (sum(call[f"{n}StartIdxOptional"] or ()) for n in ("q", "kv"))
        distance = abs(ahead + key_start - query_start) ** (1 if kind == 2 else 0.5)
        return -_member(array[..., None, None], number) * distance
    array = _member(array, number)
    if call["inputLayout"] == "TND" or length > array.shape[1] == 1024:
        array = np.where(ahead > 0, 0, array[:, -1, np.minimum(ahead, 0) - 1])
    return array * (call["scaleValue"] if kind == 1 else 1)


def _hidden(call, number, length, keys):
    if not (mask := call["attenMaskOptional"]):
        return False
    mode = call["sparseMode"]
    hidden = outside_band(mode, call, length, keys)
    if mode > 4:
        hidden = hidden & (np.arange(keys) >= call["prefixOptional"][number])
    if mode in (0, 1, 5):
        hidden = hidden | (_member(mask.array, number)[:, :length, :keys] != 0)
    return hidden


def _dropout_factors(call, count):
    if not (mask := call["dropMaskOptional"]):
        if call["keepProb"] == 1:
            return np.ones(count)
        room = zeros(UINT8, -(-count // 128) * 16)
        mask = _MAKE_MASK(
            call | {"shape": (count,), "prob": 1 - call["keepProb"], "out": room}
        ).values
    return np.unpackbits(mask.array, bitorder="little")[:count] / call["keepProb"]


def _sinks(call):
    sinks = call.get("sinkOptional")
    return sinks.array.astype(np.float64)[:, None, None] if sinks else np.array(-np.inf)


def _sequences(call, queries, keys, values):
    places = [(np.s_[b, :, :],) * 2 for b in range(len(queries))]
    if call["inputLayout"] == "TND":
        ranges = (packed_rows(call[f"actualSeq{name}LenOptional"]) for name in ("Q", "Kv"))
        places = [(np.s_[0, :, a], np.s_[0, :, b]) for a, b in zip(*ranges, strict=True)]
    shapes = [(*queries[a].shape[:2], keys[b].shape[1]) for a, b in places]
    factors = _dropout_factors(call, sum(map(math.prod, shapes)))
    for number, ((rows, columns), shape) in enumerate(zip(places, shapes, strict=True)):
        query = queries[rows]
        key, value = (
            each[columns].repeat(len(query) // each.shape[1], 0) for each in (keys, values)
        )
        bias = _bias(call, number, *shape[1:])
        scores = call["scaleValue"] * query @ key.mT + bias
        scores = np.where(_hidden(call, number, *shape[1:]), -np.inf, scores)
        sizes = abs(call["scaleValue"] * query) @ abs(key).mT + abs(bias)
        growth = 1 + sizes.max(2, keepdims=True, initial=0)
        own, factors = np.split(factors, [math.prod(shape)])
        yield _Sequence(rows, columns, query, key, value, scores, own.reshape(shape), growth)


def _statistic_places(call, shape):
    """For each row [B, N, S], its row-major place among the caller's statistics."""
    places = np.arange(math.prod(shape))
    if call["inputLayout"] != "TND":
        return places.reshape(shape)
    _, heads, count = shape
    if call.get("softmaxLayout"):
        return places.reshape(1, count, heads).mT
    parts = packed_rows((*call["actualSeqQLenOptional"], count))
    blocks = (places[heads * each.start : heads * each.stop] for each in parts)
    return np.concatenate([each.reshape(1, heads, each.size // heads) for each in blocks], 2)


def _bounded(*arrays):
    return Bounded(*(torch.from_numpy(np.ascontiguousarray(each)) for each in arrays))


def forward(call):
    queries, keys, values = (_heads(call, name) for name in ("query", "key", "value"))
    shape, sinks = queries.shape[:3], _sinks(call)
    out, magnitude = np.zeros((2, *shape, values.shape[3]))
    peaks, sums, growth = (np.full((*shape, 1), each) for each in (_LOWEST, 0.0, 1.0))
    for each in _sequences(call, queries, keys, values):
        rows = each.rows
        peaks[rows] = np.maximum(each.scores.max(2, keepdims=True, initial=_LOWEST), sinks)
        weights = np.exp(each.scores - peaks[rows])
        sums[rows] = weights.sum(2, keepdims=True) + np.exp(sinks - peaks[rows])
        weights *= each.factors / sums[rows].clip(min=1)
        growth[rows] = each.growth
        out[rows], magnitude[rows] = weights @ each.value, each.growth * weights @ abs(each.value)

    order = np.argsort(_statistic_places(call, shape), None)
    peaks, sums, growth = (x.reshape(-1, 1)[order].repeat(8, 1) for x in (peaks, sums, growth))
    # The peak of a row without keys must be exact, and must not widen the others' bound.
    results = close_results(
        call,
        "query",
        1,
        attentionOut=_bounded(*(laid_out(call["inputLayout"], x) for x in (out, magnitude))),
        softmaxMaxOutOptional=_bounded(np.where(sums == 0, np.inf, peaks), growth),
        softmaxSumOutOptional=_bounded(sums, growth * sums),
    )
    if bounded := results.get("softmaxMaxOutOptional"):
        exact = Values.of(FLOAT32, peaks.reshape(bounded.values.shape))
        results["softmaxMaxOutOptional"] = Result(exact, bounded.tolerance)
    return results


def _gradients(call, own, gradient, output, peaks, sums):
    """Of one sequence's query, key, value and sinks: first exactly, and then their magnitudes."""
    weights = np.exp(own.scores - peaks) / sums
    of_weights = gradient @ own.value.mT * own.factors
    given_mean = mean = (gradient * output).sum(2, keepdims=True)
    large_mean = abs(gradient * output).sum(2, keepdims=True)
    if (dtype := call["attentionIn"].dtype) != FLOAT32:
        # The recomputed output counts, as far as the given one may be its rounding.
        error = saving_error(dtype) * large_mean
        mean = (weights * of_weights).sum(2, keepdims=True).clip(mean - error, mean + error)
    of_scores = call["scaleValue"] * weights * (of_weights - mean)
    sink_weights = np.exp(_sinks(call) - peaks) / sums
    yield (
        of_scores @ own.key,
        of_scores.mT @ own.query,
        (weights * own.factors).mT @ gradient,
        -(sink_weights * given_mean).sum((1, 2)),
    )
    growth = own.growth + abs(peaks + np.log(sums))
    large = growth * weights * (abs(gradient) @ abs(own.value).mT * own.factors + large_mean)
    large *= abs(call["scaleValue"])
    yield (
        large @ abs(own.key),
        large.mT @ abs(own.query),
        (growth * weights * own.factors).mT @ abs(gradient),
        (growth * sink_weights * large_mean).sum((1, 2)),
    )


def backward(call):
    inputs = [_heads(call, name) for name in ("query", "key", "value")]
    places = _statistic_places(call, inputs[0].shape[:3])
    given = [_heads(call, name) for name in ("dy", "attentionIn")]
    for name in ("softmaxMax", "softmaxSum"):
        given.append(call[name].array[..., 0].astype(np.float64).reshape(-1, 1)[places])
    dq, dk, dv = (np.zeros((2, *each.shape)) for each in inputs)
    dsink, key_heads = np.zeros((2, call["headNum"])), inputs[1].shape[1]
    for own in _sequences(call, *inputs):
        for kind, parts in enumerate(_gradients(call, own, *(each[own.rows] for each in given))):
            dq[kind][own.rows] = parts[0]
            for total, part in ((dk, parts[1]), (dv, parts[2])):
                total[kind][own.columns] = [sum(group) for group in np.split(part, key_heads)]
            dsink[kind] += parts[3]

    rope = call.get("queryRopeOptional")
    size = as_bnsd(call["inputLayout"], call["query"], call["headNum"]).shape[3]
    totals = {"dqOut": dq[..., :size], "dkOut": dk[..., :size], "dvOut": dv}
    if rope:
        totals |= {"dqRopeOutOptional": dq[..., size:], "dkRopeOutOptional": dk[..., size:]}
    exact = {
        name: _bounded(*(laid_out(call["inputLayout"], each) for each in pair))
        for name, pair in totals.items()
    }
    terms = max(inputs[0].shape[2], inputs[1].shape[2])
    results = close_results(call, "query", terms, **exact, dsinkOutOptional=_bounded(*dsink))
    if out := call.get("dpseOutOptional"):
        results["dpseOutOptional"] = Result(Values.of(out.dtype, np.full(out.shape, np.nan)))
    return results
