"""What a user does with a model. Each step gives the text of its cell, or raises a Failure."""

import filecmp
import json
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
from faults import faults
from PIL import Image
from runtime import sample_files
from trial import Trial, nodes_of, require

NEW_OPSET = 23


def node_count(graph: onnx.GraphProto) -> int:
    return sum(1 for _ in nodes_of(graph))


def files_of(model: Path) -> list[Path]:
    return sorted(model.parent.glob(f"{model.name}*"))


def size_left(trial: Trial) -> str:
    old, new = (sum(f.stat().st_size for f in files_of(m)) for m in (trial.model, trial.result))
    return f"{new / old:.0%}"


def info(trial: Trial) -> str:
    told = json.loads(trial.smith("info", "--json"))
    count = node_count(trial.graph)
    require(told["nodes"] == count, f"it counts {told['nodes']} nodes of {count}")
    inputs, outputs = ([value["name"] for value in told[key]] for key in ("inputs", "outputs"))
    require(set(inputs) == set(trial.samples[0]), f"it lists the inputs {inputs}")
    require(
        outputs == [value.name for value in trial.graph.output], f"it lists the outputs {outputs}"
    )
    return f"{count} nodes"


def save(trial: Trial) -> str:
    trial.smith("convert", trial.result)
    for file in files_of(trial.model):
        copy = trial.scratch / file.name
        require(copy.exists() and filecmp.cmp(file, copy, shallow=False), f"{file.name} differs")
    return "same"


def screenshot(trial: Trial) -> str:
    file = trial.scratch / "window.png"
    trial.smith("screenshot", "-o", file, "--size", "1360x860")
    with Image.open(file) as picture:
        require(picture.size == (1360, 860), f"the picture's size is {picture.size}")
        middle = picture.convert("L").crop((440, 200, 920, 660))
    require(np.ptp(np.asarray(middle)) > 64, "the middle of the window is blank")
    return "ok"


def check(trial: Trial) -> str:
    """The original runs on real inputs, so each error is a false one."""
    done = trial.attempt("check", "--json")
    require(done.stdout, f"check exits with {done.returncode}: {done.stderr}")
    problems = json.loads(done.stdout)["problems"]
    errors = [f"{p['node']}: {p['message']}" for p in problems if p["severity"] == "error"]
    require(
        not errors and done.returncode == 0, "\n".join([f"{len(errors)} false errors", *errors])
    )
    return f"{len(problems)} warn" if problems else "ok"


def render(trial: Trial) -> str:
    file = trial.scratch / "graph.svg"
    trial.smith("render", "-o", file, "--expand", "all", "--every-node")
    labels = {"".join(text.itertext()) for text in ElementTree.parse(file).iterfind(".//{*}text")}
    # A Constant is shown on the card of its reader.
    missing = {node.op_type for node in trial.graph.node} - labels - {"Constant"}
    require(not missing, f"the picture has no {', '.join(sorted(missing))}")
    return "ok"


def figure(trial: Trial) -> str:
    heights = []
    for direction in ("down", "right"):
        file = trial.scratch / "figure.svg"
        trial.smith("render", "-o", file, "--width", "17cm", "--direction", direction)
        root = ElementTree.parse(file).getroot()
        width, height = (float(root.get(side, 0)) / 96 * 2.54 for side in ("width", "height"))
        points = 10 * width / 2.54 * 72 / float(root.get("viewBox", "").split()[2])
        require(abs(width - 17) < 0.01 and height <= 1.35 * 17, f"{width:.1f} × {height:.1f} cm")
        require(points >= 6, f"its smallest type has {points:.1f} pt")
        labels = "".join(text.text or "" for text in root.iterfind(".//{*}text"))
        require("…" not in labels, "a label is cut short")
        heights.append(f"{height:.0f}")
    return f"{', '.join(heights)} cm"


def simplify(trial: Trial) -> str:
    count = node_count(trial.edit("simplify", is_exact=True).graph)
    require(count <= node_count(trial.graph), f"the model grew to {count} nodes")
    return f"{trial.judge_exact(trial.outputs_of_result())}, {count} nodes"


def float16(trial: Trial) -> str:
    trial.edit("precision", "float16", *trial.real_inputs())
    return f"{trial.judge(trial.outputs_of_result(), trial.measure.float16)}, {size_left(trial)}"


def int8(trial: Trial) -> str:
    trial.edit("quantize", "int8", *trial.real_inputs())
    return f"{trial.judge(trial.outputs_of_result(), trial.measure.int8)}, {size_left(trial)}"


def opset(trial: Trial) -> str:
    imports = trial.edit("set-version", "--opset", str(NEW_OPSET), is_exact=True).opset_import
    versions = {entry.version for entry in imports if entry.domain in ("", "ai.onnx")}
    require(versions == {NEW_OPSET}, f"the result imports the opsets {versions}")
    return trial.judge_exact(trial.outputs_of_result())


def fuse(trial: Trial) -> str:
    """The operators that it makes need the new opset."""
    newer = Trial(trial.program, trial.scratch / "newer.onnx", trial.measure, trial.scratch)
    trial.smith("set-version", "--opset", str(NEW_OPSET), "-o", newer.model)
    newer.result = trial.result
    count = node_count(newer.edit("fuse", is_exact=True).graph)
    trial.seconds = newer.seconds
    return f"{trial.judge_exact(trial.outputs_of_result())}, {count} nodes"


def run(trial: Trial) -> str:
    actual = []
    for files in sample_files(trial.inputs):
        inputs = [f"--input={name}={file}" for name, file in files.items()]
        trial.smith("run", *inputs, "--outputs", trial.scratch, "--npy")
        numbers = range(len(trial.graph.output))
        actual.append([np.load(trial.scratch / f"output_{number}.npy") for number in numbers])
    return trial.judge_exact(actual)


Step = Callable[[Trial], str]
STEPS: list[Step] = [
    info,
    save,
    screenshot,
    check,
    render,
    figure,
    simplify,
    float16,
    int8,
    opset,
    fuse,
    run,
    faults,
]
