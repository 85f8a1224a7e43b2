"""The random operators: values that must never change, and the quality of the numbers.

Seeds are fixed, so each statistical test passes or fails for good.
"""

import numpy as np
import pytest
from scipy import stats

from harness.execution import execute
from harness.placement import place
from harness.values import FORMATS, every_value
from operators.random import fill_call
from pyacl.dtypes import (
    BFLOAT16,
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
)

COUNT = 200_000
# The chance that a perfect generator would fail one comparison.
SIGNIFICANCE = 1e-5
# One call for each width of the stream, and for each way to make reals.
STREAMS = {
    "32 bits": ("InplaceRandom", INT32, 0, 2**16),
    "64 bits": ("InplaceRandom", INT64, 0, 10**12),
    "128 bits": ("InplaceRandom", INT64, 0, 3 * 2**61),
    "float32": ("InplaceUniform", FLOAT32, 0.0, 1.0),
    "float64": ("InplaceUniform", FLOAT64, 0.0, 1.0),
}
each_stream = pytest.mark.parametrize("stream", STREAMS)

# Elements 0, 1, 37 and 1000, with seed 2^32 + 5 and offset 2^40 + 12.
GOLDEN = {
    "32 bits": [61396, 60549, 35322, 58967],
    "64 bits": [923916031358, 697760987499, 958034748208, 208866413170],
    "128 bits": [1926096706884051166, 800591821654576679, 5948920628417618062, 4958219750645491955],
    "float32": [0.9368302226066589, 0.9239159822463989, 0.5389730930328369, 0.8997779488563538],
    "float64": [0.9239160313589568, 0.697760987499026, 0.9580347482081951, 0.20886641317036891],
}


@pytest.fixture
def fill(device):
    def run(operator, dtype, low, high, seed=1, offset=0, count=COUNT):
        case = place(operator, fill_call(dtype, (count,), low, high, seed, offset))
        outcome = execute(device, case)
        assert outcome.error is None
        return case.output.read(outcome.storages).array

    return run


@pytest.fixture
def fractions(fill, stream):
    """Draws from one of STREAMS, scaled to [0, 1)."""
    return lambda **options: fill(*STREAMS[stream], **options) / np.float64(STREAMS[stream][3])


def assert_plausible(p_value):
    # A fit that is too good would show a pattern as well.
    assert SIGNIFICANCE / 2 < p_value < 1 - SIGNIFICANCE / 2


def assert_equally_likely(categories, count):
    observed = np.bincount(categories, minlength=count)
    assert observed.size == count
    assert_plausible(stats.chisquare(observed).pvalue)


def assert_independent(left, right):
    assert_plausible(stats.pearsonr(left, right).pvalue)
    assert_equally_likely((left * 16).astype(int) * 16 + (right * 16).astype(int), 256)


@each_stream
def test_the_stream_never_changes(fill, stream):
    drawn = fill(*STREAMS[stream], seed=2**32 + 5, offset=2**40 + 12, count=1001)
    assert drawn[[0, 1, 37, 1000]].tolist() == GOLDEN[stream]


@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [
        (BOOL, 0, 2),
        (UINT8, 0, 256),
        (INT8, -128, 128),
        (INT16, -3, 4),
        (INT32, 2**31 - 1000, 2**31),
        (INT64, -(2**63), -(2**63) + 37),
        (FLOAT16, -2048, 2049),
        (BFLOAT16, -256, 257),
        (FLOAT32, 2**24 - 100, 2**24 + 1),
        (FLOAT64, -10, 10),
    ],
    ids=str,
)
def test_each_integer_is_equally_likely(fill, dtype, low, high):
    drawn = fill("InplaceRandom", dtype, low, high).astype(np.int64) - low
    assert (drawn.min(), drawn.max()) == (0, high - low - 1)
    assert_equally_likely(drawn, high - low)


@pytest.mark.parametrize(
    ("dtype", "highest"),
    [(BOOL, 1), (INT8, 127), (UINT8, 255), (BFLOAT16, 256), (FLOAT16, 2048)],
    ids=str,
)
def test_the_default_range_includes_both_ends(fill, dtype, highest):
    drawn = fill("InplaceRandomWithoutFromTo", dtype, None, None).astype(np.int64)
    assert (drawn.min(), drawn.max()) == (0, highest)
    assert_equally_likely(drawn, highest + 1)


@pytest.mark.parametrize("span", [3 * 2**15, 3 * 2**30, 3 * 2**46, 3 * 2**62])
def test_a_range_that_divides_no_power_of_two_shows_no_bias(fill, span):
    # Too few bits favour one third of such a range, or one residue.
    low = -(2**63)
    drawn = fill("InplaceRandom", INT64, low, low + span).view(np.uint64) - np.uint64(2**63)
    assert_equally_likely((drawn // np.uint64(span // 3)).astype(int), 3)
    assert_equally_likely((drawn % np.uint64(3)).astype(int), 3)


@pytest.mark.parametrize(
    ("operator", "dtype", "low", "high", "bits"),
    [
        ("InplaceRandom", INT64, 0, 2**32, 32),
        ("InplaceRandom", INT64, 0, 2**48, 48),
        ("InplaceRandom", INT64, -(2**63), 2**63 - 1, 64),
        ("InplaceRandomWithoutFromTo", INT32, None, None, 31),
        ("InplaceRandomWithoutFromTo", INT64, None, None, 63),
    ],
    ids=str,
)
def test_every_bit_of_a_wide_range_is_balanced(fill, operator, dtype, low, high, bits):
    drawn = fill(operator, dtype, low, high).astype(np.int64)
    ones = np.array([np.count_nonzero(drawn >> bit & 1) for bit in range(64)])
    assert not ones[bits:].any()
    assert np.abs(ones[:bits] - COUNT / 2).max() < stats.norm.isf(SIGNIFICANCE / 2) * COUNT**0.5 / 2


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64], ids=str)
@pytest.mark.parametrize("ends", [(0.0, 1.0), (-7.5, 300.0), None], ids=str)
def test_reals_pass_kolmogorov_smirnov(fill, dtype, ends):
    low, high = ends or (-FORMATS[dtype].largest, FORMATS[dtype].largest)
    drawn = fill("InplaceUniform", dtype, low, high).astype(np.float64)
    assert low <= drawn.min() <= drawn.max() < high
    assert_plausible(stats.kstest((drawn / 2 - low / 2) / (high / 2 - low / 2), "uniform").pvalue)


@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16], ids=str)
def test_a_16_bit_real_is_as_likely_as_the_reals_that_round_to_it(fill, dtype):
    values = every_value(dtype).array
    values = values[(values >= 1) & (values < 4)].astype(np.float64)
    borders = np.concatenate([[1], (values[:-1] + values[1:]) / 2, [4]])
    observed, _ = np.histogram(fill("InplaceUniform", dtype, 1.0, 4.0).astype(float), borders)
    assert_plausible(stats.chisquare(observed, np.diff(borders) / 3 * COUNT).pvalue)


@each_stream
def test_neighbours_are_independent(fractions):
    drawn = fractions()
    # The lags at which elements share a word, a block or a group.
    for lag in (1, 2, 16, 32, 64):
        left, right = drawn[: COUNT // 128 * 128].reshape(-1, 2, lag).transpose(1, 0, 2)
        assert_independent(left.ravel(), right.ravel())


@each_stream
@pytest.mark.parametrize(
    "other",
    [{"offset": 12}, {"offset": 1}, {"offset": 2**32}, {"seed": 2}, {"seed": 2**32 + 1}],
    ids=str,
)
def test_other_offsets_and_seeds_are_independent(fractions, other):
    assert_independent(fractions(), fractions(**other))


def test_calls_12_offsets_apart_share_no_numbers(fill):
    calls = [fill(*STREAMS["128 bits"], offset=12 * n, count=20_000) for n in range(10)]
    assert np.unique(calls).size == 10 * 20_000


@each_stream
@pytest.mark.parametrize(("varied", "step"), [("offset", 12), ("seed", 1)])
def test_the_first_elements_of_successive_calls_are_uniform(fractions, varied, step):
    firsts = [fractions(**{varied: step * n}, count=1)[0] for n in range(300)]
    assert_plausible(stats.kstest(firsts, "uniform").pvalue)
