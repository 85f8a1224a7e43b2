"""Times a training step through torch-npu on Foothill, beside PyTorch's CPU device."""

import argparse
import copy
import statistics
import time

import torch
import torch_npu  # noqa: F401  (adds the device)

from workloads import WORKLOADS, Workload, train_step

DEVICES = ("cpu", "npu")
STEPS = 5
# Lets the last contestant's threads stop spinning.
PAUSE_SECONDS = 0.3


def race(workload: Workload, rounds: int) -> dict[str, list[float]]:
    """The seconds of a step in each round. The devices take turns."""
    original, batch = workload.model(0.1), workload.batch(workload.batch_size)
    models = {device: copy.deepcopy(original).to(device) for device in DEVICES}
    optimizers = {device: torch.optim.AdamW(models[device].parameters()) for device in DEVICES}
    seconds: dict[str, list[float]] = {device: [] for device in DEVICES}
    for _ in range(rounds):
        for device in DEVICES:
            own = (batch[0].to(device), batch[1].to(device))
            time.sleep(PAUSE_SECONDS)
            train_step(models[device], optimizers[device], own)
            start = time.perf_counter()
            for _ in range(STEPS):
                train_step(models[device], optimizers[device], own)
            seconds[device].append((time.perf_counter() - start) / STEPS)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    print("| Model | PyTorch's CPU device, ms | Foothill, ms | Speed |")
    print("|---|--:|--:|--:|")
    for name in arguments.models:
        seconds = race(WORKLOADS[name], arguments.rounds)
        ratios = [peer / own for peer, own in zip(*seconds.values(), strict=True)]
        times = " | ".join(f"{1000 * statistics.median(each):.1f}" for each in seconds.values())
        print(f"| {name} | {times} | {statistics.median(ratios):.2f}x |", flush=True)


if __name__ == "__main__":
    main()
