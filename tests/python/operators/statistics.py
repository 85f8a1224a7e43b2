"""Truth values, products, spreads, and elements by their place in the order."""

import itertools
from functools import partial

import numpy as np
import torch

from harness.entry import BadCall
from harness.expectations import Fault, Result
from harness.values import FORMATS, Exact, Values, zeros
from operators.bounds import moderate, near, roundoff, sum_error
from operators.derived import INDEX_TYPES, Prefix, alike, derived
from operators.moving import counting, draw_dim
from operators.pytorch import promote_tensors, promote_with_scalar
from operators.reductions import (
    ORDERED,
    comparable,
    draw_dims,
    reduced_shape,
    rows_of,
    with_elements,
)
from pyacl.dtypes import ALL, BOOL, COMPLEX, FLOAT32, FLOAT64, FLOATS, INT32, INT64, SIGNED, UINT8

_REAL = tuple(dtype for dtype in ALL if dtype not in COMPLEX)


def _rows(arguments, values=None):
    """A row for each result, and the shape of the results."""
    values, dims = values or arguments["self"], arguments.get("dim", ())
    dims = dims if isinstance(dims, tuple) else (dims,)
    return rows_of(values, dims), reduced_shape(values.shape, dims, arguments.get("keepDim", False))


def _along_dims(draw, values):
    return {"self": values, "dim": draw_dims(draw, values.shape), "keepDim": draw.one_in(2)}


def _generate_truth(draw, types):
    values = draw.values(types["self"], draw.shape())
    kept = draw.generator.random(values.shape) < draw.pick((0, 0.01, 0.5, 0.99, 1))
    array = np.where(kept, values.array, zeros(values.dtype).array)
    return _along_dims(draw, Values(values.dtype, array))


def _truth(function, arguments):
    rows, shape = _rows(arguments)
    return Values.of(arguments["out"].dtype, function(rows != 0, 1).reshape(shape))


def _generate_equal(draw, types):
    numbers = draw.generator.integers(0, 2, draw.shape())
    others = np.array(numbers, complex)
    if others.size and draw.one_in(2):
        others.flat[draw.integer(0, others.size - 1)] = draw.pick((0, 1, 1j))
    others = others.reshape(-1) if draw.one_in(9) else others
    return {"self": Values.of(types["self"], numbers), "other": Values.of(types["other"], others)}


def _equal(arguments):
    is_equal = np.array_equal(arguments["self"].array, arguments["other"].array)
    return Values.of(arguments["out"].dtype, is_equal)


def _hard_equals():
    for pair in ((np.nan, np.nan), (0.0, -0.0), (np.inf, np.inf)):
        self, other = (Values.of(FLOAT32, [1, number]) for number in pair)
        yield {"self": self, "other": other, "out": zeros(BOOL)}


def _membership(name, tensor, scalar, combine):
    def generate(draw, types):
        return {
            tensor: draw.indices(types[tensor], draw.shape(), 5),
            scalar: Values.of(types[scalar], draw.pick((0, 1, 2.5, 4, 257))),
            "assumeUnique": draw.one_in(2),
            "invert": draw.one_in(2),
        }

    def reference(arguments):
        dtype = promote_with_scalar(arguments[tensor].dtype, arguments[scalar].dtype)
        a, b = (arguments[key].to(dtype if dtype in FLOATS else INT64) for key in (tensor, scalar))
        return Values.of(BOOL, combine(a.array == b.array) != arguments["invert"])

    def accepts(types):
        return types["out"] == BOOL and types[tensor] in _REAL and types[scalar] in _REAL

    return derived(name, accepts, generate, reference, loose_shapes=combine is np.any)


def _generate_product(draw, types, along_one):
    shape = draw.shape()
    # No order of these leaves the range.
    factors = draw.generator.uniform(1, 1.0001, shape)
    factors = np.where(draw.generator.random(shape) * factors.size < 4, 3, factors)
    if all(dtype.host.kind in "if" for dtype in types.values()):
        factors = factors * draw.generator.choice((1, -1), shape)
    along = {"dim": draw_dim(draw, len(shape)), "keepDim": draw.one_in(2)} if along_one else {}
    return {"self": Values.of(types["self"], factors), "dtype": types["out"]} | along


def _product(arguments):
    dtype = arguments["dtype"]
    rows, shape = _rows(arguments, arguments["self"].to(dtype))
    if dtype == BOOL:
        return Values.of(dtype, rows.all(1).reshape(shape))
    if dtype not in FORMATS:
        return Values.of(dtype, rows.astype(np.uint64).prod(1).reshape(shape))
    exact = rows.astype(Exact).prod(1).reshape(shape)
    return near(dtype, exact, rows.shape[1] * roundoff(FLOAT64) * np.abs(exact))


def _generate_spread(draw, types):
    values = moderate(draw.values(types["self"], draw.shape()), 1e15)
    return _along_dims(draw, values) | {"correction": draw.pick((1, 1, 0, 3, -1))}


def _spread(output, arguments, squares):
    rows, shape = _rows(arguments)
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


def _generate_lines(draw, types, lowest_k=1):
    shape = draw.shape()
    dim = draw_dim(draw, len(shape))
    values = draw.values(types["self"], with_elements(shape, (dim,)))
    length = values.shape[dim] if shape else 1
    k = draw.pick((1, min(3, length), length // 17 + 1, draw.integer(lowest_k, length), length))
    flags = {name: draw.one_in(2) for name in ("keepDim", "largest", "sorted")}
    return {"self": values, "dim": dim, "k": k if shape else 1} | flags


def _picked(choose, arguments):
    """choose(keys, arguments) gives a position for each row of keys."""
    rows, shape = _rows(arguments)
    dtype = arguments["self"].dtype
    positions = choose(comparable(dtype, rows), arguments).numpy()
    values = Values(dtype, rows[np.arange(len(rows)), positions].reshape(shape))
    if "indicesOut" not in arguments:
        return values
    indices = Values.of(arguments["indicesOut"].dtype, positions.reshape(shape))
    return {"valuesOut": values, "indicesOut": indices}


def _top_k(arguments):
    values, dim = arguments["self"], arguments["dim"]
    keys = comparable(values.dtype, values.array)
    order = keys.argsort(dim=dim, descending=arguments["largest"], stable=True)
    order = (order.narrow(dim, 0, arguments["k"]) if values.shape else order).numpy()
    chosen = np.take_along_axis(values.array, order, dim) if values.shape else values.array
    return {
        "valuesOut": Values(values.dtype, chosen),
        "indicesOut": Values.of(arguments["indicesOut"].dtype, order),
    }


def _kth(keys, arguments):
    return keys.argsort(dim=1, stable=True)[:, arguments["k"] - 1]


def _median(keys, _, passes_nans):
    nans, length = keys.isnan().sum(1), keys.shape[1]
    place = (length - nans - 1).clamp(min=0) // 2
    if passes_nans:
        place = torch.where(nans > 0, length - nans, place)
    return keys.argsort(dim=1, stable=True).gather(1, place[:, None])[:, 0]


def _generate_whole(draw, types):
    return {"self": draw.values(types["self"], with_elements(draw.shape(), ()))}


def _generate_extremes(draw, types):
    shape = draw.shape()
    dims = draw_dims(draw, shape)
    values = draw.values(types["self"], with_elements(shape, dims))
    return {"self": values, "dim": dims, "keepDim": draw.one_in(2)}


def _extremes(arguments):
    rows, shape = _rows(arguments)
    dtype = arguments["self"].dtype
    # Either zero may come out.
    tolerance = Exact(2) ** -1100 if dtype in FORMATS else 0
    return {
        name: Result(Values.of(dtype, function(rows, 1).reshape(shape)), tolerance)
        for name, function in (("minOut", np.min), ("maxOut", np.max))
    }


def _running(function, arguments):
    values, dim = arguments["self"], arguments["dim"]
    positions = function(comparable(values.dtype, values.array), dim).indices.numpy()
    chosen = np.take_along_axis(values.array, positions, dim) if values.shape else values.array
    return {
        "valuesOut": Values(values.dtype, chosen),
        "indicesOut": Values.of(arguments["indicesOut"].dtype, positions),
    }


def _generate_log_sum(draw, types):
    return _along_dims(draw, moderate(draw.values(types["self"], draw.shape()), 1e15))


def _log_sum(arguments):
    (rows, shape), dtype = _rows(arguments), arguments["out"].dtype
    exact = torch.from_numpy(np.array(rows, np.float64)).logsumexp(1).numpy().reshape(shape)
    unit = roundoff(FLOAT64 if FLOAT64 in (dtype, arguments["self"].dtype) else FLOAT32)
    # Relative errors of the sum are absolute ones of its logarithm.
    error = (64 + 4 * np.abs(exact)) * unit + 2 * sum_error(rows.shape[1])
    return near(dtype, exact, error)


def _small_numbers(draw, dtype, shape):
    """Exact in every dtype, as are their sums in float64. Floats have some NaNs."""
    numbers = draw.generator.integers(0, 9, shape)
    nans = (draw.generator.random(shape) < draw.pick((0, 0.1))) & (dtype in FLOATS)
    return Values.of(dtype, np.where(nans, np.nan, numbers))


def _total(dtype, terms, axis):
    terms = Values.of(dtype, terms).array
    return terms.sum(axis, np.float64 if dtype in FLOATS else np.int64)


def _generate_nansum(draw, types):
    values = _small_numbers(draw, types["self"], draw.shape())
    return _along_dims(draw, values) | {"dtype": types["out"]}


def _nansum(arguments):
    (rows, shape), dtype = _rows(arguments), arguments["dtype"]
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
        "self": _small_numbers(draw, types["self"], draw.shape()),
        "bins": draw.pick((1, 3, 7, 100)),
        "min": Values.of(types["min"], 0 if types["max"] == BOOL else draw.integer(0, 1)),
        "max": Values.of(types["max"], draw.pick((5, 8))),
    }


def _histogram(arguments):
    low, high = (int(arguments[name].item()) for name in ("min", "max"))
    x, bins = arguments["self"].array.astype(np.float64), arguments["bins"]
    places = (x[(x >= low) & (x <= high)].astype(np.int64) - low) * bins // (high - low)
    return Values.of(arguments["out"].dtype, np.bincount(places.clip(max=bins - 1), None, bins))


def _generate_search(draw, types, is_scalar):
    shape = () if is_scalar else draw.shape()
    length = draw.pick((0, 1, 2, 7, 8, 33))
    rows = (*shape[:-1], length) if draw.one_in(2) else (length,)
    sequence, sorter = draw.indices(types["sortedSequence"], rows, 20), None
    if "sorterOptional" in types:
        sorter = Values.of(types["sorterOptional"], sequence.array.argsort())
    else:
        sequence.array.sort()
    return {
        "sortedSequence": sequence,
        "self": Values.of(types["self"], draw.generator.integers(0, 44, shape) / 2),
        "outInt32": types["out"] == INT32,
        "right": draw.one_in(2),
        "sorterOptional": sorter,
    }


def _search(arguments):
    rows, wanted = (arguments[key].array.astype(float) for key in ("sortedSequence", "self"))
    if sorter := arguments["sorterOptional"]:
        rows = np.take_along_axis(rows, sorter.array, -1)
    dtype = arguments["out"].dtype
    if (np.diff(rows) < 0).any():
        # A layout that overlaps itself has undone the order.
        return Prefix(zeros(dtype, *wanted.shape))
    tensors = (torch.from_numpy(np.array(each, order="C")) for each in (rows, wanted))
    return Values.of(dtype, torch.searchsorted(*tensors, right=arguments["right"]).numpy())


def _searcher(name, is_scalar):
    def accepts(types):
        pair = types["sortedSequence"], types["self"]
        return (
            all(dtype in ORDERED for dtype in pair)
            and (is_scalar or bool(promote_tensors(*pair)))
            and all(types.get(key, INT64) in INDEX_TYPES for key in ("sorterOptional", "out"))
        )

    def candidates():
        for sequence, self, sorter, out in itertools.product(
            ALL, ALL, (None, *INDEX_TYPES), INDEX_TYPES
        ):
            types = {"sortedSequence": sequence, "self": self, "out": out}
            yield types | ({"sorterOptional": sorter} if sorter else {})

    self, out = (counting(), zeros(INT64)) if is_scalar else (counting(3, 1), zeros(INT64, 3, 1))
    call = {"sortedSequence": counting(2, 3), "self": self, "outInt32": False, "right": False}
    bad_calls = [BadCall("other rows", ("self",), call | {"out": out})]
    generate = partial(_generate_search, is_scalar=is_scalar)
    return derived(name, accepts, generate, _search, bad_calls, candidates=candidates)


_FLAT = 1000


def _generate_unique(draw, types, is_consecutive):
    values = _small_numbers(draw, types["self"], draw.shape())
    if draw.one_in(2):
        values = Values.of(values.dtype, draw.generator.random(values.shape) < 0.03)
    has_dim = is_consecutive and values.array.size and values.shape and draw.one_in(2)
    flags = {name: draw.one_in(2) for name in ("sorted", "returnInverse", "returnCounts")}
    return {"self": values, "dim": draw_dim(draw, len(values.shape)) if has_dim else _FLAT} | flags


def _unique(arguments, is_consecutive):
    values, dim = arguments["self"], arguments.get("dim", _FLAT)
    source, axis = (values.array.reshape(-1), 0) if dim == _FLAT else (values.array, dim)
    length = source.shape[axis]
    order = np.arange(length) if is_consecutive else source.argsort(kind="stable")
    slices = np.moveaxis(source, axis, 0)[order]
    starts = np.ones(length, bool)
    starts[1:] = (slices[1:] != slices[:-1]).any(tuple(range(1, source.ndim)))
    runs = np.cumsum(starts) - 1
    inverse = runs[order.argsort()].reshape(values.shape if dim == _FLAT else -1)
    absent = zeros(INT64, 0)
    return {
        "out": Prefix.of(values.dtype, source.take(order[starts], axis), source.shape),
        "inverseOut": Values.of(INT64, inverse) if arguments["returnInverse"] else absent,
        "countsOut": Prefix.of(INT64, np.bincount(runs), (length,))
        if arguments.get("returnCounts")
        else absent,
    }


def _unique_entry(name, is_consecutive=False):
    def accepts(types):
        counts = [types[key] for key in ("inverseOut", "countsOut") if key in types]
        return types["self"] == types["out"] in ORDERED and set(counts) == {INT64}

    return derived(
        name,
        accepts,
        partial(_generate_unique, is_consecutive=is_consecutive),
        partial(_unique, is_consecutive=is_consecutive),
    )


_CALL = {
    "self": counting(2, 3),
    **dict.fromkeys(("out", "valuesOut", "varOut", "stdOut", "meanOut"), counting(2, 1)),
    "indicesOut": zeros(INT64, 2, 1),
    **dict.fromkeys(("keepDim", "largest", "sorted"), True),
    **dict.fromkeys(("dim", "k", "correction"), 1),
    "dtype": FLOAT32,
}
_BAD_DIM = BadCall("dim too high", ("dim",), _CALL | {"dim": 2}, "2")
_BAD_DIMS = BadCall("dim too high", ("dim",), _CALL | {"dim": (2,)}, "2")
_BAD_KS = [BadCall(f"k {k}", ("k",), _CALL | {"k": k}, str(k)) for k in (-1, 4)]
_NO_ELEMENTS = BadCall("no elements", ("self",), _CALL | {"self": counting(2, 0)})
_NO_RANGE = _CALL | {"bins": 2, "min": counting(), "max": counting(), "out": counting(2)}
_gives_truth = alike("out", among=(BOOL, UINT8))
_picks = alike("self", "out", "valuesOut", among=ORDERED, indices=("indicesOut",))
_reduction = partial(derived, loose_shapes=True)

ENTRIES = [
    _reduction("Any", _gives_truth, _generate_truth, partial(_truth, np.any), [_BAD_DIMS]),
    _reduction("All", _gives_truth, _generate_truth, partial(_truth, np.all), [_BAD_DIMS]),
    _reduction(
        "Equal",
        lambda types: _gives_truth(types) and bool(promote_tensors(types["self"], types["other"])),
        _generate_equal,
        _equal,
        hard_calls=_hard_equals,
    ),
    _membership("IsInScalarTensor", "testElements", "element", np.any),
    _membership("IsInTensorScalar", "elements", "testElement", np.asarray),
    *(
        _reduction(
            name,
            lambda types: types["self"] in _REAL and types["out"] in _REAL,
            partial(_generate_product, along_one=name == "ProdDim"),
            _product,
            [_BAD_DIM, BadCall("another dtype", ("dtype",), _CALL | {"dtype": FLOAT64})],
        )
        for name in ("Prod", "ProdDim")
    ),
    *(
        _reduction(
            name,
            lambda types, output=output: (
                types["self"] in FLOATS and alike(output, "meanOut", among=FLOATS)(types)
            ),
            _generate_spread,
            partial(_spread, output, squares=name.startswith("Var")),
            [_BAD_DIMS],
        )
        for name, output in (
            ("VarCorrection", "out"),
            ("VarMean", "varOut"),
            ("Std", "out"),
            ("StdMeanCorrection", "stdOut"),
        )
    ),
    *(
        _reduction(
            name, _picks, _generate_lines, partial(_picked, choose), [_BAD_DIM, _NO_ELEMENTS]
        )
        for name, choose in (
            ("MaxDim", lambda keys, _: keys.argmax(1)),
            ("MinDim", lambda keys, _: keys.argmin(1)),
        )
    ),
    derived("Topk", _picks, partial(_generate_lines, lowest_k=0), _top_k, [_BAD_DIM, *_BAD_KS]),
    _reduction("Kthvalue", _picks, _generate_lines, partial(_picked, _kth), [_BAD_DIM, *_BAD_KS]),
    *(
        _reduction(
            prefix + name,
            _picks,
            generate,
            partial(_picked, partial(_median, passes_nans=not prefix)),
            bad_calls,
        )
        for prefix in ("", "Nan")
        for name, generate, bad_calls in (
            ("Median", _generate_whole, []),
            ("MedianDim", _generate_lines, [_BAD_DIM, _NO_ELEMENTS]),
        )
    ),
    *(
        _reduction(name, alike("self", "minOut", "maxOut", among=ORDERED), generate, _extremes)
        for name, generate in (
            ("Aminmax", _generate_extremes),
            ("AminmaxAll", _generate_whole),
            ("AminmaxDim", _generate_lines),
        )
    ),
    derived("Cummax", _picks, _generate_lines, partial(_running, torch.cummax), [_BAD_DIM]),
    derived("Cummin", _picks, _generate_lines, partial(_running, torch.cummin), [_BAD_DIM]),
    _reduction(
        "LogSumExp",
        lambda types: types["self"] in _REAL and types["out"] in FLOATS,
        _generate_log_sum,
        _log_sum,
        [_BAD_DIMS],
        same_bits_everywhere=False,
    ),
    _reduction(
        "ReduceNansum",
        lambda types: types["self"] in _REAL and types["out"] in _REAL,
        _generate_nansum,
        _nansum,
        [_BAD_DIMS],
    ),
    _reduction(
        "Trace",
        lambda types: types["self"] in _REAL or types["out"] in COMPLEX,
        _generate_trace,
        _trace,
        [BadCall("a vector", ("self",), {"self": counting(3), "out": counting()})],
    ),
    derived(
        "Bincount",
        lambda types: (
            types["self"] in (*SIGNED, UINT8)
            and types.get("weightsOptional", BOOL) in _REAL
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
            and all(types[name] in _REAL for name in ("min", "max"))
        ),
        _generate_histogram,
        _histogram,
        [
            BadCall("no bins", ("bins",), _NO_RANGE | {"bins": 0}),
            BadCall("no range", ("min",), _NO_RANGE),
        ],
    ),
    _searcher("SearchSorted", is_scalar=False),
    _searcher("SearchSorteds", is_scalar=True),
    _unique_entry("Unique"),
    _unique_entry("Unique2"),
    _unique_entry("UniqueConsecutive", is_consecutive=True),
]
