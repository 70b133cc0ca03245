"""The references share no code with the port."""

import ast
from pathlib import Path

import numpy as np
import pytest

from clustrd_py import RRandom, datasets
from parity import references
from parity.references import clustrd
from parity.references.clustrd.arrays import group_means, sum_of_squares
from parity.references.clustrd.methods import METHODS, MethodTraits
from parity.references.clustrd.solution import DenseSolution
from parity.references.clustrd.starts import with_every_label
from parity.references.expected import NoReference, Refusal, Rounding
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


class BestStart:
    """The best random partition, on the first columns."""

    def __init__(self, options, coded, d):
        self.scores, self.axes = coded.x[:, :d], np.eye(coded.x.shape[1], d)

    def at(self, labels, earlier=None):
        centroids = group_means(self.scores, labels)
        loss = sum_of_squares(self.scores - centroids[labels])
        return DenseSolution(labels, self.scores, self.axes, centroids, loss, self.axes)

    def search(self, starts):
        ends = (self.at(with_every_label(labels, starts.k)) for labels, _ in starts)
        return min(ends, key=lambda end: end.criterion)


@pytest.mark.parametrize("maximises", [False, True])
def test_a_clustering_method_needs_only_its_solver_and_a_row(monkeypatch, maximises):
    monkeypatch.setitem(METHODS, "best", MethodTraits("numeric", BestStart, maximises=maximises))
    data, call = datasets.load("USArrests"), {"method": "best", "nstart": 3, "seed": 1}
    fit = clustrd.cluspca(Rounding(), data, 3, 2, **call).fields()
    np.testing.assert_allclose(fit["obscoord"], ((data - data.mean()) / data.std()).iloc[:, :2])
    again = clustrd.for_partition(clustrd.CallOptions.of("best"), data, fit["cluster"], 2)
    assert again.fields()["criterion"] == pytest.approx(fit["criterion"])
    tuned = clustrd.tuneclus(Rounding(), data, 3, (1, 2), criterion="crit", **call).fields()
    assert tuned["ndimbest"] == (2 if maximises else 1)
    stability = clustrd.global_bootclus(Rounding(), data, 3, 2, nboot=2, **call).fields()
    assert stability["rand"].shape == (2, 1)


def test_an_unknown_method_has_no_reference_and_a_misplaced_one_is_refused():
    data = datasets.load("USArrests")
    for function in (clustrd.cluspca, clustrd.clusmca, clustrd.tuneclus, clustrd.local_bootclus):
        with pytest.raises(NoReference, match="no clustering method 'Ward'"):
            function(Rounding(), data, 3, 2, method="Ward", seed=1)
    for function, method in ((clustrd.cluspca, "clusCA"), (clustrd.tuneclus, "mixed")):
        with pytest.raises(Refusal, match="method must be one of"):
            function(Rounding(), data, 3, 2, method=method, seed=1)
