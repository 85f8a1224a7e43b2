"""The generator: what it derives from a declaration, and what it says of a wrong one."""

import pytest

from operator_generator import declarations, tables

SOFTSIGN = """
[Softsign]
summary = "out = self / (1 + |self|)"
parameters = ["in self: floats i32", "scalar alpha: real", "out out: floats complex"]
formula = "Softsign"
variants = ["inplace", "foreach"]
"""


SHARED = """
[sources]
page = "the page of {}"

[[groups]]
name = "all"
operators = "*"
chips = [{ on = "310P", refused = "*: bf16", source = "page: a chip" }]

[runtime]
"""

RULES = """
chips = [
  { on = "910B", only = "self: f16 f32", source = "page: Softsign" },
  { variant = "foreach", on = "950", takes = "f32", source = "page: Foreach" },
]

[[Softsign.limits]]
on = "910B 950"
doubtful = "self.rank() > 6"
what = "many dimensions"
fix = "merge some"
source = "page: Softsign"
"""


def load(folder, text, shared=SHARED):
    (folder / "chips.toml").write_text(shared)
    (folder / "family").mkdir()
    (folder / "family/operators.toml").write_bytes(text.encode())
    return declarations.load(folder)


def prototype(operator):
    return ", ".join(f"{each.c_type} {each.name}" for each in operator.parameters)


@pytest.mark.parametrize("saved", [SOFTSIGN, "\ufeff" + SOFTSIGN.replace("\n", "\r\n")])
def test_one_declaration_gives_three_forms(tmp_path, saved):
    plain, in_place, foreach = load(tmp_path, saved)
    assert (plain.header, in_place.header) == ("aclnn_softsign.h",) * 2
    assert prototype(in_place) == "aclTensor* selfRef, const aclScalar* alpha"
    assert in_place.parameter("selfRef").dtypes == {"f16", "bf16", "f32", "f64"}
    assert in_place.arguments == ("selfRef", "alpha", "selfRef")
    assert foreach.name == "ForeachSoftsign"
    assert (
        prototype(foreach)
        == "const aclTensorList* x, const aclScalar* alpha, const aclTensorList* out"
    )


def test_dots_stand_for_the_parameters_that_are_not_named(tmp_path):
    planner = 'planner = "plan(/*out=*/2, {alpha, 1}, ...)"'
    plain, *_ = load(tmp_path, SOFTSIGN.replace('formula = "Softsign"', planner))
    assert (plain.function, plain.arguments) == ("plan", ("/*out=*/2", "{alpha, 1}", "self", "out"))


def test_a_declared_operator_leaves_the_missing_list(tmp_path):
    (tmp_path / "wanted.txt").write_text("# Why\naclnnInplaceSoftsign\naclnnOther\n")
    operators = load(tmp_path, SOFTSIGN)
    assert tables.missing_operators(tmp_path / "wanted.txt", operators) == "MISSING(aclnnOther)\n"


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("floats i32", "float", "'float' is no dtype; use any, real"),
        ("in self: floats i32", "in self", "'in self' must end in dtypes"),
        ("in self", "input self", "with a kind among in, out"),
        ("in self", "dynamic in self", "'dynamic' is no modifier of 'in'"),
        ("in self", "in x", "its variants need a parameter 'self'"),
        ("formula", "fromula", "'fromula' is no key"),
        ('formula = "Softsign"', "", "either a formula or a planner"),
        ('"foreach"]', '"foreach"]' + SOFTSIGN.replace("[S", "[InplaceS"), "is already declared"),
        ('["inplace", "foreach"]', '"inplace"', "variants must be a list"),
        ('"Softsign"', "Softsign", "line 5"),
        ("[Softsign]", "[aclnnSoftsign]", "without the prefix aclnn"),
        ("scalar alpha: real", "double alpha", "a formula takes required tensors and scalars"),
        ("scalar alpha", "scalar self", "a name of its own"),
    ],
)
def test_a_wrong_declaration_is_named(tmp_path, right, wrong, complaint):
    with pytest.raises(SystemExit, match=rf"operators\.toml: .*{complaint}"):
        load(tmp_path, SOFTSIGN.replace(right, wrong))


def test_variants_and_groups_share_rules(tmp_path):
    plain, in_place, foreach = load(tmp_path, SOFTSIGN + RULES)
    assert [rule.claim for rule in plain.rules] == ["refused", "only", "doubtful"]
    assert plain.rules[1].source == "the page of Softsign"
    assert in_place.rules[1].parameters == ("selfRef",)
    assert in_place.rules[2].condition == "selfRef.rank() > 6"
    assert [rule.families for rule in foreach.rules] == [("310P",), ("950",)]


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ('"910B",', '"910C",', "'910C' is no family of chips"),
        ("only =", "onyl =", "'onyl' is no key of a rule"),
        (', source = "page: Foreach"', "", "a rule must have on, source, and one of"),
        ("page: Foreach", "hearsay", "'hearsay' is no source"),
        ("self: f16", "input: f16", "'input' is no tensor or dtype parameter"),
        ('variant = "foreach"', 'variant = "each"', "'each' is no variant of it"),
        ('fix = "merge some"', "", "a limit must have what and fix"),
        ('"950", takes = "f32"', '"310P", takes = "bf16"', "on 310P, bf16 works by the page of F"),
    ],
)
def test_a_wrong_rule_is_named(tmp_path, right, wrong, complaint):
    with pytest.raises(SystemExit, match=rf"operators\.toml: \[Softsign\]: {complaint}"):
        load(tmp_path, SOFTSIGN + RULES.replace(right, wrong))


def test_in_place_a_promise_covers_only_what_can_be_stored(tmp_path):
    rule = 'chips = [{ on = "910B", promised = "f32 i32", source = "page: Softsign" }]'
    plain, in_place, _ = load(tmp_path, SOFTSIGN + rule)
    assert (plain.rules[1].dtypes, in_place.rules[1].dtypes) == ({"f32", "i32"}, {"f32"})


def test_a_group_names_operators(tmp_path):
    with pytest.raises(SystemExit, match="'Softsing' names no operator"):
        load(tmp_path, SOFTSIGN, SHARED.replace('"*"', '"Softsing"'))
