"""Our results in the form of R's, where the two languages hold the same thing differently."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import pls
from clustrd_py.fields import fields_of


class Attributed(dict[Any, Any]):
    """An R list with attributes."""

    def __init__(self, items: Any, **attrs: Any) -> None:
        super().__init__(items)
        self.attrs = attrs


def segments(result: pls.Segments, with_type: bool = True) -> Attributed:
    """R names the segments that ``cvsegments`` makes, and no others."""
    prefix = "" if result.incomplete is None else "V"
    items = {f"{prefix}{j}": rows + 1 for j, rows in enumerate(result, 1)}
    return Attributed(items, type=result.type if with_type else None, incomplete=result.incomplete)


def fit(result: pls.StrippedFit | pd.DataFrame) -> Any:
    """A model or a fit as R's list."""
    if isinstance(result, pd.DataFrame):  # method="model.frame"
        return model_frame(result)
    # R's terms are code, and its model frame has cases of its own.
    fields = _fields_in_r(result, skip=("model", "terms"))
    for name in ("smallNorm", "na_action"):  # positions, which R counts from 1
        if fields.get(name) is not None:
            fields[name] = fields[name] + 1
    if fields.get("validation") is not None:
        validation = _fields_in_r(fields["validation"])
        fields["validation"] = validation | {"segments": segments(validation["segments"])}
    return fields


def model_frame(table: pd.DataFrame) -> dict[str, Any]:
    """By variable, as R's frames of numbers and of matrices would otherwise flatten unalike."""
    return {name: table[name] for name in table.columns.unique(0)}


def transformed(result: Any) -> Any:
    """The result of ``msc`` or ``stdize`` with what it learned as R's attributes."""
    if not isinstance(result, pls.Msc | pls.Stdized):
        return result
    table = pd.DataFrame(result)
    if isinstance(result, pls.Msc):
        table.attrs["reference"] = result.reference
    else:
        table.attrs.update({"stdized:center": result.center, "stdized:scale": result.scale})
    return table


def with_shares(result: Any) -> Any:
    """Scores or loadings with their percentages as R's attribute ``explvar``."""
    if isinstance(result, dict):
        return {name: with_shares(table) for name, table in result.items()}
    table = result.copy()
    table.attrs = {"explvar": pls.explvar(result)}
    return table


def words(result: Any) -> Any:
    """Printed text without its spacing, its quotes and our closing notes."""
    text = repr(result).partition("Differs from R:")[0].partition("Call:")[0]
    return np.array(text.replace("'", "").split())


def _fields_in_r(result: object, skip: tuple[str, ...] = ()) -> dict[str, Any]:
    result_class: type = type(result)
    declared = fields_of(result_class)
    names = sorted(name for name, field in declared.items() if field.in_r and name not in skip)
    return {name: getattr(result, name) for name in names}
