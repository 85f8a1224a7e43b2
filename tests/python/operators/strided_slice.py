"""StridedSlice and ConfusionTranspose, and the newer forms of GatherV2 and IndexAdd."""

import math
from dataclasses import replace

import numpy as np

from harness.entry import BadCall
from harness.shapes import MAX_RANK
from harness.values import Values
from operators import indexing, slices
from operators.moving import INT64_MAX, call, counting, mover

_MASKS = ("beginMask", "endMask", "ellipsisMask", "newAxisMask", "shrinkAxisMask")


def _draw_entry(draw, size):
    """begin, end, stride, and the masks that are set."""
    if size and draw.one_in(4):
        return draw.integer(-size, size - 1), 0, 1, ["shrinkAxisMask"]
    begin, end = (draw.integer(-size - 2, size + 2) for _ in range(2))
    stride = draw.pick((1, 1, 1, 2, -1, -3, INT64_MAX, -INT64_MAX - 1))
    return begin, end, stride, [mask for mask in _MASKS[:2] if not draw.one_in(3)]


def _generate_slice(draw, types):
    self = draw.values(types["self"], draw.shape())
    entries = [_draw_entry(draw, size) for size in self.shape]
    first = draw.integer(0, len(entries))
    if draw.one_in(2):
        entries[first : draw.integer(first, len(entries))] = [(5, 5, 0, ["ellipsisMask"])]
    elif draw.one_in(2):
        del entries[first:]
    if len(self.shape) < MAX_RANK and draw.one_in(3):
        entries.insert(draw.integer(0, len(entries)), (3, 1, 1, ["newAxisMask"]))
    lists = {
        name: tuple(entry[i] for entry in entries)
        for i, name in enumerate(("begin", "end", "strides"))
    }
    masks = {
        mask: sum(1 << i for i, entry in enumerate(entries) if mask in entry[3]) for mask in _MASKS
    }
    return {"self": self} | lists | masks


def _slice(arguments):
    def entry(i, begin, end, stride):
        no_begin, no_end, is_ellipsis, is_new, shrinks = (arguments[m] >> i & 1 for m in _MASKS)
        if is_ellipsis or is_new:
            return ... if is_ellipsis else np.newaxis
        return (
            begin
            if shrinks
            else slice(None if no_begin else begin, None if no_end else end, stride)
        )

    triples = zip(arguments["begin"], arguments["end"], arguments["strides"], strict=True)
    self, index = arguments["self"], tuple(entry(i, *each) for i, each in enumerate(triples))
    return Values(self.dtype, np.asarray(self.array[index]))


def _generate_confusion(draw, types):
    fine = draw.shape()
    cut = draw.integer(0, len(fine))
    own, shape = (fine, (math.prod(fine[:cut]), math.prod(fine[cut:])))[:: draw.pick((1, -1))]
    transposes_first = draw.one_in(2)
    order = draw.generator.permutation(len(own if transposes_first else shape))
    x = draw.values(types["x"], own)
    return {
        "x": x,
        "perm": tuple(map(int, order)),
        "shape": shape,
        "transposeFirst": transposes_first,
    }


def _confusion(arguments):
    x, order, shape = arguments["x"], arguments["perm"], arguments["shape"]
    if arguments["transposeFirst"]:
        return Values(x.dtype, x.array.transpose(order).reshape(shape))
    return Values(x.dtype, x.array.reshape(shape).transpose(order))


def _bad(good, **wrong):
    return [
        BadCall(f"{name} {value}", (name,), good | {name: value})
        for name, values in wrong.items()
        for value in values
    ]


def _in_mode(module, older, name, modes, **wrong):
    """The older operator's entry, with more arguments."""
    entry = next(each for each in module.ENTRIES if each.name == older)
    plain = entry.plain_case().logical_arguments() | modes
    inherited = [replace(each, arguments=each.arguments | modes) for each in entry.bad_calls]
    return replace(
        entry,
        name=name,
        generate=lambda draw, types: entry.generate(draw, types) | modes,
        bad_calls=inherited + _bad(plain, **wrong),
        hard_calls=tuple,
    )


_SLICE = call((2, 3), begin=(2, 0), end=(2, 3), strides=(1, 1), **dict.fromkeys(_MASKS, 0))
_CONFUSION = call((2, 3), x=counting(2, 3), perm=(1, 0), transposeFirst=False) | {"shape": (3, 2)}

ENTRIES = [
    mover(
        "StridedSlice",
        _generate_slice,
        _slice,
        [
            *_bad(_SLICE, end=[(2,)], strides=[(1, 0)], ellipsisMask=[3], shrinkAxisMask=[1]),
            BadCall("too many", ("begin",), _SLICE | {"self": counting(2)}),
        ],
    ),
    mover(
        "ConfusionTranspose",
        _generate_confusion,
        _confusion,
        _bad(_CONFUSION, perm=[(0, 0), (0,), (-1, 0)], shape=[(3, 3), (-3, -2), (2**62, 2**62)]),
    ),
    _in_mode(slices, "GatherV2", "GatherV3", {"batchDims": 0, "mode": 1}, batchDims=[1], mode=[0]),
    _in_mode(indexing, "IndexAdd", "IndexAddV2", {"mode": 0}, mode=[1]),
]
