"""Truth values, products, spreads, and elements by their place in the order."""

from functools import partial

import numpy as np

from harness.entry import BadCall
from harness.values import FORMATS, Exact, Values, zeros
from operators.bounds import moderate, near, roundoff, sum_error
from operators.derived import alike, derived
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
from pyacl.dtypes import ALL, BOOL, COMPLEX, FLOAT32, FLOAT64, FLOATS, INT64, UINT8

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
]
