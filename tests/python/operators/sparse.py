"""The merging of a sparse tensor's entries."""

import numpy as np

from harness.entry import mixes
from harness.expectations import Fault, Result
from harness.values import Values
from operators.derived import INDEX_TYPES
from operators.layers import blank, layer_operator
from pyacl.dtypes import FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8


def _generate(draw, types):
    count, *rest = draw.shape(min_rank=1)
    unique, rank = draw.integer(min(count, 1), min(count, 50)), draw.integer(1, 3)
    places = draw.indices(types["uniqueIndices"], (count,), unique)
    coordinates = draw.generator.integers(0, 1000, (unique, rank))
    return {
        "uniqueLen": blank(types["uniqueLen"], (unique,)),
        "uniqueIndices": places,
        "indices": Values.of(types["indices"], coordinates[places.array]),
        "values": Values.of(types["values"], draw.generator.integers(0, 4, (count, *rest))),
        "newIndicesOut": blank(types["indices"], (unique, rank)),
        "newValuesOut": blank(types["values"], (unique, *rest)),
    }


def _reference(call):
    places, unique = call["uniqueIndices"].array, call["uniqueLen"].shape[0]
    if fault := Fault.find(call["uniqueIndices"], unique):
        return fault
    indices, values = (
        np.zeros_like(call[name].array) for name in ("newIndicesOut", "newValuesOut")
    )
    indices[places] = call["indices"].array
    np.add.at(values, places, call["values"].array)
    return {
        "newIndicesOut": Result(Values(call["indices"].dtype, indices)),
        "newValuesOut": Result(Values(call["values"].dtype, values)),
    }


ENTRIES = [
    layer_operator(
        "CoalesceSparse",
        _generate,
        _reference,
        {"uniqueLen": [()], "uniqueIndices": [(7777,)], "indices": [(3,)], "values": [(7777,)]},
        accepts=None,
        mixes=mixes(
            ("uniqueLen", INDEX_TYPES),
            ("uniqueIndices", INDEX_TYPES),
            ("indices newIndicesOut", INDEX_TYPES),
            ("values newValuesOut", (FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8)),
        ),
        indices="uniqueIndices",
    )
]
