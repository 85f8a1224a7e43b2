"""What phase 2 checks, and what it does with the executor."""

from dataclasses import replace

import pytest

from harness.case import members, with_member
from harness.execution import Outcome, attempt, download, uploaded
from harness.expectations import INVALID_ARGUMENT, NULL_ARGUMENT, assert_memory_unchanged
from harness.placement import byte_extent
from operators import OPERATORS
from pyacl.arguments import create_descriptor

pytestmark = pytest.mark.parametrize("operator", OPERATORS.values(), ids=str)


def freed_address(device, view):
    with device.allocate(byte_extent(view)[1]) as buffer:
        return buffer.address


def address_one_element_too_late(view, buffer):
    start, end = byte_extent(view)
    return buffer.address + buffer.size - (end - start) + view.dtype.size


@pytest.mark.parametrize("flaw", ["null", "misaligned", "freed", "too short"])
def test_a_bad_address_is_refused_and_can_be_mended(device, operator, flaw):
    case = operator.plain_case()
    for index, (name, view) in enumerate(case.views.items()):
        if flaw == "misaligned" and view.dtype.size == 1:
            continue
        with uploaded(device, case) as buffers:
            arguments = case.device_arguments(buffers)
            good = members(arguments)[name]
            address = {
                "null": None,
                "misaligned": good.address + 1,
                "freed": freed_address(device, view),
                "too short": address_one_element_too_late(view, buffers[view.storage]),
            }[flaw]
            bad = with_member(arguments, name, replace(good, address=address))
            with device.prepare(operator.name, *bad.values()) as call:
                executor = call.plan()
                error = attempt(executor.launch, device.stream)
                device.synchronize()
                assert error is not None, name
                assert error.status == (NULL_ARGUMENT if flaw == "null" else INVALID_ARGUMENT), name
                assert_memory_unchanged(case, download(buffers))

                descriptor = create_descriptor(device.library, "Tensor", good)
                mend = (executor.handle, index, descriptor, good.address)
                device.library.call("aclSetTensorAddr", *mend)
                device.library.call("aclDestroyTensor", descriptor)
                executor.launch(device.stream)
            device.synchronize()
            operator.expectation(case).check(case, Outcome(download(buffers)))


def plan(device, case, buffers):
    """The descriptors are gone before the launch."""
    with device.prepare(case.operator, *case.device_arguments(buffers).values()) as call:
        return call.plan()


def test_a_launch_needs_no_workspace_and_consumes_the_executor(device, operator):
    case = operator.plain_case()
    with uploaded(device, case) as buffers:
        executor = plan(device, case, buffers)
        assert executor.workspace_size == 0
        executor.launch(device.stream)
        assert attempt(executor.launch, device.stream).status == INVALID_ARGUMENT
        assert attempt(replace(executor, handle=None).launch, device.stream).status == NULL_ARGUMENT
        device.synchronize()
        operator.expectation(case).check(case, Outcome(download(buffers)))


def test_a_repeatable_executor_reads_its_inputs_at_each_launch(device, operator):
    case = operator.plain_case()
    with uploaded(device, case) as buffers:
        for buffer in buffers.values():
            buffer.fill(0x55)
        executor = plan(device, case, buffers)
        executor.make_repeatable()
        for _ in range(3):
            for name, buffer in buffers.items():
                buffer.write(case.storages[name])
            executor.launch(device.stream)
            device.synchronize()
            operator.expectation(case).check(case, Outcome(download(buffers)))
        executor.destroy()
