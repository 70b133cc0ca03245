"""Figures on the example data of R's pls: those of its manual, and the corrected ones."""

import re
from pathlib import Path

import numpy as np
import pytest

from clustrd_py import datasets, pls

pytestmark = [
    pytest.mark.needs_examples,
    pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning"),
]


def rounds_to(values, expected, decimals):
    np.testing.assert_allclose(np.ravel(values), expected, rtol=0, atol=0.5001 * 10.0**-decimals)


@pytest.fixture
def yarn():
    return datasets.load("yarn")


def test_choosing_the_size_for_gasoline():
    model = pls.plsr("octane ~ NIR", 10, data=datasets.load("gasoline"), validation="LOO")
    assert pls.selectNcomp(model, seed=1) == 3
    assert pls.selectNcomp(model, "onesigma") == 4


def test_the_default_ncomp_depends_on_the_validation(yarn):
    sizes = [
        pls.plsr("density ~ NIR", data=yarn, validation=v).ncomp for v in ("none", "LOO", "CV")
    ]
    assert sizes == [27, 26, 24]


def test_errors_of_r_s_nipals_fits_with_gaps(yarn):
    X, y = (yarn[name].to_numpy(copy=True) for name in ("NIR", "density"))
    gappy = np.where(np.eye(*X.shape), np.nan, X)
    model = pls.nipals("y ~ X", 3, data={"y": y, "X": gappy}, validation="LOO", as_r=True)
    rounds_to(pls.RMSEP(model, "CV", intercept=False).val, [4.28, 4.02, 2.32], 2)
    rounds_to(model.predict(gappy[:1], 3), 99.52, 2)
    y[:7] = np.nan
    model = pls.nipals("y ~ X", 3, data={"y": y, "X": X}, as_r=True)
    rounds_to(pls.RMSEP(model).val[0, 0, 3], 7.01, 2)
    rounds_to(pls.R2(model).val[0, 0, 3], 0.827, 3)


def test_corrected_scores_of_yarn(yarn):
    validated = {"data": yarn, "validation": "LOO"}
    rounds_to(
        pls.explvar(pls.scores(pls.plsr("density ~ NIR", 3, **validated), "CV"))[:1], 39.02, 2
    )
    model = pls.pcr("density ~ NIR", 3, **validated)
    rounds_to(pls.scores(model, "CV").corrwith(model.scores), [0.93, 0.96, 1.00], 2)
    model = pls.cppls("density ~ NIR", 3, data=yarn)
    rounds_to(model.Yscores.corrwith(model.scores)[1:], [0.261, 0.890], 3)


def test_corrected_test_sets_of_yarn(yarn):
    train, test = yarn[:21], yarn[21:]
    errors = pls.RMSEP(pls.plsr("density ~ msc(NIR)", 3, data=train), newdata=test)
    rounds_to(errors.val[0, 0, 1:], [4.315, 2.160, 1.407], 3)
    rights = ("pls::stdize(NIR)", "pls::msc(NIR)", "stdize(msc(NIR))")
    firsts = [pls.plsr(f"density ~ {r}", 3, data=train).predict(test, 3)[0].item() for r in rights]
    rounds_to(firsts, [50.86, 49.65, 49.69], 2)


def test_corrected_results_of_oliveoil():
    olive = datasets.load("oliveoil")
    rounds_to(pls.nipals("sensory ~ chemical", 2, data=olive).fitted()[0, 1, 1], 68.87, 2)
    rounds_to(pls.pcr("sensory ~ chemical", 2, data=olive).vcov(2)[1, 1, 0], 1.588, 3)


@pytest.mark.parametrize("page", ["pls.md", "pls-notations.md"])
def test_the_docs_run_and_print_what_they_show(page, capsys):
    text, names = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8"), {}
    blocks = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", text, re.DOTALL)
    assert blocks
    for code, shown in blocks:
        exec(code, names)
        assert capsys.readouterr().out.split() == shown.split()
