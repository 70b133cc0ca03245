"""The releases of pls from 2.6-0 on."""

from clustrd_py.releases.history import History, OldBehaviour

PLS = History(
    "pls",
    {
        "2.6-0": 2016, "2.7-0": 2018, "2.7-1": 2019, "2.7-2": 2019, "2.7-3": 2020, "2.8-0": 2021,
        "2.8-1": 2022, "2.8-2": 2023, "2.8-3": 2023, "2.8-4": 2024, "2.8-5": 2024, "2.9-0": 2026,
    },
    {
        "always centres": OldBehaviour(
            "2.6-0", "2.6-0", "`center = FALSE` is ignored, so every fit is centred."
        ),
        "no step limit": OldBehaviour(
            "2.6-0", "2.6-0", "`oscorespls` ignores `maxit`, and iterates until it converges."
        ),
        "centres folds": OldBehaviour(
            "2.7-0", "2.7-1",
            "With `center = FALSE`, the folds of `validation =` are centred though the model is "
            "not. Those of `crossval` are right.",
        ),
        "uncentred responses": OldBehaviour(
            "2.6-0", "2.8-5",
            "`cppls` does not centre the responses. That changes its canonical correlations and Y "
            "scores and, with several responses or with weights, the whole model.",
        ),
        "training scores only": OldBehaviour(
            "2.6-0", "2.8-5",
            "`scores` ignores `estimate` and `newdata`, and gives the scores of the training rows. "
            "`scores` takes no `as_r`, so leave those arguments out to get the old result.",
        ),
        "no stratify": OldBehaviour(
            "2.6-0", "2.7-3", "`cvsegments` has no `stratify`.", changes_numbers=False
        ),
        "no center field": OldBehaviour(
            "2.6-0", "2.8-0", "A fit does not store `center`.", changes_numbers=False
        ),
        "no row counts": OldBehaviour(
            "2.6-0", "2.8-5", "A fit stores neither `nobj` nor `nobjOrig`.", changes_numbers=False
        ),
        "bare call": OldBehaviour(
            "2.6-0", "2.8-5", "The stored call is of `plsr`, `pcr` or `cppls`, without `pls::`.",
            changes_numbers=False,
        ),
        "means in a matrix": OldBehaviour(
            "2.6-0", "2.8-5", "With weights, `cppls` stores `Xmeans` as a matrix of one row.",
            changes_numbers=False,
        ),
        "no count of gaps": OldBehaviour(
            "2.6-0", "2.8-5",
            "`summary` does not say how many rows were dropped for missing values.",
            changes_numbers=False,
        ),
        "no NIPALS": OldBehaviour(
            "2.6-0", "2.8-5", "The methods `nipalspls` and `nipalspc` do not exist.",
            changes_numbers=False,
        ),
    },
)  # fmt: skip
