"""Time the port beside R and its peers, check each answer, and print the ratios."""

import argparse
import statistics
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable

from benchmarks import (
    clustering,
    descriptions,
    evaluation,
    factor_analyses,
    fuzzy,
    latent,
    pls,
    resampling,
    resources,
    tracing,
    trees,
)
from benchmarks.measure import Work, measure

_PARTS = (
    clustering,
    descriptions,
    factor_analyses,
    trees,
    latent,
    fuzzy,
    evaluation,
    pls,
    resampling,
)


def compare(works: Iterable[Work], wanted: list[str], *, with_r: bool) -> bool:
    """Print a Markdown table and a summary by group. Gives whether all the answers agree."""
    ratios: dict[tuple[str, str], list[float]] = defaultdict(list)
    agreed = True
    for work in works:
        if not _is_wanted(f"{work.group}: {work.name}", wanted):
            continue
        if not ratios:
            print("| work | ours, ms | MB | R, ms | ratio | fastest peer, ms | ratio |")
            print("|---|--:|--:|--:|--:|--:|--:|")
        timing = measure(work, with_r=with_r)
        peers = {name: seconds for name, seconds in timing.others.items() if name != "R"}
        fastest = min(peers, key=peers.__getitem__, default="")
        cells = [work.name, _figure(1e3 * timing.ours), _figure(timing.megabytes)]
        for against, name in (("R", "R"), ("the fastest peer", fastest)):
            seconds = timing.others.get(name)
            ratios[work.group, against] += [seconds / timing.ours] if seconds else []
            time = f"{'' if name == 'R' else name} {_figure(1e3 * seconds)}" if seconds else ""
            cells += [time.strip(), f"{_figure(seconds / timing.ours)}x" if seconds else ""]
        verdict = f" DIFFERS from {', '.join(timing.wrong)}" if timing.wrong else ""
        print(f"| {' | '.join(cells)} |{verdict}", flush=True)
        agreed &= not timing.wrong
    print()
    for (group, against), values in ratios.items():
        if values:
            mean, least = _figure(statistics.geometric_mean(values)), _figure(min(values))
            print(f"{group} against {against}: geometric mean {mean}x, least {least}x")
    return agreed


def _is_wanted(label: str, wanted: list[str]) -> bool:
    return not wanted or any(part in label for part in wanted)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help='parts of names, such as "LOO" or "clustrd:"')
    parser.add_argument("--no-r", action="store_true", help="leave out R and its packages")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    agreed = True
    for part in _PARTS:
        agreed &= compare(part.works(), options.names, with_r=not options.no_r)
    for name, report in resources.REPORTS.items():
        if _is_wanted(f"resources: {name}", options.names):
            report()
    if _is_wanted("resources: tracing", options.names) and not options.no_r:
        tracing.scripts()
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
