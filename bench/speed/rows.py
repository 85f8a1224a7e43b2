"""The rows: the fixed table, and other kinds of input that must not be slow either."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pyacl import DType
from pyacl.dtypes import BFLOAT16 as BF16
from pyacl.dtypes import FLOAT16 as F16
from pyacl.dtypes import FLOAT32 as F32
from pyacl.dtypes import FLOAT64 as F64
from pyacl.dtypes import FLOATS
from pyacl.dtypes import INT32 as I32
from pyacl.dtypes import INT64 as I64
from pyacl.dtypes import UINT8 as U8

from . import cases
from .case import Array, Case
from .cases import ADD, REPLACE

Shape = tuple[int, ...]


class Inputs:
    """Seeded random arrays of about side x side elements; square unless a shape is given."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.square = (side, side)
        self.count = side * side
        self.triples = (self.count // 3, 3)
        self._generator = np.random.default_rng(side)

    def between(self, dtype: DType, low: float, high: float, shape: Shape | None = None) -> Array:
        size = shape or self.square
        if dtype not in FLOATS:
            return Array.of(dtype, self._generator.integers(int(low), int(high), size, dtype.host))
        values = self._generator.random(size, np.float64 if dtype is F64 else np.float32)
        values *= high - low
        values += low
        return Array.of(dtype, values)

    def blank(self, dtype: DType, shape: Shape | None = None) -> Array:
        return Array.blank(dtype, shape or self.square)

    def signed(self, dtype: DType, shape: Shape | None = None) -> Array:
        return self.between(dtype, -1, 1, shape)

    def positive(self, dtype: DType, shape: Shape | None = None) -> Array:
        return self.between(dtype, 0.5, 2, shape)

    def dividends(self, dtype: DType, shape: Shape | None = None) -> Array:
        size = 1e3 if dtype in FLOATS else 1e9
        return self.between(dtype, -size, size, shape)

    def divisors(self, dtype: DType, shape: Shape | None = None) -> Array:
        return self.between(dtype, 1, 100, shape)


@dataclass(frozen=True)
class Row:
    name: str
    build: Callable[[Inputs], Case]
    streaming: bool = False
    """Whether it passes once through memory, and so should run near the floor."""


def _transposed(array: Array) -> Array:
    return array.viewed(lambda storage: storage.T)


def _remainder(make: Inputs, dtype: DType, a: Array | None = None, b: Array | None = None) -> Case:
    a = a or make.dividends(dtype)
    return cases.remainder(a, b or make.divisors(dtype, a.shape), make.blank(dtype, a.shape))


def _scatter(
    make: Inputs,
    dim: int,
    reduce: int,
    dtype: DType = F32,
    index: DType = I64,
    shape: Shape | None = None,
) -> Case:
    x = make.signed(dtype, shape)
    indices = make.between(index, 0, x.shape[dim], shape)
    return cases.scatter(x, dim, indices, make.signed(dtype, shape), reduce)


def _scatter_1d(make: Inputs, bins: int, reduce: int) -> Case:
    index = make.between(I64, 0, bins, (make.count,))
    return cases.scatter(make.signed(F32, (bins,)), 0, index, make.signed(F32, index.shape), reduce)


def _scatter_rows(make: Inputs, dtype: DType) -> Case:
    column = make.between(I64, 0, make.side, (make.side, 1))
    index = column.viewed(lambda storage: np.broadcast_to(storage, make.square))
    return cases.scatter(make.signed(dtype), 0, index, make.signed(dtype), ADD)


def _scatter_nd(
    make: Inputs, tuples: int, depth: int, index: DType = I64, shape: Shape | None = None
) -> Case:
    data = make.signed(F32, shape)
    indices = make.between(index, 0, data.shape[0], (tuples, depth))
    return cases.scatter_nd(data, indices, make.signed(F32, (tuples, *data.shape[depth:])))


def _take(make: Inputs, table: Array, index: DType = I64) -> Case:
    return cases.take(table, make.between(index, 0, table.view.size))


def _odd(make: Inputs) -> Shape:
    return (make.side - 1, make.side + 3)


TABLE = (
    Row("reciprocal f32", lambda m: cases.reciprocal(m.positive(F32)), streaming=True),
    Row("reciprocal f16", lambda m: cases.reciprocal(m.positive(F16)), streaming=True),
    Row("reciprocal bf16", lambda m: cases.reciprocal(m.positive(BF16)), streaming=True),
    Row("remainder f32", lambda m: _remainder(m, F32), streaming=True),
    Row("remainder f16", lambda m: _remainder(m, F16), streaming=True),
    Row("remainder f64", lambda m: _remainder(m, F64), streaming=True),
    Row("remainder i32", lambda m: _remainder(m, I32), streaming=True),
    Row("remainder i64", lambda m: _remainder(m, I64)),
    Row("remainder f32 by row", lambda m: _remainder(m, F32, b=m.divisors(F32, (m.side,)))),
    Row("remainder f32 transposed", lambda m: _remainder(m, F32, _transposed(m.dividends(F32)))),
    Row("remainder f32 by scalar", lambda m: cases.remainder_by_scalar(m.dividends(F32), 3.5)),
    Row("remainder i64 by scalar", lambda m: cases.remainder_by_scalar(m.dividends(I64), 97)),
    Row("renorm f32 p=2 dim 0", lambda m: cases.renorm(m.signed(F32), 2, 0), streaming=True),
    Row("renorm f32 p=2 dim 1", lambda m: cases.renorm(m.signed(F32), 2, 1)),
    Row("renorm f32 p=3 dim 0", lambda m: cases.renorm(m.signed(F32), 3, 0), streaming=True),
    Row("renorm f16 p=1 dim 0", lambda m: cases.renorm(m.signed(F16), 1, 0), streaming=True),
    Row("scatter replace dim 1", lambda m: _scatter(m, 1, REPLACE)),
    Row("scatter add dim 1", lambda m: _scatter(m, 1, ADD)),
    Row("scatter add dim 0", lambda m: _scatter(m, 0, ADD)),
    Row("scatter-nd rows", lambda m: _scatter_nd(m, m.side // 4, 1), streaming=True),
    Row("scatter-nd points", lambda m: _scatter_nd(m, m.count // 16, 2)),
    Row("take from 4096", lambda m: _take(m, m.signed(F32, (4096,)))),
    Row("take from all", lambda m: _take(m, m.signed(F32))),
    Row("random f32", lambda m: cases.random(m.blank(F32), 1000)),
    Row("random i32", lambda m: cases.random(m.blank(I32), 1000)),
    Row("random i64", lambda m: cases.random(m.blank(I64), 10**15)),
    Row("uniform f32", lambda m: cases.uniform(m.blank(F32))),
)


def _sliced(make: Inputs, dtype: DType) -> Array:
    return make.positive(dtype, (make.side, make.side + 9)).viewed(lambda s: s[:, 2:-7])


def _every_other(make: Inputs, dtype: DType) -> Array:
    return make.positive(dtype, (make.side, 2 * make.side)).viewed(lambda s: s[:, ::2])


def _three_of_four(make: Inputs) -> Array:
    return make.positive(F32, (make.count // 3, 4)).viewed(lambda s: s[:, :3])


def _dimensions_reversed(make: Inputs) -> Array:
    return _transposed(make.dividends(F32, (max(make.side // 16, 1), 16, make.side)))


def _backwards(make: Inputs) -> Array:
    return make.dividends(F32).viewed(lambda s: s[::-1, ::-1])


def _permuted(make: Inputs) -> Array:
    shape = (max(make.side // 16, 1), 16, make.side)
    return make.positive(F32, shape).viewed(lambda s: s.transpose(1, 2, 0))


def _scatter_one_hot(make: Inputs) -> Case:
    column = (make.count // 16, 1)
    index = make.between(I64, 0, 16, column)
    x = make.signed(F32, (column[0], 16))
    return cases.scatter(x, 1, index, make.signed(F32, column), REPLACE)


def _scatter_sorted(make: Inputs) -> Case:
    bins = make.count // 16
    index = make.between(I64, 0, bins, (make.count,))
    index.storage.sort()
    return cases.scatter(make.signed(F32, (bins,)), 0, index, make.signed(F32, index.shape), ADD)


def _huge(make: Inputs, dtype: DType, size: float) -> Case:
    return _remainder(make, dtype, make.between(dtype, -size, size))


OTHER_KINDS = (
    Row("reciprocal odd size", lambda m: cases.reciprocal(m.positive(F32, _odd(m)))),
    Row("reciprocal sliced", lambda m: cases.reciprocal(_sliced(m, F32))),
    Row("reciprocal every other", lambda m: cases.reciprocal(_every_other(m, F32))),
    Row("reciprocal Nx3 of Nx4", lambda m: cases.reciprocal(_three_of_four(m))),
    Row("reciprocal permuted", lambda m: cases.reciprocal(_permuted(m))),
    Row("remainder odd size", lambda m: _remainder(m, F32, m.dividends(F32, _odd(m)))),
    Row("remainder sliced", lambda m: _remainder(m, F32, _sliced(m, F32))),
    Row("remainder dims reversed", lambda m: _remainder(m, F32, _dimensions_reversed(m))),
    Row("remainder backwards", lambda m: _remainder(m, F32, _backwards(m))),
    Row(
        "remainder Nx3 by 3",
        lambda m: _remainder(m, F32, m.dividends(F32, m.triples), m.divisors(F32, (3,))),
    ),
    Row(
        "remainder Nx3 by Nx1",
        lambda m: _remainder(
            m, F32, m.dividends(F32, m.triples), m.divisors(F32, (m.count // 3, 1))
        ),
    ),
    Row("remainder f16 by f32", lambda m: _remainder(m, F32, m.dividends(F16))),
    Row("remainder i32 by i64", lambda m: _remainder(m, I64, m.dividends(I32))),
    Row("remainder f32 by u8", lambda m: _remainder(m, F32, b=m.divisors(U8))),
    Row("remainder f32 to 1e30", lambda m: _huge(m, F32, 1e30)),
    Row("remainder f64 to 1e100", lambda m: _huge(m, F64, 1e100)),
    Row("remainder i64 to 9e18", lambda m: _huge(m, I64, 9e18)),
    Row("renorm odd size", lambda m: cases.renorm(m.signed(F32, _odd(m)), 2, 0)),
    Row("renorm transposed", lambda m: cases.renorm(_transposed(m.signed(F32)), 2, 0)),
    Row("renorm Nx3 dim 0", lambda m: cases.renorm(m.signed(F32, m.triples), 2, 0)),
    Row("renorm Nx3 dim 1", lambda m: cases.renorm(m.signed(F32, m.triples), 2, 1)),
    Row("renorm Nx64 dim 0", lambda m: cases.renorm(m.signed(F32, (m.count // 64, 64)), 2, 0)),
    Row("scatter odd size dim 0", lambda m: _scatter(m, 0, ADD, shape=_odd(m))),
    Row("scatter i32 index", lambda m: _scatter(m, 1, ADD, index=I32)),
    Row("scatter add f16", lambda m: _scatter(m, 1, ADD, F16)),
    Row("scatter Nx3 dim 0", lambda m: _scatter(m, 0, ADD, shape=m.triples)),
    Row("scatter Nx3 dim 1", lambda m: _scatter(m, 1, ADD, shape=m.triples)),
    Row("scatter Nx2x2 dim 1", lambda m: _scatter(m, 1, ADD, shape=(m.count // 4, 2, 2))),
    Row("scatter Nx8x4 f16", lambda m: _scatter(m, 1, ADD, F16, shape=(m.count // 32, 8, 4))),
    Row("scatter one-hot", _scatter_one_hot),
    Row("scatter expanded index", lambda m: _scatter_rows(m, F32)),
    Row("scatter expanded index f16", lambda m: _scatter_rows(m, F16)),
    Row("scatter 1-D add to 16", lambda m: _scatter_1d(m, 16, ADD)),
    Row("scatter 1-D replace in 16", lambda m: _scatter_1d(m, 16, REPLACE)),
    Row("scatter 1-D add to all", lambda m: _scatter_1d(m, m.count, ADD)),
    Row("scatter 1-D sorted", _scatter_sorted),
    Row("scatter-nd i32 index", lambda m: _scatter_nd(m, m.count // 16, 2, I32)),
    Row("scatter-nd Nx3", lambda m: _scatter_nd(m, m.count // 12, 1, shape=m.triples)),
    Row("take i32 index", lambda m: _take(m, m.signed(F32, (4096,)), I32)),
    Row("take transposed", lambda m: _take(m, _transposed(m.signed(F32)))),
    Row("random i32 wide", lambda m: cases.random(m.blank(I32), 2**31 - 1)),
    Row("random Nx3 of Nx4", lambda m: cases.random(_three_of_four(m), 1000)),
    Row("uniform f16", lambda m: cases.uniform(m.blank(F16))),
    Row("uniform f64", lambda m: cases.uniform(m.blank(F64))),
    Row("uniform transposed", lambda m: cases.uniform(_transposed(m.blank(F32)))),
)
