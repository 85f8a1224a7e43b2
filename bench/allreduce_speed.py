"""Times all-reduce through torch-npu on Foothill, beside PyTorch's gloo. Start it with torchrun."""

import argparse
import os
import statistics
import time

import torch
import torch.distributed as dist
import torch_npu

SIZES = {"4 KiB": 4 << 10, "1 MiB": 1 << 20, "64 MiB": 64 << 20}
# A round moves about this much, in at least 3 calls and at most 200.
BYTES_IN_A_ROUND = 100 << 20


def seconds_per_call(tensor: torch.Tensor, group: dist.ProcessGroup | None, calls: int) -> float:
    """The mean over a round. Each call is waited for, until the host could read its result."""
    dist.all_reduce(tensor, group=group)
    torch_npu.npu.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        dist.all_reduce(tensor, group=group)
        if not tensor.is_cpu:
            torch_npu.npu.current_stream().synchronize()
    return (time.perf_counter() - start) / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    torch_npu.npu.set_device(int(os.environ["LOCAL_RANK"]))
    dist.init_process_group("hccl")
    groups = {"cpu": dist.new_group(backend="gloo"), "npu": None}
    lines = ["| Size | PyTorch's gloo, ms | Foothill, ms | Speed |", "|---|--:|--:|--:|"]
    for label, size in SIZES.items():
        calls = min(max(BYTES_IN_A_ROUND // size, 3), 200)
        tensors = {device: torch.zeros(size // 4, device=device) for device in groups}
        rounds = [
            [seconds_per_call(tensors[device], group, calls) for device, group in groups.items()]
            for _ in range(arguments.rounds)
        ]
        ratio = statistics.median(peer / own for peer, own in rounds)
        times = [f"{1000 * statistics.median(each):.3f}" for each in zip(*rounds, strict=True)]
        lines.append(f"| {label} | {' | '.join(times)} | {ratio:.2f}x |")
    if dist.get_rank() == 0:
        print("\n".join(lines))
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
