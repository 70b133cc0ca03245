"""poLCA: latent classes without covariates."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import latent
from clustrd_py.cluster.results.base import fields_in_r
from clustrd_py.cluster.results.partition import Partition
from clustrd_py.rbase.factors import factor
from clustrd_py.rbase.syntax import backticked
from parity.extend import CallPair, Family, Fields, Formula, Function
from parity.references import polca as reference
from parity.suite.families.polca.cases import cases, strategies

_COVARIATES = "It belongs to covariates, which are not ported."
_NOT_COMPARED = {
    **dict.fromkeys(["coeff", "coeff_se", "coeff_V", "x"], _COVARIATES),
    "y": "It repeats the data, as odata does.",
    "probs_start_ok": "The port refuses a start that does not fit.",
    "time": "It is a timing.",
}


def _formula(given: Any) -> Formula:
    """R has no list of names."""
    listed = not isinstance(given, str)
    return Formula(f"cbind({', '.join(map(backticked, given))}) ~ 1" if listed else given)


def _as_in_r(fit: latent.LatentClasses) -> dict[str, Any]:
    """R's fields. Its predcell has the numbers of the levels, and one class has no starts."""
    names = fields_in_r(type(fit)).keys() - fields_in_r(Partition).keys()
    absent = ("attempts", "P_se") if len(fit.P) == 1 else ()
    fields = {name: getattr(fit, name) for name in sorted(names) if name not in absent}
    cells = fit.predcell
    codes = [
        probs.columns.get_indexer(own.levels)[own.codes] + 1
        for at, probs in enumerate(fit.probs.values())
        for own in [factor(cells.iloc[:, at])]
    ]
    return fields | {
        "predcell": np.column_stack([*codes, cells.iloc[:, -2:]]) if len(cells) else np.nan
    }


def _plain_label(label: str) -> str:
    return re.sub(r"^(?:class (\d+): |Pr\((\d+)\))$", r"\1\2", label)


def _in_plain_form(fields: Fields) -> Fields:
    """Without R's wording of labels, its NA for errors not asked for, and its unnamed start."""
    plain, items = {}, [name[6:] for name in fields if name.startswith("probs.")]
    numbered = {f"probs_start.{at}": f"probs_start.{item}" for at, item in enumerate(items, 1)}
    renamed = numbered if numbered.keys() <= fields.keys() - numbered.values() else {}
    for name, array in fields.items():
        if name.startswith("probs."):
            names = tuple(axis and tuple(map(_plain_label, axis)) for axis in array.names)
            plain[name] = replace(array, names=names)
        elif name.startswith("probs_start."):
            plain[renamed.get(name, name)] = array.reshaped(*array.values.shape)
        elif name == "predcell":  # R respells the names of its columns
            plain[name] = array.reshaped(*array.values.shape)
        elif name == "predclass" and array.values.ndim == 2:
            plain[name] = array.reshaped(-1)
        elif not (name.endswith("_se") and array.type == "logical"):
            plain[name] = array
    return plain


def _align(pair: CallPair) -> None:
    pair.ours, pair.theirs = _in_plain_form(pair.ours), _in_plain_form(pair.theirs)
    pair.scale(["probs", "posterior"], 1.0)
    pair.scale(["probs_se", "P_se"], 1e-6)  # at a probability of 1, R has rounding error alone
    if "N" in pair.theirs:  # each is a sum over the rows, whose terms may all but cancel
        pair.scale(["Gsq", "Chisq", "llik", "attempts"], pair.theirs["N"].values)


def _as_column(probabilities: pd.Series) -> Any:
    return probabilities.to_numpy()[:, None]


def _without_class_names(pair: CallPair) -> None:
    """R's rows take their names with them, where ours are numbered by their new place."""
    for name, array in pair.theirs.items():
        pair.theirs[name] = replace(array, names=(None, *array.names[1:]))


FUNCTIONS = (
    Function(
        "poLCA",
        latent.poLCA,
        seed="set.seed",
        to_r={"formula": _formula},
        view=_as_in_r,
        align=_align,
        tolerances={"probs_se": "decomposition", "P_se": "decomposition"},
        not_compared=_NOT_COMPARED,
        reference=reference.poLCA,
    ),
    Function("poLCA_entropy", latent.poLCA_entropy),
    Function("poLCA_posterior", latent.poLCA_posterior),
    Function("poLCA_predcell", latent.poLCA_predcell, view=_as_column),
    Function("poLCA_reorder", latent.poLCA_reorder, align=_without_class_names),
)
FAMILY = Family(
    "polca",
    "poLCA",
    FUNCTIONS,
    cases,
    release="1.6.0.2",
    module="clustrd_py.latent",
    formula_functions=("cbind",),
    strategies=strategies,
)
