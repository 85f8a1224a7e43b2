"""FusedSgd, against PyTorch's own in float64."""

import torch

from harness.entry import mixes
from harness.values import Values
from operators.layers import close_results, layer_operator, numbers, wide
from pyacl.dtypes import FLOAT32, FLOATS

_LISTS = ("paramsRef", "gradsRef", "momentumBuffersRefOptional")


def _generate(draw, types):
    shapes = [draw.shape(), *[(3, 7)] * draw.integer(0, 2)]
    lists = {
        name: [numbers(draw, types[name], shape) for shape in shapes]
        for name in _LISTS
        if name in types
    }
    return lists | {
        "gradScaleOptional": types.get("gradScaleOptional") and Values.of(FLOAT32, [3]),
        "weightDecay": draw.pick((0.0, 0.125)),
        "momentum": 0.875 if _LISTS[2] in types else 0.0,
        "lr": 0.25,
        "dampening": draw.pick((0.0, 0.25)),
        **{name: draw.one_in(3) for name in ("nesterov", "maximize", "isFirstStep")},
    }


def _reference(call):
    lists = {name: [wide(each).contiguous() for each in call[name] or ()] for name in _LISTS}
    scale = call["gradScaleOptional"]
    torch._fused_sgd_(
        *lists.values(),
        weight_decay=call["weightDecay"],
        momentum=call["momentum"],
        lr=call["lr"],
        dampening=call["dampening"],
        nesterov=call["nesterov"],
        maximize=call["maximize"],
        is_first_step=call["isFirstStep"],
        grad_scale=scale and wide(scale).float(),
    )
    return {
        name: [
            close_results({"out": out}, "out", 4, out=exact)["out"]
            for out, exact in zip(call[name] or (), tensors, strict=True)
        ]
        for name, tensors in lists.items()
    }


ENTRIES = [
    layer_operator(
        "FusedSgd",
        _generate,
        _reference,
        {"gradsRef": [[]], "gradScaleOptional": [(2,)], _LISTS[2]: [[], None]},
        accepts=None,
        mixes=[
            *mixes((" ".join(_LISTS), FLOATS), ("gradScaleOptional", (FLOAT32, None))),
            *mixes((" ".join(_LISTS[:2]), FLOATS), ("gradScaleOptional", (FLOAT32, None))),
        ],
    )
]
