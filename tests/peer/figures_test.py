"""Reads the figures that `render` writes with Python's own XML parser, and measures them."""

import base64
import re
import runpy
import struct
import subprocess
import tempfile
import unittest
from itertools import combinations, pairwise
from os import environ
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
from onnx import helper, numpy_helper, parser

MODELS = runpy.run_path(str(Path(__file__).parents[1] / "bench/models.py"))
LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"
LAYER = ["--select", "name:*/layers.1/*", "--expand", "modules"]


def pyramid():
    """A network with no names, which halves its resolution three times."""
    nodes, weights, value, channels = [], [], "x", 3
    for width in (8, 16, 32):
        for place in range(6):
            name = f"v{len(nodes)}"
            shapes = {"w": (width, channels, 3, 3), "s": (width,)}
            for suffix, shape in shapes.items():
                weights.append(numpy_helper.from_array(np.ones(shape, "f"), name + suffix))
            stride = [2, 2] if place == 0 else [1, 1]
            nodes += [
                helper.make_node(
                    "Conv", [value, name + "w"], [name + "c"], pads=[1] * 4, strides=stride
                ),
                helper.make_node(
                    "BatchNormalization", [name + "c", *[name + "s"] * 4], [name + "b"]
                ),
                helper.make_node("Relu", [name + "b"], [name]),
            ]
            value, channels = name, width
    ends = [
        helper.make_tensor_value_info(*end)
        for end in (("x", 1, [1, 3, 64, 64]), (value, 1, [1, 32, 8, 8]))
    ]
    graph = helper.make_graph(nodes, "g", ends[:1], ends[1:], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def labels(root):
    return [text.text for text in root.iterfind(".//{*}text")]


def cards(root):
    return {g.get("data-name"): g for g in root.iterfind(".//{*}g[@data-name]")}


def box_of(element):
    x, y, width, height = (float(element.get(key)) for key in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def points_of(path):
    """A point for every pixel or so, of lines and Bézier curves."""
    last = None
    for command, text in re.findall(r"([MLCQ])([^MLCQ]+)", path):
        given = np.array(text.split(), float).reshape(-1, 2)
        if command != "M":
            rows = np.vstack([last, given])[None]
            t = np.linspace(0, 1, 2 + int(np.abs(given[-1] - last).sum()))[:, None, None]
            while rows.shape[1] > 1:
                rows = rows[:, :-1] * (1 - t) + rows[:, 1:] * t
            yield from rows[:, 0]
        last = given[-1]


def wires(root):
    groups = root.iterfind(".//{*}g[@data-value]")
    return {g.get("data-value"): [path.get("d") for path in g.iterfind("{*}path")] for g in groups}


class FiguresTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        onnx.save(MODELS["transformer"](950, tied=False), cls.folder / "decoder.onnx")
        onnx.save(pyramid(), cls.folder / "pyramid.onnx")

    def render(self, model, *options, status=0, output="f.svg"):
        if "=>" in str(model):
            header = '<ir_version: 8, opset_import: ["" : 17]>'
            onnx.save(parser.parse_model(header + model), self.folder / "m.onnx")
            model = "m.onnx"
        command = [environ["ONNXSMITH"], "render", model, *options, "-o", output]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def svg(self, model, *options):
        self.assertEqual(self.render(model, *options), "")
        return ElementTree.parse(self.folder / "f.svg").getroot()

    def assert_is_clean(self, root):
        boxes = [box_of(card.findall("{*}rect")[-1]) for card in root.iterfind("{*}g[@data-name]")]
        boxes += [box_of(rect) for rect in root.iterfind("{*}g[@data-remark='note']/{*}rect")]
        # No letter of the fonts is much narrower than this, on average.
        for text in root.findall("{*}text") + root.findall("{*}g[@data-frame]/{*}text"):
            x, y, size = (float(text.get(key)) for key in ("x", "y", "font-size"))
            boxes.append((x, y - 0.7 * size, x + 0.45 * size * len(text.text), y))
        for a, b in combinations(boxes, 2):
            self.assertFalse(a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3], (a, b))
        paths = wires(root)
        self.assertEqual({len(pieces) for pieces in paths.values()}, {1})
        points = np.array([point for (path,) in paths.values() for point in points_of(path)])
        _, _, width, height = map(float, root.get("viewBox").split())
        self.assertTrue((points >= 0).all() and (points <= [width, height]).all())
        for box in boxes:
            inside = (points > np.add(box[:2], 0.2)) & (points < np.subtract(box[2:], 0.2))
            self.assertFalse(inside.all(axis=1).any(), box)
            self.assertTrue(min(box) >= 0 and box[2] <= width and box[3] <= height, box)

    def test_figures_fit_their_page_and_no_line_crosses_a_card_or_a_label(self):
        note = ["--note", "op:Softmax=A note of more than one line, beside its card"]
        subjects = [["decoder.onnx", *LAYER, *note], ["decoder.onnx"], ["pyramid.onnx"]]
        subjects += [
            [LIGHT / f"light_{name}.onnx"] for name in ("resnet50", "inception_v1", "vgg19")
        ]
        for subject in subjects:
            for direction in ("down", "right"):
                with self.subTest(subject=subject, direction=direction):
                    root = self.svg(*subject, "--direction", direction, "--width", "17cm")
                    width, height = float(root.get("width")), float(root.get("height"))
                    self.assertAlmostEqual(width, 17 / 2.54 * 96, delta=0.1)
                    self.assertLessEqual(height, 1.35 * width)
                    self.assertGreaterEqual(10 * width / float(root.get("viewBox").split()[2]), 8)
                    self.assertNotIn("…", "".join(labels(root)))
                    self.assert_is_clean(root)

    def test_a_wrapped_wire_is_unbroken_and_ends_at_its_reader(self):
        body = " ".join(f"v{k + 1} = Relu (v{k})" for k in range(30))
        for direction in ("down", "right"):
            root = self.svg(
                f"g (float[2] v0) => (float[2] y) {{ {body} y = Add (v30, v3) }}",
                "--width",
                "5in",
                "--direction",
                direction,
            )
            self.assert_is_clean(root)
            self.assertIn("Q", wires(root)["v3"][0])
            for value, reader in pairwise(f"v{k}" for k in range(4, 31)):
                (path,) = wires(root)[value]
                self.assertEqual(path.count("M"), 1)
                left, top, right, bottom = box_of(cards(root)[reader].find("{*}rect"))
                x, y = list(points_of(path))[-1]
                self.assertTrue(left - 6 < x < right and top - 6 < y < bottom)

    def test_what_cannot_fit_is_drawn_and_said(self):
        said = self.render("decoder.onnx", "--expand", "all", "--width", "3in")
        self.assertIn("more than a page of 7.6 cm", said)

    def test_a_transformer_is_explained(self):
        shown = labels(self.svg("decoder.onnx", "--width", "17cm"))
        self.assertRegex(shown[-1], r"^\d+ layers, \d+ heads, width \d+$")
        self.assertEqual(
            [shown.count(word) for word in ("q_proj", "Attention", "Q", "K", "V")], [1] * 5
        )
        self.assertIn(shown[-1].split(", ")[1], shown)
        self.assertIn("from layers.0", labels(self.svg("decoder.onnx", *LAYER)))

    def test_a_network_without_names_gets_stages_and_units(self):
        shown = labels(self.svg("pyramid.onnx", "--width", "17cm"))
        stages = [label for label in shown if label.startswith("Stage")]
        self.assertEqual(
            stages, ["Stage 1 · 8 ch · /2", "Stage 2 · 16 ch · /4", "Stage 3 · 32 ch · /8"]
        )
        self.assertEqual(" ".join(shown).count("Conv 3×3 /2 + BN + ReLU"), 3)
        shapes = [label for label in shown if label.startswith("1×")]
        self.assertCountEqual(shapes, ["1×3×64×64", "1×8×32×32", "1×16×16×16", "1×32×8×8"])
        macs = [32**2 * 8 * (3 + 5 * 8), 16**2 * 16 * (8 + 5 * 16), 8**2 * 32 * (16 + 5 * 32)]
        shares = re.findall(r"(\d+)% MACs", " ".join(labels(self.svg("pyramid.onnx"))))
        self.assertEqual(shares, [f"{100 * count / sum(macs):.0f}" for count in macs])

    def test_resnet_has_the_stages_of_its_paper(self):
        shown = labels(self.svg(LIGHT / "light_resnet50.onnx"))
        found = [label.split(" · ", 1)[1] for label in shown if label.startswith("Stage")]
        expected = ["256 ch · /4", "512 ch · /8", "1024 ch · /16", "2048 ch · /32"]
        self.assertEqual(found, expected)

    def test_a_run_is_drawn_once_only_if_no_wire_is_lost(self):
        def drawn(last="n4", extra="x", *options):
            body = " ".join(
                f'["/layers.{k}/a"] a{k} = Add (n{k}, {extra if k == 2 else "x"}) '
                f'["/layers.{k}/n"] n{k + 1} = Neg (a{k})'
                for k in range(4)
            )
            ends = "(float[2] x, float[2] late) => (float[2] y)"
            tail = f'["/Mul"] y = Mul (a3, {last})'
            model = f'g {ends} {{ ["/Abs"] n0 = Abs (x) {body} {tail} }}'
            return self.svg(model, "--expand", "modules", "--repeats-once", *options)

        self.assertEqual(set(wires(drawn())), {"x", "n0", "a0", "n1", "y"})
        self.assertIn("late", wires(drawn(extra="late")))
        self.assertIn("n2", wires(drawn(last="n2")))
        self.assertIn("/layers.2/n", cards(drawn("n4", "x", "--highlight", "/layers.2/n")))

    def test_a_change_in_a_later_layer_is_drawn(self):
        changed = onnx.load(self.folder / "decoder.onnx")
        [node for node in changed.graph.node if node.op_type == "Softmax"][3].attribute[0].i = 3
        onnx.save(changed, self.folder / "changed.onnx")
        self.render("changed.onnx", "--diff", "decoder.onnx", "--width", "17cm")
        self.assertIn("→ 3", (self.folder / "f.svg").read_text())

    def test_wires_pass_through_what_is_hidden(self):
        model = """g (float[2] x) => (float[2] y) {
            a = Relu (x) b = Neg (x) [sum] c = Add (a, b) y = Abs (c) }"""
        root = self.svg(model, "--hide", "sum")
        self.assertEqual(set(cards(root)), {"x", "a", "b", "y"})
        self.assertEqual(set(wires(root)), {"x", "a", "b", "y"})

    def test_a_group_counts_the_weights_in_bodies_which_open_in_place(self):
        model = """g (float[9] x, int64 n) => (float[9] y) { ["/m/a"] a = Relu (x)
            ["/m/loop"] b = Loop (n, , a) <body = b (int64 i, bool c, float[9] s)
                => (bool d, float[9] t) <float[9] w = {1, 2, 3, 4, 5, 6, 7, 8, 9}> {
                d = Identity (c) t = Mul (s, w) }> ["/Neg"] y = Neg (b) }"""
        self.assertIn("2 ops · 9 weights", labels(self.svg(model, "--expand", "none")))
        root = self.svg(model, "--open-bodies", "op:Loop", "--expand", "modules")
        self.assertLessEqual({"body", "Each step", "Mul", "Loop"}, set(labels(root)))
        self.assertLessEqual({"a", "s", "t", "b"}, set(wires(root)))

    def test_a_saved_figure_gives_the_same_bytes_and_names_what_is_gone(self):
        model = """g (float[2] x) => (float[2] y) {
            [one] a = Relu (x) [two] b = Neg (a) [three] y = Softmax <axis = 0> (b) }"""
        options = [
            "--label",
            "attr:axis=0=a=b",
            "--label",
            "x=Größe <&>",
            "--color",
            "one=teal",
            "--group",
            "name:???=Pair",
            "--highlight",
            "two",
        ]
        first = self.svg(model, *options, "--color-by", "type", "--save-figure", "a.figure")
        self.assertLessEqual({"a=b", "Größe <&>", "Activation"}, set(labels(first)))
        self.assertEqual(
            ElementTree.tostring(first),
            ElementTree.tostring(self.svg(model, "--figure", "a.figure")),
        )
        said = self.render(
            model.replace("one", "eins").replace("two", "zwei"), "--figure", "a.figure", status=1
        )
        self.assertTrue('"one"' in said and '"two"' in said, said)

    def test_a_mark_that_could_not_show_is_an_error(self):
        for options in (
            ["--group", "x=G", "--select", "group:G"],
            ["--color", "value:v3w=red"],
            ["--hide", "value:v3"],
            ["--open-bodies", "op:Relu"],
        ):
            self.assertRegex(self.render("pyramid.onnx", *options, status=1), "has no (card|body)")

    def test_a_figure_of_version_1_opens(self):
        root = self.svg("decoder.onnx", "--figure", Path(__file__).with_name("version1.figure"))
        self.assertLessEqual(
            {"Feed forward", "Retrained", "One layer", "Share of MACs"}, set(labels(root))
        )

    def test_a_bad_figure_gets_its_line(self):
        for text, said in {
            'version: 1\ncaption: "a"\ncaptoin: "b"': "line 3",
            'version: 1\n\nwidth: "wide"': "line 3",
            'version: 1\ncolor { nodes: "x" text: "mauve" }': "line 2",
            "version: 2": "later Onnxsmith",
        }.items():
            (self.folder / "bad.figure").write_text(text)
            self.assertIn(said, self.render("pyramid.onnx", "--figure", "bad.figure", status=2))

    def test_a_figure_is_not_saved_over_a_recipe(self):
        (self.folder / "r.txtpb").write_text("version: 1\nedit { prune {} }\n")
        self.assertIn(
            "no figure", self.render("pyramid.onnx", "--save-figure", "r.txtpb", status=2)
        )

    def test_the_embedded_fonts_are_small_and_whole(self):
        fonts = re.findall(r"base64,([^)]*)", self.svg("pyramid.onnx").find("{*}style").text)
        self.assertEqual(len(fonts), 2)
        for font in map(base64.b64decode, fonts):
            (count,) = struct.unpack_from(">H", font, 4)
            tags = {font[12 + 16 * k : 16 + 16 * k] for k in range(count)}
            self.assertLessEqual({b"cmap", b"glyf", b"hmtx", b"OS/2"}, tags)
            self.assertLess(len(font), 12_000)


if __name__ == "__main__":
    unittest.main()
