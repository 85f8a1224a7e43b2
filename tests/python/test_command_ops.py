"""`foothill ops` agrees with the headers, and with this suite's own account of each operator."""

import json
import re
from pathlib import Path

import pytest

from harness.case import SCALAR, TENSOR, TENSOR_LIST, c_name, headers, parameters
from harness.command import assert_fails, foothill, output
from harness.entry import signature_of
from harness.execution import execute
from operators import OPERATORS
from pyacl import installed_tree
from test_chips import FAMILIES, TABLE

KINDS = {TENSOR: "tensor", TENSOR_LIST: "tensor-list", SCALAR: "scalar"}
KINDS |= {"aclIntArray*": "int-array", "aclDataType": "dtype", "char*": "text"}
KINDS |= {"aclScalarList*": "scalar-list", "aclBoolArray*": "bool-array"}
KINDS |= {"aclFloatArray*": "float-array"}
# Where the vendor's page is silent, another source may speak.
CHIP_WORDS = {"?": ["unknown", "yes"], "no bf16": ["no-bf16"], "offset % 4 == 0": ["yes"]}


@pytest.fixture(scope="module")
def listed():
    entries = json.loads(output("ops", "--json"))["operators"]
    return {entry["name"].removeprefix("acl").removeprefix("nn"): entry for entry in entries}


def test_the_declared_operators_are_listed_in_order(listed):
    assert list(listed) == sorted(headers().operators, key=headers().c_name)


@pytest.mark.parametrize("operator", OPERATORS.values(), ids=str)
def test_an_entry(device, listed, operator):
    entry = listed[operator.name]
    header = (installed_tree() / "include" / entry["header"]).read_text()
    assert f"{entry['name']}GetWorkspaceSize(" in header

    signatures = list(operator.signatures)
    for case in operator.special_cases():
        assert execute(device, case).error is None, case
        signatures.append(signature_of(operator.name, case.arguments))
    declared = parameters(operator.name).items()
    for seen, (name, parameter) in zip(entry["parameters"], declared, strict=True):
        assert (seen["name"], seen["kind"]) == (parameter.name, KINDS.get(parameter.type, "number"))
        accepted = {each[name].name for each in signatures if name in each}
        assert set(seen.get("dtypes", [])) == accepted, name

    assert list(entry["chips"]) == FAMILIES
    assert {entry["chips"]["Ascend910"], entry["chips"]["Ascend310P"]} <= {"no", "no-bf16"}
    for family, cell in zip(FAMILIES, TABLE.get(operator.name, []), strict=False):
        assert entry["chips"][family] in CHIP_WORDS.get(cell, [cell])
    assert entry["backends"]["cpu"] == "native"
    assert entry["backends"]["cuda"] in ("native", "partly-staged", "staged")


def test_the_table_has_a_row_for_each_operator(listed):
    rows = {line.split()[0]: line.split()[1:] for line in output("ops").splitlines() if line}
    assert set(map(c_name, listed)) == {name for name in rows if name.startswith("acl")}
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


def test_arguments_that_the_planner_does_not_get_are_marked():
    lines = [" ".join(line.split()) for line in output("ops", "FlashAttentionScore").splitlines()]
    assert "paddingMaskOptional tensor unsupported" in lines
    assert "softmaxOutOptional tensor ignored" in lines


def test_settings_do_not_change_the_list(tmp_path):
    settings = {"FOOTHILL_SOC": "Ascend310B", "FOOTHILL_THREADS": "0", "FOOTHILL_CHECK": "1"}
    finished = foothill("ops", "Take", env=settings | {"FOOTHILL_TRACE": tmp_path / "trace.json"})
    assert (finished.stdout, finished.stderr) == (output("ops", "Take"), "")
    assert not list(tmp_path.iterdir())


def rules_of(chip):
    return json.loads(output("ops", "--soc", chip, "--json"))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_chips_rules_are_listed_with_their_sources(family):
    text = output("ops", "--soc", family)
    listed = rules_of(family)
    for entry in listed["operators"] + listed["runtime"]:
        for rule in entry["rules"]:
            assert f"[{rule['source']}]" in text
    assert text.count("any argument: bf16") == (family in ("Ascend910", "Ascend310P"))


def test_the_manual_gives_each_chips_coverage():
    manual = (Path(__file__).parents[2] / "docs/reference/chips.md").read_text()
    for family in FAMILIES:
        claims = [
            {rule["claim"] for rule in each["rules"]} for each in rules_of(family)["operators"]
        ]
        listed = sum(bool(each & {"takes", "promised", "only"}) for each in claims)
        closed = sum(bool(each & {"promised", "only"}) for each in claims)
        share = 100 * listed // len(claims)
        assert re.search(rf"\| `{family}` .*\| {listed} \({share}%\) \| {closed} \|", manual)
        assert f"{listed} of {len(claims)} operators ({share}%)" in output("ops", "--soc", family)
        assert family != "Ascend910B" or share >= 85


def test_names_pick_a_chips_rules():
    lines = [
        " ".join(line.split()) for line in output("ops", "--soc", "Ascend310P", "Take").splitlines()
    ]
    assert (
        lines[lines.index("aclnnTake") + 2] == "refused every call [the vendor's page of aclnnTake]"
    )
    assert "aclnnAbs" not in lines
    assert_fails(foothill("ops", "--soc", "910\n"), 125, r'"910\x0a" is no chip', "Ascend910B3")
