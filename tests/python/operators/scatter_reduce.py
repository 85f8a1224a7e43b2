"""ScatterReduce: Scatter's entry for sums and products, and PyTorch for the extremes."""

from dataclasses import replace

import numpy as np
import torch

from harness.entry import BadCall
from harness.expectations import Fault, Result
from harness.values import FORMATS, Values, make_complex, widen_halves, zeros
from operators import scatter
from operators.pytorch import from_torch, to_torch
from pyacl.dtypes import BOOL, COMPLEX, COMPLEX64, FLOAT32, FLOAT64, INT64

REPLACE, ADD, MULTIPLY, MAX, MIN, MEAN = range(6)
(_SCATTER,) = (entry for entry in scatter.ENTRIES if entry.name == "Scatter")


def _generate(draw, types):
    dtype = types["self"]
    lacking = (MAX, MIN) if dtype in COMPLEX else (MEAN,) if dtype == BOOL else ()
    return _SCATTER.generate(draw, types | {"out": dtype}) | {
        "reduce": draw.pick([each for each in range(6) if each not in lacking]),
        "includeSelf": draw.one_in(2),
    }


def _scattered(call, base, source, reduce):
    return _SCATTER.reference(call | {"self": base, "src": source, "reduce": reduce}).values


def _combined(call, dtype, reduce):
    base, source = call["self"].to(dtype), call["src"].to(dtype)
    if not call["includeSelf"]:
        identity = Values.of(dtype, np.full(source.shape, int(reduce == MULTIPLY)))
        base = _scattered(call, base, identity, REPLACE)
    return _scattered(call, base, source, reduce)


def _mean(call):
    self = call["self"]
    is_integer = self.dtype.host.kind in "iu"
    sums = _combined(call, INT64 if is_integer else widen_halves(self.dtype), ADD).array
    base = Values.of(INT64, np.full(self.shape, int(call["includeSelf"])))
    ones = Values.of(INT64, np.ones(call["src"].shape, int))
    counts = _scattered(call, base, ones, ADD).array.clip(1)
    if is_integer:
        return Values.of(self.dtype, sums // counts)
    counts = counts.astype(sums.real.dtype)
    if self.dtype in COMPLEX:
        return Values.of(self.dtype, make_complex(sums.real / counts, sums.imag / counts))
    return Values.of(self.dtype, sums / counts)


def _extreme(call):
    dtype = call["self"].dtype
    carrier = FLOAT64 if dtype in FORMATS else INT64
    self, source = (torch.atleast_1d(to_torch(call[name].to(carrier))) for name in ("self", "src"))
    index = torch.atleast_1d(to_torch(call["index"].to(INT64)))
    how = "amax" if call["reduce"] == MAX else "amin"
    found = self.scatter_reduce(call["dim"], index, source, how, include_self=call["includeSelf"])
    values = from_torch(found.reshape(call["self"].shape)).to(dtype)
    # Among zeros of both signs, either is the extreme.
    return Result(values, np.where(values.array == 0, 5e-324, 0) if dtype in FORMATS else 0)


def _reference(call):
    if call["index"].array.size == 0:
        return Result(call["self"])
    plain = _SCATTER.reference(call | {"reduce": REPLACE})
    if isinstance(plain, Fault) or call["reduce"] == REPLACE:
        return plain
    if call["reduce"] in (MAX, MIN):
        return _extreme(call)
    if call["reduce"] == MEAN:
        return Result(_mean(call))
    return Result(_combined(call, call["self"].dtype, call["reduce"]))


def _call(dtype, reduce, length=2):
    tensors = dict.fromkeys(("self", "src", "out"), zeros(dtype, 2))
    return tensors | {
        "dim": 0,
        "index": zeros(INT64, length),
        "reduce": reduce,
        "includeSelf": False,
    }


ENTRIES = [
    replace(
        _SCATTER,
        name=name,
        generate=_generate,
        reference=_reference,
        hard_calls=tuple,
        bad_calls=[
            *(BadCall(f"reduce {n}", ("reduce",), _call(FLOAT32, n), str(n)) for n in (-1, 6)),
            BadCall("a complex maximum", ("reduce",), _call(COMPLEX64, MAX), "complex64"),
            BadCall("a mean of bools", ("reduce",), _call(BOOL, MEAN), "bool"),
            BadCall("a short src", ("index",), _call(FLOAT32, MIN, 3)),
        ],
    )
    for name in ("ScatterReduce", "InplaceScatterReduce")
]
