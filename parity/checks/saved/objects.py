"""``parity.compare_saved``: Python's results against the objects of a file that R saved."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clustrd_py.arguments import did_you_mean
from clustrd_py.columns import quote_some
from clustrd_py.fields import fields_of
from clustrd_py.pls import Mvr, Validation
from parity.calls.call import Call
from parity.checks.arrays import Limit
from parity.checks.saved.freedoms import SavedFreedoms
from parity.checks.saved.remembered_calls import origin_of
from parity.checks.saved.results import judge_call, judge_result
from parity.checks.saved.tables import Incomparable, PlainSides, plain_sides
from parity.comparing.values import List
from parity.comparing.verdicts import CaseResult, FieldResult, Skipped, Verdict, differences_in
from parity.errors import UsageError
from parity.oracles.saved_values import WORKSPACE, SavedObject, read_objects
from parity.reports.report import Report

Free = str | Sequence[Any] | Mapping[str, int] | None

SOURCE = "saved file"


@dataclass(frozen=True)
class _Entry:
    """Something of ours and R's object at the same ``place``, such as "models$pls"."""

    place: str
    ours: Any
    saved: SavedObject


def compare_saved(
    ours: Any,
    file: str | os.PathLike[str],
    *,
    signs: Free = None,
    rotation: Free = None,
    labels: Free = None,
    tolerance: Limit | Mapping[str, Limit] | None = None,
    negligible: float | Mapping[str, float] | None = None,
    encoding: str | None = None,
    max_bytes: int | None = None,
) -> Report:
    """Compare Python's results with those in a file that R saved. R is not needed, nothing is run.

    Args:
        ours: a dict, by R's names, of fits, tables, arrays, text, numbers, ``parity.call(...)``,
            and lists or dicts of these. For an .rds file, the one object will also do.
        file: an .RData or .rds file.
        signs: the plain objects whose columns may differ in sign, such as ``"pca$x"``. Those in
            one list share the signs of the first, and a list of lists has several such groups.
            A dict gives each its axis.
        rotation: likewise, those whose columns may differ by an orthogonal rotation.
        labels: likewise, a vector of clusters that may have other names, and then the arrays
            whose rows list those clusters.
        tolerance: for plain objects, the largest relative error that passes, or a dict of these
            by name. By default 1e-8.
        negligible: for plain objects that are not free, a difference that passes at any scale, or
            a dict of these by name.
        encoding: the encoding of text that R did not mark, such as "cp1252".
        max_bytes: the most that the file may unpack to, by default as in ``read_r``.

    Returns:
        A report with a case for each name. It lists the file's other objects as not compared.

    Raises:
        DataError: if the file cannot be read.

    Examples:
        >>> import parity
        >>> from importlib.resources import files
        >>> from clustrd_py import datasets
        >>> saved = files("clustrd_py.datasets") / "bundled" / "iris.rds"
        >>> parity.compare_saved({"iris": datasets.load("iris")}, saved).ok
        True
    """

    if isinstance(ours, Mapping) and not ours:
        raise UsageError('ours is empty. Pass what to compare by its name in R: {"fit": fit}.')
    asked = set(map(str, ours)) if isinstance(ours, Mapping) else set()
    reading = {"encoding": encoding} | ({} if max_bytes is None else {"max_bytes": max_bytes})
    content = read_objects(file, lambda name: bool(asked & {name, _as_python(name)}), **reading)
    path = Path(file)
    skipped: list[Skipped] = []
    tops = _named_entries(ours, content, path, skipped)
    parts = {top.place: list(_parts(top, path.name, skipped)) for top in tops}
    free = {"signs": signs, "rotation": rotation, "labels": labels}
    entries = [part for found in parts.values() for part in found if isinstance(part, _Entry)]
    verdicts = _verdicts(entries, free, {"tolerance": tolerance, "negligible": negligible})
    cases = (
        _case(name, [verdicts[x.place] if isinstance(x, _Entry) else x for x in found])
        for name, found in parts.items()
    )
    return Report(f"Python against {path.name}", tuple(cases), not_compared=tuple(skipped))


def _named_entries(
    ours: Any, content: SavedObject, path: Path, skipped: list[Skipped]
) -> list[_Entry]:
    """What each case compares."""

    is_workspace = content.r_class == WORKSPACE
    if not isinstance(ours, Mapping):
        if is_workspace:
            raise UsageError(
                f"{path.name} is a workspace, so ours must be a dict by the names in it: "
                f"{quote_some([name for name, _ in content.items or ()], 10)}."
            )
        return [_Entry(path.stem, ours, content)]
    names = [name for name, _ in content.items or ()]
    is_collection = is_workspace or (content.r_class == "list" and any(names))
    if not is_collection and len(ours) == 1:
        ((key, value),) = ours.items()
        if _position(key, names) is None:
            return [_Entry(str(key), value, content)]
    if content.items is None:
        return [_Entry(path.stem, ours, content)]
    for key in ours:
        if _position(key, names) is None:
            whole = "" if is_workspace else " For its whole object, pass ours without a dict."
            raise UsageError(f"{path.name} has {_no_such(key, names)}{whole}")
    return [
        x for x in _items(_Entry("", ours, content), path.name, skipped) if isinstance(x, _Entry)
    ]


def _as_python(name: str) -> str:
    return name.replace(".", "_")


def _position(key: Any, names: list[str]) -> int | None:
    """Under R's own name, or else with ``_`` for its dots."""
    for spelt in (names, list(map(_as_python, names))):
        if str(key) and str(key) in spelt:
            return spelt.index(str(key))
    return None


def _no_such(key: Any, names: list[str]) -> str:
    known = list(filter(None, names))
    hint = did_you_mean(str(key), known) or (f" It has {quote_some(known, 10)}." if known else "")
    return f"nothing called {str(key)!r}.{hint}"


def _parts(entry: _Entry, file: str, skipped: list[Skipped]) -> Iterator[_Entry | CaseResult]:
    """What lists hold, down to fits and arrays, and a verdict where the lists are unlike."""
    ours, items = _as_list(entry.ours), entry.saved.items
    if items is None or not (isinstance(ours, Mapping) or type(ours) in (list, tuple)):
        yield entry
    elif not ours or (not isinstance(ours, Mapping) and len(ours) != len(items)):
        detail = f"{len(ours)} items, and R has {len(items)}"
        yield _whole(entry.place, Verdict.DIFFERENT if ours or items else Verdict.EQUAL, detail)
    else:
        for part in _items(replace(entry, ours=ours), file, skipped):
            yield from _parts(part, file, skipped) if isinstance(part, _Entry) else [part]


def _as_list(ours: Any) -> Any:
    """A named tuple, and a model's ``validation``, are lists in R."""

    if isinstance(ours, Validation):
        fields = {k: getattr(ours, k) for k, field in fields_of(Validation).items() if field.in_r}
        return {name: value for name, value in fields.items() if value is not None}
    return ours._asdict() if isinstance(ours, tuple) and hasattr(ours, "_asdict") else ours


def _items(entry: _Entry, file: str, skipped: list[Skipped]) -> Iterator[_Entry | CaseResult]:
    items = entry.saved.items or ()
    names = [name for name, _ in items]

    def place(at: int) -> str:
        if names[at] and names.index(names[at]) == at:
            return f"{entry.place}${names[at]}" if entry.place else names[at]
        return f"{entry.place}[[{at + 1}]]"

    by_name = isinstance(entry.ours, Mapping)
    used = set()
    for key, value in entry.ours.items() if by_name else enumerate(entry.ours):
        if (at := _position(key, names) if by_name else key) is None:
            yield _whole(f"{entry.place}${key}", Verdict.DIFFERENT, f"R has {_no_such(key, names)}")
        elif at in used:
            raise UsageError(f"ours has {place(at)} twice. Leave out {key!r}.")
        else:
            used.add(at)
            yield _Entry(place(at), value, items[at][1])
    for at, (_, item) in enumerate(items):
        if at not in used:
            skipped.append(Skipped(file, place(at), f"Not asked for ({item.r_class})."))


def _verdicts(
    entries: list[_Entry], free: Mapping[str, Any], limits: Mapping[str, Any]
) -> dict[str, CaseResult]:

    places = [entry.place for entry in entries]
    if len(set(places)) < len(places):
        raise UsageError(
            f"Two objects are called {max(places, key=places.count)}. Compare each alone."
        )
    models = [entry.ours for entry in entries if isinstance(entry.ours, Mvr)]
    origins = {entry.place: origin_of(entry.ours, models) for entry in entries}
    plain = [x for x in entries if not (origins[x.place] or isinstance(x.ours, Call))]
    freedoms = SavedFreedoms([entry.place for entry in plain], free, limits)
    verdicts: dict[str, CaseResult] = {}
    sides: dict[str, PlainSides] = {}
    for entry in plain:
        try:
            sides[entry.place] = _sides(entry)
        except Incomparable as found:
            verdicts[entry.place] = _whole(entry.place, found.verdict, str(found))
        except UsageError as error:
            raise UsageError(f"{entry.place}: {error}") from None
    verdicts |= {place: freedoms.compare(place, sides) for place in sides}
    for entry in entries:
        value, origin = entry.saved.value, origins[entry.place]
        if isinstance(entry.ours, Call):
            verdicts[entry.place] = judge_call(entry.ours, value)
        elif origin and isinstance(value, List) and value.rows is None:
            verdicts[entry.place] = judge_result(entry.ours, origin, value)
        elif origin:
            verdicts[entry.place] = _whole(entry.place, Verdict.DIFFERENT, _unlike(entry))
    return {place: replace(case, name=place) for place, case in verdicts.items()}


def _sides(entry: _Entry) -> PlainSides:
    saved = entry.saved
    if saved.r_class == "NULL":
        same = entry.ours is None
        raise Incomparable(Verdict.EQUAL if same else Verdict.DIFFERENT, _unlike(entry))
    if saved.items is not None:
        raise Incomparable(Verdict.DIFFERENT, f"{_unlike(entry)}. Pass its items in a dict or list")
    if saved.plain is None:
        raise Incomparable(Verdict.UNCHECKED, f"R's {saved.r_class} has no values to compare.")
    return plain_sides(entry.ours, saved.plain, saved.r_class)


def _unlike(entry: _Entry) -> str:
    own = "None" if entry.ours is None else f"of type {type(entry.ours).__name__}"
    return f"ours is {own}, and R's is of class {entry.saved.r_class}"


def _whole(place: str, verdict: Verdict, detail: str) -> CaseResult:
    return CaseResult(place, (FieldResult("value", verdict, detail=detail),))


def _case(name: str, parts: list[CaseResult]) -> CaseResult:
    """One case from those of its parts. Each was asked for, so one that does not pass fails it."""
    fields = tuple(
        replace(field, name=_within(name, part.name, field.name))
        for part in parts
        for field in part.fields
    )
    notes = (
        note if part.name == name else f"{part.name}: {note}"
        for part in parts
        for note in part.notes
    )
    left_out = {
        _within(name, part.name, field): reason
        for part in parts
        for field, reason in part.not_compared.items()
    }
    return CaseResult(
        name,
        fields,
        parts[0].function if len(parts) == 1 else "",
        SOURCE,
        differences=differences_in(fields),
        not_compared=left_out,
        notes=tuple(notes),
        fault=any(f.verdict in (Verdict.UNCHECKED, Verdict.ILL_DETERMINED) for f in fields),
    )


def _within(name: str, place: str, field: str) -> str:
    """A field of the object at ``place``, as it is called in the case of that ``name``."""
    inner = place.removeprefix(name).removeprefix("$")
    if not inner:
        return field
    is_whole = field == "value" or field.startswith(("value[", "value@"))
    return inner + (field.removeprefix("value") if is_whole else f"${field}")
