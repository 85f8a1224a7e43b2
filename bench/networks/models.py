"""Full-size models of transformers and diffusers, with random weights."""

import importlib
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from .job import Job


class Call(nn.Module):
    """A model, and the way from its inputs to one tensor."""

    def __init__(self, model: nn.Module, call: Callable[..., Tensor]) -> None:
        super().__init__()
        self.model, self.call = model, call

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.call(self.model, *inputs)


def _transformer(name: str, **settings: Any) -> Any:
    model_class = getattr(importlib.import_module("transformers"), name)
    return model_class(model_class.config_class(**settings))


def _classifier(name: str, batch: int, **settings: Any) -> tuple[Call, list[Tensor]]:
    model = _transformer(f"{name}ForImageClassification", num_labels=1000, **settings)
    return Call(model, lambda own, x: own(x).logits), [torch.randn(batch, 3, 224, 224)]


def _bert() -> tuple[Call, list[Tensor]]:
    call = Call(_transformer("BertModel"), lambda own, ids: own(ids).last_hidden_state)
    return call, [torch.randint(30522, (4, 128))]


def _llama(call: Callable[..., Tensor], length: int) -> tuple[Call, list[Tensor]]:
    """The sizes of SmolLM2-135M."""
    model = _transformer(
        "LlamaForCausalLM",
        vocab_size=49152,
        hidden_size=576,
        intermediate_size=1536,
        num_hidden_layers=30,
        num_attention_heads=9,
        num_key_value_heads=3,
        tie_word_embeddings=True,
    )
    return Call(model, call), [torch.randint(49152, (1, length))]


def _generate(model: Any, prompt: Tensor) -> Any:
    return model.generate(prompt, do_sample=False, min_new_tokens=16, max_new_tokens=16)


def _whisper() -> tuple[Call, list[Tensor]]:
    """The default sizes are those of whisper-tiny."""
    model = _transformer("WhisperForConditionalGeneration")
    call = Call(model, lambda own, audio, text: own(audio, decoder_input_ids=text).logits)
    return call, [torch.randn(1, 80, 3000), torch.randint(51865, (1, 64))]


def _unet() -> tuple[Call, list[Tensor]]:
    """The sizes of DDPM's network for CIFAR-10."""
    model = importlib.import_module("diffusers").UNet2DModel(
        block_out_channels=(128, 256, 256, 256),
        down_block_types=("DownBlock2D", "AttnDownBlock2D", "DownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "UpBlock2D", "AttnUpBlock2D", "UpBlock2D"),
        attention_head_dim=None,
    )
    call = Call(model, lambda own, images, steps: own(images, steps).sample)
    return call, [torch.randn(4, 3, 32, 32), torch.randint(1000, (4,))]


MODELS = (
    Job("ResNet-50, 8 images", lambda: _classifier("ResNet", 8), trains=False),
    Job("ResNet-50, 8 images", lambda: _classifier("ResNet", 8)),
    Job(
        "MobileNetV2, 8 images", lambda: _classifier("MobileNetV2", 8, classifier_dropout_prob=0.0)
    ),
    Job("BERT-base, 4x128 tokens", _bert, trains=False),
    Job("Llama of 135M, 256 tokens", lambda: _llama(lambda own, x: own(x, labels=x).loss, 256)),
    Job("Llama of 135M, generating 16 tokens", lambda: _llama(_generate, 32), trains=False),
    Job("Whisper tiny, 30 seconds", _whisper, trains=False),
    Job("Diffusion UNet of 36M, 4 images", _unet, trains=False),
)
