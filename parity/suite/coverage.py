"""Which of R's own functions, arguments and fields have cases."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from parity.calls.family import Case
from parity.comparing.verdicts import group_of
from parity.errors import FixtureError
from parity.oracles.live import LiveR
from parity.oracles.store import FIXTURES, Recording, read_recordings, write_atomically
from parity.reports.text import table
from parity.suite.lookup import resolve

Key = tuple[str, str]  # package and function

PACKAGES = ("clustrd", "pls")
EXPORTS = FIXTURES / "exports.json"

_PLOTS = (
    *("plot", "biplot", "coefplot", "corrplot", "loadingplot", "predplot", "predplotXy"),
    *("scoreplot", "validationplot"),
)
# Functions, and function(argument)s, that give no values to compare.
OUT_OF_SCOPE = {
    **dict.fromkeys(_PLOTS, "draws a plot"),
    **dict.fromkeys(("print", "summary"), "prints text, and gives no value"),
    **dict.fromkeys(("clusmca(inboot)", "cluspcamix(inboot)"), "internal to R's bootstraps"),
    "makepredictcall": "internal to R's formulas; predict covers it",
    "selectNcomp(plot)": "draws a plot",
    "as.data.frame(optional)": "R ignores it",
}
# These pass their arguments on, so a case of one is a case of the other's arguments too.
_PASSES_TO = dict.fromkeys(("plsr", "pcr", "cppls", "nipals", "nipalspcr"), "mvr") | {
    "RMSEP": "MSEP"
}


@dataclass(frozen=True)
class Row:
    """``fields`` are the top-level fields that R gave in the stored cases, and are compared."""

    package: str
    function: str
    cases: int
    arguments: tuple[str, ...]
    missing: tuple[str, ...]
    fields: tuple[str, ...]
    left_out: dict[str, str]

    @property
    def in_scope(self) -> bool:
        return self.cases > 0 or self.function not in OUT_OF_SCOPE

    @property
    def gap(self) -> str:
        if not self.in_scope:
            return ""
        if not self.cases:
            return "no case"
        if self.missing:
            return f"no case of {', '.join(self.missing)}"
        return "" if self.fields else "no stored field"


def record_exports(r: LiveR, path: Path = EXPORTS) -> None:
    packages = {
        package: {"version": r.versions(package)[package], "functions": r.exports(package)}
        for package in PACKAGES
    }
    document = {"format": "clustrd-parity-exports", "version": 1, "packages": packages}
    write_atomically(path, json.dumps(document, indent=1) + "\n")


def read_exports(path: Path = EXPORTS) -> dict[str, dict[str, list[str]]]:
    try:
        packages = json.loads(path.read_bytes())["packages"]
        return {name: package["functions"] for name, package in packages.items()}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FixtureError(f"{path} is damaged ({error}). Run: clustrd-parity record") from None


def coverage(cases: Iterable[Case]) -> list[Row]:
    """Calls that must be refused show nothing of an argument, and do not count."""
    cases = [case for case in cases if not case.refused]
    recordings: dict[str, Recording] = {}
    for group in {group_of(case.name) for case in cases}:
        recordings |= read_recordings(FIXTURES / f"{group}.jsonl")
    counts: Counter[Key] = Counter()
    given: defaultdict[Key, set[str]] = defaultdict(set)
    fields: defaultdict[Key, set[str]] = defaultdict(set)
    skipped: dict[Key, dict[str, str]] = {}
    for case in cases:
        for step in resolve(case.call).chain():
            package, name = key = step.family.package, step.function.name
            names = {argument for argument, value in step.arguments.items() if value is not None}
            given[key] |= names
            given[package, _PASSES_TO.get(name, name)] |= names
        counts[key] += 1
        skipped[key] = dict(step.function.not_compared)
        if case.name in recordings:
            fields[key] |= {_top(field) for field in recordings[case.name].answer.fields}
    rows = []
    for package, functions in read_exports().items():
        for function, arguments in functions.items():
            key = package, function.replace(".", "_")
            left_out = {a: why for a in arguments if (why := OUT_OF_SCOPE.get(f"{function}({a})"))}
            # The first argument goes to R without its name, on which methods disagree.
            missing = [a for a in arguments[1:] if a.replace(".", "_") not in given[key]]
            ignored = {*left_out, "..."}
            rows.append(
                Row(
                    package,
                    function,
                    counts[key],
                    tuple(argument for argument in arguments if argument not in ignored),
                    tuple(argument for argument in missing if argument not in ignored),
                    tuple(sorted(fields[key])),
                    left_out | skipped.get(key, {}),
                )
            )
    return rows


def _top(field: str) -> str:
    name = field.replace("@", ".").replace("[", ".").split(".")[0]
    return "value" if name.lstrip("V").isdecimal() else name


def coverage_table(rows: Iterable[Row], *, verbose: bool = False) -> Iterator[str]:
    lines: list[tuple[object, ...]] = []
    for row in rows:
        name = f"{row.package}::{row.function}"
        if not row.in_scope:
            lines.append((name, "", "", "", f"out of scope: {OUT_OF_SCOPE[row.function]}"))
            continue
        covered = len(row.arguments) - len(row.missing) if row.cases else 0
        left_out = f"left out: {', '.join(row.left_out)}" if row.left_out else ""
        remark = f"GAP: {row.gap}" if row.gap else left_out
        lines.append(
            (name, row.cases, f"{covered} of {len(row.arguments)}", len(row.fields), remark)
        )
        if verbose:
            lines.append(("", "", "", "", f"arguments: {', '.join(row.arguments)}"))
            lines.append(("", "", "", "", f"fields: {', '.join(row.fields)}"))
            lines += [("", "", "", "", f"{what}: {why}") for what, why in row.left_out.items()]
    return table(("function", "cases", "arguments", "fields", ""), lines)
