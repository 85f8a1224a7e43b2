"""For the entries of quantising operators: int4 words, rounding, and errors carried along."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from harness.entry import BadCall, Operator
from harness.expectations import Result, _surviving_positions
from harness.values import Values, zeros
from operators.bounds import near
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT8, INT32

HALVES = (FLOAT16, BFLOAT16)
SINGLES = (FLOAT32, *HALVES)
CODES = (INT8, INT32)
ROUNDOFF = 2.0**-24


def entry(name, dtypes, generate, reference, bad_calls, rule=lambda _: True, **more):
    """`dtypes` has each tensor's, with None last if it may be absent. `rule` says which mix."""

    def candidates():
        for mix in itertools.product(*dtypes.values()):
            yield {name: dtype for name, dtype in zip(dtypes, mix, strict=True) if dtype}

    def accepts(types):
        return all(types.get(name) in dtypes[name] for name in dtypes) and rule(types)

    return Operator(name, accepts, generate, reference, bad_calls, candidates=candidates, **more)


def alike(*names):
    """The rule that those of these tensors which are present have one dtype."""
    return lambda types: len({types[name] for name in names if name in types}) <= 1


def bad_calls_from(call):
    def bad(label, name, value, seen=None, **others):
        return BadCall(label, (name,), call | {name: value} | others, seen)

    return bad


def drawn(make, types, **shapes):
    """make(dtype, shape) for each of these tensors that the signature has."""
    return {name: make(types[name], shape) for name, shape in shapes.items() if name in types}


def tame(draw, low=-2.0, high=2.0):
    """Makes values from which nothing overflows or vanishes. Integers span 50 times the range."""

    def make(dtype, shape):
        factor = 1 if dtype in SINGLES else 50
        return Values.of(dtype, factor * draw.generator.uniform(low, high, shape))

    return make


def singles(call, name, default=None):
    return call[name].array.astype(np.float32) if call.get(name) else default


def per_element(dtype):
    return 8 if dtype == INT32 else 1


def fitting(shape, count):
    """The shape with a last size that fills elements of `count` numbers."""
    return (*shape[:-1], -(-shape[-1] // count) * count) if count > 1 else shape


def empty_codes(dtype, shape, count=None):
    count = count or per_element(dtype)
    return zeros(dtype, *(shape if count == 1 else (*shape[:-1], shape[-1] // count)))


def unpacked(words, axis=-1):
    """The int4 of an integer array, whose lowest bits come first along `axis`."""
    words, count = np.moveaxis(words, axis, -1), 2 * words.itemsize
    fields = (words[..., None].astype(np.int64) >> 4 * np.arange(count)) & 15
    numbers = np.where(fields < 8, fields, fields - 16)
    return np.moveaxis(numbers.reshape(*words.shape[:-1], words.shape[-1] * count), -1, axis)


def draw_ends(draw, dtype, rows):
    """Where each of a few groups ends. Some may be empty."""
    inner = draw.generator.integers(0, rows + 1, draw.integer(0, 4))
    return Values.of(dtype, [*sorted(inner), rows])


def for_each_row(table, ends, shape):
    """Each row's part of a table with a row for each group. The last group takes what is left."""
    rows = math.prod(shape[:-1])
    starts = [0, *(() if ends is None else ends[:-1])]
    table = table.reshape(len(starts), table.size // len(starts))
    chosen = np.empty((rows, table.shape[1]), table.dtype)
    for start, values in zip(starts, table, strict=True):
        chosen[start:] = values
    return chosen.reshape(*shape[:-1], table.shape[1])


def rounded(numbers, lowest, highest):
    return np.rint(np.nan_to_num(np.asarray(numbers, np.float64)).clip(lowest, highest))


def highest_code(count):
    return 127 if count == 1 else 7


@dataclass(frozen=True)
class Codes:
    """Like a Result, for int8 or int4 that round what is within `error` of `exact`."""

    exact: np.ndarray
    per_element: int
    error: object = 0

    def check_output(self, case, outcome, view):
        stored, highest = view.read(outcome.storages).array, highest_code(self.per_element)
        actual = stored if self.per_element == 1 else unpacked(stored)
        assert actual.shape == np.shape(self.exact), case
        low, high = (
            rounded(self.exact + sign * self.error, -highest - 1, highest).reshape(
                -1, self.per_element
            )[_surviving_positions(view)]
            for sign in (-1, 1)
        )
        actual, low, high = actual.ravel(), low.ravel(), high.ravel()
        wrong = np.flatnonzero((actual < low) | (actual > high))[:5]
        assert wrong.size == 0, f"{actual[wrong]} at {wrong}, not {low[wrong]}, in {case}"


def all_zero(like):
    return Result(zeros(like.dtype, *like.shape))


@dataclass(frozen=True)
class Bounded:
    """Exact numbers, and how far those that were computed in float32 may be from them."""

    exact: np.ndarray
    error: np.ndarray

    @classmethod
    def after_rounding(cls, exact, error):
        return cls(exact, error + ROUNDOFF * (np.abs(exact) + error))

    def times(self, factor):
        if factor is None:
            return self
        return self.after_rounding(self.exact * factor, self.error * np.abs(factor))

    def over(self, divisor):
        return self if divisor is None else self.times(1 / divisor.astype(np.float64))

    def plus(self, term):
        return self if term is None else self.after_rounding(self.exact + term, self.error)

    def codes(self, count):
        return Codes(self.exact, count, self.error)

    def dynamic(self, count, rank=1, share=1.0, gives_multiplier=False):
        """The codes and the scales of rows that are the last `rank` dimensions."""
        room, axes = highest_code(count) * share, tuple(range(-rank, 0))
        top, slack = (
            each.max(axes, keepdims=True, initial=0) for each in (np.abs(self.exact), self.error)
        )
        # The largest magnitude's own error, and the roundings of the room and the quotient.
        relative = np.where(slack > 0, slack / np.maximum(top - slack, 1e-300), 0) + 3 * ROUNDOFF
        factor = np.where(top > 0, room / top, 0)
        error = (self.error + (np.abs(self.exact) + self.error) * relative) * factor
        codes = self.after_rounding(self.exact * factor, error).codes(count)
        scale = room / top if gives_multiplier and self.exact.size else top / room
        return codes, near(FLOAT32, scale.squeeze(axes), (scale * relative).squeeze(axes))
