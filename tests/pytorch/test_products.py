"""Products and convolutions that are large enough to be cut up, in each way that the CPU has.

The inputs are small whole numbers, so every sum is exact and any misplaced element shows.
"""

from functools import partial

import pytest
import torch
from torch.nn import functional


def whole_numbers(*shape):
    return torch.randint(-2, 3, shape).float()


def with_dim_innermost(tensor, dim):
    return tensor.movedim(dim, -1).contiguous().movedim(-1, dim)


def assert_exact(function, inputs, innermost=-1):
    """The result and the gradients. On the device, the dimension `innermost` has a stride of 1."""
    own = [each.requires_grad_() for each in inputs]
    expected = function(*own)
    grad_output = whole_numbers(*expected.shape)

    def moved(tensor):
        return with_dim_innermost(tensor.detach().npu(), min(innermost, tensor.dim() - 1))

    there = [moved(each).requires_grad_() for each in inputs]
    actual = function(*there)
    for result, wanted in zip(
        (actual, *torch.autograd.grad(actual, there, moved(grad_output))),
        (expected, *torch.autograd.grad(expected, own, grad_output)),
        strict=True,
    ):
        assert torch.equal(result.cpu(), wanted)


CONVOLUTIONS = {
    "several boxes": ((2, 24, 50, 47), (40, 24, 3, 3), {"padding": 1}),
    "several slabs of weights": ((2, 330, 5, 5), (390, 330, 3, 3), {"padding": 1}),
    "a stride, through a copy": ((5, 40, 67, 90), (24, 40, 3, 3), {"stride": 2, "padding": 1}),
    "few inputs": ((2, 3, 99, 101), (32, 3, 7, 7), {"stride": 2, "padding": 3}),
    "few outputs": ((2, 50, 45, 47), (4, 50, 3, 3), {"padding": 2, "dilation": 2}),
    "few outputs, row by row": ((2, 3, 40, 300), (3, 3, 4, 5), {"stride": 4}),
    "few outputs, a wide window": ((1, 1, 300, 260), (8, 1, 3, 260), {}),
    "groups": ((2, 60, 21, 23), (51, 20, 3, 2), {"groups": 3, "stride": (1, 3)}),
    "depthwise": ((2, 41, 57, 55), (41, 1, 3, 3), {"groups": 41, "padding": 1}),
    "depthwise, small planes": ((3, 600, 5, 5), (600, 1, 5, 5), {"groups": 600, "padding": 2}),
    "depthwise, a stride": ((3, 41, 71, 66), (41, 1, 3, 3), {"groups": 41, "stride": 2}),
    "one element": ((3, 37, 29, 27), (150, 37, 1, 1), {}),
    "one element, a stride": ((3, 37, 29, 27), (50, 37, 1, 1), {"stride": 2}),
    "three dimensions": ((2, 9, 11, 20, 19), (20, 9, 3, 2, 3), {"padding": 1, "stride": (2, 1, 2)}),
}


@pytest.mark.parametrize("innermost", [-1, 1], ids=["channels first", "channels last"])
@pytest.mark.parametrize("name", CONVOLUTIONS)
def test_a_convolution(name, innermost):
    source, weight, options = CONVOLUTIONS[name]
    convolve = functional.conv2d if len(source) == 4 else functional.conv3d
    inputs = [whole_numbers(*shape) for shape in (source, weight, weight[:1])]
    assert_exact(partial(convolve, **options), inputs, innermost)


@pytest.mark.parametrize("innermost", [1, 0], ids=["rows", "columns"])
@pytest.mark.parametrize(
    ("rows", "inputs", "outputs"),
    [
        (1, 300, 4501),
        (7, 700, 333),
        (33, 260, 1100),
        (130, 64, 128),
        (901, 1201, 135),
        (1500, 40, 7),
    ],
)
def test_a_linear_layer(rows, inputs, outputs, innermost):
    shapes = ((rows, inputs), (outputs, inputs), (outputs,))
    assert_exact(functional.linear, [whole_numbers(*shape) for shape in shapes], innermost)


@pytest.mark.parametrize("channels", [5, 16, 37])
def test_grid_sampling(channels):
    # These points lie halfway between pixels, so their weights are quarters.
    grid = torch.randint(-17, 18, (2, 30, 20, 2)) / 16
    sample = partial(functional.grid_sample, align_corners=False)
    assert_exact(sample, [whole_numbers(2, channels, 32, 32), grid])
