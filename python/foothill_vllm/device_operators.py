"""vllm-ascend's own device operators that it has no fallback for, made of torch-npu's."""

from typing import Any

import torch
import torch_npu

_SOFTMAX = 0

Tensors = tuple[torch.Tensor, ...]


def moe_gating_top_k(
    x: torch.Tensor, *, renorm: int, bias_opt: torch.Tensor | None = None, **options: Any
) -> Tensors:
    """torch-npu's operator of that name does not renormalise the weights after a softmax."""
    renormalises = options["norm_type"] == _SOFTMAX and renorm == 1
    scale = options.pop("routed_scaling_factor", 1.0)
    weights, experts, scores = torch_npu.npu_moe_gating_top_k(
        x, bias=bias_opt, routed_scaling_factor=1.0 if renormalises else scale, **options
    )
    if renormalises:
        weights = weights / weights.sum(dim=-1, keepdim=True) * scale
    return weights, experts, scores


def npu_moe_init_routing_custom(*tensors: torch.Tensor, **options: Any) -> Tensors:
    given = {name: value for name, value in options.items() if value is not None}
    return tuple(torch_npu.npu_moe_init_routing_v2(*tensors, **given))


def npu_gemma_rms_norm(x: torch.Tensor, gamma: torch.Tensor, epsilon: float = 1e-6) -> Tensors:
    return tuple(torch_npu.npu_gemma_rms_norm(x, gamma, epsilon))


def define() -> None:
    for function in (moe_gating_top_k, npu_moe_init_routing_custom, npu_gemma_rms_norm):
        setattr(torch.ops._C_ascend, function.__name__, function)
