"""Storing tokens in paged caches, and collecting them."""

import numpy as np

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import Values, zeros
from operators.paged import block_shape, padded_fault, padded_slots, sizes, with_rows
from pyacl.dtypes import (
    BFLOAT16,
    FLOAT16,
    FLOAT32,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
    UINT16,
    UINT32,
)

_STORED = (FLOAT16, BFLOAT16, FLOAT32, INT8, UINT8, INT16, UINT16, INT32, UINT32)


def _scatter_reference(arguments):
    slots, is_nz = arguments["slotMapping"], arguments["cacheModeOptional"] == "PA_NZ"
    results = {}
    for name in ("key", "value") if "value" in arguments else ("key",):
        cache = arguments[f"{name}CacheRef"]
        blocks, block_size = block_shape(cache, is_nz)
        if fault := padded_fault(slots, blocks * block_size):
            return fault
        stored = with_rows(cache.array, slots.array, arguments[name].array, is_nz)
        results[f"{name}CacheRef"] = Result(Values(cache.dtype, stored))
    return results


def _generate_scatter(draw, types):
    tokens, heads, chunks, width = sizes(draw, 3, draw.pick((64, 64, 64, 1000)))
    block_size = draw.pick((1, 3, 16))
    blocks = draw.pick((1, 2, 40, tokens // block_size + 1, 0))
    mode = draw.pick((None, "Norm", "PA_NZ"))
    arguments = {
        "slotMapping": padded_slots(draw, types["slotMapping"], tokens, blocks * block_size),
        "cacheModeOptional": mode,
        "scatterModeOptional": draw.pick((None, "None")),
    }
    for name, count in (("key", chunks), ("value", draw.integer(1, 2))):
        shape = (blocks, block_size, heads, count * width)
        if mode == "PA_NZ":
            shape = (blocks, *draw.pick(((heads * count,), (heads, count))), block_size, width)
        arguments[name] = draw.values(types["key"], (tokens, heads, count * width))
        arguments[f"{name}CacheRef"] = draw.values(types["key"], shape)
    return arguments


def _scatter_call(slots=(0, 5), **changes):
    rows = Values.of(FLOAT16, np.arange(len(slots) * 8).reshape(-1, 2, 4) + 1)
    return {
        **dict.fromkeys(("key", "value"), rows),
        **dict.fromkeys(("keyCacheRef", "valueCacheRef"), zeros(FLOAT16, 3, 4, 2, 4)),
        "slotMapping": Values.of(INT64, slots),
        "cacheModeOptional": "Norm",
        **changes,
    }


def _hard_scatters():
    # In the mode PA_NZ, blocks and their slots never merge into one dimension.
    nz = dict.fromkeys(("keyCacheRef", "valueCacheRef"), zeros(FLOAT16, 3, 2, 4, 4))
    for layout in ({}, nz | {"cacheModeOptional": "PA_NZ"}):
        for slots in ((11, -(2**63), 11), (-1, 12, 13), (0, 2**32), (2**63 - 1,)):
            yield _scatter_call(slots, **layout)


def _bad_scatter(label, name, value, seen=None):
    return BadCall(label, (name,), _scatter_call(**{name: value}), seen)


_BAD_SCATTERS = [
    _bad_scatter("another mode", "cacheModeOptional", "PA", "PA"),
    _bad_scatter("scattering with compression", "scatterModeOptional", "Alibi", "Alibi"),
    _bad_scatter("lengths to compress", "compressLensOptional", zeros(INT64, 2)),
    _bad_scatter("sequences", "key", zeros(FLOAT16, 2, 1, 2, 4)),
    _bad_scatter("too few slots", "slotMapping", zeros(INT64, 1)),
    _bad_scatter("other heads", "value", zeros(FLOAT16, 2, 1, 4)),
    _bad_scatter("longer rows", "keyCacheRef", zeros(FLOAT16, 3, 4, 2, 8)),
    _bad_scatter("a flat cache", "valueCacheRef", zeros(FLOAT16, 12, 2, 4)),
    BadCall("a plain cache as NZ", ("keyCacheRef",), _scatter_call(cacheModeOptional="PA_NZ")),
]


def _mixes(data, indices):
    return [
        dict.fromkeys(data.split(), dtype) | dict.fromkeys(indices.split(), index)
        for dtype in _STORED
        for index in (INT32, INT64)
    ]


ENTRIES = [
    Operator(
        "ScatterPaKvCache",
        None,
        _generate_scatter,
        _scatter_reference,
        _BAD_SCATTERS,
        _hard_scatters,
        mixes=_mixes("key keyCacheRef value valueCacheRef", "slotMapping"),
    ),
    Operator(
        "ScatterPaCache",
        None,
        _generate_scatter,
        _scatter_reference,
        _BAD_SCATTERS,
        _hard_scatters,
        mixes=_mixes("key keyCacheRef", "slotMapping"),
    ),
]
