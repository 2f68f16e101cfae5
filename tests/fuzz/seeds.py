"""Writes what the fuzzers start from, a folder for each: python seeds.py FOLDER."""

import io
import sys
from pathlib import Path

import numpy as np
import onnx

VALUES = [
    "0x10", "1e3", "INT64_MAX", "-0,5f", "nan", "1x3x224", "[1, 2; 3,]", "1,5 2,5", "1+2j",
    "１，−２",
    '"a\\x80 b", \'c\'', "fill 0.5", "float16[2,1] [[1], [2]]", "sequence<map<int64,float32[N,?]>>",
    "1\t2\r\n3\t4",
]  # fmt: skip
QUERIES = ["act", "at:1", "out:h op:*Relu", 'name:"a?t*"', "attr:alpha=0.5", "attr:shape=1,2,2"]
EDITS = [
    "set_parameters { target { query: 'act' } assignment { name: 'alpha' value: '2' } }",
    "set_parameters { target { query: 'call' } assignment { name: '@1' value: 'int8[1] 2' } }",
    "unset_parameters { target { node { identity { name: 'act' position: 0 } } } name: 'alpha' }",
    "set_metadata { entry { key: 'a' value: 'b' } }",
    "set_tensor { target { name: 'w' } cells { dims: 4 index: 1 value: '7' } }",
    "set_tensor { target { name: 'w' } value: 'fill 2' }",
    "set_node_text { target { query: 'soft' } "
    "text: 'op_type: \"Neg\" input: \"b\" output: \"y\"' }",
    "extract { input { name: 'h' type: 'float32[1,4]' } output: 'z' }",
    "extract { keep { query: 'op:*' } }",
    "set_batch { size: 'N' force: true }",
    "set_input { name: 'x' type: 'float16[N,4]' force: true }",
    "set_dim { size { name: 'N' value: '2' } }",
    "rename_value { scope { subgraph { owner { name: 'choose' } attribute: 'then_branch' } } "
    "from: 'a' to: 'k' }",
    "rename_node { target { query: 'sum' } to: 'act' }",
    "add_outputs { value: 'h' }",
    "remove_from_interface { output: 'z' }",
    "reorder_interface { input: 'c' }",
    "replace_operator { target { query: 'fold' } op: 'Expand' }",
    "remove_nodes { target { query: 'op:Add' } bypass: true }",
    "set_version { ir: 9 }",
    "simplify { select { query: 'op:*' } skip: 'fold-constants' }",
    "freeze { input { name: 'c' value: 'true' } }",
    "make_constant { name: 'f' }",
    "rewrite { rule: 'find <a> (x) => (y) { y = LeakyRelu <alpha: float = @a> (x) } "
    "replace <a> (x) => (y) { s = Constant <value_float: float = @a> () y = PRelu (x, s) }' }",
    "expand { target { query: 'call' } }",
    "paste { text: 'a = Neg (p) b = Add (a, q)' after: 'h' read { input: 'q' value: 'x' } }",
    "preprocess { input: 'x' type: 'uint8' divide: '255' mean: '1, 2, 3, 4' }",
    "postprocess { output: 'y' step: 'softmax' step: 'topk' k: 2 }",
    "fit { text: 'Add, Mul, Relu, If' force: true }",
    "shrink { type: 'float16' skips_runs: true keep { query: 'act' } }",
    "fuse { only: 'GELU' }",
    "cast_interface { name: 'y' type: 'uint8' }",
    "insert_node { op: 'Clip' after: 'p' scope { function { domain: 'custom' name: 'Twice' } } }",
    "rewire { target { query: 'inner' } input: 'B' value: 'f' }",
    "run_pass { name: 'prune' flag: 'sort' flag: 'unique-names' }",
    "all { edit { prune {} } edit { sort_nodes {} } edit { name_nodes {} } edit { strip {} } }",
]  # fmt: skip

TEXTS = [
    "# an NPU\nConv, relu\ncom.microsoft::Gelu",
    "version: 1 based_on: 'webgpu' highest_opset: 13 operator { name: 'LeakyRelu' since: 6 "
    "types: 'T: float16' attribute { name: 'alpha' only: '0.1' } constant_input: 'X' rank: 4 }",
    "{0: 'ant', 1: \"bee\"}",
    '["ant", "bee"]',
    "```\na = Relu (x)\nb = Add (a, y)\n```",
    "<ir_version: 8> g (float[2] x) => (float[2] y) { y = Neg (x) }",
]  # fmt: skip


def npy(array: np.ndarray, version: int) -> bytes:
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, (version, 0))
    return stream.getvalue()


def main(root: Path) -> None:
    backend = sorted((Path(onnx.__file__).parent / "backend/test/data").glob("*/*/model.onnx"))
    arrays = [np.ones((2, 3), kind, "F") for kind in (">f4", "i8", "?", "c8", "U2", "S1", "f2")]
    seeds = {
        "reader": [path.read_bytes() for path in backend if path.stat().st_size < 40_000],
        "values": [bytes([kind]) + text.encode() for text in VALUES for kind in range(8 * 26)],
        "queries": [text.encode() for text in QUERIES],
        "texts": [text.encode() for text in TEXTS],
        "npy": [npy(array, version) for array in arrays for version in (1, 2, 3)],
        "recipes": [
            f"version: 1 edit {{ {first} }} edit {{ {second} }}".encode()
            for first in EDITS
            for second in EDITS
        ],
    }
    for target, contents in seeds.items():
        (root / target).mkdir(parents=True, exist_ok=True)
        for index, content in enumerate(contents):
            (root / target / f"seed{index}").write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
