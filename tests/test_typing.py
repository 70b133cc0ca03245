"""What a type checker makes of a user's script."""

import re
from pathlib import Path

import pytest

SCRIPT = """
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


def test_mypy_finds_the_mistakes_and_nothing_else(monkeypatch, tmp_path):
    api = pytest.importorskip("mypy.api", reason="Needs mypy, from the extra 'dev'.")
    monkeypatch.chdir(Path(__file__).parents[1])
    (tmp_path / "script.py").write_text(SCRIPT)
    report = api.run([str(tmp_path / "script.py")])[0]
    found = {int(line) for line in re.findall(r"script\.py:(\d+): error", report)}
    assert found == {at for at, line in enumerate(SCRIPT.split("\n"), 1) if "# wrong" in line}, (
        report
    )
