"""Convolutions, their gradients, and TriangularSolve."""

import itertools
import math

import numpy as np
import torch

from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import FORMATS, Values, widen_halves, zeros
from operators.bounds import near
from operators.windows import normal
from pyacl.dtypes import BFLOAT16, COMPLEX, COMPLEX64, COMPLEX128, FLOAT16, FLOAT32, FLOAT64

_FLOATS = (FLOAT32, FLOAT16, BFLOAT16, FLOAT64)
_INPUTS = ("input", "weight", "biasOptional")


def _unit(dtype):
    return 2.0 ** -FORMATS[widen_halves(dtype)].digits


def _convolution(source, weight, bias, arguments):
    """PyTorch has no paddings that differ before and after, so those are added or cut apart."""
    rank, transposed = source.ndim - 2, arguments["transposed"]
    given = arguments["padding"]
    is_uneven = rank > 1 and len(given) == 2 * rank
    sides = np.reshape(given, (-1, 2))[::-1].ravel() if is_uneven else np.zeros(0, int)
    stride, padding, dilation, extra = (
        np.broadcast_to(each, rank).tolist()
        for each in (
            arguments["stride"],
            0 if is_uneven else given,
            arguments["dilation"],
            arguments["outputPadding"],
        )
    )
    pad = torch.nn.functional.pad
    source = source if transposed else pad(source, sides.tolist())
    result = torch.convolution(
        source, weight, bias, stride, padding, dilation, transposed, extra, arguments["groups"]
    )
    return pad(result, (-sides).tolist()) if transposed else result


def _convolve(arguments, transform):
    """In float64, of the transformed inputs."""
    source, weight, bias = (
        arguments[name] and transform(torch.from_numpy(arguments[name].array.astype(np.float64)))
        for name in _INPUTS
    )
    shape = arguments["out"].shape
    if source.numel() == 0 or weight.numel() == 0:  # PyTorch refuses most of these.
        column = 0.0 if bias is None else bias.numpy().reshape(-1, *[1] * (len(shape) - 2))
        return np.zeros(shape) + column
    return _convolution(source, weight, bias, arguments).numpy()


def _convolution_reference(arguments):
    is_wide = any(arguments[name] and arguments[name].dtype == FLOAT64 for name in _INPUTS)
    terms = arguments["weight"].array.size // max(arguments["out"].shape[1], 1) + 1
    # The reference rounds too, in float64.
    relative = (terms + 1) * (_unit(FLOAT64 if is_wide else FLOAT32) + _unit(FLOAT64))
    tolerance = relative * _convolve(arguments, torch.abs) + FORMATS[FLOAT32].smallest
    exact = Values(FLOAT64, _convolve(arguments, lambda tensor: tensor))
    return Result(exact, tolerance).to(arguments["out"].dtype)


def _convolution_call(source, weight, out, **changes):
    return {
        "input": source,
        "weight": weight,
        "biasOptional": None,
        "stride": (1,),
        "padding": (0,),
        "dilation": (1,),
        "transposed": False,
        "outputPadding": (0,),
        "groups": 1,
        "out": out,
        "cubeMathType": 0,
        **changes,
    }


def _draw_course(draw, longest, transposed):
    """(input size, taps, stride, padding, dilation, output padding, output size)"""
    taps, stride, dilation = draw.integer(1, 4), draw.pick((1, 1, 2, 3, 4)), draw.pick((1, 1, 2, 3))
    span, size, padding = (taps - 1) * dilation + 1, draw.integer(1, longest), draw.integer(0, 3)
    if not transposed:
        size = max(size, span - 2 * padding)
        return size, taps, stride, padding, dilation, 0, (size + 2 * padding - span) // stride + 1
    extra = draw.integer(0, max(stride, dilation) - 1)
    unpadded = (size - 1) * stride + span + extra
    padding = min(padding, (unpadded - 1) // 2)
    return size, taps, stride, padding, dilation, extra, unpadded - 2 * padding


def _generate_convolution(draw, types):
    count, rank, transposed = math.prod(draw.shape()), draw.integer(1, 3), draw.one_in(3)
    longest = ((40, 6, 3), (900, 30, 7))[count > 50_000][rank - 1]
    courses = [_draw_course(draw, longest, transposed) for _ in range(rank)]
    sizes, taps, stride, padding, dilation, extra, out_sizes = zip(*courses, strict=True)
    if rank > 1 and draw.one_in(4):
        # Moving some of the padding to the other side keeps the sizes.
        shifts = [draw.integer(-each, each) for each in padding]
        padding = tuple(
            p + sign * s for p, s in zip(padding, shifts, strict=True) for sign in (1, -1)
        )
    groups, widest = draw.pick((1, 1, 2, 5)), 20 if count > 50_000 else 7
    counts = [draw.integer(1, 2), draw.pick((1, draw.integer(1, widest))), draw.integer(1, 7)]
    if count == 0:
        counts[draw.integer(0, 2)] = 0
    batch, inputs, outputs = counts
    channels = (groups * inputs, outputs) if transposed else (groups * outputs, inputs)

    def tensor(name, *shape):
        return normal(draw.generator, types[name], shape) if name in types else None

    return _convolution_call(
        tensor("input", batch, groups * inputs, *sizes),
        tensor("weight", *channels, *taps),
        zeros(types["out"], batch, groups * outputs, *out_sizes),
        biasOptional=tensor("biasOptional", groups * outputs),
        stride=stride,
        padding=padding,
        dilation=dilation,
        transposed=transposed,
        outputPadding=extra,
        groups=groups,
        cubeMathType=draw.integer(0, 3),
    )


def _hard_convolutions():
    generator = np.random.default_rng(0)
    for source, weight, out, changes in (
        # Several matrices of patches, pieces of positions, and parts of the output channels.
        ((1, 70, 17, 19), (9, 70, 3, 3), (1, 9, 17, 19), {"padding": (1,)}),
        ((1, 3, 5), (1100, 3, 2), (1, 1100, 4), {}),
        ((1, 2, 60_003), (2, 2, 60_000), (1, 2, 4), {}),
        ((7, 40, 4, 4), (70, 40, 3, 3), (7, 70, 4, 4), {"padding": (1,)}),
        ((3, 130, 16, 16), (7, 130, 3, 3), (3, 7, 8, 8), {"padding": (1,), "stride": (2,)}),
        ((5, 4, 24, 24), (6, 4, 3, 3), (5, 6, 24, 24), {"padding": (1,)}),
        # Depthwise, on rows with an interior.
        ((2, 6, 9, 41), (12, 1, 3, 5), (2, 12, 11, 41), {"padding": (2,), "groups": 6}),
        ((1, 4, 90), (4, 1, 3), (1, 4, 44), {"stride": (2,), "groups": 4}),
        ((1, 3, 30), (3, 1, 4), (1, 3, 62), {"stride": (2,), "groups": 3, "transposed": True}),
        # Depthwise with the groups in the lanes: several boxes and parts, and all phases at once.
        ((2, 37, 41, 39), (37, 1, 3, 3), (2, 37, 41, 39), {"padding": (1,), "groups": 37}),
        ((3, 70, 9, 11), (70, 1, 3, 5), (3, 70, 4, 4), {"stride": (2,), "groups": 70}),
        # A window of one element: as one product, as one for each image, and on small planes.
        ((1, 33, 7, 5), (70, 33, 1, 1), (1, 70, 7, 5), {}),
        ((3, 34, 13, 11), (46, 17, 1, 1), (3, 46, 13, 11), {"groups": 2}),
        ((5, 17, 3, 3), (150, 17, 1, 1), (5, 150, 3, 3), {}),
        # Boxes that cut a row, and a gradient whose phases go through a copy.
        ((1, 19, 2501), (21, 19, 3), (1, 21, 1250), {"stride": (2,)}),
        # So dilated that each tap has its own copy of the positions, and boxes have to shrink.
        ((1, 1, 64), (1, 1, 601), (1, 1, 4160), {"dilation": (5000,), "padding": (1_502_048,)}),
        # Steps that are never taken.
        ((1, 2, 3), (2, 2, 1), (1, 2, 1), {"stride": (2**31 - 1,), "dilation": (2**31 - 1,)}),
        ((1, 2, 1), (2, 2, 3), (1, 2, 3), {"stride": (2**20,), "transposed": True}),
    ):
        inputs = (Values.of(FLOAT32, generator.normal(size=shape)) for shape in (source, weight))
        yield _convolution_call(*inputs, zeros(FLOAT32, *out), **changes)


def _bad_convolution(label, blamed, seen=None, source=(1, 4, 5, 5), taps=(6, 4, 3, 3), **changes):
    tensors = (zeros(FLOAT32, *shape) for shape in (source, taps, (1, 6, 3, 3)))
    return BadCall(label, (blamed,), _convolution_call(*tensors, **changes), seen)


_TRANSPOSED = {"transposed": True, "taps": (4, 6, 3, 3)}
_BAD_CONVOLUTIONS = [
    *(
        _bad_convolution(f"{name} {number}", name, str(number), **{name: (1, number)})
        for name, lowest in (("stride", 1), ("padding", 0), ("dilation", 1))
        for number in (lowest - 1, 2**31, -(2**63))
    ),
    *(_bad_convolution(f"groups {g}", "groups", str(g), groups=g) for g in (0, -1, 3, 4, 2**62)),
    _bad_convolution("three strides", "stride", "3", stride=(1, 1, 1)),
    _bad_convolution("no padding", "padding", padding=()),
    _bad_convolution("no spatial dimension", "input", source=(1, 4), taps=(6, 4)),
    _bad_convolution("another rank", "weight", taps=(6, 4, 3)),
    _bad_convolution("other channels", "weight", groups=2),
    _bad_convolution("other channels, transposed", "weight", transposed=True),
    _bad_convolution("an empty window", "weight", taps=(6, 4, 0, 3)),
    _bad_convolution("a window beyond the input", "weight", "7", dilation=(3,)),
    _bad_convolution("a short bias", "biasOptional", biasOptional=zeros(FLOAT32, 1)),
    _bad_convolution("a whole stride more", "outputPadding", outputPadding=(1,), **_TRANSPOSED),
    _bad_convolution("less output", "outputPadding", "-1", outputPadding=(-1,), **_TRANSPOSED),
    _bad_convolution("nothing left", "padding", "4", padding=(4,), **_TRANSPOSED),
]


def _as_depthwise(arguments):
    return arguments | {"self": arguments["input"], "kernelSize": arguments["weight"].shape[2:]}


def _generate_depthwise(draw, types):
    longest = 60 if math.prod(draw.shape()) > 50_000 else 14
    courses = [_draw_course(draw, longest, transposed=False) for _ in "hw"]
    sizes, taps, stride, padding, dilation, _, out_sizes = zip(*courses, strict=True)
    batch, groups = draw.integer(0, 3), draw.integer(1, 9)
    channels = groups * draw.pick((1, 1, 2, 5))
    shapes = {"self": (batch, groups, *sizes), "weight": (channels, 1, *taps)}
    source, weight = (normal(draw.generator, types[name], shapes[name]) for name in shapes)
    out = zeros(types["out"], batch, channels, *out_sizes)
    options = {"stride": stride, "padding": padding, "dilation": dilation}
    if "biasOptional" in types:
        options["biasOptional"] = normal(draw.generator, types["biasOptional"], (channels,))
    return _as_depthwise(_convolution_call(source, weight, out, **options))


def _depthwise_reference(arguments):
    source = arguments["self"]
    fixed = {"input": source, "transposed": False, "outputPadding": (0,), "groups": source.shape[1]}
    return _convolution_reference(arguments | fixed)


_BAD_DEPTHWISE = [
    BadCall(call.label, call.blamed, _as_depthwise(call.arguments) | changes)
    for call, changes in (
        (_bad_convolution("several channels in a group", "weight", taps=(8, 4, 3, 3)), {}),
        (_bad_convolution("another kernel", "weight", taps=(8, 1, 3, 3)), {"kernelSize": (2,)}),
    )
]

_GRADIENTS = ("gradInputOutOptional", "gradWeightOutOptional", "gradBiasOutOptional")


def _backward_call(generator, forward, types):
    """Asks for the gradients that have a dtype."""
    shapes = (forward["input"].shape, forward["weight"].shape, forward["out"].shape[1:2])
    gradients = zip(_GRADIENTS, shapes, strict=True)
    return forward | {
        "gradOutput": normal(generator, types["gradOutput"], forward["out"].shape),
        "biasSizesOptional": shapes[2] if _GRADIENTS[2] in types else None,
        "outputMask": tuple(name in types for name in _GRADIENTS),
        **{name: zeros(types[name], *shape) for name, shape in gradients if name in types},
    }


def _generate_backward(draw, types):
    forward = _generate_convolution(draw, types | {"out": types["gradOutput"]})
    return _backward_call(draw.generator, forward, types)


def _hard_backwards():
    generator = np.random.default_rng(0)
    types = dict.fromkeys(("gradOutput", *_GRADIENTS), FLOAT32)
    calls = [_backward_call(generator, forward, types) for forward in _hard_convolutions()]
    yield from (call for call in calls if max(call["weight"].shape) < 10_000)
    # What is not wanted stays as it is.
    for mask in itertools.product((False, True), repeat=3):
        yield calls[-1] | {"outputMask": mask}


def _gradients(arguments, transform):
    """In float64, of the transformed inputs."""
    gradient, source, weight = (
        transform(torch.from_numpy(arguments[name].array.astype(np.float64)))
        for name in ("gradOutput", "input", "weight")
    )
    of_bias = gradient.sum([dim for dim in range(gradient.ndim) if dim != 1])
    if source.numel() == 0 or weight.numel() == 0:
        return torch.zeros_like(source), torch.zeros_like(weight), of_bias
    leaves = (source.requires_grad_(), weight.requires_grad_())
    result = _convolution(*leaves, None, arguments)
    return *torch.autograd.grad(result, leaves, gradient), of_bias


def _backward_reference(arguments):
    gradient, source, weight = (arguments[name] for name in ("gradOutput", "input", "weight"))
    positions = (source if arguments["transposed"] else gradient).shape
    terms = (
        weight.array.size // max(source.shape[1], 1),
        positions[0] * math.prod(positions[2:]),
        gradient.array.size // max(gradient.shape[1], 1),
    )
    factors = ((gradient, weight), (gradient, source), (gradient,))
    exact, magnitudes = _gradients(arguments, torch.clone), _gradients(arguments, torch.abs)
    results = {}
    for i, name in enumerate(_GRADIENTS):
        if arguments[name] is not None and not arguments["outputMask"][i]:
            results[name] = Result(arguments[name])
        elif arguments[name] is not None:
            unit = min(_unit(each.dtype) for each in factors[i]) + _unit(FLOAT64)
            error = (terms[i] + 1) * unit * magnitudes[i].numpy()
            results[name] = near(arguments[name].dtype, exact[i].numpy(), error)
    return results


def _bad_backward(label, blamed, **changes):
    forward = _bad_convolution(label, blamed).arguments
    types = dict.fromkeys(("gradOutput", *_GRADIENTS), FLOAT32)
    call = _backward_call(np.random.default_rng(0), forward, types)
    return BadCall(label, (blamed,), call | changes)


_BAD_BACKWARDS = [
    _bad_backward("a short mask", "outputMask", outputMask=(True, True)),
    _bad_backward("another gradient", "gradOutput", gradOutput=zeros(FLOAT32, 1, 6, 3, 4)),
    _bad_backward("stride 0", "stride", stride=(0,)),
]


def _solve_reference(arguments):
    b, a = arguments["self"], arguments["a"]
    wide = COMPLEX128 if b.dtype in COMPLEX else FLOAT64
    copy = Values(a.dtype, np.broadcast_to(a.array, arguments["mOut"].shape))
    matrix = (np.triu if arguments["upper"] else np.tril)(copy.array.astype(wide.host))
    if arguments["unitriangular"]:
        matrix = np.where(np.eye(a.shape[-1], dtype=bool), 1, matrix)
    if arguments["transpose"]:
        matrix = matrix.swapaxes(-1, -2)

    inverse = np.linalg.inv(matrix)
    upper = arguments["upper"] != arguments["transpose"]
    tensors = (torch.from_numpy(np.array(each, wide.host)) for each in (matrix, b.array))
    x = torch.linalg.solve_triangular(*tensors, upper=upper).numpy()
    # Substitution solves a system whose elements are each off by n units (Higham, Accuracy and
    # Stability of Numerical Algorithms, 8.5), and complex arithmetic by at most 3 times as many.
    relative = 3 * (a.shape[-1] + 3) * (_unit(b.dtype) + _unit(FLOAT64))
    tolerance = relative * abs(inverse) @ abs(matrix) @ abs(x)
    solution = Result(Values(wide, x), tolerance + FORMATS[FLOAT32].smallest)
    return {"xOut": solution.to(b.dtype), "mOut": Result(copy)}


def _solve_call(b, a, batch=(), upper=False, transpose=False, unit=False):
    return {
        "self": b,
        "a": a,
        "upper": upper,
        "transpose": transpose,
        "unitriangular": unit,
        "xOut": zeros(b.dtype, *batch, *b.shape[-2:]),
        "mOut": zeros(b.dtype, *batch, *a.shape[-2:]),
    }


def _system(generator, dtype, b_shape, a_batch):
    """Elements near 1 keep it well conditioned, whichever of them the strides repeat."""

    def uniform(*shape):
        return generator.uniform(-1, 1, shape) + 1j * generator.uniform(-1, 1, shape)

    rows = b_shape[-2]
    a = 1 + uniform(*a_batch, rows, rows) / 16
    return Values.of(dtype, uniform(*b_shape)), Values.of(dtype, a)


def _generate_solve(draw, types):
    count = math.prod(draw.shape())
    longest = 90 if count > 50_000 else 30
    sizes = [draw.integer(1, 3) for _ in range(draw.integer(0, 2))]
    sizes += [draw.integer(1, longest), draw.pick((1, draw.integer(1, longest)))]
    if count == 0:
        sizes[draw.integer(0, len(sizes) - 1)] = 0
    b_batch, a_batch = (draw.broadcastable_to(tuple(sizes[:-2])) for _ in "ba")
    system = _system(draw.generator, types["self"], (*b_batch, *sizes[-2:]), a_batch)
    flags = (draw.one_in(2) for _ in range(3))
    return _solve_call(*system, np.broadcast_shapes(b_batch, a_batch), *flags)


def _hard_solves():
    generator = np.random.default_rng(0)
    for upper, transpose, unit in itertools.product((False, True), repeat=3):
        b, a = _system(generator, FLOAT32, (50, 401), ())
        # What does not count is not used.
        unused = np.tri(50, k=unit - 1, dtype=bool)
        a.array[unused if upper else unused.T] = np.nan
        yield _solve_call(b, a, (), upper, transpose, unit)


_BAD_SOLVES = [
    BadCall(label, (blamed,), _solve_call(zeros(FLOAT32, *b), zeros(FLOAT32, *a)))
    for label, blamed, b, a in (
        ("a vector", "self", (3,), (3, 3)),
        ("a vector for a", "a", (3, 1), (3,)),
        ("not square", "a", (3, 2), (3, 4)),
        ("another height", "a", (3, 2), (2, 2)),
        ("batches that do not broadcast", "a", (2, 3, 2), (4, 3, 3)),
    )
]

ENTRIES = [
    Operator(
        "Convolution",
        None,
        _generate_convolution,
        _convolution_reference,
        _BAD_CONVOLUTIONS,
        _hard_convolutions,
        mixes=[
            {"input": source, "weight": weight, **bias, "out": out}
            for source, weight, out in itertools.product(_FLOATS, repeat=3)
            for bias in (*({"biasOptional": each} for each in _FLOATS), {})
        ],
        same_bits_everywhere=False,
    ),
    Operator(
        "ConvDepthwise2d",
        None,
        _generate_depthwise,
        _depthwise_reference,
        _BAD_DEPTHWISE,
        mixes=[
            {"self": source, "weight": weight, **bias, "out": out}
            for source, weight, out in itertools.product(_FLOATS, repeat=3)
            for bias in (*({"biasOptional": each} for each in _FLOATS), {})
        ],
        same_bits_everywhere=False,
    ),
    Operator(
        "ConvolutionBackward",
        None,
        _generate_backward,
        _backward_reference,
        _BAD_BACKWARDS,
        _hard_backwards,
        mixes=[
            dict(zip(("gradOutput", "input", "weight", *_GRADIENTS), mix, strict=False))
            for count in (6, 5, 4)
            for mix in itertools.product(_FLOATS, repeat=count)
        ],
        same_bits_everywhere=False,
    ),
    Operator(
        "TriangularSolve",
        None,
        _generate_solve,
        _solve_reference,
        _BAD_SOLVES,
        _hard_solves,
        mixes=[
            dict.fromkeys(("self", "a", "xOut", "mOut"), dtype)
            for dtype in (*_FLOATS, COMPLEX64, COMPLEX128)
        ],
        same_bits_everywhere=False,
    ),
]
