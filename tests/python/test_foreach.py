"""Lists as optimisers pass them: long, and one list as both input and output."""

import numpy as np
import pytest

from harness.placement import place
from harness.values import Values
from operators import OPERATORS
from pyacl.dtypes import FLOAT32

COUNT = 48


@pytest.mark.parametrize("shift", [0, 1, 20, COUNT - 1])
def test_the_outputs_are_the_inputs_in_some_order(device, shift):
    tensors = [Values.of(FLOAT32, np.arange(10) + 100 * i) for i in range(COUNT)]
    call = {"x": tensors, "scalar": Values.of(FLOAT32, 3), "out": tensors}
    case = place("ForeachMulScalarV2", call)
    views = case.arguments["x"]
    OPERATORS[case.operator].verify(
        device, case.with_argument("out", views[shift:] + views[:shift])
    )
