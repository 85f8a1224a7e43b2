"""Turns logical arguments into a case: picks strides and overlaps, and adds guard bytes."""

from dataclasses import replace

import numpy as np

from harness.case import (
    TENSOR,
    TENSOR_LIST,
    Case,
    View,
    is_optional,
    is_pure_output,
    map_members,
    members,
    name_in,
    names_of_type,
    output_names,
    parameters,
)
from harness.case import row_major_strides as row_major
from pyacl.dtypes import BOOL

# Wider than two of the widest vectors, and a multiple of every element size.
GUARD_BYTES = 256
FORMAT_LABELS = [
    f"ACL_FORMAT_{name}"
    for name in ("ND", "NC", "NCL", "NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC", "FRACTAL_NZ")
]
# A prime length, so that misplaced stores do not meet the bytes they carry.
_NOISE = np.random.default_rng(0).integers(2, 256, 4093, np.uint8)


def _draw_strides(draw, shape):
    """Any mix of permuted, gapped, padded, reversed, expanded and self-overlapping."""
    if not shape or not draw.one_in(2):
        return row_major(shape)
    axes = list(reversed(range(len(shape))))
    if draw.one_in(2):
        axes = [axes.pop(draw.integer(0, len(axes) - 1)) for _ in shape]
    gapped, padded = (draw.pick(axes) if draw.one_in(3) else None for _ in range(2))
    strides, step = [0] * len(shape), 1
    for axis in axes:
        step *= draw.integer(2, 3) if axis == gapped else 1
        strides[axis] = step
        step = step * max(shape[axis], 1) + (axis == padded)
    if draw.one_in(3):
        strides = [-stride if draw.one_in(2) else stride for stride in strides]
    if draw.one_in(4):
        strides[draw.pick(axes)] = draw.pick((0, 0, 0, 1, 2, -1))
    if draw.one_in(4):
        strides = [977 if n == 1 else stride for n, stride in zip(shape, strides, strict=True)]
    return tuple(strides)


def _plain_view(name, values):
    return View(name, 0, values.dtype, values.shape, row_major(values.shape))


def _drawn_view(draw, name, values):
    strides = _draw_strides(draw, values.shape)
    return replace(
        _plain_view(name, values),
        # Pointers are only element-aligned.
        first_byte=draw.pick((0, 0, 1, 3, 16)) * values.dtype.size,
        strides=strides,
        offset=draw.pick((0, 0, 1, 5, -3)),
        null_strides=strides == row_major(values.shape) and draw.one_in(3),
        format=draw.pick(FORMAT_LABELS) if draw.one_in(4) else "ACL_FORMAT_ND",
    )


def byte_extent(view):
    """The lowest byte that a view touches, and one past the highest."""
    reaches = [max(n - 1, 0) * stride for n, stride in zip(view.shape, view.strides, strict=True)]
    below, above = sum(min(r, 0) for r in reaches), sum(max(r, 0) for r in reaches) + 1
    return view.first_byte + below * view.dtype.size, view.first_byte + above * view.dtype.size


def _overlap(draw, views, outputs):
    """Moves the first output onto an input: exactly, shifted a little, or anywhere across it."""
    output = outputs[0]
    view = views[output]
    # Bytes of another type would not be valid in a bool that is also read.
    partners = [
        other
        for name, other in views.items()
        if name not in outputs
        and (
            is_pure_output(output)
            or other.dtype == view.dtype
            or BOOL not in (other.dtype, view.dtype)
        )
    ]
    if not partners:
        return view
    partner = draw.pick(partners)
    kind = draw.pick(("same", "same", "shifted", "across"))
    first_byte = partner.first_byte
    if kind == "across":
        first_byte = draw.integer(*byte_extent(partner))
    elif partner.shape == view.shape:
        view = replace(view, strides=partner.strides, null_strides=partner.null_strides)
    if kind == "shifted":
        first_byte += draw.pick((1, -1, 7, -17)) * view.dtype.size
    return replace(
        view, storage=partner.storage, first_byte=first_byte - first_byte % view.dtype.size
    )


def surround_with_guards(views):
    """Allocates the views' storages, full of noise. Returns the views moved into them, too."""
    storages, moved = {}, {}
    for storage in dict.fromkeys(view.storage for view in views.values()):
        sharing = {name: view for name, view in views.items() if view.storage == storage}
        starts, ends = zip(*map(byte_extent, sharing.values()), strict=True)
        shift = GUARD_BYTES - min(starts) // GUARD_BYTES * GUARD_BYTES
        size = max(ends) + shift + GUARD_BYTES
        storages[storage] = np.tile(_NOISE, size // _NOISE.size + 1)[:size]
        for name, view in sharing.items():
            moved[name] = replace(view, first_byte=view.first_byte + shift)
    return {name: moved[name] for name in views}, storages


def place(operator, arguments, draw=None, overlapping=False):
    """Lays out the arguments that `operator` takes: at random with a Draw, otherwise plainly."""
    taken = {
        name: arguments.get(name) if is_optional(name) else arguments[name]
        for name in parameters(operator)
    }
    tensors = members({name: taken[name] for name in names_of_type(operator, TENSOR, TENSOR_LIST)})
    views = {
        label: _drawn_view(draw, label, values) if draw else _plain_view(label, values)
        for label, values in tensors.items()
        if values is not None
    }
    if overlapping:
        outputs = [
            each for name in output_names(operator) for each in views if name_in(each) == name
        ]
        views[outputs[0]] = _overlap(draw, views, outputs)
    views, storages = surround_with_guards(views)
    # `self` is written first, so that indices which overlap it stay valid.
    for label, view in views.items():
        if not is_pure_output(label):
            view.elements(storages)[...] = view.dtype.encode(tensors[label].array)
    return Case(operator, map_members(views.get, taken), storages)
