"""The command line of ``clustrd-parity``. parity/commands.py does the work."""

import argparse
import io
import os
import shlex
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from clustrd_py import ClustrdError
from clustrd_py.remedies import command_line
from clustrd_py.rfiles.limits import MAX_BYTES
from parity import commands
from parity.auditing import DEFAULT_SECONDS
from parity.oracles.live import DEFAULT_TIMEOUT
from parity.oracles.traces.run import SCRIPT_TIMEOUT

_EXIT_CODES = """\
exit status:
  0  something was compared, and no difference from R is unexplained
  1  something differs or could not be compared, or there was nothing to compare
  2  bad usage, unreadable input, or no R where it is needed"""
_AUDIT_EXIT_CODES = """\
exit status:
  0  the result was reproduced, or is consistent with its data
  1  it does not follow from its data, or a defect of R changes it by more than 1%
  2  bad usage, an unreadable file, or a fit that could not be checked"""


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    # What follows -- is for the traced script, and argparse would take it for our own.
    end = argv.index("--") if "--" in argv and argv[0] == "trace" else len(argv)
    if not argv:
        _parser().print_help(sys.stderr)
        return 2
    options = _parser().parse_args(argv[:end])
    options.after_dashes = argv[end + 1 :]
    options.command = shlex.join(["clustrd-parity", *argv])
    try:
        with command_line(vars(options)):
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
        description="Compare clustrd-py, a Python port of R packages, with R itself.\n"
        "Start with: clustrd-parity check. Each command has its own --help.",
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
    check.add_argument(
        "--live", action="store_true", help="compare with the installed R; needs rpy2"
    )
    check.add_argument(
        "--jobs", type=_positive(int), metavar="N", help="how many processes; default: all cores"
    )
    _add_timeout(check, DEFAULT_TIMEOUT)
    detail = "also show the cases and R's faults; with few cases or with -vv, every field"
    _add_reports(check, verbose=detail)

    _add_trace(command("trace", commands.trace))

    replay = command("replay", commands.replay)
    replay.add_argument("folder", metavar="FOLDER", help="the folder that trace --record wrote")
    _add_python(replay)
    _add_reports(replay)

    _add_audit(command("audit", commands.audit))

    differences = command("differences", commands.differences)
    differences.add_argument(
        "names", nargs="*", metavar="ID_OR_FUNCTION", help="such as C2 or plsr; default: all"
    )
    differences.add_argument(
        "--markdown", action="store_true", help="write the manual's page of differences"
    )

    _add_selection(command("list", commands.list_cases))

    record = command("record", commands.record)
    _add_selection(record)
    _add_timeout(record, DEFAULT_TIMEOUT)

    campaign = command("campaign", commands.campaign)
    campaign.add_argument(
        "functions", nargs="*", metavar="FUNCTION", help="such as cluspca; default: all"
    )
    campaign.add_argument(
        "--calls",
        type=_positive(int),
        default=100,
        metavar="N",
        help="calls of each function; default: 100",
    )
    campaign.add_argument("--seed", type=int, default=1, help="another seed gives other calls")
    campaign.add_argument(
        "--keep", action="store_true", help="in a checkout, add the failures to the cases"
    )
    campaign.add_argument(
        "--shrink",
        type=float,
        default=20,
        metavar="SECONDS",
        help="time to simplify each kind of failure; default: 20",
    )
    _add_timeout(campaign, 60)
    _add_reports(campaign)

    sabotage = command("sabotage", commands.sabotage)
    _add_selection(sabotage, examples=False)
    sabotage.add_argument(
        "--share",
        type=_positive(float),
        default=1.0,
        help="try only this share of the breaks, such as 0.1",
    )
    sabotage.add_argument("--seed", type=int, default=1, help="another seed picks another share")

    coverage = command("coverage", commands.coverage)
    coverage.add_argument("-v", "--verbose", action="store_true", help="name arguments and fields")
    return parser


def _add_trace(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "This is the one command that runs R code from a file. The script runs with your rights, "
        "in its own folder, so trace only what you would run with Rscript."
    )
    parser.add_argument("script", metavar="SCRIPT", help="an R script")
    parser.add_argument(
        "arguments",
        nargs="*",
        metavar="ARGUMENT",
        help="passed to the script; write -- before any that starts with a dash",
    )
    parser.add_argument(
        "--record",
        metavar="FOLDER",
        help="store the calls, with their data and R's answers, for replay",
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
    add(
        "--release", help="the version of clustrd or pls, such as 1.3.9 or 2.8-5; default: inferred"
    )
    add("--method", help="RKM, FKM, mixedRKM, mixedFKM, clusCA, iFCB or MCAk; default: inferred")
    add("--alpha", type=float, help="as in cluspca and cluspcamix; default: inferred")
    add("--alphak", type=float, help="as in clusmca; default: inferred")
    add("--rotation", help="none, varimax or promax; default: inferred")
    add("--nclus", type=int, help="the number of clusters asked for, if R returned fewer")
    add(
        "--data",
        metavar="FILE",
        help="a CSV or R file with the data, used in place of the fit's copy",
    )
    _add_audit_of_tables(parser)
    add = parser.add_argument_group(
        "the search for better clusters, which never changes the verdict"
    ).add_argument
    add(
        "--starts",
        type=int,
        metavar="N",
        help="random starts, or 0 for none; default: 100 times the author's, from 1000 to 10000",
    )
    add(
        "--seconds",
        type=float,
        default=DEFAULT_SECONDS,
        help="the longest search for each fit; default: %(default)g",
    )
    add = parser.add_argument_group("reading the file").add_argument
    add("--fit", metavar="NAME", help="audit only this fit of the file, such as 'models$pls'")
    add("--encoding", help="the encoding of a CSV file or an old R file, such as cp1252")
    add(
        "--max-bytes",
        type=int,
        default=MAX_BYTES,
        metavar="N",
        help="the most that a file may unpack to; default: 1 GiB",
    )
    _add_reports(parser, junit=False)


def _add_audit_of_tables(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("for a table with labels, or a saved bootstrap").add_argument
    add("--labels", metavar="COLUMN", help="the column with the clusters; needs --method")
    add("--ndim", type=int, help="the number of dimensions; default: one less than the clusters")
    add("--nstart", type=int, help="the author's number of starts, for --seed; default: 100")
    for name, text in (
        ("center", "the numeric columns were centred"),
        ("scale", "the numeric columns were scaled"),
        ("gamma", "clusmca rescaled the coordinates"),
    ):
        text = f"whether {text}; default: yes, as in R"
        add(f"--{name}", action=argparse.BooleanOptionalAction, help=text)
    for name, text in (
        ("columns", "the variables of the analysis; default: all other columns"),
        ("exclude", "columns that took no part in the analysis"),
        ("categorical", "columns whose numbers are codes of categories"),
    ):
        add(f"--{name}", action="append", metavar="A,B", help=text)
    add("--row-names", metavar="COLUMN", help="the column that names the rows")
    add("--table", metavar="NAME", help="which table, if an R file holds several")
    add = parser.add_argument_group("reading a CSV file").add_argument
    add("--sep", metavar="MARK", help="the mark between columns; default: found from the file")
    add("--decimal", default=".", metavar="MARK", help="the decimal mark: give a comma for 1,5")
    add("--thousands", metavar="MARK", help="the mark between thousands: give a comma for 1,500")
    add(
        "--na",
        action="append",
        metavar="TEXT",
        help="a spelling of a missing value besides NA; may be repeated",
    )
    add("--skip", type=int, default=0, metavar="N", help="lines before the column names")
    add("--skip-footer", type=int, default=0, metavar="N", help="lines below the table")


def _add_selection(parser: argparse.ArgumentParser, *, examples: bool = True) -> None:
    parser.add_argument(
        "patterns",
        nargs="*",
        metavar="PATTERN",
        help="only the cases with this in their name, such as cluspca; * is any text",
    )
    if examples:
        parser.add_argument(
            "--examples",
            action="store_true",
            help="add the cases on the R packages' example data, which are downloaded",
        )


def _add_timeout(parser: argparse.ArgumentParser, default: float, work: str = "a call") -> None:
    text = f"the longest that R may take for {work}; default: {default:g}"
    parser.add_argument(
        "--timeout", type=_positive(float), default=default, metavar="SECONDS", help=text
    )


def _add_reports(
    parser: argparse.ArgumentParser,
    *,
    junit: bool = True,
    verbose: str = "show every field of every result",
) -> None:
    parser.add_argument("-v", "--verbose", action="count", default=0, help=verbose)
    for kind, what in (("json", "JSON"), ("junit", "JUnit XML"), ("html", "an HTML page")):
        if junit or kind != "junit":
            parser.add_argument(
                f"--{kind}", type=_new_file, metavar="FILE", help=f"also write the report as {what}"
            )


def _positive(kind: type) -> Callable[[str], float]:
    def number(text: str) -> float:
        with suppress(ValueError):
            if 0 < kind(text) <= 1e9:
                return kind(text)
        what = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"must be {what} above 0 and at most 1e9, not {text}")

    return number


def _new_file(text: str) -> Path:
    """Refused before the work is done, and not after."""
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{text} must name a file in a folder that exists")
    return path
