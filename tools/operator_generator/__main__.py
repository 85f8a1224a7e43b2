"""Writes the generated code into a folder, or the reference into a file."""

import argparse
import re
from pathlib import Path

from . import chip_tables, legacy_types, reference, tables
from .declarations import Operator, SharedRules, load
from .entry_points import entry_points
from .headers import headers
from .probe import probe_source

SOURCES = Path(__file__).resolve().parents[2] / "src"


def generated_code(operators: list[Operator], built: list[Operator]) -> dict[str, str]:
    """The text of each file, by its path. Each layer of the build has a folder to include from."""
    files = {f"include/aclnnop/{name}": text for name, text in headers(operators).items()}
    for family in {operator.family for operator in built}:
        members = [operator for operator in built if operator.family == family]
        files[f"aclnn/{family}.cpp"] = entry_points(family, members)
    runtime = SharedRules.load(SOURCES / "ops/chips.toml").runtime
    types = legacy_types.load(SOURCES / "bindings/aclop/types.toml", operators)
    return files | {
        "aclop/planned.h": legacy_types.planned_header(operators),
        "aclop/types.cpp": legacy_types.type_table(types),
        "chips/rule_tables.inc": chip_tables.rule_tables(built, runtime),
        "chips/runtime_rule_names.inc": chip_tables.runtime_rule_names(runtime),
        "math/formula_names.inc": tables.formula_list(SOURCES / "math/formulas"),
        "probe/chip_probe.cpp": probe_source(built),
        "cli/operator_table.inc": tables.operator_table(built),
        "missing_operators/names.inc": tables.missing_operators(
            SOURCES / "missing_operators/wanted.txt", operators
        ),
    }


def write_changed(folder: Path, files: dict[str, str]) -> None:
    """Unchanged files keep their times, so that the build does not compile them again."""
    for path in folder.rglob("*.*"):
        if path.relative_to(folder).as_posix() not in files:
            path.unlink()
    for name, text in files.items():
        path = folder / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="operator_generator", description=__doc__)
    outputs = parser.add_mutually_exclusive_group(required=True)
    outputs.add_argument("--code", type=Path, metavar="FOLDER", help="its other files are deleted")
    outputs.add_argument("--reference", type=Path, metavar="FILE")
    parser.add_argument("--only", default=".*", help="a pattern for the operators to build")
    arguments = parser.parse_args()
    operators = load(SOURCES / "ops")
    if arguments.reference:
        types = legacy_types.load(SOURCES / "bindings/aclop/types.toml", operators)
        page = reference.page(operators) + legacy_types.reference_section(types)
        arguments.reference.write_text(page, encoding="utf-8")
    else:
        built = [each for each in operators if re.fullmatch(arguments.only, each.name)]
        write_changed(arguments.code, generated_code(operators, built))


if __name__ == "__main__":
    main()
