"""Edits on the sizes and values that random inputs miss, judged by Python's ONNX Runtime."""

import json
import unittest

import numpy as np
import onnx
import onnx.reference
from onnx import numpy_helper
from oracle import agree, results_of
from peer import PeerTest

RANDOM = np.random.default_rng(5)


def noise(*shape):
    return RANDOM.standard_normal(shape, np.float32)


def attention_inputs(queries, keys):
    return {"q": noise(2, 4, queries, 8), "k": noise(2, 2, keys, 8), "v": noise(2, 2, keys, 8)}


class VerdictsTest(PeerTest):
    def write(self, text, opset=17, name="m.onnx", **weights):
        header = f'<ir_version: {8 if opset < 23 else 11}, opset_import: ["": {opset}]>'
        model = onnx.parser.parse_model(header + text)
        for key, value in weights.items():
            model.graph.initializer.append(numpy_helper.from_array(np.float32(value), key))
        self.save(model, name)

    def edit(self, line, status=0):
        command, *arguments = line.split(" ", 1) if "fill" in line else line.split()
        return self.smith(command, "m.onnx", *arguments, "-o", "out.onnx", status=status)

    def results(self, name, feeds, optimised=False):
        return results_of(self.folder / name, feeds, optimised)

    def assert_keeps(self, line, *samples, verdict="verified", slack=1e-5):
        text = self.edit(line)
        self.assertTrue(text.splitlines()[-1].startswith(verdict), text)
        onnx.checker.check_model(self.folder / "out.onnx", full_check=True)
        for feeds in samples:
            for optimised in (False, True):
                results = [self.results(name, feeds, optimised) for name in ("out.onnx", "m.onnx")]
                self.assertTrue(agree(*results, slack), results)
        return text

    def assert_float16_is_near(self, feeds):
        """Unlike the runtime's CPU, the reference really computes in float16."""
        self.assertNotIn("\nverified", self.edit("precision float16"))
        models = [self.load(name) for name in ("out.onnx", "m.onnx")]
        results = [onnx.reference.ReferenceEvaluator(model).run(None, feeds) for model in models]
        self.assertTrue(agree(*results, 0.02), results)

    def operators(self):
        return [node.op_type for node in self.load().graph.node]

    def test_a_large_offset_is_not_scaled_into_weights(self):
        for nodes in (
            "y = BatchNormalization(c, one, zero, mean, variance)",
            "d = Sub(c, offset) y = Mul(d, gain)",
        ):
            self.write(
                f"g (float[1,1,4,4] x) => (float[1,1,4,4] y) {{ c = Conv(x, w) {nodes} }}",
                w=np.ones((1, 1, 1, 1)),
                one=[1],
                zero=[0],
                mean=[101325],
                variance=[0.3],
                offset=101325,
                gain=1.7,
            )
            self.assert_keeps("simplify", {"x": 101325 + noise(1, 1, 4, 4)})

    def test_a_stored_recipe_keeps_the_guesses_that_a_command_refuses(self):
        self.write("g (float[N,3,4,4] x, float[K] b) => (float[N,3,4,4] y) { y = Add(x, b) }")
        self.assertIn("no other input names", self.edit("freeze b=fill 0", status=1))
        recipe = 'version: 1 edit { freeze { input { name: "b" value: "fill 0" } } }'
        (self.folder / "r.textproto").write_text(recipe)
        self.assertIn("guessed", self.edit("apply r.textproto"))
        self.assertEqual([value.name for value in self.load().graph.input], ["x"])

        self.write("g (float[A,B,C,D] x) => (float[A,B,C,D] y) { y = Relu(x) }")
        self.assertIn("which axis", self.edit("preprocess x --mean 1,2,3", status=1))
        recipe = 'version: 1 edit { preprocess { input: "x" mean: "1,2,3" } }'
        (self.folder / "r.textproto").write_text(recipe)
        self.assertIn("guess", self.edit("apply r.textproto"))
        self.assertEqual(self.operators(), ["Sub", "Relu"])

    def test_attention_goes_down_with_padding_a_past_and_single_queries(self):
        self.write(
            """g (float[B,4,Q,8] q, float[B,2,Q,8] k, float[B,2,Q,8] v, bool[B,1,Q,T] mask,
                  float[B,2,P,8] pk, float[B,2,P,8] pv)
               => (float[B,4,Q,8] y, float[B,2,T,8] ak, float[B,2,T,8] av) {
               y, ak, av = Attention <is_causal = 1, softcap = 2.0> (q, k, v, mask, pk, pv) }""",
            23,
        )
        samples = []
        for queries, past in ((5, 0), (1, 6), (3, 2)):
            mask = np.ones((2, 1, queries, queries + past), bool)
            mask[1, ..., :3] = False
            cache = {"pk": noise(2, 2, past, 8), "pv": noise(2, 2, past, 8)}
            samples.append(attention_inputs(queries, queries) | cache | {"mask": mask})
        self.assert_keeps("set-version --opset 14", *samples)

    def test_attention_with_counted_keys_is_aligned_with_the_last_one(self):
        self.write(
            """g (float[2,4,3,8] q, float[2,2,9,8] k, float[2,2,9,8] v) => (float[2,4,3,8] y)
               <int64[2] n = {7, 4}> { y = Attention <is_causal = 1> (q, k, v, , , , n) }""",
            24,
        )
        self.assert_keeps("expand op:Attention", attention_inputs(3, 9))

    def test_expansions_hold_far_from_zero(self):
        self.write("g (float[5] x) => (float[5] y) { y = Softplus (x) }", 18)
        self.assert_keeps("expand op:*", {"x": np.float32([-300, -1, 0, 95, 1e6])})
        self.write(
            "g (float[2,3,4,4] x) => (float[2,3,4,4] y) { y = MeanVarianceNormalization (x) }"
        )
        self.edit("expand op:*")
        x = 1000 + noise(2, 3, 4, 4)
        wide = np.float64(x) - np.float64(x).mean((0, 2, 3), keepdims=True)
        expected = np.float32(wide / wide.std((0, 2, 3), keepdims=True))
        self.assertTrue(agree(self.results("out.onnx", {"x": x}), [expected], 1e-3))

    def test_a_fused_attention_keeps_rows_that_are_masked_whole(self):
        for kind, lowest in (("float", -3.4028234e38), ("float16", -65504)):
            self.write(
                f"""g ({kind}[B,2,T,8] q, {kind}[B,1,1,T] mask) => ({kind}[B,2,T,8] y) {{
                    k = Transpose <perm = [0, 1, 3, 2]> (q) s = MatMul (q, k) a = Add (s, mask)
                    p = Softmax (a) y = MatMul (p, q) }}""",
                23,
            )
            mask = np.zeros((2, 1, 1, 3))
            mask[0, ..., 1] = lowest
            mask[1] = lowest if kind == "float" else 0
            dtype = np.float32 if kind == "float" else np.float16
            self.assert_keeps(
                "fuse", {"q": dtype(noise(2, 2, 3, 8)), "mask": dtype(mask)}, slack=5e-3
            )
            self.assertIn("Attention", self.operators())

    def test_an_old_softmax_goes_up_for_empty_sizes(self):
        self.write("g (float[2,3,K] x) => (float[2,3,K] y) { y = Softmax <axis = 1> (x) }", 11)
        for opset in (13, 17):
            self.assert_keeps(
                f"set-version --opset {opset}", {"x": noise(2, 3, 0)}, {"x": noise(2, 3, 4)}
            )

    def test_a_dynamic_quantisation_expands_for_zeros(self):
        self.write(
            """g (float[6] x) => (uint8[6] y, float s, uint8 z) {
               y, s, z = DynamicQuantizeLinear (x) }"""
        )
        self.assert_keeps("expand op:*", {"x": noise(6)}, {"x": np.zeros(6, np.float32)})

    def test_check_holds_a_parameter_to_its_axis_beside_an_open_batch(self):
        for op in ("LayerNormalization", "PRelu"):
            self.write(f"g (float[N,5] x) => (float[N,5] y) {{ y = {op} (x, s) }}", s=noise(4))
            self.assertIn("does not fit", self.smith("check", "m.onnx", status=1, stream="stdout"))

    def test_a_softmax_over_the_queries_is_no_attention(self):
        self.write(
            """g (float[1,16,5] x, float[1,2,8,5] k, float[1,2,5,8] v) => (float[1,2,5,8] y)
               <int64[4] heads = {1, 5, 2, 8}> { t = Transpose <perm = [0, 2, 1]> (x)
               r = Reshape (t, heads) q = Transpose <perm = [0, 2, 1, 3]> (r)
               s = MatMul (q, k) p = Softmax <axis = 2> (s) y = MatMul (p, v) }""",
            23,
        )
        self.assertIn("not over the keys", self.edit("fuse"))
        self.assertNotIn("Attention", self.operators())

    def test_a_reshape_that_allows_zeros_goes_down_for_empty_sizes(self):
        self.write(
            """g (float[B,T,6] x) => (float[T,B,2,3] y) <int64[2] rest = {2, 3}> {
               b = Shape <end = 1> (x) t = Shape <start = 1, end = 2> (x)
               s = Concat <axis = 0> (t, b, rest) y = Reshape <allowzero = 1> (x, s) }"""
        )
        samples = [{"x": noise(*sizes, 6)} for sizes in ((2, 0), (0, 3), (2, 3))]
        self.assert_keeps("set-version --opset 13", *samples)

    def test_a_split_of_an_open_size_goes_down(self):
        self.write(
            """g (float[N,2] x) => (float[A,2] a, float[A,2] b, float[C,2] c) {
               a, b, c = Split <axis = 0, num_outputs = 3> (x) }""",
            18,
        )
        self.assert_keeps("set-version --opset 13", {"x": noise(9, 2)}, {"x": noise(8, 2)})

    def test_pools_cross_opsets(self):
        self.write(
            """g (float[1,1,9] x) => (float[1,1,4] y) {
               p = AveragePool <kernel_shape = [1], strides = [3], ceil_mode = 1> (x)
               y = Relu (p) }"""
        )
        self.assert_keeps("set-version --opset 22", {"x": noise(1, 1, 9)})
        self.write(
            "g (float[1,1,9] x) => (float[1,1,8] y) {"
            "y = MaxPool <kernel_shape = [2], dilations = [1]> (x) }"
        )
        self.assert_keeps("set-version --opset 9", {"x": noise(1, 1, 9)})

    def test_a_later_opset_goes_down_unless_an_operator_changed(self):
        self.write("g (float[4] x) => (float[4] y) { y = Tanh (x) }", 28)
        self.assert_keeps("set-version --opset 18", {"x": noise(4)})
        self.write("g (float[4] x) => (float[4] y) { y = Mod (x, x) }", 28)
        self.assertIn("Mod", self.edit("set-version --opset 18", status=1))

    def test_simplify_lets_a_cache_have_its_own_length(self):
        self.write(
            """g (float[B,L,4] old, float[B,L,4] new) => (float[B,T,4] all, int64[1] difference) {
               all = Concat <axis = 1> (old, new) a = Shape <start = 1, end = 2> (old)
               b = Shape <start = 1, end = 2> (new) difference = Sub (a, b) }"""
        )
        self.assert_keeps("simplify", {"old": noise(1, 7, 4), "new": noise(1, 2, 4)}, verdict="")

    def test_simplify_keeps_a_quotient_whole(self):
        self.write(
            """g (float[3,1] x) => (int64[3,1] cell) <float side = {47}> {
               a = Gemm (x, w) b = Div (a, side) cell = Cast <to = 7> (b) }""",
            w=[[1]],
        )
        self.assert_keeps("simplify", {"x": np.float32([[47], [94], [188]])}, verdict="")

    def test_einsum_broadcasts_in_inference(self):
        self.write(
            """g (float[1,3] a, float[5,3] b) => (int64[1] n) {
               c = Einsum <equation = "ij,ij->i"> (a, b) n = Shape (c) }"""
        )
        self.edit("simplify")
        self.assertEqual(self.results("out.onnx", {"a": noise(1, 3), "b": noise(5, 3)}), [[5]])

    def test_a_wrong_rule_is_seen_in_a_branch_and_beside_large_values(self):
        (self.folder / "r.onnxtxt").write_text(
            "find (x) => (y) { y = Elu (x) } replace (x) => (y) { y = Relu (x) }"
        )
        for text in (
            """g (float[2,600,600] x, int64 k) => (float[2,600,600] y) <int64 rare = {12345}> {
               a = Mul (k, k) c = Equal (a, rare) y = If (c) <
               then_branch = t () => (float[2,600,600] p) { p = Elu (x) },
               else_branch = e () => (float[2,600,600] q) { q = Neg (x) }> }""",
            """g (float[1,2,900,900] x) => (float[1,2,900,900] y) <float[2,1,1] b = {1e6, 0}> {
               p = Elu (x) y = Add (p, b) }""",
        ):
            self.write(text)
            self.assertIn("not verified: the results differ", self.edit("rewrite r.onnxtxt"))

    def test_a_detector_that_finds_nothing_in_noise_is_verified(self):
        self.write(
            """g (float[1,8,H,W] x) => (float[1,8,H,W] y) { c = Conv (x, w) m = Mul (c, k)
               a = Add (m, b) y = Sigmoid (a) }""",
            w=noise(8, 8, 1, 1) / 8,
            k=noise(8, 1, 1),
            b=-16.5,
        )
        self.assert_keeps("simplify", {"x": 30 * noise(1, 8, 4, 4)})
        self.assertIn("Converted", self.edit("precision float16"))

    def test_a_comparison_tries_padded_masks(self):
        text = """g (float[B,T] x, int64[B,T] mask) => (float[B,T] y) <float one = {1}> {
                  f = Cast <to = 1> (mask) hidden = Sub (one, f) s = %s y = Softmax (s) }"""
        self.write(text % "Sub (x, hidden)")
        self.write(text % "Identity (x)", name="bare.onnx")
        run = self.smith(
            "diff", "m.onnx", "bare.onnx", "--run", "--json", status=1, stream="stdout"
        )
        self.assertEqual(json.loads(run)["run"]["verdict"], "different")

    def test_freeze_follows_the_other_inputs_or_asks(self):
        text = """g (float[B,T] x, float[%s] weight) => (float[B,1] y) <int64[1] along = {1}> {
                  a = ReduceSum (x, along) n = ReduceSum (weight, along) y = Div (a, n) }"""
        self.write(text % "B,T")
        self.edit("freeze weight=fill 2")
        x = noise(3, 5)
        expected = self.results("m.onnx", {"x": x, "weight": np.full_like(x, 2)})
        self.assertTrue(agree(self.results("out.onnx", {"x": x}), expected))
        self.write(text % "B,U")
        self.assertIn("axis 1", self.edit("freeze weight=fill 2", status=1))

    def test_preprocess_asks_the_nodes_for_the_channels(self):
        self.write(
            """g (float[N,H,W,C] x) => (float[N,1,H,W] y) {
               t = Transpose <perm = [0, 3, 1, 2]> (x) y = Conv (t, w) }""",
            w=noise(1, 3, 1, 1),
        )
        self.edit("preprocess x --layout nchw")
        x = noise(1, 5, 6, 3)
        moved = {"x": x.transpose(0, 3, 1, 2).copy()}
        self.assertTrue(agree(self.results("out.onnx", moved), self.results("m.onnx", {"x": x})))
        self.write("g (float[N,H,W,C] x) => (float[N,H,W,C] y) { y = Relu (x) }")
        self.assertIn("which axis", self.edit("preprocess x --layout nchw", status=1))

    def test_a_paste_is_converted_for_its_wire_and_its_outputs_have_types(self):
        self.write("g (float[N,3,T] x) => (float[N,3,T] y) { y = Neg (x) }", 12)
        self.write(
            "g (float[4,3] a) => (float[4,3] b) { b = Softmax <axis = 1> (a) }", 13, "s.onnx"
        )
        self.assertNotIn("same results", self.edit("paste s.onnx --after y"))
        x = noise(2, 3, 4)
        expected = np.exp(-x) / np.exp(-x).sum(1, keepdims=True)
        self.assertTrue(agree(self.results("out.onnx", {"x": x}), [expected]))
        (self.folder / "s.onnxtxt").write_text("size = Abs (y)")
        self.edit("paste s.onnxtxt --reads y=y --outputs")
        onnx.checker.check_model(self.folder / "out.onnx", full_check=True)

    def test_set_batch_tells_a_length_for_each_sample_from_a_setting(self):
        self.write(
            """g (float[1] gain, float[1,4] x, float[1] limit) => (float[1,2] y)
               <int64[1] last = {1}, int64[1] two = {2}> { u = Unsqueeze (limit, last)
               m = Min (x, u) s = Mul (m, gain) v, i = TopK (x, two)
               y = GatherElements <axis = 1> (s, i) }"""
        )
        self.assertIn("verified", self.edit("set-batch N"))
        x, limit, gain = noise(3, 4), noise(3), noise(1)
        alone = [
            self.results("m.onnx", {"x": x[[k]], "limit": limit[[k]], "gain": gain})[0]
            for k in range(3)
        ]
        together = self.results("out.onnx", {"x": x, "limit": limit, "gain": gain})
        self.assertTrue(agree(together, [np.concatenate(alone)]))

    def test_float16_keeps_what_cancels_or_underflows(self):
        self.write(
            "g (float[2] x) => (float[2] y) { d = Sub (x, m) s = Mul (d, k) y = Tanh (s) }",
            m=[1013.25, 288.15],
            k=2,
        )
        self.assert_float16_is_near({"x": np.float32([1013.4, 288.0])})
        self.write(
            "g (float[2] x) => (float[2] y) { n = Neg (x) p = Sigmoid (n) y = Log (p) }",
        )
        self.assert_float16_is_near({"x": np.float32([30, -2])})

    def test_float16_is_gauged_on_loud_sound_that_fills_the_window(self):
        self.write(
            """g (float[N,1,T] x) => (float[N,4,S] y) <float one = {1}> {
               c = Conv <strides = [64]> (x, w) p = Mul (c, c) a = Add (p, one) l = Log (a)
               y = Relu (l) }""",
            w=np.sin(np.outer([1, 2, 3, 4], np.arange(400)) / 30)[:, None],
        )
        self.assert_float16_is_near(
            {"x": np.float32(9000 * np.sin(np.arange(900) / 15))[None, None]}
        )

    def test_float16_of_a_written_out_norm_loads_with_the_optimiser(self):
        for opset in (13, 17):
            self.write(
                """g (float[2,8] x) => (float[2,8] y) <float two = {2}, float eps = {1e-12}> {
                   h = MatMul (x, w) m = ReduceMean <axes = [-1]> (h) d = Sub (h, m)
                   p = Pow (d, two) v = ReduceMean <axes = [-1]> (p) e = Add (v, eps) r = Sqrt (e)
                   n = Div (d, r) a = Mul (n, s) o = Add (a, b) y = MatMul (o, w) }""",
                opset,
                w=noise(8, 8),
                s=noise(8),
                b=noise(8),
            )
            feeds = {"x": noise(2, 8)}
            self.assert_keeps("precision float16", feeds, verdict="not verified", slack=0.01)

    def test_a_tiny_bias_is_no_epsilon(self):
        self.write(
            "g (float[2,8] x) => (float[2,8] y) { h = MatMul (x, w) a = Add (h, b) y = Tanh (a) }",
            w=noise(8, 8),
            b=[1e-7],
        )
        self.assertIn("Converted 3 nodes", self.edit("precision float16"))

    def test_check_finds_a_model_that_runs_at_no_size(self):
        self.write(
            """g (float[1,1,H] x) => (float[1,1,K] y) <float[3] scales = {1, 1, 3}> {
               p = MaxPool <kernel_shape = [1], strides = [2]> (x) a = Concat <axis = 2> (p, p)
               b = Resize (p, , scales) [sum] y = Add (a, b) }"""
        )
        self.assertIn("runs at no H", self.smith("check", "m.onnx", status=1, stream="stdout"))


if __name__ == "__main__":
    unittest.main()
