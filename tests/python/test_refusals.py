"""Phase 1 refuses each broken rule, says why, and changes nothing."""

import ctypes
import itertools

import pytest

from harness.case import (
    SCALAR,
    SCALAR_LIST,
    c_name,
    is_optional,
    is_pure_output,
    name_in,
    names_of_type,
    output_name,
    parameters,
    with_member,
)
from harness.execution import Outcome, attempt, download, execute, uploaded
from harness.expectations import NULL_ARGUMENT, Refusal
from harness.placement import place
from harness.shapes import MAX_RANK
from harness.values import Values, category, zeros
from operators import OPERATORS
from pyacl import DType, dtypes

each_operator = pytest.mark.parametrize("operator", OPERATORS.values(), ids=str)

BLOCKED_FORMATS = ("NC1HWC0", "FRACTAL_Z", "NC1HWC0_C04", "FRACTAL_NZ", "NDC1HWC0")
# Types that a descriptor may carry but no operator computes with, under host types of their size.
STORAGE_ONLY_TYPES = (DType("uint8", "ACL_FLOAT8_E5M2"), DType("uint32", "ACL_COMPLEX32"))


def assert_refused(device, case, *blamed, **details):
    Refusal(blamed, **details).check(case, execute(device, case))


def with_dtype(case, name, dtype):
    if name in names_of_type(case.operator, SCALAR_LIST):
        return case.with_argument(name, [Values.of(dtype, 1) for _ in case.arguments[name]])
    if not isinstance(case.arguments[name], Values):
        # Phase 1 reads no data, so only the label needs to change.
        return case.with_view(name, dtype=dtype)
    return case.with_argument(name, Values.of(dtype, 1))


def with_rank(case, name, rank):
    view = case.views[name]
    ones = (1,) * (rank - len(view.shape))
    return case.with_view(name, shape=ones + view.shape, strides=ones + view.strides)


@each_operator
def test_null_descriptors(device, operator):
    case = operator.plain_case()
    for name, parameter in parameters(operator.name).items():
        if parameter.type.endswith("*") and not is_optional(name):
            assert_refused(device, case.with_argument(name, None), name, status=NULL_ARGUMENT)


@each_operator
@pytest.mark.parametrize("missing", ["workspaceSize", "executor"])
def test_null_results(device, operator, missing):
    case = operator.plain_case()
    results = {"workspaceSize": ctypes.c_uint64(77), "executor": ctypes.c_void_p()}
    pointers = [None if name == missing else ctypes.byref(cell) for name, cell in results.items()]
    with (
        uploaded(device, case) as buffers,
        device.prepare(operator.name, *case.device_arguments(buffers).values()) as call,
    ):
        phase_one = f"{c_name(operator.name)}GetWorkspaceSize"
        error = attempt(device.library.call, phase_one, *call.c_arguments.values(), *pointers)
        Refusal((missing,), status=NULL_ARGUMENT).check(case, Outcome(download(buffers), error))
    assert (results["workspaceSize"].value, results["executor"].value) == (77, None)


def refused_neighbours(operator, count):
    """Each refused mix of dtypes that is one change away from an accepted one, once."""
    scalars, seen = names_of_type(operator.name, SCALAR, SCALAR_LIST), set()
    for signature in operator.some_signatures(count):
        for name, dtype in itertools.product(signature, dtypes.ALL):
            mix = signature | {name: dtype}
            # Of a scalar, only the category counts.
            key = tuple((n, category(mix[n]) if n in scalars else mix[n]) for n in mix)
            if key not in seen and not operator.allows(mix):
                seen.add(key)
                yield signature, name, dtype


@each_operator
def test_dtypes_one_change_away_from_accepted_ones(device, share, operator):
    usable = {pair for signature in operator.signatures for pair in signature.items()}
    neighbours = list(refused_neighbours(operator, share(operator, 4000, others=10)))
    for signature, changes in itertools.groupby(neighbours, key=lambda each: each[0]):
        case = operator.plain_case(signature)
        for _, name, dtype in changes:
            # A dtype that suits other mixes may be blamed on any member of this one.
            blamed = signature if (name, dtype) in usable else [name]
            assert_refused(device, with_dtype(case, name, dtype), *blamed, seen=dtype.name)


@each_operator
def test_dtypes_that_no_operator_computes_with(device, operator):
    case = operator.plain_case()
    for label in case.views:
        for dtype in STORAGE_ONLY_TYPES:
            assert_refused(device, case.with_view(label, dtype=dtype), name_in(label))


@each_operator
def test_blocks_that_do_not_hold_the_tensor(device, operator):
    case = operator.plain_case()
    for label in case.views:
        for blocked in BLOCKED_FORMATS:
            layout = {"format": f"ACL_FORMAT_{blocked}", "storage_shape": (1, 3, 1, 16, 17)}
            assert_refused(device, case.with_view(label, **layout), name_in(label))


@each_operator
def test_ranks_above_the_limit(device, operator):
    case = everywhere = operator.plain_case()
    limited = [label for label in case.views if name_in(label) not in operator.any_rank]
    for name in limited:
        assert_refused(device, with_rank(case, name, MAX_RANK + 1), name_in(name))
        everywhere = with_rank(everywhere, name, MAX_RANK + 1)
    assert_refused(device, everywhere, *map(name_in, limited), seen=str(MAX_RANK + 1))


def other_shapes(shape, loose):
    shapes = [(2, *shape), (*shape, 0)]
    if shape:
        shapes += [(*shape[:-1], shape[-1] + 1), (*shape[:-1], 0)]
    if not loose:
        shapes.append((1, *shape))
    return [*shapes, ()] if shape and (not loose or max(shape) > 1) else shapes


@pytest.mark.parametrize(
    "operator",
    [
        each
        for each in OPERATORS.values()
        if is_pure_output(output_name(each.name)) and not each.free_shapes
    ],
    ids=str,
)
def test_an_output_of_another_shape(device, operator):
    case = operator.plain_case()
    arguments = case.logical_arguments()
    for label, view in case.outputs.items():
        for shape in other_shapes(view.shape, operator.loose_shapes):
            wrong = with_member(arguments, label, zeros(view.dtype, *shape))
            assert_refused(device, place(operator.name, wrong), name_in(label))


@pytest.mark.parametrize(
    ("operator", "call"),
    [
        pytest.param(operator, call, id=f"{operator}-{call.label}")
        for operator in OPERATORS.values()
        for call in operator.applicable_bad_calls()
    ],
)
def test_rules_of_the_operator(device, operator, call):
    assert_refused(device, place(operator.name, call.arguments), *call.blamed, seen=call.seen)
