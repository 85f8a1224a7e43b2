"""Small made-up checkpoints, for what SmolLM2 does not use."""

import json
from importlib.metadata import version

import pytest
import torch
from reference import judge
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM, Gemma3TextConfig, Qwen3Config, Qwen3MoeConfig

from vllm_client import serve

SIZES = {
    "vocab_size": 512,
    "hidden_size": 256,
    "intermediate_size": 512,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 128,
    "max_position_embeddings": 512,
    # With the usual 0.02, every token would be about as likely as any other.
    "initializer_range": 0.08,
}
OPTIONS = ["--skip-tokenizer-init", "--max-num-seqs", "4", "--return-tokens-as-token-ids"]
PROMPTS = [list(range(5, 12)), list(range(200, 60, -1)), [7, 300, 9]]


def random_model(config, folder):
    """It is saved in bfloat16, and returned with the same values in float32."""
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).bfloat16().save_pretrained(folder)
    return AutoModelForCausalLM.from_pretrained(folder, dtype="float32")


def test_a_mixture_of_experts_on_two_devices(tmp_path):
    experts = {"num_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 128}
    model = random_model(Qwen3MoeConfig(**SIZES, **experts, norm_topk_prob=True), tmp_path)
    options = [*OPTIONS, "--tensor-parallel-size", "2"]
    with serve(tmp_path, *options, foothill=("run", "--devices", 2)) as server:
        verdict = judge(model, server, PROMPTS, 16)
    # At a near tie of two experts, a token takes another path, so a few may be further off.
    assert verdict.errors.median() <= 0.03
    assert verdict.errors.quantile(0.9) <= 0.1


def test_a_gemma_with_two_rotary_tables_and_a_window(tmp_path):
    thetas = {"sliding_attention": 1e4, "full_attention": 1e6}
    config = Gemma3TextConfig(
        **SIZES | {"initializer_range": 0.02},
        sliding_window=32,
        layer_types=list(thetas),
        rope_parameters={k: {"rope_type": "default", "rope_theta": v} for k, v in thetas.items()},
    )
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(config)
    model.model.norm.weight.data.fill_(3)
    model.bfloat16().save_pretrained(tmp_path)
    # vllm-ascend asks for one key more than the window has.
    model = AutoModelForCausalLM.from_pretrained(tmp_path, dtype="float32", sliding_window=33)
    with serve(tmp_path, *OPTIONS) as server:
        assert judge(model, server, PROMPTS, 16).errors.max() <= 0.1


@torch.no_grad()
def quantise(model, folder):
    """Attention's inputs get fixed scales, and the MLPs' are scaled token by token."""
    layers = {name: each for name, each in model.named_modules() if name.endswith("_proj")}
    inputs = {}
    for name, layer in layers.items():
        layer.register_forward_pre_hook(lambda _, x, name=name: inputs.update({name: x[0]}))
    model(torch.randint(SIZES["vocab_size"], (8, 64)))
    tensors = {name: each.bfloat16() for name, each in model.state_dict().items()}
    kinds = dict.fromkeys(tensors, "FLOAT")
    for name, layer in layers.items():
        scale = (layer.weight.abs().amax(1, keepdim=True) / 127).bfloat16()
        weight = (layer.weight / scale).round().clamp(-128, 127).to(torch.int8)
        own = {"weight": weight, "weight_scale": scale, "weight_offset": torch.zeros_like(scale)}
        if is_static := "self_attn" in name:
            input_scale, offset = (inputs[name].abs().max() / 124).bfloat16()[None], 3
            own |= {
                "input_scale": input_scale,
                "input_offset": torch.tensor([offset], dtype=torch.int8),
                "deq_scale": scale.flatten().float() * input_scale.float(),
                "quant_bias": -offset * weight.sum(1, dtype=torch.int32),
            }
        for key, value in own.items():
            tensors[f"{name}.{key}"] = value
            kinds[f"{name}.{key}"] = "W8A8" if is_static else "W8A8_DYNAMIC"
    save_file(tensors, folder / "model.safetensors")
    (folder / "quant_model_description.json").write_text(json.dumps(kinds))


def test_a_w8a8_checkpoint(tmp_path):
    model = random_model(Qwen3Config(**SIZES), tmp_path)
    quantise(model, tmp_path)
    options = [*OPTIONS, "--quantization", "ascend"]
    with serve(tmp_path, *options) as server:
        verdict = judge(model, server, PROMPTS, 16)
    assert verdict.errors.mean() <= 0.08
    assert verdict.errors.max() <= 0.3


def checked(folder, *options):
    """The findings of greedy and sampled requests, and the tokens for the seeds 1, 1 and 2."""
    model = random_model(Qwen3Config(**SIZES), folder)
    report = folder / "findings.jsonl"
    with serve(folder, *OPTIONS, *options, foothill=("check", "--json", report)) as server:
        verdict = judge(model, server, PROMPTS, 8)
        server.complete(PROMPTS, 8, temperature=1, top_k=5, top_p=0.9)
        samples = [
            server.complete(PROMPTS[:1], 16, temperature=1, top_k=5, seed=seed)[0]["token_ids"]
            for seed in (1, 1, 2)
        ]
    assert verdict.errors.max() <= 0.1
    *findings, summary = (json.loads(line) for line in report.read_text().splitlines())
    assert "aclnnFusedInferAttentionScoreV3" in str(summary["distinct_calls"])
    return findings, samples


def assert_only_known_defect(findings, kind, function):
    """0.25.1rc1 has the defects that docs/vllm.md lists, and 0.23.0 shows none."""
    expected = set() if version("vllm-ascend") == "0.23.0" else {kind}
    assert {finding["id"] for finding in findings} == expected
    for finding in findings:
        for call in finding["calls"]:
            assert function in [frame["function"] for frame in call["stack"]]


@pytest.mark.parametrize("mode", [["--enforce-eager"], []], ids=["eager", "full"])
def test_the_checker_has_no_false_alarm(tmp_path, mode):
    findings, _ = checked(tmp_path, *mode)
    assert_only_known_defect(findings, "use-after-free", "random_sample")


def test_without_asynchronous_scheduling_sampling_follows_its_seed(tmp_path):
    findings, (first, again, other) = checked(tmp_path, "--no-async-scheduling")
    assert_only_known_defect(findings, "missing-sync", "_dummy_run")
    assert first == again != other
