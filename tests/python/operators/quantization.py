"""Quantisation and its inverse. The references do the same float32 operations, bit for bit."""

import math

import numpy as np

from harness.expectations import Result
from harness.values import Values, finite_range, zeros
from operators.codes import (
    CODES,
    HALVES,
    SINGLES,
    Codes,
    alike,
    bad_calls_from,
    draw_ends,
    drawn,
    empty_codes,
    entry,
    fitting,
    for_each_row,
    highest_code,
    per_element,
    rounded,
    singles,
    unpacked,
)
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT8, INT32, INT64, UINT8, UINT64


def _draw_parameter_shape(draw, shape, axis):
    if not shape or draw.one_in(4):
        return (1,)
    aligned = tuple(n if d == axis % len(shape) else 1 for d, n in enumerate(shape))
    return draw.pick(((shape[axis],), (shape[axis],), aligned))


def _along(call, name, rank, default=None):
    values = singles(call, name)
    if values is None or values.size == 1:
        return default if values is None else values.reshape(())
    axis = call.get("axis", -1) % rank
    return values.reshape([values.size if d == axis else 1 for d in range(rank)])


def _generate_static(has_axis):
    def generate(draw, types):
        dtype = types.get("out") or types["yOut"]
        count = per_element(dtype) if "yOut" in types else 1
        shape = fitting(draw.shape(min_rank=int(count > 1)), count)
        axis = draw.integer(-len(shape), len(shape) - 1) if has_axis and shape else -1
        each = _draw_parameter_shape(draw, shape, axis)
        parameters = dict.fromkeys(
            ("scale", "scales", "offsetOptional", "zeroPointsOptional"), each
        )
        return {
            **drawn(draw.values, types, x=shape, **parameters),
            **dict.fromkeys(("out", "yOut"), empty_codes(dtype, shape, count)),
            **{"sqrtMode": False, "roundMode": "round", "axis": axis},
            **{"dstType": dtype, "dtype": dtype},
        }

    return generate


def _ascend_quant(call):
    x = singles(call, "x")
    scaled = x * _along(call, "scale", x.ndim) + _along(call, "offsetOptional", x.ndim, 0)
    return {"yOut": Codes(scaled, per_element(call["yOut"].dtype))}


def _quantize(call):
    x, dtype = singles(call, "x"), call["out"].dtype
    scaled = x / _along(call, "scales", x.ndim) + _along(call, "zeroPointsOptional", x.ndim, 0)
    return Result(Values.of(dtype, rounded(scaled, *finite_range(dtype))))


def _generate_group_quant(draw, types):
    *rows, width = fitting(draw.shape(min_rank=2), per_element(types["yOut"]))
    shape = (math.prod(rows), width)
    ends = draw_ends(draw, types["groupIndex"], shape[0])
    return {
        **drawn(draw.values, types, x=shape, scale=(*ends.shape, width), offsetOptional=(1,)),
        **{"groupIndex": ends, "dstType": types["yOut"], "yOut": empty_codes(types["yOut"], shape)},
    }


def _group_quant(call):
    x = singles(call, "x")
    scale = for_each_row(singles(call, "scale"), call["groupIndex"].array, x.shape)
    scaled = x * scale + singles(call, "offsetOptional", 0)
    return {"yOut": Codes(scaled, per_element(call["yOut"].dtype))}


def _generate_anti_quant(draw, types):
    count = per_element(types["x"])
    shape = fitting(draw.shape(min_rank=int(count > 1)), count)
    each = _draw_parameter_shape(draw, shape, -1)
    words = empty_codes(types["x"], shape).shape
    return {
        **drawn(draw.values, types, x=words, scale=each, offsetOptional=each),
        **{"dstType": types["yOut"], "sqrtMode": False, "yOut": zeros(types["yOut"], *shape)},
    }


def _anti_quant(call):
    x = call["x"].array
    x = (unpacked(x) if call["x"].dtype == INT32 else x).astype(np.float32)
    result = (x + _along(call, "offsetOptional", x.ndim, 0)) * _along(call, "scale", x.ndim)
    return Result(Values.of(call["yOut"].dtype, result))


def dequantized(sums, scale, row_scale, bias):
    """`sums` are int32, and the bias is Values."""
    if bias and bias.dtype == INT32:
        sums = sums + bias.array
    result = sums.astype(np.float32)
    for factor in (scale, row_scale):
        result = result if factor is None else result * factor
    return result + bias.array.astype(np.float32) if bias and bias.dtype != INT32 else result


def _generate_dequant_bias(draw, types):
    *rows, n = draw.shape(min_rank=2)
    m = math.prod(rows)
    shapes = {"weightScale": (n,), "activateScaleOptional": (m,), "biasOptional": (n,)}
    return {
        **drawn(draw.values, types, x=(m, n), **shapes),
        "outputDtype": {FLOAT16: 1, BFLOAT16: 27}[types["out"]],
        "out": zeros(types["out"], m, n),
    }


def _dequant_bias(call):
    rows = singles(call, "activateScaleOptional")
    scales = (singles(call, "weightScale"), None if rows is None else rows[:, None])
    result = dequantized(call["x"].array, *scales, call["biasOptional"])
    return Result(Values.of(call["out"].dtype, result))


def _generate_dynamic(modes):
    def generate(draw, types):
        shape = fitting(draw.shape(min_rank=2), per_element(types["yOut"]))
        is_grouped = "groupIndexOptional" in types
        mode = draw.pick([each for each in modes if each != "perchannel" or not is_grouped])
        ends = draw_ends(draw, INT32, math.prod(shape[:-1])) if is_grouped else None
        smooth = (*(ends.shape if ends else ()), shape[-2 if mode == "perchannel" else -1])
        scales = {"pertoken": shape[:-1], "perchannel": shape[:-2] + shape[-1:]}.get(mode, (1,))
        outputs = {"scaleOut": scales, "offsetOutOptional": scales}
        return {
            **drawn(draw.values, types, x=shape, smoothScalesOptional=smooth, **outputs),
            **{"groupIndexOptional": ends, "quantMode": mode, "dstTypeMax": 0.0},
            **{"isSymmetrical": "offsetOutOptional" not in types, "dstType": types["yOut"]},
            "yOut": empty_codes(types["yOut"], shape),
        }

    return generate


def _dynamic_quant(call):
    x, mode = singles(call, "x"), call.get("quantMode", "pertoken")
    if (smooth := singles(call, "smoothScalesOptional")) is not None:
        ends = call["groupIndexOptional"].array if call.get("groupIndexOptional") else None
        x = x * (smooth[:, None] if mode == "perchannel" else for_each_row(smooth, ends, x.shape))
    count, shape = per_element(call["yOut"].dtype), call["scaleOut"].shape
    highest = np.float32(highest_code(count))
    along = {"axis": {"pertoken": -1, "perchannel": -2}.get(mode), "keepdims": True}
    if x.size == 0:
        scaled, scale, offset = x, np.zeros(shape), np.zeros(shape)
    elif call.get("offsetOutOptional"):
        scale = np.abs(x.max(**along) - x.min(**along)) / (2 * highest + 1)
        offset = highest - x.max(**along) / scale
        scaled = x / scale + offset
    else:
        scale = offset = np.abs(x).max(**along) / highest
        scaled = x / scale
    return {
        "yOut": Codes(scaled, count),
        "scaleOut": Result(Values.of(FLOAT32, scale.reshape(shape))),
        "offsetOutOptional": Result(Values.of(FLOAT32, offset.reshape(shape))),
    }


def _generate_blocks(draw, types):
    *batch, m, n = draw.shape(min_rank=2)
    batch = [math.prod(batch)] if batch else []
    rows, columns = draw.pick((1, 1, 2, 128)), draw.pick((128, 128, 7, 1))
    return {
        "x": draw.values(types["x"], (*batch, m, n)),
        **{"minScale": draw.pick((0.0, 0.0, 0.3)), "roundMode": "rint", "dstType": INT8},
        **{"rowBlockSize": rows, "colBlockSize": columns, "dstTypeMax": 0.0},
        "yOut": zeros(INT8, *batch, m, n),
        "scaleOut": zeros(FLOAT32, *batch, -(-m // rows), -(-n // columns)),
    }


def _block_quant(call):
    x, sizes = singles(call, "x"), {-2: call["rowBlockSize"], -1: call["colBlockSize"]}
    largest = np.abs(x)
    for axis, size in sizes.items():
        largest = np.maximum.reduceat(largest, np.arange(0, x.shape[axis], size), axis)
    divisor = scale = np.maximum(largest / np.float32(127), np.float32(call["minScale"]))
    for axis, size in sizes.items():
        divisor = divisor.take(np.arange(x.shape[axis]) // size, axis)
    return {"yOut": Codes(x / divisor, 1), "scaleOut": Result(Values.of(FLOAT32, scale))}


def _generate_packing(has_mode):
    def generate(draw, types):
        *rows, n = draw.shape(min_rank=1)
        shape = (math.prod(rows), n) if rows else (n,)
        offset = draw.pick(((n,), (1,), shape))
        scale = (1,) if offset == shape == (n,) and "offsetOptional" in types else shape
        return {
            **drawn(draw.values, types, scale=draw.pick((shape, scale)), offsetOptional=offset),
            **{"roundMode": draw.integer(0, int(has_mode)), "out": zeros(types["out"], *shape)},
        }

    return generate


def packed_scales(scale, offset=0, rounds=False):
    units = scale.view(np.uint32) / 2**13
    kept = (np.rint if rounds else np.floor)(units).astype(np.int64) * 2**13 % 2**32
    return kept + rounded(offset, -256, 255).astype(np.int64) % 512 * 2**37 + 2**46


def _trans_quant_param(call):
    offset = singles(call, "offsetOptional", 0)
    packed = packed_scales(call["scale"].array, offset, call.get("roundMode") == 1)
    return Result(Values.of(call["out"].dtype, packed))


def _f16(*shape):
    return zeros(FLOAT16, *shape)


def _f32(*shape):
    return zeros(FLOAT32, *shape)


_MODES = {"sqrtMode": False, "roundMode": "round", "axis": -1, "dstType": INT8, "dtype": INT8}
_OUTPUTS = dict.fromkeys(("yOut", "out"), zeros(INT8, 4, 6))
_bad = bad_calls_from({"x": _f16(4, 6), "scale": _f16(6), "scales": _f16(6)} | _MODES | _OUTPUTS)
_BAD_STATIC = [
    _bad("too few scales", "scale", _f16(5), "5"),
    _bad("too few scales", "scales", _f16(5), "5"),
    _bad("another offset", "offsetOptional", _f16(1)),
    _bad("too few zero points", "zeroPointsOptional", zeros(INT32, 5), "5"),
    _bad("no such axis", "axis", 2, "2"),
    _bad("a square root", "sqrtMode", True),
    _bad("another rounding", "roundMode", "floor", "floor"),
    _bad("another dtype", "dstType", UINT8, "uint8"),
    _bad("another dtype", "dtype", UINT8, "uint8"),
    _bad("a part of a word", "yOut", zeros(INT32, 4, 1), dstType=INT32),
]

_GROUPS = {"groupIndex": zeros(INT32, 2), "scale": _f16(2, 6), "dstType": INT8}
_bad = bad_calls_from({"x": _f16(4, 6)} | _GROUPS | _OUTPUTS)
_BAD_GROUPS = [
    _bad("too few rows", "scale", _f16(1, 6)),
    _bad("no group", "groupIndex", zeros(INT32, 0), scale=_f16(0, 6)),
    _bad("several offsets", "offsetOptional", _f16(6)),
    _bad("a batch", "x", _f16(1, 4, 6)),
]

_bad = bad_calls_from(
    {"x": zeros(INT32, 4, 1), "scale": _f32(8), "weightScale": _f32(1), "outputDtype": 1}
    | {"dstType": FLOAT16, "sqrtMode": False, "yOut": _f16(4, 8), "out": _f16(4, 1)}
)
_BAD_INVERSES = [
    _bad("too few scales", "scale", _f32(7), "7"),
    _bad("too many scales", "weightScale", _f32(7), "7"),
    _bad("too few rows' scales", "activateScaleOptional", _f32(3), "3"),
    _bad("a square root", "sqrtMode", True),
    _bad("another dtype", "dstType", BFLOAT16, "bfloat16"),
    _bad("another dtype", "outputDtype", 27, "27"),
    _bad("a scalar", "x", zeros(INT32)),
]

_bad = bad_calls_from(
    {"x": _f16(4, 6), "dstType": INT8, "yOut": zeros(INT8, 4, 6), "scaleOut": _f32(4)}
    | {"isSymmetrical": True, "quantMode": "pertoken", "dstTypeMax": 0.0}
)
_BAD_DYNAMIC = [
    _bad("a vector", "x", _f16(6)),
    _bad("too few smooth scales", "smoothScalesOptional", _f16(5), "5"),
    _bad("groups of nothing", "groupIndexOptional", zeros(INT32, 2)),
    _bad("no such mode", "quantMode", "perrow", "perrow"),
    _bad("a part of the range", "dstTypeMax", 0.5, "0.5"),
    _bad("an offset of a symmetric one", "isSymmetrical", True, offsetOutOptional=_f32(4)),
]

_bad = bad_calls_from(
    {"x": _f16(4, 6), "dstType": INT8, "yOut": zeros(INT8, 4, 6), "scaleOut": _f32(4, 1)}
    | {"minScale": 0.0, "roundMode": "rint", "rowBlockSize": 1, "colBlockSize": 128}
    | {"dstTypeMax": 0.0}
)
_BAD_BLOCKS = [
    _bad("a vector", "x", _f16(6)),
    _bad("a negative scale", "minScale", -1.0, "-1"),
    _bad("no rows", "rowBlockSize", 0, "0"),
    _bad("no columns", "colBlockSize", -2, "-2"),
    _bad("another rounding", "roundMode", "round", "round"),
    _bad("a part of the range", "dstTypeMax", 6.0, "6"),
]

_bad = bad_calls_from({"scale": _f32(4), "roundMode": 0, "out": zeros(INT64, 4)})
_BAD_PACKING = [
    _bad("three dimensions", "scale", _f32(1, 1, 4)),
    _bad("too few offsets", "offsetOptional", _f32(3), "3"),
    _bad("no such mode", "roundMode", 2, "2"),
]

_STATIC = {"x": SINGLES, "scale": SINGLES, "offsetOptional": (*SINGLES, None), "yOut": CODES}
_ONE_DTYPE = alike("scale", "offsetOptional")
_DYNAMIC = {"x": HALVES, "smoothScalesOptional": (*HALVES, None), "yOut": CODES}
_DYNAMIC |= {"scaleOut": (FLOAT32,)}
_GROUPED = _DYNAMIC | {"groupIndexOptional": (INT32, None), "offsetOutOptional": (FLOAT32, None)}
_ALL_MODES = ("pertoken", "perchannel", "pertensor")

ENTRIES = [
    *(
        entry(name, _STATIC, _generate_static(has_axis), _ascend_quant, _BAD_STATIC, _ONE_DTYPE)
        for name, has_axis in (("AscendQuant", False), ("AscendQuantV3", True))
    ),
    entry(
        "Quantize",
        {"x": SINGLES, "scales": SINGLES, "out": (INT8, UINT8, INT32)}
        | {"zeroPointsOptional": (INT8, UINT8, INT32, BFLOAT16, FLOAT32, None)},
        _generate_static(has_axis=True),
        _quantize,
        _BAD_STATIC,
    ),
    entry(
        "GroupQuant",
        _STATIC | {"groupIndex": (INT32, INT64)},
        _generate_group_quant,
        _group_quant,
        _BAD_GROUPS,
        _ONE_DTYPE,
    ),
    entry(
        "AscendAntiQuant",
        {"x": CODES, "scale": (FLOAT32, BFLOAT16), "yOut": HALVES}
        | {"offsetOptional": (FLOAT32, BFLOAT16, None)},
        _generate_anti_quant,
        _anti_quant,
        _BAD_INVERSES,
        _ONE_DTYPE,
    ),
    entry(
        "DequantBias",
        {"x": (INT32,), "weightScale": (FLOAT32, BFLOAT16), "out": HALVES}
        | {"activateScaleOptional": (FLOAT32, None), "biasOptional": (INT32, *SINGLES, None)},
        _generate_dequant_bias,
        _dequant_bias,
        _BAD_INVERSES,
    ),
    *(
        entry(
            name,
            dtypes,
            _generate_dynamic(modes),
            _dynamic_quant,
            _BAD_DYNAMIC,
            lambda types: "smoothScalesOptional" in types or "groupIndexOptional" not in types,
        )
        for name, dtypes, modes in (
            ("DynamicQuant", _DYNAMIC, ("pertoken",)),
            ("DynamicQuantV2", _GROUPED, ("pertoken",)),
            ("DynamicQuantV3", _GROUPED, _ALL_MODES),
            ("DynamicQuantV4", _GROUPED, _ALL_MODES),
        )
    ),
    *(
        entry(
            name,
            {"x": HALVES, "yOut": (INT8,), "scaleOut": (FLOAT32,)},
            _generate_blocks,
            _block_quant,
            _BAD_BLOCKS,
        )
        for name in ("DynamicBlockQuant", "DynamicBlockQuantV2")
    ),
    *(
        entry(
            name,
            {"scale": (FLOAT32,), "offsetOptional": (FLOAT32, None), "out": (INT64, UINT64)},
            _generate_packing(has_mode),
            _trans_quant_param,
            _BAD_PACKING,
        )
        for name, has_mode in (("TransQuantParamV2", False), ("TransQuantParamV3", True))
    ),
]
