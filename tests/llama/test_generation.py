"""llama.cpp on Foothill agrees with llama.cpp on its own CPU back end."""

import json
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest

from llama_client import FORMATS, ON_CPU, Child, model_file

LAYERS = 30
TOKENS = 24
QUESTION = (
    "<|im_start|>user\nI am planning a long walk through the hills next week, with two friends and "
    "a dog. The weather may turn cold and wet. What should I take with me?<|im_end|>\n"
    "<|im_start|>assistant\n"
)

# The squared error of the logits over their squared size. On a quantised file the CPU back end
# rounds activations to 8 bits, so it judges better with the same weights stored as F32. There the
# CANN back end rounds each product's input and output to 16 bits.
ERROR_FROM_FLOAT32 = {"F16": 1e-5, "Q8_0": 1e-4, "Q4_0": 1e-4}

EAGER = {"GGML_CANN_ACL_GRAPH": "off"}
MODES = {
    "eager": EAGER,
    "graphs": {},
    "graphs for prompts too": {"GGML_CANN_PREFILL_USE_GRAPH": "on"},
    "plain pool": EAGER | {"GGML_CANN_MEM_POOL": "leg"},
    "priority pool": EAGER | {"GGML_CANN_MEM_POOL": "prio"},
    "no NZ, no pinned memory": EAGER | {"GGML_CANN_WEIGHT_NZ": "off", "GGML_CANN_NO_PINNED": "1"},
    "fusion": EAGER | {"GGML_CANN_OPERATOR_FUSION": "on"},
}

each_format = pytest.mark.parametrize("format_name", FORMATS)


@dataclass(frozen=True)
class Answer:
    prompt: list
    tokens: list
    logits: np.ndarray
    logits_in_float32: np.ndarray


@cache
def on_cpu(format_name):
    with closing(Child(model_file(format_name, as_float32=True), ON_CPU)) as peer:
        assert "CANN0" not in peer.log
        prompt = peer.call("tokenize", QUESTION)
        tokens = peer.call("greedy", prompt, TOKENS)
        in_float32 = peer.call("logits", prompt, tokens[:-1])
    with closing(Child(model_file(format_name), ON_CPU)) as peer:
        return Answer(prompt, tokens, peer.call("logits", prompt, tokens[:-1]), in_float32)


def error(actual, expected):
    """Of the worst position."""
    return (np.square(actual - expected).sum(1) / np.square(expected).sum(1)).max()


def assert_logits_agree(child, format_name):
    answer = on_cpu(format_name)
    logits = child.call("logits", answer.prompt, answer.tokens[:-1])
    errors = error(logits, answer.logits_in_float32), error(logits, answer.logits)
    peers_error = error(answer.logits, answer.logits_in_float32)
    print(f"{format_name}: error {errors[0]:.1e} from F32, {errors[1]:.1e} from the same file")
    print(f"{format_name}: the CPU back end's own error is {peers_error:.1e}")
    assert errors[0] < ERROR_FROM_FLOAT32[format_name]
    assert errors[1] < 2 * (ERROR_FROM_FLOAT32[format_name] + peers_error)


@each_format
@pytest.mark.parametrize("flash", [True, False], ids=["flash attention", "plain attention"])
def test_logits_and_greedy_text(start, format_name, flash):
    child, answer = start(format_name, {}, flash_attn=flash), on_cpu(format_name)
    assert_logits_agree(child, format_name)
    tokens = child.call("greedy", answer.prompt, TOKENS)
    assert child.call("text_of", tokens) == child.call("text_of", answer.tokens)
    assert child.close() == 0


@each_format
@pytest.mark.parametrize("mode", MODES)
def test_each_mode_of_the_back_end(start, format_name, mode):
    child = start(format_name, MODES[mode], flash_attn=True)
    assert_logits_agree(child, format_name)
    assert child.close() == 0


def test_layers_split_between_two_devices(start):
    child = start("Q8_0", {"FOOTHILL_DEVICE_COUNT": "2"}, flash_attn=True)
    assert set(re.findall(r"assigned to device (\w+)", child.log)) == {"CANN0", "CANN1"}
    assert_logits_agree(child, "Q8_0")
    assert child.close() == 0


@each_format
@pytest.mark.parametrize("mode", ["eager", "graphs"])
def test_every_layer_runs_in_foothill(start, tmp_path, format_name, mode):
    trace, steps = tmp_path / "trace.json", 4
    child = start(format_name, MODES[mode] | {"FOOTHILL_TRACE": str(trace)}, flash_attn=True)
    child.call("greedy", on_cpu(format_name).prompt, steps)
    assert child.close() == 0

    assert set(re.findall(r"assigned to device (\w+)", child.log)) == {"CANN0"}
    assert f"offloaded {LAYERS + 1}/{LAYERS + 1} layers" in child.log
    # llama.cpp always looks the tokens up on the host, and the rest is one piece.
    assert re.search(r"splits = 2\b", child.log)

    events = json.loads(trace.read_text())["traceEvents"]
    ran = Counter(event["name"] for event in events if event.get("cat") == "operator")
    products = ran["aclnnMm"] if format_name == "F16" else ran["aclnnWeightQuantBatchMatmulV2"]
    assert products == steps * (7 * LAYERS + 1)
    assert ran["aclnnFusedInferAttentionScoreV2"] == steps * LAYERS
    called = {event["name"] for event in events}
    assert "aclrtMapMem" in called
    assert ("aclmdlRIExecuteAsync" in called) == (mode == "graphs")


def findings_of(start, tmp_path, format_name, mode):
    """A longer prompt follows a short one, so that the back end's tables have to grow."""
    report = tmp_path / "findings.json"
    settings = MODES[mode] | {"FOOTHILL_CHECK": "1", "FOOTHILL_CHECK_JSON": str(report)}
    child = start(format_name, settings, flash_attn=True)
    prompt = on_cpu(format_name).prompt
    for length in (8, len(prompt)):
        child.call("greedy", prompt[:length], 3)
    child.close()
    lines = map(json.loads, report.read_text().splitlines())
    return [line for line in lines if line["type"] == "finding"]


@each_format
@pytest.mark.parametrize("mode", ["eager", "plain pool"])
def test_the_checker_is_quiet_without_graphs(start, tmp_path, format_name, mode):
    assert findings_of(start, tmp_path, format_name, mode) == []


def test_the_checker_finds_graphs_that_outlive_their_tables(start, tmp_path):
    findings = findings_of(start, tmp_path, "Q8_0", "graphs")
    assert {finding["id"] for finding in findings} == {"use-after-free"}
    assert all("after it was captured" in finding["message"] for finding in findings)
