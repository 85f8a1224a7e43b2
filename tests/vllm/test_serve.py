"""SmolLM2 in each of vLLM's modes."""

import json
import re
import subprocess
import sys

import pytest
from reference import judge, log_probabilities
from transformers import AutoModelForCausalLM

from vllm_client import MODEL, environment, foothill_command, serve

MODES = {
    "eager": ["--enforce-eager"],
    "piecewise": ["--compilation-config", '{"cudagraph_mode": "PIECEWISE"}'],
    "full": [],
}
# These make start-up quick, and a prompt of a few hundred tokens longer than one step.
SMALL = ["--max-num-seqs", "8", "--max-num-batched-tokens", "128"]

# The logits are bfloat16, whose spacing is 0.125 from 16 to 32.
NEAR_TIE = 0.25
LARGEST_ERROR = 0.5
MEAN_ERROR = 0.05

QUESTIONS = [
    "What is the capital of France?",
    "Write a haiku about mountains.",
    "Explain gravity to a child.",
    "List three prime numbers, and say why they are prime.",
    "How do I reverse a list in Python?",
]


@pytest.fixture(scope="module")
def model():
    return AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")


@pytest.fixture(scope="module", params=MODES)
def server(request, vendor_mark):
    with serve(MODEL, *SMALL, *MODES[request.param]) as started:
        yield started
    assert ("Replaying aclgraph" in started.log) == (request.param != "eager")
    assert ("(decode, FULL)" in started.log) == (request.param == "full")


@pytest.fixture(scope="module")
def prompt_for(tokenizer):
    def prompt(question):
        chat = [{"role": "user", "content": question}]
        return tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]

    return prompt


def assert_greedy(model, server, prompts, count):
    verdict = judge(model, server, prompts, count)
    assert verdict.gaps.max() <= NEAR_TIE
    assert verdict.errors.max() <= LARGEST_ERROR
    assert verdict.errors.mean() <= MEAN_ERROR


def cache_hits(server):
    metrics = server.request("/metrics").decode()
    return float(re.search(r"^vllm:prefix_cache_hits_total\S* (\S+)", metrics, re.MULTILINE)[1])


def test_a_chat_request(server):
    chat = [{"role": "user", "content": QUESTIONS[0]}]
    body = {"messages": chat, "temperature": 0, "max_tokens": 16}
    answer = json.loads(server.request("/v1/chat/completions", body))
    assert "Paris" in answer["choices"][0]["message"]["content"]


def test_one_request(model, server, prompt_for):
    assert_greedy(model, server, [prompt_for(QUESTIONS[2])], 32)


def test_a_batch_that_a_graph_has_to_pad(model, server, prompt_for):
    assert_greedy(model, server, [prompt_for(each) for each in QUESTIONS], 24)


def test_a_long_prompt_in_chunks_and_then_from_the_prefix_cache(model, server, prompt_for):
    story = " ".join(f"On day {day} we climbed {day * 37 % 900} metres." for day in range(25))
    assert len(prompt_for(story)) > 2 * 128
    assert_greedy(model, server, [prompt_for(QUESTIONS[1]), prompt_for(f"{story} Why?")], 12)
    before = cache_hits(server)
    assert_greedy(model, server, [prompt_for(f"{story} Which day was the hardest?")], 12)
    assert cache_hits(server) - before >= 2 * 128


@pytest.mark.parametrize("limit", [{"top_k": 3}, {"top_p": 0.5}], ids=str)
def test_sampling_keeps_to_its_limit(model, server, prompt_for, limit):
    prompt = prompt_for(QUESTIONS[1])
    first, other = (
        server.complete([prompt], 16, temperature=1, seed=seed, **limit)[0]["token_ids"]
        for seed in (1, 2)
    )
    assert first != other
    for tokens in (first, other):
        expected = log_probabilities(model, prompt, tokens)
        clearly_likelier = expected > expected[range(16), tokens][:, None] + NEAR_TIE
        assert clearly_likelier.sum(-1).max() < limit.get("top_k", expected.shape[1])
        assert (expected.exp() * clearly_likelier).sum(-1).max() < limit.get("top_p", 1)


def test_without_the_plug_in_the_vendors_library_would_be_loaded(vendor_mark):
    """So the other tests' silence means something."""
    program = (
        "import subprocess, sys, vllm_ascend.utils as u; u.bootstrap_custom_op_env();"
        "subprocess.run([sys.executable, '-c', 'import torch; torch.ones(1).npu() + 1'])"
    )
    command = foothill_command("run", "--", sys.executable, "-c", program)
    subprocess.run(command, env=environment(), check=True)
    vendor_mark.unlink()
