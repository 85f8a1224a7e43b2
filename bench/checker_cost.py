"""Times training steps through torch-npu with and without the checker, and watches its memory."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
import torch_npu  # noqa: F401  (adds the device)
from torch import nn

from workloads import WORKLOADS, Batch, Transformer, train_step

SETTINGS = {
    "Plain": {},
    "Checked": {"FOOTHILL_CHECK": "1"},
    "With `--nan`": {"FOOTHILL_CHECK": "1", "FOOTHILL_CHECK_NAN": "1"},
}
SECONDS_OF_A_ROUND = 0.5
SMALL = "Two layers of 32, batch 16"

MODELS: dict[str, Callable[[], tuple[nn.Module, Batch]]] = {
    SMALL: lambda: (
        nn.Sequential(nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 10)),
        (torch.randn(16, 32), torch.randint(10, (16,))),
    ),
    "GPT-2's 12 layers of 768, 256 tokens": lambda: (
        Transformer(0.1, width=768, layers=12),
        WORKLOADS["transformer"].batch(2),
    ),
}


def step_of(name: str) -> Callable[[], float]:
    model, (inputs, targets) = MODELS[name]()
    optimizer = torch.optim.AdamW(model.to("npu").parameters())
    batch = (inputs.to("npu"), targets.to("npu"))
    return lambda: train_step(model, optimizer, batch)


def serve_rounds(name: str) -> None:
    """Prints the seconds of a step for each line of input."""
    step = step_of(name)
    step()
    for _ in sys.stdin:
        start, steps = time.perf_counter(), 0
        while time.perf_counter() - start < SECONDS_OF_A_ROUND:
            step()
            steps += 1
        print((time.perf_counter() - start) / steps, flush=True)


def print_growth(steps: int) -> None:
    def resident_mib() -> float:
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") / 2**20

    step, sizes = step_of(SMALL), []
    for count in (steps // 20, steps - steps // 20):
        for _ in range(count):
            step()
        sizes.append(resident_mib())
    print(f"From step {steps // 20:,} to {steps:,}, it grew by {sizes[1] - sizes[0]:.2f} MiB.")


def start(setting: str, *arguments: str) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, __file__, *arguments],
        env=os.environ | SETTINGS[setting],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def one_round(process: subprocess.Popen[str]) -> float:
    assert process.stdin is not None
    assert process.stdout is not None
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())


def print_row(name: str, rounds: int) -> None:
    """The processes take turns. The first round lets them all finish starting."""
    processes = [start(setting, "--serve", name) for setting in SETTINGS]
    seconds = [[one_round(process) for process in processes] for _ in range(rounds + 1)][1:]
    for process in processes:
        process.communicate()
    plain = 1000 * statistics.median(row[0] for row in seconds)
    ratios = (statistics.median(row[i] / row[0] for row in seconds) for i in (1, 2))
    print(f"| {name} | {plain:.2f} | {' | '.join(f'{each:.2f}x' for each in ratios)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--steps", type=int, default=100_000, help="over which memory is watched")
    parser.add_argument("--serve", choices=MODELS, help=argparse.SUPPRESS)
    parser.add_argument("--watch", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        return serve_rounds(arguments.serve)
    if arguments.watch:
        return print_growth(arguments.steps)
    print("| A training step | Plain, ms | Checked | With `--nan` |\n|---|--:|--:|--:|")
    for name in MODELS:
        print_row(name, arguments.rounds)
    print("\n" + start("Checked", "--watch", "--steps", str(arguments.steps)).communicate()[0])
    return None


if __name__ == "__main__":
    main()
