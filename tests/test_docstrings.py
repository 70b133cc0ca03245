"""Each public function explains its arguments and its result, with an example that runs."""

import doctest
import importlib
import inspect
import re
import shutil
from pathlib import Path

import pytest
from matplotlib import pyplot

import clustrd_py
import parity
from clustrd_py import datasets, estimators, evaluation, latent, pls, rfiles, tandem

ROOT = Path(__file__).parents[1]
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("clustrd_py", "parity")
    for path in sorted((ROOT / package).rglob("*.py"))
    if ">>> " in path.read_text("utf-8") and path.name != "signature.py"  # which has a template
]
NEED_R = ("parity.compare(", "parity.trace(")


def public():
    """Functions, classes and methods by name. What scikit-learn gives is its own to explain."""
    found = {}
    for package in (
        clustrd_py,
        pls,
        tandem,
        latent,
        evaluation,
        datasets,
        estimators,
        rfiles,
        parity,
    ):
        for name in package.__all__:
            thing = getattr(package, name)
            if callable(thing):
                found[thing] = name
            for key, method in inspect.getmembers(thing, inspect.isroutine):
                is_ours = str(getattr(method, "__module__", "")).startswith(
                    ("clustrd_py", "parity")
                )
                if inspect.isclass(thing) and is_ours and not key.startswith("_"):
                    found.setdefault(getattr(method, "__func__", method), f"{name}.{key}")
    return {name: thing for thing, name in found.items()}


PUBLIC = public()
# Users read the fields of these classes. Only the package calls these methods.
INTERNAL = re.compile(r"(Recipe|TrainingData)\..*|Segments\.(of|leave_one_out)|.*\.placeholder")
FUNCTIONS = [
    name
    for name, thing in PUBLIC.items()
    if inspect.isfunction(thing) and not INTERNAL.fullmatch(name)
]


def faults(function):
    text, signature = inspect.getdoc(function) or "", inspect.signature(function)
    explained = re.findall(r"^ {4}([\w*, ]+?)(?: \(.*\))?: ", text, re.M)
    names = {name.strip("* ") for line in explained for name in line.split(",")}
    yield from (name for name in signature.parameters if name not in {*names, "self", "cls"})
    if signature.return_annotation not in (None, "None") and "Returns:" not in text:
        yield "Returns"
    if ">>> " not in text:
        yield "Example"


def test_every_public_function_is_explained():
    assert len(FUNCTIONS) > 100
    assert {name: found for name in FUNCTIONS if (found := list(faults(PUBLIC[name])))} == {}


def test_no_public_docstring_leans_on_an_id_of_the_register():
    texts = {name: inspect.getdoc(thing) for name, thing in PUBLIC.items()}
    assert [
        name for name, text in texts.items() if re.search(r"\b[CPFLES]\d+\b", text.split(">>>")[0])
    ] == []


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.needs_r("pls")] if needs else [])
        for name in WITH_EXAMPLES
        for source in [inspect.getsource(importlib.import_module(name))]
        for needs in [any(call in source for call in NEED_R)]
    ],
)
def test_the_examples_run(name, tmp_path, monkeypatch):
    pyplot.switch_backend("agg")
    shutil.copy(ROOT / "tests" / "audit" / "files" / "rkm.rds", tmp_path / "segments.rds")
    shutil.copy(ROOT / "tests" / "caret" / "files" / "whole.rds", tmp_path / "caret.rds")
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(importlib.import_module(name))
    pyplot.close("all")
    assert outcome.attempted
    assert not outcome.failed
