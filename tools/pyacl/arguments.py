"""Operator arguments, and the C descriptors made from them."""

import ctypes
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from .dtypes import DType
from .library import Library


@dataclass(frozen=True)
class Tensor:
    """A view of device memory. Strides and offset count elements; no strides means row-major."""

    address: int | None
    dtype: DType
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None = None
    offset: int = 0
    format: str = "ACL_FORMAT_ND"
    storage_shape: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Scalar:
    dtype: DType
    bits: bytes

    @classmethod
    def of(cls, dtype: DType, value: ArrayLike) -> "Scalar":
        return cls(dtype, dtype.encode(value).tobytes())


def _c_array(element: Any, values: Sequence[object]) -> Any:
    return (element * len(values))(*values)


def _tensor_fields(library: Library, tensor: Tensor) -> tuple[object, ...]:
    storage = (math.prod(tensor.shape),) if tensor.storage_shape is None else tensor.storage_shape
    return (
        _c_array(ctypes.c_int64, tensor.shape),
        len(tensor.shape),
        library.constant(tensor.dtype.enumerator),
        None if tensor.strides is None else _c_array(ctypes.c_int64, tensor.strides),
        tensor.offset,
        library.constant(tensor.format),
        _c_array(ctypes.c_int64, storage),
        len(storage),
        tensor.address,
    )


_ARRAY_ELEMENTS = {
    "IntArray": ctypes.c_int64,
    "FloatArray": ctypes.c_float,
    "BoolArray": ctypes.c_bool,
}
_LIST_MEMBERS = {"TensorList": "Tensor", "ScalarList": "Scalar"}

DESCRIPTOR_KINDS = {
    f"acl{kind}*": kind for kind in ("Tensor", "Scalar", *_ARRAY_ELEMENTS, *_LIST_MEMBERS)
}
"""For each parameter type that is a descriptor, the X of aclCreateX and aclDestroyX."""


def create_descriptor(library: Library, kind: str, value: Any) -> int:
    """Describes a Tensor, a Scalar, or a sequence of those or of numbers."""
    fields: tuple[object, ...]
    if kind == "Tensor":
        fields = _tensor_fields(library, value)
    elif kind == "Scalar":
        fields = (value.bits, library.constant(value.dtype.enumerator))
    elif kind in _ARRAY_ELEMENTS:
        fields = (_c_array(_ARRAY_ELEMENTS[kind], value), len(value))
    else:
        members = [create_descriptor(library, _LIST_MEMBERS[kind], each) for each in value]
        fields = (_c_array(ctypes.c_void_p, members), len(members))
    handle: int = library.call(f"aclCreate{kind}", *fields)
    return handle
