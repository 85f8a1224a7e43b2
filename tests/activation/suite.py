"""A user's suite, for test_pytest_plugin.py."""

import subprocess
import sys
import unittest

import pytest
import torch
import torch_npu


def race():
    x, side = torch.ones(4, device="npu"), torch.npu.Stream()
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        x.mul_(2)
    y = x + 1
    torch.npu.synchronize()
    return y


def use_missing_operator():
    x = torch.ones(2, 2).npu()
    torch_npu.npu_hans_decode(x, x, x, x, out=x)


@pytest.fixture
def racing():
    return race()


@pytest.mark.parametrize("time", [1, 2])
def test_race(time):
    race()


def test_clean():
    assert torch.ones(2).npu().sum().item() == 2


def test_race_and_own_failure():
    assert race() is None, "its own failure"


def test_own_failure_with_an_unwritten_argument():
    def require_none(tensor):
        raise ValueError("its own failure")

    require_none(torch.empty(3, device="npu"))


def test_race_and_missing_operator():
    race()
    use_missing_operator()


def test_race_in_a_fixture(racing):
    assert racing.is_npu


def test_race_in_a_child():
    subprocess.run([sys.executable, "-c", "import test_suite; test_suite.race()"], check=False)


@pytest.mark.xfail(strict=True)
def test_known_race():
    race()


def test_nan_that_is_held_back():
    torch.zeros(2).npu().log()


def leave_a_fault(device="npu"):
    torch.nn.functional.embedding(torch.tensor([5]).to(device), torch.ones(2, 2).to(device))


def test_bad_index_that_is_never_awaited():
    leave_a_fault()


def test_bad_index_on_another_device():
    leave_a_fault("npu:1")


def test_bad_index_in_teardown(request):
    request.addfinalizer(leave_a_fault)


@pytest.mark.xfail(raises=ValueError)
def test_race_beside_an_expected_error():
    race()
    raise ValueError


def test_race_before_an_xfail():
    race()
    pytest.xfail()


def test_fallback_that_fails():
    try:
        use_missing_operator()
    except RuntimeError:
        pytest.fail("its own failure")


def test_warning():
    torch.zeros(2).npu().scatter_(0, torch.tensor([0, 0]).npu(), torch.tensor([1.0, 2.0]).npu())


def test_missing_operator():
    use_missing_operator()


def test_missing_legacy_operator():
    with pytest.raises(RuntimeError, match="another error"):
        torch_npu.npu_sign_bits_pack(torch.ones(2).npu(), 1).cpu()


def test_bfloat16():
    assert torch.ones(2, dtype=torch.bfloat16).npu().mul(2).tolist() == [2, 2]


class Cases(unittest.TestCase):
    def test_unittest_race(self):
        race()

    def test_unittest_missing_operator(self):
        use_missing_operator()
