"""What the declarations say of CUDA is what the operators' plans show."""

import ctypes
import json
from random import Random

import pytest

from harness import shapes
from harness.command import output
from harness.draw import Draw
from harness.execution import uploaded
from harness.placement import place
from operators import OPERATORS
from pyacl import installed_tree

NATIVE, STAGED = 1, 2
COLUMN = {NATIVE: "native", STAGED: "staged", NATIVE | STAGED: "partly-staged"}
CASES = 40
# While the cases disagree with the declaration, a rare one may yet bear it out.
MOST_CASES = 2000


def kinds_of_steps(device, step_kinds, case):
    with (
        uploaded(device, case) as buffers,
        device.prepare(case.operator, *case.device_arguments(buffers).values()) as call,
    ):
        executor = call.plan()
        kinds = step_kinds(ctypes.c_void_p(executor.handle))
        executor.destroy()
    return kinds


@pytest.fixture(scope="module")
def listed():
    return {each["name"]: each for each in json.loads(output("ops", "--json"))["operators"]}


@pytest.fixture(scope="module")
def step_kinds():
    library = installed_tree() / "lib64/libfoothill_step_kinds.so"
    if not library.exists():
        pytest.skip("needs the emulation's tree, which `make test-cuda` installs")
    return ctypes.CDLL(str(library)).foothill_step_kinds


@pytest.mark.parametrize("operator", OPERATORS.values(), ids=str)
def test_the_cuda_column(device, listed, step_kinds, operator):
    declared, kinds = listed[f"aclnn{operator.name}"]["backends"]["cuda"], 0
    for seed in range(MOST_CASES):
        draw = Draw(Random(seed), shapes.small if seed % 2 else shapes.body_and_tail)
        case = place(operator.name, operator.draw_arguments(draw))
        kinds |= kinds_of_steps(device, step_kinds, case)
        if kinds == NATIVE | STAGED or (seed >= CASES and declared == COLUMN[kinds or NATIVE]):
            break
    assert declared == COLUMN[kinds or NATIVE]
