"""R's pls: how its functions are called and compared, and the cases."""

from collections.abc import Iterator, Mapping
from typing import Any

from clustrd_py.pls.formula import functions as formula
from parity.extend import Case, Family
from parity.suite.families.pls import (
    cases_defects,
    cases_edges,
    cases_examples,
    cases_fits,
    cases_use,
)
from parity.suite.families.pls.functions import FUNCTIONS


def cases() -> Iterator[Case]:
    for module in (cases_fits, cases_use, cases_defects, cases_edges, cases_examples):
        yield from module.cases()


def strategies() -> Mapping[str, Any]:
    from parity.suite.families.pls.strategies import STRATEGIES

    return STRATEGIES


FAMILY = Family(
    "pls",
    "pls",
    FUNCTIONS,
    cases,
    release="2.9-0",
    module="clustrd_py.pls",
    whole=True,
    formula_functions={*formula.PLAIN, *formula.LEARNERS, *formula.OPERATORS, "cbind", "["},
    strategies=strategies,
)
