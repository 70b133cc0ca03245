"""What the calls of poLCA need beyond their arguments: a formula as text, and levels by number."""

import numpy as np
import pandas as pd

from clustrd_py.rbase.syntax import Symbol, backticked, deparse, is_call_of
from parity.calls.steps import Step
from parity.tracing.draft import CannotRepeat, Draft, Given
from parity.tracing.inputs import Inputs


def amend(draft: Draft, inputs: Inputs) -> None:
    arguments = draft.arguments
    if "formula" in arguments:
        arguments["formula"] = Given(_formula(draft, inputs))
        arguments.pop("graphs", None)
        if "data" not in arguments:
            raise CannotRepeat("The items are not columns of data.")
        if not (draft.traced.state or _items_in_result(draft, inputs)):
            arguments["seed"] = Given(1)  # R gave up before it drew, so any seed will do
    if "lc" in arguments and not isinstance(arguments["lc"].value, Step):
        raise CannotRepeat("It is given a model that no repeated call made.")
    if "y" in arguments and isinstance(y := arguments["y"].value, pd.DataFrame):
        # R takes the columns by position, and a factor by its codes.
        codes = y.apply(
            lambda x: x.cat.codes.replace(-1, np.nan) + 1 if x.dtype == "category" else x
        )
        arguments["y"] = Given(codes.to_numpy(float, na_value=np.nan).tolist())


def _items_in_result(draft: Draft, inputs: Inputs) -> list[str]:
    return list(inputs.read(draft.traced.result).get("probs", ())) if draft.traced.result else []


def _formula(draft: Draft, inputs: Inputs) -> str:
    formula = draft.arguments["formula"].value
    if not is_call_of(formula, "~") or len(formula.arguments) != 2:
        return str(formula)
    left, right = formula.arguments
    if right not in (1, None):
        raise CannotRepeat(f"Latent class regression, here on {deparse(right)}, is not ported.")
    if is_call_of(left, "cbind") and all(isinstance(item, Symbol) for item in left.arguments):
        return f"{deparse(left)} ~ 1"
    if not (items := _items_in_result(draft, inputs)):
        raise CannotRepeat(f"The port's formulas cannot work out {deparse(left)}.")
    remark = (
        f"The items of {deparse(left)} were taken to be the columns of data that R's fit names."
    )
    draft.notes.append(remark)
    draft.doubts.append(remark)
    return f"cbind({', '.join(map(backticked, items))}) ~ 1"
