"""caret's ``plsda``, with a formula."""

from __future__ import annotations

from typing import Any

from clustrd_py.arguments import Seed, choice
from clustrd_py.errors import ArgumentTypeError
from clustrd_py.pls.algorithms.methods import METHODS, PLS_METHODS
from clustrd_py.pls.discriminant.labels import with_indicators
from clustrd_py.pls.discriminant.model import Plsda, with_classes
from clustrd_py.pls.fitting import fit_model
from clustrd_py.pls.inputs import Data, Folds, Values, Whole
from clustrd_py.pls.signature import read_arguments


def plsda(
    formula: str,
    ncomp: Whole | None = 2,
    data: Data | None = None,
    *,
    subset: str | Values | slice | None = None,
    na_action: str | None = None,
    method: str | None = None,
    scale: bool | Values = False,
    validation: str | None = "none",
    segments: Folds = 10,
    seed: Seed = None,
    n_jobs: int | None = None,
    **options: Any,
) -> Plsda:
    """Partial least squares discriminant analysis, as in caret.

    It regresses an indicator for each class on the predictors, and gives a row the class with the
    largest response.

    Args:
        formula: such as "Species ~ ." or "oil ~ snv(NIR)". The response holds the labels: text,
            a ``Categorical``, whole numbers, or True and False.
        ncomp: the number of components. None gives as many as the data allow.
        data: a pandas, polars or Arrow table, or a dict of arrays.
        subset: the rows to use: flags, positions from 0, row labels as an index, or a condition.
        na_action: for rows with gaps: "omit" (the default), "exclude" or "fail", as in ``plsr``.
        method: any of ``mvr``'s, such as "cppls". By default that of ``plsr``.
        scale: True divides X by its standard deviations, in each fold anew. Or give the divisors.
        validation: "none", "CV" for cross-validation, or "LOO" for leave-one-out.
        segments: for "CV", the number of segments, or a list with the row positions of each.
        seed: for random segments: R's ``set.seed`` just before the call, or an ``RRandom`` stream.
        n_jobs: how many folds to fit at once; -1 uses all cores. It never changes a result.
        **options: the other arguments of ``mvr``, such as ``jackknife`` and ``Y_add``.

    Returns:
        The model, which also serves wherever one from ``plsr`` does.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> iris = datasets.load("iris")
        >>> pls.plsda("Species ~ .", 2, data=iris).predict(iris.iloc[[0, 149]]).tolist()
        ['setosa', 'virginica']
    """
    if not isinstance(formula, str):
        raise ArgumentTypeError(
            "plsda takes a formula. For caret's plsda(x, y), write "
            "plsda('y ~ x', 2, data={'x': x, 'y': y})."
        )
    for name in ("probMethod", "prior"):
        if name in options:
            raise ArgumentTypeError(
                f"There is no argument {name!r}, as the probabilities are always the softmax. For "
                "others, put PLSDA in a scikit-learn pipeline with a classifier of its scores."
            )
    method = method and choice("method", method, METHODS)
    arguments, own = read_arguments(
        with_indicators(formula), ncomp, data=data, subset=subset, na_action=na_action,
        method=method, scale=scale, validation=validation, segments=segments, seed=seed,
        n_jobs=n_jobs, **options,
    )  # fmt: skip
    function = "plsr" if method is None or method in PLS_METHODS else "mvr"
    return with_classes(fit_model(Plsda, function, arguments, own), data)
