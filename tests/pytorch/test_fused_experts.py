"""torch-npu's mixture-of-experts functions, against plain PyTorch on the CPU."""

import pytest
import torch
import torch_npu
from torch.nn import functional
from torch.testing import assert_close

TOKENS, WIDTH, EXPERTS, K = 13, 32, 4, 2


def each_expert(rows, counts, weights):
    parts = rows.split(counts)
    return torch.cat([part @ weight for part, weight in zip(parts, weights, strict=True)])


def bytes_of(*shape):
    return torch.randint(-128, 128, shape, dtype=torch.int8)


def leaves(*tensors):
    """The tensors on the CPU and on the NPU, both with gradients."""
    return [[each.to(to, copy=True).requires_grad_() for each in tensors] for to in ("cpu", "npu")]


def assert_same_gradients(actual, expected, on_npu, on_cpu):
    assert_close(actual.cpu(), expected)
    weights = torch.randn(expected.shape)
    wanted = torch.autograd.grad(expected, on_cpu, weights)
    assert_close(
        [each.cpu() for each in torch.autograd.grad(actual, on_npu, weights.npu())], wanted
    )


@pytest.mark.parametrize("active", [[0, EXPERTS], [1, 3]])
def test_a_layer_as_vllm_runs_it(active):
    x, logits = torch.randn(TOKENS, WIDTH), torch.randn(TOKENS, EXPERTS)
    weights = torch.randn(EXPERTS, WIDTH, 24)
    probs, chosen, _ = torch_npu.npu_moe_gating_top_k(logits.npu(), K)
    rows, places, counts, _ = torch_npu.npu_moe_init_routing_v2(
        x.npu(),
        chosen,
        active_num=TOKENS * K,
        expert_num=EXPERTS,
        expert_tokens_num_type=1,
        expert_tokens_num_flag=True,
        active_expert_range=active,
        quant_mode=-1,
    )
    own = weights[slice(*active)]
    (products,) = torch_npu.npu_grouped_matmul(
        [rows], [own.npu()], group_list=counts, split_item=2, group_type=0, group_list_type=1
    )
    actual = torch_npu.npu_moe_token_unpermute(products, places, probs)

    best = logits.softmax(1).topk(K)
    gates = torch.zeros_like(logits).scatter(1, best.indices, best.values)[:, slice(*active)]
    assert_close(actual.cpu(), torch.einsum("te,th,ehn->tn", gates, x, own))


def test_the_older_routing_functions():
    x, logits = torch.randn(TOKENS, WIDTH), torch.randn(TOKENS, EXPERTS)
    probs, chosen, sources = torch_npu.npu_moe_gating_top_k_softmax(logits.npu(), None, K)
    rows, places, experts = torch_npu.npu_moe_init_routing(x.npu(), sources, chosen, TOKENS)
    ends = torch_npu.npu_moe_compute_expert_tokens(experts, EXPERTS)
    out = torch_npu.npu_moe_finalize_routing(rows, x.npu(), None, None, probs, places, chosen)

    best = logits.softmax(1).topk(K)
    assert ends.tolist() == best.indices.flatten().bincount(minlength=EXPERTS).cumsum(0).tolist()
    assert_close(out.cpu(), x + x * best.values.sum(1, keepdim=True))


@pytest.mark.skipif(
    not hasattr(torch.ops.npu, "npu_moe_gating_top_k_backward"),
    reason="this wheel has no gradient for the gating",
)
def test_sigmoid_gating_and_its_gradient():
    on_cpu, on_npu = leaves(torch.randn(TOKENS, 16))
    actual, _, _ = torch_npu.npu_moe_gating_top_k(on_npu[0], K, norm_type=1, out_flag=True)
    best = on_cpu[0].sigmoid().topk(K).values
    assert_same_gradients(actual, best / best.sum(1, keepdim=True), on_npu, on_cpu)


@pytest.mark.parametrize("kept", [None, 20])
def test_permutations_and_their_gradients(kept):
    chosen = torch.randint(EXPERTS, (TOKENS, K))
    on_cpu, on_npu = leaves(torch.randn(TOKENS, WIDTH), torch.rand(TOKENS, K))
    rows, places = torch_npu.npu_moe_token_permute(on_npu[0], chosen.npu(), kept)
    actual = torch_npu.npu_moe_token_unpermute(rows * rows, places, on_npu[1])

    is_kept = chosen.flatten().argsort(stable=True).argsort() < (kept or TOKENS * K)
    gates = (on_cpu[1] * is_kept.view(TOKENS, K)).sum(1, keepdim=True)
    assert_same_gradients(actual, on_cpu[0] ** 2 * gates, on_npu, on_cpu)


@pytest.mark.parametrize("pads", [False, True])
def test_routing_maps_and_their_gradients(pads):
    flags = torch.rand(TOKENS, EXPERTS).argsort(1) < K
    on_cpu, on_npu = leaves(torch.randn(TOKENS, WIDTH), torch.rand(TOKENS, EXPERTS))
    modes = {"probs": on_npu[1] * flags.npu(), "drop_and_pad": pads}
    rows, probs, indices = torch_npu.npu_moe_token_permute_with_routing_map(
        on_npu[0], flags.npu(), num_out_tokens=TOKENS * (EXPERTS if pads else K), **modes
    )
    actual = torch_npu.npu_moe_token_unpermute_with_routing_map(
        rows * probs[:, None], indices, [TOKENS, WIDTH], routing_map=flags.npu(), **modes
    )
    expected = on_cpu[0] * ((on_cpu[1] * flags) ** 2).sum(1, keepdim=True)
    assert_same_gradients(actual, expected, on_npu, on_cpu)


def test_int8_experts():
    counts, weights = [5, 0, 8], bytes_of(3, WIDTH, 16)
    x, scale, row_scale = bytes_of(TOKENS, WIDTH), torch.rand(3, 16) / 100, torch.rand(TOKENS) / 100
    expected = each_expert(x * row_scale[:, None], counts, weights * scale[:, None])
    x, weights, scale, row_scale = (each.npu() for each in (x, weights, scale, row_scale))
    sizes = torch.tensor(counts).npu()

    (actual,) = torch_npu.npu_grouped_matmul(
        [x],
        [weights],
        scale=[scale],
        per_token_scale=[row_scale],
        group_list=sizes,
        split_item=2,
        group_type=0,
        group_list_type=1,
        output_dtype=torch.float16,
    )
    assert_close(actual.cpu(), expected.half())

    tokens = torch.arange(TOKENS) % 6
    summed = torch_npu.npu_grouped_matmul_finalize_routing(
        x,
        weights,
        sizes,
        scale=scale,
        pertoken_scale=row_scale,
        row_index=tokens.npu(),
        output_bs=6,
    )
    assert_close(summed.cpu(), torch.zeros(6, 16).index_add(0, tokens, expected))

    steps, step = torch_npu.npu_grouped_matmul_swiglu_quant_v2(
        x, [weights], [scale], row_scale, sizes, group_list_type=1
    )
    gated = functional.silu(expected[:, :8]) * expected[:, 8:]
    assert_close(steps.cpu().float(), gated / step.cpu()[:, None], atol=0.501, rtol=0)


def test_the_gradient_of_the_weights():
    x, grad = torch.randn(TOKENS, WIDTH).half(), torch.randn(TOKENS, 8).half()
    total = torch.ones(2 * WIDTH, 8).npu()
    torch_npu.npu_grouped_matmul_add_(total, x.npu(), grad.npu(), torch.tensor([5, TOKENS]).npu())
    parts = [x[rows].T.float() @ grad[rows].float() for rows in (slice(5), slice(5, None))]
    assert_close(total.cpu(), 1 + torch.cat(parts))


def test_ffn():
    counts, x = [5, 0, 8], torch.randn(TOKENS, WIDTH).half()
    up, down = (torch.randn(3, WIDTH, 48) / 8).half(), (torch.randn(3, 48, WIDTH) / 8).half()
    actual = torch_npu.npu_ffn(x.npu(), up.npu(), down.npu(), "gelu", expert_tokens=counts)
    hidden = functional.gelu(each_expert(x.float(), counts, up.float()))
    assert_close(actual.cpu(), each_expert(hidden, counts, down.float()).half())
