"""Reads prototypes, type aliases and integer constants from the public C headers."""

import re
from dataclasses import dataclass
from pathlib import Path

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DIRECTIVE = re.compile(r"^\s*#.*$", re.MULTILINE)
_INTEGER = r"(-?(?:0x[0-9A-Fa-f]+|\d+))U?"
_MACRO = re.compile(rf"^#define (\w+) {_INTEGER}\s*$", re.MULTILINE)
_STATUS = re.compile(rf"^FOOTHILL_STATUS\((\w+), {_INTEGER}\);", re.MULTILINE)
_ENUMERATOR = re.compile(rf"(\w+) = {_INTEGER}\s*[,}}]")
_ENUM = re.compile(r"typedef enum[^{;]*\{[^}]*\}\s*(\w+);")
_ALIAS = re.compile(r"typedef (\w+\*?) (\w+);")
_CALLBACK = re.compile(r"typedef \w+ \(\*(\w+)\)")
_FUNCTION = re.compile(r"ACL_FUNC_VISIBILITY\s+([^;(]+)\(([^;]*)\);")
_DECLARATOR = re.compile(r"(.*?)(\w+)", re.DOTALL)
_PHASE_ONE = re.compile(r"acl(?:nn)?(\w+)GetWorkspaceSize")


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    """Without `const` or spaces, such as `aclTensor*`."""


@dataclass(frozen=True)
class Prototype:
    name: str
    result: str
    parameters: tuple[Parameter, ...]


def _parse_declaration(text: str) -> Parameter:
    match = _DECLARATOR.fullmatch(text.strip())
    if match is None:
        raise ValueError(f"cannot parse the declaration {text!r}")
    return Parameter(name=match[2], type=re.sub(r"\bconst\b|\s", "", match[1]))


class Headers:
    """What the headers under one directory declare."""

    def __init__(self, directory: Path) -> None:
        self.functions: dict[str, Prototype] = {}
        self.constants: dict[str, int] = {}
        self.aliases: dict[str, str] = {}
        for path in sorted(directory.rglob("*.h")):
            self._parse(_COMMENT.sub("", path.read_text(encoding="utf-8")))
        if not self.functions:
            raise FileNotFoundError(f"no header under {directory} declares a function")

    @property
    def operators(self) -> list[str]:
        """Operator names, without the prefix `aclnn` or `acl`."""
        return [match[1] for name in self.functions if (match := _PHASE_ONE.fullmatch(name))]

    def c_name(self, operator: str) -> str:
        """Phase 2's name."""
        plain = f"acl{operator}"
        return plain if f"{plain}GetWorkspaceSize" in self.functions else f"aclnn{operator}"

    def operator_parameters(self, operator: str) -> tuple[Parameter, ...]:
        """Phase 1's parameters, less `workspaceSize` and `executor`."""
        return self.functions[f"{self.c_name(operator)}GetWorkspaceSize"].parameters[:-2]

    def _parse(self, text: str) -> None:
        for name, value in _MACRO.findall(text) + _STATUS.findall(text) + _ENUMERATOR.findall(text):
            self.constants[name] = int(value, 0)
        text = _DIRECTIVE.sub("", text)
        self.aliases.update({name: target for target, name in _ALIAS.findall(text)})
        self.aliases.update(dict.fromkeys(_ENUM.findall(text), "int"))
        self.aliases.update(dict.fromkeys(_CALLBACK.findall(text), "void*"))
        for head, parameter_list in _FUNCTION.findall(text):
            function = _parse_declaration(head)
            declared = [p for p in parameter_list.split(",") if p.strip() not in ("void", "...")]
            parameters = tuple(map(_parse_declaration, declared))
            self.functions[function.name] = Prototype(function.name, function.type, parameters)
