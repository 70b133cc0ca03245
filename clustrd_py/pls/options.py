"""R's ``pls.options``: the default methods, the default parallelism and two tolerances."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self

from clustrd_py.arguments import choice, did_you_mean, real_number, whole_number
from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.cppls import W_TOL, X_TOL
from clustrd_py.pls.algorithms.methods import METHODS, PCR_METHODS, PLS_METHODS

current: dict[str, Any] = {
    "mvralg": "kernelpls",
    "plsralg": "kernelpls",
    "cpplsalg": "cppls",
    "pcralg": "svdpc",
    "parallel": None,
    "w_tol": W_TOL,
    "X_tol": X_TOL,
}


def _n_jobs(name: str, value: Any) -> int | None:
    """As for ``n_jobs``, -1 is all cores."""
    if value is None or (type(value) is int and value == -1):
        return value
    return whole_number(name, value)


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "mvralg": partial(choice, options=METHODS),
    "plsralg": partial(choice, options=PLS_METHODS),
    "cpplsalg": partial(choice, options=["cppls"]),
    "pcralg": partial(choice, options=PCR_METHODS),
    "parallel": _n_jobs,
    "w_tol": partial(real_number, low=0),
    "X_tol": partial(real_number, low=0),
}


def jobs(n_jobs: int | None) -> int | None:
    """A call's ``n_jobs``, or else the setting."""
    return current["parallel"] if n_jobs is None else n_jobs


class Options(dict[str, Any]):
    """A copy of the settings. At the end of a ``with`` block, the changes made are undone."""

    _before: Mapping[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        current.update(self._before)


def pls_options(*wanted: str | Sequence[str] | Mapping[str, Any], **changes: Any) -> Options:
    """Read or change the defaults, for the whole process or for one ``with`` block.

    Args:
        *wanted: the names of the settings to read, or a dict of changes. By default all are read.
        **changes: new values. ``mvralg``, ``plsralg``, ``cpplsalg`` and ``pcralg`` are the default
            methods of those functions, and ``parallel`` is the default ``n_jobs``. In cppls, a
            weight below ``w_tol`` counts as zero, and so does a predictor with at most ``X_tol``
            left of it.

    Returns:
        A dict of the settings after the changes. In a ``with`` statement it undoes them at the end.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> with pls.pls_options(plsralg="simpls"):
        ...     pls.plsr("mpg ~ .", 2, data=cars).method
        'simpls'
        >>> pls.pls_options("plsralg")
        {'plsralg': 'kernelpls'}
    """
    names: list[Any] = []
    for item in wanted:
        if isinstance(item, Mapping):
            changes = {**item, **changes}
        else:
            names += item if isinstance(item, list | tuple) else [item]
    for name in (*names, *changes):
        if not isinstance(name, str) or name not in current:
            hint = did_you_mean(str(name), current) or f" There are {', '.join(current)}."
            raise ArgumentError(f"There is no option {name!r}.{hint}")
    checked = {name: _CHECKS[name](name, value) for name, value in changes.items()}
    before = {name: current[name] for name in checked}
    current.update(checked)
    options = Options({name: current[name] for name in names or current})
    options._before = before
    return options


def tolerances_for(method: str) -> dict[str, float]:
    """The settings that an algorithm reads, where they are not the defaults."""
    defaults = {"w_tol": W_TOL, "X_tol": X_TOL} if method == "cppls" else {}
    return {name: current[name] for name, value in defaults.items() if current[name] != value}
