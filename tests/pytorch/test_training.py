"""Models train on Foothill as they do on PyTorch's CPU device."""

import copy
import json
from pathlib import Path

import pytest
import torch

from workloads import WORKLOADS, loss_of, train_step

each_workload = pytest.mark.parametrize("name", WORKLOADS)
OPTIMIZERS = {
    "SGD": lambda model: torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9),
    "AdamW": lambda model: torch.optim.AdamW(model.parameters(), lr=1e-3),
}


def twins(name, dropout=0.0):
    """The same model and batch, on the CPU and on the NPU."""
    model, batch = WORKLOADS[name].model(dropout), WORKLOADS[name].batch(4)
    return (model, batch), (copy.deepcopy(model).npu(), tuple(each.npu() for each in batch))


def distance(actual, expected):
    return ((actual.cpu().float() - expected).norm() / expected.norm()).item()


def gradients(model):
    return [parameter.grad for parameter in model.parameters()]


@each_workload
def test_gradients_and_running_statistics(name):
    on_cpu, on_npu = twins(name)
    losses = [loss_of(*each) for each in (on_npu, on_cpu)]
    for loss in losses:
        loss.backward()
    assert distance(*losses) < 1e-5
    results = ([*gradients(model), *model.buffers()] for model, _ in (on_npu, on_cpu))
    for actual, expected in zip(*results, strict=True):
        assert distance(actual, expected.float()) < 1e-4


@each_workload
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_losses_over_several_steps(name, optimizer):
    curves = []
    for model, batch in twins(name):
        own = OPTIMIZERS[optimizer](model)
        curves.append([train_step(model, own, batch) for _ in range(5)])
    assert curves[1] == pytest.approx(curves[0], rel=1e-3)
    assert curves[1][-1] < curves[1][0]


@each_workload
def test_with_dropout(name):
    _, (model, batch) = twins(name, dropout=0.2)
    assert loss_of(model, batch).item() != loss_of(model, batch).item()
    optimizer = OPTIMIZERS["AdamW"](model)
    losses = [train_step(model, optimizer, batch) for _ in range(8)]
    assert losses[-1] < 0.9 * losses[0]


@each_workload
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_autocast_with_a_gradient_scaler(name, dtype):
    (reference, reference_batch), (model, batch) = twins(name)
    reference_optimizer, optimizer = (OPTIMIZERS["SGD"](each) for each in (reference, model))
    scaler = torch.amp.GradScaler("npu", init_scale=1024)
    for _ in range(3):
        for each in (reference_optimizer, optimizer):
            each.zero_grad()
        expected = loss_of(reference, reference_batch)
        expected.backward()
        reference_optimizer.step()
        with torch.autocast("npu", dtype):
            loss = loss_of(model, batch)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        assert loss.item() == pytest.approx(expected.item(), abs=16 * torch.finfo(dtype).eps)
    assert scaler.get_scale() == 1024


def test_a_gradient_scaler_skips_a_step_that_overflows():
    _, (model, batch) = twins("mlp")
    optimizer, scaler = OPTIMIZERS["SGD"](model), torch.amp.GradScaler("npu", init_scale=2.0**40)
    before = model[0].weight.cpu()
    with torch.autocast("npu", torch.float16):
        loss = loss_of(model, batch)
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
    assert scaler.get_scale() == 2.0**39
    assert torch.equal(model[0].weight.cpu(), before)


ONE_STEP_OF_EACH = """
import torch
from workloads import WORKLOADS, loss_of, train_step
for workload in WORKLOADS.values():
    model = workload.model(0.1).npu()
    batch = tuple(each.npu() for each in workload.batch(2))
    train_step(model, torch.optim.AdamW(model.parameters()), batch)
    scaler = torch.amp.GradScaler("npu", init_scale=1024)
    with torch.autocast("npu", torch.float16):
        loss = loss_of(model, batch)
    scaler.scale(loss).backward()
    scaler.step(torch.optim.SGD(model.parameters(), momentum=0.9))
    scaler.update()
"""


def test_the_work_runs_in_foothill_and_the_checker_is_quiet(script, tmp_path):
    trace = tmp_path / "trace.json"
    finished = script("-c", ONE_STEP_OF_EACH, FOOTHILL_TRACE=trace, FOOTHILL_CHECK=1)
    assert finished.returncode == 0, finished.stderr
    events = json.loads(trace.read_text())["traceEvents"]
    ran = {
        event["name"].removeprefix("aclnn") for event in events if event.get("cat") == "operator"
    }
    assert ran >= {"Addmm", "ConvolutionBackward", "BatchNormBackward", "FlashAttentionScoreGrad"}
    assert ran >= {"LayerNormBackward", "EmbeddingDenseBackward", "ForeachAddcmulScalarV2"}


def test_the_example(script):
    finished = script(Path(__file__).parents[2] / "examples/pytorch/train.py")
    assert finished.returncode == 0, finished.stderr
    *_, loss, _, device = finished.stdout.split()
    assert float(loss) < 0.01
    assert device == "npu:0"
