"""Memory that a program has from CUDA itself. As a program, this overruns some on purpose."""

import ctypes

import torch

from pyacl import Device, Library, Tensor, installed_tree
from pyacl.dtypes import FLOAT32


def cuda_runtime():
    """The emulation's, or else the one that PyTorch has loaded."""
    plug_in = ctypes.CDLL(str(installed_tree() / "lib64" / "libfoothill_cuda.so"))
    if hasattr(plug_in, "cudaMalloc"):
        return plug_in
    return ctypes.CDLL(f"libcudart.so.{torch.version.cuda.split('.')[0]}")


if __name__ == "__main__":
    with Device(Library()) as device:
        address = ctypes.c_void_p()
        assert cuda_runtime().cudaMalloc(ctypes.byref(address), ctypes.c_size_t(1024)) == 0
        device.run("InplaceReciprocal", Tensor(address.value, FLOAT32, (260,)))
