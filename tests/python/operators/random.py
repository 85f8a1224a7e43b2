"""The Random and Uniform operators."""

import math

import numpy as np

from harness import philox
from harness.case import parameters
from harness.entry import BadCall, Operator
from harness.expectations import Result
from harness.values import FORMATS, Values, finite_range, zeros
from operators.formulas import converted
from pyacl.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, FLOAT64, FLOATS, INT64, SIGNED, UINT8

_RANDOM_TYPES = (*FLOATS, *SIGNED, UINT8, BOOL)
_INT64_MIN, _INT64_MAX = finite_range(INT64)
_WORDS = (0, 12, 1, -1, 2**32 - 1, 2**32, _INT64_MIN, _INT64_MAX)
# Each side of the spans at which the draw widens.
_SPANS = (1, 2, 3, 10, 1000, 2**16, 2**16 + 1, 2**32, 2**32 + 1, 2**48, 2**48 + 1, 2**63, 2**64)


def fill_call(dtype, shape, low, high, seed=0, offset=0):
    """Arguments that suit every operator here."""
    return {
        "self": zeros(dtype, *shape),
        "from": low,
        "to": high,
        "seed": seed,
        "seedTensor": Values.of(INT64, [seed]),
        "offsetTensor": Values.of(INT64, [0]),
        "offset": offset,
    }


def _integer_limits(dtype):
    """The lowest `from` and the highest `to`."""
    lowest, highest = map(int, finite_range(dtype))
    return max(lowest, _INT64_MIN), min(highest + 1, _INT64_MAX)


def _draw_integer_range(draw, dtype):
    lowest, highest = _integer_limits(dtype)
    span = draw.pick(_SPANS) if draw.one_in(2) else draw.integer(1, 2 ** draw.integer(1, 64))
    span = min(span, highest - lowest)
    anywhere = draw.pick((1, -1)) * draw.integer(0, 2 ** draw.integer(1, 63))
    low = draw.pick((0, -(span // 2), anywhere, lowest, highest))
    low = max(lowest, min(low, highest - span))
    return low, low + span


def _uniform(dtype, *arguments):
    if dtype in FLOATS:
        return philox.reals(dtype, *arguments)
    return Result(converted(philox.reals(FLOAT32, *arguments).values, dtype))


def _draw_real_range(draw, dtype):
    if dtype not in FLOATS:
        return draw.pick(((0.0, 100.0), (-7.5, 7.5), _draw_real_range(draw, FLOAT32)))
    form = FORMATS[dtype]
    ends = np.nan_to_num(draw.values(draw.pick((dtype, FLOAT64)), (2,)).array.astype(np.float64))
    low, high = sorted(ends.clip(-form.largest, form.largest).tolist())
    steps = draw.pick((0, 0.25, 1, 2.5)) * float(form.ulp(np.float64(low)))
    narrow = (low, min(low + steps, form.largest))
    return draw.pick(((0.0, 1.0), (low, high), (low, high), narrow, finite_range(dtype)))


def _draw_word(draw):
    return draw.pick(_WORDS) if draw.one_in(2) else draw.integer(_INT64_MIN, _INT64_MAX)


def _default_range(dtype):
    return 0, (2 ** FORMATS[dtype].digits if dtype in FORMATS else finite_range(dtype)[1]) + 1


def _bad_range(blamed, dtype, low, high):
    label = f"{dtype} from {low} to {high}"
    return BadCall(label, blamed, fill_call(dtype, (2, 3), low, high))


def _bad_integer_ranges():
    yield _bad_range(("from", "to"), FLOAT32, 5, 5)
    yield _bad_range(("from", "to"), INT64, 6, 5)
    yield _bad_range(("from", "to"), INT64, _INT64_MAX, _INT64_MIN)
    for dtype in _RANDOM_TYPES:
        lowest, highest = _integer_limits(dtype)
        if lowest > _INT64_MIN:
            yield _bad_range(("from",), dtype, lowest - 1, 1)
            yield _bad_range(("to",), dtype, 0, highest + 1)


def _bad_real_ranges():
    yield _bad_range(("from", "to"), FLOAT32, 1.0, math.nextafter(1, 0))
    yield _bad_range(("from",), FLOAT32, math.nan, 1.0)
    yield _bad_range(("to",), FLOAT32, 0.0, math.nan)
    for dtype in FLOATS:
        beyond = math.nextafter(FORMATS[dtype].largest, math.inf)
        yield _bad_range(("from",), dtype, -beyond, 0.0)
        yield _bad_range(("to",), dtype, 0.0, beyond)


def _bad_word_tensors():
    for name in ("seedTensor", "offsetTensor"):
        for shape in ((0,), (2,), (1, 1)):
            arguments = fill_call(FLOAT32, (2, 3), 0, 1) | {name: zeros(INT64, *shape)}
            yield BadCall(f"{name} of shape {list(shape)}", (name,), arguments)


def _hard_integer_ranges():
    for dtype in _RANDOM_TYPES:
        lowest, highest = _integer_limits(dtype)
        for span in sorted({min(span, highest - lowest) for span in _SPANS}):
            yield fill_call(dtype, (301,), lowest, lowest + span, seed=1)
            yield fill_call(dtype, (301,), highest - span, highest, seed=2)
    for dtype in (FLOAT16, BFLOAT16, FLOAT32, FLOAT64):
        # Past the exact integers, rounding leaves the range; some ranges hold no value at all.
        exact = 2 ** FORMATS[dtype].digits
        for low, high in ((1, 2), (1, 4), (3, 4), (1, 9), (-3, 4)):
            yield fill_call(dtype, (301,), exact + low, exact + high)
            yield fill_call(dtype, (301,), -exact - high, -exact - low)


def _hard_real_ranges():
    for dtype in FLOATS:
        form = FORMATS[dtype]
        step, tiny = 2.0 ** (1 - form.digits), form.smallest
        ranges = [(0.0, 1.0), (-1.0, 0.0), (0.1, 0.1), (1.0, 1 + step), (1 - step, 1.0)]
        ranges += [(1 + step / 4, 1 + step / 2), (0.0, 9 * tiny), (-5 * tiny, 3 * tiny)]
        ranges += [finite_range(dtype), (0.0, form.largest), (-form.largest, form.largest / 4)]
        # `from` rounds to -0, and no value lies in the range.
        ranges += [(-tiny / 4, -tiny / 8), (-tiny / 4, 0.0)]
        for low, high in ranges:
            yield fill_call(dtype, (5003,), low, high, seed=3)


def _entry(name, types, stream, draw_range, bad_ranges=(), hard_calls=tuple):
    def accepts(signature):
        words = [dtype for each, dtype in signature.items() if each != "self"]
        return signature["self"] in types and all(dtype == INT64 for dtype in words)

    def generate(draw, signature):
        dtype = signature["self"]
        arguments = fill_call(
            dtype, draw.shape(), *draw_range(draw, dtype), _draw_word(draw), _draw_word(draw)
        )
        for each in ("seedTensor", "offsetTensor"):
            arguments[each] = Values.of(INT64, np.full(draw.pick(((1,), ())), _draw_word(draw)))
        return arguments | {"self": draw.values(dtype, arguments["self"].shape)}

    def reference(arguments):
        target, offset = arguments["self"], arguments["offset"]
        if "seedTensor" in arguments:
            seed, offset = arguments["seedTensor"].item(), offset + arguments["offsetTensor"].item()
        else:
            seed = arguments["seed"]
        ranged = "from" in parameters(name)
        bounds = (arguments["from"], arguments["to"]) if ranged else _default_range(target.dtype)
        return stream(target.dtype, target.shape, *bounds, seed, offset)

    bad_calls = [*bad_ranges, *_bad_word_tensors()]
    return Operator(name, accepts, generate, reference, bad_calls, hard_calls)


_INTEGERS = (philox.integers, _draw_integer_range)
_RANDOM = (_RANDOM_TYPES, *_INTEGERS, list(_bad_integer_ranges()))
_WITHOUT_FROM_TO = ([dtype for dtype in _RANDOM_TYPES if dtype != FLOAT64], *_INTEGERS)
_UNIFORM = ((*FLOATS, *SIGNED, UINT8), _uniform, _draw_real_range, list(_bad_real_ranges()))

ENTRIES = [
    _entry("InplaceRandom", *_RANDOM, _hard_integer_ranges),
    _entry("InplaceRandomTensor", *_RANDOM),
    _entry("InplaceRandomWithoutFromTo", *_WITHOUT_FROM_TO),
    _entry("InplaceRandomWithoutFromToTensor", *_WITHOUT_FROM_TO),
    _entry("InplaceUniform", *_UNIFORM, _hard_real_ranges),
    _entry("InplaceUniformTensor", *_UNIFORM),
]
