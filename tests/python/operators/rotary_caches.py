"""Rotary embeddings that are fused with an RMS norm, and with the stores to caches."""

from typing import NamedTuple

import numpy as np

from harness.entry import BadCall, Operator, mixes
from harness.expectations import Result
from harness.values import Values, zeros
from operators.bounds import near, roundoff
from operators.paged import (
    Between,
    bad_calls,
    normal,
    padded_fault,
    padded_slots,
    saturated,
    sizes,
    with_rows,
)
from operators.rotary import arranged, rotated, turned
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT8, INT64

_UNIT = roundoff(FLOAT32)


class _Heads(NamedTuple):
    """Exact values [B, S, N, D], and how far the operator's may be from them."""

    exact: np.ndarray
    error: np.ndarray

    @classmethod
    def of(cls, array):
        return cls(array.astype(np.float64), np.zeros(array.shape))

    def normalized(self, gamma, epsilon):
        result = self.exact / np.sqrt(np.mean(self.exact**2, -1, keepdims=True) + epsilon)
        result = result * gamma.array
        # The norm's five roundings, and one for all that is of a higher order.
        return _Heads(result, 6 * _UNIT * np.abs(result))

    def rotated(self, cos, sin, mode):
        size = cos.shape[-1]
        # Each term has its factor's error, and is rounded as a product and in the sum.
        loose = arranged((self.error + 2 * _UNIT * np.abs(self.exact))[..., :size], mode)
        error = loose * np.abs(cos) + np.abs(turned(loose, mode) * sin)
        return _Heads(
            rotated(self.exact, cos, sin, mode, size),
            np.concatenate((error, self.error[..., size:]), -1),
        )

    def result(self, dtype, arrange):
        return near(dtype, arrange(self.exact), arrange(self.error))

    def in_cache(self, cache, store, factor=None, offset=0):
        """`store` takes a cache and rows, and gives the changed cache."""
        if cache.dtype != INT8:
            rows = near(cache.dtype, self.exact, self.error)
            tolerance = store(np.zeros(cache.shape), rows.tolerance)
            return Result(Values(cache.dtype, store(cache.array, rows.values.array)), tolerance)
        scaled = self.exact * factor
        error = self.error * np.abs(factor) + 2 * _UNIT * (np.abs(scaled) + np.abs(offset))
        ends = (saturated(scaled + offset + sign * error) for sign in (-1, 1))
        return Between(*(store(cache.array, end) for end in ends))


def _tokens_first(array):
    return array.swapaxes(1, 2)


def _as_rows(array):
    return array.reshape(array.shape[0] * array.shape[1], *array.shape[2:])


def _latent_store(mode, index, width):
    def by_sequence(cache, rows):
        cache = cache.copy()
        for (sequence, token), position in np.ndenumerate(index):
            if position >= 0:
                cache[sequence, :, position] = rows[sequence, token]
        return cache

    def paged(cache, rows):
        blocks, block_size, heads, size = cache.shape
        slots, (batch, length) = index, rows.shape[:2]
        if "BLK" in mode:
            pages, offsets = np.divmod(np.arange(length), block_size)
            named = index.reshape(batch, -(-length // block_size))[:, pages]
            slots = np.where(named < 0, -1, named - named % block_size + offsets).reshape(-1)
        shape = (blocks, heads * size // width, block_size, width) if "NZ" in mode else cache.shape
        stored = with_rows(cache.reshape(shape), slots, _as_rows(rows), "NZ" in mode)
        return stored.reshape(cache.shape)

    return by_sequence if mode == "Norm" else paged


def _latent_reference(arguments):
    kv, cos, sin = (_tokens_first(arguments[name].array) for name in ("kv", "cos", "sin"))
    gamma, epsilon = arguments["gamma"], arguments["epsilon"]
    mode, index = arguments["cacheModeOptional"] or "Norm", arguments["index"]
    if value := arguments.get("vOptional"):
        keys = _Heads.of(kv).normalized(gamma, epsilon)
        latents = _Heads.of(_tokens_first(value.array))
    else:
        latents, keys = map(_Heads.of, np.split(kv, gamma.shape, -1))
        latents = latents.normalized(gamma, epsilon)
    results = {}
    for heads, name, short in ((keys.rotated(cos, sin, 3), "kRope", "k"), (latents, "ckv", "ckv")):
        cache, scale = arguments[f"{short}CacheRef"], arguments[f"{name}ScaleOptional"]
        limit = cache.shape[2] if mode == "Norm" else cache.shape[0] * cache.shape[1]
        if fault := padded_fault(index, limit):
            return fault
        store = _latent_store(mode, index.array, 32 // cache.dtype.size)
        results[f"{short}CacheRef"] = heads.in_cache(cache, store, scale and scale.array)
        out = arguments[f"{name}Out"]
        is_written = arguments["isOutputKv"]
        results[f"{name}Out"] = (
            heads.result(out.dtype, _tokens_first) if is_written else Result(out)
        )
    return results


def _generate_latent(draw, types):
    mode = draw.pick((None, "Norm", "PA", "PA_BNSD", "PA_NZ", "PA_BLK_BNSD", "PA_BLK_NZ"))
    length, batch, heads = sizes(draw, 2, 6)
    if draw.one_in(2):
        length, batch = batch, length
    length, batch, dtype = min(length, 400), min(batch, 400), types["kv"]
    step = 32 if "NZ" in (mode or "") else 2
    turning, latent, other = (step * draw.integer(1, 2 if step == 32 else 9) for _ in range(3))
    tokens, has_value = (batch, heads, length), "vOptional" in types
    key_size = turning + draw.pick((0, other)) if has_value else turning
    blocks, block_size = draw.integer(1, 9), draw.pick((1, 3, 16))
    if mode in (None, "Norm"):
        cache, slots = (
            (batch, heads, block_size),
            padded_slots(draw, INT64, batch * length, block_size),
        )
        slots = Values(INT64, slots.array.reshape(batch, length))
    else:
        count = batch * (-(-length // block_size) if "BLK" in mode else length)
        cache, slots = (
            (blocks, block_size, heads),
            padded_slots(draw, INT64, count, blocks * block_size),
        )
    angles = (draw.pick((batch, 1)), 1, length, turning)
    arguments = {
        "kv": normal(draw, dtype, *tokens, key_size if has_value else latent + turning),
        "gamma": normal(draw, dtype, key_size if has_value else latent),
        "cos": normal(draw, dtype, *angles),
        "sin": normal(draw, dtype, *angles),
        "index": slots,
        "vOptional": normal(draw, dtype, *tokens, latent) if has_value else None,
        "epsilon": draw.pick((1e-5, 0.5)),
        "cacheModeOptional": mode,
        "isOutputKv": True,
    }
    for name, short, size in (("kRope", "k", key_size), ("ckv", "ckv", latent)):
        arguments[f"{short}CacheRef"] = draw.values(types[f"{short}CacheRef"], (*cache, size))
        arguments[f"{name}Out"] = zeros(dtype, *tokens, size)
        if f"{name}ScaleOptional" in types:
            shape = draw.pick(((size,), (heads, size)))
            arguments[f"{name}ScaleOptional"] = normal(draw, FLOAT32, *shape, deviation=50)
    return arguments


def _ones(*shape):
    return Values.of(FLOAT16, np.ones(shape))


_LATENT = dict.fromkeys(("cos", "sin", "kRopeOut", "ckvOut"), _ones(2, 1, 1, 4)) | {
    "kv": _ones(2, 1, 1, 8),
    "gamma": _ones(4),
    "index": Values.of(INT64, [0, 5]),
    **dict.fromkeys(("kCacheRef", "ckvCacheRef"), zeros(FLOAT16, 2, 4, 1, 4)),
    "epsilon": 1e-5,
    "cacheModeOptional": "PA",
    "isOutputKv": True,
}
_BAD_LATENTS = [
    *bad_calls(
        _LATENT,
        ("another mode", "cacheModeOptional", "PA_BSND"),
        ("a negative epsilon", "epsilon", -1.0),
        ("too many features", "kv", _ones(2, 1, 1, 10)),
        ("too few slots", "index", zeros(INT64, 1)),
        ("an offset", "ckvOffsetOptional", zeros(FLOAT32, 4)),
        ("int8 without a scale", "kCacheRef", zeros(INT8, 2, 4, 1, 4)),
    ),
    BadCall("rows shorter than a chunk", ("kCacheRef",), _LATENT | {"cacheModeOptional": "PA_NZ"}),
    BadCall("a paged cache in Norm", ("kCacheRef",), _LATENT | {"cacheModeOptional": "Norm"}),
]


def _hard_latents():
    yield _LATENT | {"isOutputKv": False}
    beyond = _LATENT | {"index": Values.of(INT64, [-(2**63), 8])}
    yield beyond
    yield beyond | {"cacheModeOptional": "PA_BLK_BNSD"}
    caches = dict.fromkeys(("kCacheRef", "ckvCacheRef"), zeros(FLOAT16, 2, 1, 3, 4))
    yield _LATENT | caches | {"cacheModeOptional": "Norm", "index": Values.of(INT64, [[2], [3]])}


def _qkv_reference(arguments):
    batch, length, heads, size = arguments["qkvSize"]
    qkv, index = arguments["qkv"].array.reshape(batch, length, heads, size), arguments["index"]
    parts = map(_Heads.of, np.split(qkv, np.cumsum(arguments["headNums"])[:2], 2))
    each = 1 if len(arguments["cos"].array) == batch else length
    cos, sin = (arguments[name].array.reshape(batch, each, 1, size) for name in ("cos", "sin"))

    def flat(array):
        return array.reshape(batch * length, array.shape[2] * size)

    def store(cache, rows):
        return with_rows(cache, index.array, _as_rows(rows), is_nz=True)

    results = {}
    for name, part in zip("qkv", parts, strict=True):
        if gamma := arguments.get(f"{name}Gamma"):
            part = part.normalized(gamma, arguments["epsilon"]).rotated(cos, sin, 0)
        results[f"{name}BeforeQuantOutOptional"] = part.result(arguments["qkv"].dtype, flat)
        if cache := arguments.get(f"{name}CacheRef"):
            if fault := padded_fault(index, cache.shape[0] * cache.shape[2]):
                return fault
            scale, offset = (arguments[f"{name}{what}Optional"] for what in ("Scale", "Offset"))
            factor = scale and 1 / scale.array.astype(np.float64)
            results[f"{name}CacheRef"] = part.in_cache(
                cache, store, factor, offset.array if offset else 0
            )
    return results | {"qOut": results["qBeforeQuantOutOptional"]}


def _generate_qkv(draw, types):
    tokens, other, chunks, pairs = sizes(draw, 3, 20)
    batch, length = draw.pick(((min(tokens, 400), other), (other, min(tokens, 400))))
    tokens, size, dtype = batch * length, chunks * 2 * pairs, types["qkv"]
    heads, blocks, block_size = (
        (draw.integer(1, 3) for _ in range(3)),
        draw.integer(1, 9),
        draw.pick((1, 16)),
    )
    heads, angles = tuple(heads), draw.pick((tokens, tokens, batch))
    arguments = {
        "qkv": normal(draw, dtype, tokens, sum(heads) * size),
        **{name: normal(draw, dtype, size) for name in ("qGamma", "kGamma")},
        **{name: normal(draw, dtype, angles, size) for name in ("cos", "sin")},
        "index": padded_slots(draw, INT64, tokens, blocks * block_size),
        "qOut": zeros(dtype, tokens, heads[0] * size),
        "qkvSize": (batch, length, sum(heads), size),
        "headNums": heads,
        "epsilon": 1e-6,
        "cacheModeOptional": draw.pick((None, "PA_NZ")),
    }
    for name, count in zip("qkv", heads, strict=True):
        shapes = {
            "CacheRef": (blocks, count * chunks, block_size, 2 * pairs),
            "BeforeQuantOutOptional": (tokens, count * size),
            "OffsetOptional": (count, size),
        }
        for suffix, shape in shapes.items():
            if own := types.get(name + suffix):
                arguments[name + suffix] = normal(draw, own, *shape, deviation=10)
        if f"{name}ScaleOptional" in types:
            arguments[f"{name}ScaleOptional"] = normal(draw, FLOAT32, count, size, deviation=0.03)
    return arguments


_QKV = dict.fromkeys(("cos", "sin", "qOut"), _ones(2, 4)) | {
    "qkv": _ones(2, 12),
    **dict.fromkeys(("qGamma", "kGamma"), _ones(4)),
    "index": Values.of(INT64, [0, 5]),
    **dict.fromkeys(("kCacheRef", "vCacheRef"), zeros(FLOAT16, 2, 2, 3, 2)),
    "qkvSize": (1, 2, 3, 4),
    "headNums": (1, 1, 1),
    "epsilon": 1e-6,
}
_BAD_QKVS = bad_calls(
    _QKV,
    ("another mode", "cacheModeOptional", "PA"),
    ("3 sizes", "qkvSize", (2, 3, 4)),
    ("other sizes", "qkvSize", (2, 2, 3, 4)),
    ("too many heads", "headNums", (2, 1, 1)),
    ("a negative number of heads", "headNums", (3, 1, -1)),
    ("a short gamma", "kGamma", _ones(2)),
    ("too few slots", "index", zeros(INT64, 1)),
)


def _cached_mixes(tensors, *caches, optional=()):
    """Each cache is its name, and the sets of other tensors with which it may be of int8."""
    for dtype in (FLOAT16, BFLOAT16):
        chosen = mixes(
            (tensors, [dtype]), ("index", [INT64]), *((n, (dtype, None)) for n in optional)
        )
        for name, *companions in caches:
            forms = [{name: dtype}]
            forms += [{name: INT8} | dict.fromkeys(each.split(), FLOAT32) for each in companions]
            chosen = [mix | form for mix in chosen for form in forms]
        yield from chosen


ENTRIES = [
    *(
        Operator(
            name,
            None,
            _generate_latent,
            _latent_reference,
            _BAD_LATENTS,
            _hard_latents,
            mixes=list(
                _cached_mixes(
                    "kv gamma cos sin kRopeOut ckvOut",
                    ("kCacheRef", "kRopeScaleOptional"),
                    ("ckvCacheRef", "ckvScaleOptional"),
                    optional=optional,
                )
            ),
        )
        for name, optional in (("KvRmsNormRopeCache", ()), ("KvRmsNormRopeCacheV2", ["vOptional"]))
    ),
    Operator(
        "QkvRmsNormRopeCache",
        None,
        _generate_qkv,
        _qkv_reference,
        _BAD_QKVS,
        lambda: [_QKV, _QKV | {"index": Values.of(INT64, [-1, 6])}],
        mixes=list(
            _cached_mixes(
                "qkv qGamma kGamma cos sin qOut",
                ("kCacheRef", "kScaleOptional", "kScaleOptional kOffsetOptional"),
                ("vCacheRef", "vScaleOptional", "vScaleOptional vOffsetOptional"),
                optional=[" ".join(f"{name}BeforeQuantOutOptional" for name in "qkv")],
            )
        ),
    ),
]
