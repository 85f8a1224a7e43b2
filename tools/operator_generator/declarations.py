"""Reads the declarations. docs/declarations.md describes their format."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import dtypes
from .parameters import Parameter

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# In the order of the enum ChipFamily.
CHIP_FAMILIES = ("910", "310P", "310B", "910B", "910_93", "950")
_CHIP_SUPPORT = ("yes", "no", "no-bf16")
_CUDA_SUPPORT = ("native", "partly-staged", "staged")
_KEYS = "summary header parameters formula promoted planner variants cuda chips also_declares"
_TYPES = {"parameters": (list, "a list"), "variants": (list, "a list"), "chips": (dict, "a table")}


@dataclass(frozen=True)
class Operator:
    name: str
    """Without the prefix aclnn."""
    family: str
    summary: str
    header: str
    parameters: tuple[Parameter, ...]
    function: str
    """The planner, as a C++ expression."""
    arguments: tuple[str, ...]
    """What the planner gets after the plan, as C++ expressions."""
    cuda: str
    chips: dict[str, str]
    also_declares: str = ""

    def parameter(self, name: str) -> Parameter:
        for parameter in self.parameters:
            if parameter.name == name:
                return parameter
        raise ValueError(f"its variants need a parameter {name!r}")


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def default_header(name: str) -> str:
    return f"aclnn_{_snake_case(name.removeprefix('Inplace'))}.h"


def _require_among(what: str, values: Any, choices: Any) -> None:
    for value in values:
        if value not in choices:
            raise ValueError(f"{value!r} is no {what}; use {', '.join(choices)}")


def _split_arguments(text: str) -> list[str]:
    arguments, depth = [""], 0
    for character in text:
        depth += (character in "({") - (character in ")}")
        if character == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += character
    return [argument.strip() for argument in arguments]


def _parse_call(text: str, parameters: tuple[Parameter, ...]) -> tuple[str, tuple[str, ...]]:
    """In "function(arguments)", "..." stands for the parameters that the others do not name."""
    function, _, rest = " ".join(text.split()).partition("(")
    named = set(re.findall(r"\w+", re.sub(r"/\*.*?\*/", "", rest)))
    others = [each.name for each in parameters if each.is_used and each.name not in named]
    arguments = _split_arguments(rest.removesuffix(")") or "...")
    return function, tuple(
        name for each in arguments for name in (others if each == "..." else [each])
    )


def _call_of(
    table: dict[str, Any], parameters: tuple[Parameter, ...]
) -> tuple[str, tuple[str, ...]]:
    if ("formula" in table) == ("planner" in table):
        raise ValueError("it must have either a formula or a planner")
    if "planner" in table:
        if "promoted" in table:
            raise ValueError("promoted goes with a formula, and not with a planner")
        return _parse_call(table["planner"], parameters)
    *operands, out = used = [each for each in parameters if each.is_used]
    if not out.kind.startswith("out") or not all(each.is_formula_operand for each in operands):
        raise ValueError("a formula takes required tensors and scalars, and then the output")
    promoted = dtypes.parse_dtypes(table.get("promoted", "")) or used[0].dtypes
    rule = f"Elementwise(Formula::k{table['formula']}, {dtypes.cpp_set(promoted)})"
    names = tuple(each.name for each in used)
    return ("plan_foreach", (rule, *names)) if out.kind == "out[]" else (rule, names)


def _in_place(operator: Operator, accepted: dtypes.DTypes) -> Operator:
    self, out = operator.parameter("self"), operator.parameter("out")
    both = Parameter("selfRef", "inout", dtypes=accepted or self.dtypes & out.dtypes)
    return replace(
        operator,
        name=f"Inplace{operator.name}",
        summary=f"aclnn{operator.name} in place: selfRef is both self and out.",
        parameters=tuple(
            both if each is self else each for each in operator.parameters if each is not out
        ),
        arguments=tuple(
            "selfRef" if each in ("self", "out") else each for each in operator.arguments
        ),
    )


def _foreach(operator: Operator, accepted: dtypes.DTypes) -> Operator:
    self, out = operator.parameter("self"), operator.parameter("out")
    lists = {
        self: replace(self, name="x", kind="in[]", dtypes=accepted or self.dtypes),
        out: replace(out, kind="out[]", modifiers=frozenset(["const"])),
    }
    arguments = ("x" if each == "self" else each for each in operator.arguments)
    return replace(
        operator,
        name=f"Foreach{operator.name}",
        summary=f"aclnn{operator.name} of each tensor of x. The list out may be x itself.",
        header="aclnn_foreach_unary.h",
        parameters=tuple(lists.get(each, each) for each in operator.parameters),
        function="plan_foreach",
        arguments=(operator.function, *arguments),
        chips={},
    )


_VARIANTS = {"inplace": _in_place, "foreach": _foreach}


def _declared_by(name: str, family: str, table: dict[str, Any]) -> Iterator[Operator]:
    _require_among("key", table, _KEYS.split())
    if not {"summary", "parameters"} <= table.keys():
        raise ValueError("it must have a summary and parameters")
    for key, value in table.items():
        kind, called = _TYPES.get(key, (str, "a string"))
        if not isinstance(value, kind):
            raise ValueError(f"{key} must be {called}")
    chips, cuda = table.get("chips", {}), table.get("cuda", "native")
    _require_among("family of chips", chips, CHIP_FAMILIES)
    _require_among("level of support", chips.values(), _CHIP_SUPPORT)
    _require_among("value of cuda", [cuda], _CUDA_SUPPORT)
    parameters = tuple(map(Parameter.parse, table["parameters"]))
    if not parameters or len({each.name for each in parameters}) < len(parameters):
        raise ValueError("it must have parameters, each with a name of its own")
    if not re.fullmatch(r"[A-Z]\w*", name, re.ASCII):
        raise ValueError("its name must be as in the C function, without the prefix aclnn")
    if not re.fullmatch(r"\w+\.h", table.get("header", default_header(name))):
        raise ValueError('header must be a file\'s name, such as "aclnn_add.h"')
    operator = Operator(
        name,
        family,
        " ".join(table["summary"].split()),
        table.get("header", default_header(name)),
        parameters,
        *_call_of(table, parameters),
        cuda,
        chips,
        table.get("also_declares", ""),
    )
    yield operator
    for text in table.get("variants", []):
        variant, _, accepted = text.partition(":")
        _require_among("variant", [variant], _VARIANTS)
        yield _VARIANTS[variant](operator, dtypes.parse_dtypes(accepted))


def load(ops_folder: Path) -> list[Operator]:
    """All operators, in the order of their declarations. Exits with a message if one is wrong."""
    operators: dict[str, Operator] = {}
    for path in sorted(ops_folder.glob("*/operators.toml")):
        place = str(path)
        try:
            for name, table in tomllib.loads(path.read_text(encoding="utf-8-sig")).items():
                place = f"{path}: [{name}]"
                for operator in _declared_by(name, path.parent.name, table):
                    if operators.setdefault(operator.name, operator) is not operator:
                        raise ValueError(f"{operator.name} is already declared")
        except (ValueError, TypeError, AttributeError) as error:
            sys.exit(f"{place}: {error}")
    return list(operators.values())
