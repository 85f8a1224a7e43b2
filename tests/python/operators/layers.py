"""For operators of many steps: moderate inputs, PyTorch in float64, and bounds on the error."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from harness.case import TENSOR, is_optional, output_name, parameters, typed_names
from harness.entry import BadCall, Operator
from harness.values import Values, zeros
from operators.bounds import near, roundoff
from pyacl.dtypes import FLOAT32, FLOATS

_ROUNDINGS = 64
# The reference adds in sequence, so it has fewer digits than float64.
_REFERENCE_ROUNDOFF = 2.0**-44


def numbers(draw, dtype, shape, low=-2, high=2):
    """None for the dtype of an absent argument."""
    return dtype and Values.of(dtype, draw.generator.uniform(low, high, shape))


def blank(dtype, shape):
    return dtype and zeros(dtype, *shape)


def wide(values):
    return values and torch.from_numpy(values.array.astype(np.float64))


class Bounded(NamedTuple):
    """A result, and for each element the sum of the magnitudes of the terms that make it up."""

    exact: torch.Tensor
    magnitude: torch.Tensor


def close_results(arguments, source, terms, **exact):
    """Within 64 roundings of each element's own magnitude, so that a small one is held to account.

    Errors of many terms cancel, so no bound exceeds that of the largest result plus the typical
    size of a sum of `terms`. That alone applies to a result that is not Bounded.
    """
    unit = max(roundoff(arguments[source].dtype), _REFERENCE_ROUNDOFF)
    results = {}
    for name, value in exact.items():
        if out := arguments.get(name):
            tensor, magnitude = value if isinstance(value, Bounded) else (value, None)
            array = tensor.numpy().reshape(out.shape)
            size = np.abs(array[np.isfinite(array)]).max(initial=0) + math.sqrt(terms)
            if magnitude is not None:
                size = np.fmin(size, magnitude.expand_as(tensor).numpy().reshape(out.shape))
            results[name] = near(out.dtype, array, _ROUNDINGS * unit * size)
    return results


def norm_gradient_magnitudes(gradient, normalised, rstd, weight, sample_dims):
    """Of the terms of the source's and the weight's gradients. The arguments broadcast.

    A normalised value is a difference, whose error does not shrink with it.
    """
    spread, weighted = normalised.abs() + 1, (gradient * weight).abs()
    through_mean = weighted.mean(sample_dims, keepdim=True)
    through_rstd = spread * (weighted * spread).mean(sample_dims, keepdim=True)
    return rstd.abs() * (weighted + through_mean + through_rstd), gradient.abs() * spread


def layer_operator(name, generate, reference, bad=None, **more):
    """`bad` lists wrong values by argument; for a tensor, a tuple is a shape.

    Unless `more` says otherwise, the tensors are floats in any mix.
    """
    operator = Operator(
        name,
        generate=generate,
        reference=reference,
        same_bits_everywhere=False,
        **{"accepts": _are_floats, "candidates": partial(usual_mixes, name)} | more,
    )
    return replace(operator, bad_calls=_bad_calls(operator, bad or {}))


def _are_floats(types):
    return set(types.values()) <= set(FLOATS)


def usual_mixes(name):
    """One dtype; one tensor of float32 among others; and one absent, but for the first output."""
    names = typed_names(name)
    for dtype in FLOATS:
        alike = dict.fromkeys(names, dtype)
        yield alike
        for changed in names:
            if dtype != FLOAT32:
                yield alike | {changed: FLOAT32}
            elif is_optional(changed) and changed != output_name(name):
                yield {other: dtype for other in names if other != changed}


def _bad_calls(operator, bad):
    call = operator.plain_case().logical_arguments()

    def argument(name, value):
        if parameters(operator.name)[name].type != TENSOR or not isinstance(value, tuple):
            return value
        return zeros(call[name].dtype if call[name] else FLOAT32, *value)

    return [
        BadCall(f"{name} {value}", (name,), call | {name: argument(name, value)})
        for name, values in bad.items()
        for value in values
    ]
