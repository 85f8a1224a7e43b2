"""The random stream, written from docs/reference/random.md alone."""

import numpy as np

from harness.expectations import Result
from harness.values import FORMATS, Exact, Values
from pyacl.dtypes import FLOAT32, FLOAT64

_LOW = np.uint64(2**32 - 1)
_HALF = np.uint64(32)


def philox(counter, key):
    """Philox4x32-10. Each 32-bit word is a uint64, or an array of them."""
    x0, x1, x2, x3 = (np.asarray(word, np.uint64) for word in counter)
    for step in range(10):
        k0 = np.uint64((key[0] + step * 0x9E3779B9) % 2**32)
        k1 = np.uint64((key[1] + step * 0xBB67AE85) % 2**32)
        first, second = x0 * np.uint64(0xD2511F53), x2 * np.uint64(0xCD9E8D57)
        x0, x1 = (second >> _HALF) ^ x1 ^ k0, second & _LOW
        x2, x3 = (first >> _HALF) ^ x3 ^ k1, first & _LOW
    return x0, x1, x2, x3


def _split(number):
    return number % 2**32, number % 2**64 >> 32


def _limbs(seed, offset, start, count, width):
    """The bits of elements `start` to `start + count`, in 32-bit limbs from the lowest."""
    per_group = 16 * 128 // width
    first_group, skipped = divmod(start, per_group)
    groups = -(-(skipped + count) // per_group)
    blocks = np.arange(16 * groups, dtype=np.uint64) + np.uint64(16 * first_group)
    words = np.stack(philox((blocks & _LOW, blocks >> _HALF, *_split(offset)), _split(seed)), -1)
    if width < 128:
        # Within a group, every A comes before the first B.
        words = words.reshape(groups, 16, 2, 2).transpose(0, 2, 1, 3)
    return list(words.reshape(-1, width // 32)[skipped : skipped + count].T)


def _high_part(limbs, factor):
    """floor(bits * factor / 2^width), by long multiplication."""
    product = [np.zeros_like(limbs[0]) for _ in range(len(limbs) + 2)]
    for row, digit in enumerate(_split(factor)):
        carry = np.uint64(0)
        for column, limb in enumerate(limbs):
            total = limb * np.uint64(digit) + product[row + column] + carry
            product[row + column], carry = total & _LOW, total >> _HALF
        product[row + len(limbs)] = carry
    return product[-2] | product[-1] << _HALF


def _clamp_and_round(dtype, numbers, low, high):
    form, low, high = FORMATS[dtype], Exact(low), Exact(high)
    lowest = form.round(low, np.ceil)
    highest = form.round(np.nextafter(high, Exact("-inf")), np.floor)
    if lowest > highest:
        return Result(Values.of(dtype, np.full(numbers.shape, low)))
    clamped = np.clip(numbers, *(numbers.dtype.type(bound) for bound in (lowest, highest)))
    # Either zero is the lowest, or highest, number of a range that ends at zero.
    either_zero = (clamped == 0) & (lowest == 0 or highest == 0)
    tolerance = np.where(either_zero, Exact(form.smallest) / 2, 0) if either_zero.any() else 0
    return Result(Values.of(dtype, clamped), tolerance)


def integers(dtype, shape, low, high, seed, offset, start=0):
    span = high - low
    width = 32 if span <= 2**16 else 64 if span <= 2**48 else 128
    limbs = _limbs(seed, offset, start, int(np.prod(shape)), width)
    numbers = (_high_part(limbs, span) + np.uint64(low % 2**64)).view(np.int64).reshape(shape)
    if dtype not in FORMATS:
        return Result(Values.of(dtype, numbers))
    fits_double = max(-low, high) <= 2**53
    return _clamp_and_round(dtype, numbers.astype(np.float64 if fits_double else Exact), low, high)


def reals(dtype, shape, low, high, seed, offset, start=0):
    computing = FLOAT64 if dtype == FLOAT64 else FLOAT32
    real, form, width = computing.host.type, FORMATS[computing], 8 * computing.size
    limbs = _limbs(seed, offset, start, int(np.prod(shape)), width)
    bits = sum(limb << np.uint64(32 * place) for place, limb in enumerate(limbs))
    unit = (bits >> np.uint64(width - form.digits)).astype(real) * real(2.0**-form.digits)
    scale = 2 if high - low > form.largest else 1
    with np.errstate(all="ignore"):
        numbers = (real(low / scale) + unit * real(high / scale - low / scale)) * real(scale)
        return _clamp_and_round(dtype, numbers.reshape(shape), low, high)
