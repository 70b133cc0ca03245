"""The factors of a saved fit, whose levels a CSV file holds only as text."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from clustrd_py.rbase.syntax import Call, Symbol
from clustrd_py.rfiles.objects import attributes


def with_saved_levels(
    table: pd.DataFrame, cells: pd.DataFrame, fields: Mapping[Any, Any], own: pd.DataFrame | None
) -> tuple[pd.DataFrame, list[str]]:
    """The table with the fit's factors, from the ``cells`` as they are spelt.

    Also gives the factors for which the fit does not show the order of the levels.
    """
    table, unknown, terms = table.copy(), [], fields.get("terms")
    classes = attributes(terms).get("dataClasses")
    classes = classes.to_dict() if isinstance(classes, pd.Series) else {}
    used = (
        {x.name for x in terms.walk() if isinstance(x, Symbol)} if isinstance(terms, Call) else ()
    )
    for name in table:
        text, kind = cells[name], classes.get(name)
        if (saved := _saved_type(name, fields, own)) is not None:
            spelt = _respelt(text, list(saved.categories))
            if spelt.dropna().isin(saved.categories).all():
                table[name] = spelt.astype(saved)
        elif name in used:
            is_text = table[name].dtype.kind not in "fiub"
            if not (is_text or kind in ("factor", "ordered", "character")):
                continue
            endings = _endings(name, fields)
            spelt = _respelt(text, endings)
            if kind is not None:
                in_order = spelt.iloc[table[name].reset_index(drop=True).sort_values().index]
                levels = in_order.dropna().unique()
                table[name] = spelt.astype(pd.CategoricalDtype(levels, kind == "ordered"))
            # Treatment contrasts name all levels but one. Numbers may belong to other contrasts.
            unnamed = set(spelt.dropna()) - set(endings)
            if kind != "character" and (len(unnamed) > 1 or "1" in endings):
                unknown.append(name)
    return table, unknown


def in_order_of_appearance(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    table = table.copy()
    for name in names:
        column = table[name].astype("category")
        table[name] = column.cat.set_categories(column.dropna().unique().tolist())
    return table


def _saved_type(name: str, fields: Mapping[Any, Any], own: pd.DataFrame | None) -> Any:
    for table in (own, fields.get("ptype")):
        column = table.get(name) if isinstance(table, pd.DataFrame) else None
        if isinstance(column, pd.Series) and isinstance(column.dtype, pd.CategoricalDtype):
            return column.dtype
    levels = fields.get("xlevels")
    if isinstance(levels, dict) and name in levels:
        return pd.CategoricalDtype(pd.Series(levels[name]).dropna().unique())
    return None


def _endings(name: str, fields: Mapping[Any, Any]) -> list[str]:
    """What follows the column's name in the names of the predictors."""
    labels = getattr(fields.get("coefficients"), "indexes", {})
    parts = (x for label in next(iter(labels.values()), ()) for x in str(label).split(":"))
    return [
        x.removeprefix(label) for x in parts for label in (name, f"`{name}`") if x.startswith(label)
    ]


def _respelt(text: pd.Series, levels: list[Any]) -> pd.Series:
    """The reader strips the spaces around a value, which R keeps."""
    return text.replace({str(x).strip(): x for x in levels if str(x).strip() not in levels})
