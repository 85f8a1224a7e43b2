"""ApplyAdamWV2, against PyTorch's AdamW in float64."""

import itertools
import math

import numpy as np
import torch
from torch.optim.adamw import adamw

from harness.entry import BadCall, Operator
from harness.values import Values, zeros
from operators.bounds import near, roundoff
from pyacl.dtypes import FLOAT32, FLOAT64, FLOATS, INT32, INT64

_MAX = "maxVRefOptional"
_TENSORS = ("varRef", "grad", "mRef", "vRef", _MAX)
_STEP_TYPES = (*FLOATS, INT32, INT64)
_SETTINGS = {
    "lr": (1e-3, 0.5),
    "beta1": (0.9, 0.0),
    "beta2": (0.999, 0.5),
    "weightDecay": (0.0, 0.1),
    "eps": (1e-8, 0.01),
}


def _accepts(types):
    return all(
        dtype in (_STEP_TYPES if name == "step" else FLOATS) for name, dtype in types.items()
    )


def _candidates():
    for names in (_TENSORS, _TENSORS[:-1]):
        for mix in itertools.product(*[FLOATS] * len(names), _STEP_TYPES):
            yield dict(zip((*names, "step"), mix, strict=True))


def _generate(draw, types):
    shape = draw.shape()
    call = {name: float(np.float32(draw.pick(each))) for name, each in _SETTINGS.items()}
    for name in filter(types.get, _TENSORS):
        numbers = draw.generator.normal(0, 1, shape)
        call[name] = Values.of(types[name], numbers**2 if name in ("vRef", _MAX) else numbers)
    return call | {
        "step": Values.of(types["step"], np.full(draw.pick(((), (1,))), draw.pick((0, 1, 200)))),
        "amsgrad": _MAX in types and not draw.one_in(4),
        "maximize": draw.one_in(2),
    }


def _step(arguments, arrays, maximize):
    tensors = {
        name: torch.from_numpy(np.array(array, np.float64)) for name, array in arrays.items()
    }
    adamw(
        *([tensors[name]] if name in tensors else [] for name in _TENSORS),
        [torch.tensor(float(arguments["step"].item()))],
        **{name: arguments[name] for name in ("lr", "beta1", "beta2", "eps", "amsgrad")},
        weight_decay=arguments["weightDecay"],
        maximize=maximize,
    )
    return {name: tensor.numpy() for name, tensor in tensors.items()}


def _reference(arguments):
    given = {name: arguments[name] for name in _TENSORS if arguments[name]}
    exact = _step(arguments, {n: each.array for n, each in given.items()}, arguments["maximize"])
    # With these signs nothing cancels, which gives the sizes that errors are relative to.
    aligned = {name: np.abs(each.array) for name, each in given.items()}
    sizes = _step(arguments, aligned | {"varRef": -aligned["varRef"]}, False)
    unit = roundoff(FLOAT64 if any(each.dtype == FLOAT64 for each in given.values()) else FLOAT32)
    # A bias correction magnifies the rounding of its power.
    relative = 16 * unit + 2 * roundoff(FLOAT64) / (1 - max(arguments["beta1"], arguments["beta2"]))
    return {
        name: near(each.dtype, exact[name], relative * np.abs(sizes[name]))
        for name, each in given.items()
    }


def _bad_calls():
    call = dict.fromkeys(_TENSORS[:-1], zeros(FLOAT32, 2, 3)) | dict.fromkeys(_SETTINGS, 0.5)
    call |= {"step": zeros(INT64), "amsgrad": False, "maximize": False}
    changes = [(name, value) for name in _SETTINGS for value in (-1.0, math.nan, math.inf)]
    for name, value in (*changes, ("beta1", 1.0), ("beta2", 1.0), ("amsgrad", True)):
        yield BadCall(f"{name} {value}", (name,), call | {name: value})
    for name in (*_TENSORS[1:], "step"):
        yield BadCall(f"{name} [3]", (name,), call | {name: zeros(FLOAT32, 3)})


ENTRIES = [
    Operator(
        "ApplyAdamWV2",
        _accepts,
        _generate,
        _reference,
        list(_bad_calls()),
        candidates=_candidates,
        same_bits_everywhere=False,
    )
]
