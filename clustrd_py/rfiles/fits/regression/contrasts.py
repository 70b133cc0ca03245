"""How R coded the factors of a saved model.

pls saves neither levels nor contrasts, and both depend on R's session. The predictors' names give
the order of the levels, and the saved numbers choose among the contrasts that share their names.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.formula import functions
from clustrd_py.pls.formula.design import VariableCoding, label_of
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.formula.table import Value
from clustrd_py.rbase.polynomials import (
    FEWEST_LEVELS_INACCURATE_IN_R,
    contrasts_as_in_r,
    polynomial_contrasts,
)
from clustrd_py.rfiles.fits.regression.numbers import SavedNumbers


@dataclass(frozen=True, kw_only=True)
class Contrasts(VariableCoding):
    """A factor coded by a matrix with a row for each level.

    If ``ordered``, the matrix is R's ``contr.poly``, which is inaccurate for many levels (P58).
    """

    matrix: Array = field(compare=False)
    endings: tuple[str, ...]

    def names(self, label: str, every_level: bool) -> Sequence[str]:
        return super().names(label, True) if every_level else [label + e for e in self.endings]

    def count(self, every_level: bool) -> int:
        return len(self.matrix if every_level else self.endings)

    def encode(self, label: str, value: Value, every_level: bool, rows: pd.Index) -> Array:
        indicators = super().encode(label, value, True, rows)
        return indicators if every_level else indicators @ self.matrix


def coded_as_saved(frame: Frame, saved: SavedNumbers, carried: Mapping[str, Any]) -> Frame:
    """The frame with the coding of each factor that best explains the saved names and numbers.

    ``carried`` has the matrices of contrasts that columns of the data carry, by their names.
    """
    candidates = {}
    for v, coding in enumerate(frame.design.codings):
        if coding.levels:
            candidates[v] = _codings_with_these_names(frame, v, saved.names, carried)
            frame = _with_coding(frame, v, candidates[v][0])
    if not saved.has_names_of(frame):
        return frame
    for v, codings in candidates.items():
        tried = [_with_coding(frame, v, coding) for coding in codings]
        tried = [_with_saved_signs(f, v, saved) for f in tried if saved.has_names_of(f)]
        frame = min(tried, key=saved.misfit) if len(tried) > 1 else tried[0]
    for v in inaccurate_in(frame):
        frame = min(frame, _rotated(frame, v, saved), key=saved.misfit)
    return frame


def inaccurate_in(frame: Frame) -> list[int]:
    """The variables that have R's inaccurate polynomial contrasts (P58)."""
    return [v for v, c in enumerate(frame.design.codings) if isinstance(c, Contrasts) and c.ordered]


def with_accurate_contrasts(frame: Frame) -> Frame:
    """The frame with accurate polynomial contrasts in place of R's inaccurate ones."""
    for v in inaccurate_in(frame):
        frame = _with_coding(frame, v, VariableCoding(frame.design.codings[v].levels, True))
    return frame


def with_accurate_columns(X: Array, names: Sequence[str]) -> Array | None:
    """The same for a finished matrix, whose linear contrast shows each row's level."""
    accurate, position = None, {name: j for j, name in enumerate(names)}
    for label in (name.removesuffix(".L") for name in names if name.endswith(".L")):
        count = next(degree for degree in itertools.count(4) if f"{label}^{degree}" not in position)
        if count < FEWEST_LEVELS_INACCURATE_IN_R:
            continue
        contrasts, endings = polynomial_contrasts(count)
        columns = [position.get(label + ending) for ending in endings]
        linear = X[:, position[f"{label}.L"]]
        rows = contrasts[np.abs(linear[:, None] - contrasts[:, 0]).argmin(axis=1)]
        if None not in columns and np.allclose(rows[:, 0], linear):
            accurate = X.copy() if accurate is None else accurate
            accurate[:, np.array(columns)] = rows
    return accurate


def _with_coding(frame: Frame, v: int, coding: VariableCoding) -> Frame:
    codings = frame.design.codings
    design = replace(frame.design, codings=(*codings[:v], coding, *codings[v + 1 :]))
    return replace(frame, design=design)


def _codings_with_these_names(
    frame: Frame, v: int, names: Sequence[str], carried: Mapping[str, Any]
) -> list[VariableCoding]:
    """The codings of a factor that give these names, the likeliest first, or else the default."""
    variable, usual = frame.design.plan.variables[v], frame.design.codings[v]
    # For each way to complete a name, the endings that follow this factor's label, in order.
    runs: dict[tuple[str, str], list[str]] = {}
    label = _label(frame, v, names)
    for name in names:
        for before, ending, after in _endings(label, name):
            runs.setdefault((before, after), []).append(ending)
    used = functions.categories(frame.values[v]).drop_unused().levels
    matrix = carried.get(getattr(variable, "name", ""))
    texts = [_joined(run) for run in runs.values()]

    def runs_explained(coding: VariableCoding) -> int:
        wanted = [_joined(coding.names("", every_level)) for every_level in (False, True)]
        # A run may also hold the names of other variables, so a part of it counts for less.
        return sum(any(names in text for names in wanted) + (text in wanted) for text in texts)

    possible = _possible_codings(usual, used, list(runs.values()), matrix)
    return sorted(filter(runs_explained, possible), key=runs_explained, reverse=True) or [usual]


def _label(frame: Frame, v: int, names: Sequence[str]) -> str:
    """A column of a model frame that is named after its code has no backticks in R's names."""
    variable = frame.design.plan.variables[v]
    label = label_of(variable)
    return label if any(label in name for name in names) else getattr(variable, "name", label)


def _joined(endings: Sequence[str]) -> str:
    return "\0".join(["", *map(_in_r, endings), ""])


def _endings(label: str, name: str) -> Iterator[tuple[str, str, str]]:
    """Each way to read a name as an interaction with this label. Levels may hold colons too."""
    cuts = [-1, *(at for at, letter in enumerate(name) if letter == ":"), len(name)]
    for start, end in itertools.combinations(cuts, 2):
        if (part := name[start + 1 : end]).startswith(label):
            yield name[: start + 1], part.removeprefix(label), name[end:]


def _in_r(level: str) -> str:
    return "NA" if level == "<NA>" else level


def _possible_codings(
    usual: VariableCoding, used: tuple[str, ...], runs: list[list[str]], carried: Any
) -> Iterator[VariableCoding]:
    levels = usual.levels or ()
    if isinstance(carried, pd.DataFrame) and len(carried) == len(levels):
        names = (
            None if isinstance(carried.columns, pd.RangeIndex) else list(map(str, carried.columns))
        )
        yield _by_matrix(levels, carried.to_numpy(float), names)
    # Treatment contrasts name all levels but the first. Text has no levels outside the rows used.
    orders, by_name = [] if usual.ordered else [levels], {_in_r(level): level for level in levels}
    for run in runs:
        named = dict.fromkeys(by_name[ending] for ending in run if ending in by_name)
        for known in (levels, used):
            if len(rest := [level for level in known if level not in named]) <= 1 <= len(named):
                orders.append((*rest, *named))
    if not (usual.ordered and any(".L" in run for run in runs)):
        yield from map(VariableCoding, dict.fromkeys(orders))
    for order in dict.fromkeys([levels, used, tuple(sorted(used))]):
        if (k := len(order)) > 1 and any(".L" in run for run in runs):
            yield _polynomial(order)
        if k > 1 and any(str(k - 1) in run for run in runs):
            yield _by_matrix(order, np.vstack([np.eye(k - 1), -np.ones(k - 1)]))  # contr.sum
            yield _by_matrix(order, (np.diag(np.arange(k)) - np.tri(k, k, -1).T)[:, 1:])  # Helmert


def _by_matrix(levels: tuple[str, ...], matrix: Any, names: list[str] | None = None) -> Contrasts:
    endings = names or [str(j + 1) for j in range(matrix.shape[1])]
    return Contrasts(levels, matrix=matrix, endings=tuple(endings))


def _polynomial(levels: tuple[str, ...]) -> VariableCoding:
    if len(levels) < FEWEST_LEVELS_INACCURATE_IN_R:
        return VariableCoding(levels, True)
    endings = tuple(polynomial_contrasts(len(levels))[1])
    return Contrasts(levels, True, matrix=contrasts_as_in_r(len(levels)), endings=endings)


def _with_saved_signs(frame: Frame, v: int, saved: SavedNumbers) -> Frame:
    """Rounding decides the signs of R's inaccurate contrasts, and the loadings show them."""
    coding, label = frame.design.codings[v], _label(frame, v, saved.names)
    if not (isinstance(coding, Contrasts) and coding.ordered):
        return frame
    votes = dict.fromkeys(coding.endings, 0.0)
    for name, agreement in zip(saved.names, saved.agreement(frame), strict=True):
        for ending in votes.keys() & {ending for _, ending, _ in _endings(label, name)}:
            votes[ending] += agreement
    signs = np.where(np.array([*votes.values()]) < 0, -1, 1)
    return _with_coding(frame, v, replace(coding, matrix=coding.matrix * signs))


def _rotated(frame: Frame, v: int, saved: SavedNumbers) -> Frame:
    """Remove what our rounding error has that R's had not, for a factor that is a term itself.

    Both sets of contrasts are orthonormal bases of one space. Of the rotations that give the
    saved numbers, this takes the smallest.
    """
    coding, label = frame.design.codings[v], _label(frame, v, saved.names)
    assert isinstance(coding, Contrasts)
    columns = pd.Index(saved.names).get_indexer_for(coding.names(label, False))
    if len(columns) != len(coding.endings) or columns.min() < 0:
        return frame
    indicators = np.nan_to_num(coding.encode(label, frame.values[v], True, frame.labels))
    ours, theirs = saved.paired_vectors(frame, columns, indicators, coding.matrix)
    known, sizes, mixing = np.linalg.svd(theirs, full_matrices=False)
    clear = sizes > 1e-5
    known, image = known[:, clear], ours @ mixing[clear].T / sizes[clear]
    others = [np.eye(len(columns)) - basis @ basis.T for basis in (image, known)]
    left, _, right = np.linalg.svd(image @ known.T + others[0] @ others[1])
    return _with_coding(frame, v, replace(coding, matrix=coding.matrix @ left @ right))
