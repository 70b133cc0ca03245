"""``double_cv`` against chemometrics' ``mvr_dcv``, and against a plain loop where that is wrong."""

from collections.abc import Iterator
from typing import Any

from parity.extend import Case, Family, call
from parity.suite.families.resampling import PLAIN, TALL, WIDE, pairs
from parity.suite.families.resampling.tables import named, with_hard_predictors

# mvr_dcv takes a variable named X for its own predictor matrix.
NIR = WIDE.map("X as NIR", lambda table: table.rename(columns={"X": "NIR"}, level=0))
FEW: dict[str, Any] = {"segments0": 3, "segments": 3, "sdfact": 0.3, "seed": 1}


def cases() -> Iterator[Case]:
    settings: list[tuple[Any, dict[str, Any], dict[str, Any]]] = [
        (TALL, PLAIN, {}),
        (WIDE, {"scale": True}, {"selstrat": "diffnext"}),
        (TALL, {"method": "svdpc"}, {"selstrat": "relchange"}),
        (
            TALL,
            {"method": "simpls"},
            {"segment0_type": "consecutive", "segment_type": "interleaved"},
        ),
        (WIDE, PLAIN, {"length_seg0": 5}),
        (TALL, PLAIN, {"segments": 2, "sdfact": 0.5}),  # the margin's n - 1 decides here
    ]
    for data, model, options in settings:
        asked = call(pairs.double_cv, "y ~ X", 4, data, model, 2, **FEW | options)
        yield Case(named("mvr_dcv/y~X", model, options), asked)
    yield Case(
        "mvr_dcv/as_r", call(pairs.double_cv, "y ~ msc(NIR)", 3, NIR, PLAIN, 2, **FEW, as_r=True)
    )
    yield Case(
        "loop/groups", call(pairs.double_loop, "y ~ X", 3, TALL, PLAIN, 2, **FEW, groups="group")
    )
    defects: list[tuple[str, str, int, Any, dict[str, Any]]] = [
        ("S20", "y ~ msc(NIR)", 3, NIR, {}),
        ("S21", "Y ~ X", 4, TALL, {}),
        ("S22", "y ~ X", 3, TALL, {"length_seg0": 5, "length_seg": 3}),
        ("S23", "y ~ X", 3, TALL, {"sdfact": 0}),
        ("S24", "y ~ X", 1, WIDE, {"segments": 10}),
        ("S25", "y ~ log(X)", 3, TALL, {}),
    ]
    for id_, formula, ncomp, data, options in defects:
        asked = call(pairs.double_loop, formula, ncomp, data, PLAIN, 2, **FEW | options)
        yield Case(f"defects/{id_}", asked, r_instead=(id_, asked))


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import seeds

    types = st.sampled_from(["random", "consecutive", "interleaved"])
    direct: dict[str, Any] = {"method": st.sampled_from(["kernelpls", "simpls", "svdpc"])}
    scaled = {"scale": st.booleans()}
    # With its usual 100 steps, R's iteration can stop short for several responses [P62].
    iterated: dict[str, Any] = {"method": st.just("oscorespls"), "maxit": st.just(10**5)}
    shared = {
        "ncomp": st.integers(2, 3),
        "data": with_hard_predictors((30, 60)),
        "model": st.one_of([st.fixed_dictionaries(x | scaled) for x in (direct, iterated)]),
        "repl": st.integers(1, 2),
        "sdfact": st.sampled_from([0.1, 0.5, 2]),
        "segments0": st.integers(3, 4),
        "segments": st.integers(3, 5),
        "seed": seeds,
    }
    in_r = {
        "segment0_type": types,
        "segment_type": types,
        "selstrat": st.sampled_from(["hastie", "diffnext"]),
    }
    formulas = st.sampled_from(["Y ~ X", "y ~ stdize(X)"])
    return {
        "double_cv": st.builds(call, st.just(pairs.double_cv), st.just("y ~ X"), **shared, **in_r),
        "double_cv-loop": st.builds(
            call,
            st.just(pairs.double_loop),
            formulas,
            **shared,
            groups=st.sampled_from([None, "group"]),
        ),
    }


FAMILY = Family(
    "double_cv",
    "chemometrics",
    [pairs.double_cv.function, pairs.double_loop.function],
    cases,
    formula_functions=("msc", "stdize", "log"),
    strategies=strategies,
)
