"""What the entries of reductions and order statistics share."""

from functools import partial

import numpy as np

from harness.entry import BadCall
from harness.values import Values, zeros
from operators.derived import derived
from operators.moving import counting
from operators.reductions import (
    draw_dims,
    reduced_shape,
    rows_of,
)
from pyacl.dtypes import ALL, COMPLEX, FLOAT32, FLOATS, INT64

REAL = tuple(dtype for dtype in ALL if dtype not in COMPLEX)


def reduced_rows(arguments, values=None):
    """A row for each result, and the shape of the results."""
    values, dims = values or arguments["self"], arguments.get("dim", ())
    dims = dims if isinstance(dims, tuple) else (dims,)
    return rows_of(values, dims), reduced_shape(values.shape, dims, arguments.get("keepDim", False))


def along_dims(draw, values):
    return {"self": values, "dim": draw_dims(draw, values.shape), "keepDim": draw.one_in(2)}


def small_numbers(draw, dtype, shape):
    """Exact in every dtype, as are their sums in float64. Floats have some NaNs."""
    numbers = draw.generator.integers(0, 9, shape)
    nans = (draw.generator.random(shape) < draw.pick((0, 0.1))) & (dtype in FLOATS)
    return Values.of(dtype, np.where(nans, np.nan, numbers))


CALL = {
    "self": counting(2, 3),
    **dict.fromkeys(("out", "valuesOut", "varOut", "stdOut", "meanOut"), counting(2, 1)),
    "indicesOut": zeros(INT64, 2, 1),
    **dict.fromkeys(("keepDim", "largest", "sorted"), True),
    **dict.fromkeys(("dim", "k", "correction"), 1),
    "dtype": FLOAT32,
}
BAD_DIM = BadCall("dim too high", ("dim",), CALL | {"dim": 2}, "2")
BAD_DIMS = BadCall("dim too high", ("dim",), CALL | {"dim": (2,)}, "2")
loose_entry = partial(derived, loose_shapes=True)
