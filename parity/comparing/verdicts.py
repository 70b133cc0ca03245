"""What a comparison found. Every kind of report is rendered from these."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from clustrd_py.differences import in_order

# Stands for the field where a verdict is about the call as a whole.
WHOLE_CALL = "(call)"


class Verdict(StrEnum):
    """From best to worst. The last three never count as a pass."""

    EQUAL = "equal"
    ALIGNED = "equal after alignment"
    KNOWN = "known difference"
    ILL_DETERMINED = "ill-determined"
    UNCHECKED = "unchecked"
    DIFFERENT = "different"

    @property
    def passes(self) -> bool:
        return self in (Verdict.EQUAL, Verdict.ALIGNED, Verdict.KNOWN)


def group_of(name: str) -> str:
    """The "family/group" of a case's name."""
    return "/".join(name.split("/")[:2])


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.UNCHECKED)


@dataclass(frozen=True)
class FieldResult:
    """The verdict on one field of a result."""

    name: str
    """The field, or in brackets a check of the whole call."""
    verdict: Verdict
    """How it compares."""
    error: float | None = None
    """The largest difference, as a share of the field's scale."""
    tolerance: str | None = None
    """The row of the table of tolerances that it was held to."""
    limit: float | None = None
    """The largest error that passes."""
    detail: str = ""
    """The transform, the evidence or the worst mismatch, in words."""
    differences: tuple[str, ...] = ()
    """For a known difference, its ids in the register."""


def as_known(result: FieldResult, ids: Iterable[str], detail: str = "") -> FieldResult:
    ids = in_order(ids)
    said = ": ".join(filter(None, [", ".join(ids), detail]))
    return replace(result, verdict=Verdict.KNOWN, detail=said, differences=ids)


def differences_in(fields: Iterable[FieldResult]) -> tuple[str, ...]:
    """The differences of the register that these verdicts rest on."""
    known = (result for result in fields if result.verdict is Verdict.KNOWN)
    return in_order(id_ for result in known for id_ in result.differences)


@dataclass(frozen=True)
class CaseResult:
    """``fault`` marks a case that should have been checked and could not be."""

    name: str
    fields: tuple[FieldResult, ...] = ()
    function: str = ""
    source: str = ""
    r_code: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    differences: tuple[str, ...] = ()
    not_compared: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    drift: tuple[FieldResult, ...] = ()
    fault: bool = False
    refused: bool = False  # by both sides
    place: str = ""  # in a traced script, as "analysis.R:12"

    @property
    def verdict(self) -> Verdict:
        return worst(result.verdict for result in self.fields)

    @property
    def group(self) -> str:
        return f"{self.place} {self.r_code}".strip() if self.place else group_of(self.name)

    @property
    def failed(self) -> bool:
        return self.fault or self.verdict is Verdict.DIFFERENT

    @property
    def worst_error(self) -> float | None:
        """Among the fields that were held to a tolerance."""
        held = (Verdict.EQUAL, Verdict.ALIGNED, Verdict.DIFFERENT)
        errors = [f.error for f in self.fields if f.verdict in held and f.error is not None]
        return max(errors, default=None)


@dataclass(frozen=True)
class Skipped:
    """Something of a script or a file that has no values to compare, such as a plot."""

    place: str
    code: str
    reason: str
    count: int = 1
