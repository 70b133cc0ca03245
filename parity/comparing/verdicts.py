"""What a comparison found. Every kind of report is rendered from these."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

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
    """``detail`` names the transform, the entries, the evidence or the first mismatch."""

    name: str
    verdict: Verdict
    error: float | None = None
    tolerance: str | None = None
    limit: float | None = None
    detail: str = ""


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
        return f"{self.place} {self.function}".strip() if self.place else group_of(self.name)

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
