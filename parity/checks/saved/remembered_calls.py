"""The call that one of our results came from, as far as the result remembers it.

A reference is worked out from such a call, so it takes only data and arguments from the result.
The one exception is a model's segments, which are held to R's on their own.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import DataError, pls
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.cluster.results.stability import GlobalStability, LocalStability
from clustrd_py.cluster.results.tuning import Tuning
from clustrd_py.pls.formula.table import AbsentTable, Numbers, Text, Variables
from parity.calls.call import Call, call

_NO_SEED = "It was made from a random stream, or read from R, so its seed is not known."
_OF_VALIDATION = ("validation", "segments", "segment_type", "length_seg", "jackknife", "seed")


@dataclass(frozen=True)
class Origin:
    """A result came from one of ``calls``, or from one of ``guesses`` if a reference says so.

    With none, ``bare`` names the function, and ``lacking`` says why there is no reference.
    """

    bare: Call
    lacking: str = ""
    calls: Sequence[Call] = field(default_factory=list)
    guesses: Sequence[Call] = field(default_factory=list)


def origin_of(result: Any, models: Sequence[pls.Mvr] = ()) -> Origin | None:
    """None for what is no result of ours. Errors and tests may be those of one of ``models``."""
    if isinstance(result, ClusterFit):
        return _of_fit(result)
    if isinstance(result, Tuning):
        return _of_tuning(result)
    if isinstance(result, GlobalStability | LocalStability):
        name = "global_bootclus" if isinstance(result, GlobalStability) else "local_bootclus"
        return Origin(call(name), "A bootstrap does not keep its data.")
    if isinstance(result, pls.Mvr):
        lacking = "The model does not keep its data."
        return Origin(call(result.call.function), lacking, list(_model_calls(result)))
    if isinstance(result, pls.StrippedFit):
        return Origin(call("kernelpls_fit"), "The fit does not keep its data.")
    if isinstance(result, pls.MvrVal | pls.ValStats | pls.JackTest):
        name, variants = _of_model(result)
        fits = [fit for model in models for fit in _model_calls(model)]
        guesses = [fit.then(name, **arguments) for fit in fits for arguments in variants]
        lacking = "It keeps neither its model nor its test rows, and no model in ours gives it."
        return Origin(call(name), lacking, guesses=guesses)
    if isinstance(result, pls.Segments):
        return _of_segments(result)
    return None


def _analysis(fit: ClusterFit) -> dict[str, Any]:
    analysis = fit.analysis
    arguments = {"data": fit.odata, "method": analysis.method.name, **analysis.options}
    arguments |= {"nstart": analysis.nstart, "seed": fit.seed, "as_r": analysis.as_r}
    return arguments | ({} if analysis.given is None else {"smartStart": analysis.given + 1})


def _of_fit(fit: ClusterFit) -> Origin:
    nclus, ndim = fit.centroid.shape
    made = call(fit.analysis.method.function, nclus=nclus, ndim=ndim, **_analysis(fit))
    return Origin(made, _NO_SEED, [] if fit.seed is None and nclus > 1 else [made])


def _of_tuning(tuning: Tuning) -> Origin:
    ks, ds = (axis.tolist() for axis in tuning.critgrid.axes)
    arguments = _analysis(tuning.clusobjbest) | {"nclusrange": ks, "ndimrange": ds}
    arguments.pop("gamma", None)  # an option of clusmca that a tuning does not offer
    calls = [call("tuneclus", **arguments, criterion=tuning.crit, dst=d) for d in ("full", "low")]
    return Origin(calls[0], _NO_SEED, [] if tuning.seed is None else calls)


def _model_calls(model: pls.Mvr) -> Iterator[Call]:
    """``crossval`` keeps the call of the model that it was given, so it may have come after."""
    function, given = model.call.function, dict(model.call.arguments)
    if isinstance(given.get("data"), AbsentTable | None):
        return
    arguments = {name: value for name, value in given.items() if name not in _OF_VALIDATION}
    arguments |= {"data": _table(given["data"]), "ncomp": model.ncomp}
    if not function.startswith("nipals"):  # pls_options may have chosen it
        arguments["method"] = model.method
    if model.validation is None:
        yield call(function, **arguments)
        return
    folds = {
        "segments": model.validation.segments.tolist(),
        "jackknife": model.validation.coefficients is not None,
    }
    if given.get("validation", "none") != "none":
        yield call(function, **arguments, validation="CV", **folds)
    yield call(function, **arguments).then("crossval", **folds)


def _table(data: Any) -> Any:
    """The model's private copy of its data, as a table or a dict again."""
    if not isinstance(data, Variables):
        return data
    columns = {}
    for name in data.names:
        # A column that cannot be read is one that the formula did not use.
        with warnings.catch_warnings(action="ignore"), suppress(DataError):
            columns[name] = _column(data.value(name))
    rows = data.row_labels(0)
    if rows.empty:  # a dict has no rows of its own
        labels = {name: data.entry_labels(name) for name in columns}
        return {k: x if labels[k] is None else x.set_axis(labels[k]) for k, x in columns.items()}
    if any(column.ndim == 2 for column in columns.values()):
        columns = {k: x if x.ndim == 2 else x.to_frame("") for k, x in columns.items()}
    return pd.concat(columns, axis=1).set_axis(rows)


def _column(value: Any) -> Any:
    if not isinstance(value, Numbers):
        levels = pd.Series(pd.Categorical.from_codes(value.codes, value.levels, value.ordered))
        return levels.astype(object) if isinstance(value, Text) else levels
    if value.values.ndim == 2:
        return pd.DataFrame(value.values, columns=value.columns)
    return pd.Series(value.values, dtype="boolean" if value.logical else float)


def _of_model(result: pls.MvrVal | pls.ValStats | pls.JackTest) -> tuple[str, list[dict[str, Any]]]:
    """The function, and the arguments that the result's labels leave possible."""
    if isinstance(result, pls.JackTest):
        sizes = [int(label.split()[0]) for label in result.sd["model"].to_numpy()]
        return "jack_test", [{"ncomp": sizes, "use_mean": mean} for mean in (True, False)]
    is_sums = isinstance(result, pls.ValStats)
    values = result.SSE if isinstance(result, pls.ValStats) else result.val
    estimates = values["estimate"].to_numpy().tolist()
    arguments = {"estimate": estimates, "intercept": 0 in result.comps}
    arguments["ncomp" if result.cumulative else "comps"] = [a for a in result.comps if a]
    name = "mvrValstats" if is_sums else getattr(result, "type", "")
    return name, [] if "test" in estimates else [arguments]


def _of_segments(segments: pls.Segments) -> Origin:
    lacking = "Segments do not keep all the arguments that made them."
    rows = int(np.sum([len(segment) for segment in segments]))
    made = call("cvsegments", rows, len(segments), type=segments.type, seed=segments.seed)
    has_seed = segments.type != "random" or segments.seed is not None
    is_known = segments.incomplete is not None and has_seed
    return Origin(call("cvsegments"), lacking, guesses=[made] if is_known else [])
