"""Sampling in three dimensions, and the gradients of sampling."""

import itertools
import math
from functools import partial

import numpy as np
import torch

from harness.values import Values
from operators.layers import Bounded, blank, close_results, layer_operator, numbers, wide
from operators.moving import draw_images
from pyacl.dtypes import FLOATS

_MODES = ("interpolationMode", "paddingMode", "alignCorners")
_GRADIENTS = ("gradInputOutOptional", "gradGridOutOptional")


def _generate(rank, draw, types):
    shape = draw_images(draw, rank + 2)
    longest = draw.pick((1, 5, 70)) if math.prod(shape[:2]) < 100 else 2
    points = (*(draw.integer(1, 3) for _ in range(rank - 1)), 0 if draw.one_in(30) else longest)
    # In sixteenths, positions are exact in every dtype, and ties are common.
    grid = np.round(draw.generator.normal(size=(shape[0], *points, rank)) * 16) / 16
    return {
        "gradOutput": numbers(draw, types.get("gradOutput"), (*shape[:2], *points)),
        "input": numbers(draw, types["input"], shape),
        "grid": Values.of(types["grid"], grid),
        "interpolationMode": draw.integer(0, 2 if rank == 2 else 1),
        "paddingMode": draw.integer(0, 2),
        "alignCorners": draw.one_in(2),
        "outputMask": tuple(name in types for name in _GRADIENTS),
        "out": blank(types.get("out"), (*shape[:2], *points)),
        _GRADIENTS[0]: blank(types.get(_GRADIENTS[0]), shape),
        _GRADIENTS[1]: blank(types.get(_GRADIENTS[1]), grid.shape),
    }


def _forward(arguments):
    source, grid = wide(arguments["input"]), wide(arguments["grid"])
    exact = torch.grid_sampler_3d(source, grid, *map(arguments.get, _MODES))
    magnitude = torch.grid_sampler_3d(source.abs(), grid, *map(arguments.get, _MODES))
    return close_results(arguments, "input", 8, out=Bounded(exact, magnitude))


def _backward(function, arguments):
    gradient, source, grid = (wide(arguments[name]) for name in ("gradOutput", "input", "grid"))
    of_input, of_grid = function(gradient, source, grid, *map(arguments.get, _MODES), (True, True))
    if arguments["interpolationMode"] != 2:  # Cubic weights are themselves differences.
        magnitudes = function(
            gradient.abs(), source, grid, *map(arguments.get, _MODES), (True, True)
        )
        of_input = Bounded(of_input, magnitudes[0])
    of_grid = Bounded(of_grid, gradient.abs().sum(1)[..., None] * 2 * max(source.shape[2:]))
    points = math.prod(grid.shape[1:-1])
    # The terms of the grid's gradient grow with the image's size.
    spread = source.shape[1] * max(source.shape[2:]) ** 2
    return close_results(arguments, "input", points, **{_GRADIENTS[0]: of_input}) | close_results(
        arguments, "input", spread, **{_GRADIENTS[1]: of_grid}
    )


def _entry(name, rank, reference):
    def mixes():
        for data, grid in itertools.product(FLOATS, repeat=2):
            given = {"input": data, "grid": grid}
            if not name.endswith("Backward"):
                yield given | {"out": data}
                continue
            outputs = list(zip(_GRADIENTS, (data, grid), strict=True))
            for wanted in (outputs, outputs[:1], outputs[1:]):
                yield {"gradOutput": data} | given | dict(wanted)

    bad = {
        "interpolationMode": [-1, 3 if rank == 2 else 2],
        "paddingMode": [3],
        "grid": [(1,) * (rank + 2)],
        "input": [(1,) * (rank + 1), (1,) * (rank + 1) + (0,)],
    }
    if name.endswith("Backward"):
        bad |= {"outputMask": [(True,), (True,) * 3], "gradOutput": [(2,)]}
    generate = partial(_generate, rank)
    return layer_operator(name, generate, reference, bad, accepts=None, mixes=list(mixes()))


_aten = torch.ops.aten
ENTRIES = [
    _entry("GridSampler3D", 3, _forward),
    _entry("GridSampler2DBackward", 2, partial(_backward, _aten.grid_sampler_2d_backward)),
    _entry("GridSampler3DBackward", 3, partial(_backward, _aten.grid_sampler_3d_backward)),
]
