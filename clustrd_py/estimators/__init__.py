"""The fits as scikit-learn estimators. They call the same code, and add no numerics."""

from clustrd_py.estimators.classification import PLSDA
from clustrd_py.estimators.clustering import ClusMCA, ClusPCA, ClusPCAMix, FuzzyClus
from clustrd_py.estimators.latent import PoLCA
from clustrd_py.estimators.regression import CPPLS, PCR, PLSR
from clustrd_py.estimators.spectra import MSC, SNV, Detrend, SavGol
from clustrd_py.estimators.trees import HCPC, FactoClass

__all__ = [
    "CPPLS", "HCPC", "MSC", "PCR", "PLSDA", "PLSR", "SNV", "ClusMCA", "ClusPCA", "ClusPCAMix",
    "Detrend", "FactoClass", "FuzzyClus", "PoLCA", "SavGol",
]  # fmt: skip
