"""Latent class analysis of categorical items, after R's poLCA."""

from clustrd_py.latent.fits import poLCA
from clustrd_py.latent.functions import (
    poLCA_entropy,
    poLCA_posterior,
    poLCA_predcell,
    poLCA_reorder,
)
from clustrd_py.latent.results import LatentClasses
from clustrd_py.latent.tuning import ClassTuning, tuneLCA

__all__ = [
    "ClassTuning",
    "LatentClasses",
    "poLCA",
    "poLCA_entropy",
    "poLCA_posterior",
    "poLCA_predcell",
    "poLCA_reorder",
    "tuneLCA",
]
