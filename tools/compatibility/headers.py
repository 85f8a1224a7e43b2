"""The headers' names, and what the compiler makes of their declarations. Nothing is run."""

import re
from pathlib import Path

from . import dwarf
from .dwarf import Entry, spell, unqualified
from .facts import Facts
from .preprocessed import Preprocessed
from .programs import c_compiler, output

_TYPE, _VALUE = "type_of_", "value_of_"
_NO_INTEGER = re.compile(r'["{.]|\* *\)|__attribute__')
_FOR_CPP = re.compile(r"^# *if.*__cplusplus.*\n((?:.*\n)*?)# *endif", re.MULTILINE)
_LINKAGE = ('extern "C" {', "}")


def collect(tree: Path, scratch: Path) -> Facts:
    return _Headers((tree / "include").resolve(), scratch).facts


class _Headers:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.facts = Facts(implied=self._through_includes)
        self._root, self._scratch = root, scratch
        self._complete_types: dict[str, str] = {}
        self._headers = sorted(str(path.relative_to(root)) for path in root.rglob("*.h"))
        self._text = Preprocessed(self._compile("", "-E", "-dD", "-dI"), root)
        for header in self._headers:
            self.facts.add(header)
            for included in self._text.includes[header]:
                self.facts.add(f"{header}: includes {included}")
            for line in _lines_for_cpp((root / header).read_text()):
                self.facts.add(f"{header}: for C++, {line.replace(' = ', '=')}")

        self._add_macros()
        types = self._probe([f"__typeof__({n})* {_TYPE}{n};" for n in self._text.outer_names])
        for entry in types:
            if entry.name in self._text.header_of and entry.tag == "typedef":
                self._add_typedef(entry)
            elif entry.name in self._text.header_of and entry.is_aggregate:
                self._add_aggregate(entry, spell(entry), entry.name)
            if entry.tag == "enumeration_type":
                self._add_enumerators(entry, types)
        self._add_functions_and_objects(types)
        self._add_alignments()

    def _compile(self, source: str, *options: str | Path) -> str:
        includes = "".join(f"#include <{header}>\n" for header in self._headers)
        (file := self._scratch / "probe.c").write_text(includes + source)
        # From C23 on, `bool` and `f()` mean something else.
        standard = [] if "c++" in options else ["-std=gnu11"]
        return output(*c_compiler(), *standard, f"-I{self._root}", "-w", *options, file)

    def _probe(self, lines: list[str], *options: str) -> list[Entry]:
        options += ("-gdwarf-4", "-fno-eliminate-unused-debug-types", "-c", "-o")
        self._compile("\n".join(lines), *options, self._scratch / "probe.o")
        return dwarf.file_scope(self._scratch / "probe.o")

    def _add(self, name: str, subject: str, value: object) -> None:
        self.facts.add(f"{self._text.header_of[name]}: {subject}", value)

    def _through_includes(self, subject: str) -> str | None:
        """A declaration may move to a header that its old one includes."""
        header, _, rest = subject.partition(": ")
        subjects = (f"{each}: {rest}" for each in self._text.reached_from(header))
        return next((self.facts.stated[s] for s in subjects if s in self.facts.stated), None)

    def _evaluate(self, names: list[str]) -> dict[str, str]:
        """The type and the value of each integer constant."""
        # An enumerator holds 32 bits for every compiler alike, so a value takes two.
        lines = [
            f"__typeof__(({name}) + 0)* {_TYPE}{name};"
            f"enum {{ {_VALUE}high_{name} = (int)((long long)({name}) >> 32) }};"
            f"enum {{ {_VALUE}low_{name} = (int)({name}) }};"
            for name in names
        ]
        entries = self._probe(lines)
        types = _probed_types(entries)
        halves = {e.name: e.number("const_value") % 2**32 for x in entries for e in x.children}
        values = {}
        for name in names:
            kind = spell(_resolved(types[name]))
            bits = halves[f"{_VALUE}high_{name}"] << 32 | halves[f"{_VALUE}low_{name}"]
            is_negative = bits >= 2**63 and not kind.startswith("unsigned")
            values[name] = f"{kind} {bits - 2**64 * is_negative}"
        return values

    def _add_macros(self) -> None:
        # One with no body is an include guard.
        macros = {name: parts for name, parts in self._text.macros.items() if parts[1]}
        plain = [name for name, (parameters, _) in macros.items() if not parameters]
        expanded = self._compile("".join(f"@ {name}\n" for name in plain), "-E", "-P")
        bodies = dict(zip(plain, expanded.split("@")[-len(plain) :], strict=True))
        values = self._evaluate([name for name in plain if not _NO_INTEGER.search(bodies[name])])
        for name, (parameters, body) in macros.items():
            self._add(name, f"macro {name}", values.get(name, f"{parameters} {body}".strip()))

    def _add_typedef(self, entry: Entry) -> None:
        self._add(entry.name, f"type {entry.name}", spell(entry.type))
        if entry.type and entry.type.is_aggregate and not entry.type.name:
            self._add_aggregate(entry.type, entry.name, entry.name)

    def _add_aggregate(self, entry: Entry, label: str, name: str) -> None:
        if "byte_size" in entry.attributes:
            self._add(name, f"size of {label}", entry.number("byte_size"))
            if entry.tag != "enumeration_type":
                self._complete_types[label] = name
        self._add_members(entry, label, name, 0)

    def _add_alignments(self) -> None:
        labels = {f"{_VALUE}{i}": label for i, label in enumerate(self._complete_types)}
        lines = [f"enum {{ {probe} = _Alignof({label}) }};" for probe, label in labels.items()]
        for each in (child for entry in self._probe(lines) for child in entry.children):
            if label := labels.get(each.name):
                name = self._complete_types[label]
                self._add(name, f"alignment of {label}", each.number("const_value"))

    def _add_members(self, entry: Entry, label: str, name: str, start: int) -> None:
        for member in (each for each in entry.children if each.tag == "member"):
            offset = start + member.bit_offset()
            path = f"{label}.{member.name}" if member.name else label
            place = f"at byte {offset // 8}"
            if "bit_size" in member.attributes:
                place = f"in {member.number('bit_size')} bits from bit {offset}"
            if member.name:
                self._add(name, f"member {path}", f"{spell(member.type)} {place}")
            inner = member.type
            while inner and inner.tag != "typedef" and not inner.is_aggregate:
                inner = inner.type
            if inner and not inner.name:
                self._add_members(inner, path, name, offset)

    def _add_enumerators(self, entry: Entry, scope: list[Entry]) -> None:
        aliases = (each.name for each in scope if each.tag == "typedef" and each.type is entry)
        label = next(aliases, spell(entry))
        for each in entry.children:
            if each.name in self._text.header_of:
                value = each.number("const_value")
                self._add(each.name, f"enumerator {each.name}", f"{label} {value}")

    def _add_functions_and_objects(self, scope: list[Entry]) -> None:
        typedefs = {entry.name for entry in scope if entry.tag == "typedef"}
        types = {name: each for name, each in _probed_types(scope).items() if name not in typedefs}
        functions = {name for name, each in types.items() if each.tag == "subroutine_type"}
        with_c_linkage = self._undefined_in_cpp(sorted(functions))
        for name in functions:
            linkage = "" if name in with_c_linkage else 'not extern "C": '
            prototype = spell(types[name], self._text.outer_names[name])
            self._add(name, f"function {name}", linkage + prototype)
        objects = [name for name in types if name not in functions]
        integers = [name for name in objects if _resolved(types[name]).tag == "base_type"]
        values = self._evaluate_objects(integers)
        for name in objects:
            self._add(
                name, f"object {name}", f"{spell(types[name])} {values.get(name, '')}".strip()
            )

    def _evaluate_objects(self, names: list[str]) -> dict[str, int]:
        """To C, unlike C++, `static const int kName = 1` is no constant."""
        if not names:
            return {}
        lines = [f"enum Of{n} {{ {_VALUE}{n} = (long long){n} }} use_{n};" for n in names]
        found = {e.name: e for x in self._probe(lines, "-x", "c++") for e in x.children}
        return {name: found[_VALUE + name].number("const_value") for name in names}

    def _undefined_in_cpp(self, functions: list[str]) -> set[str]:
        source = f"void* all[] = {{{', '.join(f'(void*){name}' for name in functions)}}};"
        self._compile(source, "-x", "c++", "-c", "-o", self._scratch / "probe.o")
        return set(output("readelf", "--wide", "--symbols", self._scratch / "probe.o").split())


def _lines_for_cpp(header: str) -> list[str]:
    """The probes are C, so what only C++ sees is held to its spelling."""
    lines = "".join(_FOR_CPP.findall(header)).splitlines()
    plain = (" ".join(line.partition("//")[0].split()) for line in lines)
    return [line for line in plain if line and line not in _LINKAGE]


def _probed_types(scope: list[Entry]) -> dict[str, Entry]:
    """What each variable `T* type_of_NAME` points to."""
    return {
        entry.name.removeprefix(_TYPE): entry.type.type
        for entry in scope
        if entry.name.startswith(_TYPE) and entry.type and entry.type.type
    }


def _resolved(entry: Entry) -> Entry:
    entry = unqualified(entry) or entry
    return _resolved(entry.type) if entry.tag == "typedef" and entry.type else entry
