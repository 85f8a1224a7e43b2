"""torch-npu's rotary embeddings, caches, adapters and gated delta rule."""

import pytest
import torch
import torch_npu
from torch.testing import assert_close


def function(name):
    if not hasattr(torch.ops.npu, name):
        pytest.skip(f"this wheel has no {name}")
    return getattr(torch.ops.npu, name)


def halves(*shape):
    return torch.randn(shape).half()


def on_npu(*tensors):
    return [tensor.npu() for tensor in tensors]


def turned(x, mode="half"):
    if mode == "interleave":
        return torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2)
    first, second = x.chunk(2, -1)
    return torch.cat((-second, first), -1)


def rotated(x, cos, sin, mode="half"):
    return x.float() * cos + turned(x.float(), mode) * sin


def deinterleaved(x):
    return torch.cat((x[..., ::2], x[..., 1::2]), -1)


def normalized(x, gamma, epsilon):
    return torch.nn.functional.rms_norm(x.float(), gamma.shape, gamma.float(), epsilon)


def quantized(x):
    return x.round().clamp(-128, 127).to(torch.int8)


@pytest.mark.parametrize("mode", ["half", "interleave"])
@pytest.mark.parametrize("learns_angles", [False, True])
def test_rotary_mul_and_its_gradients(mode, learns_angles):
    inputs = [torch.randn(2, 5, 3, 64), torch.randn(1, 5, 1, 64), torch.randn(1, 5, 1, 64)]
    gradient, results = torch.randn(2, 5, 3, 64), []
    for device, rotate in (("cpu", rotated), ("npu", torch_npu.npu_rotary_mul)):
        tensors = [each.to(device, copy=True) for each in inputs]
        learned = [each.requires_grad_() for each in tensors[: 3 if learns_angles else 1]]
        out = rotate(*tensors, mode)
        results.append([out, *torch.autograd.grad(out, learned, gradient.to(device))])
    assert_close(results[1], results[0], check_device=False)


def test_rotary_mul_by_a_matrix():
    if "rotate" not in str(torch.ops.npu.npu_rotary_mul.default._schema):
        pytest.skip("this wheel's npu_rotary_mul takes no matrix")
    x, cos, sin = torch.randn(2, 5, 3, 64), torch.randn(1, 5, 1, 64), torch.randn(1, 5, 1, 64)
    out = torch_npu.npu_rotary_mul(*on_npu(x, cos, sin), "half", turned(torch.eye(64)).npu())
    assert_close(out.cpu(), rotated(x, cos, sin))


def test_rotation_in_place_and_of_neighbours():
    query, key, cos, sin = (halves(2, 3, heads, 64) for heads in (4, 2, 1, 1))
    tensors = on_npu(query, key, cos, sin)
    torch_npu.npu_apply_rotary_pos_emb(*tensors)
    assert_close(tensors[0].cpu(), rotated(query, cos, sin).half())
    assert_close(tensors[1].cpu(), rotated(key, cos, sin).half())

    query, cos, sin = (each.transpose(1, 2) for each in (query, cos, sin))
    out = torch_npu.npu_interleave_rope(*on_npu(query, cos, sin))
    assert_close(out.cpu(), rotated(deinterleaved(query), cos, sin).half())


@pytest.mark.parametrize("sections", [None, [8, 12, 12]])
def test_mrope(sections):
    table, query, key = halves(20, 64), halves(5, 3 * 128), halves(5, 128)
    positions = torch.randint(20, (3, 5) if sections else (5,))
    angles = table[positions].unflatten(-1, (2, 32))
    if sections:
        angles = torch.cat([part[i] for i, part in enumerate(angles.split(sections, -1))], -1)
    cos, sin = angles.repeat(1, 1, 2).split(1, 1)
    outs = torch_npu.npu_mrope(*on_npu(positions, query, key, table), 128, mrope_section=sections)
    for out, given in zip(outs, (query, key), strict=True):
        heads = given.view(5, -1, 128).clone()
        heads[..., :64] = rotated(heads[..., :64], cos, sin)
        assert_close(out.cpu(), heads.flatten(1))


def test_a_paged_cache_whose_blocks_alternate_gives_back_what_it_got():
    scatter, gather = function("npu_scatter_pa_kv_cache"), function("npu_gather_pa_kv_cache")
    if "cache_mode" not in str(scatter.default._schema):
        pytest.skip("this wheel stores only in NZ caches")
    both = torch.zeros(3, 2, 4, 2, 16, dtype=torch.half, device="npu")
    key, value = halves(6, 2, 16), halves(6, 2, 16)
    slots = torch.tensor([8, 9, 10, 11, 0, -1], dtype=torch.int32)
    scatter(*on_npu(key, value), *both.unbind(1), slots.npu(), cache_mode="Norm")
    assert both.cpu().count_nonzero() == key[:5].count_nonzero() + value[:5].count_nonzero()

    outs = on_npu(halves(5, 2, 16), halves(5, 2, 16))
    gather(*both.unbind(1), *on_npu(torch.tensor([[2, 0]]).int(), torch.tensor([5]).int()), *outs)
    assert_close(outs, [key[:5], value[:5]], rtol=0, atol=0, check_device=False)


def test_the_latent_cache():
    kv, gamma, cos, sin = (
        halves(2, 1, 1, 576),
        halves(512),
        halves(2, 1, 1, 64),
        halves(2, 1, 1, 64),
    )
    slots, caches = torch.tensor([17, 3]), [halves(2, 16, 1, 64), halves(2, 16, 1, 512)]
    results = torch_npu.npu_kv_rmsnorm_rope_cache(
        *on_npu(kv, gamma, cos, sin, slots, *caches), cache_mode="PA", is_output_kv=True
    )
    key = rotated(deinterleaved(kv[..., 512:]), cos, sin).half()
    latent = normalized(kv[..., :512], gamma, 1e-5).half()
    for cache, rows in zip(caches, (key, latent), strict=True):
        cache.view(32, -1)[slots] = rows.flatten(1)
    assert_close(list(results), [*caches, key, latent], check_device=False)


def test_queries_keys_and_values_to_nz_caches():
    qkv, gamma, cos, sin = halves(2, 3, 128), halves(128), halves(2, 128), halves(2, 128)
    outs = on_npu(halves(2, 128), halves(1, 8, 16, 16), halves(1, 8, 16, 16))
    inputs = on_npu(qkv.flatten(1), gamma, gamma, cos, sin, torch.tensor([5, 2]))
    function("npu_qkv_rms_norm_rope_cache")(*inputs, *outs, [2, 1, 3, 128], [1, 1, 1])
    query, key = (rotated(normalized(qkv[:, i], gamma, 1e-6), cos, sin).half() for i in range(2))
    stored = [cache.cpu()[0].transpose(0, 1)[[5, 2]].flatten(1) for cache in outs[1:]]
    assert_close([outs[0].cpu(), *stored], [query, key, qkv[:, 2]])


def test_rotation_into_quantized_caches():
    x, cos, sin = halves(2, 1, 3, 128), halves(2, 1, 1, 128), halves(2, 1, 1, 128)
    cache, scale = torch.zeros(2, 4, 1, 128, dtype=torch.int8), torch.rand(128) * 30
    inputs = on_npu(x.flatten(2), cos, sin, cache, cache, torch.tensor([3, 1]).int(), scale, scale)
    query, _, _, *caches = function("npu_rope_quant_kvcache")(*inputs, [128] * 3)
    assert_close(query.cpu(), rotated(x[:, :, :1], cos, sin).half())
    for result, rows in zip(caches, (rotated(x[:, :, 1:2], cos, sin), x[:, :, 2:]), strict=True):
        cache[[0, 1], [3, 1]] = quantized(rows * scale)[:, 0]
        assert torch.equal(result.cpu(), cache)


def test_updates_along_an_axis():
    cache, updates, starts = halves(2, 6, 32), halves(2, 2, 32), torch.tensor([4, 1]).int()

    def updated(cache, updates):
        cache = cache.clone()
        cache[0, 4:6], cache[1, 1:3] = updates
        return cache

    out = torch_npu.scatter_update(*on_npu(cache, starts, updates), -2)
    assert torch.equal(out.cpu(), updated(cache, updates))
    members = function("npu_scatter_list")(on_npu(*cache), *on_npu(starts, updates))
    assert torch.equal(torch.stack(members).cpu(), updated(cache, updates))
    cache, scales = quantized(cache), torch.rand(32) / 10
    out = torch_npu.npu_quant_scatter(*on_npu(cache, starts, updates, scales), None, -2, -1)
    assert torch.equal(out.cpu(), updated(cache, quantized(updates / scales)))


def test_a_speculative_step():
    tokens, positions, lengths, slots = on_npu(*[torch.tensor([2, 3, 0, 1])] * 4)
    sampled, tables = on_npu(torch.tensor([[7, 8], [9, -1]]), torch.tensor([[5, 6], [1, 2]]))
    drafts, accepted = on_npu(torch.tensor([[70], [90]]), torch.tensor([1, 0]))
    torch_npu.npu_advance_step_flashattn(
        *(tokens, sampled, positions, lengths, slots, tables, 2, 2, 4),
        spec_token=drafts,
        accepted_num=accepted,
    )
    expected = [[8, 70, 9, 90], [4, 5, 1, 2], [5, 6, 2, 3], [24, 25, 5, 6]]
    assert [each.tolist() for each in (tokens, positions, lengths, slots)] == expected


@pytest.mark.parametrize("name", ["npu_batch_gather_matmul", "npu_batch_gather_matmul_"])
def test_adapters(name):
    # With these numbers, every step is exact.
    shapes = ((3, 64), (3, 32), (2, 1, 64, 16), (2, 1, 16, 32))
    y, x, up, down = (torch.randint(-1, 2, shape).half() for shape in shapes)
    indices = torch.tensor([1, 0, 1]).int()
    out = function(name)(*on_npu(y, x, up, indices, down), scale=0.5)
    added = up[indices, 0].double() @ down[indices, 0].double() @ x.double()[..., None]
    assert torch.equal(out.cpu(), (y + 0.5 * added[..., 0]).half())


def test_the_gated_delta_rule():
    query, key, value = (torch.randn(2, 1, 16).bfloat16() / 4 for _ in range(3))
    states, beta, gate = (
        torch.randn(2, 1, 16, 16).bfloat16(),
        torch.rand(2, 1).bfloat16(),
        -torch.rand(2, 1),
    )
    stored = states.npu()
    out = function("npu_recurrent_gated_delta_rule")(
        *on_npu(query, key, value),
        stored,
        beta=beta.npu(),
        scale=0.25,
        actual_seq_lengths=torch.tensor([2]).int().npu(),
        ssm_state_indices=torch.tensor([1, 0]).int().npu(),
        g=gate.npu(),
    )
    state = states[1, 0].double()
    for t in range(2):
        q, k, v = (each[t, 0].double() for each in (query, key, value))
        state = state * gate[t].exp()
        state = state + beta[t] * torch.outer(v - state @ k, k)
        assert_close(out[t, 0].cpu(), (0.25 * state @ q).bfloat16())
        assert_close(stored[1 - t, 0].cpu(), state.bfloat16())
