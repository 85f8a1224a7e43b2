"""What torch-npu switches on when it finds a function of the runtime."""

import os
import subprocess
import time

import pytest
import torch


def test_each_device_has_a_uuid_of_its_own():
    first, second = (str(torch.npu.get_device_properties(device).uuid) for device in range(2))
    assert first != second


def test_utilization_of_an_idle_device():
    torch.npu.synchronize()
    assert torch.npu.utilization(0) == 0


def test_an_event_has_a_time():
    event = torch.npu.Event(enable_timing=True)
    before = time.monotonic()
    event.record()
    assert before - 0.1 <= event.recorded_time() / 1e6 <= time.monotonic() + 0.1


def test_limits_on_cores():
    stream = torch.npu.Stream()
    usual = torch.npu.get_device_limit(0)
    torch.npu.set_stream_limit(stream, 3, 5)
    assert torch.npu.get_stream_limit(stream) == {"cube_core_num": 3, "vector_core_num": 5}
    with torch.npu.stream(stream):
        assert torch.ones(3, device="npu").sum().item() == 3
    torch.npu.reset_stream_limit(stream)
    assert torch.npu.get_stream_limit(stream) == usual


@pytest.mark.parametrize("non_blocking", [False, True])
def test_a_list_is_copied_as_a_batch(non_blocking):
    host = [torch.randn(size).pin_memory() for size in (3, 1000)]
    device = [torch.empty_like(each, device="npu") for each in host]
    back = [torch.empty_like(each).pin_memory() for each in host]
    torch._foreach_copy_(device, host, non_blocking)
    torch._foreach_copy_(back, device, non_blocking)
    torch.npu.synchronize()
    assert all(map(torch.equal, back, host))


SWAPPED = """
import torch, torch_npu
x = torch_npu.empty_with_swapped_memory([300], dtype=torch.float32, device="npu:0")
x.fill_(2)
print(x.mul_(x).sum().item())
"""


@pytest.mark.parametrize("check", ["", "1"], ids=["plain", "checker"])
def test_operators_use_swapped_memory(script, check):
    finished = script("-c", SWAPPED, FOOTHILL_CHECK=check)
    assert (finished.returncode, finished.stdout) == (0, "1200.0\n")


SHARING = """
import torch, torch_npu, torch.multiprocessing as mp

def double(tensor, event):
    event.wait()
    tensor.mul_(2)
    torch.npu.synchronize()

if __name__ == "__main__":
    x = torch.empty(1000, device="npu")
    event = torch.npu.Event(interprocess=True)
    x[:500] = 3
    event.record()
    child = mp.get_context("spawn").Process(target=double, args=(x[:500], event))
    child.start()
    child.join()
    print(child.exitcode, x[:500].sum().item())
"""


@pytest.mark.parametrize(
    "settings",
    [{}, {"FOOTHILL_CHECK": 1, "PYTORCH_NPU_ALLOC_CONF": "expandable_segments:True"}],
    ids=["plain", "checker-expandable"],
)
def test_a_tensor_and_an_event_are_shared_with_a_child(script, tmp_path, settings):
    (tmp_path / "share.py").write_text(SHARING)
    finished = script(tmp_path / "share.py", **settings)
    assert (finished.returncode, finished.stdout) == (0, "0 3000.0\n")


def test_npu_smi_shows_the_memory_of_this_process():
    held = torch.empty(2**26, dtype=torch.uint8, device="npu:1")
    listing = subprocess.check_output(["npu-smi", "info"], text=True)
    rows = [line.replace("|", " ").split() for line in listing.splitlines()]
    (own,) = (int(row[-1]) for row in rows if row[:2] == ["1", str(os.getpid())])
    assert own >= torch.npu.memory_reserved(held.device) // 2**20 >= 64
    _, used, _, total = rows[10]
    assert own <= int(used)
    assert int(total) == torch.npu.mem_get_info(1)[1] // 2**20
