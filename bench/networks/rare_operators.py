"""Factorisations, transforms and the other operators that few networks have."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from .layers import function, module


def positive_definite(*shape: int) -> Callable[[], Tensor]:
    def make() -> Tensor:
        root = torch.randn(shape)
        return root @ root.mT / shape[-1] + torch.eye(shape[-1])

    return make


def spectrogram(x: Tensor, window: Tensor) -> Tensor:
    return torch.view_as_real(torch.stft(x, 400, 160, window=window, return_complex=True))


class Gru(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cells = nn.GRU(256, 256)

    def forward(self, x: Tensor) -> Any:
        return self.cells(x)[0]


_inference = partial(function, trains=False)

RARE_OPERATORS = (
    *(
        job
        for shape, size in (((512, 512), "512x512"), ((256, 32, 32), "256 of 32x32"))
        for job in (
            _inference(f"SVD, {size}", lambda x: torch.svd(x).S, shape),
            _inference(f"QR, {size}", lambda x: torch.linalg.qr(x).R, shape, is_repeatable=False),
            _inference(f"inverse, {size}", torch.inverse, positive_definite(*shape)),
            _inference(f"Cholesky, {size}", torch.linalg.cholesky, positive_definite(*shape)),
            _inference(f"slogdet, {size}", lambda x: torch.slogdet(x).logabsdet, shape),
        )
    ),
    _inference("STFT of 400, 8x160000", spectrogram, (8, 160000), partial(torch.hann_window, 400)),
    function("cdist with p = 1, 512x512x64", partial(torch.cdist, p=1), (512, 64), (512, 64)),
    module("GRU of 256, 64x32", Gru, (64, 32, 256)),
    _inference(
        "QKV's bias and split, 8x512x2304",
        lambda qkv, bias: torch._transform_bias_rescale_qkv(qkv, bias, 12)[0],
        (8, 512, 2304),
        (2304,),
    ),
    _inference(
        "chunk_cat, 4 of 1001x768", lambda *x: torch._chunk_cat(x, 0, 8), *[(1001, 768)] * 4
    ),
)
