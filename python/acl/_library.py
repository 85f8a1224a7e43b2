"""Calls libascendcl.so."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

LIBRARY = ctypes.CDLL(str(Path(__file__).parents[3] / "lib64/libascendcl.so"))


class Out:
    """A parameter through which the C function gives a result."""

    def __init__(self, c_type: Any) -> None:
        self.c_type = c_type


def bind(name: str, *parameters: Any) -> Callable[..., Any]:
    """A function that takes the inputs, and returns the status, after the results if it has any."""
    function = LIBRARY[name]
    function.argtypes = [
        ctypes.POINTER(each.c_type) if isinstance(each, Out) else each for each in parameters
    ]
    input_count = sum(not isinstance(each, Out) for each in parameters)

    def call(*inputs: Any) -> Any:
        if len(inputs) != input_count:
            raise TypeError(f"{name} takes {input_count} arguments, and got {len(inputs)}")
        given = iter(inputs)
        arguments = [each.c_type() if isinstance(each, Out) else next(given) for each in parameters]
        status = function(*arguments)
        pairs = zip(parameters, arguments, strict=True)
        results = [result.value or 0 for each, result in pairs if isinstance(each, Out)]
        return (*results, status) if results else status

    return call


def text_of(name: str) -> str | None:
    function = LIBRARY[name]
    function.restype = ctypes.c_char_p
    text: bytes | None = function()
    return None if text is None else text.decode(errors="replace")
