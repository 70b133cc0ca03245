"""A model with ``model=False`` is saved without any value or label of a row.

Fitted values and residuals add up to the responses, and scores times loadings to the predictors.
So those go too, and sums over the rows take their place.
"""

from dataclasses import replace

from clustrd_py.pls.formula.design import FormulaDesign
from clustrd_py.pls.formula.functions import Powers
from clustrd_py.pls.mvr_fields import MvrFields

# Stands for an argument with a value for each row. A refit must be given it again: as a condition,
# this names a column that no table has.
WITHHELD = "`(not saved: pass this argument again)`"


def keeps_rows(model: MvrFields) -> bool:
    given = model.call.arguments
    return any(given.get(name, name == "model") for name in ("model", "x", "y"))


def without_points(design: FormulaDesign) -> FormulaDesign:
    """``poly`` remembers the rows at which its recurrence loses digits."""
    transforms = dict(design.memory.transforms)
    for code, found in transforms.items():
        if isinstance(found, Powers) and found.polynomials:
            transforms[code] = replace(found, polynomials=replace(found.polynomials, known={}))
    return replace(design, memory=replace(design.memory, transforms=transforms))
