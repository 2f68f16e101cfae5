"""A changed batch size gives each sample what it got before, by ONNX's reference evaluator."""

import unittest

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from peer import PeerTest

# Each body has the old batch size as B, and an input x of [B, 2, 4, 4].
CASES = {
    "shared shape": (
        "int64[2] s = {B, 32}, float[B32] w = {W}",
        "a = Reshape (x, s) b = Reshape (w, s) y = Neg (a) unused = Neg (b)",
    ),
    "inferred size": ("int64[3] s = {B, -1, 4}", "y = Reshape (x, s)"),
    "heads in the batch": (
        "int64[3] s = {B2, 4, 4}, int64[4] t = {B, 2, 4, 4}",
        "q = Reshape (x, s) k = Transpose <perm = [0, 2, 1]> (q) p = MatMul (q, k) "
        "m = Softmax (p) y = Reshape (m, t)",
    ),
    "batch in the middle": (
        "int64[2] s = {B8, 4}, int64[4] t = {2, 4, B, 4}",
        "a = Transpose <perm = [1, 2, 0, 3]> (x) b = Reshape (a, s) c = Softmax (b) "
        "d = Reshape (c, t) y = Transpose <perm = [2, 0, 1, 3]> (d)",
    ),
    "class token": (
        "float[1,1,4,1] t = {1, 2, 3, 4}, int64[4] s = {B, 1, 4, 4}",
        "e = Expand (t, s) y = Concat <axis = 1> (e, x)",
    ),
    "expanded data": (
        "int64[5] s = {B, 3, 2, 4, 4}, int64[1] one = {1}",
        "u = Unsqueeze (x, one) y = Expand (u, s)",
    ),
    "resize": ("int64[4] s = {B, 2, 8, 8}", 'y = Resize (x, "", "", s)'),
    "computed shape": (
        "int64[1] b = {B}, int64[1] rest = {-1}",
        "h = Shape <start = 2, end = 3> (x) s = Concat <axis = 0> (b, h, rest) y = Reshape (x, s)",
    ),
    "own shape": (
        "int64[1] rest = {-1}",
        "n = Shape <end = 1> (x) s = Concat <axis = 0> (n, rest) y = Reshape (x, s)",
    ),
}


def model_for(case, batch):
    weights, body = CASES[case]
    for factor in (32, 8, 2):
        weights = weights.replace(f"B{factor}", str(batch * factor))
    weights = weights.replace("B", str(batch)).replace("W", ", ".join(["1"] * 32 * batch))
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 18]> g (float[{batch},2,4,4] x) => (float[] y) '
        f"<{weights}> {{ {body} }}"
    )
    return onnx.shape_inference.infer_shapes(model, data_prop=True)


class BatchTest(PeerTest):
    def test_each_sample_keeps_its_result(self):
        samples = np.random.default_rng(1).standard_normal((6, 2, 4, 4), np.float32)
        for case, old, new in ((c, o, n) for c in CASES for o in (1, 2) for n in ("6", "N")):
            with self.subTest(case=case, old=old, new=new):
                before = model_for(case, old)
                self.save(before)
                self.smith("set-batch", "m.onnx", new, "-o", "out.onnx")
                onnx.checker.check_model(self.load(), full_check=True)
                parts = [
                    ReferenceEvaluator(before).run(None, {"x": x})[0]
                    for x in np.split(samples, 6 // old)
                ]
                (whole,) = ReferenceEvaluator(self.load()).run(None, {"x": samples})
                np.testing.assert_allclose(whole, np.concatenate(parts), rtol=1e-5)


if __name__ == "__main__":
    unittest.main()
