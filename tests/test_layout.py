"""The layers are checked by import-linter; this checks the files within them."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_circle_of_imports_even_within_functions():
    files = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): path
        for path in ROOT.glob("geohazard/**/*.py")
    }
    graph = {
        module: files.keys()
        & {
            name
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.ImportFrom)
            for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        }
        for module, path in files.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(files)
