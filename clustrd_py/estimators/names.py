"""Errors in the estimators' own words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from clustrd_py.errors import ArgumentError, ArgumentTypeError

_PARAMETER_OF = {
    "nclus": "n_clusters",
    "ndim": "n_components",
    "ncomp": "n_components",
    "nstart": "n_init",
    "smartStart": "init",
    "seed": "random_state",
    "weights": "sample_weight",
}
_R_NAME = re.compile(rf"\b({'|'.join(_PARAMETER_OF)})\b")


@contextmanager
def scikit_learn_names() -> Iterator[None]:
    """A message about ``ndim`` is of no use to someone who set ``n_components``."""
    try:
        yield
    except (ArgumentError, ArgumentTypeError) as error:
        error.args = (_R_NAME.sub(lambda match: _PARAMETER_OF[match[0]], str(error)),)
        raise
