"""torch_npu's fused norms, activations, losses and samplers, against plain PyTorch on the CPU."""

from pathlib import Path

import pytest
import torch
import torch_npu
from torch.nn import functional
from torch.testing import assert_close


def function(name):
    if not hasattr(torch.ops.npu, name):
        pytest.skip(f"this wheel lacks {name}")
    return getattr(torch.ops.npu, name)


def on_npu(*tensors):
    return [each.npu() for each in tensors]


def check(actual, expected, **tolerances):
    assert_close(actual, expected, check_device=False, **tolerances)


def gated(activation):
    return lambda x: activation(x.chunk(2, -1)[0]) * x.chunk(2, -1)[1]


def add_layer_norm(x1, x2, gamma, beta):
    y, _, _, total = torch_npu.npu_add_layer_norm(x1, x2, gamma, beta, 1e-5, True)
    return y + 2 * total


def swish(y):
    return y * (1.5 * y).sigmoid()


ROWS = [(3, 5, 32), (3, 5, 32), (32,), (32,)]
TARGET = torch.tensor([3, -100, 0, 19, 7])
WEIGHT = torch.linspace(0.1, 1, 20)
DIFFERENTIABLE = {
    "swiglu": (torch_npu.npu_swiglu, gated(functional.silu), [(3, 64)]),
    "geglu": (
        lambda x: torch_npu.npu_geglu(x, -1, 0, True)[0],
        gated(functional.gelu),
        [(3, 64)],
    ),
    "add_layer_norm": (
        add_layer_norm,
        lambda a, b, *affine: functional.layer_norm(a + b, (32,), *affine) + 2 * (a + b),
        ROWS,
    ),
    "deep_norm": (
        lambda x, gx, gamma, beta: torch_npu.npu_deep_norm(x, gx, beta, gamma, 0.3, 1e-5)[2],
        lambda x, gx, *affine: functional.layer_norm(0.3 * x + gx, (32,), *affine),
        ROWS,
    ),
    "group_norm_swish": (
        lambda x, *affine: torch_npu.npu_group_norm_swish(x, 2, *affine, swish_scale=1.5)[0],
        lambda x, *affine: swish(functional.group_norm(x, 2, *affine)),
        [(2, 6, 5, 3), (6,), (6,)],
    ),
    "cross_entropy": (
        lambda x: torch_npu.npu_cross_entropy_loss(x, *on_npu(TARGET, WEIGHT), label_smoothing=0.1)[
            0
        ],
        lambda x: functional.cross_entropy(x, TARGET, WEIGHT, label_smoothing=0.1)[None],
        [(5, 20)],
    ),
}


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_a_result_and_its_gradients(name):
    fused, plain, shapes = DIFFERENTIABLE[name]
    inputs = [torch.randn(shape, requires_grad=True) for shape in shapes]
    copies = [each.detach().npu().requires_grad_() for each in inputs]
    expected, actual = plain(*inputs), fused(*copies)
    gradient = torch.randn_like(expected)
    check(actual, expected)
    check(
        torch.autograd.grad(actual, copies, gradient.npu()),
        torch.autograd.grad(expected, inputs, gradient),
    )


def test_gated_activations():
    x = 5 * torch.randn(4, 64)
    check(function("npu_gelu_mul")(x.npu()), gated(functional.gelu)(x))
    gate, linear = x[:, ::2].clamp(max=7), x[:, 1::2].clamp(-7, 7)
    check(function("npu_clipped_swiglu")(x.npu()), gate * (1.702 * gate).sigmoid() * (linear + 1))


def test_norms_without_gradients():
    x1, x2, gamma = (torch.randn(shape).half() for shape in ROWS[:3])
    total = x1 + x2
    y = functional.rms_norm(total.float(), (32,), gamma.float(), 1e-6)
    wide, narrow, _, _ = torch_npu.npu_add_rms_norm_cast(*on_npu(x1, x2, gamma))
    check((wide, narrow), (y, y.half()))
    check(torch_npu.npu_gemma_rms_norm(*on_npu(total.float(), gamma.float() - 1))[0], y)
    image = torch.randn(2, 6, 5)
    silu = torch_npu.npu_group_norm_silu(image.npu(), None, None, 3)[0]
    check(silu, functional.silu(functional.group_norm(image, 3)))
    first, second = on_npu(x1, x2)
    function("npu_add_rms_norm_v2")(first, second, gamma.npu())
    check((first, second), (y.half(), total))


def test_sums_give_batch_norms_statistics():
    x, running = torch.randn(4, 3, 5, 2), [torch.zeros(3), torch.ones(3)]
    parts = [torch_npu.batch_norm_reduce(half.npu(), 1e-5) for half in x.chunk(2)]
    sums, squares = (torch.stack(each) for each in zip(*parts, strict=True))
    updated, counts = on_npu(*running), torch.tensor([20.0, 20.0]).npu()
    actual = torch_npu.batch_norm_gather_stats_update(
        x.npu(), sums, squares, *updated, 0.1, 1e-5, counts
    )
    check(actual, torch.native_batch_norm(x, None, None, *running, True, 0.1, 1e-5)[1:])
    check(updated, running)


@pytest.mark.parametrize("keeps_logits", [False, True])
def test_the_three_stages_of_a_linear_cross_entropy(keeps_logits):
    names = ("linear_online_max_sum", "cross_entropy_loss_with_max_sum")
    names += ("linear_cross_entropy_loss_with_max_sum_backward",)
    if not hasattr(torch.ops.npu, f"npu_fused_{names[0]}"):
        names = (*names[:2], "linear_cross_entropy_loss_with_max_sum_grad")
        project, finish, backward = (function(f"fused_{name}") for name in names)
    else:
        project, finish, backward = (function(f"npu_fused_{name}") for name in names)
    # The logits of these numbers are exact in float16.
    x, weight = ((torch.randint(-4, 5, (rows, 16)) / 8).requires_grad_() for rows in (11, 128))
    target, gradient = torch.randint(128, (11,)), torch.randn(11)
    expected = functional.cross_entropy(x @ weight.T, target, reduction="none")
    operands = on_npu(x.detach().half(), weight.detach().half())
    largest, total, own, mask, local, logits = project(
        *operands, target.npu(), 0, 127, keeps_logits
    )
    loss, softmax = finish(largest, total, own, vocab_parallel_logits=logits)
    check(loss, expected)
    actual = backward(gradient.npu(), *operands, mask, local, 0.0, largest, total, softmax)
    check(actual, [each.half() for each in torch.autograd.grad(expected, (x, weight), gradient)])


def test_top_k_and_top_p():
    logits = torch.tensor([[0.1, 0.4, 0.2, 0.3]] * 3).log()
    k, p = torch.tensor([2, 4, 4], dtype=torch.int32), torch.tensor([1, 0.8, 0.1])
    is_kept = torch.tensor([[0, 1, 0, 1], [0, 1, 1, 1], [0, 1, 0, 0]]).bool()
    expected = logits.where(is_kept, -torch.inf)
    check(torch_npu.npu_top_k_top_p(*on_npu(logits, p, k)), expected)
    q = torch.tensor([[1, 0.5, 0.01, 0.001]] * 3)
    sample = function("npu_top_k_top_p_sample")
    choices, kept = sample(*on_npu(logits, k, p, q), is_need_logits=True)
    check((choices, kept), (torch.tensor([3, 2, 1]), expected))
    drawn, _ = sample(*on_npu(logits, k, p), post_sample="multiNomial")
    assert is_kept.gather(1, drawn.cpu()[:, None]).all()


def test_exponential_draws():
    draws = function("npu_sim_exponential_")(torch.empty(40_000).npu(), 2.0).cpu()
    assert draws.min() > 0
    # The mean and the deviation are 0.5, and the first one's standard error is 0.0025.
    check(torch.std_mean(draws), (torch.tensor(0.5),) * 2, rtol=0, atol=0.015)


def test_products_and_rows():
    x, weight = torch.randn(5, 2, 16), torch.randn(2, 16, 32)
    product = torch_npu.npu_transpose_batchmatmul(*on_npu(x, weight), perm_x1=[1, 0, 2])
    check(product, torch.einsum("mbk,bkn->mbn", x, weight))
    index = torch.tensor([[4, 0], [1, 1]])
    check(torch_npu.npu_gather_sparse_index(*on_npu(x, index)), x[index])
    rows, source = index.flatten(), torch.randn(4, 2, 16)
    check(function("_npu_index_add")(*on_npu(x, rows, source)), x.index_add(0, rows, source))


def on_a_950():
    x, bias = torch.randn(4, 6), torch.randn(4)
    check(torch_npu.npu_indexing(x.npu(), [1, 5], [3, 0], [1, -2]), x[1:3, [5, 3, 1]])
    turned = torch_npu.npu_confusion_transpose(x.npu(), [1, 0, 2], [4, 2, 3], False)
    check(turned, x.view(4, 2, 3).transpose(0, 1))
    product = torch_npu.npu_fused_matmul(*on_npu(x, x.T), bias=bias.npu(), fused_op_type="relu")
    check(product, (x @ x.T + bias).relu())
    state = on_npu(x, torch.zeros(4, 6), torch.zeros(4, 6))
    torch_npu.npu_apply_adam_w(
        1, 1, 0.1, 0.2, 0.9, 0.99, 1e-8, x.npu(), None, False, False, out=state
    )
    # The first step has the size of the learning rate.
    check(state[0], 0.98 * x - 0.1 * x.sign())
    squares = torch_npu.npu_mhc_sinkhorn(torch.rand(3, 4, 4).npu())[0]
    check((squares.sum(1), squares.sum(2)), (torch.ones(3, 4),) * 2)


def test_what_the_wheel_calls_only_on_a_950(script):
    function("npu_mhc_sinkhorn")
    code = f"import runpy; runpy.run_path({str(Path(__file__))!r})['on_a_950']()"
    assert script("-c", code, FOOTHILL_SOC="Ascend950").returncode == 0
