"""Runs a case on the device."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from pyacl import AclError


@dataclass(frozen=True)
class Outcome:
    storages: dict
    error: AclError | None = None


@contextmanager
def uploaded(device, case):
    """The case's storages as device buffers, by name."""
    with ExitStack() as stack:
        yield {name: stack.enter_context(device.upload(s)) for name, s in case.storages.items()}


def download(buffers):
    return {name: buffer.read() for name, buffer in buffers.items()}


def attempt(function, *arguments):
    """The AclError that the call raises, or None."""
    try:
        function(*arguments)
    except AclError as error:
        return error
    return None


def execute(device, case):
    with uploaded(device, case) as buffers:
        error = attempt(device.run, case.operator, *case.device_arguments(buffers).values())
        # Shows up work that a refused call queued, and a fault that is reported twice.
        device.synchronize()
        return Outcome(download(buffers), error)
