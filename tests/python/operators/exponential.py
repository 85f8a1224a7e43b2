"""Exponential draws, modelled on docs/reference/operators/random.md alone."""

import math

import numpy as np

from harness import philox
from harness.values import FORMATS, zeros
from operators.fused_layers import FLUSHED, fused, within
from pyacl.dtypes import FLOAT16, FLOAT32


def _generate(draw, types):
    self = zeros(types["self"], *draw.shape())
    words = {name: draw.pick((0, 12, -4, 2**32)) for name in ("seed", "offset")}
    return words | {"self": self, "count": self.array.size, "lambd": draw.pick((1.0, 0.3, 1e9))}


def _reference(call):
    self = call["self"]
    draws = philox.reals(FLOAT32, self.shape, 0.0, 1.0, call["seed"], call["offset"]).values.array
    exact = -np.log1p(-np.maximum(draws.astype(np.float64), 2.0**-25)) / call["lambd"]
    exact = np.maximum(exact, FORMATS[FLOAT16].smallest if self.dtype == FLOAT16 else FLUSHED)
    return within(self, exact, exact, 4)


_BAD = {"count": [7], "lambd": [0.0, -1.0, math.inf, math.nan]}

ENTRIES = [fused("SimThreadExponential", _generate, _reference, _BAD, {})]
