"""A ``train`` object says many things twice, and R's ``predict`` may read the copy that we do not.

Where the copies disagree, we refuse to predict.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from clustrd_py.pls.formula.terms import expand
from clustrd_py.rbase.syntax import Call
from clustrd_py.rfiles.fits.fields import Unsupported, numbers, texts
from clustrd_py.rfiles.fits.regression.read import SavedModel
from clustrd_py.rfiles.fits.regression.sources import formula_of_names, variable_names
from clustrd_py.rfiles.objects import attributes

# The arguments in which R saves what each transform learned.
_LEARNED = {
    "poly": {"coefs"},
    "scale": {"center", "scale"},
    "stdize": {"center", "scale"},
    "msc": {"reference"},
}


class ConflictingField(Unsupported):
    """A field contradicts the rest of the object, as none that caret wrote does."""

    field = ""


def require(field: str, holds: bool, otherwise: str) -> None:
    if not holds:
        error = ConflictingField(otherwise)
        error.field = field
        raise error


def is_reordered(names: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether a name stands elsewhere among the others. Names that are spelled apart pass."""
    first, second = ([str(name).replace("`", "") for name in x] for x in (names, others))
    known = set(second)
    return any(a != b and a in known for a, b in zip(first, second, strict=False))


def check_final_model(fields: Mapping[Any, Any], final: SavedModel, has_classes: bool) -> None:
    """What tells R which kind of prediction to make, of which size and from which columns."""
    kind = "Classification" if has_classes else "Regression"
    for field, said in [
        ("modelType", fields.get("modelType", kind)),
        ("finalModel$problemType", final.fields.get("problemType", kind)),
    ]:
        fault = f"Its {field} is not {kind!r}, which is what the final model was fitted for."
        require(field, texts(said) == (kind,), fault)
    size = final.options["ncomp"]
    if final.fields.get("ncomp") is not None:
        fault = f"Its final model's ncomp is not {size}, the number of components that it has."
        require("finalModel$ncomp", numbers(final.fields, "ncomp").max() == size, fault)
    if (tuned := final.fields.get("tuneValue")) is not None:
        fault = f"Its final model's tuneValue is less than the {size} components that it has."
        require("finalModel$tuneValue", numbers(tuned, "ncomp").min() >= size, fault)
    about = attributes(final.terms)
    fault = "R's predict would change the final model's predictors, and the fit did not."
    is_plain = str(about.get("predvars", about.get("variables"))) == str(about.get("variables"))
    require("finalModel$terms$predvars", is_plain or "modelType" not in fields, fault)


def check_terms(terms: Call) -> None:
    """We read the formula, and R reads the attributes that were made from it."""
    about, ours = attributes(terms), expand(formula_of_names(terms), ())
    labels = variable_names(about["variables"])
    factors = np.asarray(about["factors"], float).reshape(len(labels), -1)
    theirs = [{labels[i]: x[i] for i in np.flatnonzero(x)} for x in factors.T]
    names = variable_names(Call("list", ours.variables, ("",) * len(ours.variables)))
    used = [{names[v] for v in term} for term in ours.terms]
    fault = "The attributes of its terms, which R's predict follows, are not those of its formula."
    require("terms", (about["intercept"], about["response"]) == (ours.intercept, 1), fault)
    require("terms", [set(term) for term in theirs] == used, fault)
    # R marks with 2 a variable that gets a column for each level.
    for at, term in enumerate(theirs):
        for name, mark in term.items():
            rest = set(term) - {name}
            is_full = bool(rest) and not any(rest <= earlier for earlier in used[:at])
            if mark != (2 if is_full else 1) and (rest or ours.intercept):
                raise Unsupported("We cannot code its formula's variables as R did.")


def check_predvars(terms: Call, computed: Collection[str]) -> None:
    """R's predict runs ``predvars``. Of the variables that are code, we run the ``computed``."""
    variables, codes = (attributes(terms)[name].arguments[1:] for name in ("variables", "predvars"))
    for variable, code in zip(variables, codes, strict=True):
        if isinstance(variable, Call) and str(variable) not in computed:
            continue
        fault = f"R's predict would take {str(code)[:100]} for {variable}, and the fit did not."
        if not (isinstance(variable, Call) and variable.function_name in _LEARNED):
            require("terms$predvars", str(code) == str(variable), fault)
            continue
        require("terms$predvars", isinstance(code, Call) and _head(code) == _head(variable), fault)
        if not _differs_only_in_what_it_learned(variable, code):
            raise Unsupported(f"We cannot compute {variable} as R's predict would.")


def _head(call: Call) -> list[str]:
    return [str(part) for part in (call.function, *call.arguments[:1])]


def _differs_only_in_what_it_learned(variable: Call, code: Call) -> bool:
    learned = _LEARNED[variable.function_name]
    before, after = (
        [(k, str(x)) for k, x in zip(c.names, c.arguments, strict=True) if k not in learned][1:]
        for c in (variable, code)
    )
    # A centre or a scale that is TRUE or left out would be learned from the new rows.
    is_fixed = len(code.arguments) == 3 and not any(x is True for x in code.arguments)
    return before == after and (is_fixed or "center" not in learned)
