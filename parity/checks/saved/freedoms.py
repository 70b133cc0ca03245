"""What the keywords of ``compare_saved`` allow each plain object, and its comparison."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from clustrd_py.arguments import did_you_mean
from clustrd_py.columns import quote_some
from parity.checks.arrays import compare_arrays, compare_labels, compare_rotation, compare_signs
from parity.checks.saved.tables import PlainSides
from parity.comparing.verdicts import CaseResult, FieldResult, Verdict
from parity.errors import UsageError
from parity.reports.report import Report

# For each keyword: the comparison, and the axis along which it acts unless one is given.
_COMPARISONS: dict[str, tuple[Callable[..., Report], int]] = {
    "signs": (compare_signs, -1),
    "rotation": (compare_rotation, -1),
    "labels": (compare_labels, 0),
}


@dataclass(frozen=True)
class _Linked:
    """Objects that share one transform, each with its axis. It is estimated from the first."""

    keyword: str
    axes: Mapping[str, int]


class SavedFreedoms:
    """Checks the keywords against the ``places`` of the plain objects, such as "pca$x"."""

    def __init__(
        self, places: Collection[str], free: Mapping[str, Any], limits: Mapping[str, Any]
    ) -> None:
        self._linked: dict[str, _Linked] = {}
        for keyword, given in free.items():
            for axes in _groups(keyword, given):
                for place in axes:
                    _refuse_unknown(keyword, place, places, place in places)
                    if place in self._linked:
                        raise UsageError(f"{keyword} names {place!r}, which is free already.")
                    self._linked[place] = _Linked(keyword, axes)
        self._limits = {name: given for name, given in limits.items() if given is not None}
        for keyword, given in self._limits.items():
            for name in given if isinstance(given, Mapping) else ():
                _refuse_unknown(keyword, name, places, any(_holds(name, x) for x in places))
            if not places:
                raise UsageError(f"{keyword} is for plain tables and numbers, and ours has none.")

    def compare(self, place: str, sides: Mapping[str, PlainSides]) -> CaseResult:
        """The object at ``place``, whose field is called "value"."""
        own, limits = sides[place], dict(self._limits_of(place))
        if not (linked := self._linked.get(place)):
            (case,) = compare_arrays(own.ours, own.theirs, **limits).cases
        elif (first := next(iter(linked.axes))) not in sides:
            why = f"Its transform comes from {first}, which could not be compared."
            return CaseResult(place, (FieldResult("value", Verdict.UNCHECKED, detail=why),))
        else:
            limits.pop("negligible", None)
            members = {"value": place} if first == place else {"first": first, "value": place}
            ours = {key: sides[name].ours for key, name in members.items()}
            theirs = {key: sides[name].theirs for key, name in members.items()}
            axis = {key: linked.axes[name] for key, name in members.items()}
            try:
                report = _COMPARISONS[linked.keyword][0](ours, theirs, axis=axis, **limits)
            except UsageError as error:
                raise UsageError(f"{linked.keyword} names {place!r}: {error}") from None
            field, notes = report.fields["value"], report.cases[0].notes
            if first != place:
                shared = f"{place} was given the {linked.keyword} that {first} has."
                notes = () if field.verdict.passes else (shared,)
            case = CaseResult(place, (field,), notes=notes)
        return replace(case, fields=tuple(_with_order(f, own.reordered) for f in case.fields))

    def _limits_of(self, place: str) -> Iterator[tuple[str, Any]]:
        for keyword, given in self._limits.items():
            if not isinstance(given, Mapping):
                yield keyword, given
            elif holders := [name for name in given if _holds(name, place)]:
                yield keyword, given[max(holders, key=len)]


def _groups(keyword: str, given: Any) -> list[dict[str, int]]:
    """A name, a list of names or a dict of their axes is one group. A list may hold several."""
    if isinstance(given, Mapping):
        return [dict(given)] if given else []
    names = [given] if isinstance(given, str) else [] if given is None else given
    if isinstance(names, list | tuple):
        if all(isinstance(name, str) for name in names):
            return _groups(keyword, dict.fromkeys(names, _COMPARISONS[keyword][1]))
        return [group for part in names for group in _groups(keyword, part)]
    raise UsageError(f'{keyword} must name objects, as in ["scores", "loadings"], not {given!r}.')


def _holds(name: str, place: str) -> bool:
    return place == name or place.startswith((f"{name}$", f"{name}[["))


def _refuse_unknown(keyword: str, name: str, places: Collection[str], is_known: bool) -> None:
    if not is_known:
        listed = f" There are {quote_some(list(places), 8)}." if places else ""
        raise UsageError(
            f"{keyword} names {name!r}, which is no plain table, array or number that both sides "
            f"have.{did_you_mean(str(name), places) or listed} A fit has rules of its own."
        )


def _with_order(result: FieldResult, reordered: tuple[str, ...]) -> FieldResult:
    if not (reordered and result.verdict.passes):
        return result
    said = [f"{' and '.join(reordered)} in R's order", result.detail]
    return replace(result, verdict=Verdict.ALIGNED, detail="; ".join(filter(None, said)))
