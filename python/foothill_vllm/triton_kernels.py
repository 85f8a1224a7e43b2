"""PyTorch in place of the Triton kernels that vllm-ascend uses even where Triton is absent."""

import functools
from collections.abc import Callable
from typing import Any

import torch
import torch_npu


def map_slots(
    grid: tuple[int],
    token_count: int,
    slot_count: int,
    query_starts: torch.Tensor,
    positions: torch.Tensor,
    block_table: torch.Tensor,
    table_stride: int,
    block_size: int,
    slots: torch.Tensor,
    **constants: int,
) -> None:
    """Finds each token's row in the KV cache, and pads the rest. It never waits for the device."""
    if constants["TOTAL_CP_WORLD_SIZE"] != 1:
        raise NotImplementedError("Foothill's slot mapping lacks context parallelism")
    request_count = grid[0] - 1
    slots[token_count:slot_count] = constants["PAD_ID"]
    tokens = torch.arange(token_count, dtype=query_starts.dtype, device=slots.device)
    requests = torch.searchsorted(query_starts[1 : request_count + 1], tokens, right=True)
    # Tokens after the last request keep their slots, and may have any position.
    is_used = requests < request_count
    positions = positions[:token_count]
    entries = (requests * table_stride + positions // block_size) * is_used
    rows = block_table.view(-1).index_select(0, entries) * block_size + positions % block_size
    slots[:token_count] = torch.where(is_used, rows.to(slots.dtype), slots[:token_count])


def rotate_in_place(
    positions: torch.Tensor,
    query: torch.Tensor,
    key: torch.Tensor,
    head_size: int,
    table: torch.Tensor,
    in_halves: bool,
) -> None:
    """As torch_npu._npu_rotary_embedding, which keeps the first table that it is ever given."""
    mode = "half" if in_halves else "interleave"
    rotated = torch_npu.npu_mrope(
        positions.flatten(), query, key, table, head_size, mrope_section=[0, 0, 0], rotary_mode=mode
    )
    torch._foreach_copy_([query, key], rotated)


class _Kernel:
    """Is launched as Triton's kernels are: kernel[grid](arguments)."""

    def __init__(self, function: Callable[..., None]) -> None:
        self._function = function

    def __getitem__(self, grid: tuple[int]) -> Callable[..., None]:
        return functools.partial(self._function, grid)


def _leave_qknorm_and_rope_apart() -> None:
    """That fusion's result is a Triton kernel. Without it, the same operators run one by one."""
    from vllm_ascend.compilation.graph_fusion_pass_manager import GraphFusionPassManager

    configure = GraphFusionPassManager.configure

    def without_fusion(self: Any, config: Any) -> None:
        options = config.additional_config.setdefault("ascend_compilation_config", {})
        options["fuse_qknorm_rope"] = False
        configure(self, config)

    GraphFusionPassManager.configure = without_fusion


def replace() -> None:
    from torch_npu.op_plugin.atb._atb_ops import _register_atb_extensions
    from vllm.v1.worker import block_table

    # An NPU rotates with Triton. Loading ATB sets this name, so that comes first.
    _register_atb_extensions()
    torch_npu._npu_rotary_embedding = rotate_in_place
    block_table._compute_slot_mapping_kernel = _Kernel(map_slots)
    _leave_qknorm_and_rope_apart()
