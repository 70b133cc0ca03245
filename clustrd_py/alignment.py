"""The one rule for labels: an argument's rows or columns are matched by them, or it is refused.

What has no labels is paired by position, and so is what has the very labels wanted. pandas'
default numbering 0, 1, 2, ... is no label beside text or dates. Beside other whole numbers it is
one for rows, as a slice or a shuffle of a table keeps the rows' numbers. R's own row numbers count
from 1, so its row 7 is row 6 of a table with the default numbering.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.arguments import did_you_mean
from clustrd_py.columns import name_rows, plural, quote_some
from clustrd_py.errors import DataError
from clustrd_py.rbase.factors import as_character
from clustrd_py.tables import R_ROW_NUMBERS, as_pandas, row_labels

Positions = NDArray[np.intp]
Labels: TypeAlias = Sequence[Any] | pd.Index


@dataclass(frozen=True)
class Taken:
    """A choice of rows: those at ``positions`` in a table of ``count`` rows."""

    positions: Positions
    count: int


def is_default(labels: pd.Index) -> bool:
    """Whether the labels are pandas' default numbering 0, 1, 2, ..."""
    return _are_whole(labels) and np.array_equal(labels.to_numpy(), np.arange(len(labels)))


def column_names(columns: pd.Index | None) -> list[str] | None:
    """Column labels as R's names. The default numbering is no names at all."""
    return None if columns is None or is_default(columns) else as_names(columns.tolist())


def as_names(labels: list[Any]) -> list[str]:
    """Labels as text. The two labels of a matrix's column are joined, as R joins them."""
    if set(map(type, labels)) <= {str}:
        return labels
    return ["".join(map(str, x)) if isinstance(x, tuple) else as_character(x) for x in labels]


def row_positions(
    name: str,
    given: pd.Index | None,
    wanted: pd.Index | None,
    *,
    other: str = "the data",
    trust_numbering: bool = True,
) -> Positions | None:
    """Where each ``wanted`` row stands among those ``given``. None pairs them by position.

    Without ``trust_numbering``, a default numbering on either side may have been made up when an
    array was wrapped in pandas, so no row is moved on its word.
    """
    if given is None or wanted is None or not _conflict(given, wanted):
        return None
    remedy = f"To pair the rows by position, pass {name} as a NumPy array."
    for labels, owner in ((given, name), (wanted, other)):
        if not labels.is_unique:
            raise DataError(
                f"{name} and {other} have different row labels, which cannot be matched, as "
                f"{quote_some(labels[labels.duplicated()][:1])} repeats in {owner}. {remedy}"
            )
    positions = _find(name, wanted, given)
    if (absent := positions < 0).any():
        raise DataError(
            f"{name} lacks the {name_rows(wanted, absent)} of {other}. "
            f"Its labels are {quote_some(given, 3)}. {remedy}"
        )
    renumbered = is_default(wanted) and len(given) > len(wanted)
    if renumbered or (not trust_numbering and (is_default(given) or is_default(wanted))):
        raise DataError(
            f"The rows of {name} are {'more' if renumbered else 'in another order'} than those of "
            f"{other}, and the numbering 0, 1, 2, ... need not mean the same rows in both. If it "
            f"does, choose the rows with .loc or .sort_index(). {remedy}"
        )
    return positions


def named_rows(name: str, index: pd.Index, labels: pd.Index | None) -> Positions | None:
    """The positions among ``labels`` of the rows that ``index`` names.

    None means that ``index`` holds positions, as whole numbers do for rows labelled otherwise.
    """
    if labels is None or (_are_whole(index) and not _are_whole(labels)):
        return None
    if labels.equals(index):
        return np.arange(len(labels))
    positions = _find(name, index, labels) if labels.is_unique else np.full(len(index), -1)
    if (positions < 0).any():
        raise DataError(
            f"{name} is an index, and so holds row labels, but {name_rows(index, positions < 0)} "
            "cannot be found once in the rows in use. For positions, pass a NumPy array."
        )
    return positions


def in_row_order(
    name: str,
    given: Any,
    wanted: pd.Index | None,
    taken: Taken | None = None,
    *,
    trust_numbering: bool = True,
) -> Any:
    """``given`` on the ``wanted`` rows. It may also cover the table they were ``taken`` from."""
    labels, given = row_labels(given), as_pandas(given)
    if taken is not None and _length(given) == taken.count:
        if labels is None or wanted is None or not _conflict(labels, wanted):
            if taken.count != len(taken.positions):
                return _take(given, taken.positions)
        elif labels[taken.positions].equals(wanted):
            return _take(given, taken.positions)
        elif labels.is_unique and (positions := _find(name, wanted, labels)).min() >= 0:
            return _take(given, positions)
    return _take(given, row_positions(name, labels, wanted, trust_numbering=trust_numbering))


def in_common_order(variables: Mapping[Any, Any]) -> tuple[dict[Any, Any], pd.Index | None]:
    """Variables of the same rows in the order of the first that has labels, and those labels.

    One of another length is left for the caller to refuse.
    """
    found = {name: as_pandas(value) for name, value in variables.items()}
    count = next((n for n in map(_length, found.values()) if n > 1), 1)
    labels = {k: row_labels(v) for k, v in variables.items() if _length(found[k]) == count}
    labelled = {name: rows for name, rows in labels.items() if rows is not None}
    if not labelled:
        return found, None
    first = next((k for k, rows in labelled.items() if not is_default(rows)), next(iter(labelled)))
    wanted = labelled[first]
    for name, rows in labelled.items():
        positions = row_positions(str(name), rows, wanted, other=str(first), trust_numbering=False)
        if positions is None:
            continue
        if bare := [k for k in labels if k not in labelled or is_default(labelled[k])]:
            raise DataError(
                f"The rows of {name} are in another order than those of {first}, and {bare[0]} "
                "has no labels to say which order it has. Align them with .loc."
            )
        found[name] = _take(found[name], positions)
    return found, wanted


def require_same_rows(variables: Mapping[str, Any]) -> None:
    """Raise if the labels speak against pairing the rows by position, as the caller must."""
    (first, wanted), *others = ((k, row_labels(value)) for k, value in variables.items())
    for name, labels in others:
        if row_positions(name, labels, wanted, other=first) is not None:
            raise DataError(
                f"The rows of {name} are not in the order of those of {first}. Pass "
                f"{name}.loc[{first}.index], or a NumPy array to pair the rows by position."
            )
        if wanted is None or (labels is not None and is_default(wanted)):
            first, wanted = name, labels


def column_positions(name: str, given: Labels | None, wanted: Labels | None) -> Positions | None:
    """Where each ``wanted`` column stands among those ``given``. None pairs them by position."""
    if given is None or wanted is None:
        return None
    indexes = (x if isinstance(x, pd.Index) else pd.Index(x) for x in (given, wanted))
    return _column_positions(name, *indexes)


def _column_positions(name: str, given: pd.Index, wanted: pd.Index) -> Positions | None:
    if given.equals(wanted):
        return None
    if (is_default(given) or is_default(wanted)) and set(given) != set(wanted):
        return None
    have, need = as_names(given.tolist()), as_names(wanted.tolist())
    if have == need:
        return None
    position = {label: j for j, label in enumerate(have)}
    if absent := [label for label in need if label not in position]:
        hint = did_you_mean(absent[0], set(have) - set(need)) or f" It has {quote_some(have)}."
        raise DataError(
            f"{name} lacks the {plural('column', len(absent))} {quote_some(absent)}.{hint} "
            "Columns are matched by name."
        )
    needed = set(need)
    used = [j for j, label in enumerate(have) if label in needed]
    if [have[j] for j in used] == need:
        return np.array(used, np.intp)
    if repeated := [*_repeats([have[j] for j in used]), *_repeats(need)]:
        raise DataError(
            f"Several columns are named {repeated[0]!r}, so {name} cannot be matched by name. "
            "Make the names unique, or keep the columns in their order."
        )
    return np.array([position[label] for label in need], np.intp)


def in_column_order(name: str, given: Any, wanted: Labels | None) -> Any:
    """A value for each ``wanted`` column, from a vector or from a table of one row or column."""
    given = as_pandas(given)
    if isinstance(given, Mapping):
        given = pd.Series(given)
    if isinstance(given, pd.DataFrame) and 1 in given.shape:
        given = given.iloc[0] if len(given) == 1 else given.iloc[:, 0]
    return _take(given, column_positions(name, row_labels(given), wanted))


def _are_whole(labels: pd.Index) -> bool:
    if labels.dtype == object:
        return bool(labels.inferred_type == "integer")
    return labels.dtype.kind in "iu" and not labels.hasnans


def _conflict(given: pd.Index, wanted: pd.Index) -> bool:
    """Whether the labels say anything against pairing by position."""
    if given.equals(wanted):
        return False
    for numbered, other in ((given, wanted), (wanted, given)):
        if is_default(numbered) and _numbers_of_r(other) is not None:
            return len(given) != len(wanted)
        if is_default(numbered) and not _are_whole(other):
            return False
    unequal = len(given) != len(wanted) or given.dtype == wanted.dtype
    return unequal or as_names(given.tolist()) != as_names(wanted.tolist())


def _find(name: str, wanted: pd.Index, among: pd.Index) -> Positions:
    """The position of each ``wanted`` label ``among`` the others, or -1 if it is not there."""
    sides = [wanted.to_flat_index(), among.to_flat_index()]
    for at, plain in enumerate(sides[::-1]):
        numbers = _numbers_of_r(sides[at])
        if numbers is None or not _are_whole(plain) or plain.name == R_ROW_NUMBERS:
            continue
        sides[at] = numbers - _offset(name, plain, numbers)
    if {side.inferred_type for side in sides} == {"string", "integer"}:
        sides = [side.astype(str) for side in sides]
    return np.asarray(sides[1].get_indexer(sides[0]))


def _numbers_of_r(labels: pd.Index) -> pd.Index | None:
    """R's row numbers, which it also writes as text, if that is what the labels are."""
    if labels.name == R_ROW_NUMBERS and _are_whole(labels):
        return labels
    if labels.empty or labels.inferred_type != "string" or not str(labels[0]).isdecimal():
        return None
    return labels.astype(int) if labels.str.fullmatch("[1-9][0-9]{0,8}").all() else None


def _offset(name: str, plain: pd.Index, of_r: pd.Index) -> int:
    """What to take off R's numbers to get the ``plain`` ones."""
    if 0 in plain:
        return 1
    if set(plain) == set(of_r):
        return 0
    raise DataError(
        f"{name} cannot be matched by label: one side has R's row numbers, which count from 1, and "
        "the other's may count from 0, as those of a whole table from read_r do. Give both the "
        f"same numbers, or pass {name} as a NumPy array to pair the rows by position."
    )


def _repeats(names: list[str]) -> pd.Index:
    labels = pd.Index(names)
    return labels[labels.duplicated()]


def _length(value: Any) -> int:
    """The number of rows, which is 0 for a scalar."""
    if isinstance(value, list | tuple | range):
        return len(value)
    return int(next(iter(getattr(value, "shape", ())), 0))


def _take(value: Any, positions: Positions | None) -> Any:
    if positions is None:
        return value
    if isinstance(value, list | tuple | range):
        return [value[at] for at in positions]
    return getattr(value, "iloc", value)[positions]
