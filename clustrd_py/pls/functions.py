"""R's ``mvr`` and its wrappers, which differ only in the methods that they offer."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, ParamSpec

from clustrd_py.errors import ArgumentTypeError
from clustrd_py.pls.fitting import fit_model
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.signature import DOCSTRING, read_arguments

Parameters = ParamSpec("Parameters")


def _fitting_function(
    read: Callable[Parameters, tuple[dict[str, Any], dict[str, Any]]],
    name: str,
    *,
    summary: str,
    methods: str,
    options: str,
    example: str,
) -> Callable[Parameters, Mvr]:
    """A function with the signature of ``read``, both for type checkers and for ``help``."""

    def function(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Mvr:
        try:
            arguments, own = read(*args, **kwargs)
        except TypeError as error:
            raise ArgumentTypeError(str(error).replace(read.__name__, name)) from None
        return fit_model(Mvr, name, arguments, own)

    vars(function).update(__signature__=inspect.signature(read).replace(return_annotation=Mvr))
    function.__name__ = function.__qualname__ = name
    example = textwrap.indent(inspect.cleandoc(example), "    ")
    function.__doc__ = DOCSTRING.format(
        summary=summary, methods=methods, options=options, example=example
    )
    return function


_OF_NIPALS = "``maxiter`` and ``tol``, which end the iteration for a component."

mvr = _fitting_function(
    read_arguments,
    "mvr",
    summary="Multivariate regression by any method of PLS or principal component regression.",
    methods='any of those of ``plsr``, ``pcr`` and ``cppls``. By default "kernelpls".',
    options="the method's own, as its ``*_fit`` function explains them.",
    example="""
    >>> fit = pls.mvr("cbind(mpg, qsec) ~ wt + hp + disp", 2, data=cars, method="simpls")
    >>> fit.explained_variance().round(1)
          1 comps  2 comps
    X        92.8    100.0
    mpg      74.6     74.8
    qsec     26.4     54.4
    """,
)
plsr = _fitting_function(
    read_arguments,
    "plsr",
    summary="Partial least squares regression.",
    methods='"kernelpls" (the default), "widekernelpls", "simpls", "oscorespls" or "nipalspls".',
    options="``tol`` and ``maxit`` (``maxiter`` for NIPALS), or SIMPLS's ``orthScores``.",
    example="""
    >>> fit = pls.plsr("mpg ~ .", 3, data=cars, scale=True, validation="LOO")
    >>> pls.RMSEP(fit, "CV").val.squeeze().to_series().round(2).to_dict()
    {'(Intercept)': 6.12, '1 comps': 2.67, '2 comps': 2.75, '3 comps': 2.72}
    """,
)
pcr = _fitting_function(
    read_arguments,
    "pcr",
    summary="Principal component regression.",
    methods='"svdpc" (the default) or "nipalspc".',
    options=f"for nipalspc, {_OF_NIPALS}",
    example="""
    >>> pls.pcr("mpg ~ .", 2, data=cars, scale=True).explained_variance().round(1)
         1 comps  2 comps
    X       57.6     84.1
    mpg     82.5     82.6
    """,
)
cppls = _fitting_function(
    read_arguments,
    "cppls",
    summary="Canonical powered partial least squares regression.",
    methods='only "cppls".',
    options="``lower`` and ``upper`` bound the powers, and ``trunc_pow`` truncates them.",
    example="""
    >>> fit = pls.cppls("mpg ~ wt + hp + disp", 2, data=cars, Y_add="qsec")
    >>> fit.explained_variance().round(1)
         1 comps  2 comps
    X       92.4     92.4
    mpg     74.8     82.7
    """,
)
nipals = _fitting_function(
    read_arguments,
    "nipals",
    summary="Partial least squares regression by NIPALS, which allows gaps in the data.",
    methods='only "nipalspls".',
    options=_OF_NIPALS,
    example="""
    >>> pls.nipals("mpg ~ .", 2, data=cars, scale=True).explained_variance().round(1)
         1 comps  2 comps
    X       57.6     67.6
    mpg     83.2     85.4
    """,
)
nipalspcr = _fitting_function(
    read_arguments,
    "nipalspcr",
    summary="Principal component regression by NIPALS, which allows gaps in the data.",
    methods='only "nipalspc".',
    options=_OF_NIPALS,
    example="""
    >>> pls.nipalspcr("mpg ~ .", 2, data=cars, scale=True).explained_variance().round(1)
         1 comps  2 comps
    X       57.6     84.1
    mpg     82.5     82.6
    """,
)
