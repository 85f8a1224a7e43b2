"""Device memory."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .library import Library
from .resource import Resource


class Buffer(Resource):
    """One allocation. Its methods count bytes, act at once and wait for no stream."""

    def __init__(self, library: Library, size: int) -> None:
        pointer = ctypes.c_void_p()
        policy = library.constant("ACL_MEM_MALLOC_HUGE_FIRST")
        # The runtime refuses to allocate nothing.
        library.call("aclrtMalloc", ctypes.byref(pointer), max(size, 1), policy)
        self._library = library
        self.address = pointer.value or 0
        self.size = size

    def write(self, array: NDArray[Any], start: int = 0) -> None:
        source = np.ascontiguousarray(array)
        target = self._locate(start, source.nbytes)
        self._copy(target, source.ctypes.data, source.nbytes, "ACL_MEMCPY_HOST_TO_DEVICE")

    def read(self, start: int = 0, count: int | None = None) -> NDArray[np.uint8]:
        target = np.empty(self.size - start if count is None else count, np.uint8)
        source = self._locate(start, target.size)
        self._copy(target.ctypes.data, source, target.size, "ACL_MEMCPY_DEVICE_TO_HOST")
        return target

    def fill(self, byte: int) -> None:
        self._library.call("aclrtMemset", self.address, self.size, byte, self.size)

    def close(self) -> None:
        if self.address:
            self._library.call("aclrtFree", self.address)
            self.address = 0

    def _locate(self, start: int, count: int) -> int:
        if not 0 <= start <= start + count <= self.size:
            raise IndexError(f"bytes [{start}, {start + count}) of a buffer of {self.size}")
        return self.address + start

    def _copy(self, target: int, source: int, count: int, kind: str) -> None:
        if count:
            self._library.call(
                "aclrtMemcpy", target, count, source, count, self._library.constant(kind)
            )
