"""The cases of tests/cases/edge-cases.json, whose answers are given rather than computed."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from harness.case import Case, View, output_name, parameters, row_major_strides
from harness.execution import execute
from harness.expectations import Fault, Refusal, Result
from harness.placement import place, surround_with_guards
from harness.values import Values
from operators import OPERATORS
from pyacl import dtypes

RECORDS = json.loads((Path(__file__).parents[1] / "cases" / "edge-cases.json").read_text())
OPERATOR_NAMES = {
    "reciprocal_": "InplaceReciprocal",
    "remainder": "RemainderTensorTensor",
    "remainder_": "InplaceRemainderTensorTensor",
    "remainder_scalar_": "InplaceRemainderTensorScalar",
    "renorm_": "InplaceRenorm",
    "scatter_": "InplaceScatter",
    "scatter_nd": "ScatterNd",
    "take": "Take",
}
# Enough for a vector of 64 bytes, and odd, so that each value meets each lane.
COPIES = 67


def parse_values(dtype, numbers):
    return np.array([float(n) if isinstance(n, str) else n for n in numbers], dtype.host)


def parse_case(record):
    operator, arguments = OPERATOR_NAMES[record["op"]], dict(record["args"])
    contents, views = {}, {}
    for name, fields in record["args"].items():
        if not isinstance(fields, dict):
            continue
        dtype = dtypes.BY_NAME[fields["dtype"]]
        if "value" in fields:
            arguments[name] = Values(dtype, parse_values(dtype, [fields["value"]]).reshape(()))
            continue
        shape, offset = tuple(fields["shape"]), fields.get("offset", 0)
        strides = tuple(fields.get("strides", row_major_strides(shape)))
        views[name] = View(name, offset * dtype.size, dtype, shape, strides, offset)
        contents[name] = parse_values(dtype, fields.get("data", []))
    views, storages = surround_with_guards(views)
    for name, view in views.items():
        start = view.first_byte - view.offset * view.dtype.size
        whole = replace(view, first_byte=start, shape=contents[name].shape, strides=(1,))
        whole.elements(storages)[...] = view.dtype.encode(contents[name])
    arguments |= views
    return Case(operator, {name: arguments[name] for name in parameters(operator)}, storages)


def given_values(record, case):
    view = case.output
    array = parse_values(view.dtype, record["expect"]["values"]).reshape(view.shape)
    return Values(view.dtype, array)


def given_result(record, values):
    ulps = record["expect"]["ulp"]
    return Result.within_ulps(values, ulps) if ulps else Result(values)


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record["id"])
def test_as_written(device, record):
    case, expect = parse_case(record), record["expect"]
    if "status" in expect:
        expectation = Refusal(tuple(case.arguments), status=expect["status"])
    elif "fault" in expect:
        expectation = OPERATORS[case.operator].expectation(case)
        assert isinstance(expectation, Fault)
    else:
        expectation = given_result(record, given_values(record, case))
    expectation.check(case, execute(device, case))


def repeater(case, in_runs):
    """A function that enlarges tensors without changing their answers, and those it must spare."""
    if case.operator == "InplaceRenorm":
        axis = case.arguments["dim"]
        if in_runs:
            return lambda array: np.repeat(array, COPIES, axis), ()
        return lambda array: np.concatenate([array] * COPIES, axis), ()
    if case.operator == "InplaceScatter":
        return lambda array: np.stack([np.atleast_1d(array)] * COPIES, -1 if in_runs else 0), ()
    if case.operator == "ScatterNd":
        return lambda array: np.stack([array] * (COPIES if in_runs else 3), -1), ("indices",)
    spared = ("self",) if case.operator == "Take" else ()
    enlarge = np.repeat if in_runs else np.tile
    return lambda array: enlarge(np.broadcast_to(array, case.output.shape).ravel(), COPIES), spared


@pytest.mark.parametrize("in_runs", [True, False], ids=["in runs", "in turn"])
@pytest.mark.parametrize(
    "record", [each for each in RECORDS if "values" in each["expect"]], ids=lambda each: each["id"]
)
def test_repeated_to_fill_vectors(device, record, in_runs):
    original = parse_case(record)
    repeat, spared = repeater(original, in_runs)
    arguments = original.logical_arguments()
    for name, view in original.arguments.items():
        if isinstance(view, View) and name not in spared:
            arguments[name] = Values(view.dtype, repeat(arguments[name].array))
    if original.operator == "InplaceScatter" and not in_runs:
        arguments["dim"] += 1
    case, values = place(original.operator, arguments), given_values(record, original)
    expected = Values(arguments[output_name(case.operator)].dtype, repeat(values.array))
    given_result(record, expected).check(case, execute(device, case))
