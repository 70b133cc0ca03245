"""The report as JSON. docs/formats.md describes it."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from clustrd_py.differences import REGISTER, Difference, in_order
from parity.comparing.tolerances import TOLERANCES, Tolerance

if TYPE_CHECKING:
    from parity.reports.report import Report

FORMAT = "clustrd-parity-report"
FORMAT_VERSION = 1


def as_json(report: "Report") -> str:
    document = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "ok": report.ok,
        "counts": report.counts,
        **vars(report),
        "cases": [
            {"verdict": case.verdict, "worst_error": case.worst_error, **asdict(case)}
            for case in report.cases
        ],
        "not_compared": list(map(asdict, report.not_compared)),
        "differences": list(map(asdict, differences_met(report))),
        "tolerances": list(map(asdict, tolerances_used(report))),
    }
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def differences_met(report: "Report") -> list[Difference]:
    return [REGISTER[id_] for id_ in in_order(i for case in report.cases for i in case.differences)]


def tolerances_used(report: "Report") -> list[Tolerance]:
    used = {field.tolerance for case in report.cases for field in case.fields}
    return [row for name, row in TOLERANCES.items() if name in used]
