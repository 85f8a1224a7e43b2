"""Random shapes. Each function takes a `random.Random`."""

import math

MAX_RANK = 8
NEAR_VECTOR_WIDTHS = [2**power + step for power in range(2, 10) for step in (-1, 0, 1)]
NEAR_TILE_SIZES = [2**power + step for power in range(10, 14) for step in (-1, 0, 1)]


def _short(random, rank, longest):
    return [random.randint(1, longest) for _ in range(rank)]


def _insert(random, shape, length):
    shape.insert(random.randint(0, len(shape)), length)
    return shape


_SMALL_KINDS = (
    lambda random: _short(random, random.randint(1, 3), 9),
    lambda random: [random.randint(1, 300)],
    lambda random: [random.choice(NEAR_VECTOR_WIDTHS + NEAR_TILE_SIZES)],
    lambda random: [random.choice(NEAR_VECTOR_WIDTHS), random.randint(1, 5)],
    lambda random: [random.randint(1, 70), random.randint(1, 70)],
    lambda random: _insert(random, _short(random, 2, 4), random.choice(NEAR_VECTOR_WIDTHS)),
    lambda random: _short(random, random.randint(4, MAX_RANK), 3),
    lambda random: _insert(random, _short(random, random.randint(0, 3), 4), 0),
    lambda random: [],
)


def small(random):
    """From 0-dim and empty up to a few thousand elements."""
    return tuple(random.choice(_SMALL_KINDS)(random))


def threaded(random):
    """Enough elements to cross tiles and to be shared between threads."""
    count = round(70_000 * (600 / 70) ** random.random())
    shape = []
    for _ in range(random.choice((0, 1, 1, 1, 2, 2, 3, MAX_RANK - 1))):
        length = random.choice((1, 2, 3, 4, 5, 7, 16, 33, 64, 257, 512, 1000))
        shape.append(length if math.prod(shape) * length * 8 < count else 1)
    return tuple(_insert(random, shape, -(-count // math.prod(shape))))


def body_and_tail(_random):
    """One plain shape that fills a few vectors and leaves a tail."""
    return (3, 45)
