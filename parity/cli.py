"""The command ``clustrd-parity``."""

import argparse
import sys
from collections.abc import Sequence

from parity import suite
from parity.errors import ParityError
from parity.live import LiveR


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="clustrd-parity")
    parser.add_argument("command", choices=["check", "record", "list"])
    parser.add_argument("patterns", nargs="*")
    for flag in ("--live", "--examples", "-v"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_intermixed_args(argv)
    try:
        cases = suite.select(options.patterns, examples=options.examples)
        if options.command == "list":
            print(*(case.name for case in cases), sep="\n")
            return 0
        with LiveR() as r:
            if options.command == "record":
                for group, changed in suite.record(cases, r):
                    print(f"{group}: {changed} changed")
                return 0
            results = list(suite.check(cases, r if options.live else None))
    except ParityError as error:
        print(error, file=sys.stderr)
        return 2
    for result in results:
        print(f"{result.name:60} {result.verdict:22} {result.worst_error} ({result.source})")
        for field in result.fields:
            if options.v or not field.verdict.passes:
                print(f"    {field.name}: {field.verdict} {field.error} {field.detail}")
    passed = any(result.verdict.passes for result in results)
    return 0 if passed and not any(result.failed for result in results) else 1
