"""Attention for inference: padded and packed batches, paged caches, and quantisation."""

import itertools
import math
from functools import partial

import numpy as np

from harness.case import TENSOR, parameters
from harness.entry import BadCall, Operator
from harness.placement import place
from harness.values import Values, zeros
from operators.heads import draw_ends, laid_out
from operators.inference_reference import reference
from operators.layers import blank, numbers
from pyacl.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, INT8, INT32, UINT8

_TYPES = (FLOAT16, FLOAT32, BFLOAT16)
_PADDED = ("BSH", "BSND", "BNSD", "BNSD_BSND", "BSH_BNSD", "BSND_BNSD", "BSH_NBSD", "BNSD_NBSD")
_OTHERS = ("BSND_NBSD", "NSD", "TND", "TND", "TND", "NTD", "TND_NTD", "NTD_TND")
_SCALES = [f"{name}ntiquant{{}}Optional" for name in ("a", "keyA", "valueA")]
_MISSING_MODES = ("antiquantMode", "queryQuantMode", "pseType")
_DEFAULTS = {
    **dict.fromkeys((*_MISSING_MODES, "keyAntiquantMode", "valueAntiquantMode"), 0),
    **dict.fromkeys(("sparseMode", "blockSize", "innerPrecise"), 0),
    **dict.fromkeys(("preTokens", "nextTokens"), 2**31 - 1),
    "softmaxLseFlag": False,
}


def _accepts(types):
    quantises = "quantScale2Optional" in types
    is_int8 = any(name.format("Scale") in types for name in _SCALES)
    allowed = {
        **dict.fromkeys(("key", "value"), (INT8 if is_int8 else types["query"],)),
        **dict.fromkeys(("queryRopeOptional", "keyRopeOptional"), (types["query"],)),
        **{name.format("Offset"): (types.get(name.format("Scale")),) for name in _SCALES},
        "attenMaskOptional": (BOOL, INT8, UINT8),
        "blockTableOptional": (INT32,),
        "quantScale2Optional": (BFLOAT16, FLOAT32),
        "quantOffset2Optional": (types.get("quantScale2Optional"),),
        "attentionOut": (INT8,) if quantises else _TYPES,
        "softmaxLseOutOptional": (FLOAT32,),
    }
    return all(dtype in allowed.get(name, _TYPES) for name, dtype in types.items())


def _mixes(operator):
    """Each feature alone, and each two that go together."""
    for dtype, mask in zip(_TYPES, (BOOL, INT8, UINT8), strict=True):
        scale = FLOAT32 if dtype == FLOAT16 else dtype
        int8 = {"key": INT8, "value": INT8}
        caches = [
            int8 | {name.format(term): dtype for name in names for term in terms}
            for names in (_SCALES[:1], _SCALES[1:])
            for terms in (("Scale",), ("Scale", "Offset"))
        ]
        of_floats = [
            {"queryRopeOptional": dtype, "keyRopeOptional": dtype},
            {"learnableSinkOptional": dtype},
        ]
        general = [
            {},
            {"attenMaskOptional": mask},
            {"blockTableOptional": INT32},
            {"blockTableOptional": INT32, "attenMaskOptional": mask},
            {"softmaxLseOutOptional": FLOAT32},
            {"pseShiftOptional": dtype},
            {"pseShiftOptional": FLOAT32, "attentionOut": FLOAT32},
            {"attentionOut": INT8, "quantScale2Optional": scale},
            {"attentionOut": INT8, "quantScale2Optional": scale, "quantOffset2Optional": scale},
        ]
        plain = dict.fromkeys(("query", "key", "value", "attentionOut"), dtype)
        for first, second in itertools.product(general[:5], general + of_floats + caches):
            if (mix := plain | first | second).keys() <= parameters(operator).keys():
                yield mix


def _draw_sizes(draw, operator, layout):
    """B, S, T, D and E."""
    count = math.prod(draw.shape())
    longest, most_keys = (70, 600) if count > 50_000 else (12, 150)
    size = draw.pick((16, 64, 48, 1, 5, 20))
    sizes = [
        draw.integer(1, 3),
        draw.pick((1, 2, draw.integer(1, longest), draw.integer(1, longest))),
        draw.integer(1, most_keys),
        size,
        draw.pick((size, size, size, 32, 7)),
    ]
    if count == 0:
        sizes[draw.integer(0, 4)] = 0
    if "B" not in layout:
        sizes[0] = 1
    if operator.startswith("Incre"):
        sizes[1] = 1
    return sizes


def _draw_lengths(draw, count, rows):
    return tuple(draw.pick((rows, draw.integer(0, rows))) for _ in range(count))


def _draw_paging(draw, lengths):
    """The page size, the number of blocks, and a table whose unused entries name none."""
    page = draw.pick((1, 16, 48, 128))
    used = -(-np.array(lengths, int) // page)
    blocks = int(used.sum()) + 1
    table = np.full((len(used) + draw.integer(0, 1), used.max(initial=0) + draw.integer(0, 2)), -1)
    order = iter(draw.generator.permutation(blocks))
    for row, count in zip(table, used, strict=False):
        row[:count] = list(itertools.islice(order, count))
    return page, blocks, Values.of(INT32, table)


def _draw_terms(draw, types, scores, may_be_decoding):
    """The bias and the mask, which may have spare rows and columns, and the mode."""
    batch, heads, length, keys = scores
    spare = (length + draw.pick((0, 0, 3)), keys + draw.pick((0, 0, 7)))
    terms = {}
    if dtype := types.get("pseShiftOptional"):
        shape = draw.broadcastable_to((batch, heads, *spare))
        masked = draw.generator.random(shape) < draw.pick((0, 0.3, 0.95))
        bias = np.where(masked, -np.inf, draw.generator.uniform(-4, 4, shape))
        terms["pseShiftOptional"] = Values.of(dtype, bias)
    if dtype := types.get("attenMaskOptional"):
        flat = (batch, spare[1]) if may_be_decoding else spare
        shape = draw.pick((flat, (batch, *spare), (1, *spare), (batch, 1, *spare)))
        terms |= {
            "attenMaskOptional": Values.of(dtype, draw.generator.random(shape) < 0.3),
            "sparseMode": draw.integer(0, 4),
            "preTokens": draw.pick((2**63 - 1, 2**31 - 1, 0, 5, 70, -2)),
            "nextTokens": draw.pick((2**31 - 1, 0, 0, 3, -1)),
        }
    return terms


def _draw_scales(draw, types, heads, key_heads, size, value_size):
    per_head = _SCALES[1].format("Scale") in types and draw.one_in(3)
    shapes = {
        _SCALES[0]: (2, key_heads, 1, size) if size == value_size else (2,),
        _SCALES[1]: (key_heads,) if per_head else draw.pick(((1,), (1, key_heads * size))),
        _SCALES[2]: (key_heads,) if per_head else draw.pick(((1,), (key_heads, value_size))),
        "quant{}2Optional": draw.pick(((1,), (heads, value_size))),
    }
    scales = dict.fromkeys(("keyAntiquantMode", "valueAntiquantMode"), 2 * per_head)
    for name, shape in shapes.items():
        scale = (20, 200) if name.startswith("quant") else (0.005, 0.02)
        for term, limits in (("Scale", scale), ("Offset", (-9, 9))):
            scales[name.format(term)] = numbers(draw, types.get(name.format(term)), shape, *limits)
    return scales


def _generate(operator, draw, types):
    is_incremental, is_prompt = operator.startswith("Incre"), operator.startswith("Prompt")
    has_key_lengths = "actualSeqLengthsKvOptional" in parameters(operator)
    layout = draw.pick(_PADDED + _OTHERS if has_key_lengths else _PADDED[:3])
    order, is_packed = layout.split("_")[0], "T" in layout
    batch, length, keys, size, value_size = _draw_sizes(draw, operator, layout)
    key_heads = draw.integer(1, 3)
    heads, count = key_heads * draw.pick((1, 2, 3, 7)), draw.integer(1, 4) if is_packed else batch
    call = _DEFAULTS | _draw_scales(draw, types, heads, key_heads, size, value_size)

    if is_packed:
        lengths, key_lengths = draw_ends(draw, count, length), draw_ends(draw, count, keys)
    else:
        lengths, key_lengths = (
            _draw_lengths(draw, draw.pick((0, 1, batch, batch + 1)), rows)
            for rows in (length, keys)
        )
    cache_order, members = order, [(batch, keys)]
    if "blockTableOptional" in types:
        key_lengths = _draw_lengths(draw, max(count, 1), keys)
        call["blockSize"], blocks, call["blockTableOptional"] = _draw_paging(draw, key_lengths)
        cache_order, members = draw.pick(("BSH", "BNSD")), [(blocks, call["blockSize"])]
    elif batch > 1 and not is_prompt and "keyRopeOptional" not in types and draw.one_in(4):
        members = [(1, draw.integer(max(key_lengths, default=0), keys)) for _ in range(batch)]

    def tensor(name, own_order, *shape):
        if (dtype := types.get(name)) is None:
            return None
        array = draw.generator.normal(size=shape)
        array = (array * 50).clip(-128, 127) if dtype == INT8 else array
        return Values.of(dtype, laid_out(own_order, array))

    for name, features in (("key", size), ("value", value_size), ("keyRopeOptional", 8)):
        tensors = [tensor(name, cache_order, b, key_heads, t, features) for b, t in members]
        call[name] = tensors[0] if is_prompt or name == "keyRopeOptional" else tensors
    rows = (batch, heads, length)
    lse_shape = (length, heads, 1) if is_packed else (*rows, 1)
    is_decoding = length == 1 and not is_packed and not is_prompt
    return call | {
        **_draw_terms(draw, types, (count, heads, length, keys), is_decoding),
        "query": tensor("query", order, *rows, size),
        "queryRopeOptional": tensor("queryRopeOptional", order, *rows, 8),
        "learnableSinkOptional": numbers(draw, types.get("learnableSinkOptional"), (heads,), -3, 6),
        "actualSeqLengthsOptional": key_lengths if is_incremental else lengths,
        "actualSeqLengthsKvOptional": key_lengths or None,
        "numHeads": heads,
        "numKeyValueHeads": 0 if heads == key_heads and draw.one_in(2) else key_heads,
        "scaleValue": draw.pick((0.125, 0.125, 1.0, -0.3, 0.0)),
        "inputLayout": layout,
        "innerPrecise": draw.integer(0, 3),
        "softmaxLseFlag": "softmaxLseOutOptional" in types,
        "attentionOut": tensor("attentionOut", layout.split("_")[-1], *rows, value_size),
        "softmaxLseOutOptional": blank(types.get("softmaxLseOutOptional"), lse_shape),
    }


def _call(query, key, value, /, bias=None, layout="BSND", **changes):
    """From arrays in BNSD order."""
    query_in, key_in, value_in, out = (
        Values.of(FLOAT16, laid_out(layout, array)) for array in (query, key, value, query)
    )
    return _DEFAULTS | {
        "query": query_in,
        "key": [key_in],
        "value": [value_in],
        "pseShiftOptional": None if bias is None else Values.of(FLOAT16, bias),
        "numHeads": query.shape[1],
        "scaleValue": query.shape[3] ** -0.5,
        "inputLayout": layout,
        "numKeyValueHeads": key.shape[1],
        "attentionOut": out,
        **changes,
    }


def _calls_of_ggml():
    """The last `length` of `used` positions attend to a cache with room for `keys`."""
    generator = np.random.default_rng(0)
    for length, used, keys in ((1, 1, 256), (1, 700, 768), (2, 90, 256), (7, 200, 256), (180,) * 3):
        query = generator.normal(size=(1, 9, length, 64))
        key, value = generator.normal(size=(2, 1, 3, keys, 64))
        bias = np.where(np.arange(keys) <= np.arange(used - length, used)[:, None], 0, -np.inf)
        yield _call(query, key, value, bias)
        # Scores whose exponentials overflow, and that rise from block to block.
        yield _call(query, key, value, bias + np.arange(keys) * 3.0)
        # Garbage in the unused end, in a hole, and at a key that only the last query sees.
        for hole in (np.s_[used:], np.s_[used // 2]):
            key[:, :, hole], value[:, :, hole], bias[:, hole] = np.inf, np.nan, -np.inf
        value[:, 0, used - 1, 3] = np.nan
        yield _call(query, key, value, bias)
        bias[0], query[0, 4, -1, 0] = -np.inf, np.nan
        yield _call(query, key, value, bias)


def _calls_of_vllm():
    """A mixed batch with a padded request and spare rows, over a cache that holds garbage."""
    generator = np.random.default_rng(0)
    query, cache = generator.normal(size=(1, 4, 160, 64)), generator.normal(size=(7, 128, 128))
    cache[0], cache[2, 44:], cache[4, 22:], cache[6, 3:] = (np.nan,) * 4
    table = [[5, 1, 2], [3, 4, 0], [6, 0, 0], [0, 0, 0]]
    call = _call(query, query[:, :2], query[:, :2], layout="TND") | {
        "key": [Values.of(FLOAT16, cache)],
        "value": [Values.of(FLOAT16, cache[..., ::-1])],
        "attenMaskOptional": Values.of(INT8, np.triu(np.ones((2048, 2048), np.int8), 1)),
        "actualSeqLengthsOptional": (1, 151, 154, 155),
        "actualSeqLengthsKvOptional": (300, 150, 3, 0),
        "blockTableOptional": Values.of(INT32, table),
        "blockSize": 128,
        "sparseMode": 3,
    }
    yield call
    yield call | {"sparseMode": 4, "preTokens": 100, "nextTokens": 0}
    for block in (7, -1, 2**31 - 1):
        yield call | {"blockTableOptional": Values.of(INT32, [table[0], [3, block, 0], *table[2:]])}
    single = Values.of(FLOAT16, query[0, :, :4].reshape(4, 4, 1, 64))
    decoding = {"query": single, "attentionOut": single, "inputLayout": "BNSD"}
    yield call | decoding | {"sparseMode": 4, "preTokens": 100, "nextTokens": 0}


def _small_call(operator, size=4, **changes):
    query, key = np.zeros((2, 4, 1 if "Incre" in operator else 3, size)), np.zeros((2, 2, 5, size))
    call = _call(query, key, key, **changes)
    return call | {name: call[name][0] for name in ("key", "value") if "Prompt" in operator}


def _unused_statistics(operator):
    if "softmaxLseOutOptional" in parameters(operator):
        for dtype in (FLOAT16, BFLOAT16):
            yield place(operator, _small_call(operator, softmaxLseOutOptional=zeros(dtype, 1)))


def _bad_calls(operator):
    def bad(label, blamed, seen=None, **changes):
        return BadCall(label, (blamed,), _small_call(operator, **changes), seen)

    def halves(*shapes):
        return [zeros(FLOAT16, *shape) for shape in shapes]

    for name in (
        *("deqScale1", "quantScale1", "deqScale2", "queryPaddingSize", "kvPaddingSize"),
        *("keySharedPrefix", "valueSharedPrefix", "actualSharedPrefixLen", "dequantScaleQuery"),
        *("keyRopeAntiquantScale", "qStartIdx", "kvStartIdx", "queryRope", "learnableSink"),
        *("antiquantScale", "antiquantOffset", "keyAntiquantScale"),
    ):
        if parameter := parameters(operator).get(f"{name}Optional"):
            value = zeros(FLOAT16, 1) if parameter.type == TENSOR else (3,)
            yield bad(name, parameter.name, **{parameter.name: value})
    for name, refused in {
        **dict.fromkeys((*_MISSING_MODES, "keyAntiquantMode", "valueAntiquantMode"), (1,)),
        "sparseMode": (-1, 3, 5),
        "innerPrecise": (-1, 4),
        "numHeads": (0, -4, 2, 2**62),
        "numKeyValueHeads": (-2, 3, 4, -(2**63)),
        "inputLayout": ("SBH", "TND_BSH"),
    }.items():
        for value in refused:
            yield bad(f"{name} {value}", name, str(value), **{name: value})
    for name in ("actualSeqLengthsOptional", "actualSeqLengthsKvOptional"):
        for length in (-1, 6):
            yield bad(f"{name} {length}", name, str(length), **{name: (1, length)})
    yield bad("no room for softmaxLse", "softmaxLseFlag", softmaxLseFlag=True)
    yield bad("rank 4 in BSH", "query", inputLayout="BSH")
    yield bad("heads that do not divide H", "numHeads", "6", layout="BSH", numHeads=6)
    yield bad("huge heads", "query", "16385", size=16385)
    yield bad("a short bias", "pseShiftOptional", bias=np.zeros((3, 4)))
    yield bad("a short mask", "attenMaskOptional", attenMaskOptional=zeros(BOOL, 2, 3, 4))
    yield bad("another head size", "key", key=halves((2, 5, 2, 8)))
    yield bad("another batch", "key", key=halves((1, 5, 2, 4)))
    yield bad("another length", "value", value=halves((2, 6, 2, 4)))
    scales = {"quantScale2Optional": zeros(FLOAT32, 3), "attentionOut": zeros(INT8, 2, 3, 4, 4)}
    yield bad("three scales", "quantScale2Optional", **scales)
    if operator.startswith("Incre"):
        yield bad("three queries", "query", query=zeros(FLOAT16, 2, 3, 4, 4))
    if operator.startswith("Fused"):
        yield bad("no key", "key", key=[])
        yield bad("two values for one key", "value", value=halves(*[(1, 5, 2, 4)] * 2))
        name = "actualSeqLengthsKvOptional"
        for ends in (None, (3, 2), (5,), (2, 6)):
            lengths = {"actualSeqLengthsOptional": (1, 3), name: ends}
            yield bad(f"totals {ends}", name, layout="TND", **lengths)
        paged = {"layout": "BSH", "blockTableOptional": zeros(INT32, 2, 1), "blockSize": 5}
        yield bad("paging without lengths", name, **paged)
        yield bad("a narrow table", name, "6", **paged, **{name: (6,)})
        paged[name] = (5,)
        yield bad("another block size", "blockSize", "4", **paged | {"blockSize": 4})
        short = {"blockTableOptional": zeros(INT32, 1, 1)}
        yield bad("a short table", "blockTableOptional", **paged | short)
        yield bad("a cache in NZ", "key", "NZ", **paged, key=halves((2, 2, 1, 5, 4)))


_HARD_CALLS = {
    "FusedInferAttentionScoreV2": _calls_of_ggml,
    "FusedInferAttentionScoreV3": _calls_of_vllm,
    "FusedInferAttentionScoreV4": tuple,
    "FusedInferAttentionScoreV5": tuple,
    "PromptFlashAttentionV3": tuple,
    "PromptFlashAttention": tuple,
    "IncreFlashAttentionV4": tuple,
}

ENTRIES = [
    Operator(
        name,
        _accepts,
        partial(_generate, name),
        partial(reference, name),
        list(_bad_calls(name)),
        hard_calls,
        candidates=partial(_mixes, name),
        special_cases=partial(_unused_statistics, name),
        same_bits_everywhere=False,
    )
    for name, hard_calls in _HARD_CALLS.items()
]
