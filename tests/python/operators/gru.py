"""The GRU, against PyTorch's own."""

import torch

from harness.values import Values
from operators.layers import blank, close_results, numbers, wide
from operators.lstm import close_list, draw_stack, options_of, stack_entry, time_first

_KEPT = ("r", "z", "n", "hn", "h")


def _generate(draw, types):
    dtype = types["input"]
    call, output, states, history = draw_stack(draw, types, 3)
    call["hx"] = numbers(draw, dtype, states)
    if "out" in types:
        lists = [name for name in types if name.endswith("OutOptional")]
        call |= {name: [blank(dtype, history)] * states[0] for name in lists}
        return call | {"out": blank(dtype, output), "hyOut": blank(dtype, states)}
    *_, kept = _by_formulas(call, *_wide_inputs(call))
    return call | {
        **{name: [Values.of(dtype, each.numpy()) for each in kept[name]] for name in _KEPT},
        "gradOutput": numbers(draw, dtype, output),
        "gradHy": numbers(draw, dtype, states),
        "gradInputOut": blank(dtype, call["input"].shape),
        "gradHxOut": blank(dtype, states),
        "gradParamsOut": [blank(dtype, each.shape) for each in call["params"]],
    }


def _wide_inputs(call):
    return wide(call["input"]), wide(call["hx"]), *map(wide, call["params"])


def _by_formulas(call, x, h0, *params):
    """The output, the last states, and the kept values. Where the call has kept values, they are
    rounded, so they replace those computed here, though not their derivatives."""
    x, present = time_first(call, x, h0.shape[1])
    directions, each = 1 + call["bidirectional"], len(params) // len(h0)
    kept, last = {name: [] for name in _KEPT}, []
    for run, h in enumerate(h0):
        w_input, w_hidden, b_input, b_hidden = (*params[run * each : (run + 1) * each], 0, 0)[:4]
        history = {name: [None] * len(x) for name in _KEPT}
        for t in range(len(x))[:: -1 if run % directions else 1]:

            def keep(name, x, function=torch.clone, slope=torch.ones_like, at=(run, t, history)):
                run, t, history = at
                value = function(x)
                if name in call:
                    given = wide(call[name][run])[t]
                    value = given + slope(given) * (x - x.detach())
                history[name][t] = value
                return value

            of_input = (x[t] @ w_input.T + b_input).tensor_split(3, 1)
            of_state = (h @ w_hidden.T + b_hidden).tensor_split(3, 1)
            r, z = (
                keep(name, of_input[i] + of_state[i], torch.sigmoid, lambda y: y * (1 - y))
                for i, name in enumerate("rz")
            )
            n = keep(
                "n", of_input[2] + r * keep("hn", of_state[2]), torch.tanh, lambda y: 1 - y * y
            )
            h = keep("h", ((1 - z) * n + z * h).where(present[t], h))
        for name in _KEPT:
            kept[name].append(torch.stack(history[name]))
        last.append(h)
        if run % directions == directions - 1:
            x = torch.cat(kept["h"][-directions:], 2)
    out = x * present
    return out.transpose(0, 1) if call["batchFirst"] else out, torch.stack(last), kept


def _forward(call):
    x, h0, *params = _wide_inputs(call)
    out, hy, kept = _by_formulas(call, x, h0, *params)
    if not call["batchSizesOptional"]:
        out, hy = torch.gru(x, h0, params, *options_of(call))
    expected = close_results(call, "input", 40, out=out, hyOut=hy)
    for name, tensors in kept.items():
        if call[label := f"{name}OutOptional"]:
            expected[label] = close_list(call, label, tensors, 40)
    return expected


def _backward(call):
    inputs = [each.requires_grad_() for each in _wide_inputs(call)]
    *results, _ = _by_formulas(call, *inputs)
    given = wide(call["gradOutput"]), wide(call["gradHy"])
    x, h, *params = torch.autograd.grad(results, inputs, given)
    terms = results[0].numel()
    return close_results(call, "input", terms, gradInputOut=x, gradHxOut=h) | {
        "gradParamsOut": close_list(call, "gradParamsOut", params, terms)
    }


ENTRIES = [
    stack_entry("GRU", _generate, _forward, (1,)),
    stack_entry("GRUBackward", _generate, _backward, (1,)),
]
