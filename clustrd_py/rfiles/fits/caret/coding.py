"""From raw rows to the table of numbers that caret preprocesses."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import DataError
from clustrd_py.pls.formula import functions
from clustrd_py.pls.formula.design import FormulaDesign, VariableCoding
from clustrd_py.pls.formula.frame import new_rows
from clustrd_py.pls.formula.table import as_table
from clustrd_py.pls.training import frame_for
from clustrd_py.rbase.syntax import Call, Symbol
from clustrd_py.rfiles.fits.caret import agreement
from clustrd_py.rfiles.fits.fields import Unsupported, texts
from clustrd_py.rfiles.fits.regression.contrasts import Contrasts
from clustrd_py.rfiles.fits.regression.scope import Scope
from clustrd_py.rfiles.fits.regression.sources import formula_of_names, variable_names
from clustrd_py.rfiles.fits.regression.transforms import with_code
from clustrd_py.rfiles.objects import attributes


@dataclass(frozen=True, eq=False)
class ByFormula:
    """caret codes the factors first, so that their columns are preprocessed like any other."""

    design: FormulaDesign
    names: tuple[str, ...]

    @classmethod
    def of(cls, fields: Mapping[Any, Any]) -> "ByFormula":
        """The terms, levels and contrasts are all saved, so this needs no training rows."""
        terms, about = fields["terms"], attributes(fields["terms"])
        agreement.check_terms(terms)
        labels, classes = variable_names(about["variables"]), about["dataClasses"]
        keys = dict(zip(labels, classes.index, strict=False))
        levels, contrasts = fields.get("xlevels") or {}, fields.get("contrasts") or {}
        blank = {
            label: _blank_column(kind, texts(levels.get(keys[label])))
            for label, kind in zip(labels, ["numeric", *classes.iloc[1:]], strict=False)
        }
        frame = frame_for({"formula": formula_of_names(terms), "data": blank}, "kernelpls")
        codings = tuple(
            _with_contrasts(coding, contrasts.get(keys[variable.name]))
            if coding.levels and isinstance(variable, Symbol)
            else coding
            for variable, coding in zip(
                frame.design.plan.variables, frame.design.codings, strict=True
            )
        )
        codes = zip(about["variables"].arguments, about["predvars"].arguments, strict=True)
        learned = {str(x): _settings(code) for x, code in codes if isinstance(x, Call)}
        design = replace(with_code(frame, learned).design, codings=codings)
        if len(names := texts(fields["coefnames"])) != len(design.names):
            raise Unsupported("We cannot code its formula's variables as R did.")
        pairs = zip(frame.design.plan.variables, design.plan.variables, strict=True)
        computed = {x.name for x, ran in pairs if isinstance(x, Symbol) and isinstance(ran, Call)}
        agreement.check_predvars(terms, computed)
        # A matrix of contrasts may name its columns in any way.
        if not any(isinstance(saved, pd.DataFrame) for saved in contrasts.values()):
            fault = "Its coefnames are not in the order that its formula and its levels give."
            agreement.require("coefnames", not agreement.is_reordered(names, design.names), fault)
        return cls(design, names)

    def predictors(self, data: Any, argument: str) -> pd.DataFrame:
        X, _, rows = new_rows(self.design, as_table(_as_rows(data), argument), "pass")
        return pd.DataFrame(X, rows, list(self.names))

    def columns_of(self, name: str) -> list[str]:
        return [name]


@dataclass(frozen=True, eq=False)
class ByColumns:
    """With x and y, the factors pass the preprocessing untouched, and pls codes them."""

    names: tuple[str, ...]
    factors: Mapping[str, VariableCoding]
    optional: tuple[str, ...] = ()  # those that a filter removed

    def predictors(self, data: Any, argument: str) -> pd.DataFrame:
        data = _as_rows(data)
        if isinstance(data, np.ndarray | list) or (
            isinstance(data, pd.DataFrame) and isinstance(data.columns, pd.RangeIndex)
        ):
            data = pd.DataFrame(np.atleast_2d(data) if np.ndim(data) < 2 else data)
            if data.shape[1] != len(self.names):
                raise DataError(
                    f"{argument} has {data.shape[1]} columns, but the model has "
                    f"{len(self.names)} predictors. Pass a table with their names."
                )
            data = data.set_axis(list(self.names), axis=1)
        table = as_table(data, argument)
        names = [name for name in self.names if name in table or name not in self.optional]
        if absent := [name for name in names if name not in table]:
            raise table.missing(absent[0])
        table = table.aligned(names)
        plain = tuple(name for name in names if name not in self.factors)
        X = table.numbers(plain)
        rows = table.row_labels(len(X))
        blocks = [pd.DataFrame(X, rows, list(plain))]
        for name, coding in self.factors.items():
            block = coding.encode(name, table.value(name, True), False, rows)
            blocks.append(pd.DataFrame(block, rows, self.columns_of(name)))
        return pd.concat(blocks, axis=1)

    def columns_of(self, name: str) -> list[str]:
        return list(self.factors[name].names(name, False)) if name in self.factors else [name]


def factors_in(table: Any) -> dict[str, VariableCoding]:
    """How pls codes the factors and the text among the columns of x."""
    if not isinstance(table, pd.DataFrame):
        return {}
    variables, codings = as_table(table), {}
    for name, dtype in table.dtypes.items():
        if dtype.kind not in "fiu":
            found = functions.categories(variables.value(str(name), True))
            codings[str(name)] = VariableCoding(found.levels, found.ordered)
    return codings


def _as_rows(data: Any) -> Any:
    return data.to_frame().T.infer_objects() if isinstance(data, pd.Series) else data


def _blank_column(kind: str, levels: tuple[str, ...]) -> Any:
    """Two rows of a variable of this class, from which a design takes its coding."""
    if levels:
        return pd.Series(pd.Categorical.from_codes([0, 0], pd.Index(levels), kind == "ordered"))
    if kind.startswith("nmatrix."):
        return np.zeros((2, int(kind.removeprefix("nmatrix."))))
    return np.array([0, 1], bool if kind == "logical" else float)


def _settings(code: Any) -> dict[str, Any]:
    values: dict[str, Any] = dict.fromkeys(code.keywords)
    for name, argument in code.keywords.items():
        with suppress(LookupError):
            values[name] = Scope(None, None, {}).value(argument)
    return values


def _with_contrasts(coding: VariableCoding, saved: Any) -> VariableCoding:
    levels = coding.levels or ()
    k = len(levels)
    endings = tuple(map(str, range(1, k)))
    if isinstance(saved, pd.DataFrame):
        matrix = saved.to_numpy(float).reshape(k, -1)
        return Contrasts(levels, matrix=matrix, endings=endings[: matrix.shape[1]])
    if saved is None or saved in ("contr.treatment", "contr.poly"):
        return VariableCoding(levels, coding.ordered if saved is None else saved == "contr.poly")
    matrices = {
        "contr.SAS": np.eye(k)[:, :-1],
        "contr.sum": np.vstack([np.eye(k - 1), -np.ones(k - 1)]),
        "contr.helmert": (np.diag(np.arange(k)) - np.tri(k, k, -1).T)[:, 1:],
    }
    if saved not in matrices:
        raise Unsupported(f"Its factors are coded by {saved!r}, which we lack.")
    return Contrasts(levels, matrix=matrices[saved], endings=endings)
