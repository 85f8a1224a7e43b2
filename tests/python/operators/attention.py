"""Attention."""

import math

import numpy as np

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import Values, zeros
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64

_TYPES = (FLOAT16, FLOAT32, BFLOAT16)
_UNIT = 2.0**-24

_ABSENT_ARRAYS = ("actualSeqLengths", "actualSeqLengthsKv", "actualSharedPrefixLen")
_ABSENT_TENSORS = (
    *("attenMask", "deqScale1", "quantScale1", "deqScale2", "quantScale2", "quantOffset2"),
    *("antiquantScale", "antiquantOffset", "blockTable", "queryPaddingSize", "kvPaddingSize"),
    *("keyAntiquantScale", "keyAntiquantOffset", "valueAntiquantScale", "valueAntiquantOffset"),
    *("keySharedPrefix", "valueSharedPrefix"),
)
_MODES = ("sparseMode", "blockSize", "antiquantMode", "keyAntiquantMode", "valueAntiquantMode")


def _from_bnsd(array, order):
    if order == "BNSD":
        return array
    batch, heads, length, size = array.shape
    array = array.swapaxes(1, 2)
    return array.reshape(batch, length, heads * size) if order == "BSH" else array


def _to_bnsd(values, order, heads):
    array = values.array.astype(np.float64)
    if order == "BSH":
        array = array.reshape(*array.shape[:2], heads, array.shape[2] // heads)
    return array if order == "BNSD" else array.swapaxes(1, 2)


def _attention_reference(arguments):
    orders, heads = arguments["inputLayout"].split("_"), arguments["numHeads"]
    key_heads = arguments["numKeyValueHeads"] or heads
    query = _to_bnsd(arguments["query"], orders[0], heads) * arguments["scaleValue"]
    key, value = (
        _to_bnsd(arguments[name][0], orders[0], key_heads).repeat(heads // key_heads, 1)
        for name in ("key", "value")
    )
    bias = (arguments["pseShiftOptional"] or zeros(FLOAT32)).array.astype(np.float64)
    visible = np.broadcast_to(bias != -np.inf, (*query.shape[:3], key.shape[2]))
    scores = np.where(visible, query @ key.swapaxes(2, 3) + bias, -np.inf)
    weights = np.exp(scores - scores.max(3, keepdims=True, initial=-1e300))
    sums = weights.sum(3, keepdims=True)
    weights = np.where(sums == 0, 0, weights / sums)
    # Only a visible NaN spreads.
    numbers = np.where(np.isnan(value), 0, value)
    spoilt = visible.astype(np.float32) @ np.isnan(value).astype(np.float32) > 0
    result = np.where(spoilt, np.nan, weights @ numbers + 0.0)

    # A score is off by at most `slip`, and so is its distance from a peak. Both the weights and
    # their sum have that error, and those of an exponential and a product for each change of peak.
    sizes = np.where(visible, abs(query) @ abs(key).swapaxes(2, 3) + abs(bias), 0)
    slip = (query.shape[3] + 5) * _UNIT * sizes.max(3, keepdims=True, initial=0)
    relative = np.expm1(2 * slip) + (4 * key.shape[2] + 16) * _UNIT
    flushed = 2.0**-126 * (1 + abs(numbers).sum(2, keepdims=True))
    tolerance = np.where(sums > 0, relative * (weights @ abs(numbers)) + flushed, 0)
    exact = Values(FLOAT64, _from_bnsd(result, orders[-1]))
    return Result(exact, _from_bnsd(tolerance, orders[-1])).to(arguments["attentionOut"].dtype)


def _attention_call(query, key, value, bias=None, layout="BSND", types=None, **changes):
    """From arrays in BNSD order."""
    types = types or dict.fromkeys(("query", "pseShiftOptional", "attentionOut"), FLOAT16)
    orders = layout.split("_")
    query_in, key_in, value_in = (
        Values.of(types["query"], _from_bnsd(array, orders[0])) for array in (query, key, value)
    )
    out = _from_bnsd(np.zeros((*query.shape[:3], value.shape[3])), orders[-1])
    return {
        "query": query_in,
        "key": [key_in],
        "value": [value_in],
        "pseShiftOptional": None if bias is None else Values.of(types["pseShiftOptional"], bias),
        **{f"{name}Optional": None for name in (*_ABSENT_ARRAYS, *_ABSENT_TENSORS)},
        **dict.fromkeys(_MODES, 0),
        "numHeads": query.shape[1],
        "scaleValue": max(query.shape[3], 1) ** -0.5,
        "preTokens": 65535,
        "nextTokens": 65535,
        "inputLayout": layout,
        "numKeyValueHeads": key.shape[1],
        "innerPrecise": 0,
        "softmaxLseFlag": False,
        "attentionOut": Values.of(types["attentionOut"], out),
        "softmaxLseOutOptional": None,
        **changes,
    }


def _causal(length, used, keys):
    """The last `length` of `used` positions attend to a cache with room for `keys`."""
    return np.where(np.arange(keys) <= np.arange(used - length, used)[:, None], 0, -np.inf)


def _draw_bias(draw, shape):
    length, keys = shape[2:]
    if draw.one_in(2):
        return _causal(length, draw.integer(0, keys), keys)
    shape = draw.broadcastable_to(shape)
    masked = draw.generator.random(shape) < draw.pick((0, 0.3, 0.95))
    return np.where(masked, -np.inf, draw.generator.uniform(-4, 4, shape))


def _generate_attention(draw, types):
    count = math.prod(draw.shape())
    key_heads, sharing = draw.integer(1, 3), draw.pick((1, 2, 3, 4, 7))
    longest, most_keys = (70, 600) if count > 50_000 else (9, 150)
    size = draw.pick((16, 64, 48, 1, 5, 20))
    sizes = [
        draw.integer(1, 2),
        draw.pick((1, 2, draw.integer(1, longest), draw.integer(1, longest))),
        draw.integer(1, most_keys),
        size,
        draw.pick((size, size, size, 32, 7)),
    ]
    if count == 0:
        sizes[draw.integer(0, 4)] = 0
    batch, length, keys, size, value_size = sizes
    heads = key_heads * sharing
    scores = (batch, heads, length, keys)
    return _attention_call(
        draw.generator.normal(size=(batch, heads, length, size)),
        draw.generator.normal(size=(batch, key_heads, keys, size)),
        draw.generator.normal(size=(batch, key_heads, keys, value_size)),
        _draw_bias(draw, scores) if "pseShiftOptional" in types else None,
        draw.pick(("BSND", "BNSD", "BSH", "BNSD_BSND")),
        types,
        scaleValue=draw.pick((0.125, 1.0, -0.3, 0.0)),
        numKeyValueHeads=0 if sharing == 1 and draw.one_in(2) else key_heads,
        innerPrecise=draw.integer(0, 3),
    )


def _hard_attention_calls():
    generator = np.random.default_rng(0)
    for length, used, keys in ((1, 1, 256), (1, 700, 768), (2, 90, 256), (7, 200, 256), (180,) * 3):
        query = generator.normal(size=(1, 9, length, 64))
        key, value = generator.normal(size=(2, 1, 3, keys, 64))
        bias = _causal(length, used, keys)
        yield _attention_call(query, key, value, bias)
        # Scores whose exponentials overflow, and that rise from block to block.
        yield _attention_call(query, key, value, bias + np.arange(keys) * 3.0)
        # Garbage in the unused end, in a hole, and at a key that only the last query sees.
        for place in (np.s_[used:], np.s_[used // 2]):
            key[:, :, place], value[:, :, place], bias[:, place] = np.inf, np.nan, -np.inf
        value[:, 0, used - 1, 3] = np.nan
        yield _attention_call(query, key, value, bias)
        bias[0], query[0, 4, -1, 0] = -np.inf, np.nan
        yield _attention_call(query, key, value, bias)


def _bad_attention(label, blamed, seen=None, size=4, **changes):
    query, key = np.zeros((2, 4, 3, size)), np.zeros((2, 2, 5, size))
    return BadCall(label, (blamed,), _attention_call(query, key, key, **changes), seen)


def _bad_attention_calls():
    for name in _ABSENT_TENSORS:
        yield _bad_attention(name, f"{name}Optional", **{f"{name}Optional": zeros(FLOAT16, 1)})
    for name in _ABSENT_ARRAYS:
        yield _bad_attention(name, f"{name}Optional", **{f"{name}Optional": (3, 3)})
    numbers = dict.fromkeys(_MODES, (2,)) | {
        "innerPrecise": (-1, 4),
        "numHeads": (0, -4, 2, 2**62),
        "numKeyValueHeads": (-2, 3, 4, -(2**63)),
    }
    for name, refused in numbers.items():
        for number in refused:
            yield _bad_attention(f"{name} {number}", name, str(number), **{name: number})
    yield _bad_attention("the flag for softmaxLse", "softmaxLseFlag", softmaxLseFlag=True)
    yield _bad_attention("layout TND", "inputLayout", "TND", inputLayout="TND")
    yield _bad_attention("rank 4 in BSH", "query", inputLayout="BSH")
    yield _bad_attention("heads that do not divide H", "numHeads", "6", layout="BSH", numHeads=6)
    yield _bad_attention("huge heads", "query", "16385", size=16385)
    yield _bad_attention("a short bias", "pseShiftOptional", bias=np.zeros((3, 4)))
    for label, name, shapes in (
        ("no key", "key", []),
        ("a value for each batch", "value", [(1, 5, 2, 4)] * 2),
        ("another head size", "key", [(2, 5, 2, 8)]),
        ("another batch", "key", [(1, 5, 2, 4)]),
        ("another length", "value", [(2, 6, 2, 4)]),
    ):
        tensors = [zeros(FLOAT16, *shape) for shape in shapes]
        call = _bad_attention(label, name)
        yield BadCall(label, call.blamed, call.arguments | {name: tensors})


ENTRIES = [
    Operator(
        "FusedInferAttentionScoreV2",
        None,
        _generate_attention,
        _attention_reference,
        list(_bad_attention_calls()),
        _hard_attention_calls,
        mixes=[
            {"query": dtype, "key": dtype, "value": dtype, **bias, "attentionOut": out}
            for dtype in _TYPES
            for bias in (*({"pseShiftOptional": each} for each in _TYPES), {})
            for out in _TYPES
        ],
        same_bits_everywhere=False,
    ),
]
