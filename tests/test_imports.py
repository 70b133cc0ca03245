"""Imports run one way, and the heavy libraries load only when they are needed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import clustrd_py

PACKAGE = Path(clustrd_py.__file__).parent
# A package may import those of earlier layers.
LAYERS = [
    ["rbase"],
    ["errors", "blas", "lazy", "labels"],
    ["differences", "arguments", "columns", "tables", "fields"],
    ["alignment", "display", "parallel"],
    ["cluster", "pls"],
    ["rfiles"],
    ["datasets"],
    ["plots", "estimators"],
    ["parity", "rpy2"],
]
LAYER_OF = {name: level for level, names in enumerate(LAYERS) for name in names}


def imports(path):
    """The packages of ours that a file imports, and whether it does so on loading."""
    tree = ast.parse(path.read_text("utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                name = (prefix + alias.name).removeprefix("clustrd_py.").partition(".")[0]
                if name in LAYER_OF:
                    yield name, node in tree.body


def test_imports_run_one_way():
    wrong = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in PACKAGE.rglob("*.py")
        if (own := path.relative_to(PACKAGE).parts[0].removesuffix(".py")) != "__init__"
        for name, on_loading in imports(path)
        if name != own and LAYER_OF[name] >= LAYER_OF[own] and (on_loading or name != "plots")
    ]
    assert wrong == []


@pytest.mark.parametrize("module", ["clustrd_py", "clustrd_py.pls"])
def test_heavy_libraries_wait(module):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "pandas" in loaded
    heavy = {"numba", "scipy", "xarray", "matplotlib", "sklearn", "rdata", "pooch", "rpy2"}
    assert not loaded & {*heavy, "narwhals", "polars"}
