"""Training stays on the GPU. `make test-cuda` runs this on the emulated one."""

import copy
import os

import pytest
import torch

from workloads import WORKLOADS, train_step

pytestmark = pytest.mark.skipif(os.environ.get("FOOTHILL_DEVICE") != "cuda", reason="needs a GPU")


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_training_step_has_no_staged_step(name, capfd):
    workload = WORKLOADS[name]
    on_cpu, batch = workload.model(0.0), workload.batch(2)
    on_npu = copy.deepcopy(on_cpu).npu()
    for model, inputs in ((on_cpu, batch), (on_npu, tuple(each.npu() for each in batch))):
        train_step(model, torch.optim.SGD(model.parameters(), lr=0.05), inputs)
    for actual, expected in zip(on_npu.parameters(), on_cpu.parameters(), strict=True):
        torch.testing.assert_close(actual.cpu(), expected, rtol=1e-3, atol=1e-4)

    with_dropout = workload.model(0.1).npu()
    optimizer = torch.optim.AdamW(with_dropout.parameters())
    train_step(with_dropout, optimizer, tuple(each.npu() for each in batch))
    torch.npu.synchronize()
    assert "staged" not in capfd.readouterr().err
