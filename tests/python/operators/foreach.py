"""Operators on lists, each against the entry of the operator on tensors, and loss scaling."""

import itertools

import numpy as np
import torch

from harness.case import SCALAR, SCALAR_LIST, TENSOR_LIST, headers, names_of_type, typed_names
from harness.draw import Draw
from harness.entry import BadCall, Operator, signature_of
from harness.expectations import Result
from harness.values import Values, widen_halves, zeros
from operators import assignment, pointwise
from operators.layers import close_results, numbers, wide
from operators.pointwise import REALS
from operators.pytorch import from_torch, to_torch
from pyacl import dtypes
from pyacl.dtypes import BOOL, COMPLEX, FLOAT32, FLOATS, INT32, INT64

_ON_TENSORS = {entry.name: entry for entry in pointwise.ENTRIES + assignment.ENTRIES}


def _draw_shapes(draw):
    """Only the first may be large."""
    return [draw.shape(), *(draw.pick(((), (0,), (5,), (3, 7))) for _ in range(draw.integer(0, 2)))]


def _unequal_lengths(name, **others):
    lists = names_of_type(name, TENSOR_LIST, SCALAR_LIST)
    call = {each: [zeros(FLOAT32)] * 2 for each in lists}
    call |= {each: zeros(FLOAT32) for each in names_of_type(name, SCALAR)} | others
    return [
        BadCall(f"a short {each}", (each,), call | {each: [zeros(FLOAT32)]}, "1")
        for each in lists
        if each != "out"
    ]


def foreach(name, base_name, base_names=None, **fixed):
    """The parameters correspond in their order. The base's others are `fixed`."""
    name, base = f"Foreach{name}", _ON_TENSORS[base_name]
    base_names = base_names or [each for each in typed_names(base_name) if each not in fixed]
    names = dict(zip(typed_names(name), base_names, strict=True))

    def base_types(types):
        return {names[each]: types[each] for each in names} | {
            each: value.dtype for each, value in fixed.items()
        }

    def generate(draw, types):
        shapes = _draw_shapes(draw)
        samples = [
            base.generate(Draw(draw.random, lambda _: ()), base_types(types)) for _ in shapes
        ]
        call = {each: samples[0][names[each]] for each in names_of_type(name, SCALAR)}
        call |= {
            each: [one[names[each]] for one in samples] for each in names_of_type(name, SCALAR_LIST)
        }
        lists = {
            each: [draw.values(types[each], shape) for shape in shapes]
            for each in names_of_type(name, TENSOR_LIST)
        }
        if base.tame_complex and any(types[each] in COMPLEX for each in names if each != "out"):
            lists = {each: list(map(base.tame_complex, members)) for each, members in lists.items()}
        return call | lists

    def reference(call):
        def member(i):
            return {
                names[each]: call[each][i] if isinstance(call[each], list) else call[each]
                for each in names
            }

        return {"out": [base.reference(member(i) | fixed) for i in range(len(call["out"]))]}

    def candidates():
        if fixed:
            mixes = itertools.product(dtypes.ALL, repeat=len(names))
            return (dict(zip(names, mix, strict=True)) for mix in mixes)
        return ({each: mix[names[each]] for each in names} for mix in base.signatures)

    return Operator(
        name,
        lambda types: base.allows(base_types(types)),
        generate,
        reference,
        _unequal_lengths(name),
        candidates=candidates,
        same_bits_everywhere=base.same_bits_everywhere,
        free_shapes=len(names) == 1,
    )


def _weighted(name):
    """Addcmul or Addcdiv, whose factors come in a tensor."""
    by_scalar, name = foreach(f"{name}ScalarV2", name), f"Foreach{name}ScalarList"

    def accepts(types):
        same = types["x1"] == types["x2"] == types["x3"] in FLOATS
        return same and types["scalars"] in REALS and types["out"] in FLOATS + COMPLEX

    def candidates():
        for dtype, scalars, out in itertools.product(FLOATS, REALS, FLOATS + COMPLEX):
            yield dict.fromkeys(("x1", "x2", "x3"), dtype) | {"scalars": scalars, "out": out}

    def generate(draw, types):
        call = by_scalar.generate(draw, types | {"scalar": FLOAT32})
        return call | {"scalars": draw.values(types["scalars"], (len(call["out"]),))}

    def reference(call):
        def member(i):
            lists = {each: call[each][i : i + 1] for each in names_of_type(name, TENSOR_LIST)}
            scalar = Values.of(call["scalars"].dtype, call["scalars"].array[i])
            return by_scalar.reference(lists | {"scalar": scalar})["out"][0]

        return {"out": [member(i) for i in range(len(call["out"]))]}

    bad_calls = _unequal_lengths(name, scalars=zeros(FLOAT32, 2))
    too_few = dict.fromkeys(typed_names(name), [zeros(FLOAT32)] * 2) | {
        "scalars": zeros(FLOAT32, 1)
    }
    bad_calls.append(BadCall("too few factors", ("scalars",), too_few))
    return [
        by_scalar,
        Operator(name, accepts, generate, reference, bad_calls, candidates=candidates),
    ]


def _rounding():
    modes = {1: "Round", 2: "Floor", 3: "Ceil", 5: "Trunc", 7: "Frac"}
    by_mode = {mode: _ON_TENSORS[name] for mode, name in modes.items()}

    def base_types(types):
        return {"self": types["x"], "out": types["out"]}

    def generate(draw, types):
        shapes = _draw_shapes(draw)
        lists = {
            each: [draw.values(types[each], shape) for shape in shapes] for each in ("x", "out")
        }
        return lists | {"roundMode": Values.of(types["roundMode"], draw.pick((1, 2, 3, 5)))}

    def reference(call):
        base, pairs = by_mode[call["roundMode"].item()], zip(call["x"], call["out"], strict=True)
        return {"out": [base.reference({"self": x, "out": out}) for x, out in pairs]}

    def with_mode(mode):
        x = [Values.of(FLOAT32, [-2.5, -0.25, 0.5, 1.75])]
        return {"x": x, "roundMode": Values.of(INT64, mode), "out": x}

    return Operator(
        "ForeachRoundOffNumberV2",
        lambda types: types["roundMode"].host.kind in "iu" and by_mode[1].allows(base_types(types)),
        generate,
        reference,
        [BadCall("no such mode", ("roundMode",), with_mode(4), "4")],
        lambda: map(with_mode, modes),
    )


def _generate_unscale(draw, types):
    return {
        "scaledGradsRef": [
            draw.values(types["scaledGradsRef"], each) for each in _draw_shapes(draw)
        ],
        "foundInfRef": Values.of(FLOAT32, [draw.pick((0, 0, 0, 1))]),
        "invScale": Values.of(FLOAT32, draw.pick((1, 2**-16, 0.3))),
    }


def _unscale(call):
    grads = call["scaledGradsRef"]
    is_finite = all(np.isfinite(each.array).all() for each in grads)
    products = (each.to(widen_halves(each.dtype)).array * call["invScale"].array for each in grads)
    return {
        "scaledGradsRef": [Result(Values.of(grads[0].dtype, each)) for each in products],
        "foundInfRef": Result(call["foundInfRef"] if is_finite else Values.of(FLOAT32, [1])),
    }


def _update_call(scale, tracker, found):
    state = Values.of(FLOAT32, scale), Values.of(INT32, tracker)
    call = dict(
        zip(
            ("currentScale", "growthTracker", "scaleOut", "growthTrackerOut"),
            state * 2,
            strict=True,
        )
    )
    options = {"growthFactor": 2.0, "backoffFactor": 0.3, "growthInterval": 3}
    return call | options | {"foundInf": Values.of(FLOAT32, found)}


def _generate_update(draw, _types):
    return _update_call(draw.pick((65536, 0.1, 3e38)), draw.integer(0, 3), draw.integer(0, 1))


def _update(call):
    scale, tracker, *rest = (
        to_torch(each) if isinstance(each, Values) else each for each in call.values()
    )
    torch._amp_update_scale_(scale, tracker, *rest[:4])
    return {"scaleOut": Result(from_torch(scale)), "growthTrackerOut": Result(from_torch(tracker))}


_UNARY = [name for name in _ON_TENSORS if f"Foreach{name}" in headers().operators]
_ONE = Values.of(BOOL, True)
_TWO_FLAGS = {
    "scaledGradsRef": [zeros(FLOAT32)],
    "foundInfRef": zeros(FLOAT32, 2),
    "invScale": zeros(FLOAT32),
}


def _generate_norms(draw, types):
    shapes = _draw_shapes(draw)
    return {
        "x": [numbers(draw, types["x"], shape) for shape in shapes],
        "p": Values.of(types["p"], draw.pick((1, 1 + (types["p"] != dtypes.BOOL)))),
        "out": [zeros(types["out"]) for _ in shapes],
    }


def _norms(call):
    def member(x, out):
        exact = wide(x).norm(float(call["p"].item()))
        return close_results({"x": x, "out": out}, "x", 1, out=exact)["out"]

    return {"out": list(map(member, call["x"], call["out"]))}


ENTRIES = [
    Operator(
        "ForeachNorm",
        lambda types: (
            {types["x"], types["out"]} <= set(dtypes.FLOATS) and types["p"] not in COMPLEX
        ),
        _generate_norms,
        _norms,
        _unequal_lengths("ForeachNorm"),
        same_bits_everywhere=False,
        loose_shapes=True,
    ),
    *(foreach(name, name) for name in _UNARY),
    *(
        entry
        for kind in ("ScalarV2", "ScalarList")
        for entry in (
            foreach(f"Add{kind}", "Adds", alpha=_ONE),
            foreach(f"Sub{kind}", "Subs", alpha=_ONE),
            foreach(f"Mul{kind}", "Muls"),
            foreach(f"Div{kind}", "Divs"),
            foreach(f"Pow{kind}", "PowTensorScalar"),
            foreach(f"Maximum{kind}", "ClampMin"),
            foreach(f"Minimum{kind}", "ClampMax"),
        )
    ),
    *(foreach(f"{name}List", name) for name in ("Mul", "Div", "Maximum", "Minimum", "Lerp")),
    foreach("AddListV2", "Add"),
    foreach("SubListV2", "Sub"),
    foreach("PowList", "PowTensorTensor"),
    foreach("PowScalarAndTensor", "PowScalarTensor"),
    foreach("LerpScalar", "Lerps"),
    foreach("Copy", "InplaceCopy", ("src", "self")),
    foreach("ZeroInplace", "InplaceZero"),
    *_weighted("Addcmul"),
    *_weighted("Addcdiv"),
    _rounding(),
    Operator(
        "ForeachNonFiniteCheckAndUnscale",
        None,
        _generate_unscale,
        _unscale,
        [BadCall("two flags", ("foundInfRef",), _TWO_FLAGS)],
        mixes=[
            {"scaledGradsRef": each, "foundInfRef": FLOAT32, "invScale": FLOAT32} for each in FLOATS
        ],
    ),
    Operator(
        "AmpUpdateScale",
        None,
        _generate_update,
        _update,
        [BadCall("two scales", ("currentScale",), _update_call([1, 2], 0, 0))],
        lambda: itertools.starmap(_update_call, itertools.product((8, 3e38), (0, 2), (0, 1))),
        mixes=[signature_of("AmpUpdateScale", _update_call(1, 0, 0))],
        loose_shapes=True,
    ),
]
