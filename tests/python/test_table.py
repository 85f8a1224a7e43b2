"""The table of operators matches the headers."""

from harness.case import c_name, headers
from operators import OPERATORS


def test_every_declared_operator_has_an_entry_and_no_other():
    assert set(headers().operators) == set(OPERATORS)


def test_every_operator_has_a_second_phase():
    for name in headers().operators:
        types = [parameter.type for parameter in headers().functions[c_name(name)].parameters]
        assert types == ["void*", "uint64_t", "aclOpExecutor*", "aclrtStream"], name
