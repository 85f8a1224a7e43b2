"""The forms of Adam and AdamW whose hyperparameters are tensors."""

import numpy as np

from operators.fused_layers import COMPANION, OPTIONAL, arrays, drawn, fused, within

_NUMBERS = ("beta1Power", "beta2Power", "lr", "beta1", "beta2", "epsilon", "weightDecay")
_ROUNDINGS = 16


def _generate(draw, types):
    shape = draw.shape()
    return (
        drawn(draw, types, varRef=shape, mRef=shape, grad=shape)
        | drawn(draw, types, 0, 2, vRef=shape, maxGradNormOptional=shape)
        | drawn(draw, types, 0.01, 0.95, **dict.fromkeys(_NUMBERS, draw.pick(((), (1,)))))
        | {flag: draw.one_in(2) for flag in ("useLocking", "useNesterov", "maximize")}
        | {"amsgrad": "maxGradNormOptional" in types and draw.one_in(2)}
    )


def _step(call):
    var, m, v, grad = arrays(call, "varRef", "mRef", "vRef", "grad")
    power1, power2, lr, beta1, beta2, epsilon = (float(call[each].item()) for each in _NUMBERS[:6])
    grad = -grad if call.get("maximize") else grad
    m, m_size = (beta1 * a + (1 - beta1) * b for a, b in ((m, grad), (np.abs(m), np.abs(grad))))
    v = beta2 * v + (1 - beta2) * grad**2
    direction, size = m, m_size
    if "weightDecay" in call:
        second = np.maximum(v, call["maxGradNormOptional"].array) if call["amsgrad"] else v
        rate = lr / (1 - power1 * beta1) / (np.sqrt(second / (1 - power2 * beta2)) + epsilon)
        var = var * (1 - lr * float(call["weightDecay"].item()))
    else:
        rate = lr * np.sqrt(1 - power2) / (1 - power1) / (np.sqrt(v) + epsilon)
        if call["useNesterov"]:
            direction, size = beta1 * m + (1 - beta1) * grad, m_size + np.abs(grad)
    pairs = {
        "varRef": (var - rate * direction, np.abs(var) + rate * size),
        "mRef": (m, m_size),
        "vRef": (v, v),
    }
    return {name: within(call[name], *pair, _ROUNDINGS) for name, pair in pairs.items()}


_TYPES = dict.fromkeys(_NUMBERS, COMPANION) | {
    "maxGradNormOptional": OPTIONAL,
    "keep": lambda own: len({own[name] for name in _NUMBERS if name in own}) == 1,
}
_BAD = {name: [(7,)] for name in ("mRef", "vRef", "grad", *_NUMBERS[:6])}

ENTRIES = [
    fused("ApplyAdam", _generate, _step, _BAD, _TYPES),
    fused("ApplyAdamW", _generate, _step, _BAD | {"maxGradNormOptional": [(7,)]}, _TYPES),
]
