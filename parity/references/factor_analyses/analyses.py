"""The four analyses, and ``predict``."""

from typing import Any

import numpy as np
import pandas as pd

from parity.references.collation import in_dictionary_order
from parity.references.expected import Defect, NoReference, Part, Refusal, Rounding
from parity.references.factor_analyses.dense import DenseAnalysis, DenseSVD, Parts, over
from parity.references.factor_analyses.division import (
    Division,
    holds_numbers,
    indicators,
    levels_of,
    shown,
)

_PARTS = ("eig", "svd", "ind", "ind_sup", "var", "quanti_var", "quali_var", "quanti_sup")
_EVERY_NUMBER = dict.fromkeys((*_PARTS, "quali_sup", "call.centre", "call.ecart_type"), Part.WHOLE)
_PREDICTED = dict.fromkeys(("coord", "cos2", "dist"), Part.WHOLE)


def _divided(data: Any, rows: Any, given: Parts, *roles: str) -> Division:
    ported = {"method": "Indicator", "na_method": "NA", "level_ventil": 0}
    if {"excl", "tab_disj"} & given.keys() or any(given.get(k, x) != x for k, x in ported.items()):
        raise NoReference("The call uses a part of FactoMineR that is not ported.")
    chosen = {role: given.get(role) for role in roles}
    return Division(data, rows, given.get("row_w"), given.get("as_r", False), **chosen)


def _moments(table: Division, x: Any, standardize: bool, reach: Parts) -> tuple[Any, Any]:
    active, r = x[table.rows], table.w / table.w.sum()
    constant = np.ptp(active, axis=0) == 0
    centre = np.where(constant, active[0], r @ active)
    spread = np.where(standardize & ~constant, np.sqrt(r @ (active - centre) ** 2), 1)
    if standardize and (constant.any() or spread.min(initial=1) <= 1e-16):
        table.defects.append(Defect("F3", reach))
    return centre, spread


def _euclidean(table: Division, svd: DenseSVD, x: Any, standardize: bool) -> Parts:
    """What a PCA and a FAMD share. ``x`` has all the rows."""
    parts: Parts = {"ind": svd.active_rows(), "svd": {"vs": svd.sizes, "U": svd.u, "V": svd.v}}
    parts["call"] = {"row_w": svd.r, "row_w_init": table.w, "col_w": svd.c, "ncp": svd.ncp}
    if table.sup_rows:
        parts["ind_sup"] = svd.rows(x[table.sup_rows])
    if columns := table.sup["quanti_sup"]:
        others = table.numbers(columns)
        if np.isnan(others).any():  # in a supplementary row
            reach = ("quanti_sup", "var.coord_sup", "var.cos2_sup")
            table.defects.append(Defect("F9", dict.fromkeys(reach, Part.WHOLE)))
        centre, spread = _moments(table, others, standardize, {"quanti_sup": Part.WHOLE})
        others = ((others - centre) / spread)[table.rows]
        parts["quanti_sup"] = svd.columns(others) | {"cor": svd.correlations(others)}
    if factors := table.groups():
        z, size = np.hstack(factors), table.sample_size("quali_sup.v_test")
        parts["quali_sup"] = svd.rows(svd.means(z, svd.x)) | {
            "v_test": svd.v_tests(z, svd.means(z, svd.u), size),
            "eta2": svd.eta2(factors),
        }
        table.note_incomplete(factors, "var.coord_sup", "var.cos2_sup")
        table.note_repeated_levels(table.sup["quali_sup"], "quali_sup")
    return parts


def pca(rounding: Rounding, X: Any, scale_unit: bool = True, ncp: float = 5, **given: Any) -> Any:
    table = _divided(X, given.get("ind_sup"), given, "quanti_sup", "quali_sup")
    if table.fill_gaps(table.active):
        table.defects.append(Defect("F4", _EVERY_NUMBER))
    if table.fill_gaps(table.sup["quanti_sup"]):
        table.defects.append(Defect("F4", {"quanti_sup": Part.WHOLE}))
    x = table.numbers(table.active)
    centre, spread = _moments(table, x, scale_unit, _EVERY_NUMBER)
    x = (x - centre) / spread
    c = np.asarray(given.get("col_w", np.ones(x.shape[1])), float).reshape(-1)
    ncp = int(min(ncp, len(table.rows) - 1, x.shape[1]))
    svd = DenseSVD(rounding, x[table.rows], table.w / table.w.sum(), c, ncp)
    parts = _euclidean(table, svd, x, scale_unit) | {"eig": svd.eig(len(x))}
    parts["var"] = svd.active_columns() | {"cor": svd.correlations(svd.x)}
    parts["call"] |= {"centre": centre, "ecart_type": spread, "scale_unit": scale_unit}
    coded = np.array([holds_numbers(table.column(at)) for at in table.sup["quali_sup"]])
    for row in np.flatnonzero(coded):
        table.defects.append(Defect("F7", {"quali_sup.eta2": coded[:, None]}))
        if table.as_r:
            weights = table.numbers([table.sup["quali_sup"][row]])[table.rows, 0] * svd.r
            parts["quali_sup"]["eta2"][row] = (weights @ svd.u) ** 2 / weights.sum()

    def place(new: pd.DataFrame) -> Parts:
        return svd.rows((_new_numbers(new, table, table.active) - centre) / spread)

    return DenseAnalysis(svd, parts, table.defects, place, table)


def famd(rounding: Rounding, base: Any, ncp: float = 5, **given: Any) -> Any:
    table = _divided(base, given.get("ind_sup"), given, "sup_var")
    numeric = [at for at in range(table.data.shape[1]) if holds_numbers(table.column(at))]
    others = table.sup["sup_var"]
    table.sup["quanti_sup"] = [at for at in others if at in numeric]
    table.sup["quali_sup"] = [at for at in others if at not in numeric]
    gaps = table.data.isna().to_numpy()
    if gaps[:, table.active].any() or gaps[table.rows][:, numeric].any():
        raise Refusal("missing values", "F14")
    numbers = [at for at in table.active if at in numeric]
    levels = {at: levels_of(table.column(at)) for at in table.active if at not in numeric}
    z = _indicators(table.data, table, levels)
    r, p = table.w / table.w.sum(), len(numbers)
    shares = _shares(z, table)
    centre, spread = _moments(table, table.numbers(numbers), True, _EVERY_NUMBER)

    def coded(x: Any, z: Any) -> Any:
        return np.hstack([(x - centre) / spread, (z - shares) / np.sqrt(shares)])

    x = coded(table.numbers(numbers), z)
    ncp = int(min(ncp, len(table.data) - 1, x.shape[1] - len(levels)))
    if not levels or ncp >= len(r):
        table.defects.append(Defect("F15", r_error="subscript out of bounds"))
    named = {str(table.column(at).name) for at in numbers}
    if any(shown(level) in named for each in levels.values() for level in each):
        table.defects.append(Defect("F11", r_error="do not match the length|must have same length"))
    svd = DenseSVD(rounding, x[table.rows], r, np.ones(x.shape[1]), min(ncp, len(r) - 1))
    parts = _euclidean(table, svd, x, True) | {"eig": svd.eig(svd.ncp)}
    parts["call"]["centre"] = np.append(centre, shares)
    parts["call"]["ecart_type"] = np.append(spread, 0 * shares)
    columns, z = svd.active_columns(), z[table.rows]
    links = [columns["coord"][:p] ** 2]
    if numbers:
        parts["quanti_var"] = {name: values[:p] for name, values in columns.items()}
    if levels:
        size = table.w.sum() if table.w.sum() > 1 + 1e-9 else len(r)
        parts["quali_var"] = svd.rows(svd.means(z, svd.x), dist=False) | {
            "contrib": columns["contrib"][p:],
            "v_test": svd.v_tests(z, svd.means(z, svd.u), size),
        }
        links.append(svd.eta2(_by_factor(z, levels)))
        table.note_repeated_levels(list(levels), "quali_var")
    if table.sup_rows:
        table.defects.append(Defect("F10", {"quali_var.cos2": Part.WHOLE}))
    link, spans = np.vstack(links), [1] * p + [len(each) - 1 for each in levels.values()]
    contrib = 100 * link / np.where(svd.spreads > 0, svd.spreads**2, np.inf)
    parts["var"] = {"coord": link, "contrib": contrib, "cos2": over(link**2, np.array(spans))}
    if others:
        links = [parts["quanti_sup"]["coord"] ** 2] if "quanti_sup" in parts else []
        link = np.vstack(links + ([parts["quali_sup"]["eta2"]] if "quali_sup" in parts else []))
        spans = [1] * len(table.sup["quanti_sup"]) + [z.shape[1] - 1 for z in table.groups()]
        parts["var"] |= {"coord_sup": link, "cos2_sup": over(link**2, np.array(spans))}

    def place(new: pd.DataFrame) -> Parts:
        z = _new_indicators(new, table, levels, shares)
        return svd.rows(coded(_new_numbers(new, table, numbers), z))

    return DenseAnalysis(svd, parts, table.defects, place, table)


def mca(rounding: Rounding, X: Any, ncp: float = 5, **given: Any) -> Any:
    table = _divided(X, given.get("ind_sup"), given, "quanti_sup", "quali_sup")
    if any(holds_numbers(table.column(at)) for at in table.active):
        raise Refusal("holds numbers")
    levels, q = _levels_of_mca(table, table.active), len(table.active)
    z = _indicators(table.data, table, levels)
    shares = _shares(z, table)
    x, r = z / shares - 1, table.w / table.w.sum()
    ncp = int(min(ncp, len(r) - 1, len(shares) - q))
    svd = DenseSVD(rounding, x[table.rows], r, shares / q, ncp)
    parts = _of_correspondences(table, svd, table.w.sum() * q) | {"eig": svd.eig(len(shares) - q)}
    size, z = table.sample_size("var.v_test", "quali_sup.v_test"), z[table.rows]
    parts["ind"], parts["var"] = svd.active_rows(dist=False), svd.active_columns()
    parts["var"]["v_test"] = svd.v_tests(z, parts["var"]["coord"], size)
    parts["var"]["eta2"] = svd.eta2(_by_factor(z, levels))
    if table.sup_rows:
        parts["ind_sup"] = svd.rows(x[table.sup_rows], dist=False)
    if columns := table.sup["quanti_sup"]:
        if table.fill_gaps(columns):
            table.defects.append(Defect("F4", {"quanti_sup": Part.WHOLE}))
        parts["quanti_sup"] = {"coord": svd.correlations(table.numbers(columns)[table.rows])}
    if groups := _levels_of_mca(table, table.sup["quali_sup"]):
        z = _indicators(table.data, table, groups)[table.rows]
        parts["quali_sup"] = svd.columns(z / (r @ z) - 1)
        parts["quali_sup"]["v_test"] = svd.v_tests(z, parts["quali_sup"]["coord"], size)
        parts["quali_sup"]["eta2"] = svd.eta2(_by_factor(z, groups))
        table.note_incomplete(_by_factor(z, groups))
        if any(holds_numbers(table.column(at)) for at in groups):
            reach = {"quali_sup": Part.WHOLE, "var": Part.LABELS}
            table.defects.append(Defect("F8", reach))
        if any(len(each) == 1 for each in groups.values()):
            table.defects.append(Defect("F15", r_error="not enough levels"))

    def place(new: pd.DataFrame) -> Parts:
        return svd.rows(_new_indicators(new, table, levels, shares) / shares - 1)

    return DenseAnalysis(svd, parts, table.defects, place, table)


def ca(rounding: Rounding, X: Any, ncp: float = 5, **given: Any) -> Any:
    table = _divided(X, given.get("row_sup"), given, "col_sup", "quanti_sup", "quali_sup")
    counts = np.append(table.numbers(table.active), table.numbers(table.sup["col_sup"])[table.rows])
    if np.isnan(counts).any() or (counts < 0).any():
        raise Refusal("missing values|is negative", "F14")
    filled = table.numbers(table.active)[table.rows] > 0
    if not (filled.any(axis=0).all() and filled.any(axis=1).all()):
        table.rows, table.w = (np.array(x)[filled.any(axis=1)] for x in (table.rows, table.w))
        table.active = np.array(table.active)[filled.any(axis=0)].tolist()
        lengths = "non-conformable|length of vector row.w|differing number of rows|same length"
        misaligned = () if filled.any(axis=1).all() else ("col_sup", "quali_sup")
        table.defects.append(Defect("F15", dict.fromkeys(misaligned, Part.WHOLE), lengths))
    counts = table.numbers(table.active)
    weighted = counts[table.rows] * table.w[:, None]
    total = weighted.sum()
    r, c = weighted.sum(axis=1) / total, weighted.sum(axis=0) / total

    def coded(counts: Any) -> Any:
        return over(counts, counts.sum(axis=1)) / c - 1

    svd = DenseSVD(rounding, coded(weighted), r, c, int(min(ncp, min(weighted.shape) - 1)))
    parts = _of_correspondences(table, svd, total) | {"eig": svd.eig(len(c) - 1)}
    parts["row"] = svd.active_rows(dist=False) | {"inertia": r * (svd.x**2 @ c)}
    parts["col"] = svd.active_columns() | {"inertia": c * (r @ svd.x**2)}
    if table.sup_rows:
        parts["row_sup"] = svd.rows(coded(counts[table.sup_rows]), dist=False)
    if columns := table.sup["col_sup"]:
        others = table.numbers(columns)[table.rows] * table.w[:, None]
        parts["col_sup"] = svd.columns(others / others.sum(axis=0) / r[:, None] - 1)
    if columns := table.sup["quanti_sup"]:
        cor = svd.correlations(table.numbers(columns)[table.rows])
        parts["quanti_sup"] = {"coord": cor, "cos2": cor**2}
    if factors := [z[:, z.any(axis=0)] for z in table.groups()]:
        z = np.hstack(factors)
        sums = z.T @ (counts[table.rows] if table.as_r else weighted)
        parts["quali_sup"] = placed = svd.rows(coded(sums), dist=False)
        placed |= {"v_test": svd.v_tests(z, placed["coord"], total), "eta2": svd.eta2(factors)}
        table.note_incomplete(factors, "quali_sup.v_test")
        if np.ptp(table.w):
            reach = {f"quali_sup.{name}": Part.WHOLE for name in ("coord", "cos2", "v_test")}
            table.defects.append(Defect("F6", reach))
        if any(holds_numbers(table.column(at)) for at in table.sup["quali_sup"]):
            table.defects.append(Defect("F8", r_error="droplevels"))
        if svd.ncp == 1:
            table.defects.append(Defect("F15", r_error="at least two dimensions"))

    def place(new: pd.DataFrame) -> Parts:
        return svd.rows(coded(_new_numbers(new, table, table.active)))

    return DenseAnalysis(svd, parts, table.defects, place, table)


def predict(rounding: Rounding, fit: DenseAnalysis, newdata: Any) -> DenseAnalysis:
    moved = [Defect(d.id, _PREDICTED) for d in fit.found if "svd" in d.reach]
    if "row" in fit.parts:
        moved += [Defect("F15", r_error="argument of length 0")] if fit.svd.ncp == 1 else []
    elif "cor" not in fit.parts["var"]:  # an MCA or a FAMD
        gaps = pd.DataFrame(newdata).isna().any(axis=1).to_numpy()
        reach = {"coord": gaps[:, None], "cos2": gaps[:, None], "dist": gaps}
        moved.append(Defect("F13", reach, "not in the active dataset|non-conformable"))
        moved.append(Defect("F13", dict.fromkeys(_PREDICTED, Part.LABELS)))
    return DenseAnalysis(fit.svd, fit.place(pd.DataFrame(newdata)), moved)


def _of_correspondences(table: Division, svd: DenseSVD, total: float) -> Parts:
    settings = {"row_w": table.w, "marge_row": svd.r, "marge_col": svd.c, "ncp": svd.ncp}
    return {"svd": {"vs": svd.sizes, "U": svd.u, "V": svd.v}, "call": settings | {"N": total}}


def _levels_of_mca(table: Division, columns: list[int]) -> dict[int, list[Any]]:
    """One gap in these columns makes R sort all their levels, by the names that it gives them."""
    levels = {at: levels_of(table.column(at)) for at in columns}
    if not table.data.iloc[:, columns].isna().any(axis=None):
        return levels
    factors = [*table.active, *table.sup["quali_sup"]]
    everywhere = [shown(level) for at in factors for level in levels_of(table.column(at))]
    for at, each in levels.items():
        variable, shared = table.data.columns[at], any(everywhere.count(shown(x)) > 1 for x in each)
        named = {f"{variable}_{shown(x)}" if shared else shown(x): x for x in each}
        named |= {f"{variable}.NA": None} if table.column(at).isna().any() else {}
        levels[at] = [named[name] for name in in_dictionary_order(named)]
    return levels


def _indicators(data: pd.DataFrame, table: Division, levels: dict[int, list[Any]]) -> Any:
    parts = (indicators(data[table.data.columns[at]], each) for at, each in levels.items())
    return np.hstack([np.empty((len(data), 0)), *parts])


def _by_factor(z: Any, levels: dict[int, list[Any]]) -> list[Any]:
    return np.hsplit(z, np.cumsum([len(each) for each in levels.values()])[:-1])


def _shares(z: Any, table: Division) -> Any:
    if not z[table.rows].any(axis=0).all():
        raise Refusal("but in no active row")
    return np.where(z[table.rows].all(axis=0), 1, table.w @ z[table.rows] / table.w.sum())


def _new_numbers(new: pd.DataFrame, table: Division, columns: list[int]) -> Any:
    x = new[table.data.columns[columns]].to_numpy(float)
    if np.isnan(x).any():
        raise Refusal("missing values", "F14")
    return x


def _new_indicators(new: pd.DataFrame, table: Division, levels: Any, shares: Any) -> Any:
    """A gap that is no level of its own counts as the average answer."""
    z, first = _indicators(new, table, levels), 0
    for at, each in levels.items():
        own = slice(first, first := first + len(each))
        unmarked = ~z[:, own].any(axis=1)
        if new[table.data.columns[at]][unmarked].notna().any():
            raise Refusal("has not seen")
        z[unmarked, own] = shares[own]
    return z
