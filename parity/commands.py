"""The commands of ``clustrd-parity``. Each returns whether all went well."""

import importlib.util
import inspect
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tqdm import tqdm

from clustrd_py.arguments import did_you_mean
from clustrd_py.differences import REGISTER
from parity.comparing.verdicts import CaseResult
from parity.errors import UsageError
from parity.oracles.live import LiveR
from parity.reports import as_text
from parity.reports.register import register_markdown, register_text
from parity.reports.report import Report
from parity.reports.stored_cases import check_text
from parity.suite import stored_cases
from parity.suite.coverage import coverage as coverage_of
from parity.suite.coverage import coverage_table, record_exports
from parity.suite.families import families, found
from parity.suite.saved_calls import write_call
from parity.suite.spreading import check_on_cores
from parity.suite.trial import Trial

_PROGRESS = {"disable": None, "leave": False, "delay": 1, "unit": "call"}  # None: in a terminal


def check(options: Namespace) -> bool:
    """Check this installation against R's recorded answers. R is not needed."""
    cases = stored_cases.select(options.patterns, examples=options.examples)
    with LiveR(options.timeout) as r:
        running = check_on_cores(cases, r if options.live else None, options.jobs)
        by_name = {found.name: found for found in tqdm(running, total=len(cases), **_PROGRESS)}
        results = tuple(by_name[case.name] for case in cases)
        notes = tuple(_live_notes(r, results)) if options.live else ()
    title = f"clustrd-py against {'live R' if options.live else 'the recorded answers of R'}"
    report = Report(title, results, notes, options.command)
    _write_files(report, options)
    print(check_text(report, options.verbose))
    return report.ok


def _live_notes(r: LiveR, results: Sequence[CaseResult]) -> Iterator[str]:
    if not_live := [result for result in results if result.source == "fixture"]:
        not_checked = {result.name for result in not_live}
        trials = (Trial.of(case) for case in stored_cases.all_cases() if case.name in not_checked)
        needed = {package for trial in trials for package in trial.program.packages}
        missing = " or ".join(sorted(package for package in needed if not r.has(package)))
        yield (
            f"This R has no {missing}, so {len(not_live):,} of the cases were NOT checked live, "
            "but against R's recorded answers."
        )
    if any(result.source == "live R" for result in results):
        drifted = sum(bool(result.drift) for result in results)
        yield (
            f"The installed R departs from the recorded one in {drifted or 'none'} of the cases."
        )


def record(options: Namespace) -> bool:
    """For developers: ask R again for the answers that check compares with."""
    cases = stored_cases.select(options.patterns, examples=options.examples)
    with LiveR(options.timeout) as r:
        for group, changed in stored_cases.record(cases, r):
            print(f"{group}: {changed} changed")
        if not options.patterns:
            record_exports(r)
    return True


def list_cases(options: Namespace) -> bool:
    """Name the cases that check runs."""
    for case in stored_cases.select(options.patterns, examples=options.examples):
        print(case.name)
    return True


def trace(options: Namespace) -> bool:
    """Run your R script, repeat its analyses in Python, and compare the results."""
    from parity.checks import scripts

    report = scripts.trace(
        options.script,
        [*options.arguments, *options.after_dashes],
        timeout=options.timeout,
        record=options.record,
        python=options.python,
        show_output=options.show_output,
    )
    return _publish(replace(report, command=options.command), options)


def replay(options: Namespace) -> bool:
    """Compare again with what trace --record stored. R is not needed."""
    from parity.checks import scripts

    report = scripts.replay(options.folder, python=options.python)
    return _publish(replace(report, command=options.command), options)


def audit(options: Namespace) -> bool:
    """Check a saved fit, or a table's clusters, against the data. R is not needed."""
    from parity.auditing import run
    from parity.reports.audit import findings, text

    names = inspect.signature(run.audit).parameters
    report = run.audit(**{name: getattr(options, name) for name in names})
    for file, write in ((options.json, report.to_json), (options.html, report.to_html)):
        if file:
            write(file)
    print(text.as_text(report, verbose=options.verbose))
    if report.verdict is findings.Outcome.NOT_CHECKED:
        raise UsageError(f"{options.path} could not be checked in full. The report says why.")
    return report.ok


def campaign(options: Namespace) -> bool:
    """For developers: compare with R on random hard tables, and simplify any failure."""
    if importlib.util.find_spec("hypothesis") is None:
        raise UsageError("A campaign needs hypothesis: pip install hypothesis")
    from parity.suite.campaign import Campaign

    known = {k: (f.package, v) for f in families() for k, v in f.strategies().items()}
    tags = {name: (name, name.partition("-")[0]) for name in known}  # cluspca-RKM, or cluspca
    results: list[CaseResult] = []
    notes = []
    with LiveR(options.timeout) as r:
        for name in _chosen(options.functions, tags, "function that a campaign can try"):
            package, strategy = known[name]
            if not options.functions and not r.has(package):
                notes.append(f"{name} was NOT checked: this R has no {package}.")
                continue
            run = Campaign(name, strategy, r, options.seed)
            with tqdm(desc=name, total=options.calls, **_PROGRESS) as bar:
                run.run(options.calls, bar.update)
            results += [*run.results, *run.objections()]
            for call, result in run.shrunk_failures(options.shrink):
                print(Report("", (result,)), end="\n\n", flush=True)
                if options.keep:
                    path = found.FOLDER / f"{result.name.rpartition('/')[2]}.json"
                    write_call(path, call)
                    notes.append(f"Kept {path}. Fix the cause, then: clustrd-parity record found/")
    report = Report("A campaign against live R", tuple(results), tuple(notes), options.command)
    return _publish(report, options)


def sabotage(options: Namespace) -> bool:
    """For developers: break the port on purpose, to see that check notices."""
    from parity.reports.sabotage import sabotage_text
    from parity.suite.sabotage.run import attempts

    cases = stored_cases.select(options.patterns)
    found = [
        attempt
        for trial, answer in tqdm(stored_cases.stored(cases), total=len(cases), **_PROGRESS)
        for attempt in attempts(trial, answer, options.share, options.seed)
    ]
    print(sabotage_text(found))
    return bool(found) and all(attempt.caught for attempt in found)


def coverage(options: Namespace) -> bool:
    """For developers: show which of R's functions, arguments and fields have cases."""
    rows = coverage_of(stored_cases.select())
    print(*coverage_table(rows, verbose=options.verbose), sep="\n")
    return not any(row.gap for row in rows)


def differences(options: Namespace) -> bool:
    """Describe the known faults of R, and what clustrd-py does about each."""
    tags = {id_: (id_, *difference.functions) for id_, difference in REGISTER.items()}
    ids = _chosen(options.names, tags, "id or function with a known fault")
    differences = [REGISTER[id_] for id_ in ids]
    print((register_markdown if options.markdown else register_text)(differences))
    return True


def _chosen(names: Sequence[str], tags: Mapping[str, Sequence[str]], what: str) -> list[str]:
    """The keys with one of ``names`` among their tags; all, if there is no name."""
    known = {tag for some in tags.values() for tag in some}
    for name in names:
        if name not in known:
            raise UsageError(f"{name!r} is no {what}.{did_you_mean(name, known)}")
    return [key for key, some in tags.items() if not names or set(names) & set(some)]


def _publish(report: Report, options: Namespace) -> bool:
    _write_files(report, options)
    print(as_text(report, verbose=options.verbose))
    return report.ok


def _write_files(report: Report, options: Namespace) -> None:
    for file, write in (
        (options.json, report.to_json),
        (options.junit, report.to_junit),
        (options.html, report.to_html),
    ):
        if file:
            write(file)
