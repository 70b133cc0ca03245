"""Our functions for spectra, each paired with the R package that has it."""

from functools import partial, wraps
from typing import Any

import pandas as pd

from clustrd_py import pls
from clustrd_py.pls.mvr_fields import required_validation
from parity.extend import Formula, as_matrix, from_one, one_of, port

_asked = partial(port, source="questions.R")
_MATRIX = {"X": as_matrix}


def _through_formula(formula: str, data: Any, new: Any, ncomp: int) -> dict[str, Any]:
    fit = pls.plsr(formula, ncomp, data=data, validation="LOO")
    return {
        "coefficients": fit.coef(intercept=True, drop=True),
        "PRESS": required_validation(fit).PRESS.ravel(),
        "predicted": fit.predict(new["X"], ncomp, drop=True).to_numpy(),  # from a flat table
    }


@wraps(pls.kennard_stone)
def _kennard_stone(*arguments: Any, **options: Any) -> dict[str, Any]:
    split = pls.kennard_stone(*arguments, **options)
    return {"model": split.model + 1, "test": split.test + 1, "pc": split.pc}


def _simpls(X: Any, Y: Any, ncomp: int, **options: Any) -> pls.Mvr:
    """The model that mdatools fits. That scales Y too, which matters with several responses."""
    return pls.plsr("Y ~ X", ncomp, data={"X": X, "Y": Y}, method="simpls", **options)


def _vipscores(X: Any, Y: Any, ncomp: int, **options: Any) -> Any:
    return pls.vip(_simpls(X, Y, ncomp, **options), ncomp, by_response=True).to_numpy()


def _selratio(X: Any, Y: Any, ncomp: int, **options: Any) -> Any:
    return pd.DataFrame(pls.selratio(_simpls(X, Y, ncomp, **options), ncomp)).to_numpy()


def _diagnostics(
    X: Any,
    Y: Any,
    ncomp: int,
    new: Any = None,
    alpha: float = 0.05,
    lim_type: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    table = _simpls(X, Y, ncomp, **options).diagnostics(new, ncomp, alpha, lim_type)
    found = {name: table[name].to_numpy() for name in ("T2", "Q", "leverage", "flag")}
    return found | {name: table[name].iloc[0] for name in ("T2_limit", "Q_limit")}


def _metrics(X: Any, Y: Any, ncomp: int, new: Any, measured: Any, **options: Any) -> Any:
    table = _simpls(X, Y, ncomp, validation="LOO", **options).metrics({"X": new, "Y": measured})
    sets = table.drop(columns="ncomp").groupby("estimate")
    return {name: {k: column.to_numpy() for k, column in rows.items()} for name, rows in sets}


snv = port(pls.snv, "prospectr::standardNormalVariate", arguments=_MATRIX, tolerance="arithmetic")
savgol = _asked(pls.savgol, "rows_filtered", package="signal", arguments=_MATRIX, negligible=1e-11)
smoothed = _asked(pls.savgol, "rows_smoothed", name="savgol_exactly")
detrend = _asked(pls.detrend, "rows_detrended", package="prospectr", arguments=_MATRIX)
formula = _asked(
    _through_formula,
    "through_formula",
    package="prospectr",
    arguments={"formula": Formula},
    name="formula_of_spectra",
)
_KEN_STONE: dict[str, Any] = {
    "r": "split_rows",
    "package": "prospectr",
    "arguments": _MATRIX
    | {
        "metric": one_of("mahal", "euclid"),
        "group": pd.Categorical,
        "center": ".center",
        "scale": ".scale",
        "init": from_one,
    },
}
kennard_stone = _asked(_kennard_stone, **_KEN_STONE)
kennard_stone_pc = _asked(_kennard_stone, signs="pc", name="kennard_stone_pc", **_KEN_STONE)
vip = port(pls.vip, "plsVarSel::VIP")
sr = _asked(pls.selratio, "selectivity_of_fit", package="plsVarSel", name="SR")
vipscores = _asked(_vipscores, "vip_by_response", package="mdatools", name="vipscores")
selratio = _asked(_selratio, "selectivity", package="mdatools", name="selratio")
diagnostics = _asked(_diagnostics, "diagnostics", package="mdatools", name="diagnostics")
# The bias on the training rows is zero but for rounding.
metrics = _asked(_metrics, "metrics", package="mdatools", name="metrics", negligible=1e-11)

PAIRS = (
    *(snv, savgol, smoothed, detrend, formula, kennard_stone, kennard_stone_pc),
    *(vip, sr, vipscores, selratio, diagnostics, metrics),
)
