"""Cat, Stack, SplitWithSize, Repeat, RepeatInterleave, Permute, Slice, Flip and Roll."""

import math

import torch

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.shapes import MAX_RANK
from harness.values import Values, category, zeros
from operators.moving import (
    INT64_MAX,
    call,
    counting,
    draw_dim,
    moved,
    mover,
    same_types,
    with_size,
)
from pyacl.dtypes import BOOL, FLOAT16, FLOAT32, INT64


def _joiner(name, function, generate, bad_calls, hard_calls):
    def reference(arguments):
        sources = [each.to(arguments["out"].dtype) for each in arguments["tensors"]]
        return moved(lambda *all_: function(all_, arguments["dim"]), *sources)

    def castable(types):
        return category(types["tensors"]) <= category(types["out"])

    return mover(name, generate, reference, bad_calls, hard_calls, castable)


def _generate_cat(draw, types):
    shape = draw.shape(min_rank=1)
    dim = draw_dim(draw, len(shape))
    cuts = sorted(draw.integer(0, shape[dim]) for _ in range(draw.pick((0, 1, 1, 2, 12))))
    sizes = [end - begin for begin, end in zip([0, *cuts], [*cuts, shape[dim]], strict=True)]
    tensors = [draw.values(types["tensors"], with_size(shape, dim, size)) for size in sizes]
    if draw.one_in(8):
        tensors.insert(draw.integer(0, len(tensors)), zeros(types["tensors"], 0))
    return {"tensors": tensors, "dim": dim, "out": zeros(types["out"], *shape)}


def _generate_stack(draw, types):
    shape = list(draw.shape(min_rank=1))
    dim = draw_dim(draw, len(shape))
    each = [size for axis, size in enumerate(shape) if axis != dim % len(shape)]
    shape[dim] = shape[dim] % 13 or 2
    tensors = [draw.values(types["tensors"], tuple(each)) for _ in range(shape[dim])]
    return {"tensors": tensors, "dim": dim, "out": zeros(types["out"], *shape)}


def _join(shapes, dim, out):
    return {"tensors": [counting(*shape) for shape in shapes], "dim": dim, "out": counting(*out)}


def _hard_cats():
    mixed = [Values.of(FLOAT16, [0.1]), Values.of(INT64, [2**40, -3]), Values.of(BOOL, [1])]
    yield {"tensors": mixed, "dim": 0, "out": zeros(FLOAT32, 4)}
    yield _join([(0,), (0,)], 0, (0,))
    yield _join([(2, 1 + i % 2) for i in range(200)], 1, (2, 300))


_BAD_CATS = [
    BadCall("no tensors", ("tensors",), _join([], 0, (0,))),
    BadCall("0-dim tensors", ("tensors",), _join([(), ()], 0, (2,))),
    BadCall("other sizes", ("tensors",), _join([(2, 3), (2, 4)], 0, (4, 3))),
    BadCall("other ranks", ("tensors",), _join([(2, 3), (3,)], 0, (3, 3))),
    BadCall("dim too high", ("dim",), _join([(2, 3)], 2, (2, 3)), "2"),
]
_BAD_STACKS = [
    BadCall("no tensors", ("tensors",), _join([], 0, (0,))),
    BadCall("other sizes", ("tensors",), _join([(2,), (3,)], 0, (2, 2))),
    BadCall("dim too low", ("dim",), _join([(3,)], -3, (1, 3)), "-3"),
]


def _generate_split(draw, types):
    joined = _generate_cat(draw, {"tensors": types["out"], "out": types["self"]})
    shape, dim = joined["out"].shape, joined["dim"]
    parts = [each for each in joined["tensors"] if each.shape != (0,) or len(shape) == 1]
    return {
        "self": draw.values(types["self"], shape),
        "splitSize": tuple(each.shape[dim] for each in parts),
        "dim": dim,
        "out": parts,
    }


def _split(arguments):
    def part(i):
        sizes, dim = arguments["splitSize"], arguments["dim"]
        return moved(lambda self: self.split_with_sizes(sizes, dim)[i], arguments["self"])

    return {"out": [Result(part(i)) for i in range(len(arguments["out"]))]}


_SPLIT = {"self": counting(3), "splitSize": (1, 2), "dim": 0, "out": [counting(1), counting(2)]}
_BAD_SPLITS = [
    BadCall(label, (name,), _SPLIT | {name: value})
    for label, name, value in (
        ("too little", "splitSize", (1, 1)),
        ("negative", "splitSize", (4, -1)),
        ("overflowing", "splitSize", (INT64_MAX, INT64_MAX, 5)),
        ("too few", "out", [counting(1)]),
        ("dim too high", "dim", 1),
        ("0-dim", "self", counting()),
    )
]


def _on_self(function, *names):
    return lambda arguments: moved(
        lambda self: function(self, *(arguments[name] for name in names)), arguments["self"]
    )


def _generate_repeat(draw, types):
    shape = draw.shape()
    repeats = [1] * min(len(shape) + draw.pick((0, 0, 1, 2)), MAX_RANK)
    for _ in range(2 if repeats else 0):
        count = draw.pick((1, 2, 2, 3, 17, 0) if math.prod(shape) < 1000 else (1, 2))
        repeats[draw_dim(draw, len(repeats))] = count
    return {"self": draw.values(types["self"], shape), "repeats": tuple(repeats)}


def _hard_repeats():
    yield {"self": counting(*(2,) * MAX_RANK), "repeats": (2,) * MAX_RANK}


_BAD_REPEATS = [
    BadCall("too few", ("repeats",), call((2, 3), repeats=(1,))),
    BadCall("too many", ("repeats",), call((2, 3), repeats=(1,) * 9)),
    BadCall("negative", ("repeats",), call((2, 3), repeats=(1, -1))),
    BadCall("overflowing", ("repeats",), call((4,), (0,), repeats=(2**62,))),
]


def _interleaver(name, has_dim):
    def generate(draw, types):
        shape = draw.shape()
        dim = draw_dim(draw, len(shape))
        repeats = draw.pick((1, 2, 2, 3, 50, 0) if math.prod(shape) < 1000 else (1, 2))
        size = shape[dim] if has_dim and shape else math.prod(shape)
        self = draw.values(types["self"], shape)
        return {"self": self, "repeats": repeats, "dim": dim, "outputSize": size * repeats}

    def interleave(self, repeats, dim=None):
        return torch.atleast_1d(self).repeat_interleave(repeats, dim)

    bad_calls = [
        BadCall("negative", ("repeats",), call((3,), repeats=-1, dim=0, outputSize=3), "-1"),
        BadCall("overflowing", ("repeats",), call((4,), (0,), repeats=2**62, dim=0, outputSize=0)),
        BadCall("another size", ("outputSize",), call((3,), (6,), repeats=2, dim=0, outputSize=5)),
        BadCall("dim too high", ("dim",), call((3,), repeats=1, dim=1, outputSize=3)),
    ]
    names = ("repeats", "dim") if has_dim else ("repeats",)
    return mover(name, generate, _on_self(interleave, *names), bad_calls)


def _draw_dims(draw, rank, count):
    chosen = draw.generator.permutation(rank)[:count]
    return tuple(int(dim) - draw.pick((0, rank)) for dim in chosen)


def _generate_permute(draw, types):
    shape = draw.shape()
    dims = _draw_dims(draw, len(shape), len(shape))
    return {"self": draw.values(types["self"], shape), "dims": dims}


def _generate_flip(draw, types):
    shape = draw.shape()
    dims = _draw_dims(draw, max(len(shape), 1), draw.integer(0, 3))
    return {"self": draw.values(types["self"], shape), "dims": dims}


_BAD_DIMS = [
    BadCall("a dimension twice", ("dims",), call((3, 3), dims=(1, -1))),
    BadCall("out of range", ("dims",), call((3, 3), dims=(0, 2)), "2"),
]


def _generate_slice(draw, types):
    shape = draw.shape(min_rank=1)
    dim = draw_dim(draw, len(shape))
    size = shape[dim]
    return {
        "self": draw.values(types["self"], shape),
        "dim": dim,
        "start": draw.pick((0, 1, -INT64_MAX - 1, draw.integer(-size - 2, size + 2))),
        "end": draw.pick((size, -1, INT64_MAX, draw.integer(-size - 2, size + 2))),
        "step": draw.pick((1, 1, 2, 3, 7, INT64_MAX)),
    }


def _slice(self, dim, start, end, step):
    positions = range(self.shape[dim])[start:end:step]
    return self.index_select(dim, torch.tensor(positions, dtype=torch.int64))


_BAD_SLICES = [
    BadCall("step 0", ("step",), call((3,), dim=0, start=0, end=3, step=0), "0"),
    BadCall("a negative step", ("step",), call((3,), dim=0, start=2, end=-4, step=-1), "-1"),
    BadCall("0-dim", ("dim",), call((), dim=0, start=0, end=1, step=1)),
]


def _generate_roll(draw, types):
    shape = draw.shape()
    dims = tuple(draw_dim(draw, len(shape)) for _ in range(draw.integer(0, 4) if shape else 0))
    shifts = tuple(
        draw.pick((1, -1, draw.integer(-500, 500), INT64_MAX, -INT64_MAX - 1)) for _ in dims or [0]
    )
    return {"x": draw.values(types["x"], shape), "shifts": shifts, "dims": dims}


def _roll(arguments):
    x, shifts, dims = arguments["x"], arguments["shifts"], arguments["dims"]
    # PyTorch overflows on the largest shifts.
    shifts = [shift % (x.array.size or 1) for shift in shifts]
    return moved(lambda numbers: torch.roll(numbers, shifts, dims), x)


_BAD_ROLLS = [
    BadCall(label, (blamed,), {"x": counting(3), "out": counting(3), "shifts": by, "dims": dims})
    for label, blamed, by, dims in (
        ("no shifts", "shifts", (), ()),
        ("more shifts than dims", "shifts", (1, 1), (0,)),
        ("out of range", "dims", (1,), (1,)),
    )
]

ENTRIES = [
    Operator("SplitWithSize", same_types, _generate_split, _split, _BAD_SPLITS),
    _joiner("Cat", torch.cat, _generate_cat, _BAD_CATS, _hard_cats),
    _joiner("Stack", torch.stack, _generate_stack, _BAD_STACKS, tuple),
    mover(
        "Repeat",
        _generate_repeat,
        _on_self(torch.Tensor.repeat, "repeats"),
        _BAD_REPEATS,
        _hard_repeats,
    ),
    _interleaver("RepeatInterleaveIntWithDim", has_dim=True),
    _interleaver("RepeatInterleaveInt", has_dim=False),
    mover(
        "Permute",
        _generate_permute,
        _on_self(torch.permute, "dims"),
        [*_BAD_DIMS, BadCall("too few", ("dims",), call((3, 3), dims=(0,)))],
    ),
    mover("Slice", _generate_slice, _on_self(_slice, "dim", "start", "end", "step"), _BAD_SLICES),
    mover("Flip", _generate_flip, _on_self(torch.flip, "dims"), _BAD_DIMS),
    mover("Roll", _generate_roll, _roll, _BAD_ROLLS),
]
