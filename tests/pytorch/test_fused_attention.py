"""torch_npu's fused attention functions, against plain PyTorch on the CPU."""

import itertools
import math

import pytest
import torch
import torch_npu
from torch.testing import assert_close

SCALE = 0.125


def halves(*shapes):
    return [torch.randn(shape).half() for shape in shapes]


def triangle():
    return torch.ones(2048, 2048, dtype=torch.bool).triu(1).npu()


def attend(query, key, value, causal=False, window=None, bias=0, sinks=None):
    """One sequence, as [length, heads, features]."""
    query, key, value = (each.float().transpose(0, 1) for each in (query, key, value))
    key, value = (each.repeat_interleave(len(query) // len(each), 0) for each in (key, value))
    scores = SCALE * (query @ key.mT + bias)
    length, keys = scores.shape[1:]
    behind = torch.arange(keys - length, keys)[:, None] - torch.arange(keys)
    if causal:
        scores = scores.masked_fill((behind < 0) | (behind > (window or keys)), -math.inf)
    if sinks is not None:
        scores = torch.cat([scores, sinks.float()[:, None, None].expand(-1, length, 1)], 2)
    return (scores.softmax(2)[..., :keys] @ value).transpose(0, 1)


def assert_near_in_half(actual, expected):
    """Results of about 1, rounded once to float16."""
    assert_close(actual.cpu().float(), expected, rtol=2**-10, atol=1e-5)


def assert_same_with_gradients(on_npu, on_cpu, *inputs, dtype=torch.float32):
    """The CPU computes in float32. Its inputs and the result's gradient are exact in `dtype`."""
    results = []
    for device, own, function in (("npu", dtype, on_npu), ("cpu", torch.float32, on_cpu)):
        leaves = [each.to(dtype).to(device, own, copy=True).requires_grad_() for each in inputs]
        out = function(*leaves)
        gradient = torch.arange(out.numel()).sin().view(out.shape).to(dtype).to(device, own)
        gradients = torch.autograd.grad(out, leaves, gradient)
        results.append([each.cpu().float() for each in (out, *gradients)])
    # In float16, the gradients also start from a result that has been rounded.
    rtol, atol = (1e-4, 2e-5) if dtype == torch.float32 else (2**-10, 2**-9)
    assert_close(*results, rtol=rtol, atol=atol)


@pytest.mark.parametrize("window", [None, 40])
def test_a_mixed_batch_over_a_paged_cache(window):
    query, keys, values = halves((12, 4, 64), (5, 128, 128), (5, 128, 128))
    table, ends, lengths = torch.tensor([[3, 1], [4, 0], [2, 0]]), [1, 7, 11], [200, 6, 90]
    out, lse = torch_npu.npu_fused_infer_attention_score(
        *(each.npu() for each in (query, keys, values)),
        atten_mask=triangle().to(torch.int8),
        block_table=table.int().npu(),
        block_size=128,
        actual_seq_lengths=ends,
        actual_seq_lengths_kv=lengths,
        num_heads=4,
        num_key_value_heads=2,
        input_layout="TND",
        scale=SCALE,
        **({"sparse_mode": 4, "pre_tokens": window} if window else {"sparse_mode": 3}),
        next_tokens=0,
    )
    assert lse.numel() == 0
    for blocks, length, rows in zip(table, lengths, itertools.pairwise([0, *ends]), strict=True):
        key, value = (each[blocks].view(-1, 2, 64)[:length] for each in (keys, values))
        assert_near_in_half(
            out[slice(*rows)], attend(query[slice(*rows)], key, value, True, window)
        )


def test_sinks_for_inference():
    query, key, value, sinks = halves((9, 4, 64), (20, 2, 64), (20, 2, 64), (4,))
    sinks = sinks.bfloat16()
    out, _ = torch_npu.npu_fused_infer_attention_score_v2(
        *(each.npu() for each in (query, key, value)),
        learnable_sink=sinks.npu(),
        actual_seq_qlen=[9],
        actual_seq_kvlen=[20],
        num_query_heads=4,
        num_key_value_heads=2,
        input_layout="TND",
        softmax_scale=SCALE,
    )
    assert_near_in_half(out, attend(query, key, value, sinks=sinks))


def test_attention_over_two_parts_merges_to_that_over_both():
    query, key, value = halves((1, 5, 2, 64), (1, 30, 2, 64), (1, 30, 2, 64))
    parts = [
        torch_npu.npu_fused_infer_attention_score(
            *(each.npu() for each in (query, key[:, rows], value[:, rows])),
            num_heads=2,
            input_layout="BSND_BNSD",
            scale=SCALE,
            softmax_lse_flag=True,
        )
        for rows in (slice(11), slice(11, None))
    ]
    lses, outs = [lse.flatten() for _, lse in parts], [out.view(10, 64) for out, _ in parts]
    merged, _ = torch_npu.npu_attention_update(lses, outs, 0)
    expected = attend(query[0], key[0], value[0]).transpose(0, 1).reshape(10, 64)
    # The parts, which are below 4, have been rounded too.
    assert_close(merged.cpu().float(), expected, rtol=2**-10, atol=2**-10)


def test_a_prompt_and_a_step_of_decoding():
    query, key, value = halves(*[(1, 7, 2, 64)] * 3)
    expected = attend(query[0], key[0], value[0], causal=True)
    query, key, value = (each.npu() for each in (query, key, value))
    options = {"num_heads": 2, "input_layout": "BSND", "scale_value": SCALE}
    prompt = torch_npu.npu_prompt_flash_attention(
        query, key, value, atten_mask=triangle(), sparse_mode=2, **options
    )
    step = torch_npu.npu_incre_flash_attention(
        query[:, 4:5], key, value, actual_seq_lengths=[5], **options
    )
    assert_near_in_half(prompt[0], expected)
    assert_near_in_half(step[0], expected[4:5])


@pytest.mark.parametrize("softmax_layout", ["", "TND"])
@pytest.mark.parametrize("has_sinks", [False, True])
def test_training_on_a_packed_batch(softmax_layout, has_sinks):
    lengths, key_lengths = [3, 0, 20], [5, 0, 70]

    def on_npu(query, key, value, sinks=None):
        return torch_npu.npu_fusion_attention(
            *(query, key, value, 4, "TND"),
            atten_mask=triangle(),
            sparse_mode=3,
            scale=SCALE,
            actual_seq_qlen=list(itertools.accumulate(lengths)),
            actual_seq_kvlen=list(itertools.accumulate(key_lengths)),
            softmax_layout=softmax_layout,
            sink=sinks,
        )[0]

    def on_cpu(query, key, value, sinks=None):
        parts = zip(
            query.split(lengths), key.split(key_lengths), value.split(key_lengths), strict=True
        )
        return torch.cat([attend(*each, causal=True, sinks=sinks) for each in parts])

    shapes = [(23, 4, 16), (75, 2, 16), (75, 2, 16), (4,)][: 3 + has_sinks]
    assert_same_with_gradients(on_npu, on_cpu, *map(torch.randn, shapes))


def test_training_with_a_position_bias():
    bias = torch.randn(1, 2, 9, 9)
    assert_same_with_gradients(
        lambda *qkv: torch_npu.npu_fusion_attention(*qkv, 2, "BSND", bias.npu(), scale=SCALE)[0][0],
        lambda *qkv: attend(*(each[0] for each in qkv), bias=bias[0]),
        *torch.randn(3, 1, 9, 2, 16),
    )


def test_compression():
    assert_same_with_gradients(
        lambda x, weight: torch_npu.npu_nsa_compress(x, weight, 32, 16, actual_seq_len=[20, 90]),
        lambda x, weight: (x[20:].unfold(0, 32, 16) * weight.T[:, None]).sum(3),
        torch.randn(90, 2, 16),
        torch.randn(32, 2),
    )


def test_attention_over_pairs():
    def on_cpu(query, key_ij, value_ij, key_jk, value_jk):
        key, value = (
            ij[:, :, :, None] + jk.transpose(2, 3)[:, :, None]
            for ij, jk in ((key_ij, key_jk), (value_ij, value_jk))
        )
        return ((SCALE * key @ query[..., None]).softmax(4) * value).sum(4)

    assert_same_with_gradients(
        lambda *inputs: torch_npu.npu_fused_floyd_attention(*inputs, scale_value=SCALE)[2],
        on_cpu,
        *(torch.randn(1, 2, *shape, 32) for shape in ((3, 4), (3, 5), (3, 5), (5, 4), (5, 4))),
        dtype=torch.float16,
    )


def test_sparse_attention_over_the_indexers_choice():
    query, key, query_rope, key_rope = halves(*((1, 6, n, d) for d in (512, 64) for n in (2, 1)))
    scorer = halves((1, 6, 8, 128), (1, 6, 1, 128), (1, 6, 8))
    indices, _ = torch_npu.npu_lightning_indexer(*(each.npu() for each in scorer), sparse_count=8)
    # With room for all, each query gets exactly the keys up to its own.
    assert [sorted(row[row >= 0].tolist()) for row in indices.cpu()[0, :, 0]] == [
        list(range(n + 1)) for n in range(6)
    ]
    out, _, _ = torch_npu.npu_sparse_flash_attention(
        *(query.npu(), key.npu(), key.npu(), indices, SCALE),
        query_rope=query_rope.npu(),
        key_rope=key_rope.npu(),
        sparse_mode=0,
        attention_mode=2,
    )
    whole = (torch.cat(pair, 3)[0] for pair in ((query, query_rope), (key, key_rope)))
    assert_near_in_half(out[0], attend(*whole, key[0], causal=True))


def test_a_learnt_bias_cannot_pass_for_trained():
    x, bias = (each.npu().requires_grad_() for each in halves((1, 2, 8, 16), (1, 2, 8, 8)))
    torch_npu.npu_fusion_attention(x, x, x, 2, "BNSD", pse=bias)[0].sum().backward()
    assert x.grad.isfinite().all()
    assert bias.grad.isnan().all()


def test_a_masked_softmax_stays_on_the_device():
    x, mask = torch.randn(2, 2, 32, 32), torch.rand(2, 2, 32, 32) < 0.3
    out = torch._masked_softmax(x.npu(), mask.npu(), 3, 2)
    assert_close(out.cpu(), x.masked_fill(mask, -math.inf).softmax(3))


def test_flash_attention_2_of_transformers_on_a_padded_batch():
    transformers = pytest.importorskip("transformers")
    sizes = {"hidden_size": 64, "intermediate_size": 64, "vocab_size": 50, "num_hidden_layers": 2}
    config = transformers.LlamaConfig(**sizes, num_attention_heads=4, num_key_value_heads=2)
    model = transformers.LlamaForCausalLM(config).half().npu()
    tokens = torch.randint(50, (3, 12)).npu()
    is_token = (torch.arange(12) >= torch.tensor([[0], [5], [9]])).npu()
    results = []
    for name in ("flash_attention_2", "eager"):
        model.set_attn_implementation(name)
        assert model.config._attn_implementation == name
        logits = model(tokens, attention_mask=is_token.long()).logits[is_token].float()
        gradients = torch.autograd.grad(logits.square().sum(), list(model.parameters()))
        results.append([each.detach().cpu().float() for each in (logits, *gradients)])
    # Both round each of some twenty steps to float16.
    for fused, eager in zip(*results, strict=True):
        assert (fused - eager).norm() <= 20 * 2**-11 * eager.norm()
