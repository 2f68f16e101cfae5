"""Runs what the manual says to run, and follows its links."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from example import write_example

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAM = Path(os.environ["ONNXSMITH"])
ENVIRONMENT = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def shell(line, folder):
    return subprocess.run(
        ["bash", "-c", line], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )


class ManualTest(unittest.TestCase):
    def fresh_folder(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write_example(folder / "model.onnx")
        return folder

    def test_the_commands_of_each_page_work_in_order(self):
        count = 0
        for page in PAGES:
            folder = self.fresh_folder()
            for name in ("rule", "snippet"):
                (folder / f"{name}.onnxtxt").write_text("".join(blocks(page, "onnxtxt")))
            for line in "".join(blocks(page, "sh")).splitlines():
                if line.startswith("onnxsmith "):
                    done = shell(line, folder)
                    status = 1 if line.startswith("onnxsmith diff") else 0
                    self.assertEqual(done.returncode, status, f"{page.name}: {line}\n{done.stderr}")
                    count += 1
        self.assertGreater(count, 25)

    def test_the_recipe_applies(self):
        folder = self.fresh_folder()
        (recipe,) = blocks(ROOT / "docs/recipes.md", "textproto")
        (folder / "recipe").write_text(recipe)
        done = shell("onnxsmith apply model.onnx recipe -o out.onnx", folder)
        self.assertIn("pixels", done.stdout, done.stderr)

    def test_the_target_is_read(self):
        folder = self.fresh_folder()
        (target,) = blocks(ROOT / "docs/targets.md", "textproto")
        (folder / "target").write_text(target)
        done = shell("onnxsmith check model.onnx --target target", folder)
        self.assertIn("My NPU does not run Conv for float32", done.stdout, done.stderr)

    def test_links_and_pictures_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
            for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / (path or page.name)
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                    anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                    self.assertIn(anchor, anchors, page.name)

    def completions(self, *words):
        script = f"source packaging/onnxsmith.bash; COMP_WORDS=(onnxsmith {' '.join(words)})"
        call = f'COMP_CWORD={len(words)}; _onnxsmith; echo "${{COMPREPLY[@]}}"'
        return shell(f"{script}; {call}", ROOT).stdout.split()

    def test_the_reference_has_every_command_and_option_that_the_shell_completes(self):
        manual = "".join(page.read_text() for page in PAGES)
        reference = (ROOT / "docs/command-line.md").read_text()
        self.assertEqual(self.completions("set-b"), ["set-batch"])
        self.assertIn("--bypass", self.completions("remove", "--b"))
        for command in self.completions("''"):
            self.assertIn(f"`{command} ", reference)
            for option in set(self.completions(command, "--")) - {"--output-file"}:
                self.assertIn(option, manual, command)


if __name__ == "__main__":
    unittest.main()
