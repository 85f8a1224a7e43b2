"""The pads, and Tril and Triu: operators that put something around what they keep."""

import math

import numpy as np
import torch

from harness.entry import BadCall
from harness.values import Values
from operators.moving import INT64_MAX, call, counting, draw_fill, draw_images, moved, mover
from pyacl.dtypes import FLOAT16, FLOAT32


def _draw_pairs(draw, shape, count, most):
    """(before, after) for the last dimensions. They leave at least 1 element, if there is one."""
    pairs, room = [], 2 * math.prod(shape) + 1000
    for size in shape[::-1][:count]:
        limit = min(most(size), room * size // max(math.prod(shape), 1) // 4)
        before = draw.integer(-(size // 2) if draw.one_in(4) else 0, limit)
        after = draw.integer(-(max(size - 1, 0) // 2) if draw.one_in(4) else 0, limit)
        room = room * size // (size + max(before + after, 0) or 1)
        pairs += [before, after]
    return tuple(pairs)


def _generate_constant(draw, types):
    shape = draw.shape()
    return {
        "self": draw.values(types["self"], shape),
        "pad": _draw_pairs(draw, shape, draw.integer(0, len(shape)), lambda _: 5),
        "value": draw_fill(draw, types["value"]),
    }


def _constant(arguments):
    return moved(
        lambda self: torch.constant_pad_nd(self, arguments["pad"]),
        arguments["self"],
        fill=arguments["value"].item(),
    )


def _hard_constants():
    for shape, pad in (((0, 3), (1, 0, 2, 1)), ((2, 3), (-3, 2)), ((2, 0), (0, 0, 1, 1))):
        yield {"self": counting(*shape), "pad": pad, "value": Values.of(FLOAT32, -np.inf)}


_ONE = Values.of(FLOAT32, 1)
_BAD_CONSTANTS = [
    BadCall("an odd count", ("pad",), call((3,), pad=(0,), value=_ONE)),
    BadCall("too many pairs", ("pad",), call((3,), pad=(0, 0, 0, 0), value=_ONE)),
    BadCall("cuts too much", ("pad",), call((3,), (0,), pad=(-2, -2), value=_ONE)),
    BadCall("overflowing", ("pad",), call((3,), (1,), pad=(INT64_MAX, INT64_MAX), value=_ONE)),
    BadCall(
        "a value that does not fit",
        ("value",),
        dict.fromkeys(("self", "out"), Values.of(FLOAT16, [1]))
        | {"pad": (0, 0), "value": Values.of(FLOAT32, 1e6)},
    ),
]


def _edge_pad(kind, mode, rank):
    def generate(draw, types):
        shape = draw_images(draw, rank + 2)
        shape = shape[1:] if shape[0] == 1 else shape
        most = (lambda size: size - 1) if mode == "reflect" else (lambda _: 9)
        padding = _draw_pairs(draw, shape, rank, most)
        return {"self": draw.values(types["self"], shape), "padding": padding}

    def reference(arguments):
        padding = arguments["padding"]
        return moved(lambda self: torch.nn.functional.pad(self, padding, mode), arguments["self"])

    def hard_calls():
        # All that is left is padding.
        yield {"self": counting(2, *(4,) * rank), "padding": (-5, 3) + (1, 0) * (rank - 1)}

    ones, none = (1,) * rank, (0, 0) * rank
    bad_calls = [
        BadCall("too few values", ("padding",), call((*ones, 3), padding=none[1:])),
        BadCall("no channels", ("self",), call(ones, padding=none)),
        BadCall("no edge", ("self",), call((*ones, 0), padding=none)),
    ]
    if mode == "reflect":
        too_wide = call((*ones, 3), (*ones, 6), padding=(0, 3, *none[2:]))
        bad_calls.append(BadCall("as wide as self", ("padding",), too_wide))
    return mover(f"{kind}Pad{rank}d", generate, reference, bad_calls, hard_calls)


def _triangle(name, function):
    def generate(draw, types):
        shape = draw.shape(min_rank=2)
        near = draw.integer(-shape[-2] - 1, shape[-1] + 1)
        diagonal = draw.pick((0, 1, -1, near, near, INT64_MAX, -INT64_MAX - 1))
        return {"self": draw.values(types["self"], shape), "diagonal": diagonal}

    def reference(arguments):
        # PyTorch overflows on the farthest diagonals.
        diagonal = max(-(2**40), min(arguments["diagonal"], 2**40))
        return moved(lambda self: function(self, diagonal), arguments["self"])

    def hard_calls():
        for value in (-np.inf, np.nan):
            yield {"self": Values.of(FLOAT32, np.full((2, 9, 9), value)), "diagonal": 1}

    bad_calls = [BadCall("a vector", ("self",), call((3,), diagonal=0))]
    return mover(name, generate, reference, bad_calls, hard_calls)


ENTRIES = [
    mover("ConstantPadNd", _generate_constant, _constant, _BAD_CONSTANTS, _hard_constants),
    *(_edge_pad("Reflection", "reflect", rank) for rank in (1, 2, 3)),
    *(_edge_pad("Replication", "replicate", rank) for rank in (1, 2, 3)),
    *(_triangle(name, torch.tril) for name in ("Tril", "InplaceTril")),
    *(_triangle(name, torch.triu) for name in ("Triu", "InplaceTriu")),
]
