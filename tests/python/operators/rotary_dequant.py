"""DequantRopeQuantKvcache, whose every step is one operation in float32."""

import numpy as np

from harness.entry import BadCall, Operator, mixes
from harness.expectations import Fault, Result
from harness.values import Values, zeros
from operators.paged import (
    bad_calls,
    normal,
    padded_fault,
    padded_slots,
    saturated,
    sizes,
    with_rows,
)
from operators.rotary import rotated, singles
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT8, INT32


def _dequantized(arguments):
    x, bias = arguments["x"].array, arguments["biasOptional"]
    if bias and bias.dtype == INT32:
        x, bias = x + bias.array, None
    x = x.astype(np.float32)
    if scale := arguments["weightScaleOptional"]:
        x = x * scale.array
    if scale := arguments["activationScaleOptional"]:
        x = x * scale.array.reshape(*x.shape[:-1], 1)
    return x + bias.to(FLOAT32).array if bias else x


def _stored(cache, indices, rows, is_paged):
    batch, length = rows.shape[:2]
    if is_paged:
        flat = rows.reshape(batch * length, *rows.shape[2:])
        fault = padded_fault(indices, cache.shape[0] * cache.shape[1])
        return fault or Result(Values(INT8, with_rows(cache, indices.array, flat)))
    if fault := Fault.find(indices, cache.shape[1] - length + 1):
        return fault
    cache = cache.copy()
    for sequence, start in enumerate(indices.array):
        cache[sequence, start : start + length] = rows[sequence]
    return Result(Values(INT8, cache))


def _reference(arguments):
    x, dtype, size = _dequantized(arguments), arguments["cos"].dtype, arguments["cos"].shape[-1]
    tokens, results = x.shape[:-1], {}
    cos, sin = (each.reshape(*tokens, 1, size) for each in singles(arguments, "cos sin"))
    parts = np.split(x, np.cumsum(arguments["sizeSplits"])[:2], -1)
    for name, part in zip("qkv", parts, strict=True):
        heads = part.reshape(*tokens, part.shape[-1] // size, size)
        heads = heads if name == "v" else rotated(heads, cos, sin, 0)
        results["qOut" if name == "q" else f"{name}OutOptional"] = Result(Values.of(dtype, heads))
        if name == "q":
            continue
        scaled = heads * arguments[f"scale{name.upper()}"].array.reshape(-1, size)
        if offset := arguments[f"offset{name.upper()}Optional"]:
            scaled += offset.array.reshape(-1, size)
        rows = saturated(scaled if len(tokens) == 2 else scaled[:, None])
        cache, is_paged = arguments[f"{name}CacheRef"], arguments["cacheModeOptional"] == "page"
        results[f"{name}CacheRef"] = _stored(cache.array, arguments["indices"], rows, is_paged)
        if isinstance(results[f"{name}CacheRef"], Fault):
            return results[f"{name}CacheRef"]
    return results


def _generate(draw, types):
    batch, length, heads, pairs = sizes(draw, 3, 20)
    batch, size, query_heads = min(batch, 1000), 2 * pairs, draw.integer(1, 4)
    tokens = draw.pick(((batch, length), (length, batch), (batch,)))
    count, mode = int(np.prod(tokens)), draw.pick((None, "contiguous", "page"))
    if mode == "page":
        cache = (draw.integer(1, 9), draw.pick((1, 16)))
        indices = padded_slots(draw, INT32, count, cache[0] * cache[1])
    else:
        cache = (tokens[0] + draw.integer(0, 1), (*tokens, 1)[1] + 3)
        indices = draw.indices(INT32, tokens[:1], 4)
    widths = (query_heads * size, heads * size, heads * size)
    shapes = {
        "x": (*tokens, sum(widths)),
        **dict.fromkeys(("cos", "sin"), (*tokens, *draw.pick(((1,), ())), size)),
        **dict.fromkeys(("kCacheRef", "vCacheRef"), (*cache, heads, size)),
        **dict.fromkeys(("weightScaleOptional", "biasOptional"), (sum(widths),)),
        "activationScaleOptional": (count,),
        "qOut": (*tokens, query_heads, size),
        **dict.fromkeys(("kOutOptional", "vOutOptional"), (*tokens, heads, size)),
    }
    is_wild, arguments = draw.one_in(4), {}
    for name, dtype in types.items():
        shape = shapes.get(name, (draw.pick((1, heads)) * size,))
        arguments[name] = (
            draw.values(dtype, shape) if is_wild else normal(draw, dtype, *shape, deviation=3)
        )
    return arguments | {
        "indices": indices,
        "sizeSplits": widths,
        "quantModeOptional": draw.pick((None, "static")),
        "layoutOptional": draw.pick((None, "BSND")),
        "kvOutput": "kOutOptional" in types,
        "cacheModeOptional": mode,
    }


_CALL = dict.fromkeys(("cos", "sin", "qOut"), zeros(FLOAT16, 2, 2, 1, 4)) | {
    "x": zeros(FLOAT16, 2, 2, 12),
    **dict.fromkeys(("kCacheRef", "vCacheRef"), zeros(INT8, 2, 5, 1, 4)),
    "indices": zeros(INT32, 2),
    **dict.fromkeys(("scaleK", "scaleV"), zeros(FLOAT32, 4)),
    "sizeSplits": (4, 4, 4),
    "kvOutput": False,
}
_BAD_CALLS = [
    *bad_calls(
        _CALL,
        ("dynamic quantisation", "quantModeOptional", "dynamic"),
        ("another layout", "layoutOptional", "BNSD"),
        ("another mode", "cacheModeOptional", "PA"),
        ("2 parts", "sizeSplits", (8, 4)),
        ("parts of heads", "sizeSplits", (8, 2, 2)),
        ("more keys than values", "sizeSplits", (4, 8, 0)),
        ("a short cache", "vCacheRef", zeros(INT8, 2, 1, 1, 4)),
        ("too many starts", "indices", zeros(INT32, 4)),
        ("too few scales", "scaleV", zeros(FLOAT32, 2)),
        ("a scale for floats", "weightScaleOptional", zeros(FLOAT32, 12)),
    ),
    BadCall("int32 without a scale", ("x",), _CALL | {"x": zeros(INT32, 2, 2, 12)}),
]


def _hard_calls():
    yield _CALL | {"indices": Values.of(INT32, [3, 4])}
    yield _CALL | {"indices": Values.of(INT32, [-1, 0])}
    yield _CALL | {"indices": Values.of(INT32, [9, -1, 10, 0]), "cacheModeOptional": "page"}


def _mixes(dtype):
    shared = (
        ("cos sin qOut", [dtype]),
        ("kCacheRef vCacheRef", [INT8]),
        ("indices", [INT32]),
        ("scaleK scaleV", [FLOAT32]),
        ("offsetKOptional offsetVOptional", (FLOAT32, None)),
        ("kOutOptional vOutOptional", (dtype, None)),
    )
    return mixes(*shared, ("x", [dtype])) + mixes(
        *shared,
        ("x", [INT32]),
        ("weightScaleOptional", [FLOAT32]),
        ("activationScaleOptional", (FLOAT32, None)),
        ("biasOptional", (INT32, FLOAT16, BFLOAT16, FLOAT32, None)),
    )


ENTRIES = [
    Operator(
        "DequantRopeQuantKvcache",
        None,
        _generate,
        _reference,
        _BAD_CALLS,
        _hard_calls,
        mixes=_mixes(FLOAT16) + _mixes(BFLOAT16),
    )
]
