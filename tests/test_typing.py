"""What a type checker makes of a user's script."""

import re
from pathlib import Path

import pytest

PACKAGE_SCRIPT = """
import parity
from clustrd_py import ClusPCAFit, Partition, clusmca, cluspca, datasets, local_bootclus, tuneclus
from clustrd_py import cluspcaa  # wrong
from clustrd_py.pls import Mvr, plsr, scoreplot
from clustrd_py.pls import scoreplott  # wrong

cars = datasets.load("mtcars")
clusters: ClusPCAFit = cluspca(cars, 3, 2, seed=1)
fit: Mvr = plsr("mpg ~ .", 2, data=cars, validation="LOO")
total: float = fit.Xtotvar
fit.coefficients.sel(model="2 comps")
scoreplot(fit)
parity.audit("fit.rds").ok
plsr("mpg ~ .", "two", data=cars)  # wrong
plsr("mpg ~ .", data=cars).no_such_field  # wrong
clusters.no_such_field  # wrong
partition: Partition = tuneclus(cars, range(3, 5), 2).clusobjbest
criterion: float = partition.criterion
partition.obscoord  # wrong
partition.nstart  # wrong
starts: str = clusters.nstart  # wrong
seed: int = clusters.seed  # wrong
clusmca(cars, 3, 2).absattcontr
clusmca(cars, 3, 2).alpha  # wrong
tuneclus(cars, 3.5)  # wrong
tuneclus(cars).plot(cludsc=True)  # wrong
local_bootclus(cars, 3).rand  # wrong
label: str = fit.Xtotvar  # wrong
fit.validation.PRESS  # wrong
parity.audits("fit.rds")  # wrong
"""

PLS_SCRIPT = """
from typing import assert_type
import numpy as np
from xarray import DataArray
from clustrd_py import datasets, pls

cars = datasets.load("mtcars")
X, y = np.ones((9, 3)), [1.0, 2.0]
fit = pls.plsr("y ~ X", np.argmin(y), data={"X": X, "y": y}, subset=range(8), scale=[1, 2, 3])
pls.cppls("mpg ~ .", data=cars, weights="wt", lower=0.2, segments=[[0, 1], [2]], validation="CV")
assert_type(fit.update(ncomp=1), pls.Mvr)
assert_type(fit.ncomp, int)
assert_type(fit.terms, list[str] | None)
assert_type(fit.predict(X, ncomp=range(1, 3)), DataArray)
fit.predict(cars, comps=[1, 2]).iloc[0]
fit.predict(type="scores").corr()
fit.coef(np.arange(2), raw=True).sel(model="1 comps")
fit.arrays.scores.T @ fit.training.Y
assert_type(fit.recipe.scale, bool)
assert_type(pls.simpls_fit(X, y, 2), pls.Fit)
assert_type(pls.nipals_fit(X, y, 2, stripped=True), pls.StrippedFit)
assert_type(pls.RMSEP(pls.crossval(fit, pls.fac2seg("a b".split())), ["CV"]).val, DataArray)
pls.scores(fit, "CV").iloc[0]
pls.scores(fit, "all")["train"]
pls.scoreplot(pls.svdpc_fit(X, y, 2), comps=(1, 2), labels="names", main="Scores")
pls.predplot(fit, [1, 2], which=["train", "test"], newdata=cars, line=True)
pls.msc(X).predict(X[:2])
if fit.validation is not None:
    assert_type(fit.validation.segments, pls.Segments)
pls.simpls_fit(X, y, 2).no_such_field  # wrong
pls.simpls_fit(X, y, 2, stripped=True).scores  # wrong
pls.simpls_fit(X, y, 2, maxit=3)  # wrong
fit.predict(X, ncomp=2.5)  # wrong
fit.coef("two")  # wrong
fit.arrays.no_such_array  # wrong
pls.RMSEP(fit, 2)  # wrong
pls.jack_test(pls.simpls_fit(X, y, 2))  # wrong
pls.cvsegments(10.5, 2)  # wrong
pls.coefplot(fit, mian="Title")  # wrong
"""


@pytest.mark.parametrize("script", [PACKAGE_SCRIPT, PLS_SCRIPT], ids=["package", "pls"])
def test_mypy_finds_the_mistakes_and_nothing_else(script, monkeypatch, tmp_path):
    api = pytest.importorskip("mypy.api", reason="Needs mypy, from the extra 'dev'.")
    monkeypatch.chdir(Path(__file__).parents[1])
    (tmp_path / "script.py").write_text(script)
    report = api.run([str(tmp_path / "script.py")])[0]
    found = {int(line) for line in re.findall(r"script\.py:(\d+): error", report)}
    wrong = {at for at, line in enumerate(script.split("\n"), 1) if "# wrong" in line}
    assert found == wrong, report
