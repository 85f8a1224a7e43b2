"""What the entries of operators that only move elements share."""

import numpy as np
import torch

from harness.entry import Operator
from harness.expectations import Result
from harness.values import Values, zeros
from pyacl.dtypes import FLOAT32, INT32, INT64

INT64_MAX = 2**63 - 1


def moved(function, *sources, fill=0):
    """function(*sources), for any dtype: PyTorch moves the elements' numbers, and 0 is `fill`."""
    dtype = sources[0].dtype
    elements, numbered = [Values.of(dtype, [fill]).array], []
    for source in sources:
        first = sum(map(len, elements))
        numbers = torch.arange(first, first + source.array.size, dtype=torch.float64)
        numbered.append(numbers.reshape(source.shape))
        elements.append(source.array.reshape(-1))
    chosen = function(*numbered).long().numpy()
    return Values(dtype, np.asarray(np.concatenate(elements)[chosen]))


def same_types(types):
    """The data have one dtype, and indices one of their own."""
    indices = [types[name] for name in ("index", "indices") if name in types]
    data = {dtype for name, dtype in types.items() if name not in ("index", "indices", "value")}
    return len(data) == 1 and all(dtype in (INT32, INT64) for dtype in indices)


def mover(name, generate, reference, bad_calls=(), hard_calls=tuple, accepts=same_types, **options):
    """An entry whose calls leave `out` to the reference, which gives Values or a Fault."""

    def with_out(arguments):
        if "out" in arguments:
            return arguments
        result = reference(arguments)
        return arguments | {"out": zeros(result.dtype, *result.shape)}

    def expect(arguments):
        result = reference(arguments)
        return Result(result) if isinstance(result, Values) else result

    return Operator(
        name,
        accepts,
        lambda draw, types: with_out(generate(draw, types)),
        expect,
        bad_calls,
        hard_calls if hard_calls is tuple else lambda: map(with_out, hard_calls()),
        **options,
    )


def counting(*shape):
    return Values.of(FLOAT32, np.arange(np.prod(shape, dtype=int)).reshape(shape))


def call(shape, out=None, **others):
    """Arguments that will be refused. `out` has self's shape unless it is given one."""
    return {"self": counting(*shape), "out": counting(*(shape if out is None else out)), **others}


def draw_dim(draw, rank):
    return draw.integer(-max(rank, 1), max(rank, 1) - 1)


def draw_images(draw, rank):
    """A shape of this rank, of which only the first size may be 0."""
    sizes = draw.shape()
    shape = [1] * rank
    for position, size in enumerate(sizes):
        shape[(position - len(sizes)) % rank] *= size or 1
    if draw.one_in(2):
        shape = [shape[axis] for axis in draw.generator.permutation(rank)]
    return (0, *shape[1:]) if 0 in sizes else tuple(shape)


def draw_fill(draw, dtype):
    """A scalar that every dtype can hold."""
    return Values.of(dtype, draw.pick((0, 1, 7, 2.5, 100)))


def with_size(shape, dim, size):
    changed = list(shape)
    changed[dim] = size
    return tuple(changed)
