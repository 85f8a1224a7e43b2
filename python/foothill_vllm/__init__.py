"""Foothill's plug-in for vLLM. It replaces the parts of vllm-ascend that only a real NPU can run.

vLLM finds it through entry points, and only while Foothill's tree is on PYTHONPATH.
"""

import os
import sys

_VENDOR_OPERATORS = "_cann_ops_custom"
_SEARCH_PATH = "ASCEND_CUSTOM_OPP_PATH"


def block_device_extension() -> None:
    """Makes the import of vllm-ascend's compiled extension fail before it maps any vendor library.

    As a platform plug-in, this runs before vllm-ascend does. Its result, None, claims no platform.
    """
    sys.modules["vllm_ascend.vllm_ascend_C"] = None  # type: ignore[assignment]


def _hide_vendor_operators() -> None:
    """torch-npu would load the folder's libraries in each process that inherits the variable."""
    from vllm_ascend import utils

    utils._CUSTOM_OP_BASE_DIR = os.devnull
    folders = os.environ.pop(_SEARCH_PATH, "").split(":")
    if others := [each for each in folders if each and _VENDOR_OPERATORS not in each]:
        os.environ[_SEARCH_PATH] = ":".join(others)
    # Otherwise its first try at the import may come inside torch.compile, where failing is fatal.
    utils._CUSTOM_OP_ENABLED = False


def register() -> None:
    from vllm.platforms import current_platform

    if current_platform.device_type != "npu":
        return
    _hide_vendor_operators()

    from . import device_operators, triton_kernels

    device_operators.define()
    triton_kernels.replace()
