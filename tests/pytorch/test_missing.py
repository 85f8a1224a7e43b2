"""An operator that Foothill lacks gives an error that says so."""

import os
import subprocess
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close


def exported(library):
    path = Path(os.environ["ASCEND_HOME_PATH"]) / "lib64" / library
    listing = subprocess.check_output(["nm", "-DP", "--defined-only", path], text=True)
    return {line.split()[0] for line in listing.splitlines() if line.startswith("aclnn")}


def test_no_operator_is_both_real_and_refused():
    refused, real = exported("libaclnn_rand.so"), exported("libopapi.so")
    assert "aclnnHansEncodeGetWorkspaceSize" in refused
    assert "aclnnTakeGetWorkspaceSize" in real
    assert not refused & real, "remove these from src/missing_operators/names.inc"


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("torch.nn.GRU(2, 2).npu()(x[None])[0]", 'the legacy operator "DynamicGRUV2"'),
        ("torch_npu.npu_moe_gating_top_k_softmax(x)[0]", "the operator aclnnMoeGatingTopKSoftmax"),
    ],
)
def test_a_missing_operator_is_named(script, call, complaint):
    code = f"import torch, torch_npu; x = torch.ones(2, 2).npu(); print({call}.cpu())"
    finished = script("-c", code)
    assert (finished.returncode, finished.stdout) == (1, "")
    assert f"Foothill lacks {complaint}" in finished.stderr


def test_the_tests_would_notice_a_fallback(capfd, recwarn):
    torch.special.airy_ai(torch.ones(2).npu())
    said = capfd.readouterr().err + "".join(str(warning.message) for warning in recwarn)
    recwarn.clear()
    assert "fall back" in said


def test_torch_npu_still_goes_round_an_operator_that_it_tests_for():
    x = torch.randn(5, 3)
    assert_close(torch._chunk_cat([x.npu()], 0, 2).cpu(), torch._chunk_cat([x], 0, 2))
    assert_close(torch._foreach_norm([x.npu()])[0].cpu(), x.norm())
