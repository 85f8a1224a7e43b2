"""What the declarations say of CUDA is what the operators' plans show."""

import json
from random import Random

import pytest

from harness import shapes
from harness.case import c_name
from harness.command import output
from harness.draw import Draw
from harness.placement import place
from harness.plans import facts_of_case
from operators import OPERATORS

NATIVE, STAGED = 1, 2
COLUMN = {NATIVE: "native", STAGED: "staged", NATIVE | STAGED: "partly-staged"}
CASES = 40
# While the cases disagree with the declaration, a rare one may yet bear it out.
MOST_CASES = 2000


def kinds_of_steps(device, case):
    facts = facts_of_case(device, case)
    return NATIVE * (facts.cuda_steps > 0) | STAGED * (facts.cuda_steps < facts.steps)


@pytest.fixture(scope="module")
def listed():
    return {each["name"]: each for each in json.loads(output("ops", "--json"))["operators"]}


@pytest.mark.parametrize("operator", OPERATORS.values(), ids=str)
def test_the_cuda_column(device, listed, operator):
    declared, kinds = listed[c_name(operator.name)]["backends"]["cuda"], 0
    for seed in range(MOST_CASES):
        draw = Draw(Random(seed), shapes.small if seed % 2 else shapes.body_and_tail)
        case = place(operator.name, operator.draw_arguments(draw))
        kinds |= kinds_of_steps(device, case)
        if kinds == NATIVE | STAGED or (seed >= CASES and declared == COLUMN[kinds or NATIVE]):
            break
    assert declared == COLUMN[kinds or NATIVE]


def test_nineteen_of_twenty_operators_are_wholly_native(listed):
    native = [each for each in listed.values() if each["backends"]["cuda"] == "native"]
    assert len(native) >= 0.95 * len(listed)
