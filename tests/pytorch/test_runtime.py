"""Devices, streams, memory and the documented operators, as PyTorch reaches them."""

import os

import pytest
import torch
import torch_npu
from torch.testing import assert_close


def test_devices():
    assert torch.npu.is_available()
    assert torch.npu.device_count() == 2
    assert torch.npu.get_device_name(0) == "Ascend910B3"
    assert torch.npu.get_device_properties(1).total_memory > 2**28
    x = torch.arange(4.0, device="npu:1")
    assert (x + 1).to("npu:0").tolist() == [1, 2, 3, 4]


def test_streams_and_events():
    side = torch.npu.Stream()
    start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
    x = torch.ones(512, 512, device="npu")
    start.record()
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        y = x @ x
        end.record()
    end.wait()
    assert y.sum().item() == 512**3
    assert end.query()
    assert side.query()
    assert start.elapsed_time(end) > 0


def test_memory_statistics():
    torch.npu.empty_cache()
    before = torch.npu.memory_allocated()
    x = torch.empty(2**24, dtype=torch.uint8, device="npu")
    assert 2**24 <= torch.npu.memory_allocated() - before < 2**24 + 1024
    reserved = torch.npu.memory_reserved()
    del x
    torch.npu.empty_cache()
    assert torch.npu.memory_allocated() == before
    assert torch.npu.memory_reserved() < reserved
    free, total = torch.npu.mem_get_info()
    assert 0 < free <= total


@pytest.mark.parametrize("dtype", [torch.bool, torch.int64, torch.bfloat16, torch.float32], ids=str)
def test_copies(dtype):
    x = torch.randint(0, 3, (4, 5, 6)).to(dtype)
    for view in (lambda t: t, lambda t: t.permute(2, 0, 1)[1::2], lambda t: t[0, 0, 0]):
        assert torch.equal(view(x.npu()).cpu(), view(x))
        assert torch.equal(view(x).npu().half().cpu(), view(x).half())
    assert torch.equal(x.pin_memory().to("npu", non_blocking=True).cpu(), x)


@pytest.mark.parametrize(
    "draw",
    [
        lambda: torch.rand(100, device="npu"),
        lambda: torch.randn(100, device="npu"),
        lambda: torch.randint(1000, (100,), device="npu"),
        lambda: torch.randperm(100, device="npu"),
    ],
)
def test_seeding(draw):
    torch.manual_seed(7)
    first, second = draw().cpu(), draw().cpu()
    torch.manual_seed(7)
    assert torch.equal(draw().cpu(), first)
    assert not torch.equal(first, second)


def test_printing():
    x = torch.tensor([[1.5, -2.25], [float("inf"), 1000]])
    assert str(x.npu()) == str(x)[:-1] + ", device='npu:0')"


def test_saving_and_loading(tmp_path):
    x = torch.randn(3, 4)
    torch.save({"x": x.npu().T}, tmp_path / "saved.pt")
    loaded = torch.load(tmp_path / "saved.pt")["x"]
    assert loaded.device.type == "npu"
    assert torch.equal(loaded.cpu(), x.T)


DOCUMENTED = {
    "reciprocal": lambda x, i: x.reciprocal() + x.clone().reciprocal_(),
    "remainder": lambda x, i: torch.stack([x % x.flip(0), x % 0.3, 2 % x]),
    "remainder_": lambda x, i: x.clone().remainder_(x.flip(0)).remainder_(0.3),
    "renorm": lambda x, i: x.renorm(2, 0, 1.5) + x.clone().renorm_(1, -1, 2),
    "scatter": lambda x, i: x.scatter(1, i, x).scatter(1, i[:, :2], 7),
    "scatter_": lambda x, i: x.clone().scatter_(1, i, x).scatter_(1, i[:, :2], 7),
    "take": lambda x, i: x.take(i * 3),
}


@pytest.mark.parametrize("name", DOCUMENTED)
def test_documented_operators(name):
    x, index = torch.randn(6, 8), torch.rand(6, 8).argsort(1)
    assert_close(DOCUMENTED[name](x.npu(), index.npu()).cpu(), DOCUMENTED[name](x, index))


def test_random_ranges():
    assert set(torch.empty(999, device="npu").random_(-2, 2).tolist()) == {-2, -1, 0, 1}
    # The wheel passes the type's maximum as the end, which is left out.
    whole_range = torch.empty(9999, dtype=torch.int8, device="npu").random_()
    assert set(whole_range.tolist()) == set(range(127))
    reals = torch.empty(999, device="npu").uniform_(3, 4).cpu()
    assert 3 <= reals.min() < 3.1
    assert 3.9 < reals.max() < 4


@pytest.mark.skipif(os.getenv("TASK_QUEUE_ENABLE") == "2", reason="the wheel has no graphs then")
def test_random_operators_in_a_graph_draw_anew():
    """Only there does the wheel call the forms that take the seed as a tensor."""
    graph, numbers = torch.npu.NPUGraph(), torch.zeros(2, 999, device="npu")
    with torch.npu.graph(graph):
        numbers[0].uniform_(3, 4)
        numbers[1].random_(5, 7)
    draws = [graph.replay() or numbers.cpu() for _ in range(2)]
    for draw in draws:
        assert [set(row.floor().tolist()) for row in draw] == [{3}, {5, 6}]
    assert (draws[0] != draws[1]).any(1).all()


def test_a_format_cast_gives_a_copy():
    x = torch.randn(2, 3, 4, 5)
    assert torch.equal(torch_npu.npu_format_cast(x.npu(), 3).cpu(), x)


def test_the_compatible_mode(script):
    """There, newer wheels ask aclrtGetPrimaryCtxState whether a device is in use."""
    program = (
        "import torch; x = torch.ones(3).pin_memory().npu().requires_grad_();"
        "(x * x).sum().backward(); print(x.grad.tolist())"
    )
    finished = script("-c", program, TORCH_NPU_USE_COMPATIBLE_IMPL=1)
    assert (finished.returncode, finished.stdout) == (0, "[2.0, 2.0, 2.0]\n")


def test_a_program_exits_cleanly_with_work_queued(script):
    finished = script("-c", "import torch; x = torch.ones(999, 999).npu(); y = x @ x @ x")
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, "", "")
