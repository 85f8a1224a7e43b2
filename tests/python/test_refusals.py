"""Phase 1 refuses each broken rule, says why, and changes nothing."""

import ctypes
import itertools

import pytest

from harness.case import SCALAR, TENSOR, View, names_of_type, parameters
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
    if isinstance(case.arguments[name], View):
        # Phase 1 reads no data, so only the label needs to change.
        return case.with_view(name, dtype=dtype)
    return case.with_argument(name, Values.of(dtype, 1))


def with_rank(case, name, rank):
    view = case.arguments[name]
    ones = (1,) * (rank - len(view.shape))
    return case.with_view(name, shape=ones + view.shape, strides=ones + view.strides)


@each_operator
def test_null_descriptors(device, operator):
    case = operator.plain_case()
    for name in names_of_type(operator.name, TENSOR, SCALAR):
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
        phase_one = f"aclnn{operator.name}GetWorkspaceSize"
        error = attempt(device.library.call, phase_one, *call.c_arguments.values(), *pointers)
        Refusal((missing,), status=NULL_ARGUMENT).check(case, Outcome(download(buffers), error))
    assert (results["workspaceSize"].value, results["executor"].value) == (77, None)


def refused_neighbours(operator):
    """Each refused mix of dtypes that is one change away from an accepted one, once."""
    scalars, seen = names_of_type(operator.name, SCALAR), set()
    for signature in operator.signatures:
        for name, dtype in itertools.product(signature, dtypes.ALL):
            mix = signature | {name: dtype}
            # Of a scalar, only the category counts.
            key = tuple(category(mix[each]) if each in scalars else mix[each] for each in mix)
            if key not in seen and not operator.accepts(mix):
                seen.add(key)
                yield signature, name, dtype


@each_operator
def test_dtypes_one_change_away_from_accepted_ones(device, operator):
    usable = {pair for signature in operator.signatures for pair in signature.items()}
    neighbours = list(refused_neighbours(operator))
    assert neighbours
    for signature, changes in itertools.groupby(neighbours, key=lambda each: each[0]):
        case = operator.plain_case(signature)
        for _, name, dtype in changes:
            # A dtype that suits other mixes may be blamed on any member of this one.
            blamed = signature if (name, dtype) in usable else [name]
            assert_refused(device, with_dtype(case, name, dtype), *blamed, seen=dtype.name)


@each_operator
def test_dtypes_that_no_operator_computes_with(device, operator):
    case = operator.plain_case()
    for name in names_of_type(operator.name, TENSOR):
        for dtype in STORAGE_ONLY_TYPES:
            assert_refused(device, case.with_view(name, dtype=dtype), name)


@each_operator
def test_blocked_formats(device, operator):
    case = operator.plain_case()
    for name in names_of_type(operator.name, TENSOR):
        for label in BLOCKED_FORMATS:
            layout = {"format": f"ACL_FORMAT_{label}", "storage_shape": (1, 3, 1, 16, 16)}
            assert_refused(device, case.with_view(name, **layout), name)


@each_operator
def test_ranks_above_the_limit(device, operator):
    case = everywhere = operator.plain_case()
    limited = [n for n in names_of_type(operator.name, TENSOR) if n not in operator.any_rank]
    for name in limited:
        assert_refused(device, with_rank(case, name, MAX_RANK + 1), name)
        everywhere = with_rank(everywhere, name, MAX_RANK + 1)
    assert_refused(device, everywhere, *limited, seen=str(MAX_RANK + 1))


@pytest.mark.parametrize(
    "operator", [each for each in OPERATORS.values() if "out" in parameters(each.name)], ids=str
)
def test_out_of_another_shape(device, operator):
    arguments = operator.plain_case().logical_arguments()
    out = arguments["out"]
    *leading, last = out.shape
    for shape in ((*leading, last + 1), (*leading, 0), (1, *out.shape), (2, *out.shape), ()):
        wrong = arguments | {"out": zeros(out.dtype, *shape)}
        assert_refused(device, place(operator.name, wrong), "out")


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
