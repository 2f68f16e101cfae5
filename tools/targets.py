"""Writes resources/targets/*.textproto from what each target's makers publish.

    targets.py kernels > SOURCES/onnxruntime-1.N.json    with the Python package of that release
    targets.py write SOURCES                             with the newest one, for its schemas

SOURCES also holds docs/OperatorKernels.md as onnxruntime-1.N.md for each release whose package
lists no kernels, and tensorrt.md, openvino.md, coreml.md and webgpu.md. Each target's `source`
below names the document and its version. The limits that those give in prose are kept here.
"""

# Old releases come with Python 3.9.
from __future__ import annotations

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, groupby
from pathlib import Path
from typing import NamedTuple

from onnxruntime.capi import onnxruntime_pybind11_state as runtime

TARGETS = Path(__file__).parent.parent / "resources/targets"
DOMAINS = ("", "ai.onnx.ml", "com.microsoft")
OPEN_END = 2**31 - 1
FIRST_INPUT = ""
ELEMENT_TYPES = (
    "float32 float64 float16 bfloat16 int8 uint8 int16 uint16 int32 uint32 int64 uint64 bool "
    "string complex64 complex128 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz "
    "float8e8m0 float4e2m1 int4 uint4 int2 uint2"
)


class Operator(NamedTuple):
    domain: str
    name: str


class Schema(NamedTuple):
    variables: dict[str, frozenset[str]]
    slot_types: dict[str, str]
    attributes: set[str]


class Kernel(NamedTuple):
    domain: str
    name: str
    since: int
    until: int
    types: dict[str, list[str]]


@dataclass(frozen=True, order=True)
class Terms:
    """What a row asks of a node. Types are sorted, so that equal terms compare equal."""

    types: tuple[tuple[str, tuple[str, ...]], ...] = ()
    only: tuple[tuple[str, tuple[str, ...]], ...] = ()
    never: tuple[tuple[str, tuple[str, ...]], ...] = ()
    constants: tuple[str, ...] = ()
    ranks: tuple[int, ...] = ()


# For each version of an operator, the terms of which a node has to meet one.
Support = dict[int, list[Terms]]


def terms(
    types: dict[str, Iterable[str]] | None = None,
    only: dict[str, list[str]] | None = None,
    never: dict[str, list[str]] | None = None,
    constants: str = "",
    ranks: Iterable[int] = (),
) -> Terms:
    order = ELEMENT_TYPES.split().index
    return Terms(
        tuple(sorted((v, tuple(sorted(set(t), key=order))) for v, t in (types or {}).items())),
        tuple((name, tuple(values)) for name, values in (only or {}).items()),
        tuple((name, tuple(values)) for name, values in (never or {}).items()),
        tuple(constants.split()),
        tuple(ranks),
    )


def element_types(texts: Iterable[str]) -> frozenset[str]:
    words = {word for text in texts for word in re.findall(r"\w+\b(?!\()", text)}
    return frozenset({"float": "float32", "double": "float64"}.get(word, word) for word in words)


@cache
def schemas() -> dict[Operator, dict[int, Schema]]:
    found: dict[Operator, dict[int, Schema]] = defaultdict(dict)
    for schema in sorted(runtime.get_all_operator_schema(), key=lambda s: s.since_version):
        found[Operator(schema.domain, schema.name)][schema.since_version] = Schema(
            {c.type_param_str: element_types(c.allowed_type_strs) for c in schema.type_constraints},
            {slot.name: slot.typeStr for slot in [*schema.inputs, *schema.outputs]},
            set(schema.attributes),
        )
    return dict(found)


def versions_of(operator: Operator) -> list[int]:
    return list(schemas().get(operator, [1]))


def terms_at(operator: Operator, version: int, stated: Terms) -> Terms:
    """Leaves out what this version of the operator has no name for."""
    schema = schemas().get(operator, {}).get(version)
    if schema is None:
        return stated
    return Terms(
        tuple(t for t in stated.types if t[0] == FIRST_INPUT or t[0] in schema.variables),
        tuple(limit for limit in stated.only if limit[0] in schema.attributes),
        tuple(limit for limit in stated.never if limit[0] in schema.attributes),
        tuple(name for name in stated.constants if name in schema.slot_types),
        stated.ranks,
    )


def quoted(field: str, values: Iterable[str]) -> list[str]:
    return [f'{field}: "{value}"' for value in values]


def row_text(operator: Operator, since: int | None, until: int | None, row: Terms) -> str:
    fields = [f'name: "{operator.name}"']
    fields += [f'domain: "{operator.domain}"'] if operator.domain else []
    fields += [f"since: {since}"] if since else []
    fields += [f"until: {until}"] if until else []
    fields += quoted("types", (f"{v}: {' '.join(t)}".removeprefix(": ") for v, t in row.types))
    for kind, limits in ("only", row.only), ("never", row.never):
        for name, values in limits:
            fields.append(f'attribute {{ name: "{name}" {" ".join(quoted(kind, values))} }}')
    fields += quoted("constant_input", row.constants)
    fields += [f"rank: {list(row.ranks)}"] if row.ranks else []
    return f"operator {{ {' '.join(fields)} }}"


def runs_of(operator: Operator, support: Support) -> Iterator[tuple[list[int], Terms]]:
    """Joins neighbouring versions that have the same terms."""
    for rows, run in groupby(versions_of(operator), key=lambda version: support.get(version, [])):
        versions = list(run)
        yield from ((versions, row) for row in rows)


def write_target(name: str, header: dict[str, str | int | bool], lines: Iterable[str]) -> None:
    head = ["# Generated by tools/targets.py. Do not edit.", "version: 1"]
    head += [f"{field}: {json.dumps(value)}" for field, value in header.items()]
    TARGETS.mkdir(exist_ok=True)
    (TARGETS / f"{name}.textproto").write_text("\n".join([*head, *lines]) + "\n")


def table_rows(text: str) -> Iterator[list[str]]:
    for line in text.splitlines():
        if line.startswith("|"):
            yield [cell.strip() for cell in line[1:].split("|")]


class Release(NamedTuple):
    minor: int
    highest_opset: int
    highest_ir: int
    source: str


DOCUMENT = "ONNX Runtime's docs/OperatorKernels.md"
KERNELS = "The kernel list of ONNX Runtime"
# The document in the release itself is older than some of its kernels.
COMMIT_OF_8 = "at commit 0fbec1b9c1 (2021-06-02), version 1.8.0"
# Each release but 1.8 was seen to admit these opsets and IR versions. Those of 1.8 are from the
# runtime's compatibility page.
RELEASES = [
    Release(7, 13, 7, f"{DOCUMENT} {COMMIT_OF_8}, less what 1.7.2 lacks"),
    Release(8, 14, 7, f"{DOCUMENT} {COMMIT_OF_8}"),
    Release(9, 15, 8, f"{DOCUMENT} at 1.9.1"),
    Release(10, 15, 8, f"{DOCUMENT} at 1.10.0"),
    Release(11, 16, 8, f"{DOCUMENT} at 1.11.0"),
    Release(12, 17, 8, f"{DOCUMENT} at 1.12.1"),
    Release(13, 17, 8, f"{DOCUMENT} at 1.13.1"),
    Release(14, 18, 8, f"{DOCUMENT} at 1.14.0"),
    Release(15, 19, 9, f"{DOCUMENT} at 1.15.0"),
    Release(16, 19, 9, f"{KERNELS} 1.16.3"),
    Release(17, 20, 9, f"{KERNELS} 1.17.0"),
    Release(18, 21, 10, f"{KERNELS} 1.18.1"),
    Release(19, 21, 10, f"{KERNELS} 1.19.2"),
    Release(20, 21, 10, f"{KERNELS} 1.20.1"),
    Release(21, 22, 10, f"{KERNELS} 1.21.1"),
    Release(22, 22, 10, f"{KERNELS} 1.22.2"),
    Release(23, 23, 11, f"{DOCUMENT} at commit d70213d40e (2025-09-26) of the branch for 1.23.0"),
    Release(24, 25, 13, f"{KERNELS} 1.24.2"),
    Release(25, 26, 13, f"{DOCUMENT} at commit 0fedb26c93 (2026-04-07), held to 1.25.1"),
    Release(26, 26, 13, f"{KERNELS} 1.26.0"),
]
FIRST_TO_CALL_FUNCTIONS = 9
# The document leaves out kernels that constrain no type. Each has the first release with it.
UNTYPED_KERNELS = [
    (7, Kernel("", "NonMaxSuppression", 10, 11, {})),
    (7, Kernel("com.microsoft", "QLinearGlobalAveragePool", 1, 1, {})),
    (8, Kernel("com.microsoft", "QLinearAveragePool", 1, 1, {})),
    (8, Kernel("com.microsoft", "QLinearConcat", 1, 1, {})),
]
# The document of 1.7 is older than that release, so 1.7 is 1.8 less these operators and types.
OPERATORS_NEW_IN_8 = {"Celu", "GreaterOrEqual", "LessOrEqual"}
TYPES_NEW_IN_8 = {"Pad": {"bool"}, "Range": {"int16"}, "TopK": {"int32"}}
# Their kernels refuse a batch in front, as 1.9 to 1.26 were seen to and the code of 1.8 says.
RUNTIME_ATTRIBUTES = dict.fromkeys(["GRU", "LSTM", "RNN"], {"layout": ["0"]})


def print_kernels() -> None:
    kernels = [
        Kernel(kernel.domain, kernel.op_name, *kernel.version_range, kernel.type_constraints)
        for kernel in runtime.get_all_opkernel_def()
        if kernel.provider == "CPUExecutionProvider"
    ]
    print(json.dumps(kernels))


def documented_kernels(text: str) -> Iterator[Kernel]:
    section = text.split("## Operators implemented by CPUExecutionProvider")[1].split("\n## ")[0]
    domain = name = ""
    for cells in table_rows(section):
        if match := re.fullmatch(r"\*\*Operator Domain:\*\* \*(.*)\*", cells[0]):
            domain = "" if match[1] == "ai.onnx" else match[1]
        elif len(cells) > 3 and (numbers := re.findall(r"\d+", cells[2])):
            name = cells[0] or name
            types = {v: [t] for v, t in re.findall(r"\*\*(\w+)\*\* = ([^<]*)", cells[3])}
            until = OPEN_END if cells[2].endswith("+") else int(numbers[-1])
            yield Kernel(domain, name, int(numbers[0]), until, types)


def kernel_terms(kernel: Kernel, schema: Schema | None) -> Terms:
    # A kernel may name an input or an output in place of its type variable.
    slots = {} if schema is None else schema.slot_types
    variables = {} if schema is None else schema.variables
    return terms(
        {
            name if name in variables else slots.get(name, name): element_types(texts)
            for name, texts in kernel.types.items()
        }
    )


def united(rows: Iterable[Terms]) -> Terms:
    types: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for variable, names in row.types:
            types[variable].update(names)
    return terms(types)


def folded(rows: Iterable[Terms]) -> list[Terms]:
    """Unites rows that differ in one variable alone, which admits no new combination."""
    rows = sorted(set(rows))
    for pair in combinations(rows, 2):
        first, second = (dict(row.types) for row in pair)
        if first.keys() == second.keys() and sum(first[v] != second[v] for v in first) == 1:
            return folded([united(pair), *(row for row in rows if row not in pair)])
    return rows


def support_of(kernels: Iterable[Kernel], release: Release) -> dict[Operator, Support]:
    found: dict[Operator, Support] = defaultdict(lambda: defaultdict(list))
    for kernel in kernels:
        operator = Operator(kernel.domain, kernel.name)
        if kernel.domain not in DOMAINS or kernel.name.startswith("Memcpy"):
            continue
        # A kernel without a last version matches only its first.
        until = kernel.since if kernel.until == OPEN_END else kernel.until
        for version in versions_of(operator):
            if kernel.since <= version <= min(until, release.highest_opset):
                row = kernel_terms(kernel, schemas().get(operator, {}).get(version))
                found[operator][version].append(terms_at(operator, version, row))
    return {
        operator: {version: folded(rows) for version, rows in support.items()}
        for operator, support in found.items()
    }


def kernels_of_7(kernels_of_8: Iterable[Kernel]) -> Iterator[Kernel]:
    for kernel in kernels_of_8:
        if kernel.name in OPERATORS_NEW_IN_8:
            continue
        new = set() if kernel.domain else TYPES_NEW_IN_8.get(kernel.name, set())
        types = {
            variable: sorted(element_types(texts) - new) for variable, texts in kernel.types.items()
        }
        yield kernel._replace(types=types)


def release_support(
    sources: Path, release: Release, before: dict[Operator, Support]
) -> dict[Operator, Support]:
    if release.source.startswith(KERNELS):
        listed = json.loads((sources / f"onnxruntime-1.{release.minor}.json").read_text())
        return support_of((Kernel(*fields) for fields in listed), release)
    document = sources / f"onnxruntime-1.{max(release.minor, 8)}.md"
    kernels = list(documented_kernels(document.read_text()))
    kernels += [kernel for first, kernel in UNTYPED_KERNELS if first <= release.minor]
    found = support_of(kernels_of_7(kernels) if release.minor == 7 else kernels, release)
    # The document does not say which types go together. The release before may.
    for operator, support in found.items():
        for version, rows in support.items():
            earlier = before.get(operator, {}).get(version)
            if earlier and united(earlier) == united(rows):
                support[version] = earlier
    return found


def runtime_rows(operator: Operator, support: Support) -> list[str]:
    def is_limit(variable: str, types: tuple[str, ...], versions: list[int]) -> bool:
        known = schemas().get(operator)
        return not known or any(known[v].variables[variable] - set(types) for v in versions)

    # A variable that may be all that its schema allows need not be listed.
    limits: Support = defaultdict(list)
    for versions, row in runs_of(operator, support):
        types = {entry[0]: entry[1] for entry in row.types if is_limit(*entry, versions)}
        short = terms(types, only=RUNTIME_ATTRIBUTES.get(operator.name))
        for version in versions:
            limits[version].append(terms_at(operator, version, short))
    return [row_text(operator, run[0], run[-1], row) for run, row in runs_of(operator, limits)]


def write_runtimes(sources: Path) -> None:
    support: dict[Operator, Support] = {}
    before: dict[Operator, list[str]] = {}
    for release in RELEASES:
        support = release_support(sources, release, support)
        rows = {operator: runtime_rows(operator, support[operator]) for operator in sorted(support)}
        header = {"title": f"ONNX Runtime 1.{release.minor} (CPU)", "source": release.source}
        if before:
            header["based_on"] = f"onnxruntime-1.{release.minor - 1}"
        header |= {"highest_opset": release.highest_opset, "highest_ir": release.highest_ir}
        if not before:
            header |= {"expands_operators": True, "widens_float16": True}
        if release.minor == FIRST_TO_CALL_FUNCTIONS:
            header["calls_functions"] = True
        gone = sorted(before.keys() - rows.keys())
        lines = quoted("without", (".".join(filter(None, operator)) for operator in gone))
        for operator, texts in rows.items():
            lines += texts if texts != before.get(operator) else []
        write_target(f"onnxruntime-1.{release.minor}", header, lines)
        before = rows


def stated_rows(
    operator: Operator, alternatives: list[Terms], spans: Iterable[tuple[int, int]] = ()
) -> Iterator[str]:
    """Gives the rows of a source whose last span may be open, and which may state none."""
    spans = list(spans) or [(1, OPEN_END)]
    versions = versions_of(operator)
    support = {
        version: [terms_at(operator, version, row) for row in alternatives]
        for version in versions
        if any(since <= version <= until for since, until in spans)
    }
    is_open = any(until == OPEN_END for _, until in spans)
    for run, row in runs_of(operator, support):
        since = None if run[0] == versions[0] else run[0]
        until = None if is_open and run[-1] == versions[-1] else run[-1]
        yield row_text(operator, since, until, row)


def for_each(names: str, *alternatives: Terms) -> dict[str, list[Terms]]:
    return dict.fromkeys(names.split(), list(alternatives))


NO_DILATION = {"dilations": ["1", "1, 1", "1, 1, 1"]}
TENSORRT_TYPES = {
    # TensorRT casts float64 down to float32.
    "FP32": ["float32", "float64"],
    "FP16": ["float16"],
    "BF16": ["bfloat16"],
    "FP8": ["float8e4m3fn"],
    "FP4": ["float4e2m1"],
}
# The types listed for these are not those of the first input alone.
TENSORRT_VARIABLES = {
    **dict.fromkeys(["Cast", "CastLike"], ["T1", "T2"]),
    **dict.fromkeys(["BlackmanWindow", "ConstantOfShape", "HammingWindow", "HannWindow"], ["T2"]),
    **dict.fromkeys(["If", "Loop", "Scan"], ["V"]),
    **dict.fromkeys(["RandomNormal", "RandomUniform", "Where"], ["T"]),
    "OneHot": ["T3"],
}
TENSORRT_LIMITS = {
    "Attention": [terms(only={"qk_matmul_output_mode": ["0"], "softcap": ["0"]}, ranks=[4])],
    **for_each("AveragePool MaxPool", terms(only=NO_DILATION, ranks=[4, 5])),
    "CumSum": [terms(constants="axis")],
    "DeformConv": [terms(ranks=[3, 4])],
    "Dropout": [terms(constants="training_mode")],
    "GridSample": [terms(ranks=[4])],
    "LSTM": [terms(only={"input_forget": ["0"], "layout": ["0"]})],
    "LpPool": [terms(only=NO_DILATION)],
    "OneHot": [terms(constants="depth")],
    **for_each(
        "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin "
        "ReduceProd ReduceSum ReduceSumSquare Squeeze Unsqueeze",
        terms(constants="axes"),
    ),
    "Resize": [
        terms(
            only={
                "antialias": ["0"],
                "coordinate_transformation_mode": [
                    "align_corners",
                    "asymmetric",
                    "half_pixel",
                    "pytorch_half_pixel",
                    "tf_half_pixel_for_nn",
                ],
                "keep_aspect_ratio_policy": ["stretch"],
                "mode": ["linear", "nearest"],
            }
        )
    ],
    "STFT": [terms(constants="frame_step window")],
    "ScatterND": [terms(only={"reduction": ["none"]})],
    "TensorScatter": [terms(only={"axis": ["-2"]}, ranks=[4])],
    "TopK": [terms(only={"sorted": ["1"]})],
}


def write_tensorrt(text: str) -> None:
    release, lowest, highest = re.search(
        r"TensorRT ([\d.]+) .* opset (\d+) to opset (\d+)", text
    ).groups()
    lines: list[str] = []
    for name, mark, *rest in sorted(table_rows(text)):
        if mark != "Y" or name == "Constant":
            continue
        words = re.findall(r"\w+", rest[0])
        names = [name for word in words for name in TENSORRT_TYPES.get(word, [word.lower()])]
        types = terms(dict.fromkeys(TENSORRT_VARIABLES.get(name, [FIRST_INPUT]), names)).types
        rows = [replace(row, types=types) for row in TENSORRT_LIMITS.get(name, [Terms()])]
        lines += stated_rows(Operator("", name), rows)
    header = {
        "title": f"TensorRT {release}",
        "source": f"onnx-tensorrt's docs/operators.md for TensorRT {release}, "
        "and for functions its docs/Changelog.md on 9.0",
        "lowest_opset": int(lowest),
        "highest_opset": int(highest),
        "calls_functions": True,
    }
    write_target("tensorrt", header, lines)


# OpenVINO 2026.4.0 was seen to load these operators, and to refuse what is outside these limits.
OPENVINO_UNLISTED = {
    "Col2Im": 18,
    "LpPool": 2,
    "RMSNormalization": 23,
    "RotaryEmbedding": 23,
    "Swish": 24,
}
OPENVINO_CASTS = set(ELEMENT_TYPES.split()) - {"float8e4m3fnuz", "float8e5m2fnuz", "int2", "uint2"}
OPENVINO_LIMITS = {
    **for_each("Cast CastLike", terms({"T1": OPENVINO_CASTS, "T2": OPENVINO_CASTS})),
    "Dropout": [terms(constants="training_mode")],
    "GridSample": [terms(ranks=[4])],
    "Pad": [terms(never={"mode": ["wrap"]})],
    "Resize": [
        terms(
            never={"coordinate_transformation_mode": ["half_pixel_symmetric", "tf_crop_and_resize"]}
        )
    ],
}


def write_openvino(text: str) -> None:
    # It reads a version that it does not list as the nearest one below.
    firsts = {
        Operator(domain, name): min(map(int, versions))
        for domain, name, listed, *_ in table_rows(text)
        if (versions := re.findall(r"\d+", listed)) and name != "Constant"
    }
    firsts |= {Operator("", name): first for name, first in OPENVINO_UNLISTED.items()}
    lines: list[str] = []
    for operator, first in sorted(firsts.items()):
        limits = None if operator.domain else OPENVINO_LIMITS.get(operator.name)
        lines += stated_rows(operator, limits or [Terms()], [(first, OPEN_END)])
    header = {
        "title": "OpenVINO",
        "source": "OpenVINO's src/frontends/onnx/docs/supported_ops.md at commit 03398be76f, "
        "and what 2026.4.0 was seen to load and to refuse on the CPU",
    }
    write_target("openvino", header, lines)


WEB_AND_APPLE_COMMIT = "at commit cc8e901ecc (2026-08-23) of intel/onnxruntime, version 1.30.0"
COREML_LIMITS = {
    **for_each("AveragePool GlobalAveragePool GlobalMaxPool MaxPool", terms(ranks=[4])),
    "Conv": [terms(constants="B", ranks=[3, 4])],
    "ConvTranspose": [
        terms(
            only={"output_padding": ["0", "0, 0", "0, 0, 0"]},
            never={"auto_pad": ["SAME_LOWER", "SAME_UPPER"]},
            constants="W B",
        )
    ],
    "GatherND": [terms(only={"batch_dims": ["0"]})],
    "Gemm": [terms(constants="B")],
    # Only the three values together are refused.
    "GridSample": [
        terms(never={"padding_mode": ["reflection"]}, ranks=[4]),
        terms(never={"align_corners": ["0"]}, ranks=[4]),
        terms(never={"mode": ["bilinear", "linear"]}, ranks=[4]),
    ],
    "Pow": [terms({"T": ["float32"], "T1": ["float32"]})],
    "Slice": [terms(constants="starts ends axes steps")],
    "Split": [terms(constants="split")],
    "Tile": [terms(ranks=range(6))],
    "Where": [terms({"T": ["float32", "float16"]})],
}


def write_coreml(text: str) -> None:
    operators = [
        Operator("" if domain == "ai.onnx" else domain, name.replace("Argmax", "ArgMax"))
        for domain, name in re.findall(r"^\|([\w.]+):(\w+)\|", text, re.MULTILINE)
    ]
    lines: list[str] = []
    for operator in sorted(operators):
        lines += stated_rows(operator, COREML_LIMITS.get(operator.name, [Terms()]))
    document = "ONNX Runtime's tools/ci_build/github/apple/coreml_supported_mlprogram_ops.md"
    header = {
        "title": "Core ML (ML Program, through ONNX Runtime)",
        "source": f"{document} {WEB_AND_APPLE_COMMIT}",
    }
    write_target("coreml", header, lines)


WEBGPU_LIMITS = for_each("Conv ConvTranspose", terms(ranks=[3, 4]))


def span_of(text: str) -> tuple[int, int]:
    numbers = re.findall(r"\d+", text)
    return int(numbers[0]), OPEN_END if text.endswith("+") else int(numbers[-1])


def write_webgpu(text: str) -> None:
    spans = {
        Operator("" if domain == "ai.onnx" else domain, name): list(map(span_of, listed.split(",")))
        for name, opsets, *_ in table_rows(text)
        for domain, listed in re.findall(r"([\w.]+)\(([^)]*)\)", opsets)
    }
    lines: list[str] = []
    for operator in sorted(spans):
        if operator.domain in DOMAINS and not operator.name.startswith("Memcpy"):
            limits = WEBGPU_LIMITS.get(operator.name, [Terms()])
            lines += stated_rows(operator, limits, spans[operator])
    header = {
        "title": "WebGPU (ONNX Runtime Web)",
        "source": f"ONNX Runtime's js/web/docs/webgpu-operators.md {WEB_AND_APPLE_COMMIT}",
    }
    write_target("webgpu", header, lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    jobs = parser.add_subparsers(dest="job", required=True)
    jobs.add_parser("kernels")
    jobs.add_parser("write").add_argument("sources", type=Path)
    options = parser.parse_args()
    if options.job == "kernels":
        print_kernels()
        return
    write_runtimes(options.sources)
    write_tensorrt((options.sources / "tensorrt.md").read_text())
    write_openvino((options.sources / "openvino.md").read_text())
    write_coreml((options.sources / "coreml.md").read_text())
    write_webgpu((options.sources / "webgpu.md").read_text())


if __name__ == "__main__":
    main()
