"""Dropout and the other operators that draw have the distributions that they promise.

Seeds are fixed, so each test passes or fails for good.
"""

import itertools

import numpy as np
import pytest
from scipy import stats

from harness.execution import execute
from harness.placement import place
from harness.values import Values, zeros
from operators.distributions import (
    dropout_call,
    multinomial_call,
    normal_call,
    randperm_call,
    seeding,
)
from pyacl.dtypes import BOOL, FLOAT32, FLOAT64, INT8, INT64
from test_random import COUNT, assert_equally_likely, assert_independent, assert_plausible

WEIGHTS = np.array([0, 3, 0.5, 0, 0, 1, 5.5, 0])


@pytest.fixture
def run(device):
    def output_of(operator, arguments, offset=0):
        case = place(operator, arguments | seeding(offset=offset))
        outcome = execute(device, case)
        assert outcome.error is None
        return case.output.read(outcome.storages).array

    return output_of


def assert_as_likely_as(categories, weights):
    observed, possible = np.bincount(categories, minlength=weights.size), weights > 0
    assert not observed[~possible].any()
    expected = weights[possible] / weights.sum() * categories.size
    assert_plausible(stats.chisquare(observed[possible], expected).pvalue)


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64], ids=str)
def test_normal_draws_are_normal_and_independent(run, dtype):
    drawn = run("InplaceNormal", normal_call(dtype, (COUNT,), -3.0, 2.5))
    shares = stats.norm.cdf(drawn.astype(np.float64), -3, 2.5)
    assert_plausible(stats.kstest(shares, "uniform").pvalue)
    assert_independent(shares[::2], shares[1::2])


@pytest.mark.parametrize("dtype", [INT8, INT64, BOOL], ids=str)
def test_normal_integers_are_the_float_draws_converted(run, dtype):
    floats, integers = (
        run("InplaceNormal", normal_call(each, (1000,), -3.0, 12.0)) for each in (FLOAT32, dtype)
    )
    assert np.array_equal(integers, floats.astype(dtype.host))


@pytest.mark.parametrize("chance", [0.001, 0.3, 0.99])
def test_bernoulli_draws_have_their_probability(run, chance):
    call = {"self": zeros(BOOL, COUNT), "prob": Values.of(FLOAT64, chance)}
    assert_as_likely_as(run("InplaceBernoulli", call), np.array([1 - chance, chance]))


@pytest.mark.parametrize("chance", [0.1, 0.5, 0.9])
def test_dropout_drops_independently_with_its_probability(run, chance):
    call = dropout_call(Values.of(FLOAT32, np.ones(128 * 2000)), chance, FLOAT32)
    kept = (run("DropoutV3", call) != 0).astype(int)
    odds = np.array([chance, 1 - chance])
    # Neighbours, and then elements that share a byte of the mask.
    for left, right in (kept.reshape(-1, 2).T, kept.reshape(2, -1)):
        assert_as_likely_as(2 * left + right, np.outer(odds, odds).ravel())


def test_each_randperm_is_equally_likely(run):
    numbers = {order: number for number, order in enumerate(itertools.permutations(range(4)))}
    orders = [run("Randperm", randperm_call(INT64, 4), 12 * call) for call in range(600)]
    assert_equally_likely([numbers[tuple(order)] for order in orders], len(numbers))


def test_multinomial_draws_follow_the_weights(run):
    call = multinomial_call(Values.of(FLOAT32, WEIGHTS), COUNT, True)
    assert_as_likely_as(run("Multinomial", call), WEIGHTS)


def test_a_second_multinomial_draw_follows_the_remaining_weights(run):
    rows = Values.of(FLOAT32, np.tile(WEIGHTS, (COUNT // 4, 1)))
    first, second = run("Multinomial", multinomial_call(rows, 2, False)).T
    pairs = np.outer(WEIGHTS / (WEIGHTS.sum() - WEIGHTS), WEIGHTS) * (1 - np.eye(WEIGHTS.size))
    assert_as_likely_as(first * WEIGHTS.size + second, pairs.ravel())


@pytest.mark.parametrize("replacement", [True, False])
def test_multinomial_picks_stay_in_range_whatever_the_weights(run, replacement):
    rows = np.random.default_rng(0).choice([np.nan, np.inf, -np.inf, -1, 0, 1], (500, 5))
    picks = run("Multinomial", multinomial_call(Values.of(FLOAT32, rows), 3, replacement))
    assert 0 <= picks.min() <= picks.max() < 5
