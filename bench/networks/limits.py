"""The least time that a row's multiply-adds, or its bytes, could take on this machine."""

import ctypes
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import torch_npu
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

from speed.contestants import Contestant

from .job import Function, Instance, Job


def peak_loop(threads: int) -> tuple[Contestant, int]:
    """Multiply-adds in registers, and how many one run does."""
    source = Path(__file__).with_name("peak_rate.cpp")
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/peak_rate.so"
        flags = ["-std=c++17", "-O3", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC"]
        subprocess.run(["c++", *flags, source, "-o", library], check=True)
        run = ctypes.CDLL(library).run_at_peak_rate
    run.restype = ctypes.c_int64
    return Contestant(lambda: run(threads)), int(run(threads))


class _Counter(TorchDispatchMode):
    """PyTorch's own counter needs `backward()`, and ignores the groups of a gradient."""

    total = 0

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **kwargs or {})
        operator = func.overloadpacket
        if operator is torch.ops.aten.convolution_backward:
            grad_output, source, weight = args[:3]
            is_transposed, wanted = args[7], args[10]
            swept = source if is_transposed else grad_output
            self.total += swept.numel() * weight[0].numel() * sum(wanted[:2])
        elif operator in flop_registry:
            self.total += flop_registry[operator](*args, **kwargs or {}, out_val=result) // 2
        return result


def multiply_adds(job: Job, function: Function, inputs: Sequence[Tensor]) -> float:
    """Those of products and convolutions, by the plain formulas, with nothing computed twice."""
    instance, counter = Instance(job, function, inputs, "cpu"), _Counter()
    without_fusion = torch.backends.mkldnn.flags(enabled=False, allow_tf32=None)
    with sdpa_kernel(SDPBackend.MATH), without_fusion, counter:
        instance.run()
    return counter.total * job.needed_share


def copy_of(size: int) -> Contestant:
    """Moves this many bytes in device memory: it reads one half, and writes the other."""
    source, target = torch.zeros(2, max(size // 2, 1), dtype=torch.uint8, device="npu")
    return Contestant(lambda: (target.copy_(source), torch_npu.npu.synchronize()))
