"""Measures the memory and the time of long or many-sided jobs, beside PyTorch's CPU device."""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import torch
import torch_npu
from torch.nn import functional

from speed.usage import MemoryMeter

Work = Callable[[], object]
# Makes the inputs on a device. Sizes are divided by the second argument, for a warm-up.
Job = Callable[[str, int], Work]

DEVICES = ("cpu", "npu")
MIB = 2**20
ALLOWED_MIB = 32
ALLOWED_TIME = 1.25
# Lets the last contestant's threads stop spinning.
PAUSE_SECONDS = 0.3


def with_gradient(layer: Callable[[torch.Tensor], torch.Tensor], samples: int) -> Job:
    def job(device: str, divisor: int) -> Work:
        signal = torch.randn(1, 1, samples // divisor).to(device).requires_grad_()
        return lambda: torch.autograd.grad(layer(signal).sum(), signal)

    return job


def on_vector(function: Callable[[torch.Tensor], object]) -> Job:
    def job(device: str, divisor: int) -> Work:
        values = torch.rand(10_000_000 // divisor).to(device)
        return lambda: function(values)

    return job


def lstm(device: str, divisor: int) -> Work:
    model = torch.nn.LSTM(8, 8, num_layers=2, bidirectional=True).to(device).eval()
    sequence = torch.randn(2000 // divisor, 1, 8).to(device)
    return torch.no_grad()(lambda: model(sequence))


def ctc(device: str, divisor: int) -> Work:
    steps, labels = 3000 // divisor, 600 // divisor
    log_probs = torch.randn(steps, 8, 32).log_softmax(2).to(device).requires_grad_()
    targets = torch.randint(1, 32, (8, labels)).to(device)
    lengths = torch.full((8,), steps), torch.full((8,), labels)
    return lambda: torch.autograd.grad(functional.ctc_loss(log_probs, targets, *lengths), log_probs)


def embedding_renorm(device: str, divisor: int) -> Work:
    table = torch.randn(30_000 // divisor, 256).to(device)
    ids = torch.randint(len(table), (65_536 // divisor,)).to(device)
    return lambda: torch.embedding_renorm_(table, ids, 1.0, 2.0)


def embedding_bag(device: str, divisor: int) -> Work:
    table = torch.randn(30_000 // divisor, 128).to(device)
    ids = torch.randint(len(table), (500_000 // divisor,)).to(device)
    offsets = torch.arange(0, len(ids), 50).to(device)
    return lambda: functional.embedding_bag(ids, table, offsets)


def cat_and_stack(device: str, divisor: int) -> Work:
    tensors = list(torch.randn(20_000 // divisor, 16).to(device))
    return lambda: (torch.cat(tensors), torch.stack(tensors))


def adamw(device: str, divisor: int) -> Work:
    parameter = torch.nn.Parameter(torch.randn(10_000_000 // divisor).to(device))
    parameter.grad = torch.randn(parameter.shape).to(device)
    optimizer = torch.optim.AdamW([parameter], fused=True)
    optimizer.step()
    return optimizer.step


JOBS: dict[str, Job] = {
    "Bidirectional LSTM of 2 layers, 2,000 steps of width 8": lstm,
    "`avg_pool1d` with gradient, 48,000 samples, kernel 512": with_gradient(
        lambda x: functional.avg_pool1d(x, 512, 1), 48_000
    ),
    "The same, 160,000 samples, kernel 1,024": with_gradient(
        lambda x: functional.avg_pool1d(x, 1024, 1), 160_000
    ),
    "Linear upsampling by 3 with gradient, 4.8 million samples": with_gradient(
        lambda x: functional.interpolate(x, scale_factor=3, mode="linear"), 4_800_000
    ),
    "Reflection padding with gradient, 4.8 million samples": with_gradient(
        lambda x: functional.pad(x, (512, 512), "reflect"), 4_800_000
    ),
    "CTC with gradient, 3,000 steps, batch 8, 600 labels": ctc,
    "`embedding_renorm_`, 65,536 ids": embedding_renorm,
    "`embedding_bag`, 500,000 ids": embedding_bag,
    "`cummax` of 10 million": on_vector(lambda x: x.cummax(0)),
    "`randperm` of 10 million": on_vector(lambda x: torch.randperm(len(x), device=x.device)),
    "`median` of 10 million": on_vector(torch.median),
    "`histc` of 10 million": on_vector(lambda x: x.histc(100, 0, 1)),
    "`cat` and `stack` of 20,000 small tensors": cat_and_stack,
    "Fused AdamW, 10 million parameters": adamw,
}


def finished(work: Work) -> Work:
    return lambda: (work(), torch_npu.npu.synchronize())


def extra_mib(job: Job, device: str) -> float:
    """The growth of the peak resident size. The warm-up loads code, and leaves little memory."""
    finished(job(device, 50))()
    work = finished(job(device, 1))
    torch_npu.npu.synchronize()
    return (MemoryMeter().extra_bytes(work) or 0) / MIB


def in_own_process(name: str, device: str) -> float:
    command = [sys.executable, __file__, "--memory-of", name, device]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def race(job: Job, rounds: int) -> list[list[float]]:
    """Each device's seconds in each round. The devices take turns."""
    works = [finished(job(device, 1)) for device in DEVICES]
    seconds: list[list[float]] = [[] for _ in DEVICES]
    for _ in range(rounds):
        for work, own in zip(works, seconds, strict=True):
            time.sleep(PAUSE_SECONDS)
            work()
            start = time.perf_counter()
            work()
            own.append(time.perf_counter() - start)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--row", default="", help="only the rows whose name holds this text")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--memory-of", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.memory_of:
        name, device = arguments.memory_of
        print(extra_mib(JOBS[name], device))
        return
    print("| Work | Foothill, MiB | PyTorch, MiB | Foothill, ms | PyTorch, ms | Time | Misses |")
    print("|---|--:|--:|--:|--:|--:|---|")
    for name in (name for name in JOBS if arguments.row in name):
        peer_mib, own_mib = (in_own_process(name, device) for device in DEVICES)
        peer, own = race(JOBS[name], arguments.rounds)
        ratio = statistics.median(a / b for a, b in zip(own, peer, strict=True))
        misses = {"memory": own_mib > 2 * peer_mib + ALLOWED_MIB, "time": ratio > ALLOWED_TIME}
        times = " | ".join(f"{1000 * statistics.median(each):.1f}" for each in (own, peer))
        missed = ", ".join(kind for kind in misses if misses[kind])
        print(
            f"| {name} | {own_mib:.0f} | {peer_mib:.0f} | {times} | {ratio:.2f}x | {missed} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
