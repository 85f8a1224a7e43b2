"""Random element values, in styles that reach both the fast and the slow paths of a kernel."""

from functools import cache

import numpy as np

from harness.values import FORMATS, Values, finite_range, make_complex
from pyacl.dtypes import BOOL, COMPLEX, COMPLEX64, FLOAT32, FLOAT64


def _signs(generator, count):
    return generator.integers(0, 2, count) * 2 - 1


def _any_bits(generator, dtype, count):
    return dtype.decode(np.frombuffer(generator.bytes(count * dtype.size), dtype.stored))


def _any_magnitude(generator, dtype, count):
    shifts = generator.integers(0, 8 * dtype.size, count).astype(dtype.host)
    return _any_bits(generator, dtype, count) >> shifts


FLOAT_STYLES = (
    lambda generator, _, count: generator.uniform(-1000, 1000, count),
    lambda generator, _, count: generator.uniform(-1, 1, count),
    lambda generator, _, count: generator.uniform(1, 100, count),
    lambda generator, _, count: generator.integers(-8, 9, count) / 2,
    # Long products of these neither vanish nor overflow.
    lambda generator, _, count: _signs(generator, count) * generator.uniform(0.97, 1.03, count),
    lambda generator, _, count: _signs(generator, count) * 2 ** generator.uniform(-30, 30, count),
    _any_bits,
)

INTEGER_STYLES = (
    lambda generator, _, count: generator.integers(-1000, 1000, count),
    lambda generator, _, count: generator.integers(1, 100, count),
    # Long products of odd numbers do not wrap to zero.
    lambda generator, _, count: generator.integers(-5, 5, count) * 2 + 1,
    lambda generator, _, count: generator.integers(-(10**9), 10**9, count),
    _any_magnitude,
    _any_bits,
)


@cache
def special_values(dtype):
    """The edges of a real type, and values that come out wrong if rounded twice."""
    if dtype in FORMATS:
        form = FORMATS[dtype]
        edges = [0.0, 0.5, 1.0, 3.0, np.inf, np.nan, 2.0**form.digits, 2.0**31, 2.0**63]
        edges += [form.smallest, form.smallest_normal - form.smallest, form.smallest_normal]
        edges += [form.largest, 65504.0, 65520.0, 1 + 2**-11 + 2**-40, 1 + 2**-8 + 2**-40]
        return Values.of(dtype, edges + [-edge for edge in edges]).array
    lowest, highest = finite_range(dtype)
    edges = [0, 1, 2, 2049, 2**24 + 1, 2**31, 2**32 + 1, 2**53 + 1, highest - 1, highest]
    edges += [2**30 + 2**22 + 1, 2**60 + 2**52 + 1, 2**60 + 2**36 + 1]
    edges += [-edge for edge in edges] + [lowest]
    return np.array([edge for edge in edges if lowest <= edge <= highest], dtype.host)


def sample(generator, dtype, count, style, special_share):
    """`count` values in the given style (any number), with a share of special ones mixed in."""
    if dtype == BOOL:
        return generator.random(count) < (0.5, 0.05, 0.95)[style % 3]
    if dtype in COMPLEX:
        part = FLOAT32 if dtype == COMPLEX64 else FLOAT64
        return make_complex(*(sample(generator, part, count, style, special_share) for _ in "ri"))
    styles = FLOAT_STYLES if dtype in FORMATS else INTEGER_STYLES
    array = Values.of(dtype, styles[style % len(styles)](generator, dtype, count)).array
    if special_share:
        chosen = np.flatnonzero(generator.random(count) < special_share)
        array[chosen] = generator.choice(special_values(dtype), chosen.size)
    return array
