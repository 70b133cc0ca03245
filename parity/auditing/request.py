"""What the auditor knows about the analysis, and how much searching to do."""

from dataclasses import dataclass
from typing import Any

from clustrd_py.arguments import choice, real_number, whole_number
from clustrd_py.rbase.random import MAX_SEED

DEFAULT_SECONDS = 10.0
_METHODS = {
    "cluspca": ("RKM", "FKM"),
    "cluspcamix": ("mixedRKM", "mixedFKM"),
    "clusmca": ("clusCA", "iFCB", "MCAk"),
}
_OPTIONS = {"clusmca": ("alphak",), "cluspca": ("alpha", "rotation")}


@dataclass(frozen=True, kw_only=True)
class Request:
    seed: int | None = None
    method: str | None = None
    alpha: float | None = None
    alphak: float | None = None
    rotation: str | None = None
    nclus: int | None = None
    data: Any = None
    starts: int | None = None
    seconds: float = DEFAULT_SECONDS

    @classmethod
    def checked(cls, **given: Any) -> "Request":
        checks = {
            "seed": lambda x: whole_number("seed", x, -MAX_SEED, MAX_SEED),
            "method": lambda x: choice("method", x, sum(_METHODS.values(), ())),
            "alpha": lambda x: real_number("alpha", x, 0, 1),
            "alphak": lambda x: real_number("alphak", x, 0, 1),
            "rotation": lambda x: choice("rotation", x, ("none", "varimax", "promax")),
            "nclus": lambda x: whole_number("nclus", x),
            "starts": lambda x: whole_number("starts", x, 0),
            "seconds": lambda x: real_number("seconds", x, 0),
            "data": lambda x: x,
        }
        return cls(**{name: checks[name](x) for name, x in given.items() if x is not None})

    def options_for(self, function: str) -> dict[str, Any]:
        """Those that this function of clustrd has. A file may hold fits of several."""
        names = _OPTIONS[function.removesuffix("mix")]
        options = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        return options | ({"method": self.method} if self.method in _METHODS[function] else {})

    def unused_by(self, function: str) -> list[str]:
        used = ["seed", "nclus", *self.options_for(function)] if function in _METHODS else []
        names = ("seed", "nclus", "method", "alpha", "alphak", "rotation")
        return [name for name in names if getattr(self, name) is not None and name not in used]
