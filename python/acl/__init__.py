"""The runtime's calls for Python, under the names of the vendor's module.

Handles and addresses are integers. A function returns its status, after its results if it has any.
"""

import ctypes
import os

from . import rt
from ._library import bind, text_of

__all__ = ["finalize", "get_recent_err_msg", "get_soc_name", "init", "rt"]

finalize = bind("aclFinalize")


def init(config_path: str | None = None) -> int:
    path = None if config_path is None else os.fsencode(config_path)
    return int(bind("aclInit", ctypes.c_char_p)(path))


def get_soc_name() -> str | None:
    return text_of("aclrtGetSocName")


def get_recent_err_msg() -> str | None:
    return text_of("aclGetRecentErrMsg")
