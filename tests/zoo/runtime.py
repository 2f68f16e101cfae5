"""Runs models with Python's ONNX Runtime, and keeps their inputs in files."""

import os
from pathlib import Path

import numpy as np

# The runtime reads this as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime  # noqa: E402

Sample = dict[str, np.ndarray]
Outputs = list[np.ndarray]


def session_of(model: Path) -> onnxruntime.InferenceSession:
    """The optimiser stays on, since that is how users load a model."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def outputs_of(model: Path, samples: list[Sample]) -> list[Outputs]:
    session = session_of(model)
    return [session.run(None, sample) for sample in samples]


def write_samples(samples: list[Sample], folder: Path) -> None:
    """Each input gets a folder with a file for each sample, as --input NAME=FOLDER takes them."""
    for number, sample in enumerate(samples):
        for name, value in sample.items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            np.save(folder / name / f"{number:02}.npy", np.asarray(value, order="C"))


def sample_files(folder: Path) -> list[dict[str, Path]]:
    inputs = sorted(folder.iterdir())
    return [
        {source.name: source / file.name for source in inputs}
        for file in sorted(inputs[0].iterdir())
    ]


def read_samples(folder: Path) -> list[Sample]:
    return [{name: np.load(file) for name, file in files.items()} for files in sample_files(folder)]
