"""FOOTHILL_SOC: the names, and the table of what each chip refuses."""

import pytest

from harness import probes
from harness.child import in_child
from harness.expectations import INVALID_ARGUMENT, assert_memory_unchanged, mentions
from operators import OPERATORS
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

# The columns are FAMILIES. An operator with no row is accepted everywhere.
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
            offsets = (12, 13, 14) if "offset" in case.arguments else ()
            made += [case.with_argument("offset", offset) for offset in offsets] or [case]
    return made


def is_refused(case, cell):
    if cell == "offset % 4 == 0":
        return case.arguments["offset"] % 4 != 0
    return cell == "no" or (cell == "no bf16" and case.output.dtype == BFLOAT16)


def assert_follows_column(cases, outcomes, family):
    for case, outcome in zip(cases, outcomes, strict=True):
        row = dict(zip(FAMILIES, TABLE.get(case.operator, []), strict=False))
        if not is_refused(case, row.get(family)):
            OPERATORS[case.operator].expectation(case).check(case, outcome)
            continue
        assert outcome.error is not None, case
        assert outcome.error.status == INVALID_ARGUMENT
        assert outcome.error.function == f"aclnn{case.operator}GetWorkspaceSize"
        assert_memory_unchanged(case, outcome.storages)
        message = outcome.error.message
        assert case.operator in message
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
