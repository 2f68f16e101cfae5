"""Fails if folders of core or of ui include one another in a cycle: python layers.py ROOT."""

import graphlib
import itertools
import re
import sys
from collections import defaultdict
from pathlib import Path


def includes_between_folders(root: Path) -> dict[str, dict[str, str]]:
    """For each folder, the other folders that it includes, each with one file that does."""
    edges: dict[str, dict[str, str]] = defaultdict(dict)
    for path in sorted([*root.glob("core/*/**/*.*"), *root.glob("ui/*/**/*.*")]):
        source = path.relative_to(root)
        folder = "/".join(source.parts[:2])
        for other, header in re.findall(r'^#include "(\w+/\w+)/(.*)"', path.read_text(), re.M):
            if other != folder:
                edges[folder].setdefault(other, f"{source} includes {other}/{header}")
    return edges


def main(root: Path) -> None:
    edges = includes_between_folders(root)
    try:
        graphlib.TopologicalSorter(edges).prepare()
    except graphlib.CycleError as error:
        causes = [edges[user][used] for used, user in itertools.pairwise(error.args[1])]
        sys.exit("\n  ".join(["folders form a cycle:", *causes]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
