"""Reads the declarations. docs/development/declarations.md describes their format."""

import fnmatch
import itertools
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import dtypes
from .chip_rules import Rule, check_rules, in_place_rules, parse_rules
from .parameters import Parameter
from .validation import require_among

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_CUDA_SUPPORT = ("native", "partly-staged", "staged")
_TEXT_KEYS = (
    "summary",
    "header",
    "formula",
    "promoted",
    "planner",
    "cuda",
    "also_declares",
    "prefix",
)
_SHARED_KEYS = ("parameters", "planner", "cuda", "scratch")
_IN_PLACE_NAMES = {"self": "selfRef", "out": "selfRef"}
_LIST_KEYS = ("parameters", "variants", "chips", "limits")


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
    rules: tuple[Rule, ...]
    """Its groups' come first."""
    also_declares: str = ""
    scratch: int = 0
    """The most bytes of temporaries for each element of a call's largest tensor."""
    max_workspace: bool = False
    """Whether it has a GetMaxWorkspaceSize too."""
    prefix: str = "aclnn"

    @property
    def c_name(self) -> str:
        return self.prefix + self.name

    def parameter(self, name: str) -> Parameter:
        for parameter in self.parameters:
            if parameter.name == name:
                return parameter
        raise ValueError(f"its variants need a parameter {name!r}")


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def default_header(name: str) -> str:
    return f"aclnn_{_snake_case(name.removeprefix('Inplace'))}.h"


def split_arguments(text: str) -> list[str]:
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
    arguments = split_arguments(rest.removesuffix(")") or "...")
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
    parameters = tuple(
        both if each is self else each for each in operator.parameters if each is not out
    )
    shared = (rule.renamed(_IN_PLACE_NAMES) for rule in operator.rules if rule.variant != "foreach")
    return replace(
        operator,
        name=f"Inplace{operator.name}",
        summary=f"aclnn{operator.name} in place: selfRef is both self and out.",
        parameters=parameters,
        arguments=tuple(
            "selfRef" if each in ("self", "out") else each for each in operator.arguments
        ),
        rules=tuple(each for rule in shared for each in in_place_rules(rule, parameters)),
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
        rules=tuple(
            rule.renamed({"self": "x"}) for rule in operator.rules if rule.variant == "foreach"
        ),
    )


_VARIANTS = {"inplace": _in_place, "foreach": _foreach}


def _declared_by(
    name: str, family: str, table: dict[str, Any], sources: dict[str, str]
) -> Iterator[Operator]:
    require_among("key", table, (*_TEXT_KEYS, *_LIST_KEYS, "scratch", "max_workspace"))
    if not {"summary", "parameters"} <= table.keys():
        raise ValueError("it must have a summary and parameters")
    for key, value in table.items():
        kind: type
        kind, called = (list, "a list") if key in _LIST_KEYS else (str, "a string")
        if key == "scratch":
            kind, called = int, "a whole number"
        if key == "max_workspace":
            kind, called = bool, "true or false"
        if not isinstance(value, kind):
            raise ValueError(f"{key} must be {called}")
    cuda = table.get("cuda", "native")
    require_among("value of cuda", [cuda], _CUDA_SUPPORT)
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
        tuple(parse_rules(table, sources)),
        table.get("also_declares", ""),
        table.get("scratch", 0),
        table.get("max_workspace", False),
        table.get("prefix", "aclnn"),
    )
    yield replace(operator, rules=tuple(rule for rule in operator.rules if not rule.variant))
    variants = dict(text.partition(":")[::2] for text in table.get("variants", []))
    require_among("variant", variants, _VARIANTS)
    require_among("variant of it", {rule.variant for rule in operator.rules} - {""}, variants)
    for variant, accepted in variants.items():
        yield _VARIANTS[variant](operator, dtypes.parse_dtypes(accepted))


def _with_model(table: dict[str, Any], tables: dict[str, Any]) -> dict[str, Any]:
    """Adds what the table takes from the one that it is `like`."""
    if (model := table.get("like")) is None:
        return table
    require_among("operator of this file", [model], tables)
    shared = {key: value for key, value in tables[model].items() if key in _SHARED_KEYS}
    return shared | {key: value for key, value in table.items() if key != "like"}


@contextmanager
def blaming(place: object) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, AttributeError) as error:
        sys.exit(f"{place}: {error}")


def read_toml(path: Path) -> dict[str, Any]:
    with blaming(path):
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))


@dataclass(frozen=True)
class Group:
    patterns: tuple[str, ...]
    """For its members' names, as in a shell."""
    rules: tuple[Rule, ...]

    def rules_of(self, operator: Operator) -> tuple[Rule, ...]:
        """An operator's in-place form is a member too."""
        names = {operator.name, operator.name.removeprefix("Inplace")}
        if not any(fnmatch.filter(names, pattern) for pattern in self.patterns):
            return ()
        renames = _IN_PLACE_NAMES if len(names) > 1 else {}
        return tuple(rule.renamed(renames) for rule in self.rules)


@dataclass(frozen=True)
class SharedRules:
    """What chips.toml holds."""

    sources: dict[str, str]
    groups: list[Group]
    runtime: dict[str, tuple[Rule, ...]]

    @classmethod
    def load(cls, path: Path) -> "SharedRules":
        document = read_toml(path)
        shared = cls(document["sources"], [], {})
        for table in document["groups"]:
            with blaming(f"{path}: the group {table.get('name')!r}"):
                require_among("key", table, ("name", "operators", "chips", "limits"))
                rules = (
                    replace(rule, group=table["name"])
                    for rule in parse_rules(table, shared.sources)
                )
                shared.groups.append(Group(tuple(table["operators"].split()), tuple(rules)))
        for name, table in document["runtime"].items():
            with blaming(f"{path}: [runtime.{name}]"):
                shared.runtime[name] = tuple(parse_rules(table, shared.sources))
        return shared

    def added_to(self, operator: Operator) -> Operator:
        lists = [group.rules_of(operator) for group in self.groups]
        rules = tuple(itertools.chain(*lists, operator.rules))
        check_rules(rules, operator.parameters)
        return replace(operator, rules=rules)


def load(ops_folder: Path) -> list[Operator]:
    """All operators, in the order of their declarations. Exits with a message if one is wrong."""
    shared = SharedRules.load(ops_folder / "chips.toml")
    operators: dict[str, Operator] = {}
    for path in sorted(ops_folder.glob("*/operators.toml")):
        for name, own in (tables := read_toml(path)).items():
            with blaming(f"{path}: [{name}]"):
                table = _with_model(own, tables)
                for operator in _declared_by(name, path.parent.name, table, shared.sources):
                    if operator.name in operators:
                        raise ValueError(f"{operator.name} is already declared")
                    operators[operator.name] = shared.added_to(operator)
    for pattern in (pattern for group in shared.groups for pattern in group.patterns):
        if not fnmatch.filter(operators, pattern):
            sys.exit(f"{ops_folder / 'chips.toml'}: {pattern!r} names no operator")
    return list(operators.values())
