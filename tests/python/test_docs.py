"""The manual's links, and its list of operators."""

import re
from pathlib import Path

import pytest

from operator_generator import declarations, legacy_types, reference

ROOT = Path(__file__).parents[2]
PAGES = [
    page for pattern in ("*.md", "docs/**/*.md", "tests/*/*.md") for page in ROOT.glob(pattern)
]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_list_of_operators_is_current():
    written = (ROOT / "docs/reference/operator-list.md").read_text(encoding="utf-8")
    operators = declarations.load(ROOT / "src/ops")
    types = legacy_types.load(ROOT / "src/bindings/aclop/types.toml", operators)
    current = reference.page(operators) + legacy_types.reference_section(types)
    assert written.splitlines() == current.splitlines(), "it is stale; run `make reference`"
