"""Foothill runs programs written for Ascend NPUs on ordinary hardware.

A process that was not started by `foothill run`, such as a notebook's, calls `activate()` first.
"""

from foothill.activation import ActivationError, activate

__all__ = ["ActivationError", "activate"]
