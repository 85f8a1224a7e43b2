"""The C entry points of a family, written against src/bindings/aclnn/call.h."""

import re
from collections.abc import Iterator

from . import dtypes
from .declarations import Operator
from .parameters import Parameter

_FILE = """\
// Generated from src/ops/{family}/operators.toml.
{headers}
#include "bindings/aclnn/call.h"
#include "ops/common/conditions.h"
#include "ops/elementwise/foreach.h"
#include "ops/{family}/planners.h"

using namespace foothill;
using namespace foothill::aclnn;
using namespace foothill::ops;
{operators}"""

_OPERATOR = """
aclnnStatus {name}GetWorkspaceSize(
    {parameters}, uint64_t* workspaceSize, aclOpExecutor** executor) {{
  return plan_call("{name}", {{workspaceSize, executor}}, {{{required}}}, [&](Call& call) {{
    {statements}
  }});
}}

aclnnStatus {name}(
    void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {{
  return launch_executor("{name}", workspace, workspaceSize, executor, stream);
}}
"""

_MAX_WORKSPACE = """
aclnnStatus {name}GetMaxWorkspaceSize(
    {parameters}, uint64_t* workspaceSize, aclOpExecutor** executor) {{
  return {name}GetWorkspaceSize({arguments}, workspaceSize, executor);
}}
"""

_DIRECTIONS = {"in": "kIn", "out": "kOut", "inout": "kInOut"}


def _c_name(parameter: Parameter) -> str:
    """The declared name is left for the value that the planner gets."""
    return parameter.name if parameter.listed_kind == "number" else f"c_{parameter.name}"


def _conversion(parameter: Parameter) -> str:
    """The expression that turns a C argument into the planner's."""
    given = f'"{parameter.name}", {_c_name(parameter)}'
    accepted = dtypes.cpp_set(parameter.dtypes)
    if "dynamic" in parameter.modifiers:
        return f"call.dynamic_output({given}, {accepted})"
    if "nullable" in parameter.modifiers and parameter.kind == "in[]":
        return f"call.nullable_tensors({given}, {accepted})"
    if direction := _DIRECTIONS.get(parameter.kind.removesuffix("[]")):
        method = "tensors" if parameter.kind.endswith("[]") else "tensor"
        rank = ", kMaxRank" * ("any-rank" in parameter.modifiers)
        return f"call.{method}({given}, Direction::{direction}, {accepted}{rank})"
    return {
        "scalar": f"to_scalar({given}, {accepted})",
        "scalar[]": f"to_scalars({given}, {accepted})",
        "int[]": f"to_dims({given})",
        "bool[]": f"to_flags({given})",
        "float[]": f"to_floats({given})",
        "dtype": f"to_dtype({given})",
        "string": f"std::string_view({_c_name(parameter)})",
    }[parameter.kind]


def _judgement(operator: Operator) -> str:
    dtype_parameters = (
        f'{{"{each.name}", {each.name}}}'
        for each in operator.parameters
        if each.kind == "dtype" and each.is_used
    )
    conditions = (
        re.sub(r"\bformat\((\w+)\)", r"format_of(c_\1)", rule.condition)
        for rule in operator.rules
        if rule.subject == "condition"
    )
    return f"call.judge({{{', '.join(dtype_parameters)}}}, {{{', '.join(conditions)}}})"


def _pointer(parameter: Parameter) -> str:
    """The C argument, or null if it stands for None."""
    name = _c_name(parameter)
    if "nullable" in parameter.modifiers and parameter.is_optional:
        return f'unless_none("{parameter.name}", {name})'
    return name


def _statements(operator: Operator) -> Iterator[str]:
    # The order of the tensors gives them their slots.
    for each in operator.parameters:
        if each.use == "unsupported":
            check = "require_null" if each.is_pointer else "require_zero"
            yield f'{check}("{each.name}", {_pointer(each)});'
        elif each.is_used and each.listed_kind != "number":
            value = _conversion(each)
            if each.is_optional:
                value = f"{_pointer(each)} != nullptr ? std::optional({value}) : std::nullopt"
            yield f"[[maybe_unused]] auto {each.name} = {value};"
    yield f"{operator.function}({', '.join(['call.builder()', *operator.arguments])});"
    # After the planner, so that a condition can rely on shapes that agree.
    yield f"if (are_calls_judged()) {_judgement(operator)};"
    for each in operator.parameters:
        if "dynamic" in each.modifiers:
            yield f"publish_size({each.name}, {_c_name(each)});"


def _define(operator: Operator) -> str:
    return (_OPERATOR + _MAX_WORKSPACE * operator.max_workspace).format(
        name=operator.c_name,
        arguments=", ".join(map(_c_name, operator.parameters)),
        parameters=", ".join(
            "[[maybe_unused]] " * (each.use == "ignored") + f"{each.c_type} {_c_name(each)}"
            for each in operator.parameters
        ),
        required=", ".join(
            f'{{"{each.name}", {_c_name(each)}}}'
            for each in operator.parameters
            if each.is_pointer and each.is_used and not each.is_optional
        ),
        statements="\n    ".join(_statements(operator)),
    )


def entry_points(family: str, operators: list[Operator]) -> str:
    headers = sorted({operator.header for operator in operators})
    return _FILE.format(
        family=family,
        headers="\n".join(f'#include "aclnnop/{header}"' for header in headers),
        operators="".join(map(_define, operators)),
    )
