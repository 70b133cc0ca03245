"""The words of what is printed, without spacing or quotes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from parity.references.expected import Defect, Part, Rounding
from parity.references.pls.arithmetic import EPS
from parity.references.pls.errors import Errors
from parity.references.pls.extractors import training_shares
from parity.references.pls.fit import PCR
from parity.references.pls.inference import ExpectedJackTest
from parity.references.pls.models import Model
from parity.references.pls.results import Array, Quantity, Result, matching_option, model_names
from parity.references.pls.syntax import numbers_text

_WIDTH = 80
_ALGORITHMS = {
    "kernelpls": "kernel",
    "widekernelpls": "wide kernel",
    "oscorespls": "orthogonal scores",
    "nipalspls": "NIPALS",
    "svdpc": "singular value decomposition",
    "nipalspc": "nipals algorithm",
}
_STARS = {"***": 0.001, "**": 0.01, "*": 0.05, ".": 0.1}
_LEGEND = "--- Signif. codes: 0 *** 0.001 ** 0.01 * 0.05 . 0.1 1"


def summary(
    rounding: Rounding, object: Model, what: str = "all", digits: int = 4, print_gap: int = 2
) -> Result:
    what, frame = matching_option(what, ("all", "validation", "training")), object.frame
    (n, p), m = frame.X.shape, frame.Y.shape[1]
    lines = [
        f"Data: X dimension: {n} {p} Y dimension: {n} {m} Fit method: {object.method}",
        f"Number of components considered: {object.ncomp}",
    ]
    sources: list[Result] = []
    if validated := object.validation is not None and what != "training":
        sources.append(errors := Errors("RMSEP", rounding, object))
        lines += [f"VALIDATION: RMSEP {object.validation}", *_errors(errors, digits, print_gap)]
    if what != "validation" or not validated:
        sources.append(r2 := Errors("R2", rounding, object, "train", intercept=False))
        table = np.vstack([np.cumsum(training_shares(object)), 100 * r2.values[0]])
        rows, columns = ["X", *frame.responses], model_names(object.numbers)
        lines += [
            "TRAINING: % variance explained",
            *_table(table, rows, columns, digits, print_gap),
        ]
    if frame.dropped.any():
        lines.append(f"({frame.dropped.sum()} observations deleted due to missingness)")

    def defects() -> Iterator[Defect]:
        yield from _visible(sources, digits)
        if len(frame.offered) != frame.count:
            yield Defect("P46", {"value": Part.WHOLE})
        if frame.table.is_list:
            yield Defect("P47", r_error="length zero")

    shares = Quantity("used up", object.ncomp, gain=10.0 ** (digits - 7))
    return Result(lambda: _words(lines), object, lambda: {"value": shares}, defects)


def printed(rounding: Rounding, object: Any, **layout: Any) -> Result:
    if isinstance(object, Model):
        return Result(lambda: _words(_description(object)))
    lines = _errors(object, **layout) if isinstance(object, Errors) else _tests(object, **layout)
    found = _words(list(lines))
    return Result(lambda: found, own=lambda: _visible([object], layout.get("digits", 5)))


def _words(lines: Sequence[str]) -> Array:
    return np.array(" ".join(lines).replace("'", "").split())


def _visible(sources: Sequence[Result], digits: int) -> Iterator[Defect]:
    """The defects of these numbers that can show in so many digits, and move other words."""
    for defect in (defect for source in sources for defect in source.defects()):
        caps = defect.reach.values()
        if any(isinstance(cap, Part) or np.max(cap) > 10.0 ** -(digits + 2) for cap in caps):
            yield Defect(defect.id, {"value": Part.WHOLE})


def _description(model: Model) -> list[str]:
    analysis = "Principal component" if model.method in PCR else "Partial least squares"
    analysis += " regression"
    if model.method == "cppls":
        analysis = "Canonical powered partial least squares"
    algorithm = _ALGORITHMS.get(model.method, model.method)
    return [f"{analysis}, fitted with the {algorithm} algorithm.", str(model.validation or "")]


def _errors(errors: Errors, digits: int = 4, print_gap: int = 2) -> Iterator[str]:
    responses = errors.model.responses
    for j, response in enumerate(responses):
        yield f"Response: {response}" if len(responses) > 1 else ""
        values, rows, columns = errors.values[:, j], errors.estimates, errors.models
        if min(values.shape) > 1:
            yield from _table(values, rows, columns, digits, print_gap)
        else:
            yield from _vector(values.ravel(), max(rows, columns, key=len), digits, print_gap)


def _vector(values: Array, names: Sequence[str], digits: int, gap: int) -> Iterator[str]:
    """The values share one format and one width, which includes the gap."""
    cells = numbers_text(values.tolist(), digits)
    if len(cells) == 1:
        yield f"[1] {cells[0]}"
        return
    per_line = max(_WIDTH // (gap + max(map(len, (*names, *cells)))), 1)
    for start in range(0, len(cells), per_line):
        yield from (" ".join(words[start : start + per_line]) for words in (names, cells))


def _table(
    values: Array, rows: Sequence[str], columns: Sequence[str], digits: int, gap: int
) -> Iterator[str]:
    cells = (numbers_text(column.tolist(), digits) for column in values.T)
    return _wrapped(rows, [[name, *text] for name, text in zip(columns, cells, strict=True)], gap)


def _wrapped(rows: Sequence[str], columns: list[list[str]], gap: int) -> Iterator[str]:
    """Columns that do not fit on the line go on below, with the row names again."""
    blocks: list[list[list[str]]] = []
    used = _WIDTH
    for column in columns:
        width = gap + max(map(len, column))
        if used + width > _WIDTH:
            blocks.append([["", *rows]])
            used = max(map(len, rows))
        blocks[-1].append(column)
        used += width
    for block in blocks:
        yield from map(" ".join, zip(*block, strict=True))


def _tests(test: ExpectedJackTest, P_values: bool = True) -> Iterator[str]:
    predictors, responses, models = test.names
    for j, a in np.ndindex(test.B.shape[1:]):
        B, sd, t, p = (values[:, j, a] for values in (test.B, test.sd, test.t, test.p))
        # Estimates and errors share their decimals, enough for five digits of the smallest.
        both = np.append(B, sd)
        smallest = np.abs(both[both != 0]).min() if both.any() else 0.1
        shown = numbers_text(both.round(max(1, 4 - int(np.floor(np.log10(smallest))))).tolist(), 5)
        columns = [
            ["Estimate", *shown[: len(B)]],
            ["Std. Error", *shown[len(B) :]],
            ["Df", *[str(test.df)] * len(B)],
            ["t value", *numbers_text(t.round(4).tolist(), 5)],
        ]
        starred = P_values and (p <= 0.1).any()
        if P_values:
            text = np.where(np.isnan(p), "NaN", "< 2.2e-16").astype(object)
            for alike in (p >= 1e-4, (p >= EPS) & (p < 1e-4)):
                text[alike] = numbers_text(p[alike].tolist(), 4)
            columns.append(["Pr(>|t|)", *text])
        if starred:
            columns.append(["", *(next((s for s in _STARS if x <= _STARS[s]), "") for x in p)])
        yield f"Response {(responses or ())[j]} ({models[a]}):"
        yield from _wrapped(predictors or (), columns, 1)
        yield _LEGEND if starred else ""
