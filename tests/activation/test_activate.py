"""foothill.activate(), as a notebook calls it."""

import pytest

PROGRAM = """
import subprocess, sys
{before}
import foothill
for _ in range(2):
    foothill.activate(soc="Ascend910B", devices=2, check=True)
import torch, acl
print(torch.npu.device_count(), torch.npu.get_device_name())
torch.empty(4, device="npu").add(1).cpu()
child = "import torch; print(torch.ones(2).npu().sum().item())"
subprocess.run([sys.executable, "-c", child], check=True)
"""


@pytest.mark.parametrize("before", ["", "import torch"])
def test_the_process_and_its_children_get_the_npu(python, before):
    finished = python("-u", "-c", PROGRAM.format(before=before))
    assert finished.returncode == 66, finished.stdout
    assert "2 Ascend910B3\n" in finished.stdout
    # Only a checker that has recognised torch-npu says this.
    assert "PyTorch allocated the memory\n    at <string>:9" in finished.stdout
    assert "\n2.0\n" in finished.stdout


CELLS = """
import sys, types, foothill
hooks = {}
shell = types.SimpleNamespace(events=types.SimpleNamespace(register=hooks.__setitem__))
sys.modules["IPython"] = types.SimpleNamespace(get_ipython=lambda: shell)
foothill.activate(check=True)
del sys.modules["IPython"]
import torch
for _ in range(2):
    torch.empty(4, device="npu").add(1)
    hooks["post_run_cell"](None)
"""


def test_a_cell_that_is_run_again_shows_its_finding_again(python):
    assert python("-c", CELLS).stdout.count("error uninitialized-read") == 2


def test_the_other_names_of_the_libraries_are_found(python):
    code = "import ctypes, foothill; foothill.activate(); import torch_npu\n"
    code += "for name in 'atb', 'hcomm', 'aclnn_rand': ctypes.CDLL(f'lib{name}.so')"
    finished = python("-c", code)
    assert finished.returncode == 0, finished.stdout


@pytest.mark.parametrize(
    ("code", "launcher", "cause"),
    [
        ("activate(soc='H100')", (), "FOOTHILL_SOC"),
        ("activate(nan=True)", (), "need check=True"),
        ("activate(); activate(devices=2)", (), "restart Python"),
        ("import acl; acl.rt.set_device(0); activate(check=True)", ["run"], "already in use"),
    ],
)
def test_what_would_have_no_effect_is_refused(python, code, launcher, cause):
    finished = python("-c", f"from foothill import activate; {code}", launcher=launcher)
    last = finished.stdout.splitlines()[-1]
    assert "ActivationError" in last
    assert cause in last
