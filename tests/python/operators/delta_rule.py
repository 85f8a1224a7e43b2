"""The gated delta rule."""

import numpy as np

from harness.entry import Operator, mixes
from harness.expectations import Fault, Result
from harness.values import Values, zeros
from operators.bounds import near, roundoff
from operators.paged import bad_calls, normal, sizes
from pyacl.dtypes import BFLOAT16, FLOAT32, INT32


def _doubles(arguments, name, otherwise=None):
    given = arguments[name]
    return given.array.astype(np.float64) if given else otherwise


def _reference(arguments):
    states, indices = arguments["stateRef"], arguments["ssmStateIndices"]
    if fault := Fault.find(indices, states.shape[0]):
        return fault
    value, scale = _doubles(arguments, "value"), arguments["scaleValue"]
    tokens, heads, _ = value.shape
    query, key = (_doubles(arguments, name) for name in ("query", "key"))
    query, key = (np.repeat(each, heads // each.shape[1], 1)[:, :, None] for each in (query, key))
    beta = _doubles(arguments, "betaOptional", np.ones((tokens, heads)))[..., None, None]
    gate = _doubles(arguments, "gOptional", np.zeros((tokens, heads)))[..., None]
    decay = np.exp(gate + _doubles(arguments, "gkOptional", 0))[:, :, None]
    # A token rounds a sum over the key, and at most this much more, exp and its argument included.
    per_token = (key.shape[-1] + 16) * roundoff(FLOAT32)

    out, out_error = np.zeros(value.shape), np.zeros(value.shape)
    stored, tolerance = states.array.copy(), np.zeros(states.shape)
    accepted, start = arguments["numAcceptedTokensOptional"], 0
    for sequence, length in enumerate(arguments["actualSeqLengths"].array.tolist()):
        own, start = range(start, min(start + length, tokens)), start + length
        if not own:
            continue
        count = int(accepted.array[sequence]) if accepted else 1
        if not 1 <= count <= length or own[0] + count > tokens:
            source = own[0] + count - 1 if 1 <= count <= length else -1
            return Fault((own[0],), source, tokens)
        state = states.array[indices.array[own[0] + count - 1]].astype(np.float64)
        magnitude = np.abs(state)
        for steps, t in enumerate(own, 1):
            state, magnitude = state * decay[t], magnitude * decay[t]
            target = value[t][..., None]
            state = state + beta[t] * (target - (state * key[t]).sum(-1, keepdims=True)) * key[t]
            recalled = (magnitude * np.abs(key[t])).sum(-1, keepdims=True)
            magnitude = magnitude + np.abs(beta[t] * key[t]) * (np.abs(target) + recalled)
            rounded = near(states.dtype, state, steps * per_token * magnitude)
            stored[indices.array[t]] = rounded.values.array
            tolerance[indices.array[t]] = rounded.tolerance
            out[t] = (state * query[t]).sum(-1) * scale
            out_error[t] = (steps + 1) * per_token * (magnitude * np.abs(query[t])).sum(-1) * scale
    return {
        "out": near(BFLOAT16, out, out_error),
        "stateRef": Result(Values(states.dtype, stored), tolerance),
    }


def _generate(draw, types):
    tokens, key_heads, group, value_size = sizes(draw, 3, 27)
    tokens, heads, key_size = min(tokens, 40), key_heads * group, draw.pick((1, 5, 16, 33))
    lengths = draw.generator.integers(draw.pick((1, 1, 0)), 9, tokens + 1)
    lengths = lengths[: max(np.searchsorted(np.cumsum(lengths), tokens, "right"), 1)].clip(
        0, tokens
    )
    blocks = tokens + draw.integer(0, 3)
    shapes = {
        **dict.fromkeys(("query", "key"), (tokens, key_heads, key_size)),
        **dict.fromkeys(("value", "out"), (tokens, heads, value_size)),
        **dict.fromkeys(("betaOptional", "gOptional"), (tokens, heads)),
        "gkOptional": (tokens, heads, key_size),
        "stateRef": (blocks, heads, value_size, key_size),
    }
    arguments = {
        name: normal(draw, types[name], *shape, deviation=key_size**-0.5 if name == "key" else 0.5)
        for name, shape in shapes.items()
        if name in types
    }
    if "numAcceptedTokensOptional" in types:
        accepted = draw.generator.integers(1, lengths.clip(1, draw.pick((1, 8))) + 1)
        arguments["numAcceptedTokensOptional"] = Values.of(INT32, accepted)
    return arguments | {
        "actualSeqLengths": Values.of(INT32, lengths),
        "ssmStateIndices": draw.indices(INT32, (tokens,), blocks),
        "scaleValue": draw.pick((1.0, 0.375)),
    }


_CALL = dict.fromkeys(("query", "key"), zeros(BFLOAT16, 3, 2, 4)) | {
    **dict.fromkeys(("value", "out"), zeros(BFLOAT16, 3, 4, 5)),
    "stateRef": zeros(BFLOAT16, 3, 4, 5, 4),
    "actualSeqLengths": Values.of(INT32, [1, 2]),
    "ssmStateIndices": zeros(INT32, 3),
    "scaleValue": 1.0,
}

ENTRIES = [
    Operator(
        "RecurrentGatedDeltaRule",
        None,
        _generate,
        _reference,
        bad_calls(
            _CALL,
            ("other key heads", "key", zeros(BFLOAT16, 3, 1, 4)),
            ("heads that do not divide", "value", zeros(BFLOAT16, 3, 3, 5)),
            ("fewer states than tokens", "stateRef", zeros(BFLOAT16, 2, 4, 5, 4)),
            ("a beta for each key head", "betaOptional", zeros(BFLOAT16, 3, 2)),
            ("a gate for each key head", "gOptional", zeros(FLOAT32, 3, 2)),
            ("a gate for each value", "gkOptional", zeros(FLOAT32, 3, 4, 5)),
            ("no sequences", "actualSeqLengths", zeros(INT32, 0)),
            ("too few states", "ssmStateIndices", zeros(INT32, 2)),
            ("too few counts", "numAcceptedTokensOptional", zeros(INT32, 1)),
        ),
        lambda: [
            _CALL | {"numAcceptedTokensOptional": Values.of(INT32, counts)}
            for counts in ([1, 2], [2, 1], [1, 0])
        ],
        "ssmStateIndices",
        mixes=mixes(
            ("query key value out", [BFLOAT16]),
            ("stateRef", (BFLOAT16, FLOAT32)),
            ("actualSeqLengths ssmStateIndices", [INT32]),
            ("betaOptional", (BFLOAT16, None)),
            ("gOptional", (FLOAT32, None)),
            ("gkOptional", (FLOAT32, None)),
            ("numAcceptedTokensOptional", (INT32, None)),
        ),
        same_bits_everywhere=False,
    )
]
