"""A linear layer with a matrix for each group of rows: its arguments, and its reference."""

import numpy as np
from scipy import special

from harness.values import Values
from operators.moe import UNIT, AnyFault, numbers
from pyacl.dtypes import INT32, INT64, UINT64

ACTIVATIONS = {
    "none": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "gelu": lambda x: x * special.ndtr(x),
    "tanhgelu": lambda x: x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2,
    "fastgelu": lambda x: x * special.expit(1.702 * x),
    "silu": lambda x: x * special.expit(x),
}


def activated(name, x, error):
    """No slope exceeds 1.2, and each function is x times a factor that is within 8 roundings."""
    if name in ("none", "relu"):
        return ACTIVATIONS[name](x), error
    return ACTIVATIONS[name](x.astype(np.float64)), 1.2 * error + 8 * UNIT * np.abs(x)


def draw_scale(draw, dtype, *shape, size=2e-3):
    """A 64-bit scale has an f32, less 13 bits, in its low word, and an offset in bits 37 to 45."""
    if dtype is None:
        return None
    factors = draw.generator.uniform(-size, size, shape).astype(np.float32)
    if dtype not in (INT64, UINT64):
        return Values.of(dtype, factors)
    offsets = draw.generator.integers(-9, 10, shape) % 512
    return Values.of(dtype, factors.view(np.uint32) | offsets << 37 | 1 << 46)


def factors_of(scale):
    if scale.dtype.itemsize == 8:
        return (scale.astype(np.uint32) & 0xFFFFE000).view(np.float32)
    return scale.astype(np.float32)


def offsets_of(scale):
    if scale is None or scale.dtype.itemsize != 8:
        return np.float32(0)
    return ((scale.astype(np.int64) // 2**37 + 256) % 512 - 256).astype(np.float32)


def draw_layer(draw, types, names, groups, depth, width):
    """`names` are those of the weight, bias, scale, antiquantisation scale and offset."""
    weight, bias, scale, anti_scale, anti_offset = map(types.get, names)
    tensors = (
        numbers(draw, weight, *groups, depth, width),
        numbers(draw, bias, *groups, width),
        draw_scale(draw, scale, *groups, width),
        draw_scale(draw, anti_scale, *groups, width, size=0.02),
        numbers(draw, anti_offset, *groups, width),
    )
    return dict(zip(names, tensors, strict=True))


def byte_layer(x, weight, bias=None, scale=None, row_scale=None):
    """Exact sums, and then each step in f32. Returns the sums too."""
    sums = x.astype(np.float64) @ weight.astype(np.float64)
    if bias is not None and bias.dtype == INT32.host:
        sums, bias = sums + bias, None
    y = sums.astype(np.float32)
    if scale is not None:
        y = y * factors_of(scale)
    if row_scale is not None:
        y = y * row_scale[:, None]
    return (y if bias is None else y + bias.astype(np.float32)), sums


def float_layer(x, weight, bias=None, scale=None, offset=None, x_error=None):
    """The result, and a bound on its error."""
    x, weight = x.astype(np.float64), weight.astype(np.float64)
    bias, scale, offset = (
        default if each is None else each.astype(np.float64)
        for each, default in ((bias, 0), (scale, 1), (offset, 0))
    )
    magnitudes = (np.abs(weight) + np.abs(offset)) * np.abs(scale)
    error = (len(weight) + 4) * UNIT * (np.abs(x) @ magnitudes + np.abs(bias))
    if x_error is not None:
        error += x_error @ magnitudes
    return x @ ((weight + offset) * scale) + bias, error


def draw_ends(draw, groups, rows, uses_all=False):
    ends = np.sort(draw.generator.integers(0, rows + 1, groups))
    if uses_all or not draw.one_in(3):
        ends[-1] = rows
    return ends


def group_list(ends, list_type):
    counts = np.diff(ends, prepend=0)
    pairs = [(g, count) for g, count in enumerate(counts) if count] + [(0, 0)] * len(ends)
    return Values.of(INT64, (ends, counts, pairs[: len(ends)])[list_type])


def spans(listed, list_type, groups, rows):
    """Each group's slice, or a fault."""
    counts = np.diff(listed.array, prepend=0) if list_type == 0 else listed.array
    if list_type == 2:
        ids, sizes = listed.array.T
        if (ids >= groups).any() or (np.diff(ids[sizes > 0]) <= 0).any():
            return AnyFault()
        counts = np.bincount(ids, sizes, groups).astype(int)
    if (counts < 0).any() or counts.sum() > rows:
        return AnyFault()
    return [slice(end - count, end) for end, count in zip(counts.cumsum(), counts, strict=True)]


def byte_products(x, weight, scale, row_scale, slices):
    """Of stacked arrays. Rows after the last group are 0."""
    y = np.zeros((len(x), weight.shape[2]), np.float32)
    for g, rows in enumerate(slices):
        own = None if row_scale is None else row_scale[rows]
        y[rows], _ = byte_layer(x[rows], weight[g], None, scale[g], own)
    return y


def depth_products(x, weight, slices):
    """For each group, x's columns times the weight's rows, and the bounds on their errors."""
    products = [float_layer(x[:, part], weight[part]) for part in slices]
    return tuple(np.stack(each) for each in zip(*products, strict=True))
