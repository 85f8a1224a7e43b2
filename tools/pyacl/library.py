"""Loads the shared libraries and calls their functions by name."""

import ctypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .headers import Headers

LIBRARY_NAMES = ("libascendcl.so", "libnnopbase.so", "libopapi.so", "libhccl.so")

_STATUS_TYPES = ("aclError", "aclnnStatus")
_C_TYPES: dict[str, Any] = {
    "void": None,
    "bool": ctypes.c_bool,
    "char*": ctypes.c_char_p,
    "double": ctypes.c_double,
    "float": ctypes.c_float,
    "int": ctypes.c_int,
    "size_t": ctypes.c_size_t,
    **{
        f"{sign}int{bits}_t": getattr(ctypes, f"c_{sign}int{bits}")
        for sign in ("", "u")
        for bits in (8, 16, 32, 64)
    },
}


class AclError(RuntimeError):
    """A call failed. `status` is None where the function reports failure by a null handle."""

    def __init__(self, function: str, status: int | None, message: str) -> None:
        super().__init__(function, status, message)
        self.function = function
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return f"{self.function} returned {self.status or 'null'}: {self.message}"


def installed_tree() -> Path:
    """The directory that holds `include` and `lib64`."""
    home = os.environ.get("ASCEND_HOME_PATH")
    if not home:
        raise FileNotFoundError("ASCEND_HOME_PATH is not set: source the installed set_env.sh")
    return Path(home).absolute()


class Library:
    """The C API of one installed tree. Loading it does not start the runtime."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = home or installed_tree()
        self.headers = Headers(self.home / "include")
        self._libraries = [ctypes.CDLL(str(self.home / "lib64" / name)) for name in LIBRARY_NAMES]
        self._functions: dict[str, Callable[..., Any]] = {}

    def function(self, name: str) -> Callable[..., Any]:
        """The typed C function, whose result nothing checks."""
        if name not in self._functions:
            self._functions[name] = self._bind(name)
        return self._functions[name]

    def call(self, name: str, *arguments: object) -> Any:
        """Calls a function, and raises AclError for a failing status or a null handle."""
        result = self.function(name)(*arguments)
        result_type = self.headers.functions[name].result
        failed = result != 0 if result_type in _STATUS_TYPES else result is None
        if failed and result_type != "void":
            raise AclError(name, result, self.take_message())
        return result

    def constant(self, name: str) -> int:
        return self.headers.constants[name]

    def take_message(self) -> str:
        message: bytes = self.function("aclGetRecentErrMsg")()
        return message.decode(errors="replace")

    def _bind(self, name: str) -> Callable[..., Any]:
        prototype = self.headers.functions[name]
        for library in self._libraries:
            if hasattr(library, name):
                function = library[name]
                function.restype = self._c_type(prototype.result)
                function.argtypes = [self._c_type(each.type) for each in prototype.parameters]
                return function
        raise AttributeError(f"{name} is declared, but no library in {self.home} exports it")

    def _c_type(self, name: str) -> Any:
        if name in _C_TYPES:
            return _C_TYPES[name]
        return ctypes.c_void_p if name.endswith("*") else self._c_type(self.headers.aliases[name])
