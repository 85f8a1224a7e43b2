"""One device with one stream."""

import ctypes
from contextlib import nullcontext
from typing import Any

from numpy.typing import NDArray

from .call import Call
from .library import Library
from .memory import Buffer
from .resource import Resource


class Device(Resource):
    """Starts the runtime, and finalises it when closed. A process has one at a time."""

    def __init__(self, library: Library, number: int = 0) -> None:
        self.library = library
        self._number = number
        library.call("aclInit", None)
        library.call("aclrtSetDevice", number)
        stream = ctypes.c_void_p()
        library.call("aclrtCreateStream", ctypes.byref(stream))
        self.stream = stream.value

    @property
    def chip(self) -> str:
        name: bytes = self.library.call("aclrtGetSocName")
        return name.decode()

    def allocate(self, size: int) -> Buffer:
        return Buffer(self.library, size)

    def upload(self, array: NDArray[Any]) -> Buffer:
        buffer = self.allocate(array.nbytes)
        buffer.write(array)
        return buffer

    def prepare(self, operator: str, *arguments: object) -> Call:
        """Makes the descriptors, for callers that run or time the phases themselves."""
        return Call(self.library, operator, arguments)

    def run(self, operator: str, *arguments: object) -> None:
        """Runs both phases and waits for the result."""
        with self.prepare(operator, *arguments) as call:
            executor = call.plan()
        size = executor.workspace_size
        with self.allocate(size) if size else nullcontext() as workspace:
            executor.launch(self.stream, workspace)
            self.synchronize()

    def synchronize(self) -> None:
        self.library.call("aclrtSynchronizeStream", self.stream)

    def close(self) -> None:
        self.library.call("aclrtDestroyStream", self.stream)
        self.library.call("aclrtResetDevice", self._number)
        self.library.call("aclFinalize")
