"""Norms, activations and transforms with quantised results. A code may be either neighbour only
where the float32 value's error reaches across the boundary between them."""

import math

import numpy as np
from scipy import special

from harness.expectations import Result
from harness.values import Values, zeros
from operators.codes import (
    CODES,
    HALVES,
    ROUNDOFF,
    SINGLES,
    Bounded,
    alike,
    all_zero,
    bad_calls_from,
    draw_ends,
    drawn,
    empty_codes,
    entry,
    fitting,
    for_each_row,
    per_element,
    singles,
    tame,
)
from operators.quantization import dequantized
from pyacl import DType
from pyacl.dtypes import FLOAT16, FLOAT32, INT8, INT32, INT64

INT4 = DType("int4", "ACL_INT4")
EPSILONS = (1e-6, 1e-6, 0.5)


def _rms_norm(call, x, gamma, beta):
    """Five roundings and gamma's, as the page of the norms says."""
    x, axes = x.astype(np.float64), tuple(range(-gamma.ndim, 0))
    mean = (x * x).sum(axes, keepdims=True) / gamma.size
    exact = x / np.sqrt(mean + call["epsilon"]) * gamma
    return Bounded(exact, 6 * ROUNDOFF * np.abs(exact)).plus(beta)


def _generate_rms_norm(draw, types):
    shape = fitting(draw.shape(min_rank=1), per_element(types["yOut"]))
    row = draw.pick((shape[-1:], (1, shape[-1])))
    return {
        **drawn(tame(draw), types, x=shape, gamma=row, beta=row, offset=(1,)),
        **drawn(tame(draw, 1, draw.pick((3, 80))), types, scale=(1,)),
        **{"epsilon": draw.pick(EPSILONS), "yOut": empty_codes(types["yOut"], shape)},
    }


def _rms_norm_quant(call):
    parameters = (singles(call, name).ravel() for name in ("gamma", "beta"))
    norm = _rms_norm(call, singles(call, "x"), *parameters)
    scaled = norm.times(singles(call, "scale")).plus(singles(call, "offset"))
    return {"yOut": scaled.codes(per_element(call["yOut"].dtype))}


def _norm_of_sum(call):
    total = singles(call, "x1") + singles(call, "x2")
    norm = _rms_norm(call, total, singles(call, "gamma"), singles(call, "betaOptional"))
    return norm, {"xOut": Result(Values.of(call["xOut"].dtype, total))}


def _generate_added(draw, types):
    shape = draw.shape(min_rank=1)
    row, divides = shape[-draw.pick((1, 1, 2)) :], draw.one_in(2)
    each = draw.pick((row, row, (1,)))
    offsets = {"zeroPoints1Optional": each, "zeroPoints2Optional": each}
    scales = tame(draw, *((0.01, 0.2) if divides else (5, 80)))
    return {
        **drawn(tame(draw), types, x1=shape, x2=shape, gamma=row, betaOptional=row, **offsets),
        **drawn(scales, types, scales1=each, scales2Optional=each),
        **{name: zeros(types[name], *shape) for name in ("y1Out", "y2Out", "xOut")},
        **{"axis": -1, "epsilon": draw.pick(EPSILONS), "divMode": divides},
    }


def _add_rms_norm_quant(call):
    norm, results = _norm_of_sum(call)
    for n, scales in ((1, "scales1"), (2, "scales2Optional")):
        scaled = (norm.over if call["divMode"] else norm.times)(singles(call, scales))
        codes = scaled.plus(singles(call, f"zeroPoints{n}Optional")).codes(1)
        results[f"y{n}Out"] = codes if call[scales] else all_zero(call[f"y{n}Out"])
    return results


def _selected(mask, smoothed):
    return mask or (True, all(smoothed))


def _generate_added_dynamic(draw, types):
    shape = fitting(draw.shape(min_rank=2), 8 if INT32 in types.values() else 1)
    smooth = {f"smoothScale{n}Optional": shape[-1:] for n in (1, 2)}
    smoothed = [name in types for name in smooth]
    masks = (None, (), (True, True), (True, False), (False, True))
    mask = draw.pick(
        [each for each in masks if all(np.less_equal(smoothed, _selected(each, smoothed)))]
    )
    rows = {"gamma": shape[-1:], "betaOptional": shape[-1:], **smooth}
    call = drawn(tame(draw), types, x1=shape, x2=shape, xOut=shape, **rows)
    for n, is_selected in enumerate(_selected(mask, smoothed), 1):
        dtype, is_whole = types[f"y{n}Out"], is_selected or draw.one_in(2)
        call[f"y{n}Out"] = empty_codes(dtype, shape) if is_whole else zeros(dtype)
        call[f"scale{n}Out"] = zeros(FLOAT32, *shape[:-1] * is_whole)
    return call | {"epsilon": draw.pick(EPSILONS), "outputMaskOptional": mask}


def _add_rms_norm_dynamic_quant(call):
    norm, results = _norm_of_sum(call)
    smooth = [singles(call, f"smoothScale{n}Optional") for n in (1, 2)]
    selected = _selected(call["outputMaskOptional"], [each is not None for each in smooth])
    for n, factors, is_selected in zip((1, 2), smooth, selected, strict=True):
        names = (f"y{n}Out", f"scale{n}Out")
        pair = norm.times(factors).dynamic(per_element(call[names[0]].dtype))
        results |= {
            name: result if is_selected else all_zero(call[name])
            for name, result in zip(names, pair, strict=True)
        }
    return results


def _draw_swiglu(draw, types, count, holds_counts):
    """The arguments that the SwiGLU operators share, and the shapes of x and of a table."""
    shape = fitting(draw.shape(min_rank=2), count)
    index, groups = None, 1
    if "groupIndexOptional" in types:
        rows = draw.integer(0, math.prod(shape[:-1])) if draw.one_in(4) else math.prod(shape[:-1])
        index = draw_ends(draw, types["groupIndexOptional"], rows)
        groups = index.array.size
        if holds_counts:
            index = Values.of(index.dtype, np.diff(index.array, prepend=0))
    call = {
        **{"groupIndexOptional": index, "activateLeft": draw.one_in(2)},
        **{"quantMode": draw.pick(("static", "dynamic")), "yOut": empty_codes(INT8, shape, count)},
        "scaleOut": zeros(FLOAT32, *shape[:-1]),
    }
    table = draw.pick(((groups, shape[-1]), (groups,), shape[-1:] if groups == 1 else (groups,)))
    return call, (*shape[:-1], 2 * shape[-1]), table


def _table(call, name, holds_counts):
    if not call[name]:
        return None
    index = call["groupIndexOptional"]
    ends = index and (index.array.cumsum() if holds_counts else index.array)
    return for_each_row(singles(call, name), ends, call["x"].shape)


def _swiglu(call, x):
    mode = call.get("swigluMode", 0)
    halves = np.split(x, 2, -1)[:: 1 if call["activateLeft"] else -1]
    gate, linear = (x[..., 0::2], x[..., 1::2]) if mode == 1 else halves
    steep = gate
    if mode:
        limit, alpha, bias = (np.float32(call[n]) for n in ("clampLimit", "gluAlpha", "gluBias"))
        gate, linear = np.minimum(gate, limit), linear.clip(-limit, limit) + bias
        steep = gate * alpha
    exact = gate * special.expit(steep.astype(np.float64))
    # Four units in the last place.
    return Bounded(exact, 8 * ROUNDOFF * np.abs(exact)).times(linear)


def _generate_dequant_swiglu(modes):
    def generate(draw, types):
        call, shape, table = _draw_swiglu(draw, types, 1, holds_counts=True)
        groups = call["groupIndexOptional"].shape if call["groupIndexOptional"] else (1,)
        rows = draw.pick((shape[:-1], (*shape[:-1], 1)))
        # Without a scale, a gate must stay above -88, where the sigmoid becomes 0.
        reach = 0.2 if types["x"] == INT32 and "weightScaleOptional" not in types else 2
        return {
            **call,
            **drawn(tame(draw, -reach, reach), types, x=shape, biasOptional=shape[-1:]),
            **drawn(tame(draw, -0.05, 0.05), types, weightScaleOptional=(*groups, shape[-1])),
            **drawn(tame(draw), types, activationScaleOptional=rows, quantOffsetOptional=table),
            **drawn(tame(draw, 0.01, 0.2), types, quantScaleOptional=table),
            **{"dstType": INT8, "roundMode": "rint", "swigluMode": draw.pick(modes)},
            **{"activateDim": draw.pick((-1, len(shape) - 1)), "clampLimit": draw.pick((7.0, 1.0))},
            **{"gluAlpha": 1.702, "gluBias": draw.pick((1.0, -0.5))},
        }

    return generate


def _dequant_swiglu_quant(call):
    x = singles(call, "x")
    weight, scale, offset = (
        _table(call, f"{name}Optional", holds_counts=True)
        for name in ("weightScale", "quantScale", "quantOffset")
    )
    if call["x"].dtype == INT32:
        rows = singles(call, "activationScaleOptional")
        rows = None if rows is None else rows.reshape(*x.shape[:-1], 1)
        x = dequantized(call["x"].array, weight, rows, call["biasOptional"])
    result = _swiglu(call, x)
    if call["quantMode"] == "dynamic":
        return dict(zip(("yOut", "scaleOut"), result.times(scale).dynamic(1), strict=True))
    return {
        "yOut": result.over(scale).plus(offset).codes(1),
        "scaleOut": all_zero(call["scaleOut"]),
    }


def _dequant_swiglu_rule(types):
    needs_integers = "activationScaleOptional" in types or "biasOptional" in types
    has_both = "biasOptional" in types and "groupIndexOptional" in types
    return not has_both and (types["x"] == INT32 or not needs_integers)


def _generate_swiglu(draw, types):
    count, kind = draw.pick((1, 1, 2)), draw.integer(0, 1)
    call, shape, table = _draw_swiglu(draw, types, count, holds_counts=kind == 1)
    return {
        **call,
        **drawn(tame(draw, -4, 4), types, x=shape, offsetsOptional=table),
        **drawn(tame(draw, -20 / count**3, 20 / count**3), types, smoothScalesOptional=table),
        **{"groupListType": kind, "dstType": INT8 if count == 1 else INT4},
    }


def _swiglu_quant(call):
    count, holds_counts = 2 if call["dstType"] == INT4 else 1, call["groupListType"] == 1
    result = _swiglu(call, singles(call, "x"))
    result = result.times(_table(call, "smoothScalesOptional", holds_counts))
    if call["quantMode"] == "dynamic":
        pair = result.dynamic(count, gives_multiplier=True)
        return dict(zip(("yOut", "scaleOut"), pair, strict=True))
    codes = result.plus(_table(call, "offsetsOptional", holds_counts)).codes(count)
    return {"yOut": codes, "scaleOut": all_zero(call["scaleOut"])}


def gelu(x, is_tanh):
    """A unit in the last place, and four roundings of x's size."""
    x = x.astype(np.float64)
    inner = np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))
    exact = x * (1 + (inner if is_tanh else special.erf(x / math.sqrt(2)))) / 2
    return Bounded(exact, ROUNDOFF * (2 * np.abs(exact) + 4 * np.abs(x)))


def _generate_gelu(draw, types):
    shape = draw.shape(min_rank=1)
    each = draw.pick((shape[-1:], (1,)))
    return {
        **drawn(tame(draw, -3, 3), types, self=shape, inputOffsetOptional=each),
        **drawn(tame(draw, -50, 50), types, inputScaleOptional=each, scaleOutOptional=shape[:-1]),
        **{"approximate": draw.pick(("none", "tanh")), "roundMode": "rint", "dstType": INT8},
        "quantMode": "dynamic" if "scaleOutOptional" in types else "static",
        "yOut": zeros(INT8, *shape),
    }


def _gelu_quant(call):
    result = gelu(singles(call, "self"), call["approximate"] == "tanh")
    result = result.times(singles(call, "inputScaleOptional"))
    if call["quantMode"] == "dynamic":
        return dict(zip(("yOut", "scaleOutOptional"), result.dynamic(1), strict=True))
    return {"yOut": result.plus(singles(call, "inputOffsetOptional")).codes(1)}


def _generate_flat(draw, types):
    whole = draw.shape(min_rank=2)
    m, n = fitting((min(whole[-2], 40), min(whole[-1], 64)), 8)
    k = -(-math.prod(whole) // (m * n)) if m * n else draw.integer(0, 2)
    shape = (k, m, n)
    return {
        **drawn(tame(draw), types, x=shape, kroneckerP1=(m, m), kroneckerP2=(n, n)),
        **{"clipRatio": draw.pick((1.0, 0.8)), "dstTypeMax": 0.0, "out": empty_codes(INT32, shape)},
        "quantScaleOut": zeros(FLOAT32, k),
    }


def _flat_quant(call):
    left, x, right = (call[n].array.astype(np.float64) for n in ("kroneckerP1", "x", "kroneckerP2"))
    error = (len(left) + len(right) + 2) * ROUNDOFF * (np.abs(left) @ np.abs(x) @ np.abs(right))
    pair = Bounded(left @ x @ right, error).dynamic(8, rank=2, share=call["clipRatio"])
    return dict(zip(("out", "quantScaleOut"), pair, strict=True))


def _f16(*shape):
    return zeros(FLOAT16, *shape)


def _f32(*shape):
    return zeros(FLOAT32, *shape)


_bad = bad_calls_from(
    dict.fromkeys(("x", "x1", "x2", "xOut"), _f16(4, 6))
    | dict.fromkeys(("yOut", "y1Out", "y2Out"), zeros(INT8, 4, 6))
    | {"gamma": _f16(6), "beta": _f16(6), "scale": _f16(1), "offset": zeros(INT8, 1)}
    | {"scales1": _f32(6), "scale1Out": _f32(4), "scale2Out": _f32(4)}
    | {"axis": -1, "epsilon": 1e-6, "divMode": True}
)
_BAD_NORMS = [
    _bad("a short gamma", "gamma", _f16(5), "5"),
    _bad("a short beta", "beta", _f16(5), "5"),
    _bad("a short beta", "betaOptional", _f16(5), "5"),
    _bad("another shape", "x2", _f16(1, 6)),
    _bad("a negative epsilon", "epsilon", -1.0, "-1"),
    _bad("several scales", "scale", _f16(6), "6"),
    _bad("too few scales", "scales1", _f32(5), "5"),
    _bad("an offset without a scale", "zeroPoints2Optional", zeros(INT32, 6)),
    _bad("another axis", "axis", 0, "0"),
    _bad("the norm itself", "rmsNormOutOptional", _f16(4, 6)),
    _bad("three flags", "outputMaskOptional", (True, True, True)),
    _bad("no result", "outputMaskOptional", (False, False)),
    _bad("an unused scale", "smoothScale2Optional", _f16(6), outputMaskOptional=(True, False)),
]

_bad = bad_calls_from(
    {"x": _f16(4, 12), "self": _f16(4, 6), "yOut": zeros(INT8, 4, 6), "scaleOut": _f32(4)}
    | {"scaleOutOptional": _f32(4), "activateLeft": True, "quantMode": "dynamic", "dstType": INT8}
    | {"roundMode": "rint", "activateDim": -1, "swigluMode": 1, "clampLimit": 7.0}
    | {"gluAlpha": 1.702, "gluBias": 1.0, "groupListType": 0, "approximate": "none"}
)
_BAD_ACTIVATIONS = [
    _bad("an odd size", "x", _f16(4, 13), "13"),
    _bad("no such mode", "quantMode", "both", "both"),
    _bad("another rounding", "roundMode", "floor", "floor"),
    _bad("another dtype", "dstType", INT32, "int32"),
    _bad("another dimension", "activateDim", 0, "0"),
    _bad("no such SwiGLU", "swigluMode", 3, "3"),
    _bad("no room", "clampLimit", 0.0, "0"),
    _bad("no such list", "groupListType", 2, "2"),
    _bad("no such GELU", "approximate", "erf", "erf"),
    _bad("too few scales", "inputScaleOptional", _f16(5), "5"),
    _bad("a table without groups", "quantScaleOptional", _f32(2, 6)),
    _bad("too few rows", "smoothScalesOptional", _f32(2, 6), groupIndexOptional=zeros(INT32, 3)),
    _bad("too few rows", "activationScaleOptional", _f32(3), x=zeros(INT32, 4, 12)),
    _bad(
        "a bias with groups",
        "biasOptional",
        zeros(INT32, 12),
        x=zeros(INT32, 4, 12),
        groupIndexOptional=zeros(INT64, 1),
    ),
]

_bad = bad_calls_from(
    {"x": _f16(2, 3, 8), "kroneckerP1": _f16(3, 3), "kroneckerP2": _f16(8, 8), "clipRatio": 1.0}
    | {"out": zeros(INT32, 2, 3, 1), "quantScaleOut": _f32(2), "dstTypeMax": 0.0}
)
_BAD_FLAT = [
    _bad("a part of the range", "dstTypeMax", 6.0, "6"),
    _bad("a matrix", "x", _f16(3, 8)),
    _bad("another left size", "kroneckerP1", _f16(8, 8)),
    _bad("another right size", "kroneckerP2", _f16(3, 3)),
    *(_bad(f"a ratio of {each}", "clipRatio", each) for each in (0.0, 1.5, math.nan)),
]

_SUM = dict.fromkeys(("x1", "x2", "gamma", "xOut"), HALVES)
_BETA = {"betaOptional": (*HALVES, None)}
_ADDED = _SUM | {"scales1": SINGLES, "scales2Optional": (*SINGLES, None)}
_ADDED |= {f"zeroPoints{n}Optional": (INT32, *SINGLES, None) for n in (1, 2)}
_ADDED |= {"y1Out": (INT8,), "y2Out": (INT8,)}
_SMOOTH = {f"smoothScale{n}Optional": (*HALVES, None) for n in (1, 2)}
_SWIGLU_OUT = {"yOut": (INT8,), "scaleOut": (FLOAT32,)}
_DEQUANT_SWIGLU = {"x": (INT32, *HALVES), "biasOptional": (INT32, *SINGLES, None)}
_DEQUANT_SWIGLU |= dict.fromkeys(
    ("weightScaleOptional", "activationScaleOptional"), (FLOAT32, None)
)
_DEQUANT_SWIGLU |= dict.fromkeys(("quantScaleOptional", "quantOffsetOptional"), (*SINGLES, None))
_DEQUANT_SWIGLU |= {"groupIndexOptional": (INT64, None)} | _SWIGLU_OUT


def _entry(*arguments):
    return entry(*arguments, same_bits_everywhere=False)


def _added_rule(types):
    has_scale = "scales2Optional" in types or "zeroPoints2Optional" not in types
    return has_scale and alike(*_SUM, *_BETA)(types)


ENTRIES = [
    _entry(
        "RmsNormQuant",
        dict.fromkeys(("x", "gamma", "beta", "scale"), SINGLES)
        | {"offset": (*CODES, *SINGLES), "yOut": CODES},
        _generate_rms_norm,
        _rms_norm_quant,
        _BAD_NORMS,
        alike("x", "gamma", "beta"),
    ),
    *(
        _entry(name, dtypes, _generate_added, _add_rms_norm_quant, _BAD_NORMS, _added_rule)
        for name, dtypes in (("AddRmsNormQuant", _ADDED), ("AddRmsNormQuantV2", _ADDED | _BETA))
    ),
    _entry(
        "AddRmsNormDynamicQuantV2",
        _SUM
        | _BETA
        | _SMOOTH
        | {"y1Out": CODES, "y2Out": CODES, "scale1Out": (FLOAT32,), "scale2Out": (FLOAT32,)},
        _generate_added_dynamic,
        _add_rms_norm_dynamic_quant,
        _BAD_NORMS,
        alike(*_SUM, *_BETA, *_SMOOTH),
    ),
    *(
        _entry(
            name,
            _DEQUANT_SWIGLU,
            _generate_dequant_swiglu(modes),
            _dequant_swiglu_quant,
            _BAD_ACTIVATIONS,
            _dequant_swiglu_rule,
        )
        for name, modes in (("DequantSwigluQuant", (0,)), ("DequantSwigluQuantV2", (0, 1, 2)))
    ),
    _entry(
        "SwiGluQuantV2",
        dict.fromkeys(("smoothScalesOptional", "offsetsOptional"), (FLOAT32, None))
        | {"x": SINGLES, "groupIndexOptional": (INT32, None)}
        | _SWIGLU_OUT,
        _generate_swiglu,
        _swiglu_quant,
        _BAD_ACTIVATIONS,
    ),
    _entry(
        "GeluQuant",
        dict.fromkeys(("inputScaleOptional", "inputOffsetOptional"), (*SINGLES, None))
        | {"self": SINGLES, "yOut": (INT8,), "scaleOutOptional": (FLOAT32, None)},
        _generate_gelu,
        _gelu_quant,
        _BAD_ACTIVATIONS,
        lambda types: "inputScaleOptional" in types or "scaleOutOptional" in types,
    ),
    *(
        _entry(
            name,
            dict.fromkeys(("x", "kroneckerP1", "kroneckerP2"), HALVES)
            | {"out": (INT32,), "quantScaleOut": (FLOAT32,)},
            _generate_flat,
            _flat_quant,
            _BAD_FLAT,
            alike("x", "kroneckerP1", "kroneckerP2"),
        )
        for name in ("FlatQuant", "FlatQuantV2")
    ),
]
