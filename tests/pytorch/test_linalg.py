"""Linear algebra and Fourier transforms, with their gradients."""

import math

import pytest
import torch
from torch.testing import assert_close


def spectrogram(x):
    window = torch.hann_window(12).to(x.device)
    return torch.stft(x.reshape(2, -1), 16, 5, 12, window, return_complex=False)


FUNCTIONS = {
    "svd": lambda x: torch.linalg.svd(x, full_matrices=False)[1],
    "polar factor": lambda x: torch.matmul(*torch.linalg.svd(x, full_matrices=False)[::2]),
    "qr": lambda x: torch.cat(torch.linalg.qr(x)),
    "inverse": torch.inverse,
    "cholesky": lambda x: torch.linalg.cholesky(x @ x.mT),
    "slogdet": lambda x: torch.stack(torch.slogdet(x)).detach(),
    "stft": spectrogram,
    "rfft": lambda x: torch.view_as_real(torch.fft.rfft(x.detach(), 11, 1, "ortho")),
    "cdist": lambda x: torch.cdist(x[0], x[1].detach(), 1.5),
    "renorm": lambda x: x.detach().renorm(4, 1, 2.0),
    "norms of a list": lambda x: torch.stack(torch._foreach_norm(list(x.detach()))),
}


@pytest.mark.filterwarnings("ignore:stft with return_complex=False")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_results_and_gradients_are_the_cpus(name):
    x = torch.randn(2, 7, 7) / 3 + torch.diag(torch.arange(2.0, 9))

    def on(device):
        source = x.to(device).requires_grad_()
        result = FUNCTIONS[name](source)
        gradients = torch.autograd.grad(result.sin().sum(), source) if result.requires_grad else ()
        return [each.cpu() for each in (result, *gradients)]

    assert_close(on("npu"), on("cpu"), rtol=1e-4, atol=1e-4)


def test_orthogonal_initialisation():
    weight = torch.nn.init.orthogonal_(torch.empty(40, 90, device="npu")).cpu()
    assert_close(weight @ weight.T, torch.eye(40))


@pytest.mark.parametrize("fill", [0, 1, math.nan, math.inf, 3e38, 1e-44])
@pytest.mark.parametrize("side", [3, 200])
def test_singular_and_non_finite_matrices_get_an_answer(fill, side):
    x = torch.full((side, side), float(fill)).npu()
    for function in (torch.linalg.svd, torch.linalg.qr, torch.slogdet):
        assert all(each.cpu().numel() for each in function(x))
    assert torch.linalg.svdvals(x).isnan().all().item() == (not math.isfinite(fill))
    if fill in (0, 1):
        assert torch.inverse(x).isnan().all()
        assert torch.linalg.cholesky(x).isnan().all()
        assert [each.item() for each in torch.slogdet(x)] == [0, -math.inf]


def test_a_sparse_tensor_is_coalesced():
    indices, values = torch.tensor([[2, 0, 2, 1], [1, 3, 1, 0]]), torch.randn(4, 2)
    merged = torch.sparse_coo_tensor(indices.npu(), values.npu(), (3, 4, 2)).coalesce()
    expected = torch.sparse_coo_tensor(indices, values, (3, 4, 2)).coalesce()
    assert_close(merged.indices().cpu(), expected.indices())
    assert_close(merged.values().cpu(), expected.values())
