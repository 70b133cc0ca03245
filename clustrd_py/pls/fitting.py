"""From the arguments of ``mvr`` or of a wrapper to a model."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np

from clustrd_py.arguments import choice, flag, whole_number
from clustrd_py.differences import announce, in_order
from clustrd_py.errors import ArgumentError, ArgumentTypeError, warn
from clustrd_py.parallel import worker_count
from clustrd_py.pls import options as settings
from clustrd_py.pls.algorithms.components import Components
from clustrd_py.pls.algorithms.methods import (
    METHODS,
    PCR_METHODS,
    PLS_METHODS,
    Recipe,
    Training,
    checked_options,
)
from clustrd_py.pls.algorithms.problem import Array, NotFiniteError, Problem
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.detached import without_table
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.divisors import given_divisors
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.formula.terms import is_misread_by_update, updated
from clustrd_py.pls.mvr_fields import Model, MvrFields
from clustrd_py.pls.newdata import RowCoder
from clustrd_py.pls.readonly import ReadOnlyMapping, independent
from clustrd_py.pls.signature import DEFAULTS, is_default, read_arguments
from clustrd_py.pls.solution import ModelArrays
from clustrd_py.pls.training import TrainingData, frame_for, training_of
from clustrd_py.pls.validation.folds import Refit
from clustrd_py.pls.validation.run import cross_validate, most_components
from clustrd_py.pls.validation.segments import Segments, segments_for
from clustrd_py.rbase.random import MAX_SEED, RRandom

_OF_FOLDS = ("segments", "segment_type", "length_seg")


@dataclass(frozen=True)
class OfferedMethods:
    """The methods of a fitting function, and the ``pls_options`` setting that picks the default."""

    names: tuple[str, ...]
    setting: str | None = None

    @property
    def default(self) -> str:
        return self.names[0] if self.setting is None else str(settings.current[self.setting])

    def chosen(self, given: Any) -> str:
        if given is None:
            return self.default
        given = "model.frame" if given == "model_frame" else given
        return choice("method", given, (*self.names, "model.frame"))


FUNCTIONS = {
    "mvr": OfferedMethods(tuple(METHODS), "mvralg"),
    "plsr": OfferedMethods(PLS_METHODS, "plsralg"),
    "pcr": OfferedMethods(PCR_METHODS, "pcralg"),
    "cppls": OfferedMethods(("cppls",), "cpplsalg"),
    "nipals": OfferedMethods(("nipalspls",)),
    "nipalspcr": OfferedMethods(("nipalspc",)),
}


def fit_model(
    model_class: type[Model],
    function: str,
    given: dict[str, Any],
    options: dict[str, Any],
    *,
    has_new_formula: bool = False,
) -> Model:
    """Fit and validate. The class is an argument because its own ``update`` calls this."""
    started = time.perf_counter()
    method = FUNCTIONS[function].chosen(given["method"])
    if method == "model.frame":  # R's way to see the variables, which the types leave out
        return cast(Model, frame_for(given, method).as_table())
    fitting = Fitting.checked(function, given, options, started, has_new_formula)

    def fit(trusting: bool) -> Model:
        frame = frame_for(given, method, trusting)
        X, divisors = frame.X, None
        if not isinstance(given["scale"], bool | np.bool_):
            divisors = given_divisors(given["scale"], _names_of(frame), frame)
            X = X / divisors
        rows, segments = training_of(frame, X), _segments(given, frame)
        model = fitting.model(model_class, frame, rows, segments, divisors)[0]
        return model if given["model"] else without_table(model, frame, given["x"])

    # The fit's own pass finds any gaps. Segments, though, need the number of rows beforehand.
    if given["validation"] == "none":
        with suppress(NotFiniteError):
            return fit(trusting=True)
    return fit(trusting=False)


@dataclass(frozen=True)
class Fitting:
    """A call whose arguments are checked as far as they can be without the data."""

    function: str
    method: str
    given: dict[str, Any]
    options: dict[str, Any]
    checked_options: dict[str, Any]
    started: float
    has_new_formula: bool

    @classmethod
    def checked(
        cls,
        function: str,
        given: dict[str, Any],
        options: dict[str, Any],
        started: float,
        has_new_formula: bool = False,
    ) -> Self:
        method = FUNCTIONS[function].chosen(given["method"])
        own = checked_options(method, options, tuple(DEFAULTS)) | settings.tolerances_for(method)
        _check_in_place(given)
        return cls(function, method, given, options, own, started, has_new_formula)

    def model(
        self,
        model_class: type[Model],
        frame: Frame,
        rows: Training,
        segments: Segments | None,
        divisors: Array | None = None,
    ) -> tuple[Model, Problem, Components]:
        """The model of these rows, and what it was made from."""
        given, names = self.given, _names_of(frame)
        recipe = Recipe(
            self.method,
            _ncomp(given["ncomp"], rows.X.shape, segments),
            given["center"],
            divisors is None and bool(given["scale"]),
            options=ReadOnlyMapping(self.checked_options),
        ).replaying(given["as_r"])

        shared = rows, segments, settings.jobs(given["n_jobs"])
        problem = recipe.prepare(*shared)
        validation, differences, unconverged = None, set(), {}
        if segments is not None:
            refit = Refit(recipe.for_validation(), rows, given["jackknife"])
            same = refit.recipe.center == recipe.center
            whole = problem if same else refit.recipe.prepare(*shared)
            outcome = cross_validate(refit, whole, segments, given["n_jobs"], given["trace"])
            validation, unconverged = outcome.arrays, outcome.unconverged
            differences = outcome.differences | set(segments.differs_from_r)
        found = recipe.fit(problem, rows.Y_add)
        differences |= found.differences | ({"P51"} if frame.design.names_lone_column else set())
        if frame.design.has_contrasts_inaccurate_in_r:
            differences.add("P58")
            announce(["P58"])
        if self.has_new_formula and is_misread_by_update(given["formula"]):
            differences.add("P66")
            announce(["P66"])
        recipe.warn_unconverged(found.unconverged, unconverged)
        recipe.announce(differences, (problem, found))
        if divisors is not None:
            found.fields["scale"] = divisors
        seconds = time.perf_counter() - self.started
        found.fields.update(validation=validation, nobjOrig=frame.count, fit_time=seconds)
        coder = RowCoder(frame.design, given["formula"], names, rows.X.shape[1])
        model = model_class(
            ModelArrays.of(problem, found, METHODS[self.method].allows_gaps),
            names,
            in_order(differences) if differences else (),
            ModelCall(self.function, _remembered(given | self.options)),
            recipe,
            TrainingData(coder, rows.Y, rows, frame, divisors),
            None if segments is None else segments.seed,
        )
        return model, problem, found


def _names_of(frame: Frame) -> ModelDimnames:
    return ModelDimnames(frame.labels, tuple(frame.response_names), frame.design)


def updated_arguments(
    model: MvrFields, formula: str | None, changes: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments and the options that repeat a model's call with these changes."""
    arguments = dict(model.call.arguments)
    if formula is not None:
        if not isinstance(formula, str):
            raise ArgumentTypeError("update takes a formula, then the changes by name.")
        changes = {**changes, "formula": updated(arguments["formula"], formula, model.terms)}
    offered = FUNCTIONS[model.call.function]
    if len(offered.names) > 1 and offered.default != model.method:
        arguments["method"] = model.method
    # What belonged to the old validation or the old method does not carry over.
    stale: set[str] = set()
    if "validation" in changes and (new := _validation(changes["validation"])) != "CV":
        stale.update(_ignored_under(new))
    if "segments" in changes:
        stale.add("length_seg")
    if changes.get("method") in METHODS:
        stale |= set(METHODS[model.method].options) - set(METHODS[changes["method"]].options)
    kept = {name: value for name, value in arguments.items() if name not in stale} | changes
    if "formula" not in kept:
        raise ArgumentTypeError("The model was restored without a formula, which update needs.")
    return read_arguments(**kept)


def _check_in_place(given: dict[str, Any]) -> None:
    """Check the arguments that do not depend on the data, and put them in their plain forms."""
    for name in ("center", "model", "x", "y", "jackknife", "trace"):
        given[name] = flag(name, given[name])
    if not isinstance(given["as_r"], str):
        given["as_r"] = flag("as_r", given["as_r"])
    given["validation"] = _validation(given["validation"])
    if given["seed"] is not None and not isinstance(given["seed"], RRandom):
        whole_number("seed", given["seed"], -MAX_SEED, MAX_SEED)
    worker_count(given["n_jobs"], large=False)
    if isinstance(given["segments"], Iterator):
        given["segments"] = list(given["segments"])
    validation = given["validation"]
    unused = () if validation == "CV" else _ignored_under(validation)
    if ignored := [name for name in unused if not is_default(name, given[name])]:
        warn(f"{ignored[0]} has no effect with validation={validation!r}. Use validation='CV'.")


def _remembered(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments that were given, out of the reach of later changes."""
    return {
        name: independent(value) for name, value in arguments.items() if not is_default(name, value)
    }


def _ignored_under(validation: str) -> tuple[str, ...]:
    """The arguments that have no effect with "none" or "LOO"."""
    return (*_OF_FOLDS, "jackknife") if validation == "none" else _OF_FOLDS


def _validation(given: Any) -> str:
    return "none" if given is None else choice("validation", given, ("none", "CV", "LOO"))


def _segments(given: dict[str, Any], frame: Frame) -> Segments | None:
    validation, n = given["validation"], len(frame.labels)
    if validation == "CV":
        folds = {name: given[name] for name in _OF_FOLDS}
        return segments_for(n, seed=given["seed"], rows=frame.own_labels, **folds)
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
