"""Folders depend one way, as the table in docs/architecture.md has them."""

import re

from conftest import ROOT

SOURCE = ROOT / "src"
PAGE = (ROOT / "docs/architecture.md").read_text()
ROWS = [re.findall(r"`src/(\w+)`", cell) for cell in re.findall(r"^\| (`src/[^|]*)", PAGE, re.M)]
DEPTHS = {folder: depth for depth, row in enumerate(ROWS) for folder in row}


def test_the_table_has_every_folder():
    assert sorted(DEPTHS) == sorted(folder.name for folder in SOURCE.iterdir())


def test_a_folder_uses_only_those_below_it():
    upward = [
        f"{path.relative_to(SOURCE)} includes {used}/"
        for folder, depth in DEPTHS.items()
        for path in (SOURCE / folder).rglob("*.[ch]*")
        for used in re.findall(r'#include "(\w+)/', path.read_text())
        if used not in (folder, "weir") and DEPTHS[used] <= depth
    ]
    assert upward == []


def test_the_paths_that_the_page_names_exist():
    paths = re.findall(r"`(\w+/[\w./-]+)`", PAGE)
    assert len(paths) > 40
    assert [
        path for path in paths if not ((ROOT / path).exists() or (SOURCE / path).exists())
    ] == []
