"""One builder for each operator: Foothill's call, the peers' best forms, and the right answer."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from pyacl import DType, Scalar, dtypes

from .case import Array, Case, Values

REPLACE, ADD = 0, 1
SEED = 2026


def _rounded(dtype: DType, values: Values) -> Values:
    if dtype is dtypes.BFLOAT16:
        return torch.from_numpy(values.astype(np.float32)).bfloat16().float().numpy()
    return values.astype(dtype.host)


def _equals(expected: Callable[[], Values]) -> Callable[[Values], bool]:
    return lambda actual: np.array_equal(actual, expected())


def reciprocal(x: Array) -> Case:
    return Case(
        "InplaceReciprocal",
        [x],
        x,
        _equals(lambda: _rounded(x.dtype, 1 / x.values().astype(np.float64))),
        lambda x: x.reciprocal_(),
        lambda x: np.reciprocal(x, out=x),
        2 * x.nbytes,
        restores=True,
    )


def _exact_remainder(dtype: DType, a: Values, b: Values | float) -> Values:
    # NumPy's remainder is the exact fmod plus the divisor, as Foothill's is.
    return _rounded(dtype, np.remainder(a.astype(dtype.host), np.asarray(b, dtype.host)))


def remainder(a: Array, b: Array, out: Array) -> Case:
    return Case(
        "RemainderTensorTensor",
        [a, b, out],
        out,
        _equals(lambda: _exact_remainder(out.dtype, a.values(), b.values())),
        lambda a, b, out: torch.remainder(a, b, out=out),
        lambda a, b, out: np.remainder(a, b, out=out),
        a.nbytes + b.nbytes + out.nbytes,
    )


def remainder_by_scalar(x: Array, divisor: float) -> Case:
    return Case(
        "InplaceRemainderTensorScalar",
        [x, Scalar.of(x.dtype, divisor)],
        x,
        _equals(lambda: _exact_remainder(x.dtype, x.values(), divisor)),
        lambda x: x.remainder_(divisor),
        lambda x: np.remainder(x, divisor, out=x),
        2 * x.nbytes,
        restores=True,
    )


def renorm(x: Array, p: int, dim: int) -> Case:
    """Limits the norms to 1."""
    others = tuple(axis for axis in range(len(x.shape)) if axis != dim)

    def limit(values: Values) -> None:
        norms = (np.abs(values) ** p).sum(others, keepdims=True) ** (1 / p)
        values /= np.maximum(norms, 1)

    def check(actual: Values) -> bool:
        expected = x.values().astype(np.float64)
        limit(expected)
        unit = np.spacing(np.abs(expected).astype(actual.dtype))
        return bool((np.abs(actual - expected) <= unit).all())

    scalar_p, one = (Scalar.of(dtypes.FLOAT32, value) for value in (p, 1))
    return Case(
        "InplaceRenorm",
        [x, scalar_p, dim, one],
        x,
        check,
        lambda x: x.renorm_(p, dim, 1),
        limit,
        2 * x.nbytes,
        restores=True,
    )


def scatter(x: Array, dim: int, index: Array, src: Array, reduce: int) -> Case:
    grid = np.ogrid[tuple(slice(size) for size in index.shape)]

    def by_numpy(x: Values, index: Values, src: Values) -> None:
        where = (*grid[:dim], index, *grid[dim + 1 :])
        if reduce == ADD:
            np.add.at(x, where, src)
        else:
            x[where] = src

    def by_torch(x: torch.Tensor, index: torch.Tensor, src: torch.Tensor) -> object:
        return (x.scatter_add_ if reduce == ADD else x.scatter_)(dim, index, src)

    def expected() -> Values:
        wide = np.float32 if x.dtype.size == 2 else x.dtype.host
        result = x.values().astype(wide)
        by_numpy(result, index.values(), src.values().astype(wide))
        return _rounded(x.dtype, result)

    return Case(
        "InplaceScatter",
        [x, dim, index, src, reduce],
        x,
        _equals(expected),
        by_torch,
        by_numpy,
        2 * min(x.nbytes, src.nbytes) + index.nbytes + src.nbytes,
        restores=True,
    )


def scatter_nd(data: Array, indices: Array, updates: Array) -> Case:
    out = Array.blank(data.dtype, data.shape)
    depth = indices.shape[-1]

    def by_numpy(data: Values, indices: Values, updates: Values, out: Values) -> None:
        np.copyto(out, data)
        out[tuple(indices.T)] = updates

    def by_torch(data: Any, indices: Any, updates: Any, out: Any) -> None:
        out.copy_(data)
        if depth == 1 and indices.dtype == torch.int64:
            out.index_copy_(0, indices[:, 0], updates)
        else:
            out.index_put_(indices.unbind(1), updates)

    def expected() -> Values:
        result = out.values()
        by_numpy(data.values(), indices.values(), updates.values(), result)
        return result

    return Case(
        "ScatterNd",
        [data, indices, updates, out],
        out,
        _equals(expected),
        by_torch,
        by_numpy,
        2 * out.nbytes + indices.nbytes,
    )


def take(table: Array, index: Array) -> Case:
    out = Array.blank(table.dtype, index.shape)

    def by_torch(table: torch.Tensor, index: torch.Tensor, out: torch.Tensor) -> object:
        if not table.is_contiguous():
            return torch.take(table, index, out=out)
        # This is twice as fast as torch.take.
        return torch.gather(table.view(-1).expand(len(index), -1), 1, index, out=out)

    return Case(
        "Take",
        [table, index, out],
        out,
        _equals(lambda: np.take(table.values(), index.values())),
        by_torch,
        lambda table, index, _: np.take(table, index),  # With out=, NumPy copies once more.
        min(table.nbytes, out.nbytes) + index.nbytes + out.nbytes,
    )


def _is_uniform(values: Values, mean: float, deviation: float, end: float) -> bool:
    """Streams differ, so this checks the range and two moments, each to six standard errors."""
    wide = values.astype(np.float64)
    tolerance = 6 * deviation / math.sqrt(wide.size)
    return bool(
        wide.min() >= 0
        and wide.max() < end
        and abs(wide.mean() - mean) < tolerance
        and abs(wide.std() - deviation) < tolerance
    )


def random(out: Array, end: int) -> Case:
    generator = np.random.default_rng(SEED)
    integral = out.dtype not in dtypes.FLOATS

    def by_numpy(out: Values) -> None:
        # NumPy cannot draw integers into an existing array.
        drawn = generator.integers(0, end, out.shape, out.dtype if integral else np.int32)
        if not integral:
            np.copyto(out, drawn)

    def check(values: Values) -> bool:
        whole = bool((values % 1 == 0).all())
        return whole and _is_uniform(values, (end - 1) / 2, math.sqrt((end**2 - 1) / 12), end)

    return Case(
        "InplaceRandom",
        [out, 0, end, SEED, 0],
        out,
        check,
        lambda out: out.random_(0, end),
        by_numpy,
        out.nbytes,
    )


def uniform(out: Array) -> Case:
    generator = np.random.default_rng(SEED)
    numpy_can = out.dtype.size >= 4 and out.view.flags.forc
    return Case(
        "InplaceUniform",
        [out, 0.0, 1.0, SEED, 0],
        out,
        lambda values: _is_uniform(values, 0.5, math.sqrt(1 / 12), 1),
        lambda out: out.uniform_(0, 1),
        (lambda out: generator.random(dtype=out.dtype, out=out)) if numpy_can else None,
        out.nbytes,
    )
