"""The outcome of auditing one file, as text, JSON and HTML. docs/formats.md has the JSON."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from clustrd_py.differences import REGISTER, Difference, in_order
from parity.comparing.tolerances import TOLERANCES, Tolerance
from parity.reports.audit.findings import Finding, Outcome
from parity.reports.audit.text import as_text
from parity.reports.html import templates
from parity.reports.report import File, python_versions, save_text

FORMAT = "clustrd-parity-audit"
FORMAT_VERSION = 1
_NOT_IN_JSON = ("plots", "result", "caveat", "open_defects", "open_results")


@dataclass(frozen=True, repr=False)
class Audit:
    """The outcome of auditing one file. It prints as a report, and is true if it is ``ok``."""

    files: Mapping[str, str]
    """The SHA-256 of each file that was read, by its name."""
    fits: tuple[Finding, ...]
    """A finding for each fit in the file."""
    notes: tuple[str, ...]
    """Remarks on the file as a whole."""
    command: str
    """The command that repeats the audit."""
    versions: dict[str, str] = field(default_factory=python_versions)
    """The versions of Python and of the libraries that were used."""
    not_checked: Mapping[str, str] = field(default_factory=dict)
    """All else that the file holds beside the fits, by its place, with what it is."""

    @property
    def verdict(self) -> Outcome:
        """The worst verdict of all the fits."""
        return max((fit.verdict for fit in self.fits), key=list(Outcome).index)

    @property
    def ok(self) -> bool:
        """Whether every fit holds."""
        return self.verdict.holds

    @property
    def title(self) -> str:
        """The title of the page."""
        return f"Audit of {PurePath(next(iter(self.files))).name}"

    @property
    def headline(self) -> str:
        """The headline of a lone fit or the count of each verdict, and what was left out."""
        said = [self.fits[0].headline if len(self.fits) == 1 else self.reason]
        if len(self.fits) > 1 and (owned := sum(bool(fit.inside) for fit in self.fits)):
            said.append(
                f"Other packages' objects hold {owned:,} of them. Those objects' own numbers, and "
                "any preprocessing of their own, were not checked."
            )
        if count := len(self.not_checked):
            others = "1 other item" if count == 1 else f"{count:,} other items"
            said.append(f"Not checked: {others} in the file.")
        return " ".join(said)

    @property
    def reason(self) -> str:
        """The reason for a lone fit's verdict, or the count of each verdict."""
        if len(self.fits) == 1:
            return self.fits[0].reason
        counts = Counter(fit.verdict for fit in self.fits)
        tally = ", ".join(f"{counts[x]:,} {x}" for x in reversed(Outcome) if counts[x])
        minor = sum(bool(fit.defects) and fit.verdict.holds for fit in self.fits)
        also = f" In {minor:,} of those that hold, R has a minor defect." if minor else ""
        return f"{len(self.fits):,} fits: {tally}.{also}"

    @property
    def differences(self) -> list[Difference]:
        """The register's account of each of R's defects that was met."""
        return [REGISTER[id_] for id_ in in_order(i for fit in self.fits for i in fit.defects)]

    @property
    def tolerances(self) -> list[Tolerance]:
        """The tolerances that the comparisons used."""
        used = {result.tolerance for fit in self.fits for result in fit.fields}
        return [row for name, row in TOLERANCES.items() if name in used]

    def to_json(self, file: File = None) -> str:
        """Return the audit as JSON, and write it to ``file`` if that is given."""
        names = ("ok", "verdict", "headline", "reason", *vars(self), "differences", "tolerances")
        document = {"format": FORMAT, "version": FORMAT_VERSION}
        document |= {name: _for_json(getattr(self, name)) for name in names}
        return save_text(json.dumps(document, indent=1, allow_nan=False) + "\n", file)

    def to_html(self, file: File = None) -> str:
        """Return the audit as a page that needs no other file, and write it to any ``file``."""
        return save_text(self._page("page.html"), file)

    def _page(self, layout: str) -> str:
        from parity.reports.audit.drawing import as_svg  # matplotlib is slow to load

        template = templates().get_template("audit.html")
        return template.render(layout=layout, title=self.title, audit=self, as_svg=as_svg)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return self._page("fragment.html")


def _for_json(value: Any) -> Any:
    """``value`` in the types that JSON has, with None for a number that is not finite."""
    if is_dataclass(value):
        value = {k: x for k, x in vars(value).items() if k not in _NOT_IN_JSON}
    if isinstance(value, Mapping):
        return {name: _for_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_for_json, value))
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
