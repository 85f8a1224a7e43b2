"""Makes table entries from a formula, by the shared rules of broadcasting, promotion and casts."""

import itertools
from functools import reduce

import numpy as np

from harness.case import SCALAR, TENSOR, headers, names_of_type, output_name, parameters
from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import COMPLEX_VALUED, FLOATING, Values, category, widen_halves, zeros
from operators.pytorch import from_torch, promote_tensors, promote_with_scalar, to_torch
from pyacl import dtypes

# Powers of two, so that a product with one is exact.
PARAMETER_VALUES = (1, 1, 2, 4, 64, 0.5, -2)


def on_tensors(function):
    """The formula that a PyTorch function computes."""
    return lambda *operands: Result(from_torch(function(*map(to_torch, operands))))


def on_arrays(function):
    """The formula that a NumPy function computes, in the operands' own type."""
    return lambda *all_: Result(Values.of(all_[0].dtype, function(*(each.array for each in all_))))


def at_least_float(dtype):
    return dtype if category(dtype) >= FLOATING else dtypes.FLOAT32


def _shape_errors(name, tensors, dtype, choices):
    if len(tensors) < 2:
        return []
    valid = {each: zeros(dtype) for each in names_of_type(name, SCALAR)}
    valid |= {each: zeros(dtype, 2, 3) for each in names_of_type(name, TENSOR)}
    valid |= {each: values[0] for each, values in choices.items()} | {
        "condition": zeros(dtypes.BOOL, 2, 3)
    }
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


def of_one_dtype(*names):
    return lambda types: len({types[each] for each in names}) == 1


def _few_mixes(names):
    """Every assignment of at most two dtypes, for operators with too many to try them all."""
    pairs = itertools.combinations(dtypes.ALL, 2)
    mixes = (mix for pair in pairs for mix in itertools.product(pair, repeat=len(names)))
    return [dict(zip(names, mix, strict=True)) for mix in dict.fromkeys(mixes)]


def _draw_parameter(draw, dtype, result):
    number = draw.pick(PARAMETER_VALUES)
    if dtype in dtypes.COMPLEX:
        return Values.of(dtype, number + 1j)
    is_whole = min(category(dtype), category(result)) < FLOATING
    return Values.of(dtype, max(number, 1) if is_whole else number)


def elementwise(
    name,
    formula,
    *,
    promoted=dtypes.ALL,
    outputs=dtypes.ALL,
    result_type=lambda dtype: dtype,
    rounds_operands=False,
    compares=False,
    parameter_count=0,
    promotes_parameters=False,
    gives=lambda dtype: dtype,
    also=lambda types: True,
    tame=lambda values: values,
    bad_calls=(),
    hard_calls=tuple,
    **options,
):
    """`formula` maps the broadcast operands, as Values of the computing type, to a Result.

    `promoted` and `outputs` list the types allowed. `result_type` maps the promoted type to the
    result's. 16-bit floats reach the formula as float32, unless it `rounds_operands`; one that
    `compares` rounds them too, and gives bool. The last `parameter_count` operands are
    scalars that take no part in promotion. Other arguments reach the formula as keywords.
    `gives` maps the computing type to a result's that differs from it, `also` is a further rule on
    dtypes, and `tame` limits the values drawn. A `condition` does not promote; a buffer is null.
    """
    typed = [each for each in names_of_type(name, TENSOR, SCALAR) if each != "bufferOptional"]
    operands = [each for each in typed if each != "out"]
    tensors = [each for each in operands if parameters(name)[each].type == TENSOR]
    constants = operands[len(operands) - parameter_count :]
    scalars = [each for each in operands if each not in tensors]
    promoting = [each for each in scalars if promotes_parameters or each not in constants]
    choices = options.pop("choices", {})
    tame_complex = options.get("tame_complex")
    output = output_name(name)

    def promote(types):
        present = (types[each] for each in tensors if each in types and each != "condition")
        common = reduce(lambda a, b: a and promote_tensors(a, b), present)
        return reduce(promote_with_scalar, (types[s] for s in promoting if s in types), common)

    def accepts(types):
        common = promote(types)
        return (
            common in promoted
            and also(types)
            and (output == "self" or types[output] in outputs)
            and (compares or category(types[output]) >= category(gives(result_type(common))))
            and (
                category(common) == COMPLEX_VALUED
                or not any(types.get(each) in dtypes.COMPLEX for each in constants)
            )
        )

    def generate(draw, types):
        full = draw.shape()
        shapes = {
            each: draw.broadcastable_to(full) if len(tensors) > 1 and each != output else full
            for each in tensors
        }
        arguments = {
            each: _draw_parameter(draw, types[each], result_type(promote(types)))
            if each in constants
            else tame(draw.values(types[each], shapes.get(each, ())))
            for each in operands
        }
        if tame_complex and promote(types) in dtypes.COMPLEX:
            arguments = {each: tame_complex(values) for each, values in arguments.items()}
        arguments |= {each: draw.pick(values) for each, values in choices.items()}
        return arguments | {"out": zeros(types[output], *np.broadcast_shapes(*shapes.values()))}

    def reference(arguments):
        given = {each: arguments[each] for each in operands if arguments[each] is not None}
        common = result_type(promote({each: value.dtype for each, value in given.items()}))
        computing = common if rounds_operands else widen_halves(common)
        if compares:
            given |= {each: value.to(common) for each, value in given.items()}
        arrays = np.broadcast_arrays(*(value.to(computing).array for value in given.values()))
        values = {each: Values(computing, array) for each, array in zip(given, arrays, strict=True)}
        result = formula(*map(values.get, operands), **{each: arguments[each] for each in choices})
        return result.to(arguments[output].dtype)

    bad_calls = [*_shape_errors(name, tensors, promoted[0], choices), *bad_calls]

    def candidates():
        if "condition" in typed:
            mixes = _few_mixes(typed[1:])
            return [{"condition": dtype} | mix for dtype in dtypes.ALL for mix in mixes]
        if len(typed) > 3:
            return _few_mixes(typed)
        mixes = itertools.product(dtypes.ALL, repeat=len(typed))
        return (dict(zip(typed, mix, strict=True)) for mix in mixes)

    return Operator(
        name, accepts, generate, reference, bad_calls, hard_calls, candidates=candidates, **options
    )


def family(names, formula, **options):
    """An entry for each of the names, and for those of their in-place forms that are declared."""
    forms = [prefix + name for name in names.split() for prefix in ("", "Inplace")]
    entries = [
        elementwise(form, formula, **options) for form in forms if form in headers().operators
    ]
    assert entries, names
    return entries
