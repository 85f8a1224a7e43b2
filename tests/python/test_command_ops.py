"""`foothill ops` agrees with the headers, and with this suite's own account of each operator."""

import json
import re
from pathlib import Path

import pytest

import operator_reference
from harness.case import SCALAR, TENSOR, TENSOR_LIST, headers, parameters
from harness.command import assert_fails, foothill, output
from operators import OPERATORS
from pyacl import installed_tree
from test_chips import FAMILIES, TABLE

KINDS = {TENSOR: "tensor", TENSOR_LIST: "tensor-list", SCALAR: "scalar"}
KINDS |= {"aclIntArray*": "int-array", "aclDataType": "dtype", "char*": "text"}
KINDS |= {"aclScalarList*": "scalar-list", "aclBoolArray*": "bool-array"}
CHIP_WORDS = {"?": "unknown", "no bf16": "no-bf16", "offset % 4 == 0": "yes"}

# Arguments that are ignored, and so take any dtype.
IGNORED = {"softmaxLseOutOptional", "softmaxOutOptional", "softmaxInOptional", "dpseOutOptional"}
IGNORED |= {"bufferOptional"}
# Operators that accept more, in other modes, than their entries try.
WIDER = re.compile(r"BatchNorm|DivMod|SWhere|Add(b?mm|mv|r)$|Baddbmm|WeightQuant")


@pytest.fixture(scope="module")
def listed():
    entries = json.loads(output("ops", "--json"))["operators"]
    return {entry["name"].removeprefix("aclnn"): entry for entry in entries}


def test_the_declared_operators_are_listed_in_order(listed):
    assert list(listed) == sorted(headers().operators)


@pytest.mark.parametrize("operator", OPERATORS.values(), ids=str)
def test_an_entry(listed, operator):
    entry = listed[operator.name]
    header = (installed_tree() / "include" / entry["header"]).read_text()
    assert f"{entry['name']}GetWorkspaceSize(" in header

    declared = parameters(operator.name).items()
    for seen, (name, parameter) in zip(entry["parameters"], declared, strict=True):
        assert (seen["name"], seen["kind"]) == (parameter.name, KINDS.get(parameter.type, "number"))
        accepted = {each[name].name for each in operator.signatures if name in each}
        shown = set(seen.get("dtypes", []))
        assert shown <= accepted or name in IGNORED or WIDER.search(operator.name), name
        assert shown >= accepted, name

    cells = [CHIP_WORDS.get(cell, cell) for cell in TABLE.get(operator.name, "?" * len(FAMILIES))]
    assert entry["chips"] == dict(zip(FAMILIES, cells, strict=True))
    assert entry["backends"]["cpu"] == "native"
    assert entry["backends"]["cuda"] in ("native", "partly-staged", "staged")


@pytest.mark.parametrize(
    "name", ["MseLoss", "Pdist", "AvgPool2dBackward", "UpsampleNearest2d", "UpsampleBilinear2d"]
)
def test_staged_steps_are_found_that_only_a_mode_or_a_size_brings(listed, name):
    assert listed[name]["backends"]["cuda"] != "native"


def test_the_list_in_the_manual_is_current(listed):
    written = Path(__file__).parents[2].joinpath("docs/operator-list.md").read_text("utf-8")
    current = operator_reference.page(list(listed.values()))
    assert written.splitlines() == current.splitlines(), "it is stale; run `make reference`"


def test_the_table_has_a_row_for_each_operator(listed):
    rows = {line.split()[0]: line.split()[1:] for line in output("ops").splitlines() if line}
    assert {f"aclnn{name}" for name in listed} == {name for name in rows if "aclnn" in name}
    assert " ".join(rows["aclnnScatterNd"]) == "native no-bf16 no-bf16 no yes ? ? bool f16 bf16 f32"


def test_names_pick_operators():
    lines = [" ".join(line.split()) for line in output("ops", "scatternd", "Take").splitlines()]
    assert lines[:3] == [
        "aclnnScatterNd, in aclnnop/aclnn_scatter_nd.h",
        "data tensor bool f16 bf16 f32",
        "indices tensor i32 i64",
    ]
    assert "aclnnTake, in aclnnop/aclnn_take.h" in lines
    assert not any("Renorm" in line for line in lines)
    assert_fails(foothill("ops", "Take", "no\nsuch"), 1, r"no\x0asuch")


def test_settings_do_not_change_the_list(tmp_path):
    settings = {"FOOTHILL_SOC": "Ascend310B", "FOOTHILL_THREADS": "0", "FOOTHILL_CHECK": "1"}
    finished = foothill("ops", "Take", env=settings | {"FOOTHILL_TRACE": tmp_path / "trace.json"})
    assert (finished.stdout, finished.stderr) == (output("ops", "Take"), "")
    assert not list(tmp_path.iterdir())
