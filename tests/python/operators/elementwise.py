"""Makes a table entry from a formula, by the shared rules of broadcasting, promotion and casts."""

from functools import reduce

import numpy as np

from harness.case import SCALAR, TENSOR, names_of_type, output_name, parameters
from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import FLOATING, Values, category, widen_halves, zeros
from operators.pytorch import from_torch, promote_tensors, promote_with_scalar, to_torch
from pyacl import dtypes


def on_tensors(function):
    """The formula that a PyTorch function computes."""
    return lambda *operands: Result(from_torch(function(*map(to_torch, operands))))


def at_least_float(dtype):
    return dtype if category(dtype) >= FLOATING else dtypes.FLOAT32


def _shape_errors(name, tensors, dtype):
    if len(tensors) < 2:
        return []
    valid = {each: zeros(dtype) for each in names_of_type(name, SCALAR)}
    valid |= {each: zeros(dtype, 2, 3) for each in names_of_type(name, TENSOR)}
    blamed = (tensors[-1], tensors[0], output_name(name))
    shapes = {
        "no broadcast": (2, 4),
        "empty against 3": (2, 0),
        "larger than the output": (5, 2, 3),
    }
    return [
        BadCall(label, blamed, valid | {tensors[-1]: zeros(dtype, *shape)})
        for label, shape in shapes.items()
    ]


def elementwise(
    name,
    formula,
    *,
    promoted=dtypes.ALL,
    outputs=dtypes.ALL,
    result_type=lambda dtype: dtype,
    rounds_operands=False,
    hard_calls=tuple,
):
    """`formula` maps the broadcast operands, as Values of the computing type, to a Result.

    `promoted` and `outputs` list the types allowed. `result_type` maps the promoted type to the
    result's. 16-bit floats reach the formula as float32, unless it `rounds_operands`.
    """
    operands = [each for each in names_of_type(name, TENSOR, SCALAR) if each != "out"]
    tensors = [each for each in operands if parameters(name)[each].type == TENSOR]
    output = output_name(name)

    def promote(types):
        common = reduce(lambda a, b: a and promote_tensors(a, b), (types[t] for t in tensors))
        return reduce(promote_with_scalar, (types[s] for s in names_of_type(name, SCALAR)), common)

    def accepts(types):
        common = promote(types)
        return (
            common in promoted
            and (output == "self" or types[output] in outputs)
            and category(types[output]) >= category(result_type(common))
        )

    def generate(draw, types):
        full = draw.shape()
        shapes = {
            each: draw.broadcastable_to(full) if len(tensors) > 1 and each != output else full
            for each in tensors
        }
        arguments = {each: draw.values(types[each], shapes.get(each, ())) for each in operands}
        return arguments | {"out": zeros(types[output], *np.broadcast_shapes(*shapes.values()))}

    def reference(arguments):
        computing = result_type(promote({each: arguments[each].dtype for each in operands}))
        computing = computing if rounds_operands else widen_halves(computing)
        arrays = np.broadcast_arrays(*(arguments[each].to(computing).array for each in operands))
        result = formula(*(Values(computing, array) for array in arrays))
        return result.to(arguments[output].dtype)

    bad_calls = _shape_errors(name, tensors, promoted[0])
    return Operator(name, accepts, generate, reference, bad_calls, hard_calls)
