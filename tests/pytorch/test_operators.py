"""Operators that the training workloads do not reach, with the arguments that the wheel passes."""

import copy

import pytest
import torch
import torch_npu
from torch.nn import functional
from torch.nn.utils import rnn
from torch.testing import assert_close


def lstm_cell(from_input, from_hidden, cell):
    if cell.is_npu:
        return torch.ops.aten._thnn_fused_lstm_cell(from_input, from_hidden, cell)[:2]
    admit, forget, news, show = (from_input + from_hidden).chunk(4, 1)
    cell = forget.sigmoid() * cell + admit.sigmoid() * news.tanh()
    return show.sigmoid() * cell.tanh(), cell


DIFFERENTIABLE = {
    "cdist of batches that broadcast": (
        lambda a, b: torch.cdist(a, b, 3),
        [(2, 1, 3, 5), (4, 6, 5)],
    ),
    "cdist by the legacy type": (lambda a, b: torch.cdist(a, b, 1.5), [(3, 5), (4, 6, 5)]),
    "grid_sample 2d": (
        lambda x, grid: functional.grid_sample(x, grid, "bicubic", "reflection", False),
        [(2, 3, 4, 5), (2, 3, 6, 2)],
    ),
    "grid_sample 3d": (
        lambda x, grid: functional.grid_sample(x, grid, "bilinear", "border", True),
        [(2, 3, 4, 5, 3), (2, 3, 2, 4, 3)],
    ),
    "conv_tbc": (lambda *all_: torch.conv_tbc(*all_, 1), [(7, 2, 3), (3, 3, 4), (4,)]),
    "fast_gelu": (
        lambda x: torch_npu.fast_gelu(x) if x.is_npu else x * (1.702 * x).sigmoid(),
        [(3, 50)],
    ),
    "lstm_cell": (lambda *all_: torch.cat(lstm_cell(*all_)), [(3, 8), (3, 8), (3, 2)]),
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


RECURRENT = {
    "LSTM": lambda layers: torch.nn.LSTM(4, 6, layers, batch_first=True, bidirectional=layers > 1),
    "GRU": lambda layers: torch.nn.GRU(4, 6, layers, batch_first=True, bidirectional=layers > 1),
}


@pytest.mark.parametrize(("kind", "lengths"), [("LSTM", None), ("LSTM", [5, 3, 2]), ("GRU", None)])
@pytest.mark.parametrize("trains", [True, False])
@pytest.mark.parametrize("layers", [1, 2])
def test_recurrent_layers(kind, lengths, trains, layers):
    original = RECURRENT[kind](layers).train(trains)
    x = torch.randn(3, 5, 4)

    def on(device):
        model, source = copy.deepcopy(original).to(device), x.to(device).requires_grad_()
        if lengths:
            out, states = model(rnn.pack_padded_sequence(source, lengths, batch_first=True))
            out, _ = rnn.pad_packed_sequence(out)
        else:
            out, states = model(source)
        states = states if kind == "LSTM" else [states]
        loss = out.sin().sum() + states[-1].square().sum()
        # The wheel's packing keeps the padding, and its gradient does not know that.
        leaves = [*model.parameters(), *([] if lengths else [source])]
        gradients = torch.autograd.grad(loss, leaves) if trains else ()
        return [each.cpu() for each in (out, *states, *gradients)]

    assert_close(on("npu"), on("cpu"), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("kind", RECURRENT)
def test_dropout_between_layers_is_left_out_as_by_the_wheels_own_kernels(kind):
    model, x = RECURRENT[kind](2), torch.randn(3, 5, 4)
    expected = model(x)[0]
    model.dropout = 0.5
    assert_close(model.npu()(x.npu())[0].cpu(), expected, rtol=1e-4, atol=1e-4)


def test_lstm_cell():
    original, x = torch.nn.LSTMCell(4, 6), torch.randn(3, 4)

    def on(device):
        cell, source = copy.deepcopy(original).to(device), x.to(device).requires_grad_()
        h, c = cell(source, cell(source))
        gradients = torch.autograd.grad(h.sin().sum() + c.sum(), [source, *cell.parameters()])
        return [each.cpu() for each in (h, c, *gradients)]

    assert_close(on("npu"), on("cpu"), rtol=1e-4, atol=1e-4)


def test_unique_along_a_dimension():
    x = torch.randint(2, (2, 40, 2))
    options = {"dim": 1, "return_inverse": True, "return_counts": True}
    assert_close([each.cpu() for each in x.npu().unique(**options)], list(x.unique(**options)))


ON_A_MATRIX = {
    "chunk_cat": lambda x: torch._chunk_cat([x, x[0]], 0, 2),
    "transform_bias_rescale_qkv": lambda x: torch._transform_bias_rescale_qkv(x[None], x[0], 2),
    "layer_norm with a negative epsilon": lambda x: functional.layer_norm(x * 9, (24,), eps=-0.5),
    "group_norm with a negative epsilon": lambda x: functional.group_norm(x * 9, 2, eps=-0.5),
    "gather of nothing": lambda x: x.gather(0, x.new_empty(0, dtype=torch.uint8)),
}


@pytest.mark.parametrize("name", ON_A_MATRIX)
def test_a_matrix_gives_the_results_of_the_cpu(name):
    x = torch.randn(3, 24)
    assert_close(ON_A_MATRIX[name](x.npu()), ON_A_MATRIX[name](x), check_device=False)
