"""The table of clustering methods. Other modules ask it, and never test a method's name."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any

from clustrd_py.arguments import choice, first_choice, flag, real_number, whole_number
from clustrd_py.cluster.engine.starts import MAX_STARTS
from clustrd_py.cluster.methods.analysis import Analysis, ClusteringMethod
from clustrd_py.cluster.methods.clusca import ClusterCAAnalysis
from clustrd_py.cluster.methods.ifcb import IFCBAnalysis
from clustrd_py.cluster.methods.mcak import MCAKMeansAnalysis
from clustrd_py.cluster.methods.metric import ROTATIONS
from clustrd_py.cluster.methods.reduced import ReducedAnalysis
from clustrd_py.releases.clustrd import CLUSTRD

_NUMERIC = partial(ClusteringMethod, function="cluspca", reading="numeric")
_MIXED = partial(ClusteringMethod, function="cluspcamix", reading="mixed")
_CATEGORICAL = partial(ClusteringMethod, function="clusmca", reading="categorical")

_REDUCED = {"alpha": 0.5, "rotation": "none", "center": True, "scale": True}
_FACTORIAL = _REDUCED | {"alpha": 0.0}

METHODS = {
    method.name: method
    for method in (
        _NUMERIC("RKM", analysis=ReducedAnalysis, options=_REDUCED),
        _NUMERIC("FKM", analysis=ReducedAnalysis, options=_FACTORIAL),
        _MIXED("mixedRKM", analysis=ReducedAnalysis, options=_REDUCED),
        _MIXED("mixedFKM", analysis=ReducedAnalysis, options=_FACTORIAL),
        _CATEGORICAL("clusCA", analysis=ClusterCAAnalysis, options={"gamma": True}, maximises=True),
        _CATEGORICAL("iFCB", analysis=IFCBAnalysis, options={"gamma": True}, loss_can_rise=True),
        _CATEGORICAL(
            "MCAk",
            analysis=MCAKMeansAnalysis,
            options={"alphak": 0.5, "gamma": True},
            allows_missing_levels=False,
            loss_can_rise=True,
        ),
    )
}

_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "alpha": partial(real_number, low=0, high=1),
    "alphak": partial(real_number, low=0, high=1),
    "center": flag,
    "scale": flag,
    "rotation": partial(choice, options=ROTATIONS),
    "gamma": flag,
    "nstart": partial(whole_number, high=MAX_STARTS),
}
# For these, None stands for the method's default.
_MAY_BE_NONE = ("alpha", "alphak")


def methods_of(function: str) -> list[str]:
    """The names of the methods that a public function offers. Its default comes first."""
    return [name for name, method in METHODS.items() if method.function == function]


def analysis_of(name: Any, function: str | None = None, **arguments: Any) -> Analysis:
    """The method that a user names, among those of ``function`` if given, with checked options.

    Arguments for other kinds of data are passed over, as ``tuneclus`` takes them all.
    """
    method = METHODS[first_choice("method", name, methods_of(function) if function else METHODS)]
    release = CLUSTRD.replayed(arguments.pop("as_r"))
    options = {**method.options, "as_r": bool(release), "release": release or CLUSTRD.current}
    taken = {field.name for field in fields(method.analysis)}
    for option, value in arguments.items():
        if option in taken and not (value is None and option in _MAY_BE_NONE):
            options[option] = _CHECKS[option](option, value)
    return method.analysis(method=method, **options)
