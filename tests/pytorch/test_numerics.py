"""Values at the limits of their types, against PyTorch's CPU device in float64."""

import itertools
from functools import partial

import pytest
import torch
import torch_npu
from torch.nn import functional
from torch.testing import assert_close

HALVES = (torch.float16, torch.bfloat16)
INTEGERS = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)


def with_gradients(function, inputs, gradient):
    leaves = [each.detach().requires_grad_() for each in inputs]
    result = function(*leaves)
    return result.detach(), *torch.autograd.grad(result, leaves, gradient.expand(result.shape))


def assert_exact(function, inputs, gradient, roundings, shift=0):
    """The result and each gradient are within `roundings` of their largest element.

    The reference takes `shift` off the first input, since PyTorch's norms need a mean near 0.
    """
    got = with_gradients(function, [each.npu() for each in inputs], gradient.npu())
    exact = [inputs[0].double() - shift, *(each.double() for each in inputs[1:])]
    wanted = with_gradients(function, exact, gradient.double())
    for ours, theirs in zip(got, wanted, strict=True):
        error = roundings * torch.finfo(ours.dtype).eps / 2 * theirs.abs().max().item()
        assert_close(ours.cpu().double(), theirs, rtol=0, atol=error)


def _targets(x):
    return torch.zeros(x.shape[0], *x.shape[2:], dtype=torch.int64, device=x.device)


def _frequent_row(x):
    indices = _targets(x).flatten()
    return functional.embedding(indices, x.reshape(-1, 2), scale_grad_by_freq=True)


def _against_ones(loss):
    return lambda x: loss(x, torch.ones_like(x))


AVERAGES = {
    "nll_loss": lambda x: functional.nll_loss(x.reshape(-1, 2), _targets(x).flatten()),
    "nll_loss 2d": lambda x: functional.nll_loss(x, _targets(x)),
    "weighted nll_loss": lambda x: functional.nll_loss(x, _targets(x), x.new_tensor([3, 1])),
    "cross_entropy": lambda x: functional.cross_entropy(x, _targets(x)),
    "mse_loss": _against_ones(functional.mse_loss),
    "l1_loss": _against_ones(functional.l1_loss),
    "smooth_l1_loss": _against_ones(functional.smooth_l1_loss),
    "soft_margin_loss": _against_ones(functional.soft_margin_loss),
    "binary_cross_entropy": _against_ones(functional.binary_cross_entropy),
    "logits": _against_ones(functional.binary_cross_entropy_with_logits),
    "mean": torch.mean,
    "var": torch.var,
    "std": torch.std,
    "avg_pool2d": lambda x: functional.avg_pool2d(x, x.shape[2:]),
    "adaptive_avg_pool2d": lambda x: functional.adaptive_avg_pool2d(x, 1),
    "embedding": _frequent_row,
}


@pytest.mark.parametrize("dtype", HALVES, ids=str)
@pytest.mark.parametrize("name", AVERAGES)
def test_counts_beyond_16_bits(name, dtype):
    x = (torch.rand(1, 2, 257, 257) / 2 + 0.25).to(dtype)
    assert_exact(AVERAGES[name], [x], torch.tensor(2.0**14, dtype=dtype), 4)


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_the_mean_of_a_large_bag(dtype):
    table = torch.full((1, 2), 3, dtype=dtype, device="npu")
    indices = torch.zeros(1, 70_001, dtype=torch.int64, device="npu")
    assert functional.embedding_bag(indices, table, mode="mean").tolist() == [[3, 3]]


def test_a_total_weight_is_not_rounded_to_bfloat16():
    x = torch.zeros(257, 2, dtype=torch.bfloat16)
    _, gradient = with_gradients(AVERAGES["nll_loss"], [x.npu()], x.new_tensor(1).npu())
    assert gradient[0, 0].item() == x.new_tensor(-1 / 257).item()


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_attention_over_values_far_from_zero(dtype):
    query, key, value, gradient = torch.randn(4, 1, 2, 200, 16)
    inputs = [each.to(dtype) for each in (query, key, value + 30)]
    assert_exact(functional.scaled_dot_product_attention, inputs, gradient.to(dtype), 2)


def _rms_norm(x, weight):
    if x.is_npu:
        return torch_npu.npu_rms_norm(x, weight, 1e-5)[0]
    return functional.rms_norm(x, weight.shape, weight, 1e-5)


def _batch_norm(x, *parameters):
    return functional.batch_norm(x, None, None, *parameters, training=True)


# For a source [4, 6, 6].
NORMS = {
    "batch": _batch_norm,
    "batch of rows": lambda x, *parameters: _batch_norm(x.reshape(-1, 6), *parameters).view_as(x),
    "instance": lambda x, *parameters: functional.instance_norm(x, None, None, *parameters),
    "group": lambda x, *parameters: functional.group_norm(x, 2, *parameters),
    "layer": lambda x, *parameters: functional.layer_norm(x, (6,), *parameters),
}


def _norm_operands(spread, mean, dtype=torch.float32):
    x = (torch.rand(4, 6, 6, dtype=torch.float64) * 2 - 1) * spread + mean
    # A gradient of the source is about `gradient / spread`, which must not be subnormal.
    gradient = torch.randn(x.shape) * max(1, spread**0.5)
    return [each.to(dtype) for each in (x, torch.randn(6), torch.randn(6))], gradient.to(dtype)


@pytest.mark.parametrize(
    ("spread", "mean"), [(1, 0), (0.01, 1e4), (1e30, 0), (1e24, 1e30), (3.4e38, 0), (1e-30, 0)]
)
@pytest.mark.parametrize("name", NORMS)
def test_norms_at_any_scale(name, spread, mean):
    assert_exact(NORMS[name], *_norm_operands(spread, mean), 16, shift=mean)


@pytest.mark.parametrize("spread", [1, 1e30, 3.4e38, 1e-30])
def test_rms_norm_at_any_scale(spread):
    inputs, gradient = _norm_operands(spread, 0)
    assert_exact(_rms_norm, inputs[:2], gradient, 16)


@pytest.mark.parametrize("dtype", HALVES, ids=str)
@pytest.mark.parametrize("name", NORMS)
def test_16_bit_norms_far_from_zero(name, dtype):
    mean = 1 / torch.finfo(dtype).eps
    assert_exact(NORMS[name], *_norm_operands(3, mean, dtype), 4, shift=mean)


def test_inference_subtracts_the_running_mean_first():
    (x, weight, bias), _ = _norm_operands(0.01, 1e4)
    operands = (x, torch.full((6,), 1e4), torch.full((6,), 1e-4), weight, bias)
    got = functional.batch_norm(*(each.npu() for each in operands))
    assert_close(got.cpu(), functional.batch_norm(*(each.double() for each in operands)).float())


@pytest.mark.parametrize("spread", [1, 1e30])
def test_the_stages_of_sync_batch_norm(spread):
    inputs, _ = _norm_operands(spread, 0)
    gradient = torch.randn(inputs[0].shape)
    wanted = with_gradients(_batch_norm, [each.double() for each in inputs], gradient.double())
    x, weight, bias, gradient = (each.npu() for each in (*inputs, gradient))
    parts = [torch.batch_norm_stats(part, 1e-5) for part in x.chunk(2)]
    counts = x.new_tensor([12, 12])
    running = torch.zeros_like(bias), torch.ones_like(bias)
    statistics = torch.batch_norm_gather_stats_with_counts(
        x[:2], *map(torch.stack, zip(*parts, strict=True)), *running, 0.1, 1e-5, counts
    )
    saved = (gradient, x, *statistics, weight)
    *sums, of_weight, of_bias = torch.batch_norm_backward_reduce(*saved, True, True, True)
    of_x = torch.batch_norm_backward_elemt(*saved, *sums, counts.int())
    got = torch.batch_norm_elemt(x, weight, bias, *statistics, 1e-5), of_x, of_weight, of_bias
    for ours, theirs in zip(got, wanted, strict=True):
        assert_close(ours.cpu().double(), theirs, rtol=0, atol=1e-6 * theirs.abs().max().item())


def assert_as_on_the_cpu(make):
    assert_close(make(device="npu").cpu(), make(device="cpu"), msg=lambda text: f"{make}: {text}")


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_spaced_integers(dtype):
    for start, end, steps in itertools.product((0, 1.5, 2), (0.9, 2.5, 4), (1, 2, 3, 5, 9)):
        assert_as_on_the_cpu(partial(torch.linspace, start, 25 * end, steps, dtype=dtype))
        assert_as_on_the_cpu(partial(torch.logspace, start, end, steps, 3, dtype=dtype))
        bounds = (start, 9 + end, steps + 0.5)
        if dtype == torch.int64:
            # The wheel sizes the result from truncated bounds, as PyTorch did before 2.14.
            got = torch.arange(*bounds, dtype=dtype, device="npu")
            assert got.tolist() == list(range(*map(int, bounds)))
        else:
            assert_as_on_the_cpu(partial(torch.arange, *bounds, dtype=dtype))


@pytest.mark.parametrize(("base", "last"), [(2, 52), (3, 33), (7, 18), (10, 15)])
def test_whole_powers_are_not_truncated_to_one_less(base, last):
    got = torch.logspace(0, last, last + 1, base, dtype=torch.int64, device="npu")
    assert got.tolist() == [base**exponent for exponent in range(last + 1)]


@pytest.mark.parametrize("source", [*HALVES, torch.float32], ids=str)
@pytest.mark.parametrize("dtype", INTEGERS[:3], ids=str)
def test_floats_wrap_into_narrow_integers(source, dtype):
    x = torch.tensor([-5, -0.9, -129.5, 128, 255.5, 300, 40_000, -40_000] * 5, dtype=source)
    assert_close(x.npu().to(dtype).cpu(), x.long().to(dtype))


def test_the_sign_of_complex_numbers():
    z = torch.tensor([0, 3 - 4j, -2j, 3e38 + 3e38j, 1e-45j])
    assert_close(z.npu().sgn().cpu(), z.cdouble().sgn().cfloat())


def test_the_gradient_of_a_spectrum():
    def gradient(device):
        x = torch.tensor([1.0, 2, 4, 9], device=device)
        return with_gradients(lambda x: torch.fft.rfft(x).abs(), [x], x.new_ones(()))[1]

    assert_as_on_the_cpu(gradient)
