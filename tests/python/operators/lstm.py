"""The LSTM and its cell, against PyTorch's own."""

import itertools

import numpy as np
import torch

from harness.case import is_optional, typed_names
from harness.values import Values
from operators.derived import alike
from operators.layers import Bounded, blank, close_results, layer_operator, numbers, wide
from pyacl.dtypes import FLOAT64, FLOATS, INT32, INT64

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
    terms = [wide(arguments[n]) for n in ("inputGates", "hiddenGates", *_BIASES) if arguments[n]]
    sums = sum(terms)
    hy = cy = cx = wide(arguments["cx"])
    if cx.numel():
        identity = torch.eye(sums.shape[1], dtype=sums.dtype)
        hy, cy = torch.lstm_cell(sums, (cx, cx), identity, 0 * identity[:, : cx.shape[1]])
    gates, errors = _activated(sums), sum(each.abs() for each in terms)
    # The sigmoid's slope is at most its value, and that of tanh at most 1.
    i, f, _, o = (gates * (1 + errors)).tensor_split(4, 1)
    g = (gates.abs() + errors).tensor_split(4, 1)[2]
    state = f * cx.abs() + i * g
    results = {"hyOut": Bounded(hy, o * state), "cyOut": Bounded(cy, state)}
    return close_results(
        arguments, "cx", 4, **results, gatesOut=Bounded(gates, torch.cat([i, f, g, o], 1))
    )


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
    i, f, g, o = wide(arguments["gates"]).abs().tensor_split(4, 1)
    of_h, of_c = map(torch.abs, gradients)
    total = of_h * o + of_c
    large = torch.cat(
        [
            total * g * i,
            total * cx.detach().abs() * f,
            total * i,
            of_h * cy.detach().tanh().abs() * o,
        ],
        1,
    )
    exact = {
        "gradGatesOut": Bounded(of_sums, large),
        "gradCxOut": Bounded(of_cx, total * f),
        "gradBiasOutOptional": Bounded(of_sums.sum(0), large.sum(0)),
    }
    return close_results(arguments, "cx", len(cx), **exact)


_KEPT = ("i", "j", "f", "o", "h", "c", "tanhC")
_SIZES = "batchSizesOptional"


def draw_stack(draw, types, gates):
    """A call without its states and outputs, and the shapes of those."""
    dtype, is_packed = types["input"], _SIZES in types
    moments, batch = draw.integer(1, 5), draw.pick((1, 2, 3, 20, 0))
    features, hidden = draw.pick((1, 3, 17)), draw.pick((1, 2, 19))
    layers, directions = draw.integer(1, 3), draw.integer(1, 2)
    has_biases, is_batch_first = draw.one_in(2), not is_packed and draw.one_in(2)
    runs = layers * directions
    shapes = []
    for run in range(runs):
        shapes += [(gates * hidden, features if run < directions else directions * hidden)]
        shapes += [(gates * hidden, hidden)] + [(gates * hidden,)] * 2 * has_biases
    leading = (batch, moments) if is_batch_first else (moments, batch)
    source = (moments * batch, features) if is_packed and draw.one_in(2) else (*leading, features)
    output, states = (*leading, directions * hidden), (runs, batch, hidden)
    sizes = np.sort(draw.generator.integers(0, batch + 1, moments))[::-1]
    call = {
        "input": numbers(draw, dtype, source),
        "params": [numbers(draw, dtype, shape, -0.5, 0.5) for shape in shapes],
        _SIZES: Values.of(types[_SIZES], sizes) if is_packed else None,
        "hasBiases": has_biases,
        "numLayers": layers,
        "dropout": draw.pick((0.0, 0.5)),
        "train": "out" not in types or "hOutOptional" in types or draw.one_in(2),
        "bidirectional": directions == 2,
        "batchFirst": is_batch_first,
    }
    return call, output, states, (moments, batch, hidden)


def _generate_network(draw, types):
    dtype = types["input"]
    call, output, states, history = draw_stack(draw, types, 4)
    call["hx"] = [numbers(draw, dtype, states) for _ in "hc"]
    if "out" in types:
        lists = [name for name in types if name.endswith("OutOptional")]
        call |= {name: [blank(dtype, history)] * states[0] for name in lists}
        return (
            call
            | {"out": blank(dtype, output)}
            | dict.fromkeys(("hyOut", "cyOut"), blank(dtype, states))
        )
    given = {"gradOutputOptional": output, "gradHyOptional": states, "gradCyOptional": states}
    call |= {name: numbers(draw, types.get(name), shape) for name, shape in given.items()}
    *_, kept = _by_formulas(call, *_wide_inputs(call))
    call |= {name: [Values.of(dtype, each.numpy()) for each in kept[name]] for name in _KEPT}
    call |= dict.fromkeys(("gradHxOut", "gradCxOut"), blank(dtype, states))
    return call | {
        "gradInputOut": blank(dtype, call["input"].shape),
        "gradParamsOut": [blank(dtype, each.shape) for each in call["params"]],
    }


def _wide_inputs(call):
    return wide(call["input"]), *map(wide, call["hx"]), *map(wide, call["params"])


def time_first(call, x, batch):
    """The input as [T, B, I], and which of its rows are no padding."""
    if x.dim() == 2:
        x = x.reshape(call[_SIZES].shape[0], batch, x.shape[1])
    x = x.transpose(0, 1) if call["batchFirst"] else x
    sizes = wide(call[_SIZES]) if call[_SIZES] else torch.full((len(x),), x.shape[1])
    return x, (torch.arange(x.shape[1]) < sizes[:, None])[..., None]


def _by_formulas(call, x, h0, c0, *params):
    """The output, the last states, and the kept values. Where the call has kept values, they are
    rounded, so they replace those computed here, though not their derivatives."""
    x, present = time_first(call, x, h0.shape[1])
    directions, each = 1 + call["bidirectional"], len(params) // len(h0)
    kept, last = {name: [] for name in _KEPT}, []
    for run, (h, c) in enumerate(zip(h0, c0, strict=True)):
        w_input, w_hidden, *biases = params[run * each : (run + 1) * each]
        history = {name: [None] * len(x) for name in _KEPT}
        for t in range(len(x))[:: -1 if run % directions else 1]:

            def keep(name, value, slope=None, run=run, t=t, history=history):
                if name in call:
                    given = wide(call[name][run])[t]
                    value, factor = (slope[0], slope[1](given)) if slope else (value, 1)
                    value = given + factor * (value - value.detach())
                history[name][t] = value
                return value

            def sigmoid(name, x):
                return keep(name, x.sigmoid(), (x, lambda y: y * (1 - y)))

            def tanh(name, x):
                return keep(name, x.tanh(), (x, lambda y: 1 - y * y))

            i, f, j, o = (x[t] @ w_input.T + h @ w_hidden.T + sum(biases)).tensor_split(4, 1)
            state = sigmoid("f", f) * c + sigmoid("i", i) * tanh("j", j)
            h = keep("h", (sigmoid("o", o) * tanh("tanhC", state)).where(present[t], h))
            c = keep("c", state.where(present[t], c))
        for name in _KEPT:
            kept[name].append(torch.stack(history[name]))
        last.append((h, c))
        if run % directions == directions - 1:
            x = torch.cat(kept["h"][-directions:], 2)
    out = x * present
    hy, cy = (torch.stack(states) for states in zip(*last, strict=True))
    return out.transpose(0, 1) if call["batchFirst"] else out, hy, cy, kept


def close_list(call, name, tensors, terms):
    return [
        close_results(call | {name: out}, "input", terms, **{name: exact})[name]
        for out, exact in zip(call[name], tensors, strict=True)
    ]


def options_of(call):
    """As on an NPU, there is no dropout."""
    return call["hasBiases"], call["numLayers"], 0, False, call["bidirectional"], call["batchFirst"]


def _network(call):
    x, h0, c0, *params = _wide_inputs(call)
    *results, kept = _by_formulas(call, x, h0, c0, *params)
    if not call[_SIZES]:
        results = torch.lstm(x, (h0, c0), params, *options_of(call))
    expected = close_results(
        call, "input", 40, **dict(zip(("out", "hyOut", "cyOut"), results, strict=True))
    )
    for name, tensors in kept.items():
        if call[out := f"{name}OutOptional"]:
            expected[out] = close_list(call, out, tensors, 40)
    return expected


def _network_backward(call):
    inputs = [each.requires_grad_() for each in _wide_inputs(call)]
    *results, _ = _by_formulas(call, *inputs)
    names = ("gradOutputOptional", "gradHyOptional", "gradCyOptional")
    given = [
        wide(call[n]) if call[n] else 0 * r.detach() for n, r in zip(names, results, strict=True)
    ]
    x, h, c, *params = torch.autograd.grad(results, inputs, given)
    terms = results[0].numel()
    return close_results(call, "input", terms, gradInputOut=x, gradHxOut=h, gradCxOut=c) | {
        "gradParamsOut": close_list(call, "gradParamsOut", params, terms)
    }


def stack_entry(name, generate, reference, bad_state):
    floats = [each for each in typed_names(name) if each != _SIZES]
    required = [each for each in floats if not is_optional(each)]
    mixes = [
        dict.fromkeys(names, dtype) | sizes
        for dtype, names, sizes in itertools.product(
            FLOATS, (floats, required), ({}, {_SIZES: INT64}, {_SIZES: INT32})
        )
    ]
    one = blank(FLOAT64, (1,))
    bad = {"numLayers": [0, 2**62], "input": [(1,)]}
    bad |= {"hx": [bad_state], "params": [[one]], _SIZES: [(7,)]}
    return layer_operator(name, generate, reference, bad, accepts=None, mixes=mixes)


def _one_float(types):
    return alike(*types, among=FLOATS)(types)


ENTRIES = [
    stack_entry("LSTM", _generate_network, _network, [blank(FLOAT64, (1,))]),
    stack_entry("LstmBackward", _generate_network, _network_backward, [blank(FLOAT64, (1,))]),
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
