"""Prints the share of lines that the tests reached, by folder: python coverage.py ROOT BUILD."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

Lines = dict[tuple[Path, int], bool]


def reached_lines(root: Path, build: Path) -> Lines:
    """A line counts as reached if any program, and any instance of a template, has run it."""
    lines: Lines = defaultdict(bool)
    for notes in build.rglob("*.gcno"):
        command = ["x86_64-conda-linux-gnu-gcov", "--json-format", "--stdout", notes]
        report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        for file in report["files"]:
            path = Path(os.path.relpath(build / file["file"], root))
            if path.parts[0] in ("app", "core", "ui"):
                for line in file["lines"]:
                    lines[path, line["line_number"]] |= line["count"] > 0
    return lines


def main(root: Path, build: Path) -> None:
    folders: dict[Path, list[bool]] = defaultdict(list)
    for (path, _), is_reached in reached_lines(root, build).items():
        for folder in path.parents[:-1]:
            folders[folder].append(is_reached)
    for folder, lines in sorted(folders.items()):
        print(f"{sum(lines) / len(lines):7.1%} of {len(lines):6,} lines  {folder}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
