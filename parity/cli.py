"""The command line of ``clustrd-parity``. parity/commands.py does the work."""

import argparse
import io
import os
import shlex
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from clustrd_py import ClustrdError
from clustrd_py.rfiles.limits import MAX_BYTES
from parity import commands
from parity.auditing import DEFAULT_SECONDS
from parity.oracles.live import DEFAULT_TIMEOUT
from parity.oracles.traces.run import SCRIPT_TIMEOUT

_EXIT_CODES = """\
exit status:
  0  all that was checked holds, and something was checked
  1  something differs or could not be checked, or nothing was checked
  2  bad usage, unreadable input, or no R where it is needed"""
_AUDIT_EXIT_CODES = """\
exit status:
  0  reproduced, or consistent; any defect of R changes no result by more than 1%
  1  a defect of R changes a result by more, or the fit does not hold
  2  bad usage, an unreadable file, or a fit that could not be checked"""


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    # What follows -- is for the traced script, and argparse would take it for our own.
    end = argv.index("--") if "--" in argv and argv[0] == "trace" else len(argv)
    options = _parser().parse_args(argv[:end])
    options.after_dashes = argv[end + 1 :]
    options.command = shlex.join(["clustrd-parity", *argv])
    try:
        return 0 if options.run(options) else 1
    except BrokenPipeError:  # piped to head
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ClustrdError, OSError) as error:
        print(f"clustrd-parity: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="clustrd-parity",
        description="Compare clustrd-py with the R packages that it ports.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], bool]) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(name, help=run.__doc__, description=run.__doc__)
        subparser.set_defaults(run=run)
        return subparser

    check = command("check", commands.check)
    _add_selection(check)
    check.add_argument("--live", action="store_true", help="ask the installed R, and report drift")
    check.add_argument("--jobs", type=_positive(int), metavar="N", help="processes (all cores)")
    _add_timeout(check, DEFAULT_TIMEOUT)
    _add_reports(check)

    record = command("record", commands.record)
    _add_selection(record)
    _add_timeout(record, DEFAULT_TIMEOUT)

    _add_selection(command("list", commands.list_cases))

    _add_trace(command("trace", commands.trace))

    replay = command("replay", commands.replay)
    replay.add_argument("folder", metavar="FOLDER", help="as it was given to trace --record")
    _add_python(replay)
    _add_reports(replay)

    _add_audit(command("audit", commands.audit))

    campaign = command("campaign", commands.campaign)
    campaign.add_argument("functions", nargs="*", metavar="FUNCTION", help="default: all")
    campaign.add_argument(
        "--calls", type=_positive(int), default=100, metavar="N", help="for each function (100)"
    )
    campaign.add_argument("--seed", type=int, default=1, help="another seed gives other calls")
    campaign.add_argument("--keep", action="store_true", help="add shrunk failures to the cases")
    campaign.add_argument(
        "--shrink", type=float, default=20, metavar="SECONDS", help="for each kind of failure (20)"
    )
    _add_timeout(campaign, 60)
    _add_reports(campaign)

    sabotage = command("sabotage", commands.sabotage)
    _add_selection(sabotage, examples=False)
    sabotage.add_argument(
        "--share", type=_positive(float), default=1.0, help="try this share of them, such as 0.1"
    )
    sabotage.add_argument("--seed", type=int, default=1, help="another seed picks another share")

    coverage = command("coverage", commands.coverage)
    coverage.add_argument("-v", "--verbose", action="store_true", help="name arguments and fields")

    differences = command("differences", commands.differences)
    differences.add_argument("names", nargs="*", metavar="ID_OR_FUNCTION", help="default: all")
    differences.add_argument("--markdown", action="store_true", help="as the page of the docs")
    return parser


def _add_trace(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "This is the one command that runs R code from a file. The script runs with your rights, "
        "in its own folder, so trace only what you would run with Rscript."
    )
    parser.add_argument("script", metavar="SCRIPT", help="an R script")
    parser.add_argument(
        "arguments", nargs="*", metavar="ARGUMENT", help="for the script; put options after --"
    )
    parser.add_argument(
        "--record", metavar="FOLDER", help="store the calls, with their data, for replay"
    )
    _add_python(parser)
    parser.add_argument("--show-output", action="store_true", help="show what the script prints")
    _add_timeout(parser, SCRIPT_TIMEOUT, "the script")
    _add_reports(parser)


def _add_python(parser: argparse.ArgumentParser) -> None:
    text = "write the same calls as a Python script, with their data in a folder beside it"
    parser.add_argument("--python", metavar="FILE", help=text)


def _add_audit(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _AUDIT_EXIT_CODES, argparse.RawDescriptionHelpFormatter
    parser.add_argument(
        "path", metavar="FILE", help="an .rds or .RData file; with --labels, also a CSV file"
    )
    add = parser.add_argument_group("what you know of the analysis").add_argument
    add("--seed", type=int, help="the author's seed, to repeat a clustering's search")
    add("--release", help="of clustrd or pls, such as 1.3.9 or 2.8-5; default: inferred")
    add("--method", help="RKM, FKM, mixedRKM, mixedFKM, clusCA, iFCB or MCAk; default: inferred")
    add("--alpha", type=float, help="default: inferred")
    add("--alphak", type=float, help="default: inferred")
    add("--rotation", help="none, varimax or promax; default: inferred")
    add("--nclus", type=int, help="the clusters asked for, if R returned fewer")
    add("--data", metavar="FILE", help="a CSV or R file with the data, in place of the fit's")
    _add_audit_of_tables(parser)
    add = parser.add_argument_group("the search for a better optimum").add_argument
    add(
        "--starts", type=int, metavar="N", help="0 for none (100 times the author's, 1000 to 10000)"
    )
    add("--seconds", type=float, default=DEFAULT_SECONDS, help="for each fit (%(default)g)")
    add = parser.add_argument_group("reading").add_argument
    add("--fit", metavar="NAME", help="only this fit, such as 'models$pls'")
    add("--encoding", help="of a CSV file, or of text that R did not mark, such as cp1252")
    add("--max-bytes", type=int, default=MAX_BYTES, metavar="N", help="unpacked (1 GiB)")
    _add_reports(parser, junit=False)


def _add_audit_of_tables(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("for a table with labels, or a saved bootstrap").add_argument
    add("--labels", metavar="COLUMN", help="the column with the clusters; needs --method")
    add("--ndim", type=int, help="default: one less than the clusters")
    add("--nstart", type=int, help="the author's starts, for --seed (100)")
    for name in ("center", "scale", "gamma"):
        add(f"--{name}", action=argparse.BooleanOptionalAction, help="as in R; default: yes")
    for name, text in (
        ("columns", "the variables of the analysis; default: all other columns"),
        ("exclude", "columns that were no variables"),
        ("categorical", "columns whose numbers are codes of categories"),
    ):
        add(f"--{name}", action="append", metavar="A,B", help=text)
    add("--row-names", metavar="COLUMN", help="the column that names the rows")
    add("--table", metavar="NAME", help="which table, if an R file holds several")
    add = parser.add_argument_group("reading a CSV file").add_argument
    add("--sep", metavar="MARK", help="between columns; default: found")
    add("--decimal", default=".", metavar="MARK", help="a comma for 1,5")
    add("--thousands", metavar="MARK", help="a comma for 1,500")
    add("--na", action="append", metavar="TEXT", help="a spelling of a gap besides NA; may repeat")
    add("--skip", type=int, default=0, metavar="N", help="lines before the column names")
    add("--skip-footer", type=int, default=0, metavar="N", help="lines below the table")


def _add_selection(parser: argparse.ArgumentParser, *, examples: bool = True) -> None:
    parser.add_argument(
        "patterns", nargs="*", metavar="PATTERN", help="part of the cases' names; * is any text"
    )
    if examples:
        parser.add_argument(
            "--examples", action="store_true", help="add the packages' example data"
        )


def _add_timeout(parser: argparse.ArgumentParser, default: float, work: str = "a call") -> None:
    text = f"the longest that R may take for {work} ({default:g})"
    parser.add_argument(
        "--timeout", type=_positive(float), default=default, metavar="SECONDS", help=text
    )


def _add_reports(parser: argparse.ArgumentParser, *, junit: bool = True) -> None:
    parser.add_argument("-v", "--verbose", action="store_true", help="show every field")
    for kind, what in (("json", "JSON"), ("junit", "JUnit XML"), ("html", "an HTML page")):
        if junit or kind != "junit":
            parser.add_argument(
                f"--{kind}", type=_new_file, metavar="FILE", help=f"also write {what}"
            )


def _positive(kind: type) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) <= 1e9:
            raise argparse.ArgumentTypeError(f"must be above 0 and at most 1e9, not {text}")
        return kind(text)

    return number


def _new_file(text: str) -> Path:
    """Refused before the work is done, and not after."""
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{text} must name a file in a folder that exists")
    return path
