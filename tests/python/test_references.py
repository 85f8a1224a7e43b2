"""The references and the checker, against slower arithmetic that is plainly right."""

import math
from fractions import Fraction

import numpy as np
import pytest
import torch

from harness import philox
from harness.execution import Outcome
from harness.placement import place
from harness.samples import sample
from harness.values import FORMATS, HALVES, Values, every_value, zeros
from operators import OPERATORS, remainder
from operators.pytorch import from_torch, to_torch
from operators.renorm import renorm_call
from pyacl.dtypes import FLOAT32, FLOAT64, FLOATS, INT32, INT64


def samples(dtype, seed):
    generator = np.random.default_rng(seed)
    array = np.concatenate([sample(generator, dtype, 100, style, 0.2) for style in range(7)])
    return Values(dtype, generator.permutation(array))


def round_fraction(exact, dtype):
    form = FORMATS[dtype]
    magnitude = max(abs(exact), Fraction(form.smallest_normal))
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    exponent -= Fraction(2) ** exponent > magnitude
    unit = Fraction(2) ** (exponent + 1 - form.digits)
    rounded = round(exact / unit) * unit
    return float(rounded) if abs(rounded) <= form.largest else math.inf * (1 if exact > 0 else -1)


@pytest.mark.parametrize("target", FLOATS, ids=str)
@pytest.mark.parametrize("source", [FLOAT32, FLOAT64, INT32, INT64], ids=str)
def test_casts_round_once(source, target):
    values = samples(source, 1)
    for number, cast in zip(values.array.tolist(), values.to(target).array.tolist(), strict=True):
        if math.isfinite(number):
            assert cast == round_fraction(Fraction(number), target), number


@pytest.mark.parametrize("dtype", [*FLOATS, INT32, INT64], ids=str)
def test_remainder_is_that_of_fractions(dtype):
    dividends, divisors = samples(dtype, 2), samples(dtype, 3)
    with np.errstate(all="ignore"):
        results = remainder.formula(dividends, divisors).values
    for a, b, result in zip(
        *(v.array.tolist() for v in (dividends, divisors, results)), strict=True
    ):
        if math.isfinite(a) and math.isfinite(b) and b != 0:
            exact = Fraction(a) % Fraction(b)
            assert result == (round_fraction(exact, dtype) if dtype in FORMATS else exact), (a, b)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_remainder_is_pytorchs_at_ordinary_quotients(dtype):
    generator = np.random.default_rng(4)
    a, b = (Values.of(dtype, generator.uniform(-top, top, 10_000)) for top in (1000, 10))
    expected = from_torch(torch.remainder(to_torch(a), to_torch(b)))
    assert np.array_equal(remainder.formula(a, b).values.array, expected.array)


@pytest.mark.parametrize("p", [1, 2, 3])
def test_renorm_is_pytorchs_but_for_its_epsilon(p):
    values = Values.of(FLOAT32, np.random.default_rng(5).normal(size=(3, 4, 5)) * 2**40)
    ours = OPERATORS["Renorm"].reference(renorm_call(values, p, 1, 3 * 2**40)).values
    theirs = from_torch(torch.renorm(to_torch(values).double(), p, 1, 3 * 2**40))
    assert np.array_equal(ours.array, theirs.to(FLOAT32).array)


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_16_bit_values_have_pytorchs_bits(dtype):
    bits = torch.arange(2**16).to(torch.int16)
    expected = bits.view(getattr(torch, dtype.name)).float().numpy()
    assert np.array_equal(every_value(dtype).array, expected, equal_nan=True)


# Counter, key and result, from kat_vectors in Random123 1.14.
@pytest.mark.parametrize(
    "line",
    [
        "00000000 00000000 00000000 00000000 00000000 00000000 6627e8d5 e169c58d bc57ac4c 9b00dbd8",
        "ffffffff ffffffff ffffffff ffffffff ffffffff ffffffff 408f276d 41c83b0e a20bc7c6 6d5451fd",
        "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 d16cfe09 94fdcceb 5001e420 24126ea1",
    ],
    ids=["zeros", "ones", "pi"],
)
def test_philox_gives_the_published_answers(line):
    words = [int(word, 16) for word in line.split()]
    assert list(map(int, philox.philox(words[:4], words[4:6]))) == words[6:]


@pytest.mark.parametrize(("span", "width"), [(1000, 32), (2**48, 64), (2**64 - 1, 128)])
def test_random_integers_follow_the_documented_formulas(span, width):
    seed, offset, low, start = 2**40 + 7, 2**50 + 12, -(2**63), 2**40 + 5

    def halves(block):
        counter = (block % 2**32, block >> 32, offset % 2**32, offset >> 32)
        x = list(map(int, philox.philox(counter, (seed % 2**32, seed >> 32))))
        return x[0] + (x[1] << 32), x[2] + (x[3] << 32)

    def word(j):
        return halves(16 * (j // 32) + j % 16)[j % 32 >= 16]

    def bits(i):
        if width == 128:
            return halves(i)[0] + (halves(i)[1] << 64)
        return word(i) if width == 64 else (word(i // 2) >> 32 * (i % 2)) % 2**32

    drawn = philox.integers(INT64, (150,), low, low + span, seed, offset, start).values.array
    assert drawn.tolist() == [low + (bits(start + i) * span >> width) for i in range(150)]


@pytest.mark.parametrize(
    ("storage", "byte", "mask", "complaint"),
    [
        ("out", 0, 0x01, "elements are wrong"),
        ("out", 7, 0x80, "elements are wrong"),
        ("out", -1, 0x01, "stray writes"),
        ("out", 8, 0x01, "stray writes"),
        ("self", 0, 0x01, "stray writes"),
    ],
    ids=["last place", "sign of zero", "before the output", "after the output", "input"],
)
def test_the_checker_notices_one_flipped_bit(storage, byte, mask, complaint):
    case = place("Reciprocal", {"self": Values.of(FLOAT32, [4, np.inf]), "out": zeros(FLOAT32, 2)})
    expectation = OPERATORS["Reciprocal"].expectation(case)
    storages = {name: content.copy() for name, content in case.storages.items()}
    case.output.elements(storages)[...] = [0.25, 0]
    expectation.check(case, Outcome(storages))
    storages[storage][case.arguments[storage].first_byte + byte] ^= mask
    with pytest.raises(AssertionError, match=complaint):
        expectation.check(case, Outcome(storages))
