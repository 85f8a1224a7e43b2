"""The gradients of activations against PyTorch's in float64, and Prelu with its own."""

from dataclasses import replace

import numpy as np
import torch

from harness.case import typed_names
from harness.entry import BadCall, Operator
from harness.values import FORMATS, Values, widen_halves, zeros
from operators.bounds import near, roundoff
from operators.elementwise import elementwise, on_arrays, on_tensors
from operators.formulas import FUNCTION_ULPS, first, mild
from operators.moving import draw_dim, with_size
from operators.pointwise import NUMBERS, REALS, WITH_BUFFER, with_any_buffer
from operators.pytorch import to_torch
from pyacl.dtypes import COMPLEX, FLOAT32, FLOAT64, FLOATS

aten = torch.ops.aten
ROUNDINGS = 8 * FUNCTION_ULPS
_ELU_SCALARS = ("alpha", "scale", "inputScale")


def _wide(values):
    return to_torch(values.to(FLOAT64))


def _bounded(dtype, exact, size):
    """A few roundings, of the result and of `size`, since the terms of a derivative cancel."""
    error = ROUNDINGS * roundoff(dtype) * (exact.abs() + size.abs()).numpy()
    return near(dtype, exact.numpy(), error + FORMATS[widen_halves(dtype)].smallest_normal)


def _gradient(name, function, **options):
    """`function` takes the two tensors, and then the scalars and options in their order."""

    def formula(grad, x, *scalars, **choices):
        exact = function(
            _wide(grad), _wide(x), *(first(_wide(s)) for s in scalars), *choices.values()
        )
        return _bounded(grad.dtype, exact, _wide(grad) * (1 + _wide(x).abs()))

    return elementwise(
        name, formula, promoted=FLOATS, tame=mild, same_bits_everywhere=False, **options
    )


def _gelu(grad, x, approximate="tanh"):
    return aten.gelu_backward(grad, x, approximate=approximate)


def _log_sigmoid(grad, x):
    return aten.log_sigmoid_backward(grad, x, aten.log_sigmoid_forward(x)[1])


def _hardsigmoid(grad, x):
    """PyTorch's sixth is a float32 in any dtype."""
    return grad / 6 * (aten.hardsigmoid_backward(torch.ones_like(x), x) != 0)


def _logit(x, grad, eps):
    """At -0, the sign of PyTorch's infinity depends on where in a vector it lies."""
    x = Values.of(x.dtype, x.array + 0)
    return on_tensors(lambda *pair: aten.logit_backward(*pair, None if eps < 0 else eps))(grad, x)


def _generate_elu(draw, types):
    shape = draw.shape()
    call = {name: mild(draw.values(types[name], shape)) for name in ("gradOutput", "self")}
    call |= {name: Values.of(types[name], draw.pick((1, 2, 0.5))) for name in _ELU_SCALARS}
    return call | {"isResult": draw.one_in(2), "out": zeros(types["out"], *shape)}


def _elu(call):
    grad, scalars = _wide(call["gradOutput"]), (float(call[name].item()) for name in _ELU_SCALARS)
    exact = aten.elu_backward(grad, *scalars, call["isResult"], _wide(call["self"]))
    return _bounded(widen_halves(call["self"].dtype), exact, grad).to(call["out"].dtype)


def _elu_mixes():
    return [
        dict.fromkeys(("gradOutput", "self"), dtype)
        | dict.fromkeys(_ELU_SCALARS, scalar)
        | {"out": out}
        for dtype in FLOATS
        for scalar in REALS
        for out in FLOATS + COMPLEX
    ]


def _accepts_elu(types):
    scalars_are_real = all(types[name] in REALS for name in _ELU_SCALARS)
    return (
        scalars_are_real
        and types["gradOutput"] == types["self"] in FLOATS
        and types["out"] in FLOATS + COMPLEX
    )


def _generate_leaky(draw, types):
    call = _LEAKY.generate(draw, types)
    return call | {"selfIsResult": call["negativeSlope"].item() >= 0 and draw.one_in(2)}


def _leaky(grad, x, slope, **_options):
    return on_arrays(lambda g, value, k: np.where(value > 0, g, g * k))(grad, x, slope)


def _generate_glu(draw, types):
    half = draw.shape(min_rank=1)
    dim = draw_dim(draw, len(half))
    x = mild(draw.values(types["self"], with_size(half, dim, 2 * half[dim])))
    return {"gradOutput": mild(draw.values(x.dtype, half)), "self": x, "dim": dim, "out": x}


def _glu(call):
    grad, x, dim = _wide(call["gradOutput"]), _wide(call["self"]), call["dim"]
    linear, gate = x.tensor_split(2, dim)
    exact = torch.cat(
        [grad * gate.sigmoid(), grad * linear * gate.sigmoid() * (-gate).sigmoid()], dim
    )
    return _bounded(call["out"].dtype, exact, torch.cat([grad, grad * linear], dim))


def _generate_prelu(draw, types):
    shape, dtype = draw.shape(), types["self"]
    count = shape[1] if len(shape) > 1 and not draw.one_in(3) else 1
    weight = mild(draw.values(dtype, draw.pick(((count,), (1, count, 1)))))
    x, grad = (mild(draw.values(dtype, shape)) for _ in range(2))
    outputs = {"out": x, "gradInputOut": x, "gradWeightOut": weight}
    return {"self": x, "weight": weight, "gradOutput": grad, **outputs}


def _slopes(call):
    weight = _wide(call["weight"])
    return weight.reshape(
        () if weight.numel() == 1 else (weight.numel(), *[1] * (len(call["self"].shape) - 2))
    )


def _prelu(call):
    x = _wide(call["self"])
    return _bounded(call["self"].dtype, torch.where(x > 0, x, x * _slopes(call)), torch.zeros(()))


def _prelu_backward(call):
    grad, x, slopes, dtype = (
        _wide(call["gradOutput"]),
        _wide(call["self"]),
        _slopes(call),
        call["self"].dtype,
    )
    of_input, terms = aten._prelu_kernel_backward(grad, x, slopes)
    total, size = (
        each.sum_to_size(slopes.shape).reshape(call["weight"].shape)
        for each in (terms, terms.abs())
    )
    return {
        "gradInputOut": _bounded(dtype, of_input, grad),
        "gradWeightOut": _bounded(dtype, total, size),
    }


def _uniform(name, generate, reference, bad_calls):
    mixes = [dict.fromkeys(typed_names(name), dtype) for dtype in FLOATS]
    return Operator(
        name, None, generate, reference, bad_calls, mixes=mixes, same_bits_everywhere=False
    )


_MATRICES = dict.fromkeys(("gradOutput", "self", "out", "gradInputOut"), zeros(FLOAT32, 2, 4))
_BAD_WEIGHTS = [
    BadCall(
        "not one per channel",
        ("weight",),
        _MATRICES | dict.fromkeys(("weight", "gradWeightOut"), zeros(FLOAT32, 2)),
    )
]
_NEGATIVE_SLOPE = _MATRICES | {"negativeSlope": Values.of(FLOAT32, -1), "selfIsResult": True}
_LEAKY = elementwise(
    "LeakyReluBackward",
    _leaky,
    promoted=FLOATS,
    choices={"selfIsResult": (False,)},
    also=lambda types: types["negativeSlope"] in REALS,
    bad_calls=[BadCall("a result of either sign", ("negativeSlope",), _NEGATIVE_SLOPE)],
)

ENTRIES = [
    elementwise(
        "ThresholdBackward",
        on_tensors(lambda grad, x, limit: torch.where(x <= limit, 0, grad)),
        promoted=NUMBERS,
        parameter_count=1,
    ),
    elementwise("TanhBackward", on_arrays(lambda grad, y: grad * (1 - y * y)), promoted=FLOATS),
    elementwise("SigmoidBackward", on_tensors(aten.sigmoid_backward), promoted=FLOATS),
    elementwise("LogitGrad", _logit, promoted=FLOATS, tame=mild, choices={"eps": (-1.0, 0.125)}),
    _gradient("SiluBackward", aten.silu_backward),
    _gradient("FastGeluBackward", lambda grad, x: aten.silu_backward(grad, 1.702 * x)),
    _gradient("MishBackward", aten.mish_backward),
    _gradient("GeluBackward", _gelu),
    _gradient(
        "GeluBackwardV2",
        _gelu,
        choices={"approximate": ("none", "tanh")},
        bad_calls=[BadCall("no such mode", ("approximate",), _MATRICES | {"approximate": "erf"})],
    ),
    _gradient("HardswishBackward", aten.hardswish_backward),
    _gradient("HardswishBackwardV2", aten.hardswish_backward),
    _gradient("HardsigmoidBackward", _hardsigmoid),
    _gradient("HardtanhBackward", aten.hardtanh_backward, parameter_count=2),
    _gradient("HardshrinkBackward", aten.hardshrink_backward, parameter_count=1),
    _gradient("SoftshrinkBackward", aten.softshrink_backward, parameter_count=1),
    _gradient("SoftplusBackward", aten.softplus_backward, parameter_count=2),
    _gradient(
        "LogSigmoidBackward",
        _log_sigmoid,
        hard_calls=lambda: [WITH_BUFFER],
        special_cases=with_any_buffer("LogSigmoidBackward"),
    ),
    replace(_LEAKY, generate=_generate_leaky),
    Operator(
        "EluBackward",
        _accepts_elu,
        _generate_elu,
        _elu,
        candidates=_elu_mixes,
        same_bits_everywhere=False,
    ),
    _uniform(
        "GluBackward",
        _generate_glu,
        _glu,
        [BadCall("not a half", ("gradOutput",), _MATRICES | {"dim": 1})],
    ),
    _uniform("Prelu", _generate_prelu, _prelu, _BAD_WEIGHTS),
    _uniform("PreluBackward", _generate_prelu, _prelu_backward, _BAD_WEIGHTS),
]
