"""Storing tokens in paged caches, and collecting them."""

import numpy as np

from harness.entry import BadCall, Operator, mixes
from harness.expectations import Result
from harness.values import Values, zeros
from operators.paged import (
    bad_calls,
    block_shape,
    padded_fault,
    padded_slots,
    sizes,
    slot_in,
    with_rows,
)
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


_BAD_SCATTERS = [
    *bad_calls(
        _scatter_call(),
        ("another mode", "cacheModeOptional", "PA"),
        ("scattering with compression", "scatterModeOptional", "Alibi"),
        ("lengths to compress", "compressLensOptional", zeros(INT64, 2)),
        ("sequences", "key", zeros(FLOAT16, 2, 1, 2, 4)),
        ("too few slots", "slotMapping", zeros(INT64, 1)),
        ("other heads", "value", zeros(FLOAT16, 2, 1, 4)),
        ("longer rows", "keyCacheRef", zeros(FLOAT16, 3, 4, 2, 8)),
        ("a flat cache", "valueCacheRef", zeros(FLOAT16, 12, 2, 4)),
    ),
    BadCall("a plain cache as NZ", ("keyCacheRef",), _scatter_call(cacheModeOptional="PA_NZ")),
]


def _gathered_slots(arguments, blocks, block_size):
    """Each token's slot, or None where the table names no block."""
    lengths, offsets = arguments["seqLens"].array, arguments["seqOffsetOptional"]
    if arguments["isSeqLensCumsum"]:
        lengths = np.diff(lengths.astype(np.int64))
    for sequence, length in enumerate(lengths):
        table = arguments["blockTables"].array[sequence].tolist()
        first_page = int(offsets.array[sequence]) // block_size if offsets else 0
        for position in range(length):
            page = first_page + position // block_size
            block = table[page] if 0 <= page < len(table) else -1
            yield block * block_size + position % block_size if 0 <= block < blocks else None


def _gather_reference(arguments):
    is_nz, results = arguments["cacheModeOptional"] == "PA_NZ", {}
    for name in ("key", "value"):
        cache, rows = arguments[f"{name}Cache"], arguments[f"{name}Ref"].array.copy()
        slots = _gathered_slots(arguments, *block_shape(cache, is_nz))
        for row, slot in zip(rows, slots, strict=False):
            row[...] = 0 if slot is None else slot_in(cache.array, slot, is_nz).reshape(row.shape)
        results[f"{name}Ref"] = Result(Values(cache.dtype, rows))
    return results


def _generate_gather(draw, types):
    tokens, heads, chunks, width = sizes(draw, 3)
    blocks, block_size = draw.integer(1, 9), draw.pick((1, 3, 16))
    sequences, pages = draw.pick((1, 2, 7, 0)), tokens // block_size + 1
    mode, is_cumulative = draw.pick((None, "Norm", "PA_NZ")), draw.one_in(2)
    lengths = draw.generator.integers(-1, 2 * tokens // max(sequences, 1) + 1, sequences)
    spill = int(draw.one_in(3))
    tables = draw.generator.integers(-spill, blocks + spill, (sequences + spill, pages))
    arguments = {
        "blockTables": Values.of(types["blockTables"], tables),
        "seqLens": Values.of(
            types["seqLens"], np.cumsum([5, *lengths]) if is_cumulative else lengths
        ),
        "cacheModeOptional": mode,
        "isSeqLensCumsum": is_cumulative,
    }
    if dtype := types.get("seqOffsetOptional"):
        offsets = draw.generator.integers(-1, 3 * block_size, sequences)
        arguments["seqOffsetOptional"] = Values.of(dtype, offsets)
    for name, count in (("key", chunks), ("value", draw.integer(1, 2))):
        dtype, row = types[f"{name}Ref"], (heads, count * width)
        block = (heads * count, block_size, width) if mode == "PA_NZ" else (block_size, *row)
        arguments[f"{name}Cache"] = draw.values(dtype, (blocks, *block))
        arguments[f"{name}Ref"] = draw.values(dtype, (tokens, *row))
    return arguments


_GATHER = {
    **dict.fromkeys(("keyCache", "valueCache"), zeros(FLOAT16, 3, 4, 2, 4)),
    **dict.fromkeys(("keyRef", "valueRef"), zeros(FLOAT16, 5, 2, 4)),
    "blockTables": zeros(INT32, 2, 2),
    "seqLens": zeros(INT32, 2),
    "isSeqLensCumsum": False,
}
_BAD_GATHERS = bad_calls(
    _GATHER,
    ("another mode", "cacheModeOptional", "PA"),
    ("other blocks", "valueCache", zeros(FLOAT16, 3, 2, 2, 4)),
    ("other tokens", "valueRef", zeros(FLOAT16, 4, 2, 4)),
    ("other rows", "keyRef", zeros(FLOAT16, 5, 2, 8)),
    ("too few tables", "blockTables", zeros(INT32, 1, 2)),
    ("empty tables", "blockTables", zeros(INT32, 2, 0)),
    ("too few offsets", "seqOffsetOptional", zeros(INT32, 1)),
    ("a matrix of lengths", "seqLens", zeros(INT32, 2, 1)),
)

_INDICES = (INT32, INT64)
ENTRIES = [
    *(
        Operator(
            name,
            None,
            _generate_scatter,
            _scatter_reference,
            _BAD_SCATTERS,
            _hard_scatters,
            mixes=mixes((data, _STORED), ("slotMapping", _INDICES)),
        )
        for name, data in (
            ("ScatterPaKvCache", "key keyCacheRef value valueCacheRef"),
            ("ScatterPaCache", "key keyCacheRef"),
        )
    ),
    Operator(
        "GatherPaKvCache",
        None,
        _generate_gather,
        _gather_reference,
        _BAD_GATHERS,
        mixes=mixes(
            ("keyCache keyRef", _STORED),
            ("valueCache valueRef", _STORED),
            ("blockTables", _INDICES),
            ("seqLens", _INDICES),
            ("seqOffsetOptional", (*_INDICES, None)),
        ),
    ),
]
