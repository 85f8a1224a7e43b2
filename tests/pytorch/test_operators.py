"""Operators that the training workloads do not reach, with the arguments that the wheel passes."""

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

DIFFERENTIABLE = {
    "grid_sample 2d": (
        lambda x, grid: functional.grid_sample(x, grid, "bicubic", "reflection", False),
        [(2, 3, 4, 5), (2, 3, 6, 2)],
    ),
    "grid_sample 3d": (
        lambda x, grid: functional.grid_sample(x, grid, "bilinear", "border", True),
        [(2, 3, 4, 5, 3), (2, 3, 2, 4, 3)],
    ),
    "conv_tbc": (lambda *all_: torch.conv_tbc(*all_, 1), [(7, 2, 3), (3, 3, 4), (4,)]),
    "repeat_interleave": (
        lambda x: x.repeat_interleave(torch.tensor([2, 0, 3], device=x.device), 1),
        [(2, 3, 4)],
    ),
}


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_results_and_gradients(name):
    function, shapes = DIFFERENTIABLE[name]
    values = [torch.randn(shape) for shape in shapes]

    def on(device):
        inputs = [each.to(device).requires_grad_() for each in values]
        result = function(*inputs)
        return [each.cpu() for each in (result, *torch.autograd.grad(result.sin().sum(), inputs))]

    assert_close(on("npu"), on("cpu"), rtol=1e-4, atol=1e-4)


def test_unique_along_a_dimension():
    x = torch.randint(2, (2, 40, 2))
    options = {"dim": 1, "return_inverse": True, "return_counts": True}
    assert_close([each.cpu() for each in x.npu().unique(**options)], list(x.unique(**options)))
