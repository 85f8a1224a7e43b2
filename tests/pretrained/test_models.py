"""Models from Hugging Face give on Foothill what they give on PyTorch's CPU device."""

import re

import pytest
import torch
import torch_npu  # noqa: F401
import transformers
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch.testing import assert_close

torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def nothing_falls_back(capfd, recwarn):
    with torch.no_grad():
        yield
    said = capfd.readouterr().err + "".join(str(warning.message) for warning in recwarn)
    assert "fall back" not in said


def generate(device, **options):
    name = "distilbert/distilgpt2"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name).to(device)
    prompt = tokenizer("At the foot of the mountain there", return_tensors="pt").to(device)
    torch.manual_seed(options.pop("seed", 0))
    tokens = model.generate(**prompt, max_new_tokens=24, pad_token_id=0, **options)
    return tokenizer.decode(tokens[0])


def test_greedy_text():
    assert generate("npu", do_sample=False) == generate("cpu", do_sample=False)


def test_sampled_text_depends_on_the_seed_alone():
    texts = [generate("npu", do_sample=True, top_k=50, top_p=0.9, seed=seed) for seed in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]


def test_a_bert_encoder():
    name = "google-bert/bert-base-uncased"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name)
    batch = tokenizer(
        ["A hill.", "A low hill below a mountain."], padding=True, return_tensors="pt"
    )
    expected = model(**batch).pooler_output
    assert_close(model.npu()(**batch.to("npu")).pooler_output.cpu(), expected, rtol=1e-4, atol=1e-4)


def timm_name(name):
    """The two libraries name a ResNet's tensors differently."""
    for pattern, replacement in (
        (r"resnet\.embedder\.embedder", "layer.0"),
        (r"resnet\.encoder\.stages\.(\d)\.layers", lambda match: f"layer{int(match[1]) + 1}"),
        (r"layer\.(\d)\.convolution", lambda match: f"conv{int(match[1]) + 1}"),
        (r"layer\.(\d)\.normalization", lambda match: f"bn{int(match[1]) + 1}"),
        (r"shortcut\.convolution", "downsample.0"),
        (r"shortcut\.normalization", "downsample.1"),
        (r"classifier\.1", "fc"),
    ):
        name = re.sub(pattern, replacement, name)
    return name


def test_resnet_18():
    shape = {"depths": [2, 2, 2, 2], "hidden_sizes": [64, 128, 256, 512], "layer_type": "basic"}
    model = transformers.ResNetForImageClassification(
        transformers.ResNetConfig(**shape, num_labels=1000)
    ).eval()
    with safe_open(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"), "pt") as file:
        weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    model.load_state_dict({own: weights[timm_name(own)] for own in model.state_dict()})
    images = torch.randn(2, 3, 224, 224, generator=torch.Generator().manual_seed(0))
    expected = model(images).logits
    assert_close(model.npu()(images.npu()).logits.cpu(), expected, rtol=1e-4, atol=1e-4)
