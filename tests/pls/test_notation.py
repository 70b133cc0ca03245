import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

from clustrd_py import ArgumentError, pls

# The five wines of Abdi (2007).
X = np.array([[7, 7, 13, 7], [4, 3, 14, 7], [10, 5, 12, 5], [16, 7, 11, 3], [13, 3, 10, 3]], float)
Y = np.array([[14, 7, 8], [10, 7, 6], [8, 5, 5], [2, 4, 7], [6, 2, 4]], float)


def wines(formula="stdize(Y) ~ X", **options):
    return pls.mvr(formula, 3, data={"X": X, "Y": Y}, **{"scale": True, **options})


def abdis_steps():
    E, F = ((M - M.mean(axis=0)) / M.std(axis=0, ddof=1) for M in (X, Y))
    found = []
    for _ in range(3):
        u = np.array([0.3, -1, 0.5, 2, 0.1])
        for _ in range(500):
            w = E.T @ u / np.linalg.norm(E.T @ u)
            t = E @ w / np.linalg.norm(E @ w)
            c = F.T @ t / np.linalg.norm(F.T @ t)
            u = F @ c
        b, p = t @ u, E.T @ t
        E, F = E - np.outer(t, p), F - b * np.outer(t, c)
        found.append({"W": w, "T": t, "C": c, "U": u, "P": p, "b": b})
    return {name: np.array([step[name] for step in found]).T for name in found[0]}


@pytest.mark.parametrize("method", ["kernelpls", "oscorespls", "widekernelpls", "nipalspls"])
def test_abdi_equals_a_literal_run_of_his_steps(close, method):
    model, steps = wines(method=method), abdis_steps()
    abdi = model.notation("abdi")
    signs = np.sign((abdi.W * steps["W"]).sum(axis=0)).to_numpy()
    for name in "WTCUP":
        close(abdi[name] * signs, steps[name], 1e-5)
    close(abdi.b, steps["b"], 1e-5)
    close(abdi.SSX, np.square(steps["P"]).sum(axis=0), 1e-5)
    close(abdi.SSY, steps["b"] ** 2, 1e-5)
    close((abdi.T * abdi.b) @ abdi.C.T, model.fitted_values[:, :, -1])


@pytest.mark.parametrize("scale", [True, False])
def test_sklearn_equals_scikit_learn(close, scale):
    theirs = PLSRegression(3, scale=scale, tol=1e-28, max_iter=10_000).fit(X, Y)
    ours = (wines() if scale else wines("Y ~ X", scale=False)).notation("sklearn")
    assert len(ours) == 8
    for name, values in ours.items():
        close(values, getattr(theirs, name), 1e-7)


def test_mevik_and_sas_differ_only_in_their_letters(close):
    model, steps = wines(), abdis_steps()
    mevik, sas = model.notation("mevik"), model.notation("sas")
    for letter, field in {"W": "loading_weights", "T": "scores", "P": "loadings"}.items():
        close(mevik[letter], getattr(model, field))
        close(sas[letter], mevik[letter])
    close(sas.C, model.Yloadings)
    close(mevik.Q, model.Yloadings)
    close(sas.Q, mevik.Q_weights)
    close(sas.U * np.sign((sas.Q * steps["C"]).sum(axis=0)), steps["U"])
    close(mevik.R @ mevik.Q.T, mevik.B)


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("mevik", {"method": "simpls"}, "method='kernelpls'"),
        ("sas", {"method": "svdpc"}, "fitted by svdpc"),
        ("abdi", {"formula": "Y ~ X"}, r"Y is not standardised.*stdize\(Y\)"),
        ("sas", {"scale": False}, "X is not standardised.*scale=True"),
        ("sklearn", {"formula": "Y ~ X"}, r"PLSRegression\(scale=False\)"),
        ("mevik", {"center": False}, "center=True"),
    ],
)
def test_another_model_is_refused_with_the_remedy(source, options, words):
    with pytest.raises(ArgumentError, match=words):
        wines(**options).notation(source)
