"""The dtypes that a declaration can name."""

# Short name -> the name in messages. In the order of the enum DType.
FULL_NAMES = {
    "bool": "bool",
    **{f"{kind[0]}{bits}": f"{kind}{bits}" for bits in (8, 16, 32, 64) for kind in ("uint", "int")},
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "c64": "complex64",
    "c128": "complex128",
    "i4": "int4",
}

_SIGNED = ("i8", "i16", "i32", "i64")
_UNSIGNED = ("u8", "u16", "u32", "u64")
_FLOATS = ("f16", "bf16", "f32", "f64")
_COMPLEX = ("c64", "c128")
_REAL = ("bool", *_SIGNED, *_UNSIGNED, *_FLOATS)
# The larger groups come first.
GROUPS = {
    "any": (*_REAL, *_COMPLEX),
    "real": _REAL,
    "signed": _SIGNED,
    "unsigned": _UNSIGNED,
    "floats": _FLOATS,
    "complex": _COMPLEX,
}

DTypes = frozenset[str]


def parse_dtypes(text: str) -> DTypes:
    """Reads words such as "floats i32"."""
    dtypes = frozenset(each for word in text.split() for each in GROUPS.get(word, (word,)))
    if unknown := sorted(dtypes - FULL_NAMES.keys()):
        raise ValueError(f"{unknown[0]!r} is no dtype; use {', '.join([*GROUPS, *FULL_NAMES])}")
    return dtypes


def words(dtypes: DTypes) -> list[str]:
    """The inverse of `parse_dtypes`."""
    groups = []
    for name, members in GROUPS.items():
        if dtypes.issuperset(members):
            groups.append(name)
            dtypes = dtypes.difference(members)
    return groups + [dtype for dtype in FULL_NAMES if dtype in dtypes]


def cpp_set(dtypes: DTypes) -> str:
    """A DTypeSet."""
    names = (
        "Bool" if dtype == "bool" else dtype.upper() for dtype in FULL_NAMES if dtype in dtypes
    )
    return "kDTypes<" + ", ".join(f"DType::k{name}" for name in names) + ">"
