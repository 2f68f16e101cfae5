"""Builds the relocatable archive, and prints its path: python package.py BUILD PREFIX FOLDER.

PREFIX is the conda environment that the program was built in. Its libraries find one another by
relative paths, so they work as they are in a tree of the same shape.
"""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

PLUGINS = [
    "iconengines/libqsvgicon.so",
    "imageformats/libqjpeg.so",
    "imageformats/libqsvg.so",
    "imageformats/libqtiff.so",
    "imageformats/libqwebp.so",
    "platforminputcontexts/lib[ci]*.so",
    "platforms/libqoffscreen.so",
    "platforms/libqwayland.so",
    "platforms/libqxcb.so",
    "platformthemes/libqxdgdesktopportal.so",
    "wayland-decoration-client/*.so",
    "wayland-shell-integration/libxdg-shell.so",
]
FONTS = [
    "IBMPlexSans-Regular.*",
    "IBMPlexSans-SemiBold.*",
    "SourceCodePro-Regular.*",
]
# Their code is compiled into the programs.
HEADER_ONLY = ["cli11"]
LICENSED_WITH = {"libfreetype6": "freetype"}


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def matching(folder: Path, patterns: list[str]) -> list[Path]:
    found = {pattern: sorted(folder.rglob(pattern)) for pattern in patterns}
    if missing := [pattern for pattern, paths in found.items() if not paths]:
        sys.exit(f"{folder} has no {', '.join(missing)}")
    return [path for paths in found.values() for path in paths]


def libraries_of(binaries: list[Path], prefix: Path) -> set[Path]:
    """Those of the prefix; the rest is the C library, which has to be the system's own."""
    listing = output_of("ldd", *binaries)
    if missing := re.findall(r"(\S+) => not found", listing):
        sys.exit(f"these are nowhere: {', '.join(missing)}")
    paths = re.findall(r"=> (.+) \(0x", listing)
    ours = {prefix / "lib" / Path(path).name for path in paths if path.startswith(str(prefix))}
    others = {Path(path).name for path in paths} - {path.name for path in ours}
    if strays := [
        name for name in others if not re.match(r"lib(c|m|dl|rt|pthread|resolv)\.", name)
    ]:
        sys.exit(f"these would be taken from the system: {', '.join(strays)}")
    return ours


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target)


def add_licences(bundled: list[Path], prefix: Path, folder: Path) -> None:
    names = {str(path.resolve().relative_to(prefix.resolve())) for path in bundled}
    records = map(json.loads, map(Path.read_text, sorted((prefix / "conda-meta").glob("*.json"))))
    packages = {package["name"]: package for package in records}
    index = []
    for name, package in packages.items():
        if names.isdisjoint(package["files"]) and name not in HEADER_ONLY:
            continue
        index.append(f"{name} {package['version']}: {package['license']}\n")
        texts = Path(packages[LICENSED_WITH.get(name, name)]["link"]["source"]) / "info/licenses"
        # GCC's libraries install their exception; the GPL's own text comes with Qt Charts.
        installed = [path for path in package["files"] if path.startswith("share/licenses/")]
        if texts.is_dir():
            shutil.copytree(texts, folder / name)
        elif not installed:
            sys.exit(f"the licence of {name} has left the package cache; delete {prefix} and retry")
        for path in installed:
            copy(prefix / path, folder / name / Path(path).name)
    heading = "These conda-forge packages are bundled. Their recipes there lead to the sources.\n"
    heading += "ONNX Runtime is Microsoft's own build, from its Python package.\n\n"
    (folder / "README.txt").write_text(heading + "".join(index))


def main(build: Path, prefix: Path, folder: Path) -> None:
    version = output_of(build / "bin/onnxsmith", "--version").split()[1]
    tree = folder / f"onnxsmith-{version}-linux-x86_64"
    shutil.rmtree(folder, ignore_errors=True)
    output_of("cmake", "--install", build, "--prefix", tree, "--strip")
    programs = sorted((tree / "bin").iterdir())
    plugins = matching(prefix / "lib/qt6/plugins", PLUGINS)
    libraries = sorted(libraries_of(programs + plugins, prefix))
    fonts = matching(prefix / "fonts", FONTS)
    for path in plugins + libraries:
        copy(path, tree / path.relative_to(prefix))
    for path in fonts:
        copy(path, tree / "share/onnxsmith/fonts" / path.name)
    copy(Path(__file__).with_name("fonts.conf"), tree / "share/onnxsmith/fonts.conf")
    output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", *programs)
    (tree / "bin/qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = lib/qt6/plugins\n")
    add_licences(plugins + libraries + fonts, prefix, tree / "share/licenses")

    archive = folder / f"{tree.name}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=6) as file:
        file.add(
            tree,
            tree.name,
            filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False),
        )
    print(archive)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
