"""No false alarm on real code: transformers' architectures, small and random, and its Trainer."""

import json
import os
import subprocess
import sys

import pytest

CAUSAL = """bloom codegen cohere gemma gemma2 gpt2 gpt_neox gptj granite llama
    mistral mpt olmo olmo2 opt phi phi3 qwen2 qwen3 stablelm starcoder2 mixtral qwen2_moe"""
MASKED = "albert bert deberta-v2 distilbert electra mpnet roberta roformer xlm-roberta modernbert"
SEQ2SEQ = "bart marian pegasus t5"
VISION = "beit convnext dinov2 efficientnet mobilenet_v2 regnet resnet vit"

PROLOGUE = """
import sys, torch, torch_npu, transformers as tf

SMALL = dict(
    vocab_size=128, hidden_size=32, embedding_size=32, intermediate_size=64, num_hidden_layers=2,
    num_attention_heads=4, num_key_value_heads=4, rotary_dim=4, ffn_dim=64, word_embed_proj_dim=32,
    d_ff=64, d_kv=8, hidden_dim=64, encoder_ffn_dim=64, decoder_ffn_dim=64, decoder_layers=2,
    num_decoder_layers=2, decoder_attention_heads=4, decoder_vocab_size=128, num_experts=4,
    num_experts_per_tok=2, moe_intermediate_size=32, shared_expert_intermediate_size=32,
    pad_token_id=0, bos_token_id=1, eos_token_id=2, decoder_start_token_id=1,
)

def build(auto, name, **sizes):
    config = tf.AutoConfig.for_model(name)
    known = {key: sizes[key] for key in sizes if hasattr(config, key) or key.endswith("_id")}
    if "head_dim" in vars(config) or "head_dim" in getattr(config, "__dataclass_fields__", ()):
        known["head_dim"] = 8
    return auto.from_config(tf.AutoConfig.for_model(name, **known)).npu()

def train(model, **batch):
    optimizer = torch.optim.AdamW(model.train().parameters())
    for dtype in None, torch.bfloat16:
        with torch.autocast("npu", dtype, enabled=dtype is not None):
            model(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()

tokens = torch.randint(3, 128, (2, 12)).npu()
mask = torch.ones_like(tokens)
mask[0, :3] = 0
"""

TEXT = """
for name in sys.argv[2:]:
    print(name, file=sys.stderr, flush=True)
    model = build(getattr(tf, sys.argv[1]), name, **SMALL)
    train(model, input_ids=tokens, attention_mask=mask, labels=tokens)
    if model.can_generate():
        for sample in False, True:
            model.eval().generate(tokens, attention_mask=mask, max_new_tokens=3, do_sample=sample)
"""

IMAGES = """
for name in sys.argv[1:]:
    print(name, file=sys.stderr, flush=True)
    sizes = SMALL if name in ("beit", "dinov2", "vit") else {}
    model = build(tf.AutoModelForImageClassification, name, **sizes)
    size = getattr(model.config, "image_size", 64) if sizes or name == "swin" else 64
    images = torch.randn(2, 3, size, size).npu()
    train(model, pixel_values=images, labels=torch.tensor([0, 1]).npu())
"""

TRAINER = """
import peft
for precision in "bf16", "fp16":
    base = build(tf.AutoModelForCausalLM, "llama", **SMALL)
    model = peft.get_peft_model(base, peft.LoraConfig(r=4, lora_dropout=0.1, task_type="CAUSAL_LM"))
    rows = [{"input_ids": row, "labels": row} for row in torch.randint(3, 128, (16, 12))]
    arguments = tf.TrainingArguments(
        sys.argv[1], max_steps=4, per_device_train_batch_size=2, gradient_accumulation_steps=2,
        gradient_checkpointing=True, dataloader_num_workers=2, save_steps=2, logging_steps=1,
        optim="adamw_torch", **{precision: True},
    )
    trainer = tf.Trainer(model, arguments, train_dataset=rows, eval_dataset=rows)
    assert trainer.args.device.type == "npu"
    trainer.train()
    trainer.evaluate()
"""


def check(folder, chip, program, *arguments):
    """The process, and its findings apart from the warnings of doubtful calls."""
    report = folder / f"findings{chip}"
    settings = {"FOOTHILL_CHECK": "1", "FOOTHILL_CHECK_NAN": "1", "FOOTHILL_SOC": chip}
    settings |= {"FOOTHILL_CHECK_JSON": str(report), "FOOTHILL_DEVICE_COUNT": "1"}
    finished = subprocess.run(
        [sys.executable, "-c", PROLOGUE + program, *arguments],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=False,
    )
    findings = map(json.loads, report.read_text().splitlines())
    return finished, [
        each["id"] for each in findings if (each["id"], each["level"]) != ("chip-limit", "warning")
    ]


def expect_quiet(folder, program, *arguments, chip="Ascend910B"):
    finished, findings = check(folder, chip, program, *arguments)
    assert (finished.returncode, findings) == (0, []), finished.stderr


@pytest.mark.parametrize(
    ("auto", "names"),
    [("CausalLM", CAUSAL), ("MaskedLM", MASKED), ("Seq2SeqLM", SEQ2SEQ)],
    ids=["causal", "masked", "seq2seq"],
)
def test_language_models(tmp_path, auto, names):
    expect_quiet(tmp_path, TEXT, f"AutoModelFor{auto}", *names.split())


def test_vision_models(tmp_path):
    expect_quiet(tmp_path, IMAGES, *VISION.split())


def test_trainer_with_lora(tmp_path):
    expect_quiet(tmp_path, TRAINER, tmp_path)


GROUPED_QUERIES = 'SMALL["num_key_value_heads"] = 2' + TEXT


@pytest.mark.parametrize(
    "arguments",
    [
        (TEXT, "AutoModelForCausalLM", "falcon"),
        (TEXT, "AutoModelForCausalLM", "gpt_bigcode"),
        (GROUPED_QUERIES, "AutoModelForCausalLM", "llama"),
        (IMAGES, "swin"),
    ],
    ids=["falcon", "gpt_bigcode", "grouped-llama", "swin"],
)
def test_models_whose_masks_an_npu_refuses(tmp_path, arguments):
    """This wheel passes their broadcast masks as they are. Later ones expand them."""
    expect_quiet(tmp_path, *arguments, chip="")
    finished, findings = check(tmp_path, "Ascend910B", *arguments)
    assert findings == ["chip-limit"]
    assert "refuses a mask whose shape" in finished.stderr
