"""The convolution of sequences that have time first, and its gradients."""

import torch

from operators.layers import Bounded, blank, close_results, layer_operator, numbers, wide
from operators.moving import draw_images


def _generate(draw, types):
    batch, channels, time = draw_images(draw, 3)
    pad, produced = draw.integer(0, 4), draw.pick((1, 3, 17))
    span = min(draw.integer(1, 5), time + 2 * pad)
    source, weight = (time, batch, channels), (span, channels, produced)
    result = (time + 2 * pad - span + 1, batch, produced)
    inputs = {"self": source, "input": source, "weight": weight, "bias": (produced,)}
    inputs["gradOutput"] = result
    outputs = {"out": result, "gradInputOut": source, "gradWeightOut": weight}
    outputs["gradBiasOut"] = (produced,)
    return (
        {name: numbers(draw, types.get(name), shape) for name, shape in inputs.items()}
        | {name: blank(types.get(name), shape) for name, shape in outputs.items()}
        | {"pad": pad, "cubeMathType": draw.integer(0, 3)}
    )


def _forward(arguments):
    source, weight, bias = (wide(arguments[name]) for name in ("self", "weight", "bias"))
    exact = torch.conv_tbc(source, weight, bias, arguments["pad"])
    magnitude = torch.conv_tbc(source.abs(), weight.abs(), bias.abs(), arguments["pad"])
    return close_results(arguments, "self", weight[..., 0].numel(), out=Bounded(exact, magnitude))


def _backward(arguments):
    tensors = [wide(arguments[name]) for name in ("gradOutput", "input", "weight", "bias")]
    gradients = torch.ops.aten.conv_tbc_backward(*tensors, arguments["pad"])
    magnitudes = torch.ops.aten.conv_tbc_backward(*map(torch.abs, tensors), arguments["pad"])
    bounded = map(Bounded, gradients, magnitudes)
    exact = dict(zip(("gradInputOut", "gradWeightOut", "gradBiasOut"), bounded, strict=True))
    return close_results(arguments, "gradOutput", tensors[0].numel(), **exact)


_BAD = {"pad": [-1, 2**31], "weight": [(1, 1), (1, 0, 1)], "bias": [(2,), ()]}
ENTRIES = [
    layer_operator("ConvTbc", _generate, _forward, _BAD | {"self": [(1, 1)]}),
    layer_operator("ConvTbcBackward", _generate, _backward, _BAD | {"gradOutput": [(1, 1)]}),
]
