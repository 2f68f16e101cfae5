"""Measures the speed targets as ratios within one run: python bench.py BIN FOLDER [WORD].

It imports nothing large, since a child's peak memory starts from its parent's.
"""

import hashlib
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

Command = list[str | Path]


class Row(NamedTuple):
    work: str
    value: float
    target: float
    unit: str
    detail: str = ""


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def cost_once(command: Command, output: Path | None) -> Cost:
    if output:
        output.unlink(missing_ok=True)
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (
        (0, 1) if {"diff", "cmp"} & set(command) else (0,)
    ):
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def costs(*commands: Command, runs: int = 15, output: Path | None = None) -> list[Cost]:
    """The medians of interleaved runs, after one that warms the page cache."""
    rounds = [[cost_once(command, output) for command in commands] for _ in range(runs + 1)][1:]
    return [
        Cost(statistics.median(c.seconds for c in column), max(c.mebibytes for c in column))
        for column in zip(*rounds, strict=True)
    ]


def ratio(work: str, ours: float, theirs: float, target: float) -> Row:
    return Row(work, ours / theirs, target, "×", f"{ours * 1e3:.4g} ms / {theirs * 1e3:.4g} ms")


class Bench:
    def __init__(self, binaries: Path, folder: Path) -> None:
        self.binaries, self.folder = binaries, folder

    def model(self, name: str) -> Path:
        return self.folder / f"{name}.onnx"

    def smith(self, command: str, model: str, *arguments: str | Path) -> Command:
        return [self.binaries / "onnxsmith", command, self.model(model), *arguments]

    def python(self, code: str, model: str) -> Command:
        return [sys.executable, "-c", f"import onnx, sys; {code}", self.model(model)]

    def inside(self, work: str, *models: str, runs: int = 9) -> list[dict[str, float]]:
        """The medians of what onnxsmith-bench measures in its own process."""
        program = self.binaries / "onnxsmith-bench"
        rounds = [
            [json.loads(subprocess.check_output([program, work, self.model(m)])) for m in models]
            for _ in range(runs)
        ]
        return [
            {key: statistics.median(run[key] for run in column) for key in column[0]}
            for column in zip(*rounds, strict=True)
        ]


def info(bench: Bench) -> Iterator[Row]:
    one, *heavy = costs(*(bench.smith("info", name) for name in ("one", "inline", "external")))
    for label, cost in zip(("600 MB inline", "8 GB external"), heavy, strict=True):
        yield ratio(f"info, {label} / one node", cost.seconds, one.seconds, 1.5)
        yield Row(f"info, {label}: memory", cost.mebibytes, 80, " MiB")
    load = bench.python("onnx.load(sys.argv[1])", "deep18k")
    ours, python = costs(bench.smith("info", "deep18k"), load)
    yield ratio("info, 18,000 nodes / Python's onnx.load", ours.seconds, python.seconds, 0.35)


def save(bench: Bench) -> Iterator[Row]:
    output = bench.model("saved")
    edit = bench.smith("set", "inline", "fc3", "alpha=2", "-o", output)
    copy: Command = ["sh", "-c", 'cp "$0" "$1" && sync "$1"', bench.model("inline"), output]
    ours, theirs = costs(edit, copy, runs=7, output=output)
    output.unlink()
    yield ratio("set and save, 600 MB / cp and sync", ours.seconds, theirs.seconds, 1.3)
    yield Row("set and save, 600 MB: memory", ours.mebibytes, 100, " MiB")


def read(bench: Bench) -> Iterator[Row]:
    small, large = bench.inside("open", "deep10k", "deep100k")
    yield ratio("reading, 100,000 / 10,000 nodes", large["open"], small["open"], 15)
    detail = f"{large['open_mib']:.0f} MiB / {small['open_mib']:.1f} MiB"
    yield Row("the same: memory", large["open_mib"] / small["open_mib"], 15, "×", detail)


def edit(bench: Bench) -> Iterator[Row]:
    (figures,) = bench.inside("edit", "deep100k", runs=3)
    yield ratio("one edit, 100,000 nodes / opening", figures["edit"], figures["open"], 0.02)
    yield ratio("one undo, 100,000 nodes / opening", figures["undo"], figures["open"], 0.02)
    yield Row("1,000 edits: added memory", figures["edits_mib"], 20, " MiB")


def check(bench: Bench) -> Iterator[Row]:
    names = ("one", "inline", "deep10k", "deep18k", "deep100k")
    infer = bench.python("onnx.shape_inference.infer_shapes(onnx.load(sys.argv[1]))", "deep18k")
    commands = [bench.smith("check", name) for name in names]
    one, heavy, small, medium, large, python = (c.seconds for c in costs(*commands, infer, runs=9))
    yield ratio("check, 18,000 nodes / Python's load and infer_shapes", medium, python, 1)
    yield ratio("check, 600 MB / one node", heavy, one, 2)
    yield ratio("check, 100,000 / 10,000 nodes, less start-up", large - one, small - one, 15)


def start(bench: Bench) -> Iterator[Row]:
    program = bench.binaries / "onnxsmith-bench"
    commands: list[Command] = [
        [program, "start", bench.model(m)] for m in ("one", "inline", "deep18k")
    ]
    one, heavy, deep, python = costs(*commands, bench.python("onnx.load(sys.argv[1])", "deep18k"))
    yield ratio("first frame, 18,000 nodes / Python's onnx.load", deep.seconds, python.seconds, 1)
    yield Row("first frame, 18,000 nodes: memory", deep.mebibytes, 200, " MiB")
    yield ratio("first frame, 600 MB / one node", heavy.seconds, one.seconds, 1.3)


def layout(bench: Bench) -> Iterator[Row]:
    (python,) = costs(bench.python("onnx.load(sys.argv[1])", "deep18k"), runs=7)
    (deep,) = bench.inside("layout", "deep18k")
    yield ratio("layout, 18,000 nodes / Python's onnx.load", deep["layout"], python.seconds, 0.25)
    for kind in ("deep", "chain", "wide"):
        small, large = bench.inside("layout", f"{kind}10k", f"{kind}100k", runs=5)
        yield ratio(f"layout, 100,000 / 10,000 nodes, {kind}", large["layout"], small["layout"], 15)


def frames(bench: Bench) -> Iterator[Row]:
    small, large = bench.inside("frames", "deep1k", "deep100k", runs=5)
    zooms = [key for key in small if not key.startswith("open")]
    worst = max(zooms, key=lambda zoom: large[zoom] / small[zoom])
    yield ratio(
        f"frame, 100,000 / 1,000 nodes, at worst (zoom {worst})", large[worst], small[worst], 2
    )
    slowest = max(zooms, key=large.__getitem__)
    yield Row(f"frame, 100,000 nodes, at slowest (zoom {slowest})", large[slowest] * 1e3, 8, " ms")


def crossings(bench: Bench) -> Iterator[Row]:
    for name in ("resnet50", "inception_v1", "densenet121", "deep1k"):
        command = [bench.binaries / "onnxsmith-bench", "crossings", bench.model(name)]
        ours = subprocess.run(command, capture_output=True, text=True, check=True)
        dot = subprocess.run(
            ["dot", "-v"], input=ours.stderr, capture_output=True, text=True, check=True
        )
        theirs = int(re.findall(r"mincross .*: (\d+) crossings", dot.stderr)[-1])
        count = json.loads(ours.stdout)["crossings"]
        yield Row(f"crossings, {name}", count, 1.25 * theirs, "", f"dot has {theirs}")


def tensors(bench: Bench) -> Iterator[Row]:
    for dtype, target in (("float32", 2), ("float16", 2.5)):
        name = f"{dtype}_1024"
        (inside,) = bench.inside("statistics", name)
        yield ratio(
            f"statistics, 1 GiB of {dtype} / reading it",
            inside["statistics"],
            inside["read"],
            target,
        )
        code = (
            f"import numpy, sys, time; a = numpy.fromfile(sys.argv[1], '{dtype}'); "
            "t = time.perf_counter(); a.min(), a.max(), a.mean(), a.std(); "
            "print(time.perf_counter() - t)"
        )
        data = bench.folder / f"{name}.data"
        numpy = float(subprocess.check_output([sys.executable, "-W", "ignore", "-c", code, data]))
        yield ratio("the same / NumPy's min, max, mean and std", inside["statistics"], numpy, 1)
        (whole,) = costs(bench.smith("tensor", name, "w"), runs=3)
        yield Row("the same: memory", whole.mebibytes, 150, " MiB")
    small, large = bench.inside("grid", "float32_1", "float32_1024")
    yield ratio("the grid's first screen, 1 GiB / 1 MiB", large["grid"], small["grid"], 1.2)
    yield Row("1,000 cell edits in 1 GiB: added memory", large["cells_mib"], 20, " MiB")
    (text,) = bench.inside("text", "deep100k", runs=3)
    yield Row(
        f"text of 100,000 nodes, made in {text['text']:.2g} s: one frame",
        text["frame"] * 1e3,
        8,
        " ms",
    )


def table(bench: Bench) -> Iterator[Row]:
    (figures,) = bench.inside("table", "deep100k", runs=3)
    whole = f"all rows after {figures['whole']:.2g} s"
    yield Row("table, 100,000 nodes: first screen", figures["first"] * 1e3, 100, " ms", whole)
    yield Row("the same: the slowest sort", figures["sort"] * 1e3, 100, " ms")
    yield Row("the same: a frame of scrolling", figures["frame"] * 1e3, 8, " ms")
    (checking,) = costs(bench.smith("check", "deep100k"), runs=3)
    work = f"a change of {figures['open_sizes']:.0f} sizes / check"
    yield ratio(work, figures["sizes"], checking.seconds, 1)


def figure(bench: Bench) -> Iterator[Row]:
    page = bench.folder / "page.html"
    checking, picture, paging = costs(
        bench.smith("check", "deep18k"),
        bench.smith("render", "deep18k", "--width", "17cm", "-o", bench.folder / "figure.svg"),
        bench.smith("render", "deep18k", "-o", page),
        runs=9,
    )
    yield ratio("a figure, 18,000 nodes / check", picture.seconds, checking.seconds, 2)
    yield ratio("a web page, 18,000 nodes / check", paging.seconds, checking.seconds, 2)
    yield Row("the same: its size", page.stat().st_size / 1e6, 3, " MB")


def browser(bench: Bench) -> Iterator[Row]:
    page = bench.folder / "page.html"
    subprocess.run(bench.smith("render", "deep18k", "-o", page), check=True)
    timer = Path(__file__).parents[1] / "web/against_netron.py"
    python = Path(os.environ["PEERS"]) / "bin/python"
    said = subprocess.check_output([python, "-B", timer, page, bench.model("deep18k")], text=True)
    times = json.loads(next(line for line in said.splitlines() if line.startswith("{")))
    yield ratio(
        "that page in Chromium / Netron, up to a minute", times["page"], times["netron"], 1 / 30
    )


def freezes(bench: Bench) -> Iterator[Row]:
    (figures,) = bench.inside("freezes", "crowded", runs=3)
    for name in sorted(figures.keys() - {"open", "open_mib"}):
        yield Row(name, figures[name] * 1e3, 100, " ms")


def window_commands(bench: Bench) -> Iterator[Row]:
    (figures,) = bench.inside("commands", "deep10k", runs=1)
    pauses = {name: seconds for name, seconds in figures.items() if name.startswith("pause of ")}
    name = max(pauses, key=pauses.__getitem__)
    yield Row(f"the longest {name}, of {len(pauses)} commands", pauses[name] * 1e3, 100, " ms")


def surgery(bench: Bench) -> Iterator[Row]:
    (figures,) = bench.inside("surgery", "deep100k", runs=5)
    for name in sorted(figures.keys() - {"open", "open_mib"}, key=figures.__getitem__):
        yield ratio(f"{name}, 100,000 nodes / opening", figures[name], figures["open"], 1)


def rewrites(bench: Bench) -> Iterator[Row]:
    output = bench.model("saved")
    cases = [
        ("get of all MatMuls", "deep100k", ["get", "op:MatMul"], 1),
        ("replace of every node", "chain100k", ["replace", "op:Elu", "Clip", "min=0", "max=6"], 6),
        ("set of an input of every tenth", "clipped100k", ["set", "op:Clip", "max=5"], 3),
    ]
    for work, model, (command, *arguments), target in cases:
        saving = [] if command == "get" else ["-o", output]
        edit = bench.smith(command, model, *arguments, *saving)
        ours, checking = costs(edit, bench.smith("check", model), runs=5, output=output)
        yield ratio(f"{work}, 100,000 nodes / check", ours.seconds, checking.seconds, target)

    rule = bench.folder / "rule.onnxtxt"
    rule.write_text(
        "find (x, low) => (y) { y = Clip (x, low) }\n"
        "replace (x, low) => (y) { d = Sub (x, low) r = Relu (d) y = Add (r, low) }"
    )
    edit = bench.smith("rewrite", "clipped100k", rule, "-o", output)
    ours, checking = costs(edit, bench.smith("check", "clipped100k"), runs=5, output=output)
    yield ratio(
        "a rule, 10,000 matches in 100,000 nodes / check", ours.seconds, checking.seconds, 4
    )

    bypass = ["op:Identity", "--bypass", "-o", output]
    commands = [bench.smith("remove", name, *bypass) for name in ("unsorted10k", "unsorted100k")]
    small, large = costs(*commands, runs=5, output=output)
    output.unlink()
    yield ratio("bypass, unsorted, 100,000 / 10,000 nodes", large.seconds, small.seconds, 15)
    small, large = costs(*(bench.smith("check", name) for name in ("calls3k", "calls30k")), runs=5)
    yield ratio("check, 30,000 / 3,000 nested functions", large.seconds, small.seconds, 15)


def opset(bench: Bench) -> Iterator[Row]:
    output = bench.model("saved")
    edit = bench.smith("set-version", "deep18k", "--opset", "21", "-o", output)
    commands = [[*edit, "--no-verify"], edit, bench.smith("check", "deep18k")]
    quick, verified, checking = (c.seconds for c in costs(*commands, runs=5, output=output))
    output.unlink(missing_ok=True)
    yield ratio("opset 21, 18,000 nodes, not verified / check", quick, checking, 4)
    yield ratio("opset 21, 18,000 nodes, verified / check", verified, checking, 15)


def simplify(bench: Bench) -> Iterator[Row]:
    output = bench.model("saved")
    cases = [
        ("7,000 nodes", "untied7k", [(["--no-verify"], 0.05, 100), ([], 0.1, 200)]),
        ("fixed shapes, 110 MB", "windowed", [([], 0.2, 500)]),
        ("600 MB", "dropouts", [(["--no-verify"], 0.1, 100)]),
    ]
    for label, name, targets in cases:
        peer: Command = [Path(os.environ["PEERS"]) / "bin/onnxslim", bench.model(name), output]
        commands = [bench.smith("simplify", name, "-o", output, *flags) for flags, *_ in targets]
        theirs, *ours = costs(peer, *commands, runs=3, output=output)
        for cost, (flags, target, memory) in zip(ours, targets, strict=True):
            work = f"simplify, {label}, {'not ' if flags else ''}verified / onnxslim"
            yield ratio(work, cost.seconds, theirs.seconds, target)
            detail = f"onnxslim takes {theirs.mebibytes:.0f} MiB"
            yield Row("the same: memory", cost.mebibytes, memory, " MiB", detail)
    names = ("untied10k", "untied100k")
    commands = [bench.smith("simplify", name, "-o", output, "--no-verify") for name in names]
    small, large = costs(*commands, runs=3, output=output)
    output.unlink()
    yield ratio("simplify, 100,000 / 10,000 nodes", large.seconds, small.seconds, 15)


def verifying(bench: Bench) -> Iterator[Row]:
    output = bench.model("saved")
    edit = bench.smith("set-version", "open_axes", "--opset", "21", "-o", output)
    ours, checking = costs(edit, bench.smith("check", "open_axes"), output=output)
    yield ratio("verifying two nodes, nine open axes / check", ours.seconds, checking.seconds, 10)
    yield Row("the same: memory", ours.mebibytes, 200, " MiB")


def building(bench: Bench) -> Iterator[Row]:
    output, pair = bench.model("saved"), [bench.model("inline"), bench.model("inline_changed")]
    copy: Command = ["sh", "-c", 'cat "$0" "$1" > "$2" && sync "$2"', *pair, output]
    join = bench.smith("join", "inline", pair[1], "-o", output)
    ours, theirs = costs(join, copy, runs=5, output=output)
    output.unlink()
    yield ratio("join, 2 × 600 MB / a copy of both, and sync", ours.seconds, theirs.seconds, 1.3)
    yield Row("the same: memory", ours.mebibytes, 100, " MiB")
    plain = bench.smith("check", "deep18k")
    held, alone = costs([*plain, "--target", "onnxruntime-1.26"], plain)
    yield ratio("check --target, 18,000 nodes / check", held.seconds, alone.seconds, 1.2)


def precision(bench: Bench) -> Iterator[Row]:
    output, python = bench.model("saved"), Path(os.environ["PEERS"]) / "bin/python"
    halve = (
        "from onnxruntime.transformers.float16 import convert_float_to_float16 as convert; "
        "onnx.save(convert(onnx.load(source), keep_io_types=True), output)"
    )
    quantize = "from onnxruntime.quantization import quantize_dynamic as q; q(source, output)"
    cases = [
        (halve, [("precision float16 --no-verify", 0.1, 150), ("precision float16", 0.5, 1536)]),
        (quantize, [("quantize int8 --no-verify", 0.1, 150)]),
    ]

    def ours(line: str, model: str) -> Command:
        command, *arguments = line.split()
        return bench.smith(command, model, *arguments, "-o", output)

    for code, targets in cases:
        start = "import logging, onnx, sys; logging.disable(); _, source, output = sys.argv; "
        peer: Command = [python, "-c", start + code, bench.model("steady"), output]
        commands = [ours(line, "steady") for line, *_ in targets]
        theirs, *measured = costs(peer, *commands, runs=3, output=output)
        for cost, (line, target, memory) in zip(measured, targets, strict=True):
            yield ratio(f"{line}, 600 MB / ONNX Runtime's", cost.seconds, theirs.seconds, target)
            detail = f"that takes {theirs.mebibytes:.0f} MiB"
            yield Row("the same: memory", cost.mebibytes, memory, " MiB", detail)
    for line in ("precision float16 --no-verify", "quantize int4 --no-verify"):
        cost = cost_once(ours(line, "external"), output)
        yield Row(f"{line}, 8 GB: memory", cost.mebibytes, 150, " MiB", f"{cost.seconds:.1f} s")
        for path in bench.folder.glob("saved.onnx*"):
            path.unlink()


def diff(bench: Bench) -> Iterator[Row]:
    others = ("deep18k", "deep18k_renumbered")
    commands = [bench.smith("diff", "deep18k", bench.model(other)) for other in others]
    *ours, summary = costs(*commands, bench.smith("info", "deep18k"))
    for label, cost in zip(("same names", "other names"), ours, strict=True):
        yield ratio(f"diff, 18,000 nodes, {label} / info", cost.seconds, summary.seconds, 3)
    pair = [bench.model("inline"), bench.model("inline_changed")]
    heavy, cmp = costs(bench.smith("diff", "inline", pair[1]), ["cmp", "-s", *pair], runs=7)
    yield ratio("diff, 600 MB / cmp", heavy.seconds, cmp.seconds, 1.5)
    yield Row("diff, 600 MB: memory", heavy.mebibytes, 150, " MiB")


def run(bench: Bench) -> Iterator[Row]:
    python = Path(os.environ["PEERS"]) / "bin/python"
    code = (
        "import numpy, onnxruntime, sys; onnxruntime.set_default_logger_severity(3); "
        "s = onnxruntime.InferenceSession(sys.argv[1]); r = numpy.random.default_rng(); "
        "s.run(None, {i.name: r.random(i.shape, 'float32') for i in s.get_inputs()})"
    )
    for label, name in (("one node", "one"), ("ResNet-50", "resnet50"), ("600 MB", "inline")):
        ours, theirs = costs(
            bench.smith("run", name), [python, "-c", code, bench.model(name)], runs=7
        )
        yield ratio(f"run, {label} / Python's onnxruntime", ours.seconds, theirs.seconds, 1)


GROUPS: list[Callable[[Bench], Iterator[Row]]] = [
    info,
    save,
    read,
    edit,
    check,
    start,
    layout,
    frames,
    crossings,
    tensors,
    table,
    figure,
    browser,
    freezes,
    window_commands,
    surgery,
    rewrites,
    opset,
    simplify,
    verifying,
    building,
    precision,
    diff,
    run,
]


def main(binaries: str, cache: str, word: str = "") -> None:
    maker = Path(__file__).with_name("models.py")
    folder = Path(cache) / hashlib.sha256(maker.read_bytes()).hexdigest()[:12]
    subprocess.run([sys.executable, maker, folder], check=True)
    print("| Work | Measured | Target | | |\n|---|---|---|---|---|")
    for group in GROUPS:
        for row in group(Bench(Path(binaries), folder)) if word in group.__name__ else ():
            verdict = "met" if row.value <= row.target else "MISSED"
            figures = f"{row.value:.3g}{row.unit} | ≤ {row.target:g}{row.unit}"
            print(f"| {row.work} | {figures} | {verdict} | {row.detail} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
