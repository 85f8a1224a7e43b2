"""Products, spreads, histograms and other reductions of more than one pass."""

import itertools
from functools import partial

import numpy as np
import torch

from harness.entry import BadCall
from harness.expectations import Fault
from harness.values import FORMATS, Exact, Values, zeros
from operators.bounds import moderate, near, roundoff, sum_error
from operators.derived import INDEX_TYPES, alike, derived
from operators.moving import counting, draw_dim
from operators.reduced import (
    BAD_DIM,
    BAD_DIMS,
    CALL,
    REAL,
    along_dims,
    loose_entry,
    reduced_rows,
    small_numbers,
)
from pyacl.dtypes import ALL, BOOL, COMPLEX, FLOAT32, FLOAT64, FLOATS, INT64, SIGNED, UINT8


def _generate_product(draw, types, along_one):
    shape = draw.shape()
    # No order of these leaves the range.
    factors = draw.generator.uniform(1, 1.0001, shape)
    factors = np.where(draw.generator.random(shape) * factors.size < 4, 3, factors)
    if all(dtype.host.kind in "if" for dtype in types.values()):
        factors = factors * draw.generator.choice((1, -1), shape)
    if types["self"] in COMPLEX:
        factors = factors * np.exp(1j * draw.generator.uniform(0, 7, shape))
    along = {"dim": draw_dim(draw, len(shape)), "keepDim": draw.one_in(2)} if along_one else {}
    return {"self": Values.of(types["self"], factors), "dtype": types["out"]} | along


def _product(arguments):
    dtype = arguments["dtype"]
    rows, shape = reduced_rows(arguments, arguments["self"].to(dtype))
    if dtype == BOOL:
        return Values.of(dtype, rows.all(1).reshape(shape))
    if dtype not in FORMATS:
        return Values.of(dtype, rows.astype(np.uint64).prod(1).reshape(shape))
    if dtype in COMPLEX:
        # Each complex product is off by less than three roundings.
        exact = rows.astype(np.clongdouble).prod(1).reshape(shape)
        return near(dtype, exact, 3 * rows.shape[1] * roundoff(FLOAT64) * np.abs(exact))
    exact = rows.astype(Exact).prod(1).reshape(shape)
    return near(dtype, exact, rows.shape[1] * roundoff(FLOAT64) * np.abs(exact))


def _generate_spread(draw, types):
    values = moderate(draw.values(types["self"], draw.shape()), 1e15)
    return along_dims(draw, values) | {"correction": draw.pick((1, 1, 0, 3, -1))}


def _spread(output, arguments, squares):
    rows, shape = reduced_rows(arguments)
    rows, count, dtype = rows.astype(Exact), rows.shape[1], arguments[output].dtype
    mean, divisor = rows.sum(1) / count, Exact(max(count - arguments["correction"], 0))
    mean_error = sum_error(count + 1) * np.abs(rows).sum(1) / max(count, 1)
    exact = np.sqrt(((rows - mean[:, None]) ** 2).sum(1) / divisor)
    # Each deviation is rounded once, and all share the error of the mean.
    relative = 4 * roundoff(arguments["self"].dtype) + sum_error(count)
    error = exact * relative + mean_error * np.sqrt(count / divisor)
    if squares:
        exact, error = exact**2, error * (2 * exact + error)
    return {
        output: near(dtype, exact.reshape(shape), error.reshape(shape)),
        "meanOut": near(dtype, mean.reshape(shape), mean_error.reshape(shape)),
    }


def _generate_log_sum(draw, types):
    return along_dims(draw, moderate(draw.values(types["self"], draw.shape()), 1e15))


def _log_sum(arguments):
    (rows, shape), dtype = reduced_rows(arguments), arguments["out"].dtype
    exact = torch.from_numpy(np.array(rows, np.float64)).logsumexp(1).numpy().reshape(shape)
    unit = roundoff(FLOAT64 if FLOAT64 in (dtype, arguments["self"].dtype) else FLOAT32)
    # Relative errors of the sum are absolute ones of its logarithm.
    error = (64 + 4 * np.abs(exact)) * unit + 2 * sum_error(rows.shape[1])
    return near(dtype, exact, error)


def _total(dtype, terms, axis):
    terms = Values.of(dtype, terms).array
    return terms.sum(axis, np.float64 if dtype in FLOATS else np.int64)


def _generate_nansum(draw, types):
    values = small_numbers(draw, types["self"], draw.shape())
    return along_dims(draw, values) | {"dtype": types["out"]}


def _nansum(arguments):
    (rows, shape), dtype = reduced_rows(arguments), arguments["dtype"]
    return Values.of(dtype, _total(dtype, np.nan_to_num(rows), 1).reshape(shape))


def _generate_trace(draw, types):
    return {"self": draw.indices(types["self"], (draw.integer(0, 70), draw.integer(0, 70)), 9)}


def _trace(arguments):
    dtype = arguments["out"].dtype
    terms = arguments["self"].to(dtype).array.diagonal().real
    return Values.of(dtype, terms.astype(np.int64).sum())


def _generate_bincount(draw, types):
    shape, weights = (int(np.prod(draw.shape())),), types.get("weightsOptional")
    return {
        "self": draw.indices(types["self"], shape, 20),
        "weightsOptional": weights and draw.indices(weights, shape, 3),
        "minlength": draw.pick((20, 23)),
    }


def _bincount(arguments):
    self, weights, length = (arguments[name] for name in ("self", "weightsOptional", "minlength"))
    return Fault.find(self, length) or Values.of(
        arguments["out"].dtype, np.bincount(self.array, weights and weights.array, length)
    )


def _uncountable_numbers():
    for dtype, bad in itertools.product(SIGNED, (-1, 3)):
        yield {"self": Values.of(dtype, [2, bad]), "minlength": 3, "out": zeros(INT64, 3)}


def _bincount_signatures():
    for self, weights, out in itertools.product(ALL, (None, *ALL), ALL):
        yield {"self": self, "out": out} | ({"weightsOptional": weights} if weights else {})


def _generate_histogram(draw, types):
    return {
        "self": small_numbers(draw, types["self"], draw.shape()),
        "bins": draw.pick((1, 3, 7, 100)),
        "min": Values.of(types["min"], 0 if types["max"] == BOOL else draw.integer(0, 1)),
        "max": Values.of(types["max"], draw.pick((5, 8))),
    }


def _histogram(arguments):
    low, high = (int(arguments[name].item()) for name in ("min", "max"))
    x, bins = arguments["self"].array.astype(np.float64), arguments["bins"]
    places = (x[(x >= low) & (x <= high)].astype(np.int64) - low) * bins // (high - low)
    return Values.of(arguments["out"].dtype, np.bincount(places.clip(max=bins - 1), None, bins))


_NO_RANGE = CALL | {"bins": 2, "min": counting(), "max": counting(), "out": counting(2)}


ENTRIES = [
    *(
        loose_entry(
            name,
            lambda types: types["self"] in REAL or types["out"] in COMPLEX,
            partial(_generate_product, along_one=name == "ProdDim"),
            _product,
            [BAD_DIM, BadCall("another dtype", ("dtype",), CALL | {"dtype": FLOAT64})],
        )
        for name in ("Prod", "ProdDim")
    ),
    *(
        loose_entry(
            name,
            lambda types, output=output: (
                types["self"] in FLOATS and alike(output, "meanOut", among=FLOATS)(types)
            ),
            _generate_spread,
            partial(_spread, output, squares=name.startswith("Var")),
            [BAD_DIMS],
        )
        for name, output in (
            ("VarCorrection", "out"),
            ("VarMean", "varOut"),
            ("Std", "out"),
            ("StdMeanCorrection", "stdOut"),
        )
    ),
    loose_entry(
        "LogSumExp",
        lambda types: types["self"] in REAL and types["out"] in FLOATS,
        _generate_log_sum,
        _log_sum,
        [BAD_DIMS],
        same_bits_everywhere=False,
    ),
    loose_entry(
        "ReduceNansum",
        lambda types: types["self"] in REAL and types["out"] in REAL,
        _generate_nansum,
        _nansum,
        [BAD_DIMS],
    ),
    loose_entry(
        "Trace",
        lambda types: types["self"] in REAL or types["out"] in COMPLEX,
        _generate_trace,
        _trace,
        [BadCall("a vector", ("self",), {"self": counting(3), "out": counting()})],
    ),
    derived(
        "Bincount",
        lambda types: (
            types["self"] in (*SIGNED, UINT8)
            and types.get("weightsOptional", BOOL) in REAL
            and types["out"] in (*INDEX_TYPES, *FLOATS)
        ),
        _generate_bincount,
        _bincount,
        [
            BadCall(
                "too short", ("out",), {"self": zeros(INT64, 2), "minlength": 3, "out": counting(2)}
            )
        ],
        _uncountable_numbers,
        candidates=_bincount_signatures,
        free_shapes=True,
    ),
    derived(
        "Histc",
        lambda types: (
            all(types[name] in (*SIGNED, UINT8, *FLOATS) for name in ("self", "out"))
            and all(types[name] in REAL for name in ("min", "max"))
        ),
        _generate_histogram,
        _histogram,
        [
            BadCall("no bins", ("bins",), _NO_RANGE | {"bins": 0}),
            BadCall("no range", ("min",), _NO_RANGE),
        ],
    ),
]
