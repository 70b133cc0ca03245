"""What the auditor knows about the analysis, and how much searching to do."""

from dataclasses import dataclass
from typing import Any

from clustrd_py.arguments import choice, flag, real_number, whole_number
from clustrd_py.cluster.methods.analysis import ClusteringMethod
from clustrd_py.cluster.methods.metric import ROTATIONS
from clustrd_py.cluster.methods.table import METHODS, methods_of
from clustrd_py.errors import ArgumentError
from clustrd_py.rbase.random import MAX_SEED
from clustrd_py.releases.clustrd import CLUSTRD
from clustrd_py.releases.pls import PLS
from clustrd_py.remedies import named
from parity.auditing import DEFAULT_SECONDS

_INFERRED = ("alpha", "alphak", "rotation")  # the options that R does not save
_WITHOUT_A_FIT = ("ndim", "nstart", "center", "scale", "gamma")  # a saved fit shows these
R_STARTS = 100  # R's default for nstart
ONLY_THE_LATEST = (
    f"Only clustrd {CLUSTRD.current.name} was tried, and the release given may differ from it."
)


@dataclass(frozen=True, kw_only=True)
class Request:
    seed: int | None = None
    release: str | None = None
    method: str | None = None
    alpha: float | None = None
    alphak: float | None = None
    rotation: str | None = None
    nclus: int | None = None
    ndim: int | None = None
    nstart: int | None = None
    center: bool | None = None
    scale: bool | None = None
    gamma: bool | None = None
    data: Any = None
    own_digits: str = ""  # says which columns of the data are the fit's, as a file had fewer digits
    starts: int | None = None
    seconds: float = DEFAULT_SECONDS

    @classmethod
    def checked(cls, **given: Any) -> "Request":
        checks = {
            "seed": lambda x: whole_number(named("seed"), x, -MAX_SEED, MAX_SEED),
            "release": _known_release,
            "method": lambda x: choice(named("method"), x, METHODS),
            "alpha": lambda x: real_number(named("alpha"), x, 0, 1),
            "alphak": lambda x: real_number(named("alphak"), x, 0, 1),
            "rotation": lambda x: choice(named("rotation"), x, ROTATIONS),
            "nclus": lambda x: whole_number(named("nclus"), x),
            "ndim": lambda x: whole_number(named("ndim"), x),
            "nstart": lambda x: whole_number(named("nstart"), x),
            "center": lambda x: flag("center", x),
            "scale": lambda x: flag("scale", x),
            "gamma": lambda x: flag("gamma", x),
            "starts": lambda x: whole_number(named("starts"), x, 0),
            "seconds": lambda x: real_number(named("seconds"), x, 0),
            "data": lambda x: x,
        }
        return cls(**{name: checks[name](x) for name, x in given.items() if x is not None})

    @property
    def older_release(self) -> bool:
        return self.as_r not in (True, CLUSTRD.current.name)

    @property
    def as_r(self) -> bool | str:
        """For a clustering: the release that was named, unless that is one of pls."""
        return (self.release and CLUSTRD.find(self.release)) or True

    def options_for(self, function: str) -> dict[str, Any]:
        """Those that this function of clustrd has. A file may hold fits of several."""
        methods = methods_of(function)
        names = (name for name in _INFERRED if any(name in METHODS[m].options for m in methods))
        options = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        return options | ({"method": self.method} if self.method in methods else {})

    def arguments_of(self, method: ClusteringMethod) -> dict[str, Any]:
        """Those that were given and that this method takes, where no saved fit shows any."""
        names = ("method", "ndim", "nstart", *method.options)
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def unused_with(self, method: ClusteringMethod) -> list[str]:
        given = (n for n in (*_INFERRED, *_WITHOUT_A_FIT) if getattr(self, n) is not None)
        return [name for name in given if name not in self.arguments_of(method)]

    def unused_by(self, function: str) -> list[str]:
        used = ["seed", "nclus", *self.options_for(function)] if methods_of(function) else []
        names = ("seed", "nclus", "method", *_INFERRED, *_WITHOUT_A_FIT)
        return [name for name in names if getattr(self, name) is not None and name not in used]


def _known_release(given: Any) -> str:
    if name := CLUSTRD.find(str(given)) or PLS.find(str(given)):
        return name
    known = (f"{x.package} {x.span(x.releases)}" for x in (CLUSTRD, PLS))
    raise ArgumentError(
        f"{named('release')} must be one of {' or of '.join(known)}, not {given!r}."
    )
