"""The list of operators, docs/reference/operator-list.md."""

import itertools
import re

from . import dtypes
from .declarations import Operator
from .parameters import Parameter

_CUDA = {"native": "yes", "partly-staged": "partly", "staged": "no"}

_INTRODUCTION = """\
# List of operators

`make reference` writes this page from [the declarations](../development/declarations.md), so do not
edit it. It has all {count} operators, less their prefix `aclnn` (`acl` for Stft and Rfft1D).
[The rules](operators.md) have the details.

- **Arguments** are in the order of phase 1, less `workspaceSize` and `executor`. One with dtypes is
  a tensor unless it says otherwise. Each dtype is accepted in some call, but not in every mix. An
  unsupported argument must be null or 0.
- **Dtypes:** "signed" are i8 to i64, "unsigned" u8 to u64, "floats" f16, bf16, f32 and f64, and
  "complex" c64 and c128. "Real" are all of those but the complex ones, and bool; "any" adds them.
- **CUDA** says whether the operator runs natively [there](../cuda.md#kernels). With "partly",
  some of its steps or some of its calls are staged through the CPU, and with "no" all.
"""

_TABLE = """
## {family}

| Operator | Computes | Header in `aclnnop/` | Arguments | CUDA |
|---|---|---|---|---|
"""


def _describe(parameter: Parameter) -> str:
    kind = "" if parameter.listed_kind == "tensor" else parameter.listed_kind
    accepted = ", ".join(dtypes.words(parameter.dtypes)) or parameter.use
    return f"`{parameter.name}` " + ": ".join(filter(None, [kind, accepted]))


def _row(operator: Operator) -> str:
    cells = (
        f"`{operator.name}`",
        re.sub(r"[|*<\[]", r"\\\g<0>", operator.summary),
        f"`{operator.header}`",
        "; ".join(map(_describe, operator.parameters)),
        _CUDA[operator.cuda],
    )
    return f"| {' | '.join(cells)} |\n"


def page(operators: list[Operator]) -> str:
    ordered = sorted(operators, key=lambda each: (each.family, each.name))
    return _INTRODUCTION.format(count=len(operators)) + "".join(
        _TABLE.format(family=family.capitalize()) + "".join(map(_row, members))
        for family, members in itertools.groupby(ordered, lambda each: each.family)
    )
