"""The one rule of includes that the build does not enforce."""

import graphlib
import re
from pathlib import Path

OPS = Path(__file__).parents[2] / "src/ops"


def test_families_of_operators_include_each_other_without_a_cycle():
    graph = {family.name: set() for family in OPS.iterdir()}
    for file in OPS.glob("*/*"):
        included = re.findall(r'#include "ops/(\w+)/', file.read_text(encoding="utf-8"))
        graph[file.parent.name] |= set(included) - {file.parent.name}
    assert next(graphlib.TopologicalSorter(graph).static_order()) == "common"
