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

_UNDER_OWN_NAME: tuple[Callable[..., Any], ...] = (
    refits.update, refits.crossval,
    models.with_options, models.pls_options,
    segments.cvsegments, segments.fac2seg,
    predictions.coef, predictions.predict, predictions.fitted, predictions.residuals,
    predictions.model_frame, predictions.model_matrix,
    extractors.scores, extractors.loadings, extractors.explvar, extractors.respnames,
    extractors.prednames, extractors.compnames,
    errors.as_data_frame, errors.selectNcomp,
    inference.var_jack, inference.vcov,
    transforms.msc, transforms.stdize,
    text.summary,
)  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in _UNDER_OWN_NAME},
    **{name: partial(models.fitted_by, name) for name in models.WRAPPERS},
    **{name: partial(algorithms.algorithm, name) for name in algorithms.ALGORITHMS},
    **{name: partial(errors.Errors, name) for name in ("MSEP", "RMSEP", "R2", "mvrValstats")},
    **{
        name: partial(extractors.field, name)
        for name in ("loading_weights", "Yscores", "Yloadings")
    },
    "jack_test": inference.ExpectedJackTest,
    "print": text.printed,
}

# By the function's name. Each takes a Rounding, and then the arguments of the call.
REFERENCES: dict[str, Callable[..., Result]] = {
    name: within_reach()(function) for name, function in _FUNCTIONS.items()
}
