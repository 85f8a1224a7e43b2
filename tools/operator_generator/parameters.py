"""One parameter of an operator, such as "in self: floats" or "int64_t dim"."""

import re
from dataclasses import dataclass

from .dtypes import DTypes, parse_dtypes

_NUMBERS = ("bool", "int8_t", "int", "int32_t", "int64_t", "uint64_t", "float", "double")
# Kind -> its C type, and its name in `foothill ops`.
_KINDS = {
    "in": ("const aclTensor*", "tensor"),
    "out": ("aclTensor*", "tensor"),
    "inout": ("aclTensor*", "tensor"),
    "in[]": ("const aclTensorList*", "tensor-list"),
    "out[]": ("aclTensorList*", "tensor-list"),
    "inout[]": ("aclTensorList*", "tensor-list"),
    "scalar": ("const aclScalar*", "scalar"),
    "scalar[]": ("const aclScalarList*", "scalar-list"),
    "int[]": ("const aclIntArray*", "int-array"),
    "bool[]": ("const aclBoolArray*", "bool-array"),
    "float[]": ("const aclFloatArray*", "float-array"),
    "dtype": ("aclDataType", "dtype"),
    "string": ("char*", "text"),
} | {number: (number, "number") for number in _NUMBERS}
# Modifier -> the kinds that it applies to.
_MODIFIERS = {
    "const": ("out", "inout", "out[]", "inout[]", "string"),
    "dynamic": ("out",),
    "any-rank": ("in",),
    "nullable": ("in", "out", "inout", "in[]"),
    "ignored": tuple(_KINDS),
    "unsupported": tuple(_KINDS),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    modifiers: frozenset[str] = frozenset()
    dtypes: DTypes = frozenset()

    @classmethod
    def parse(cls, text: str) -> "Parameter":
        match = re.fullmatch(r"((?:\S+ )*?)(\S+) (\w+)(?:: ?(.+))?", text)
        if match is None or match[2] not in _KINDS:
            raise ValueError(f'{text!r} must be "KIND NAME" with a kind among {", ".join(_KINDS)}')
        modifiers = frozenset(match[1].split())
        parameter = cls(match[3], match[2], modifiers, parse_dtypes(match[4] or ""))
        for modifier in modifiers:
            if parameter.kind not in _MODIFIERS.get(modifier, ()):
                raise ValueError(f"{modifier!r} is no modifier of {parameter.kind!r}, in {text!r}")
        if "nullable" in modifiers and parameter.kind != "in[]" and not parameter.is_optional:
            raise ValueError(f"{text!r} is nullable, so its name must end in Optional")
        if bool(parameter.dtypes) != (parameter.has_dtype and parameter.is_used):
            wanted = "take no dtypes" if parameter.dtypes else 'end in dtypes, such as ": floats"'
            raise ValueError(f"{text!r} must {wanted}")
        return parameter

    @property
    def c_type(self) -> str:
        return "const " * ("const" in self.modifiers) + _KINDS[self.kind][0]

    @property
    def listed_kind(self) -> str:
        return _KINDS[self.kind][1]

    @property
    def has_dtype(self) -> bool:
        return self.listed_kind.startswith(("tensor", "scalar"))

    @property
    def is_pointer(self) -> bool:
        return self.c_type.endswith("*")

    @property
    def is_optional(self) -> bool:
        return self.name.endswith("Optional")

    @property
    def is_formula_operand(self) -> bool:
        return self.kind.removesuffix("[]") in ("in", "scalar") and not self.is_optional

    @property
    def use(self) -> str:
        """Why the planner does not get the parameter, if it does not."""
        return "".join(self.modifiers & {"ignored", "unsupported"})

    @property
    def is_used(self) -> bool:
        return not self.use
