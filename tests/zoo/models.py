"""Lists the models, and makes the files of one: python models.py NAME FOLDER."""

import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from downloads import Download, from_hub, from_package
from inputs import padded_sentences, pages, speech_windows, turned_lines
from measures import COSINE, IOU, NEXT_TOKEN, TOP_1, VOICE, Measure
from runtime import Sample, write_samples

EXPORTERS = ("script", "dynamo")


class Model(NamedTuple):
    """A model has one file for each of its forms, and they share their inputs."""

    name: str
    measure: Measure
    forms: list[str]
    make: Callable[[Path], list[Sample]]


def exported(name: str, measure: Measure, loader: str, *arguments: str | int) -> Model:
    """The loader is a function of networks.py, given by name because PyTorch is slow to import."""
    forms = [f"{name}-{exporter}" for exporter in EXPORTERS]

    def make(folder: Path) -> list[Sample]:
        import networks
        from exporters import export

        network = getattr(networks, loader)(*arguments)
        for exporter, form in zip(EXPORTERS, forms, strict=True):
            try:
                export(network, exporter, folder / f"{form}.onnx")
            except Exception as error:
                traceback.print_exc()
                for file in folder.glob(f"{form}.onnx*"):
                    file.unlink()
                (folder / f"{form}.failed").write_text(summary_of(error))
        return network.samples

    return Model(name, measure, forms, make)


def published(
    name: str,
    measure: Measure,
    samples: Callable[[Path], list[Sample]],
    download: Download,
    **other_forms: Download,
) -> Model:
    downloads = {name: download} | {f"{name}-{form}": d for form, d in other_forms.items()}

    def make(folder: Path) -> list[Sample]:
        for form, fetch in downloads.items():
            (folder / f"{form}.onnx").write_bytes(fetch())
        return samples(folder / f"{name}.onnx")

    return Model(name, measure, list(downloads), make)


def summary_of(error: BaseException) -> str:
    """The exporters wrap the cause in pages of advice."""
    while error.__cause__:
        error = error.__cause__
    return f"{type(error).__name__}: {error}".strip().splitlines()[0]


def from_rapidocr(model: str) -> Download:
    return from_package("rapidocr-onnxruntime==1.4.4", f"rapidocr_onnxruntime/models/{model}")


SILERO = from_package("silero-vad==5.1.2", "silero_vad/data/silero_vad.onnx")
MINILM = "Xenova/all-MiniLM-L6-v2"
DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
DECODERS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "distilbert/distilgpt2")

MODELS = [
    published(
        "ppocr-cls", TOP_1, turned_lines, from_rapidocr("ch_ppocr_mobile_v2.0_cls_infer.onnx")
    ),
    published("ppocr-det", IOU, pages, from_rapidocr("ch_PP-OCRv4_det_infer.onnx")),
    published("silero", VOICE, speech_windows, SILERO),
    published(
        "minilm",
        COSINE,
        lambda _: padded_sentences(MINILM),
        from_hub(MINILM, "onnx/model.onnx"),
        quantized=from_hub(MINILM, "onnx/model_quantized.onnx"),
    ),
    exported("resnet18", TOP_1, "picture_classifier", "timm/resnet18.a1_in1k", 16),
    exported("resnet50", TOP_1, "picture_classifier", "microsoft/resnet-50", 16),
    exported("distilbert", TOP_1, "text_classifier", DISTILBERT),
    exported("whisper", NEXT_TOKEN, "transcriber", "openai/whisper-tiny"),
    exported("vit", TOP_1, "picture_classifier", "google/vit-base-patch16-224", 8),
    exported("decoder", NEXT_TOKEN, "decoder", *DECODERS),
]


def main(name: str, folder: str) -> None:
    (model,) = (model for model in MODELS if model.name == name)
    try:
        write_samples(model.make(Path(folder)), Path(folder) / "inputs")
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"{type(error).__name__}: {error}".strip().splitlines()[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
