"""The references share no code with the port, and agree with it on every stored case."""

import ast
from pathlib import Path

import numpy as np
import pytest

from clustrd_py import RRandom
from parity import references, suite
from parity.judge import independent_check
from parity.python_side import run_python
from parity.reference_side import Reference
from parity.references.random import Twister
from parity.steps import resolve
from parity.verdicts import group_of

CASES = [case for case in suite.select(["clustrd/", "pls/"]) if not case.refused]


def test_references_import_neither_the_port_nor_the_harness():
    imported = set()
    for path in Path(references.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add("." * node.level + (node.module or ""))
    ours = {name for name in imported if name.startswith(("clustrd_py", "parity", "."))}
    assert ours
    assert all(name.startswith("parity.references") for name in ours)


@pytest.mark.parametrize("seed", [1, -7, 2**31 - 1])
def test_the_plain_generator_gives_the_same_draws(seed):
    plain, port = Twister(seed), RRandom(seed)
    for n, size, replace in [(9, 9, False), (70_000, 20, True), (300, 7, False), (1, 2, True)]:
        np.testing.assert_array_equal(
            plain.sample(n, size, replace), port.positions(n, size, replace)
        )
    np.testing.assert_array_equal(plain.runif(700, -1, 1), port.runif(700, -1, 1))


@pytest.mark.parametrize("group", sorted({group_of(case.name) for case in CASES}))
def test_the_port_equals_the_reference(group):
    """Also where both equal R, so that the port cannot slip back into a defect of R's."""
    failures = {}
    for case in (case for case in CASES if group_of(case.name) == group):
        step = resolve(case.call)
        check = independent_check(run_python(step).fields, Reference(step))
        if not check.verdict.passes:
            failures[case.name] = check.detail
    assert not failures
