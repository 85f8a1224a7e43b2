"""A row of the benchmark, and its form on one device."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

Function = Callable[..., Any]


@dataclass(frozen=True)
class Job:
    name: str
    make: Callable[[], tuple[Function, Sequence[Tensor]]]
    """Gives a module or a function, and its inputs, on the CPU."""
    trains: bool = True
    """Whether the gradients of the parameters and of the float inputs are computed too."""
    dtype: torch.dtype = torch.float32
    memory_format: torch.memory_format = torch.contiguous_format
    is_repeatable: bool = True
    """Whether two devices must give the same results."""
    needed_share: float = 1
    """Of the multiply-adds of the plain formula. A causal mask spares half."""


class Instance:
    """A copy of a job's function and inputs on one device."""

    def __init__(self, job: Job, function: Function, inputs: Sequence[Tensor], device: str) -> None:
        self._trains, self._format = job.trains, job.memory_format
        self._function = copy.deepcopy(function)
        self._inputs = [
            _moved(each.contiguous(memory_format=self._format), device, job.dtype)
            for each in inputs
        ]
        self.operands = list(self._inputs)
        if isinstance(self._function, nn.Module):
            self._function.to(device, job.dtype).train(job.trains)
            if device == "cpu":  # torch-npu refuses this.
                self._function.to(memory_format=self._format)  # type: ignore[call-overload]
            self.operands += self._function.parameters()
        self._leaves = [
            each.requires_grad_()
            for each in self.operands
            if job.trains and each.is_floating_point()
        ]
        self._grad_output: Tensor | None = None

    def run(self) -> list[Tensor]:
        """The output, and then the gradients."""
        with torch.set_grad_enabled(self._trains):
            output = self._function(*self._inputs)
        if not self._trains:
            return [output]
        if self._grad_output is None:
            # With the inputs' seed, it would be the first input.
            noise = torch.randn(output.shape, generator=torch.Generator().manual_seed(1))
            noise = noise.contiguous(memory_format=self._format)
            self._grad_output = _moved(noise, output.device.type, output.dtype)
            self.operands.append(self._grad_output)
        return [output, *torch.autograd.grad(output, self._leaves, self._grad_output)]


def _moved(tensor: Tensor, device: str, dtype: torch.dtype) -> Tensor:
    """Keeps the order of the strides, which a copy to an NPU would drop."""
    order = sorted(range(tensor.dim()), key=tensor.stride, reverse=True)
    dense = tensor.permute(order).to(device, dtype if tensor.is_floating_point() else None)
    return dense.permute([order.index(dim) for dim in range(tensor.dim())]).detach()
