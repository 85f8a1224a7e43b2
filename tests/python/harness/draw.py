"""The source of every choice in a generated call."""

import math

import numpy as np

from harness import samples
from harness.values import Values


class Draw:
    """Structure comes from `random`, which Hypothesis can shrink; bulk data from one seed."""

    def __init__(self, random, shapes):
        self.random = random
        self.pick = random.choice
        self.integer = random.randint
        self.generator = np.random.default_rng(random.randint(0, 2**32))
        self._shapes = shapes

    def one_in(self, count):
        # The last outcome is the rare one, so that shrinking removes it.
        return self.integer(1, count) == count

    def shape(self, min_rank=0):
        shape = self._shapes(self.random)
        return shape + (1,) * (min_rank - len(shape))

    def broadcastable_to(self, shape):
        """Often `shape` itself; otherwise with leading dimensions dropped and some set to 1."""
        if not self.one_in(2):
            return shape
        kept = shape[self.integer(0, len(shape)) if self.one_in(2) else 0 :]
        return tuple(1 if self.one_in(2) else length for length in kept)

    def values(self, dtype, shape=()):
        style, special_share = self.integer(0, 41), self.pick((0, 0, 0.002, 0.1, 1))
        array = samples.sample(self.generator, dtype, math.prod(shape), style, special_share)
        return Values(dtype, array.reshape(shape))

    def indices(self, dtype, shape, limit, crowding=True):
        """Indices below `limit`: spread out, sorted, in sequence, or crowded onto a few places."""
        count = math.prod(shape)
        array = self.generator.integers(0, max(limit, 1), count)
        pattern = self.pick(("spread", "spread", "sorted", "sequence", "crowded"))
        if pattern == "sorted" and crowding:
            array.sort()
        elif pattern == "sequence" and crowding:
            array = np.arange(count) % max(limit, 1)
        elif pattern == "crowded" and crowding:
            array = array[array % 3 % max(count, 1)]
        return Values.of(dtype, array.reshape(shape))
