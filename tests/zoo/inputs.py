"""Prepares the material as each model expects it. Sizes differ from sample to sample."""

import textwrap
from pathlib import Path

import numpy as np
from material import SENTENCES, printed, speech
from PIL import Image
from runtime import Sample, session_of


def in_batches(items: list) -> list[list]:
    """Four batches, of which the first has one item and the last is the largest."""
    ends = [0, 1, len(items) * 3 // 8, len(items) * 5 // 8, len(items)]
    return [items[start:end] for start, end in zip(ends, ends[1:], strict=False)]


def padded_sentences(repository: str) -> list[Sample]:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(repository)
    batches = in_batches(SENTENCES)
    return [dict(tokenizer(batch, padding=True, return_tensors="np")) for batch in batches]


def paddle_sample(pictures: list[Image.Image]) -> Sample:
    """PaddleOCR takes blue, green and red, from -1 to 1."""
    pixels = np.stack(pictures)[..., ::-1].transpose(0, 3, 1, 2)
    return {"x": pixels.astype(np.float32) / 127.5 - 1}


def pages(_model: Path) -> list[Sample]:
    layouts = [(320, 256, 14), (480, 320, 20), (256, 384, 16), (640, 224, 28)] * 2
    samples = []
    for number, (width, height, font_size) in enumerate(layouts):
        text = " ".join(SENTENCES[2 * number : 2 * number + 3])
        lines = textwrap.wrap(text, int(1.8 * width / font_size))
        samples.append(paddle_sample([printed(lines, (width, height), font_size, number >= 4)]))
    return samples


def turned_lines(_model: Path) -> list[Sample]:
    lines = [
        printed([sentence], (192, 48), 28, dark=number % 3 == 0).rotate(angle)
        for number, sentence in enumerate(SENTENCES)
        for angle in (0, 180)
    ]
    return [paddle_sample(batch) for batch in in_batches(lines)]


def speech_windows(model: Path) -> list[Sample]:
    """Each sample holds the windows of one recording, with the states that Silero had at them."""
    session, random = session_of(model), np.random.default_rng(0)
    samples = []
    # Each rate takes its own branch of the model.
    for sentence, rate in zip(SENTENCES[:8], [16000, 8000] * 4, strict=True):
        step, context = rate * 32 // 1000, rate * 4 // 1000
        sound = np.pad(speech(sentence, rate), rate // 2)
        sound += random.normal(0, 0.002, sound.size).astype(np.float32)
        windows = np.lib.stride_tricks.sliding_window_view(sound, context + step)[::step]
        states = [np.zeros((2, 1, 128), np.float32)]
        for window in windows[:-1]:
            feed = {"input": window[None], "state": states[-1], "sr": np.array(rate)}
            states.append(session.run(None, feed)[1])
        samples.append({"input": windows, "state": np.hstack(states), "sr": np.array(rate)})
    return samples
