"""What the audit found about one fit. Every kind of report is rendered from these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from clustrd_py.rfiles.fits.fields import MissingData, Unsupported
from parity.comparing.verdicts import FieldResult, Verdict
from parity.reports.audit.plots import Plot


class Outcome(StrEnum):
    """From best to worst."""

    REPRODUCED = "reproduced"
    CONSISTENT = "consistent"
    NOT_CHECKED = "not checked"
    DEFECT = "affected by an R defect"
    FAILS = "does not hold"

    @property
    def holds(self) -> bool:
        return self in (Outcome.REPRODUCED, Outcome.CONSISTENT)


@dataclass(frozen=True)
class Setting:
    """An argument of the analysis. ``origin`` is "saved", "inferred" or "given"."""

    value: Any
    origin: str


@dataclass(frozen=True)
class Change:
    """What a defect does to one part of the result.

    ``size`` is a share of that part's scale, or of the rows; None if R's values are no numbers.
    """

    what: str
    size: float | None
    material: bool


@dataclass(frozen=True)
class Correction:
    """The result without R's defect. ``figures`` has each as saved and as corrected."""

    agreement: str
    figures: Mapping[str, tuple[str, str]]
    result: Any = field(repr=False)
    adjusted_rand: float | None = None


@dataclass(frozen=True)
class Optima:
    """The search for a better optimum. ``moved`` counts the rows that the best would move."""

    summary: str
    budget: str
    starts: int
    published: float
    best: float
    reaching: int
    better: int
    moved: int
    adjusted_rand: float
    call: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    """``name`` is the fit's place in the file, in R's notation. ``rows`` count from 1.

    ``headline`` says what stands and what changes, and ``caveat`` what it cannot vouch for.
    ``open_defects`` leave R's values arbitrary, so nothing shows that the saved ``open_results``
    are R's.
    """

    name: str = ""
    kind: str = ""
    verdict: Outcome
    headline: str = ""
    caveat: str = ""
    reason: str
    settings: Mapping[str, Setting] = field(default_factory=dict)
    fields: tuple[FieldResult, ...] = ()
    rows: tuple[int, ...] = ()
    defects: tuple[str, ...] = ()
    open_defects: tuple[str, ...] = ()
    open_results: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    correction: Correction | None = None
    optima: Optima | None = None
    not_checked: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    plots: tuple[Plot, ...] = field(default=(), repr=False)

    @property
    def wrong_fields(self) -> list[str]:
        return [result.name for result in self.fields if result.verdict is Verdict.DIFFERENT]


def failed(finding: Finding, reason: str, positions: Sequence[int] = ()) -> Finding:
    """No defect is blamed for numbers that R did not make. ``positions`` count from 0."""
    rows = tuple(position + 1 for position in positions)
    blameless = replace(finding, defects=(), changes=(), correction=None)
    return replace(blameless, verdict=Outcome.FAILS, reason=reason, rows=rows)


def why_not_checked(error: Unsupported) -> str:
    advice = " Give the data with --data FILE.rds, or data= in Python."
    return f"{error}{advice * isinstance(error, MissingData)}"
