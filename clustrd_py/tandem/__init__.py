"""Tandem analysis as in FactoMineR: a factor analysis first, and then a clustering of its rows."""

from clustrd_py.tandem.ca import CA, CAFit
from clustrd_py.tandem.famd import FAMD, FAMDFit
from clustrd_py.tandem.mca import MCA, MCAFit
from clustrd_py.tandem.pca import PCA, PCAFit
from clustrd_py.tandem.points import PointSet
from clustrd_py.tandem.results import FactorAnalysis

__all__ = [
    "CA",
    "FAMD",
    "MCA",
    "PCA",
    "CAFit",
    "FAMDFit",
    "FactorAnalysis",
    "MCAFit",
    "PCAFit",
    "PointSet",
]
