"""Sizes that cross the kernels' chunks, batches and shares, against PyTorch's CPU device in f64."""

import copy

import pytest
import torch
import torch_npu
from torch import nn
from torch.nn import functional


def results(layer, source, seed):
    source = source.requires_grad_()
    output = layer(source)
    output = output[0] if isinstance(output, tuple) else output
    weights = torch.randn(output.shape, generator=torch.Generator().manual_seed(seed))
    parameters = list(layer.parameters()) if isinstance(layer, nn.Module) else []
    gradients = torch.autograd.grad(output, [source, *parameters], weights.to(output))
    return [each.detach().cpu().double() for each in (output, *gradients)]


def resized(size, mode, **options):
    return lambda x: functional.interpolate(x, size, mode=mode, **options)


def sampled(*points):
    grid = torch.rand(*points, generator=torch.Generator().manual_seed(1)) * 2.2 - 1.1
    return lambda x: functional.grid_sample(x, grid.to(x), "bilinear", "reflection", False)


# Sizes in the ratio of a power of two give the same positions in f32 and f64.
LAYERS = {
    "moving average": (nn.AvgPool1d(301, 1, 150, count_include_pad=False), (1, 1, 30_011)),
    "strided average": (nn.AvgPool1d(7, 3, 2, ceil_mode=True), (2, 3, 20_003)),
    "wide windows": (nn.AvgPool2d((1, 9_000), (1, 5_000)), (1, 5, 2, 40_000)),
    "tall images": (nn.AvgPool2d(3, 2, 1), (1, 2, 401, 300)),
    "maxima of a signal": (nn.MaxPool2d((1, 5), 1, (0, 2)), (1, 1, 1, 5_000)),
    "adaptive means": (nn.AdaptiveAvgPool1d(3), (1, 2, 200_003)),
    "adaptive maxima": (nn.AdaptiveMaxPool2d((7, 300)), (2, 3, 100, 2_003)),
    "unfolding": (nn.Unfold((3, 5), (2, 3), (1, 4), (1, 2)), (1, 2, 150, 700)),
    "upsampling": (resized(2**18, "linear"), (1, 2, 2**16)),
    "downsampling": (resized((4, 8), "bicubic", antialias=True), (1, 2, 16, 2**16)),
    "bicubic": (resized((512, 1024), "bicubic"), (1, 3, 256, 256)),
    "grid": (sampled(2, 9, 150, 2), (2, 5, 16, 16)),
    "grid in 3-D": (sampled(1, 3, 4, 70, 3), (1, 3, 8, 8, 8)),
    "long rows": (nn.LayerNorm(5_003), (37, 5_003)),
    "short rows": (nn.LayerNorm(24), (9_001, 24)),
    "adjacent channels": (nn.BatchNorm1d(2_500), (300, 2_500)),
    "few adjacent channels": (nn.BatchNorm1d(3), (50_001, 3)),
    "large planes": (nn.BatchNorm2d(3), (3, 3, 70, 71)),
    "small planes": (nn.BatchNorm2d(5), (301, 5, 3, 3)),
    "groups": (nn.GroupNorm(2, 6), (19, 6, 50, 51)),
    "groups of small planes": (nn.GroupNorm(2, 300), (19, 300, 4, 5)),
    "softmax": (nn.Softmax(1), (3_001, 700)),
    "softmax across": (nn.LogSoftmax(0), (700, 3_001)),
    "linear": (nn.Linear(16, 1_000), (3_001, 16)),
    "many time steps": (nn.LSTM(4, 3, bidirectional=True), (700, 2, 4)),
}


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_and_its_gradients(name):
    layer, shape = LAYERS[name]
    own, wide = copy.deepcopy(layer), copy.deepcopy(layer)
    if isinstance(layer, nn.Module):
        own, wide = own.npu(), wide.double()
    source = torch.randn(shape)
    pairs = zip(results(own, source.npu(), 2), results(wide, source.double(), 2), strict=True)
    for actual, expected in pairs:
        assert (actual - expected).abs().max() <= 3e-5 * expected.abs().max()


@pytest.mark.parametrize(("heads", "key_heads"), [(2, 2), (3, 1)])
def test_causal_attention_over_several_blocks(heads, key_heads):
    mask = torch.ones(2048, 2048, dtype=torch.bool).triu(1).npu()

    def split(x):
        return x[:, :heads], x[:, heads : heads + key_heads], x[:, heads + key_heads :]

    def fused(x):
        parts = (each.contiguous() for each in split(x))
        return torch_npu.npu_fusion_attention(
            *parts, heads, "BNSD", atten_mask=mask, scale=32**-0.5, sparse_mode=2
        )

    def plain(x):
        return functional.scaled_dot_product_attention(*split(x), is_causal=True, enable_gqa=True)

    source = torch.randn(1, heads + 2 * key_heads, 333, 32)
    pairs = zip(results(fused, source.npu(), 2), results(plain, source.double(), 2), strict=True)
    for actual, expected in pairs:
        assert (actual - expected).abs().max() <= 1e-5 * expected.abs().max()


LENGTH = 300_007
ROWS = {
    "random keys": lambda: torch.randint(-(2**62), 2**62, (LENGTH,)),
    "floats": lambda: torch.randn(LENGTH),
    "16 bits": lambda: torch.randn(LENGTH).half(),
    "with NaN": lambda: torch.randn(LENGTH).log(),
    "few values": lambda: torch.randint(3, (LENGTH,), dtype=torch.int32),
    "equal": lambda: torch.ones(LENGTH),
    # These differ only in bits that do not fit beside a position.
    "clustered": lambda: torch.randint(1000, (LENGTH,)) + 2**62 * torch.randint(-1, 2, (LENGTH,)),
}


@pytest.mark.parametrize("name", ROWS)
def test_the_order_of_a_long_row(name):
    row = ROWS[name]()
    for order in (
        lambda x: x.sort(stable=True),
        lambda x: x.sort(stable=True, descending=True),
        lambda x: x.cummax(0),
        lambda x: (x.median(), x.nanmedian(), x.kthvalue(1234).values),
    ):
        for actual, expected in zip(order(row.npu()), order(row), strict=True):
            torch.testing.assert_close(
                actual.cpu().to(expected.dtype), expected, rtol=0, atol=0, equal_nan=True
            )


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
def test_bags_of_wide_rows(mode):
    # Sums of these are exact.
    table = torch.randint(-9, 10, (50, 1_100)).float()
    ids, offsets = torch.randint(50, (900,)), torch.tensor([0, 0, 1, 30, 800])
    expected = functional.embedding_bag(ids, table, offsets, mode=mode, padding_idx=7)
    own = functional.embedding_bag(ids.npu(), table.npu(), offsets.npu(), mode=mode, padding_idx=7)
    torch.testing.assert_close(own.cpu(), expected, rtol=2**-23, atol=0)


def test_distances_of_many_rows():
    rows = torch.randn(700, 70)
    expected = functional.pdist(rows.double())
    torch.testing.assert_close(
        functional.pdist(rows.npu()).cpu().double(), expected, rtol=2**-22, atol=0
    )


def test_counts_and_searches_of_many_elements():
    values = torch.randint(-8, 108, (100_003,)).float()
    assert torch.equal(values.npu().histc(25, 0, 100).cpu(), values.histc(25, 0, 100))
    rows, wanted = torch.randn(7, 1_001).sort().values, torch.randn(7, 5_003)
    found = torch.searchsorted(rows.npu(), wanted.npu())
    assert torch.equal(found.cpu(), torch.searchsorted(rows, wanted))
