"""Three small models and their training step, for any PyTorch device."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

VOCABULARY = 512


def mlp(dropout: float) -> nn.Module:
    hidden = [nn.Linear(256, 512), nn.ReLU(), nn.Dropout(dropout), nn.Linear(512, 512), nn.ReLU()]
    return nn.Sequential(*hidden, nn.Linear(512, 10))


def cnn(dropout: float) -> nn.Module:
    def stage(channels_in: int, channels: int, pool: nn.Module) -> list[nn.Module]:
        convolution = nn.Conv2d(channels_in, channels, 3, padding=1, bias=False)
        return [convolution, nn.BatchNorm2d(channels), nn.ReLU(), pool]

    return nn.Sequential(
        *stage(3, 32, nn.MaxPool2d(2)),
        *stage(32, 64, nn.AvgPool2d(2)),
        *stage(64, 128, nn.AdaptiveAvgPool2d(2)),
        nn.Flatten(),
        nn.Dropout(dropout),
        nn.Linear(512, 10),
    )


class Block(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = heads, dropout
        self.attention_in = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 3 * width, bias=False)
        )
        self.attention_out = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width),
            nn.GELU(approximate="tanh"),
            nn.Linear(4 * width, width),
            nn.Dropout(dropout),
        )

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = (
            self.attention_in(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        dropout = self.dropout if self.training else 0
        attended = functional.scaled_dot_product_attention(
            query, key, value, dropout_p=dropout, is_causal=True
        )
        x = x + self.attention_out(attended.transpose(1, 2).flatten(2))
        result: Tensor = x + self.feed_forward(x)
        return result


class Transformer(nn.Module):
    """In the style of GPT-2."""

    def __init__(self, dropout: float, width: int = 256, layers: int = 2) -> None:
        super().__init__()
        self.tokens = nn.Embedding(VOCABULARY, width)
        self.positions = nn.Embedding(128, width)
        for table in (self.tokens, self.positions):
            nn.init.normal_(table.weight, std=0.02)
        blocks = (Block(width, 4, dropout) for _ in range(layers))
        self.blocks = nn.Sequential(*blocks, nn.LayerNorm(width))

    def forward(self, tokens: Tensor) -> Tensor:
        positions = torch.arange(tokens.shape[1], device=tokens.device)
        x = self.blocks(self.tokens(tokens) + self.positions(positions))
        return functional.linear(x, self.tokens.weight)


Batch = tuple[Tensor, Tensor]


def _labelled(*shape: int) -> Callable[[int], Batch]:
    return lambda size: (torch.randn(size, *shape), torch.randint(10, (size,)))


def _text(size: int) -> Batch:
    tokens = torch.randint(VOCABULARY, (size, 129))
    return tokens[:, :-1], tokens[:, 1:]


@dataclass(frozen=True)
class Workload:
    model: Callable[[float], nn.Module]
    """Takes the probability of dropout."""
    batch: Callable[[int], Batch]
    batch_size: int


WORKLOADS = {
    "mlp": Workload(mlp, _labelled(256), 256),
    "cnn": Workload(cnn, _labelled(3, 32, 32), 32),
    "transformer": Workload(Transformer, _text, 8),
}


def loss_of(model: nn.Module, batch: Batch) -> Tensor:
    inputs, targets = batch
    return functional.cross_entropy(model(inputs).flatten(0, -2), targets.flatten())


def train_step(model: nn.Module, optimizer: torch.optim.Optimizer, batch: Batch) -> float:
    optimizer.zero_grad()
    loss = loss_of(model, batch)
    torch.autograd.backward(loss)
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    return loss.item()
