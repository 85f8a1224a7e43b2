"""What vLLM does through torch-npu, without vLLM."""

import importlib.metadata
import os
import sys

import pytest
import torch
import torch_npu
from torch.nn.functional import scaled_dot_product_attention

import acl
from foothill_vllm import block_device_extension
from foothill_vllm.device_operators import moe_gating_top_k
from foothill_vllm.triton_kernels import map_slots, rotate_in_place

HEADS, KEY_HEADS, SIZE, PAGE = 4, 2, 16, 128


def halves(*shape):
    return torch.randn(*shape).half()


def attend(query, keys, values):
    """Tokens first, in f32."""
    heads_first = (each.float().transpose(0, 1) for each in (query, keys, values))
    return scaled_dot_product_attention(*heads_first, enable_gqa=True).transpose(0, 1)


def assert_close_in_half(actual, expected):
    torch.testing.assert_close(actual.cpu().float(), expected, rtol=2**-10, atol=1e-5)


class Cache:
    """Two requests, whose keys lie in pages 2 and 0, and in page 1."""

    def __init__(self):
        self.keys, self.values = halves(2, 3, PAGE, KEY_HEADS, SIZE)
        self.table = torch.tensor([[2, 0], [1, -1]], dtype=torch.int32)

    def attention(self, query, lengths):
        rows = [
            [each[pages].flatten(0, 1)[:length] for each in (self.keys, self.values)]
            for pages, length in zip(self.table, lengths, strict=True)
        ]
        return torch.cat([attend(one[None], *own) for one, own in zip(query, rows, strict=True)])


@pytest.mark.skipif(os.getenv("TASK_QUEUE_ENABLE") == "2", reason="the wheel has no graphs then")
def test_a_graph_is_replayed_first_and_given_its_lengths_afterwards():
    cache, query = Cache(), halves(2, HEADS, SIZE)
    out, unused = torch.empty_like(query).npu(), torch.empty(1, dtype=torch.half).npu()
    call = {
        "query": query.npu(),
        "key": cache.keys.flatten(2).npu(),
        "value": cache.values.flatten(2).npu(),
        "block_table": cache.table.npu(),
        "block_size": PAGE,
        "input_layout": "TND",
        "actual_seq_lengths": [1, 2],
        "num_heads": HEADS,
        "num_key_value_heads": KEY_HEADS,
        "scale": SIZE**-0.5,
    }
    call["workspace"] = torch_npu._npu_fused_infer_attention_score_get_max_workspace(
        **call, actual_seq_lengths_kv=[2 * PAGE, PAGE]
    )

    def launch(lengths):
        torch_npu.npu_fused_infer_attention_score.out(
            **call, actual_seq_lengths_kv=lengths, out=[out, unused]
        )

    graph, updated, updater = torch.npu.NPUGraph(), torch.npu.ExternalEvent(), torch.npu.Stream()
    with torch.npu.graph(graph):
        stream = torch.npu.current_stream()
        updated.wait(stream)
        updated.reset(stream)
        torch.npu.graph_task_group_begin(stream)
        launch([1, 1])
        group = torch.npu.graph_task_group_end(stream)
        doubled = out * 2
    for lengths in ([5, 9], [PAGE + 3, 10]):
        graph.replay()
        with torch.npu.stream(updater):
            torch.npu.graph_task_update_begin(updater, group)
            launch(lengths)
            torch.npu.graph_task_update_end(updater)
            updated.record(updater)
        assert_close_in_half(doubled, 2 * cache.attention(query, lengths))


# The wheel's own function keeps the first table that it is given, so it gets only one.
@pytest.mark.parametrize("seed", [None, 1, 2], ids=["atb", "plug-in", "plug-in again"])
def test_queries_and_keys_are_rotated_in_place(seed):
    rotate = rotate_in_place if seed else torch_npu._npu_rotary_embedding
    angles = torch.randn(9, SIZE // 2, generator=torch.manual_seed(seed or 0))
    table = torch.cat([angles.cos(), angles.sin()], -1)
    if seed:
        table = table.half()
    positions = torch.tensor([3, 0, 8])
    cos, sin = table[positions, None].float().chunk(2, -1)
    for in_halves in (True, False):
        inputs = [halves(3, heads, SIZE) for heads in (HEADS, KEY_HEADS)]
        results = [each.flatten(1).npu() for each in inputs]
        rotate(positions.npu(), *results, SIZE, table.npu(), in_halves)
        for x, result in zip(inputs, results, strict=True):
            a, b = x.chunk(2, -1) if in_halves else (x[..., ::2], x[..., 1::2])
            turned = torch.stack([a * cos - b * sin, b * cos + a * sin], -2 if in_halves else -1)
            assert_close_in_half(result, turned.flatten(1))


def test_atb_stores_rows_in_the_cache_and_skips_padding():
    cache, rows = Cache(), halves(2, 3, KEY_HEADS, SIZE)
    stored = [cache.keys.npu(), cache.values.npu()]
    slots = torch.tensor([PAGE + 1, -1, 7], dtype=torch.int32)
    torch_npu._npu_reshape_and_cache(*rows.npu(), *stored, slots.npu())
    for expected, own, actual in zip((cache.keys, cache.values), rows, stored, strict=True):
        expected[1, 1], expected[0, 7] = own[0], own[2]
        assert torch.equal(actual.cpu(), expected)


def test_atb_attends_to_pages():
    cache, query, lengths = Cache(), halves(2, HEADS, SIZE), [PAGE + 5, 3]
    out = torch.empty_like(query).npu()
    tensors = (each.npu() for each in (query, cache.keys, cache.values))
    torch_npu._npu_paged_attention(
        *tensors, KEY_HEADS, HEADS, SIZE**-0.5, cache.table.npu(), torch.tensor(lengths).int(), out
    )
    assert_close_in_half(out, cache.attention(query, lengths))


def test_atb_attends_within_packed_sequences():
    tensors, lengths = [halves(12, heads, SIZE) for heads in (HEADS, KEY_HEADS, KEY_HEADS)], [5, 7]
    out = torch.empty_like(tensors[0]).npu()
    torch_npu._npu_flash_attention_unpad(
        *(each.npu() for each in tensors),
        *(torch.tensor(lengths).int(), SIZE**-0.5, HEADS, KEY_HEADS, out),
    )
    sequences = zip(*(each.split(lengths) for each in tensors), strict=True)
    assert_close_in_half(out, torch.cat([attend(*each) for each in sequences]))


def test_atb_accumulates_a_product():
    x, weight, sums = halves(2, 4), halves(2, 5), torch.randn(4, 5)
    result = sums.npu()
    torch_npu._npu_matmul_add_fp32(x.npu(), weight.npu(), result)
    torch.testing.assert_close(result.cpu(), sums + x.float().T @ weight.float())


def test_atb_adds_the_offset_after_rounding():
    x = torch.tensor([1, 3, 5, 900, -900]).half()
    out = torch.empty(5, dtype=torch.int8).npu()
    scale, offset = torch.full([5], 2).half(), torch.ones(5, dtype=torch.int8)
    torch_npu._npu_quantize_per_tensor(x.npu(), scale.npu(), offset.npu(), out)
    assert out.tolist() == [1, 3, 3, 127, -128]


def test_atb_says_why_it_refuses(script):
    finished = script(
        "-c",
        "import torch, torch_npu; x = torch.ones(2, 4).npu();"
        "torch_npu._npu_matmul_add_fp32(x, x, x); torch.npu.synchronize()",
    )
    assert finished.returncode == 1
    assert "LinearOperation: x has dtype float32" in finished.stderr


def test_the_plug_in_maps_tokens_to_slots():
    table = torch.tensor([[5, 2], [7, 0], [9, 9]], dtype=torch.int32).npu()
    starts = torch.tensor([0, 2, 3, 3], dtype=torch.int32).npu()
    positions = torch.tensor([3, 4, 1, 10**6]).npu()
    slots = torch.full([7], 99, dtype=torch.int32).npu()
    map_slots((3,), 4, 6, starts, positions, table, 2, 4, slots, TOTAL_CP_WORLD_SIZE=1, PAD_ID=-1)
    assert slots.tolist() == [23, 8, 29, 99, -1, -1, 99]


def test_the_plug_in_renormalises_the_chosen_experts():
    logits = torch.randn(5, 8)
    weights, experts, _ = moe_gating_top_k(logits.npu(), k=2, renorm=1, norm_type=0, out_flag=False)
    best = logits.topk(2)
    assert torch.equal(experts.cpu().long(), best.indices)
    torch.testing.assert_close(weights.cpu(), best.values.softmax(-1))


def test_vllm_finds_the_plug_in_which_blocks_the_vendors_extension(monkeypatch):
    points = importlib.metadata.distribution("foothill-plugins").entry_points
    points = [each for each in points if each.group != "pytest11"]
    assert {(each.group, each.name, callable(each.load())) for each in points} == {
        ("vllm.platform_plugins", "foothill", True),
        ("vllm.general_plugins", "foothill", True),
    }
    monkeypatch.setattr(sys, "modules", sys.modules.copy())
    assert block_device_extension() is None
    assert sys.modules["vllm_ascend.vllm_ascend_C"] is None


def test_the_acl_module_copies_and_reports():
    source, target = torch.arange(4.0).npu(), torch.zeros(4)
    torch.npu.synchronize()
    assert acl.rt.memcpy(target.data_ptr(), 16, source.data_ptr(), 16, 2) == 0
    assert target.tolist() == [0, 1, 2, 3]
    assert acl.rt.get_device() == (torch.npu.current_device(), 0)
    assert acl.get_soc_name() == torch.npu.get_device_name()
    assert acl.rt.malloc(0, 0) == (0, 100000)
    assert "size is 0" in acl.get_recent_err_msg()
    with pytest.raises(TypeError, match="aclrtFree takes 1 arguments"):
        acl.rt.free()
