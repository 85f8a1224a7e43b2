"""Every operator against its reference, in a Python that may run on an emulated processor.

The C++ tests reach only some of the kernels, and PyTorch is too slow to emulate. So the cases are
made and judged here, and only executed by the command in TESTED_PYTHON, which needs just NumPy.
"""

import os
import shlex
import sys
from random import Random

import pytest

from harness import probes, shapes
from harness.child import in_child
from operators import OPERATORS

PYTHON = shlex.split(os.environ.get("TESTED_PYTHON", sys.executable))

# An emulated Python takes seconds to start.
BATCHES = 8


def cases_of(operator):
    random = Random(operator.name)
    for shape_source, count in ((shapes.small, 12), (shapes.threaded, 1)):
        for _ in range(count):
            yield operator.draw_case(random, shape_source)
    yield from operator.hard_cases()


@pytest.mark.parametrize("batch", range(BATCHES))
def test_results(batch):
    operators = list(OPERATORS.values())[batch::BATCHES]
    cases = [(operator, case) for operator in operators for case in cases_of(operator)]
    assert cases
    _, outcomes = in_child({}, probes.chip_and_outcomes, [case for _, case in cases], python=PYTHON)
    failures = {}
    for (operator, case), outcome in zip(cases, outcomes, strict=True):
        try:
            operator.expectation(case).check(case, outcome)
        except AssertionError as failure:
            failures.setdefault(operator.name, failure)
    assert not failures, "\n\n".join(f"{name}: {failure}" for name, failure in failures.items())
