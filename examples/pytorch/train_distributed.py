"""Fits a curve on several NPUs, each with a share of the batch. Start it with torchrun."""

import os

import torch
import torch.distributed as dist
import torch_npu
from torch import nn
from torch.nn.parallel import DistributedDataParallel


def main() -> None:
    torch_npu.npu.set_device(int(os.environ["LOCAL_RANK"]))
    dist.init_process_group("hccl")
    rank, size = dist.get_rank(), dist.get_world_size()
    torch.manual_seed(0)
    x = (torch.rand(256, 1) * 6).chunk(size)[rank].to("npu")
    network = nn.Sequential(nn.Linear(1, 64), nn.Tanh(), nn.Linear(64, 1))
    model = DistributedDataParallel(network.to("npu"))
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.02)
    for step in range(301):
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model(x), torch.sin(x))
        torch.autograd.backward(loss)
        optimizer.step()
        if step % 100 == 0:
            mean = loss.detach() / size
            dist.all_reduce(mean)
            if rank == 0:
                print(f"step {step}: loss {mean.item():.4f} over {size} ranks")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
