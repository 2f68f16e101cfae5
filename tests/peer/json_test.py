"""Every edit and every run can answer a script in JSON."""

import json
import unittest

import numpy as np
import onnx
from peer import PeerTest

MODEL = """<ir_version: 8, opset_import: ["" : 17]>
g (float[1,4] x) => (float[1,4] y) <float[4] w = {0.1, 0.2, 0.3, 0.4}> {
    a = Identity (x)
    b = Mul (a, w)
    [soft] y = Softmax (b)
}"""


class JsonTest(PeerTest):
    def setUp(self):
        super().setUp()
        self.save(onnx.parser.parse_model(MODEL))
        np.save(self.folder / "x.npy", np.float32([[1, 9, 2, 3]]))

    def ask(self, *arguments, status=0):
        return json.loads(self.smith(*arguments, "--json", status=status, stream="stdout"))

    def test_an_edit_lists_its_changes(self):
        answer = self.ask("set", "m.onnx", "soft", "axis=1", "-o", "out.onnx")
        self.assertTrue(answer["saved"].endswith("out.onnx"))
        self.assertEqual(len(answer["changes"]), 1)
        self.assertIn("axis", answer["changes"][0])
        self.assertEqual((answer["errors"], answer["verdict"]), ([], None))

    def test_a_refusal_is_an_object_too(self):
        for assignment, cause in [("axis=7", "axis"), ("axis=wide", "wide")]:
            answer = self.ask("set", "m.onnx", "soft", assignment, "-o", "out.onnx", status=1)
            self.assertIsNone(answer["saved"])
            self.assertIn(cause, " ".join(answer["errors"]))
            self.assertFalse((self.folder / "out.onnx").exists())

    def test_an_exact_edit_has_a_verdict(self):
        answer = self.ask("simplify", "m.onnx", "-o", "out.onnx")
        self.assertEqual(answer["verdict"]["status"], "verified")

    def test_a_run_gives_its_best_classes(self):
        (output,) = self.ask("run", "m.onnx", "--input", "x=x.npy", "--top", "2")["outputs"]
        self.assertEqual((output["name"], output["type"]), ("y", "float32[1,4]"))
        self.assertEqual([best["index"] for best in output["classes"]], [1, 3])

    def test_a_replay_takes_inputs_and_verifies_again(self):
        self.smith("precision", "m.onnx", "float16", "--no-verify", "--record", "r", "-o", "a.onnx")
        replay = ["apply", "m.onnx", "r", "-o", "out.onnx"]
        self.assertIn("largest error", self.ask(*replay)["verdict"]["detail"])
        self.assertEqual(self.ask(*replay, "--input", "x=x.npy")["verdict"]["status"], "measured")


if __name__ == "__main__":
    unittest.main()
