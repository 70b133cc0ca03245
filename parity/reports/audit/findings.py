"""What the audit found about one fit. Every kind of report is rendered from these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from clustrd_py.remedies import in_python, option
from clustrd_py.rfiles.fits.fields import MissingData, Unsupported
from parity.comparing.verdicts import FieldResult, Verdict
from parity.reports.audit.plots import Plot


class Outcome(StrEnum):
    """The verdict on a fit. The members run from best to worst."""

    REPRODUCED = "reproduced"
    CONSISTENT = "consistent"
    NOT_CHECKED = "not checked"
    DEFECT = "affected by an R defect"
    FAILS = "does not hold"

    @property
    def holds(self) -> bool:
        """Whether the fit passed."""
        return self in (Outcome.REPRODUCED, Outcome.CONSISTENT)

    @property
    def meaning(self) -> str:
        """What the verdict says, and what it does not, for a reader who is new to the audit."""
        return _MEANINGS[self]


_MEANINGS = {
    Outcome.REPRODUCED: "The analysis was repeated, and gave the saved result.",
    Outcome.CONSISTENT: "All that could be checked agrees, but there was no exact rerun.",
    Outcome.NOT_CHECKED: "The audit could not decide. That says nothing against the result.",
    Outcome.DEFECT: "R itself gets such an analysis wrong, so the result should be worked out "
    "again. That says nothing against the authors.",
    Outcome.FAILS: "The saved result does not follow from its data. The audit cannot say why: "
    "other data, a later edit and a damaged file all look alike.",
}


@dataclass(frozen=True)
class Setting:
    """An argument of the analysis."""

    value: Any
    """The argument's value."""
    origin: str
    """How it is known: "saved" in the fit, "inferred" from its numbers, or "given" by you."""


@dataclass(frozen=True)
class Change:
    """What a defect does to one part of the result."""

    what: str
    """The part, in words."""
    size: float | None
    """A share of that part's scale, or of the rows. None if R's values are no numbers."""
    material: bool
    """Whether the change is large enough to decide the verdict."""


@dataclass(frozen=True)
class Correction:
    """The result without R's defect."""

    agreement: str
    """How far the saved and the corrected result agree, in words."""
    figures: Mapping[str, tuple[str, str]]
    """The main figures by name, each as saved and as corrected."""
    result: Any = field(repr=False)
    """The corrected fit."""
    adjusted_rand: float | None = None
    """For a clustering, the adjusted Rand index of the two partitions."""


@dataclass(frozen=True)
class Optima:
    """The outcome of the search for a better optimum."""

    summary: str
    """What the search found, in words."""
    budget: str
    """The limit on the search, in words."""
    starts: int
    """The number of random starts that were run."""
    published: float
    """The saved criterion or, for a tandem analysis, the within-cluster sum of squares."""
    best: float
    """The best such value that was found."""
    reaching: int
    """The number of starts that ended at the saved value."""
    better: int
    """The number of starts that ended at a better one."""
    moved: int
    """The number of rows that the best partition puts in another cluster."""
    adjusted_rand: float
    """The adjusted Rand index of the saved and the best partition."""
    call: str
    """The Python call that gives the best partition."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """What the audit found about one fit."""

    name: str = ""
    """The fit's place in the file, in R's notation."""
    kind: str = ""
    """The fit's class in R."""
    inside: str = ""
    """The class of another package's object that holds the fit, and was not itself checked."""
    verdict: Outcome
    """The outcome for this fit."""
    headline: str = ""
    """What stands and what changes, in a few sentences."""
    caveat: str = ""
    """What the headline cannot vouch for."""
    reason: str
    """The evidence for the verdict, in words."""
    settings: Mapping[str, Setting] = field(default_factory=dict)
    """The arguments of the analysis, by name."""
    fields: tuple[FieldResult, ...] = ()
    """The comparison of each saved field with its recomputed value."""
    rows: tuple[int, ...] = ()
    """The rows that are in doubt, counted from 1."""
    defects: tuple[str, ...] = ()
    """The ids, in the register of differences, of R's defects that bear on the fit."""
    open_defects: tuple[str, ...] = ()
    """Those defects that leave R's values arbitrary."""
    open_results: tuple[str, ...] = ()
    """The saved results that nothing shows to be R's, because of ``open_defects``."""
    changes: tuple[Change, ...] = ()
    """What the defects do to each part of the result."""
    correction: Correction | None = None
    """The result without the defects, if it was worked out."""
    optima: Optima | None = None
    """The search for a better optimum, if one was run."""
    not_checked: Mapping[str, str] = field(default_factory=dict)
    """Each thing that could not be checked, and why."""
    notes: tuple[str, ...] = ()
    """Further remarks."""
    plots: tuple[Plot, ...] = field(default=(), repr=False)
    """The plots for the HTML page."""

    @property
    def wrong_fields(self) -> list[str]:
        """The names of the fields that differ from their recomputed values."""
        return [result.name for result in self.fields if result.verdict is Verdict.DIFFERENT]


def failed(finding: Finding, reason: str, positions: Sequence[int] = ()) -> Finding:
    """The finding as one that does not hold, at the rows in ``positions``, counted from 0.

    Its defects are dropped, as none is to blame for numbers that R did not make.
    """
    rows = tuple(position + 1 for position in positions)
    blameless = replace(finding, defects=(), changes=(), correction=None)
    return replace(blameless, verdict=Outcome.FAILS, reason=reason, rows=rows)


def why_not_checked(error: Unsupported) -> str:
    """The reason to report for a fit that cannot be restored, with the remedy if there is one."""
    if isinstance(error, MissingData):
        return f"{error} Give the data with {option('data')}{in_python('table', ' FILE')}."
    return str(error)


def rows_taken_as_true() -> str:
    return f"The saved rows are taken as true. To check them, give the table as {option('data')}."
