"""Low-rank adapters."""

import numpy as np

from harness.entry import Operator, mixes
from harness.expectations import Result
from harness.values import FORMATS, Values, zeros
from operators.bounds import near, roundoff
from operators.paged import bad_calls, normal, padded_fault, padded_slots, sizes
from pyacl.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32


def _reference(arguments):
    y, indices = arguments["yRef"], arguments["indices"]
    if fault := padded_fault(indices, arguments["weightB"].shape[0]):
        return fault
    used = indices.array >= 0
    product = arguments["x"].array[used].astype(np.float64)
    error, unit = np.zeros(product.shape), roundoff(FLOAT32)
    for weight in filter(None, (arguments["weightAOptional"], arguments["weightB"])):
        own = weight.array[indices.array[used], arguments["layerIdx"]].astype(np.float64)
        error += (own.shape[2] + 1) * unit * (np.abs(product) + error)
        product = np.einsum("toi,ti->to", own, product)
        error = np.einsum("toi,ti->to", np.abs(own), error)
        error += FORMATS[y.dtype].ulp(np.abs(product) + error) / 2
    changed = np.s_[used, arguments["yOffset"] : arguments["yOffset"] + arguments["ySliceSize"]]
    product, error = product * arguments["scale"], error * abs(arguments["scale"])
    # The scale is rounded, and so are its product and the sum with y.
    error += 3 * unit * (np.abs(product) + error + np.abs(y.array[changed]))
    sums = near(y.dtype, y.array[changed] + product, error)
    values, tolerance = y.array.copy(), np.zeros(y.shape)
    values[changed], tolerance[changed] = sums.values.array, sums.tolerance
    return dict.fromkeys(("yRef", "out"), Result(Values(y.dtype, values), tolerance))


def _generate(draw, types):
    tokens, inputs, outputs = sizes(draw, 2, 400)
    dtype, adapters, layers = types["x"], draw.pick((1, 3, 3, 0)), draw.integer(1, 2)
    rank = draw.pick((1, 4, 16)) if "weightAOptional" in types else inputs
    offset = draw.pick((0, 3))
    y = normal(draw, dtype, tokens, offset + outputs + draw.pick((0, 2)))
    down = normal(draw, dtype, adapters, layers, rank, inputs)
    return {
        "yRef": y,
        "x": normal(draw, dtype, tokens, inputs),
        "weightB": normal(draw, dtype, adapters, layers, outputs, rank),
        "indices": padded_slots(draw, INT32, tokens, adapters),
        "weightAOptional": down if "weightAOptional" in types else None,
        "layerIdx": draw.integer(0, layers - 1),
        "scale": draw.pick((2.0, 1e-3, -0.3)),
        "yOffset": offset,
        "ySliceSize": outputs,
        "out": y,
    }


_CALL = dict.fromkeys(("yRef", "out"), zeros(FLOAT16, 2, 6)) | {
    "x": zeros(FLOAT16, 2, 5),
    "weightB": zeros(FLOAT16, 3, 2, 4, 1),
    "indices": zeros(INT32, 2),
    "weightAOptional": zeros(FLOAT16, 3, 2, 1, 5),
    "layerIdx": 1,
    "scale": 1.0,
    "yOffset": 2,
    "ySliceSize": 4,
}

ENTRIES = [
    Operator(
        "AddLora",
        None,
        _generate,
        _reference,
        bad_calls(
            _CALL,
            ("a layer too many", "layerIdx", 2),
            ("a negative layer", "layerIdx", -1),
            ("columns beyond y", "yOffset", 3),
            ("a negative offset", "yOffset", -1),
            ("another width", "ySliceSize", 3),
            ("another rank", "weightAOptional", zeros(FLOAT16, 3, 2, 2, 5)),
            ("other tokens", "x", zeros(FLOAT16, 3, 5)),
            ("too few indices", "indices", zeros(INT32, 1)),
        ),
        lambda: [_CALL | {"indices": Values.of(INT32, [-1, 3])}],
        mixes=[
            mix
            for down in ("weightAOptional", "")
            for mix in mixes(
                (f"yRef x weightB out {down}", (FLOAT16, BFLOAT16)), ("indices", [INT32])
            )
        ],
        same_bits_everywhere=False,
    )
]
