"""The private formats have the NPU's layouts, and operators take them."""

import numpy as np
import pytest

from harness.execution import attempt
from harness.expectations import INVALID_ARGUMENT
from pyacl import Tensor, dtypes


def padded(array, **multiples):
    ends = [-size % multiples.get(f"d{dim}", 1) for dim, size in enumerate(array.shape)]
    return np.pad(array, [(0, end) for end in ends])


def fractal_nz(x):
    block = 32 if x.itemsize == 1 else 16
    x = padded(x, **{f"d{x.ndim - 2}": 16, f"d{x.ndim - 1}": block})
    *batch, rows, columns = x.shape
    return np.moveaxis(x.reshape(*batch, rows // 16, 16, columns // block, block), -2, -4)


def nc1hwc0(x):
    n, c, h, w = (x := padded(x, d1=16)).shape
    return x.reshape(n, c // 16, 16, h, w).transpose(0, 1, 3, 4, 2)


def ndc1hwc0(x):
    n, c, d, h, w = (x := padded(x, d1=16)).shape
    return x.reshape(n, c // 16, 16, d, h, w).transpose(0, 3, 1, 4, 5, 2)


def fractal_z(x):
    n, c, h, w = (x := padded(x, d0=16, d1=16)).shape
    blocks = x.reshape(n, c // 16, 16, h, w).transpose(1, 3, 4, 0, 2)
    return blocks.reshape(-1, n // 16, 16, 16)


def fractal_z_3d(x):
    n, c, d, h, w = (x := padded(x, d0=16, d1=16)).shape
    blocks = x.reshape(n, c // 16, 16, d, h, w).transpose(3, 1, 4, 5, 0, 2)
    return blocks.reshape(-1, n // 16, 16, 16)


LAYOUTS = [
    ("ACL_FORMAT_FRACTAL_NZ", fractal_nz, (19, 37)),
    ("ACL_FORMAT_FRACTAL_NZ", fractal_nz, (2, 3, 32, 64)),
    ("ACL_FORMAT_NC1HWC0", nc1hwc0, (2, 19, 3, 5)),
    ("ACL_FORMAT_NDC1HWC0", ndc1hwc0, (2, 19, 2, 3, 5)),
    ("ACL_FORMAT_FRACTAL_Z", fractal_z, (18, 35, 3, 2)),
    ("ACL_FRACTAL_Z_3D", fractal_z_3d, (18, 35, 2, 3, 2)),
]


class Held:
    """An array in device memory, described as a tensor of any shape and format."""

    def __init__(self, device, dtype, array, shape=None, layout="ACL_FORMAT_ND", strides=None):
        self.array = np.ascontiguousarray(array)
        self.buffer = device.upload(self.array)
        shape = shape or array.shape
        self.tensor = Tensor(self.buffer.address, dtype, shape, strides, 0, layout, array.shape)

    def read(self):
        return self.buffer.read().view(self.array.dtype).reshape(self.array.shape)


def numbered(dtype, shape):
    return (np.arange(np.prod(shape)) % 101 + 1).astype(dtype.host).reshape(shape)


@pytest.mark.parametrize("dtype", [dtypes.FLOAT32, dtypes.INT16, dtypes.INT8], ids=str)
@pytest.mark.parametrize(("layout", "block", "shape"), LAYOUTS)
def test_a_copy_converts_both_ways_and_clears_the_padding(device, dtype, layout, block, shape):
    x = numbered(dtype, shape)
    blocked = Held(device, dtype, np.full_like(block(x), 7), shape, layout)
    source, back = Held(device, dtype, x), Held(device, dtype, 0 * x)
    device.run("InplaceCopy", blocked.tensor, source.tensor)
    device.run("InplaceCopy", back.tensor, blocked.tensor)
    np.testing.assert_array_equal(blocked.read(), block(x))
    np.testing.assert_array_equal(back.read(), x)


@pytest.mark.parametrize(("layout", "block", "shape"), LAYOUTS)
def test_an_operator_works_in_place(device, layout, block, shape):
    x = numbered(dtypes.FLOAT32, shape)
    blocked = Held(device, dtypes.FLOAT32, block(x), shape, layout)
    device.run("InplaceReciprocal", blocked.tensor)
    np.testing.assert_array_equal(blocked.read(), block(1 / x))


def test_a_product_takes_the_transpose_of_a_blocked_weight(device):
    x, weight = numbered(dtypes.FLOAT32, (3, 37)), numbered(dtypes.FLOAT32, (19, 37))
    source, out = Held(device, dtypes.FLOAT32, x), Held(device, dtypes.FLOAT32, x @ weight.T * 0)
    nz = Held(device, dtypes.FLOAT32, fractal_nz(weight), (37, 19), LAYOUTS[0][0], (1, 37))
    device.run("MatmulWeightNz", source.tensor, nz.tensor, out.tensor, 0)
    np.testing.assert_array_equal(out.read(), x @ weight.T)


def test_a_part_of_a_blocked_tensor_is_refused(device):
    x = numbered(dtypes.FLOAT32, (32, 32))
    part = Held(device, dtypes.FLOAT32, fractal_nz(x), (32, 16), LAYOUTS[0][0], (32, 1))
    error = attempt(device.run, "InplaceReciprocal", part.tensor)
    assert error.status == INVALID_ARGUMENT
    assert "whole tensor" in error.message
