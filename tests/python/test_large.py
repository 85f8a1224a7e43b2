"""Tensors of more than 2^31 elements. Contents repeat, so that the host needs no copy of them."""

from contextlib import ExitStack

import numpy as np
import pytest

from harness import philox
from harness.execution import attempt
from harness.expectations import DEVICE_FAULT
from operators.scatter import ADD, REPLACE
from pyacl import Scalar, Tensor
from pyacl.dtypes import BOOL, FLOAT16, FLOAT32, FLOAT64, INT8, INT32, INT64, UINT8

pytestmark = pytest.mark.large

# A prime, so that a position cut to 31 or 32 bits lands on another value.
PERIOD = 251
PAST_31_BITS = (2**31 // PERIOD + 1000) * PERIOD
PAST_32_BITS = (2**32 // PERIOD + 1000) * PERIOD
FAR_POSITIONS = np.array([0, 2**31 - 1, 2**31, 2**31 + 9, 2**32 - 1, 2**32 + 1, PAST_32_BITS - 1])
GUARD = np.full(4096, 0xA5, np.uint8)
RAMP = np.arange(PERIOD)


class Periodic:
    """A device array that starts as a repeated pattern, with guard bytes after it."""

    def __init__(self, device, dtype, count, pattern):
        self.dtype, self.count = dtype, count
        self.buffer = device.allocate(count * dtype.size + GUARD.size)
        self.buffer.write(GUARD, count * dtype.size)
        for start, chunk in self._chunks(pattern):
            self.write(start, chunk)

    def _chunks(self, pattern):
        pattern = self.dtype.encode(pattern).ravel()
        chunk = np.tile(pattern, max(min(2**24, self.count) // pattern.size, 1))
        for start in range(0, self.count, chunk.size):
            yield start, chunk[: self.count - start]

    def view(self, *shape, strides=None):
        return Tensor(self.buffer.address, self.dtype, shape or (self.count,), strides)

    def write(self, start, values):
        self.buffer.write(self.dtype.encode(values), int(start) * self.dtype.size)

    def read(self, start, count):
        size = self.dtype.size
        return self.buffer.read(int(start) * size, count * size).view(self.dtype.stored)

    def assert_repeats(self, pattern, exceptions=None):
        """The contents are `pattern` over and over, but for these values by position."""
        for position, value in (exceptions or {}).items():
            assert self.read(position, 1)[0] == value, position
            self.write(position, np.ravel(pattern)[position % np.size(pattern)])
        for start, chunk in self._chunks(pattern):
            actual = self.read(start, chunk.size)
            assert np.array_equal(actual.view(np.uint8), chunk.view(np.uint8)), start
        self.assert_guarded()

    def assert_guarded(self):
        assert np.array_equal(self.buffer.read(self.count * self.dtype.size), GUARD)


@pytest.fixture
def periodic(device):
    with ExitStack() as stack:

        def make(dtype, pattern, count=None):
            array = Periodic(device, dtype, count or np.size(pattern), pattern)
            stack.enter_context(array.buffer)
            return array

        yield make


@pytest.mark.parametrize(
    ("operator", "stream", "dtype", "count", "ends"),
    [
        ("InplaceRandom", philox.integers, UINT8, PAST_32_BITS, (0, 200)),
        ("InplaceUniform", philox.reals, FLOAT16, PAST_31_BITS, (1.0, 2.0)),
    ],
    ids=["Random", "Uniform"],
)
def test_random_fills(device, periodic, operator, stream, dtype, count, ends):
    target = periodic(dtype, [255], count)
    device.run(operator, target.view(), *ends, 5, 12)
    for start in range(0, count, 2**24):
        # Positive floats are ordered as their bits, which NumPy compares far faster.
        bits = target.read(start, min(2**24, count - start)).view(f"u{dtype.size}")
        low, high = dtype.encode(ends).view(bits.dtype)
        assert low <= bits.min() <= bits.max() < high
    for start in (0, *range(2**28 - 5000, count, 2**28), count - 10_000):
        expected = stream(dtype, (10_000,), *ends, 5, 12, start).values.array
        assert np.array_equal(target.read(start, 10_000), expected), start
    target.assert_guarded()


def test_reciprocal(device, periodic):
    target = periodic(FLOAT16, RAMP + 1, PAST_31_BITS)
    device.run("InplaceReciprocal", target.view())
    target.assert_repeats(1 / np.float32(RAMP + 1))


def test_remainder_of_broadcast_operands(device, periodic):
    divisors = np.array([[7], [-11], [100]])
    shape = (PAST_32_BITS // PERIOD // 3, 3, PERIOD)
    out = periodic(INT8, [-128], int(np.prod(shape)))
    dividends = periodic(INT32, RAMP * 1000).view(*shape, strides=(0, 0, 1))
    device.run(
        "RemainderTensorTensor", dividends, periodic(INT32, divisors).view(3, 1), out.view(*shape)
    )
    out.assert_repeats(RAMP * 1000 % divisors)


def test_remainder_in_place_with_strides_beyond_31_bits(device, periodic):
    target = periodic(FLOAT16, [9], PAST_31_BITS)
    corners = target.view(2, 2, strides=(2**31 + 7, 3))
    device.run("InplaceRemainderTensorScalar", corners, Scalar.of(INT64, 4))
    target.assert_repeats([9], dict.fromkeys((0, 3, 2**31 + 7, 2**31 + 10), 1))


@pytest.mark.parametrize("slices", ["rows", "columns", "one"])
def test_renorm(device, periodic, slices):
    target, rows = periodic(FLOAT16, RAMP, PAST_31_BITS), PAST_31_BITS // PERIOD
    # Each limit makes the factors, or the results, exact.
    shape, dim, limit, expected = {
        "rows": ((rows, PERIOD), 0, RAMP.sum() / 4, RAMP / 4),
        "columns": ((rows, PERIOD), 1, rows * 64, np.minimum(RAMP, 64)),
        "one": ((1, PAST_31_BITS), 0, rows * RAMP.sum() / 4, RAMP / 4),
    }[slices]
    scalars = Scalar.of(FLOAT32, 1), dim, Scalar.of(FLOAT64, limit)
    device.run("InplaceRenorm", target.view(*shape), *scalars)
    target.assert_repeats(expected)


def test_scatter_to_far_positions(device, periodic):
    target, updates = periodic(UINT8, RAMP, PAST_32_BITS), np.arange(1, 1 + FAR_POSITIONS.size)
    index, source = periodic(INT64, FAR_POSITIONS), periodic(UINT8, updates)
    device.run("InplaceScatter", target.view(), 0, index.view(), source.view(), ADD)
    sums = (FAR_POSITIONS % PERIOD + updates) % 256
    target.assert_repeats(RAMP, dict(zip(FAR_POSITIONS, sums, strict=True)))


def test_scatter_in_every_row(device, periodic):
    rows = PAST_31_BITS // PERIOD
    out, source = periodic(UINT8, [255], PAST_31_BITS), periodic(UINT8, RAMP, PAST_31_BITS)
    index = periodic(INT32, RAMP[::-1]).view(rows, PERIOD, strides=(0, 1))
    zeros = periodic(UINT8, [0]).view(rows, PERIOD, strides=(0, 0))
    device.run(
        "Scatter", zeros, 1, index, source.view(rows, PERIOD), REPLACE, out.view(rows, PERIOD)
    )
    out.assert_repeats(RAMP[::-1])


def test_scatter_counts_every_update(device, periodic):
    target, index = periodic(INT64, [0, 0, 0]), periodic(INT32, [1])
    everywhere = index.view(PAST_31_BITS, strides=(0,))
    device.run("InplaceScatterValue", target.view(), 0, everywhere, Scalar.of(INT64, 1), ADD)
    target.assert_repeats([0, PAST_31_BITS, 0])


@pytest.mark.parametrize("shape", [(PAST_32_BITS,), (PAST_32_BITS // PERIOD, PERIOD)], ids=str)
def test_scatter_nd(device, periodic, shape):
    pattern, updates = RAMP % 3 == 0, FAR_POSITIONS % PERIOD % 3 != 0
    data, out = periodic(BOOL, pattern, PAST_32_BITS), periodic(BOOL, [True], PAST_32_BITS)
    indices = np.stack(np.unravel_index(FAR_POSITIONS, shape), -1)
    tensors = periodic(INT64, indices).view(*indices.shape), periodic(BOOL, updates).view()
    device.run("ScatterNd", data.view(*shape), *tensors, out.view(*shape))
    out.assert_repeats(pattern, dict(zip(FAR_POSITIONS, updates, strict=True)))


@pytest.mark.parametrize("transposed", [False, True], ids=["row-major", "transposed"])
def test_take_from_far_positions(device, periodic, transposed):
    source, rows = periodic(UINT8, RAMP, PAST_32_BITS), PAST_32_BITS // PERIOD
    view = source.view(PERIOD, rows, strides=(1, PERIOD)) if transposed else source.view()
    out = periodic(UINT8, [255], FAR_POSITIONS.size)
    device.run("Take", view, periodic(INT64, FAR_POSITIONS).view(), out.view())
    out.assert_repeats(FAR_POSITIONS // rows if transposed else FAR_POSITIONS % PERIOD)


def test_take_into_a_large_output(device, periodic):
    shape = (PAST_31_BITS // PERIOD, PERIOD)
    index = periodic(INT32, RAMP[::-1]).view(*shape, strides=(0, 1))
    out = periodic(UINT8, [255], PAST_31_BITS)
    device.run("Take", periodic(UINT8, RAMP).view(), index, out.view(*shape))
    out.assert_repeats(RAMP[::-1])


def test_a_fault_at_a_far_position(device, periodic):
    length = 2**31 + 3
    index = periodic(INT32, [0, -5]).view(2, length, strides=(1, 0))
    out = periodic(UINT8, [0], 2 * length)
    error = attempt(device.run, "Take", periodic(UINT8, RAMP).view(), index, out.view(2, length))
    assert error.status == DEVICE_FAULT
    assert "[1, 0]" in error.message
    out.assert_guarded()
