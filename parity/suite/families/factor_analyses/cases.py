"""The stored cases of PCA, CA, MCA and FAMD."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import RRandom
from parity.extend import Case, Input, call, dataset, generated, normal

_ROWS = 12
_WEIGHTS = [1, 2, 0.5, 3, 1, 1.5, 2, 4, 1, 0.25, 2, 1]
_SHARES = [weight / 32 for weight in _WEIGHTS]
_ASIDE = [7, 2]


def survey(seed: int) -> pd.DataFrame:
    """Numbers x, counts n, and factors whose levels meet each of R's rules for names."""
    stream = RRandom(seed)
    levels = {
        "size": ["small", "mid", "large"],
        "tea": ["y", "n"],
        "milk": ["yes", "no"],
        "sugar": ["no", "yes"],
        "wave": ["1", "2", "3"],
    }
    columns: dict[str, Any] = {f"x{j}": normal(stream, _ROWS) * j + j for j in (1, 2, 3, 4)}
    columns |= {f"n{j}": stream.sample(9, _ROWS, True) for j in (1, 2, 3, 4, 5)}
    for name, each in levels.items():
        columns[name] = pd.Categorical.from_codes(stream.sample(_ROWS) % len(each), each)
    columns["code"] = stream.sample(_ROWS) % 3 + 2
    return pd.DataFrame(columns, [f"r{i + 1}" for i in range(_ROWS)])


def balanced() -> pd.DataFrame:
    """A full factorial design, all of whose eigenvalues are equal."""
    return pd.DataFrame(list(product("abc", "pq", "uv")), columns=["f", "g", "h"])


_SURVEY = generated(survey, 1)


def _of(columns: str, **cells: tuple[Any, Any]) -> Input:
    """Some columns of the survey, with ``column=(rows, value)`` changed."""

    def changed(table: pd.DataFrame) -> pd.DataFrame:
        table = table[columns.split()].copy()
        for name, (rows, value) in cells.items():
            table.iloc[rows, table.columns.get_loc(name)] = value
        return table

    return _SURVEY.map(f"{columns} {cells or ''}".strip(), changed)


def _case(function: str, name: str, data: Any, ncp: Any = 2, /, **given: Any) -> Case:
    refused = given.pop("refused", "")
    return Case(f"{function}/{name}", call(function, data, ncp=ncp, **given), refused=refused)


def _pca() -> Iterator[Case]:
    case = partial(_case, "PCA")
    plain, groups = _of("x1 x2 x3"), ["size", "tea", "milk", "sugar", "wave"]
    whole = _of("x1 size x2 x4 tea x3 milk sugar wave")
    arrests = dataset("USArrests").map("first 15", lambda table: table.iloc[:15])
    yield Case("PCA/defaults", call("PCA", arrests))
    yield case("unscaled", arrests, math.inf, scale_unit=False, quanti_sup=2)
    yield case("supplementary", whole, ind_sup=_ASIDE, quanti_sup="x4", quali_sup=groups)
    weights = {"row_w": _WEIGHTS, "col_w": [2, 1, 0.5]}
    yield case("weights", _of("x1 x2 x3 x4 size"), quanti_sup=[3], quali_sup=[4], **weights)
    yield case("mask", plain, ind_sup=np.arange(_ROWS) % 5 == 0)
    yield case("matrix", plain.map("as a matrix", pd.DataFrame.to_numpy))
    yield case("wide", _of("x1 x2 x3 x4 n1 n2").map("4 rows", lambda table: table.iloc[:4]), 5)
    yield case("gaps", _of("x1 x2 x3", x1=([0, 5], np.nan)))
    yield case("F1-one-dimension", _of("x1 x2 x3 size"), 1, quali_sup="size")
    yield case("F1-two-columns", _of("x1 x2"))
    yield case("F2-collinear", plain.map("and a sum", lambda d: d.assign(s=d.x1 + d.x2)), 4)
    dated = dataset("USArrests").map("and a year", lambda table: table.assign(year=2020))
    yield case("F3-constant", dated)
    yield case("F4-gaps", _of("x1 x2 x3", x1=([0, 5], np.nan)), ind_sup=_ASIDE)
    yield case("F5-shares", _of("x1 x2 x3 size"), quali_sup="size", row_w=_SHARES)
    yield case("F7-codes", _of("x1 x2 x3 code"), quali_sup="code")
    yield case("F9-gap", _of("x1 x2 x3 size", size=(0, np.nan)), quali_sup="size")
    lone = _of("x1 x2 x3 size", size=(slice(None), ["small"] + ["mid", "large"] * 5 + ["mid"]))
    yield case("F9-level-set-aside", lone, quali_sup="size", ind_sup=0)
    yield case("F14-zero-weight", plain, refused="must be positive", row_w=[0, *_WEIGHTS[1:]])
    yield case("categories", _of("x1 x2 size"), refused="holds categories")
    fit = call("PCA", _of("x1 x2 x3 x4"), ncp=2, quanti_sup="x4", **weights)
    yield Case("PCA/predict", fit.then("predict", generated(survey, 2)))


def _ca() -> Iterator[Case]:
    case = partial(_case, "CA")
    plain, whole = _of("n1 n2 n3 n4"), _of("n1 n2 n5 n3 n4 x1 size tea")
    roles = {"col_sup": "n5", "quanti_sup": "x1", "quali_sup": ["size", "tea"]}
    yield Case("CA/defaults", call("CA", plain))
    yield case("supplementary", whole, row_sup=["r3", "r8"], **roles)
    corner = _of("n1 n2 n3 x1 n4", x1=(_ASIDE, np.nan)).map("x1 whole", lambda d: d.abs().round())
    yield case("empty-corner", corner, row_sup=_ASIDE, col_sup="x1")
    yield case("weights", _of("n1 n2 n3 n4 x1"), col_sup=3, quanti_sup=4, row_w=_WEIGHTS)
    yield case("wide", plain.map("transposed", lambda table: table.T), 5)
    yield case("zeros", _of("n1 n2 n3 n4", n1=(slice(None), 0)))
    yield case("F1-two-columns", _of("n1 n2"))
    yield case("F6-weighted-groups", whole, row_w=_WEIGHTS, **roles)
    yield case("F8-codes", _of("n1 n2 n3 code"), quali_sup="code")
    yield case("F14-negative", _of("n1 n2 n3", n1=(0, -1)), refused="is negative")
    yield case("F15-one-dimension", _of("n1 n2 n3 size"), 1, quali_sup="size")
    yield case("F15-zeros", _of("n1 n2 n3 n4", n1=(slice(None), 0)), row_sup=_ASIDE)
    yield Case("CA/predict", call("CA", plain).then("predict", generated(survey, 2)))


def _mca() -> Iterator[Case]:
    case = partial(_case, "MCA")
    plain, whole = _of("size tea milk wave"), _of("size x1 tea milk sugar wave")
    roles = {"quanti_sup": "x1", "quali_sup": ["sugar", "wave"]}
    yield Case("MCA/defaults", call("MCA", plain))
    yield case("supplementary", whole, ind_sup=_ASIDE, **roles)
    yield case("weights", whole, row_w=_WEIGHTS, **roles)
    text = _of("size tea milk").map("as text", lambda d: d.astype(str).assign(milk=d.milk == "yes"))
    yield case("text-and-logicals", text, 4)
    gaps = _of("size x1 tea milk sugar wave", size=(0, np.nan), wave=(3, np.nan), x1=(1, np.nan))
    yield case("gaps", gaps, **roles)
    yield case("F1-tie", generated(balanced), 4)
    yield case("F1-tie-past-ncp", generated(balanced))
    yield case("F5-shares", whole, row_w=_SHARES, **roles)
    yield case("F8-codes", _of("size tea milk code"), 4, quali_sup="code")
    yield case("F12-one-dimension", whole, 1, **roles)
    yield case("numbers", _of("size tea code"), refused="holds numbers")
    new = generated(survey, 2)
    yield Case("MCA/predict", call("MCA", plain, 2).then("predict", new))
    yield Case("MCA/F13-predict", call("MCA", _of("size milk sugar"), 2).then("predict", new))


def _famd() -> Iterator[Case]:
    case = partial(_case, "FAMD")
    plain, whole = _of("size x1 tea x2"), _of("size x1 tea x2 x3 milk wave")
    yield Case("FAMD/defaults", call("FAMD", plain))
    yield case("supplementary", whole, sup_var=[6, 4, 5], row_w=_WEIGHTS)
    yield case("factors-only", _of("size tea milk"), 4)
    yield case("F5-shares", whole, sup_var=["milk"], row_w=_SHARES)
    yield case("F10-supplementary-rows", whole, sup_var="x3", ind_sup=_ASIDE)
    yield case("F11-shared-levels", _of("x1 milk sugar"))
    clash = plain.map("x1 as mid", lambda table: table.rename(columns={"x1": "mid"}))
    yield case("F11-level-as-column", clash)
    yield case("F12-one-dimension", whole, 1, sup_var=["x3", "milk"])
    yield case("F15-numbers-only", _of("x1 x2 x3"))
    yield case("gap", _of("size x1", size=(0, np.nan)), refused="missing values")
    fit = call("FAMD", plain, 2)
    yield Case("FAMD/predict", fit.then("predict", generated(survey, 2)))


def cases() -> Iterator[Case]:
    for group in (_pca, _ca, _mca, _famd):
        yield from group()
