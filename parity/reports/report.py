"""The outcome of comparing one call or many."""

import platform
from collections import Counter
from dataclasses import dataclass, field
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from parity import reports
from parity.comparing.verdicts import CaseResult, FieldResult, Skipped, Verdict, worst

File = str | PathLike[str] | None


def python_versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("clustrd-py", "numpy", "scipy", "pandas")}
    return {"Python": platform.python_version(), **packages}


@dataclass(frozen=True, repr=False)
class Report:
    """Prints as a table. It is true if it is ``ok``, so ``assert report`` does what it says."""

    title: str
    """What was compared."""
    cases: tuple[CaseResult, ...]
    """The verdicts on each call, field by field."""
    notes: tuple[str, ...] = ()
    """Remarks on the whole run."""
    command: str = ""
    """The command line that made the report, if one did."""
    versions: dict[str, str] = field(default_factory=python_versions)
    """Those of Python, the port and its libraries."""
    not_compared: tuple[Skipped, ...] = ()
    """What has no values to compare, such as the plots of a script."""
    script: str = ""
    """The name of the R script, if the cases are its calls."""

    @property
    def ok(self) -> bool:
        """Some case passed, none differs, and nothing went wrong in checking."""
        passed = any(case.verdict.passes for case in self.cases)
        return passed and not any(case.failed for case in self.cases)

    @property
    def verdict(self) -> Verdict:
        """The worst of all fields."""
        return worst(case.verdict for case in self.cases)

    @property
    def counts(self) -> dict[Verdict, int]:
        """The number of cases with each verdict that occurs."""
        counts = Counter(case.verdict for case in self.cases)
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}

    @property
    def fields(self) -> dict[str, FieldResult]:
        """By name; with several cases, by "case: name"."""
        prefix = "{}: " if len(self.cases) > 1 else ""
        return {prefix.format(case.name) + f.name: f for case in self.cases for f in case.fields}

    @property
    def r_code(self) -> str:
        """The calls as R code."""
        return "\n\n".join(case.r_code for case in self.cases)

    def assert_ok(self) -> None:
        """Fail a test with the whole report, of which ``assert report`` shows only the ends.

        Examples:
            >>> import parity
            >>> parity.compare_arrays([1.0, 2.0], [1.0, 2.0]).assert_ok()
        """
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(str(self))

    def to_json(self, file: File = None) -> str:
        """The report as JSON, in the format that the manual describes.

        Args:
            file: a file to write it to as well.

        Returns:
            The text.

        Examples:
            >>> import json, parity
            >>> report = parity.compare_arrays([1.0, 2.0], [1.0, 2.0])
            >>> json.loads(report.to_json())["ok"]
            True
        """
        return save_text(reports.as_json(self), file)

    def to_junit(self, file: File = None) -> str:
        """The report as JUnit XML, for a CI server.

        Args:
            file: a file to write it to as well.

        Returns:
            The text.

        Examples:
            >>> import parity
            >>> report = parity.compare_arrays([1.0, 2.0], [1.0, 2.0])
            >>> 'failures="0"' in report.to_junit()
            True
        """
        return save_text(reports.as_junit(self), file)

    def to_html(self, file: File = None) -> str:
        """The report as one HTML page that needs no other file.

        Args:
            file: a file to write it to as well.

        Returns:
            The text.

        Examples:
            >>> import parity
            >>> report = parity.compare_arrays([1.0, 2.0], [1.0, 2.0])
            >>> "The two results agree." in report.to_html("report.html")
            True
        """
        return save_text(reports.as_html(self), file)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return reports.as_text(self)

    def _repr_html_(self) -> str:
        return reports.as_html(self, whole_page=False)


def save_text(text: str, file: File) -> str:
    if file is not None:
        Path(file).write_text(text, encoding="utf-8")
    return text
