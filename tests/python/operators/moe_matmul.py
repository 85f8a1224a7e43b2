"""The versions of GroupedMatmul and of GroupedMatmulAdd."""

import numpy as np

from harness.entry import Operator, mixes
from harness.expectations import Fault, Result
from harness.values import HALVES, Values, zeros
from operators.bounds import near
from operators.moe import (
    REALS,
    UNIT,
    numbers,
    sizes,
    to_bytes,
    wide,
    with_bad_calls,
    with_first,
    with_variations,
)
from operators.moe_layers import (
    activated,
    byte_layer,
    depth_products,
    draw_ends,
    draw_layer,
    float_layer,
    group_list,
    offsets_of,
    spans,
)
from pyacl.dtypes import BFLOAT16, FLOAT32, INT8, INT32, INT64, UINT64

_LAYER = (
    "weight",
    "biasOptional",
    "scaleOptional",
    "antiquantScaleOptional",
    "antiquantOffsetOptional",
)
_ACTIVATIONS = {0: "none", 1: "relu", 2: "tanhgelu", 4: "fastgelu", 5: "silu"}
_ROW_SCALE = "perTokenScaleOptional"


def _signatures(row_scales):
    def floats(dtype, *others):
        biases = dict.fromkeys((dtype, FLOAT32, None))
        return mixes(("x out", [dtype]), ("biasOptional", biases), *others)

    plain = [each for dtype in REALS for each in floats(dtype, ("weight", [dtype]))]
    antiquantised = [
        each
        for dtype in HALVES
        for each in floats(
            dtype,
            ("weight", [INT8]),
            ("antiquantScaleOptional", [dtype]),
            ("antiquantOffsetOptional", (dtype, None)),
        )
    ]
    quantised = mixes(
        ("x weight", [INT8]),
        ("biasOptional", (INT32, *REALS, None)),
        ("scaleOptional", (BFLOAT16, FLOAT32, INT64, UINT64, None)),
        (_ROW_SCALE, row_scales),
        ("out", (*REALS, INT8)),
    )
    exact = mixes(("x weight", [INT8]), ("biasOptional", (INT32, None)), ("out", [INT32]))
    return plain + antiquantised + quantised + exact


def _lists(layers):
    return {name: layers[0][name] and [layer[name] for layer in layers] for name in _LAYER}


def _row_scales(draw, types, counts):
    return [numbers(draw, FLOAT32, n) for n in counts] if _ROW_SCALE in types else None


def _draw_separate(draw, types, rows, width, groups):
    joins = draw.one_in(2)
    counts = [draw.integer(min(rows, 1), rows) // groups + (rows > 0) for _ in range(groups)]
    leading = [(count,) if joins or draw.one_in(2) else (2, count) for count in counts]
    depths = [draw.integer(1, 40) for _ in counts]
    widths = [width + (0 if joins else g) for g in range(groups)]
    out = [(sum(counts), width)] if joins else [(*leading[g], widths[g]) for g in range(groups)]
    return {
        **_lists(
            [draw_layer(draw, types, _LAYER, (), *p) for p in zip(depths, widths, strict=True)]
        ),
        "x": [numbers(draw, types["x"], *leading[g], depths[g]) for g in range(groups)],
        _ROW_SCALE: _row_scales(draw, types, [np.prod(each) for each in leading]),
        "splitItem": 2 * joins + draw.integer(0, 1),
        "groupType": 0 if joins and groups > 1 else -1,
        "out": [zeros(types["out"], *shape) for shape in out],
    }


def _draw_row_groups(draw, types, rows, width, groups, is_stacked):
    depth = draw.pick((0, 1, 7, 33, 70))
    if is_stacked:
        layers = [draw_layer(draw, types, _LAYER, (groups,), depth, width)]
    else:
        layers = [draw_layer(draw, types, _LAYER, (), depth, width) for _ in range(groups)]
    return _lists(layers) | {
        "x": [numbers(draw, types["x"], rows, depth)],
        _ROW_SCALE: _row_scales(draw, types, [rows]),
        "splitItem": draw.integer(2, 3),
        "groupType": 0,
        "out": [zeros(types["out"], rows, width)],
    }


def _draw_depth_groups(draw, dtype, depth, width, groups):
    joins, rows, list_type = not draw.one_in(3), draw.integer(1, 20), draw.integer(0, 1)
    ends = draw_ends(draw, groups, depth, uses_all=not joins)
    depths = [depth] if joins else np.diff(ends, prepend=0)
    return {
        "x": [numbers(draw, dtype, rows, depth)],
        "weight": [numbers(draw, dtype, each, width) for each in depths],
        "groupListOptional": group_list(ends, list_type),
        "splitItem": 3 * joins,
        "groupType": 2,
        "groupListType": list_type,
        "actType": 0,
        "quantGroupSize": 0,
        "out": [zeros(dtype, *[groups] * joins, rows, width) for _ in depths],
    }


def _draw_sizes(draw):
    rows, width = sizes(draw, 1100, 80_000)
    return rows, min(max(width, 1), 150), draw.integer(1, 4)


def _generate_first(draw, types):
    rows, width, groups = _draw_sizes(draw)
    if draw.one_in(2):
        empty = draw.pick((None, []))
        return _draw_separate(draw, types, rows, width, groups) | {"groupListOptional": empty}
    ends = draw_ends(draw, groups, rows, uses_all=True)
    arguments = _draw_row_groups(draw, types, rows, width, groups, is_stacked=False)
    if draw.one_in(2):
        out = [zeros(types["out"], count, width) for count in np.diff(ends, prepend=0)]
        arguments |= {"splitItem": 0, "out": out}
    return arguments | {"groupListOptional": ends.tolist()}


def _generate(draw, types):
    rows, width, groups = _draw_sizes(draw)
    list_type = draw.integer(0, 2)
    choices = {INT32: [0], INT8: [0, 1]}.get(types["out"], [0, 0, *_ACTIVATIONS])
    modes = {"groupListType": list_type, "actType": draw.pick(choices), "quantGroupSize": 0}
    if "groupListOptional" not in types:
        return modes | _draw_separate(draw, types, rows, width, groups)
    if len(types) == 4 and types["x"] in REALS and draw.one_in(2):
        return _draw_depth_groups(draw, types["x"], rows, width, groups)
    listed = {"groupListOptional": group_list(draw_ends(draw, groups, rows), list_type)}
    return modes | listed | _draw_row_groups(draw, types, rows, width, groups, not draw.one_in(3))


def _product(arguments, g, x, row_scale):
    """The result of group g, and a bound on its error."""
    is_stacked = len(arguments["weight"][0].shape) == 3
    weight, bias, scale, anti_scale, anti_offset = (
        each and (each[0].array[g] if is_stacked else each[g].array)
        for each in map(arguments.get, _LAYER)
    )
    activation, dtype = _ACTIVATIONS[arguments.get("actType", 0)], arguments["out"][0].dtype
    if arguments["x"][0].dtype != INT8:
        return activated(activation, *float_layer(x, weight, bias, anti_scale, anti_offset))
    y, sums = byte_layer(x, weight, bias, scale, row_scale)
    y, error = activated(activation, y, np.zeros(y.shape))
    return sums if dtype == INT32 else to_bytes(
        y + offsets_of(scale)
    ) if dtype == INT8 else y, error


def _slices(arguments):
    listed, weights, x = arguments["groupListOptional"], arguments["weight"], arguments["x"][0]
    groups = weights[0].shape[0] if len(weights[0].shape) == 3 else len(weights)
    if isinstance(listed, list):
        listed = Values.of(INT64, listed)
    return spans(listed, arguments.get("groupListType", 0), groups, x.shape[0])


def _depth_groups(arguments):
    x, weights, out = arguments["x"][0], arguments["weight"], arguments["out"]
    listed, list_type = arguments["groupListOptional"], arguments["groupListType"]
    if arguments["splitItem"] < 2:
        listed, list_type = Values.of(INT64, [each.shape[0] for each in weights]), 1
    slices = spans(listed, list_type, listed.shape[0], x.shape[1])
    if isinstance(slices, Fault):
        return slices
    exact, error = depth_products(x.array, np.concatenate([w.array for w in weights]), slices)
    pairs = [(exact, error)] if len(out[0].shape) == 3 else zip(exact, error, strict=True)
    return {"out": [near(x.dtype, *pair) for pair in pairs]}


def _grouped(arguments):
    if arguments.get("groupType") == 2:
        return _depth_groups(arguments)
    out, scales = arguments["out"], arguments.get(_ROW_SCALE)
    pieces = [
        (x.array.reshape(np.prod(x.shape[:-1]), x.shape[-1]), scales and scales[g].array)
        for g, x in enumerate(arguments["x"])
    ]
    if arguments["groupListOptional"]:
        slices = _slices(arguments)
        if isinstance(slices, Fault):
            return slices
        ((x, scale),) = pieces
        pieces = [(x[rows], scales and scale[rows]) for rows in slices]
    parts = [_product(arguments, g, *piece) for g, piece in enumerate(pieces)]
    if arguments["splitItem"] >= 2:
        rest = np.zeros((out[0].shape[0] - sum(len(x) for x, _ in pieces), out[0].shape[1]))
        parts = [[np.concatenate(each) for each in zip(*parts, (rest, rest), strict=True)]]
    return {
        "out": [
            near(each.dtype, y.reshape(each.shape).astype(np.float64), error.reshape(each.shape))
            if each.dtype in REALS
            else Result(Values.of(each.dtype, y.reshape(each.shape)))
            for each, (y, error) in zip(out, parts, strict=True)
        ]
    }


def _generate_sums(draw, types, last_list_type):
    depth, width, groups = _draw_sizes(draw)
    rows = draw.pick((1, 5, 40))
    list_type = draw.integer(0, last_list_type)
    shape = draw.pick(((groups, rows), (groups * rows,)))
    return {
        "x": numbers(draw, types["x"], depth, rows),
        "weight": numbers(draw, types["x"], depth, width),
        "groupList": group_list(draw_ends(draw, groups, depth), list_type),
        "yRef": numbers(draw, FLOAT32, *shape, width),
        "transposeX": True,
        "transposeWeight": False,
        "groupType": 2,
        "groupListType": list_type,
    }


def _sums(arguments):
    x, y, listed = arguments["x"], wide(arguments["yRef"]), arguments["groupList"]
    slices = spans(listed, arguments.get("groupListType", 0), listed.shape[0], x.shape[0])
    if isinstance(slices, Fault):
        return slices
    products = depth_products(x.array.T, arguments["weight"].array, slices)
    exact, error = (each.reshape(y.shape) for each in products)
    # Overlapping yRef can make weights huge, and the order then decides whether a sum overflows.
    magnitudes, _ = depth_products(abs(x.array.T), abs(arguments["weight"].array), slices)
    error = np.where(magnitudes.reshape(y.shape) > np.finfo(np.float32).max, np.inf, error)
    return {"x": Result(x), "yRef": near(FLOAT32, y + exact, error + UNIT * np.abs(y + exact))}


def _operator(name, signatures, generate, reference, *flaws):
    operator = Operator(
        name, None, generate, reference, mixes=signatures, same_bits_everywhere=False
    )
    return with_bad_calls(operator, *flaws)


def _many_rows(is_stacked):
    """Several ranges, which cut groups. Two groups are empty, and so are the last rows."""

    def change(arguments):
        generator = np.random.default_rng(0)
        weights, biases = generator.normal(size=(5, 300, 200)), generator.normal(size=(5, 200))
        return arguments | {
            "x": [Values.of(FLOAT32, generator.normal(size=(1100, 300)))],
            "weight": [Values.of(FLOAT32, each) for each in ([weights] if is_stacked else weights)],
            "biasOptional": [
                Values.of(FLOAT32, each) for each in ([biases] if is_stacked else biases)
            ],
            "groupListOptional": Values.of(INT64, [0, 300, 0, 1, 700]),
            "groupListType": 1,
            "out": [zeros(FLOAT32, 1100, 200)],
        }

    return change


def _listed(list_type, values):
    return lambda arguments: (
        _many_rows(True)(arguments)
        | {
            "groupListOptional": Values.of(INT64, values),
            "groupListType": list_type,
        }
    )


def _later_version(name):
    signatures = [
        each | listed
        for each in _signatures((FLOAT32, None))
        for listed in ({"groupListOptional": INT64}, {})
    ]
    operator = _operator(
        name,
        signatures,
        _generate,
        _grouped,
        "biasOptional",
        {"groupListOptional": None},
        {"groupListOptional": zeros(INT64, 9), "groupListType": 0},
        {"groupType": 1},
        {"groupType": 2},
        {"groupListType": 3},
        {"actType": 3},
        {"splitItem": 4},
        {"x": []},
        {"weight": []},
        {"offsetOptional": [zeros(FLOAT32, 1)]},
        {"activationInputOptional": [zeros(FLOAT32, 1)]},
    )
    return with_variations(
        operator,
        _many_rows(True),
        _many_rows(False),
        _listed(0, [5, 4, 9, 9, 9]),
        _listed(0, [0, 0, 0, 0, 1101]),
        _listed(1, [1, -1, 0, 0, 0]),
        _listed(1, [600, 600, 0, 0, 0]),
        _listed(1, [2**62, 0, 0, 0, 0]),
        _listed(2, [[3, 5], [1, 5]]),
        _listed(2, [[5, 1]]),
    )


_SUMS = mixes(("x weight", HALVES), ("groupList", [INT64]), ("yRef", [FLOAT32]))
_SUM_FLAWS = ("weight", "yRef", {"transposeX": False}, {"transposeWeight": True}, {"groupType": 0})

ENTRIES = [
    _operator(
        "GroupedMatmul",
        _signatures([None]),
        _generate_first,
        _grouped,
        "weight",
        "biasOptional",
        {"groupListOptional": [2, 1]},
        {"splitItem": -1},
    ),
    _later_version("GroupedMatmulV4"),
    _later_version("GroupedMatmulV5"),
    _later_version("GroupedMatmulWeightNz"),
    _operator(
        "GroupedMatmulAdd", _SUMS, lambda *given: _generate_sums(*given, 0), _sums, *_SUM_FLAWS
    ),
    with_variations(
        _operator(
            "GroupedMatmulAddV2",
            _SUMS,
            lambda *given: _generate_sums(*given, 1),
            _sums,
            *_SUM_FLAWS,
            {"groupListType": 2},
        ),
        with_first("groupList", -1),
    ),
]
