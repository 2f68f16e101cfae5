"""Tables, sizes, expressions, strip and a diff for review, held to NumPy and ONNX's evaluator."""

import csv
import io
import json
import unittest

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from peer import PeerTest

HALVING = """g (float[batch_size,3,?,?] x) => (float[?,8,?,?] y) <float[4] twice = {1,1,2,2}> {
    [down] a = Conv <strides = [2,2], pads = [1,1,1,1]> (x, w)
    [same] b = Conv <pads = [1,1,1,1]> (x, w)
    [up] c = Resize (a, , twice)
    [sum] y = Add (b, c)
}"""
CACHED = """g (float[past,4] cache, float[seq,4] x, float[total,4] mask) => (float[?,4] y) {
    all = Concat <axis = 0> (cache, x)
    y = Mul (all, mask)
}"""


def parse(text, opset=18, **weights):
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : {opset}]> {text}')
    for name, shape in weights.items():
        values = np.random.default_rng(1).normal(size=shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    return model


def dims(**sizes):
    return [part for name, size in sizes.items() for part in ("--dim", f"{name}={size}")]


class TableTest(PeerTest):
    def table(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.smith("table", "m.onnx", *arguments))))

    def test_nodes_are_rows_and_set_parameters_are_columns(self):
        self.save(parse(HALVING, w=(8, 3, 3, 3)))
        down, same = self.table("op:Conv", *dims(batch=2, H=8, W=4))
        self.assertEqual(list(down)[6:], ["pads", "strides", "W"])
        self.assertEqual(down["outputs"], "float32[2,8,4,2]")
        self.assertEqual((down["parameters"], down["macs"]), ("216", str(2 * 8 * 4 * 2 * 27)))
        self.assertEqual((down["strides"], same["strides"]), ("2, 2", "1, 1"))
        self.assertEqual(down["W"], "float32[8,3,3,3]")
        self.assertEqual(
            [row["role"] for row in self.table("--inputs-outputs")], ["input", "output"]
        )
        weights = {row["name"]: row["bytes"] for row in self.table("--weights")}
        self.assertEqual(weights, {"twice": "16", "w": "864"})

    def test_names_stay_text_and_numbers_stay_numbers(self):
        model = parse("g (float[2] x) => (float[2] y) { y = Softmax <axis = -1> (x) }")
        model.graph.node[0].name = '=A1|"<b>,\n[x](y)'
        self.save(model)
        (row,) = self.table()
        self.assertEqual((row["name"], row["axis"]), ("'" + model.graph.node[0].name, "-1"))
        lines = self.smith("table", "m.onnx", "--format", "markdown").splitlines()
        self.assertEqual(len(lines), 3)
        for escaped in [r"\|", r"\<b\>", r"\]("]:
            self.assertIn(escaped, lines[2])


class SizesTest(PeerTest):
    def test_every_command_answers_for_the_sizes(self):
        self.save(parse(HALVING, w=(8, 3, 3, 3)))
        at = dims(batch_size=1, H=16, W=12)
        shapes = json.loads(self.smith("shapes", "m.onnx", "--json", *at))["values"]
        self.assertEqual(shapes["a"], "float32[1,8,8,6]")
        info = json.loads(self.smith("info", "m.onnx", "--json", *at))
        self.assertEqual(info["macs"], 8 * 27 * (8 * 6 + 16 * 12))
        self.assertEqual(info["peak_bytes"], 3 * 4 * 8 * 16 * 12)
        self.smith("check", "m.onnx", *at)
        odd = self.smith("check", "m.onnx", *dims(H=15), status=1, stream="stdout")
        self.assertIn("sum: at H = 15", odd)
        self.assertIn("H and W must be even", self.smith("info", "m.onnx"))
        self.assertIn("batch_size (batch)", self.smith("shapes", "m.onnx", *dims(Q=1), status=1))

    def test_wires_read_as_fractions_of_short_names(self):
        self.save(parse(HALVING, w=(8, 3, 3, 3)))
        self.smith("render", "m.onnx", "-o", "m.svg")
        self.assertIn("batch×8×H/2×W/2", (self.folder / "m.svg").read_text())

    def test_a_tied_size_follows(self):
        self.save(parse(CACHED))
        shapes = json.loads(self.smith("shapes", "m.onnx", "--json", *dims(past=16, seq=3)))
        self.assertEqual(shapes["values"]["mask"], "float32[19,4]")
        self.assertIn("total is past+seq", self.smith("info", "m.onnx"))

    def test_so_does_one_that_is_sliced_to_fit(self):
        sliced = """zero = Constant <value_ints = [0]> () count = Shape <end = 1> (all)
            part = Slice (mask, zero, count) y = Mul (all, part)"""
        self.save(parse(CACHED.replace("y = Mul (all, mask)", sliced)))
        info = self.smith("info", "m.onnx")
        self.assertIn("total is at least past+seq", info)
        self.assertIn("total = 2", info)

    def test_and_a_mask_that_is_looked_up(self):
        text = """g (float[N,past] cache, float[N,seq] x, bool[N,total] mask) => (bool[] y) {
            all = Concat <axis = 1> (cache, x)
            axes = Constant <value_ints = [1, 2]> ()
            spread = Unsqueeze (all, axes)
            count = Shape (spread)
            places = ConstantOfShape <value = int64[1] {0}> (count)
            column = Flatten <axis = 2> (mask)
            y = Gather (column, places)
        }"""
        self.save(parse(text))
        self.assertIn("total = 19", self.smith("run", "m.onnx", *dims(past=16, seq=3)))

    def test_a_size_without_a_name_can_be_fixed(self):
        self.save(parse(HALVING, w=(8, 3, 3, 3)))
        self.smith("set-dim", "m.onnx", "x[2]=8", "batch_size=2", "-o", "out.onnx")
        sizes = self.load().graph.input[0].type.tensor_type.shape.dim
        self.assertEqual([size.dim_value for size in sizes], [2, 3, 8, 0])


class ExpressionTest(PeerTest):
    def results(self, **inputs):
        onnx.checker.check_model(self.load(), full_check=True)
        return ReferenceEvaluator(self.load()).run(None, inputs)[0]

    def test_a_replacement_computes_what_numpy_does(self):
        cases = {
            "x * Clip(x + 3, 0, 6) / 6": lambda x: x * np.clip(x + 3, 0, 6) / 6,
            "y = 1 - x / Sqrt(2)": lambda x: 1 - x / np.sqrt(2),
            "-x**2 - -1/4 × x": lambda x: -(x**2) + x / 4,
            "2 - x - [1, 2, 3, 4]": lambda x: 2 - x - np.arange(1, 5),
            "Where(Greater(x, 0), 1, -1)": np.sign,
            "clip(x, , 1)": lambda x: np.minimum(x, 1),
            "x - ReduceMax(x, axes=[1], keepdims=1)": lambda x: x - x.max(1, keepdims=True),
            "x": lambda x: x,
        }
        for kind, dtype in [("float", np.float32), ("float16", np.float16)]:
            self.save(parse(f"g ({kind}[N,4] x) => ({kind}[N,4] y) {{ y = Tanh (x) }}"))
            x = np.linspace(-4, 5, 8).reshape(2, 4).astype(dtype)
            for text, expected in cases.items():
                with self.subTest(kind=kind, text=text):
                    self.smith("replace", "m.onnx", "op:Tanh", f"--with={text}", "-o", "out.onnx")
                    np.testing.assert_allclose(self.results(x=x), expected(x), 3e-3, 3e-3)

    def test_inputs_of_later_opsets_become_attributes(self):
        self.save(parse("g (float[2] x) => (float[2] y) { y = Relu (x) }", opset=9))
        self.smith("replace", "m.onnx", "op:Relu", "--with", "Clip(x, 0, 6)", "-o", "out.onnx")
        self.assertEqual(self.results(x=np.float32([-1, 9])).tolist(), [0, 6])

    def test_an_insertion_and_a_rule_take_one_too(self):
        self.save(parse("g (float[2] x) => (float[2] y) { a = Abs (x) y = Add (a, x) }"))
        x = np.float32([-1, 2])
        for value, expected in [("x", [0, 8]), ("a", [1, 6]), ("y", [0, 8])]:
            self.smith("insert", "m.onnx", "--with", "x * 2", "--after", value, "-o", "out.onnx")
            self.assertEqual(self.results(x=x).tolist(), expected)
        (self.folder / "rule").write_text("find (p, q) => (r) { m = Abs (p) r = Add (m, q) }")
        self.smith("rewrite", "m.onnx", "rule", "--with", "p * q + 1", "-o", "out.onnx")
        self.assertEqual(self.results(x=x).tolist(), [2, 5])
        self.assertEqual([node.op_type for node in self.load().graph.node], ["Mul", "Add"])

    def test_a_mistake_is_named(self):
        self.save(parse("g (float[2] x) => (float[2] y) { y = Relu (x) }"))
        for text, cause in [
            ("Clp(x)", "did you mean Clip"),
            ("x +", "ends where"),
            ("2x", "column 2"),
            ("(x", "closing bracket"),
            ("x * z", "names here are x"),
            ("(" * 9000 + "x", "at most 500"),
        ]:
            arguments = ["replace", "m.onnx", "op:Relu", "--with", text, "-o", "out.onnx"]
            self.assertIn(cause, self.smith(*arguments, status=1))


class ReviewTest(PeerTest):
    def test_retrained_weights_are_one_line_after_the_structure(self):
        layers = " ".join(f"[m{n}] v{n + 1} = MatMul (v{n}, w{n})" for n in range(5))
        text = f"g (float[4] v0) => (float[4] y) {{ {layers} [act] y = Elu (v5) }}"
        model = parse(text, **{f"w{n}": (4, 4) for n in range(5)})
        self.save(model)
        for weight in model.graph.initializer:
            weight.raw_data = (onnx.numpy_helper.to_array(weight) * 2).tobytes()
        model.graph.node[-1].attribute.append(onnx.helper.make_attribute("alpha", 2.0))
        self.save(model, "new.onnx")
        diff = ["diff", "m.onnx", "new.onnx"]
        first, second, _ = self.smith(*diff, status=1, stream="stdout").splitlines()
        self.assertEqual(first, "~ act: alpha 1 → 2")
        self.assertTrue(second.startswith("~ 5 weights"))
        listed = self.smith(*diff, "--weights", status=1, stream="stdout")
        self.assertEqual(len(listed.splitlines()), 7)

    def test_strip_leaves_no_path_at_any_depth(self):
        model = parse(
            """g (bool c, float[2] x) => (float[2] y) { y = If (c) <
                then_branch = a () => (float[2] p) { p = Mul (x, w) },
                else_branch = b () => (float[2] q) { q = Neg (x) }> }""",
            w=(2,),
        )
        branch = model.graph.node[0].attribute[0]
        for part in [
            model,
            branch,
            branch.g.node[0],
            model.graph.input[0],
            *model.graph.initializer,
        ]:
            part.doc_string = "/home/private/net.py"
        branch.g.node[0].metadata_props.add(key="trace", value="private")
        kept = {"names": "a /b/c\nd", "license": "https://example.org/a/b", "size": "3/4"}
        gone = {"data": r"C:\Users\private", "labels": "/home/private/l.txt", "run": "on ~/private"}
        onnx.helper.set_model_props(model, kept | gone)
        self.save(model)
        self.smith("strip", "m.onnx", "-o", "out.onnx")
        self.assertNotIn(b"private", (self.folder / "out.onnx").read_bytes())
        self.assertEqual({entry.key: entry.value for entry in self.load().metadata_props}, kept)
        self.assertEqual(
            self.load().graph.initializer[0].raw_data, model.graph.initializer[0].raw_data
        )

    def test_a_norm_leaves_training_mode_with_its_unread_outputs(self):
        text = """g (float[2,1,4] x) => (float[2,1,4] y) <float[1] a = {1}, float[1] b = {0}> {
            [norm] y, mean, variance = BatchNormalization <training_mode = 1> (x, a, b, b, a) }"""
        self.save(parse(text))
        for mode, outputs in [(0, 1), (1, 3)]:
            self.smith("set", "m.onnx", "norm", f"training_mode={mode}", "--in-place")
            onnx.checker.check_model(self.load("m.onnx"), full_check=True)
            self.assertEqual(len(self.load("m.onnx").graph.node[0].output), outputs)


if __name__ == "__main__":
    unittest.main()
