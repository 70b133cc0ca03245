"""R's ``mvr`` and its wrappers: from a formula and a table to a model."""

import copy
import inspect
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ParamSpec

import numpy as np
import pandas as pd

from clustrd_py.alignment import Labels, in_column_order
from clustrd_py.arguments import Seed, choice, flag, whole_number
from clustrd_py.differences import announce, in_order
from clustrd_py.errors import ArgumentError, ArgumentTypeError, warn
from clustrd_py.parallel import worker_count
from clustrd_py.pls import options as settings
from clustrd_py.pls.algorithms.methods import (
    METHODS,
    PCR_METHODS,
    PLS_METHODS,
    Recipe,
    Training,
    checked_options,
)
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.detached import with_table, without_table
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.formula.frame import Frame, model_frame
from clustrd_py.pls.formula.rows import gap_policy
from clustrd_py.pls.formula.table import Table, as_table
from clustrd_py.pls.formula.terms import updated
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.preprocessing import per_column
from clustrd_py.pls.solution import Solution
from clustrd_py.pls.validation.folds import Refit
from clustrd_py.pls.validation.result import Validation
from clustrd_py.pls.validation.run import cross_validate, most_components
from clustrd_py.pls.validation.segments import Segments, segments_for
from clustrd_py.rbase.random import MAX_SEED, RRandom
from clustrd_py.tables import private, row_labels

Parameters = ParamSpec("Parameters")

_ARGUMENTS = """

    Args:
        formula: such as "y ~ NIR", "y ~ ." or "cbind(a, b) ~ msc(NIR) + batch"
        ncomp: components; by default as many as the data allow
        Y_add: for cppls, additional responses: a column's name, or an array
        data: a pandas, polars or Arrow table, or a dict of arrays
        subset: flags, positions from 0, row labels as an index, or a condition such as "age > 30"
        na_action: "omit" (the default), "exclude", "fail", or "pass" (the default for NIPALS)
        scale: True divides X by its standard deviations, in each fold anew; or give divisors
        validation: "none", "CV" or "LOO"
        model: False keeps no copy of the data, so that ``crossval`` and ``update`` need them again
        segments: for "CV": how many (10), or a list of the row positions of each
        segment_type: as in ``cvsegments``
        length_seg: as in ``cvsegments``
        jackknife: keep the coefficients of each fold, for ``var_jack`` and ``jack_test``
        weights: for cppls, a weight for each row: a column's name, or an array
        seed: R's ``set.seed`` just before the call, or an ``RRandom`` stream
        as_r: give R's numbers where they are wrong and can be replayed
        **options: the method's own, as in its ``*_fit`` function
    """
_OF_FOLDS = ("segments", "segment_type", "length_seg")


@dataclass(frozen=True)
class _Wrapper:
    """A way into ``mvr``. ``usual`` is its method, or the option that names it."""

    name: str
    methods: tuple[str, ...]
    usual: str

    def method(self, given: Any) -> str:
        if given is None:
            return str(settings.current.get(self.usual, self.usual))
        given = "model.frame" if given == "model_frame" else given
        return choice("method", given, (*self.methods, "model.frame"))


def _arguments(
    formula: str,
    ncomp: int | None = None,
    Y_add: Any = None,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    method: str | None = None,
    scale: Any = False,
    center: bool = True,
    validation: str = "none",
    model: bool = True,
    x: bool = False,
    y: bool = False,
    *,
    segments: Any = 10,
    segment_type: str = "random",
    length_seg: int | None = None,
    jackknife: bool = False,
    trace: bool = False,
    weights: Any = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    as_r: bool = False,
    **options: Any,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The signature that ``mvr`` and its wrappers share. Gives the arguments, and the options."""
    given = locals()
    return {key: given[key] for key in _DEFAULTS}, options


def _public(
    read: Callable[Parameters, tuple[dict[str, Any], dict[str, Any]]], wrapper: _Wrapper, title: str
) -> Callable[Parameters, Mvr]:
    def function(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Mvr:
        try:
            given, options = read(*args, **kwargs)
        except TypeError as error:
            raise ArgumentTypeError(str(error).replace(read.__name__, wrapper.name)) from None
        model: Mvr = _fit(wrapper, given, options)
        return model

    signature = inspect.signature(read).replace(return_annotation=Mvr)
    vars(function).update(__signature__=signature)
    function.__name__ = function.__qualname__ = wrapper.name
    function.__doc__ = title + _ARGUMENTS
    return function


mvr = _public(
    _arguments,
    _Wrapper("mvr", tuple(METHODS), "mvralg"),
    "Multivariate regression by any ``method``.",
)
plsr = _public(
    _arguments, _Wrapper("plsr", PLS_METHODS, "plsralg"), "Partial least squares regression."
)
pcr = _public(_arguments, _Wrapper("pcr", PCR_METHODS, "pcralg"), "Principal component regression.")
cppls = _public(
    _arguments,
    _Wrapper("cppls", ("cppls",), "cpplsalg"),
    "Canonical powered partial least squares.",
)
nipals = _public(
    _arguments, _Wrapper("nipals", ("nipalspls",), "nipalspls"), "PLS regression on data with gaps."
)
nipalspcr = _public(
    _arguments, _Wrapper("nipalspcr", ("nipalspc",), "nipalspc"), "PCR on data with gaps."
)

FUNCTIONS = {f.__name__: f for f in (mvr, plsr, pcr, cppls, nipals, nipalspcr)}
_DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(mvr).parameters.items()
    if name != "options"
}


def update(model: Mvr, formula: str | None, changes: dict[str, Any]) -> Mvr:
    arguments = dict(model.call.arguments)
    if formula is not None:
        if not isinstance(formula, str):
            raise ArgumentTypeError("update takes a formula, then the changes by name.")
        changes = {**changes, "formula": updated(arguments["formula"], formula, model.terms)}
    function = model.call.function
    usual = {"mvr": "mvralg", "plsr": "plsralg", "pcr": "pcralg"}.get(function)
    if usual and settings.current[usual] != model.method:
        arguments["method"] = model.method
    # What belonged to the old validation or the old method does not carry over.
    stale: set[str] = set()
    if "validation" in changes and (new := _validation(changes["validation"])) != "CV":
        stale |= {*_OF_FOLDS, *["jackknife"] * (new == "none")}
    if "segments" in changes:
        stale.add("length_seg")
    if changes.get("method") in METHODS:
        stale |= set(METHODS[model.method].options) - set(METHODS[changes["method"]].options)
    kept = {name: value for name, value in arguments.items() if name not in stale}
    result: Mvr = FUNCTIONS[function](**(kept | changes))
    return result


def frame_for(arguments: dict[str, Any], method: str) -> Frame:
    """The model frame of a call's arguments, whose ``data`` is replaced by a private copy."""
    if arguments.get("data") is None:
        raise ArgumentTypeError(
            "Pass the table by name, as data=...: a DataFrame, or a dict of arrays. As in R, the "
            "second and third arguments are ncomp and Y_add."
        )
    keep = arguments.get("model", True) or arguments.get("x", False)
    table = arguments["data"] = as_table(arguments["data"], keep=keep)
    extras = {k: arguments[k] for k in ("Y_add", "weights") if arguments.get(k) is not None}
    allows_gaps = method in METHODS and METHODS[method].allows_gaps
    policy = gap_policy(arguments.get("na_action"), "pass" if allows_gaps else "omit")
    if policy == "pass" and not allows_gaps and method in METHODS:
        policy = "fail"
    frame = model_frame(arguments["formula"], table, arguments.get("subset"), policy, extras)
    if method in ("cppls", "model.frame") or not extras:
        return frame
    for name, numbers in frame.extras.items():
        if name == "Y_add" or np.ptp(numbers.values) != 0:  # equal weights suit any method
            raise ArgumentError(f"{name} works only with cppls; R's {method} ignores it.")
    return replace(frame, extras={})


def training_of(frame: Frame, X: Array) -> Training:
    extras = {name: numbers.values for name, numbers in frame.extras.items()}
    return Training.checked(X, frame.Y.copy(), **extras)


def given_its_data(model: Mvr, data: Any) -> Mvr:
    """For the functions that take the training table of a ``model=False`` fit as ``data``."""
    if data is None:
        return model
    frame = frame_for({**model.call.arguments, "data": data}, model.method)
    return with_table(model, frame, training_of(frame, frame.X))


def _fit(wrapper: _Wrapper, given: dict[str, Any], options: dict[str, Any]) -> Any:
    started = time.perf_counter()
    method = wrapper.method(given["method"])
    if method == "model.frame":
        return frame_for(given, method).as_table()
    checked = checked_options(method, options, tuple(_DEFAULTS)) | settings.tolerances_for(method)
    for name in ("center", "model", "x", "y", "jackknife", "trace", "as_r"):
        given[name] = flag(name, given[name])
    given["validation"] = _validation(given["validation"])
    if given["seed"] is not None and not isinstance(given["seed"], RRandom):
        whole_number("seed", given["seed"], -MAX_SEED, MAX_SEED)
    worker_count(given["n_jobs"], large=False)
    if isinstance(given["segments"], Iterator):
        given["segments"] = list(given["segments"])
    frame = frame_for(given, method)
    names = ModelDimnames(frame.labels, frame.response_names, frame.design)
    X, divisors = frame.X, None
    if not isinstance(given["scale"], bool | np.bool_):
        divisors = _divisors(given["scale"], names, frame)
        X = X / divisors
    rows = training_of(frame, X)
    segments = _segments(given, frame)
    recipe = Recipe(
        method,
        _ncomp(given["ncomp"], X.shape, segments),
        given["center"],
        divisors is None and bool(given["scale"]),
        given["as_r"],
        checked,
    )

    problem = recipe.prepare(rows)
    validation, differences, unconverged = None, set(), {}
    if segments is not None:  # first, as the fit can use the products that the folds make
        refit = Refit(recipe, rows, given["jackknife"])
        outcome = cross_validate(refit, problem, segments, given["n_jobs"], given["trace"])
        validation, unconverged = Validation(outcome.arrays, names), outcome.unconverged
        differences = outcome.differences | set(segments.differs_from_r)
    found = recipe.fit(problem, rows.Y_add)
    differences |= found.differences | ({"P51"} if frame.design.names_lone_column else set())
    if frame.design.has_contrasts_inaccurate_in_r:
        differences.add("P58")
        announce(["P58"])
    recipe.warn_unconverged(found.unconverged, unconverged)
    recipe.announce(differences, (problem, found))
    if divisors is not None:
        found.fields["scale"] = divisors
    made_here = segments is not None and isinstance(given["segments"], int | float | np.number)
    model = Mvr(
        Solution.of(problem, found, METHODS[method].allows_gaps),
        names,
        in_order(differences) if differences else (),
        call=ModelCall(wrapper.name, _remembered(given | options)),
        validation=validation,
        seed=None if segments is None else segments.seed,
        fit_time=time.perf_counter() - started,
        nobjOrig=frame.count,
        _recipe=recipe,
        _Y=rows.Y,
        _training=rows,
        _frame=frame,
        _draws_segments=made_here and _draws(given),
    )
    return model if given["model"] else without_table(model, given["x"])


def _validation(given: Any) -> str:
    return "none" if given is None else choice("validation", given, ("none", "CV", "LOO"))


def _draws(given: dict[str, Any]) -> bool:
    return given["validation"] == "CV" and "random".startswith(str(given["segment_type"]).lower())


def _is_default(name: str, value: Any) -> bool:
    default = _DEFAULTS.get(name, _DEFAULTS)
    return value is default or (type(value) is type(default) and value == default)


def _remembered(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments that were given, out of the reach of later changes. A stream stays shared."""
    return {
        name: value if isinstance(value, str | int | Table | Segments | RRandom) else _copy(value)
        for name, value in arguments.items()
        if not _is_default(name, value)
    }


def _copy(value: Any) -> Any:
    return private(value) if isinstance(value, pd.Series | pd.DataFrame) else copy.deepcopy(value)


def _divisors(scale: Any, names: ModelDimnames, frame: Frame) -> Array:
    predictors = names.predictor.tolist()
    if scale is None or isinstance(scale, str) or (np.isscalar(scale) and len(predictors) > 1):
        raise ArgumentTypeError(
            f"scale must be True, False, or a number for each predictor, not {scale!r}."
        )
    scale = in_column_order("scale", scale, _names_in_use(predictors, scale, frame))
    return per_column("scale", scale, len(predictors))


def _names_in_use(predictors: list[str], scale: Any, frame: Frame) -> Labels:
    """A column's own name will do for that of its predictor, such as "log(X)a" or "`a b`"."""
    labels, (first, *others) = row_labels(scale), frame.design.codings
    if labels is not None and not others and isinstance(first.columns, pd.Index):
        own = first.columns
        if len(own) == len(predictors) and own.isin(labels).all():
            return own
    quoted = labels is not None and any(str(label).startswith("`") for label in labels)
    return predictors if quoted else [re.sub(r"^`([^`]*)`$", r"\1", name) for name in predictors]


def _segments(given: dict[str, Any], frame: Frame) -> Segments | None:
    validation, n = given["validation"], len(frame.labels)
    if validation == "CV":
        folds = {name: given[name] for name in _OF_FOLDS}
        return segments_for(n, seed=given["seed"], rows=frame.own_labels, **folds)
    unused = (*_OF_FOLDS, "jackknife") if validation == "none" else _OF_FOLDS
    if idle := [name for name in unused if not _is_default(name, given[name])]:
        warn(f"{idle[0]} has no effect with validation={validation!r}. Use validation='CV'.")
    return Segments.leave_one_out(n) if validation == "LOO" else None


def _ncomp(given: Any, shape: tuple[int, ...], segments: Segments | None) -> int:
    n, p = shape
    ncomp = most = min(n - 1, p)
    if given is not None and (ncomp := whole_number("ncomp", given)) > most:
        raise ArgumentError(
            f"ncomp must be at most {most} for {n} rows and {p} predictors, not {given}."
        )
    if segments is not None and ncomp > (most := most_components(n, segments)):
        if given is not None:
            warn(f"ncomp is reduced to {most}, the most that the smallest training fold allows.")
        return most
    return ncomp
