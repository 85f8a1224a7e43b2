"""Dropout and other random operators, modelled on docs/reference/operators/random.md alone."""

import itertools
import math

import numpy as np

from harness import philox
from harness.case import typed_names
from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import FORMATS, Exact, Values, finite_range, make_complex, widen_halves, zeros
from operators.bounds import near, roundoff
from operators.formulas import converted, real_type
from pyacl import dtypes
from pyacl.dtypes import (
    BOOL,
    COMPLEX,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT8,
    INT64,
    SIGNED,
    UINT8,
)

_NUMBERS = (*FLOATS, *SIGNED, UINT8)
_REALS = [dtype for dtype in dtypes.ALL if dtype not in COMPLEX]
_WORDS = (0, 12, -1, 2**32, *finite_range(INT64))


def seeding(seed=1, offset=0):
    words = {"seedTensor": Values.of(INT64, [seed]), "offsetTensor": Values.of(INT64, [0])}
    return words | {"seed": seed, "offset": offset}


def _draw_seeding(draw):
    words = seeding(draw.pick(_WORDS), draw.pick(_WORDS))
    return words | {"offsetTensor": Values.of(INT64, draw.pick(_WORDS))}


def _key(arguments):
    if "seed" in arguments:
        return arguments["seed"], arguments["offset"]
    return arguments["seedTensor"].item(), arguments["offsetTensor"].item() + arguments["offset"]


def _units(arguments, dtype, shape):
    return philox.reals(dtype, shape, 0.0, 1.0, *_key(arguments)).values.array


def _integers(arguments, count, span):
    return philox.integers(INT64, (count,), 0, span, *_key(arguments)).values.array


def normal_call(dtype, shape, mean=0.0, std=1.0):
    return dict.fromkeys(("self", "out"), zeros(dtype, *shape)) | {"mean": mean, "std": std}


def _generate_normal(draw, types):
    shape = draw.shape()
    moments = (draw.pick((0.0, -3.5, 1000.0)), draw.pick((1.0, 0.0, 2.0**-6, 12.0)))
    dtype = types.get("out") or types["self"]
    if dtype not in FLOATS:  # No draw comes near an integer, where its rounding would show.
        moments = (draw.pick((0.5, 3.5, 100.5)), draw.pick((0.0, 2.0**-6)))
    call = normal_call(dtype, shape, *moments)
    if "mean" in types:
        call["mean"] = Values.of(types["mean"], draw.generator.normal(0, 10, shape))
    if "std" in types:
        own = draw.broadcastable_to(shape) if "mean" in types else shape
        call["std"] = Values.of(types["std"], draw.generator.uniform(0, 10, own))
    return call


def _normal(arguments):
    out = arguments.get("out") or arguments["self"]
    pairs = _units(arguments, FLOAT64 if out.dtype == FLOAT64 else FLOAT32, (*out.shape, 2)).astype(
        Exact
    )
    mean, std = (
        np.asarray(each.array if isinstance(each, Values) else each, Exact)
        for each in (arguments["mean"], arguments["std"])
    )
    radius = std * np.sqrt(-2 * np.log1p(-pairs[..., 0]))
    exact = mean + radius * np.cos(8 * np.arctan(Exact(1)) * pairs[..., 1])
    if out.dtype not in FLOATS:
        return Result(Values.of(FLOAT32, exact).to(out.dtype))
    return near(out.dtype, exact, (16 * radius + 2 * np.abs(mean)) * roundoff(out.dtype))


def _generate_bernoulli(is_tensor):
    def generate(draw, types):
        shape = draw.shape()
        own = draw.broadcastable_to(shape) if is_tensor else ()
        chances = draw.generator.uniform(-0.2, 1.2, own).clip(0, 1)
        tensors = dict.fromkeys(("self", "out"), zeros(types["self"], *shape))
        return tensors | {"prob": Values.of(types["prob"], chances)}

    return generate


def _bernoulli(arguments):
    out, chances = arguments["self"], arguments["prob"].to(FLOAT32).array
    return Result(Values.of(out.dtype, _units(arguments, FLOAT32, out.shape) < chances))


def randperm_call(dtype, n):
    return {"n": n, "out": zeros(dtype, n)}


def _generate_randperm(draw, types):
    dtype = types["out"]
    largest = 2 ** FORMATS[dtype].digits if dtype in FORMATS else finite_range(dtype)[1]
    return randperm_call(dtype, min(math.prod(draw.shape()), largest + 1))


def _randperm(arguments):
    keys = _integers(arguments, arguments["n"], 2**48)
    return Result(Values.of(arguments["out"].dtype, np.argsort(keys, kind="stable")))


def multinomial_call(weights, samples, replacement):
    out = zeros(INT64, *weights.shape[:-1], samples)
    return {"self": weights, "numsamples": samples, "replacement": replacement, "out": out}


def _generate_multinomial(draw, types):
    *rows, categories = draw.shape(min_rank=1)
    categories, replacement = max(categories, 1), draw.one_in(2)
    shape = (math.prod(rows), categories) if rows else (categories,)
    weights = draw.generator.uniform(-draw.pick((0, 1, 20)), 1, shape).clip(0)
    samples = draw.pick((1, categories, draw.integer(1, categories + 5 * replacement)))
    return multinomial_call(Values.of(types["self"], weights), samples, replacement)


def _multinomial(arguments):
    weights, shape = arguments["self"].array.astype(np.float64), arguments["out"].shape
    samples, categories = shape[-1], weights.shape[-1]
    if arguments["replacement"] or samples == 1:
        totals = weights.cumsum(-1)
        sought = _units(arguments, FLOAT64, shape) * totals[..., -1:]
        rows = zip(totals.reshape(-1, categories), sought.reshape(-1, samples), strict=True)
        picks = np.reshape([row[:-1].searchsorted(each, "right") for row, each in rows], shape)
    else:
        scores = weights / -np.log(_units(arguments, FLOAT64, weights.shape))
        picks = np.argsort(-np.where(weights > 0, scores, -1), kind="stable")[..., :samples]
    return Result(Values.of(INT64, picks))


def _mask_bytes(count):
    return -(-count // 128) * 16


def dropout_call(values, probability, out_dtype=None):
    mask = zeros(UINT8, _mask_bytes(values.array.size))
    return {
        **dict.fromkeys(("self", "input"), values),
        **dict.fromkeys(("prob", "p"), probability),
        **dict.fromkeys(("mask", "maskOut"), mask),
        "shape": values.shape,
        "probDataType": values.dtype,
        "out": zeros(out_dtype, *values.shape) if out_dtype else mask,
    }


def _generate_dropout(draw, types):
    source = types.get("self") or types.get("input")
    probability = draw.pick((0.1, 0.5, 0.0, 1.0, draw.generator.random()))
    values = draw.values(source or FLOAT32, draw.shape())
    call = dropout_call(values, probability, source and types["out"])
    length = call["mask"].shape[0] + draw.pick((0, 0, 32))
    return call | {"mask": Values.of(UINT8, draw.generator.integers(0, 256, length))}


def _mask(arguments, count, probability):
    levels = _integers(arguments, 8 * _mask_bytes(count), 2**16)
    kept = levels >= math.floor(probability * 2**16 + 0.5)
    return Values(UINT8, np.packbits(kept.reshape(8, -1), axis=0, bitorder="little")[0])


def _masked(values, mask, probability, dtype):
    if dtype in COMPLEX:
        part = real_type(dtype)
        real, imaginary = (
            _masked(Values(part, each), mask, probability, part).values.array
            for each in (values.array.real, values.array.imag)
        )
        return Result(Values(dtype, make_complex(real, imaginary)))
    if dtype not in FLOATS:
        floats = _masked(values.to(FLOAT64), mask, probability, FLOAT64)
        return Result(converted(floats.values, dtype))
    count, numbers = values.array.size, values.to(widen_halves(values.dtype)).array
    planes = np.unpackbits(mask.array[None, : _mask_bytes(count)], axis=0, bitorder="little")
    kept = planes.reshape(-1)[:count].reshape(values.shape) & (probability < 1)
    scale = numbers.dtype.type(1 / np.float64(1 - probability))
    return Result(Values.of(dtype, np.where(kept, numbers * scale, 0)))


def _generated_mask(arguments):
    return Result(_mask(arguments, math.prod(arguments["shape"]), arguments["prob"]))


def _applied_mask(arguments):
    return _masked(arguments["self"], arguments["mask"], arguments["prob"], arguments["out"].dtype)


def _dropout(arguments):
    values, probability = arguments["input"], arguments["p"]
    mask = _mask(arguments, values.array.size, probability)
    out = _masked(values, mask, probability, arguments["out"].dtype)
    return {"out": out, "maskOut": Result(mask)}


def _rrelu_call(values, noise, lower, upper, training):
    out = zeros(values.dtype, *values.shape)
    slopes = {"lower": lower, "upper": upper, "training": training}
    return slopes | {"self": values, "noiseRef": noise, "out": out}


def _generate_rrelu(draw, types):
    shape, dtype = draw.shape(), types["self"]
    lower = Values.of(types["lower"], draw.generator.random())
    upper = Values.of(types["upper"], 1 + draw.generator.random())
    values, noise = draw.values(dtype, shape), draw.values(dtype, shape)
    return _rrelu_call(values, noise, lower, upper, not draw.one_in(3))


def _rrelu(arguments):
    values, noise = arguments["self"], arguments["noiseRef"]
    computing = widen_halves(values.dtype)
    x, real = values.to(computing).array, computing.host.type
    lower, upper = (float(arguments[each].item()) for each in ("lower", "upper"))
    if arguments["training"]:
        slopes = real(lower) + real(upper - lower) * _units(arguments, computing, x.shape)
        noise = Values.of(values.dtype, np.where(x > 0, 1, slopes))
        factors = noise.to(computing).array
    else:
        factors = np.where(x > 0, real(1), real((lower + upper) / 2))
    out = Result(Values.of(values.dtype, x * factors))
    return {"out": out, "self": out, "noiseRef": Result(noise)}


def _bad(call, name, *values):
    return [
        BadCall(f"{name} {number}", (name,), seeding() | call | {name: value})
        for number, value in enumerate(values)
    ]


def _entry(
    name, choices, generate, reference, bad_calls=(), alike=(), also=lambda _: True, **details
):
    """`choices` has the dtypes of what does not take floats. Those `alike` have one dtype, and
    `also` is a further rule."""
    choices = {"seedTensor": [INT64], "offsetTensor": [INT64]} | choices
    choices = {each: choices.get(each, FLOATS) for each in typed_names(name)}

    def accepts(signature):
        shared = {dtype for each, dtype in signature.items() if each in alike}
        return (
            len(shared) < 2
            and also(signature)
            and all(dtype in choices[each] for each, dtype in signature.items())
        )

    def candidates():
        present = {each: types for each, types in choices.items() if types}
        return (
            dict(zip(present, mix, strict=True)) for mix in itertools.product(*present.values())
        )

    def generate_with_seed(draw, types):
        return generate(draw, types) | _draw_seeding(draw)

    return Operator(
        name, accepts, generate_with_seed, reference, bad_calls, candidates=candidates, **details
    )


_MATRIX = zeros(FLOAT32, 2, 3)
_IMPROBABLE = (-1e-9, 1.001, math.nan)


def _normal_entry(name):
    tensors = [each for each in typed_names(name) if each in ("mean", "std")]
    call = normal_call(FLOAT32, (2, 3)) | dict.fromkeys(tensors, _MATRIX)
    bad = [zeros(FLOAT32, 2)] * ("mean" in tensors) if "std" in tensors else [-1.0, math.nan]
    return _entry(
        name,
        {"self": (*_NUMBERS, BOOL)},
        _generate_normal,
        _normal,
        _bad(call, "std", *bad),
        same_bits_everywhere=False,
        free_shapes=not tensors,
    )


def _bad_dropouts(out_dtype):
    call = dropout_call(_MATRIX, 0.5, out_dtype)
    return [
        *_bad(call, "prob", *_IMPROBABLE),
        *_bad(call, "p", *_IMPROBABLE),
        *_bad(call, "shape", (-1,), (0, -1), (2**32, 2**32), (0, 2**62, 2**62)),
        *_bad(call, "mask", zeros(UINT8, 15)),
        *_bad(call, "noiseShapeOptional", zeros(INT64, 2)),
    ]


def _only_floats_mix(types):
    pair = {types.get("self") or types["input"], types["out"]}
    return len(pair) == 1 or pair <= set(FLOATS)


_DROPPED = dict.fromkeys(("self", "input", "out"), (*_NUMBERS, BOOL, *COMPLEX))
_BAD_MULTINOMIALS = [
    *_bad(multinomial_call(_MATRIX, 4, False), "numsamples", 4, 0, -1),
    *_bad(multinomial_call(_MATRIX, 1, True), "self", zeros(FLOAT32), zeros(FLOAT32, 2, 0)),
]
_RRELU = _rrelu_call(_MATRIX, _MATRIX, Values.of(FLOAT64, 0.1), Values.of(FLOAT64, 0.3), True)
_BAD_RRELUS = [
    *_bad(_RRELU, "lower", *(Values.of(FLOAT64, each) for each in (0.4, math.nan, -1e300))),
    *_bad(_RRELU, "noiseRef", zeros(FLOAT32, 3)),
]

ENTRIES = [
    *map(_normal_entry, ("InplaceNormal", "InplaceNormalTensor")),
    *(_normal_entry(f"Normal{a}{b}") for a in ("Float", "Tensor") for b in ("Float", "Tensor")),
    _entry(
        "InplaceBernoulli",
        {"self": (*_NUMBERS, BOOL), "prob": _REALS},
        _generate_bernoulli(is_tensor=False),
        _bernoulli,
        _bad({"self": _MATRIX}, "prob", *(Values.of(FLOAT64, each) for each in _IMPROBABLE)),
    ),
    _entry(
        "InplaceBernoulliTensor",
        {"self": (*_NUMBERS, BOOL)},
        _generate_bernoulli(is_tensor=True),
        _bernoulli,
        _bad({"self": _MATRIX}, "prob", zeros(FLOAT32, 2), zeros(FLOAT32, 2, 2, 3)),
    ),
    _entry(
        "BernoulliTensor",
        dict.fromkeys(("self", "out"), (*_NUMBERS, BOOL)),
        _generate_bernoulli(is_tensor=True),
        _bernoulli,
        _bad({"self": _MATRIX, "out": _MATRIX}, "prob", zeros(FLOAT32, 2)),
        alike=("self", "out"),
    ),
    _entry(
        "Randperm",
        {"out": _NUMBERS},
        _generate_randperm,
        _randperm,
        [
            *_bad(randperm_call(INT8, 129), "n", 129, -1, -(2**63)),
            BadCall("inexact", ("n",), seeding() | randperm_call(FLOAT16, 2050)),
        ],
    ),
    *(
        _entry(
            name,
            {"out": [INT64]},
            _generate_multinomial,
            _multinomial,
            _BAD_MULTINOMIALS,
            same_bits_everywhere=False,
        )
        for name in ("Multinomial", "MultinomialTensor")
    ),
    *(
        _entry(name, {"out": [UINT8]}, _generate_dropout, _generated_mask, _bad_dropouts(None))
        for name in ("DropoutGenMask", "DropoutGenMaskV2", "DropoutGenMaskV2Tensor")
    ),
    _entry(
        "DropoutDoMask",
        _DROPPED | {"mask": [UINT8]},
        _generate_dropout,
        _applied_mask,
        _bad_dropouts(FLOAT32),
        also=_only_floats_mix,
    ),
    _entry(
        "DropoutV3",
        _DROPPED | {"noiseShapeOptional": [], "maskOut": [UINT8]},
        _generate_dropout,
        _dropout,
        _bad_dropouts(FLOAT32),
        also=_only_floats_mix,
    ),
    *(
        _entry(
            name,
            {"lower": _REALS, "upper": _REALS},
            _generate_rrelu,
            _rrelu,
            _BAD_RRELUS,
            alike=("self", "noiseRef", "out"),
        )
        for name in ("RReluWithNoise", "InplaceRReluWithNoise")
    ),
]
