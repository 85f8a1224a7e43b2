"""Lists that C++ code includes."""

import re
from pathlib import Path

from . import dtypes
from .declarations import Operator


def operator_table(operators: list[Operator]) -> str:
    """For src/cli/operators.cpp."""
    arrays, rows = [], []
    for operator in sorted(operators, key=lambda each: each.c_name):
        parameters = ", ".join(
            f'{{"{each.name}", "{each.listed_kind}", "{each.use}", {dtypes.cpp_set(each.dtypes)}}}'
            for each in operator.parameters
        )
        arrays.append(f"constexpr Parameter kOf{operator.name}[] = {{{parameters}}};\n")
        rows.append(
            f'    {{"{operator.c_name}", "aclnnop/{operator.header}", kOf{operator.name}, '
            f'"{operator.cuda}"}},\n'
        )
    return "".join([*arrays, "constexpr Operator kOperators[] = {\n", *rows, "};\n"])


def missing_operators(wanted: Path, operators: list[Operator]) -> str:
    """For src/missing_operators/refusals.cpp."""
    names = re.findall(r"^\w+", wanted.read_text(encoding="utf-8"), re.MULTILINE)
    declared = {operator.c_name for operator in operators}
    return "".join(f"MISSING({name})\n" for name in names if name not in declared)


def formula_list(folder: Path) -> str:
    """For src/math/formula_list.h."""
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.h")))
    names = re.findall(r"^struct (\w+)\s*:\s*(?:Signature|Predicate)<", text, re.MULTILINE)
    return "#define FOOTHILL_FORMULAS(X)" + "".join(f" \\\n  X({name})" for name in names) + "\n"
