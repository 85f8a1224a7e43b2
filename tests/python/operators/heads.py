"""What attention's references share: the layouts, the sequences of a batch, and the band."""

import itertools

import numpy as np


def _axes(layout):
    """Where a layout has the dimensions of BNSD. One without a batch has a batch of 1 in front."""
    letters = layout.replace("H", "ND").replace("T", "S")
    return ["BNSD".index(letter) for letter in ("" if "B" in letters else "B") + letters]


def laid_out(layout, array):
    """From BNSD."""
    array = array.transpose(_axes(layout))
    if "H" in layout:
        return array.reshape(*array.shape[:2], array.shape[2] * array.shape[3])
    return array if "B" in layout else array[0]


def as_bnsd(layout, values, heads):
    array = values.array.astype(np.float64)
    if "H" in layout:
        array = array.reshape(*array.shape[:2], heads, array.shape[2] // heads)
    return (array if "B" in layout else array[None]).transpose(np.argsort(_axes(layout)))


def packed_rows(ends):
    """A slice for each sequence. Zeros at the end are empty ones."""
    return [slice(*pair) for pair in itertools.pairwise((0, *itertools.accumulate(ends, max)))]


def draw_ends(draw, count, rows):
    """Running totals, which may repeat, leave rows over, or end in zeros."""
    ends = sorted(draw.integer(0, rows) for _ in range(count))
    if not draw.one_in(3):
        ends[-1] = rows
    elif count > 1 and draw.one_in(2):
        ends[-1] = 0
    return tuple(ends)


def outside_band(mode, arguments, length, keys):
    """[length, keys]: what a sparse mode hides, whatever the mask holds."""
    ahead = np.arange(keys) - np.arange(length)[:, None] - (keys - length if mode > 2 else 0)
    if mode in (0, 4):
        return (ahead > arguments["nextTokens"]) | (-ahead > arguments["preTokens"])
    return (ahead > 0) & (mode != 1)
