"""What a PyTorch program is told of the chip: refusals, memory, and the summary of a check."""

import json
import os
import subprocess
import sys
from pathlib import Path

FOOTHILL = Path(os.environ["ASCEND_HOME_PATH"]) / "bin/foothill"

SURPRISES = """\
import torch, torch.nn.functional as F
x = torch.rand(4, 4, device="npu")
F.gelu(x)
torch.special.bessel_j0(x)
x.double()
F.max_pool2d(x[None], 2)
F.max_pool2d(x[None], 2, return_indices=True)
try:
    torch.ops.npu.npu_sign_bits_pack(x.flatten(), 1).cpu()
except RuntimeError:
    pass
"""

LIMITS = """\
import torch
def error_of(action):
    try:
        action()
    except RuntimeError as error:
        return error
x = torch.ones(4, 4, dtype=torch.bfloat16).npu()
assert "convert it to float16" in str(error_of(lambda: x + x))
error = error_of(lambda: torch.empty(300 << 20, dtype=torch.int8, device="npu"))
assert isinstance(error, torch.OutOfMemoryError)
assert torch.npu.get_device_properties(0).total_memory == 256 << 20
print(torch.ones(200 << 20, dtype=torch.int8, device="npu")[:2].tolist())
"""


def check(folder, program, *options):
    (folder / "program.py").write_text(program)
    command = [FOOTHILL, "check", "--json", "report", *options, "--", sys.executable, "program.py"]
    settings = {"TASK_QUEUE_ENABLE": "0", "TORCH_NPU_USE_COMPATIBLE_IMPL": "0"}
    finished = subprocess.run(
        command, cwd=folder, env=os.environ | settings, capture_output=True, text=True, check=False
    )
    *findings, summary = map(json.loads, (folder / "report").read_text().splitlines())
    return finished, findings, summary


def test_the_checker_tells_what_the_wheel_did_instead(tmp_path):
    finished, _, summary = check(tmp_path, SURPRISES)
    assert finished.returncode == 0, finished.stderr
    (fallback,) = summary["cpu_fallbacks"]
    assert (fallback["name"], fallback["line"]) == ("aten::special_bessel_j0.out", 4)
    traps = {each["line"]: each["name"].split()[0] for each in summary["traps"]}
    assert traps == {3: "GELU", 5: "float64", 7: "max_pool2d's"}
    (missing,) = summary["missing"]
    assert ("SignBitsPack" in missing["name"], missing["line"]) == (True, 9)
    assert "aten::special_bessel_j0.out (" in finished.stderr


def test_the_checker_holds_a_program_to_its_card(tmp_path):
    finished, findings, summary = check(tmp_path, LIMITS, "--soc", "Ascend310P", "--memory", "256M")
    assert (finished.returncode, finished.stdout) == (66, "[1, 1]\n"), finished.stderr
    (finding,) = findings
    assert (finding["id"], finding["level"]) == ("chip-limit", "error")
    assert finding["calls"][0]["stack"][0]["line"] == 8
    assert 200 << 20 <= summary["peak_memory"] <= summary["card_memory"] == 256 << 20
