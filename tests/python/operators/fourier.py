"""The Fourier transforms, against NumPy's."""

import math

import numpy as np

from harness.expectations import Result
from harness.values import Values
from operators.bounds import near, roundoff
from operators.layers import blank, layer_operator, numbers
from pyacl.dtypes import COMPLEX, COMPLEX64, COMPLEX128, FLOAT16, FLOAT32, FLOAT64

_WINDOW = "windowOptional"
# Powers of two, smooth lengths, and some with a prime factor that the library is not given.
_LENGTHS = (1, 2, 3, 4, 8, 15, 16, 47, 53, 64, 106, 211, 400, 1024)


def _signal(draw, dtype, shape):
    parts = draw.generator.uniform(-2, 2, (2, *shape))
    return dtype and Values.of(dtype, parts[0] + 1j * parts[1])


def _result(out, bins, terms):
    """`terms` bounds the sum of the magnitudes of a transform's terms."""
    error = 64 * roundoff(FLOAT64) * terms
    if out.dtype in COMPLEX:
        return Result(Values.of(out.dtype, bins), error + 2 * roundoff(out.dtype) * np.abs(bins))
    parts = np.stack([bins.real, bins.imag], -1)
    return near(out.dtype, parts, error + roundoff(out.dtype) * np.abs(parts))


def _generate_stft(draw, types):
    *batch, size = draw.shape(min_rank=1)
    batch, length = tuple(min(each, 4) for each in batch[:1]), draw.pick(_LENGTHS)
    size, hop = length + min(size, 3000), draw.pick((length // 4 + 1, length, length + 3))
    window_length = draw.pick((length, draw.integer(1, length)))
    is_one_sided = draw.one_in(2) and not {types["self"], types.get(_WINDOW)} & set(COMPLEX)
    is_complex = types["out"] in COMPLEX
    shape = (*batch, length // 2 + 1 if is_one_sided else length, (size - length) // hop + 1)
    return {
        "self": _signal(draw, types["self"], (*batch, size)),
        _WINDOW: _signal(draw, types.get(_WINDOW), (window_length,)),
        "out": blank(types["out"], shape if is_complex else (*shape, 2)),
        "nFft": length,
        "hopLength": hop,
        "winLength": window_length,
        "normalized": draw.one_in(2),
        "onesided": is_one_sided,
        "returnComplex": is_complex,
    }


def _stft(call):
    length, used = call["nFft"], call["winLength"]
    window = np.zeros(length, complex)
    window[(length - used) // 2 :][:used] = call[_WINDOW].array if call[_WINDOW] else 1
    frames = np.lib.stride_tricks.sliding_window_view(call["self"].array, length, -1)
    frames = frames[..., :: call["hopLength"], :] * window
    bins = np.fft.fft(frames, norm="ortho" if call["normalized"] else None)
    bins = bins[..., : length // 2 + 1 if call["onesided"] else length]
    return _result(call["out"], bins.swapaxes(-1, -2), np.abs(frames).sum(-1).max(initial=0))


def _generate_rfft(draw, types):
    shape = draw.shape(min_rank=1)[:7]
    dim = draw.integer(0, len(shape) - 1)
    others = math.prod(shape[:dim] + shape[dim + 1 :])
    length = draw.pick((max(shape[dim], 1), min(draw.pick(_LENGTHS), 1 + 500_000 // (others + 1))))
    return {
        "self": numbers(draw, types["self"], shape, -0.1, 0.1),
        "n": length,
        "dim": dim - draw.pick((0, len(shape))),
        "norm": draw.integer(1, 3),
        "out": blank(types["out"], (*shape[:dim], length // 2 + 1, *shape[dim + 1 :], 2)),
    }


def _rfft(call):
    signal, dim = call["self"].array.astype(float), call["dim"]
    padding = [(0, 0)] * signal.ndim
    padding[dim] = (0, 1)  # NumPy cannot pad an empty axis itself.
    norm = ("backward", "forward", "ortho")[call["norm"] - 1]
    bins = np.fft.rfft(np.pad(signal, padding), call["n"], dim, norm)
    return _result(call["out"], bins, np.abs(signal).sum(dim).max(initial=0))


def _accepts_stft(types):
    wide = types["self"] in (FLOAT64, COMPLEX128)
    return set(types.values()) <= {FLOAT32, FLOAT64, *COMPLEX} and types["out"] in (
        (FLOAT64, COMPLEX128) if wide else (FLOAT32, COMPLEX64)
    )


_STFT_TYPES = (FLOAT32, FLOAT64, *COMPLEX)
_STFT_MIXES = [
    mix
    for signal in _STFT_TYPES
    for out in _STFT_TYPES
    for window in (*({_WINDOW: each} for each in _STFT_TYPES), {})
    if _accepts_stft(mix := {"self": signal, **window, "out": out})
]
_BAD_STFT = {"nFft": [0, 2**26 + 1, 50_000], "hopLength": [0], "winLength": [0, 50_000]}
ENTRIES = [
    layer_operator(
        "Stft",
        _generate_stft,
        _stft,
        _BAD_STFT | {"self": [(), (1, 1, 9)], _WINDOW: [(5000,)]},
        accepts=None,
        mixes=_STFT_MIXES,
    ),
    layer_operator(
        "Rfft1D",
        _generate_rfft,
        _rfft,
        {"n": [0, 2**26 + 1], "dim": [2, -3], "norm": [0, 4], "self": [()]},
        accepts=None,
        mixes=[{"self": dtype, "out": dtype} for dtype in (FLOAT32, FLOAT16)],
    ),
]
