"""Evenly spaced numbers, diagonals and shuffled channels."""

import math

import numpy as np
import torch

from harness.entry import BadCall
from harness.values import Values, make_complex, zeros
from operators.bounds import near, roundoff
from operators.derived import alike, derived
from operators.moving import call, draw_fill, draw_images, moved
from pyacl.dtypes import ALL, BOOL, COMPLEX, FLOAT64, FLOATS, INT64


def _accepts_numbers(types):
    return types["out"] != BOOL and not any(dtype in COMPLEX for dtype in types.values())


def _scalars(types, **numbers):
    return {name: Values.of(types[name], number) for name, number in numbers.items()}


def _generate_range(draw, types):
    return _scalars(
        types, start=draw.integer(0, 1), end=draw.integer(1, 99), step=draw.integer(1, 3)
    )


def _range(arguments):
    start, end, step = (int(arguments[name].item()) for name in ("start", "end", "step"))
    return Values.of(arguments["out"].dtype, np.arange(start, end + 1, step))


def _generate_space(draw, types):
    ends = _scalars(types, start=draw.pick((0, 1, 2.5)), end=draw.pick((0, 3, 4.5)))
    return ends | {"steps": math.prod(draw.shape()), "base": draw.pick((2.0, 0.5, 2.5))}


def _spaced(arguments, round_ends=float):
    start, end = (round_ends(arguments[name].item()) for name in ("start", "end"))
    steps = arguments["steps"]
    step, i = (end - start) / max(steps - 1, 1), np.arange(steps)
    return np.where(i < max(steps // 2, 1), start + i * step, end - (steps - 1 - i) * step)


def _accepts_linspace(types):
    return types["out"] in COMPLEX or not any(dtype in COMPLEX for dtype in types.values())


def _generate_linspace(draw, types):
    call = _generate_space(draw, types)
    ends = {name: call[name].item() + draw.pick((0, 2j, -0.5j)) for name in ("start", "end")}
    return call | _scalars(types, **ends)


def _linspace(arguments):
    dtype = arguments["out"].dtype
    if dtype in COMPLEX:
        parts = (_spaced(arguments, np.real), _spaced(arguments, lambda end: complex(end).imag))
        return Values.of(dtype, make_complex(*parts))
    return Values.of(dtype, _spaced(arguments, float if dtype in (*FLOATS, BOOL) else int))


def _logspace(arguments):
    dtype = arguments["out"].dtype
    truncates = dtype not in FLOATS and arguments["steps"] > 1
    exact = arguments["base"] ** _spaced(arguments, int if truncates else float)
    return (
        near(dtype, exact, 4 * roundoff(FLOAT64) * exact)
        if dtype in FLOATS
        else Values.of(dtype, exact)
    )


def _generate_diagonal(draw, types):
    side = draw.integer(0, 9)
    shape = draw.pick(((draw.integer(0, 70), side), (side, 70), (side,) * 3))
    return {
        "self": draw.values(types["self"], shape),
        "value": draw_fill(draw, types["value"]),
        "wrap": draw.one_in(2),
    }


def _fill_diagonal(arguments):
    self = arguments["self"]
    result = self.array.copy()
    if result.size:
        np.fill_diagonal(result, arguments["value"].to(self.dtype).array, arguments["wrap"])
    return Values(self.dtype, result)


def _generate_shuffle(draw, types):
    batch, channels, *others = draw_images(draw, draw.integer(3, 5))
    groups = draw.integer(1, 3)
    return {
        "self": draw.values(types["self"], (batch, channels * groups, *others)),
        "groups": groups,
    }


def _shuffle(arguments):
    return moved(lambda self: torch.channel_shuffle(self, arguments["groups"]), arguments["self"])


_RANGE = {name: Values.of(INT64, x) for name, x in (("start", 0), ("end", 4), ("step", 1))}

ENTRIES = [
    derived(
        "Range",
        _accepts_numbers,
        _generate_range,
        _range,
        [
            BadCall("too long", ("out",), _RANGE | {"out": zeros(INT64, 6)}),
            BadCall("step 0", ("step",), _RANGE | {"step": zeros(INT64), "out": zeros(INT64, 5)}),
        ],
        free_shapes=True,
    ),
    derived("Linspace", _accepts_linspace, _generate_linspace, _linspace, loose_shapes=True),
    derived(
        "LogSpace",
        _accepts_numbers,
        _generate_space,
        _logspace,
        loose_shapes=True,
        same_bits_everywhere=False,
    ),
    derived(
        "Eye",
        alike("out", among=ALL),
        lambda draw, _: {"n": draw.integer(0, 70), "m": draw.integer(0, 70)},
        lambda arguments: Values.of(arguments["out"].dtype, np.eye(arguments["n"], arguments["m"])),
    ),
    derived(
        "InplaceFillDiagonal",
        alike("self", among=ALL),
        _generate_diagonal,
        _fill_diagonal,
        [BadCall("no cube", ("self",), call((2, 2, 3), value=zeros(INT64), wrap=False))],
    ),
    derived(
        "ChannelShuffle",
        alike("self", "out", among=ALL),
        _generate_shuffle,
        _shuffle,
        [BadCall(f"{n} groups", ("groups",), call((1, 4, 1), groups=n), str(n)) for n in (0, 3)],
    ),
]
