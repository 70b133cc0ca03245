"""The references share no code with the port."""

import ast
from pathlib import Path

import numpy as np
import pytest

from clustrd_py import RRandom
from parity import references
from parity.references.random import Twister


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
