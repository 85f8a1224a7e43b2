"""The two phases of an operator call."""

import ctypes
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from .arguments import DESCRIPTOR_KINDS, create_descriptor
from .dtypes import DType
from .library import Library
from .memory import Buffer
from .resource import Resource


@dataclass(frozen=True)
class Executor:
    """What phase 1 made. A launch consumes it, unless it is repeatable."""

    library: Library
    operator: str
    handle: int | None
    workspace_size: int

    def launch(self, stream: int | None, workspace: Buffer | None = None) -> None:
        address = workspace.address if workspace else None
        self.library.call(
            self.library.headers.c_name(self.operator),
            address,
            self.workspace_size,
            self.handle,
            stream,
        )

    def make_repeatable(self) -> None:
        self.library.call("aclSetAclOpExecutorRepeatable", self.handle)

    def destroy(self) -> None:
        self.library.call("aclDestroyAclOpExecutor", self.handle)


class Call(Resource):
    """An operator with its arguments described, in the prototype's order. None passes null."""

    def __init__(self, library: Library, operator: str, arguments: Sequence[object]) -> None:
        self._library = library
        self._operator = operator
        self.c_arguments: dict[str, object] = {}
        parameters = library.headers.operator_parameters(operator)
        with ExitStack() as descriptors:
            for parameter, value in zip(parameters, arguments, strict=True):
                kind = DESCRIPTOR_KINDS.get(parameter.type)
                if kind and value is not None:
                    value = create_descriptor(library, kind, value)
                    descriptors.callback(library.call, f"aclDestroy{kind}", value)
                elif isinstance(value, DType):
                    value = library.constant(value.enumerator)
                elif isinstance(value, str):
                    value = value.encode()
                self.c_arguments[parameter.name] = value
            self._descriptors = descriptors.pop_all()

    def plan(self) -> Executor:
        """Phase 1."""
        size, handle = ctypes.c_uint64(), ctypes.c_void_p()
        self._library.call(
            f"{self._library.headers.c_name(self._operator)}GetWorkspaceSize",
            *self.c_arguments.values(),
            ctypes.byref(size),
            ctypes.byref(handle),
        )
        return Executor(self._library, self._operator, handle.value, size.value)

    def close(self) -> None:
        self._descriptors.close()
