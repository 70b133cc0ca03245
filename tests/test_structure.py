"""The shape of the source: imports run one way, and a class's name says which class it is."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# A part of a package may import those of earlier layers.
LAYERS = {
    "clustrd_py": [
        ["errors", "remedies"],
        ["rbase"],
        ["blas", "lazy", "labels"],
        ["differences", "arguments", "columns", "tables", "fields"],
        ["alignment", "display", "parallel", "releases"],
        ["cluster", "pls"],
        ["tandem", "latent", "fuzzy"],
        ["evaluation"],
        ["rfiles"],
        ["datasets"],
        ["plots", "estimators"],
    ],
    "parity": [
        ["references", "errors"],
        ["comparing"],
        ["calls", "reports"],
        ["oracles", "extend", "strategies"],
        ["judging"],
        ["suite"],
        ["tracing", "auditing"],
        ["checks"],
        ["commands"],
        ["cli"],
        ["__main__"],
    ],
}
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for package in LAYERS
    for path in (ROOT / package).rglob("*.py")
}


def imports(node, in_function=False):
    """Our modules that this code imports as it runs, but for the plots that a method draws."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            home = getattr(node, "module", alias.name)
            name = f"{home}.{alias.name}" if f"{home}.{alias.name}" in TREES else home
            if name in TREES and not (in_function and name.startswith("clustrd_py.plots")):
                yield name
    for child in ast.iter_child_nodes(node):
        yield from imports(child, in_function or isinstance(node, ast.FunctionDef))


def test_no_modules_import_each_other():
    graph = {name: set(imports(tree)) for name, tree in TREES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES)


@pytest.mark.parametrize("package", LAYERS)
def test_imports_run_down_the_layers(package):
    layer_of = {part: level for level, parts in enumerate(LAYERS[package]) for part in parts}
    wrong = [
        f"{name} imports {other}"
        for name, tree in TREES.items()
        for other in imports(tree)
        if name.startswith(f"{package}.") and other.startswith(f"{package}.")
        if (own := name.split(".")[1]) != (used := other.split(".")[1])
        if layer_of[used] >= layer_of[own]
    ]
    assert wrong == []


def test_the_port_does_not_import_the_harness():
    ports = (tree for name, tree in TREES.items() if name.startswith("clustrd_py"))
    assert {name.partition(".")[0] for tree in ports for name in imports(tree)} == {"clustrd_py"}


def test_the_harness_has_few_loose_modules():
    assert len(list((ROOT / "parity").glob("*.py"))) <= 10


def test_no_two_classes_share_a_name():
    nodes = (node for tree in TREES.values() for node in ast.walk(tree))
    counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    # Release 0.1.0 exports both rfiles.Call, which is R's code, and parity.extend.Call.
    assert {name: count for name, count in counts.items() if count > 1} == {"Call": 2}
