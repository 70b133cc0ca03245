"""The table of methods is the only place that knows them by name, and the manual's recipe works."""

import ast
import re
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from clustrd_py import ArgumentError, clusmca
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.cluster.methods.clusca import ClusterCA
from clustrd_py.cluster.methods.table import METHODS
from parity.calls.python_side import run_python
from parity.calls.reference_side import Reference
from parity.judging.independent import independent_check
from parity.references.clustrd import methods as references
from parity.suite.families.clustrd.cases import survey
from parity.suite.lookup import resolve

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
BLOCKS = dict(re.findall(r'^```\w+ title="(.*?)"\n(.*?)^```', PAGE, re.M | re.S))
FACTORS = survey(2, 47, 5)


def names_compared(source):
    """The lines on which a method's name is part of a comparison or a pattern."""
    for node in ast.walk(ast.parse(source)):
        by_affix = isinstance(node, ast.Call) and getattr(node.func, "attr", "").endswith("swith")
        if by_affix or isinstance(node, ast.Compare | ast.MatchValue):
            constants = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
            if METHODS.keys() & set(constants):
                yield node.lineno


def test_no_code_compares_a_methods_name():
    for test in [
        'm == "MCAk"',
        'm in ("iFCB", "x")',
        'm.endswith("RKM")',
        'match m:\n case "FKM": 0',
    ]:
        assert list(names_compared(test))
    folders = ["clustrd_py", "parity/auditing", "parity/suite"]
    found = [
        f"{path.relative_to(ROOT)}:{line}"
        for folder in folders
        for path in (ROOT / folder).rglob("*.py")
        for line in names_compared(path.read_text("utf-8"))
    ]
    assert found == []


def test_a_method_without_a_finish_gets_no_others(monkeypatch):
    class Unfinished(CategoricalAnalysis):
        def algorithm(self, design, k, d):
            return ClusterCA(design, k, d)

    monkeypatch.setitem(METHODS, "new", replace(METHODS["iFCB"], name="new", analysis=Unfinished))
    with pytest.raises(TypeError, match=r"abstract .*finish"):
        clusmca(FACTORS, 3, 2, "new", seed=1)


@pytest.mark.parametrize("name", ["RKM", "mixedFKM", "unknown"])
def test_a_function_offers_only_its_own_methods(name):
    with pytest.raises(ArgumentError, match="method must be one of 'clusCA', "):
        clusmca(FACTORS, 3, 2, name)


def with_the_pages_change(module):
    """The names of a module, after the page's diff. Its context must be in the file as it is."""
    path = module.replace(".", "/") + ".py"
    source = (ROOT / path).read_text("utf-8")
    for hunk in BLOCKS[path].split("@@\n")[1:]:
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    names = {"__name__": import_module(module).__name__}
    exec(compile(source, path, "exec"), names)
    return names


@pytest.fixture
def two_step(monkeypatch):
    """The page's method and its row of the table, for the length of one test."""
    module = ModuleType("clustrd_py.cluster.methods.two_step")
    exec(BLOCKS["clustrd_py/cluster/methods/two_step.py"], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    table = with_the_pages_change("clustrd_py.cluster.methods.table")["METHODS"]
    monkeypatch.setitem(METHODS, "twoStep", table["twoStep"])


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
@pytest.mark.usefixtures("two_step")
def test_the_pages_method_fits_predicts_tunes_and_resamples():
    names = {}
    exec(BLOCKS["Using the new method"], names)
    assert names["tuned"].clusobjbest.method == "twoStep"


@pytest.mark.usefixtures("two_step")
def test_the_pages_case_agrees_with_the_pages_reference(monkeypatch):
    table = with_the_pages_change(references.__name__)["METHODS"]
    monkeypatch.setitem(references.METHODS, "twoStep", table["twoStep"])
    cases = with_the_pages_change("parity.suite.families.clustrd.cases_rules")["cases"]()
    (case,) = (case for case in cases if case.name.endswith("twoStep"))
    for step in resolve(case.call).chain():
        result = independent_check(run_python(step).fields, Reference(step))
        assert result.verdict.passes, result.detail
