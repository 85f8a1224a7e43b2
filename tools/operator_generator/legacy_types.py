"""The legacy operator types, written against src/bindings/aclop/call.h."""

import re
import textwrap
from pathlib import Path

from . import dtypes
from .declarations import Operator, blaming, read_toml, split_arguments
from .parameters import Parameter

# The fused operators' families have no legacy types, and would only slow the compiler.
_FAMILIES = (
    "elementwise",
    "indexing",
    "linalg",
    "loss",
    "matmul",
    "movement",
    "normalization",
    "optimizer",
    "random",
    "reduction",
    "windows",
)

_PLANNED = """\
// Generated. Each operator's planner, behind the checks of its declared dtypes.
#pragma once

#include "ops/elementwise/foreach.h"
{includes}
namespace foothill::ops::planned {{

inline void require_dtypes(const Tensor& tensor, DTypeSet dtypes) {{
  require_dtype(tensor, dtypes);
}}
inline void require_dtypes(const MaybeTensor& tensor, DTypeSet dtypes) {{
  if (tensor) require_dtype(*tensor, dtypes);
}}
inline void require_dtypes(const Tensors& list, DTypeSet dtypes) {{
  for (const Tensor& tensor : list) require_dtype(tensor, dtypes);
}}
inline void require_dtypes(const MaybeTensors& list, DTypeSet dtypes) {{
  if (list) require_dtypes(*list, dtypes);
}}
// A member of shape [0] stands for none.
inline void require_present_dtypes(const Tensors& list, DTypeSet dtypes) {{
  for (const Tensor& tensor : list) {{
    if (tensor.shape() != Dims{{0}}) require_dtype(tensor, dtypes);
  }}
}}
{functions}
}}  // namespace foothill::ops::planned
"""

_TABLE = """\
// Generated from src/bindings/aclop/types.toml.
#include "bindings/aclop/types.h"
#include "planned.h"

namespace foothill::aclop {{

std::span<const Type> types() {{
  static constexpr Type kTypes[] = {{
{rows}  }};
  return kTypes;
}}

}}  // namespace foothill::aclop
"""

# Kind -> the planner's type, and the method of Value that gives it.
_CONVERSIONS = {
    "tensor": ("const Tensor&", "tensor"),
    "tensor-list": ("const Tensors&", "tensors"),
    "scalar": ("const Tensor&", "scalar"),
    "scalar-list": ("const Tensors&", "tensors"),
    "int-array": ("const Dims&", "integers"),
    "bool-array": ("const Dims&", "integers"),
    "float-array": ("const std::vector<float>&", "floats"),
    "dtype": ("DType", "dtype"),
    "text": ("std::string_view", "text"),
}


def _conversion(parameter: Parameter) -> tuple[str, str]:
    if parameter.listed_kind == "number":
        method = {"bool": "flag", "float": "real", "double": "real"}.get(parameter.kind, "integer")
        return parameter.kind, method
    if "dynamic" in parameter.modifiers:
        return "DynamicTensor&", "dynamic"
    cpp_type, method = _CONVERSIONS[parameter.listed_kind]
    if parameter.is_optional:
        return (
            f"const std::optional<{cpp_type.removeprefix('const ').rstrip('&')}>&",
            f"maybe_{method}",
        )
    return cpp_type, method


def _used(operator: Operator) -> list[Parameter]:
    return [each for each in operator.parameters if each.is_used]


def _dtype_check(parameter: Parameter) -> str:
    has_gaps = "nullable" in parameter.modifiers and _conversion(parameter)[1] == "tensors"
    return "require_present_dtypes" if has_gaps else "require_dtypes"


def _planned(operator: Operator) -> str:
    parameters = "".join(
        f", [[maybe_unused]] {_conversion(each)[0]} {each.name}" for each in _used(operator)
    )
    checks = "".join(
        f"  {_dtype_check(each)}({each.name}, {dtypes.cpp_set(each.dtypes)});\n"
        for each in _used(operator)
        if each.has_dtype
    )
    call = f"{operator.function}({', '.join(['builder', *operator.arguments])})"
    # The prefix keeps the function from hiding a primitive of the operator's name.
    head = f"inline void of_{operator.name}(PlanBuilder builder{parameters})"
    return f"\n{head} {{\n{checks}  {call};\n}}\n"


def _available(operators: list[Operator]) -> dict[str, Operator]:
    return {
        each.name: each
        for each in operators
        if each.family in _FAMILIES and not each.name.startswith("Foreach")
    }


def planned_header(operators: list[Operator]) -> str:
    return _PLANNED.format(
        includes="".join(f'#include "ops/{family}/planners.h"\n' for family in _FAMILIES),
        functions="".join(map(_planned, _available(operators).values())),
    )


def _expression(text: str) -> str:
    text = re.sub(r"\bx(\d+)\.\.\.", r"call.inputs_from(\1)", text)
    text = re.sub(r"\bx(\d+)\b", r"call.input(\1)", text)
    text = re.sub(r"\by(\d+)\b", r"call.output(\1)", text)
    text = re.sub(r"'(\w*)'", r'"\1"', text)
    text = re.sub(r"@(\w+)=([-\w.\"]+)", r'call.attribute("\1", \2)', text)
    return re.sub(r"@(\w+)", r'call.attribute("\1")', text)


def _statement(text: str, operators: dict[str, Operator]) -> str:
    name, _, rest = text.partition("(")
    arguments = [_expression(each) for each in split_arguments(rest.removesuffix(")")) if each]
    if name[0].islower():
        return f"{name}({', '.join(['call', *arguments])});"
    if name not in operators:
        raise ValueError(f"{name} is no operator of the families {', '.join(_FAMILIES)}")
    parameters = _used(operators[name])
    if len(parameters) != len(arguments):
        raise ValueError(f"{name} takes {', '.join(each.name for each in parameters)}")
    # In statements of their own, since the order of a call's arguments is open.
    values = "".join(
        f"auto c_{each.name} = Value({argument}).{_conversion(each)[1]}(); "
        for each, argument in zip(parameters, arguments, strict=True)
    )
    names = "".join(f", c_{each.name}" for each in parameters)
    return f"{{ {values}ops::planned::of_{name}(call.builder(){names}); }}"


def load(path: Path, operators: list[Operator]) -> dict[str, str]:
    """The C++ statements of each type. Exits with a message if a declaration is wrong."""
    available, types = _available(operators), {}
    for names, text in read_toml(path).items():
        for name in names.split():
            with blaming(f"{path}: {name}"):
                statements = " ".join(text.replace("$", name).split()).split(";")
                types[name] = " ".join(_statement(each.strip(), available) for each in statements)
    return dict(sorted(types.items()))


def type_table(types: dict[str, str]) -> str:
    rows = (f'      {{"{name}", [](Call& call) {{ {body} }}}},\n' for name, body in types.items())
    return _TABLE.format(rows="".join(rows))


def reference_section(types: dict[str, str]) -> str:
    text = f"[The legacy interface](legacy.md) has these {len(types)} types: {', '.join(types)}."
    return f"\n## Legacy operator types\n\n{textwrap.fill(text, 100)}\n"
