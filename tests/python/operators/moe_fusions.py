"""Grouped products that are fused with an activation, quantisation or the final sums."""

import numpy as np

from harness.entry import mixes
from harness.expectations import Fault
from harness.values import HALVES, Values
from operators.bounds import near
from operators.derived import INDEX_TYPES
from operators.moe import (
    REALS,
    UNIT,
    AnyFault,
    Integers,
    entry,
    numbers,
    quantised_rows,
    sizes,
    to_bytes,
    wide,
    with_variations,
)
from operators.moe_layers import (
    ACTIVATIONS,
    activated,
    byte_layer,
    byte_products,
    draw_ends,
    draw_layer,
    draw_scale,
    float_layer,
    group_list,
    spans,
)
from operators.moe_permutation import linked_sums
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT8, INT32, INT64, UINT64

_GATED = {"geglu": "gelu", "swiglu": "silu", "reglu": "relu"}


def _draw_product(draw, x_dtype, scale_dtype, list_types=1, multiple=1):
    rows, width = sizes(draw, 600)
    width, depth = multiple * min(max(width, 1), 300), draw.pick((1, 16, 70))
    groups, list_type = draw.integer(1, 4), draw.integer(0, list_types)
    return {
        "x": numbers(draw, x_dtype, rows, depth),
        "weight": numbers(draw, INT8, groups, depth, width),
        "scale": draw_scale(draw, scale_dtype, groups, width, size=1e-5),
        "groupList": group_list(draw_ends(draw, groups, rows), list_type),
        "groupListType": list_type,
    }


def _spans(arguments):
    listed, list_type = arguments["groupList"], arguments.get("groupListType", 0)
    return spans(listed, list_type, listed.shape[0], arguments["x"].shape[0])


def _generate_swiglu(draw, types):
    product = _draw_product(draw, INT8, FLOAT32, multiple=2)
    return product | {
        "weight": [product["weight"]],
        "weightScale": [Values.of(types["weightScale"], product["scale"].array * 10)],
        "xScale": Values.of(FLOAT32, draw.generator.uniform(0.1, 0.5, product["x"].shape[0])),
        **dict.fromkeys(("dequantMode", "dequantDtype", "quantMode"), 0),
    }


def _swiglu(arguments):
    if isinstance(slices := _spans(arguments), Fault):
        return slices
    (weight,), (scale,) = arguments["weight"], arguments["weightScale"]
    y = byte_products(
        arguments["x"].array, weight.array, scale.array, arguments["xScale"].array, slices
    )
    gate, value = np.split(y.astype(np.float64), 2, 1)
    gated = ACTIVATIONS["silu"](gate) * value
    scale = np.abs(gated).max(1) / 127
    # Eight roundings in each gated value, and so in the scale, and one in each division.
    steps = np.nan_to_num(gated / scale[:, None])
    is_open = np.abs(steps % 1 - 0.5) <= 18 * UNIT * np.abs(steps)
    return {
        "out": Integers(Values.of(INT8, to_bytes(steps)), is_open),
        "scaleOut": near(FLOAT32, scale, 9 * UNIT * scale),
    }


def _generate_finalize(draw, types):
    product = _draw_product(draw, INT8, types["scale"])
    rows, width, tokens = product["x"].shape[0], product["scale"].shape[1], draw.integer(1, 300)
    shared = draw.integer(1, tokens)
    return product | {
        "pertokenScaleOptional": numbers(draw, types.get("pertokenScaleOptional"), rows),
        "logitOptional": numbers(draw, types.get("logitOptional"), rows),
        "sharedInputOptional": numbers(draw, types.get("sharedInputOptional"), shared, width),
        "rowIndex": draw.indices(types["rowIndex"], (rows,), tokens),
        "dtype": 0,
        "sharedInputWeight": draw.pick((1.0, -0.75)),
        "sharedInputOffset": draw.integer(0, tokens - shared),
        "transposeX": False,
        "transposeWeight": False,
        "out": numbers(draw, FLOAT32, tokens, width),
    }


def _finalize(arguments):
    if isinstance(slices := _spans(arguments), Fault):
        return slices
    x, tokens = arguments["x"].array, arguments["out"].shape[0]
    y = byte_products(x, arguments["weight"].array, arguments["scale"].array, None, slices)
    factors = np.ones(len(x), np.float32)
    for name in ("pertokenScaleOptional", "logitOptional"):
        factors = factors * arguments[name].array if arguments[name] else factors
    targets = np.where(np.arange(len(x)) < slices[-1].stop, arguments["rowIndex"].array, -1)
    if (targets >= tokens).any():
        return AnyFault()
    sums, error = linked_sums(tokens, y.astype(np.float64), np.arange(len(x)), targets, factors)
    if shared := arguments["sharedInputOptional"]:
        rows = arguments["sharedInputOffset"] + np.arange(shared.shape[0])
        term = wide(shared) * arguments["sharedInputWeight"]
        sums[rows] += term
        error[rows] += UNIT * np.abs(term)
    return near(FLOAT32, sums, error)


def _generate_dequant(draw, types):
    product = _draw_product(draw, FLOAT16, types["weightScale"], list_types=0)
    (rows, depth), turns = product["x"].shape, draw.one_in(2)
    per_tensor = "xScaleOptional" in types and draw.one_in(2)
    scale = Values.of(FLOAT32, draw.generator.uniform(0.01, 0.1, 1 if per_tensor else rows))
    weight = product["weight"].array
    return product | {
        "weight": Values(INT8, weight.swapaxes(1, 2) if turns else weight),
        "weightScale": product["scale"],
        "xScaleOptional": scale if "xScaleOptional" in types else None,
        "smoothScaleOptional": numbers(draw, types.get("smoothScaleOptional"), depth),
        "quantModeOptional": "pertensor" if per_tensor else draw.pick(("pertoken", None)),
        "transposeWeight": turns,
    }


def _dequant(arguments):
    if isinstance(slices := _spans(arguments), Fault):
        return slices
    x, weight = arguments["x"].array.astype(np.float32), arguments["weight"].array
    if smooth := arguments["smoothScaleOptional"]:
        x = x * smooth.array.astype(np.float32)
    if given := arguments["xScaleOptional"]:
        scale = np.broadcast_to(given.array, len(x))
        steps = to_bytes(x / scale[:, None])
    else:
        steps, scale = quantised_rows(x)
    weight = weight.swapaxes(1, 2) if arguments["transposeWeight"] else weight
    return Values.of(
        FLOAT16, byte_products(steps, weight, arguments["weightScale"].array, scale, slices)
    )


def _names(number):
    stems = ("bias", "deqScale", "antiquantScale", "antiquantOffset")
    return (f"weight{number}", *(f"{stem}{number}Optional" for stem in stems))


def _generate_ffn(draw, types):
    rows, depth = sizes(draw, 600)
    depth, hidden, is_quantised = min(depth, 70), draw.pick((1, 9, 130)), types["x"] == INT8
    leading = draw.pick(((rows,), (2, rows)))
    groups, is_cumulative = draw.pick(((), (1,), (3,))), draw.one_in(2)
    # The others could round to either of two bytes.
    exact = ("relu", "reglu")
    name = draw.pick(exact if is_quantised else ("fastgelu", "gelu", "silu", "relu", *_GATED))
    count = groups[0] if groups else 1
    ends = draw_ends(draw, count, np.prod(leading), uses_all=True)
    tokens = (ends if is_cumulative else np.diff(ends, prepend=0)).tolist()
    scale = draw.pick(((count,), (*groups, hidden)))
    return {
        "x": numbers(draw, types["x"], *leading, depth),
        **draw_layer(draw, types, _names(1), groups, depth, hidden * (1 + (name in _GATED))),
        **draw_layer(draw, types, _names(2), groups, hidden, depth),
        "expertTokensOptional": tokens if groups else draw.pick((None, [])),
        "scaleOptional": draw_scale(draw, types.get("scaleOptional"), *scale, size=0.5),
        "offsetOptional": numbers(draw, types.get("offsetOptional"), count),
        "activation": name,
        "innerPrecise": draw.integer(0, 1),
        "tokensIndexFlag": is_cumulative,
    }


def _float_ffn(x, first, second, name):
    y, error = float_layer(x, first[0], first[1], *first[3:])
    width = len(second[0])
    hidden, hidden_error = activated(_GATED.get(name, name), y[:, :width], error[:, :width])
    if name in _GATED:
        value, value_error = y[:, width:], error[:, width:]
        hidden_error = hidden_error * (np.abs(value) + value_error) + np.abs(hidden) * value_error
        hidden = hidden * value
        hidden_error += UNIT * np.abs(hidden)
    return float_layer(hidden, second[0], second[1], *second[3:], x_error=hidden_error)


def _byte_ffn(x, first, second, between, scale, offset):
    y, width = byte_layer(x, *first[:3])[0].astype(between), len(second[0])
    hidden = np.maximum(y[:, :width], 0)
    if y.shape[1] > width:
        hidden = hidden * y[:, width:]
    steps = to_bytes(hidden * scale.astype(between) + offset.astype(between))
    y, _ = byte_layer(steps, *second[:3])
    return y.astype(np.float64), np.zeros(y.shape)


def _ffn(arguments):
    x, dtype, tokens = arguments["x"], arguments["out"].dtype, arguments["expertTokensOptional"]
    rows = x.array.reshape(np.prod(x.shape[:-1]), x.shape[-1])
    listed = Values.of(INT64, tokens or [len(rows)])
    slices = spans(listed, int(not arguments["tokensIndexFlag"]), listed.shape[0], len(rows))
    parts = []
    for g, part in enumerate(slices):
        layers = [
            [each and each.array[g if tokens else ...] for each in map(arguments.get, _names(n))]
            for n in (1, 2)
        ]
        if x.dtype == INT8:
            scale = arguments["scaleOptional"].array.reshape(len(slices), -1)[g]
            between = np.float16 if dtype == FLOAT16 else np.float32
            offset = arguments["offsetOptional"].array[g]
            parts.append(_byte_ffn(rows[part], *layers, between, scale, offset))
        else:
            parts.append(_float_ffn(rows[part], *layers, arguments["activation"]))
    return near(
        dtype, *(np.concatenate(each).reshape(x.shape) for each in zip(*parts, strict=True))
    )


def _ffn_signatures():
    for dtype in HALVES:
        for biases in [*mixes(*((f"bias{n}Optional", (dtype, FLOAT32)) for n in (1, 2))), {}]:
            floats = {"x": dtype, "out": dtype} | biases
            yield floats | dict.fromkeys(("weight1", "weight2"), dtype)
            for each in mixes(
                ("weight1 weight2", [INT8]),
                ("antiquantScale1Optional antiquantScale2Optional", [dtype]),
                ("antiquantOffset1Optional antiquantOffset2Optional", (dtype, None)),
            ):
                yield floats | each
    yield from mixes(
        ("x weight1 weight2", [INT8]),
        ("bias1Optional bias2Optional", (INT32, None)),
        ("scaleOptional offsetOptional", [FLOAT32]),
        ("deqScale1Optional deqScale2Optional", (BFLOAT16, FLOAT32, INT64, UINT64)),
        ("out", HALVES),
    )


def _finalize_entry(name):
    operator = entry(
        name,
        mixes(
            ("x weight", [INT8]),
            ("scale", (FLOAT32, INT64)),
            ("pertokenScaleOptional", (FLOAT32, None)),
            ("logitOptional", (FLOAT32, None)),
            ("sharedInputOptional", (BFLOAT16, None)),
            ("groupList", [INT64]),
            ("rowIndex", INDEX_TYPES),
            ("out", [FLOAT32]),
        ),
        _generate_finalize,
        _finalize,
        "scale",
        "logitOptional",
        "rowIndex",
        {"sharedInputOffset": 300},
        {"groupListType": 2},
        {"transposeX": True},
        {"biasOptional": Values.of(FLOAT32, [1])},
    )
    return with_variations(operator, lambda _: {"rowIndex": Values.of(INT64, [300] * 3)})


ENTRIES = [
    entry(
        "GroupedMatmulSwigluQuantV2",
        mixes(
            ("x weight out", [INT8]),
            ("weightScale", REALS),
            ("xScale scaleOut", [FLOAT32]),
            ("groupList", [INT64]),
        ),
        _generate_swiglu,
        _swiglu,
        "weightScale",
        "xScale",
        "groupList",
        {"quantMode": 2},
        {"dequantMode": 1},
    ),
    _finalize_entry("GroupedMatmulFinalizeRoutingV2"),
    _finalize_entry("GroupedMatmulFinalizeRoutingV3"),
    entry(
        "QuantGroupedMatmulDequant",
        mixes(
            ("x out", [FLOAT16]),
            ("weight", [INT8]),
            ("weightScale", (FLOAT32, INT64)),
            ("groupList", [INT64]),
            ("xScaleOptional", (FLOAT32, None)),
            ("smoothScaleOptional", (FLOAT16, None)),
        ),
        _generate_dequant,
        _dequant,
        "xScaleOptional",
        "smoothScaleOptional",
        {"quantModeOptional": "pergroup"},
        {"xScaleOptional": None, "quantModeOptional": "pertensor"},
    ),
    entry(
        "FFNV2",
        list(_ffn_signatures()),
        _generate_ffn,
        _ffn,
        "bias1Optional",
        "bias2Optional",
        {"activation": "tanh"},
        {"innerPrecise": 2},
        {"scaleOptional": Values.of(FLOAT32, [1])},
        same_bits_everywhere=False,
    ),
]
