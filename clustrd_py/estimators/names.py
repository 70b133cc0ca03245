"""Errors in the estimators' own words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError

_PARAMETER_OF = {
    "nclus": "n_clusters",
    "nclass": "n_clusters",
    "nb_clust": "n_clusters",
    "k_clust": "n_clusters",
    "ncp": "n_components",
    "nfcl": "n_components",
    "nrep": "n_init",
    "maxiter": "max_iter",
    "ndim": "n_components",
    "ncomp": "n_components",
    "nstart": "n_init",
    "smartStart": "init",
    "seed": "random_state",
    "weights": "sample_weight",
}
_R_NAME = re.compile(rf"\b({'|'.join(_PARAMETER_OF)})\b")
# These messages quote the user's data, so only whole phrases are reworded.
_REMEDIES = {
    "pass unusable_as_na": "call the method of result_ with unusable_as_na",
    "use cluspcamix for": "use ClusPCAMix for",
}
_REMEDY = re.compile("|".join(_REMEDIES))


@contextmanager
def scikit_learn_names() -> Iterator[None]:
    """Reword errors in the estimators' own parameters, such as ``n_components`` for ``ndim``."""
    try:
        yield
    except (ArgumentError, ArgumentTypeError) as error:
        error.args = (_R_NAME.sub(lambda match: _PARAMETER_OF[match[0]], str(error)),)
        raise
    except DataError as error:
        error.args = (_REMEDY.sub(lambda match: _REMEDIES[match[0]], str(error)),)
        raise
