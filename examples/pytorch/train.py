"""Fits a curve on an NPU. Nothing here knows that the NPU is Foothill."""

import torch
import torch_npu  # noqa: F401  (adds the device)
from torch import nn


def main() -> None:
    torch.manual_seed(0)
    x = torch.rand(256, 1, device="npu") * 6
    y = torch.sin(x)
    model = nn.Sequential(nn.Linear(1, 64), nn.Tanh(), nn.Linear(64, 1)).to("npu")
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.02)
    for step in range(301):
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model(x), y)
        torch.autograd.backward(loss)
        optimizer.step()
        if step % 100 == 0:
            print(f"step {step}: loss {loss.item():.4f} on {loss.device}")


if __name__ == "__main__":
    main()
