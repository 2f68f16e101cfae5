"""Holds the includes to the order of the layers in docs/architecture.md: python layers.py ROOT."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The row of a layer in the drawing, and the place of a folder in that row. A layer's own files
# have no place: they may use its folders, and be used by them.
Place = tuple[int, int | None]


def drawn_places(root: Path) -> dict[str, Place]:
    page = (root / "docs/architecture.md").read_text()
    drawing = page.split("## Layers")[1].split("```")[1].removeprefix("text\n")
    places: dict[str, Place] = {}
    for row, line in enumerate(re.split(r"\n(?=\S)", drawing)):
        layer, *folders = line.split()
        places[layer] = (row, None)
        places |= {f"{layer}/{name}": (row, place) for place, name in enumerate(folders)}
    return places


def place_of(file: Path, places: dict[str, Place]) -> Place | None:
    for folder in file.parents:
        place = places.get(folder.as_posix())
        if place is not None and (place[1] is not None or folder == file.parent):
            return place
    return None


def comes_before(used: Place, user: Place) -> bool:
    if used[0] != user[0]:
        return used[0] < user[0]
    return used[1] is not None and user[1] is not None and used[1] < user[1]


def violations(root: Path) -> Iterator[str]:
    places = drawn_places(root)
    yield from (
        f"{name} is drawn, but is no folder" for name in places if not (root / name).is_dir()
    )
    for path in sorted(file for top in ("app", "ui", "core") for file in (root / top).rglob("*")):
        if path.suffix not in (".h", ".cpp"):
            continue
        source = path.relative_to(root)
        user = place_of(source, places)
        if user is None:
            yield f"{source} is in a folder that the drawing lacks"
            continue
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
            used = place_of(Path(header), places)
            if used is not None and comes_before(used, user):
                yield f"{source} includes {header}, which is drawn before it"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
