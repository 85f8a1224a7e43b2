"""The tables behind src/chips/rules.h."""

import json

from . import dtypes
from .chip_rules import CHIP_FAMILIES, Rule, data_tensors
from .declarations import Operator

_SUBJECTS = {"operator": "kOperator", "dtypes": "kDTypes", "condition": "kCondition"}


def _cpp_rule(rule: Rule) -> str:
    fields = (
        f"Rule::Subject::{_SUBJECTS[rule.subject]}",
        f"Rule::Claim::k{rule.claim.capitalize()}",
        str(sum(1 << CHIP_FAMILIES.index(family) for family in set(rule.families))),
        json.dumps(" ".join(rule.parameters)),
        dtypes.cpp_set(rule.dtypes),
        str(rule.status),
        *map(json.dumps, (rule.what, rule.fix, rule.source, rule.group)),
    )
    return ", ".join(fields)


def rule_tables(operators: list[Operator], runtime: dict[str, tuple[Rule, ...]]) -> str:
    """Equal rules are one object, by which `foothill ops` knows that operators share a rule."""
    numbers: dict[str, int] = {}
    lists: list[str] = []

    def span(rules: tuple[Rule, ...]) -> str:
        members = [numbers.setdefault(_cpp_rule(rule), len(numbers)) for rule in rules]
        if not members:
            return "{}"
        pointers = ", ".join(f"&kRule{number}" for number in members)
        lists.append(f"constexpr const Rule* kList{len(lists)}[] = {{{pointers}}};\n")
        return f"kList{len(lists) - 1}"

    rows = [
        f'    {{"{each.c_name}", "{" ".join(data_tensors(each.parameters))}", '
        f"{span(each.rules)}}},\n"
        for each in sorted(operators, key=lambda each: each.c_name)
    ]
    limits = [
        f'constexpr RuleSet k{name}{{"{name}", "dataType", {span(rules)}}};\n'
        for name, rules in runtime.items()
    ]
    pointers = ", ".join(f"&k{name}" for name in runtime)
    return "".join(
        [
            *(f"constexpr Rule kRule{number}{{{text}}};\n" for text, number in numbers.items()),
            *lists,
            *("constexpr RuleSet kOperatorRules[] = {\n", *rows, "};\n"),
            *limits,
            f"constexpr const RuleSet* kRuntimeRules[] = {{{pointers}}};\n",
        ]
    )


def runtime_rule_names(runtime: dict[str, tuple[Rule, ...]]) -> str:
    return "".join(f"extern const RuleSet k{name};\n" for name in runtime)
