"""What the sources say that each chip takes. Format: docs/development/declarations.md"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from .dtypes import DTypes, parse_dtypes
from .parameters import Parameter
from .validation import require_among

# In the order of the enum ChipFamily.
CHIP_FAMILIES = ("910", "310P", "310B", "910B", "910_93", "950")
_GRADES = ("doubtful", "refused")
_CLAIMS = ("takes", "promised", "only", *_GRADES)
_INVALID_ARGUMENT = 161002
_FLOATS = parse_dtypes("floats")


@dataclass(frozen=True)
class Rule:
    subject: str
    """operator, dtypes or condition."""
    claim: str
    families: tuple[str, ...]
    source: str
    parameters: tuple[str, ...] = ()
    """Empty for the data tensors, and ("*",) for all arguments."""
    dtypes: DTypes = frozenset()
    condition: str = ""
    """A C++ expression."""
    status: int = _INVALID_ARGUMENT
    what: str = ""
    fix: str = ""
    variant: str = ""
    group: str = ""

    def renamed(self, names: dict[str, str]) -> "Rule":
        """The rule for a variant whose parameters have other names."""
        return replace(
            self,
            parameters=tuple(dict.fromkeys(names.get(each, each) for each in self.parameters)),
            condition=re.sub(r"\w+", lambda word: names.get(word[0], word[0]), self.condition),
            variant="",
        )


def _common_fields(table: dict[str, Any], claims: tuple[str, ...], sources: dict[str, str]) -> Rule:
    require_among(
        "key of a rule", table, (*claims, "on", "source", "status", "what", "fix", "variant")
    )
    made = [claim for claim in claims if claim in table]
    if len(made) != 1 or not {"on", "source"} <= table.keys():
        raise ValueError(f"a rule must have on, source, and one of {', '.join(claims)}")
    families = tuple(table["on"].split())
    require_among("family of chips", families or [""], CHIP_FAMILIES)
    key, _, place = table["source"].partition(":")
    require_among("source", [key], sources)
    return Rule(
        "",
        made[0],
        families,
        sources[key].format(place.strip()).strip(" ,:"),
        status=int(table.get("status", _INVALID_ARGUMENT)),
        what=" ".join(table.get("what", "").split()),
        fix=" ".join(table.get("fix", "").split()),
        variant=table.get("variant", ""),
    )


def parse_rules(table: dict[str, Any], sources: dict[str, str]) -> Iterator[Rule]:
    """The rules under the keys `chips` and `limits`."""
    for entry in table.get("chips", []):
        rule = _common_fields(entry, _CLAIMS, sources)
        if entry[rule.claim] == "operator" and rule.claim in _GRADES:
            yield replace(rule, subject="operator")
        else:
            names, _, dtypes = entry[rule.claim].rpartition(":")
            listed = parse_dtypes(dtypes or "nothing")
            yield replace(rule, subject="dtypes", parameters=tuple(names.split()), dtypes=listed)
    for entry in table.get("limits", []):
        rule = _common_fields(entry, _GRADES, sources)
        if not (rule.what and rule.fix):
            raise ValueError("a limit must have what and fix")
        yield replace(rule, subject="condition", condition=" ".join(entry[rule.claim].split()))


def data_tensors(parameters: tuple[Parameter, ...]) -> tuple[str, ...]:
    """The tensors that a list of dtypes is about if it names none: no indices, masks or results."""
    tensors = [
        each for each in parameters if each.listed_kind.startswith("tensor") and each.is_used
    ]
    floats = [each for each in tensors if each.dtypes & _FLOATS]
    inputs = [each for each in floats if each.kind.startswith("in")]
    return tuple(each.name for each in inputs or floats or tensors[:1])


def in_place_rules(rule: Rule, parameters: tuple[Parameter, ...]) -> Iterator[Rule]:
    """That sin takes integers does not mean that it can store its result in them."""
    stored = next(each.dtypes for each in parameters if each.name == "selfRef")
    names = rule.parameters or data_tensors(parameters)
    if rule.claim not in ("takes", "promised") or "selfRef" not in names or rule.dtypes <= stored:
        yield rule
        return
    if rule.dtypes & stored:
        yield replace(rule, parameters=("selfRef",), dtypes=rule.dtypes & stored)
    if others := tuple(name for name in names if name != "selfRef"):
        yield replace(rule, parameters=others)


def check_rules(rules: tuple[Rule, ...], parameters: tuple[Parameter, ...]) -> None:
    """Refuses rules that name no parameter, or that refuse what another rule says works."""
    typed = [
        each.name
        for each in parameters
        if each.is_used and each.listed_kind in ("tensor", "tensor-list", "dtype")
    ]
    data = data_tensors(parameters)

    def names(rule: Rule) -> set[str]:
        return set(typed if rule.parameters == ("*",) else rule.parameters or data)

    for rule in rules:
        require_among("tensor or dtype parameter", names(rule), typed)
    for working in (rule for rule in rules if rule.claim not in _GRADES):
        for other in rules:
            if other.claim not in ("only", "refused") or other.subject == "condition":
                continue
            refused = working.dtypes - other.dtypes
            if other.claim == "refused" and other.subject == "dtypes":
                refused = working.dtypes & other.dtypes
            shared = set(working.families) & set(other.families)
            if refused and shared and names(working) & names(other):
                raise ValueError(
                    f"on {min(shared)}, {min(refused)} works by {working.source}, but is refused "
                    f"by {other.source}"
                )
