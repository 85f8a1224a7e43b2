"""The copy rate, from which the floor of every row follows."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import torch

from pyacl import Device

from .contestants import Contestant
from .timing import race


class Copier:
    """The fastest of three ways to copy side x side floats, all in device memory (huge pages)."""

    def __init__(
        self, device: Device, side: int, threads: int, resources: ExitStack, budget: float
    ) -> None:
        size = 4 * side * side
        self.bytes_moved = 2 * size
        source, target = (
            resources.enter_context(device.upload(np.ones(size, np.uint8))) for _ in range(2)
        )
        pool = resources.enter_context(ThreadPoolExecutor(threads))
        tensors = [
            torch.frombuffer((ctypes.c_byte * size).from_address(each.address), dtype=torch.float32)
            for each in (target, source)
        ]
        copy = device.library.function("aclrtMemcpy")
        kind = device.library.constant("ACL_MEMCPY_DEVICE_TO_DEVICE")

        def copy_part(part: int) -> None:
            start, end = size * part // threads, size * (part + 1) // threads
            ctypes.memmove(target.address + start, source.address + start, end - start)

        ways = {
            "memmove": Contestant(lambda: list(pool.map(copy_part, range(threads)))),
            "PyTorch": Contestant(lambda: tensors[0].copy_(tensors[1])),
            "Foothill": Contestant(lambda: copy(target.address, size, source.address, size, kind)),
        }
        timings = race(ways, set(), budget)
        self.way = min(timings, key=lambda name: timings[name].seconds)
        self.contestant = ways[self.way]
