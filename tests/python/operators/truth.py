"""Reductions to a truth value."""

from dataclasses import replace
from functools import partial

import numpy as np

from harness.values import Values, zeros
from operators.derived import alike, derived
from operators.pytorch import promote_tensors, promote_with_scalar
from operators.reduced import BAD_DIMS, REAL, along_dims, loose_entry, reduced_rows
from pyacl.dtypes import BOOL, FLOAT32, FLOATS, INT64, UINT8


def _generate_truth(draw, types):
    values = draw.values(types["self"], draw.shape())
    kept = draw.generator.random(values.shape) < draw.pick((0, 0.01, 0.5, 0.99, 1))
    array = np.where(kept, values.array, zeros(values.dtype).array)
    return along_dims(draw, Values(values.dtype, array))


def _truth(function, arguments):
    rows, shape = reduced_rows(arguments)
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
        return types["out"] == BOOL and types[tensor] in REAL and types[scalar] in REAL

    return derived(name, accepts, generate, reference, loose_shapes=combine is np.any)


_gives_truth = alike("out", among=(BOOL, UINT8))
_BAD_DIMS = replace(BAD_DIMS, arguments=BAD_DIMS.arguments | {"out": zeros(BOOL, 2, 1)})


ENTRIES = [
    loose_entry("Any", _gives_truth, _generate_truth, partial(_truth, np.any), [_BAD_DIMS]),
    loose_entry("All", _gives_truth, _generate_truth, partial(_truth, np.all), [_BAD_DIMS]),
    loose_entry(
        "Equal",
        lambda types: _gives_truth(types) and bool(promote_tensors(types["self"], types["other"])),
        _generate_equal,
        _equal,
        hard_calls=_hard_equals,
    ),
    _membership("IsInScalarTensor", "testElements", "element", np.any),
    _membership("IsInTensorScalar", "elements", "testElement", np.asarray),
]
