"""The environment variables of docs/reference/settings.md."""

import pytest

from harness import probes
from harness.child import in_child
from harness.expectations import mentions
from harness.machine import INSTRUCTION_SETS
from pyacl import AclError

BAD_SETTING = 100000
NO_DEVICE = 207004
BEST_SIMD = [name for name, present in INSTRUCTION_SETS.items() if present][-1]

# For each variable, a word from what it accepts, and values that it does not.
BAD_VALUES = {
    "FOOTHILL_THREADS": ("1024", ["0", "1025", "-1", "two", "2x", "18446744073709551618"]),
    "FOOTHILL_DEVICE_COUNT": ("64", ["0", "65", "1.5"]),
    "FOOTHILL_SOC": ("Ascend910B", ["Ascend920", "Ascend910B9", "Ascend310", "910B"]),
    "FOOTHILL_SIMD": (BEST_SIMD, ["mmx", *(n for n, has in INSTRUCTION_SETS.items() if not has)]),
}


@pytest.mark.parametrize(
    ("variable", "value"),
    [(variable, value) for variable, (_, values) in BAD_VALUES.items() for value in values],
)
def test_a_bad_value_fails_every_call_and_says_what_is_accepted(variable, value):
    for error in in_child({variable: value}, probes.start_up):
        assert error is not None
        assert error.status == BAD_SETTING
        for word in (variable, value, BAD_VALUES[variable][0]):
            assert mentions(error.message, word), error


@pytest.mark.parametrize(
    "settings",
    [
        dict.fromkeys([*BAD_VALUES, "ASCEND_RT_VISIBLE_DEVICES"], ""),
        {"FOOTHILL_THREADS": "1024", "FOOTHILL_DEVICE_COUNT": "64"},
    ],
    ids=["empty", "largest"],
)
def test_accepted_values(settings):
    assert in_child(settings, probes.start_up) == [None, None, None]


@pytest.mark.parametrize(
    ("installed", "visible", "count"),
    [("", "", 1), ("4", "", 4), ("4", "2,3", 2), ("4", "1,0,1,2", 2), ("4", "3,4,0", 1)],
)
def test_visible_devices(installed, visible, count):
    settings = {"FOOTHILL_DEVICE_COUNT": installed, "ASCEND_RT_VISIBLE_DEVICES": visible}
    reported, errors = in_child(settings, probes.device_count)
    assert reported == count
    assert [error is None for error in errors] == [True] * count + [False]


def test_no_visible_device():
    error = in_child({"ASCEND_RT_VISIBLE_DEVICES": "5,0"}, probes.start_up)[1]
    assert isinstance(error, AclError)
    assert error.status == NO_DEVICE
