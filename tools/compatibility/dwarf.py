"""C types, from an object file's debugging information, spelt alike for every compiler."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from .programs import output

_ENTRY = re.compile(r" *<(\d+)><(\w+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)")
# Before the value, readelf may name its form and where a string is kept.
_ATTRIBUTE = re.compile(r" *<\w+> +DW_AT_(\w+) *: (?:\([^)]*\):? )*(.*)")
_KEYWORDS = {"structure_type": "struct", "union_type": "union", "enumeration_type": "enum"}
_QUALIFIERS = {"const_type": "const", "volatile_type": "volatile", "restrict_type": "restrict"}


@dataclass(eq=False)
class Entry:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Entry"] = field(default_factory=list)
    type: "Entry | None" = None

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    @property
    def is_aggregate(self) -> bool:
        return self.tag in _KEYWORDS

    def number(self, attribute: str) -> int:
        return int(self.attributes.get(attribute, "0").split()[0], 0)

    def bit_offset(self) -> int:
        """Of a member. Clang counts a bit field's from the top of its storage unit."""
        start = 8 * self.number("data_member_location") + self.number("data_bit_offset")
        if "bit_offset" in self.attributes:
            start += 8 * self.number("byte_size") - self.number("bit_offset")
            start -= self.number("bit_size")
        return start


def file_scope(object_file: Path) -> list[Entry]:
    by_offset: dict[int, Entry] = {}
    open_entries: list[Entry] = []
    for line in output("readelf", "--debug-dump=info", object_file).splitlines():
        if match := _ATTRIBUTE.match(line):
            if open_entries:
                open_entries[-1].attributes[match[1]] = match[2].strip()
        elif match := _ENTRY.match(line):
            entry = by_offset[int(match[2], 16)] = Entry(match[3])
            open_entries[int(match[1]) :] = [entry]
            if len(open_entries) > 1:
                open_entries[-2].children.append(entry)
    for entry in by_offset.values():
        if reference := re.match(r"<(\w+)>", entry.attributes.get("type", "")):
            entry.type = by_offset[int(reference[1], 16)]
    return open_entries[0].children


def unqualified(entry: Entry | None) -> Entry | None:
    return unqualified(entry.type) if entry and entry.tag in _QUALIFIERS else entry


def spell(entry: Entry | None, parameter_names: list[str] | None = None) -> str:
    """Much as C does, but with every suffix after what it applies to: `void(int)*`."""
    if entry is None:
        return "void"
    if entry.tag == "base_type":
        # GCC's "long unsigned int" is Clang's "unsigned long".
        words = sorted(entry.name.split(), key=lambda word: not word.endswith("signed"))
        return re.sub(r"(long|short) int", r"\1", " ".join(words))
    if entry.is_aggregate:
        return f"{_KEYWORDS[entry.tag]} {entry.name}".strip()
    if entry.tag == "typedef":
        return entry.name
    if entry.tag == "subroutine_type":
        return f"{spell(entry.type)}({_parameters(entry, parameter_names or [])})"
    inner = spell(entry.type)
    if entry.tag == "pointer_type":
        return inner + "*"
    if entry.tag == "array_type":
        return inner + "".join(f"[{_length(each)}]" for each in entry.children)
    qualifier = _QUALIFIERS[entry.tag]
    if inner.startswith(qualifier) and inner.endswith("]"):
        return inner  # GCC qualifies an array as well as its elements.
    return f"{inner} {qualifier}" if inner.endswith("*") else f"{qualifier} {inner}"


def _parameters(function: Entry, names: list[str]) -> str:
    spelt = []
    for position, parameter in enumerate(function.children):
        if parameter.tag == "unspecified_parameters":
            spelt.append("...")
        else:
            spelt.append(" ".join([spell(unqualified(parameter.type)), *names[position:][:1]]))
    return ", ".join(each.strip() for each in spelt)


def _length(subrange: Entry) -> int | str:
    if "upper_bound" in subrange.attributes:
        return subrange.number("upper_bound") + 1
    return subrange.number("count") if "count" in subrange.attributes else ""
