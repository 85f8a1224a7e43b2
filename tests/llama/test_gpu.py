"""Generation stays on the GPU. `make test-llama-cuda` runs this on the emulated one."""

import os

import numpy as np
import pytest

from llama_client import FORMATS, ON_CPU

pytestmark = pytest.mark.skipif(os.environ.get("FOOTHILL_DEVICE") != "cuda", reason="needs a GPU")


@pytest.mark.parametrize("format_name", FORMATS)
def test_generation_has_no_staged_step(start, format_name):
    peer = start(format_name, ON_CPU, as_float32=True)
    prompt, token = np.split(peer.call("tokenize", "Once upon a"), [2])
    expected = peer.call("logits", prompt.tolist(), token.tolist())
    child = start(format_name, {}, flash_attn=True)
    actual = child.call("logits", prompt.tolist(), token.tolist())
    assert child.close() == 0
    assert "assigned to device CANN0" in child.log
    assert "staged" not in child.log
    assert np.square(actual - expected).sum() < 1e-4 * np.square(expected).sum()
