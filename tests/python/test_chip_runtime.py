"""The runtime's rules for each chip, and the size of a device's memory."""

import ctypes
import json
import threading

import pytest

from harness.child import in_child
from harness.command import FINDINGS, assert_fails, foothill, output
from harness.execution import attempt
from pyacl import Device, Library

MIB, GIB = 1 << 20, 1 << 30
OUT_OF_MEMORY = 207001
GLOBAL, THREAD_LOCAL, RELAXED = range(3)


def memory_info(library):
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    library.call("aclrtGetMemInfo", 0, ctypes.byref(free), ctypes.byref(total))
    return free.value, total.value


def total_memory():
    with Device(Library()) as device:
        return memory_info(device.library)[1]


def fill_a_device():
    with Device(Library()) as device:
        library = device.library
        with device.allocate(48 * MIB):
            seen = [memory_info(library), attempt(device.allocate, 17 * MIB)]
            library.call("aclrtSetDevice", 1)
            seen.append(attempt(device.allocate, 64 * MIB))
            library.call("aclrtSetDevice", 0)
            host = ctypes.c_void_p()
            seen.append(attempt(library.call, "aclrtMallocHost", ctypes.byref(host), 65 * MIB))
        return [*seen, attempt(device.allocate, 64 * MIB)]


def test_each_device_has_the_memory_that_it_is_given():
    settings = {"FOOTHILL_MEMORY": "64M", "FOOTHILL_DEVICE_COUNT": "2"}
    info, error, on_other_device, on_host, after_free = in_child(settings, fill_a_device)
    assert info == (16 * MIB, 64 * MIB)
    assert error.status == OUT_OF_MEMORY
    assert f"{48 * MIB} of {64 * MIB} in use (FOOTHILL_MEMORY)" in error.message
    assert (on_other_device, on_host, after_free) == (None, None, None)


@pytest.mark.parametrize(
    ("text", "size"),
    [("1048576", MIB), ("512m", 512 * MIB), (" 1.5 GB ", 3 * GIB // 2), ("2Gi", 2 * GIB)],
)
def test_sizes_are_read_as_people_write_them(text, size):
    assert in_child({"FOOTHILL_MEMORY": text}, total_memory) == size


@pytest.mark.parametrize(
    "text", ["32", "0G", "-1G", "1e3M", "nan", "infG", "G", "3GG", "1iG", "9999999T"]
)
def test_a_bad_size_is_refused(text):
    assert_fails(foothill("run", "--memory", text, "--", "true"), 125, "FOOTHILL_MEMORY", "32G")


def test_a_chips_memory_is_at_most_the_hosts():
    host = in_child({}, total_memory)
    for chip, size in {
        "Ascend910B4": 32 * GIB,
        "Ascend950DT": 96 * GIB,
        "Ascend310B": host,
    }.items():
        assert in_child({"FOOTHILL_SOC": chip}, total_memory) == min(size, host)
    sizes = [
        json.loads(output("ops", "--json", "--soc", chip, "Take"))["memory"]
        for chip in ("Ascend910B", "Ascend910B4", "Ascend910")
    ]
    assert sizes == [int(60.97 * GIB), 32 * GIB, None]


def allocate_beyond_the_host(size):
    with Device(Library()) as device:
        return memory_info(device.library), attempt(device.allocate, size + 1)


def test_memory_that_the_host_lacks_is_not_handed_out():
    host = in_child({}, total_memory)
    (free, total), error = in_child({"FOOTHILL_MEMORY": "64T"}, allocate_beyond_the_host, host)
    assert (total, error.status) == (64 << 40, OUT_OF_MEMORY)
    assert free <= host
    assert "this machine has less" in error.message
    assert "beyond which allocations fail" in output("info", "--memory", "64T")


def copy_during_a_capture(mode, mode_of_thread, on_other_thread):
    errors = []
    with Device(Library()) as device, device.allocate(4) as buffer:
        library, graph = device.library, ctypes.c_void_p()

        def copy():
            library.call("aclrtSetDevice", 0)
            wanted = ctypes.c_int(mode_of_thread)
            library.call("aclmdlRICaptureThreadExchangeMode", ctypes.byref(wanted))
            errors.append(attempt(library.call, "aclrtMemcpy", buffer.address, 4, b"abcd", 4, 1))

        library.call("aclmdlRICaptureBegin", device.stream, mode)
        thread = threading.Thread(target=copy)
        (thread.start(), thread.join()) if on_other_thread else copy()
        library.call("aclmdlRICaptureEnd", device.stream, ctypes.byref(graph))
        library.call("aclmdlRIDestroy", graph)
        copy()
    return [error and error.status for error in errors]


def checked(tmp_path, chip, function, *arguments, status=0):
    report = tmp_path / "findings"
    settings = {"FOOTHILL_SOC": chip, "FOOTHILL_CHECK": "1", "FOOTHILL_CHECK_JSON": str(report)}
    result = in_child(settings, function, *arguments, status=status)
    findings = map(json.loads, report.read_text().splitlines())
    return result, [each["level"] for each in findings if each["id"] == "chip-limit"]


@pytest.mark.parametrize(
    ("chip", "mode", "mode_of_thread", "on_other_thread", "level"),
    [
        ("Ascend910B", GLOBAL, GLOBAL, False, "error"),
        ("Ascend910_93", GLOBAL, GLOBAL, True, "error"),
        ("", GLOBAL, GLOBAL, False, "warning"),
        ("Ascend910B", GLOBAL, RELAXED, False, None),
        ("Ascend910B", GLOBAL, THREAD_LOCAL, True, None),
        ("Ascend910B", THREAD_LOCAL, GLOBAL, False, "warning"),
        ("Ascend910B", THREAD_LOCAL, GLOBAL, True, None),
        ("Ascend910B", RELAXED, GLOBAL, False, None),
        ("Ascend950", GLOBAL, GLOBAL, False, None),
        ("Ascend310B", RELAXED, GLOBAL, False, "warning"),
    ],
)
def test_a_synchronous_copy_during_a_capture(
    tmp_path, chip, mode, mode_of_thread, on_other_thread, level
):
    arguments = (copy_during_a_capture, mode, mode_of_thread, on_other_thread)
    statuses, levels = checked(tmp_path, chip, *arguments, status=FINDINGS * (level == "error"))
    assert statuses == [107030 if level == "error" else None, None]
    assert levels == [level] * (level is not None)


def reach_a_peer():
    with Device(Library()) as device:
        return attempt(device.library.call, "aclrtDeviceEnablePeerAccess", 0, 0)


@pytest.mark.parametrize(("chip", "levels"), [("Ascend310P", ["warning"]), ("Ascend910B", [])])
def test_peer_access(tmp_path, chip, levels):
    assert checked(tmp_path, chip, reach_a_peer) == (None, levels)
