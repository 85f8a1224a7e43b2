import os
import re
import subprocess
import sys

import pytest
import torch
import torch_npu  # noqa: F401

# Idle PyTorch threads spin, and would starve the library's.
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def nothing_falls_back(capfd, recwarn):
    """torch-npu warns when it gives an operator to PyTorch's CPU kernels, or misses a function."""
    torch.manual_seed(0)
    yield
    torch.npu.synchronize()
    said = capfd.readouterr().err + "".join(str(warning.message) for warning in recwarn)
    assert "fall back" not in said
    assert "Failed to find" not in said


@pytest.fixture(scope="session")
def script():
    """Runs Python in a process of its own."""

    def run(*arguments, **settings):
        finished = subprocess.run(
            [sys.executable, *arguments],
            env={**os.environ, "OMP_NUM_THREADS": "1", **{k: str(v) for k, v in settings.items()}},
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        sys.stderr.write(finished.stderr)
        assert "Failed to find" not in finished.stderr
        # Newer wheels say this on every chip before the 950.
        finished.stderr = re.sub(
            r".* require processing for 32 padding size.*\n", "", finished.stderr
        )
        return finished

    return run
