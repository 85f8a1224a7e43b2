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


def load(folder, text):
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
        ('"foreach"', '"inplace"', "InplaceSoftsign is already declared"),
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
