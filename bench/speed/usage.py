"""Memory and CPU time that the process uses beyond the work itself."""

import ctypes
import re
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from pyacl import Device, Tensor, dtypes

from .timing import wait_until_idle


def resident_bytes(field: str) -> int:
    match = re.search(rf"^{field}:\s+(\d+) kB", Path("/proc/self/status").read_text(), re.MULTILINE)
    return 1024 * int(match[1]) if match else 0


class MemoryMeter:
    """Scratch is kept from call to call, so what earlier calls left resident counts too."""

    def __init__(self) -> None:
        self._kept = 0

    def extra_bytes(self, work: Callable[[], object]) -> int | None:
        try:
            Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        except OSError:
            return None
        before = resident_bytes("VmRSS")
        work()
        extra = self._kept + max(resident_bytes("VmHWM") - before, 0)
        self._kept = max(self._kept + resident_bytes("VmRSS") - before, 0)
        return extra


def idle_cpu_fraction(device: Device, seconds: float, streams: int = 32) -> float:
    """The share of one core in use while streams that have all worked, and the pool, stand idle."""
    library = device.library
    count = 1 << 20
    with ExitStack() as resources:
        for _ in range(streams):
            stream = ctypes.c_void_p()
            library.call("aclrtCreateStream", ctypes.byref(stream))
            resources.callback(library.call, "aclrtDestroyStream", stream)
            buffer = resources.enter_context(device.allocate(4 * count))
            tensor = Tensor(buffer.address, dtypes.FLOAT32, (count,))
            with device.prepare("InplaceUniform", tensor, 0.0, 1.0, 1, 0) as call:
                call.plan().launch(stream.value)
        library.call("aclrtSynchronizeDevice")
        wait_until_idle()
        before = time.process_time()
        time.sleep(seconds)
        return (time.process_time() - before) / seconds
