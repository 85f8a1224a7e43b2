"""The wheel's quantising functions, with the arguments that it passes. None has a gradient."""

import os

import pytest
import torch
import torch_npu
from torch.nn import functional
from torch.testing import assert_close


def on_npu(name, *arguments, **options):
    if not hasattr(torch.ops.npu, name):
        pytest.skip(f"this wheel lacks {name}")

    def moved(value):
        return value.npu() if isinstance(value, torch.Tensor) else value

    results = getattr(torch.ops.npu, name)(
        *map(moved, arguments), **{key: moved(value) for key, value in options.items()}
    )
    if isinstance(results, torch.Tensor):
        return results.cpu()
    return [None if each is None else each.cpu() for each in results]


def integers(*shape, limit=128):
    return torch.randint(-limit, limit, shape, dtype=torch.int8)


def packed(numbers):
    return (numbers[..., 0::2] & 15 | numbers[..., 1::2] << 4).contiguous().view(torch.int32)


def assert_rounds(codes, exact, highest=127):
    """float32 moves a number of that size by less than 1e-3."""
    assert codes.dtype == torch.int8
    assert_close(codes.float(), exact.float().clamp(-highest - 1, highest), atol=0.501, rtol=0)


def assert_dynamic(codes, scale, exact):
    assert_close(scale, exact.abs().amax(-1) / 127)
    assert_rounds(codes, exact / scale[..., None])


def test_static_quantisation_and_back():
    x, scale, offset = torch.randn(5, 16).bfloat16(), *(9 * torch.randn(2, 16)).bfloat16()
    codes = on_npu("npu_quantize", x, scale, offset, torch.qint8, -1, False)
    exact = x.float() * scale + offset
    assert_rounds(codes, exact)
    words = on_npu("npu_quantize", x, scale, offset, torch.quint4x2, -1, False)
    assert_close(words, packed(codes.clamp(-8, 7)))
    back = on_npu("npu_anti_quant", words, scale.float(), src_dtype=torch.quint4x2)
    assert_close(back, (codes.clamp(-8, 7) * scale.float()).half())


def test_pytorchs_own_quantisation():
    x, scales, points = torch.randn(4, 6), torch.tensor([0.5, 0.25, 2, 1]) / 32, torch.arange(4)
    for quantize in (
        lambda x: torch.quantize_per_tensor(x, 2**-5, 4, torch.quint8),
        lambda x: torch.quantize_per_channel(
            x, scales.to(x.device), points.to(x.device), 0, torch.qint8
        ),
    ):
        assert_close(quantize(x.npu()).int_repr().cpu(), quantize(x).int_repr())


def test_groups_of_rows():
    x, table, ends = torch.randn(6, 8).half(), torch.randn(3, 8).half(), torch.tensor([2, 2, 6])
    exact = x.float() * table[[0, 0, 2, 2, 2, 2]]
    assert_rounds(on_npu("npu_group_quant", x, table, ends), exact)
    results = on_npu("npu_dynamic_quant", x, smooth_scales=table, group_index=ends.int())
    assert_dynamic(*results, exact)


def test_asymmetric_quantisation_fills_the_range():
    x = torch.randn(2, 3, 40).half()
    codes, scale, offset = on_npu("npu_dynamic_quant_asymmetric", x)
    assert_rounds(codes, x / scale[..., None] + offset[..., None])
    assert (codes.amin(-1) == -128).all()
    assert (codes.amax(-1) == 127).all()


def test_blocks():
    x = torch.randn(3, 256).half()
    codes, scale = on_npu("npu_dynamic_block_quant", x, dst_type=1)
    assert_dynamic(codes.view(3, 2, 128), scale, x.float().view(3, 2, 128))


def test_a_layer_with_a_scale_for_each_token():
    x, weight, scale = torch.randn(5, 64).bfloat16(), integers(64, 80), torch.rand(80).bfloat16()
    codes, rows = on_npu("npu_dynamic_quant", x)
    assert_dynamic(codes, rows, x.float())
    exact = codes.float() @ weight.float() * scale * rows[:, None]
    options = {"pertoken_scale": rows, "output_dtype": torch.bfloat16}
    assert_close(on_npu("npu_quant_matmul", codes, weight, scale, **options), exact.bfloat16())
    fused = on_npu("npu_quant_matmul_gelu", codes, weight, rows, scale)
    assert_close(fused, functional.gelu(exact).bfloat16())


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.int8, torch.int32], ids=str)
def test_a_layer_with_a_static_scale(dtype):
    """For two of these the wheel packs the scale, which these few bits survive."""
    x, weight, bias = integers(2, 5, 64), integers(80, 64).t(), integers(80).int()
    scale, offset = integers(80) / 2**16, integers(80, limit=9).float()
    options = {"bias": bias, "offset": offset if dtype == torch.int8 else None}
    result = on_npu("npu_quant_matmul", x, weight, scale, output_dtype=dtype, **options)
    sums = x.int() @ weight.int() + bias
    if dtype == torch.int8:
        assert_rounds(result, sums * scale + offset)
    else:
        assert_close(result, sums if dtype == torch.int32 else (sums * scale).to(dtype))


def test_a_layer_of_int4():
    x, left, right = (torch.randn(*shape).half() for shape in ((5, 4, 8), (4, 4), (8, 8)))
    words, rows = on_npu("npu_kronecker_quant", x, left, right)
    mixed = (left.float() @ x.float() @ right.float()).flatten(1)
    assert_close(rows, mixed.abs().amax(1) / 7)
    weight, scale = integers(24, 32, limit=8), torch.rand(24)
    options = {"pertoken_scale": rows, "output_dtype": torch.float16}
    result = on_npu("npu_quant_matmul", words.flatten(1), packed(weight).t(), scale, **options)
    codes = (mixed / rows[:, None]).round()
    assert_close(result, (codes @ weight.t().float() * scale * rows[:, None]).half())


@pytest.mark.parametrize("inner_precise", [0, 1])
def test_int4_weights(inner_precise):
    x, weight, scale = integers(3, 64, limit=4), integers(64, 16, limit=8), integers(16) / 64
    words = torch_npu.npu_convert_weight_to_int4pack(weight.int().npu())
    result = on_npu(
        "npu_weight_quant_batchmatmul", x.half(), words, scale.half(), inner_precise=inner_precise
    )
    assert_close(result, (x.float() @ weight.float() * scale).half())


def test_dequantisation_beside_a_product():
    x, weight, scale = torch.randn(5, 64).half(), integers(16, 64), torch.rand(16)
    codes, rows = on_npu("npu_dynamic_quant", x)
    sums = codes.int() @ weight.t().int()
    exact = (sums * scale * rows[:, None]).half()
    assert_close(on_npu("npu_dequant_bias", sums, scale, rows, None), exact)
    assert_close(on_npu("npu_quant_matmul_dequant", x, weight, scale), exact)


def test_norms():
    x1, x2 = torch.randn(2, 3, 32).bfloat16()
    gamma, beta, offset = torch.randn(3, 32).bfloat16()
    total, scale = x1.float() + x2, torch.full((32,), 0.03).bfloat16()
    norm = functional.rms_norm(total, (32,), gamma.float(), 1e-6)
    codes, _, added = on_npu("npu_add_rms_norm_quant", x1, x2, gamma, scale, offset, beta)
    assert_close(added, x1 + x2)
    assert_rounds(codes, (norm + beta) / scale + offset)
    codes, _, added, rows, _ = on_npu(
        "npu_add_rms_norm_dynamic_quant", x1, x2, gamma, output_mask=[True, False]
    )
    assert_close(added, x1 + x2)
    assert_dynamic(codes, rows, norm)
    one = (torch.tensor([20.0]).bfloat16(), torch.tensor([3], dtype=torch.int8))
    alone = functional.rms_norm(x1.float(), (32,), gamma.float(), 1e-6) + beta
    assert_rounds(on_npu("npu_rms_norm_quant", x1, gamma, beta, *one), alone * 20 + 3)


def test_activations():
    sums, scale, rows = integers(4, 32).int(), torch.rand(1, 32) / 30, torch.rand(4, 1)
    x = sums * scale * rows
    exact = functional.silu(x[:, :16]) * x[:, 16:]
    options = {"activate_left": True, "quant_mode": 1}
    results = on_npu(
        "npu_dequant_swiglu_quant", sums, weight_scale=scale, activation_scale=rows, **options
    )
    assert_dynamic(*results, exact)
    codes, factor = on_npu("npu_swiglu_quant", x, smooth_scales=torch.ones(1, 16), **options)
    assert_dynamic(codes, 1 / factor, exact)
    # In this mode the wheel frees the strings before its queue passes them on.
    if os.getenv("TASK_QUEUE_ENABLE") != "2":
        assert_dynamic(*on_npu("npu_gelu_quant", x, quant_mode="dynamic"), functional.gelu(x))
