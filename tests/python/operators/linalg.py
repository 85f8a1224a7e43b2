"""Factorisations, against PyTorch in float64, within bounds that grow with the condition."""

import math
from dataclasses import dataclass

import numpy as np
import torch

from harness.expectations import Result, Results, assert_memory_unchanged
from harness.values import Values
from operators.bounds import near, roundoff
from operators.layers import blank, layer_operator, numbers
from pyacl.dtypes import COMPLEX, FLOAT32, FLOAT64, FLOATS

_SINGLE_AND_DOUBLE = (FLOAT32, FLOAT64)
_U, _V, _Q = "uOutOptional", "vOutOptional", "qOutOptional"


def _draw_sizes(draw):
    """A batch, rows and columns. The largest reach LAPACK's blocked code."""
    *batch, rows, columns = draw.shape(min_rank=2)
    if math.prod((*batch, rows, columns)) > 50_000:
        return draw.pick((((), 150, 170), ((2,), 170, 131), ((700,), 5, 3), ((), 700, 33)))
    return tuple(min(size, 3) for size in batch), min(rows, 70), min(columns, 70)


def _matrices(draw, dtype, batch, rows, columns):
    """Well conditioned, but not so that no rows are swapped."""
    shape = (*batch, rows, columns)
    array = draw.generator.uniform(-1, 1, shape) / math.sqrt(max(rows, columns, 1))
    if dtype in COMPLEX:
        array = array + 0.5j * array[..., ::-1]
    return Values.of(dtype, array + 2 * np.eye(rows, columns)[draw.generator.permutation(rows)])


def _precise(values):
    return torch.from_numpy(values.array.astype(complex if values.dtype in COMPLEX else float))


def _error(values):
    """Relative to a matrix's norm, for a backward stable algorithm."""
    return 16 * (max(values.shape[-2:]) + 1) * roundoff(values.dtype)


def _condition(matrices):
    if matrices.numel() == 0:
        return 1
    if not matrices.isfinite().all():
        return math.inf
    values = torch.linalg.svdvals(matrices)
    return (values[..., 0] / values[..., -1]).nan_to_num(math.inf).max().item()


@dataclass(frozen=True)
class _AnyAnswer:
    """Where an overlap has made a matrix singular, or spoilt it, any answer will do."""

    def check(self, case, outcome):
        assert outcome.error is None, f"{outcome.error}, from {case}"
        assert_memory_unchanged(case, outcome.storages, but_for_outputs=True)


def _within(source, condition, **exact):
    if condition > 1000:
        return _AnyAnswer()
    results = {}
    for name, tensor in exact.items():
        array = tensor.resolve_conj().numpy()
        error = _error(source) * condition * np.abs(array).max(initial=1)
        results[name] = (
            Result(Values.of(source.dtype, array), error)
            if source.dtype in COMPLEX
            else near(source.dtype, array, error)
        )
    return results


def _generate_square(draw, types):
    batch, side, _ = _draw_sizes(draw)
    side, dtype = min(side, 200), types["self"]
    return {
        "self": _matrices(draw, dtype, batch, side, side),
        "out": blank(dtype, (*batch, side, side)),
        **dict.fromkeys(("signOut", "logOut"), blank(dtype, batch)),
    }


def _inverse(call):
    a = _precise(call["self"])
    return _within(call["self"], _condition(a), out=torch.linalg.inv_ex(a)[0])


def _slogdet(call):
    a = _precise(call["self"])
    sign, log = torch.linalg.slogdet(a)
    return _within(call["self"], _condition(a), signOut=sign, logOut=log)


def _generate_cholesky(draw, types):
    call, upper = _generate_square(draw, types), draw.one_in(2)
    a = _precise(call["self"])
    # The other triangle must not be read.
    lower = (a @ a.mT).tril() + 9 * torch.ones_like(a).triu(1)
    source = Values.of(types["self"], (lower.mT if upper else lower).numpy())
    return call | {"self": source, "upper": upper}


def _cholesky(call):
    a = _precise(call["self"])
    a = (a.mT if call["upper"] else a).tril()
    a = a + a.tril(-1).mT
    lower, failures = torch.linalg.cholesky_ex(a)
    condition = math.inf if failures.any() else _condition(a)
    return _within(call["self"], condition, out=lower.mT if call["upper"] else lower)


def _generate_qr(draw, types):
    (batch, rows, columns), dtype = _draw_sizes(draw), types["self"]
    mode = draw.pick((0, 1)) if _Q in types else 2
    inner = rows if mode == 1 else min(rows, columns)
    # A large diagonal keeps each reflection's sign from depending on rounding.
    source = numbers(draw, FLOAT64, (*batch, rows, columns)).array / (2 * max(rows, 1))
    source = (source + 2 * np.eye(rows, columns)) * (1 + 0.5j * (dtype in COMPLEX))
    return {
        "self": Values.of(dtype, source),
        "mode": mode,
        _Q: blank(types.get(_Q), (*batch, rows, inner)),
        "rOut": blank(dtype, (*batch, inner, columns)),
    }


def _qr(call):
    a = _precise(call["self"])
    q, r = torch.linalg.qr(a, ("reduced", "complete", "r")[call["mode"]])
    side = min(a.shape[-2:])
    is_dominant = (a.diagonal(0, -2, -1).real > 1.5 * a[..., :side].tril(-1).abs().sum(-2)).all()
    condition = _condition(a[..., :side]) if is_dominant else math.inf
    return _within(call["self"], condition, rOut=r, **{_Q: q} if call[_Q] else {})


def _generate_svd(draw, types):
    (batch, rows, columns), dtype = _draw_sizes(draw), types["self"]
    is_full, count = draw.one_in(2), min(rows, columns)
    return {
        "self": numbers(draw, dtype, (*batch, rows, columns)),
        "fullMatrices": is_full,
        "computeUV": _U in types,
        "sigmaOut": blank(dtype, (*batch, count)),
        _U: blank(types.get(_U), (*batch, rows, rows if is_full else count)),
        _V: blank(types.get(_V), (*batch, columns, columns if is_full else count)),
    }


@dataclass(frozen=True)
class _Decomposition:
    """The vectors are free up to signs and null spaces, so their properties are checked."""

    source: Values
    values: Result

    def check(self, case, outcome):
        _AnyAnswer().check(case, outcome)
        self.values.check_output(case, outcome, case.outputs["sigmaOut"])
        vectors = [case.outputs[name] for name in (_U, _V) if name in case.outputs]
        if not vectors or any(_overlaps_itself(view) for view in vectors):
            return
        u, v = (_precise(view.read(outcome.storages)) for view in vectors)
        values, error = _precise(self.values.values), _error(self.source)
        for basis in (u, v):
            identity = torch.eye(basis.shape[-1])
            assert ((basis.mT @ basis - identity).abs() <= error).all(), case
        count = values.shape[-1]
        product = u[..., :count] * values[..., None, :] @ v[..., :count].mT
        largest = values.numpy().max(initial=0)
        assert ((product - _precise(self.source)).abs() <= error * largest).all(), case


def _overlaps_itself(view):
    addresses = np.zeros((), np.int64)
    for length, stride in zip(view.shape, view.strides, strict=True):
        addresses = np.add.outer(addresses, np.arange(length) * stride)
    return np.unique(addresses).size < addresses.size


def _svd(call):
    source = call["self"]
    if not np.isfinite(source.array).all():
        return _AnyAnswer()
    values = torch.linalg.svdvals(_precise(source)).numpy()
    result = near(source.dtype, values, _error(source) * values.max(initial=0))
    return _Decomposition(source, result) if call[_U] else Results({"sigmaOut": result})


def _entry(name, generate, reference, dtypes, tensors, optional="", bad=None):
    groups = {tensors, f"{tensors} {optional}".strip()}
    mixes = [
        dict.fromkeys(names.split(), dtype) for dtype in dtypes for names in sorted(groups)[::-1]
    ]
    bad = {"self": [(3,)]} | (bad or {})
    return layer_operator(name, generate, reference, bad, accepts=None, mixes=mixes)


_OBLONG = {"self": [(3,), (2, 3)]}
ENTRIES = [
    _entry("Inverse", _generate_square, _inverse, (*FLOATS, *COMPLEX), "self out", bad=_OBLONG),
    _entry(
        "Slogdet",
        _generate_square,
        _slogdet,
        _SINGLE_AND_DOUBLE,
        "self signOut logOut",
        bad=_OBLONG,
    ),
    _entry("LinalgCholesky", _generate_cholesky, _cholesky, FLOATS, "self out", bad=_OBLONG),
    _entry("LinalgQr", _generate_qr, _qr, (*FLOATS, *COMPLEX), "self rOut", _Q, {"mode": [-1, 3]}),
    _entry("Svd", _generate_svd, _svd, _SINGLE_AND_DOUBLE, "self sigmaOut", f"{_U} {_V}"),
]
