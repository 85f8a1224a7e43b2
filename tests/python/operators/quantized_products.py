"""Products of quantised operands. Integer sums are exact, so most results are bit for bit."""

from dataclasses import replace

import numpy as np
import torch

from harness.entry import BadCall
from harness.expectations import Result
from harness.values import Values, zeros
from operators.bounds import near
from operators.codes import (
    CODES,
    HALVES,
    ROUNDOFF,
    SINGLES,
    alike,
    bad_calls_from,
    drawn,
    entry,
    rounded,
    singles,
    tame,
    unpacked,
)
from operators.matmul import product_sizes
from operators.quantization import dequantized, packed_scales
from operators.quantized_layers import gelu
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT8, INT32, INT64, UINT64


def _sums(a, b):
    """float64 is exact here, and far quicker than NumPy's integer product."""
    return (a.astype(np.float64) @ b.astype(np.float64)).astype(np.int64).astype(np.int32)


def _draw_scales(draw, dtype, shape, size=1.0):
    scales = (size * draw.generator.uniform(-1, 1, shape)).astype(np.float32)
    if dtype in SINGLES:
        return Values.of(dtype, scales)
    packed = packed_scales(scales, draw.generator.integers(-90, 90, shape))
    # Checkpoints hold scales whose low bits are not cleared.
    return Values.of(dtype, packed + draw.generator.integers(0, 2**13, shape))


def _scales(values):
    if values.dtype in SINGLES:
        return values.array.astype(np.float32)
    return (values.array.astype(np.int64) % 2**32 // 2**13 * 2**13).astype(np.uint32).view("f4")


def _scales_weights(types):
    return "yOffsetOptional" in types or types.get("x2OffsetOptional") == FLOAT16


def _matmul_rule(types):
    x1, x2, out = types["x1"], types["x2"], types["out"]
    offset, bias = types.get("x2OffsetOptional"), types.get("biasOptional")
    return (
        x1 in (x2, INT8)
        and (x1 != x2) == ("yOffsetOptional" in types)
        and {None: True, FLOAT16: x1 == INT32, FLOAT32: out == INT8}[offset]
        and (not _scales_weights(types) or (out in HALVES and not bias))
        and (out != INT32 or ("x1ScaleOptional" not in types and bias in (INT32, None)))
    )


def _draw_group(draw, types):
    if types.get("x2OffsetOptional") == FLOAT16:
        return draw.pick((8, 32, 256))
    is_possible = types["x2"] == INT32 and types["out"] in HALVES and "biasOptional" not in types
    return draw.pick((0, 8, 32, 256)) if is_possible and "x1Scale" not in types else 0


def _generate_matmul(draw, types):
    batch, m, k, n = product_sizes(draw, draw.pick((0, 0, 1, 2)))
    group, (a, b) = _draw_group(draw, types), ((m, k), (k, n))
    if types["x2"] == INT32:
        # A yOffset of shape [0] would count as absent.
        k, n = -(-k // 8) * 8, max(-(-n // 8) * 8, 8)
        a, b = (m, k // 8 if types["x1"] == INT32 else k), draw.pick(((k // 8, n), (k, n // 8)))
    batches = [batch, () if group or _scales_weights(types) else draw.broadcastable_to(batch)]
    if batches[1] and draw.one_in(2):
        batches.reverse()
    is_plain = "x1Scale" not in types
    turns = [is_plain and types["x1"] == INT8 and draw.one_in(4), is_plain and draw.one_in(4)]
    a, b = (
        (*own, *shape[:: -1 if is_turned else 1])
        for own, shape, is_turned in zip(batches, (a, b), turns, strict=True)
    )
    columns = (-(-k // group), n) if group else draw.pick(((n,), (n,), (1, n), (1,)))
    rows = dict.fromkeys(("x1Scale", "x1ScaleOptional"), draw.pick(((m,), (m, 1))))
    bias = (*batch, 1, n) if len(batch) == 1 and draw.one_in(2) else (n,)
    size = (1 if types["x1"] == INT32 else 0.01) / (k + 1) ** 0.5
    return {
        **drawn(draw.values, types, x1=a, x2=b),
        **drawn(tame(draw), types, x2OffsetOptional=columns, yOffsetOptional=(n,), **rows),
        **drawn(tame(draw, -20, 20), types, biasOptional=bias),
        "x2Scale": _draw_scales(draw, types["x2Scale"], columns, size),
        "groupSize": group and group + draw.pick((0, 2**32 + 2**16)),
        **{"transposeX1": turns[0], "transposeX2": turns[1]},
        "fusedOpType": draw.pick(("gelu_erf", "gelu_tanh")),
        "out": zeros(types["out"], *batch, m, n),
    }


def _operands(call):
    a, b = (
        call[name].array.swapaxes(-1, -2) if call.get(flag) else call[name].array
        for name, flag in (("x1", "transposeX1"), ("x2", "transposeX2"))
    )
    a = unpacked(a) if call["x1"].dtype == INT32 else a
    if call["x2"].dtype == INT32:
        b = unpacked(b, -2 if b.shape[-1] == call["out"].shape[-1] else -1)
    return a, b


def _row_scales(call):
    scales = singles(call, "x1Scale" if "x1Scale" in call else "x1ScaleOptional")
    return None if scales is None else scales.reshape(-1, 1)


def _with_scaled_weights(call):
    (a, b), scale, rows = _operands(call), _scales(call["x2Scale"]), _row_scales(call)
    offset, total = singles(call, "x2OffsetOptional"), singles(call, "yOffsetOptional", 0)
    if group := call["groupSize"] % 2**16:
        numbers = np.arange(len(b)) // group
        scale, b = scale[numbers], b if offset is None else b - offset[numbers]
    a = a.astype(np.float64) - (8 if call["yOffsetOptional"] else 0)
    b, rows = b.astype(np.float64) * scale, 1 if rows is None else rows
    magnitudes = (np.abs(a) @ np.abs(b) + np.abs(total)) * np.abs(rows)
    return near(call["out"].dtype, (a @ b + total) * rows, (len(b) + 5) * ROUNDOFF * magnitudes)


def _scaled_product(call):
    scales = (_scales(call["x2Scale"]), _row_scales(call))
    return dequantized(_sums(*_operands(call)), *scales, call["biasOptional"])


def _quant_matmul(call):
    dtype, scale, bias = call["out"].dtype, call["x2Scale"], call["biasOptional"]
    if call["groupSize"] or call["yOffsetOptional"]:
        return _with_scaled_weights(call)
    if dtype == INT32:
        return Result(Values.of(dtype, _sums(*_operands(call)) + (bias.array if bias else 0)))
    result = _scaled_product(call)
    if dtype == INT8:
        offset = singles(call, "x2OffsetOptional", 0)
        if scale.dtype not in SINGLES:
            offset = ((scale.array.astype(np.int64) // 2**37 + 256) % 512 - 256).astype(np.float32)
        result = rounded(result + offset, -128, 127)
    return Result(Values.of(dtype, result))


def _fused_quant_matmul(call):
    result = gelu(_scaled_product(call), call["fusedOpType"] == "gelu_tanh")
    return near(call["out"].dtype, result.exact, result.error)


def _hard_products():
    """Both layouts of the weight across the kernels' blocks, and sums that wrap around."""
    generator = np.random.default_rng(0)
    sizes = [
        (1, 37, 4200),
        (4, 19, 2115),
        (12, 33, 200),
        (14, 33, 200),
        (800, 17, 67),
        (2, 140_000, 65),
    ]
    for m, k, n in sizes:
        a, b = (generator.integers(-128, -127 if k > 2**17 else 128, s) for s in ((m, k), (k, n)))
        for turns in (False, True):
            yield {
                **{"x1": Values.of(INT8, a), "x2": Values.of(INT8, b.T if turns else b)},
                **{"x2Scale": zeros(FLOAT32, 1), "transposeX1": False, "transposeX2": turns},
                **{"groupSize": 0, "out": zeros(INT32, m, n)},
            }


def _generate_dequant(draw, types):
    _, m, k, n = product_sizes(draw, 0)
    turns = not draw.one_in(4)
    is_static = "xScaleOptional" in types and draw.one_in(2)
    return {
        **drawn(tame(draw), types, x=(m, k), smoothScaleOptional=(k,)),
        **drawn(tame(draw, 0.01, 0.1), types, xScaleOptional=(1,) if is_static else (m,)),
        "weight": draw.values(INT8, (n, k) if turns else (k, n)),
        "weightScale": _draw_scales(draw, types["weightScale"], (n,), 0.1),
        "xQuantModeOptional": "pertensor" if is_static else draw.pick(("pertoken", None)),
        **{"transposeWeight": turns, "out": zeros(FLOAT16, m, n)},
    }


def _quant_matmul_dequant(call):
    x, weight = singles(call, "x") * singles(call, "smoothScaleOptional", 1), call["weight"].array
    scale = singles(call, "xScaleOptional", np.abs(x).max(1, initial=0) / np.float32(127))[:, None]
    sums = _sums(rounded(x / scale, -128, 127), weight.T if call["transposeWeight"] else weight)
    return Result(Values.of(FLOAT16, dequantized(sums, _scales(call["weightScale"]), scale, None)))


def _generate_convolution(draw, types):
    is_large = np.prod(draw.shape()) > 10_000
    groups, batch = draw.pick((1, 1, 2)), draw.pick((1, 1, 2, 0))
    inputs, outputs = draw.pick((1, 3, 40)), groups * draw.pick((1, 5, 17))
    window, stride, dilation = ([draw.integer(1, 3) for _ in "hw"] for _ in range(3))
    padding = [draw.integer(0, 2) for _ in "hw"]
    spans = [(w - 1) * d + 1 for w, d in zip(window, dilation, strict=True)]
    image = [span + draw.integer(0, 30 if is_large else 5) for span in spans]
    result = (np.add(image, 2 * np.array(padding)) - spans) // stride + 1
    shapes = {"input": (batch, groups * inputs, *image), "weight": (outputs, inputs, *window)}
    return {
        **drawn(draw.values, types, **shapes),
        **drawn(tame(draw, -20, 20), types, biasOptional=(outputs,)),
        "scale": _draw_scales(draw, types["scale"], (outputs,), 0.01),
        **{"stride": tuple(stride), "padding": tuple(padding), "dilation": tuple(dilation)},
        **{"transposed": False, "groups": groups, "offsetx": draw.pick((0, 0, -128, 5))},
        **{"roundModeOptional": "rint", "out": zeros(FLOAT16, batch, outputs, *map(int, result))},
    }


def _quant_convolution(call):
    margins = [(0, 0), (0, 0), *((each, each) for each in call["padding"])]
    padded = np.pad(call["input"].array, margins, constant_values=call["offsetx"])
    image, weight = (
        torch.tensor(each.astype(np.float64)) for each in (padded, call["weight"].array)
    )
    window = (call["stride"], 0, call["dilation"], call["groups"])
    sums = torch.nn.functional.conv2d(image, weight, None, *window).numpy().astype(np.int32)
    channels_last = np.moveaxis(sums, 1, -1)
    result = dequantized(channels_last, _scales(call["scale"]), None, call["biasOptional"])
    return Result(Values.of(FLOAT16, np.moveaxis(result, -1, 1)))


def _i8(*shape):
    return zeros(INT8, *shape)


def _f32(*shape):
    return zeros(FLOAT32, *shape)


_PRODUCT = {"x1": _i8(2, 16), "x2": _i8(16, 8), "x1Scale": _f32(2), "x2Scale": _f32(8)}
_PRODUCT |= {"transposeX1": False, "transposeX2": False, "groupSize": 0, "fusedOpType": "gelu_erf"}
_PRODUCT |= {"out": zeros(FLOAT16, 2, 8)}
_INT4 = {"x1": zeros(INT32, 2, 2), "x2": zeros(INT32, 16, 1)}
_bad = bad_calls_from(_PRODUCT)
_BAD_PRODUCTS = [
    _bad("depths differ", "x1", _i8(2, 15), "15"),
    _bad("a vector", "x2", _i8(16)),
    _bad("batches differ", "x1", _i8(2, 2, 16), x2=_i8(3, 16, 8)),
    _bad("too few scales", "x2Scale", _f32(7), "7"),
    _bad("too many rows' scales", "x1Scale", _f32(3), "3"),
    _bad("too many rows' scales", "x1ScaleOptional", _f32(3), "3"),
    _bad("a bias for each row", "biasOptional", _f32(2, 8)),
    _bad("a scale for the output", "yScaleOptional", _f32(8)),
    _bad("an offset for x1", "x1OffsetOptional", _f32(2)),
    _bad("a third operand", "x3Optional", _f32(2, 8)),
    _bad("groups of int8", "groupSize", 8),
    _bad("blocks", "groupSize", 2**23 + 8, **_INT4),
    _bad("a turned int4", "transposeX1", True, **_INT4),
    _bad("no such activation", "fusedOpType", "relu", "relu"),
]
_BAD_GROUPS = [BadCall("too few groups", ("x2Scale",), _PRODUCT | _INT4 | {"groupSize": 8})]

_bad = bad_calls_from(
    {"x": zeros(FLOAT16, 2, 16), "weight": _i8(8, 16), "weightScale": _f32(8)}
    | {"transposeWeight": True, "out": zeros(FLOAT16, 2, 8)}
)
_BAD_DEQUANT = [
    _bad("depths differ", "weight", _i8(8, 15), "15"),
    _bad("no such mode", "xQuantModeOptional", "perrow", "perrow"),
    _bad("one scale that is not given", "xQuantModeOptional", "pertensor"),
    _bad("too many rows' scales", "xScaleOptional", _f32(3), "3"),
    _bad("a bias", "biasOptional", zeros(INT32, 8)),
    _bad("an offset", "xOffsetOptional", _f32(2)),
]

_bad = bad_calls_from(
    {"input": _i8(1, 2, 4, 4), "weight": _i8(3, 2, 1, 1), "scale": _f32(3), "groups": 1}
    | {"stride": (1, 1), "padding": (0, 0), "dilation": (1, 1), "transposed": False, "offsetx": 0}
    | {"out": zeros(FLOAT16, 1, 3, 4, 4)}
)
_BAD_CONVOLUTIONS = [
    _bad("other channels", "weight", _i8(3, 1, 1, 1)),
    _bad("one spatial dimension", "input", _i8(1, 2, 4)),
    _bad("too few scales", "scale", _f32(2), "2"),
    _bad("too few biases", "biasOptional", zeros(INT32, 2), "2"),
    _bad("no stride", "stride", (0, 1), "0"),
    _bad("padding beyond int8", "offsetx", 128, "128"),
    _bad("transposed", "transposed", True),
    _bad("an offset", "offsetOptional", _f32(3)),
]

_OPERANDS = {"x1": CODES, "x2": CODES, "biasOptional": (INT32, *SINGLES, None)}

ENTRIES = [
    entry(
        "QuantMatmulV5",
        _OPERANDS
        | {"x2Scale": (FLOAT32, BFLOAT16, INT64, UINT64), "out": (*HALVES, *CODES)}
        | dict.fromkeys(("x1ScaleOptional", "yOffsetOptional"), (FLOAT32, None))
        | {"x2OffsetOptional": (FLOAT32, FLOAT16, None)},
        _generate_matmul,
        _quant_matmul,
        _BAD_PRODUCTS + _BAD_GROUPS,
        _matmul_rule,
        hard_calls=_hard_products,
        same_bits_everywhere=False,
    ),
    entry(
        "FusedQuantMatmul",
        _OPERANDS | {"x1Scale": (FLOAT32,), "x2Scale": (FLOAT32, BFLOAT16), "out": HALVES},
        _generate_matmul,
        _fused_quant_matmul,
        _BAD_PRODUCTS,
        alike("x1", "x2"),
        same_bits_everywhere=False,
    ),
    entry(
        "QuantMatmulDequant",
        {"x": (FLOAT16,), "weight": (INT8,), "weightScale": (FLOAT32, INT64), "out": (FLOAT16,)}
        | {"xScaleOptional": (FLOAT32, None), "smoothScaleOptional": (FLOAT16, None)},
        _generate_dequant,
        _quant_matmul_dequant,
        _BAD_DEQUANT,
    ),
    entry(
        "QuantConvolution",
        {"input": (INT8,), "weight": (INT8,), "biasOptional": (INT32, None)}
        | {"scale": (FLOAT32, INT64), "out": (FLOAT16,)},
        _generate_convolution,
        _quant_convolution,
        _BAD_CONVOLUTIONS,
    ),
]
ENTRIES.append(replace(ENTRIES[0], name="QuantMatmulWeightNz"))
