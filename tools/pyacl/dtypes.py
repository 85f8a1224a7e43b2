"""Element types, and how NumPy holds them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, repr=False)
class DType:
    name: str
    """As PyTorch spells it."""
    enumerator: str
    """The member of `aclDataType`."""

    def __repr__(self) -> str:
        return self.name

    @property
    def host(self) -> np.dtype[Any]:
        """Holds the values. NumPy has no bfloat16 and no int4, so wider types stand in."""
        return np.dtype({"bfloat16": "float32", "int4": "int8"}.get(self.name, self.name))

    @property
    def stored(self) -> np.dtype[Any]:
        """Holds the bits, as the device lays them out."""
        return np.dtype("uint16") if self.name == "bfloat16" else self.host

    @property
    def size(self) -> int:
        return self.stored.itemsize

    def encode(self, values: ArrayLike) -> NDArray[Any]:
        """Values as `stored`. Those that bfloat16 cannot hold are truncated."""
        array = np.asarray(values, self.host)
        if self.host == self.stored:
            return array
        return np.asarray(array.view(np.uint32) >> 16, np.uint16)

    def decode(self, stored: NDArray[Any]) -> NDArray[Any]:
        """The inverse of `encode`."""
        if self.host == self.stored:
            return stored
        return np.asarray(stored.astype(np.uint32) << 16, np.uint32).view(np.float32)


BOOL = DType("bool", "ACL_BOOL")
UINT8 = DType("uint8", "ACL_UINT8")
UINT16 = DType("uint16", "ACL_UINT16")
UINT32 = DType("uint32", "ACL_UINT32")
UINT64 = DType("uint64", "ACL_UINT64")
INT8 = DType("int8", "ACL_INT8")
INT16 = DType("int16", "ACL_INT16")
INT32 = DType("int32", "ACL_INT32")
INT64 = DType("int64", "ACL_INT64")
FLOAT16 = DType("float16", "ACL_FLOAT16")
BFLOAT16 = DType("bfloat16", "ACL_BF16")
FLOAT32 = DType("float32", "ACL_FLOAT")
FLOAT64 = DType("float64", "ACL_DOUBLE")
COMPLEX64 = DType("complex64", "ACL_COMPLEX64")
COMPLEX128 = DType("complex128", "ACL_COMPLEX128")

UNSIGNED = (UINT8, UINT16, UINT32, UINT64)
SIGNED = (INT8, INT16, INT32, INT64)
FLOATS = (FLOAT32, FLOAT16, BFLOAT16, FLOAT64)
COMPLEX = (COMPLEX64, COMPLEX128)
ALL = (*FLOATS, *SIGNED, *UNSIGNED, BOOL, *COMPLEX)
BY_NAME = {dtype.name: dtype for dtype in ALL}
