"""Turns what `foothill ops --json` prints into the list of operators, docs/operator-list.md."""

import json
import re
import sys
from typing import Any

Entry = dict[str, Any]

SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
FLOATS = ("float16", "bfloat16", "float32", "float64")
COMPLEX = ("complex64", "complex128")
REAL = ("bool", *SIGNED, *UNSIGNED, *FLOATS)
# The larger ones first.
GROUPS = {
    "any": (*REAL, *COMPLEX),
    "real": REAL,
    "signed": SIGNED,
    "unsigned": UNSIGNED,
    "floats": FLOATS,
    "complex": COMPLEX,
}
CUDA = {"native": "yes", "partly-staged": "partly", "staged": "no"}

INTRODUCTION = """\
# List of operators

`make reference` writes this page from [`foothill ops`](command.md#ops), so do not edit it. It has
all {count} operators, less their prefix `aclnn`. [The rules](operators.md) say what they compute.

- **Arguments** are in the order of phase 1, less `workspaceSize` and `executor`. One with dtypes is
  a tensor unless it says otherwise. Each dtype is accepted in some call, but not in every mix.
- **Dtypes:** "signed" are i8 to i64, "unsigned" u8 to u64, "floats" f16, bf16, f32 and f64, and
  "complex" c64 and c128. "Real" are all of those but the complex ones, and bool; "any" adds them.
- **CUDA** says whether the operator runs natively [there](cuda.md#kernels). With "partly", some of
  its steps or some of its calls are staged through the CPU, and with "no" all. So is the last step
  of any call whose output overlaps itself.

| Operator | Header in `aclnnop/` | Arguments | CUDA |
|---|---|---|---|
"""


def short_name(dtype: str) -> str:
    return re.sub(r"^(bf|.)[a-z]*(?=\d)", r"\1", dtype)


def describe_dtypes(dtypes: list[str]) -> list[str]:
    groups, left = [], set(dtypes)
    for name, members in GROUPS.items():
        if left.issuperset(members):
            groups.append(name)
            left.difference_update(members)
    return groups + [short_name(dtype) for dtype in dtypes if dtype in left]


def describe_parameter(parameter: Entry) -> str:
    kind = [] if parameter["kind"] == "tensor" else [parameter["kind"]]
    dtypes = ", ".join(describe_dtypes(parameter.get("dtypes", [])))
    if "dtypes" in parameter and not dtypes:
        dtypes = "refused if given"
    return f"`{parameter['name']}` " + ": ".join(filter(None, [*kind, dtypes]))


def row(entry: Entry) -> str:
    cells = (
        f"`{entry['name'].removeprefix('aclnn')}`",
        f"`{entry['header'].removeprefix('aclnnop/')}`",
        "; ".join(map(describe_parameter, entry["parameters"])),
        CUDA[entry["backends"]["cuda"]],
    )
    return f"| {' | '.join(cells)} |\n"


def page(entries: list[Entry]) -> str:
    return INTRODUCTION.format(count=len(entries)) + "".join(map(row, entries))


if __name__ == "__main__":
    sys.stdout.write(page(json.load(sys.stdin)["operators"]))
