"""What the entries of fused norms, activations, losses and products share."""

import itertools
import math

import numpy as np

from harness.case import typed_names
from harness.values import FORMATS
from operators.bounds import near, roundoff
from operators.layers import layer_operator, numbers
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32

UP_TO_32_BITS = (FLOAT32, FLOAT16, BFLOAT16)
UNIT = roundoff(FLOAT32)
# A softmax is within 64 + d + D roundings, and both distances are below 88 where it is not flushed.
SOFTMAX_ERROR = (64 + 2 * 88) * UNIT
FLUSHED = FORMATS[FLOAT32].smallest_normal

SAME = "the data's dtype"
F32, COMPANION, OPTIONAL, ABSENT = [FLOAT32], [SAME, FLOAT32], [SAME, None], [None]


def mixes_of(name, among=UP_TO_32_BITS, keep=lambda _: True, **choices):
    """The tensors share a dtype of `among`, but for those that have `choices`. None is absent."""
    names, found = typed_names(name), []
    for dtype in among:
        for mix in itertools.product(*(choices.get(each, [SAME]) for each in names)):
            pairs = zip(names, mix, strict=True)
            signature = {each: dtype if own is SAME else own for each, own in pairs if own}
            if keep(signature) and signature not in found:
                found.append(signature)
    return found


def fused(name, generate, reference, bad, types, **more):
    """`types` are the keywords of mixes_of."""
    mixes = mixes_of(name, **types)
    return layer_operator(name, generate, reference, bad, accepts=None, mixes=mixes, **more)


def drawn(draw, types, low=-2, high=2, **shapes):
    """Moderate values for each tensor that is present, outputs too."""
    return {name: numbers(draw, types.get(name), each, low, high) for name, each in shapes.items()}


def draw_matrix(draw, most_rows=math.inf, most_columns=math.inf):
    *rest, columns = draw.shape(min_rank=1)
    return min(math.prod(rest), most_rows), min(columns, most_columns)


def within(out, exact, magnitude, roundings):
    """For an output that is computed in float32, from terms whose sizes add up to `magnitude`."""
    if out is None:
        return None
    exact, magnitude = np.broadcast_arrays(np.asarray(exact), np.asarray(magnitude))
    error = roundings * UNIT * np.abs(magnitude) + FLUSHED
    return near(out.dtype, exact.reshape(out.shape), error.reshape(out.shape))


def arrays(call, *names):
    return [call[name] and call[name].array.astype(np.float64) for name in names]


def reference_of(module, name):
    return next(each.reference for each in module.ENTRIES if each.name == name)
