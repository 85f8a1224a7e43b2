"""The tracer, on programs in other processes."""

import json
import os
import re
import signal
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

import pyacl

PROLOGUE = """
import ctypes, os, resource, signal, threading
from pyacl import AclError, Device, Library, Tensor, dtypes
import numpy as np

device = Device(Library())

def invert(count=6):
    with device.upload(np.ones(2 * count, np.float32)) as memory:
        device.run("InplaceReciprocal", Tensor(memory.address, dtypes.FLOAT32, (2, count), (1, 2)))
"""


def run(path, program, status=0, before="", **settings):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("FOOTHILL_")}
    search = str(Path(pyacl.__file__).parents[1])
    finished = subprocess.run(
        [sys.executable, "-c", before + PROLOGUE + program],
        env={**inherited, "FOOTHILL_TRACE": str(path), "PYTHONPATH": search, **settings},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert finished.returncode == status, finished.stderr
    return finished.stderr


def events_of(path, phase=None, **fields):
    events = json.loads(path.read_text(encoding="utf-8"))["traceEvents"]
    wanted = {"ph": phase, **fields} if phase else fields
    return [event for event in events if wanted.items() <= event.items()]


def track_names(path):
    return {each["tid"]: each["args"]["name"] for each in events_of(path, name="thread_name")}


def holds(outer, event):
    return outer["tid"] == event["tid"] and 0 <= event["ts"] - outer["ts"] <= outer["dur"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trace.json"


def assert_shows_an_operator(path, **settings):
    run(path, "invert(200_000)", **settings)
    (launch,) = events_of(path, "X", name="aclnnInplaceReciprocal", cat="call")
    (work,) = events_of(path, "X", cat="operator")
    (wait,) = events_of(path, "X", name="aclrtSynchronizeStream")
    assert work["name"] == "aclnnInplaceReciprocal"
    assert re.fullmatch(r".*/pyacl/library\.py:\d+ in call", work["args"].pop("python"))
    assert work["args"] == {
        "kernel": "Map Reciprocal in float32",
        "selfRef": "float32 [2, 200000], strides [1, 2]",
    }
    assert launch["ts"] < work["ts"] < wait["ts"] + wait["dur"]
    assert track_names(path)[work["tid"]].startswith("stream 1 on device 0")
    assert launch["tid"] in track_names(path)
    (start,), (end,) = events_of(path, "s"), events_of(path, "f")
    assert start["id"] == end["id"]
    assert holds(launch, start)
    assert holds(work, end)


@pytest.mark.parametrize("check", ["0", "1"])
def test_an_arrow_leads_from_a_launch_to_its_work(path, check):
    assert_shows_an_operator(path, FOOTHILL_CHECK=check)


def test_work_on_a_gpu_is_shown_too(gpu, path):
    assert_shows_an_operator(path, FOOTHILL_DEVICE="cuda")


def test_memory_in_use_is_counted(path):
    run(path, "with device.allocate(100), device.allocate(20): pass")
    counts = events_of(path, "C", name="memory of device 0")
    assert [each["args"]["bytes"] for each in counts] == [100, 120, 100, 0]


def test_the_table_sums_the_slices(path):
    lines = run(path, "invert(); invert(); invert(100_000)").splitlines()
    assert str(path) in lines[0]
    rows = {line.split()[0]: line.split()[1:] for line in lines[2:]}
    slices = events_of(path, "X", cat="operator")
    assert int(rows["aclnnInplaceReciprocal"][0]) == len(slices) == 3
    total = sum(each["dur"] for each in slices) / 1000
    assert float(rows["aclnnInplaceReciprocal"][1]) == pytest.approx(total, abs=0.001)
    assert int(rows["copy"][0]) == 3


def test_threads_that_share_a_stream_get_a_track_each_and_no_overlap(path):
    program = """
def work():
    device.library.call("aclrtSetDevice", 0)
    for _ in range(30):
        invert(70_000)
    together.wait()
together = threading.Barrier(3)
threads = [threading.Thread(target=work) for _ in range(3)]
[each.start() for each in threads], [each.join() for each in threads]
"""
    run(path, program)
    launches = events_of(path, "X", name="aclnnInplaceReciprocal", cat="call")
    assert len({each["tid"] for each in launches} & track_names(path).keys()) == 3
    slices = events_of(path, "X", cat="operator")
    assert len(slices) == 90
    assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in pairwise(slices))


def test_a_failed_call_shows_its_message(path):
    run(path, 'device.library.function("aclrtSetDevice")(9)')
    (error,) = events_of(path, "i")
    assert error["args"]["status"] == "107001"
    assert "deviceId is 9" in error["args"]["message"]
    assert holds(events_of(path, "X", name="aclrtSetDevice")[-1], error)


@pytest.mark.parametrize(
    ("end", "status"),
    [
        ("raise SystemExit(3)", 3),
        ("os._exit(4)", 4),
        ("os.abort()", -signal.SIGABRT),
        ("os.kill(os.getpid(), signal.SIGKILL)", -signal.SIGKILL),
    ],
)
def test_a_failing_program_leaves_a_whole_file(path, end, status):
    run(path, f"resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); invert(); {end}", status)
    assert len(events_of(path, "X", cat="operator")) == 1
    assert events_of(path)[-1]["name"] == "aclrtFree"


def test_a_kill_at_any_moment_leaves_a_whole_file(path):
    # The forks share the cost of starting Python, and each failed call is long, for many new pages.
    program = """
import random, time
for _ in range(300):
    if (child := os.fork()) == 0:
        while True:
            device.library.function("aclInit")(b"x" * 250)
    time.sleep(random.uniform(0.002, 0.006))
    os.kill(child, signal.SIGKILL)
    os.wait()
"""
    run(path, program)
    traces = [each for each in path.parent.iterdir() if each.stat().st_size > 0]
    assert len(traces) > 100
    assert all(events_of(each) for each in traces)


def test_no_event_straddles_two_pages_however_long_it_is(path):
    program = """
with device.upload(np.ones(400, np.float32)) as memory:
    part = Tensor(memory.address, dtypes.FLOAT32, (1,), (1,))
    whole = Tensor(memory.address + 800, dtypes.FLOAT32, (200,), (1,))
    for _ in range(3):
        device.run("Cat", [part] * 200, 0, whole)
"""
    run(path, program)
    assert all("left out" in each["args"] for each in events_of(path, "X", cat="operator"))
    text = path.read_bytes()
    for end in range(4096, len(text), 4096):
        assert json.loads(text[:end] + b"]}")["traceEvents"]


def test_work_that_only_a_free_waited_for_survives_a_crash(path):
    program = """
memory = device.upload(np.ones(4_000_000, np.float32))
tensor = Tensor(memory.address, dtypes.FLOAT32, (4_000_000,))
device.prepare("InplaceReciprocal", tensor).plan().launch(device.stream)
memory.close()
os._exit(0)
"""
    run(path, program)
    assert len(events_of(path, "X", cat="operator")) == 1


def test_a_file_of_the_program_that_takes_the_descriptor_is_left_alone(path):
    own = path.with_name("own")
    program = f"""
os.closerange(3, 1024)
files = [open({str(own)!r}, "w") for _ in range(20)]
invert()
"""
    run(path, program)
    assert own.read_bytes() == b""
    assert len(events_of(path, "X", cat="operator")) == 1


def test_output_to_a_closed_stream_stays_out_of_the_file(path):
    run(path, "ctypes.CDLL(None).write(1, b'spoilt', 6)", before="import os; os.close(1)")
    assert events_of(path, "X", name="aclInit")


@pytest.mark.parametrize("check", ["0", "1"])
def test_a_stream_takes_as_much_work_as_it_does_unobserved(path, check):
    program = """
opened = threading.Event()
gate = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: opened.wait())
device.library.call("aclrtLaunchHostFunc", device.stream, gate, None)
with device.upload(np.zeros(1, np.int64)) as index, device.allocate(8) as out:
    tensors = [Tensor(each.address, dtypes.INT64, (1,)) for each in (index, index, out)]
    executor = device.prepare("Take", *tensors).plan()
    executor.make_repeatable()
    for _ in range(16_000):
        executor.launch(device.stream)
    opened.set()
    device.synchronize()
"""
    run(path, program, FOOTHILL_CHECK=check)
    assert len(events_of(path, "X", cat="operator")) == 16_000


def test_a_full_disk_ends_the_trace_and_not_the_program(path):
    program = """
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
for _ in range(100):
    invert()
"""
    assert run(path, program).count("the trace ends here") == 1
    assert 0 < len(events_of(path, "X", cat="operator")) < 100


def test_each_process_that_works_has_a_file_of_its_own(path):
    program = """
invert()
for works in (True, False):
    if os.fork() == 0:
        if works:
            invert(), invert()
        raise SystemExit
    os.wait()
"""
    run(path, program)
    (child,) = set(path.parent.iterdir()) - {path}
    (pid,) = {each["pid"] for each in events_of(child)}
    assert child.name == f"trace.{pid}.json"
    assert [len(events_of(each, "X", cat="operator")) for each in (path, child)] == [1, 2]
    assert {each["tid"] for each in events_of(child, "X")} == track_names(child).keys()


def test_a_file_that_has_contents_is_kept(path):
    path.write_text("precious")
    run(path, "invert()")
    (other,) = set(path.parent.iterdir()) - {path}
    assert path.read_text() == "precious"
    assert events_of(other, "X", cat="operator")


def test_a_threads_name_stays_text(path):
    program = r"""
def work():
    ctypes.CDLL(None).prctl(15, b'"}\\\n\xe5\xb1\xb1\xff')
    device.synchronize()
thread = threading.Thread(target=work)
thread.start(), thread.join()
"""
    run(path, program)
    assert '"}\\\n山\ufffd' in track_names(path).values()


@pytest.mark.parametrize("target", ["missing/trace.json", ".", "/dev/null"])
def test_a_path_that_cannot_be_written_fails_the_first_call(tmp_path, target):
    assert "aclInit: FOOTHILL_TRACE" in run(tmp_path / target, "", status=1)
