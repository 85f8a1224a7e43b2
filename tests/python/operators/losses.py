"""The losses, against PyTorch in float64. Autograd gives the gradients."""

import itertools
import math
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from harness.case import is_optional, typed_names
from harness.entry import BadCall, Operator
from harness.expectations import Fault, Result
from harness.values import Values, finite_range, zeros
from operators.bounds import near, roundoff, sum_error, unrounded
from pyacl.dtypes import (
    BFLOAT16,
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT32,
    INT64,
    SIGNED,
    UINT8,
)

NONE, MEAN, SUM = range(3)
# A term's roundings, and those of the reference.
_ROUNDINGS = 16


def _double(values):
    return torch.from_numpy(np.array(values.array, np.float64))


def _unit(arguments):
    """The roundoff of the type that a call is computed in."""
    types = [value.dtype for value in arguments.values() if isinstance(value, Values)]
    return roundoff(FLOAT64 if FLOAT64 in types else FLOAT32)


def _entry(name, targets, generate, reference, bad_calls, **details):
    choices = {each: targets if each.startswith("target") else FLOATS for each in typed_names(name)}

    def accepts(signature):
        return all(dtype in choices[each] for each, dtype in signature.items())

    def candidates():
        options = [[*types, *[None] * is_optional(each)] for each, types in choices.items()]
        for mix in itertools.product(*options):
            yield {each: dtype for each, dtype in zip(choices, mix, strict=True) if dtype}

    return Operator(
        name,
        accepts,
        generate,
        reference,
        bad_calls,
        candidates=candidates,
        loose_shapes=True,
        **details,
    )


def _changed(call, name, *values):
    return [BadCall(f"{name} {value}", (name,), call | {name: value}) for value in values]


def _reshaped(call, name, *shapes):
    dtype = call[name].dtype
    return [BadCall(f"{name} {s}", (name,), call | {name: zeros(dtype, *s)}) for s in shapes]


def _generate_nll(rank, draw, types):
    shape = draw.shape(min_rank=1)
    if rank == 4 or len(shape) > 1 or draw.one_in(2):
        shape += (1,) * (rank - len(shape))
        shape = (*shape[: rank - 1], math.prod(shape[rank - 1 :]))
    axis = min(1, len(shape) - 1)
    classes, labels = max(shape[axis], 1), shape[:axis] + shape[axis + 1 :]
    shape = (*shape[:axis], classes, *shape[axis + 1 :])
    ignore_index, reduction = draw.pick((-100, 0, classes - 1, classes + 7)), draw.integer(0, 2)
    ignored = draw.generator.random(labels) < draw.pick((0, 0, 0.3, 1))
    target = np.where(ignored, ignore_index, draw.indices(INT64, labels, classes).array)
    loss_shape = labels if reduction == NONE else ()
    backward = "gradOutput" in types
    return {
        "gradOutput": backward
        and Values.of(types["gradOutput"], draw.generator.normal(0, 1, loss_shape)),
        "self": Values.of(types["self"], draw.generator.normal(-2, 2, shape)),
        "target": Values.of(types["target"], target),
        "weight": Values.of(types["weight"], draw.generator.uniform(0.1, 2, classes)),
        "reduction": reduction,
        "ignoreIndex": ignore_index,
        "totalWeight": backward and Values.of(types["totalWeight"], draw.generator.uniform(1, 9)),
        "out": zeros(types["out"], *(shape if backward else loss_shape)),
        "totalWeightOut": backward or zeros(types["totalWeightOut"]),
    }


def _nll(arguments):
    x, weight, target = _double(arguments["self"]), arguments["weight"], arguments["target"]
    ignore_index, reduction = arguments["ignoreIndex"], arguments["reduction"]
    counted = target.array != ignore_index
    classes = Values.of(INT64, np.where(counted, target.array, 0))
    if fault := Fault.find(classes, weight.shape[0]):
        return fault
    labels = torch.from_numpy(np.array(target.array, np.int64))
    terms = functional.nll_loss(
        x.requires_grad_(), labels, _double(weight), ignore_index=ignore_index, reduction="none"
    )
    dtype, relative = arguments["out"].dtype, 4 * _unit(arguments)
    total = np.where(counted, weight.array[classes.array], 0).sum(dtype=np.float64)
    if "gradOutput" in arguments:
        divisor = unrounded(arguments["totalWeight"], total).item() if reduction == MEAN else 1
        terms.backward((_double(arguments["gradOutput"]) / divisor).expand(terms.shape))
        return near(dtype, x.grad.numpy(), relative * x.grad.abs().numpy())

    terms, relative = terms.detach().numpy(), relative + 4 * sum_error(target.array.size)
    loss, error = terms, relative * np.abs(terms)
    if reduction != NONE:
        divisor = total if reduction == MEAN else 1
        loss, error = loss.sum() / divisor, error.sum() / divisor
    elif x.ndim > 1:
        total = np.float64(0)
    return {
        "out": near(dtype, loss, error),
        "totalWeightOut": near(arguments["totalWeightOut"].dtype, total, relative * total),
    }


def _totals_beyond_16_bits(rank, backward):
    """A total that overflows float16, and one that bfloat16 rounds."""
    for dtype, count in ((FLOAT16, 70_000), (BFLOAT16, 257)):
        shape = (count, 2, *(1,) * (rank - 2))
        total = Values.of(dtype, count)
        yield {
            "gradOutput": Values.of(dtype, 1024),
            "self": Values.of(dtype, np.full(shape, -1)),
            "target": zeros(INT64, count, *shape[2:]),
            "weight": Values.of(dtype, [1, 2]),
            "reduction": MEAN,
            "ignoreIndex": -100,
            "totalWeight": total,
            "out": zeros(FLOAT32, *(shape if backward else ())),
            "totalWeightOut": total,
        }


def _bad_nlls(shape, backward):
    one, labels = zeros(FLOAT32), (shape[0], *shape[2:])
    call = dict.fromkeys(("gradOutput", "totalWeight", "totalWeightOut"), one) | {
        "self": zeros(FLOAT32, *shape),
        "target": zeros(INT64, *labels),
        "weight": zeros(FLOAT32, shape[1]),
        "reduction": MEAN,
        "ignoreIndex": -100,
        "out": zeros(FLOAT32, *shape) if backward else one,
    }
    return [
        *_changed(call, "reduction", -1, 3),
        *_reshaped(call, "self", (), (2, 3, 4), (shape[0], 0, *shape[2:])),
        *_reshaped(call, "target", (7,), shape),
        *_reshaped(call, "weight", (1,), (4,)),
        *_reshaped(call, "gradOutput", labels),
        *_reshaped(call, "totalWeight", (2,)),
    ]


def _multilabel_call(scores, target, reduction, out=FLOAT32, is_target=FLOAT32):
    return {
        "self": scores,
        "target": target,
        "reduction": reduction,
        "out": zeros(out, *(scores.shape[:-1] if reduction == NONE else ())),
        "isTargetOut": zeros(is_target, *scores.shape),
    }


def _generate_multilabel(draw, types):
    shape = draw.shape()
    classes = min(max(shape[-1], 1), 70) if shape else 1
    shape = (
        (min(math.prod(shape[:-1]), 500), classes) if len(shape) > 1 else (classes,) * len(shape)
    )
    ends = draw.generator.random(shape) < draw.pick((0, 0.2))
    target = np.where(ends, -1, draw.indices(INT64, shape, classes).array)
    return _multilabel_call(
        Values.of(types["self"], draw.generator.normal(0, 1, shape)),
        Values.of(types["target"], target),
        draw.integer(0, 2),
        types["out"],
        types["isTargetOut"],
    )


def _multilabel(arguments):
    x, target = _double(arguments["self"]), arguments["target"].to(INT64)
    if fault := Fault.find(Values(INT64, target.array.clip(0)), (x.shape or (1,))[-1]):
        return fault
    losses, is_target = torch.ops.aten.multilabel_margin_loss_forward(
        x, torch.from_numpy(np.array(target.array)), NONE
    )
    size = (1 + 2 * np.abs(x.numpy()).max(initial=0)) * (x.shape or (1,))[-1]
    reduce = (torch.clone, torch.mean, torch.sum)[arguments["reduction"]]
    exact, size = (reduce(each).numpy() for each in (losses, torch.full_like(losses, size)))
    relative = _ROUNDINGS * _unit(arguments) + 2 * sum_error(x.numel())
    return {
        "out": near(arguments["out"].dtype, exact, relative * size),
        "isTargetOut": Result(Values.of(arguments["isTargetOut"].dtype, is_target.view(x.shape))),
    }


_MULTILABEL = _multilabel_call(zeros(FLOAT32, 2, 3), zeros(INT64, 2, 3), SUM)


def _faulting_multilabels():
    yield _MULTILABEL | {"target": Values.of(INT64, [[0, -1, 0], [1, 3, -1]])}


def _ctc_call(types, log_probs, targets, input_lengths, target_lengths, blank=0):
    times, *batch, _ = log_probs.shape
    states = -(-(2 * max(target_lengths) + 1) // 8) * 8
    shapes = dict.fromkeys(("gradOutput", "negLogLikelihood", "negLogLikelihoodOut"), batch)
    shapes |= dict.fromkeys(("logAlpha", "logAlphaOut"), (len(input_lengths), times, states))
    shapes["out"] = log_probs.shape
    return {name: zeros(types.get(name, FLOAT32), *shape) for name, shape in shapes.items()} | {
        "logProbs": Values.of(types.get("logProbs", FLOAT32), log_probs),
        "targets": Values.of(types.get("targets", INT64), targets),
        "inputLengths": tuple(input_lengths),
        "targetLengths": tuple(target_lengths),
        "blank": blank,
        "zeroInfinity": False,
    }


def _generate_ctc(draw, types):
    times, batch, classes = draw.integer(1, 20), draw.integer(1, 4), draw.integer(2, 9)
    room, blank = draw.integer(0, 7), draw.integer(0, classes - 1)
    shape = (times, classes) if batch == 1 and draw.one_in(2) else (times, batch, classes)
    input_lengths = [draw.pick((times, draw.integer(0, times))) for _ in range(batch)]
    lengths = [draw.integer(0, room) for _ in range(batch)]
    targets = (blank + draw.generator.integers(1, classes, (batch, room))) % classes
    if draw.one_in(2):
        targets = np.concatenate([row[:n] for row, n in zip(targets, lengths, strict=True)])
    log_probs = torch.from_numpy(draw.generator.normal(0, 2, shape)).log_softmax(-1).numpy()
    call = _ctc_call(types, log_probs, targets, input_lengths, lengths, blank)
    gradient = call["gradOutput"]
    return call | {
        "gradOutput": Values.of(gradient.dtype, draw.generator.normal(0, 1, gradient.shape)),
        "zeroInfinity": draw.one_in(2),
    }


def _ctc(arguments):
    given, targets = _double(arguments["logProbs"]), arguments["targets"].to(INT64)
    if fault := Fault.find(targets, given.shape[-1]):
        return fault
    x = given.view(given.shape[0], -1, given.shape[-1]).requires_grad_()
    lengths = arguments["inputLengths"], arguments["targetLengths"]
    labels = torch.from_numpy(np.array(targets.array))
    losses, alphas = torch.ops.aten._ctc_loss(
        x, labels, *lengths, arguments["blank"], arguments["zeroInfinity"]
    )
    # Each time adds a few roundings of a logarithm, which is at most this large.
    size = 1 + float(given.abs().amax(-1).sum(0).max())
    error = _ROUNDINGS * len(x) * size * roundoff(FLOAT64)
    if "out" in arguments:
        gradient = _double(arguments["gradOutput"]).view(-1)
        losses.backward(gradient)
        exact = x.grad.view(given.shape).numpy()
        return near(arguments["out"].dtype, exact, error * float(gradient.abs().max()))
    loss_out, alpha_out = arguments["negLogLikelihoodOut"], arguments["logAlphaOut"]
    padded = np.full(alpha_out.shape, -np.inf)
    for n, (times, length) in enumerate(zip(*lengths, strict=True)):
        padded[n, :times, : 2 * length + 1] = alphas[n, :times, : 2 * length + 1].detach()
    exact = losses.detach().view(loss_out.shape).numpy()
    return {
        "negLogLikelihoodOut": near(loss_out.dtype, exact, error),
        "logAlphaOut": near(alpha_out.dtype, padded, error),
    }


_CTC = _ctc_call({}, np.zeros((5, 2, 3)), [[1, 2], [2, 1]], (5, 4), (2, 2))
_BAD_CTCS = [
    *_changed(_CTC, "blank", -1, 3),
    *_changed(_CTC, "inputLengths", (5,), (5, 6), (-1, 5)),
    *_changed(_CTC, "targetLengths", (2, 2, 2), (3, 1), (2, -1)),
    *_reshaped(_CTC, "logProbs", (5,)),
    *_reshaped(_CTC, "targets", (), (3,), (3, 2)),
    *_reshaped(_CTC, "gradOutput", (3,)),
    *_reshaped(_CTC, "negLogLikelihood", (3,)),
    *_reshaped(_CTC, "negLogLikelihoodOut", (3,)),
    *_reshaped(_CTC, "logAlpha", (2, 5, 4), (5, 2, 8)),
    *_reshaped(_CTC, "logAlphaOut", (2, 5, 4), (5, 2, 8), (2, 5)),
    *_reshaped(_CTC, "out", (5, 2, 4)),
]


def _faulting_ctcs():
    for label in (-1, 3):
        yield _CTC | {"targets": Values.of(INT64, [[1, 2], [2, label]])}


def _real(generator, shape):
    # Halves make errors of exactly 0 and of exactly beta.
    numbers = generator.normal(0, generator.choice((1, 30)), shape)
    return np.round(numbers * 2) / 2 if generator.random() < 0.3 else numbers


def _probability(generator, shape):
    return generator.uniform(-0.05, 1.05, shape).clip(0, 1)


def _sign(generator, shape):
    return generator.choice((-1.0, 1.0), shape)


def _generate_pointwise(name, scores, targets, draw, types):
    shape, reduction = draw.shape(), draw.integer(0, 2)
    shapes = [shape, draw.broadcastable_to(shape)]
    x_shape, target_shape = shapes[::-1] if draw.one_in(4) else shapes
    target = targets(draw.generator, target_shape)
    if types["target"] not in FLOATS:
        target = np.round(target).clip(*finite_range(types["target"]))
    call = {
        "self": Values.of(types["self"], scores(draw.generator, x_shape)),
        "target": Values.of(types["target"], target),
        "reduction": reduction,
        "beta": draw.pick((1.0, 0.5, 0.0)),
        "logTarget": draw.one_in(2),
    }
    for each in filter(is_optional, types):
        weights = draw.generator.uniform(0, 3, draw.broadcastable_to(shape))
        call[each] = Values.of(types[each], weights)
    out_shape = shape if reduction == NONE else ()
    if "gradOutput" in types:
        call["gradOutput"] = Values.of(types["gradOutput"], draw.generator.normal(0, 1, out_shape))
        out_shape = {"KlDivBackward": x_shape, "KlDivTargetBackward": target_shape}.get(name, shape)
    return call | {"out": zeros(types["out"], *out_shape)}


def _weight(arguments, name):
    return _double(arguments.get(name) or Values.of(FLOAT64, 1))


def _pointwise(name, function, arguments):
    pair = torch.broadcast_tensors(_double(arguments["self"]), _double(arguments["target"]))
    x, target = (each.clone() for each in pair)
    variable = (target if name == "KlDivTargetBackward" else x).requires_grad_()
    weight, positive = (
        _weight(arguments, each) for each in ("weightOptional", "posWeightOptional")
    )
    options = {"beta": arguments.get("beta"), "log_target": arguments.get("logTarget")}
    options["pos_weight"] = positive if "Logits" in name else None
    options = {each: value for each, value in options.items() if value is not None}
    terms = function(x, target, reduction="none", **options) * weight
    # The size of the numbers that may cancel.
    size = ((1 + x.abs()) * (1 + target.abs()) * (1 + positive) * weight).detach()
    share = 1 / np.float64(terms.numel()) if arguments["reduction"] == MEAN else 1
    out, relative = arguments["out"], _ROUNDINGS * _unit(arguments)
    if "gradOutput" in arguments:
        gradient = (_double(arguments["gradOutput"]) * share).expand(terms.shape)
        terms.backward(gradient)
        exact, size = variable.grad, size * gradient.abs()
        if variable is target and not arguments["logTarget"]:
            exact = torch.where(target == 0, 0, exact)
    else:
        factor = 1 if arguments["reduction"] == NONE else share
        exact, size = terms.detach() * factor, size * factor
        if terms.numel() == 0 and arguments["reduction"] == MEAN:
            return near(out.dtype, np.float64("nan"), 0)
    if exact.shape != out.shape:
        relative += 2 * sum_error(exact.numel())
    error = relative * (exact.abs() + size)
    return near(out.dtype, *(each.sum_to_size(out.shape).numpy() for each in (exact, error)))


def _bad_pointwise():
    matrix, inputs = zeros(FLOAT32, 2, 3), ("gradOutput", "self", "target", "out")
    call = dict.fromkeys((*inputs, "weightOptional", "posWeightOptional"), matrix)
    call |= {"reduction": NONE, "beta": 1.0, "logTarget": False}
    return [
        *_changed(call, "reduction", -1, 3),
        *_changed(call, "beta", -1.0, math.nan),
        *_reshaped(call, "target", (2,)),
        *_reshaped(call, "gradOutput", (2,)),
        *_reshaped(call, "weightOptional", (2,), (2, 2, 3)),
        *_reshaped(call, "posWeightOptional", (2,), (2, 2, 3)),
    ]


def _with_int64(entry):
    """L1Loss also takes an int64 self. With a target of integers, its out is int64."""
    integers = (*SIGNED, UINT8, BOOL)

    def accepts(types):
        if types["self"] != INT64:
            return entry.accepts(types)
        if types["out"] == INT64:
            return types["target"] in integers
        return types["target"] in FLOATS and types["out"] in FLOATS

    def generate(draw, types):
        call = entry.generate(draw, types)
        if types["out"] == INT64 and call["reduction"] != MEAN:
            call |= {
                each: draw.values(types[each], call[each].shape) for each in ("self", "target")
            }
        return call

    def reference(call):
        if call["out"].dtype != INT64:
            return entry.reference(call)
        terms = np.abs(call["self"].array - call["target"].to(INT64).array)
        mean = terms.sum() // max(terms.size, 1)
        return Result(Values.of(INT64, (terms, mean, terms.sum())[call["reduction"]]))

    return replace(entry, accepts=accepts, generate=generate, reference=reference, candidates=None)


def _pointwise_entry(name, function, scores, targets, is_arithmetic):
    entry = _entry(
        name,
        (*FLOATS, *SIGNED, UINT8, BOOL),
        partial(_generate_pointwise, name, scores, targets),
        partial(_pointwise, name, function),
        _bad_pointwise(),
        same_bits_everywhere=is_arithmetic,
    )
    return _with_int64(entry) if name == "L1Loss" else entry


# PyTorch's function, what self and target hold, and whether only arithmetic is involved.
_POINTWISE = {
    "MseLoss": (functional.mse_loss, _real, _real, True),
    "L1Loss": (functional.l1_loss, _real, _real, True),
    "SmoothL1Loss": (functional.smooth_l1_loss, _real, _real, True),
    "SoftMarginLoss": (functional.soft_margin_loss, _real, _sign, False),
    "BinaryCrossEntropy": (functional.binary_cross_entropy, _probability, _probability, False),
    "BinaryCrossEntropyWithLogits": (
        functional.binary_cross_entropy_with_logits,
        _real,
        _probability,
        False,
    ),
    "KlDiv": (functional.kl_div, _real, _probability, False),
}

ENTRIES = [
    _entry(
        "MultilabelMarginLoss",
        (INT32, INT64),
        _generate_multilabel,
        _multilabel,
        [
            *_changed(_MULTILABEL, "reduction", -1, 3),
            *_reshaped(_MULTILABEL, "self", (2, 0), (1, 2, 3)),
            *_reshaped(_MULTILABEL, "target", (3,)),
        ],
        hard_calls=_faulting_multilabels,
    ),
    *(
        _entry(
            name,
            (INT32, INT64),
            _generate_ctc,
            _ctc,
            _BAD_CTCS,
            hard_calls=_faulting_ctcs,
            same_bits_everywhere=False,
            free_shapes=name == "CtcLoss",
        )
        for name in ("CtcLoss", "CtcLossBackward")
    ),
    *(
        _entry(
            name + suffix,
            (INT32, INT64),
            partial(_generate_nll, len(shape)),
            _nll,
            _bad_nlls(shape, bool(suffix)),
            hard_calls=partial(_totals_beyond_16_bits, len(shape), bool(suffix)),
            indices="target",
        )
        for name, shape in (("NLLLoss", (2, 3)), ("NLLLoss2d", (2, 3, 4, 5)))
        for suffix in ("", "Backward")
    ),
    *(
        _pointwise_entry(name, *details)
        for loss, details in _POINTWISE.items()
        for name in (loss, f"{loss}Backward", *["KlDivTargetBackward"] * (loss == "KlDiv"))
    ),
]
