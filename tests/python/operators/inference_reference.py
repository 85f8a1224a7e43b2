"""Attention for inference in float64, one sequence at a time, with the documented error bound."""

from dataclasses import dataclass

import numpy as np

from harness.expectations import DEVICE_FAULT, Result, assert_memory_unchanged
from harness.values import Values
from operators.bounds import near
from operators.heads import as_bnsd, laid_out, outside_band, packed_rows
from pyacl.dtypes import FLOAT32, FLOAT64, INT8

_UNIT = 2.0**-24


@dataclass(frozen=True)
class _RoundedToInt8:
    """Whatever a number in [low, high] rounds to."""

    low: np.ndarray
    high: np.ndarray

    def check_output(self, case, outcome, view):
        low, high = (np.rint(each).clip(-128, 127) for each in (self.low, self.high))
        nearest = view.read(outcome.storages).array.clip(low, high)
        Result(Values.of(INT8, nearest)).check_output(case, outcome, view)


@dataclass(frozen=True)
class _BadBlock:
    """The stream reports the first page in use that names no block."""

    words: str

    def check(self, case, outcome):
        assert outcome.error is not None, case
        assert outcome.error.status == DEVICE_FAULT, case
        assert self.words in outcome.error.message, case
        assert_memory_unchanged(case, outcome.storages, but_for_outputs=True)


def _bad_block(call, number, blocks):
    lengths = call.get("actualSeqLengthsKvOptional")
    pages = -(-lengths[number % len(lengths)] // call["blockSize"])
    for page, block in enumerate(call["blockTableOptional"].array[number, :pages]):
        if not 0 <= block < blocks:
            return _BadBlock(f"has {block} at [{number}, {page}]")
    return None


def _by_head(values, heads):
    """[1 or heads, 1, 1 or features] of a scale or an offset."""
    array = np.zeros(1) if values is None else values.array.astype(np.float64)
    heads = 1 if array.size == 1 else heads
    return array.reshape(heads, 1, array.size // heads)


def _cache(call, name):
    """For each tensor of a list: its floats [B, H, T, D], and the magnitudes of their terms."""
    heads = call["numKeyValueHeads"] or call["numHeads"]
    for values in call[name] if isinstance(call[name], list) else [call[name]]:
        order = call["inputLayout"].split("_")[0]
        if call.get("blockTableOptional"):
            order = "BSH" if len(values.shape) == 3 else "BNSD"
        array = as_bnsd(order, values, heads)
        if values.dtype != INT8:
            yield array, abs(array)
            continue
        terms = [call.get(f"{name}Antiquant{term}Optional") for term in ("Scale", "Offset")]
        if terms[0] is None:
            both = (call[f"antiquant{term}Optional"] for term in ("Scale", "Offset"))
            terms = [each and Values(each.dtype, each.array[int(name == "value")]) for each in both]
        scale, offset = (_by_head(each, heads) for each in terms)
        yield (array + offset) * scale, (abs(array) + abs(offset)) * abs(scale)


def _sequence_of(call, caches, number):
    """One sequence's part of `_cache`, for each query head."""
    lengths = call.get("actualSeqLengthsKvOptional")
    length = lengths[number % len(lengths)] if lengths else None
    for array in caches[number % len(caches)]:
        if table := call.get("blockTableOptional"):
            blocks = table.array[number, : -(-length // call["blockSize"])]
            own = np.concatenate([array[0, :, :0], *array[blocks]], 1)[:, :length]
        elif "T" in call["inputLayout"]:
            own = array[0, :, packed_rows(lengths)[number]]
        else:
            own = array[number % len(array), :, :length]
        yield own.repeat(call["numHeads"] // len(own), 0)


def _terms(array, number, length, keys):
    array = array.reshape((1,) * (4 - array.ndim) + array.shape)
    return array[number % len(array), :, :length, :keys]


def _bias(call, is_decoding, number, length, keys):
    """With -inf for hidden keys."""
    bias = np.zeros((call["numHeads"], length, keys))
    if shift := call["pseShiftOptional"]:
        bias += _terms(shift.array, number, length, keys)
    if not (mask := call["attenMaskOptional"]):
        return bias
    mode, mask = call.get("sparseMode", 0), mask.array
    is_triangle = mode > 1 and mask.shape[-2:] == (2048, 2048)
    if is_decoding and not call.get("queryRopeOptional") and not is_triangle:
        mode = 1
    hidden = outside_band(mode, call, length, keys)
    if mode < 2:
        if mask.ndim == 3 or (mask.ndim == 2 and is_decoding):
            mask = mask.reshape(len(mask), *(1,) * (4 - mask.ndim), *mask.shape[1:])
        hidden = hidden | (_terms(mask, number, length, keys) != 0)
    return np.where(hidden, -np.inf, bias)


def _attend(query, keys, values, bias, sinks):
    """The result, the log of each row's divisor, and the bounds of both."""
    (key, large_key), (value, large_value) = keys, values
    visible = bias != -np.inf
    scores = np.where(visible, query @ key.swapaxes(1, 2) + bias, -np.inf)
    peaks = np.maximum(scores.max(2, keepdims=True, initial=-1e300), sinks)
    weights = np.exp(scores - peaks)
    sums = weights.sum(2, keepdims=True) + np.exp(sinks - peaks)
    weights = np.where(sums == 0, 0, weights / sums)
    # Only a visible NaN spreads.
    spoilt = visible.astype(np.float32) @ np.isnan(value).astype(np.float32) > 0
    result = np.where(spoilt, np.nan, weights @ np.where(np.isnan(value), 0, value) + 0.0)

    # A score is off by at most `slip`, and so is its distance from a peak. Both the weights and
    # their sum have that error, and those of an exponential and a product for each change of peak.
    sizes = np.where(visible, abs(query) @ large_key.swapaxes(1, 2) + abs(bias), 0)
    largest = np.maximum(
        sizes.max(2, keepdims=True, initial=0), np.nan_to_num(abs(sinks), posinf=0)
    )
    slip = (query.shape[2] + 5) * _UNIT * largest
    relative = np.expm1(2 * slip) + (4 * key.shape[1] + 16) * _UNIT
    large_value = np.where(np.isnan(value), 0, large_value)
    flushed = 2.0**-126 * (1 + large_value.sum(1, keepdims=True))
    tolerance = np.where(sums > 0, relative * (weights @ large_value) + flushed, 0)
    return result, tolerance, peaks + np.log(sums), np.where(sums > 0, relative + slip, 0)


def _output(call, result, tolerance):
    order, dtype = call["inputLayout"].split("_")[-1], call["attentionOut"].dtype
    if dtype != INT8:
        exact = Values(FLOAT64, laid_out(order, result))
        return Result(exact, laid_out(order, tolerance)).to(dtype)
    scale, offset = (
        _by_head(call[f"quant{term}2Optional"], call["numHeads"]) for term in ("Scale", "Offset")
    )
    error = tolerance * abs(scale) + 2 * _UNIT * (abs(result * scale) + abs(offset))
    return _RoundedToInt8(*(laid_out(order, result * scale + offset + e) for e in (-error, error)))


def reference(operator, arguments):
    call = dict(arguments)
    if operator.startswith("Incre"):
        call["actualSeqLengthsKvOptional"] = call["actualSeqLengthsOptional"]
    order, heads = call["inputLayout"].split("_")[0], call["numHeads"]
    query = as_bnsd(order, call["query"], heads)
    keys, values = (list(_cache(call, name)) for name in ("key", "value"))
    if rope := call.get("queryRopeOptional"):
        query = np.concatenate([query, as_bnsd(order, rope, heads)], 3)
        (tails,) = _cache(call, "keyRopeOptional")
        keys = [[np.concatenate(pair, 3) for pair in zip(keys[0], tails, strict=True)]]
    is_decoding = not operator.startswith("Prompt") and "T" not in order and query.shape[2] == 1
    lengths = (not is_decoding and call["actualSeqLengthsOptional"]) or (None,)
    if "T" in order:
        places = [np.s_[0, :, rows] for rows in packed_rows(lengths)]
    else:
        places = [np.s_[b, :, : lengths[b % len(lengths)]] for b in range(len(query))]
    sinks = call.get("learnableSinkOptional")
    sinks = _by_head(sinks, heads) if sinks else np.array(-np.inf)

    result, tolerance = np.zeros((2, *query.shape[:3], values[0][0].shape[3]))
    lse, lse_error = np.full((*query.shape[:3], 1), -np.inf), np.zeros((*query.shape[:3], 1))
    for number, place in enumerate(places):
        if query[place].shape[1] == 0 or not (result.size or call.get("softmaxLseFlag")):
            continue
        if call.get("blockTableOptional") and (bad := _bad_block(call, number, len(keys[0][0]))):
            return bad
        key, value = (list(_sequence_of(call, each, number)) for each in (keys, values))
        own = query[place] * call["scaleValue"]
        bias = _bias(call, is_decoding, number, own.shape[1], key[0].shape[1])
        result[place], tolerance[place], lse[place], lse_error[place] = _attend(
            own, key, value, bias, sinks
        )
    lse_order = "TND" if "T" in order else "BNSD"
    return {
        "attentionOut": _output(call, result, tolerance),
        "softmaxLseOutOptional": near(FLOAT32, *(laid_out(lse_order, x) for x in (lse, lse_error))),
    }
