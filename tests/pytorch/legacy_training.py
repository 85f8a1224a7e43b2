"""Trains small models on the legacy operators, and compares every step with the CPU's."""

import copy
import sys

import torch
import torch_npu
from torch import nn
from torch.testing import assert_close


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.norm = nn.Embedding(20, 16), nn.LayerNorm(16)
        self.qkv, self.head = nn.Linear(16, 48), nn.Linear(16, 5)

    def forward(self, tokens):
        x = self.embedding(tokens)
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, 2, 8)).permute(2, 0, 3, 1, 4)
        is_later = torch.ones(7, 7, dtype=torch.bool, device=x.device).triu(1)
        weights = (q @ k.mT / 8**0.5).masked_fill(is_later, -1e9).softmax(-1)
        x = x + nn.functional.gelu((weights @ v).transpose(1, 2).flatten(2), approximate="tanh")
        return self.head(x[:, -1])


def cnn():
    return nn.Sequential(
        nn.Conv2d(3, 18, 3, padding=1, bias=False),
        nn.BatchNorm2d(18),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(18, 18, 3, padding=1, groups=18),
        nn.ConvTranspose2d(18, 8, 3, stride=2, output_padding=1),
        nn.GroupNorm(2, 8),
        nn.Conv2d(8, 6, (3, 1), stride=2, dilation=(2, 1), groups=2),
        nn.AvgPool2d(2),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(6, 5),
    )


def train(model, x, labels, device):
    model, x, labels = copy.deepcopy(model).to(device), x.to(device), labels.to(device)
    # The wheel's own Foreach kernels refuse private formats.
    foreach = False if "formats" in sys.argv else None
    # A large epsilon keeps Adam from magnifying the noise in gradients that are 0.
    optimisers = (
        torch.optim.SGD(model.parameters(), 0.05, momentum=0.9, weight_decay=0.01, foreach=foreach),
        torch.optim.AdamW(model.parameters(), 0.01, eps=1e-3, foreach=foreach),
    )
    seen = []
    for optimiser in optimisers * 2:
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(x), labels)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=False)
        optimiser.step()
        seen += [loss.detach().cpu(), *(each.grad.cpu() for each in model.parameters())]
    return [*seen, model.eval()(x).detach().cpu()]


if "jit" in sys.argv:
    torch.npu.set_compile_mode(jit_compile=True)
if "formats" in sys.argv:
    torch_npu.npu.config.allow_internal_format = True
torch.manual_seed(0)
targets = torch.randint(5, (4,))
for network, batch in (
    (cnn(), torch.randn(4, 3, 12, 10)),
    (Transformer(), torch.randint(20, (4, 7))),
):
    results = [train(network, batch, targets, device) for device in ("npu", "cpu")]
    assert_close(*results, rtol=1e-3, atol=1e-4)
print("equal")
