"""Text files, both ways with Python's onnx."""

import unittest
import warnings

import numpy as np
import onnx
from onnx import helper, numpy_helper
from peer import PeerTest, holding

FORMATS = ("textproto", "json", "onnxtxt")
MODEL = """<ir_version: 10, opset_import: ["": 21, "local": 1], doc_string: "two
lines, é \\" \\\\ # -0", metadata_props: ["k": "v"]>
g (float[N,2] "in/0", bool c) => (float[N,?] y) <float16[2] h = {15360, 1}, float[N,2] float> {
    [n] "float" = local.twice <gain = 0.1> ("in/0")
    y = If (c) <then_branch = a () => (float[] r) { r = Clip ("float", "", k) },
                else_branch = b () => (float[] s) { s = Constant <value = float[0] {}> () }>
}
<domain: "local", opset_import: ["": 21]>
twice <gain: float = 2.0> (x) => (y) { y = LeakyRelu <alpha: float = @gain> (x) }
""".replace("float[N,2] float>", 'float[N,2] "float">')


def comparable(model):
    """Without what says nothing: the storage of tensors, and fields that are set but empty."""
    if isinstance(model, onnx.TensorProto):
        array = numpy_helper.to_array(model)
        return model.name, array.dtype, array.shape, array.tobytes()
    if hasattr(model, "ListFields"):
        return {f.name: comparable(value) for f, value in model.ListFields() if value != ""}
    if isinstance(model, str | bytes | int | float):
        return model.hex() if isinstance(model, float) else model
    return [comparable(item) for item in model]


class TextFormatsTest(PeerTest):
    def setUp(self):
        super().setUp()
        warnings.filterwarnings("ignore", "The onnxtxt format is experimental")

    def test_python_reads_what_we_write_exactly(self):
        model = onnx.parser.parse_model(MODEL)
        model.producer_name = "a\r\nb"
        edges = [
            -0.0,
            1 / 3,
            np.finfo(np.float32).max,
            np.finfo(np.float32).min,
            np.inf,
            1e-30,
            1e10,
        ]
        model.graph.node[0].attribute.append(
            helper.make_attribute("edges", [float(x) for x in edges])
        )
        model.graph.node[0].attribute.append(helper.make_attribute("low", float(edges[3])))
        model.graph.initializer.append(numpy_helper.from_array(np.float32(0.1), "k"))
        model.graph.initializer.append(numpy_helper.from_array(np.arange(999) / 7, "large"))
        model.graph.initializer.append(helper.make_tensor("d", onnx.TensorProto.DOUBLE, [7], edges))
        self.save(model)
        for name in FORMATS:
            with self.subTest(name):
                self.smith("convert", "m.onnx", f"out.{name}")
                self.assertEqual(comparable(self.load(f"out.{name}")), comparable(model))
                self.smith("convert", f"out.{name}", "out.onnx")
                self.assertEqual(comparable(self.load()), comparable(model))

    def test_we_read_what_python_writes_in_any_encoding(self):
        for name in FORMATS:
            self.save(onnx.parser.parse_model(MODEL), f"m.{name}")
            text = (self.folder / f"m.{name}").read_text("utf-8")
            for encoding in ("utf-8", "utf-8-sig", "utf-16"):
                with self.subTest(name=name, encoding=encoding):
                    saved = text.replace("\n", "\r\n").encode(encoding)
                    (self.folder / f"w.{name.upper()}").write_bytes(saved)
                    self.smith("convert", f"w.{name.upper()}", "out.onnx")
                    self.assertEqual(self.load(), self.load(f"m.{name}"))
                    self.smith("convert", f"w.{name.upper()}", f"same.{name}")
                    self.assertEqual((self.folder / f"same.{name}").read_bytes(), saved)

    def test_the_lowest_float_as_python_writes_it_is_read(self):
        lowest = helper.make_tensor("w", onnx.TensorProto.FLOAT, [], [np.finfo(np.float32).min])
        for name in ("textproto", "json"):
            self.save(holding(lowest), f"m.{name}")
            self.smith("convert", f"m.{name}", "out.onnx")
            self.assertEqual(self.load().graph.initializer[0], lowest)

    def test_a_loss_is_named_and_refused_unless_forced(self):
        payload = np.uint32([0x7FC00001]).view(np.float32)
        model = holding(numpy_helper.from_array(payload, "wéight"))
        model.graph.doc_string = "note"
        data = model.SerializeToString().replace("é".encode(), b"\xff\xfe") + b"\xf8\x07\x01"
        (self.folder / "m.onnx").write_bytes(data)
        for name in FORMATS:
            with self.subTest(name):
                message = self.smith("convert", "m.onnx", f"out.{name}", status=1)
                self.assertIn("unknown fields of the model", message)
                self.assertIn("not UTF-8 text in name of 1 tensor", message)
                self.assertEqual("NaN payloads" in message, name == "onnxtxt")
                self.assertEqual("doc_string of 1 graph" in message, name == "onnxtxt")
                self.assertFalse((self.folder / f"out.{name}").exists())
                self.smith("convert", "m.onnx", f"out.{name}", "--force")
                self.assertEqual(
                    self.load(f"out.{name}").graph.initializer[0].name, r"w\xff\xfeight"
                )

    def test_comments_are_not_written_over_unasked(self):
        (self.folder / "m.onnxtxt").write_text("# mine\n" + MODEL, "utf-8")
        self.assertIn(
            "comments", self.smith("set-meta", "m.onnxtxt", "a=b", "--in-place", status=1)
        )

    def test_bad_text_is_refused_with_its_place(self):
        for name, text, cause in [
            ("textproto", 'graph {\n  nam: "g" }', "line 2, column"),
            ("onnxtxt", "g () => () {\n y = A <k = 99999999999999999999> () }", "line 2"),
            ("onnxtxt", "g (" + "seq(" * 100_000, "nested more than"),
            ("json", '{"hidden_size": 3}', "hidden_size"),
            ("json", "\b\x08", "should end in .onnx"),
        ]:
            (self.folder / f"m.{name}").write_text(text)
            self.assertIn(cause, self.smith("info", f"m.{name}", status=2))


if __name__ == "__main__":
    unittest.main()
