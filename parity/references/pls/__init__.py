"""What each function of pls should give, and where R's defects reach in that call."""

from collections.abc import Callable
from functools import partial
from typing import Any

from parity.references.pls import (
    algorithms,
    errors,
    extractors,
    inference,
    models,
    predictions,
    refits,
    segments,
    text,
    transforms,
)
from parity.references.pls.results import Result, within_reach

_BY_MODULE = {
    refits: "update crossval",
    models: "with_options pls_options",
    segments: "cvsegments fac2seg",
    predictions: "coef predict fitted residuals model_frame model_matrix",
    extractors: "scores loadings explvar respnames prednames compnames",
    errors: "as_data_frame selectNcomp",
    inference: "var_jack vcov",
    transforms: "msc stdize",
    text: "summary",
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(module, name)
        for module, names in _BY_MODULE.items()
        for name in names.split()
    },
    **{name: partial(models.fitted_by, name) for name in models.WRAPPERS},
    **{name: partial(algorithms.algorithm, name) for name in algorithms.ALGORITHMS},
    **{name: partial(errors.Errors, name) for name in ("MSEP", "RMSEP", "R2", "mvrValstats")},
    **{
        name: partial(extractors.field, name)
        for name in ("loading_weights", "Yscores", "Yloadings")
    },
    "jack_test": inference.JackTest,
    "print": text.printed,
}

# By the function's name. Each takes a Rounding, and then the arguments of the call.
REFERENCES: dict[str, Callable[..., Result]] = {
    name: within_reach()(function) for name, function in _FUNCTIONS.items()
}
