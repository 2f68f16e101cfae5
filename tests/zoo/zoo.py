"""Tries the program on trained models: python zoo.py PROGRAM FOLDER [WORD...]."""

import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from models import MODELS, Model
from steps import STEPS, Step
from trial import Crashed, Failure, Trial, Wrong


class Cell(NamedTuple):
    text: str
    failure: Failure | None = None


class Unavailable(Failure):
    label = "unavailable"


class NotExported(Failure):
    label = "not exported"


def choose(words: tuple[str, ...]) -> tuple[list[tuple[Model, str]], list[Step]]:
    """A word is the name of a step, or else a part of the names of models."""
    rows = [(model, form) for model in MODELS for form in model.forms]
    steps = [step for step in STEPS if step.__name__ in words]
    parts = set(words) - {step.__name__ for step in steps}
    if unknown := [part for part in parts if not any(part in form for _, form in rows)]:
        print(f"zoo: no model or step is called {' or '.join(sorted(unknown))}", file=sys.stderr)
        print("  models:", *(form for _, form in rows), file=sys.stderr)
        print("  steps:", *(step.__name__ for step in STEPS), file=sys.stderr)
        sys.exit(2)
    chosen = [(model, form) for model, form in rows if any(part in form for part in parts)]
    return chosen or rows, steps or STEPS


def file_of(model: Model, form: str, cache: Path) -> Path:
    """Makes the model's folder if need be. It gets its name only when it is complete."""
    folder = cache / model.name
    if not folder.exists():
        print(f"zoo: making {folder} (once)", file=sys.stderr)
        draft, log = cache / f"{model.name}.part", cache / f"{model.name}.log"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        command = [sys.executable, "-Bu", Path(__file__).with_name("models.py"), model.name, draft]
        settings = os.environ | {"HF_HUB_CACHE": str(cache / "downloads")}
        with log.open("w") as output:
            maker = subprocess.run(command, stdout=output, stderr=output, env=settings)
        if maker.returncode != 0:
            shutil.rmtree(draft)
            raise Unavailable("\n".join([*log.read_text().splitlines()[-1:], f"See {log}"]))
        draft.rename(folder)
    if (note := folder / f"{form}.failed").exists():
        raise NotExported(note.read_text())
    return folder / f"{form}.onnx"


def try_step(step: Step, trial: Trial) -> Cell:
    trial.scratch.mkdir()
    trial.seconds = 0
    try:
        cell = Cell(step(trial))
    except Failure as failure:
        cell = Cell(failure.label, failure.with_traceback(None))
    except Exception as error:  # A file that cannot be read must not cost the rest of the table.
        cell = Cell(Wrong.label, Wrong(f"judging it raised {type(error).__name__}: {error}"))
    shutil.rmtree(trial.scratch)
    return Cell(f"{cell.text} ({trial.seconds:.1f} s)", cell.failure)


def row_of(model: Model, form: str, steps: list[Step], program: Path, cache: Path) -> list[Cell]:
    try:
        file = file_of(model, form, cache)
    except Failure as failure:
        return [Cell(failure.label, failure)] + [Cell("")] * (len(steps) - 1)
    print(f"zoo: trying {form}", file=sys.stderr)
    # Results are large, and the system's temporary folder may lie in memory.
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        trial = Trial(program, file, model.measure, Path(folder) / "step")
        return [try_step(step, trial) for step in steps]


def table_lines(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        yield f"| {' | '.join(map(str.ljust, row, widths))} |"


def main(program: str, cache: str, *words: str) -> int:
    chosen, steps = choose(words)
    if not (found := shutil.which(program)):
        print(f"zoo: {program} is no program", file=sys.stderr)
        return 2
    table = [["Model", "Measure", *(step.__name__ for step in steps)]]
    failures: list[tuple[str, Failure]] = []
    for model, form in chosen:
        cells = row_of(model, form, steps, Path(found).absolute(), Path(cache))
        table.append([form, model.measure.name, *(cell.text for cell in cells)])
        for step, (_, failure) in zip(steps, cells, strict=True):
            if failure:
                is_of_row = isinstance(failure, Unavailable | NotExported)
                failures.append((form if is_of_row else f"{form} {step.__name__}", failure))
    print(*table_lines(table), sep="\n")
    for place, failure in failures:
        reason = "\n".join(str(failure).strip().splitlines()[:8])
        print(f"\n{place}: {failure.label}\n{textwrap.indent(reason, '    ')}")
    if any(isinstance(failure, Wrong | Crashed) for _, failure in failures):
        return 1
    return 2 if any(isinstance(failure, Unavailable) for _, failure in failures) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
