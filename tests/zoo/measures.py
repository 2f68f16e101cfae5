"""Says how alike the results of two models are, in the terms of what the model is for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from runtime import Outputs, Sample


class Measure(NamedTuple):
    """Scores each item of a sample by the first output, and names the least that an edit keeps."""

    name: str
    scores: Callable[[np.ndarray, np.ndarray, Sample], np.ndarray]
    combine: Callable[[np.ndarray], float]
    exact: float
    float16: float
    int8: float

    def of(self, old: list[Outputs], new: list[Outputs], samples: list[Sample]) -> float:
        triples = zip(old, new, samples, strict=True)
        scores = [self.scores(a[0], b[0], sample).ravel() for a, b, sample in triples]
        return float(self.combine(np.concatenate(scores)))


def drift(old: list[Outputs], new: list[Outputs]) -> float:
    """The largest error of any output, as a share of that output's largest value."""
    errors = [
        np.abs(a - b).max(initial=0) / np.abs(a).max(initial=1e-30)
        for before, after in zip(old, new, strict=True)
        for a, b in zip(before, after, strict=True)
    ]
    return float(np.max(errors))


def same_class(old: np.ndarray, new: np.ndarray, _sample: Sample) -> np.ndarray:
    return old.argmax(-1) == new.argmax(-1)


def same_token(old: np.ndarray, new: np.ndarray, sample: Sample) -> np.ndarray:
    """What follows a padding token means nothing, so it is left out."""
    mask = sample.get("attention_mask", np.ones(old.shape[:2]))
    return same_class(old, new, sample)[mask[:, -old.shape[1] :] != 0]


def same_side(old: np.ndarray, new: np.ndarray, _sample: Sample) -> np.ndarray:
    return (old > 0.5) == (new > 0.5)


def sentence_cosine(old: np.ndarray, new: np.ndarray, sample: Sample) -> np.ndarray:
    a, b = ((tokens * sample["attention_mask"][..., None]).sum(1) for tokens in (old, new))
    return (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def text_overlap(old: np.ndarray, new: np.ndarray, _sample: Sample) -> np.ndarray:
    """PaddleOCR takes what is above 0.3 for text."""
    a, b = old > 0.3, new > 0.3
    return (a & b).sum((1, 2, 3)) / (a | b).sum((1, 2, 3))


# Rounding may swap two classes that are nearly tied, so int8 may change one answer in eight.
TOP_1 = Measure("top-1", same_class, np.mean, exact=1, float16=0.93, int8=0.87)
NEXT_TOKEN = Measure("next token", same_token, np.mean, exact=1, float16=0.97, int8=0.87)
VOICE = Measure("agreement", same_side, np.mean, exact=1, float16=0.99, int8=0.97)
COSINE = Measure("cosine", sentence_cosine, np.min, exact=0.9999, float16=0.999, int8=0.99)
IOU = Measure("IoU", text_overlap, np.mean, exact=0.999, float16=0.98, int8=0.9)
