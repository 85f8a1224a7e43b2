"""Rotary embeddings, and their gradients."""

import numpy as np

from harness.entry import BadCall, Operator, mixes
from harness.expectations import Fault, Result
from harness.values import Values, zeros
from operators.bounds import near, roundoff, sum_error
from operators.paged import bad_calls, normal, sizes
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32, INT64

_TYPES = (FLOAT16, FLOAT32, BFLOAT16)
_UNIT = roundoff(FLOAT32)


def arranged(x, mode):
    return np.concatenate((x[..., ::2], x[..., 1::2]), -1) if mode == 3 else x


def turned(x, mode):
    """Of an x that is already arranged."""
    if mode == 1:
        return np.stack((-x[..., 1::2], x[..., ::2]), -1).reshape(x.shape)
    parts = np.split(x, 4 if mode == 2 else 2, -1)
    return np.concatenate(
        [-parts[i + 1] if i % 2 == 0 else parts[i - 1] for i in range(len(parts))], -1
    )


def rotated(x, cos, sin, mode, size=None):
    """Rotates the first `size` features, or all, in the arrays' own precision."""
    part, rest = np.split(x, [x.shape[-1] if size is None else size], -1)
    part = arranged(part, mode)
    return np.concatenate((part * cos + turned(part, mode) * sin, rest), -1)


def singles(arguments, names):
    return [arguments[name].to(FLOAT32).array for name in names.split()]


def _embedding_reference(arguments):
    x, cos, sin = singles(arguments, "x cos sin")
    dtype, matrix = arguments["out"].dtype, arguments.get("rotateOptional")
    if matrix is None:
        return Result(Values.of(dtype, rotated(x, cos, sin, arguments.get("mode", 3))))
    x, matrix = x.astype(np.float64), matrix.array.astype(np.float64)
    magnitude = np.abs(x * cos) + np.abs(x) @ np.abs(matrix) * np.abs(sin)
    return near(dtype, x * cos + x @ matrix * sin, (x.shape[-1] + 3) * _UNIT * magnitude)


def _generate_embedding(draw, types):
    *rows, size = draw.shape(min_rank=1)
    mode, values = draw.integer(0, 3), draw.values
    if "rotateOptional" in types:
        size, values = min(size, 70), lambda dtype, shape: normal(draw, dtype, *shape)
    shape = (*rows, size + -size % (4 if mode == 2 else 2))
    shapes = {name: draw.broadcastable_to(shape) for name in ("cos", "sin")}
    shapes |= {"rotateOptional": shape[-1:] * 2, "dcosOutOptional": shapes["cos"]}
    shapes["dsinOutOptional"] = shapes["sin"]
    return {name: values(dtype, shapes.get(name, shape)) for name, dtype in types.items()} | {
        "mode": mode
    }


def _generate_interleaving(draw, types):
    tokens, batch, heads, pairs = sizes(draw, 3, 100)
    shape = (batch, heads, tokens, 2 * pairs)
    angles = (*(draw.pick((size, 1)) for size in shape[:3]), shape[3])
    return {
        name: draw.values(dtype, angles if name in ("cos", "sin") else shape)
        for name, dtype in types.items()
    }


def _embedding_call(shape=(2, 4)):
    names = ("x", "cos", "sin", "out", "dy", "dxOut", "xOptional")
    return dict.fromkeys(names, zeros(FLOAT16, *shape)) | {"mode": 0}


_BAD_EMBEDDINGS = [
    *(
        BadCall(f"mode {m}", ("mode",), _embedding_call() | {"mode": m}, str(m))
        for m in (-1, 4, 2**32)
    ),
    *(
        BadCall(label, (name,), _embedding_call(shape) | {"mode": mode})
        for name in ("x", "dy")
        for label, shape, mode in (("an odd size", (2, 3), 0), ("0-dim", (), 0), ("6", (6,), 2))
    ),
    *bad_calls(
        _embedding_call(),
        ("cos of half the size", "cos", zeros(FLOAT16, 2, 2)),
        ("sin larger than x", "sin", zeros(FLOAT16, 3, 2, 4)),
        ("a narrow matrix", "rotateOptional", zeros(FLOAT16, 4, 2)),
        ("another x", "xOptional", zeros(FLOAT16, 1, 4)),
    ),
]
_BAD_INTERLEAVINGS = [
    BadCall("3 dimensions", ("x",), _embedding_call((1, 2, 4))),
    BadCall("an odd size", ("x",), _embedding_call((1, 1, 2, 3))),
    *bad_calls(_embedding_call((1, 1, 2, 4)), ("another sin", "sin", zeros(FLOAT16, 1, 1, 1, 4))),
]


def _summed(terms, like):
    shape = (1,) * (terms.ndim - len(like.shape)) + like.shape
    axes = tuple(axis for axis, size in enumerate(shape) if size != terms.shape[axis])
    total, magnitude = (
        each.sum(axes, np.float64).reshape(like.shape) for each in (terms, np.abs(terms))
    )
    return near(like.dtype, total, _UNIT * np.abs(total) + 2 * sum_error(terms.size) * magnitude)


def _gradient_reference(arguments):
    (dy, cos, sin), mode = singles(arguments, "dy cos sin"), arguments["mode"]
    # The transpose of a quarter turn is its negative.
    by_place = dy * cos - turned(dy * sin, mode)
    dx = by_place[..., np.argsort(arranged(np.arange(dy.shape[-1]), mode))]
    results = {"dxOut": Result(Values.of(arguments["dy"].dtype, dx))}
    if arguments["xOptional"]:
        x = arranged(*singles(arguments, "xOptional"), mode)
        results["dcosOutOptional"] = _summed(dy * x, arguments["cos"])
        results["dsinOutOptional"] = _summed(dy * turned(x, mode), arguments["sin"])
    return results


_MODES = {"half": 0, "interleave": 1, "quarter": 2}


def _in_place_reference(arguments):
    (cos, sin), mode = singles(arguments, "cos sin"), _MODES[arguments.get("rotaryMode", "half")]
    results = {}
    for name in ("queryRef", "keyRef"):
        result = rotated(*singles(arguments, name), cos, sin, mode, cos.shape[-1])
        results[name] = Result(Values.of(arguments[name].dtype, result))
    return results


def _generate_in_place(draw, types):
    tokens, batch, heads, quarter = sizes(draw, 3, 30)
    layout, dtype = draw.integer(1, 4), types["cos"]

    def values(batch, heads, size):
        orders = [(batch, tokens, heads), (tokens, batch, heads), (batch, heads, tokens)]
        return draw.values(dtype, (*[*orders, (tokens, heads)][layout - 1], size))

    size, angles = 4 * quarter + draw.pick((0, 0, 3, 8)), (draw.pick((batch, 1)), 1, 4 * quarter)
    return {
        "queryRef": values(batch, heads, size),
        "keyRef": values(batch, draw.integer(1, 2), size),
        "cos": values(*angles),
        "sin": values(*angles),
        "layout": layout,
        "rotaryMode": draw.pick(list(_MODES)),
    }


def _in_place_call(*angles):
    heads = dict.fromkeys(("queryRef", "keyRef"), zeros(FLOAT16, 2, 3, 2, 4))
    return (
        heads
        | dict.fromkeys(("cos", "sin"), zeros(FLOAT16, *angles))
        | {"layout": 1, "rotaryMode": "half"}
    )


_BAD_IN_PLACE = [
    *bad_calls(
        _in_place_call(2, 3, 1, 4),
        ("layout 0", "layout", 0),
        ("layout 5", "layout", 5),
        ("another mode", "rotaryMode", "interleave-half"),
        ("other tokens", "keyRef", zeros(FLOAT16, 2, 4, 2, 4)),
        ("3 dimensions", "queryRef", zeros(FLOAT16, 6, 2, 4)),
    ),
    BadCall("angles for each head", ("cos",), _in_place_call(2, 3, 2, 4)),
    BadCall("more angles than features", ("cos",), _in_place_call(2, 3, 1, 6)),
    BadCall("an odd number of angles", ("cos",), _in_place_call(2, 3, 1, 1)),
]


def _table_reference(arguments):
    positions, (table,) = arguments["positions"], singles(arguments, "cosSinCache")
    if fault := Fault.find(positions, len(table)):
        return fault
    half, sections = table.shape[1] // 2, arguments["mropeSectionOptional"]
    columns, rows = np.arange(half), np.zeros(half, int)
    if len(positions.shape) == 2 and arguments.get("cacheMode"):
        rows = np.where(columns < 3 * sections[1], columns % 3, 0)
    elif len(positions.shape) == 2:
        rows = np.repeat(np.arange(len(sections)), sections)
    chosen = np.atleast_2d(positions.array)[rows].T
    mode = 0 if arguments["isNeoxStyle"] else 1
    cos, sin = (
        (np.repeat(each, 2, -1) if mode else np.tile(each, 2))[:, None]
        for each in (table[chosen, columns], table[chosen, columns + half])
    )
    results, size = {}, arguments["headSize"]
    for name in ("query", "key"):
        (x,) = singles(arguments, f"{name}In")
        result = rotated(x.reshape(len(x), x.shape[1] // size, size), cos, sin, mode, 2 * half)
        results[f"{name}Out"] = Result(Values.of(arguments["keyIn"].dtype, result.reshape(x.shape)))
    return results


def _generate_table(draw, types):
    tokens, heads, half = sizes(draw, 2, 100)
    dtype, size, length = types["keyIn"], 2 * half + draw.pick((0, 0, 3)), draw.integer(1, 50)
    rows = draw.pick((None, 3, 4))
    cuts = np.sort(draw.generator.integers(0, half + 1, (rows or 1) - 1))
    sections = tuple(np.diff([0, *cuts, half]).tolist())
    query, key = (draw.values(dtype, (tokens, n * size)) for n in (heads, draw.integer(1, 2)))
    return {
        "positions": draw.indices(
            types["positions"], (rows, tokens) if rows else (tokens,), length
        ),
        **dict.fromkeys(("queryIn", "queryOut"), query),
        **dict.fromkeys(("keyIn", "keyOut"), key),
        "cosSinCache": draw.values(dtype, (length, 2 * half)),
        "mropeSectionOptional": sections if rows else draw.pick((None, (0, 0, 0))),
        "headSize": size,
        "isNeoxStyle": draw.one_in(2),
        "cacheMode": 0 if rows == 4 else draw.integer(0, 1),
    }


_TABLE = dict.fromkeys(("queryIn", "keyIn", "queryOut", "keyOut"), zeros(FLOAT16, 2, 16)) | {
    "positions": zeros(INT64, 3, 2),
    "cosSinCache": zeros(FLOAT16, 5, 8),
    "mropeSectionOptional": (2, 1, 1),
    "headSize": 8,
    "isNeoxStyle": True,
    "cacheMode": 0,
}
_BAD_TABLES = bad_calls(
    _TABLE,
    ("mode 2", "cacheMode", 2),
    ("2 rows", "positions", zeros(INT64, 2, 2)),
    ("no sections", "mropeSectionOptional", None),
    ("short sections", "mropeSectionOptional", (1, 1, 1)),
    ("a negative section", "mropeSectionOptional", (4, 1, -1)),
    ("heads shorter than the angles", "headSize", 4),
    ("a part of a head", "keyIn", zeros(FLOAT16, 2, 12)),
    ("other tokens", "queryIn", zeros(FLOAT16, 3, 16)),
    ("an odd row", "cosSinCache", zeros(FLOAT16, 5, 7)),
)

_EMBEDDED = (("x", _TYPES), ("cos sin", _TYPES), ("out", _TYPES))
ENTRIES = [
    Operator(
        "RotaryPositionEmbedding",
        None,
        _generate_embedding,
        _embedding_reference,
        _BAD_EMBEDDINGS,
        mixes=mixes(*_EMBEDDED),
    ),
    Operator(
        "RotaryPositionEmbeddingV2",
        None,
        _generate_embedding,
        _embedding_reference,
        _BAD_EMBEDDINGS,
        mixes=mixes(*_EMBEDDED, ("rotateOptional", (None, *_TYPES))),
        same_bits_everywhere=False,
    ),
    Operator(
        "RotaryPositionEmbeddingGrad",
        None,
        _generate_embedding,
        _gradient_reference,
        _BAD_EMBEDDINGS,
        mixes=[
            mix
            for optional in (
                "xOptional dcosOutOptional dsinOutOptional",
                "xOptional dsinOutOptional",
                "",
            )
            for mix in mixes((f"dy cos sin dxOut {optional}", _TYPES))
        ],
    ),
    Operator(
        "InterleaveRope",
        None,
        _generate_interleaving,
        _embedding_reference,
        _BAD_INTERLEAVINGS,
        mixes=mixes(("x cos sin out", (FLOAT16, BFLOAT16))),
    ),
    *(
        Operator(
            name,
            None,
            _generate_in_place,
            _in_place_reference,
            _BAD_IN_PLACE,
            mixes=mixes(("queryRef keyRef cos sin", _TYPES)),
        )
        for name in ("ApplyRotaryPosEmb", "ApplyRotaryPosEmbV2")
    ),
    *(
        Operator(
            name,
            None,
            _generate_table,
            _table_reference,
            _BAD_TABLES,
            indices="positions",
            mixes=mixes(
                ("queryIn keyIn cosSinCache queryOut keyOut", _TYPES), ("positions", (INT32, INT64))
            ),
        )
        for name in ("RopeWithSinCosCache", "RopeWithSinCosCacheV2")
    ),
]
