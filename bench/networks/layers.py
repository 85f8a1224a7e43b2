"""Layers at the sizes of ResNet-50, MobileNetV2, ConvNeXt, BERT, Llama, Whisper and a UNet."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .job import Function, Job

Shape = tuple[int, ...]
# A shape stands for normal numbers.
Input = Shape | Callable[[], Tensor]


def _inputs(inputs: Sequence[Input]) -> list[Tensor]:
    return [each() if callable(each) else torch.randn(each) for each in inputs]


def function(name: str, apply: Function, *inputs: Input, **options: Any) -> Job:
    return Job(name, lambda: (apply, _inputs(inputs)), **options)


def module(name: str, make: Callable[[], nn.Module], *inputs: Input, **options: Any) -> Job:
    return Job(name, lambda: (make(), _inputs(inputs)), **options)


def ids(limit: int, *shape: int) -> Input:
    return lambda: torch.randint(limit, shape)


def linear(rows: int, inputs: int, outputs: int, **options: Any) -> Job:
    name = f"linear {inputs} to {outputs}, {rows} rows"
    return module(name, lambda: nn.Linear(inputs, outputs), (rows, inputs), **options)


def convolution(
    size: int, inputs: int, outputs: int, side: int, stride: int = 1, batch: int = 8
) -> Job:
    return module(
        f"convolution {size}x{size}{f'/{stride}' * (stride > 1)}, {inputs} to {outputs}, "
        f"{batch}x{side}x{side}",
        lambda: nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
        (batch, inputs, side, side),
    )


def depthwise(size: int, channels: int, side: int, stride: int = 1, batch: int = 8) -> Job:
    return module(
        f"depthwise {size}x{size}{f'/{stride}' * (stride > 1)}, {channels}, {batch}x{side}x{side}",
        lambda: nn.Conv2d(channels, channels, size, stride, size // 2, groups=channels, bias=False),
        (batch, channels, side, side),
    )


def attention(batch: int, heads: int, length: int, size: int, *, is_causal: bool = False) -> Job:
    return function(
        f"{'causal ' * is_causal}attention, {batch}x{heads} heads of {size}, length {length}",
        partial(functional.scaled_dot_product_attention, is_causal=is_causal),
        *[(batch, heads, length, size)] * 3,
        needed_share=0.5 if is_causal else 1,
    )


def batch_norm(channels: int, side: int, batch: int = 8, **options: Any) -> Job:
    name = f"batch norm, {channels}, {batch}x{side}x{side}"
    return module(name, lambda: nn.BatchNorm2d(channels), (batch, channels, side, side), **options)


def layer_norm(rows: int, size: int) -> Job:
    return module(f"layer norm, {rows}x{size}", lambda: nn.LayerNorm(size), (rows, size))


class Lstm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cells = nn.LSTM(256, 256)

    def forward(self, x: Tensor) -> Any:
        return self.cells(x)[0]


def warp(image: Tensor, flow: Tensor) -> Tensor:
    return functional.grid_sample(image, flow, align_corners=False)


def near_identity() -> Tensor:
    grid = functional.affine_grid(torch.eye(2, 3).repeat(4, 1, 1), [4, 1, 128, 128], False)
    return grid + 0.05 * torch.randn(grid.shape)


def tiny_chain(x: Tensor) -> Tensor:
    for _ in range(50):
        x = (x * x).tanh()
    return x


_LINEAR = linear(1024, 768, 3072)
_CONVOLUTION = convolution(3, 64, 64, 56)
_POINTWISE = convolution(1, 64, 256, 56)
_DEPTHWISE = depthwise(3, 144, 56)
_ATTENTION = attention(2, 12, 512, 64)
_BATCH_NORM = batch_norm(64, 112)
_LAYER_NORM = layer_norm(4096, 768)
_IMAGES = (8, 64, 112, 112)
_TOKENS = (1024, 3072)
_LOGITS = (64, 49152)

LAYERS = (
    _LINEAR,
    linear(512, 576, 1536),
    linear(128, 576, 49152),
    linear(4, 2048, 8192, trains=False),
    function("batched product, 96 of 128x64x128", torch.bmm, (96, 128, 64), (96, 64, 128)),
    convolution(7, 3, 64, 224, 2),
    _CONVOLUTION,
    convolution(3, 128, 128, 56, 2),
    convolution(3, 256, 256, 14),
    convolution(3, 512, 512, 7),
    _POINTWISE,
    convolution(1, 1024, 256, 14),
    convolution(1, 16, 96, 112),
    _DEPTHWISE,
    depthwise(3, 96, 112, 2),
    depthwise(7, 384, 14),
    module(
        "transposed convolution 4x4/2, 128 to 64, 8x32x32",
        lambda: nn.ConvTranspose2d(128, 64, 4, 2, 1),
        (8, 128, 32, 32),
    ),
    module(
        "convolution 3/2, 384 to 384, 3000", lambda: nn.Conv1d(384, 384, 3, 2, 1), (1, 384, 3000)
    ),
    _ATTENTION,
    attention(1, 9, 1024, 64, is_causal=True),
    function(
        "attention of one query, 32 heads of 128, 1024 keys",
        functional.scaled_dot_product_attention,
        (1, 32, 1, 128),
        *[(1, 32, 1024, 128)] * 2,
        trains=False,
    ),
    module("LSTM of 256, 100 steps of 32", Lstm, (100, 32, 256)),
    _LAYER_NORM,
    module("RMS norm, 2048x576", lambda: nn.RMSNorm(576), (2048, 576)),
    _BATCH_NORM,
    batch_norm(2048, 7),
    batch_norm(256, 56, trains=False),
    module("group norm, 320, 2x64x64", lambda: nn.GroupNorm(32, 320), (2, 320, 64, 64)),
    function("softmax, 12288x512", partial(torch.softmax, dim=-1), (12288, 512)),
    function("cross entropy, 256x49152", functional.cross_entropy, (256, 49152), ids(49152, 256)),
    function("ReLU, 64, 8x112x112", torch.relu, _IMAGES),
    function("GELU, 1024x3072", partial(functional.gelu, approximate="tanh"), _TOKENS),
    function("SiLU gate, 512x1536", lambda a, b: functional.silu(a) * b, *[(512, 1536)] * 2),
    module("dropout, 1024x3072", lambda: nn.Dropout(0.1), _TOKENS, is_repeatable=False),
    module("max pooling 3x3/2, 64, 8x112x112", lambda: nn.MaxPool2d(3, 2, 1), _IMAGES),
    module("average pooling 2x2, 128, 8x56x56", lambda: nn.AvgPool2d(2), (8, 128, 56, 56)),
    module(
        "bilinear upsampling by 2, 128, 2x64x64",
        lambda: nn.Upsample(scale_factor=2, mode="bilinear"),
        (2, 128, 64, 64),
    ),
    function("grid sampling, 32, 4x128x128", warp, (4, 32, 128, 128), near_identity),
    module("embedding, 4096 of 30522x768", lambda: nn.Embedding(30522, 768), ids(30522, 4096)),
    function(
        "cat of two, 320, 2x64x64", lambda a, b: torch.cat([a, b], 1), *[(2, 320, 64, 64)] * 2
    ),
    function("cumsum, 64x49152", partial(torch.cumsum, dim=-1), _LOGITS),
    function("variance, 4096x768", partial(torch.var, dim=-1), (4096, 768)),
    function("sort, 16x49152", lambda x: x.sort().values, (16, 49152), trains=False),
    function("argmax, 64x49152", partial(torch.argmax, dim=-1), _LOGITS, trains=False),
    function("a chain of 100 operators on 64 elements", tiny_chain, (64,)),
)


def _in_channels_last(job: Job) -> Job:
    return replace(job, name=f"{job.name}, channels last", memory_format=torch.channels_last)


def _in_16_bits(job: Job, dtype: torch.dtype) -> Job:
    return replace(job, name=f"{job.name}, {str(dtype).removeprefix('torch.')}", dtype=dtype)


# Odd sizes, batch 1, other strides and 16-bit types. PyTorch's own 16-bit products are far slower
# on a CPU without instructions for them, so these rows are small, and stay out of the mean.
OTHER_KINDS = (
    linear(333, 777, 1111),
    convolution(3, 37, 53, 45, batch=3),
    convolution(3, 128, 128, 28, batch=1),
    convolution(1, 960, 160, 7, batch=1),
    depthwise(5, 67, 37, batch=3),
    depthwise(3, 960, 7, batch=1),
    attention(1, 5, 333, 80),
    batch_norm(67, 37, batch=3),
    layer_norm(3001, 333),
    *map(_in_channels_last, (_CONVOLUTION, _POINTWISE, _DEPTHWISE, _BATCH_NORM)),
    _in_16_bits(linear(64, 576, 576), torch.bfloat16),
    _in_16_bits(convolution(3, 64, 64, 28, batch=1), torch.bfloat16),
    _in_16_bits(attention(1, 4, 128, 64), torch.bfloat16),
    _in_16_bits(_LAYER_NORM, torch.bfloat16),
    _in_16_bits(_BATCH_NORM, torch.float16),
)
