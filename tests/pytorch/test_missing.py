"""An operator that Foothill lacks gives an error that says so."""

import ctypes
import os
import re
from importlib import metadata
from pathlib import Path

import pytest
import torch
import torch_npu
from torch.testing import assert_close

import wheel_symbols

LIBRARIES = Path(os.environ["ASCEND_HOME_PATH"]) / "lib64"
WHEEL = Path(torch_npu.__file__).parent
# A wheel that finds none of these uses other operators, a legacy one, or the CPU.
OPTIONAL = """
    DeformableConv2d DeformableConv2dBackward DropoutV3Grad DropoutV3Tensor NotFound NotFoundV2
    NpuFormatCast ROIAlign ROIAlignBackward SilentCheck SilentCheckV2 StatelessExponentialTensor
    TopkV2
"""


def exported(library):
    return {name for name in wheel_symbols.exported(LIBRARIES / library) if name.startswith("acl")}


def test_the_list_of_bound_symbols_is_true_of_this_wheel():
    assert wheel_symbols.bound(WHEEL) == wheel_symbols.recorded()[metadata.version("torch_npu")]


def test_every_operator_of_the_wheel_is_real_or_refused_or_optional():
    strings = (WHEEL / "lib/libtorch_npu.so").read_bytes()
    called = {name.decode() for name in re.findall(rb"\0(acl\w+)GetWorkspaceSize(?=\0)", strings)}
    optional = {f"aclnn{name}" for name in OPTIONAL.split()}
    assert len(called) > 700
    assert called - exported("libopapi.so") - exported("libaclnn_rand.so") - optional == set()
    assert not optional & exported("libaclnn_rand.so")


def test_what_exists_only_so_that_the_wheel_loads_refuses_by_name():
    library = ctypes.CDLL(str(LIBRARIES / "libge_runner.so"))
    library.aclGetRecentErrMsg.restype = ctypes.c_char_p
    names = wheel_symbols.exported(LIBRARIES / "libge_runner.so")
    names = {name for name in names if name.startswith(("acl", "rt", "Msprof"))}
    assert "rtKernelLaunch" in names
    for name in names - {"MsprofGetHashId", "MsprofSysCycleTime"}:
        assert getattr(library, name)() == 200006
        assert library.aclGetRecentErrMsg().decode().startswith(f"{name}: Foothill ")


def test_no_operator_is_both_real_and_refused():
    refused, real = exported("libaclnn_rand.so"), exported("libopapi.so")
    assert "aclnnHansEncodeGetWorkspaceSize" in refused
    assert "aclnnTakeGetWorkspaceSize" in real
    assert not refused & real


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("torch_npu.npu_sign_bits_pack(x[0], 1)", 'the legacy operator "SignBitsPack"'),
        ("torch_npu.npu_hans_decode(x, x, x, x, out=x)", "the operator aclnnHansDecode"),
    ],
)
def test_a_missing_operator_is_named(script, call, complaint):
    code = f"import torch, torch_npu; x = torch.ones(2, 2).npu(); print({call}.cpu())"
    finished = script("-c", code)
    assert (finished.returncode, finished.stdout) == (1, "")
    assert f"Foothill lacks {complaint}" in finished.stderr


AFTER_AN_ERROR = """
import torch, torch_npu
x = torch.ones(3).npu()
try:
    {call}.cpu()
except RuntimeError:
    print("caught")
for read in torch.Tensor.tolist, lambda y: y.sum().item(), lambda y: torch.npu.synchronize():
    try:
        print(read(x * 2))
    except RuntimeError as error:
        print("set TASK_QUEUE_ENABLE=0" in str(error) and "{name}" in str(error))
"""


@pytest.mark.parametrize(
    ("call", "name", "queues"),
    [
        ("torch_npu.npu_sign_bits_pack(x, 1)", "SignBitsPack", "12"),
        # In mode 1, an operator's first phase fails before it reaches the queue.
        ("torch_npu.npu_hans_decode(x, x, x, x, out=x)", "aclnnHansDecode", "2"),
    ],
)
def test_work_after_an_error_is_right_or_raises(script, call, name, queues):
    finished = script("-c", AFTER_AN_ERROR.format(call=call, name=name))
    has_queue = os.environ["TASK_QUEUE_ENABLE"] in queues
    later = ["True"] * 3 if has_queue else ["[2.0, 2.0, 2.0]", "6.0", "None"]
    assert (finished.returncode, finished.stdout.splitlines()) == (0, ["caught", *later])


def test_the_tests_would_notice_a_fallback(capfd, recwarn):
    torch.special.airy_ai(torch.ones(2).npu())
    said = capfd.readouterr().err + "".join(str(warning.message) for warning in recwarn)
    recwarn.clear()
    assert "fall back" in said


def test_torch_npu_still_goes_round_an_operator_that_it_tests_for():
    assert "aclnnNpuFormatCast" not in exported("libopapi.so")
    x = torch.randn(5, 3)
    blocked = torch_npu.npu_format_cast(x.npu(), torch_npu.Format.FRACTAL_NZ)
    assert_close(blocked.cpu(), x)


def test_repeated_positions_are_right_whether_or_not_the_wheel_falls_back(script, capfd):
    code = "import torch; print(torch.repeat_interleave(torch.tensor([2, 0, 3]).npu()).tolist())"
    assert script("-c", code).stdout == "[0, 0, 2, 2, 2]\n"
    capfd.readouterr()  # The older wheels have no kernel for it, on an NPU either.
