"""The LSTM cell, against PyTorch's own with identity matrices for weights."""

import torch

from operators.derived import alike
from operators.layers import blank, close_results, layer_operator, numbers, wide
from pyacl.dtypes import FLOATS

_BIASES = ("inputBiasOptional", "hiddenBiasOptional")


def _draw_sizes(draw):
    shape = draw.shape(min_rank=2)
    return shape[-2], min(shape[-1], 70)


def _generate_cell(draw, types):
    batch, hidden = _draw_sizes(draw)
    state, gates = (batch, hidden), (batch, 4 * hidden)
    inputs = {"inputGates": gates, "hiddenGates": gates, "cx": state}
    inputs |= dict.fromkeys(_BIASES, gates[1:])
    outputs = {"hyOut": state, "cyOut": state, "gatesOut": gates}
    return {name: numbers(draw, types.get(name), shape) for name, shape in inputs.items()} | {
        name: blank(types[name], shape) for name, shape in outputs.items()
    }


def _activated(sums):
    i, f, g, o = sums.tensor_split(4, 1)
    return torch.cat([i.sigmoid(), f.sigmoid(), g.tanh(), o.sigmoid()], 1)


def _cell(arguments):
    sums = sum(wide(arguments[n]) for n in ("inputGates", "hiddenGates", *_BIASES) if arguments[n])
    hy = cy = cx = wide(arguments["cx"])
    if cx.numel():
        identity = torch.eye(sums.shape[1], dtype=sums.dtype)
        hy, cy = torch.lstm_cell(sums, (cx, cx), identity, 0 * identity[:, : cx.shape[1]])
    return close_results(arguments, "cx", 4, hyOut=hy, cyOut=cy, gatesOut=_activated(sums))


def _generate_backward(draw, types):
    batch, hidden = _draw_sizes(draw)
    state, gates = (batch, hidden), (batch, 4 * hidden)
    states = ("gradHyOptional", "gradCyOptional", "cx", "cy")
    return {name: numbers(draw, types.get(name), state) for name in states} | {
        "gates": numbers(draw, types["gates"], gates, 0.05, 0.95),
        "hasBias": "gradBiasOutOptional" in types,
        "gradGatesOut": blank(types["cx"], gates),
        "gradCxOut": blank(types["cx"], state),
        "gradBiasOutOptional": blank(types.get("gradBiasOutOptional"), gates[1:]),
    }


def _backward(arguments):
    """Autograd, from the sums that give these gates."""
    i, f, g, o = wide(arguments["gates"]).tensor_split(4, 1)
    sums = torch.cat([i.logit(), f.logit(), g.atanh(), o.logit()], 1).requires_grad_()
    cx = wide(arguments["cx"]).requires_grad_()
    i, f, g, o = _activated(sums).tensor_split(4, 1)
    state = f * cx + i * g
    cy = state - state.detach() + wide(arguments["cy"])
    gradients = [
        wide(arguments[name]) if arguments[name] else torch.zeros_like(cx)
        for name in ("gradHyOptional", "gradCyOptional")
    ]
    of_sums, of_cx = torch.autograd.grad((o * cy.tanh(), cy), (sums, cx), gradients)
    exact = {"gradGatesOut": of_sums, "gradCxOut": of_cx, "gradBiasOutOptional": of_sums.sum(0)}
    return close_results(arguments, "cx", len(cx), **exact)


def _one_float(types):
    return alike(*types, among=FLOATS)(types)


ENTRIES = [
    layer_operator(
        "ThnnFusedLstmCell",
        _generate_cell,
        _cell,
        {"cx": [(2,)], "inputGates": [(1, 3)], "hiddenGates": [(4,)], _BIASES[1]: [(3,)]},
        accepts=_one_float,
    ),
    layer_operator(
        "ThnnFusedLstmCellBackward",
        _generate_backward,
        _backward,
        {"cy": [(2,)], "gates": [(1, 3)], "gradHyOptional": [(2,)], "gradCyOptional": [(2,)]},
        accepts=_one_float,
    ),
]
