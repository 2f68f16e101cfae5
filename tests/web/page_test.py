"""Uses a model's web page in Chromium, by real clicks and keys."""

import runpy
import subprocess
import tempfile
import unittest
from os import environ
from pathlib import Path

import onnx
from browser import chromium
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

MARKUP = "</script><img src=x onerror=document.title=1>"


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        models = runpy.run_path(str(Path(__file__).parents[1] / "bench/models.py"))
        cls.model = models["transformer"](950, tied=False)
        cls.model.graph.node[-1].name = MARKUP
        onnx.save(cls.model, folder / "m.onnx")
        command = [environ["ONNXSMITH"], "render", "m.onnx", "--caption", MARKUP, "-o", "m.html"]
        subprocess.run(command, cwd=folder, check=True)
        cls.address = (folder / "m.html").as_uri()
        cls.browser = cls.enterClassContext(chromium())

    def setUp(self):
        self.browser.get(self.address)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def click_card(self, title):
        cards = self.browser.find_elements(By.CSS_SELECTOR, "main [data-box]")
        next(card for card in cards if card.text.startswith(title)).click()

    def test_groups_open_and_back_leads_out(self):
        for title in ("layers ×", "layers.2", "self_attn", "k_proj"):
            self.click_card(title)
        self.assertIn("/model/decoder/layers.2/self_attn/k_proj/MatMul", self.find("#node").text)
        self.browser.back()
        WebDriverWait(self.browser, 10).until(
            lambda _: self.find("#path").text.endswith("layers.2")
        )

    def test_a_search_leads_to_a_node_and_its_parameters(self):
        softmax = [node for node in self.model.graph.node if node.op_type == "Softmax"][3]
        self.find("#search").send_keys(softmax.name.upper(), Keys.ENTER)
        self.assertEqual(self.find("#results p").text, "1 node")
        self.assertIn("Softmax", self.find("main .selected").text)
        rows = self.find("#node").text.splitlines()
        self.assertEqual(rows[:4], ["Softmax", softmax.name, "axis", str(softmax.attribute[0].i)])
        self.assertRegex(rows[-1], r"^float32\[.+\]$")

    def test_every_node_can_be_shown(self):
        script = """return [...nodes.keys()].filter((index) => {
            showNode(index);
            return document.querySelectorAll("main .selected").length === 1;
        }).length"""
        count = sum(node.op_type != "Constant" for node in self.model.graph.node)
        self.assertGreaterEqual(self.browser.execute_script(script), count)

    def test_a_models_text_stays_text_and_the_fonts_load(self):
        self.assertIn(MARKUP, self.find("main").text.replace("\n", " "))
        self.find("#search").send_keys("onerror", Keys.ENTER)
        self.assertIn(MARKUP, self.find("#node").text)
        self.assertEqual(self.browser.find_elements(By.TAG_NAME, "img"), [])
        self.assertEqual(self.browser.title, "m.onnx")
        script = "return document.fonts.ready.then((all) => [...all].map((font) => font.status))"
        self.assertEqual(self.browser.execute_script(script), ["loaded", "loaded"])


if __name__ == "__main__":
    unittest.main()
