"""``resample`` and ``permutation_test``, against plain loops over pls in R."""

from collections.abc import Iterator
from typing import Any

from parity.extend import Case, Family, call
from parity.suite.families.resampling import pairs
from parity.suite.families.resampling.tables import curves, named, with_hard_predictors

TALL, WIDE, GROUPED = curves(1, 20, 4), curves(2, 15, 18), curves(3, 24, 4, grouped=True)
PLAIN: dict[str, Any] = {"center": True}


def cases() -> Iterator[Case]:
    resamples: list[tuple[str, Any, dict[str, Any], dict[str, Any]]] = [
        ("y ~ X", TALL, PLAIN, {}),
        ("y ~ X", WIDE, {"scale": True}, {"fraction": 0.7}),
        ("Y ~ X", WIDE, PLAIN, {"replace": True}),
        ("Y ~ X", TALL, {"method": "simpls"}, {"fraction": 0.8, "replace": True}),
        ("y ~ X", WIDE, {"method": "svdpc"}, {"stratify": "class", "fraction": 0.7}),
        ("y ~ msc(X)", WIDE, PLAIN, {"groups": "group", "stratify": "batch"}),
    ]
    for formula, data, model, options in resamples:
        asked = call(pairs.resample, formula, 2, data, model, 3, seed=1, **options)
        yield Case(named(f"resample/{formula.replace(' ', '')}", model, options), asked)
    tests: list[tuple[str, Any, dict[str, Any], dict[str, Any]]] = [
        ("y ~ X", TALL, PLAIN, {}),
        ("Y ~ X", WIDE, {"scale": True}, {"segments": 3, "segment_type": "consecutive"}),
        ("y ~ msc(X)", WIDE, PLAIN, {"segments": 3, "stratify": "batch"}),
        ("y ~ X", GROUPED, {"method": "svdpc"}, {"segments": 4, "groups": "group"}),
        ("class ~ X", TALL, PLAIN, {"segments": 5}),
        ("class ~ X", TALL, PLAIN, {"segments": 5, "statistic": "accuracy"}),
        # One of these permutations ties with the data.
        ("class ~ X", curves(1, 12, 4), PLAIN, {"segments": 3, "statistic": "accuracy"}),
    ]
    for formula, data, model, options in tests:
        asked = call(pairs.permutation_test, formula, 3, data, model, 9, seed=1, **options)
        yield Case(named(f"permutation_test/{formula.replace(' ', '')}", model, options), asked)


def models() -> Any:
    from hypothesis import strategies as st

    methods = st.sampled_from(["kernelpls", "simpls", "svdpc", "cppls"])
    return st.fixed_dictionaries({"method": methods, "scale": st.booleans()})


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import seeds

    def calls(function: Any, formulas: list[str], grouped: bool, count: int, **options: Any) -> Any:
        design = {"groups": st.just("group"), "stratify": st.just("batch")}
        given = st.fixed_dictionaries({"seed": seeds, **options}, optional=design)
        return st.builds(
            lambda arguments, keywords: call(function, *arguments, count, **keywords),
            st.tuples(
                st.sampled_from(formulas),
                st.integers(1, 3),
                with_hard_predictors((24, 50), grouped),
                models(),
            ),
            given,
        )

    formulas = ["y ~ X", "Y ~ X", "y ~ stdize(X)"]
    drawing = {"fraction": st.sampled_from([0.6, 0.7, 0.9]), "replace": st.booleans()}
    folds = {
        "segments": st.integers(3, 5),
        "segment_type": st.sampled_from(["random", "interleaved"]),
    }
    return {
        "resample": calls(pairs.resample, formulas, False, 3, **drawing),
        "permutation_test": calls(
            pairs.permutation_test, [*formulas, "class ~ X"], True, 4, **folds
        ),
    }


FUNCTIONS = [pairs.resample.function, pairs.permutation_test.function]
FAMILY = Family(
    "resampling",
    "base",
    FUNCTIONS,
    cases,
    formula_functions=("msc", "stdize"),
    strategies=strategies,
)
