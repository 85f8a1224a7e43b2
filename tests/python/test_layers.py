"""The one rule of includes that the build does not enforce."""

import re
from pathlib import Path

OPS = Path(__file__).parents[2] / "src/ops"


def test_families_of_operators_share_only_what_is_common():
    includes = {
        (file.parent.name, family)
        for file in OPS.glob("*/*")
        for family in re.findall(r'#include "ops/(\w+)/', file.read_text(encoding="utf-8"))
    }
    assert {family for own, family in includes if family != own} == {"common"}
