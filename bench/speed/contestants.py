"""Sets a case up in each library's own memory, ready to be run again and again."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from pyacl import AclError, Device, Tensor, dtypes

from .case import Array, Case, Values

RESTORED_AT_ONCE = 4 * 2**20
"""A larger copy could bypass the cache, which the copy that restores PyTorch's input does not."""


@dataclass(frozen=True)
class Contestant:
    run: Callable[[], object]
    restore: Callable[[], object] = lambda: None


class FoothillRun:
    """A call through the C API, from phase 1 to the end of the stream's synchronisation."""

    def __init__(self, device: Device, case: Case, resources: ExitStack) -> None:
        self._library = device.library
        self._case = case
        buffers = {
            each: resources.enter_context(device.upload(each.storage)) for each in case.arrays
        }
        self._output = buffers[case.output]
        self._original = (
            resources.enter_context(device.upload(case.output.storage)) if case.restores else None
        )
        arguments = [
            Tensor(buffers[each].address, each.dtype, each.shape, each.strides, each.offset)
            if isinstance(each, Array)
            else each
            for each in case.arguments
        ]
        call = resources.enter_context(device.prepare(case.operator, *arguments))
        self.run = self._bind(device.stream, list(call.c_arguments.values()))

    def restore(self) -> None:
        if self._original:
            kind = self._library.constant("ACL_MEMCPY_DEVICE_TO_DEVICE")
            for start in range(0, self._output.size, RESTORED_AT_ONCE):
                size = min(RESTORED_AT_ONCE, self._output.size - start)
                target, source = self._output.address + start, self._original.address + start
                self._library.call("aclrtMemcpy", target, size, source, size, kind)

    def is_right(self) -> bool:
        self.restore()
        self.run()
        return self._case.check(self._case.output.values_in(self._output.read()))

    def _bind(self, stream: int | None, arguments: list[object]) -> Callable[[], None]:
        name = f"aclnn{self._case.operator}"
        size, executor = ctypes.c_uint64(), ctypes.c_void_p()
        results = [ctypes.addressof(size), ctypes.addressof(executor)]
        plan = self._prepared(f"{name}GetWorkspaceSize", *arguments, *results)
        launch = self._prepared(name, None, size, executor, stream)
        synchronize = self._prepared("aclrtSynchronizeStream", stream)

        def run() -> None:
            status = plan() or launch() or synchronize()
            if status:
                raise AclError(name, status, self._library.take_message())

        self._results = size, executor  # The calls hold only their addresses.
        return run

    def _prepared(self, name: str, *arguments: object) -> Callable[[], int]:
        """Converts the arguments once. ctypes would spend microseconds on that in every call."""
        typed: Any = self._library.function(name)
        converted = [
            value if isinstance(value, kind) else kind(value)
            for kind, value in zip(typed.argtypes, arguments, strict=True)
        ]
        untyped = ctypes.cast(typed, ctypes.PYFUNCTYPE(ctypes.c_int))
        untyped.argtypes = None  # type: ignore[assignment]
        return partial(untyped, *converted)


def _torch_storage(array: Array, where: torch.device | None) -> torch.Tensor:
    raw = torch.from_numpy(array.storage.reshape(-1).view(np.uint8))
    return raw.view(getattr(torch, array.dtype.name)).to(where, copy=True)


def torch_contestant(case: Case, where: torch.device | None = None) -> Contestant | None:
    """None where PyTorch cannot express the case."""
    peer = case.torch
    if peer is None or any(stride < 0 for each in case.arrays for stride in each.strides):
        return None
    storages = {each: _torch_storage(each, where) for each in case.arrays}
    views = [
        storages[each].as_strided(each.shape, each.strides, each.offset) for each in case.arrays
    ]
    if not case.restores:
        return Contestant(lambda: peer(*views))
    output, original = storages[case.output], _torch_storage(case.output, where)
    return Contestant(lambda: peer(*views), lambda: output.copy_(original))


def numpy_contestant(case: Case) -> Contestant | None:
    """None where NumPy cannot express the case."""
    peer = case.numpy
    if peer is None or any(each.dtype is dtypes.BFLOAT16 for each in case.arrays):
        return None
    storages: dict[Array, Values] = {each: each.storage.copy() for each in case.arrays}
    views = [each.select(storages[each]) for each in case.arrays]
    if not case.restores:
        return Contestant(lambda: peer(*views))
    return Contestant(
        lambda: peer(*views), lambda: np.copyto(storages[case.output], case.output.storage)
    )
