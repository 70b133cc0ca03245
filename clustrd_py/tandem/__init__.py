"""Tandem analysis as in FactoMineR: a factor analysis first, and then a clustering of its rows."""

from clustrd_py.cluster.description.catdes import Catdes, catdes
from clustrd_py.tandem.ca import CA, CAFit
from clustrd_py.tandem.famd import FAMD, FAMDFit
from clustrd_py.tandem.mca import MCA, MCAFit
from clustrd_py.tandem.pca import PCA, PCAFit
from clustrd_py.tandem.points import PointSet
from clustrd_py.tandem.results import FactorAnalysis
from clustrd_py.tandem.trees.factoclass import FactoClass, FactoClassFit
from clustrd_py.tandem.trees.hcpc import HCPC
from clustrd_py.tandem.trees.hcpc_fit import HCPCFit
from clustrd_py.tandem.trees.tree import WardTree, ward

__all__ = [
    "CA",
    "FAMD",
    "HCPC",
    "MCA",
    "PCA",
    "CAFit",
    "Catdes",
    "FAMDFit",
    "FactoClass",
    "FactoClassFit",
    "FactorAnalysis",
    "HCPCFit",
    "MCAFit",
    "PCAFit",
    "PointSet",
    "WardTree",
    "catdes",
    "ward",
]
