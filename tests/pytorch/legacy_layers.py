"""Layers that reach the rarer legacy types under jit_compile=True, against the CPU device."""

import torch
import torch_npu  # noqa: F401
from torch.nn import functional
from torch.testing import assert_close

IMAGES, VOLUMES = (2, 3, 7, 6), (2, 3, 5, 6, 7)


def numbers(x, *values):
    return torch.tensor(values, device=x.device)


DIFFERENTIABLE = {
    "avg_pool3d": (lambda x: functional.avg_pool3d(x, 3, 2, 1, count_include_pad=False), VOLUMES),
    "max_pool3d": (lambda x: functional.max_pool3d(x, 3, 2, 1, ceil_mode=True), VOLUMES),
    "max_pool2d without a batch": (lambda x: functional.max_pool2d(x, 2), IMAGES[1:]),
    "linear": (lambda x: functional.interpolate(x, 11, mode="linear"), IMAGES[1:]),
    "bicubic": (lambda x: functional.interpolate(x, (9, 4), mode="bicubic"), IMAGES),
    "unfold": (lambda x: functional.unfold(x, (2, 3), padding=(1, 0), stride=2), IMAGES),
    "conv_transpose2d": (
        lambda x: functional.conv_transpose2d(x, x[:, :2], None, 1, 0, 1, 1, 2),
        (3, 3, 2, 2),
    ),
    "kl_div": (
        lambda x: torch.kl_div(x, x.detach().abs(), torch.nn._reduction.get_enum("mean")),
        IMAGES,
    ),
}
OTHERS = {
    "index_fill": lambda x: x.index_fill(1, numbers(x, 0, 2), 7),
    "repeat_interleave": lambda x: x.repeat_interleave(numbers(x, 2, 0, 3, 1), 0),
    "embedding_bag": lambda x: functional.embedding_bag(numbers(x, 1, 3, 0), x, numbers(x, 0, 2)),
    "unique": lambda x: x.round().unique(return_inverse=True, return_counts=True),
    "unique columns": lambda x: (x[:2] > 0).int().unique(dim=1, return_inverse=True),
    "unique_consecutive": lambda x: (x[:1] > 0).int().unique_consecutive(False, True, 1),
    "searchsorted": lambda x: torch.searchsorted(x[0].sort().values, 0.25),
    "ctc_loss": lambda x: functional.ctc_loss(
        x[:, None].log_softmax(2), numbers(x, [1, 3]), [4], [2], 2
    ),
    "cat of nothing": lambda x: torch.cat([x[:0], x[:0]]),
    "logspace": lambda x: torch.logspace(0, 2, 5, device=x.device),
    "multilabel_margin_loss": lambda x: functional.multilabel_margin_loss(
        x[0, :3], numbers(x, 2, -1, 0)
    ),
}


def with_gradient(function, x):
    y = function(x.requires_grad_())
    weights = torch.linspace(0, 1, y.numel()).view(y.shape).to(x.device)
    return y.detach(), *torch.autograd.grad(y, x, weights)


def compare(name, actual, expected):
    assert_close(actual, expected, check_device=False, rtol=1e-4, atol=1e-4, msg=name.__add__)


if __name__ == "__main__":
    torch.npu.set_compile_mode(jit_compile=True)
    torch.manual_seed(0)
    for name, (function, shape) in DIFFERENTIABLE.items():
        x = torch.randn(shape)
        compare(name, with_gradient(function, x.npu()), with_gradient(function, x))
    for name, function in OTHERS.items():
        x = torch.randn(4, 9)
        compare(name, function(x.npu()), function(x))
    print("equal")
