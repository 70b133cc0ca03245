"""``plsda`` against caret's, with the classes, probabilities and errors that follow from it."""

from collections.abc import Iterator
from typing import Any

from parity.extend import Case, Family, call
from parity.suite.families.resampling import pairs
from parity.suite.families.resampling.tables import curves, named, with_hard_predictors


def _last_rows(table: Any) -> Any:
    return table.iloc[-6:]


def _with_empty_class(table: Any) -> Any:
    table = table.copy()
    table["class"] = table["class"].cat.add_categories("none")
    return table


def cases() -> Iterator[Case]:
    three = curves(1, 24, 4)
    settings: list[tuple[str, Any, int, dict[str, Any]]] = [
        ("two", curves(2, 20, 4, classes=2), 1, {}),
        ("three", three, 3, {"validation": "LOO", "scale": True}),
        ("three", three, 2, {"method": "simpls", "validation": "CV"}),
        ("wide", curves(3, 16, 18, classes=4), 2, {"validation": "CV", "segments": 4}),
        ("empty", three.map("an empty class", _with_empty_class), 2, {}),
    ]
    for name, data, ncomp, options in settings:
        asked = call(pairs.plsda, data, data.map("last rows", _last_rows), ncomp, seed=1, **options)
        yield Case(named(f"fits/{name}", options), asked)


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import seeds

    def asked(table: Any, ncomp: int, **options: Any) -> Any:
        return call(pairs.plsda, table.iloc[:-6], _last_rows(table), ncomp, **options)

    return {
        "plsda": st.builds(
            asked,
            with_hard_predictors((24, 60)),
            st.integers(1, 3),
            method=st.sampled_from(["kernelpls", "simpls"]),
            scale=st.booleans(),
            validation=st.sampled_from(["none", "CV", "LOO"]),
            seed=seeds,
        )
    }


FAMILY = Family("plsda", "caret", [pairs.plsda.function], cases, strategies=strategies)
