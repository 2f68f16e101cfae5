"""Makes the manual's pictures with the real program: python screenshots.py PROGRAM FOLDER."""

import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from example import write_example

CONV = "/body/layers.0/conv2/Conv"
# What to record as the unsaved edit, and then the options of the screenshot.
WINDOWS = {
    "table": ("", "--select op:Conv --tab table"),
    "figure": ("", "--select /head/Gemm --after figure"),
    "window": ("", f"--select {CONV}"),
    "edit": ("set /head/Slice ends=5", "--select /head/Slice"),
    "problems": (f"set {CONV} strides=2,2 --force", f"--select {CONV} --theme dark"),
    "cut": ("extract --output features", "--select /head/Reshape --tab history"),
    "batch-size": ("set-batch batch", "--select /head/Reshape --tab differences"),
    "tensor": ("", "--select /head/Gemm --tab tensor"),
    "overview": ("", "--select /head/Gemm --tab overview --theme dark"),
    "text": ("", f"--select {CONV} --tab text"),
    "verify": (f"set {CONV} pads=0,0,2,2", "--after verify"),
    "layers": ("quantize int4", "--after layers --select /neck/Conv"),
    "profile": ("", "--select /stem/Conv --after profile --theme dark"),
}
COMMANDS = [
    "replace model.onnx /top/layers.0/Relu LeakyRelu -o new.onnx",
    "remove new.onnx /head/Softmax --bypass --in-place",
    "set new.onnx /head/Slice ends=5 --in-place",
    "insert new.onnx Sigmoid --after features --in-place",
    "render new.onnx --diff model.onnx --select name:/head/* --direction right -o {}/diff.svg",
]


def write_transformer(path: Path) -> None:
    models = runpy.run_path(str(Path(__file__).parents[1] / "bench/models.py"))
    path.write_bytes(models["transformer"](950, tied=False).SerializeToString())


def main(program: Path, images: Path) -> None:
    images.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:

        def smith(*arguments: str | Path) -> None:
            subprocess.run([program, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)

        write_example(Path(folder) / "model.onnx")
        for name, (edit, options) in WINDOWS.items():
            if edit:
                command, *arguments = edit.split()
                smith(command, "model.onnx", *arguments, "--record", "edit.txtpb", "-o", "out.onnx")
                options += " --apply edit.txtpb"
            output = images / f"{name}.png"
            smith("screenshot", "model.onnx", "--size", "1280x760", *options.split(), "-o", output)
        write_transformer(Path(folder) / "decoder.onnx")
        view = ["--size", "1280x860", "--select", "/model/decoder/layers.1/self_attn/k_proj/MatMul"]
        smith("screenshot", "decoder.onnx", *view, "-o", images / "transformer.png")
        smith("screenshot", "decoder.onnx", "--after", "simplify", "-o", images / "simplify.png")
        for command in COMMANDS:
            smith(*(word.format(images) for word in command.split()))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
