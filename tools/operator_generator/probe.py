"""Assembles chip_probe.cpp: the driver, and a table of one sample call for each operator.

The head of src/probe/samples.txt describes the format of the samples.
"""

import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from .declarations import Operator
from .dtypes import FULL_NAMES, GROUPS
from .parameters import Parameter

FOLDER = Path(__file__).resolve().parents[2] / "src/probe"

# In the order of kDTypes in driver.cpp.
TRIED = tuple(dtype for dtype in FULL_NAMES if dtype in GROUPS["any"])
_INTEGERS = ("bool", *GROUPS["signed"], *GROUPS["unsigned"])
_REAL_PARTS = {"c64": "f32", "c128": "f64"}
# The name of a rule -> an argument's dtype by the tried one, where the two differ.
_RULES: dict[str, dict[str, str]] = {
    "tried": {},
    "float": dict.fromkeys(_INTEGERS, "f32"),
    "sum": dict.fromkeys(_INTEGERS, "i64"),
    "real": _REAL_PARTS,
    "angle": dict.fromkeys(_INTEGERS, "f32") | _REAL_PARTS,
    "complex": dict.fromkeys(TRIED, "c64") | {"f64": "c128", "c128": "c128"},
    "stats": {"f16": "f32", "bf16": "f32"},
    "python": dict.fromkeys(TRIED, "f64") | dict.fromkeys(_INTEGERS, "i64") | {"bool": "bool"},
} | {dtype: dict.fromkeys(TRIED, dtype) for dtype in TRIED}

_NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
_SHAPE = r"\[(?:\d+(?:,\d+)*)?\]"
_DATA = re.compile(rf"([a-z]\w*)?((?:{_SHAPE})*)(?:\{{({_NUMBER}(?:,{_NUMBER})*)\}})?")
_DEFAULTS = "default"
_OTHER_TENSORS = "*"

Sample = dict[str, str]
"""The text of each argument, by the parameter's name."""


@dataclass(frozen=True)
class Argument:
    """Mirrors Argument of driver.cpp."""

    name: str
    kind: str
    values: str = ""
    shapes: str = ""
    rule: str = "tried"

    def dtype(self, tried: str) -> str:
        return _RULES[self.rule].get(tried, tried)

    def initializer(self) -> str:
        strings = f'"{self.values}", "{self.shapes}"'
        return f'{{"{self.name}", {self.kind}, {strings}, {_rule_constant(self.rule)}}}'


def _rule_constant(rule: str) -> str:
    return f"kRule{rule.capitalize()}"


def parse_samples(text: str) -> dict[str, Sample]:
    samples: dict[str, Sample] = {}
    for line in re.sub(r"\n +", " ", re.sub(r"#.*", "", text)).splitlines():
        names, colon, rest = line.partition(":")
        pairs = [word.partition("=") for word in rest.split()]
        if line.strip() and not (colon and pairs and all(value for _, _, value in pairs)):
            raise ValueError(f'{line!r} must be "OPERATOR...: NAME=VALUE..."')
        for name in names.split():
            if name in samples:
                raise ValueError(f"{name} has two samples")
            samples[name] = {key: value for key, _, value in pairs}
    return samples


def load_samples() -> dict[str, Sample]:
    paths = [FOLDER / "samples.txt", *sorted(FOLDER.parent.glob("ops/*/samples.txt"))]
    return parse_samples("\n".join(path.read_text(encoding="utf-8-sig") for path in paths))


def _sample_of(operator: Operator, samples: dict[str, Sample]) -> Sample:
    """Its own line, or else that of the operator whose in-place or Foreach form it is."""
    if (own := samples.get(operator.name)) is not None:
        if unknown := own.keys() - {_OTHER_TENSORS, *(each.name for each in operator.parameters)}:
            raise ValueError(f"it has no parameter {min(unknown)!r}")
        return own
    base = samples.get(re.sub(r"^(Inplace|Foreach)", "", operator.name), {})
    return base | {name: base["self"] for name in ("selfRef", "x") if "self" in base}


def _default_rule(operator: Operator, parameter: Parameter) -> str:
    """What the declaration implies: indices and masks are fixed, and sin gives floats."""
    dtypes = parameter.dtypes
    if len(dtypes) == 1:
        return min(dtypes)
    if dtypes == {"i32", "i64"}:
        return "i64"
    if dtypes == {"bool", "u8"}:
        return "bool"
    first = next(each for each in operator.parameters if each.listed_kind.startswith("tensor"))
    is_float_output = parameter.kind.startswith("out") and dtypes.isdisjoint(_INTEGERS)
    return "float" if is_float_output and "i32" in first.dtypes else "tried"


def _split_data(text: str) -> tuple[str, str, str]:
    """The rule, the shapes and the values of "i64[2,4]{0,1}". Each may be missing."""
    match = _DATA.fullmatch(text)
    if match is None or (match[1] and match[1] not in _RULES):
        raise ValueError(f"{text!r} must be like i64[2,4]{{0,1}}; dtypes are {', '.join(_RULES)}")
    return match[1] or "", match[2], (match[3] or "").replace(",", " ")


def _tensor(operator: Operator, parameter: Parameter, text: str, others: str) -> Argument:
    is_list = parameter.kind.endswith("[]")
    rule, shapes, values = _split_data(text)
    usual_rule, shape, _ = _split_data(others)
    rule = rule or usual_rule or _default_rule(operator, parameter)
    members = re.findall(r"\[(.*?)\]", shapes or shape * (2 if is_list else 1))
    if len(members) != 1 and not is_list:
        raise ValueError(f"{parameter.name} must have one shape")
    return Argument(
        parameter.name,
        "kTensors" if is_list else "kTensor",
        values or ("0" if rule in ("i32", "i64") else "1"),
        ";".join(members).replace(",", " "),
        rule,
    )


def _scalar(parameter: Parameter, text: str) -> Argument:
    is_list = parameter.kind.endswith("[]")
    if re.fullmatch(_NUMBER, text):
        text = f"{'f64' if '.' in text else ''}{{{text}}}"
    rule, _, values = _split_data(text)
    kind, ones = ("kScalars", "1 1") if is_list else ("kScalar", "1")
    return Argument(parameter.name, kind, values or ones, rule=rule or "python")


def _attribute(parameter: Parameter, text: str) -> Argument:
    name = parameter.name
    if parameter.kind == "dtype":
        return Argument(name, "kDType", rule=_split_data(text)[0] or "tried")
    if parameter.kind == "string":
        kind, pattern, example = "kString", r"\w+", "a word"
    elif parameter.kind == "float[]":
        kind, pattern, example = "kFloats", rf"{_NUMBER}(,{_NUMBER})*", "a list such as 1,0.5"
    elif parameter.is_pointer:
        kind = "kInts" if parameter.kind == "int[]" else "kBools"
        pattern, example = r"-?\d+(,-?\d+)*|empty", "a list such as 2,2"
    else:
        kind = "kCubeMathType" if name == "cubeMathType" else "kNumber"
        pattern, example, text = _NUMBER, "a number", text or "0"
    if not re.fullmatch(pattern, text):
        raise ValueError(f"its sample must give {name} {example}")
    return Argument(name, kind, "" if text == "empty" else text.replace(",", " "))


def sample_arguments(operator: Operator, samples: dict[str, Sample]) -> list[Argument]:
    sample, defaults = _sample_of(operator, samples), samples[_DEFAULTS]
    others = (defaults | sample)[_OTHER_TENSORS]
    arguments = []
    for parameter in operator.parameters:
        is_tensor = parameter.listed_kind.startswith("tensor")
        text = sample.get(parameter.name, "" if is_tensor else defaults.get(parameter.name, ""))
        if parameter.use == "unsupported":
            text = "null" if parameter.is_pointer else "0"
        if text == "null":
            arguments.append(Argument(parameter.name, "kNull"))
        elif is_tensor:
            arguments.append(_tensor(operator, parameter, text, others))
        elif parameter.has_dtype:
            arguments.append(_scalar(parameter, text))
        else:
            arguments.append(_attribute(parameter, text))
    # A parameter named dtype is the dtype of out.
    out = next((each for each in arguments if each.name == "out"), None)
    if out is not None:
        arguments = [
            replace(each, rule=out.rule) if each.name == "dtype" else each for each in arguments
        ]
    reported = [each for each in arguments if each.kind in ("kTensor", "kTensors", "kDType")]
    if all(each.rule != "tried" for each in reported):
        raise ValueError("its sample must give the tried dtype to a tensor")
    return arguments


def _passed_type(parameter: Parameter) -> str:
    """A double converts to no enum, and int is passed as aclDataType is."""
    return "int" if parameter.kind == "dtype" else parameter.c_type


def operator_table(operators: list[Operator], samples: dict[str, Sample]) -> str:
    lines = []
    for rule, changes in _RULES.items():
        letters = "".join(chr(ord("a") + TRIED.index(changes.get(each, each))) for each in TRIED)
        lines.append(f'constexpr char {_rule_constant(rule)}[] = "{letters}";')
    callers: dict[str, str] = {}
    rows = []
    for operator in sorted(operators, key=lambda each: each.c_name):
        try:
            arguments = sample_arguments(operator, samples)
        except ValueError as error:
            raise ValueError(f"{operator.name}: {error}") from None
        prototype = ", ".join(map(_passed_type, operator.parameters))
        if prototype not in callers:
            callers[prototype] = f"kCall{len(callers)}"
            lines.append(f"constexpr Caller {callers[prototype]} = call<{prototype}>;")
        array = f"kSample{operator.name}"
        initializers = ", ".join(each.initializer() for each in arguments)
        lines.append(f"constexpr Argument {array}[] = {{{initializers}}};")
        rows.append(f'{{"{operator.c_name}", {callers[prototype]}, {array}, {len(arguments)}}},')
    return "\n".join(
        [
            "// Generated from the operators' declarations and samples.txt.",
            "namespace probe {",
            *lines,
            "constexpr Operator kOperators[] = {",
            *rows,
            "};",
            "std::vector<Operator> all_operators() {",
            "  return {std::begin(kOperators), std::end(kOperators)};",
            "}",
            "}  // namespace probe\n",
        ]
    )


def probe_source(operators: list[Operator]) -> str:
    """The text of chip_probe.cpp. Exits with a message if a sample is wrong or missing."""
    try:
        table = operator_table(operators, load_samples())
    except ValueError as error:
        sys.exit(f"src/ops/*/samples.txt: {error}")
    return (FOLDER / "driver.cpp").read_text(encoding="utf-8") + "\n" + table
