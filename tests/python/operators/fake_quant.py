"""Fake quantisation, by the formula of PyTorch's CPU kernels."""

import numpy as np

from harness.entry import mixes
from harness.expectations import Result
from harness.values import Values, widen_halves
from operators.layers import blank, layer_operator, numbers
from operators.moving import draw_dim
from pyacl.dtypes import BOOL, FLOATS, INT32, INT64


def _generate(by_channel):
    def generate(draw, types):
        shape = draw.shape(int(by_channel))
        axis = draw_dim(draw, len(shape))
        own = (shape[axis],) if by_channel else draw.pick(((), (1,)))
        lowest, highest = draw.pick(((0, 255), (-128, 127), (-8, 7)))
        return {
            "self": draw.values(types["self"], shape),
            "scale": numbers(draw, types["scale"], own, 0.01, 2),
            "zeroPoint": numbers(draw, types["zeroPoint"], own, lowest, highest),
            "fakeQuantEnabled": draw.pick((1.0, 1.0, 1.0, 0.0)),
            "axis": axis,
            "quantMin": lowest,
            "quantMax": highest,
            "out": blank(types["out"], shape),
            "maskOut": blank(BOOL, shape),
        }

    return generate


def _reference(call):
    self = call["self"]
    if call.get("fakeQuantEnabled") == 0:
        return {"out": Result(self), "maskOut": Result(Values(BOOL, np.ones(self.shape, bool)))}
    lanes, shape = widen_halves(self.dtype), [1] * len(self.shape)
    if "axis" in call:
        shape[call["axis"]] = self.shape[call["axis"]]
    scale, zero = (call[name].to(lanes).array.reshape(shape) for name in ("scale", "zeroPoint"))
    steps = self.to(lanes).array * np.reciprocal(scale)
    level = np.rint(steps + zero) if call["zeroPoint"].dtype in FLOATS else np.rint(steps) + zero
    lowest, highest = (lanes.host.type(call[name]) for name in ("quantMin", "quantMax"))
    clamped = np.where(level < lowest, lowest, np.where(level > highest, highest, level))
    return {
        "out": Result(Values.of(self.dtype, (clamped - zero) * scale)),
        "maskOut": Result(Values.of(BOOL, (level >= lowest) & (level <= highest))),
    }


_MIXES = mixes(
    ("self out", FLOATS),
    ("scale", FLOATS),
    ("zeroPoint", (INT32, INT64, *FLOATS)),
    ("maskOut", [BOOL]),
)
_BAD = {"scale": [(77,)], "zeroPoint": [(77,)], "quantMin": [256]}

ENTRIES = [
    layer_operator(name, _generate(by_channel), _reference, bad, accepts=None, mixes=_MIXES)
    for name, by_channel, bad in (
        ("FakeQuantPerTensorAffineCachemask", False, _BAD),
        ("FakeQuantPerChannelAffineCachemask", True, _BAD | {"axis": [8]}),
    )
]
