"""What the entries of operators with windows share."""

import math

from harness.values import Values
from operators.moving import draw_images


def normal(generator, dtype, shape):
    return Values.of(dtype, generator.normal(size=shape))


def maybe_unbatched(shape):
    return shape[1:] if shape[0] == 1 else shape


def draw_sizes(draw, shape, rank):
    """New sizes for the last dimensions: often the same, or doubled. A large shape grows in one."""
    sizes = [
        draw.pick((length, 2 * length, *(draw.integer(1, 2 * length + 3) for _ in range(2))))
        for length in shape[-rank:]
    ]
    if math.prod(shape) < 1000:
        return tuple(sizes)
    longest = max(range(-rank, 0), key=shape.__getitem__)
    return tuple(sizes[d] if d == longest else min(sizes[d], shape[d]) for d in range(-rank, 0))


def draw_windows(draw, rank, dilates, longest=5):
    """A shape, and the size, stride, padding and dilation of windows that fit it."""
    shape = draw_images(draw, rank + 2)
    numbers = []
    for length in shape[2:]:
        size = length if length < 60 and draw.one_in(8) else min(draw.integer(1, longest), length)
        padding = draw.integer(0, size // 2) if size <= longest else 0
        dilation = draw.pick((1, 1, 2, 3)) if dilates else 1
        dilation = dilation if (size - 1) * dilation < length + 2 * padding else 1
        numbers.append((size, draw.pick((1, 2, 3, size)), padding, dilation))
    columns = zip(*numbers, strict=True)
    return maybe_unbatched(shape), *(each[:1] if len(set(each)) == 1 else each for each in columns)
