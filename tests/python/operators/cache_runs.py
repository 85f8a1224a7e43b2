"""Adding runs of tokens to the caches of sequences, and advancing to the next step."""

import numpy as np

from harness.entry import BadCall, Operator, mixes
from harness.expectations import Fault, Result
from harness.values import Values, zeros
from operators.paged import bad_calls, saturated, sizes
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT8, INT32, INT64, UINT8

_STORED = (FLOAT16, BFLOAT16, FLOAT32, INT8, INT32)


def _write_run(member, start, run, axis):
    np.moveaxis(member, axis, 0)[start : start + run.shape[axis]] = np.moveaxis(run, axis, 0)


def _update_reference(arguments):
    data, indices, updates = arguments["self"], arguments["indices"], arguments["updates"]
    axis = arguments["axis"] % len(data.shape)
    limits = [data.shape[0], data.shape[axis] - updates.shape[axis] + 1]
    names_members = len(indices.shape) == 2
    if fault := Fault.find(indices, limits if names_members else limits[1]):
        return fault
    result = data.array.copy()
    places = indices.array if names_members else enumerate(indices.array)
    for (member, start), run in zip(places, updates.array, strict=True):
        _write_run(result[member], start, run, axis - 1)
    return Result(Values(data.dtype, result))


def _quant_reference(arguments):
    updates, scales = (arguments[name].to(FLOAT32).array for name in ("updates", "quantScales"))
    scaled = updates / scales.reshape(-1)
    if zero_points := arguments["quantZeroPointsOptional"]:
        scaled += zero_points.to(FLOAT32).array.reshape(-1)
    return _update_reference(arguments | {"updates": Values(INT8, saturated(scaled))})


def _generate_update(draw, types):
    is_quantized = "quantScales" in types
    count, *rest = sizes(draw, draw.integer(1 + is_quantized, 4))
    shape, axis = [count, *rest], draw.integer(1, len(rest) - is_quantized)
    whole = [count + draw.integer(0, 2), *rest]
    whole[axis] += draw.integer(0, 5)
    indices = draw.indices(INT64, (count,), whole[axis] - shape[axis] + 1).array
    if draw.one_in(2):
        indices = np.stack([draw.indices(INT64, (count,), whole[0]).array, indices], axis=1)
    arguments = {
        "self": draw.values(types["self"], tuple(whole)),
        "indices": Values.of(types["indices"], indices),
        "updates": draw.values(types["updates"], tuple(shape)),
        "axis": axis - draw.pick((0, len(shape))),
        "quantAxis": draw.pick((-1, len(rest))),
        "reduction": 1,
        "roundModeOptional": draw.pick((None, "rint")),
    }
    for name in sorted({"quantScales", "quantZeroPointsOptional"} & types.keys()):
        arguments[name] = draw.values(types[name], (1,) * draw.integer(0, 2) + (shape[-1],))
    return arguments


_QUANT = {
    "self": zeros(INT8, 2, 5, 4),
    "indices": zeros(INT32, 2),
    "updates": zeros(FLOAT16, 2, 1, 4),
    "quantScales": zeros(FLOAT32, 4),
    "axis": -2,
    "quantAxis": -1,
    "reduction": 1,
}


def _bad_updates(dtype):
    return bad_calls(
        _QUANT | {"updates": zeros(dtype, 2, 1, 4)},
        ("along the batch", "axis", 0),
        ("beyond the rank", "axis", 3),
        ("a run longer than the cache", "updates", zeros(dtype, 2, 6, 4)),
        ("a larger batch", "updates", zeros(dtype, 3, 1, 4)),
        ("fewer channels", "updates", zeros(dtype, 2, 1, 3)),
        ("too few starts", "indices", zeros(INT32, 1)),
        ("triples", "indices", zeros(INT32, 2, 3)),
        ("too few scales", "quantScales", zeros(FLOAT32, 1)),
        ("too many zero points", "quantZeroPointsOptional", zeros(INT32, 5)),
        ("scales along the run", "quantAxis", 1),
        ("adding", "reduction", 0),
        ("another rounding", "roundModeOptional", "hybrid"),
    )


_ALONG_CHANNELS = BadCall(
    "along the channels", ("axis",), _QUANT | {"axis": -1, "updates": zeros(FLOAT16, 2, 5, 4)}
)


def _list_reference(arguments):
    members, updates, axis = arguments["varRef"], arguments["updates"], arguments["axis"]
    mask = arguments["maskOptional"].array if arguments["maskOptional"] else np.ones(len(members))
    starts = np.where(mask, arguments["indice"].array, 0)
    limit = members[0].shape[axis] - updates.shape[axis] + 1
    if fault := Fault.find(Values.of(INT64, starts), limit):
        return fault
    results = [member.array.copy() for member in members]
    for i in np.flatnonzero(mask):
        _write_run(results[i], starts[i], updates.array[i], axis)
    return {"varRef": [Result(Values(updates.dtype, result)) for result in results]}


def _generate_list(draw, types):
    shape = list(draw.generator.permutation(sizes(draw, draw.integer(1, 3))).tolist())
    count, axis = draw.integer(1, 3), -draw.integer(1, len(shape))
    whole = shape.copy()
    whole[axis] += (spare := draw.integer(0, 5))
    arguments = {
        "varRef": [draw.values(types["varRef"], tuple(whole)) for _ in range(count)],
        "indice": draw.indices(types["indice"], (count,), spare + 1),
        "updates": draw.values(types["updates"], (count, *shape)),
        "reduceOptional": draw.pick((None, "update")),
        "axis": axis,
    }
    if "maskOptional" in types:
        arguments["maskOptional"] = Values.of(UINT8, draw.generator.choice((0, 1, 200), count))
    return arguments


_LIST = {
    "varRef": [zeros(FLOAT16, 5, 4)] * 2,
    "indice": zeros(INT32, 2),
    "updates": Values.of(FLOAT16, np.ones((2, 2, 4))),
    "axis": -2,
}
_BAD_LISTS = bad_calls(
    _LIST,
    ("too few members", "varRef", [zeros(FLOAT16, 5, 4)]),
    ("unequal members", "varRef", [zeros(FLOAT16, 5, 4), zeros(FLOAT16, 6, 4)]),
    ("short members", "varRef", [zeros(FLOAT16, 1, 4)] * 2),
    ("pairs", "indice", zeros(INT32, 2, 2)),
    ("a short mask", "maskOptional", zeros(UINT8, 1)),
    ("adding", "reduceOptional", "add"),
    ("a positive axis", "axis", 1),
    ("along the list", "axis", -3),
)


def _hard_lists():
    for start in (3, 4, -1):
        call = _LIST | {"indice": Values.of(INT32, [0, start])}
        yield call
        yield call | {"maskOptional": Values.of(UINT8, [1, 0])}


_ADVANCED = ("inputTokensRef", "inputPositionsRef", "seqLensRef", "slotMappingRef")


def _advanced(*arrays):
    return {
        name: Result(Values.of(INT64, array.reshape(-1)))
        for name, array in zip(_ADVANCED, arrays, strict=True)
    }


def _advance_reference(arguments):
    tokens, positions, lengths, slots = (arguments[name].array.copy() for name in _ADVANCED)
    tables, count = arguments["blockTables"].array, arguments["numQueries"]
    pages, offsets = np.divmod(lengths[:count], arguments["blockSize"])
    if fault := Fault.find(Values.of(INT64, pages[:, None]), tables.shape[1]):
        return fault
    for i in range(count):
        tokens[i], positions[i] = arguments["sampledTokenIds"].array[i, 0], lengths[i]
        lengths[i] += 1
        slots[i] = (tables[0, pages[i]] + i * tables.shape[1]) * arguments["blockSize"] + offsets[i]
    tokens[count:], positions[count:], slots[count:] = 0, 0, -1
    return _advanced(tokens, positions, lengths, slots)


def _speculative_reference(arguments):
    sampled, tables = arguments["sampledTokenIds"].array, arguments["blockTables"].array
    positions = arguments["inputPositionsRef"].array.reshape(sampled.shape)
    positions = positions + arguments["acceptedNum"].array[:, None] + 1
    pages, offsets = np.divmod(positions, arguments["blockSize"])
    if fault := Fault.find(Values.of(INT64, pages), tables.shape[1]):
        return fault
    tokens = np.empty_like(sampled)
    tokens[:, 1:] = arguments["specToken"].array
    for row, chosen in zip(tokens, sampled, strict=True):
        valid = [*(chosen >= 0), False].index(False)
        row[0] = chosen[max(valid - 1, 0)]
    slots = np.take_along_axis(tables, pages, 1) * arguments["blockSize"] + offsets
    return _advanced(tokens, positions, positions + 1, slots)


def _generate_advance(draw, types):
    def numbers(lowest, limit, *shape):
        return Values.of(INT64, draw.generator.integers(lowest, limit, shape))

    sequences, each, pages = sizes(draw, 2, 16)
    block_size = draw.pick((1, 3, 128))
    is_speculative = "specToken" in types
    queries = sequences if is_speculative else draw.integer(0, sequences)
    each = each if is_speculative else 1
    return {name: numbers(0, pages * block_size, sequences * each) for name in _ADVANCED} | {
        "sampledTokenIds": numbers(-1, draw.pick((3, 2**40)), queries, each),
        "blockTables": numbers(0, 2**40, sequences, pages + each),
        "specToken": numbers(0, 1000, sequences, each - 1),
        "acceptedNum": numbers(0, each, sequences),
        "numSeqs": sequences,
        "numQueries": queries,
        "blockSize": block_size,
    }


_ADVANCE = dict.fromkeys((*_ADVANCED, "acceptedNum"), zeros(INT64, 2)) | {
    "sampledTokenIds": zeros(INT64, 2, 1),
    "blockTables": zeros(INT64, 2, 3),
    "specToken": zeros(INT64, 2, 0),
    "numSeqs": 2,
    "numQueries": 2,
    "blockSize": 4,
}
_BAD_ADVANCES = bad_calls(
    _ADVANCE,
    ("empty blocks", "blockSize", 0),
    ("more sequences than tables", "numSeqs", 3),
    ("more queries than sequences", "numQueries", 3),
    ("too few slots", "slotMappingRef", zeros(INT64, 1)),
    ("a vector of samples", "sampledTokenIds", zeros(INT64, 2)),
    ("too few drafts", "specToken", zeros(INT64, 1, 0)),
    ("too few counts", "acceptedNum", zeros(INT64, 1)),
)


def _hard_advances():
    for position in (10, 11, 12, -2):
        yield _ADVANCE | dict.fromkeys(_ADVANCED, Values.of(INT64, [0, position]))


_STEP = " ".join((*_ADVANCED, "sampledTokenIds", "blockTables"))
ENTRIES = [
    Operator(
        "InplaceScatterUpdate",
        None,
        _generate_update,
        _update_reference,
        _bad_updates(INT8),
        indices="indices",
        mixes=mixes(("self updates", _STORED), ("indices", (INT32, INT64))),
    ),
    *(
        Operator(
            name,
            None,
            _generate_update,
            _quant_reference,
            [*_bad_updates(FLOAT16), _ALONG_CHANNELS],
            indices="indices",
            mixes=mixes(
                ("self", [INT8]),
                ("indices", [INT32]),
                ("updates", (FLOAT16, BFLOAT16)),
                ("quantScales", (FLOAT32, BFLOAT16)),
                ("quantZeroPointsOptional", (INT32, BFLOAT16, None)),
            ),
        )
        for name in ("InplaceQuantScatter", "InplaceQuantScatterV2")
    ),
    Operator(
        "ScatterList",
        None,
        _generate_list,
        _list_reference,
        _BAD_LISTS,
        _hard_lists,
        mixes=mixes(
            ("varRef updates", _STORED), ("indice", (INT32, INT64)), ("maskOptional", (UINT8, None))
        ),
    ),
    *(
        Operator(
            name,
            None,
            _generate_advance,
            reference,
            _BAD_ADVANCES,
            _hard_advances,
            mixes=mixes((tensors, [INT64])),
        )
        for name, reference, tensors in (
            ("AdvanceStep", _advance_reference, _STEP),
            ("AdvanceStepV2", _speculative_reference, f"{_STEP} specToken acceptedNum"),
        )
    ),
]
