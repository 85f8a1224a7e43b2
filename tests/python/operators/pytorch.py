"""The bridge to PyTorch."""

from functools import cache

import numpy as np
import torch

from harness.values import COMPLEX_VALUED, FLOATING, INTEGER, Values, category
from pyacl import dtypes
from pyacl.dtypes import BFLOAT16, COMPLEX64, COMPLEX128, FLOAT32, FLOAT64, INT64

# Idle PyTorch threads spin, and would starve the library's.
torch.set_num_threads(1)


def to_torch(values):
    tensor = torch.from_numpy(np.array(values.array, order="C"))
    return tensor.bfloat16() if values.dtype == BFLOAT16 else tensor


def _from_torch_dtype(dtype):
    return dtypes.BY_NAME[str(dtype).removeprefix("torch.")]


def from_torch(tensor):
    dtype = _from_torch_dtype(tensor.dtype)
    return Values(dtype, (tensor.float() if dtype == BFLOAT16 else tensor).numpy())


@cache
def promote_tensors(left, right):
    """None where PyTorch's table has no entry."""
    try:
        return _from_torch_dtype(
            torch.promote_types(getattr(torch, left.name), getattr(torch, right.name))
        )
    except RuntimeError:
        return None


def promote_with_scalar(tensor, scalar):
    if tensor is None or category(scalar) <= category(tensor):
        return tensor
    matching_complex = COMPLEX128 if tensor == FLOAT64 else COMPLEX64
    return {INTEGER: INT64, FLOATING: FLOAT32, COMPLEX_VALUED: matching_complex}[category(scalar)]
