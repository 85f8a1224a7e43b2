"""Weights as ggml lays them out, 4-bit ones included, which generated cases do not reach."""

import ctypes
from contextlib import ExitStack

import numpy as np
import pytest

import pyacl
from harness.child import in_child
from harness.execution import attempt
from harness.expectations import INVALID_ARGUMENT, NULL_ARGUMENT
from harness.machine import INSTRUCTION_SETS
from harness.values import Values
from operators.matmul import quantized_product
from pyacl import DType, Tensor
from pyacl.arguments import create_descriptor
from pyacl.dtypes import FLOAT16, INT8

INT4 = DType("int4", "ACL_INT4")

# M, K and N on both sides of each kernel's borders. The last has more rows than one slab.
SIZES = [(1, 32, 1), (1, 96, 7), (3, 576, 301), (2, 288, 1030), (4, 32, 15), (13, 160, 301)]
SIZES += [(7, 6400, 40), (390, 4096, 34)]


def random_call(dtype, m, k, n, size=32):
    generator = np.random.default_rng([m, k, n])
    limit = 8 if dtype == INT4 else 128
    # Groups of x range from subnormal to large.
    magnitudes = np.repeat(2.0 ** generator.integers(-20, 4, (m, -(-k // 32))), 32, axis=1)[:, :k]
    return {
        "x": Values.of(FLOAT16, generator.normal(size=(m, k)) * magnitudes),
        "weight": Values.of(INT8, generator.integers(-limit, limit, (k, n))),
        "antiquantScale": Values.of(FLOAT16, generator.normal(size=(-(-k // size), n)) / limit),
        "antiquantGroupSize": size,
    }


def multiply(device, dtype, call, along_k=True):
    """The weight ends its allocation, and starts at an offset. The output has gaps."""
    (m, k), n = call["x"].shape, call["weight"].shape[1]
    weights = (call["weight"].array.T if along_k else call["weight"].array).reshape(-1)
    stored = np.concatenate([np.zeros(6, np.int8), weights]).view(np.uint8)
    if dtype == INT4:
        stored = stored[0::2] & 15 | stored[1::2] << 4
    scales = call["antiquantScale"].array
    arrays = (call["x"].array, stored, scales.T, np.full((m, n + 1), 7, np.float16))
    with ExitStack() as stack:
        x, weight, scale, out = (stack.enter_context(device.upload(each)) for each in arrays)
        device.run(
            "WeightQuantBatchMatmulV2",
            Tensor(x.address, FLOAT16, (m, k)),
            Tensor(weight.address, dtype, (k, n), (1, k) if along_k else (n, 1), 6),
            Tensor(scale.address, FLOAT16, scales.shape, (1, len(scales))),
            *[None] * 4,
            call["antiquantGroupSize"],
            Tensor(out.address, FLOAT16, (m, n), (n + 1, 1)),
        )
        result = out.read().view(np.float16).reshape(m, n + 1)
    assert (result[:, n] == 7).all()
    return result[:, :n]


def assert_within_bound(actual, call):
    with np.errstate(all="ignore"):
        expected = quantized_product(call)
    wanted = expected.values.array
    finite = np.isfinite(wanted)
    np.testing.assert_array_equal(actual[~finite], wanted[~finite])
    distance = np.abs(actual[finite].astype(np.float64) - wanted[finite])
    assert (distance <= expected.tolerance[finite]).all()


def products_of_every_size():
    with pyacl.Device(pyacl.Library()) as device:
        return [multiply(device, t, random_call(t, *size)) for t in (INT8, INT4) for size in SIZES]


@pytest.mark.parametrize("name", [name for name, present in INSTRUCTION_SETS.items() if present])
def test_each_instruction_set_is_within_the_bound_whatever_the_threads(name):
    alone, shared = (
        in_child({"FOOTHILL_SIMD": name, "FOOTHILL_THREADS": threads}, products_of_every_size)
        for threads in ("1", "3")
    )
    calls = [random_call(dtype, *size) for dtype in (INT8, INT4) for size in SIZES]
    for call, first, second in zip(calls, alone, shared, strict=True):
        assert_within_bound(first, call)
        assert first.tobytes() == second.tobytes()


@pytest.mark.parametrize("dtype", [INT8, INT4], ids=str)
@pytest.mark.parametrize("m", [1, 9])
@pytest.mark.parametrize("special", [np.inf, np.nan])
def test_an_x_that_is_not_finite(device, dtype, m, special):
    call = random_call(dtype, m, 96, 40)
    call["x"].array[-1, 77] = special
    assert_within_bound(multiply(device, dtype, call), call)


@pytest.mark.parametrize(("dtype", "lowest"), [(INT8, -128), (INT4, -8)], ids=str)
@pytest.mark.parametrize("m", [1, 9])
def test_the_largest_sums_do_not_overflow(device, dtype, lowest, m):
    call = random_call(dtype, m, 64, 5)
    call["x"].array[...], call["weight"].array[...] = -65504, lowest
    call["antiquantScale"].array[...] = 2.0**-16
    assert (multiply(device, dtype, call) == 65504 * -lowest * 64 / 2**16).all()


@pytest.mark.parametrize("along_k", [True, False])
@pytest.mark.parametrize(("k", "size"), [(64, 32), (330, 96)])
def test_nibbles_along_either_dimension(device, along_k, k, size):
    call = random_call(INT4, 5, k, 134, size)
    assert_within_bound(multiply(device, INT4, call, along_k), call)


def run_on_zeros(device, weight_bytes, shape, strides, offset):
    k, n = shape
    with device.allocate(weight_bytes) as weight, device.upload(np.zeros(1024)) as rest:
        return attempt(
            device.run,
            "WeightQuantBatchMatmulV2",
            Tensor(rest.address, FLOAT16, (1, k)),
            Tensor(weight.address, INT4, shape, strides, offset),
            Tensor(rest.address, FLOAT16, (1,)),
            *[None] * 4,
            0,
            Tensor(rest.address + 4096, FLOAT16, (1, n)),
        )


@pytest.mark.parametrize(
    "view",
    [((32, 4), (1, 32), 1), ((32, 4), (1, 33), 0), ((31, 4), (1, 32), 0), ((32, 4), (2, 64), 0)],
)
def test_a_view_that_splits_bytes_is_refused(device, view):
    error = run_on_zeros(device, 256, *view)
    assert error.status == INVALID_ARGUMENT
    assert "weight is int4" in error.message


def test_nibbles_span_half_as_many_bytes(device):
    assert run_on_zeros(device, 4096, (128, 64), (1, 128), 0) is None
    assert run_on_zeros(device, 4096, (128, 64), (1, 128), 4096).status == INVALID_ARGUMENT


def weight_size(library, shape, dtype="ACL_FLOAT16"):
    size, array = ctypes.c_uint64(), shape and create_descriptor(library, "IntArray", shape)
    arguments = (array, library.constant(dtype), ctypes.byref(size))
    error = attempt(library.call, "aclnnCalculateMatmulWeightSizeV2", *arguments)
    if array:
        library.call("aclDestroyIntArray", array)
    return error.status if error else size.value


def test_the_size_of_a_prepared_weight(device):
    assert weight_size(device.library, (5, 7)) == 70
    assert weight_size(device.library, (2, 5, 7), "ACL_FLOAT") == 280
    assert weight_size(device.library, None) == NULL_ARGUMENT
    assert weight_size(device.library, (5, 7), "ACL_INT64") == INVALID_ARGUMENT
    for shape in ((5,), (5, -7), (2**62, 2**62)):
        assert weight_size(device.library, shape) == INVALID_ARGUMENT
