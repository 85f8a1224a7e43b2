"""FOOTHILL_SOC: the names, and the dtypes and operators that each chip refuses."""

import pytest

from harness import probes
from harness.case import c_name
from harness.child import in_child
from harness.expectations import INVALID_ARGUMENT, assert_memory_unchanged, mentions
from operators import OPERATORS
from pyacl import dtypes
from pyacl.dtypes import BFLOAT16, FLOAT16

FULL_NAMES = {
    "Ascend910": ["A", "ProA", "ProB", "PremiumA"],
    "Ascend310P": ["3", "1", "2", "4", "5", "7"],
    "Ascend310B": ["1", "2", "3", "4"],
    "Ascend910B": ["3", "1", "2", "2C", "4", "4-1"],
    "Ascend910_93": ["91", "92", "81", "82", "72", "62"],
    "Ascend950": ["PR", "DT", "PR_9599", "DT_9581"],
}
FAMILIES = list(FULL_NAMES)

# By the vendor's pages. The columns are FAMILIES.
TABLE = {
    "InplaceRandomWithoutFromToTensor": ["no", "no", "no", "no", "no", "offset % 4 == 0"],
    "InplaceReciprocal": ["no bf16", "no bf16", "no bf16", "yes", "?", "?"],
    "RemainderTensorTensor": ["no bf16", "no bf16", "?", "yes", "yes", "?"],
    "InplaceRemainderTensorTensor": ["no bf16", "no bf16", "?", "yes", "yes", "?"],
    "ScatterNd": ["no bf16", "no bf16", "no", "yes", "?", "?"],
    "Take": ["no bf16", "no", "no", "yes", "yes", "?"],
}


@pytest.fixture(scope="module")
def cases():
    """Each operator in f16 and bf16, and with offsets that are and are not multiples of 4."""
    made = []
    for operator in OPERATORS.values():
        for dtype in (FLOAT16, BFLOAT16):
            signature = max(operator.signatures, key=lambda each: list(each.values()).count(dtype))
            case = operator.plain_case(signature)
            offsets = (12, 13, 14) if isinstance(case.arguments.get("offset"), int) else ()
            made += [case.with_argument("offset", offset) for offset in offsets] or [case]
    return made


def has_bfloat16(case):
    named = [value for value in case.arguments.values() if isinstance(value, dtypes.DType)]
    return BFLOAT16 in [*named, *(view.dtype for view in case.views.values())]


def is_refused(case, cell):
    if cell == "offset % 4 == 0":
        return case.arguments["offset"] % 4 != 0
    return cell == "no" or (cell == "no bf16" and case.output.dtype == BFLOAT16)


def assert_follows_column(cases, outcomes, family):
    for case, outcome in zip(cases, outcomes, strict=True):
        row = dict(zip(FAMILIES, TABLE.get(case.operator, []), strict=False))
        if family is None or case.operator in TABLE:
            assert (outcome.error is not None) == is_refused(case, row.get(family)), case
        if family in ("Ascend910", "Ascend310P") and has_bfloat16(case):
            assert outcome.error is not None, case
        if outcome.error is None:
            OPERATORS[case.operator].expectation(case).check(case, outcome)
            continue
        assert outcome.error.status in (INVALID_ARGUMENT, *[561103] * (not row))
        assert outcome.error.function == f"{c_name(case.operator)}GetWorkspaceSize"
        assert_memory_unchanged(case, outcome.storages)
        message = outcome.error.message
        assert case.operator in message
        assert "(FOOTHILL_SOC); " in message
        assert ". Source: " in message
        for other, cell in row.items():
            if cell != "?" and not is_refused(case, cell):
                assert mentions(message, other), message


def test_by_default_everything_is_accepted(cases):
    chip, outcomes = in_child({}, probes.chip_and_outcomes, cases)
    assert chip == "Ascend910B3"
    assert_follows_column(cases, outcomes, None)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_stands_for_its_first_full_name(cases, family):
    chip, outcomes = in_child({"FOOTHILL_SOC": family}, probes.chip_and_outcomes, cases)
    assert chip == family + FULL_NAMES[family][0]
    assert_follows_column(cases, outcomes, family)


@pytest.mark.parametrize(
    ("family", "name"),
    [(family, family + suffix) for family, suffixes in FULL_NAMES.items() for suffix in suffixes],
)
def test_a_full_name_is_reported_and_follows_its_family(cases, family, name):
    listed = [case for case in cases if case.operator in TABLE]
    chip, outcomes = in_child({"FOOTHILL_SOC": name}, probes.chip_and_outcomes, listed)
    assert chip == name
    assert_follows_column(listed, outcomes, family)


# What people report that NPUs refused: the chip, the operator, its argument and the dtype.
REPORTS = [
    ("Ascend310P3", "Cast", "self", BFLOAT16),
    ("Ascend910A", "Cast", "self", BFLOAT16),
    ("Ascend910A", "Cast", "out", BFLOAT16),
    ("Ascend910A", "Cast", "out", dtypes.UINT16),
    ("Ascend910B3", "Expm1", "self", dtypes.FLOAT64),
    ("Ascend910B3", "InplaceExpm1", "self", dtypes.FLOAT64),
    ("Ascend910B3", "RepeatInterleaveIntWithDim", "self", dtypes.FLOAT64),
    ("Ascend910B3", "Index", "self", dtypes.COMPLEX64),
    ("Ascend910B3", "Adds", "self", dtypes.UINT64),
    ("Ascend310B1", "Matmul", "self", dtypes.FLOAT32),
]


@pytest.mark.parametrize(("chip", "name", "argument", "dtype"), REPORTS)
def test_a_reported_refusal(chip, name, argument, dtype):
    operator = OPERATORS[name]
    signature = next(each for each in operator.some_signatures(10**6) if each[argument] == dtype)
    _, (outcome,) = in_child(
        {"FOOTHILL_SOC": chip}, probes.chip_and_outcomes, [operator.plain_case(signature)]
    )
    assert outcome.error.status == (561103 if name == "Matmul" else INVALID_ARGUMENT)
    assert f"has dtype {dtype.name}, which {chip} refuses" in outcome.error.message
    assert "; convert it to " in outcome.error.message
    assert "Source: https://github.com/" in outcome.error.message
