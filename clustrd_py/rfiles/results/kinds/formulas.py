"""What a model knows of its formula: the variables, their codings, and what transforms learned."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.pls.formula.design import ColumnRun, FormulaDesign, Plan, VariableCoding
from clustrd_py.pls.formula.evaluation import Memory
from clustrd_py.pls.formula.functions import Powers
from clustrd_py.pls.formula.table import AbsentTable, Numbers, Text, Value, Variables
from clustrd_py.pls.preprocessing import ScatterCorrection, Standardisation
from clustrd_py.pls.spectra import Baseline, NormalVariate, SavitzkyGolay
from clustrd_py.rbase.factors import Factor
from clustrd_py.rbase.polynomials import Polynomials
from clustrd_py.rfiles.fits.regression.contrasts import Contrasts
from clustrd_py.rfiles.results.kind import Kind, declared


@dataclass(frozen=True, eq=False)
class UsedColumns(Variables):
    """The columns of a model's data that its call names. A file holds no others."""

    columns: Mapping[str, Value]
    rows: pd.Index
    entries: Mapping[str, pd.Index]  # the labels of vectors that do not follow the rows
    description: str
    labelled: bool = False
    argument = "data"

    @classmethod
    def of(cls, table: Variables, names: list[str], count: int) -> "UsedColumns":
        entries = {name: x for name in names if (x := table.entry_labels(name)) is not None}
        columns = {name: table.value(name, as_categories=True) for name in names}
        return cls(columns, table.row_labels(count), entries, table.description, table.labelled)

    def __post_init__(self) -> None:
        vars(self)["names"] = tuple(self.columns)

    def value(self, name: str, as_categories: bool = False) -> Value:
        if name not in self.columns:
            raise type(error := self.missing(name))(
                f"{error} A saved model keeps only the columns that it uses, so pass data=."
            )
        return self.columns[name]

    def row_labels(self, count: int) -> pd.Index:
        return self.rows if len(self.rows) == count else pd.RangeIndex(count)

    def entry_labels(self, name: str) -> pd.Index | None:
        return self.entries.get(name)

    def plain_numbers(self) -> tuple[bool, ...]:
        return tuple(
            isinstance(x, Numbers) and x.values.ndim == 1 and not x.logical
            for x in self.columns.values()
        )


def _design_facts(design: FormulaDesign) -> dict[str, Any]:
    plan, memory = design.plan, design.memory
    return {
        "response": plan.response,
        "variables": [x.names if isinstance(x, ColumnRun) else x for x in plan.variables],
        "terms": plan.terms,
        "intercept": plan.intercept,
        "codings": design.codings,
        "transforms": memory.transforms,
        "matrices": memory.matrices,
        "factors": memory.factors,
        "constants": memory.constants,
        "numbered_levels": memory.levels,
    }


def _design(response: Any, variables: list[Any], terms: Any, intercept: bool, **x: Any) -> Any:
    parts = tuple(ColumnRun(part) if isinstance(part, tuple) else part for part in variables)
    known = x["matrices"], set(x["factors"]), x["constants"], x["numbered_levels"]
    plan = Plan(response, parts, terms, (), intercept, False)
    return FormulaDesign(plan, x["codings"], Memory(x["transforms"], *known))


def _poly_facts(powers: Powers) -> dict[str, Any]:
    if (found := powers.polynomials) is None:
        return {"degree": powers.degree}
    parts = {"centre": found.centre, "constant": found.constant, "recurrence": found.recurrence}
    known = {"points": np.array(list(found.known)), "at_points": np.array([*found.known.values()])}
    return {"degree": powers.degree, **parts, **known}


def _poly(degree: int, **x: Any) -> Powers:
    if not x:
        return Powers(degree, None)
    known = dict(zip(x["points"].tolist(), x["at_points"], strict=True))
    return Powers(degree, Polynomials(x["centre"], x["constant"], x["recurrence"], known))


KINDS = [
    Kind("formula", FormulaDesign, _design_facts, _design),
    declared("coding", VariableCoding),
    declared("contrasts", Contrasts),
    declared("columns", UsedColumns),
    Kind("no columns", AbsentTable, lambda x: {"description": x.description}, AbsentTable),
    declared("numbers", Numbers),
    declared("categories", Factor),
    declared("text", Text),
    declared("msc", ScatterCorrection),
    declared("scale", Standardisation),
    Kind("poly", Powers, _poly_facts, _poly),
    declared("snv", NormalVariate),
    declared("savgol", SavitzkyGolay),
    declared("detrend", Baseline),
]
