"""Loads the PyTorch models, each with its samples and with the interface that it is exported to."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
import transformers
from inputs import in_batches, padded_sentences
from material import SENTENCES, photo_crops, speech
from runtime import Outputs, Sample

Axes = dict[str, dict[int, str]]
Call = Callable[..., Sequence[torch.Tensor]]


class Flat(torch.nn.Module):
    """Gives a model plain tensors as inputs and outputs, as the exporters need."""

    def __init__(self, model: torch.nn.Module, call: Call) -> None:
        super().__init__()
        self.model, self.call = model, call
        self.eval().requires_grad_(False)

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(self.call(self.model, *inputs))


class Network(NamedTuple):
    """The last sample is traced, so its open sizes must be above 1 and differ from each other."""

    module: Flat
    inputs: Axes
    outputs: Axes
    samples: list[Sample]

    def arguments(self, sample: Sample) -> tuple[torch.Tensor, ...]:
        return tuple(torch.from_numpy(sample[name]) for name in self.inputs)

    def run(self, sample: Sample) -> Outputs:
        return [output.numpy() for output in self.module(*self.arguments(sample))]


BATCH = {0: "batch"}
TOKENS = {0: "batch", 1: "sequence"}


def picture_classifier(repository: str, crops: int) -> Network:
    model = transformers.AutoModelForImageClassification.from_pretrained(repository)
    prepare = transformers.AutoImageProcessor.from_pretrained(repository, use_fast=False)
    samples = [
        {"pixel_values": prepare(batch, return_tensors="pt").pixel_values.numpy()}
        for batch in in_batches(photo_crops(crops))
    ]
    module = Flat(model, lambda model, pixels: [model(pixels).logits])
    return Network(module, {"pixel_values": BATCH}, {"logits": BATCH}, samples)


def text_classifier(repository: str) -> Network:
    model = transformers.AutoModelForSequenceClassification.from_pretrained(repository)
    module = Flat(model, lambda model, ids, mask: [model(ids, mask).logits])
    inputs = {"input_ids": TOKENS, "attention_mask": TOKENS}
    return Network(module, inputs, {"logits": BATCH}, padded_sentences(repository))


def causal_mask(ids: torch.Tensor, padding: torch.Tensor) -> torch.Tensor:
    """Transformers builds its own with vmap, which TorchScript cannot trace."""
    new, total = ids.shape[1], padding.shape[1]
    queries, keys = torch.arange(total - new, total), torch.arange(total)
    is_seen = (keys[None, :] <= queries[:, None]) & (padding[:, None, None, :] != 0)
    return torch.where(is_seen, 0.0, torch.finfo(torch.float32).min)


def decode(
    model: torch.nn.Module,
    ids: torch.Tensor,
    padding: torch.Tensor,
    positions: torch.Tensor,
    *past: torch.Tensor,
) -> list[torch.Tensor]:
    cache = transformers.DynamicCache(zip(past[::2], past[1::2], strict=True))
    mask = causal_mask(ids, padding)
    result = model(ids, attention_mask=mask, position_ids=positions, past_key_values=cache)
    return [result.logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))]


def decoder(repository: str, substitute: str) -> Network:
    load = transformers.AutoModelForCausalLM.from_pretrained
    try:
        model = load(repository, dtype=torch.float32)
    except OSError as error:
        print(f"Taking {substitute}, since {repository} is not available: {error}")
        model = load(substitute, dtype=torch.float32)
    config = model.config
    tokenizer = transformers.AutoTokenizer.from_pretrained(config.name_or_path, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    parts = [f"{n}.{part}" for n in range(config.num_hidden_layers) for part in ("key", "value")]
    pasts = {f"past_key_values.{part}": {0: "batch", 2: "past"} for part in parts}
    presents = {f"present.{part}": {0: "batch", 2: "total"} for part in parts}
    inputs = {"input_ids": TOKENS, "attention_mask": {0: "batch", 1: "total"}}
    inputs |= {"position_ids": TOKENS, **pasts}
    network = Network(Flat(model, decode), inputs, {"logits": TOKENS, **presents}, [])
    heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
    width = config.hidden_size // config.num_attention_heads

    # Each text is fed as a prompt with an empty past, two steps of one token, and a step of five.
    for texts in ([" ".join(SENTENCES[8:12])], [SENTENCES[2], SENTENCES[6], SENTENCES[15]]):
        tokens = tokenizer(texts, padding=True, return_tensors="np")
        ids, padding = tokens.input_ids, tokens.attention_mask
        positions = np.maximum(padding.cumsum(1) - 1, 0)
        past = [np.zeros((len(texts), heads, 0, width), np.float32)] * len(parts)
        start = 0
        for end in ids.shape[1] - np.array([7, 6, 5, 0]):
            values = [ids[:, start:end], padding[:, :end], positions[:, start:end], *past]
            network.samples.append(dict(zip(inputs, values, strict=True)))
            start, past = end, network.run(network.samples[-1])[1:]
    return network


def transcribe(model: torch.nn.Module, sound: torch.Tensor, ids: torch.Tensor) -> list:
    mask = causal_mask(ids, torch.ones_like(ids))
    result = model(sound, decoder_input_ids=ids, decoder_attention_mask=mask, use_cache=False)
    return [result.logits]


def transcriber(repository: str) -> Network:
    """The decoder reads the true text, so that one run gives the next token at each position."""
    model = transformers.WhisperForConditionalGeneration.from_pretrained(repository)
    processor = transformers.WhisperProcessor.from_pretrained(repository)
    processor.tokenizer.set_prefix_tokens("english", "transcribe", predict_timestamps=False)
    samples = []
    for texts in ([SENTENCES[0]], [SENTENCES[10]], [SENTENCES[2], SENTENCES[6]]):
        sounds = [speech(text, 16000) for text in texts]
        features = processor(sounds, sampling_rate=16000, return_tensors="np").input_features
        rows = processor.tokenizer([f" {text}" for text in texts]).input_ids
        ids = np.array([row[: min(map(len, rows)) - 1] for row in rows])
        samples.append({"input_features": features, "decoder_input_ids": ids})
    inputs = {"input_features": BATCH, "decoder_input_ids": TOKENS}
    return Network(Flat(model, transcribe), inputs, {"logits": TOKENS}, samples)
