"""What one row of the benchmark computes, apart from who computes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyacl import DType

Values = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Array:
    """A view of row-major storage, of which each contestant makes its own copy."""

    dtype: DType
    storage: Values
    select: Callable[[Values], Values] = lambda storage: storage

    @classmethod
    def of(cls, dtype: DType, values: Values) -> "Array":
        return cls(dtype, np.ascontiguousarray(dtype.encode(values)))

    @classmethod
    def blank(cls, dtype: DType, shape: Sequence[int]) -> "Array":
        return cls(dtype, np.zeros(shape, dtype.stored))

    def viewed(self, select: Callable[[Values], Values]) -> "Array":
        return replace(self, select=select)

    @property
    def view(self) -> Values:
        return self.select(self.storage)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.view.shape

    @property
    def strides(self) -> tuple[int, ...]:
        return tuple(stride // self.dtype.size for stride in self.view.strides)

    @property
    def offset(self) -> int:
        return (self.view.ctypes.data - self.storage.ctypes.data) // self.dtype.size

    @property
    def nbytes(self) -> int:
        """Counts a repeated element once."""
        return min(self.view.nbytes, self.storage.nbytes)

    def values(self) -> Values:
        """A fresh row-major copy."""
        return np.array(self.dtype.decode(self.view), order="C")

    def values_in(self, storage: Values) -> Values:
        """What the view shows of a contestant's copy of the storage."""
        same = storage.view(self.dtype.stored).reshape(self.storage.shape)
        return self.dtype.decode(self.select(same))


Peer = Callable[..., object]
"""Takes the case's arrays, in order, as that library's tensors."""


@dataclass(frozen=True)
class Case:
    operator: str
    arguments: Sequence[object]
    output: Array
    check: Callable[[Values], bool]
    """Whether the output's values are right."""
    torch: Peer | None
    numpy: Peer | None
    floor_bytes: int
    restores: bool = False
    """Whether the output is an input too, and has to be restored before each run."""

    @property
    def arrays(self) -> list[Array]:
        return [each for each in self.arguments if isinstance(each, Array)]
