"""``parity.port``: any Python function, paired with any R function."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from clustrd_py.arguments import choice, did_you_mean, real_number, whole_number
from parity.calls.family import Function
from parity.calls.freedoms import Freedoms
from parity.calls.paired import PairedFunction, Pairing
from parity.calls.r_function import RFunction
from parity.calls.selection import FieldChoice
from parity.comparing.tolerances import TOLERANCES, Tolerance
from parity.errors import UsageError

Converter = Callable[[Any], Any]
Linked = str | Iterable[str] | Mapping[str, int]


def port(
    function: Callable[..., Any],
    /,
    r: str | None = None,
    *,
    package: str | None = None,
    source: str | PathLike[str] | None = None,
    signs: Linked = (),
    rotation: Linked = (),
    labels: Linked = (),
    tolerance: float | str | Mapping[str, float | str] = "decomposition",
    negligible: float = 0.0,
    arguments: Mapping[str, str | Converter | tuple[str, Converter] | None] | None = None,
    fields: Mapping[str, str | Converter] | None = None,
    only: str | Iterable[str] | None = None,
    ignore: str | Iterable[str] | Mapping[str, str] = (),
    stream: str | None = None,
    refused: str = "",
    name: str | None = None,
) -> PairedFunction:
    """Pair a Python function with an R function, so that the harness can compare them.

    Args:
        function: any Python callable.
        r: the R function's name, or its code, as in ``"function(x) sd(x) / mean(x)"``. By default
            it is the Python function's name.
        package: the R package that has it. R's default packages need no mention.
        source: the R file that defines it, from the working folder or that of the calling file.
        signs: fields whose components share one free sign each. The components run along the last
            axis, unless a dict gives each field's.
        rotation: likewise, fields that share one orthogonal rotation.
        labels: the field with a cluster label for each row, and then those that list the clusters
            in the order of their labels, along the first axis unless a dict gives each field's.
        tolerance: the largest relative error that passes, a row of the table of tolerances, or a
            dict of either by field.
        negligible: differences up to this size pass, as in a value that is zero but for rounding.
        arguments: by Python's name of an argument: R's name, a function that converts the value
            for R, a tuple of both, or None to keep it from R.
        fields: by R's name of a field: Python's name, or a function of Python's result.
        only: the fields to compare. By default all are, and one that a side lacks fails.
        ignore: fields to leave out, or a dict with the reason for each.
        stream: the Python argument that takes an ``RRandom`` in the state of ``set.seed(seed)``.
        refused: a regular expression. If both sides raise an error, and it finds Python's message,
            they agree.
        name: what reports call the pair. By default it is the Python function's name.

    Returns:
        A function that calls the Python one, for ``compare``, ``call`` and ``assert_matches_r``.

    Examples:
        >>> import parity, statistics
        >>> sd = parity.port(statistics.stdev, r="sd", package="stats")
        >>> sd([1.0, 2.0, 3.0])
        1.0
        >>> parity.compare(sd, [1.0, 2.0, 4.0]).ok
        True
    """
    if not callable(function):
        raise UsageError(f"port needs a Python function first, not a {type(function).__name__}.")
    own_name = _name_of(function)
    caller = inspect.currentframe().f_back.f_globals.get("__file__")  # type: ignore[union-attr]
    in_r = _r_function(own_name if r is None else r, package, source, caller)
    renamed, converters = _arguments(_mapping("arguments", arguments))
    selection = FieldChoice(
        _sources(_mapping("fields", fields)),
        None if only is None else _patterns("only", only),
        _reasons(ignore),
    )
    freedoms = Freedoms(
        selection,
        _axes("signs", signs, -1),
        _axes("rotation", rotation, -1),
        _axes("labels", labels, 0),
        _tolerances(tolerance),
        real_number("negligible", negligible, 0),
    )
    pairing = Pairing(function, in_r, renamed, selection, freedoms.check, stream, _regex(refused))
    _check_parameters(pairing, "arguments", {**renamed, **converters}.keys() - {"seed"})
    _check_parameters(pairing, "stream", [] if stream is None else [stream])
    described = Function(
        name or own_name or ("function" if in_r.is_code else in_r.text),
        parameters=pairing.names_by_position(0),
        seed="set.seed" if stream or pairing.takes_seed else None,
        as_r=False,
        to_r=converters,
        align=freedoms.align,
        negligible=freedoms.negligible,
        pairing=pairing,
    )
    paired = PairedFunction(described)
    paired.function = replace(described, python=paired)
    return paired


def _name_of(function: Any) -> str | None:
    while isinstance(function, partial):
        function = function.func
    name = getattr(function, "__name__", type(function).__name__)
    return None if name == "<lambda>" else name


def _r_function(text: Any, package: Any, source: Any, caller: str | None) -> RFunction:
    if not (isinstance(text, str) and text.strip()):
        raise UsageError('r must be the name of an R function, as in r="prcomp".')
    if qualified := re.fullmatch(r"([\w.]+):::?(.+)", text):
        if package not in (None, qualified[1]):
            raise UsageError(f"r names the package {qualified[1]}, and package is {package!r}.")
        package, text = qualified.groups()
    if package is not None and not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", str(package)):
        raise UsageError(f"package must be the name of an R package, not {package!r}.")
    return RFunction(text, package, None if source is None else _file(source, caller))


def _file(source: Any, caller: str | None) -> Path:
    if not isinstance(source, str | PathLike):
        raise UsageError(f"source must be the path of an R file, not {source!r}.")
    folders = [Path.cwd(), *([Path(caller).parent] if caller else [])]
    places = list(
        dict.fromkeys((folder / Path(source).expanduser()).resolve() for folder in folders)
    )
    found = [place for place in places if place.is_file()]
    if not found:
        raise UsageError(f"source: there is no file {' or '.join(map(str, places))}.")
    if found[1:]:
        raise UsageError(f"source could be {found[0]} or {found[1]}. Give the whole path.")
    return found[0]


def _mapping(keyword: str, given: Any) -> Mapping[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise UsageError(f"{keyword} must be a dict, not {given!r}.")
    _patterns(keyword, given or ())
    return dict(given or {})


def _patterns(keyword: str, given: Any) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(name, str) and name for name in names):
        raise UsageError(
            f"{keyword} takes names, not {given!r}. A result that is no list is called 'value'."
        )
    return names


def _axes(keyword: str, given: Linked, default: int) -> dict[str, int]:
    axes = given if isinstance(given, Mapping) else {}
    return {
        pattern: whole_number(f"The axis in {keyword}", axes.get(pattern, default), -32)
        for pattern in _patterns(keyword, given)
    }


def _reasons(ignore: Any) -> dict[str, str]:
    reasons = ignore if isinstance(ignore, Mapping) else {}
    patterns = _patterns("ignore", ignore)
    return {pattern: str(reasons.get(pattern) or "Listed in ignore=.") for pattern in patterns}


def _sources(fields: Mapping[str, Any]) -> Mapping[str, str | Converter]:
    for target, source in fields.items():
        if "*" in target or not (
            callable(source) or (isinstance(source, str) and "*" not in source)
        ):
            raise UsageError(
                f"fields must map R's name of a field to Python's, or to a function of Python's "
                f"result, and not {target!r} to {source!r}."
            )
    return fields


def _tolerances(given: Any) -> dict[str, Tolerance]:
    limits = _mapping("tolerance", given) if isinstance(given, Mapping) else {"*": given}
    return {
        pattern: TOLERANCES[choice("tolerance", limit, TOLERANCES)]
        if isinstance(limit, str)
        else Tolerance("given", real_number("tolerance", limit, 0), "")
        for pattern, limit in limits.items()
    }


def _arguments(given: Mapping[str, Any]) -> tuple[dict[str, str | None], dict[str, Converter]]:
    renamed: dict[str, str | None] = {}
    converters: dict[str, Converter] = {}
    for name, rule in given.items():
        match rule:
            case None | str():
                renamed[name] = rule
            case (str() as in_r, convert) if callable(convert):
                renamed[name], converters[name] = in_r, convert
            case _ if callable(rule):
                converters[name] = rule
            case _:
                raise UsageError(
                    f"arguments must give {name!r} R's name, a function that converts it, a tuple "
                    f"of both, or None, and not {rule!r}."
                )
    return renamed, converters


def _check_parameters(pairing: Pairing, keyword: str, names: Iterable[str]) -> None:
    signature = pairing.signature
    if signature is None or any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values()):
        return
    for name in names:
        if name not in signature.parameters:
            hint = did_you_mean(str(name), signature.parameters)
            raise UsageError(f"{keyword} names {name!r}, which the Python function lacks.{hint}")


def _regex(refused: Any) -> str:
    try:
        return str(re.compile(refused).pattern)
    except (re.error, TypeError) as error:
        raise UsageError(f"refused must be a regular expression ({error}).") from None
